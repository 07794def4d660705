/* Deducing a template's arguments by matching patterns, and choosing among specialisations. */
#include "lang/parse/cpp.h"

kr_template_arguments kr_no_arguments(const kr_parser *parser, size_t count)
{
    return (kr_template_arguments){
        kr_arena_allocate(&parser->compiler->arena, count, sizeof(kr_template_argument)), count};
}

const kr_type *kr_unknown_type(const kr_parser *parser, unsigned number)
{
    kr_type *type = kr_record_type_new(parser->compiler, "auto", false, kr_here(parser));
    type->record->size_bytes = 1;
    kr_record_finish(type->record, 1);
    type->unknown = number;
    return type;
}

kr_scope *kr_bind_unknowns(kr_parser *parser, const kr_template_parameters *heading,
                           kr_scope *parent)
{
    kr_compiler *compiler = parser->compiler;
    kr_parser inside =
        kr_parser_at(parser, parser->token, kr_scope_new(parser, KR_SCOPE_TEMPLATE, parent));
    for (unsigned i = 0; i < heading->count; i++) {
        const kr_template_parameter *parameter = &heading->items[i];
        if (parameter->declaration) {
            kr_type *type = KR_NEW(compiler, kr_type);
            *type = (kr_type){.kind = KR_INT, .width = 1, .unknown = i + 1};
            kr_declare_symbol(&inside,
                              kr_symbol_new(compiler, parameter->name, type, kr_here(parser)));
        } else {
            kr_declare_type(&inside, parameter->name, kr_unknown_type(parser, i + 1),
                            kr_here(parser));
        }
    }
    return inside.scope;
}

bool kr_equal_arguments(kr_template_argument a, kr_template_argument b)
{
    if (a.type || b.type) {
        return a.type && b.type && kr_equal_types(a.type, b.type);
    }
    return a.value && b.value && a.value->kind == b.value->kind &&
           a.value->integer == b.value->integer;
}

static bool settle(kr_template_arguments deduced, unsigned unknown, kr_template_argument argument)
{
    if (unknown > deduced.count) {
        return false;
    }
    kr_template_argument *known = &deduced.items[unknown - 1];
    if (!known->type && !known->value) {
        *known = argument;
    }
    return kr_equal_arguments(*known, argument);
}

static bool unify_lists(kr_parser *parser, kr_template_arguments patterns,
                        kr_template_arguments arguments, kr_template_arguments deduced)
{
    bool fits = patterns.count <= arguments.count;
    kr_descend(parser->compiler, kr_here(parser));
    for (size_t i = 0; fits && i < patterns.count; i++) {
        kr_template_argument pattern = patterns.items[i];
        kr_template_argument argument = arguments.items[i];
        if (pattern.type && (argument.type || argument.value)) {
            fits = argument.type && kr_unify(parser, pattern.type, argument.type, deduced);
        } else if (pattern.type) {
            fits = pattern.type->unknown && !pattern.type->element;
        } else if (pattern.value && pattern.value->type->unknown) {
            fits = !argument.value || settle(deduced, pattern.value->type->unknown, argument);
        } else if (pattern.value) {
            fits = kr_equal_arguments(pattern, argument);
        }
    }
    kr_ascend(parser->compiler);
    return fits;
}

static const kr_type *with_cv(const kr_parser *parser, const kr_type *type, unsigned cv)
{
    return kr_qualified(parser->compiler, kr_unqualified(parser->compiler, type), cv);
}

bool kr_unify(kr_parser *parser, const kr_type *pattern, const kr_type *type,
              kr_template_arguments deduced)
{
    unsigned cv = kr_cv_of(pattern);
    if (kr_last_unknown(pattern) == 0) {
        return kr_equal_types(pattern, type);
    }
    if (pattern->unknown && pattern->record) {
        kr_template_argument rest = {.type = with_cv(parser, type, kr_cv_of(type) & ~cv)};
        return !(cv & ~kr_cv_of(type)) && settle(deduced, pattern->unknown, rest);
    }
    if (pattern->kind != type->kind || pattern->reference != type->reference ||
        (pattern->kind != KR_ARRAY && cv != kr_cv_of(type))) {
        return false;
    }
    if (pattern->record) {
        const kr_class *wanted = kr_class_of(pattern);
        const kr_class *given = kr_class_of(type);
        return given && given->family == wanted->family &&
               unify_lists(parser, wanted->arguments, given->arguments, deduced);
    }
    kr_expr *length =
        kr_expr_integer(parser->compiler, kr_scalar_type(KR_ULONG), type->length, kr_here(parser));
    return pattern->element && kr_unify(parser, pattern->element, type->element, deduced) &&
           (pattern->unknown
                ? settle(deduced, pattern->unknown, (kr_template_argument){.value = length})
                : pattern->length == type->length);
}

