/* Enums. Each is an integer type that remembers its scope. */
#include "lang/parse/cpp.h"

/* What an enum with no stated type is promoted to. */
static kr_type_kind kind_that_holds(int64_t lowest, int64_t highest)
{
    if (lowest >= INT32_MIN && highest <= INT32_MAX) {
        return KR_INT;
    }
    return lowest >= 0 && highest <= UINT32_MAX ? KR_UINT : KR_LONG;
}

static kr_entity *declare_enumerator(kr_parser *inside, const kr_type *stated, int64_t *next)
{
    kr_compiler *compiler = inside->compiler;
    kr_place place = kr_here(inside);
    const char *name = kr_expect_name(inside);
    kr_parse_attributes(inside, &(kr_attributes){0});
    int64_t value = kr_accept(inside, "=") ? kr_parse_constant(inside, "an enumerator") : *next;
    *next = (int64_t)((uint64_t)value + 1);
    const kr_type *type = stated ? stated : kr_scalar_type(kind_that_holds(value, value));
    kr_symbol *symbol = kr_symbol_new(compiler, name, type, place);
    symbol->kind = KR_SYMBOL_ENUMERATOR;
    symbol->is_static = true;
    symbol->value = kr_expr_integer(compiler, type, (uint64_t)value, place);
    kr_entity *entity = kr_declare_symbol(inside, symbol);

    const kr_class *owner = inside->scope->parent->owner;
    const char *prefix = inside->scope->is_strict ? inside->scope->name
                         : owner                  ? owner->type->record->name
                                                  : NULL;
    symbol->name = prefix ? kr_arena_format(&compiler->arena, "%s_%s", prefix, name) : name;
    return entity;
}

static void parse_enumerators(kr_parser *parser, kr_type *type, const kr_type *stated)
{
    kr_compiler *compiler = parser->compiler;
    kr_parser inside = *parser;
    inside.scope = type->enumeration;
    kr_entity **entities = NULL;
    size_t count = 0;
    int64_t next = 0;
    int64_t lowest = 0;
    int64_t highest = 0;
    for (bool more = true; more && !kr_peek(&inside, "}"); more = kr_accept(&inside, ",")) {
        KR_APPEND(compiler, kr_entity *, entities, count,
                  declare_enumerator(&inside, stated, &next));
        int64_t value = (int64_t)entities[count - 1]->symbol->value->integer;
        lowest = value < lowest ? value : lowest;
        highest = value > highest ? value : highest;
    }
    kr_expect(&inside, "}");
    parser->token = inside.token;
    type->kind = stated ? stated->kind : kind_that_holds(lowest, highest);
    for (size_t i = 0; i < count; i++) {
        kr_entity *entity = entities[i];
        kr_symbol *symbol = entity->symbol;
        entity->type = symbol->type = type;
        entity->value = kr_expr_symbol(compiler, symbol, symbol->place);
        symbol->value = kr_expr_integer(compiler, type, symbol->value->integer, symbol->place);
        if (!type->enumeration->is_strict) {
            kr_declare(parser, *entity);
        }
    }
}

const kr_type *kr_parse_cpp_enum(kr_parser *parser)
{
    kr_expect(parser, "enum");
    bool is_strict = kr_accept(parser, "class") || kr_accept(parser, "struct");
    kr_parse_attributes(parser, &(kr_attributes){0});
    kr_place place = kr_here(parser);
    bool is_named = parser->token->kind == KR_TOKEN_NAME;
    if (is_named && !kr_is_among(parser->token[1].text, "{ : ;")) {
        return kr_parse_cpp_type(parser);
    }
    const char *name = is_named ? kr_expect_name(parser) : NULL;
    const kr_type *stated = is_strict ? kr_scalar_type(KR_INT) : NULL;
    stated = kr_accept(parser, ":") ? kr_parse_specifiers(parser).type : stated;
    if (stated && (!kr_is_integer(stated) || kr_is_vector(stated))) {
        kr_reject(parser->compiler, place, "an enum's type must be an integer");
    }
    const kr_entity *known = name ? kr_map_get(&parser->scope->entities, name) : NULL;
    kr_type *type = KR_NEW(parser->compiler, kr_type);
    *type = *kr_scalar_type(stated ? stated->kind : KR_INT);
    bool is_known = known && known->kind == KR_NAMES_TYPE && known->type->enumeration;
    type->enumeration =
        is_known ? known->type->enumeration : kr_scope_new(parser, KR_SCOPE_ENUM, parser->scope);
    type->enumeration->name = name;
    type->enumeration->is_strict = is_strict;
    if (kr_accept(parser, "{")) {
        parse_enumerators(parser, type, stated);
    }
    if (name) {
        kr_declare_type(parser, name, type, place);
    }
    return type;
}
