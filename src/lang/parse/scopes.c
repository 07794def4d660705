/* Scopes, and the names in them. */
#include "lang/parse/parser.h"

kr_scope *kr_scope_new(const kr_parser *parser, kr_scope_kind kind, kr_scope *parent)
{
    kr_scope *scope = KR_NEW(parser->compiler, kr_scope);
    *scope = (kr_scope){.kind = kind, .parent = parent};
    return scope;
}

void kr_enter_scope(kr_parser *parser)
{
    parser->scope = kr_scope_new(parser, KR_SCOPE_BLOCK, parser->scope);
    parser->scope->function = parser->function;
}

void kr_leave_scope(kr_parser *parser)
{
    parser->scope = parser->scope->parent;
}

static bool may_replace(const kr_entity *earlier, const kr_entity *later)
{
    if (earlier->kind == KR_NAMES_TYPE && later->kind == KR_NAMES_TYPE) {
        return kr_same_type(earlier->type, later->type);
    }
    if (earlier->kind == KR_NAMES_TYPE) { /* in C++, anything else hides a class of its name */
        return earlier->type->record && earlier->type->record->cpp;
    }
    return earlier->kind == KR_NAMES_FAILURE ||
           (earlier->symbol && earlier->symbol == later->symbol);
}

kr_entity *kr_declare(kr_parser *parser, kr_entity entity)
{
    const kr_entity *earlier = kr_map_get(&parser->scope->entities, entity.name);
    if (earlier && !may_replace(earlier, &entity)) {
        kr_reject(parser->compiler, entity.place, "'%s' is declared twice", entity.name);
    }
    kr_entity *declared = KR_NEW(parser->compiler, kr_entity);
    *declared = entity;
    declared->home = parser->scope;
    declared->token = parser->token;
    kr_map_set(parser->compiler, &parser->scope->entities, entity.name, declared);
    return declared;
}

kr_entity *kr_declare_type(kr_parser *parser, const char *name, const kr_type *type, kr_place place)
{
    return kr_declare(
        parser, (kr_entity){.kind = KR_NAMES_TYPE, .name = name, .type = type, .place = place});
}

kr_entity *kr_declare_symbol(kr_parser *parser, kr_symbol *symbol)
{
    for (const kr_scope *scope = parser->scope->parent; scope && scope->kind == KR_SCOPE_BLOCK;
         scope = scope->parent) {
        symbol->shadows |= kr_map_get(&scope->entities, symbol->name) != NULL;
    }
    kr_expr *value = kr_expr_symbol(parser->compiler, symbol, symbol->place);
    return kr_declare(parser, (kr_entity){.name = symbol->name,
                                          .place = symbol->place,
                                          .type = symbol->type,
                                          .value = value,
                                          .symbol = symbol});
}

/* The file is parsed out of order, so an inner scope may already hold what is declared later. */
static bool is_declared_later(const kr_parser *parser, const kr_entity *entity)
{
    return entity->kind == KR_NAMES_VALUE && entity->token > parser->token &&
           (entity->home->kind == KR_SCOPE_BLOCK || entity->home->kind == KR_SCOPE_NAMESPACE);
}

kr_entity *kr_look_up(kr_parser *parser, const char *name)
{
    kr_entity *later = NULL;
    for (kr_scope *scope = parser->scope; scope; scope = scope->parent) {
        kr_entity *entity = parser->grammar->find(parser, scope, name);
        if (entity && !is_declared_later(parser, entity)) {
            return entity;
        }
        later = later ? later : entity;
    }
    return later;
}
