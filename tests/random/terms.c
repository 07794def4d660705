/* Operations on terms. Signed integers never overflow, no divisor is 0, no shift is too far, and a
 * real never needs more digits than it has, in whatever order a driver works it out. */
#include <inttypes.h>
#include <string.h>

#include "random/generator.h"

/* The product of two stored reals is exact. */
const scalar_facts scalars[] = {
    [BOOL] = {"bool", NULL, {1, false, 0}},
    [CHAR] = {EITHER("char", "signed char"), "char", {7, true, 0}},
    [UCHAR] = {EITHER("uchar", "unsigned char"), "uchar", {8, false, 0}},
    [SHORT] = {"short", "short", {15, true, 0}},
    [USHORT] = {EITHER("ushort", "unsigned short"), "ushort", {16, false, 0}},
    [INT] = {"int", "int", {31, true, 0}},
    [UINT] = {EITHER("uint", "unsigned"), "uint", {32, false, 0}},
    [LONG] = {EITHER("long", "long long"), EITHER("long", "longlong"), {63, true, 0}},
    [ULONG] = {EITHER("ulong", "unsigned long long"), EITHER("ulong", "ulonglong"), {64, false, 0}},
    [FLOAT] = {"float", "float", {9, true, 2}},
    [DOUBLE] = {"double", "double", {22, true, 3}},
    [ENUM] = {"phase", NULL, {2, true, 0}},
    [GENERIC] = {"T", NULL, {64, true, 0}},
    [VOID] = {"void", NULL, {0, false, 0}},
};

static int least(int a, int b)
{
    return a < b ? a : b;
}

static int most(int a, int b)
{
    return a > b ? a : b;
}

bool is_real(scalar type)
{
    return type == FLOAT || type == DOUBLE;
}

scalar draw_integer_type(generator *g)
{
    return one_in(g, 5) ? INT : CHAR + draw(g, ULONG - CHAR + 1);
}

scalar draw_scalar_type(generator *g)
{
    static const scalar others[] = {BOOL, FLOAT, FLOAT, DOUBLE, ENUM};
    return one_in(g, 3) ? others[draw(g, KR_COUNT(others))] : draw_integer_type(g);
}

static scalar promoted(scalar type)
{
    return type < INT || type == ENUM ? INT : type;
}

static scalar common_type(term a, term b)
{
    return (scalar)most(promoted(a.type), promoted(b.type));
}

/* The range after an implicit conversion that is known to be defined. */
static range converted(term operand, scalar type)
{
    range all = scalars[type].stored;
    range own = operand.range;
    if (is_real(type)) {
        return own;
    }
    own = (range){own.bits + is_real(operand.type), own.negative, 0};
    return own.bits <= all.bits && (all.negative || !own.negative) ? own : all;
}

static range joined(range a, range b)
{
    return (range){most(a.bits, b.bits), a.negative || b.negative, most(a.fraction, b.fraction)};
}

term whole(const char *text, level level, scalar type)
{
    return (term){text, level, type, scalars[type].stored};
}

static term number(generator *g, uint64_t value, scalar type)
{
    static const char *const suffixes[] = {
        [INT] = "", [UINT] = "u", [LONG] = EITHER("L", "LL"), [ULONG] = EITHER("UL", "ULL")};
    const char *digits = one_in(g, 4) ? TEXT("0x%" PRIX64, value) : TEXT("%" PRIu64, value);
    range own = {64 - __builtin_clzll(value | 1), false, 0};
    return (term){TEXT("%s%s", digits, suffixes[type]), POSTFIX, type, own};
}

term small(generator *g, int value)
{
    return (term){TEXT("%d", value), POSTFIX, INT, {32 - __builtin_clz(value | 1), false, 0}};
}

