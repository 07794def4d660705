/* The arithmetic of #if. */
#include "lang/preprocess/preprocessor.h"

typedef struct {
    uint64_t bits;
    bool is_unsigned;
} value;

typedef struct {
    kr_compiler *compiler;
    const kr_token *token;
} reader;

static bool accept(reader *r, const char *text)
{
    bool found = kr_token_is(r->token, text);
    r->token += found;
    return found;
}

static _Noreturn void reject_token(const reader *r)
{
    if (r->token->kind == KR_TOKEN_END) {
        kr_reject(r->compiler, r->token->place, "the condition is incomplete");
    }
    kr_reject(r->compiler, r->token->place, "unexpected '%s' in a condition", r->token->text);
}

/* `is_live` is false in an operand that &&, || or ?: leaves unevaluated. */
static value read_conditional(reader *r, bool is_live);

static value read_unary(reader *r, bool is_live)
{
    value result = {0};
    kr_integer_literal literal;
    kr_descend(r->compiler, r->token->place);
    if (kr_is_among(r->token->text, "+ - ~ !")) {
        char sign = r->token++->text[0];
        result = read_unary(r, is_live);
        if (sign == '!') {
            result = (value){result.bits == 0, false};
        } else if (sign != '+') {
            result.bits = ~result.bits + (sign == '-');
        }
    } else if (accept(r, "(")) {
        result = read_conditional(r, is_live);
        if (!accept(r, ")")) {
            reject_token(r);
        }
    } else if (r->token->kind == KR_TOKEN_NAME) {
        result.bits = kr_token_is(r->token++, "true");
    } else if (r->token->kind == KR_TOKEN_CHARACTER) {
        const char *text = strchr(r->token++->text, '\'') + 1;
        result.bits = (uint64_t)kr_read_character(&text);
    } else if (kr_read_integer(r->token, &literal)) {
        result = (value){literal.value, literal.has_unsigned_suffix || literal.value > INT64_MAX};
        r->token++;
    } else {
        reject_token(r);
    }
    kr_ascend(r->compiler);
    return result;
}

static uint64_t divide(value a, value b, bool is_unsigned)
{
    if (b.bits == 0) {
        return 0;
    }
    if (is_unsigned) {
        return a.bits / b.bits;
    }
    return b.bits == UINT64_MAX ? 0 - a.bits : (uint64_t)((int64_t)a.bits / (int64_t)b.bits);
}

static value shift(const char *op, value a, value b)
{
    uint64_t fill = !a.is_unsigned && (int64_t)a.bits < 0 ? UINT64_MAX : 0;
    if (op[0] == '<') {
        a.bits = b.bits < 64 ? a.bits << b.bits : 0;
    } else {
        a.bits = b.bits < 64 ? ((a.bits ^ fill) >> b.bits) ^ fill : fill;
    }
    return a;
}

static value apply(const char *op, value a, value b)
{
    bool is_unsigned = a.is_unsigned || b.is_unsigned;
    bool is_less = is_unsigned ? a.bits < b.bits : (int64_t)a.bits < (int64_t)b.bits;
    bool is_equal = a.bits == b.bits;
    if (kr_is_among(op, "<< >>")) {
        return shift(op, a, b);
    }
    switch (op[0]) {
    case '|':
        return op[1] ? (value){a.bits || b.bits, false} : (value){a.bits | b.bits, is_unsigned};
    case '&':
        return op[1] ? (value){a.bits && b.bits, false} : (value){a.bits & b.bits, is_unsigned};
    case '^':
        return (value){a.bits ^ b.bits, is_unsigned};
    case '=':
        return (value){is_equal, false};
    case '!':
        return (value){!is_equal, false};
    case '<':
        return (value){is_less || (op[1] && is_equal), false};
    case '>':
        return (value){!is_less && (op[1] || !is_equal), false};
    case '+':
        return (value){a.bits + b.bits, is_unsigned};
    case '-':
        return (value){a.bits - b.bits, is_unsigned};
    case '*':
        return (value){a.bits * b.bits, is_unsigned};
    case '/':
        return (value){divide(a, b, is_unsigned), is_unsigned};
    default:
        return (value){a.bits - divide(a, b, is_unsigned) * b.bits, is_unsigned};
    }
}

static value read_binary(reader *r, int lowest, bool is_live)
{
    value left = read_unary(r, is_live);
    for (int level; (level = kr_binary_precedence(r->token->text)) >= lowest;) {
        const kr_token *op = r->token++;
        bool is_decided = kr_token_is(op, left.bits ? "||" : "&&");
        value right = read_binary(r, level + 1, is_live && !is_decided);
        if (is_live && right.bits == 0 && kr_is_among(op->text, "/ %")) {
            kr_reject(r->compiler, op->place, "division by zero in a condition");
        }
        left = apply(op->text, left, right);
    }
    return left;
}

static value read_conditional(reader *r, bool is_live)
{
    value condition = read_binary(r, 1, is_live);
    if (!accept(r, "?")) {
        return condition;
    }
    kr_descend(r->compiler, r->token->place);
    value first = read_conditional(r, is_live && condition.bits);
    if (!accept(r, ":")) {
        reject_token(r);
    }
    value second = read_conditional(r, is_live && !condition.bits);
    kr_ascend(r->compiler);
    return (value){condition.bits ? first.bits : second.bits,
                   first.is_unsigned || second.is_unsigned};
}

bool kr_evaluate_condition(kr_preprocessor *preprocessor, kr_tokens line, kr_place place)
{
    kr_tokens tokens = kr_expand_all(preprocessor, line, true);
    kr_tokens_add(preprocessor->compiler, &tokens, (kr_token){.text = "", .place = place});
    reader r = {preprocessor->compiler, tokens.items};
    value result = read_conditional(&r, true);
    if (r.token->kind != KR_TOKEN_END) {
        reject_token(&r);
    }
    return result.bits != 0;
}
