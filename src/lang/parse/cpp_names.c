/* Looking names up through namespaces and classes. The file's declarations are parsed on demand. */
#include "lang/parse/cpp.h"

kr_scope *kr_namespace_named(const kr_parser *parser, const char *full_name)
{
    if (!full_name[0]) {
        return &parser->reading->file;
    }
    kr_map *spaces = &parser->reading->cpp->spaces;
    kr_scope *space = kr_map_get(spaces, full_name);
    if (!space) {
        const char *colon = strrchr(full_name, ':');
        const char *outer = colon ? kr_arena_copy(&parser->compiler->arena, full_name,
                                                  (size_t)(colon - 1 - full_name))
                                  : "";
        space = kr_scope_new(parser, KR_SCOPE_NAMESPACE, kr_namespace_named(parser, outer));
        space->name = full_name;
        kr_map_set(parser->compiler, spaces, full_name, space);
    }
    return space;
}

static void parse_declaration(kr_parser *parser, void *context)
{
    (void)context;
    kr_parse_cpp_declaration(parser);
}

/* `template <> struct a::B<int>` belongs to a, wherever it stands. */
static kr_scope *home_of(kr_parser *parser, size_t index)
{
    const kr_declaration *declaration = &parser->unit->declarations[index];
    kr_scope *space = kr_namespace_named(parser, declaration->space);
    if (!declaration->is_type || parser->unit->spaces.count == 0) {
        return space;
    }
    kr_parser there = kr_parser_at(parser, &parser->unit->tokens.items[declaration->first], space);
    kr_shape shape = kr_scan_shape(&there);
    bool is_qualified = shape.is_class && !shape.is_alias && shape.qualifier != shape.name_token;
    kr_scope *named =
        is_qualified ? kr_find_namespace(&there, shape.qualifier, shape.name_token) : NULL;
    return named ? named : space;
}

void kr_read_declaration(kr_parser *parser, size_t index)
{
    if (parser->reading->is_parsed[index]) {
        return;
    }
    parser->reading->is_parsed[index] = true;
    const kr_declaration *declaration = &parser->unit->declarations[index];
    kr_parser there = kr_parser_at(parser, &parser->unit->tokens.items[declaration->first],
                                   home_of(parser, index));
    there.template_depth = 0;
    kr_descend(parser->compiler, kr_here(parser));
    parser->reading->cpp->failures[index] = kr_try(&there, parse_declaration, NULL);
    kr_ascend(parser->compiler);
}

/* Hands each mention of the name to its namespace, once. */
static void sort_mentions(kr_parser *parser, const char *name)
{
    kr_compiler *compiler = parser->compiler;
    const kr_mention *mention = kr_map_get(&parser->unit->mentions, name);
    kr_map *sorted = &parser->reading->cpp->sorted_names;
    if (!mention || kr_map_get(sorted, name)) {
        return;
    }
    kr_map_set(compiler, sorted, name, sorted);
    for (; mention; mention = mention->earlier) {
        kr_map *unread = &home_of(parser, mention->declaration)->unread;
        kr_mention *first = KR_NEW(compiler, kr_mention);
        *first = (kr_mention){kr_map_get(unread, name), mention->declaration};
        kr_map_set(compiler, unread, name, first);
    }
}

static void read_mentions(kr_parser *parser, kr_scope *space, const char *name)
{
    sort_mentions(parser, name);
    for (const kr_mention *next; (next = kr_map_get(&space->unread, name));) {
        kr_map_set(parser->compiler, &space->unread, name, next->earlier);
        kr_read_declaration(parser, next->declaration);
        const kr_failure *failure = parser->reading->cpp->failures[next->declaration];
        if (failure) {
            kr_parser there = kr_parser_at(parser, parser->token, space);
            kr_declare_failure(&there, name, failure);
        }
    }
}

kr_entity *kr_find_own(kr_parser *parser, kr_scope *scope, const char *name)
{
    if (scope->kind == KR_SCOPE_NAMESPACE) {
        read_mentions(parser, scope, "using namespace");
        read_mentions(parser, scope, name);
    }
    kr_entity *entity = kr_map_get(&scope->entities, name);
    if (!entity && scope->owner && scope->owner->base) {
        return kr_find_own(parser, scope->owner->base->scope, name);
    }
    return entity;
}

static kr_entity *find_namespace(kr_parser *parser, kr_scope *scope, const char *name)
{
    kr_arena *arena = &parser->compiler->arena;
    kr_entity *alias = kr_find_own(parser, scope, kr_arena_format(arena, "namespace %s", name));
    if (alias || scope->kind != KR_SCOPE_NAMESPACE) {
        return alias;
    }
    const char *full_name =
        scope->parent ? kr_arena_format(arena, "%s::%s", scope->name, name) : name;
    if (!kr_map_get(&parser->unit->spaces, full_name)) {
        return NULL;
    }
    kr_entity *entity = KR_NEW(parser->compiler, kr_entity);
    *entity = (kr_entity){
        .kind = KR_NAMES_NAMESPACE, .name = name, .space = kr_namespace_named(parser, full_name)};
    return entity;
}

