/* kernelrace run WORKLOAD [NAME=VALUE]... */
#include "base/file.h"
#include "cli/meeting.h"

static const double default_budget_seconds = 10;

static kr_status check_saves(const kr_invocation *call, const kr_workload *workload,
                             size_t race_count, kr_error *error)
{
    for (size_t i = 0; i < call->race.save_count; i++) {
        const kr_save *save = &call->saves[i];
        if (!workload->save) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s has nothing to save", workload->name);
        }
        if (race_count > 1) {
            return KR_FAIL(error, KR_BAD_INPUT, "it takes one race, and this sweep has %zu",
                           race_count);
        }
        if (call->json_path && kr_file_same(call->json_path, save->path)) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s is the results file too", save->path);
        }
        KR_TRY(workload->check_save(save->name, save->path, error));
        KR_TRY(kr_file_check_writable(save->path, error));
    }
    return KR_OK;
}

static kr_status check_inputs_survive(const kr_invocation *call, const kr_problems *problems,
                                      kr_error *error)
{
    for (size_t i = 0; call->json_path && i < problems->count * KR_MAX_PARAMS; i++) {
        const char *path = problems->items[i / KR_MAX_PARAMS].values[i % KR_MAX_PARAMS].path;
        if (path && kr_file_same(call->json_path, path)) {
            return KR_FAIL(error, KR_BAD_INPUT, "--json would replace the input %s", path);
        }
    }
    return KR_OK;
}

static void mention_other_devices(const kr_meeting *meeting)
{
    if (meeting->call->lanes.device_count == 0 && meeting->machine.device_count > 2) {
        kr_complain("there are several GPUs; --device picks among them (see 'kernelrace devices')");
    }
}

static kr_status race(kr_invocation *call, kr_problems *problems, kr_meeting *meeting,
                      kr_error *error)
{
    if (call->words.count == 0) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "run needs a workload, such as 'run %s' (see 'kernelrace list')",
                       call->workloads[0]->name);
    }
    const kr_workload *workload;
    KR_TRY(kr_workload_find(call->workloads, call->words.items[0], &workload, error));
    KR_TRY(kr_problems_parse(workload, call->words.items + 1, call->words.count - 1, call->seed,
                             problems, error));
    if (check_saves(call, workload, problems->count, error) != KR_OK) {
        kr_error_add_context(error, "--save");
        return KR_BAD_INPUT;
    }
    KR_TRY(check_inputs_survive(call, problems, error));
    KR_TRY(kr_meeting_open(call, meeting, error));
    mention_other_devices(meeting);
    kr_meeting_add(meeting, &meeting->lanes, problems);
    return kr_meeting_run(meeting, error);
}

kr_status kr_command_run(kr_invocation *call, kr_exit *code, kr_error *error)
{
    if (call->race.budget_seconds == 0) {
        call->race.budget_seconds = default_budget_seconds;
    }
    kr_meeting meeting = {0};
    kr_problems problems = {0};
    kr_status status = race(call, &problems, &meeting, error);
    kr_problems_free(&problems);
    return kr_meeting_close(&meeting, status, kr_meeting_report_races, code, error);
}
