/* Members that are defined outside their classes. */
#include "lang/parse/cpp.h"

/* The class of that name among `owner` and those around it, or NULL. */
static kr_class *class_named(kr_class *owner, const char *name)
{
    for (const kr_scope *scope = owner->scope; scope; scope = scope->parent) {
        if (scope->owner && scope->owner->name && kr_same(scope->owner->name, name)) {
            return scope->owner;
        }
    }
    return NULL;
}

/* Binds the heading at `*heading` so that A<...> is this instance, and moves past it. Gives a scope
 * inside `scope` with those bindings, or NULL when the definition is for other instances. */
static kr_scope *fit_instance(kr_parser *parser, kr_class *instance, const kr_token *arguments,
                              const kr_token **heading, kr_scope *scope)
{
    kr_variant *made_from = instance->variant;
    kr_variant outsider = {.shape.arguments = arguments, .scope = instance->family->primary.scope};
    if (made_from->shape.is_template) { /* an explicit specialisation's members have no heading */
        if (!kr_token_is(*heading, "template")) {
            return NULL;
        }
        *heading = kr_scan_heading(parser, *heading, &outsider.shape.heading);
    } else if (kr_token_is(*heading, "template") && kr_token_is(*heading + 2, ">")) {
        return NULL;
    }
    kr_scope *bound = kr_fit_variant(parser, instance->family, &outsider, instance->arguments);
    bool is_general = outsider.shape.heading.count > 0;
    if (!bound || (is_general && !(kr_is_as_special(parser, &outsider, made_from) &&
                                   kr_is_as_special(parser, made_from, &outsider)))) {
        return NULL;
    }
    bound->parent = scope;
    return bound;
}

/* A nested class, or the value of a static constant. */
static void adopt_data(kr_parser *parser, const kr_shape *shape)
{
    kr_specifiers specifiers = kr_parse_specifiers(parser);
    if (!shape->is_class && parser->token == shape->qualifier) {
        parser->token = shape->name_token;
        specifiers.is_static = true;
        kr_parse_declarators(parser, &specifiers);
    }
}

static void adopt(kr_parser *parser, void *context)
{
    kr_class *owner = context;
    kr_shape shape = kr_scan_shape(parser);
    const kr_token *heading = shape.start;
    const kr_class *last = NULL;
    kr_scope *scope = owner->scope;
    for (const kr_token *token = shape.qualifier; scope && token < shape.name_token; token++) {
        kr_class *named = token->kind == KR_TOKEN_NAME ? class_named(owner, token->text) : NULL;
        last = token->kind == KR_TOKEN_NAME ? named : last;
        if (kr_token_is(token + 1, "<")) {
            bool is_instance = named && named->variant;
            scope = is_instance ? fit_instance(parser, named, token + 1, &heading, scope) : NULL;
            token = kr_skip_template_list(parser, token + 1);
        }
    }
    if (scope == owner->scope && last == owner && !shape.parameters) {
        parser->scope = scope;
        adopt_data(parser, &shape);
    } else if (scope && last == owner && shape.parameters) {
        shape.is_template &= heading < shape.first;
        parser->scope = owner->scope;
        kr_overload *overload = kr_add_overload(parser, &shape, shape.name);
        overload->scope = scope;
        overload->is_outsider = true;
    }
}

void kr_adopt_outsiders(kr_parser *parser, kr_class *owner)
{
    const kr_class *outermost = owner;
    kr_scope *space = owner->scope;
    for (; space->kind != KR_SCOPE_NAMESPACE; space = space->parent) {
        outermost = space->owner ? space->owner : outermost;
    }
    if (!outermost->name) {
        return;
    }
    const kr_unit *unit = parser->unit;
    const char *key = kr_arena_format(&parser->compiler->arena, "%s::", outermost->name);
    for (const kr_mention *mention = kr_map_get(&unit->mentions, key); mention;
         mention = mention->earlier) {
        const kr_declaration *declaration = &unit->declarations[mention->declaration];
        kr_parser there = kr_parser_at(parser, &unit->tokens.items[declaration->first],
                                       kr_namespace_named(parser, declaration->space));
        const kr_entity *meant = kr_look_up(&there, outermost->name);
        if (!declaration->is_host_function && meant && meant->home == space) {
            kr_try(&there, adopt, owner); /* what fails is missed only when it is called */
        }
    }
}
