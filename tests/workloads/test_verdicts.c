/* Only the very bits that have passed are spared their check. */
#include "workloads/trial.h"

#include <math.h>

#include "base/digest.h"
#include "workloads/check.h"
#include "workloads/verdicts.h"

enum {
    SIZE_BYTES = 203
};

static unsigned judged_count;
static bool is_wrong;

static void judge(kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                  kr_check *check)
{
    (void)problem;
    (void)plan;
    (void)buffers;
    *check = (kr_check){.wrong = is_wrong, .error = ++judged_count};
}

static void any_changed_bit_is_judged_afresh(void **state)
{
    (void)state;
    static kr_plan plan;
    static kr_verdicts verdicts;
    kr_plan_buffer_add(&plan, "both", SIZE_BYTES, KR_FILLED | KR_CHECKED);
    unsigned char bytes[2][SIZE_BYTES] = {{0}};
    const kr_buffers buffers = {.inputs = (void *[]){bytes[0]}, .outputs = (void *[]){bytes[1]}};
    kr_check check;
    kr_verdict_of(&verdicts, judge, NULL, &plan, &buffers, &check);
    is_wrong = true;
    for (size_t bit = 0; bit < 8 * sizeof bytes; bit++) {
        unsigned char *byte = &bytes[bit / 8 / SIZE_BYTES][bit / 8 % SIZE_BYTES];
        *byte = (unsigned char)(1 << bit % 8);
        for (int turn = 0; turn < 2; turn++) {
            kr_verdict_of(&verdicts, judge, NULL, &plan, &buffers, &check);
            assert_true(check.wrong);
        }
        *byte = 0;
    }
    assert_int_equal(judged_count, 1 + sizeof bytes * 8 * 2);
    kr_verdict_of(&verdicts, judge, NULL, &plan, &buffers, &check);
    assert_false(check.wrong);
    assert_true(check.error == 1);
}

static void the_order_and_the_length_count(void **state)
{
    (void)state;
    const uint64_t words[] = {1, 2, 1, 0};
    assert_int_not_equal(kr_digest_bytes(words, 16), kr_digest_bytes(words + 1, 16));
    assert_int_not_equal(kr_digest_bytes(words, 24), kr_digest_bytes(words, 32));
}

static void a_reference_that_is_not_finite_blames_no_lane(void **state)
{
    (void)state;
    const kr_place place = {"y", 3, 0};
    const kr_expected overflowed = {INFINITY, INFINITY, INFINITY};
    kr_check check = {0};
    kr_check_value(&check, place, 1, overflowed);
    assert_true(check.wrong && check.is_unmade);
    assert_contains(check.reason, "y[3] has no finite value in the reference");
    check = (kr_check){0};
    kr_check_value(&check, place, NAN, (kr_expected){1, 1, 1});
    kr_check_value(&check, place, 1, overflowed);
    assert_true(check.wrong && !check.is_unmade);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_changed_bit_is_judged_afresh),
        cmocka_unit_test(the_order_and_the_length_count),
        cmocka_unit_test(a_reference_that_is_not_finite_blames_no_lane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
