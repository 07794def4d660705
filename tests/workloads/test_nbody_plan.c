/* What the N-body workload plans, and what it refuses. */
#include "workloads/nbody/nbody.h"
#include "workloads/trial.h"

static const kr_envelope gpu = {.group_items = 1024, .local_bytes = 48 * KR_KIB};

static kr_nbody_shape shape_of(const char *line, kr_envelope envelope)
{
    kr_trial *trial = kr_trial_plan(&kr_workload_nbody, line, &envelope);
    kr_nbody_shape shape = {kr_trial_macro(trial, "GROUP"), kr_trial_macro(trial, "BODIES"),
                            kr_trial_macro(trial, "RUN")};
    assert_int_equal(kr_trial_value(trial, "group")->size, shape.group);
    assert_int_equal(kr_trial_value(trial, "group_bodies")->size, shape.bodies);
    assert_int_equal(kr_trial_value(trial, "run")->size, shape.run);
    assert_int_equal(trial->plan.kernels[0].local_size[0], shape.group);
    assert_int_equal(trial->plan.steps[0].groups[0],
                     kr_divide_up(kr_trial_value(trial, "n")->size, shape.bodies));
    assert_int_equal(shape.group % shape.bodies, 0);
    kr_trial_end(trial);
    return shape;
}

static void the_default_size_follows_the_device(void **state)
{
    (void)state;
    kr_trial *trial = kr_trial_plan(&kr_workload_nbody, "", &gpu);
    assert_int_equal(kr_trial_value(trial, "n")->size, 32768);
    assert_near(trial->plan.flops, 20.0 * 32768 * 32768, 0);
    assert_int_equal(trial->plan.repetition, KR_EVOLVING);
    assert_int_equal(kr_plan_period(&trial->plan), 2);
    kr_trial_end(trial);
    trial = kr_trial_plan(&kr_workload_nbody, "", &kr_trial_cpu);
    assert_int_equal(kr_trial_value(trial, "n")->size, 4096);
    kr_trial_end(trial);
}

static void counts_pass_32_bits(void **state)
{
    (void)state;
    kr_trial *trial = kr_trial_plan(&kr_workload_nbody, "n=2Gi precision=double", &gpu);
    assert_int_equal(trial->plan.buffers[KR_NBODY_POSITION].size_bytes, 64 * KR_GIB);
    assert_near(trial->plan.flops, 20 * 0x1p62, 0);
    assert_near(trial->plan.bytes, 5 * 0x1p36, 0);
    kr_trial_end(trial);
}

static void shapes_fit_small_envelopes(void **state)
{
    (void)state;
    for (uint32_t items = 1; items <= 1024; items = items * 3 + 1) {
        for (uint64_t local_bytes = 64; local_bytes <= 64 * KR_KIB; local_bytes *= 4) {
            kr_envelope envelope = {.group_items = items, .local_bytes = local_bytes};
            kr_nbody_shape shape = shape_of("precision=double", envelope);
            assert_in_range(shape.group, 1, items);
            assert_in_range(3 * shape.bodies * (shape.group + 1) * sizeof(double), 1, local_bytes);
        }
    }
}

static void a_small_n_shortens_the_run(void **state)
{
    (void)state;
    assert_int_equal(shape_of("n=1", gpu).run, 1);
    assert_int_equal(shape_of("n=1023 group=256", gpu).run, 2);
    assert_int_equal(shape_of("n=1024 group=256", gpu).run, 4);
}

static void a_cap_on_loops_shrinks_the_bodies_and_then_grows_the_group(void **state)
{
    (void)state;
    kr_envelope capped = {
        .is_cpu = true, .group_items = 1024, .local_bytes = 32 * KR_KIB, .loop_turns = 65535};
    kr_nbody_shape usual = shape_of("", kr_trial_cpu);
    assert_int_equal(shape_of("", capped).bodies, usual.bodies);
    for (uint64_t n = 100000; n < 8000000; n *= 2) {
        char line[32];
        kr_format(line, sizeof line, "n=%llu", (unsigned long long)n);
        kr_nbody_shape shape = shape_of(line, capped);
        assert_in_range(n / shape.group * (shape.bodies + 2), 1, capped.loop_turns);
        assert_true(shape.group == usual.group || shape.bodies == 1);
    }
}

