/* Calls: which functions take part, whether the library's is the better, and the arguments. */
#include "lang/parse/cpp.h"

/* Outside a template, a function is not seen before it is declared. */
static bool is_visible(const kr_parser *parser, const kr_overload *overload)
{
    return overload->owner || overload->shape.is_friend || parser->template_depth > 0 ||
           !parser->function || parser->self || overload->shape.start < parser->token;
}

void kr_add_candidates(const kr_parser *parser, kr_call_site *site, const kr_entity *entity)
{
    if (entity && entity->failure) {
        kr_raise(parser, entity->failure);
    }
    for (size_t i = 0; entity && i < site->set_count; i++) {
        entity = site->sets[i] == entity ? NULL : entity;
    }
    if (!entity) {
        return;
    }
    KR_APPEND(parser->compiler, const kr_entity *, site->sets, site->set_count, entity);
    size_t first = site->candidate_count;
    for (int wants_all = 0; wants_all < 2 && site->candidate_count == first; wants_all++) {
        for (size_t i = 0; i < entity->overload_count; i++) {
            if (wants_all || is_visible(parser, entity->overloads[i])) {
                KR_APPEND(parser->compiler, kr_overload *, site->candidates, site->candidate_count,
                          entity->overloads[i]);
            }
        }
    }
}

static void add_from_namespace(kr_parser *parser, kr_call_site *site, kr_scope *scope)
{
    const kr_entity *own = kr_find_own(parser, scope, site->name);
    kr_add_candidates(parser, site, own && !own->failure ? own : NULL);
    for (size_t i = 0; i < scope->used_count; i++) {
        const kr_entity *used = kr_find(parser, scope->used[i], site->name);
        kr_add_candidates(parser, site, used && !used->failure ? used : NULL);
    }
}

/* An argument brings along the functions of its type's namespace, and its class's friends. */
static void add_associated(kr_parser *parser, kr_call_site *site, const kr_type *type,
                           bool looks_inside)
{
    type = kr_base_type(type);
    kr_class *owner = kr_class_of(type);
    kr_scope *scope = owner ? owner->scope : type->enumeration;
    if (!scope) {
        if (type->record || kr_is_vector(type)) {
            add_from_namespace(parser, site, &parser->reading->file);
        }
        return;
    }
    if (owner) {
        kr_open_class(parser, owner);
    }
    const char *key = kr_arena_format(&parser->compiler->arena, "friend %s", site->name);
    for (; scope->kind != KR_SCOPE_NAMESPACE; scope = scope->parent) {
        kr_add_candidates(parser, site, kr_map_get(&scope->entities, key));
    }
    add_from_namespace(parser, site, scope);
    if (owner && owner->base) {
        add_associated(parser, site, owner->base->type, false);
    }
    for (size_t i = 0; owner && looks_inside && i < owner->arguments.count; i++) {
        if (owner->arguments.items[i].type) {
            add_associated(parser, site, owner->arguments.items[i].type, false);
        }
    }
}

void kr_add_visible_candidates(kr_parser *parser, kr_call_site *site)
{
    for (kr_scope *scope = parser->scope; scope; scope = scope->parent) {
        if (scope->kind != KR_SCOPE_CLASS) {
            add_from_namespace(parser, site, scope);
        }
        if (scope->kind == KR_SCOPE_NAMESPACE && kr_map_get(&scope->entities, site->name)) {
            break;
        }
    }
    if (site->is_operator) {
        add_associated(parser, site, site->object->type, true);
    }
    for (size_t i = 0; i < site->count; i++) {
        add_associated(parser, site, site->arguments[i]->type, true);
    }
}

static kr_expr *default_argument(kr_parser *parser, const kr_routine *routine, size_t index)
{
    kr_parser there = kr_parser_at(parser, routine->defaults[index], routine->scope->parent);
    there.is_unevaluated = parser->is_unevaluated;
    return kr_parse_assignment(&there);
}

