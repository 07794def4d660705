/* GLSL's types and expressions. A narrow integer lives in an int or a uint, always within its own
 * range: each conversion to it wraps. */
#include <math.h>
#include <string.h>

#include "lang/emit/glsl.h"
#include "lang/lower/layouts.h"

static kr_type_kind held_as(const kr_type *type)
{
    if (!kr_is_narrow(type)) {
        return type->kind;
    }
    return kr_is_signed(type) ? KR_INT : KR_UINT;
}

static const char *base_name(kr_writer *writer, const kr_type *type)
{
    static const char *const names[][2] = {
        [KR_VOID] = {"void"},
        [KR_BOOL] = {"bool"},
        [KR_INT] = {"int", "ivec"},
        [KR_UINT] = {"uint", "uvec"},
        [KR_LONG] = {"int64_t", "i64vec"},
        [KR_ULONG] = {"uint64_t", "u64vec"},
        [KR_FLOAT] = {"float", "vec"},
        [KR_DOUBLE] = {"double", "dvec"},
    };
    kr_compiler *compiler = writer->compiler;
    if (type->kind == KR_POINTER) {
        return "ivec2";
    }
    if (type->kind == KR_RECORD) {
        return type->record->spelling;
    }
    ((kr_glsl_state *)writer->target)->needs_int64 |= kr_is_long(type);
    return kr_is_vector(type)
               ? kr_arena_format(&compiler->arena, "%s%u", names[held_as(type)][1], type->width)
               : names[held_as(type)][0];
}

static const char *with_dimensions(kr_writer *writer, const char *name, const kr_type *type)
{
    for (; type->kind == KR_ARRAY; type = type->element) {
        name = kr_arena_format(&writer->compiler->arena, "%s[%.0u]", name, type->length);
    }
    return name;
}

const char *kr_glsl_type(kr_writer *writer, const kr_type *type)
{
    return with_dimensions(writer, base_name(writer, kr_innermost(type)), type);
}

void kr_glsl_declare(kr_writer *writer, const kr_type *type, const char *name)
{
    kr_write_format(writer, "%s %s", base_name(writer, kr_innermost(type)),
                    with_dimensions(writer, name, type));
}

static int write_constructor(kr_writer *writer, const kr_type *type, const kr_expr *operand)
{
    kr_write_format(writer, "%s(", kr_glsl_type(writer, type));
    kr_write_expr(writer, operand, KR_BINDS_AS_ASSIGNMENT);
    kr_write(writer, ")");
    return KR_BINDS_AS_POSTFIX;
}

/* NVIDIA's OpenGL reads a third of all double literals an ulp off, however many digits they have.
 * Small multiples of an eighth are read right, and the rest are given by their bits. */
static bool needs_bits(const kr_writer *writer, const kr_expr *literal)
{
    double eighths = fabs(literal->real) * 8;
    return literal->type->kind == KR_DOUBLE &&
           writer->compiler->target->language == KR_LANGUAGE_GLSL &&
           (eighths != floor(eighths) || eighths > 128);
}

static int write_bits(kr_writer *writer, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    kr_write_format(writer, "packDouble2x32(uvec2(0x%Xu, 0x%Xu) /* %.9g */)", (unsigned)bits,
                    (unsigned)(bits >> 32), value);
    return KR_BINDS_AS_POSTFIX;
}

static int write_literal(kr_writer *writer, const kr_expr *literal)
{
    static const char *const suffixes[] = {
        [KR_BOOL] = "",    [KR_INT] = "",   [KR_UINT] = "u",    [KR_LONG] = "L",
        [KR_ULONG] = "UL", [KR_FLOAT] = "", [KR_DOUBLE] = "LF",
    };
    if (literal->type->kind == KR_POINTER) {
        kr_write(writer, "ivec2(1 << 31, 0)");
        return KR_BINDS_AS_POSTFIX;
    }
    const char *suffix = suffixes[held_as(literal->type)];
    ((kr_glsl_state *)writer->target)->needs_int64 |= kr_is_long(literal->type);
    if (literal->kind == KR_EXPR_INTEGER) {
        return kr_write_integer(writer, literal, suffix);
    }
    if (isfinite(literal->real)) {
        return needs_bits(writer, literal) ? write_bits(writer, literal->real)
                                           : kr_write_real(writer, literal, suffix);
    }
    const char *infinity = literal->real < 0 ? "0xFF800000u" : "0x7F800000u";
    kr_write_format(writer,
                    literal->type->kind == KR_FLOAT ? "uintBitsToFloat(%s)"
                                                    : "double(uintBitsToFloat(%s))",
                    isnan(literal->real) ? "0x7FC00000u" : infinity);
    return KR_BINDS_AS_POSTFIX;
}

static int write_conversion(kr_writer *writer, const kr_expr *expr)
{
    const kr_expr *operand = expr->operands[0];
    const kr_type *from = operand->type;
    const kr_type *to = expr->type;
    if (to->kind == KR_VOID) {
        return kr_glsl_expression(writer, operand);
    }
    if (to->kind == KR_BOOL) {
        return kr_write_infix(writer, "!=", operand,
                              kr_expr_zero(writer->compiler, from, expr->place));
    }
    /* NVIDIA's OpenGL cannot assemble double(-i). Subtracting from 0 keeps the zero positive. */
    if (to->kind == KR_DOUBLE && kr_is_signed(from) && operand->kind == KR_EXPR_UNARY &&
        operand->op[0] == '-') {
        return kr_write_infix(writer, "-", kr_expr_zero(writer->compiler, to, expr->place),
                              kr_expr_like(writer->compiler, expr, operand->operands));
    }
    bool wraps = kr_is_narrow(to) && kr_is_integer(from) &&
                 (kr_lowest(from) < kr_lowest(to) || kr_highest(from) > kr_highest(to));
    if (!wraps) {
        return held_as(from) == held_as(to) ? kr_glsl_expression(writer, operand)
                                            : write_constructor(writer, to, operand);
    }
    /* Not bitfieldExtract: NVIDIA's compilers lose its sign in an unsigned division. */
    kr_write(writer, "(");
    if (held_as(from) == held_as(to)) {
        kr_write_expr(writer, operand, KR_BINDS_AS_PREFIX);
    } else {
        write_constructor(writer, to, operand);
    }
    if (kr_is_signed(to)) {
        kr_write_format(writer, " << %u >> %u)", 32 - kr_bits_of(to), 32 - kr_bits_of(to));
    } else {
        kr_write_format(writer, " & 0x%Xu)", (unsigned)kr_highest(to));
    }
    return KR_BINDS_AS_POSTFIX;
}