term literal(generator *g, scalar type)
{
    if (type == BOOL) {
        return whole(draw_word(g, "true false"), POSTFIX, BOOL);
    }
    if (type == ENUM) {
        return whole(draw_word(g, "SOLID LIQUID GAS PLASMA"), POSTFIX, ENUM);
    }
    if (is_real(type)) {
        int bits = 1 + draw(g, scalars[type].stored.bits);
        const char *text = TEXT("%.2f%s", draw(g, 4 << bits) / 4.0, type == FLOAT ? "f" : "");
        return (term){text, POSTFIX, type, {bits, false, 2}};
    }
    int all = scalars[type].stored.bits;
    int bits = one_in(g, 3) ? all : 1 + draw(g, one_in(g, 2) ? 4 : all);
    uint64_t value = one_in(g, 4) ? UINT64_MAX : kr_random_bits(&g->random);
    return number(g, value >> (64 - bits), promoted(type));
}

const char *at_level(generator *g, term operand, level least)
{
    return operand.level < least ? TEXT("(%s)", operand.text) : operand.text;
}

static level level_of(const char *sign)
{
    static const char *const signs[] = {
        [COMMA] = " , ",        [LOGICAL_OR] = " || ",      [LOGICAL_AND] = " && ",
        [BIT_OR] = " | ",       [BIT_XOR] = " ^ ",          [BIT_AND] = " & ",
        [EQUALITY] = " == != ", [RELATION] = " < > <= >= ", [SHIFT] = " << >> ",
        [SUM] = " + - ",
    };
    char word[8];
    kr_format(word, sizeof word, " %s ", sign);
    for (size_t i = 0; i < KR_COUNT(signs); i++) {
        if (signs[i] && strstr(signs[i], word)) {
            return (level)i;
        }
    }
    return PRODUCT;
}

/* Only the brackets that C needs are written, so that precedence is tested too. */
static term infix(generator *g, term left, const char *sign, term right, scalar type, range result)
{
    level own = level_of(sign);
    const char *text = TEXT("%s%s%s %s", at_level(g, left, own), own == COMMA ? "" : " ", sign,
                            at_level(g, right, own + 1));
    return (term){text, own, type, result};
}

static term masked(generator *g, term operand, int bits)
{
    term mask = number(g, (UINT64_C(1) << bits) - 1, bits > 31 ? LONG : INT);
    return infix(g, operand, "&", mask, common_type(operand, mask), mask.range);
}

static term plain_cast(generator *g, term operand, scalar type)
{
    const char *name = scalars[type].name;
    range result = converted(operand, type);
    if (g->is_cpp && one_in(g, 3)) {
        return (term){TEXT("static_cast<%s>(%s)", name, operand.text), POSTFIX, type, result};
    }
    /* "(int(x))" would be the type of a function, and "int(x = 1);" looks like a declaration. */
    bool is_operation = operand.level > ASSIGNMENT && operand.level < PREFIX;
    if (g->is_cpp && !strchr(name, '\1') && is_operation && one_in(g, 2)) {
        return (term){TEXT("%s(%s)", name, at_level(g, operand, ASSIGNMENT)), POSTFIX, type,
                      result};
    }
    return (term){TEXT("(%s)%s", name, at_level(g, operand, PREFIX)), PREFIX, type, result};
}

term as_integer(generator *g, term operand)
{
    return is_real(operand.type) ? plain_cast(g, operand, operand.range.bits < 30 ? INT : LONG)
                                 : operand;
}

/* The promoted type stays as it is. */
term narrowed(generator *g, term operand, int bits, int fraction)
{
    range own = operand.range;
    if (own.bits <= bits && own.fraction <= fraction) {
        return operand;
    }
    if (is_real(operand.type)) {
        term result = plain_cast(g, narrowed(g, as_integer(g, operand), bits, 0), operand.type);
        if (fraction < 2) {
            return result;
        }
        bool divide = one_in(g, 3);
        const char *factor =
            TEXT("%s%s", divide ? "4.0" : "0.25", operand.type == FLOAT ? "f" : "");
        range scaled = {most(result.range.bits - 2, 1), own.negative, 2};
        return infix(g, result, divide ? "/" : "*", whole(factor, POSTFIX, operand.type),
                     operand.type, scaled);
    }
    scalar type = promoted(operand.type);
    own.bits = bits;
    switch (draw(g, 4)) {
    case 0:
        return masked(g, operand, bits);
    case 1:
        return infix(g, operand, ">>", small(g, operand.range.bits - bits), type, own);
    default: {
        uint64_t half = UINT64_C(1) << (bits - 1);
        term modulus = number(g, half + kr_random_below(&g->random, half), bits > 31 ? LONG : INT);
        return infix(g, operand, "%", modulus, type, own);
    }
    }
}

