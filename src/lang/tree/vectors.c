/* Vectors by their components. */
#include "lang/tree/builtins.h"
#include "lang/tree/typing.h"

kr_expr *kr_swizzle(kr_compiler *compiler, kr_expr *vector, const uint8_t *lanes, unsigned count)
{
    bool is_nested = vector->kind == KR_EXPR_SWIZZLE;
    const kr_type *type = kr_vector_type(vector->type->kind, count);
    kr_expr *expr = kr_expr_wrap(compiler, KR_EXPR_SWIZZLE,
                                 kr_qualified(compiler, type, vector->type->qualifiers),
                                 is_nested ? vector->operands[0] : vector);
    for (unsigned i = 0; i < count; i++) {
        expr->lanes[i] = is_nested ? vector->lanes[lanes[i]] : lanes[i];
    }
    return expr;
}

kr_expr *kr_slice(kr_compiler *compiler, const kr_expr *vector, unsigned first, unsigned count)
{
    uint8_t lanes[KR_MAX_SOURCE_WIDTH];
    for (unsigned i = 0; i < count; i++) {
        lanes[i] = (uint8_t)(first + i);
    }
    return kr_swizzle(compiler, kr_expr_copy(compiler, vector), lanes, count);
}

kr_expr *kr_component(kr_compiler *compiler, const kr_expr *expr, unsigned lane)
{
    if (!kr_is_vector(expr->type)) {
        return kr_expr_copy(compiler, expr);
    }
    if (expr->kind == KR_EXPR_SPLAT) {
        return kr_expr_copy(compiler, expr->operands[0]);
    }
    if (expr->kind == KR_EXPR_LIST) {
        size_t part = 0;
        while (lane >= expr->operands[part]->type->width) {
            lane -= expr->operands[part++]->type->width;
        }
        return kr_component(compiler, expr->operands[part], lane);
    }
    return kr_slice(compiler, expr, lane, 1);
}

bool kr_is_componentwise(const kr_expr *expr)
{
    if (!kr_is_vector(expr->type)) {
        return false;
    }
    switch (expr->kind) {
    case KR_EXPR_BINARY:
        return expr->op[0] != ',';
    case KR_EXPR_CONDITIONAL:
        return kr_is_vector(expr->operands[0]->type);
    case KR_EXPR_BITCAST:
        return expr->operands[0]->type->width == expr->type->width;
    case KR_EXPR_BUILTIN:
        return expr->builtin->shape == KR_BY_COMPONENT;
    default:
        return expr->kind == KR_EXPR_UNARY || expr->kind == KR_EXPR_CONVERT ||
               expr->kind == KR_EXPR_SPLAT || expr->kind == KR_EXPR_LIST ||
               expr->kind == KR_EXPR_SWIZZLE;
    }
}

/* A vector's true is -1. */
static kr_expr *as_component(kr_compiler *compiler, kr_expr *value, const kr_type *type)
{
    if (value->type->kind != KR_BOOL) {
        return kr_coerce(compiler, value, type);
    }
    const kr_type *promoted = kr_promoted(type);
    kr_expr *all_ones = kr_expr_integer(compiler, promoted, UINT64_MAX, value->place);
    kr_expr *zero = kr_expr_zero(compiler, promoted, value->place);
    return kr_coerce(compiler, kr_conditional(compiler, value, all_ones, zero), type);
}

kr_expr *kr_component_of_operation(kr_compiler *compiler, const kr_expr *expr, unsigned lane)
{
    if (expr->kind == KR_EXPR_SPLAT || expr->kind == KR_EXPR_LIST) {
        return kr_component(compiler, expr, lane);
    }
    if (expr->kind == KR_EXPR_SWIZZLE) {
        return kr_component(compiler, expr->operands[0], expr->lanes[lane]);
    }
    const kr_type *type = kr_scalar_type(expr->type->kind);
    kr_expr **parts = kr_expr_array(compiler, expr->count);
    for (size_t i = 0; i < expr->count; i++) {
        parts[i] = kr_component(compiler, expr->operands[i], lane);
    }
    switch (expr->kind) {
    case KR_EXPR_UNARY:
        return as_component(compiler, kr_unary(compiler, expr->op, parts[0]), type);
    case KR_EXPR_BINARY:
        return as_component(compiler, kr_binary(compiler, expr->op, parts[0], parts[1]), type);
    case KR_EXPR_CONDITIONAL:
        parts[0] = kr_convert(compiler, parts[0], kr_integer_like(parts[0]->type, true));
        parts[0] = kr_binary_with(compiler, "<", parts[0], 0);
        return as_component(compiler, kr_conditional(compiler, parts[0], parts[1], parts[2]), type);
    case KR_EXPR_CONVERT:
        return kr_convert(compiler, parts[0], type);
    case KR_EXPR_BITCAST:
        return kr_bitcast(compiler, parts[0], type);
    default: {
        kr_expr *call = kr_expr_like(compiler, expr, parts);
        call->operation_type = kr_scalar_type(expr->operation_type->kind);
        call->type = expr->builtin->signature[0] == 'R' ? kr_scalar_type(KR_BOOL) : type;
        return as_component(compiler, call, type);
    }
    }
}
