/* Operators, from the comma down to postfixes. */
#include "lang/parse/parser.h"

static kr_expr *parse_unary(kr_parser *parser);

/* Fills `lanes` for a name such as xy, s01 or hi, and returns how many: 0 if it is no such name. */
static unsigned read_lanes(const char *name, unsigned width, uint8_t *lanes)
{
    unsigned count = 0;
    if (kr_is_among(name, "lo hi even odd")) {
        unsigned half = (width + 1) / 2;
        unsigned first = name[0] == 'h' ? half : name[0] == 'o';
        for (; count < half; count++) {
            unsigned lane = first + count * (strlen(name) > 2 ? 2 : 1);
            lanes[count] = (uint8_t)kr_min(lane, width - 1); /* a fourth of three is undefined */
        }
        return count;
    }
    const char *alphabet = strchr("rgba", name[0]) ? "rgba" : "xyzw";
    if ((name[0] | 0x20) == 's') {
        alphabet = "0123";
        name++;
    }
    for (; name[count]; count++) {
        const char *letter = memchr(alphabet, name[count], width);
        if (!letter || count == KR_MAX_WIDTH) {
            return 0;
        }
        lanes[count] = (uint8_t)(letter - alphabet);
    }
    return count;
}

static kr_expr *parse_member(kr_parser *parser, kr_expr *base)
{
    kr_compiler *compiler = parser->compiler;
    kr_place place = kr_here(parser);
    const char *name = kr_expect_name(parser);
    uint8_t lanes[KR_MAX_WIDTH];
    unsigned count = kr_is_vector(base->type) ? read_lanes(name, base->type->width, lanes) : 0;
    if (count > 0) {
        return kr_swizzle(compiler, base, lanes, count);
    }
    const kr_record *record = base->type->record;
    const kr_member *member = record && record->is_complete ? kr_record_member(record, name) : NULL;
    if (!member) {
        kr_reject(compiler, place, "'%s' has no member '%s'", kr_type_name(compiler, base->type),
                  name);
    }
    return kr_select_member(compiler, base, member);
}

static kr_expr *parse_subscript(kr_parser *parser, kr_expr *base)
{
    kr_expr *index = kr_parse_expression(parser);
    kr_expect(parser, "]");
    if (!kr_is_vector(base->type)) {
        return kr_index(parser->compiler, base, index);
    }
    int64_t lane;
    if (!kr_fold_integer(parser->compiler, index, &lane) || lane < 0 || lane >= base->type->width) {
        kr_refuse(parser->compiler, index->place, "a vector's subscript that is not a constant");
    }
    return kr_swizzle(parser->compiler, base, &(uint8_t){(uint8_t)lane}, 1);
}

static kr_expr *parse_postfixes(kr_parser *parser, kr_expr *expr)
{
    for (;;) {
        if (kr_accept(parser, "[")) {
            expr = parse_subscript(parser, expr);
        } else if (kr_accept(parser, ".")) {
            expr = parse_member(parser, expr);
        } else if (kr_accept(parser, "->")) {
            expr = parse_member(parser, kr_dereference(parser->compiler, expr));
        } else if (kr_peek(parser, "++") || kr_peek(parser, "--")) {
            expr = kr_step(parser->compiler, parser->token++->text + 1, expr, true);
        } else {
            return expr;
        }
    }
}

