/* The rules of timing, seen from inside the launches of two OpenMP lanes. */
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "planted/planted.h"
#include "race/race.h"
#include "race/sampling.h"
#include "race/survey.h"
#include "race/worker/serve.h"
#include "results/statistics.h"
#include "support/machines.h"
#include "support/testing.h"
#include "workloads/problem.h"

enum {
    LANES = 2,
    CHECKS = 2 * LANES
};

typedef struct {
    kr_results results;
    const kr_race_result *race;
    kr_planted_launch *launches;
    size_t count;
} observed;

static kr_machine machine;

static observed observe(const char *line, double budget_seconds)
{
    const char *log = kr_test_write("log", "");
    setenv("PLANTED_LOG", log, 1);
    const kr_lane_choice choice = {.apis = {OPENMP, OPENMP}, .api_count = LANES};
    const kr_race_options options = {.budget_seconds = budget_seconds, .timeout_seconds = 60};
    observed seen = {0};
    kr_lanes lanes;
    kr_crew *crew;
    kr_problems problems;
    kr_file file;
    kr_error error;
    assert_ok(kr_lanes_choose(&machine, &choice, &machine.arena, &lanes, &error), &error);
    assert_ok(kr_problems_parse_line(kr_planted_workloads[0], line, 1, &problems, &error), &error);
    assert_ok(kr_crew_create(&lanes, &crew, &error), &error);
    assert_ok(kr_race_run(crew, problems.items, &options, &seen.results, &error), &error);
    kr_crew_free(crew);
    kr_problems_free(&problems);
    assert_ok(kr_file_read(log, KR_GIB, &file, &error), &error);
    seen.race = seen.results.races;
    seen.launches = (kr_planted_launch *)file.data;
    seen.count = file.size_bytes / sizeof *seen.launches;
    assert_int_equal(seen.race->comparisons.count, 1);
    return seen;
}

static void forget(observed *seen)
{
    free(seen->launches);
    kr_arena_free(&seen->results.arena);
}

static size_t count_blocks(const kr_lane_result *lane)
{
    return lane->blocks[lane->sample_count - 1] + 1;
}

static size_t count_processes(const observed *seen)
{
    size_t count = 0;
    for (size_t i = 0; i < seen->count; i++) {
        size_t first = 0;
        while (seen->launches[first].process != seen->launches[i].process) {
            first++;
        }
        count += first == i;
    }
    return count;
}

/* The passes of the checks, and of each sample with its lead-in. */
static size_t count_due_passes(const observed *seen)
{
    size_t count = CHECKS;
    for (const kr_lane_result *lane = seen->race->lanes; lane < seen->race->lanes + LANES; lane++) {
        count += lane->sample_count * (lane->sample_passes + kr_lead_in(lane->sample_passes));
    }
    return count;
}

static void while_one_lane_is_timed_the_other_is_paused(void **state)
{
    (void)state;
    observed seen = observe("", 2);
    size_t disturbed = 0;
    for (size_t i = 0; i < seen.count; i++) {
        assert_int_equal(seen.launches[i].rivals, 1);
        disturbed += seen.launches[i].awake_rivals > 0;
    }
    assert_true(seen.count >= count_due_passes(&seen));
    assert_int_equal(disturbed, CHECKS);
    assert_true(count_blocks(seen.race->lanes) >= KR_LEAST_BLOCKS);
    assert_int_equal(count_processes(&seen),
                     LANES * (seen.race->fresh_workers ? count_blocks(seen.race->lanes) : 2));
    forget(&seen);
}

static void a_spent_budget_still_takes_five_blocks_and_says_what_it_saved_on(void **state)
{
    (void)state;
    observed seen = observe("", 1e-6);
    assert_int_equal(count_blocks(seen.race->lanes), KR_LEAST_BLOCKS);
    assert_false(seen.race->fresh_workers);
    assert_contains(seen.race->notes.items[0], "fresh workers");
    forget(&seen);
}

static void a_one_shot_plan_is_restored_before_every_pass(void **state)
{
    (void)state;
    observed seen = observe("repetition=one-shot", 0.1);
    for (size_t i = 0; i < seen.count; i++) {
        assert_true(seen.launches[i].restored);
    }
    assert_true(seen.count >= count_due_passes(&seen));
    forget(&seen);
}

static void an_evolving_plan_is_restored_between_samples(void **state)
{
    (void)state;
    observed seen = observe("repetition=evolving", 0.1);
    size_t restores = 0;
    for (size_t i = 0; i < seen.count; i++) {
        restores += seen.launches[i].restored;
    }
    assert_in_range(restores, CHECKS + LANES * seen.race->lanes[0].sample_count, seen.count - 1);
    forget(&seen);
}

static void on_an_exclusive_device_no_two_lanes_are_open_together(void **state)
{
    (void)state;
    kr_facts *facts = &machine.devices[machine.device_count - 1].facts;
    facts->exclusive = true;
    observed seen = observe("", 0.1);
    facts->exclusive = false;
    for (size_t i = 0; i < seen.count; i++) {
        assert_int_equal(seen.launches[i].rivals, 0);
    }
    assert_true(seen.race->in_turn);
    assert_contains(seen.race->notes.items[0], "one at a time");
    assert_int_equal(count_processes(&seen), LANES * KR_LEAST_BLOCKS);
    forget(&seen);
}

int main(int argument_count, char **arguments)
{
    kr_error error;
    if (kr_serve_if_worker(argument_count, arguments, kr_planted_workloads)) {
        return 0;
    }
    if (kr_survey(60, &machine, &error) != KR_OK) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(while_one_lane_is_timed_the_other_is_paused),
        cmocka_unit_test(a_spent_budget_still_takes_five_blocks_and_says_what_it_saved_on),
        cmocka_unit_test(a_one_shot_plan_is_restored_before_every_pass),
        cmocka_unit_test(an_evolving_plan_is_restored_between_samples),
        cmocka_unit_test(on_an_exclusive_device_no_two_lanes_are_open_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
