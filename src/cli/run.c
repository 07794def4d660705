/* kernelrace run WORKLOAD [NAME=VALUE]..., or FILE[:KERNEL] and its arguments, or a job file. */
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/meeting.h"
#include "job/job.h"

static const double default_budget_seconds = 10;

/* What one command races. */
typedef struct {
    kr_script script;
    kr_job *job; /* NULL for a workload */
    kr_problems problems;
} entrant;

bool kr_names_a_file(kr_invocation *call, const char *word)
{
    const char *name = kr_arena_copy(&call->arena, word, strcspn(word, ":"));
    const kr_workload *workload;
    kr_error ignored;
    return strpbrk(name, "./") ||
           (kr_workload_find(call->workloads, name, &workload, &ignored) != KR_OK &&
            access(name, F_OK) == 0);
}

static kr_status check_saves(const kr_invocation *call, const entrant *entry, kr_error *error)
{
    const kr_problems *problems = &entry->problems;
    const kr_workload *workload = problems->items->workload;
    for (size_t i = 0; i < call->race.save_count; i++) {
        const kr_save *save = &call->saves[i];
        if (!workload->save) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s has nothing to save", workload->name);
        }
        if (problems->count > 1) {
            return KR_FAIL(error, KR_BAD_INPUT, "it takes one race, and this sweep has %zu",
                           problems->count);
        }
        if (call->json_path && kr_file_same(call->json_path, save->path)) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s is the results file too", save->path);
        }
        if (entry->job && kr_job_reads(entry->job, save->path)) {
            return KR_FAIL(error, KR_BAD_INPUT, "it would replace the input %s", save->path);
        }
        for (const kr_save *earlier = call->saves; earlier < save; earlier++) {
            if (kr_file_same(earlier->path, save->path) && !kr_file_is_stream(save->path)) {
                return KR_FAIL(error, KR_BAD_INPUT, "%s is named twice", save->path);
            }
        }
        KR_TRY(workload->check_save(problems->items, save->name, save->path, error));
        KR_TRY(kr_file_check_writable(save->path, error));
    }
    return KR_OK;
}

static bool is_an_input(const entrant *entry, const char *path)
{
    bool found = entry->job && kr_job_reads(entry->job, path);
    for (size_t i = 0; i < entry->problems.count * KR_MAX_PARAMS; i++) {
        const char *input = entry->problems.items[i / KR_MAX_PARAMS].values[i % KR_MAX_PARAMS].path;
        found |= input && kr_file_same(path, input);
    }
    return found;
}

static void mention_other_devices(const kr_meeting *meeting)
{
    if (meeting->call->lanes.device_count == 0 && meeting->machine.device_count > 2) {
        kr_complain("there are several GPUs; --device picks among them (see 'kernelrace devices')");
    }
}

static kr_status enter_job(kr_invocation *call, entrant *entry, kr_error *error)
{
    KR_TRY(kr_script_read(call->words.items, call->words.count, &call->job_options, &entry->script,
                          error));
    KR_TRY(kr_options_take_from_file(&entry->script.options, call, error));
    call->lanes.without_host_code = true;
    KR_TRY(kr_job_open(&entry->script, &entry->job, error));
    return kr_job_make_problems(entry->job, call->seed, &entry->problems, error);
}

static kr_status enter_workload(kr_invocation *call, entrant *entry, kr_error *error)
{
    const kr_workload *workload;
    KR_TRY(kr_workload_find(call->workloads, call->words.items[0], &workload, error));
    KR_TRY(kr_refuse_job_options(call, error));
    return kr_problems_parse(workload, call->words.items + 1, call->words.count - 1, call->seed,
                             &entry->problems, error);
}

static kr_status race(kr_invocation *call, entrant *entry, kr_meeting *meeting, kr_error *error)
{
    if (call->words.count == 0) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "run needs a workload, such as 'run %s' (see 'kernelrace list'), or a .cu, "
                       ".cl or .job file",
                       call->workloads[0]->name);
    }
    KR_TRY(kr_names_a_file(call, call->words.items[0]) ? enter_job(call, entry, error)
                                                       : enter_workload(call, entry, error));
    if (check_saves(call, entry, error) != KR_OK) {
        kr_error_add_context(error, "--save");
        return KR_BAD_INPUT;
    }
    if (call->json_path && is_an_input(entry, call->json_path)) {
        return KR_FAIL(error, KR_BAD_INPUT, "--json would replace the input %s", call->json_path);
    }
    KR_TRY(kr_meeting_open(call, meeting, error));
    mention_other_devices(meeting);
    kr_meeting_add(meeting, &meeting->lanes, &entry->problems);
    return kr_meeting_run(meeting, error);
}

kr_status kr_race_named(kr_invocation *call, void (*report)(const kr_results *, kr_text *),
                        kr_exit *code, kr_error *error)
{
    kr_meeting meeting = {0};
    entrant entry = {0};
    kr_status status = race(call, &entry, &meeting, error);
    kr_problems_free(&entry.problems);
    status = kr_meeting_close(&meeting, status, report, code, error);
    kr_job_free(entry.job);
    kr_arena_free(&entry.script.arena);
    return status;
}

kr_status kr_command_run(kr_invocation *call, kr_exit *code, kr_error *error)
{
    if (call->race.budget_seconds == 0) {
        call->race.budget_seconds = default_budget_seconds;
    }
    return kr_race_named(call, kr_meeting_report_races, code, error);
}
