/* Whole numbers never wrap here: a result past 64 bits is a fault. */
#include "plan/operations.h"

#include <math.h>

/* Holds every signed and every unsigned 64-bit value, and their sums. */
__extension__ typedef __int128 wide;

static bool is_real(const kr_answer *operand)
{
    return operand->number.kind == KR_NUMBER_REAL;
}

static double real_of(const kr_answer *operand)
{
    return kr_number_real(operand->number);
}

static wide whole_of(const kr_answer *operand)
{
    const kr_number *number = &operand->number;
    return number->kind == KR_NUMBER_SIGNED ? (wide)number->as_signed : (wide)number->as_unsigned;
}

static kr_answer fault(const char *cause)
{
    return (kr_answer){.fault = cause};
}

static kr_answer too_large(void)
{
    return fault("a whole number does not fit 64 bits");
}

static kr_answer real(double value)
{
    return (kr_answer){.number = kr_real(value)};
}

static kr_answer whole(wide value)
{
    if (value < INT64_MIN || value > UINT64_MAX) {
        return too_large();
    }
    kr_number_kind kind = value > INT64_MAX ? KR_NUMBER_UNSIGNED : KR_NUMBER_SIGNED;
    return (kr_answer){.number = {kind, .as_unsigned = (uint64_t)value}};
}

static kr_answer product(wide a, wide b)
{
    wide result;
    return __builtin_mul_overflow(a, b, &result) ? too_large() : whole(result);
}

static kr_answer add(const kr_operation *operation, const kr_answer *x)
{
    int sign = operation->name[0] == '-' ? -1 : 1;
    return is_real(x) || is_real(x + 1) ? real(real_of(x) + sign * real_of(x + 1))
                                        : whole(whole_of(x) + sign * whole_of(x + 1));
}

static kr_answer multiply(const kr_operation *operation, const kr_answer *x)
{
    (void)operation;
    return is_real(x) || is_real(x + 1) ? real(real_of(x) * real_of(x + 1))
                                        : product(whole_of(x), whole_of(x + 1));
}

static kr_answer divide(const kr_operation *operation, const kr_answer *x)
{
    bool wants_remainder = operation->name[0] == '%';
    if (real_of(x + 1) == 0) {
        return fault("it divides by zero");
    }
    if (is_real(x) || is_real(x + 1)) {
        return real(wants_remainder ? fmod(real_of(x), real_of(x + 1))
                                    : real_of(x) / real_of(x + 1));
    }
    wide quotient = whole_of(x) / whole_of(x + 1);
    wide remainder = whole_of(x) - quotient * whole_of(x + 1);
    kr_answer answer = whole(wants_remainder ? remainder : quotient);
    answer.dropped_remainder = !wants_remainder && remainder != 0;
    return answer;
}

static kr_answer combine_bits(const kr_operation *operation, const kr_answer *x)
{
    if (is_real(x) || is_real(x + operation->operand_count - 1)) {
        return fault("only whole numbers have bits");
    }
    wide a = whole_of(x);
    wide b = whole_of(x + operation->operand_count - 1);
    switch (operation->name[0]) {
    case '~':
        return whole(~a);
    case '&':
        return whole(a & b);
    case '|':
        return whole(a | b);
    case '^':
    case 'x':
        return whole(a ^ b);
    default:
        if (b < 0 || b > 63) {
            return fault("a shift must be by 0 to 63 bits");
        }
        return operation->name[0] == '<' ? product(a, (wide)1 << b) : whole(a >> b);
    }
}

static bool is_below(const kr_answer *a, const kr_answer *b)
{
    return is_real(a) || is_real(b) ? real_of(a) < real_of(b) : whole_of(a) < whole_of(b);
}

static kr_answer compare(const kr_operation *operation, const kr_answer *x)
{
    const char *name = operation->name;
    if (is_below(x, x + 1)) {
        return whole(name[0] == '<' || name[0] == '!');
    }
    if (is_below(x + 1, x)) {
        return whole(name[0] == '>' || name[0] == '!');
    }
    bool is_equal = !isnan(real_of(x)) && !isnan(real_of(x + 1));
    return whole(name[0] == '!' ? !is_equal : is_equal && name[1] == '=');
}

static kr_answer negate(const kr_operation *operation, const kr_answer *x)
{
    if (operation->name[0] == '!') {
        return whole(real_of(x) == 0);
    }
    return is_real(x) ? real(-real_of(x)) : whole(-whole_of(x));
}

/* As in C, a fault in the operand that is not needed does no harm. */
static kr_answer choose(const kr_operation *operation, const kr_answer *x)
{
    bool holds = real_of(x) != 0;
    if (x->fault) {
        return *x;
    }
    if (operation->name[0] == '?') {
        const kr_answer *chosen = holds ? x + 1 : x + 2;
        return !chosen->fault && is_real(holds ? x + 2 : x + 1) ? real(real_of(chosen)) : *chosen;
    }
    if (holds == (operation->name[0] == '|')) {
        return whole(holds);
    }
    return x[1].fault ? x[1] : whole(real_of(x + 1) != 0);
}

static kr_answer as_common_kind(const kr_answer *chosen, const kr_answer *x)
{
    return is_real(x) || is_real(x + 1) ? real(real_of(chosen)) : *chosen;
}

