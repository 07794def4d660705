#include "support/testing.h"
#include "tune/parts.h"

/* Of its 20 s, 0.6 are spare and the finals take 3.4: 2 of sampling, and 14 trials. So the trials
 * end at 16 s, and a whole batch takes 3.1. */
static kr_schedule after(double spent_seconds)
{
    const kr_outlay outlay = {0.2, 1.5, 0.1, 0.1, 0.003};
    return (kr_schedule){20, spent_seconds, 16, outlay, outlay, outlay, .rival_count = 4};
}

static size_t count(kr_schedule schedule)
{
    return kr_affordable_trials(&schedule);
}

static void the_last_batch_is_cut_to_fit(void **state)
{
    (void)state;
    assert_int_equal(count(after(5)), 16);
    assert_int_equal(count(after(13.45)), 10);
    assert_int_equal(count(after(14.05)), 4);
    assert_int_equal(count(after(14.15)), 0);
    assert_int_equal(count(after(30)), 0);
}

static void each_cost_of_the_finals_is_kept_back(void **state)
{
    (void)state;
    kr_schedule builds = after(13.45 - 2 * 1.5 - 0.2);
    builds.building_races = 2;
    assert_int_equal(count(builds), 10);

    kr_schedule in_turn = after(13.45 - 20 * 0.2 + 6 * 0.1);
    in_turn.is_in_turn = true;
    in_turn.rival_count = 1;
    assert_int_equal(count(in_turn), 10);

    kr_schedule long_passes = after(13.45 + 3.4 - 7 * (0.1 + 17 * 0.05));
    long_passes.usual.pass_seconds = long_passes.batch.pass_seconds = 0.05;
    assert_int_equal(count(long_passes), 10);
}

static size_t count_building_races(kr_adapter adapter, kr_change change)
{
    const kr_lane lane = {.api = adapter.api, .adapter = &adapter};
    const kr_hunt hunt = {.lane = &lane, .room = 16, .changes = {change}, .change_count = 1};
    kr_schedule schedule = {0};
    kr_foresee_finals(&hunt, &schedule);
    return schedule.building_races;
}

static void time_for_builds_follows_the_driver_and_not_the_api(void **state)
{
    (void)state;
    const kr_change replay = {{.is_recorded = true}, .is_promising = true};
    const kr_change variant = {{.is_native = true}, .is_promising = true};
    for (size_t api = 0; api < kr_api_count; api++) {
        assert_int_equal(count_building_races((kr_adapter){.api = api}, replay), 0);
        assert_int_equal(count_building_races((kr_adapter){.api = api}, variant), 1);
        assert_int_equal(
            count_building_races((kr_adapter){.api = api, .repeats_builds = true}, replay), 2);
    }
}

static void trials_get_half_however_long_the_finals(void **state)
{
    (void)state;
    kr_schedule schedule = after(7.45);
    schedule.usual.pass_seconds = 1;
    assert_int_equal(count(schedule), 10);
}

static void one_bad_candidate_does_not_end_the_search(void **state)
{
    (void)state;
    kr_schedule schedule = after(9);
    schedule.earlier.build_seconds = 0.5;
    schedule.batch.build_seconds = 7;
    assert_int_equal(count(schedule), 16);
    schedule.earlier = schedule.batch;
    assert_int_equal(count(schedule), 0);

    schedule = after(5);
    schedule.batch.each_seconds = schedule.batch.again_seconds = 1;
    assert_int_equal(count(schedule), 16);

    /* As gemm went on an H200, where two shapes of the second batch spilled. */
    schedule = after(11.5);
    schedule.batch_count = 2;
    schedule.batch = (kr_outlay){0, 3.1, 0.13, 0.11, 0.003};
    assert_int_equal(count(schedule), 16);

    /* None was built. */
    schedule.batch = (kr_outlay){.each_seconds = -1e-12};
    assert_int_equal(count(schedule), 16);
}

static void only_a_large_budget_shortens_the_play_off(void **state)
{
    (void)state;
    assert_near(kr_play_off_seconds(4), kr_challenge_seconds(4), 1e-9);
    assert_near(kr_play_off_seconds(10), 0.5, 1e-9);
    assert_near(kr_play_off_seconds(100), kr_challenge_seconds(100) / 3, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_batch_is_cut_to_fit),
        cmocka_unit_test(each_cost_of_the_finals_is_kept_back),
        cmocka_unit_test(time_for_builds_follows_the_driver_and_not_the_api),
        cmocka_unit_test(trials_get_half_however_long_the_finals),
        cmocka_unit_test(one_bad_candidate_does_not_end_the_search),
        cmocka_unit_test(only_a_large_budget_shortens_the_play_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