/* An argument may gain qualifiers, and a class may stand for its base. */
static const kr_type *adapted(kr_parser *parser, const kr_type *pattern, const kr_type *type)
{
    const kr_class *wanted = kr_class_of(pattern);
    kr_class *given = kr_class_of(type);
    if (wanted && given && given->family != wanted->family) {
        kr_open_class(parser, given);
        while (given->base && given->family != wanted->family) {
            given = given->base;
        }
        type = with_cv(parser, given->type, kr_cv_of(type));
    }
    return kr_qualified(parser->compiler, type, kr_cv_of(pattern));
}

bool kr_deduce(kr_parser *parser, const kr_type *pattern, kr_expr *argument,
               kr_template_arguments deduced)
{
    kr_compiler *compiler = parser->compiler;
    const kr_type *type = pattern->reference ? kr_plain_type(parser, argument->type)
                                             : kr_value_type(parser, argument);
    const kr_type *inner = pattern->element;
    if (pattern->reference == KR_TO_RVALUE && inner->unknown && inner->record && !kr_cv_of(inner) &&
        kr_is_lvalue(argument)) {
        type = kr_reference_type(parser, type, KR_TO_LVALUE);
    }
    pattern = pattern->reference ? inner : kr_unqualified(compiler, pattern);
    if (pattern->kind == KR_POINTER && type->kind == KR_POINTER) {
        pattern = pattern->element;
        type = type->element;
    }
    return kr_unify(parser, pattern, adapted(parser, pattern, type), deduced);
}

bool kr_has_auto(const kr_parser *parser, const kr_type *type)
{
    return kr_base_type(type)->record == parser->reading->cpp->automatic->record;
}

static const kr_type *substituted(kr_parser *parser, const kr_type *pattern, const kr_type *type)
{
    if (pattern->reference) {
        return kr_reference_type(parser, substituted(parser, pattern->element, type),
                                 pattern->reference);
    }
    if (pattern->element) {
        type = kr_pointer_type(parser->compiler, substituted(parser, pattern->element, type),
                               kr_here(parser));
    }
    return kr_qualified(parser->compiler, type, pattern->qualifiers);
}

const kr_type *kr_deduce_auto(kr_parser *parser, const kr_type *pattern, kr_expr *value)
{
    if (!kr_has_auto(parser, pattern)) {
        return pattern;
    }
    if (kr_is_braced(value)) {
        kr_refuse(parser->compiler, value->place, "std::initializer_list");
    }
    kr_template_arguments deduced = kr_no_arguments(parser, 1);
    if (!kr_deduce(parser, pattern, value, deduced)) {
        kr_reject(parser->compiler, value->place, "this 'auto' cannot be deduced from '%s'",
                  kr_type_name(parser->compiler, value->type));
    }
    return substituted(parser, pattern, deduced.items[0].type);
}

static void parse_pattern(kr_parser *parser, void *argument)
{
    *(kr_template_argument *)argument = kr_parse_template_argument(parser);
}

static bool mentions_parameter(const kr_scope *bound, const kr_token *token, const kr_token *end)
{
    while (token < end && !kr_map_get(&bound->entities, token->text)) {
        token++;
    }
    return token < end;
}

/* An argument that cannot be read with unknowns deduces nothing. One that cannot be read at all is
 * of the host, and is a type that nothing else is. */
