/* kernelrace run */
#include "cli/entrant.h"
#include "report/terminal.h"

static const double default_budget_seconds = 10;

static void mention_other_devices(const kr_meeting *meeting)
{
    if (meeting->call->lanes.device_count == 0 && meeting->machine.device_count > 2 &&
        !meeting->event->spans_devices) {
        kr_complain("there are several GPUs; --device picks among them (see 'kernelrace devices')");
    }
}

static kr_status race(kr_invocation *call, kr_entrant *entry, kr_meeting *meeting, kr_error *error)
{
    if (call->words.count == 0) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "%s needs a workload, such as '%s %s' (see 'kernelrace list'), or a .cu, "
                       ".cl or .job file",
                       call->command.items[1], call->command.items[1], call->workloads[0]->name);
    }
    KR_TRY(kr_entrant_read(call, entry, error));
    KR_TRY(kr_meeting_open(call, meeting, error));
    mention_other_devices(meeting);
    kr_entrant_enter(entry, meeting);
    return kr_meeting_run(meeting, error);
}

kr_status kr_race_named(kr_invocation *call, const kr_event *event,
                        void (*report)(const kr_results *, kr_text *), kr_exit *code,
                        kr_error *error)
{
    kr_meeting meeting = {.event = event};
    kr_entrant entry = {0};
    kr_status status = race(call, &entry, &meeting, error);
    status = kr_meeting_close(&meeting, status, report, code, error);
    kr_entrant_free(&entry);
    return status;
}

static void report_races(const kr_results *results, kr_text *text)
{
    kr_report_races(results, false, kr_wants_colour(), text);
}

void kr_pace_as_run(kr_invocation *call)
{
    call->usual_budget_seconds = default_budget_seconds;
}

kr_status kr_command_run(kr_invocation *call, kr_exit *code, kr_error *error)
{
    kr_pace_as_run(call);
    return kr_race_named(call, &kr_event_races, report_races, code, error);
}
