/* The usual kind of race: plain, tuned or explained, and the exit code that its results give. */
#include "analysis/explain.h"
#include "cli/meeting.h"

/* Those of the latest race. */
static kr_status export_searches(kr_meeting *meeting, kr_error *error)
{
    kr_results *results = &meeting->results;
    size_t count = meeting->problem_count;
    return kr_export_searches(meeting->call, &results->races[results->race_count - 1],
                              count > 1 ? meeting->progress.done % count + 1 : 0, error);
}

static kr_status race_tuned(kr_meeting *meeting, const kr_lanes *lanes, kr_problem *problem,
                            kr_tuned_race *tuned, kr_error *error)
{
    const kr_invocation *call = meeting->call;
    KR_TRY(
        kr_race_tuned(lanes, problem, &call->race, &call->tune, &meeting->results, tuned, error));
    return export_searches(meeting, error);
}

/* The race is kept first, since its experiments take long. */
static kr_status explain(kr_meeting *meeting, kr_problem *problem, const kr_tuned_race *tuned,
                         kr_error *error)
{
    const kr_invocation *call = meeting->call;
    const kr_explain_options options = {call->workloads, &call->race, &call->tune,
                                        call->keep_folder};
    KR_TRY(kr_meeting_keep(meeting, error));
    KR_TRY(kr_explain_race(problem, tuned->tuner ? tuned->recipes : NULL, &options,
                           &meeting->results, error));

    /* Where there is a tuned race, its searches are the ones to export. */
    return tuned->tuner || call->has_all_modes ? KR_OK : export_searches(meeting, error);
}

static kr_status hold(kr_meeting *meeting, const kr_lanes *lanes, kr_crew *crew,
                      kr_problem *problem, const kr_notes **warnings, kr_error *error)
{
    const kr_invocation *call = meeting->call;
    kr_results *results = &meeting->results;
    kr_tuned_race tuned = {0};
    kr_status status = call->race.mode == KR_MODE_TUNED
                           ? race_tuned(meeting, lanes, problem, &tuned, error)
                           : kr_race_run(crew, problem, &call->race, results, error);
    if (status == KR_OK && call->id == KR_COMMAND_EXPLAIN) {
        status = explain(meeting, problem, &tuned, error);
    }
    kr_tuned_end(&tuned);
    KR_TRY(status);
    *warnings = &results->races[results->race_count - 1].warnings;
    return KR_OK;
}

static bool api_ran(const kr_race_result *race, size_t api)
{
    for (size_t i = 0; i < kr_own_lane_count(race); i++) {
        if (race->lanes[i].lane.api == api && race->lanes[i].status == KR_LANE_OK) {
            return true;
        }
    }
    return false;
}

/* Not every API has every overhead: OpenMP builds nothing, and OpenCL may record nothing. */
static bool is_excused(const kr_results *results, const kr_race_result *race,
                       const kr_lane_result *lane)
{
    bool ran_elsewhere = false;
    for (size_t i = 0; i < results->race_count; i++) {
        ran_elsewhere |= api_ran(&results->races[i], lane->lane.api);
    }
    return ran_elsewhere && race->domain == KR_DOMAIN_OVERHEAD &&
           lane->status == KR_LANE_UNSUPPORTED;
}

static kr_exit exit_code_of(const kr_results *results)
{
    bool any_ran = false;
    bool named_one_missing = false;
    for (const kr_race_result *race = results->races; race < results->races + results->race_count;
         race++) {
        for (size_t i = 0; i < race->explanation_count; i++) {
            if (race->explanations[i].has_failed) {
                return KR_EXIT_FAILED;
            }
        }
        for (const kr_lane_result *lane = race->lanes; lane < race->lanes + race->lane_count;
             lane++) {
            if (kr_lane_status_fails(lane->status)) {
                return KR_EXIT_FAILED;
            }
            any_ran |= lane->status == KR_LANE_OK;
            named_one_missing |= lane->lane.required && !api_ran(race, lane->lane.api) &&
                                 !is_excused(results, race, lane);
        }
    }
    return any_ran && !named_one_missing ? KR_EXIT_OK : KR_EXIT_NOTHING_RAN;
}

const kr_event kr_event_races = {
    .choose_lanes = kr_lanes_choose,
    .hold = hold,
    .exit_code_of = exit_code_of,
};
