/* Templates: their arguments, binding those, and the instances of classes, aliases and variables.
 */
#include <inttypes.h>

#include "lang/parse/cpp.h"

enum {
    LONGEST_NAME = 80
};

static _Noreturn void stop_at_limit(kr_parser *parser, kr_place place, const char *what, int limit)
{
    parser->reading->is_exhausted = true;
    kr_refuse(parser->compiler, place, "more than %d %s", limit, what);
}

void kr_count_instance(kr_parser *parser, const kr_shape *shape, kr_place place)
{
    kr_cpp_state *state = parser->reading->cpp;
    state->instance_tokens += (size_t)(shape->end - shape->start);
    if (parser->template_depth > KR_MAX_TEMPLATE_DEPTH) {
        stop_at_limit(parser, place, "templates within each other", KR_MAX_TEMPLATE_DEPTH);
    }
    if (++state->instance_count > KR_MAX_INSTANCES) {
        stop_at_limit(parser, place, "instances of templates", KR_MAX_INSTANCES);
    }
    if (state->instance_tokens > KR_MAX_TOKENS) {
        stop_at_limit(parser, place, "tokens in instances of templates", KR_MAX_TOKENS);
    }
}

void kr_count_candidates(kr_parser *parser, size_t count, kr_place place)
{
    if ((parser->reading->cpp->candidate_count += count) > KR_MAX_CANDIDATES) {
        stop_at_limit(parser, place, "tries of overloads and specialisations", KR_MAX_CANDIDATES);
    }
}

void kr_close_angle(kr_parser *parser)
{
    if (!kr_is_among(parser->token->text, "> >>")) {
        kr_expected(parser, "'>'");
    }
    if (!parser->token->text[++parser->closed_angles]) {
        parser->token++;
        parser->closed_angles = 0;
    }
}

kr_template_argument kr_parse_template_argument(kr_parser *parser)
{
    if (kr_starts_cpp_type(parser, parser->token)) {
        return (kr_template_argument){.type = kr_parse_type_name(parser)};
    }
    bool was_in_angles = parser->in_angles;
    parser->in_angles = true;
    kr_expr *value = kr_parse_conditional(parser);
    parser->in_angles = was_in_angles;
    if (kr_name_behind(value->type)) {
        return (kr_template_argument){.type = kr_value_type(parser, value)};
    }
    if (!value->type->unknown || value->kind != KR_EXPR_SYMBOL) {
        const kr_type *type = kr_value_type(parser, value);
        value =
            kr_retyped(parser, kr_require_constant(parser, value, "a template's argument"), type);
    }
    if (value->kind == KR_EXPR_LIST) {
        kr_refuse(parser->compiler, value->place, "a struct as a template's argument");
    }
    return (kr_template_argument){.value = value};
}

/* A list is met more than once, by looking ahead. To parse it each time would double the work at
 * each level of nesting. */
typedef struct {
    kr_template_arguments arguments;
    const kr_token *end;
    unsigned closed_angles;
} parsed_list;

kr_template_arguments kr_parse_template_arguments(kr_parser *parser)
{
    kr_compiler *compiler = parser->compiler;
    kr_map *lists = &parser->reading->cpp->argument_lists;
    const char *key =
        kr_arena_format(&compiler->arena, "%s %s", kr_address_key(compiler, parser->token),
                        kr_address_key(compiler, parser->scope));
    parsed_list *list = kr_map_get(lists, key);
    if (!list) {
        list = KR_NEW(compiler, parsed_list);
        kr_expect(parser, "<");
        for (bool more = parser->token->text[0] != '>'; more; more = kr_accept(parser, ",")) {
            KR_APPEND(compiler, kr_template_argument, list->arguments.items, list->arguments.count,
                      kr_parse_template_argument(parser));
        }
        kr_close_angle(parser);
        list->end = parser->token;
        list->closed_angles = parser->closed_angles;
        kr_map_set(compiler, lists, key, list);
    }
    parser->token = list->end;
    parser->closed_angles = list->closed_angles;
    return list->arguments;
}

