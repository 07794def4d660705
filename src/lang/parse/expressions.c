/* Operators, from the comma down to postfixes. */
#include "lang/parse/cpp.h"

static kr_expr *parse_unary(kr_parser *parser);

static bool is_assignment(const char *op)
{
    return kr_is_among(op, "= += -= *= /= %= &= |= ^= <<= >>=");
}

kr_expr *kr_operate_as_c(kr_compiler *compiler, const char *op, kr_expr *first, kr_expr *second)
{
    if (kr_is_among(op, "++ --")) {
        return kr_step(compiler, op + 1, first, second != NULL);
    }
    if (!second && kr_is_among(op, "* ->")) {
        return kr_dereference(compiler, first);
    }
    if (!second) {
        return op[0] == '&' ? kr_address(compiler, first) : kr_unary(compiler, op, first);
    }
    if (is_assignment(op)) {
        const char *inner = op[1] ? kr_arena_copy(&compiler->arena, op, strlen(op) - 1) : NULL;
        return kr_assign(compiler, inner, first, second);
    }
    return op[0] == '[' ? kr_index(compiler, first, second)
                        : kr_binary(compiler, op, first, second);
}

static kr_expr *parse_postfixes(kr_parser *parser, kr_expr *expr)
{
    const kr_grammar *grammar = parser->grammar;
    for (;;) {
        if (kr_accept(parser, "[")) {
            kr_expr *index = kr_parse_expression(parser);
            kr_expect(parser, "]");
            expr = grammar->operate(parser, "[]", expr, index);
        } else if (kr_accept(parser, ".")) {
            expr = grammar->parse_member(parser, expr);
        } else if (kr_accept(parser, "->")) {
            expr = grammar->parse_member(parser, grammar->operate(parser, "->", expr, NULL));
        } else if (kr_peek(parser, "++") || kr_peek(parser, "--")) {
            kr_expr *mark = kr_expr_zero(parser->compiler, kr_scalar_type(KR_INT), expr->place);
            expr = grammar->operate(parser, parser->token++->text, expr, mark);
        } else if (kr_peek(parser, "(") && grammar->is_cpp) {
            expr = kr_parse_object_call(parser, expr);
        } else {
            return expr;
        }
    }
}

static bool at_bracketed_type(kr_parser *parser)
{
    return kr_peek(parser, "(") && parser->grammar->starts_type(parser, parser->token + 1);
}

static const kr_type *parse_bracketed_type(kr_parser *parser)
{
    kr_expect(parser, "(");
    const kr_type *type = kr_parse_type_name(parser);
    kr_expect(parser, ")");
    return type;
}

static kr_expr *parse_cast(kr_parser *parser)
{
    kr_place place = kr_here(parser);
    const kr_type *type = parse_bracketed_type(parser);
    if (kr_peek(parser, "{")) {
        return parse_postfixes(parser, kr_parse_initialiser(parser, type));
    }
    if (!kr_is_vector(type) || parser->grammar->is_cpp || !kr_peek(parser, "(") ||
        at_bracketed_type(parser)) {
        return parser->grammar->convert(parser, parse_unary(parser), type, true);
    }
    size_t count;
    kr_expr **parts = kr_parse_arguments(parser, &count);
    if (count == 1 && kr_is_number(parts[0]->type) && !kr_is_vector(parts[0]->type)) {
        return parse_postfixes(parser, kr_cast(parser->compiler, parts[0], type));
    }
    if (count == 1) {
        return kr_cast(parser->compiler, parse_postfixes(parser, parts[0]), type);
    }
    return parse_postfixes(parser, kr_vector_literal(parser, type, parts, count, place));
}

static kr_expr *parse_size_query(kr_parser *parser)
{
    kr_compiler *compiler = parser->compiler;
    kr_place place = kr_here(parser);
    const char *word = parser->token++->text;
    const kr_type *type;
    if (at_bracketed_type(parser)) {
        type = parse_bracketed_type(parser);
    } else {
        bool was_unevaluated = parser->is_unevaluated;
        parser->is_unevaluated = true;
        const kr_expr *operand = parse_unary(parser);
        parser->is_unevaluated = was_unevaluated;
        bool is_c_int =
            operand->type->kind == KR_BOOL && !kr_is_lvalue(operand) && !parser->grammar->is_cpp;
        type = is_c_int ? kr_scalar_type(KR_INT) : operand->type;
    }
    type = type->reference ? type->element : type;
    parser->grammar->complete(parser, type);
    if (!kr_is_complete(type) || kr_last_unknown(type) > 0) {
        kr_reject(compiler, place, "'%s' has no size", kr_type_name(compiler, type));
    }
    if (kr_same(word, "vec_step")) {
        return kr_expr_integer(compiler, kr_scalar_type(KR_INT), type->width + (type->width == 3),
                               place);
    }
    uint32_t bytes = kr_same(word, "sizeof") ? kr_size_of(type) : kr_alignment_of(type);
    return kr_expr_integer(compiler, kr_address_type(compiler, false), bytes, place);
}

