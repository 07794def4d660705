/* Functions and templates as arguments.
 *
 * No target has pointers to functions. So a function's name is an object of an empty class of its
 * own, a proxy, and a template that takes it has an instance for it, as for a functor. A template's
 * name is passed in the same way. */
#include "lang/parse/cpp.h"

const kr_name *kr_name_behind(const kr_type *type)
{
    return type && kr_class_of(type) ? kr_class_of(type)->stands_for : NULL;
}

/* Which of several overloads is meant would depend on the pointer's type. */
static bool is_one_function(const kr_name *name)
{
    size_t count = 0;
    bool is_plain = true;
    for (size_t i = 0; i < name->entity->overload_count; i++) {
        const kr_overload *overload = name->entity->overloads[i];
        const kr_shape *shape = &overload->shape;
        count += shape->body && !shape->is_specialisation;
        is_plain &= !shape->is_kernel && (!overload->owner || shape->is_static) &&
                    (shape->is_specialisation || shape->heading.count <= name->arguments.count);
    }
    return count == 1 && is_plain;
}

static kr_expr *object_of(const kr_parser *parser, const kr_type *proxy, kr_place place)
{
    return kr_expr_new(parser->compiler, KR_EXPR_LIST, proxy, place, NULL, 0);
}

kr_expr *kr_proxy_for(kr_parser *parser, const kr_name *name)
{
    kr_compiler *compiler = parser->compiler;
    const kr_entity *entity = name->entity;
    if (!entity->family && !is_one_function(name)) {
        kr_refuse(compiler, name->place, "a pointer to the function '%s'", name->text);
    }
    kr_map *proxies = &parser->reading->cpp->proxies;
    const void *meant = entity->family ? (void *)entity->family : (void *)entity->overloads[0];
    const char *key = kr_arena_format(&compiler->arena, "%s%s", kr_address_key(compiler, meant),
                                      kr_arguments_key(parser, name->arguments));
    kr_class *proxy = kr_map_get(proxies, key);
    if (!proxy) {
        kr_name *kept = KR_NEW(compiler, kr_name);
        *kept = *name;
        kr_parser outside = kr_parser_at(parser, parser->token, &parser->reading->file);
        proxy = kr_class_new(&outside, NULL, false, name->place);
        proxy->stands_for = kept;
        proxy->type->record->name = kr_instance_name(parser, entity->name, name->arguments);
        kr_finish_class(parser, proxy);
        kr_map_set(compiler, proxies, key, proxy);
    }
    return object_of(parser, proxy->type, name->place);
}

void kr_declare_proxy(kr_parser *parser, const char *name, const kr_type *proxy, kr_place place)
{
    kr_template *family = kr_name_behind(proxy)->entity->family;
    kr_declare(parser, (kr_entity){.kind = family ? KR_NAMES_TEMPLATE : KR_NAMES_VALUE,
                                   .name = name,
                                   .place = place,
                                   .type = proxy,
                                   .value = family ? NULL : object_of(parser, proxy, place),
                                   .family = family});
}