static void given_tunables_are_kept_and_the_others_adapt(void **state)
{
    (void)state;
    kr_nbody_shape shape = shape_of("n=5 group=2 group_bodies=2 run=7", gpu);
    assert_true(shape.group == 2 && shape.bodies == 2 && shape.run == 7);
    assert_int_equal(shape_of("group=100", gpu).group, 100);
    shape = shape_of("group_bodies=31", gpu);
    assert_int_equal(shape.bodies, 31);
    assert_in_range(3 * shape.bodies * (shape.group + 1) * sizeof(float), 1, gpu.local_bytes);
}

static void values_that_do_not_go_together_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"n=9 bodies=examples/solar-system.csv", "leave out n="},
        {"dt=0", "dt must not be 0"},
        {"dt=1e-50", "dt is too small for float: use precision=double"},
        {"dt=1e50", "dt is too large for float"},
        {"softening=1e30", "softening of 1e+30 is too large for float"},
        {"softening=1e200 precision=double", "too large for double: use other units"},
        {"group=100 group_bodies=8", "not a multiple"},
        {"group_bodies=32 run=32", "256 pairs"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        kr_trial_assert_refused(&kr_workload_nbody, cases[i][0], cases[i][1]);
    }
}

static uint64_t is_bare(const char *line)
{
    kr_trial *trial = kr_trial_plan(&kr_workload_nbody, line, &gpu);
    uint64_t bare = kr_trial_macro(trial, "BARE");
    kr_trial_end(trial);
    return bare;
}

static void the_kernel_is_bare_when_a_body_would_overflow_on_itself(void **state)
{
    (void)state;
    assert_false(is_bare(""));
    assert_true(is_bare("softening=0"));
    assert_true(is_bare("softening=1e-13"));
    assert_false(is_bare("softening=1e-13 precision=double"));
    assert_true(is_bare("softening=1e-160 precision=double"));
}

static void data_that_float_cannot_hold_is_refused_and_runs_in_double(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"0 0 0 0 0 0 1e20\n3e20 0 0 0 0 0 1e20\n", "the square of a distance of 3e+20"},
        {"0 0 0 0 0 0 1e40\n1 0 0 0 0 0 1\n", "a total mass of 1e+40"},
        {"1e39 0 0 0 0 0 1\n", "a coordinate of 1e+39"},
        {"0 0 0 1e39 0 0 1\n", "a speed of 1e+39"},
        {"0 0 0 0 0 0 1\n1e14 0 0 0 0 0 1\n", "the pull of a mass of 1 at a distance of 1e+14"},
        {"0 0 0 0 0 0 1e-50\n1 0 0 0 0 0 1e-50\n", "the pull of a mass of 1e-50"},
        {"5 0 0 0 0 0 1\n9 9 9 0 0 0 1\n5 1e-14 0 0 0 0 1\n", "bodies 1 and 3 are 1e-14 apart"},
        {"0 0 0 0 0 0 1e-30\n1e-20 0 0 0 0 0 1e-30\n", "bodies 1 and 2 are 1e-20 apart"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        char line[512];
        kr_format(line, sizeof line, "softening=0 bodies=%s",
                  kr_test_write("far.txt", cases[i][0]));
        kr_trial_assert_refused(&kr_workload_nbody, line, cases[i][1]);
        kr_trial_assert_refused(&kr_workload_nbody, line, "far.txt: ");
        kr_trial_assert_refused(&kr_workload_nbody, line, "use precision=double");
        kr_trial_assert_right(kr_trial_start(&kr_workload_nbody, "%s precision=double", line));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_size_follows_the_device),
        cmocka_unit_test(counts_pass_32_bits),
        cmocka_unit_test(shapes_fit_small_envelopes),
        cmocka_unit_test(a_small_n_shortens_the_run),
        cmocka_unit_test(a_cap_on_loops_shrinks_the_bodies_and_then_grows_the_group),
        cmocka_unit_test(given_tunables_are_kept_and_the_others_adapt),
        cmocka_unit_test(values_that_do_not_go_together_are_refused),
        cmocka_unit_test(the_kernel_is_bare_when_a_body_would_overflow_on_itself),
        cmocka_unit_test(data_that_float_cannot_hold_is_refused_and_runs_in_double),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
