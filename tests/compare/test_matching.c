/* What is held against what, and what is said of it. */
#include "compare/runs.h"

/* A run of one race with one lane, CUDA on the card. */
static kr_results *single(const char *workload, const char *params, double seconds)
{
    kr_results *run = kr_test_run();
    kr_test_race(run, workload, params);
    kr_test_lane(run, CARD, CUDA, seconds);
    return run;
}

static void assert_refused(const kr_results *before, const kr_results *after, const char *cause)
{
    kr_changes changes;
    kr_error error;
    assert_int_equal(kr_changes_find(before, after, 0.05, &changes, &error), KR_BAD_INPUT);
    assert_contains(error.message, cause);
    kr_arena_free(&changes.arena);
}

static void assert_differs(const kr_changes *changes, const char *what, const char *before,
                           const char *after)
{
    size_t found = 0;
    for (size_t i = 0; i < changes->difference_count; i++) {
        if (strcmp(changes->differences[i].what, what) == 0) {
            assert_string_equal(changes->differences[i].values[KR_OLD], before);
            assert_string_equal(changes->differences[i].values[KR_NEW], after);
            found++;
        }
    }
    assert_int_equal(found, 1);
}

static void races_match_in_any_order_and_the_rest_are_named(void **state)
{
    (void)state;
    kr_results *before = single("gemm", "m=1 n=2", 1);
    kr_test_race(before, "gemm", "m=2 n=1");
    kr_test_lane(before, CARD, CUDA, 4);
    kr_test_race(before, "gemm", "m=3 n=3");
    kr_test_lane(before, CARD, CUDA, 1);
    kr_results *after = single("gemm", "n=1 m=2", 2);
    kr_test_race(after, "gemm", "n=2 m=1");
    kr_test_lane(after, CARD, CUDA, 1.01);
    kr_test_race(after, "gemm", "m=3 n=3")->mode = KR_MODE_STOCK;
    kr_test_lane(after, CARD, CUDA, 9);

    const kr_changes *changes = kr_test_compare(before, after);
    const kr_fate fates[] = {KR_FATE_STEADY, KR_FATE_FASTER, KR_FATE_ONLY_OLD, KR_FATE_ONLY_NEW};
    assert_int_equal(changes->count, KR_COUNT(fates));
    for (size_t i = 0; i < KR_COUNT(fates); i++) {
        assert_int_equal(changes->items[i].fate, fates[i]);
    }
    assert_near(changes->means->time.ratio, 0.7106, 0.0001);
    assert_int_equal(changes->difference_count, 0);
    assert_int_equal(kr_changes_verdict(changes), KR_FATE_STEADY);
    assert_contains(kr_test_report(changes), "new run:\n  gemm m=3 n=3 (stock), CUDA on Card\n");
    assert_contains(kr_test_report(changes), "1 old lane matched nothing.");
    kr_test_lane(after, CARD, VULKAN, 9);
    assert_contains(kr_test_report(kr_test_compare(before, after)),
                    "(stock), CUDA, Vulkan on Card\n\n");

    after->complete = false;
    assert_int_equal(kr_changes_verdict(kr_test_compare(before, after)), KR_FATE_UNCLEAR);
}

static void twin_cards_are_followed_through_a_new_numbering(void **state)
{
    (void)state;
    kr_results *before = single("gemm", "", 1);
    kr_test_lane(before, TWIN, CUDA, 2);
    kr_results *after = single("gemm", "", 2);
    kr_test_race(after, "gemm", "");
    kr_test_lane(after, TWIN, CUDA, 1);
    kr_test_device(after, CARD)->identity = kr_test_device(before, TWIN)->identity;
    kr_test_device(after, TWIN)->identity = kr_test_device(before, CARD)->identity;
    assert_int_equal(kr_test_compare(before, after)->counts[KR_FATE_STEADY], 2);
}

