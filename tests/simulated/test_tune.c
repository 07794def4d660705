/* `tune` finds the best that is planted in a simulated NVIDIA machine, and nothing false. */
#include <stdlib.h>

#include "base/text.h"
#include "simulated/simulation.h"

/* The noise is up to 0.2%, and a launch and a wait add 0.3% to the 5 ms of a trial's sample. */
static void assert_seconds(json_t *holder, const char *path, double planted_seconds)
{
    assert_near(kr_json_number(holder, path), planted_seconds, 0.005 * planted_seconds);
}

static json_t *trial_of(json_t *lane, double unroll)
{
    json_t *trials = kr_json_at(lane, "tuning/trials");
    for (size_t i = 0; i < json_array_size(trials); i++) {
        if (kr_json_number(json_array_get(trials, i), "config/UNROLL") == unroll) {
            return json_array_get(trials, i);
        }
    }
    fail_msg("UNROLL=%g was not tried", unroll);
    return NULL;
}

static void each_lane_finds_its_own_best_in_a_large_space(void **state)
{
    (void)state;
    const size_t combinations = 6 * 8 * 8;
    kr_simulated run = kr_simulate(
        "runtime=cuda: best items 64; runtime=cuda: best unroll 8; runtime=cuda: best stages 3;"
        "runtime=opencl: best items 512; runtime=opencl: best unroll 2;"
        "runtime=opencl: best stages 6",
        "tune " KERNEL_JOB BOTH " --local GROUP --tune GROUP=32,64,128,256,512,1024"
        " --tune UNROLL=1,2,3,4,6,8,12,16 --tune STAGES=1,2,3,4,5,6,7,8 --tune-budget 4");
    assert_contains(run.words, "CUDA: GROUP=64 UNROLL=8 STAGES=3: ");
    assert_contains(run.words, "OpenCL: GROUP=512 UNROLL=2 STAGES=6: ");
    for (size_t i = 0; i < 2; i++) {
        json_t *lane = json_array_get(kr_json_at(run.race, "lanes"), i);
        assert_seconds(lane, "seconds", 1e-3);
        assert_true(json_is_false(kr_json_at(lane, "tuning/exhaustive")));
        assert_true(json_array_size(kr_json_at(lane, "tuning/trials")) < combinations / 5);
        assert_true(kr_json_number(lane, "tuning/spent_seconds") <= 4);
    }
}

static void a_finalist_is_not_compiled_again(void **state)
{
    (void)state;
    kr_simulated run =
        kr_simulate("unroll=2: time 0.5; unroll=2: compile 4",
                    "tune " KERNEL_JOB " --api cuda --tune UNROLL=1,2 --math precise");
    json_t *lane = kr_json_at(run.race, "lanes/0");
    assert_int_equal(kr_json_number(lane, "tuning/winner/UNROLL"), 2);
    assert_in_range(kr_json_number(lane, "tuning/spent_seconds"), 4, 7);

    /* The race that is reported builds for itself. */
    assert_true(kr_json_number(lane, "build_seconds") > 4);
}

/* Workers open once, only other math is compiled for the finals, and long passes make those long,
 * as does a card with room for one lane.
 */
static void a_search_fills_its_budget_and_keeps_to_it(void **state)
{
    (void)state;
    const char *const plants[] = {
        "unroll=2: time 0.9; card: opens 1.4; kernel=work: compile 0.3",
        "unroll=2: time 0.9; kernel=work: compile 0.6; div.rn.f32: time 1.1",
        "unroll=2: time 0.9; kernel=work: time 60",
        "unroll=2: time 0.9; kernel=work: time 10; card: MiB 1; card: opens 0.3",
    };
    for (size_t i = 0; i < KR_COUNT(plants); i++) {
        kr_simulated run = kr_simulate(
            plants[i], "tune " KERNEL_JOB " --api cuda --local GROUP --tune GROUP=32,64,128,256"
                       " --tune UNROLL=1,2,3,4,6,8,12,16 --tune STAGES=1,2,3,4");
        assert_near(kr_json_number(run.race, "lanes/0/tuning/spent_seconds"), 18.5, 1.5);
    }
}

