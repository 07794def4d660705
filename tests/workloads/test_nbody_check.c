/* The N-body check passes right results and catches planted faults. */
#include <math.h>

#include "base/random.h"
#include "workloads/nbody/nbody.h"
#include "workloads/trial.h"

static const char *const precisions[] = {"float", "double"};

static void assert_file_right(const char *path, const char *more)
{
    char line[512];
    kr_format(line, sizeof line, "bodies=%s precision=float,double %s", path, more);
    kr_trial_assert_cases_right(&kr_workload_nbody, line);
}

static void awkward_bodies_are_right(void **state)
{
    (void)state;
    static const char *const files[] = {
        "0 0 0 0 0 0 0\n",
        "1 2 3 0 0 0 1\n1 2 3 0 0 0 2\n",                    /* in one place */
        "1 2 3 0 0 0 1\n1 2 3 0 0 0 2\n4 2 3 0 1 0 1\n",     /* and one apart */
        "0 0 0 1 0 0 0\n1 0 0 0 1 0 0\n",                    /* no mass at all */
        "0 0 0 0 0 0 1\n1 0 6e-17 0 1 1e-42 1e-41\n",        /* denormal in float */
        "0 0 0 0 0 0 1\n1e3 0 0 0 0 0 1e-33\n",              /* one pull is denormal */
        "-1 0 0 0 0 0 1\n0 0 0 0 0 0 1\n1 0 0 0 0 0 1\n",    /* the pulls cancel */
        "0 0 0 0 0 0 1.3e20\n4.5e12 0 0 0 5400 0 6.8e15\n",  /* metres and seconds */
        "0 0 0 0 0 0 2e30\n1.5e11 0 0 0 29800 0 5.97e24\n",  /* kilograms */
        "1e6 1e6 0 0 0 0 1\n1000000.125 1e6 0 0 0 0 1e-9\n", /* close, far from the origin */
    };
    for (size_t i = 0; i < KR_COUNT(files); i++) {
        assert_file_right(kr_test_write("awkward.txt", files[i]),
                          "softening=0,1e-30,1e-13,1e-6,0.01,100 dt=0.01,-3");
    }
    assert_file_right("examples/solar-system.csv", "softening=0,0.01");
}

/* Equal terms round the same way each time, so their errors do not cancel. */
static void a_crowd_in_one_place_is_right(void **state)
{
    (void)state;
    kr_text text = {0};
    for (size_t i = 0; i < 600; i++) {
        kr_text_format(&text, "%g 0.3 0 0 0 0 0.1\n", i % 20 == 0 ? 1 + 0.37 * (double)i : 0);
    }
    assert_file_right(kr_test_write("crowd.txt", kr_text_string(&text)), "softening=0");
    kr_text_free(&text);
}

static double draw_scale(kr_random *random, double decades)
{
    return pow(10, decades * (2 * kr_random_unit(random) - 1));
}

static void whatever_is_accepted_is_right(void **state)
{
    (void)state;
    kr_random random = kr_random_start(1, 0);
    size_t accepted = 0;
    for (size_t round = 0; round < 400; round++) {
        double decades = round % 2 ? 160 : 20;
        double length = draw_scale(&random, decades);
        double mass = draw_scale(&random, 1.9 * decades);
        kr_text text = {0};
        for (size_t body = 0; body < 5; body++) {
            for (size_t column = 0; column < KR_BODY_MASS; column++) {
                kr_text_format(&text, "%e ", length * draw_scale(&random, 3));
            }
            kr_text_format(&text, "%e\n", mass * draw_scale(&random, 4));
        }
        char line[512];
        kr_format(line, sizeof line, "bodies=%s precision=%s dt=%e softening=%e",
                  kr_test_write("drawn.txt", kr_text_string(&text)), precisions[round % 2],
                  draw_scale(&random, 6), length * draw_scale(&random, 12) * 1e-9);
        kr_text_free(&text);
        kr_problems problems;
        kr_error error;
        if (kr_problems_parse_line(&kr_workload_nbody, line, 1, &problems, &error) == KR_OK) {
            kr_trial_assert_cases_right(&kr_workload_nbody, line);
            accepted++;
        }
        kr_problems_free(&problems);
    }
    assert_in_range(accepted, 100, 300);
}

static void precise_math_is_right_and_closer(void **state)
{
    (void)state;
    for (size_t i = 0; i < 4; i++) {
        kr_trial *trial = kr_trial_start(&kr_workload_nbody, "n=5 precision=%s softening=%s",
                                         precisions[i % 2], i < 2 ? "0" : "0.01");
        trial->math = KR_MATH_PRECISE;
        kr_trial_run(trial, 1);
        assert_near(kr_trial_check(trial).error, 0, i % 2 ? 8 * 0x1p-53 : 8 * 0x1p-24);
        kr_trial_assert_right(trial);
    }
}

static bool is_double(const kr_trial *trial)
{
    return kr_trial_macro(trial, "DOUBLE");
}

static void change(kr_trial *trial, void *array, uint64_t index, double factor)
{
    kr_real_put(array, index, is_double(trial),
                factor * kr_real_at(array, index, is_double(trial)));
}