static void another_card_stands_in_but_a_cpu_does_not(void **state)
{
    (void)state;
    kr_results *runs[3];
    const size_t devices[] = {CARD, INTEGRATED, CPU};
    for (size_t i = 0; i < KR_COUNT(runs); i++) {
        runs[i] = kr_test_run();
        kr_test_race(runs[i], "gemm", "n=4");
        kr_test_lane(runs[i], devices[i], devices[i] == CPU ? OPENCL : VULKAN, (double)i + 1);
    }
    const kr_changes *changes = kr_test_compare(runs[0], runs[1]);
    assert_int_equal(changes->items->fate, KR_FATE_SLOWER);
    assert_differs(changes, "device", "Card", "Integrated");
    kr_test_lane(runs[0], CARD, OPENCL, 1);
    assert_refused(runs[0], runs[2], "no lane in common");
}

static void two_drivers_of_one_api_are_kept_apart_through_an_update(void **state)
{
    (void)state;
    const char *const drivers[KR_AGES][2] = {{"PoCL 3.1", "Intel 2023"},
                                             {"Intel 2024.1", "PoCL 5.0"}};
    kr_results *runs[KR_AGES];
    static kr_adapter adapters[KR_AGES][2];
    for (kr_age age = KR_OLD; age < KR_AGES; age++) {
        runs[age] = kr_test_run();
        kr_test_race(runs[age], "gemm", "");
        for (size_t i = 0; i < 2; i++) {
            kr_format(adapters[age][i].driver, sizeof adapters[age][i].driver, "%s",
                      drivers[age][i]);
            kr_test_lane(runs[age], CPU, OPENCL, drivers[age][i][0] == 'P' ? 1 : 3)->lane.adapter =
                &adapters[age][i];
        }
    }
    const kr_changes *changes = kr_test_compare(runs[KR_OLD], runs[KR_NEW]);
    assert_int_equal(changes->count, 2);
    assert_near(changes->items[0].time.ratio, 1, 1e-9);
}

static void a_library_is_held_against_itself(void **state)
{
    (void)state;
    static const kr_vendor_library library = {.name = "cuBLAS"};
    kr_results *runs[] = {single("gemm", "", 2), single("gemm", "", 2)};
    for (kr_age age = KR_OLD; age < KR_AGES; age++) {
        kr_lane_result *lane = kr_test_lane(runs[age], CARD, CUDA, age == KR_OLD ? 1 : 2);
        lane->lane.library = &library;
        kr_format(lane->report.library_version, sizeof lane->report.library_version, "1%u",
                  age + 2);
    }
    const kr_changes *changes = kr_test_compare(runs[KR_OLD], runs[KR_NEW]);
    assert_int_equal(changes->items[0].fate, KR_FATE_STEADY);
    assert_int_equal(changes->items[1].fate, KR_FATE_SLOWER);
    assert_differs(changes, "Card: cuBLAS", "12", "13");
}

static void a_job_is_followed_when_it_is_moved_or_renamed(void **state)
{
    (void)state;
    const kr_results *before = single("old/blur.cu:blur", "n=8 x=@old/in.npy h=n/2", 1);
    const kr_changes *changes =
        kr_test_compare(before, single("/new/blur.cu:blur", "n=8 x=@/new/in.npy h=n/2", 2));
    assert_int_equal(changes->items->fate, KR_FATE_SLOWER);
    assert_differs(changes, "job", "old/blur.cu:blur", "/new/blur.cu:blur");
    changes = kr_test_compare(before, single("blur2.cl", "n=8 x=@in.npy h=n/2", 1));
    assert_int_equal(changes->items->fate, KR_FATE_STEADY);

    assert_refused(before, single("old/blur.cu:blur", "n=8 x=@old/other.npy h=n/2", 1), "no lane");
    assert_refused(before, single("old/blur.cu:blur", "n=8 x=@old/in.npy h=4*n/2", 1), "no lane");
    assert_refused(single("scan", "n=8", 1), single("reduce", "n=8", 1), "starts with reduce n=8");
}

static void a_changed_tunable_is_compared_but_not_within_a_sweep(void **state)
{
    (void)state;
    kr_results *before = single("nbody", "n=8", 1);
    kr_test_give(before, "group", "64");
    kr_results *after = single("nbody", "n=8", 3);
    kr_test_give(after, "group", "256");
    assert_differs(kr_test_compare(before, after), "nbody: group", "64", "256");

    kr_results *runs[] = {before, after};
    for (size_t i = 0; i < KR_COUNT(runs); i++) {
        kr_test_race(runs[i], "nbody", "n=8");
        kr_test_lane(runs[i], CARD, CUDA, 2);
        kr_test_give(runs[i], "group", "128");
    }
    const kr_changes *changes = kr_test_compare(before, after);
    assert_int_equal(changes->items[0].fate, KR_FATE_ONLY_OLD);
    assert_int_equal(changes->items[1].fate, KR_FATE_STEADY);
}

