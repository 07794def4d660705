/* kernelrace report, and the --report of the commands that race. */
#include "cli/report.h"

#include "base/file.h"
#include "cli/console.h"
#include "cli/outputs.h"
#include "report/grid.h"
#include "report/pages/pages.h"
#include "report/recommendation.h"
#include "report/scaling.h"
#include "report/split.h"
#include "report/terminal.h"
#include "results/read.h"
#include "results/speeds.h"

/* The names of the charts are known only now, so all are checked before any is written. */
static kr_status write_files(kr_invocation *call, const char *path, const kr_report_files *files,
                             kr_error *error)
{
    const unsigned usual_mode = 0777;
    const kr_report_file *end = files->items + files->count;
    for (const kr_report_file *file = files->items; file < end; file++) {
        KR_TRY(kr_outputs_check_chart(call, file->path, error));
    }
    KR_TRY(kr_has_extension(path, "/") ? kr_folder_make(path, usual_mode, error) : KR_OK);
    for (const kr_report_file *file = files->items; file < end; file++) {
        char line[KR_MESSAGE_BYTES];
        KR_TRY(kr_file_replace(file->path, file->text, strlen(file->text), error));
        kr_format(line, sizeof line, "wrote %s", file->path);
        kr_complain(line);
    }
    return KR_OK;
}

/* One that fails does not keep the others from being written. One that would be empty is left out,
 * and sets the exit code. */
static kr_status write_reports(kr_invocation *call, const kr_report_subject *subject, kr_exit *code,
                               kr_error *error)
{
    kr_status status = KR_OK;
    for (size_t i = 0; i < call->report_paths.count; i++) {
        const char *path = call->report_paths.items[i];
        kr_arena arena = {0};
        kr_error cause;
        const kr_report_files files = kr_report_make(subject, path, &arena);
        if (files.count == 0) {
            kr_complain(kr_arena_format(&arena, "%s is not written, as nothing was timed", path));
            *code = KR_EXIT_NOTHING_RAN;
        } else {
            status =
                kr_first_failure(status, write_files(call, path, &files, &cause), &cause, error);
        }
        kr_arena_free(&arena);
    }
    return status;
}

kr_status kr_reports_write(kr_invocation *call, const kr_results *results, kr_error *error)
{
    if (call->report_paths.count == 0 || kr_results_are_empty(results)) {
        return KR_OK;
    }
    kr_results only = *results;
    const kr_runs runs = {&only, 1};
    kr_advice advice;
    kr_exit ignored; /* the races have set the exit code */
    kr_status status = kr_advise(&runs, &(kr_needs){0}, &advice, error);
    if (status == KR_OK) {
        status = write_reports(call, &(kr_report_subject){.runs = &runs, .advice = &advice},
                               &ignored, error);
    }
    kr_advice_free(&advice);
    return status;
}

static void describe_run(const kr_results *results, bool has_others, kr_text *text)
{
    kr_text part = {0};
    bool is_timed = kr_is_timed(results) || results->scaling_count + results->split_count > 0;
    if (results->scaling_count > 0) {
        kr_report_scalings(results, kr_wants_colour(), &part);
    } else if (results->split_count > 0) {
        kr_report_splits(results, kr_wants_colour(), &part);
    } else if (results->race_count == 0) {
        kr_report_devices(results->machine, &part);
    } else if (is_timed) {
        kr_report_races(results, false, kr_wants_colour(), &part);
    } else {
        kr_report_checks(results, &part);
    }
    kr_text_append(text, text->length > 0 ? "\n\n" : "");
    if (has_others || !is_timed || !results->complete) {
        kr_paragraph(text, 0, "%s%s%s:", results->path,
                     is_timed ? "" : ", in which nothing was timed",
                     results->complete ? "" : " (incomplete: races were still to come)");
        kr_text_append(text, "\n");
    }
    kr_text_append(text, kr_text_string(&part));
    kr_text_free(&part);
}

static kr_status print_tables(const kr_report_subject *subject, bool with_advice, kr_error *error)
{
    kr_text text = {0};
    kr_report_peers(subject->runs, kr_wants_colour(), &text);
    for (size_t i = 0; i < subject->runs->count; i++) {
        if (subject->runs->items[i].machine->node_count == 0) {
            describe_run(&subject->runs->items[i], subject->runs->count > 1, &text);
        }
    }
    if (with_advice) {
        kr_text_append(&text, "\n\n");
        kr_report_recommendation(subject->advice, false, kr_wants_colour(), &text);
    }
    return kr_print(&text, error);
}

static kr_status report_on(kr_invocation *call, const kr_runs *runs, const kr_needs *needs,
                           kr_exit *code, kr_error *error)
{
    kr_advice advice;
    const kr_report_subject subject = {runs, &advice, call->command.items, call->command.count};
    kr_status status = kr_advise(runs, needs, &advice, error);
    if (status == KR_OK) {
        status = call->report_paths.count > 0
                     ? write_reports(call, &subject, code, error)
                     : print_tables(&subject, call->needs.count > 0, error);
    }
    if (status == KR_OK && *code == KR_EXIT_OK && !advice.has_times && !advice.has_scalings &&
        !advice.has_splits) {
        kr_complain("nothing was timed in these results; 'kernelrace run WORK --json FILE' times");
    }
    kr_advice_free(&advice);
    return status;
}

kr_status kr_command_report(kr_invocation *call, kr_exit *code, kr_error *error)
{
    if (call->words.count == 0) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "report needs a results file, such as 'kernelrace --json FILE' writes");
    }
    kr_needs needs;
    KR_TRY(kr_needs_read(&call->needs, &needs, &call->arena, error));
    KR_TRY(kr_outputs_check(call, error));
    *code = KR_EXIT_OK;
    kr_runs runs;
    kr_status status = kr_runs_read(call->words.items, call->words.count, &runs, error);
    status = status == KR_OK ? report_on(call, &runs, &needs, code, error) : status;
    kr_runs_free(&runs);
    return status;
}
