/* Functions' signatures: of each overload, of each instance of a template, and which of several
 * declarations is the definition. */
#include "lang/parse/cpp.h"

bool kr_is_constructor(const kr_overload *overload)
{
    return kr_same(overload->set->name, KR_CONSTRUCTOR);
}

static bool has_empty_body(const kr_shape *shape)
{
    return shape->is_defaulted || (shape->body && kr_token_is(shape->body + 1, "}"));
}

/* Whether its one parameter is of its own class, judged by the tokens. */
static bool takes_own_class(const kr_shape *shape, const kr_class *owner)
{
    const kr_token *token = shape->parameters + 1;
    while (kr_is_among(token->text, "const volatile struct class")) {
        token++;
    }
    const kr_entity *entity = kr_map_get(&owner->scope->entities, token->text);
    if (!entity || entity->kind != KR_NAMES_TYPE || entity->type->record != owner->type->record) {
        return false;
    }
    while (token->kind != KR_TOKEN_END && !kr_is_among(token->text, "* && :: )")) {
        token++;
    }
    return kr_token_is(token, ")");
}

static void note_special_member(kr_parser *parser, kr_class *owner, const kr_shape *shape,
                                const char *name)
{
    kr_place place = shape->name_token->place;
    bool is_written_out = shape->is_on_device && !shape->is_defaulted && !shape->is_deleted;
    bool copies = is_written_out && !owner->is_closure && !shape->is_template &&
                  takes_own_class(shape, owner);
    if (shape->is_virtual) {
        kr_refuse(parser->compiler, place, "a virtual function");
    }
    if (kr_same(name, KR_DESTRUCTOR) && is_written_out && !has_empty_body(shape) &&
        !parser->reading->wants_heading) {
        kr_refuse(parser->compiler, place, "a destructor that does something");
    }
    if (kr_same(name, KR_CONSTRUCTOR) && !shape->is_defaulted && !shape->is_deleted) {
        bool is_default = kr_is_among(shape->parameters[1].text, ") void");
        bool has_fallback = false;
        for (const kr_token *token = shape->parameters;
             token < (shape->body ? shape->body : shape->end); token++) {
            has_fallback |= kr_token_is(token, "=");
        }
        owner->has_constructors = true;
        owner->is_plain = false;
        owner->has_own_copy |= copies;
        owner->needs_construction |=
            is_written_out &&
            (has_fallback || (is_default && (shape->initialisers || !has_empty_body(shape))));
    }
    owner->has_own_assignment |= copies && kr_same(name, "operator=");
}

kr_overload *kr_add_overload(kr_parser *parser, const kr_shape *shape, const char *key)
{
    kr_compiler *compiler = parser->compiler;
    kr_class *owner = shape->is_friend ? NULL : parser->scope->owner;
    if (owner && owner->name && kr_same(key, owner->name)) {
        key = KR_CONSTRUCTOR;
    } else if (shape->is_friend) { /* it is found through its arguments' classes alone */
        key = kr_arena_format(&compiler->arena, "friend %s", key);
    }
    if (owner) {
        note_special_member(parser, owner, shape, key);
    }
    kr_entity *set = kr_map_get(&parser->scope->entities, key);
    if (!set || set->kind != KR_NAMES_OVERLOADS) {
        set = kr_declare(parser, (kr_entity){.kind = KR_NAMES_OVERLOADS,
                                             .name = key,
                                             .place = shape->name_token->place});
    }
    kr_overload *overload = KR_NEW(compiler, kr_overload);
    *overload = (kr_overload){.shape = *shape, .scope = parser->scope, .set = set, .owner = owner};
    KR_APPEND(compiler, kr_overload *, set->overloads, set->overload_count, overload);
    return overload;
}

/* The first token of the parameter list, and its closing bracket. */
static const kr_token *open_parameters(const kr_parser *parser, const kr_shape *shape,
                                       const kr_token **closing)
{
    if (!shape->parameters) { /* a lambda's */
        return *closing = shape->body;
    }
    *closing = kr_skip_brackets(parser->compiler, shape->parameters) - 1;
    const kr_token *first = shape->parameters + 1;
    return first + (kr_token_is(first, "void") && first + 1 == *closing);
}

static void parse_parameters(kr_parser *parser, void *context)
{
    kr_routine *routine = context;
    kr_compiler *compiler = parser->compiler;
    const kr_token *closing;
    parser->token = open_parameters(parser, &routine->overload->shape, &closing);
    size_t default_count = 0;
    while (parser->token < closing) {
        if (kr_peek(parser, "...")) {
            kr_refuse(compiler, kr_here(parser), "a function with any number of arguments");
        }
        kr_symbol *symbol = kr_parse_parameter(parser, routine->parameter_count);
        if (symbol->type->kind == KR_VOID) {
            kr_reject(compiler, symbol->place, "a parameter cannot have this type");
        }
        kr_declare_variable(parser, symbol)->token = NULL;
        KR_APPEND(compiler, kr_symbol *, routine->parameters, routine->parameter_count, symbol);
        KR_APPEND(compiler, const kr_token *, routine->defaults, default_count,
                  kr_accept(parser, "=") ? parser->token : NULL);
        if (routine->defaults[default_count - 1]) {
            parser->token = kr_skip_item(parser, parser->token, closing);
        }
        if (parser->token < closing) {
            kr_expect(parser, ",");
        }
    }
}