static void math_that_helps_only_the_leader_wins_in_a_small_space(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate("unroll=2: time 0.6; unroll=2 div.rn.f32: time 1.5",
                                   "tune " KERNEL_JOB " --api cuda --tune UNROLL=1,2,3");
    assert_contains(run.words, "CUDA: UNROLL=2, fast math: 1.67 ");
}

/* In a large space, too little saving for the trials is enough for the finals. */
static void math_that_saves_a_little_wins_in_the_finals(void **state)
{
    (void)state;
    kr_simulated run =
        kr_simulate("div.rn.f32: time 1.02",
                    "tune " KERNEL_JOB " --api cuda"
                    " --tune UNROLL=1,2,3,4,6,8,12,16 --tune STAGES=1,2,3,4 --tune-budget 1");
    assert_true(json_is_false(kr_json_at(run.race, "lanes/0/tuning/exhaustive")));
    assert_contains(run.words, "fast math: 1.02 ");
}

static void a_worker_that_cannot_open_costs_no_candidate(void **state)
{
    (void)state;
    const char *const plants[] = {"kernel=work: best unroll 16; card: contexts 1",
                                  "kernel=work: best unroll 16; card: contexts 3"};
    for (size_t i = 0; i < KR_COUNT(plants); i++) {
        kr_simulated run =
            kr_simulate(plants[i], "tune " KERNEL_JOB " --api cuda --tune UNROLL=1,2,3,4,8,16");
        assert_contains(run.words, "CUDA: UNROLL=16: 1.40 ");
        assert_contains(run.words, ": 6 passed");
        assert_contains(run.words, "the search on CUDA went on with fewer workers: while opening");
    }
}

static void a_quick_candidate_that_fails_never_wins(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate(
        "kernel=work: best unroll 16; unroll=4: wrong; unroll=8: crash; unroll=16: reject",
        "tune " KERNEL_JOB BOTH " --tune UNROLL=1,2,4,8,16");
    for (size_t i = 0; i < 2; i++) {
        json_t *lane = json_array_get(kr_json_at(run.race, "lanes"), i);
        assert_int_equal(kr_json_number(lane, "tuning/winner/UNROLL"), 2);
        assert_near(kr_json_number(lane, "tuning/gain"), 1.4 / 1.3, 0.003);
        assert_string_equal(kr_json_text(trial_of(lane, 4), "outcome"), "wrong");
        assert_string_equal(kr_json_text(trial_of(lane, 8), "outcome"), "failed");
        assert_string_equal(kr_json_text(trial_of(lane, 16), "outcome"), "unbuilt");
    }
    assert_contains(run.words, "2 passed, 1 unbuilt, 1 failed, 1 wrong");
}

/* A candidate is built for its trial, for the race of the leaders, and then to meet the default. */
static void luck_does_not_win(void **state)
{
    (void)state;
    const char *const plants[] = {"unroll=2 first=1: time 0.5", "unroll=2 first=2: time 0.5"};
    for (size_t i = 0; i < KR_COUNT(plants); i++) {
        kr_simulated run =
            kr_simulate(plants[i], "tune " KERNEL_JOB " --api cuda --tune UNROLL=1,2");
        json_t *lane = kr_json_at(run.race, "lanes/0");
        assert_seconds(trial_of(lane, 2), "seconds", 0.5e-3);
        assert_true(json_is_null(kr_json_at(lane, "tuning/winner")));
        assert_true(json_is_null(kr_json_at(lane, "tuning/gain")));
        assert_seconds(lane, "seconds", 1e-3);
        assert_contains(run.words, "CUDA: the default shape UNROLL=1: nothing surely beat it");
    }
}

/* The search's first worker follows the one that found the reference, and gets the first leader. */
static void a_lucky_worker_makes_no_winner(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate(
        "card: favours 2", "tune " KERNEL_JOB " --api cuda --tune UNROLL=1,2 --tune-budget 2");
    json_t *lane = kr_json_at(run.race, "lanes/0");
    assert_seconds(trial_of(lane, 1), "seconds", 0.9e-3);
    assert_true(json_is_null(kr_json_at(lane, "tuning/winner")));
}

