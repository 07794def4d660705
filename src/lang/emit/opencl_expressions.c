/* The expressions that OpenCL C says in its own way. */
#include <math.h>

#include "lang/emit/opencl.h"

static void write_cast(kr_writer *writer, const kr_type *type)
{
    kr_write(writer, "(");
    kr_opencl_write_declared(writer, kr_unqualified(writer->compiler, type), "", false);
    kr_write(writer, ")");
}

/* With just the type that the tree gives it, for where an overload is chosen or a vector made. */
static kr_expr *exact(kr_writer *writer, kr_expr *expr)
{
    kr_compiler *compiler = writer->compiler;
    bool is_promoted = kr_is_narrow(expr->type) && !kr_is_vector(expr->type) &&
                       (expr->kind == KR_EXPR_INTEGER || expr->kind == KR_EXPR_CONDITIONAL);
    if (expr->kind != KR_EXPR_CONVERT && !is_promoted) {
        return expr;
    }
    return kr_expr_wrap(compiler, KR_EXPR_CONVERT, expr->type,
                        is_promoted ? expr : expr->operands[0]);
}

static kr_expr *with_exact_operands(kr_writer *writer, const kr_expr *expr)
{
    kr_expr *copy = kr_expr_like(writer->compiler, expr, expr->operands);
    for (size_t i = 0; i < expr->count; i++) {
        copy->operands[i] = exact(writer, expr->operands[i]);
    }
    return copy;
}

void kr_opencl_write_initialiser(kr_writer *writer, const kr_expr *value)
{
    const kr_type *type = value->type;
    if (value->kind != KR_EXPR_LIST || kr_is_vector(type)) {
        kr_write_expr(writer, value, KR_BINDS_AS_ASSIGNMENT);
        return;
    }
    kr_write(writer, "{");
    for (size_t i = 0; i < value->count; i++) {
        kr_write_separator(writer, i);
        kr_opencl_write_initialiser(writer, value->operands[i]);
    }
    if (type->record && type->record->member_count == 0) {
        kr_write(writer, "0");
    } else if (value->count == 0) {
        kr_opencl_write_initialiser(
            writer, kr_expr_zero(writer->compiler, kr_part_type(type, 0), value->place));
    }
    kr_write(writer, "}");
}

static int write_list(kr_writer *writer, const kr_expr *list)
{
    write_cast(writer, list->type);
    if (!kr_is_vector(list->type)) {
        kr_opencl_write_initialiser(writer, list);
        return KR_BINDS_AS_PREFIX;
    }
    kr_write(writer, "(");
    for (size_t i = 0; i < list->count; i++) {
        kr_write_separator(writer, i);
        kr_write_expr(writer, exact(writer, list->operands[i]), KR_BINDS_AS_ASSIGNMENT);
    }
    kr_write(writer, ")");
    return KR_BINDS_AS_PREFIX;
}

static int write_real(kr_writer *writer, const kr_expr *literal)
{
    bool is_float = literal->type->kind == KR_FLOAT;
    if (isfinite(literal->real)) {
        return kr_write_real(writer, literal, is_float ? "f" : "");
    }
    /* Clang's NAN is no constant, as it would have to be at file scope. */
    const char *not_a_number = writer->depth > 0 ? "NAN" : "(0.0f / 0.0f)";
    kr_write_format(writer, "%s%s%s", literal->real < 0 ? "-" : "", is_float ? "" : "(double)",
                    isnan(literal->real) ? not_a_number : "INFINITY");
    return KR_BINDS_AS_PREFIX;
}

static int write_integer(kr_writer *writer, const kr_expr *literal)
{
    static const char *const suffixes[] = {"", "u", "L", "UL"};
    kr_type_kind kind = literal->type->kind;
    if (kind != KR_POINTER) {
        return kr_write_integer(writer, literal, kind < KR_INT ? "" : suffixes[kind - KR_INT]);
    }
    write_cast(writer, literal->type);
    kr_write(writer, literal->integer ? "-1L /* null */" : "0");
    return KR_BINDS_AS_PREFIX;
}

static int write_comparison_with_zero(kr_writer *writer, const char *op, const kr_expr *value)
{
    const kr_type *type = kr_scalar_type(kr_is_real(value->type) ? value->type->kind : KR_INT);
    return kr_write_infix(writer, op, value, kr_expr_zero(writer->compiler, type, value->place));
}

static bool is_truth_of_number(const kr_expr *expr)
{
    return expr->kind == KR_EXPR_CONVERT && expr->type->kind == KR_BOOL;
}

/* One of the work-item functions, which give a size_t, as CUDA's unsigned int. */
static bool is_narrowed_query(const kr_expr *expr, const char *start)
{
    return expr->kind == KR_EXPR_CONVERT && expr->type->kind == KR_UINT &&
           expr->operands[0]->kind == KR_EXPR_NATIVE &&
           kr_starts_with(expr->operands[0]->text, start);
}

/* A place in a group is small, so as a subscript it needs no cast. */
static int write_index(kr_writer *writer, const kr_expr *expr)
{
    if (is_narrowed_query(expr->operands[1], "get_local_id(")) {
        expr = kr_expr_like(writer->compiler, expr,
                            (kr_expr *[]){expr->operands[0], expr->operands[1]->operands[0]});
    }
    return kr_write_common(writer, expr);
}

/* A truth is always spelled out: it may be stored in a uchar, and a real cannot be a condition. */
static int write_conversion(kr_writer *writer, const kr_expr *conversion)
{
    const kr_expr *operand = conversion->operands[0];
    if (is_truth_of_number(conversion)) {
        return write_comparison_with_zero(writer, "!=", operand);
    }
    if (kr_is_vector(conversion->type)) {
        kr_write_format(writer, "convert_%s(", kr_type_name(writer->compiler, conversion->type));
        kr_write_expr(writer, operand, KR_BINDS_AS_ASSIGNMENT);
        kr_write(writer, ")");
        return KR_BINDS_AS_POSTFIX;
    }
    if (conversion->type->kind == KR_INT && is_narrowed_query(operand, "get_")) {
        operand = operand->operands[0];
    }
    if (conversion->is_implicit) {
        return kr_opencl_write_expression(writer, operand);
    }
    write_cast(writer, conversion->type);
    return kr_write_prefix(writer, "", operand);
}

int kr_opencl_write_expression(kr_writer *writer, const kr_expr *expr)
{
    switch (expr->kind) {
    case KR_EXPR_INTEGER:
        return write_integer(writer, expr);
    case KR_EXPR_REAL:
        return write_real(writer, expr);
    case KR_EXPR_LIST:
    case KR_EXPR_SPLAT:
        return write_list(writer, expr);
    case KR_EXPR_CONVERT:
        return write_conversion(writer, expr);
    case KR_EXPR_INDEX:
        return write_index(writer, expr);
    case KR_EXPR_NATIVE:
        return kr_write_common(writer, with_exact_operands(writer, expr));
    case KR_EXPR_UNARY:
        if (is_truth_of_number(expr->operands[0])) {
            return write_comparison_with_zero(writer, "==", expr->operands[0]->operands[0]);
        }
        return kr_write_common(writer, expr);
    default:
        return kr_write_common(writer, expr);
    }
}
