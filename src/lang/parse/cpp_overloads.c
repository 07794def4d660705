/* Choosing among overloads, by C++'s ranking of the conversions that each would need. */
#include "lang/parse/cpp.h"

typedef enum {
    EXACT,
    QUALIFYING,
    PROMOTING,
    CONVERTING,
    TESTING, /* a pointer as a bool, or as a pointer to void */
    CALLING,
    IMPOSSIBLE,
} rank;

typedef struct {
    rank rank;
    int distance;          /* to a base */
    const kr_type *target; /* the parameter's type */
    bool spells_twins_alike;
    bool binds_rvalue;
} match;

typedef struct {
    kr_routine *routine;
    match *matches; /* for the object, then for each argument */
} candidate;

static rank rank_of_pointer(kr_parser *parser, const kr_expr *expr, const kr_type *from,
                            const kr_type *to, int *distance)
{
    kr_compiler *compiler = parser->compiler;
    bool is_null = kr_is_null(expr) && (from->element ? from->element->kind == KR_VOID
                                                      : from->kind >= KR_INT && !from->enumeration);
    if (is_null || !from->element) {
        return is_null ? CONVERTING : IMPOSSIBLE;
    }
    const kr_type *given = from->element;
    const kr_type *wanted = to->element;
    if (kr_cv_of(given) & ~kr_cv_of(wanted)) {
        return IMPOSSIBLE;
    }
    if (kr_equal_types(given, wanted)) {
        return EXACT;
    }
    if (kr_equal_types(kr_unqualified(compiler, given), kr_unqualified(compiler, wanted)) ||
        (given->kind == KR_POINTER && kr_same_type(given, wanted))) {
        return QUALIFYING;
    }
    *distance = kr_distance_to_base(parser, given, wanted);
    return *distance > 0 ? CONVERTING : wanted->kind == KR_VOID ? TESTING : IMPOSSIBLE;
}

static rank rank_of_number(const kr_type *from, const kr_type *to)
{
    if (from->kind == KR_POINTER) {
        return to->kind == KR_BOOL ? TESTING : IMPOSSIBLE;
    }
    if (!kr_is_number(from) || kr_is_vector(from) || to->enumeration ||
        (from->enumeration && from->enumeration->is_strict)) {
        return IMPOSSIBLE;
    }
    bool is_promotion = from->kind == KR_FLOAT
                            ? to->kind == KR_DOUBLE
                            : to->kind == kr_promoted(from)->kind || to->kind == from->kind;
    return is_promotion ? PROMOTING : CONVERTING;
}

/* By the conversions that need no call. */
static match match_value(kr_parser *parser, kr_expr *expr, const kr_type *type)
{
    const kr_type *from = kr_value_type(parser, expr);
    const kr_type *to = kr_unqualified(parser->compiler, type);
    match found = {IMPOSSIBLE, .spells_twins_alike = kr_twins_agree(from, to)};
    if (kr_equal_types(from, to)) {
        found.rank = EXACT;
    } else if (to->kind == KR_POINTER) {
        found.rank = rank_of_pointer(parser, expr, from, to, &found.distance);
    } else if (to->record) {
        found.distance = kr_distance_to_base(parser, from, to);
        found.rank = found.distance > 0 ? CONVERTING : IMPOSSIBLE;
    } else if (kr_is_number(to) && !kr_is_vector(to)) {
        found.rank = rank_of_number(from, to);
    }
    return found;
}

typedef struct {
    const kr_expr *list;
    const kr_type *type;
} braced_trial;

static void try_braced(kr_parser *parser, void *context)
{
    (void)parser;
    const braced_trial *trial = context;
    kr_read_braced(trial->list, trial->type);
}

static bool converts_by_call(kr_parser *parser, kr_expr *expr, const kr_type *type)
{
    if (kr_is_braced(expr)) {
        return !kr_try(parser, try_braced, &(braced_trial){expr, type});
    }
    return kr_are_triples(expr->type, type) || kr_find_converting_constructor(parser, expr, type) ||
           kr_find_converting_method(parser, expr, type, false);
}