static kr_expr *parse_unary(kr_parser *parser)
{
    kr_expr *expr;
    kr_descend(parser->compiler, kr_here(parser));
    if (kr_is_among(parser->token->text, "+ - ~ ! & * ++ --")) {
        const char *op = parser->token++->text;
        expr = parser->grammar->operate(parser, op, parse_unary(parser), NULL);
    } else if (kr_is_among(parser->token->text, parser->grammar->is_cpp
                                                    ? "sizeof alignof __alignof __alignof__"
                                                    : "sizeof vec_step _Alignof __alignof__")) {
        expr = parse_size_query(parser);
    } else if (at_bracketed_type(parser)) {
        expr = parse_cast(parser);
    } else {
        expr = parse_postfixes(parser, kr_parse_primary(parser));
    }
    kr_ascend(parser->compiler);
    return expr;
}

static kr_expr *parse_binary(kr_parser *parser, int lowest)
{
    kr_expr *left = parse_unary(parser);
    for (int level; (level = kr_binary_precedence(parser->token->text)) >= lowest;) {
        if (parser->in_angles && kr_is_among(parser->token->text, "> >>")) {
            break;
        }
        const char *op = parser->token++->text;
        kr_descend(parser->compiler, kr_here(parser));
        kr_expr *right = parse_binary(parser, level + 1);
        kr_ascend(parser->compiler);
        left = parser->grammar->operate(parser, op, left, right);
    }
    return left;
}

kr_expr *kr_parse_conditional(kr_parser *parser)
{
    kr_expr *condition = parse_binary(parser, 1);
    if (!kr_accept(parser, "?")) {
        return condition;
    }
    kr_descend(parser->compiler, kr_here(parser));
    kr_expr *first = kr_parse_expression(parser);
    kr_expect(parser, ":");
    kr_expr *second =
        (parser->grammar->is_cpp ? kr_parse_assignment : kr_parse_conditional)(parser);
    kr_ascend(parser->compiler);
    return parser->grammar->choose(parser, condition, first, second);
}

kr_expr *kr_parse_assignment(kr_parser *parser)
{
    kr_expr *target = kr_parse_conditional(parser);
    const char *op = parser->token->text;
    if (!is_assignment(op)) {
        return target;
    }
    kr_descend(parser->compiler, parser->token++->place);
    kr_expr *value = kr_parse_assignment(parser);
    kr_ascend(parser->compiler);
    return parser->grammar->operate(parser, op, target, value);
}

kr_expr *kr_parse_expression(kr_parser *parser)
{
    bool was_in_angles = parser->in_angles;
    parser->in_angles = false;
    kr_expr *expr = kr_parse_assignment(parser);
    while (kr_accept(parser, ",")) {
        expr = parser->grammar->operate(parser, ",", expr, kr_parse_assignment(parser));
    }
    parser->in_angles = was_in_angles;
    return expr;
}

kr_expr **kr_parse_arguments(kr_parser *parser, size_t *count)
{
    const char *closing = kr_token_is(parser->token++, "{") ? "}" : ")";
    bool was_in_angles = parser->in_angles;
    parser->in_angles = false;
    kr_expr **arguments = NULL;
    *count = 0;
    for (bool more = !kr_peek(parser, closing); more;
         more = kr_accept(parser, ",") && !kr_peek(parser, "}")) {
        KR_APPEND(parser->compiler, kr_expr *, arguments, *count, kr_parse_assignment(parser));
    }
    kr_expect(parser, closing);
    parser->in_angles = was_in_angles;
    return arguments;
}

int64_t kr_parse_constant(kr_parser *parser, const char *what)
{
    kr_place place = kr_here(parser);
    const kr_expr *value = parser->grammar->evaluate(parser, kr_parse_conditional(parser), what);
    if (value->kind != KR_EXPR_INTEGER) {
        kr_reject(parser->compiler, place, "%s must be a constant integer", what);
    }
    return (int64_t)value->integer;
}

kr_expr *kr_condition(kr_parser *parser, kr_expr *expr)
{
    return expr->type->record
               ? parser->grammar->convert(parser, expr, kr_scalar_type(KR_BOOL), true)
               : kr_truth(parser->compiler, expr);
}
