/* Types as C++ sees them, and reading their names. */
#include "lang/parse/cpp.h"

static kr_type *copy_of(const kr_parser *parser, const kr_type *type)
{
    kr_type *copy = KR_NEW(parser->compiler, kr_type);
    *copy = *type;
    return copy;
}

const kr_type *kr_reference_type(const kr_parser *parser, const kr_type *type, kr_reference kind)
{
    if (type->reference) {
        kind = type->reference == KR_TO_LVALUE ? KR_TO_LVALUE : kind;
        type = type->element;
    }
    kr_type *reference = copy_of(parser, kr_pointer_type(parser->compiler, type, kr_here(parser)));
    reference->reference = kind;
    return reference;
}

kr_class *kr_class_of(const kr_type *type)
{
    return type->record ? type->record->cpp : NULL;
}

unsigned kr_cv_of(const kr_type *type)
{
    return type->reference ? 0 : type->qualifiers & (KR_CONST | KR_VOLATILE);
}

const kr_type *kr_plain_type(const kr_parser *parser, const kr_type *type)
{
    const kr_type *element = type->element ? kr_plain_type(parser, type->element) : NULL;
    if (element == type->element && !(type->qualifiers & KR_ANY_SPACE)) {
        return type;
    }
    kr_type *plain = copy_of(parser, type);
    plain->element = element;
    plain->qualifiers &= ~(unsigned)KR_ANY_SPACE;
    return plain;
}

const kr_type *kr_value_type(const kr_parser *parser, const kr_expr *expr)
{
    const kr_type *type = expr->type;
    if (type->kind == KR_ARRAY) {
        type = kr_pointer_type(parser->compiler, type->element, expr->place);
    }
    return kr_unqualified(parser->compiler, kr_plain_type(parser, type));
}

kr_expr *kr_retyped(const kr_parser *parser, kr_expr *expr, const kr_type *type)
{
    if (expr->type == type) {
        return expr;
    }
    kr_expr *copy = kr_expr_like(parser->compiler, expr, expr->operands);
    copy->type = type;
    return copy;
}

bool kr_equal_types(const kr_type *a, const kr_type *b)
{
    return a->kind == b->kind && a->width == b->width && a->length == b->length &&
           a->record == b->record && a->enumeration == b->enumeration &&
           a->reference == b->reference && kr_cv_of(a) == kr_cv_of(b) &&
           (!a->element || kr_equal_types(a->element, b->element));
}

bool kr_twins_agree(const kr_type *a, const kr_type *b)
{
    return kr_base_type(a)->is_twin == kr_base_type(b)->is_twin;
}

unsigned kr_last_unknown(const kr_type *type)
{
    unsigned last = 0;
    for (; type; type = type->element) {
        const kr_class *owner = kr_class_of(type);
        last = (unsigned)kr_max(last, owner ? owner->last_unknown : type->unknown);
    }
    return last;
}

const char *kr_type_key(const kr_parser *parser, const kr_type *type)
{
    kr_text key = {0};
    for (; type; type = type->element) {
        const void *identity = type->record ? (void *)type->record : type->enumeration;
        kr_text_format(&key, "%d.%u.%u.%u.%d%d.%u%s ", type->kind, type->width, type->length,
                       kr_cv_of(type), type->reference, type->is_twin, type->unknown,
                       kr_address_key(parser->compiler, identity));
    }
    return kr_text_finish(&key, &parser->compiler->arena);
}

const char *kr_type_word(const kr_parser *parser, const kr_type *type)
{
    const char *suffix = "";
    for (; type->element; type = type->element) {
        suffix = type->reference ? suffix : type->kind == KR_ARRAY ? "_array" : "_pointer";
    }
    const char *name = type->enumeration && type->enumeration->name
                           ? type->enumeration->name
                           : kr_type_name(parser->compiler, type);
    return kr_arena_format(&parser->compiler->arena, "%s%s", name, suffix);
}

/* Whether what follows a type makes it a value, as in T(1), and no declarator, as in T (*p)[4]. */
static bool at_construction(const kr_parser *parser, const kr_token *token)
{
    if (!kr_token_is(token, "(")) {
        return kr_token_is(token, "{");
    }
    return !kr_is_among(token[1].text, "* &") ||
           !kr_is_among(kr_skip_brackets(parser->compiler, token)->text, "[ ( =");
}

bool kr_starts_cpp_type(kr_parser *parser, const kr_token *token)
{
    const char *word = token->text;
    if (token->kind != KR_TOKEN_NAME && !kr_token_is(token, "::")) {
        return false;
    }
    if (kr_is_keyword(parser, word) && !kr_is_among(word, "typename decltype")) {
        return kr_is_type_word(parser, word)
                   ? !at_construction(parser, token + 1)
                   : kr_is_specifier_word(parser, word) ||
                         kr_is_among(word, "struct class union enum auto using namespace "
                                           "static_assert alignas");
    }
    if (kr_skip_attributes(parser, token) != token) {
        return true;
    }
    kr_parser ahead = *parser;
    ahead.token = token;
    const kr_entity *entity = kr_parse_name(&ahead, NULL).entity;
    return entity && entity->kind == KR_NAMES_TYPE && !at_construction(parser, ahead.token);
}

const kr_type *kr_parse_cpp_type(kr_parser *parser)
{
    if (kr_peek(parser, "enum")) {
        return kr_parse_cpp_enum(parser);
    }
    if (kr_is_among(parser->token->text, "struct class union")) {
        return kr_parse_class(parser);
    }
    if (kr_peek(parser, "auto")) {
        const kr_entity *parameter = kr_look_up(parser, kr_auto_key(parser, parser->token++));
        return parameter ? parameter->type : parser->reading->cpp->automatic;
    }
    kr_name name = kr_parse_name(parser, NULL);
    if (!name.entity) {
        kr_stop_at_unknown(parser, &name, "is an unknown type");
    }
    if (name.entity->kind == KR_NAMES_TEMPLATE) {
        kr_refuse(parser->compiler, name.place, "the template '%s' without its arguments",
                  name.text);
    }
    if (name.entity->kind != KR_NAMES_TYPE) {
        kr_reject(parser->compiler, name.place, "'%s' is not a type", name.text);
    }
    return name.entity->type;
}
