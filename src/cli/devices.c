/* kernelrace devices: a meeting with no races. */
#include "cli/meeting.h"
#include "report/terminal.h"

static void report(const kr_results *results, kr_text *text)
{
    kr_report_devices(results->machine, text);
}

kr_status kr_command_devices(kr_invocation *call, kr_exit *code, kr_error *error)
{
    kr_meeting meeting = {0};
    kr_status status = kr_meeting_open(call, &meeting, error);
    return kr_meeting_close(&meeting, status, report, code, error);
}