/* Narrows what becomes a real of this type, so that two such can be added. */
static term as_addend(generator *g, term operand, scalar type)
{
    return type == FLOAT ? narrowed(g, operand, 17, 4) : narrowed(g, operand, 44, 6);
}

static term absolute(generator *g, term real)
{
    const char *name = real.type == FLOAT ? EITHER("fabs", "fabsf") : "fabs";
    range result = {real.range.bits + 1, false, real.range.fraction};
    return (term){TEXT("%s(%s)", name, at_level(g, real, ASSIGNMENT)), POSTFIX, real.type, result};
}

term storable(generator *g, term operand, scalar type)
{
    range all = scalars[type].stored;
    if (type == ENUM && operand.type != ENUM) {
        return plain_cast(g, narrowed(g, as_integer(g, operand), all.bits, 0), ENUM);
    }
    if (is_real(type)) {
        return narrowed(g, operand, all.bits, all.fraction);
    }
    if (type == GENERIC) {
        return as_integer(g, operand);
    }
    if (is_real(operand.type) && type != BOOL) {
        operand = narrowed(g, operand, all.bits - 2, operand.range.fraction);
        return operand.range.negative && !all.negative ? absolute(g, operand) : operand;
    }
    return operand;
}

term cast(generator *g, term operand, scalar type)
{
    operand = is_real(type) ? as_addend(g, operand, type) : storable(g, operand, type);
    return type == ENUM ? operand : plain_cast(g, operand, type);
}

term unary(generator *g, const char *sign, term operand)
{
    operand = *sign == '~' ? as_integer(g, operand) : operand;
    scalar type = *sign == '!' ? INT : promoted(operand.type);
    range result = scalars[*sign == '!' ? BOOL : type].stored;
    if (*sign == '+') {
        result = operand.range;
    } else if (result.negative) {
        operand =
            is_real(type) ? as_addend(g, operand, type) : narrowed(g, operand, result.bits - 1, 0);
        result = (range){operand.range.bits + 1, true, operand.range.fraction};
    }
    const char *text = at_level(g, operand, PREFIX);
    return (term){TEXT("%s%s%s", sign, *text == *sign ? " " : "", text), PREFIX, type, result};
}

static void make_shift_safe(generator *g, term *left, const char *sign, term *right)
{
    range all = scalars[promoted(left->type)].stored;
    int count_bits = all.bits > 32 ? 6 : 5;
    if (*sign == '<' && all.negative) {
        count_bits--;
        if (left->range.negative || left->range.bits > all.bits / 2 + 1) {
            *left = masked(g, *left, all.bits / 2 + 1);
        }
    }
    *right = one_in(g, 3) ? small(g, draw(g, 1 << count_bits)) : masked(g, *right, count_bits);
}

static term nonzero(generator *g, term operand)
{
    if (one_in(g, 3)) {
        term constant = small(g, 1 + draw(g, 20));
        return one_in(g, 2) ? unary(g, "-", constant) : constant;
    }
    operand = one_in(g, 2) ? narrowed(g, operand, 2 + draw(g, 8), 0) : operand;
    return infix(g, operand, "|", small(g, 1), promoted(operand.type), operand.range);
}

