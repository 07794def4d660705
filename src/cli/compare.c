/* kernelrace compare */
#include <math.h>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/outputs.h"
#include "report/changes.h"
#include "results/read.h"

static const char default_threshold[] = "5%";
static const double most_percent = 1000;

/* With no sign, 0.05 and 1.05 might be a share and a ratio, or percentages. */
static kr_status read_threshold(const char *text, kr_arena *arena, double *threshold,
                                kr_error *error)
{
    size_t length = strlen(text);
    bool has_sign = length > 0 && text[length - 1] == '%';
    const char *digits = kr_arena_copy(arena, text, length - has_sign);
    double percent;
    if (kr_parse_real(digits, &percent, error) != KR_OK || percent < 0 || percent > most_percent) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "--threshold: '%.80s' is not a percentage from 0 to %g, such as 5%%", text,
                       most_percent);
    }
    if (!has_sign && percent < 2 && percent != floor(percent)) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "--threshold: '%.80s' could mean %g%% or %g%%; write the one that you want",
                       text, 100 * (percent - floor(percent)), percent);
    }
    *threshold = fabs(percent) / 100;
    return KR_OK;
}

static kr_status check_words(kr_invocation *call, kr_error *error)
{
    if (call->words.count != KR_AGES) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "compare takes two results files, the old one first; --json writes those");
    }
    return kr_outputs_check(call, error);
}

/* Where JSON takes the table's place, a verdict that is not all clear is still said. */
static kr_status publish(const kr_invocation *call, const kr_changes *changes, kr_error *error)
{
    kr_text table = {0};
    kr_text json = {0};
    if (!kr_json_is_printed(call)) {
        kr_report_changes(changes, kr_wants_colour(), &table);
    } else if (kr_changes_verdict(changes) != KR_FATE_STEADY) {
        kr_describe_verdict(changes, &table);
        kr_complain(table.data);
    }
    if (call->json_path) {
        kr_changes_to_json(changes, &json);
    }
    return kr_outputs_publish(call, &table, &json, error);
}

static kr_status compare(kr_invocation *call, kr_results runs[KR_AGES], kr_changes *changes,
                         kr_error *error)
{
    double threshold;
    KR_TRY(read_threshold(call->threshold ? call->threshold : default_threshold, &call->arena,
                          &threshold, error));
    KR_TRY(check_words(call, error));
    KR_TRY(kr_results_read(call->words.items[KR_OLD], &runs[KR_OLD], error));
    KR_TRY(kr_results_read(call->words.items[KR_NEW], &runs[KR_NEW], error));
    KR_TRY(kr_changes_find(&runs[KR_OLD], &runs[KR_NEW], threshold, changes, error));
    KR_TRY(publish(call, changes, error));
    if (kr_changes_are_cut_short(changes) && !kr_fate_is_regression(kr_changes_verdict(changes))) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s: its run was interrupted, so it cannot pass",
                       call->words.items[KR_NEW]);
    }
    return KR_OK;
}

kr_status kr_command_compare(kr_invocation *call, kr_exit *code, kr_error *error)
{
    kr_results runs[KR_AGES] = {0};
    kr_changes changes = {0};
    kr_status status = compare(call, runs, &changes, error);
    if (status == KR_OK) {
        *code = kr_fate_is_regression(kr_changes_verdict(&changes)) ? KR_EXIT_FAILED : KR_EXIT_OK;
    }
    kr_arena_free(&changes.arena);
    kr_arena_free(&runs[KR_OLD].arena);
    kr_arena_free(&runs[KR_NEW].arena);
    return status;
}
