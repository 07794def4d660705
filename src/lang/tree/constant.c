/* Evaluating constant expressions. */
#include <math.h>

#include "lang/tree/typing.h"

static kr_expr *converted(kr_compiler *compiler, const kr_expr *value, const kr_type *type)
{
    bool is_signed = kr_is_signed(value->type);
    if (value->kind == KR_EXPR_INTEGER && type->kind == KR_FLOAT) {
        float rounded = is_signed ? (float)(int64_t)value->integer : (float)value->integer;
        return kr_expr_real(compiler, type, rounded, value->place);
    }
    if (value->kind == KR_EXPR_INTEGER && type->kind == KR_DOUBLE) {
        double rounded = is_signed ? (double)(int64_t)value->integer : (double)value->integer;
        return kr_expr_real(compiler, type, rounded, value->place);
    }
    if (value->kind == KR_EXPR_INTEGER) {
        return kr_expr_integer(compiler, type, value->integer, value->place);
    }
    if (kr_is_real(type)) {
        return kr_expr_real(compiler, type, value->real, value->place);
    }
    if (type->kind == KR_BOOL) {
        return kr_expr_integer(compiler, type, value->real != 0, value->place);
    }
    double whole = trunc(value->real);
    if (!(whole >= (double)kr_lowest(type) && whole < (double)kr_highest(type) + 1)) {
        return NULL;
    }
    return kr_expr_integer(compiler, type, whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole,
                           value->place);
}

static bool compare(const char *op, const kr_expr *a, const kr_expr *b)
{
    bool is_real = a->kind == KR_EXPR_REAL;
    uint64_t bias = kr_is_signed(a->type) ? UINT64_C(1) << 63 : 0;
    bool is_less = is_real ? a->real < b->real : a->integer + bias < b->integer + bias;
    bool is_greater = is_real ? a->real > b->real : a->integer + bias > b->integer + bias;
    bool is_equal = is_real ? a->real == b->real : a->integer == b->integer;
    if (op[0] == '!') {
        return !is_equal;
    }
    return (op[0] == '<' && is_less) || (op[0] == '>' && is_greater) || (op[1] && is_equal);
}

static double real_arithmetic(char op, double a, double b)
{
    switch (op) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    default:
        return a / b;
    }
}

static uint64_t quotient(uint64_t a, uint64_t b, bool is_signed)
{
    if (!is_signed) {
        return a / b;
    }
    return b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t integer_arithmetic(char op, uint64_t a, uint64_t b, bool is_signed)
{
    uint64_t fill = is_signed && (int64_t)a < 0 ? UINT64_MAX : 0;
    switch (op) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '/':
        return quotient(a, b, is_signed);
    case '%':
        return a - quotient(a, b, is_signed) * b;
    case '&':
        return a & b;
    case '|':
        return a | b;
    case '^':
        return a ^ b;
    case '<':
        return a << (b & 63);
    default:
        return ((a ^ fill) >> (b & 63)) ^ fill;
    }
}

static kr_expr *fold_binary(kr_compiler *compiler, kr_expr *expr)
{
    kr_expr *a = kr_is_operator(expr, ",") ? NULL : kr_fold(compiler, expr->operands[0]);
    if (a && kr_is_operator(expr, "&& ||")) {
        return a->integer == (expr->op[0] == '|') ? a : kr_fold(compiler, expr->operands[1]);
    }
    kr_expr *b = a ? kr_fold(compiler, expr->operands[1]) : NULL;
    if (!b) {
        return NULL;
    }
    if (expr->type->kind == KR_BOOL) {
        return kr_expr_integer(compiler, expr->type, compare(expr->op, a, b), expr->place);
    }
    if (a->kind == KR_EXPR_REAL) {
        return kr_expr_real(compiler, expr->type, real_arithmetic(expr->op[0], a->real, b->real),
                            expr->place);
    }
    if (b->integer == 0 && kr_is_operator(expr, "/ %")) {
        return NULL;
    }
    uint64_t value = integer_arithmetic(expr->op[0], a->integer, b->integer, kr_is_signed(a->type));
    return kr_expr_integer(compiler, expr->type, value, expr->place);
}

