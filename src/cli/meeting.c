#include "cli/meeting.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "analysis/explain.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "cli/outputs.h"
#include "cli/report.h"
#include "race/roof.h"
#include "race/survey.h"
#include "race/worker/caches.h"
#include "results/json.h"

kr_status kr_meeting_check_outputs(kr_invocation *call, kr_error *error)
{
    KR_TRY(kr_outputs_check(call, error));
    KR_TRY(kr_outputs_check_wanted(call, error));
    return call->keep_folder ? kr_keep_prepare(call->keep_folder, error) : KR_OK;
}

void kr_meeting_shelter_drivers(void)
{
    kr_error remark;
    if (kr_caches_shelter(&remark)) {
        kr_error_add_context(&remark, "warning");
        kr_complain(remark.message);
    }
}

void kr_meeting_start(kr_invocation *call, kr_meeting *meeting)
{
    meeting->call = call;
    meeting->event = meeting->event ? meeting->event : &kr_event_races;
    meeting->results = (kr_results){
        .command = call->command.items,
        .command_count = call->command.count,
        .budget_seconds = call->race.budget_seconds,
        .machine = &meeting->machine,
    };
    struct tm now;
    strftime(meeting->results.started, sizeof meeting->results.started, "%FT%TZ",
             gmtime_r(&(time_t){time(NULL)}, &now));
    call->race.progress = kr_progress_show;
    call->race.watcher = &meeting->progress;
}

/* Such an API's lanes are only `unavailable`, which must not pass for a missing driver. */
static void warn_of_failed_listings(const kr_machine *machine)
{
    for (size_t api = 0; api < kr_api_count; api++) {
        if (machine->absences[api] && kr_starts_with(machine->absences[api], KR_LISTING_FAILED)) {
            char line[KR_MESSAGE_BYTES];
            kr_format(line, sizeof line, "warning: %s: %s", kr_apis[api].title,
                      machine->absences[api]);
            kr_complain(line);
        }
    }
}

kr_status kr_meeting_open(kr_invocation *call, kr_meeting *meeting, kr_error *error)
{
    KR_TRY(kr_settle_tuning(call, error));
    KR_TRY(kr_meeting_check_outputs(call, error));
    kr_interrupt_catch();
    kr_meeting_shelter_drivers();
    kr_meeting_start(call, meeting);
    meeting->has_audience = true;
    KR_TRY(kr_survey(call->race.timeout_seconds, &meeting->machine, error));
    warn_of_failed_listings(&meeting->machine);
    return meeting->event->choose_lanes(&meeting->machine, &call->lanes, &meeting->results.arena,
                                        &meeting->lanes, error);
}

void kr_meeting_add(kr_meeting *meeting, const kr_lanes *lanes, kr_problems *problems)
{
    meeting->heats = kr_arena_grow(&meeting->results.arena, meeting->heats, meeting->heat_count,
                                   sizeof *meeting->heats);
    meeting->heats[meeting->heat_count++] = (kr_heat){*lanes, *problems};
    meeting->problem_count += problems->count;
    *problems = (kr_problems){0};
}

static void announce(kr_meeting *meeting, const kr_heat *heat, const kr_problem *problem)
{
    kr_text title = {0};
    const kr_param *params = problem->workload->params;
    kr_text_append(&title, problem->workload->name);
    for (size_t i = 0; meeting->call->race.budget_seconds > 0 && params[i].name; i++) {
        if (problem->values[i].given && params[i].kind != KR_PARAM_TEXT) {
            kr_text_format(&title, " %s=", params[i].name);
            kr_value_describe(&params[i], &problem->values[i], &title);
        }
    }
    for (size_t i = 0; i < heat->lanes.count && !meeting->event->spans_devices; i++) {
        if (heat->lanes.items[i].device) {
            kr_text_format(&title, " on %s", heat->lanes.items[i].device->name);
            break;
        }
    }
    if (meeting->call->has_all_modes) {
        kr_text_format(&title, ", %s", kr_mode_names[meeting->call->race.mode]);
    }
    kr_progress_begin(&meeting->progress, title.data);
    kr_text_free(&title);
}

