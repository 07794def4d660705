/* A size_t of 32 bits serves for indices, but not for a seed or a hash that is made from one. Such
 * arithmetic is redone in 64 bits, as the source's own device would do it. The other way round,
 * GLSL's subscripts have 32 bits, so what makes them of 64-bit values is redone in 32. */
#include "lang/lower/passes.h"

enum {
    LARGE_SHIFT = 14,
    LARGE_FACTOR = 1 << LARGE_SHIFT
};

/* Its low bits depend on its operands' low bits alone. */
static bool is_wrapping_operation(const kr_expr *expr)
{
    return kr_is_short_address(expr->type) &&
           (expr->kind == KR_EXPR_UNARY || kr_is_operator(expr, "+ - * & | ^ <<")) &&
           expr->operands[0]->type->kind != KR_POINTER;
}

static bool is_at_least(kr_compiler *compiler, kr_expr *expr, int64_t least)
{
    int64_t value;
    return kr_fold_integer(compiler, expr, &value) && value >= least;
}

static bool has_large_product(kr_compiler *compiler, const kr_expr *expr)
{
    for (size_t i = 0; i < expr->count && is_wrapping_operation(expr); i++) {
        kr_expr *operand = expr->operands[i];
        if ((kr_is_operator(expr, "*") && is_at_least(compiler, operand, LARGE_FACTOR)) ||
            (kr_is_operator(expr, "<<") && i == 1 && is_at_least(compiler, operand, LARGE_SHIFT)) ||
            has_large_product(compiler, operand)) {
            return true;
        }
    }
    return false;
}

static kr_expr *widened(kr_compiler *compiler, kr_expr *expr)
{
    const kr_type *wide = kr_scalar_type(kr_is_signed(expr->type) ? KR_LONG : KR_ULONG);
    if (is_wrapping_operation(expr)) {
        kr_expr *first = kr_convert(compiler, widened(compiler, expr->operands[0]), wide);
        return expr->kind == KR_EXPR_UNARY
                   ? kr_unary(compiler, expr->op, first)
                   : kr_binary(compiler, expr->op, first, widened(compiler, expr->operands[1]));
    }
    if (kr_is_short_address(expr->type) && expr->kind == KR_EXPR_CONVERT) {
        return kr_convert(compiler, widened(compiler, expr->operands[0]), wide);
    }
    if (kr_is_short_address(expr->type) && expr->kind == KR_EXPR_INTEGER) {
        return kr_expr_integer(compiler, wide, (uint64_t)(int32_t)expr->integer, expr->place);
    }
    return kr_is_integer(expr->type) ? kr_convert(compiler, expr, wide) : expr;
}

/* The low 32 bits of an integer, as a uint. */
static kr_expr *narrowed(kr_compiler *compiler, kr_expr *expr)
{
    kr_expr *const *operands = expr->operands;
    if (kr_is_long(expr->type) && expr->kind == KR_EXPR_CONVERT &&
        kr_is_integer(operands[0]->type)) {
        return narrowed(compiler, operands[0]);
    }
    if (kr_is_long(expr->type) && kr_is_operator(expr, "+ - * & | ^") &&
        kr_is_integer(operands[0]->type)) {
        return kr_binary(compiler, expr->op, narrowed(compiler, operands[0]),
                         narrowed(compiler, operands[1]));
    }
    return kr_convert(compiler, expr, kr_scalar_type(KR_UINT));
}

static bool is_long_scalar(const kr_expr *expr)
{
    return kr_is_long(expr->type) && !kr_is_vector(expr->type);
}

static kr_expr *narrow_operand(kr_compiler *compiler, kr_expr *expr)
{
    bool has_subscript = expr->kind == KR_EXPR_INDEX ||
                         (expr->type->kind == KR_POINTER && kr_is_operator(expr, "+ -"));
    if (has_subscript && is_long_scalar(expr->operands[1])) {
        expr->operands[1] = narrowed(compiler, expr->operands[1]);
    }
    if (expr->kind == KR_EXPR_CONVERT && (KR_FOR_WORDS & 1U << expr->type->kind) &&
        is_long_scalar(expr->operands[0]) && !expr->type->is_address) {
        return kr_convert(compiler, narrowed(compiler, expr->operands[0]), expr->type);
    }
    return expr;
}

kr_expr *kr_lower_size(void *context, kr_expr *expr, bool is_discarded)
{
    (void)is_discarded;
    const kr_lowering *lowering = context;
    kr_compiler *compiler = lowering->compiler;
    if (expr->count == 0 || !kr_is_short_address(expr->operands[0]->type)) {
        return narrow_operand(compiler, expr);
    }
    kr_expr *size = expr->operands[0];
    if (expr->kind == KR_EXPR_CONVERT &&
        (kr_is_long(expr->type) || (kr_is_real(expr->type) && has_large_product(compiler, size)))) {
        return kr_convert(compiler, widened(compiler, size), expr->type);
    }
    if (kr_is_operator(expr, "/ % >>") && has_large_product(compiler, size)) {
        kr_expr *result = kr_binary(compiler, expr->op, widened(compiler, size),
                                    widened(compiler, expr->operands[1]));
        return kr_convert(compiler, result, expr->type);
    }
    return expr;
}