static match match_argument(kr_parser *parser, kr_expr *expr, const kr_type *type, bool may_call)
{
    const kr_type *inner = type->reference ? type->element : type;
    bool is_lvalue = type->reference && kr_as_lvalue(parser, expr);
    match found = {.rank = IMPOSSIBLE};
    if (inner->kind == KR_ARRAY) {
        found.rank = kr_same_type(inner, expr->type) ? EXACT : IMPOSSIBLE;
    } else {
        found = match_value(parser, expr, inner);
    }
    bool is_direct = found.rank == EXACT || (inner->record && found.rank == CONVERTING);
    bool takes_temporary = type->reference != KR_TO_LVALUE || kr_cv_of(inner) == KR_CONST;
    if (found.rank == IMPOSSIBLE && may_call && takes_temporary &&
        converts_by_call(parser, expr, inner)) {
        found.rank = CALLING;
    }
    bool drops_qualifiers = kr_cv_of(expr->type) & ~kr_cv_of(inner);
    if (type->reference &&
        (is_lvalue && is_direct ? drops_qualifiers || type->reference == KR_TO_RVALUE
                                : !takes_temporary)) {
        found.rank = IMPOSSIBLE;
    }
    found.target = type;
    found.binds_rvalue = type->reference == KR_TO_RVALUE;
    return found;
}

bool kr_converts(kr_parser *parser, kr_expr *expr, const kr_type *type)
{
    return match_argument(parser, expr, type, true).rank != IMPOSSIBLE;
}

static match match_object(kr_parser *parser, const kr_expr *object, const kr_overload *overload)
{
    if (!object || overload->shape.is_static || kr_is_constructor(overload)) {
        return (match){EXACT, .spells_twins_alike = true};
    }
    const kr_type *type = kr_qualified(parser->compiler, overload->owner->type,
                                       overload->shape.is_const ? KR_CONST : 0);
    bool drops_const = (object->type->qualifiers & KR_CONST) && !overload->shape.is_const;
    return (match){drops_const ? IMPOSSIBLE : EXACT,
                   .target = kr_reference_type(parser, type, KR_TO_LVALUE),
                   .spells_twins_alike = true};
}

/* Above 0 when `a` is the better, below when `b` is. */
static int compare_matches(const match *a, const match *b)
{
    if (a->rank != b->rank) {
        return a->rank < b->rank ? 1 : -1;
    }
    if (a->distance != b->distance) {
        return b->distance - a->distance;
    }
    if (!a->target || !b->target || !a->target->element || !b->target->element ||
        !a->target->reference != !b->target->reference || !kr_same_type(a->target, b->target)) {
        return 0;
    }
    if (a->binds_rvalue != b->binds_rvalue) {
        return a->binds_rvalue ? 1 : -1;
    }
    unsigned first = kr_cv_of(a->target->element);
    unsigned second = kr_cv_of(b->target->element);
    return ((second & ~first) != 0) - ((first & ~second) != 0);
}

/* Whether all of `a`'s conversions are as good as `b`'s, and then whether anything favours it. */
static bool is_better(kr_parser *parser, const kr_call_site *site, const candidate *a,
                      const candidate *b)
{
    bool has_better = false;
    int twins = 0;
    for (size_t i = 0; i <= site->count; i++) {
        int order = compare_matches(&a->matches[i], &b->matches[i]);
        if (order < 0) {
            return false;
        }
        has_better |= order > 0;
        twins += a->matches[i].spells_twins_alike - b->matches[i].spells_twins_alike;
    }
    kr_overload *first = a->routine->overload;
    kr_overload *second = b->routine->overload;
    if (has_better || first->shape.is_template != second->shape.is_template) {
        return has_better || second->shape.is_template;
    }
    size_t count = site->count + (site->is_operator && !first->owner);
    if (first->shape.is_template && !first->owner == !second->owner) {
        bool is_as_special = kr_is_overload_as_special(parser, first, second, count);
        if (is_as_special != kr_is_overload_as_special(parser, second, first, count)) {
            return is_as_special;
        }
    }
    if (first->owner && second->owner && first->owner != second->owner) {
        return kr_distance_to_base(parser, first->owner->type, second->owner->type) > 0;
    }
    return twins > 0;
}