/* A table that goes to the same terminal shows them too, so they are not said twice there. */
static void warn(const kr_meeting *meeting, const kr_notes *warnings)
{
    bool are_shown =
        isatty(STDOUT_FILENO) && isatty(STDERR_FILENO) && !kr_json_is_printed(meeting->call);
    for (size_t i = 0; i < warnings->count && !are_shown; i++) {
        char line[KR_MESSAGE_BYTES];
        kr_format(line, sizeof line, "warning: %s", warnings->items[i]);
        kr_complain(line);
    }
}

kr_status kr_meeting_keep(const kr_meeting *meeting, kr_error *error)
{
    const char *path = meeting->call->json_path;
    if (!path || kr_json_is_printed(meeting->call) || kr_file_is_stream(path)) {
        return KR_OK;
    }
    kr_text json = {0};
    kr_results_to_json(&meeting->results, &json);
    return kr_json_output_write(meeting->call, &json, error);
}

static kr_status run_heat(kr_meeting *meeting, const kr_heat *heat, kr_crew *crew, kr_error *error)
{
    for (size_t i = 0; i < heat->problems.count; i++) {
        kr_problem *problem = &heat->problems.items[i];
        const kr_notes *warnings;
        KR_TRY(meeting->has_audience ? kr_outputs_check_wanted(meeting->call, error) : KR_OK);
        announce(meeting, heat, problem);
        KR_TRY(meeting->event->hold(meeting, &heat->lanes, crew, problem, &warnings, error));
        KR_TRY(kr_meeting_keep(meeting, error));
        warn(meeting, warnings);
        meeting->progress.done++;
    }
    return KR_OK;
}

static bool have_same_lanes(const kr_heat *a, const kr_heat *b)
{
    bool same = a->lanes.count == b->lanes.count;
    for (size_t i = 0; same && i < a->lanes.count; i++) {
        same = kr_lane_same(&a->lanes.items[i], &b->lanes.items[i]);
    }
    return same;
}

kr_status kr_meeting_prepare(kr_meeting *meeting, kr_error *error)
{
    const kr_invocation *call = meeting->call;
    bool wants_libraries = call->lanes.with_libraries;
    bool tunes =
        call->race.mode == KR_MODE_TUNED || call->has_all_modes || call->id == KR_COMMAND_EXPLAIN;
    bool has_routine = false;
    for (kr_heat *heat = meeting->heats; heat < meeting->heats + meeting->heat_count; heat++) {
        kr_routine_kind routine = KR_ROUTINE_NONE;
        for (size_t i = 0; i < heat->problems.count; i++) {
            const kr_problem *problem = &heat->problems.items[i];
            KR_TRY(kr_race_foresee(&heat->lanes, problem, &routine, error));
            KR_TRY(tunes ? kr_tune_foresee(&heat->lanes, problem, &call->tune, error) : KR_OK);
        }
        KR_TRY(wants_libraries ? kr_lanes_add_libraries(&heat->lanes, routine, error) : KR_OK);
        has_routine |= routine != KR_ROUTINE_NONE;
    }
    if (wants_libraries && !has_routine) {
        kr_complain("--libraries adds no lane here: only gemm, spmv and cg have them");
    }
    return KR_OK;
}

static kr_status run_heats(kr_meeting *meeting, kr_error *error)
{
    const kr_heat *heats = meeting->heats;
    kr_crew *crew = NULL;
    kr_status status = KR_OK;
    for (size_t i = 0; status == KR_OK && i < meeting->heat_count; i++) {
        if (i == 0 || !have_same_lanes(&heats[i - 1], &heats[i])) {
            kr_crew_free(crew);
            status = kr_crew_create(&heats[i].lanes, &crew, error);
        }
        status = status == KR_OK ? run_heat(meeting, &heats[i], crew, error) : status;
    }
    kr_crew_free(crew);
    return status;
}

