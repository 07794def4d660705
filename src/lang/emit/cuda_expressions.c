/* The expressions that CUDA C says in its own way. */
#include <math.h>

#include "lang/emit/cuda.h"

/* With its conversion spelled out, for where C++ would choose an overload or object to it. */
static const kr_expr *exact(kr_writer *writer, const kr_expr *expr)
{
    if (expr->kind != KR_EXPR_CONVERT) {
        return expr;
    }
    kr_expr *spelled = kr_expr_like(writer->compiler, expr, expr->operands);
    spelled->is_implicit = false;
    return spelled;
}

/* C++ gives a struct no way to be copied to or from volatile memory. */
static void refuse_volatile_copy(kr_writer *writer, const kr_expr *expr)
{
    if (expr->type->kind == KR_RECORD && (expr->type->qualifiers & KR_VOLATILE) &&
        expr->kind != KR_EXPR_LIST) {
        kr_refuse(writer->compiler, expr->place, "copying a whole volatile struct");
    }
}

void kr_cuda_write_initialiser(kr_writer *writer, const kr_expr *value, bool is_part)
{
    const kr_cuda_state *state = writer->target;
    refuse_volatile_copy(writer, value);
    if (value->kind != KR_EXPR_LIST || (kr_is_vector(value->type) && !state->in_constant)) {
        kr_write_expr(writer, is_part ? exact(writer, value) : value, KR_BINDS_AS_ASSIGNMENT);
        return;
    }
    kr_write(writer, "{");
    for (size_t i = 0; i < value->count; i++) {
        kr_write_separator(writer, i);
        kr_cuda_write_initialiser(writer, value->operands[i], true);
    }
    kr_write(writer, "}");
}

static void write_list(kr_writer *writer, const kr_expr *list)
{
    bool is_call = kr_is_vector(list->type) && !kr_cuda_needs_own_vector(list->type);
    kr_write_format(writer, is_call ? "make_%s(" : "%s{", kr_cuda_base_name(writer, list->type));
    for (size_t i = 0; i < list->count; i++) {
        kr_write_separator(writer, i);
        kr_cuda_write_initialiser(writer, list->operands[i], !is_call);
    }
    kr_write(writer, is_call ? ")" : "}");
}

static int write_real(kr_writer *writer, const kr_expr *literal)
{
    bool is_float = literal->type->kind == KR_FLOAT;
    if (isfinite(literal->real)) {
        return kr_write_real(writer, literal, is_float ? "f" : "");
    }
    bool is_nan = isnan(literal->real);
    kr_write_format(writer, "%s%s", literal->real < 0 ? "-" : "", is_float ? "" : "(double)");
    if (((const kr_cuda_state *)writer->target)->in_constant) {
        kr_write_format(writer, "(%d.0f / 0.0f)", !is_nan);
    } else {
        kr_write_format(writer, "__int_as_float(%s)", is_nan ? "0x7FC00000" : "0x7F800000");
    }
    return KR_BINDS_AS_PREFIX;
}

static int write_integer(kr_writer *writer, const kr_expr *literal)
{
    static const char *const suffixes[] = {"", "u", "ll", "ull"};
    kr_type_kind kind = literal->type->kind;
    if (kind == KR_POINTER) {
        kr_write(writer, "(");
        kr_cuda_write_declared(writer, kr_unqualified(writer->compiler, literal->type), "");
        kr_write(writer, ")0");
        return KR_BINDS_AS_PREFIX;
    }
    return kr_write_integer(writer, literal, kind < KR_INT ? "" : suffixes[kind - KR_INT]);
}

static bool is_volatile_vector(const kr_expr *expr)
{
    return kr_is_vector(expr->type) && (expr->type->qualifiers & KR_VOLATILE) &&
           (expr->kind == KR_EXPR_SYMBOL || expr->kind == KR_EXPR_INDEX ||
            expr->kind == KR_EXPR_MEMBER || expr->kind == KR_EXPR_DEREFERENCE);
}

/* CUDA's vectors are structs too, and are copied by components. `value` is NULL for a load. */
static int write_volatile_copy(kr_writer *writer, const kr_expr *vector, const kr_expr *value)
{
    kr_cuda_state *state = writer->target;
    state->copies_volatile[vector->type->kind][vector->type->width] = true;
    state->unread = vector;
    kr_write(writer, value ? "kr_store(" : "kr_load(");
    kr_write_expr(writer, vector, KR_BINDS_AS_ASSIGNMENT);
    if (value) {
        kr_write(writer, ", ");
        kr_write_expr(writer, value, KR_BINDS_AS_ASSIGNMENT);
    }
    kr_write(writer, ")");
    return KR_BINDS_AS_POSTFIX;
}

int kr_cuda_write_expression(kr_writer *writer, const kr_expr *expr)
{
    kr_cuda_state *state = writer->target;
    if (expr->kind == KR_EXPR_ASSIGN && is_volatile_vector(expr->operands[0])) {
        return write_volatile_copy(writer, expr->operands[0], expr->operands[1]);
    }
    if (is_volatile_vector(expr) && expr != state->unread) {
        return write_volatile_copy(writer, expr, NULL);
    }
    state->unread =
        expr->kind == KR_EXPR_SWIZZLE || expr->kind == KR_EXPR_ADDRESS ? expr->operands[0] : NULL;
    bool copies_operands = expr->kind == KR_EXPR_ASSIGN || expr->kind == KR_EXPR_CALL;
    for (size_t i = 0; copies_operands && i < expr->count; i++) {
        refuse_volatile_copy(writer, expr->operands[i]);
    }
    if (expr->kind == KR_EXPR_CALL && expr->function->op) {
        const kr_expr *first = exact(writer, expr->operands[0]);
        return expr->count == 1 ? kr_write_prefix(writer, expr->function->op, first)
                                : kr_write_infix(writer, expr->function->op, first,
                                                 exact(writer, expr->operands[1]));
    }
    switch (expr->kind) {
    case KR_EXPR_INTEGER:
        return write_integer(writer, expr);
    case KR_EXPR_REAL:
        return write_real(writer, expr);
    case KR_EXPR_LIST:
        write_list(writer, expr);
        return KR_BINDS_AS_POSTFIX;
    case KR_EXPR_CONVERT:
        if (expr->is_implicit) {
            return kr_cuda_write_expression(writer, expr->operands[0]);
        }
        kr_write(writer, "(");
        kr_cuda_write_declared(writer, expr->type, "");
        return kr_write_prefix(writer, ")", expr->operands[0]);
    case KR_EXPR_NATIVE:
        for (size_t i = 0; i < expr->count; i++) {
            expr->operands[i]->is_implicit = false;
        }
        return kr_write_common(writer, expr);
    default:
        return kr_write_common(writer, expr);
    }
}
