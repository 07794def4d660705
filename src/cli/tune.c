/* The options of tuning. `kernelrace tune` is `run` with these settled its own way. */
#include "base/file.h"
#include "cli/command.h"
#include "results/t4.h"

static const double default_tune_seconds = 20;

static void gather_wishes(kr_invocation *call)
{
    kr_words lists = {0};
    kr_words rules = {0};
    kr_text words = {0};
    for (size_t i = 0; i < call->job_options.count; i++) {
        const kr_assignment *option = &call->job_options.items[i];
        if (kr_is_a_wish(option)) {
            kr_words_add(strcmp(option->name, "--tune") == 0 ? &lists : &rules, option->value,
                         &call->arena);
        } else {
            kr_text_format(&words, "%s %s ", option->name, option->value);
        }
    }
    call->tune.wishes = (kr_wishes){lists.items, lists.count, rules.items, rules.count, false};
    call->tune.job_words = kr_text_finish(&words, &call->arena);
}

/* The command or the option that asks for tuned mode, or NULL. `explain` searches in any mode. */
static const char *what_asks_for_tuning(const kr_invocation *call)
{
    static const char *const options[] = {"--tune",       "--where",  "--tune-budget",
                                          "--exhaustive", "--retune", "--t4"};
    for (size_t i = 0; i < KR_COUNT(options) && call->id != KR_COMMAND_EXPLAIN; i++) {
        if (kr_option_is_given(call, options[i])) {
            return options[i];
        }
    }
    return call->id == KR_COMMAND_TUNE ? "tune" : NULL;
}

static kr_status settle_mode(kr_invocation *call, kr_error *error)
{
    const char *asking = what_asks_for_tuning(call);
    bool is_tuned = call->race.mode == KR_MODE_TUNED || call->has_all_modes;
    bool is_given = kr_option_is_given(call, "--mode");
    if (call->id == KR_COMMAND_VERIFY && is_tuned) {
        call->race.mode = KR_MODE_MATCHED;
        call->has_all_modes = false;
        return is_given ? KR_FAIL(error, KR_BAD_INPUT,
                                  "verify times nothing, so its --mode is matched or stock")
                        : KR_OK;
    }
    if (asking && !is_tuned && is_given) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s goes with --mode tuned or all, and not with %s",
                       asking, kr_mode_names[call->race.mode]);
    }
    call->race.mode = asking && !is_tuned ? KR_MODE_TUNED : call->race.mode;
    return KR_OK;
}

kr_status kr_settle_tuning(kr_invocation *call, kr_error *error)
{
    KR_TRY(settle_mode(call, error));
    gather_wishes(call);
    kr_tune_options *tune = &call->tune;
    bool is_given = tune->budget_seconds > 0;
    bool is_hurried = call->race.budget_seconds > 0 || call->usual_tune_seconds > 0;
    tune->firmness = is_given     ? KR_BUDGET_FIRM
                     : is_hurried ? KR_BUDGET_FIRM_FOR_OURS
                                  : KR_BUDGET_LOOSE;
    if (!is_given) {
        tune->budget_seconds = call->race.budget_seconds > 0  ? call->race.budget_seconds
                               : call->usual_tune_seconds > 0 ? call->usual_tune_seconds
                                                              : default_tune_seconds;
    }
    if (call->race.budget_seconds == 0) {
        call->race.budget_seconds = call->usual_budget_seconds;
    }
    bool wants_depth = call->id == KR_COMMAND_TUNE || is_given || tune->is_exhaustive;
    tune->reuse = tune->reuse == KR_REUSE_ANY && wants_depth ? KR_REUSE_THOROUGH : tune->reuse;
    return KR_OK;
}

static size_t count_searches(const kr_race_result *race)
{
    size_t count = 0;
    for (size_t i = 0; i < race->lane_count; i++) {
        count += kr_search_of(&race->lanes[i]) != NULL;
    }
    return count;
}

/* T4 holds one search, so several get names such as search.2.opencl.json. */
static void name_t4_file(const char *path, const kr_race_result *race, size_t number, size_t lane,
                         kr_text *name)
{
    if (kr_file_is_stream(path)) {
        kr_text_append(name, path);
        return;
    }
    size_t stem_bytes = strlen(path) - (kr_has_extension(path, ".json") ? strlen(".json") : 0);
    kr_text_append_bytes(name, path, stem_bytes);
    if (number > 0) {
        kr_text_format(name, ".%zu", number);
    }
    if (count_searches(race) > 1) {
        kr_text_format(name, ".%s", kr_lane_file_label(race, lane).text);
    }
    kr_text_append(name, path + stem_bytes);
}

kr_status kr_export_searches(const kr_invocation *call, kr_race_result *race, size_t number,
                             kr_error *error)
{
    if (call->t4_path && count_searches(race) == 0) {
        kr_notes_add(&race->notes, "no lane was searched, so --t4 has nothing to write");
    }
    kr_status status = KR_OK;
    for (size_t i = 0; call->t4_path && i < race->lane_count && status == KR_OK; i++) {
        if (!kr_search_of(&race->lanes[i])) {
            continue;
        }
        kr_text name = {0};
        kr_text json = {0};
        name_t4_file(call->t4_path, race, number, i, &name);
        kr_tuning_to_t4(race, &race->lanes[i], &json);
        status = kr_file_replace(name.data, json.data, json.length, error);
        if (status == KR_OK) {
            kr_notes_add(&race->lanes[i].report.notes, "its search is in %s", name.data);
        }
        kr_text_free(&json);
        kr_text_free(&name);
    }
    return status;
}