static kr_expr *bound_value(kr_parser *inside, const kr_template_parameter *parameter,
                            kr_expr *value)
{
    inside->token = parameter->declaration;
    inside->closed_angles = 0;
    const kr_type *type =
        kr_parse_pointers(inside, kr_parse_specifiers(inside).type, &(kr_attributes){0});
    if (kr_peek(inside, "(")) {
        kr_refuse(inside->compiler, kr_here(inside), "a function pointer");
    }
    if (value->type->unknown || kr_last_unknown(type) > 0) {
        return value;
    }
    type = kr_unqualified(inside->compiler, type);
    kr_expr *converted = kr_coerce(inside->compiler, value, type);
    return kr_retyped(inside, kr_require_constant(inside, converted, "a template's argument"),
                      type);
}

kr_scope *kr_bind(kr_parser *parser, const kr_template_parameters *heading, kr_scope *parent,
                  kr_template_arguments *arguments, kr_place place)
{
    kr_compiler *compiler = parser->compiler;
    if (heading->refused) {
        kr_refuse(compiler, heading->refused->place, "a variadic template");
    }
    if (arguments->count > heading->count) {
        kr_reject(compiler, place, "the template takes %zu arguments, not %zu", heading->count,
                  arguments->count);
    }
    kr_scope *scope = kr_scope_new(parser, KR_SCOPE_TEMPLATE, parent);
    kr_template_arguments bound = kr_no_arguments(parser, heading->count);
    for (size_t i = 0; i < heading->count; i++) {
        const kr_template_parameter *parameter = &heading->items[i];
        kr_template_argument argument = i < arguments->count ? arguments->items[i] : bound.items[i];
        kr_parser inside =
            kr_parser_at(parser, parameter->fallback ? parameter->fallback : parser->token, scope);
        if (!argument.type && !argument.value && parameter->fallback) {
            argument = kr_parse_template_argument(&inside);
        }
        if (parameter->declaration && kr_name_behind(argument.type)) {
            bound.items[i] = argument;
            kr_declare_proxy(&inside, parameter->name, argument.type, place);
            continue;
        }
        if (parameter->declaration ? !argument.value : !argument.type) {
            kr_reject(compiler, place, "the template needs a %s as its argument %zu",
                      parameter->declaration ? "value" : "type", i + 1);
        }
        argument.value =
            parameter->declaration ? bound_value(&inside, parameter, argument.value) : NULL;
        bound.items[i] = argument;
        kr_declare(&inside,
                   (kr_entity){.kind = argument.value ? KR_NAMES_VALUE : KR_NAMES_TYPE,
                               .name = parameter->name,
                               .place = place,
                               .type = argument.value ? argument.value->type : argument.type,
                               .value = argument.value});
    }
    *arguments = bound;
    return scope;
}

const char *kr_arguments_key(const kr_parser *parser, kr_template_arguments arguments)
{
    kr_text key = {0};
    kr_text_append(&key, "<");
    for (size_t i = 0; i < arguments.count; i++) {
        const kr_template_argument *argument = &arguments.items[i];
        if (argument->type) {
            kr_text_format(&key, "%s,", kr_type_key(parser, argument->type));
        } else { /* the bits of an integer, a real, or an unknown's symbol */
            kr_text_format(&key, "%d=%" PRIx64 ",", argument->value->type->kind,
                           argument->value->integer);
        }
    }
    return kr_text_finish(&key, &parser->compiler->arena);
}

static const char *value_word(const kr_parser *parser, const kr_expr *value)
{
    if (!value || value->kind != KR_EXPR_INTEGER) {
        return "value";
    }
    if (value->type->kind == KR_BOOL) {
        return value->integer ? "true" : "false";
    }
    bool is_negative = kr_is_signed(value->type) && (int64_t)value->integer < 0;
    return kr_arena_format(&parser->compiler->arena, "%s%" PRIu64, is_negative ? "minus" : "",
                           is_negative ? 0 - value->integer : value->integer);
}

const char *kr_instance_name(const kr_parser *parser, const char *name,
                             kr_template_arguments arguments)
{
    for (size_t i = 0; i < arguments.count && strlen(name) < LONGEST_NAME; i++) {
        const kr_template_argument *argument = &arguments.items[i];
        const kr_type *type = argument->type ? argument->type : argument->value->type;
        if (type->kind != KR_VOID && !(argument->value && type->element)) { /* those of enable_if */
            name = kr_arena_format(&parser->compiler->arena, "%s_%.*s", name, LONGEST_NAME,
                                   argument->type ? kr_type_word(parser, type)
                                                  : value_word(parser, argument->value));
        }
    }
    return name;
}

