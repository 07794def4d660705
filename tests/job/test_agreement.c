/* What passes for the same answer, and what is warned of. */
#include <math.h>

#include "job/loading.h"

static kr_loaded *job;

static void load(const char *type, const char *lines)
{
    char source[100];
    char all[100];
    kr_format(source, sizeof source, "kernel void k(global %s *y) {}", type);
    kr_format(all, sizeof all, "--groups 1\n%s", lines);
    job = kr_test_load(source, all);
}

static kr_check check(size_t lane, void *output)
{
    static const char *const titles[] = {"First", "Second", "Third"};
    kr_check result = {0};
    const kr_buffers buffers = {job->inputs, &output, lane, titles[lane]};
    job->problem->workload->check(job->problem, &job->plan, &buffers, &result);
    return result;
}

static void a_mismatch_has_its_place_and_both_values(void **state)
{
    (void)state;
    load("float2", "y=zero[2]");
    assert_int_equal(check(0, (float[]){1, 2, 3, 4}).basis, KR_BY_NOTHING);
    kr_check near = check(1, (float[]){1, 2, 3, 4.0002F});
    assert_false(near.wrong);
    assert_int_equal(near.basis, KR_BY_AGREEMENT);
    assert_near(near.error, 5e-5, 1e-6);
    assert_true(check(2, (float[]){1, 2, 3, 4.0005F}).wrong);
    assert_string_equal(check(2, (float[]){1, 2.5F, 0, 4}).reason,
                        "y[0].y is 2.5, and First has 2; 2 of 4 values differ");
    assert_true(check(2, (float[]){1, 2, 3, NAN}).wrong);
    assert_true(check(2, (float[]){1, 2, 3, INFINITY}).wrong);
}

static void a_value_near_zero_is_measured_against_its_fellows(void **state)
{
    (void)state;
    load("float", "y=zero[4]");
    check(0, (float[]){1e-9F, 1, 1, 1e30F});
    assert_false(check(1, (float[]){5e-5F, 1, 1, 1e30F}).wrong);
    assert_true(check(2, (float[]){2e-4F, 1, 1, 1e30F}).wrong);
    load("float", "y=zero[4]");
    check(0, (float[]){5, 1e30F, 1e30F, 1e30F});
    assert_true(check(1, (float[]){6, 1e30F, 1e30F, 1e30F}).wrong);
}

static void each_type_has_its_tolerance(void **state)
{
    (void)state;
    load("long", "y=zero[1]");
    check(0, (int64_t[]){INT64_MAX});
    assert_true(check(1, (int64_t[]){INT64_MAX - 1}).wrong);
    load("double", "y=zero[1]");
    check(0, (double[]){1});
    assert_false(check(1, (double[]){1 + 5e-11}).wrong);
    assert_true(check(2, (double[]){1 + 2e-10}).wrong);
    job = kr_test_load("kernel void k(global double *y) { *y = sin((float)*y); }",
                       "y=zero[1]\n--groups 1");
    check(0, (double[]){1});
    assert_false(check(1, (double[]){1 + 1e-7}).wrong);
    load("int", "y=zero[1]\n--tolerance 0.01");
    check(0, (int[]){200});
    assert_false(check(1, (int[]){202}).wrong);
    assert_true(check(2, (int[]){203}).wrong);
}

static void doing_nothing_or_too_much_is_wrong(void **state)
{
    (void)state;
    load("float", "y=1[2]");
    check(0, (float[]){1.00001F, 1});
    assert_contains(check(1, (float[]){1, 1}).reason, "left y as it was");
    assert_contains(job->problem->warnings.items[0], "by less than the tolerance");
    kr_test_write("y.csv", "1.00001\n1\n");
    load("float", "y=1[2]\n--expect y=y.csv");
    assert_contains(check(0, (float[]){1, 1}).reason, "left y as it was");
    load("float", "y=1[2]");
    check(0, (float[]){1, 1});
    assert_contains(job->problem->warnings.items[0], "no buffer changed");
    assert_int_equal(check(1, (float[]){1, 1}).basis, KR_BY_NOTHING);
    assert_true(check(2, (float[]){1, 2}).wrong);
}

static void nan_confirms_nothing(void **state)
{
    (void)state;
    load("float", "y=zero[2]");
    check(0, (float[]){NAN, NAN});
    assert_contains(job->problem->warnings.items[0], "y is all NaN");
    assert_int_equal(check(1, (float[]){-NAN, NAN}).basis, KR_BY_NOTHING);
    assert_true(check(2, (float[]){NAN, 1}).wrong);
    load("float", "y=zero[1]");
    check(0, (float[]){INFINITY});
    assert_int_equal(check(1, (float[]){INFINITY}).basis, KR_BY_NOTHING);
}

static void runs_that_disagree_are_warned_of(void **state)
{
    (void)state;
    load("int", "y=zero[1]");
    check(0, (int[]){1});
    check(1, (int[]){1});
    assert_int_equal(job->problem->warnings.count, 0);
    assert_true(check(1, (int[]){2}).wrong);
    assert_contains(job->problem->warnings.items[0], "two runs of Second disagree");
    assert_false(check(0, (int[]){3}).wrong);
    assert_contains(job->problem->warnings.items[1], "y[0] is 3, and the first run has 1");
    assert_int_equal(check(2, (int[]){4}).basis, KR_BY_NOTHING);
}

static void an_expectation_judges_every_lane(void **state)
{
    (void)state;
    kr_test_write("y.csv", "5\n6\n");
    load("int", "y=zero[2]\n--expect y=y.csv");
    assert_contains(check(0, (int[]){5, 7}).reason, "y[1] is 7, and --expect has 6");
    kr_check right = check(1, (int[]){5, 6});
    assert_false(right.wrong);
    assert_int_equal(right.basis, KR_BY_REFERENCE);
}

static void a_reference_that_cannot_be_kept_passes_to_the_next_lane(void **state)
{
    (void)state;
    load("int", "y=zero[1]");
    job->plan.buffers[0].size_bytes = UINT64_C(1) << 60;
    kr_check first = check(0, (int[]){1});
    assert_true(first.is_unmade && !first.sets_reference);
    assert_contains(first.reason, "the host has too little memory");
    job->plan.buffers[0].size_bytes = sizeof(int);
    assert_true(check(1, (int[]){2}).sets_reference);
    kr_check third = check(2, (int[]){1});
    assert_false(third.is_unmade);
    assert_contains(third.reason, "Second has 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mismatch_has_its_place_and_both_values),
        cmocka_unit_test(a_value_near_zero_is_measured_against_its_fellows),
        cmocka_unit_test(each_type_has_its_tolerance),
        cmocka_unit_test(doing_nothing_or_too_much_is_wrong),
        cmocka_unit_test(nan_confirms_nothing),
        cmocka_unit_test(runs_that_disagree_are_warned_of),
        cmocka_unit_test(an_expectation_judges_every_lane),
        cmocka_unit_test(a_reference_that_cannot_be_kept_passes_to_the_next_lane),
    };
    return cmocka_run_group_tests(tests, NULL, kr_test_unload);
}
