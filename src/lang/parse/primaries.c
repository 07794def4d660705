/* Literals, and what else an expression starts with. */
#include <stdlib.h>

#include "lang/parse/cpp.h"

static kr_expr *integer_literal(kr_parser *parser, const kr_integer_literal *literal)
{
    const char *text = parser->token->text;
    kr_type_kind kind = literal->has_long_suffix ? KR_LONG : KR_INT;
    for (; kind < KR_ULONG; kind++) {
        const kr_type *type = kr_scalar_type(kind);
        bool is_allowed = kr_is_signed(type) ? !literal->has_unsigned_suffix
                                             : literal->has_unsigned_suffix || !literal->is_decimal;
        if (is_allowed && literal->value <= kr_highest(type)) {
            break;
        }
    }
    bool is_twin = parser->grammar->is_cpp && literal->has_long_suffix &&
                   (strstr(text, "ll") || strstr(text, "LL"));
    const kr_type *type = is_twin ? kr_twin_of(kr_scalar_type(kind)) : kr_scalar_type(kind);
    kr_expr *expr = kr_expr_integer(parser->compiler, type, literal->value, kr_here(parser));
    if (text[0] == '0' && (text[1] | 0x20) == 'x') {
        expr->text = kr_arena_copy(&parser->compiler->arena, text, strcspn(text, "uUlL"));
    }
    return expr;
}

static kr_expr *number_literal(kr_parser *parser)
{
    kr_compiler *compiler = parser->compiler;
    kr_integer_literal literal;
    if (kr_read_integer(parser->token, &literal)) {
        return integer_literal(parser, &literal);
    }
    const char *text = parser->token->text;
    char *suffix;
    double value = strtod(text, &suffix);
    if (kr_is_among(suffix, "h H")) {
        kr_refuse(compiler, kr_here(parser), "half precision (%s)", text);
    }
    bool is_cpp = parser->grammar->is_cpp;
    suffix += is_cpp && kr_is_among(suffix, "l L");
    if (!strpbrk(text, strpbrk(text, "xX") ? "pP" : ".eE") ||
        (*suffix && !kr_is_among(suffix, "f F"))) {
        kr_reject(compiler, kr_here(parser), "'%.80s' is not a valid number", text);
    }
    if (*suffix || !(compiler->target->has_double || is_cpp)) {
        if (!*suffix) {
            kr_note(compiler, "the device has no double, so literals such as 0.5 are floats");
        }
        return kr_expr_real(compiler, kr_scalar_type(KR_FLOAT), strtof(text, NULL),
                            kr_here(parser));
    }
    return kr_expr_real(compiler, kr_scalar_type(KR_DOUBLE), value, kr_here(parser));
}

static kr_expr *character_literal(kr_parser *parser)
{
    const char *text = parser->token->text + 1;
    int value = kr_read_character(&text);
    if (!kr_same(text, "'")) {
        kr_reject(parser->compiler, kr_here(parser), "%s is not one character",
                  parser->token->text);
    }
    const kr_type *type = kr_scalar_type(parser->grammar->is_cpp ? KR_CHAR : KR_INT);
    return kr_expr_integer(parser->compiler, type, (uint64_t)value, kr_here(parser));
}

static kr_expr *string_literal(kr_parser *parser)
{
    kr_compiler *compiler = parser->compiler;
    kr_place place = kr_here(parser);
    const kr_type *letter = kr_qualified(compiler, kr_scalar_type(KR_CHAR), KR_CONSTANT | KR_CONST);
    kr_expr *letters = kr_parse_initialiser(parser, kr_array_type(compiler, letter, 0, place));
    kr_symbol *symbol = kr_symbol_new(compiler, "text", letters->type, place);
    symbol->is_static = true;
    symbol->value = letters;
    return kr_expr_symbol(compiler, symbol, place);
}

static kr_expr *parse_punctuated(kr_parser *parser)
{
    if (parser->grammar->is_cpp && kr_is_among(parser->token->text, ":: [ {")) {
        return parser->grammar->parse_named_value(parser);
    }
    if (!kr_accept(parser, "(")) {
        kr_expected(parser, "a value");
    }
    if (kr_peek(parser, "{")) {
        kr_refuse(parser->compiler, kr_here(parser), "a statement expression");
    }
    kr_expr *expr = kr_parse_expression(parser);
    kr_expect(parser, ")");
    return expr;
}

kr_expr *kr_parse_primary(kr_parser *parser)
{
    kr_expr *expr;
    switch (parser->token->kind) {
    case KR_TOKEN_NAME:
        return parser->grammar->parse_named_value(parser);
    case KR_TOKEN_NUMBER:
        expr = number_literal(parser);
        break;
    case KR_TOKEN_CHARACTER:
        expr = character_literal(parser);
        break;
    case KR_TOKEN_STRING:
        return string_literal(parser);
    default:
        return parse_punctuated(parser);
    }
    parser->token++;
    return expr;
}