static int write_list(kr_writer *writer, const kr_expr *list)
{
    kr_write_format(writer, "%s(", kr_glsl_type(writer, list->type));
    bool is_whole = kr_is_vector(list->type) || kr_is_held_as_bits(list->type);
    size_t count = is_whole ? list->count : kr_part_count(list->type);
    const kr_expr *zero = NULL;
    for (size_t i = 0; i < count; i++) {
        if (i >= list->count && (!zero || list->type->kind == KR_RECORD)) {
            zero = kr_expr_zero(writer->compiler, kr_part_type(list->type, i), list->place);
        }
        kr_write_separator(writer, i);
        kr_write_expr(writer, i < list->count ? list->operands[i] : zero, KR_BINDS_AS_ASSIGNMENT);
    }
    kr_write(writer, ")");
    return KR_BINDS_AS_POSTFIX;
}

bool kr_glsl_is_constant(const kr_expr *expr)
{
    if (expr->kind == KR_EXPR_SYMBOL) {
        return expr->symbol->value != NULL;
    }
    if (expr->kind == KR_EXPR_NATIVE && expr->count == 0) {
        return kr_starts_with(expr->text, kr_glsl_dialect.local_size);
    }
    bool is_constant = !expr->has_effects && expr->kind != KR_EXPR_CALL;
    for (size_t i = 0; is_constant && i < expr->count; i++) {
        is_constant = kr_glsl_is_constant(expr->operands[i]);
    }
    return is_constant;
}

/* An operator spreads a scalar over a vector by itself. Counts and subscripts are of 32 bits. */
static int write_operation(kr_writer *writer, const kr_expr *expr)
{
    kr_expr *operands[2] = {expr->operands[0], expr->operands[1]};
    bool is_shift = expr->op && kr_is_among(expr->op, "<< >>");
    if (expr->op && expr->op[0] != ',') {
        if (operands[1]->kind == KR_EXPR_SPLAT) {
            operands[1] = operands[1]->operands[0];
        } else if (operands[0]->kind == KR_EXPR_SPLAT && !is_shift) {
            operands[0] = operands[0]->operands[0];
        }
    }
    if ((is_shift || expr->kind == KR_EXPR_INDEX) && kr_is_long(operands[1]->type)) {
        operands[1] = kr_expr_wrap(writer->compiler, KR_EXPR_CONVERT,
                                   kr_vector_type(KR_INT, operands[1]->type->width), operands[1]);
    }
    kr_expr written = *expr;
    written.operands = operands;
    return kr_glsl_write_stepping(writer, &written) ? KR_BINDS_AS_POSTFIX
                                                    : kr_write_common(writer, &written);
}

/* The branches of a ?: that gives nothing need one type all the same. */
static int write_choice(kr_writer *writer, const kr_expr *choice)
{
    kr_compiler *compiler = writer->compiler;
    kr_expr *written = kr_expr_like(compiler, choice, choice->operands);
    for (size_t i = 1; i < choice->count && choice->type->kind == KR_VOID; i++) {
        kr_expr *zero = kr_expr_zero(compiler, kr_scalar_type(KR_INT), choice->place);
        written->operands[i] =
            kr_expr_pair(compiler, KR_EXPR_BINARY, zero->type, ",", choice->operands[i], zero);
    }
    return kr_write_common(writer, written);
}

/* GLSL's compilers may work out constants in double, and then int(0.7 / 0.1) is 6 and not 7. */
static const kr_expr *with_floats_folded(kr_writer *writer, const kr_expr *expr)
{
    bool computes = (expr->kind == KR_EXPR_BINARY || expr->kind == KR_EXPR_CONVERT) &&
                    expr->operands[0]->type->kind == KR_FLOAT && !kr_is_vector(expr->type);
    const kr_expr *folded = computes ? kr_fold(writer->compiler, (kr_expr *)expr) : NULL;
    return folded ? folded : expr;
}

int kr_glsl_expression(kr_writer *writer, const kr_expr *expr)
{
    expr = with_floats_folded(writer, expr);
    switch (expr->kind) {
    case KR_EXPR_INTEGER:
    case KR_EXPR_REAL:
        return write_literal(writer, expr);
    case KR_EXPR_CONVERT:
        return write_conversion(writer, expr);
    case KR_EXPR_SPLAT:
        return write_constructor(writer, expr->type, expr->operands[0]);
    case KR_EXPR_LIST:
        return write_list(writer, expr);
    case KR_EXPR_CONDITIONAL:
        return write_choice(writer, expr);
    case KR_EXPR_BINARY:
    case KR_EXPR_ASSIGN:
    case KR_EXPR_INDEX:
        return write_operation(writer, expr);
    default:
        ((kr_glsl_state *)writer->target)->needs_int64 |= kr_is_long(expr->type);
        return kr_write_common(writer, expr);
    }
}