void make_safe(generator *g, term *left, const char *sign, term *right)
{
    level own = level_of(sign);
    bool divides = *sign == '/' || *sign == '%';
    if (own <= LOGICAL_AND) {
        return;
    }
    if (divides || own == SHIFT || own <= BIT_AND) {
        *left = as_integer(g, *left);
        *right = as_integer(g, *right);
    }
    if (own == SHIFT) {
        make_shift_safe(g, left, sign, right);
        return;
    }
    *right = divides ? nonzero(g, *right) : *right;
    scalar type = common_type(*left, *right);
    range all = scalars[type].stored;
    if (is_real(type)) {
        *left = own == PRODUCT ? storable(g, *left, type) : as_addend(g, *left, type);
        *right = own == PRODUCT ? storable(g, *right, type) : as_addend(g, *right, type);
    } else if (all.negative && own >= SUM) {
        *left = narrowed(g, *left, *sign == '*' ? all.bits / 2 + 1 : all.bits - 1, 0);
        int room = *sign == '*' ? all.bits - 1 - left->range.bits : all.bits - 1;
        *right = divides ? *right : narrowed(g, *right, room, 0);
    }
}

static range range_of(range a, const char *sign, range b, scalar type)
{
    range result = joined(a, b);
    switch (*sign) {
    case '&':
        return !b.negative ? b : !a.negative ? a : result;
    case '|':
    case '^':
        return result;
    case '%':
        return (range){least(a.bits, b.bits), a.negative, 0};
    default:
        break;
    }
    if (!scalars[type].stored.negative) {
        return scalars[type].stored;
    }
    if (*sign == '*') {
        return (range){a.bits + b.bits + 1, result.negative, a.fraction + b.fraction};
    }
    return (range){(*sign == '/' ? a.bits : result.bits) + 1, result.negative || *sign == '-',
                   result.fraction};
}

term binary(generator *g, term left, const char *sign, term right)
{
    make_safe(g, &left, sign, &right);
    level own = level_of(sign);
    if (own == COMMA) {
        return infix(g, left, sign, right, right.type, right.range);
    }
    if (own <= LOGICAL_AND || own == EQUALITY || own == RELATION) {
        return infix(g, left, sign, right, INT, scalars[BOOL].stored);
    }
    if (own == SHIFT) {
        scalar type = promoted(left.type);
        return infix(g, left, sign, right, type, *sign == '>' ? left.range : scalars[type].stored);
    }
    scalar type = common_type(left, right);
    return infix(g, left, sign, right, type,
                 range_of(converted(left, type), sign, converted(right, type), type));
}

term conditional(generator *g, term condition, term first, term second)
{
    if (is_real(condition.type)) { /* which OpenCL does not allow */
        condition = binary(g, condition, "!=", small(g, 0));
    }
    scalar type = common_type(first, second);
    if (is_real(type)) {
        first = as_addend(g, first, type);
        second = as_addend(g, second, type);
    }
    const char *text = TEXT("%s ? %s : %s", at_level(g, condition, LOGICAL_OR),
                            at_level(g, first, ASSIGNMENT), at_level(g, second, CONDITIONAL));
    return (term){text, CONDITIONAL, type, joined(converted(first, type), converted(second, type))};
}

term library_call(generator *g, term first, term second)
{
    static const char *const names[][2] = {
        [INT] = {"min", "max"},
        [UINT] = {EITHER("min", "umin"), EITHER("max", "umax")},
        [LONG] = {EITHER("min", "llmin"), EITHER("max", "llmax")},
        [ULONG] = {EITHER("min", "ullmin"), EITHER("max", "ullmax")},
        [FLOAT] = {EITHER("fmin", "fminf"), EITHER("fmax", "fmaxf")},
        [DOUBLE] = {"fmin", "fmax"},
    };
    scalar type = common_type(first, second);
    first = cast(g, first, type);
    if (is_real(type) && one_in(g, 2)) {
        const char *name = draw_word(g, "floor ceil trunc rint round");
        const char *text = TEXT("%s%s(%s)", name, type == FLOAT ? EITHER("", "f") : "", first.text);
        return (term){text, POSTFIX, type, {first.range.bits + 1, first.range.negative, 0}};
    }
    second = cast(g, second, type);
    const char *text = TEXT("%s(%s, %s)", names[type][draw(g, 2)], first.text, second.text);
    return (term){text, POSTFIX, type, joined(first.range, second.range)};
}
