/* The races of one lane's search, and what they cost. */
#include <math.h>

#include "base/clock.h"
#include "race/worker/worker.h"
#include "results/speeds.h"
#include "tune/parts.h"

static bool lost_a_worker(const kr_race_result *race)
{
    bool lost = false;
    for (const kr_lane_result *lane = race->lanes; lane < race->lanes + race->lane_count; lane++) {
        lost |= lane->status == KR_LANE_CRASHED && kr_worker_was_killed(lane->reason);
    }
    return lost;
}

/* A limit on processes, or others on the card, can leave less room than the memory promised. */
static bool ran_out_of_room(kr_hunt *hunt, const kr_race_result *race)
{
    size_t opened = 0;
    bool any_was_open = false;
    const char *reason = NULL;
    for (const kr_lane_result *lane = race->lanes; lane < race->lanes + race->lane_count; lane++) {
        opened += !lane->failed_to_open;
        any_was_open |= !lane->failed_to_open || lane->was_built;
        reason = lane->failed_to_open ? lane->reason : reason;
    }
    if (!reason || !any_was_open || race->in_turn) {
        return false;
    }
    hunt->room = kr_min(hunt->room, kr_max(opened, 1));
    hunt->width = kr_min(hunt->width, hunt->room);
    kr_notes_add(&hunt->tuner->problem->warnings, "the search on %s went on with fewer workers: %s",
                 kr_lane_title(hunt->lane), reason);
    return true;
}

kr_status kr_hunt_race(kr_hunt *hunt, const kr_recipe *recipes, size_t count, kr_pace pace,
                       double budget_seconds, kr_results *scratch, kr_error *error)
{
    const kr_race_options *outer = hunt->tuner->options;
    kr_race_options options = {
        .pace = pace,
        .mode = outer->mode == KR_MODE_STOCK ? KR_MODE_STOCK : KR_MODE_TUNED,
        .budget_seconds = budget_seconds,
        .timeout_seconds = pace == KR_PACE_TRIAL ? hunt->timeout_seconds : outer->timeout_seconds,
        .recipes = recipes,
        .recipe_count = count,
        .leading_seconds = pace == KR_PACE_TRIAL ? hunt->leading_seconds : 0,
        .is_in_turn = count > hunt->room,
    };
    if (outer->progress) {
        double spent_seconds = kr_clock_seconds() - hunt->start_seconds;
        outer->progress(outer->watcher, fmin(1, spent_seconds / hunt->tuning->budget_seconds),
                        kr_arena_format(&hunt->arena, "tuning %s, %zu tried",
                                        kr_lane_title(hunt->lane), hunt->tuning->trial_count));
    }
    kr_problem *problem = hunt->tuner->problem;
    KR_TRY(kr_race_run_aside(hunt->crew, problem, &options, scratch, error));

    /* Or the cache would hold these mishaps against the candidates for good. */
    if (lost_a_worker(scratch->races)) {
        kr_notes_add(&problem->warnings,
                     "a worker of %s was killed in its search, so a trial was repeated",
                     kr_lane_title(hunt->lane));
    } else if (ran_out_of_room(hunt, scratch->races)) {
        options.is_in_turn = true;
    } else {
        return KR_OK;
    }
    kr_arena_free(&scratch->arena);
    *scratch = (kr_results){0};
    return kr_race_run_aside(hunt->crew, problem, &options, scratch, error);
}

kr_status kr_hunt_try(kr_hunt *hunt, const kr_recipe *recipes, size_t count, kr_results *scratch,
                      kr_error *error)
{
    const kr_crew_waits before = kr_crew_waited(hunt->crew);
    double start_seconds = kr_clock_seconds();
    KR_TRY(kr_hunt_race(hunt, recipes, count, KR_PACE_TRIAL, 1, scratch, error));
    const kr_crew_waits after = kr_crew_waited(hunt->crew);
    const kr_race_result *race = scratch->races;
    double build_seconds = after.building_seconds - before.building_seconds;
    double opening_seconds = after.opening_seconds - before.opening_seconds;
    double seconds = kr_clock_seconds() - start_seconds - opening_seconds - build_seconds;
    double late_seconds = 0;
    double pass_seconds = 0;
    for (const kr_lane_result *lane = race->lanes; lane < race->lanes + count; lane++) {
        late_seconds += fmax(0, lane->first_seconds - lane->seconds);
        if (lane->seconds > 0 && (pass_seconds == 0 || lane->seconds < pass_seconds)) {
            pass_seconds = lane->seconds;
        }
    }
    hunt->outlay =
        (kr_outlay){opening_seconds / (double)count, build_seconds, seconds / (double)count,
                    fmax(0, seconds - late_seconds) / (double)count, pass_seconds};
    return KR_OK;
}

double kr_cost_of(const kr_race_result *race, size_t lane)
{
    const kr_lane_result *result = &race->lanes[lane];
    return result->status == KR_LANE_OK && result->checked != KR_BY_NOTHING
               ? result->seconds / fmax(1, kr_work_multiple(race, result))
               : 0;
}