static bool at_bracketed_type(kr_parser *parser)
{
    return kr_peek(parser, "(") && kr_starts_type(parser, parser->token + 1);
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
    if (!kr_is_vector(type) || !kr_peek(parser, "(") || at_bracketed_type(parser)) {
        return kr_cast(parser->compiler, parse_unary(parser), type);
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
    bool wants_width = kr_token_is(parser->token++, "vec_step");
    const kr_type *type;
    if (at_bracketed_type(parser)) {
        type = parse_bracketed_type(parser);
    } else {
        const kr_expr *operand = parse_unary(parser);
        bool is_c_int = operand->type->kind == KR_BOOL && !kr_root_of(operand);
        type = is_c_int ? kr_scalar_type(KR_INT) : operand->type;
    }
    if (!kr_is_complete(type)) {
        kr_reject(compiler, place, "'%s' has no size", kr_type_name(compiler, type));
    }
    if (wants_width) {
        return kr_expr_integer(compiler, kr_scalar_type(KR_INT), type->width + (type->width == 3),
                               place);
    }
    return kr_expr_integer(compiler, kr_address_type(compiler, false), kr_size_of(type), place);
}

static kr_expr *parse_prefixed(kr_parser *parser)
{
    kr_compiler *compiler = parser->compiler;
    const char *op = parser->token++->text;
    kr_expr *operand = parse_unary(parser);
    if (op[1]) {
        return kr_step(compiler, op + 1, operand, false);
    }
    if (op[0] == '&') {
        return kr_address(compiler, operand);
    }
    return op[0] == '*' ? kr_dereference(compiler, operand) : kr_unary(compiler, op, operand);
}

static kr_expr *parse_unary(kr_parser *parser)
{
    kr_expr *expr;
    kr_descend(parser->compiler, kr_here(parser));
    if (kr_is_among(parser->token->text, "+ - ~ ! & * ++ --")) {
        expr = parse_prefixed(parser);
    } else if (kr_peek(parser, "sizeof") || kr_peek(parser, "vec_step")) {
        expr = parse_size_query(parser);
    } else if (at_bracketed_type(parser)) {
        expr = parse_cast(parser);
    } else {
        expr = parse_postfixes(parser, kr_parse_primary(parser));
    }
    kr_ascend(parser->compiler);
    return expr;
}

/* OpenCL takes a shift's count modulo the bits of what is shifted. */
static kr_expr *right_operand(kr_parser *parser, const char *op, const kr_expr *left,
                              kr_expr *right)
{
    if (parser->is_cuda || !op || !kr_is_among(op, "<< >>") || !kr_is_integer(left->type) ||
        !kr_is_integer(right->type)) {
        return right;
    }
    uint32_t bits = kr_bits_of(kr_promoted(left->type));
    int64_t count;
    kr_expr *bound = kr_is_operator(right, "&") ? right->operands[1] : right;
    bool is_bounded = kr_fold_integer(parser->compiler, bound, &count) && count >= 0;
    if (is_bounded && count < bits) {
        return right;
    }
    if (is_bounded && kr_is_short_address(left->type)) {
        kr_refuse(parser->compiler, right->place, "a shift of a size_t by 32 bits or more");
    }
    return kr_binary_with(parser->compiler, "&", right, bits - 1);
}

static kr_expr *parse_binary(kr_parser *parser, int lowest)
{
    kr_expr *left = parse_unary(parser);
    for (int level; (level = kr_binary_precedence(parser->token->text)) >= lowest;) {
        const char *op = parser->token++->text;
        kr_descend(parser->compiler, kr_here(parser));
        kr_expr *right = right_operand(parser, op, left, parse_binary(parser, level + 1));
        kr_ascend(parser->compiler);
        left = kr_binary(parser->compiler, op, left, right);
    }
    return left;
}

static kr_expr *parse_conditional(kr_parser *parser)
{
    kr_expr *condition = parse_binary(parser, 1);
    if (!kr_accept(parser, "?")) {
        return condition;
    }
    kr_descend(parser->compiler, kr_here(parser));
    kr_expr *first = kr_parse_expression(parser);
    kr_expect(parser, ":");
    kr_expr *second = parse_conditional(parser);
    kr_ascend(parser->compiler);
    return kr_conditional(parser->compiler, condition, first, second);
}

kr_expr *kr_parse_assignment(kr_parser *parser)
{
    kr_compiler *compiler = parser->compiler;
    kr_expr *target = parse_conditional(parser);
    const char *text = parser->token->text;
    if (!kr_is_among(text, "= += -= *= /= %= &= |= ^= <<= >>=")) {
        return target;
    }
    const char *op = text[1] ? kr_arena_copy(&compiler->arena, text, strlen(text) - 1) : NULL;
    kr_descend(compiler, parser->token++->place);
    kr_expr *value = right_operand(parser, op, target, kr_parse_assignment(parser));
    kr_ascend(compiler);
    return kr_assign(compiler, op, target, value);
}

kr_expr *kr_parse_expression(kr_parser *parser)
{
    kr_expr *expr = kr_parse_assignment(parser);
    while (kr_accept(parser, ",")) {
        expr = kr_binary(parser->compiler, ",", expr, kr_parse_assignment(parser));
    }
    return expr;
}

int64_t kr_parse_constant(kr_parser *parser, const char *what)
{
    kr_place place = kr_here(parser);
    int64_t value;
    if (!kr_fold_integer(parser->compiler, parse_conditional(parser), &value)) {
        kr_reject(parser->compiler, place, "%s must be a constant integer", what);
    }
    return value;
}