static void luck_is_not_reported(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate("unroll=2: time 0.8; unroll=2 first=2: time 0.5",
                                   "tune " KERNEL_JOB " --api cuda --tune UNROLL=1,2");
    json_t *lane = kr_json_at(run.race, "lanes/0");
    assert_seconds(trial_of(lane, 2), "seconds", 0.4e-3);
    assert_seconds(lane, "seconds", 0.8e-3);
    assert_contains(run.words, "CUDA: UNROLL=2: 1.25 ");
}

static void a_candidate_far_behind_is_timed_only_briefly(void **state)
{
    (void)state;
    const char *path = kr_test_path("search.json");
    kr_simulated run =
        kr_simulate("unroll=2: time 1.2; unroll=4: time 1.5",
                    "tune " KERNEL_JOB " --api cuda --tune UNROLL=1,2,4 --t4 %s", path);
    assert_near(kr_json_number(trial_of(kr_json_at(run.race, "lanes/0"), 4), "seconds"), 1.5e-3,
                2e-5);
    json_t *trials = kr_json_at(kr_json_load(path), "results");
    assert_int_equal(json_array_size(trials), 3);
    for (size_t i = 0; i < json_array_size(trials); i++) {
        json_t *trial = json_array_get(trials, i);
        assert_int_equal(json_array_size(kr_json_at(trial, "times/runtimes")),
                         kr_json_number(trial, "configuration/UNROLL") == 4 ? 1 : 3);
    }
}

static void replay_is_chosen_only_where_it_pays(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate("kernel=work: time 0.001", "tune " CHAIN_JOB BOTH);
    assert_string_equal(kr_json_text(run.race, "lanes/0/submission"), "recorded");
    assert_string_equal(kr_json_text(run.race, "lanes/1/submission"), "issued");
    assert_seconds(run.race, "lanes/0/seconds", 10e-6);
    assert_seconds(run.race, "lanes/1/seconds", 40e-6);
    assert_contains(run.words, "CUDA: the default shape, replayed: 4.00 ");

    run = kr_simulate("", "tune " CHAIN_JOB " --api cuda");
    assert_string_equal(kr_json_text(run.race, "lanes/0/submission"), "issued");
}

static void all_modes_stand_side_by_side(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate("div.rn.f32: time 1.4; runtime=opencl: best items 32",
                                   "run " KERNEL_JOB " --mode all" BOTH);
    assert_contains(run.words, "CUDA OpenCL stock 1.40 1.30 matched 1.40 1.82 tuned 1.00 1.00");
    assert_contains(run.words, "OpenCL: local=32, fast math: 1.82 ");
}

/* The tests above rest on this. */
static void the_machine_repeats_itself(void **state)
{
    (void)state;
    char *samples[2];
    for (size_t i = 0; i < KR_COUNT(samples); i++) {
        kr_simulated run = kr_simulate("kernel=work: best items 64", "tune " KERNEL_JOB BOTH);
        samples[i] = json_dumps(kr_json_at(run.race, "lanes/1/samples"), 0);
    }
    assert_string_equal(samples[0], samples[1]);
    free(samples[0]);
    free(samples[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_lane_finds_its_own_best_in_a_large_space),
        cmocka_unit_test(a_finalist_is_not_compiled_again),
        cmocka_unit_test(a_search_fills_its_budget_and_keeps_to_it),
        cmocka_unit_test(math_that_helps_only_the_leader_wins_in_a_small_space),
        cmocka_unit_test(math_that_saves_a_little_wins_in_the_finals),
        cmocka_unit_test(a_worker_that_cannot_open_costs_no_candidate),
        cmocka_unit_test(a_quick_candidate_that_fails_never_wins),
        cmocka_unit_test(luck_does_not_win),
        cmocka_unit_test(a_lucky_worker_makes_no_winner),
        cmocka_unit_test(luck_is_not_reported),
        cmocka_unit_test(a_candidate_far_behind_is_timed_only_briefly),
        cmocka_unit_test(replay_is_chosen_only_where_it_pays),
        cmocka_unit_test(all_modes_stand_side_by_side),
        cmocka_unit_test(the_machine_repeats_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