static bool takes_part(const kr_call_site *site, const kr_overload *overload)
{
    const kr_shape *shape = &overload->shape;
    return !shape->is_specialisation && !overload->is_outsider &&
           (shape->is_on_device || overload->owner) && !(site->is_implicit && shape->is_explicit) &&
           (shape->is_template || !site->has_given);
}

/* The candidate has no routine when it cannot be called. */
static candidate assess(kr_parser *parser, kr_call_site *site, kr_overload *overload,
                        kr_expr **operands, match *matches)
{
    size_t first = site->is_operator && !overload->owner ? 0 : 1;
    size_t count = site->count + 1 - first;
    kr_routine *routine = kr_routine_for(parser, overload, site->given, operands + first, count);
    if (routine && routine->failure &&
        (!site->failure || routine->failure->status == KR_UNSUPPORTED)) {
        site->failure = routine->failure;
        site->is_in_doubt |=
            overload->shape.is_template && routine->failure->status == KR_UNSUPPORTED;
    }
    if (!routine || routine->failure || count > routine->parameter_count ||
        (count < routine->parameter_count && !routine->defaults[count])) {
        return (candidate){0};
    }
    for (size_t i = 0; i <= site->count; i++) {
        matches[i] = i < first
                         ? match_object(parser, overload->owner ? site->object : NULL, overload)
                         : match_argument(parser, operands[i], routine->parameters[i - first]->type,
                                          !site->is_implicit);
        if (matches[i].rank == IMPOSSIBLE) {
            return (candidate){0};
        }
    }
    return (candidate){routine, matches};
}

static void describe_choice(kr_call_site *site, const candidate *best)
{
    site->is_exact = true;
    for (size_t i = 0; i <= site->count; i++) {
        site->is_exact &= best->matches[i].rank <= QUALIFYING;
        site->converts_by_call |= best->matches[i].rank == CALLING;
    }
}

kr_routine *kr_resolve(kr_parser *parser, kr_call_site *site)
{
    kr_compiler *compiler = parser->compiler;
    kr_expr **operands = kr_expr_array(compiler, site->count + 1);
    for (size_t i = 0; i <= site->count; i++) {
        operands[i] = i == 0 ? site->object : site->arguments[i - 1];
    }
    candidate *viable = NULL;
    size_t count = 0;
    size_t best = 0;
    match *matches = NULL; /* one that is turned down leaves these to the next */
    kr_count_candidates(parser, site->candidate_count, site->place);
    for (size_t i = 0; i < site->candidate_count; i++) {
        kr_overload *overload = site->candidates[i];
        matches = matches ? matches
                          : kr_arena_allocate(&compiler->arena, site->count + 1, sizeof *matches);
        candidate next = takes_part(site, overload)
                             ? assess(parser, site, overload, operands, matches)
                             : (candidate){0};
        if (next.routine) {
            matches = NULL;
            KR_APPEND(compiler, candidate, viable, count, next);
            best = count > 1 && is_better(parser, site, &next, &viable[best]) ? count - 1 : best;
        }
    }
    if (count == 0) {
        return NULL;
    }
    kr_routine *routine = viable[best].routine;
    for (size_t i = 0; i < count; i++) {
        if (i != best && !is_better(parser, site, &viable[best], &viable[i]) &&
            kr_definition_of(parser, viable[i].routine) != kr_definition_of(parser, routine)) {
            site->rival = viable[i].routine;
            return NULL;
        }
    }
    describe_choice(site, &viable[best]);
    if (site->is_in_doubt && !site->is_exact) {
        kr_raise(parser, site->failure);
    }
    return routine;
}