static kr_expr *object_argument(kr_parser *parser, const kr_routine *routine,
                                const kr_call_site *site)
{
    const kr_class *owner = routine->overload->owner;
    kr_expr *object = site->object;
    if (!object && parser->is_unevaluated) {
        object = kr_expr_zero(parser->compiler, owner->type, site->place);
    }
    if (!object || kr_distance_to_base(parser, object->type, owner->type) < 0) {
        kr_reject(parser->compiler, site->place, "'%s' needs an object", site->name);
    }
    kr_expr *lvalue = kr_as_lvalue(parser, object);
    return kr_pointer_to(parser, kr_base_of(parser, lvalue ? lvalue : object, owner));
}

kr_expr *kr_call_routine(kr_parser *parser, kr_routine *routine, const kr_call_site *site)
{
    kr_compiler *compiler = parser->compiler;
    if (routine->overload->shape.is_kernel) {
        kr_reject(compiler, site->place, "'%s' is a kernel, which cannot be called", site->name);
    }
    kr_function *function = kr_function_of(parser, routine, site->place);
    kr_expr **arguments = kr_expr_array(compiler, function->parameter_count);
    size_t count = 0;
    kr_descend(compiler, site->place);
    if (function->cpp->self) {
        arguments[count++] = kr_coerce(compiler, object_argument(parser, routine, site),
                                       function->parameters[0]->type);
    }
    size_t leading = site->is_operator && !routine->overload->owner;
    for (size_t i = 0; i < routine->parameter_count; i++) {
        kr_expr *given = i < leading                 ? site->object
                         : i - leading < site->count ? site->arguments[i - leading]
                                                     : default_argument(parser, routine, i);
        arguments[count++] = kr_initial_value(parser, given, routine->parameters[i]->type);
    }
    kr_ascend(compiler);
    kr_expr *call = kr_expr_call(compiler, function, arguments, site->place);
    if (site->object && site->object->has_effects && !leading && !function->cpp->self) {
        call = kr_expr_pair(compiler, KR_EXPR_BINARY, call->type, ",", site->object, call);
    }
    return kr_referent(parser, call);
}

static kr_expr *call_best(kr_parser *parser, kr_call_site *site)
{
    kr_routine *routine = kr_resolve(parser, site);
    if (!routine) {
        kr_stop_at_call(parser, site);
    }
    return kr_call_routine(parser, routine, site);
}

kr_expr *kr_call_method(kr_parser *parser, kr_expr *object, const char *name, kr_expr **arguments,
                        size_t count)
{
    kr_class *owner = kr_class_of(object->type);
    kr_complete(parser, object->type);
    kr_call_site site = {.name = name,
                         .place = object->place,
                         .object = object,
                         .arguments = arguments,
                         .count = count};
    kr_add_candidates(parser, &site, owner ? kr_find_own(parser, owner->scope, name) : NULL);
    if (site.candidate_count == 0) {
        kr_reject(parser->compiler, object->place, "'%s' has no '%s'",
                  kr_type_name(parser->compiler, object->type), name);
    }
    return call_best(parser, &site);
}

kr_expr *kr_parse_object_call(kr_parser *parser, kr_expr *object)
{
    size_t count;
    kr_expr **arguments = kr_parse_arguments(parser, &count);
    const kr_name *name = kr_name_behind(object->type);
    if (!name) {
        return kr_call_method(parser, object, "operator()", arguments, count);
    }
    kr_call_site site = {.name = name->text,
                         .place = object->place,
                         .object = object,
                         .arguments = arguments,
                         .count = count,
                         .given = name->arguments,
                         .has_given = name->has_arguments};
    kr_add_candidates(parser, &site, name->entity);
    return call_best(parser, &site);
}

typedef struct {
    const kr_call_site *site;
    kr_expr *call;
} library_call;

