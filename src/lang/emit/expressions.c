/* Expressions, with no more brackets than a careful reader wants. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "lang/emit/writer.h"
#include "lang/preprocess/preprocess.h"

enum {
    LINE_COLUMNS = 90,
    MOST_DIGITS = 17
};

void kr_write_expr(kr_writer *writer, const kr_expr *expr, int power)
{
    kr_text *output = &writer->compiler->output;
    size_t start = output->length;
    kr_arena_look_ahead(expr);
    if (start > KR_MAX_OUTPUT_BYTES) {
        kr_reject(writer->compiler, expr->place, "the translation is larger than %d MiB",
                  KR_MAX_OUTPUT_BYTES >> 20);
    }
    if (writer->syntax->expression(writer, expr) < power) {
        size_t length = output->length - start;
        kr_write(writer, " )");
        memmove(output->data + start + 1, output->data + start, length);
        output->data[start] = '(';
    }
}

void kr_write_separator(kr_writer *writer, size_t index)
{
    if (index == 0) {
        return;
    }
    const kr_text *output = &writer->compiler->output;
    size_t reach = kr_min(output->length, LINE_COLUMNS);
    if (memchr(output->data + output->length - reach, '\n', reach) || reach < LINE_COLUMNS) {
        kr_write(writer, ", ");
        return;
    }
    kr_write(writer, ",\n    ");
    kr_write_indent(writer);
}

int kr_write_integer(kr_writer *writer, const kr_expr *literal, const char *suffix)
{
    int64_t value = (int64_t)literal->integer;
    if (literal->type->kind == KR_BOOL) {
        kr_write(writer, value ? "true" : "false");
    } else if (literal->text) {
        kr_write_format(writer, "%s%s", literal->text, suffix);
    } else if (!kr_is_signed(literal->type) || value >= 0) {
        kr_text_append_number(&writer->compiler->output, literal->integer);
        kr_write(writer, suffix);
    } else if (value == INT64_MIN || value == INT32_MIN) {
        kr_write_format(writer, "(%" PRId64 "%s - 1%s)", value + 1, suffix, suffix);
    } else {
        kr_write_format(writer, "%" PRId64 "%s", value, suffix);
        return KR_BINDS_AS_PREFIX;
    }
    return KR_BINDS_AS_POSTFIX;
}

/* Writes a number such as 2.0 or 0.25, whose few digits are exact, or tells that it is none. */
static bool write_short_real(kr_writer *writer, double value)
{
    static const char *const fractions[] = {".0", ".25", ".5", ".75"};
    double quarters = 4 * fabs(value);
    if (quarters != trunc(quarters) || fabs(value) >= (value == trunc(value) ? 1e7 : 1e4)) {
        return false;
    }
    kr_write(writer, signbit(value) ? "-" : "");
    kr_text_append_number(&writer->compiler->output, (uint64_t)quarters / 4);
    kr_write(writer, fractions[(uint64_t)quarters % 4]);
    return true;
}

