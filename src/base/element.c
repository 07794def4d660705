#include "base/element.h"

#include <math.h>
#include <string.h>

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7C00,
    HALF_NAN = 0x7E00,
    HALF_FRACTION_BITS = 10,
    HALF_LOWEST_EXPONENT = -14,
};

static double from_half(uint16_t bits)
{
    int exponent = (bits & HALF_INFINITY) >> HALF_FRACTION_BITS;
    int fraction = bits & ((1 << HALF_FRACTION_BITS) - 1);
    double magnitude =
        ldexp(fraction + (exponent > 0 ? 1 << HALF_FRACTION_BITS : 0),
              (exponent > 0 ? exponent - 1 : 0) + HALF_LOWEST_EXPONENT - HALF_FRACTION_BITS);
    if ((bits & HALF_INFINITY) == HALF_INFINITY) {
        magnitude = fraction ? NAN : INFINITY;
    }
    return bits & HALF_SIGN ? -magnitude : magnitude;
}

static uint16_t to_half(double value)
{
    if (isnan(value)) {
        return HALF_NAN;
    }
    double magnitude = fmin(fabs(value), 0x1p16);
    int exponent = magnitude < 0x1p-14 ? HALF_LOWEST_EXPONENT : ilogb(magnitude);
    int steps = (int)rint(ldexp(magnitude, HALF_FRACTION_BITS - exponent));
    int bits = ((exponent - HALF_LOWEST_EXPONENT) << HALF_FRACTION_BITS) + steps;
    return (uint16_t)(bits | (signbit(value) ? HALF_SIGN : 0));
}

static double load_real(uint32_t size_bytes, const void *bytes)
{
    union {
        uint16_t half;
        float single;
        double full;
    } real;
    memcpy(&real, bytes, size_bytes);
    return size_bytes == sizeof(double)  ? real.full
           : size_bytes == sizeof(float) ? (double)real.single
                                         : from_half(real.half);
}

kr_number kr_number_load(kr_number_type type, const void *bytes)
{
    kr_number number = {.kind = type.kind};
    if (type.kind == KR_NUMBER_REAL) {
        number.as_real = load_real(type.size_bytes, bytes);
        return number;
    }
    memcpy(&number.as_unsigned, bytes, type.size_bytes); /* every GPU's host is little-endian */
    if (type.kind == KR_NUMBER_SIGNED) {
        uint64_t sign = UINT64_C(1) << (8 * type.size_bytes - 1);
        number.as_unsigned = (number.as_unsigned ^ sign) - sign;
    }
    return number;
}

double kr_number_real(kr_number number)
{
    return number.kind == KR_NUMBER_REAL     ? number.as_real
           : number.kind == KR_NUMBER_SIGNED ? (double)number.as_signed
                                             : (double)number.as_unsigned;
}

static bool store_real(uint32_t size_bytes, double value, void *bytes)
{
    union {
        uint16_t half;
        float single;
        double full;
    } real = {.full = value};
    if (size_bytes == sizeof(float)) {
        real.single = (float)value;
    } else if (size_bytes == sizeof(uint16_t)) {
        real.half = to_half(value);
    }
    if (isfinite(value) && !isfinite(load_real(size_bytes, &real))) {
        return false;
    }
    memcpy(bytes, &real, size_bytes);
    return true;
}

bool kr_number_store(kr_number_type type, kr_number number, void *bytes)
{
    if (type.kind == KR_NUMBER_REAL) {
        return store_real(type.size_bytes, kr_number_real(number), bytes);
    }
    if (number.kind == KR_NUMBER_REAL) {
        double real = number.as_real;
        if (!(real >= -0x1p63 && real < 0x1p64) || real != trunc(real)) {
            return false;
        }
        number = real < 0 ? (kr_number){KR_NUMBER_SIGNED, .as_signed = (int64_t)real}
                          : (kr_number){KR_NUMBER_UNSIGNED, .as_unsigned = (uint64_t)real};
    }
    bool is_signed = type.kind == KR_NUMBER_SIGNED;
    uint64_t highest =
        type.kind == KR_NUMBER_BOOL ? 1 : UINT64_MAX >> (64 - 8 * type.size_bytes + is_signed);
    bool fits = number.kind == KR_NUMBER_SIGNED && number.as_signed < 0
                    ? is_signed && ~number.as_unsigned <= highest
                    : number.as_unsigned <= highest;
    if (fits) {
        memcpy(bytes, &number.as_unsigned, type.size_bytes);
    }
    return fits;
}

const char *kr_number_type_name(kr_number_type type)
{
    static const char *const names[][4] = {
        [KR_NUMBER_BOOL] = {"bool"},
        [KR_NUMBER_SIGNED] = {"char", "short", "int", "long"},
        [KR_NUMBER_UNSIGNED] = {"unsigned char", "unsigned short", "unsigned int", "unsigned long"},
        [KR_NUMBER_REAL] = {NULL, "half", "float", "double"},
    };
    return names[type.kind][__builtin_ctz(type.size_bytes)];
}