void kr_stop_at_call(const kr_parser *parser, const kr_call_site *site)
{
    kr_compiler *compiler = parser->compiler;
    if (site->failure && !site->rival) {
        kr_raise(parser, site->failure);
    }
    bool is_on_device = site->candidate_count == 0;
    for (size_t i = 0; i < site->candidate_count; i++) {
        is_on_device |= site->candidates[i]->shape.is_on_device;
    }
    if (!is_on_device) {
        kr_reject(compiler, site->place,
                  "'%s' is a function of the host, which a kernel cannot call", site->name);
    }
    kr_text types = {0};
    for (size_t i = !site->is_operator; i <= site->count; i++) {
        const kr_expr *operand = i == 0 ? site->object : site->arguments[i - 1];
        kr_text_format(&types, "%s%s", types.length > 0 ? ", " : "",
                       kr_type_name(compiler, operand->type));
    }
    const char *list = kr_text_finish(&types, &compiler->arena);
    if (site->rival) {
        kr_reject(compiler, site->place,
                  "more than one '%s' can take (%s), among them that of line %u", site->name, list,
                  site->rival->overload->shape.name_token->place.line);
    }
    kr_reject(compiler, site->place, "'%s' cannot take (%s)", site->name, list);
}

kr_routine *kr_find_converting_constructor(kr_parser *parser, kr_expr *value, const kr_type *type)
{
    kr_class *owner = kr_class_of(type);
    if (!owner) {
        return NULL;
    }
    kr_open_class(parser, owner);
    kr_call_site site = {.name = owner->name,
                         .place = value->place,
                         .arguments = &value,
                         .count = 1,
                         .is_implicit = true};
    kr_add_candidates(parser, &site, kr_map_get(&owner->scope->entities, KR_CONSTRUCTOR));
    return kr_resolve(parser, &site);
}

/* How well a conversion's result does as a `type`. */
static match match_result(kr_parser *parser, kr_routine *routine, const kr_type *type)
{
    const kr_type *result = routine->result->reference ? routine->result->element : routine->result;
    if (!type) {
        return (match){.rank = result->record || kr_is_vector(result) ? IMPOSSIBLE : EXACT};
    }
    kr_expr sample = {.kind = KR_EXPR_CALL, .type = result, .place = kr_here(parser)};
    match found = match_value(parser, &sample, type);
    found.rank =
        routine->overload->shape.is_explicit && found.rank > QUALIFYING ? IMPOSSIBLE : found.rank;
    return found;
}

kr_routine *kr_find_converting_method(kr_parser *parser, kr_expr *object, const kr_type *type,
                                      bool is_explicit)
{
    kr_call_site site = {.is_implicit = !is_explicit};
    kr_complete(parser, object->type);
    for (const kr_class *owner = kr_class_of(object->type); owner; owner = owner->base) {
        kr_add_candidates(parser, &site, kr_map_get(&owner->scope->entities, KR_CONVERSION));
    }
    kr_routine *best = NULL;
    match best_matches[2];
    for (size_t i = 0; i < site.candidate_count; i++) {
        kr_overload *overload = site.candidates[i];
        if (overload->shape.is_template && takes_part(&site, overload)) {
            kr_refuse(parser->compiler, overload->shape.name_token->place,
                      "a template of conversions");
        }
        kr_routine *routine = takes_part(&site, overload)
                                  ? kr_routine_for(parser, overload, site.given, NULL, 0)
                                  : NULL;
        if (!routine || !routine->result) {
            continue;
        }
        match matches[2] = {match_object(parser, object, overload),
                            match_result(parser, routine, type)};
        if (matches[0].rank == IMPOSSIBLE || matches[1].rank == IMPOSSIBLE) {
            continue;
        }
        int order = best ? compare_matches(&matches[0], &best_matches[0]) : 1;
        if (order > 0 || (order == 0 && compare_matches(&matches[1], &best_matches[1]) > 0)) {
            best = routine;
            memcpy(best_matches, matches, sizeof matches);
        }
    }
    return best;
}