/* With the fewest digits that give the value back, whether read as a float or as a double. */
static void write_digits(kr_writer *writer, double value, bool is_float)
{
    char digits[40];

    /* %g drops zeros at the end, so a shorter text that would do is found at once. */
    for (int count = is_float ? FLT_DIG : DBL_DIG; count <= MOST_DIGITS; count++) {
        kr_format(digits, sizeof digits, "%.*g", count, value);
        double read = strtod(digits, NULL);
        if (is_float ? (float)read == value && strtof(digits, NULL) == value &&
                           fabs(read) <= 0x1.FFFFFEp127
                     : read == value) {
            break;
        }
    }
    kr_write_format(writer, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
}

int kr_write_real(kr_writer *writer, const kr_expr *literal, const char *suffix)
{
    if (!write_short_real(writer, literal->real)) {
        write_digits(writer, literal->real, literal->type->kind == KR_FLOAT);
    }
    kr_write(writer, suffix);
    return signbit(literal->real) ? KR_BINDS_AS_PREFIX : KR_BINDS_AS_POSTFIX;
}

int kr_write_prefix(kr_writer *writer, const char *op, const kr_expr *operand)
{
    kr_write(writer, op);
    kr_write_expr(writer, operand, kr_same(op, "-") ? KR_BINDS_AS_POSTFIX : KR_BINDS_AS_PREFIX);
    return KR_BINDS_AS_PREFIX;
}

static int power_of(const char *op)
{
    return op[0] == ',' ? KR_BINDS_AS_COMMA : KR_BINDS_AS_CONDITIONAL + kr_binary_precedence(op);
}

/* Few readers know how the bitwise operators rank, or && against ||. */
static int operand_power(const char *op, const kr_expr *operand, int least)
{
    if (kr_is_among(op, "& | ^ << >>") && !kr_is_operator(operand, op)) {
        return KR_BINDS_AS_PREFIX;
    }
    return kr_same(op, "||") && kr_is_operator(operand, "&&") ? KR_BINDS_AS_PREFIX : least;
}

int kr_write_infix(kr_writer *writer, const char *op, const kr_expr *left, const kr_expr *right)
{
    int power = power_of(op);
    kr_write_expr(writer, left, operand_power(op, left, power));
    kr_write_format(writer, op[0] == ',' ? "%s " : " %s ", op);
    kr_write_expr(writer, right, op[0] == ',' ? power : operand_power(op, right, power + 1));
    return power;
}

static int write_step(kr_writer *writer, const kr_expr *expr)
{
    const char *op = expr->op[0] == '+' ? "++" : "--";
    if (!expr->is_postfix) {
        return kr_write_prefix(writer, op, expr->operands[0]);
    }
    kr_write_expr(writer, expr->operands[0], KR_BINDS_AS_POSTFIX);
    kr_write(writer, op);
    return KR_BINDS_AS_POSTFIX;
}

static void write_native(kr_writer *writer, const kr_expr *expr)
{
    for (const char *at = expr->text; *at; at++) {
        if (*at == '$') {
            kr_write_expr(writer, expr->operands[*++at - '0'], KR_BINDS_AS_ASSIGNMENT);
        } else {
            kr_text_repeat(&writer->compiler->output, *at, 1);
        }
    }
}

static void write_postfix(kr_writer *writer, const kr_expr *expr)
{
    const kr_expr *base = expr->operands[0];
    bool is_arrow = base->kind == KR_EXPR_DEREFERENCE && expr->kind != KR_EXPR_INDEX;
    kr_write_expr(writer, is_arrow ? base->operands[0] : base, KR_BINDS_AS_POSTFIX);
    if (expr->kind == KR_EXPR_INDEX) {
        kr_write(writer, "[");
        kr_write_expr(writer, expr->operands[1], KR_BINDS_AS_ASSIGNMENT);
        kr_write(writer, "]");
        return;
    }
    kr_write(writer, is_arrow ? "->" : ".");
    if (expr->kind == KR_EXPR_MEMBER) {
        kr_write(writer, expr->member->spelling);
        return;
    }
    for (unsigned i = 0; i < expr->type->width; i++) {
        kr_text_repeat(&writer->compiler->output, "xyzw"[expr->lanes[i]], 1);
    }
}

int kr_write_common(kr_writer *writer, const kr_expr *expr)
{
    kr_expr *const *operands = expr->operands;
    switch (expr->kind) {
    case KR_EXPR_SYMBOL:
        kr_write(writer, expr->symbol->spelling);
        return KR_BINDS_AS_POSTFIX;
    case KR_EXPR_UNARY:
        return kr_write_prefix(writer, expr->op, operands[0]);
    case KR_EXPR_DEREFERENCE:
        return kr_write_prefix(writer, "*", operands[0]);
    case KR_EXPR_ADDRESS:
        return kr_write_prefix(writer, "&", operands[0]);
    case KR_EXPR_DECAY:
        return writer->syntax->expression(writer, operands[0]);
    case KR_EXPR_BINARY:
        return kr_write_infix(writer, expr->op, operands[0], operands[1]);
    case KR_EXPR_ASSIGN:
        kr_write_expr(writer, operands[0], KR_BINDS_AS_PREFIX);
        kr_write_format(writer, " %s= ", expr->op ? expr->op : "");
        kr_write_expr(writer, operands[1], KR_BINDS_AS_ASSIGNMENT);
        return KR_BINDS_AS_ASSIGNMENT;
    case KR_EXPR_STEP:
        return write_step(writer, expr);
    case KR_EXPR_CONDITIONAL:
        kr_write_expr(writer, operands[0], KR_BINDS_AS_CONDITIONAL + 1);
        kr_write(writer, " ? ");
        kr_write_expr(writer, operands[1], KR_BINDS_AS_CONDITIONAL + 1);
        kr_write(writer, " : ");
        kr_write_expr(writer, operands[2], KR_BINDS_AS_CONDITIONAL);
        return KR_BINDS_AS_CONDITIONAL;
    case KR_EXPR_CALL:
        kr_write_format(writer, "%s(", expr->function->spelling);
        for (size_t i = 0; i < expr->count; i++) {
            kr_write_separator(writer, i);
            kr_write_expr(writer, operands[i], KR_BINDS_AS_ASSIGNMENT);
        }
        kr_write(writer, ")");
        return KR_BINDS_AS_POSTFIX;
    case KR_EXPR_NATIVE:
        write_native(writer, expr);
        return KR_BINDS_AS_POSTFIX;
    default:
        write_postfix(writer, expr);
        return KR_BINDS_AS_POSTFIX;
    }
}
