/* Formulas have C's meaning, and say what is wrong with them. */
#include <string.h>

#include "base/text.h"
#include "plan/formula.h"
#include "support/testing.h"

static kr_error error;

static kr_status resolve(void *context, const char *name, kr_term *term, kr_error *fault)
{
    (void)context;
    *term = (kr_term){.kind = KR_TERM_SLOT};
    return strcmp(name, "i") == 0 || strcmp(name, "len(a.b)") == 0
               ? KR_OK
               : KR_FAIL(fault, KR_BAD_INPUT, "no %s", name);
}

static kr_status parse(const char *text, kr_formula *formula)
{
    return kr_formula_parse(text, &(kr_resolver){resolve, NULL}, formula, &error);
}

static kr_answer answer_to(const char *text, int64_t i)
{
    kr_formula formula;
    assert_ok(parse(text, &formula), &error);
    kr_number slot = kr_whole(i);
    return kr_formula_evaluate(formula.terms, formula.count, &slot);
}

static void assert_value(const char *text, int64_t i, bool is_real, double wanted)
{
    kr_answer answer = answer_to(text, i);
    assert_null(answer.fault);
    assert_int_equal(answer.number.kind == KR_NUMBER_REAL, is_real);
    assert_near(kr_number_real(answer.number), wanted, 0);
}

/* The host's compiler reads the same text. */
#define ASSERT_AS_IN_C(text)                                                                       \
    do {                                                                                           \
        __typeof__(text) in_c = (text);                                                            \
        assert_value(#text, i, _Generic(in_c, double : true, default : false), (double)in_c);      \
    } while (0)

#pragma GCC diagnostic ignored "-Wparentheses"

static void operators_mean_what_they_do_in_c(void **state)
{
    (void)state;
    for (int64_t i = -9; i <= 9; i++) {
        ASSERT_AS_IN_C(1 + i * 3 - 8 / 3 - 2);
        ASSERT_AS_IN_C(i / 4 * 100 + i % 4);
        ASSERT_AS_IN_C(-i % -4 + ~i - !i + +i);
        ASSERT_AS_IN_C(i & 6 | 8 ^ i >> 1);
        ASSERT_AS_IN_C(1 << i + 9 > 100 == i <= 2 != i >= 0);
        ASSERT_AS_IN_C(i < 0 || i > 3 && i != 5);
        ASSERT_AS_IN_C(i < 0 ? -1 : i == 0 ? 0 : 36 / i);
        ASSERT_AS_IN_C(i != 0 && 12 / i > 2);
        ASSERT_AS_IN_C(i > 2 ? i : .5);
        ASSERT_AS_IN_C(i / 2.0 + 25e-2 - 1E+1);
    }
}

static void nothing_equals_what_is_not_a_number(void **state)
{
    (void)state;
    assert_value("1e308 * 10 * 0 == 0", 0, false, 0);
    assert_value("1e308 * 10 * 0 >= 0", 0, false, 0);
    assert_value("1e308 * 10 * 0 != 0", 0, false, 1);
}

static void numbers_are_read_as_people_write_them(void **state)
{
    (void)state;
    assert_value("16Mi + 1.5k - 0x1e+1", 0, false, 16777216 + 1500 - 30 + 1);
    assert_value("010 + 7u + 2UL", 0, false, 19);
    assert_value("0.25f", 0, true, 0.25);
    assert_value("len( a.b )", 7, false, 7);
    assert_true(answer_to("18446744073709551615 - 1", 0).number.as_unsigned == UINT64_MAX - 1);
    assert_true(answer_to("-9223372036854775808", 0).number.as_signed == INT64_MIN);
}

static void functions_give_their_values(void **state)
{
    (void)state;
    assert_value("min(i, 3) * 100 + max(i, 3) * 10 + abs(-i)", 5, false, 355);
    assert_value("ceil(i / 2.0) * 100 + floor(-0.5) + int(-1.9) + round(2.5)", 5, false, 301);
    assert_value("sqrt(16) + pow(2, i) + log2(8) + float(1) / 2", 5, true, 39.5);
}

static void a_dropped_remainder_is_known(void **state)
{
    (void)state;
    assert_true(answer_to("1.5 * (i / 2)", 3).dropped_remainder);
    assert_false(answer_to("1.5 * (i / 2)", 4).dropped_remainder);
    assert_false(answer_to("int(i / 2) + i % 2", 3).dropped_remainder);
}

static void faults_are_named(void **state)
{
    (void)state;
    assert_contains(answer_to("1 + 2 / i", 0).fault, "divides by zero");
    assert_contains(answer_to("4Gi * 4Gi", 0).fault, "64 bits");
    assert_contains(answer_to("1 << 64", 0).fault, "shift");
    assert_contains(answer_to("1.5 & 1", 0).fault, "whole numbers");
    assert_contains(answer_to("log(i)", 0).fault, "finite");
    static const char *const cases[][2] = {
        {"", "a number or a name at the end"},
        {"(1 + 2", "')'"},
        {"1 2", "an operator before '2'"},
        {"i ? 1", "':'"},
        {"min(1)", "','"},
        {"sqr(4)", "did you mean 'sqrt'"},
        {"2 * j", "no j"},
        {"12abc", "12abc"},
        {"99999999999999999999", "64 bits"},
    };
    kr_formula formula;
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        assert_int_equal(parse(cases[i][0], &formula), KR_BAD_INPUT);
        assert_contains(error.message, cases[i][1]);
    }
}

static void limits_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"(", "nested"}, {"-", "nested"}, {"1+", "terms"}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        kr_text text = {0};
        kr_formula formula;
        for (int k = 0; k < 100000; k++) {
            kr_text_append(&text, cases[i][0]);
        }
        assert_int_equal(parse(text.data, &formula), KR_BAD_INPUT);
        assert_contains(error.message, cases[i][1]);
        kr_text_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_mean_what_they_do_in_c),
        cmocka_unit_test(nothing_equals_what_is_not_a_number),
        cmocka_unit_test(numbers_are_read_as_people_write_them),
        cmocka_unit_test(functions_give_their_values),
        cmocka_unit_test(a_dropped_remainder_is_known),
        cmocka_unit_test(faults_are_named),
        cmocka_unit_test(limits_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