static kr_expr *fold_unary(kr_compiler *compiler, const kr_expr *expr, const kr_expr *value)
{
    if (value->kind == KR_EXPR_REAL) {
        return kr_expr_real(compiler, expr->type, -value->real, expr->place);
    }
    uint64_t result = expr->op[0] == '!' ? !value->integer : ~value->integer + (expr->op[0] == '-');
    return kr_expr_integer(compiler, expr->type, result, expr->place);
}

static kr_expr *fold_scalar(kr_compiler *compiler, kr_expr *expr)
{
    if (expr->kind == KR_EXPR_BINARY) {
        return fold_binary(compiler, expr);
    }
    bool is_foldable = expr->kind == KR_EXPR_UNARY || expr->kind == KR_EXPR_CONVERT ||
                       expr->kind == KR_EXPR_CONDITIONAL || expr->kind == KR_EXPR_SWIZZLE;
    kr_expr *first = is_foldable ? kr_fold(compiler, expr->operands[0]) : NULL;
    if (!first) {
        return NULL;
    }
    switch (expr->kind) {
    case KR_EXPR_UNARY:
        return fold_unary(compiler, expr, first);
    case KR_EXPR_CONVERT:
        return converted(compiler, first, expr->type);
    case KR_EXPR_SWIZZLE:
        return first->operands[expr->lanes[0]];
    default:
        return kr_fold(compiler, expr->operands[first->integer ? 1 : 2]);
    }
}

/* Folds the operands, and then a vector's components one by one. */
static kr_expr *fold_parts(kr_compiler *compiler, kr_expr *expr)
{
    kr_expr **operands = kr_expr_array(compiler, expr->count);
    for (size_t i = 0; i < expr->count; i++) {
        operands[i] = kr_fold(compiler, expr->operands[i]);
        if (!operands[i]) {
            return NULL;
        }
    }
    kr_expr *whole = kr_expr_like(compiler, expr, operands);
    if (!kr_is_vector(expr->type)) {
        return whole;
    }
    kr_expr *components[KR_MAX_SOURCE_WIDTH];
    for (unsigned i = 0; i < expr->type->width; i++) {
        components[i] = kr_fold(compiler, kr_component_of_operation(compiler, whole, i));
        if (!components[i]) {
            return NULL;
        }
    }
    return kr_expr_new(compiler, KR_EXPR_LIST, expr->type, expr->place, components,
                       expr->type->width);
}

kr_expr *kr_fold(kr_compiler *compiler, kr_expr *expr)
{
    if (expr->has_effects || expr->type->kind == KR_POINTER || expr->type->kind == KR_VOID) {
        return NULL;
    }
    switch (expr->kind) {
    case KR_EXPR_INTEGER:
    case KR_EXPR_REAL:
        return expr;
    case KR_EXPR_SYMBOL:
        return expr->symbol->value && !expr->symbol->is_module_variable && kr_is_number(expr->type)
                   ? kr_expr_copy(compiler, expr->symbol->value)
                   : NULL;
    case KR_EXPR_LIST:
    case KR_EXPR_SPLAT:
        return fold_parts(compiler, expr);
    default:
        if (kr_is_vector(expr->type)) {
            return kr_is_componentwise(expr) ? fold_parts(compiler, expr) : NULL;
        }
        return kr_is_number(expr->type) ? fold_scalar(compiler, expr) : NULL;
    }
}

bool kr_fold_integer(kr_compiler *compiler, kr_expr *expr, int64_t *value)
{
    const kr_expr *folded = kr_fold(compiler, expr);
    if (!folded || folded->kind != KR_EXPR_INTEGER) {
        return false;
    }
    *value = (int64_t)folded->integer;
    return true;
}

void kr_write_constant(const kr_expr *value, unsigned char *bytes)
{
    const kr_type *type = value->type;
    if (type->kind == KR_FLOAT && value->kind == KR_EXPR_REAL) {
        memcpy(bytes, &(float){(float)value->real}, sizeof(float));
    } else if (value->kind == KR_EXPR_REAL || value->kind == KR_EXPR_INTEGER) {
        memcpy(bytes, &value->integer, kr_size_of(type));
    } else {
        size_t count = value->kind == KR_EXPR_SPLAT ? type->width : value->count;
        for (size_t i = 0; i < count; i++) {
            kr_write_constant(value->operands[i % value->count], bytes + kr_part_offset(type, i));
        }
    }
}