static size_t count_fallbacks(const kr_template_parameters *heading)
{
    size_t count = 0;
    for (size_t i = 0; i < heading->count; i++) {
        count += heading->items[i].fallback != NULL;
    }
    return count;
}

void kr_declare_template(kr_parser *parser, const kr_shape *shape)
{
    kr_compiler *compiler = parser->compiler;
    if (!shape->name) {
        kr_expected(parser, "a declaration");
    }
    kr_entity *entity = kr_map_get(&parser->scope->entities, shape->name);
    if (!entity || !entity->family) {
        entity = kr_declare(parser, (kr_entity){.kind = KR_NAMES_TEMPLATE,
                                                .name = shape->name,
                                                .place = shape->name_token->place,
                                                .family = KR_NEW(compiler, kr_template)});
    }
    kr_template *family = entity->family;
    kr_variant variant = {.shape = *shape, .scope = parser->scope};
    if (shape->arguments) {
        kr_variant *special = KR_NEW(compiler, kr_variant);
        *special = variant;
        KR_APPEND(compiler, kr_variant *, family->specialisations, family->specialisation_count,
                  special);
        return;
    }
    if (count_fallbacks(&shape->heading) >= count_fallbacks(&family->heading)) {
        family->heading = shape->heading;
    }
    if (!family->primary.shape.body) {
        family->primary = variant;
    }
}

static kr_entity *class_instance(kr_parser *inside, kr_template *family,
                                 kr_template_arguments arguments)
{
    const kr_shape *shape = &family->primary.shape;
    kr_class *owner = kr_class_new(inside, shape->name, false, shape->name_token->place);
    owner->family = family;
    owner->arguments = arguments;
    owner->type->record->name = kr_instance_name(inside, shape->name, arguments);
    for (size_t i = 0; i < arguments.count; i++) {
        const kr_template_argument *argument = &arguments.items[i];
        unsigned last = kr_last_unknown(argument->type ? argument->type : argument->value->type);
        owner->last_unknown = (unsigned)kr_max(owner->last_unknown, last);
    }
    return kr_declare_type(inside, shape->name, owner->type, shape->name_token->place);
}

/* An alias or a variable is its declaration, parsed with the parameters bound. */
static kr_entity *other_instance(kr_parser *inside, kr_template *family,
                                 kr_template_arguments arguments)
{
    kr_scope *bound;
    const kr_shape *shape = &kr_choose_variant(inside, family, arguments, &bound)->shape;
    kr_count_instance(inside, shape, kr_here(inside));
    inside->scope = kr_scope_new(inside, KR_SCOPE_TEMPLATE, bound);
    inside->token = shape->first;
    kr_parse_cpp_declaration(inside);
    kr_entity *entity = kr_map_get(&inside->scope->entities, shape->name);
    if (!entity) {
        kr_reject(inside->compiler, shape->name_token->place, "'%s' has no value", shape->name);
    }
    if (entity->symbol) {
        entity->symbol->name = kr_instance_name(inside, shape->name, arguments);
    }
    return entity;
}

kr_entity *kr_instantiate(kr_parser *parser, kr_template *family, kr_template_arguments arguments,
                          kr_place place)
{
    if (!family->primary.scope) {
        kr_reject(parser->compiler, place, "this template is specialised, but never declared");
    }
    kr_parser inside = kr_parser_at(parser, parser->token, family->primary.scope);
    inside.template_depth++;
    kr_scope *bound = kr_bind(&inside, &family->heading, inside.scope, &arguments, place);
    const char *key = kr_arguments_key(parser, arguments);
    kr_entity *entity = kr_map_get(&family->instances, key);
    if (!entity) {
        inside.scope = kr_scope_new(parser, KR_SCOPE_TEMPLATE, bound);
        entity = (family->primary.shape.is_class ? class_instance : other_instance)(&inside, family,
                                                                                    arguments);
        kr_map_set(parser->compiler, &family->instances, key, entity);
    }
    return entity;
}