static void call_library(kr_parser *parser, void *context)
{
    library_call *result = context;
    const kr_call_site *site = result->site;
    kr_expr **arguments = kr_expr_array(parser->compiler, site->count);
    for (size_t i = 0; i < site->count; i++) {
        arguments[i] = site->arguments[i];
        if (kr_class_of(arguments[i]->type) &&
            kr_find_converting_method(parser, arguments[i], NULL, false)) {
            arguments[i] = kr_as_built_in(parser, arguments[i]);
        }
    }
    result->call = kr_cuda_call(parser->compiler, site->name, arguments, site->count, site->place);
}

/* The library does not show its overloads. One of them fits exactly when the result has the type of
 * all the arguments, or of what they point to. */
static bool fits_exactly(const library_call *result)
{
    const kr_type *type = result->call->type;
    bool is_exact = kr_is_number(type) && type->kind >= KR_INT;
    for (size_t i = 0; i < result->site->count; i++) {
        const kr_type *given = result->site->arguments[i]->type;
        is_exact &= kr_same_type(given->element ? given->element : given, type);
    }
    return is_exact;
}

static kr_expr *call_source_or_library(kr_parser *parser, kr_call_site *site, bool sees_library)
{
    kr_routine *routine = kr_resolve(parser, site);
    bool is_defined = routine && kr_definition_of(parser, routine)->overload->shape.body;
    bool is_unbeatable = is_defined && site->is_exact && !routine->overload->shape.is_template;
    if (!is_unbeatable && !site->has_given && kr_cuda_has_function(site->name)) {
        library_call result = {.site = site};
        const kr_failure *failure = kr_try(parser, call_library, &result);
        if (!failure &&
            (!is_defined || (sees_library && (site->converts_by_call || fits_exactly(&result))))) {
            return result.call;
        }
        if (failure && !is_defined && !site->is_in_doubt && !site->rival) {
            kr_raise(parser, failure);
        }
    }
    if (!routine) {
        kr_stop_at_call(parser, site);
    }
    return kr_call_routine(parser, routine, site);
}

/* Reads the <...> of a name that is not known here: it may be the library's, or be found through
 * its arguments. */
static void parse_late_arguments(kr_parser *parser, const kr_name *name, kr_call_site *site)
{
    if (kr_cuda_has_function(name->text)) {
        parser->token = kr_skip_template_list(parser, parser->token);
    } else if (!name->qualifier && kr_map_get(&parser->unit->mentions, name->text)) {
        site->given = kr_parse_template_arguments(parser);
        site->has_given = true;
    } else {
        kr_stop_at_unknown(parser, name, "is not declared");
    }
}

kr_expr *kr_parse_call(kr_parser *parser, const kr_name *name, kr_expr *object)
{
    kr_call_site site = {.name = name->text,
                         .place = name->place,
                         .object = object,
                         .given = name->arguments,
                         .has_given = name->has_arguments};
    if (!name->entity && kr_peek(parser, "<")) {
        parse_late_arguments(parser, name, &site);
    }
    if (kr_peek(parser, "<<<")) {
        kr_refuse(parser->compiler, name->place, "dynamic parallelism (%s<<<...>>>)", name->text);
    }
    if (!kr_peek(parser, "(")) {
        kr_refuse(parser->compiler, name->place, "a pointer to the function '%s'", name->text);
    }
    site.arguments = kr_parse_arguments(parser, &site.count);
    kr_add_candidates(parser, &site, name->entity);
    const kr_scope *home = name->entity ? name->entity->home : NULL;
    if (home && home->owner) {
        site.object = object ? object : kr_object_at_hand(parser, home->owner);
        return call_best(parser, &site);
    }
    if (!name->qualifier && !name->foreign) {
        kr_add_visible_candidates(parser, &site);
    }
    if (site.candidate_count == 0 && !kr_cuda_has_function(name->text)) {
        kr_stop_at_unknown(parser, name, "is not declared");
    }

    /* A function of a namespace hides the library's of its name, from within or when qualified. */
    bool is_hidden = home && home->parent && name->qualifier;
    for (const kr_scope *scope = parser->scope; scope->parent; scope = scope->parent) {
        is_hidden |= scope == home && !name->foreign;
    }
    return call_source_or_library(parser, &site, !is_hidden);
}