static kr_answer least(const kr_operation *operation, const kr_answer *x)
{
    (void)operation;
    return as_common_kind(is_below(x, x + 1) ? x : x + 1, x);
}

static kr_answer greatest(const kr_operation *operation, const kr_answer *x)
{
    (void)operation;
    return as_common_kind(is_below(x, x + 1) ? x + 1 : x, x);
}

static kr_answer magnitude(const kr_operation *operation, const kr_answer *x)
{
    return real_of(x) >= 0 ? *x : negate(operation, x);
}

static kr_answer defined(double value)
{
    return isfinite(value) ? real(value) : fault("a function has no finite value there");
}

static kr_answer of_real(const kr_operation *operation, const kr_answer *x)
{
    return defined(operation->of_real ? operation->of_real(real_of(x)) : real_of(x));
}

static kr_answer power(const kr_operation *operation, const kr_answer *x)
{
    (void)operation;
    return defined(pow(real_of(x), real_of(x + 1)));
}

static kr_answer to_whole(const kr_operation *operation, const kr_answer *x)
{
    if (!is_real(x)) {
        return *x;
    }
    double value = operation->of_real(real_of(x));
    return fabs(value) <= 0x1p64 ? whole((wide)value) : too_large();
}

const kr_operation kr_operations[] = {
    {"||", 2, 1, choose, NULL},
    {"&&", 2, 2, choose, NULL},
    {"<<", 2, 8, combine_bits, NULL},
    {">>", 2, 8, combine_bits, NULL},
    {"==", 2, 6, compare, NULL},
    {"!=", 2, 6, compare, NULL},
    {"<=", 2, 7, compare, NULL},
    {">=", 2, 7, compare, NULL},
    {"<", 2, 7, compare, NULL},
    {">", 2, 7, compare, NULL},
    {"|", 2, 3, combine_bits, NULL},
    {"^", 2, 4, combine_bits, NULL},
    {"&", 2, 5, combine_bits, NULL},
    {"+", 2, 9, add, NULL},
    {"-", 2, 9, add, NULL},
    {"*", 2, 10, multiply, NULL},
    {"/", 2, 10, divide, NULL},
    {"%", 2, 10, divide, NULL},
    {"-", 1, 0, negate, NULL},
    {"!", 1, 0, negate, NULL},
    {"~", 1, 0, combine_bits, NULL},
    {"?", 3, 0, choose, NULL},
    {"abs", 1, 0, magnitude, NULL},
    {"min", 2, 0, least, NULL},
    {"max", 2, 0, greatest, NULL},
    {"pow", 2, 0, power, NULL},
    {"xor", 2, 0, combine_bits, NULL},
    {"sqrt", 1, 0, of_real, sqrt},
    {"exp", 1, 0, of_real, exp},
    {"log", 1, 0, of_real, log},
    {"log2", 1, 0, of_real, log2},
    {"sin", 1, 0, of_real, sin},
    {"cos", 1, 0, of_real, cos},
    {"tan", 1, 0, of_real, tan},
    {"float", 1, 0, of_real, NULL},
    {"int", 1, 0, to_whole, trunc},
    {"floor", 1, 0, to_whole, floor},
    {"ceil", 1, 0, to_whole, ceil},
    {"round", 1, 0, to_whole, round},
    {NULL, 0, 0, NULL, NULL},
};

static kr_answer apply(const kr_operation *operation, const kr_answer *operands)
{
    if (operation->apply == choose) {
        return choose(operation, operands);
    }
    bool dropped_remainder = false;
    for (size_t i = 0; i < operation->operand_count; i++) {
        if (operands[i].fault) {
            return operands[i];
        }
        dropped_remainder |= operands[i].dropped_remainder;
    }
    if (dropped_remainder && (operation->of_real == ceil || operation->of_real == round)) {
        return fault(
            "the division has dropped its remainder already; write it as in ceil(n/256.0)");
    }
    kr_answer answer = operation->apply(operation, operands);
    /* Whoever writes int(a / b) means it. */
    answer.dropped_remainder = (answer.dropped_remainder || dropped_remainder) &&
                               operation->of_real != trunc && operation->of_real != floor;
    return answer;
}

kr_status kr_answer_check(const kr_answer *answer, bool is_for_real, kr_error *error)
{
    if (answer->fault) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s", answer->fault);
    }
    if (is_for_real && answer->dropped_remainder) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "dividing whole numbers drops a remainder here; write 1.0/3 for a third, or "
                       "int(1/3) for 0");
    }
    return KR_OK;
}

kr_answer kr_formula_evaluate(const kr_term *terms, size_t count, const kr_number *slots)
{
    kr_answer stack[KR_MAX_TERMS];
    size_t depth = 0;
    stack[0] = fault("it is empty");
    for (const kr_term *term = terms; term < terms + count; term++) {
        if (term->kind == KR_TERM_OPERATION) {
            const kr_operation *operation = &kr_operations[term->index];
            depth -= operation->operand_count;
            stack[depth] = apply(operation, &stack[depth]);
        } else {
            stack[depth] = (kr_answer){.number = term->kind == KR_TERM_SLOT ? slots[term->index]
                                                                            : term->number,
                                       .dropped_remainder = term->dropped_remainder};
        }
        depth++;
    }
    return stack[0];
}
