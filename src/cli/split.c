/* kernelrace split WORKLOAD [NAME=VALUE]... */
#include "report/split.h"
#include "cli/entrant.h"
#include "results/split.h"

static const double default_budget_seconds = 10;
static const double sweep_budget_seconds = 20;

static kr_status check_workload(kr_invocation *call, kr_error *error)
{
    const kr_workload *named = NULL;
    if (call->words.count > 0 &&
        kr_workload_find(call->workloads, call->words.items[0], &named, error) == KR_OK &&
        named->division) {
        return KR_OK;
    }
    kr_text names = {0};
    for (const kr_workload *const *workload = call->workloads; *workload; workload++) {
        if ((*workload)->division) {
            kr_text_format(&names, "%s%s", names.length > 0 ? ", " : "", (*workload)->name);
        }
    }
    const char *list = kr_text_finish(&names, &call->arena);
    return call->words.count == 0
               ? KR_FAIL(error, KR_BAD_INPUT, "split needs one of these workloads: %s", list)
               : KR_FAIL(error, KR_BAD_INPUT, "'%.200s' cannot be split; these can: %s",
                         call->words.items[0], list);
}

static void report(const kr_results *results, kr_text *text)
{
    kr_report_splits(results, kr_wants_colour(), text);
}

static kr_exit exit_code_of(const kr_results *results)
{
    bool has_failed = false;
    bool all_ran = results->split_count > 0;
    for (size_t i = 0; i < results->split_count; i++) {
        const kr_split_result *split = &results->splits[i];
        for (size_t deal = 0; deal < split->deal_count; deal++) {
            has_failed |= kr_lane_status_fails(split->deals[deal].status);
        }
        all_ran &= kr_split_findings_of(split).split != NULL;
    }
    return has_failed ? KR_EXIT_FAILED : all_ran ? KR_EXIT_OK : KR_EXIT_NOTHING_RAN;
}

static kr_status hold(kr_meeting *meeting, const kr_lanes *lanes, kr_crew *crew,
                      kr_problem *problem, const kr_notes **warnings, kr_error *error)
{
    (void)lanes;
    kr_results *results = &meeting->results;
    KR_TRY(
        kr_split_run(crew, problem, &meeting->call->race, &meeting->call->split, results, error));
    *warnings = &results->splits[results->split_count - 1].race.warnings;
    return KR_OK;
}

static const kr_event splits = {
    .choose_lanes = kr_split_choose_lanes,
    .hold = hold,
    .exit_code_of = exit_code_of,
    .spans_devices = true,
};

kr_status kr_command_split(kr_invocation *call, kr_exit *code, kr_error *error)
{
    KR_TRY(check_workload(call, error));
    call->usual_budget_seconds = call->split.sweeps ? sweep_budget_seconds : default_budget_seconds;
    return kr_race_named(call, &splits, report, code, error);
}
