/* A race from its plan to its record. */
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"
#include "race/compare.h"
#include "race/crew.h"
#include "race/fit.h"
#include "race/record.h"
#include "results/summary.h"

kr_manner kr_usual_manner(const kr_problem *problem, const kr_race_options *options)
{
    return (kr_manner){.math = options->mode == KR_MODE_STOCK ? KR_MATH_STOCK
                               : options->math_chosen         ? options->math
                                                              : problem->workload->math};
}

void kr_problem_settle(kr_problem *problem, const kr_lanes *lanes)
{
    if (!problem->is_settled) {
        problem->envelope = kr_envelope_of(lanes, kr_host_free_bytes());
        problem->is_settled = true;
    }
}

kr_status kr_problem_plan(kr_problem *problem, kr_plan *plan, kr_error *error)
{
    memset(plan, 0, sizeof *plan);
    KR_TRY(problem->workload->plan(problem, &problem->envelope, plan, error));
    return kr_plan_validate(plan, error);
}

kr_status kr_race_foresee(const kr_lanes *lanes, const kr_problem *problem,
                          kr_routine_kind *routine, kr_error *error)
{
    kr_problem copy = *problem;
    kr_plan plan;
    kr_problem_settle(&copy, lanes);
    KR_TRY(kr_problem_plan(&copy, &plan, error));
    *routine = plan.routine.kind;
    return KR_OK;
}

static void enter_lanes(kr_race *race, uint64_t free_bytes)
{
    kr_race_result *result = &race->result;
    const kr_course *largest = race->courses.items[0];
    for (size_t i = 0; i < result->lane_count; i++) {
        const kr_lane *lane = &result->lanes[i].lane;
        const kr_course *course = race->courses.of_lane[i];
        kr_error error;
        if (lane->absence) {
            kr_race_retire(race, i, KR_LANE_UNAVAILABLE, lane->absence);
        } else if (kr_apis[lane->api].runs_host_code && !race->problem->workload->host_kernels) {
            kr_race_retire(race, i, KR_LANE_UNSUPPORTED,
                           "it runs hand-written C, and no kernel from a file");
        } else if (kr_check_fit(lane, &course->plan, &course->layout, free_bytes, &error) !=
                   KR_OK) {
            kr_race_retire(race, i, KR_LANE_UNSUPPORTED, error.message);
        } else if (kr_plan_footprint(&course->plan) > kr_plan_footprint(&largest->plan)) {
            largest = course;
        }
    }
    const char *why = race->options->is_in_turn
                          ? "they would not all open at once"
                          : kr_why_in_turn(result, &largest->plan, &largest->layout, free_bytes);
    if (why) {
        result->in_turn = true;
        kr_notes_add(&result->notes, "the lanes were open one at a time, since %s", why);
    }
}

static bool times_builds(const kr_race *race)
{
    return race->courses.count > 0 && kr_plan_times_builds(&race->courses.items[0]->plan);
}

static void only_check(kr_race *race)
{
    if (!race->result.in_turn) {
        kr_race_admit(race, kr_race_running(race));
        return;
    }
    const size_t *order = race->seniority;
    for (size_t i = 0; i < race->result.lane_count; i++) {
        kr_race_admit(race, kr_only(order[i]));
        kr_crew_dismiss(race->crew, kr_only(order[i]));
    }
}

static kr_status run_lanes(kr_race *race, kr_error *error)
{
    KR_TRY(kr_crew_share(race->crew, race->courses.total_bytes, error));
    kr_courses_lay_out(&race->courses, race->crew->shared);
    if (race->options->inspects) {
        kr_race_inspect(race);
        return KR_OK;
    }
    kr_race_report(race, 0, "making the inputs");
    KR_TRY(kr_courses_fill(&race->courses, kr_race_running(race), error));
    kr_crew_dismiss(race->crew, race->result.in_turn || times_builds(race) ? ~(kr_lane_set)0 : 0);
    KR_TRY(times_builds(race) || race->options->builds_cold
               ? kr_caches_create(&race->request.caches, error)
               : KR_OK);
    if (race->options->budget_seconds > 0) {
        kr_race_sample(race);
    } else {
        only_check(race);
    }
    return KR_OK;
}

static kr_status run(kr_race *race, kr_results *results, kr_error *error)
{
    const kr_lanes *lanes = &race->crew->lanes;

    /* What the last race held is free for this one. */
    KR_TRY(kr_crew_share(race->crew, 1, error));
    kr_problem_settle(race->problem, lanes);
    KR_TRY(kr_courses_plan(lanes, race->problem, race->options, &race->courses, error));
    race->result = kr_record_start(lanes, race->options, &race->courses, race->arena);
    enter_lanes(race, kr_host_free_bytes());
    kr_race_rank_lanes(race);
    KR_TRY(kr_race_running(race) ? run_lanes(race, error) : KR_OK);
    KR_TRY(kr_interrupt_check(error));
    KR_TRY(kr_race_sum_up(race, error));
    kr_record_notes(&race->courses, &race->result);
    /* A lane that fails while it saves loses its figure too, so the comparisons come after. */
    kr_status status = race->options->save_count > 0 ? kr_race_save(race, error) : KR_OK;
    kr_compare_lanes(&race->result, race->arena);
    results->races =
        kr_arena_grow(race->arena, results->races, results->race_count, sizeof race->result);
    results->races[results->race_count++] = race->result;
    kr_summarise(results);
    return status;
}

static kr_status hold(kr_crew *crew, kr_problem *problem, const kr_race_options *options,
                      bool is_aside, kr_results *results, kr_error *error)
{
    kr_race *race = kr_allocate(1, sizeof *race);
    race->crew = crew;
    race->problem = problem;
    race->options = options;
    race->is_aside = is_aside;
    race->arena = &results->arena;
    race->needs_picture = kr_race_needs_picture(problem->workload, results);
    race->request.has_stock_buffers = options->mode == KR_MODE_STOCK;
    kr_status status = run(race, results, error);
    if (kr_race_is_full(race) || times_builds(race)) {
        kr_crew_dismiss(crew, ~(kr_lane_set)0);
    }
    kr_caches_remove(&race->request.caches);
    kr_courses_free(&race->courses);
    free(race);
    return status;
}

kr_status kr_race_run(kr_crew *crew, kr_problem *problem, const kr_race_options *options,
                      kr_results *results, kr_error *error)
{
    return hold(crew, problem, options, false, results, error);
}

kr_status kr_race_run_aside(kr_crew *crew, kr_problem *problem, const kr_race_options *options,
                            kr_results *results, kr_error *error)
{
    const kr_notes notes = problem->notes;
    const kr_notes warnings = problem->warnings;
    kr_status status = hold(crew, problem, options, true, results, error);
    problem->notes = notes;
    problem->warnings = warnings;
    return status;
}

kr_status kr_race_run_alone(const kr_lanes *lanes, kr_problem *problem,
                            const kr_race_options *options, kr_results *results, kr_error *error)
{
    kr_crew *crew;
    KR_TRY(kr_crew_create(lanes, &crew, error));
    kr_status status = kr_race_run(crew, problem, options, results, error);
    kr_crew_free(crew);
    return status;
}