static void a_new_default_matches_only_with_the_same_work(void **state)
{
    (void)state;
    kr_results *before = single("gemm", "n=8", 1);
    kr_results *after = single("gemm", "n=8 layout=rows", 1);
    before->races->flops = after->races->flops = 1024;
    assert_differs(kr_test_compare(before, after), "gemm: layout", "not set", "rows");
    after->races->flops = 2048;
    assert_refused(before, after, "no lane in common");
    after->races->flops = 1024;
    after->races->params.items[1].given = true;
    assert_refused(before, after, "no lane in common");
}

static void a_lane_that_no_longer_passes_outweighs_any_gain(void **state)
{
    (void)state;
    kr_results *before = single("gemm", "", 1);
    kr_test_lane(before, CARD, OPENCL, 1);
    kr_results *after = single("gemm", "", 0.1);
    kr_lane_result *lane = kr_test_lane(after, CARD, OPENCL, 0);
    lane->reason = "\033[2Jbad\nmore";
    for (lane->status = KR_LANE_WRONG; lane->status <= KR_LANE_ERROR; lane->status++) {
        assert_int_equal(kr_changes_verdict(kr_test_compare(before, after)), KR_FATE_BROKEN);
    }
    lane->status = KR_LANE_WRONG;
    assert_contains(kr_test_report(kr_test_compare(before, after)),
                    "gemm, OpenCL on Card: wrong: \\x1B[2Jbad\n");
    assert_int_equal(kr_test_compare(after, before)->items[1].fate, KR_FATE_MENDED);
    assert_int_equal(kr_test_compare(after, after)->items[1].fate, KR_FATE_FAILING);
    assert_int_equal(kr_changes_verdict(kr_test_compare(after, after)), KR_FATE_STEADY);
}

static void a_lane_is_gone_only_if_it_could_not_have_run(void **state)
{
    (void)state;
    kr_results *before = single("gemm", "", 1);
    kr_test_lane(before, CARD, VULKAN, 1);
    kr_test_race(before, "gemm", "n=1");
    kr_test_lane(before, INTEGRATED, VULKAN, 1);
    kr_results *after = single("gemm", "", 1);
    assert_int_equal(kr_test_compare(before, after)->counts[KR_FATE_ONLY_OLD], 2);

    kr_device *card = kr_test_device(after, CARD);
    kr_adapter *vulkan = &card->adapters[card->adapter_count - 1];
    kr_format(vulkan->problem, sizeof vulkan->problem, "too old");
    assert_string_equal(kr_test_compare(before, after)->items[1].reason, "too old");
    card->adapter_count--;
    *kr_test_device(after, INTEGRATED) =
        (kr_device){.id = INTEGRATED, .name = "Other", .kind = KR_DEVICE_ACCELERATOR};
    const kr_changes *changes = kr_test_compare(before, after);
    assert_int_equal(changes->counts[KR_FATE_GONE], 2);
    assert_int_equal(kr_changes_verdict(changes), KR_FATE_BROKEN);
    assert_contains(kr_test_report(changes), "2 lanes that passed no longer do.");
}

static void runs_with_no_times_do_not_pass(void **state)
{
    (void)state;
    assert_refused(single("gemm", "", 1), single("gemm", "", 0), "'verify' takes none");
    assert_refused(single("gemm", "", 1), kr_test_run(), "it has no races");
}