/* A kernel that takes one mass wrongly, and carries the right one along. */
static void run_with_mass(kr_trial *trial, uint64_t body, double factor)
{
    void *positions = trial->inputs[KR_NBODY_POSITION];
    double mass = kr_real_at(positions, 4 * body + 3, is_double(trial));
    change(trial, positions, 4 * body + 3, factor);
    kr_trial_run(trial, 1);
    kr_real_put(positions, 4 * body + 3, is_double(trial), mass);
    kr_real_put(trial->outputs[KR_NBODY_POSITION], 4 * body + 3, is_double(trial), mass);
}

static void a_wrong_or_missing_mass_is_caught(void **state)
{
    (void)state;
    for (size_t i = 0; i < KR_COUNT(precisions); i++) {
        kr_trial *trial = kr_trial_start(&kr_workload_nbody, "n=1031 precision=%s", precisions[i]);
        run_with_mass(trial, 1030, 0);
        kr_trial_assert_wrong(trial, "acceleration[");
        run_with_mass(trial, 500, 1.01);
        kr_trial_assert_wrong(trial, "acceleration[");
        run_with_mass(trial, 500, 1);
        assert_false(kr_trial_check(trial).wrong);
        kr_trial_end(trial);
    }
}

/* Gives `body` the step that it would make if `other` did not pull on it. */
static void run_without_pair(kr_trial *trial, uint64_t body, uint64_t other)
{
    const size_t buffers[] = {KR_NBODY_POSITION, KR_NBODY_VELOCITY, KR_NBODY_ACCELERATION};
    double kept[3][3];
    run_with_mass(trial, other, 0);
    for (size_t i = 0; i < 9; i++) {
        kept[i / 3][i % 3] =
            kr_real_at(trial->outputs[buffers[i / 3]], 4 * body + i % 3, is_double(trial));
    }
    kr_trial_run(trial, 1);
    for (size_t i = 0; i < 9; i++) {
        kr_real_put(trial->outputs[buffers[i / 3]], 4 * body + i % 3, is_double(trial),
                    kept[i / 3][i % 3]);
    }
}

static void one_missing_pair_is_caught(void **state)
{
    (void)state;
    kr_trial *trial = kr_trial_start(&kr_workload_nbody, "n=1031");
    for (uint64_t other = 0; other < 1030; other += 103) {
        run_without_pair(trial, 1030, other);
        kr_trial_assert_wrong(trial, "acceleration[1030].");
    }
    kr_trial_end(trial);
}

static void double_is_held_to_double(void **state)
{
    (void)state;
    kr_trial *trial = kr_trial_start(&kr_workload_nbody, "n=65 precision=double");
    run_with_mass(trial, 3, 1 + 1e-11);
    kr_trial_assert_wrong(trial, "acceleration[");
    kr_trial_end(trial);
}

static void a_kernel_that_writes_nothing_is_caught(void **state)
{
    (void)state;
    for (int n = 1; n <= 2; n++) {
        kr_trial *trial = kr_trial_start(&kr_workload_nbody, "n=%d", n);
        kr_trial_run(trial, 0);
        kr_trial_assert_wrong(trial, "nan");
        kr_trial_end(trial);
    }
}

static void assert_caught(kr_trial *trial, size_t buffer, uint64_t index, double factor)
{
    float *value = (float *)trial->outputs[buffer] + index;
    float right = *value;
    *value = right == 0 ? 1 : (float)(right * factor);
    char place[32];
    kr_format(place, sizeof place, "[%d].%c", (int)(index / 4), "xyzw"[index % 4]);
    kr_trial_assert_wrong(trial, place);
    *value = right;
}

static void bodies_outside_the_sample_are_checked_too(void **state)
{
    (void)state;
    const size_t buffers[] = {KR_NBODY_POSITION, KR_NBODY_VELOCITY, KR_NBODY_ACCELERATION};
    const double factors[] = {NAN, INFINITY, 0, 1.1};
    kr_trial *trial = kr_trial_start(&kr_workload_nbody, "n=8191");
    kr_trial_run(trial, 1);
    assert_false(kr_trial_check(trial).wrong);
    const kr_nbody *nbody = trial->problem->state;
    assert_in_range(nbody->reference_count, 64, 8191 / 2);
    for (size_t i = 0; i < KR_COUNT(buffers); i++) {
        for (size_t j = 0; j < KR_COUNT(factors); j++) {
            for (uint64_t index = UINT64_C(4) * 4000; index < UINT64_C(4) * 4004; index++) {
                assert_caught(trial, buffers[i], index, factors[j]);
            }
            assert_caught(trial, buffers[i], UINT64_C(4) * 8190 + 2, factors[j]);
        }
    }
    run_without_pair(trial, 8190, 8189);
    kr_trial_assert_wrong(trial, "acceleration[8190].");
    kr_trial_end(trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(awkward_bodies_are_right),
        cmocka_unit_test(a_crowd_in_one_place_is_right),
        cmocka_unit_test(whatever_is_accepted_is_right),
        cmocka_unit_test(precise_math_is_right_and_closer),
        cmocka_unit_test(a_wrong_or_missing_mass_is_caught),
        cmocka_unit_test(one_missing_pair_is_caught),
        cmocka_unit_test(double_is_held_to_double),
        cmocka_unit_test(a_kernel_that_writes_nothing_is_caught),
        cmocka_unit_test(bodies_outside_the_sample_are_checked_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