static void parse_result(kr_parser *parser, void *context)
{
    kr_routine *routine = context;
    const kr_overload *overload = routine->overload;
    const kr_shape *shape = &overload->shape;
    if (kr_is_constructor(overload)) {
        routine->result = overload->owner->type;
    } else if (!shape->result && !shape->first) {
        routine->result = parser->reading->cpp->automatic;
    } else {
        parser->token = shape->result ? shape->result : shape->first;
        kr_specifiers specifiers = kr_parse_specifiers(parser);
        routine->result = kr_parse_pointers(parser, specifiers.type, &specifiers.attributes);
    }
}

/* A template whose signature makes no sense is no candidate, and no error either. */
static kr_routine *parse_routine(kr_parser *parser, kr_overload *overload, kr_scope *scope,
                                 kr_template_arguments arguments)
{
    kr_compiler *compiler = parser->compiler;
    const kr_shape *shape = &overload->shape;
    kr_routine *routine = KR_NEW(compiler, kr_routine);
    *routine = (kr_routine){.overload = overload,
                            .scope = kr_scope_new(parser, KR_SCOPE_BLOCK, scope),
                            .arguments = arguments,
                            .template_depth = shape->is_template ? parser->template_depth + 1
                                              : overload->owner  ? overload->owner->template_depth
                                                                 : 0};
    kr_parser inside = kr_parser_at(parser, shape->name_token, routine->scope);
    inside.template_depth = routine->template_depth;
    inside.is_unevaluated = true;
    if (shape->is_template) {
        kr_count_instance(&inside, shape, kr_here(parser));
    }
    kr_descend(compiler, kr_here(parser));
    routine->failure = kr_try(&inside, parse_parameters, routine);
    routine->late_failure = routine->failure ? NULL : kr_try(&inside, parse_result, routine);
    kr_ascend(compiler);
    if (routine->late_failure && shape->is_template &&
        routine->late_failure->status == KR_BAD_INPUT) {
        routine->failure = routine->late_failure;
    }
    return routine;
}

static void parse_pattern(kr_parser *parser, void *pattern)
{
    *(const kr_type **)pattern = kr_parse_parameter(parser, 0)->type;
}

static void read_patterns(kr_parser *parser, kr_overload *overload)
{
    const kr_token *closing;
    const kr_token *token = open_parameters(parser, &overload->shape, &closing);
    if (overload->pattern_count > 0 || token == closing) {
        return;
    }
    kr_scope *bound = kr_bind_unknowns(parser, &overload->shape.heading, overload->scope);
    for (; token < closing; token = kr_skip_item(parser, token, closing) + 1) {
        kr_parser inside = kr_parser_at(parser, token, bound);
        const kr_type *pattern = NULL;
        kr_try(&inside, parse_pattern, (void *)&pattern);
        KR_APPEND(parser->compiler, const kr_type *, overload->patterns, overload->pattern_count,
                  pattern);
    }
}

typedef struct {
    kr_overload *overload;
    kr_template_arguments arguments;
    kr_scope *scope;
} binding;

static void bind_overload(kr_parser *parser, void *context)
{
    binding *bound = context;
    bound->scope = kr_bind(parser, &bound->overload->shape.heading, bound->overload->scope,
                           &bound->arguments, kr_here(parser));
}

static kr_routine *instance_of(kr_parser *parser, kr_overload *overload,
                               kr_template_arguments arguments)
{
    if (!overload->shape.is_template) {
        overload->routine = overload->routine ? overload->routine
                                              : parse_routine(parser, overload, overload->scope,
                                                              (kr_template_arguments){0});
        return overload->routine;
    }
    binding bound = {overload, arguments, NULL};
    const kr_failure *failure = kr_try(parser, bind_overload, &bound);
    if (failure) {
        kr_routine *none = KR_NEW(parser->compiler, kr_routine);
        *none = (kr_routine){.overload = overload, .failure = failure};
        return none;
    }
    const char *key = kr_arguments_key(parser, bound.arguments);
    kr_routine *routine = kr_map_get(&overload->instances, key);
    if (!routine) {
        routine = parse_routine(parser, overload, bound.scope, bound.arguments);
        kr_map_set(parser->compiler, &overload->instances, key, routine);
    }
    return routine;
}

kr_routine *kr_routine_for(kr_parser *parser, kr_overload *overload, kr_template_arguments given,
                           kr_expr *const *operands, size_t count)
{
    const kr_template_parameters *heading = &overload->shape.heading;
    if (!overload->shape.is_template || heading->refused || given.count >= heading->count) {
        return instance_of(parser, overload, given);
    }
    read_patterns(parser, overload);
    kr_template_arguments deduced = kr_no_arguments(parser, heading->count);
    for (size_t i = 0; i < count && i < overload->pattern_count; i++) {
        const kr_type *pattern = overload->patterns[i];
        if (pattern && kr_last_unknown(pattern) > given.count && !kr_is_braced(operands[i]) &&
            !kr_deduce(parser, pattern, operands[i], deduced)) {
            return NULL;
        }
    }
    for (size_t i = 0; i < given.count; i++) {
        deduced.items[i] = given.items[i];
    }
    return instance_of(parser, overload, deduced);
}