/* What is saved comes from the last mode. */
static kr_status run_all_modes(kr_meeting *meeting, kr_error *error)
{
    static const kr_mode modes[] = {KR_MODE_STOCK, KR_MODE_MATCHED, KR_MODE_TUNED};
    kr_race_options *options = &meeting->call->race;
    size_t save_count = options->save_count;
    meeting->progress.total *= KR_COUNT(modes);
    for (size_t i = 0; i < KR_COUNT(modes); i++) {
        options->mode = modes[i];
        options->save_count = i + 1 == KR_COUNT(modes) ? save_count : 0;
        KR_TRY(run_heats(meeting, error));
    }
    return KR_OK;
}

kr_status kr_meeting_run(kr_meeting *meeting, kr_error *error)
{
    KR_TRY(kr_meeting_prepare(meeting, error));
    meeting->progress.total = meeting->problem_count;
    kr_status status =
        meeting->call->has_all_modes ? run_all_modes(meeting, error) : run_heats(meeting, error);
    if (status == KR_OK) {
        status =
            kr_roofs_find(meeting->call->workloads, &meeting->call->race, &meeting->results, error);
    }
    kr_progress_clear();
    return status;
}

kr_status kr_meeting_run_by_device(kr_invocation *call, const kr_workload *const *workloads,
                                   kr_lines_of *lines_of, kr_meeting *meeting, kr_error *error)
{
    call->lanes.all_devices |= call->lanes.device_count == 0;
    KR_TRY(kr_meeting_open(call, meeting, error));
    for (size_t device = 0; device < meeting->machine.device_count; device++) {
        kr_lanes lanes;
        kr_lanes_of_device(&meeting->lanes, &meeting->machine.devices[device], &lanes);
        for (const kr_workload *const *workload = workloads; lanes.count > 0 && *workload;
             workload++) {
            for (const char *const *line = lines_of(*workload, &meeting->results.arena); *line;
                 line++) {
                kr_problems problems;
                kr_status status =
                    kr_problems_parse_line(*workload, *line, meeting->call->seed, &problems, error);
                kr_meeting_add(meeting, &lanes, &problems);
                KR_TRY(status);
            }
        }
    }
    return kr_meeting_run(meeting, error);
}

/* Every output is tried whatever fails, and `status` is the first failure so far. */
static kr_status publish(const kr_meeting *meeting, kr_status status,
                         void (*report)(const kr_results *, kr_text *), kr_error *error)
{
    kr_invocation *call = meeting->call;
    const kr_results *results = &meeting->results;
    kr_text table = {0};
    kr_text json = {0};
    kr_error cause;
    if (call->json_path) {
        kr_results_to_json(results, &json);
    }
    if (!kr_json_is_printed(call) && (results->complete || !kr_results_are_empty(results))) {
        report(results, &table);
    }
    status =
        kr_first_failure(status, kr_outputs_publish(call, &table, &json, &cause), &cause, error);
    return kr_first_failure(status, kr_reports_write(call, results, &cause), &cause, error);
}

static bool has_earlier_results(const kr_invocation *call)
{
    struct stat file;
    return call->json_path && !kr_json_is_printed(call) && !kr_file_is_stream(call->json_path) &&
           stat(call->json_path, &file) == 0 && file.st_size > 0;
}

void kr_meeting_free(kr_meeting *meeting)
{
    for (size_t i = 0; i < meeting->heat_count; i++) {
        kr_problems_free(&meeting->heats[i].problems);
    }
    kr_arena_free(&meeting->results.arena);
    kr_machine_free(&meeting->machine);
}

kr_status kr_meeting_close(kr_meeting *meeting, kr_status status,
                           void (*report)(const kr_results *, kr_text *), kr_exit *code,
                           kr_error *error)
{
    kr_results *results = &meeting->results;
    results->complete = status == KR_OK;
    *code = meeting->heat_count > 0 ? meeting->event->exit_code_of(results) : KR_EXIT_OK;

    /* Whatever stopped us before the first race was over leaves an earlier results file alone. */
    if (status == KR_OK || !kr_results_are_empty(results) ||
        (status == KR_INTERRUPTED && !has_earlier_results(meeting->call))) {
        status = publish(meeting, status, report, error);
    }
    kr_meeting_free(meeting);
    return status;
}
