/* Numbers in memory: each type's range, and the rounding of reals. */
#include <float.h>
#include <math.h>

#include "base/element.h"
#include "support/testing.h"

static const kr_number_type half = {KR_NUMBER_REAL, 2};
static const kr_number_type single = {KR_NUMBER_REAL, 4};

static kr_number real(double value)
{
    return (kr_number){KR_NUMBER_REAL, .as_real = value};
}

static kr_number negative(int64_t value)
{
    return (kr_number){KR_NUMBER_SIGNED, .as_signed = value};
}

static kr_number positive(uint64_t value)
{
    return (kr_number){KR_NUMBER_UNSIGNED, .as_unsigned = value};
}

/* A refusal must leave the bytes alone. */
static bool fits(kr_number_type type, kr_number number)
{
    uint64_t bytes = 0;
    bool stored = kr_number_store(type, number, &bytes);
    assert_true(stored || bytes == 0);
    if (stored && type.kind != KR_NUMBER_REAL && number.kind != KR_NUMBER_REAL) {
        assert_int_equal(kr_number_load(type, &bytes).as_unsigned, number.as_unsigned);
    }
    return stored;
}

static void integers_hold_their_range_and_no_more(void **state)
{
    (void)state;
    for (uint32_t size = 1; size <= 8; size *= 2) {
        kr_number_type with_sign = {KR_NUMBER_SIGNED, size};
        kr_number_type without = {KR_NUMBER_UNSIGNED, size};
        uint64_t top = UINT64_MAX >> (64 - 8 * size);
        int64_t lowest = -(int64_t)(top / 2) - 1;
        assert_true(fits(without, positive(top)) && fits(with_sign, positive(top / 2)));
        assert_true(fits(with_sign, negative(lowest)) && fits(with_sign, real((double)lowest)));
        assert_false(fits(with_sign, positive(top / 2 + 1)) || fits(without, negative(-1)));
        assert_false(fits(without, real(ldexp(1, 8 * (int)size))));
        assert_false(fits(with_sign, real(0.5)) || fits(with_sign, real(NAN)) ||
                     fits(without, real(INFINITY)));
        assert_false(size < 8 &&
                     (fits(without, positive(top + 1)) || fits(with_sign, negative(lowest - 1))));
    }
    kr_number_type truth = {KR_NUMBER_BOOL, 1};
    assert_true(fits(truth, real(1)) && fits(truth, real(-0.0)));
    assert_false(fits(truth, positive(2)) || fits(truth, negative(-1)));
}

static uint16_t to_half(double value)
{
    uint16_t bits;
    assert_true(kr_number_store(half, real(value), &bits));
    return bits;
}

static double from_half(uint16_t bits)
{
    return kr_number_load(half, &bits).as_real;
}

static void every_half_reads_back_and_ties_go_to_even(void **state)
{
    (void)state;
    assert_true(from_half(1) == 0x1p-24 && from_half(0xC100) == -2.5 && from_half(0x7BFF) == 65504);
    assert_true(isnan(from_half(to_half(NAN))) && from_half(to_half(-INFINITY)) == -INFINITY);
    for (uint16_t bits = 0; bits < 0x7BFF; bits++) {
        double middle = (from_half(bits) + from_half(bits + 1)) / 2;
        assert_int_equal(to_half(-from_half(bits)), bits | 0x8000);
        assert_int_equal(to_half(nextafter(middle, 0)), bits);
        assert_int_equal(to_half(middle), bits + bits % 2);
        assert_int_equal(to_half(nextafter(middle, INFINITY)), bits + 1);
    }
}

static void a_finite_real_never_becomes_infinite(void **state)
{
    (void)state;
    assert_true(fits(half, real(65519)) && fits(single, real(FLT_MAX)) &&
                fits(single, real(INFINITY)));
    assert_false(fits(half, real(65520)) || fits(half, positive(70000)) ||
                 fits(single, real(-1e39)));
}

static void types_have_their_names_in_c(void **state)
{
    (void)state;
    assert_string_equal(kr_number_type_name(half), "half");
    assert_string_equal(kr_number_type_name((kr_number_type){KR_NUMBER_UNSIGNED, 2}),
                        "unsigned short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_hold_their_range_and_no_more),
        cmocka_unit_test(every_half_reads_back_and_ties_go_to_even),
        cmocka_unit_test(a_finite_real_never_becomes_infinite),
        cmocka_unit_test(types_have_their_names_in_c),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