static const kr_type *bare(const kr_parser *parser, const kr_type *type)
{
    return kr_unqualified(parser->compiler, type->reference ? type->element : type);
}

bool kr_is_overload_as_special(kr_parser *parser, kr_overload *a, kr_overload *b, size_t count)
{
    read_patterns(parser, a);
    read_patterns(parser, b);
    kr_template_arguments deduced = kr_no_arguments(parser, b->shape.heading.count);
    for (size_t i = 0; i < count && i < a->pattern_count && i < b->pattern_count; i++) {
        const kr_type *special = a->patterns[i];
        const kr_type *general = b->patterns[i];
        if (!special || !general || kr_last_unknown(special) + kr_last_unknown(general) == 0) {
            continue;
        }
        if (!kr_unify(parser, bare(parser, general), bare(parser, special), deduced)) {
            return false;
        }
        bool is_less_const = special->reference && general->reference &&
                             (kr_cv_of(general->element) & ~kr_cv_of(special->element));
        if (is_less_const && special->element->unknown) {
            return false;
        }
    }
    return true;
}

static bool have_one_signature(const kr_parser *parser, const kr_routine *a, const kr_routine *b)
{
    bool are_alike = !b->failure && a->parameter_count == b->parameter_count &&
                     a->overload->shape.is_const == b->overload->shape.is_const;
    for (size_t i = 0; are_alike && i < a->parameter_count; i++) {
        const kr_type *first = kr_unqualified(parser->compiler, a->parameters[i]->type);
        const kr_type *second = kr_unqualified(parser->compiler, b->parameters[i]->type);
        are_alike = kr_equal_types(first, second) && kr_twins_agree(first, second);
    }
    if (are_alike && a->result && b->result && !kr_has_auto(parser, b->result)) {
        return kr_same_type(a->result, b->result);
    }
    return are_alike;
}

static void parse_given(kr_parser *parser, void *arguments)
{
    *(kr_template_arguments *)arguments = kr_parse_template_arguments(parser);
}

/* Whether what a specialisation writes after its name is this instance's. */
static bool names_instance(kr_parser *parser, const kr_overload *special, const kr_routine *routine)
{
    kr_template_arguments given = {0};
    kr_parser there = kr_parser_at(parser, special->shape.arguments, special->scope);
    bool fits = (!there.token || !kr_try(&there, parse_given, &given)) &&
                given.count <= routine->arguments.count;
    for (size_t i = 0; fits && i < given.count; i++) {
        fits = kr_equal_arguments(given.items[i], routine->arguments.items[i]);
    }
    return fits;
}

static bool may_define(kr_parser *parser, kr_overload *other, const kr_routine *routine)
{
    kr_overload *own = routine->overload;
    if (other->shape.is_specialisation) {
        return (own->shape.is_template || own->owner) && names_instance(parser, other, routine);
    }
    if (own->shape.body || other->shape.is_template != own->shape.is_template) {
        return false;
    }
    return !own->shape.is_template || (own->shape.heading.count == other->shape.heading.count &&
                                       kr_is_overload_as_special(parser, own, other, SIZE_MAX) &&
                                       kr_is_overload_as_special(parser, other, own, SIZE_MAX));
}

/* The overloads that may hold its definition. A friend's are its namespace's. */
static const kr_entity *siblings_of(kr_parser *parser, const kr_overload *overload)
{
    kr_scope *space = overload->scope;
    if (!overload->shape.is_friend || overload->shape.body) {
        return overload->set;
    }
    while (space->kind != KR_SCOPE_NAMESPACE) {
        space = space->parent;
    }
    const kr_entity *set = kr_find_own(parser, space, overload->shape.name);
    return set ? set : overload->set;
}

kr_routine *kr_definition_of(kr_parser *parser, kr_routine *routine)
{
    if (routine->definition) {
        return routine->definition;
    }
    const kr_entity *set = siblings_of(parser, routine->overload);
    kr_routine *found = routine;
    kr_count_candidates(parser, set->overload_count, kr_here(parser));
    for (size_t i = 0; i < set->overload_count && !found->overload->shape.is_specialisation; i++) {
        kr_overload *other = set->overloads[i];
        if (other != routine->overload && other->set == set &&
            (other->shape.body || other->shape.is_defaulted) &&
            may_define(parser, other, routine)) {
            kr_routine *candidate = instance_of(parser, other, routine->arguments);
            found = have_one_signature(parser, routine, candidate) ? candidate : found;
        }
    }
    found->overload->shape.is_static |= routine->overload->shape.is_static;
    found->arguments = routine->arguments;
    return routine->definition = found;
}