typedef kr_entity *finder(kr_parser *parser, kr_scope *scope, const char *name);

/* Looks in a scope and in the namespaces that it uses, each once. */
static kr_entity *find_through_uses(kr_parser *parser, finder *find, kr_scope *scope,
                                    const char *name, unsigned visit)
{
    scope->visit = visit;
    kr_entity *entity = find(parser, scope, name);
    kr_descend(parser->compiler, kr_here(parser));
    for (size_t i = 0; !entity && i < scope->used_count; i++) {
        if (scope->used[i]->visit != visit) {
            entity = find_through_uses(parser, find, scope->used[i], name, visit);
        }
    }
    kr_ascend(parser->compiler);
    return entity;
}

kr_entity *kr_find(kr_parser *parser, kr_scope *scope, const char *name)
{
    return find_through_uses(parser, kr_find_own, scope, name, ++parser->reading->cpp->visit);
}

/* Only a namespace, a type or a template can stand before `::`. */
static kr_entity *find_qualifier(kr_parser *parser, kr_scope *scope, const char *name)
{
    kr_entity *entity = kr_find_own(parser, scope, name);
    bool is_fit = entity && (entity->kind == KR_NAMES_TYPE || entity->kind == KR_NAMES_TEMPLATE ||
                             entity->kind == KR_NAMES_FAILURE);
    return is_fit ? entity : find_namespace(parser, scope, name);
}

kr_scope *kr_find_namespace(kr_parser *parser, const kr_token *token, const kr_token *end)
{
    kr_cpp_state *state = parser->reading->cpp;
    kr_scope *scope = kr_token_is(token, "::") ? &parser->reading->file : parser->scope;
    token += kr_token_is(token, "::");
    for (bool is_first = true; scope && token < end; token += 2, is_first = false) {
        const kr_entity *entity = NULL;
        for (; scope && !entity; scope = is_first ? scope->parent : NULL) {
            entity = find_through_uses(parser, find_namespace, scope, token->text, ++state->visit);
        }
        scope = entity ? entity->space : NULL;
    }
    return scope;
}

static kr_entity *type_entity(const kr_parser *parser, const kr_type *type)
{
    kr_entity *entity = type ? KR_NEW(parser->compiler, kr_entity) : NULL;
    if (entity) {
        *entity = (kr_entity){.kind = KR_NAMES_TYPE, .type = type};
    }
    return entity;
}

static kr_entity *find_component(kr_parser *parser, const kr_name *name, kr_class *members)
{
    bool qualifies = kr_peek(parser, "::");
    finder *find = qualifies ? find_qualifier : kr_find_own;
    kr_cpp_state *state = parser->reading->cpp;
    kr_scope *within = name->qualifier ? name->qualifier : members ? members->scope : NULL;
    kr_entity *entity =
        within ? find_through_uses(parser, find, within, name->text, ++state->visit) : NULL;
    bool looks_around = !name->qualifier && !name->foreign && (!members || qualifies);
    if (!entity && looks_around && !qualifies) {
        entity = kr_look_up(parser, name->text);
    }
    for (kr_scope *scope = parser->scope; scope && !entity && looks_around && qualifies;
         scope = scope->parent) {
        entity = find_through_uses(parser, find, scope, name->text, ++state->visit);
    }
    if (!entity && within && within->owner && within->owner->failure) {
        kr_raise(parser, within->owner->failure);
    }
    if (!entity && (looks_around || name->foreign || (within && !within->parent))) {
        const kr_type *type = kr_heading_type(parser, name->text);
        type = type ? type
                    : kr_cuda_struct(parser->compiler, name->text, parser->reading->wants_heading,
                                     name->place);
        entity = type_entity(parser,
                             type ? type : kr_cuda_type(parser->compiler, name->text, name->place));
    }
    if (entity && entity->kind == KR_NAMES_FAILURE) {
        kr_raise(parser, entity->failure);
    }
    return entity;
}