static void a_solver_is_compared_for_each_iteration_too(void **state)
{
    (void)state;
    kr_results *runs[] = {single("cg", "", 1), single("cg", "", 1.5)};
    for (kr_age age = KR_OLD; age < KR_AGES; age++) {
        runs[age]->races->domain = KR_DOMAIN_SPARSE;
        runs[age]->races->is_iterative = true;
        runs[age]->races->lanes->iterations = age == KR_OLD ? 100 : 200;
    }
    const kr_changes *changes = kr_test_compare(runs[KR_OLD], runs[KR_NEW]);
    assert_int_equal(changes->items->fate, KR_FATE_SLOWER);
    assert_near(changes->items->time.ratio, 1.5, 1e-9);
    assert_near(changes->items->equal_work.ratio, 0.75, 1e-9);
    assert_contains(kr_test_report(changes), "0.75 (0.72 to 0.78)  for each one");
}

static void each_difference_is_listed_once(void **state)
{
    (void)state;
    kr_results *runs[] = {single("gemm", "n=1", 1), single("gemm", "n=1", 1)};
    kr_conditions seen[] = {{.least_clock_hertz = 1980e6, .most_celsius = 50, .throttling = "none"},
                            {.least_clock_hertz = 1200e6,
                             .most_celsius = 53,
                             .throttling = "heat",
                             .other_processes = 2,
                             .disturbance = "it was hot"}};
    for (kr_age age = KR_OLD; age < KR_AGES; age++) {
        kr_test_race(runs[age], "gemm", "n=2");
        kr_test_lane(runs[age], CARD, CUDA, 1);
        seen[age].device = kr_test_device(runs[age], CARD);
        for (kr_race_result *race = runs[age]->races; race < runs[age]->races + 2; race++) {
            race->seed = age;
            race->lanes->manner.math = age == KR_OLD ? KR_MATH_FAST : KR_MATH_PRECISE;
            race->conditions = &seen[age];
            race->condition_count = 1;
        }
    }
    runs[KR_NEW]->version = "2.0";
    kr_adapter *cuda = kr_test_device(runs[KR_NEW], CARD)->adapters;
    kr_format(cuda->driver, sizeof cuda->driver, "580");
    kr_facts *facts = &kr_test_device(runs[KR_NEW], CARD)->facts;
    kr_format(facts->kernel_driver, sizeof facts->kernel_driver, "nvidia 580.1");
    runs[KR_OLD]->races->repetition = KR_ONE_SHOT;
    runs[KR_NEW]->races->repetition = KR_REPEATABLE;
    const kr_changes *changes = kr_test_compare(runs[KR_OLD], runs[KR_NEW]);
    assert_differs(changes, "Card: kernel driver", "unknown", "nvidia 580.1");
    assert_differs(changes, "gemm: repetition", "one-shot", "repeatable");
    assert_differs(changes, "kernelrace", "1.0", "2.0");
    assert_differs(changes, "Card: lowest clock", "1980 MHz", "1200 MHz");
    assert_differs(changes, "Card: throttling", "none", "heat");
    assert_differs(changes, "Card: other processes", "0", "2");
    assert_differs(changes, "Card: disturbed", "no", "it was hot");
    assert_differs(changes, "Card: CUDA driver", "Card driver", "580");
    assert_differs(changes, "seed", "0", "1");
    assert_differs(changes, "gemm: math", "fast", "precise");
    assert_int_equal(changes->difference_count, 10);
    assert_int_equal(changes->disturbed_count, 2);
    assert_contains(kr_test_report(changes), "2 lanes were disturbed");
    assert_int_equal(kr_changes_verdict(changes), KR_FATE_UNCLEAR);
}

#define TEST(name) cmocka_unit_test_teardown(name, kr_test_forget_runs)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(races_match_in_any_order_and_the_rest_are_named),
        TEST(twin_cards_are_followed_through_a_new_numbering),
        TEST(another_card_stands_in_but_a_cpu_does_not),
        TEST(two_drivers_of_one_api_are_kept_apart_through_an_update),
        TEST(a_library_is_held_against_itself),
        TEST(a_job_is_followed_when_it_is_moved_or_renamed),
        TEST(a_changed_tunable_is_compared_but_not_within_a_sweep),
        TEST(a_new_default_matches_only_with_the_same_work),
        TEST(a_lane_that_no_longer_passes_outweighs_any_gain),
        TEST(a_lane_is_gone_only_if_it_could_not_have_run),
        TEST(runs_with_no_times_do_not_pass),
        TEST(a_solver_is_compared_for_each_iteration_too),
        TEST(each_difference_is_listed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