static kr_template_arguments pattern_of(kr_parser *parser, kr_variant *variant)
{
    const kr_shape *shape = &variant->shape;
    kr_template_arguments *pattern = &variant->pattern;
    if (pattern->count > 0) {
        return *pattern;
    }
    kr_scope *bound = kr_bind_unknowns(parser, &shape->heading, variant->scope);
    for (size_t i = 0; !shape->arguments && i < shape->heading.count; i++) {
        const kr_entity *entity = kr_map_get(&bound->entities, shape->heading.items[i].name);
        KR_APPEND(parser->compiler, kr_template_argument, pattern->items, pattern->count,
                  ((kr_template_argument){entity->value ? NULL : entity->type, entity->value}));
    }
    const kr_token *closing =
        shape->arguments ? kr_skip_template_list(parser, shape->arguments) - 1 : NULL;
    for (const kr_token *token = shape->arguments; token && token + 1 < closing;) {
        kr_parser inside = kr_parser_at(parser, token + 1, bound);
        token = kr_skip_item(parser, token + 1, closing);
        kr_template_argument argument = {0};
        if (kr_try(&inside, parse_pattern, &argument) &&
            !mentions_parameter(bound, inside.token, token)) {
            argument.type = kr_unknown_type(parser, 0);
        }
        KR_APPEND(parser->compiler, kr_template_argument, pattern->items, pattern->count, argument);
    }
    return *pattern;
}

typedef struct {
    const kr_template *family;
    kr_variant *variant;
    kr_template_arguments arguments;
    kr_scope *scope;
} fitting;

/* Reads the specialisation's arguments again, with what was deduced. */
static void substitute(kr_parser *parser, void *context)
{
    fitting *fit = context;
    const kr_shape *shape = &fit->variant->shape;
    kr_place place = shape->arguments->place;
    fit->scope = kr_bind(parser, &shape->heading, fit->variant->scope, &fit->arguments, place);
    kr_parser inside = kr_parser_at(parser, shape->arguments, fit->scope);
    fit->arguments = kr_parse_template_arguments(&inside);
    kr_bind(parser, &fit->family->heading, fit->family->primary.scope, &fit->arguments, place);
}

kr_scope *kr_fit_variant(kr_parser *parser, const kr_template *family, kr_variant *variant,
                         kr_template_arguments arguments)
{
    fitting fit = {family, variant, kr_no_arguments(parser, variant->shape.heading.count), NULL};
    if (!unify_lists(parser, pattern_of(parser, variant), arguments, fit.arguments)) {
        return NULL;
    }
    const kr_failure *failure = kr_try(parser, substitute, &fit);
    if (failure && failure->status == KR_UNSUPPORTED) {
        kr_raise(parser, failure);
    }
    for (size_t i = 0; !failure && i < arguments.count; i++) {
        if (!kr_equal_arguments(fit.arguments.items[i], arguments.items[i])) {
            return NULL;
        }
    }
    return failure ? NULL : fit.scope;
}

bool kr_is_as_special(kr_parser *parser, kr_variant *a, kr_variant *b)
{
    kr_template_arguments general = pattern_of(parser, b);
    general.count = kr_min(general.count, pattern_of(parser, a).count);
    return unify_lists(parser, general, a->pattern,
                       kr_no_arguments(parser, b->shape.heading.count));
}

static bool spells_twins_alike(const kr_variant *variant, kr_template_arguments arguments)
{
    for (size_t i = 0; i < variant->pattern.count; i++) {
        const kr_type *type = variant->pattern.items[i].type;
        if (type && !kr_last_unknown(type) && !kr_twins_agree(type, arguments.items[i].type)) {
            return false;
        }
    }
    return true;
}

static bool is_better_variant(kr_parser *parser, kr_variant *a, kr_variant *b,
                              kr_template_arguments arguments)
{
    if (!kr_is_as_special(parser, a, b)) {
        return false;
    }
    if (!kr_is_as_special(parser, b, a)) {
        return true;
    }
    bool is_alike = spells_twins_alike(a, arguments);
    return is_alike != spells_twins_alike(b, arguments) ? is_alike : !b->shape.body;
}

kr_variant *kr_choose_variant(kr_parser *parser, kr_template *family,
                              kr_template_arguments arguments, kr_scope **scope)
{
    kr_variant *best = NULL;
    kr_count_candidates(parser, family->specialisation_count, kr_here(parser));
    for (size_t i = 0; i < family->specialisation_count; i++) {
        kr_variant *variant = family->specialisations[i];
        kr_scope *bound = kr_fit_variant(parser, family, variant, arguments);
        if (bound && (!best || is_better_variant(parser, variant, best, arguments))) {
            best = variant;
            *scope = bound;
        }
    }
    if (!best) {
        best = &family->primary;
        *scope = kr_bind(parser, &best->shape.heading, best->scope, &arguments, kr_here(parser));
    }
    return best;
}