static const kr_type *parse_decltype(kr_parser *parser)
{
    kr_expect(parser, "(");
    if (kr_peek(parser, "auto")) {
        kr_refuse(parser->compiler, kr_here(parser), "decltype(auto)");
    }
    kr_parser inside = *parser;
    inside.is_unevaluated = true;
    const kr_expr *expr = kr_parse_expression(&inside);
    const kr_token *last = inside.token - 1;
    bool is_name = last == parser->token && last->kind == KR_TOKEN_NAME;
    const kr_entity *entity = is_name ? kr_look_up(parser, last->text) : NULL;
    bool is_member = last->kind == KR_TOKEN_NAME && kr_is_among(last[-1].text, ". -> ::") &&
                     (expr->kind == KR_EXPR_MEMBER || expr->kind == KR_EXPR_SWIZZLE ||
                      expr->kind == KR_EXPR_SYMBOL);
    parser->token = inside.token;
    kr_expect(parser, ")");
    if (entity && entity->type) {
        return kr_plain_type(parser, entity->type);
    }
    if (is_member || !kr_is_lvalue(expr)) {
        return expr->type->kind == KR_ARRAY ? kr_plain_type(parser, expr->type)
                                            : kr_value_type(parser, expr);
    }
    return kr_reference_type(parser, kr_plain_type(parser, expr->type), KR_TO_LVALUE);
}

static bool has_templates(const kr_entity *entity)
{
    for (size_t i = 0; i < entity->overload_count; i++) {
        if (entity->overloads[i]->shape.is_template) {
            return true;
        }
    }
    return false;
}

static void parse_component(kr_parser *parser, kr_name *name, kr_class *members)
{
    kr_accept(parser, "template");
    name->place = kr_here(parser);
    name->has_arguments = false;
    if (kr_token_is(parser->token + 1, "(") &&
        kr_is_among(parser->token->text, "decltype typeof __typeof__")) {
        name->text = parser->token++->text;
        const kr_type *type = parse_decltype(parser);
        name->entity =
            type_entity(parser, type->reference && name->text[0] != 'd' ? type->element : type);
        return;
    }
    name->text = kr_peek(parser, "operator") ? kr_scan_operator(parser, &parser->token)
                                             : kr_expect_name(parser);
    kr_entity *entity = name->entity = find_component(parser, name, members);
    if (!entity || !kr_peek(parser, "<")) {
        return;
    }
    /* Inside an instance, the template's name alone is that instance. */
    const kr_class *owner = entity->kind == KR_NAMES_TYPE ? kr_class_of(entity->type) : NULL;
    kr_template *family = owner ? owner->family : entity->family;
    if (family) {
        name->entity =
            kr_instantiate(parser, family, kr_parse_template_arguments(parser), name->place);
    } else if (has_templates(entity)) {
        name->arguments = kr_parse_template_arguments(parser);
        name->has_arguments = true;
    }
}

/* Moves the name into what its last component stands for. */
static void enter_component(kr_parser *parser, kr_name *name)
{
    kr_compiler *compiler = parser->compiler;
    const kr_entity *entity = name->entity;
    bool is_standard = kr_is_among(name->text, "std cuda");
    if (!entity && !is_standard && name->qualifier && name->qualifier->kind != KR_SCOPE_NAMESPACE) {
        kr_stop_at_unknown(parser, name, "is not declared");
    }
    if (!entity && !is_standard) {
        kr_refuse(compiler, name->place, "%s::%s", name->text, parser->token->text);
    }
    if (!entity || entity->kind == KR_NAMES_NAMESPACE) {
        name->qualifier = entity ? entity->space : NULL;
        name->foreign = is_standard ? name->text : NULL;
        return;
    }
    kr_class *owner = entity->kind == KR_NAMES_TYPE ? kr_class_of(entity->type) : NULL;
    if (!owner && !(entity->kind == KR_NAMES_TYPE && entity->type->enumeration)) {
        kr_reject(compiler, name->place, "'%s' is not a class, an enum or a namespace", name->text);
    }
    if (owner) {
        kr_open_class(parser, owner);
    }
    name->qualifier = owner ? owner->scope : entity->type->enumeration;
    name->foreign = NULL;
}

kr_name kr_parse_name(kr_parser *parser, kr_class *members)
{
    kr_name name = {0};
    kr_descend(parser->compiler, kr_here(parser));
    kr_accept(parser, "typename");
    name.qualifier = kr_accept(parser, "::") ? &parser->reading->file : NULL;
    parse_component(parser, &name, members);
    while (kr_accept(parser, "::")) {
        enter_component(parser, &name);
        parse_component(parser, &name, NULL);
    }
    kr_ascend(parser->compiler);
    return name;
}

void kr_stop_at_unknown(const kr_parser *parser, const kr_name *name, const char *wording)
{
    const char *space = parser->reading->cpp->foreign_space;
    if (name->foreign) {
        kr_refuse(parser->compiler, name->place, "%s::%s", name->foreign, name->text);
    }
    if (space && !name->qualifier) {
        kr_refuse(parser->compiler, name->place, "'%s', which may be %s::%s,", name->text, space,
                  name->text);
    }
    if (name->qualifier && name->qualifier->name &&
        kr_starts_with(name->qualifier->name, "cooperative_groups")) {
        kr_refuse(parser->compiler, name->place, "%s::%s", name->qualifier->name, name->text);
    }
    kr_reject(parser->compiler, name->place, "'%s' %s", name->text, wording);
}
