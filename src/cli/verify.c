/* kernelrace verify: races with no budget, which are checked and not timed. */
#include <string.h>

#include "cli/entrant.h"
#include "report/terminal.h"

static const char *const *awkward_lines(const kr_workload *workload, kr_arena *arena)
{
    (void)arena;
    return workload->verify;
}

kr_status kr_command_verify(kr_invocation *call, kr_exit *code, kr_error *error)
{
    bool has_params = call->words.count > 1 && strchr(call->words.items[1], '=');
    if (has_params || (call->words.count > 0 && kr_names_a_file(call, call->words.items[0]))) {
        return kr_race_named(call, &kr_event_races, kr_report_job_checks, code, error);
    }
    const kr_workload *const *workloads;
    if (call->race.save_count > 0) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "--save takes one race: give the workload a parameter, or use 'run'");
    }
    KR_TRY(kr_refuse_job_options(call, error));
    KR_TRY(kr_named_workloads(call, &workloads, error));
    kr_meeting meeting = {0};
    kr_status status = kr_meeting_run_by_device(call, workloads, awkward_lines, &meeting, error);
    return kr_meeting_close(&meeting, status, kr_report_checks, code, error);
}
