#include "cli/entrant.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/outputs.h"
#include "workloads/domain.h"

static kr_problems *add_list(kr_invocation *call, kr_entrant *entry)
{
    entry->lists =
        kr_arena_grow(&call->arena, entry->lists, entry->list_count, sizeof(kr_problems));
    entry->lists[entry->list_count] = (kr_problems){0};
    return &entry->lists[entry->list_count++];
}

static size_t count_problems(const kr_entrant *entry)
{
    size_t count = 0;
    for (size_t i = 0; i < entry->list_count; i++) {
        count += entry->lists[i].count;
    }
    return count;
}

/* A workload may save what it read under the same name, `renewed`, and so carry on from it. */
static bool is_an_input(const kr_entrant *entry, const char *path, const char *renewed)
{
    bool found = entry->job && kr_job_reads(entry->job, path);
    for (const kr_problems *list = entry->lists; list < entry->lists + entry->list_count; list++) {
        for (size_t i = 0; i < list->count * KR_MAX_PARAMS; i++) {
            const kr_problem *problem = &list->items[i / KR_MAX_PARAMS];
            const char *input = problem->values[i % KR_MAX_PARAMS].path;
            found |= input && kr_file_same(path, input) &&
                     strcmp(problem->workload->params[i % KR_MAX_PARAMS].name, renewed) != 0;
        }
    }
    return found;
}

bool kr_names_a_file(kr_invocation *call, const char *word)
{
    const char *name = kr_arena_copy(&call->arena, word, strcspn(word, ":"));
    const kr_workload *const *some;
    kr_error ignored;
    return strpbrk(name, "./") ||
           (kr_workloads_select(call->workloads, name, &call->arena, &some, &ignored) != KR_OK &&
            access(name, F_OK) == 0);
}

static bool asks_for_main_result(const kr_workload *workload, const char *name)
{
    for (const char *const *own = workload->outputs; *own; own++) {
        if (strcmp(*own, name) == 0) {
            return false;
        }
    }
    return !*name || strcmp(name, "result") == 0 || strcmp(name, "output") == 0 ||
           strcmp(name, "out") == 0;
}

/* The main result is the first output that the problem makes. */
static kr_status settle_save_name(const kr_problem *problem, kr_save *save, kr_error *error)
{
    const kr_workload *workload = problem->workload;
    if (!workload->outputs) {
        return *save->name
                   ? KR_OK
                   : KR_FAIL(error, KR_BAD_INPUT, "name the buffer, as in NAME=%s", save->path);
    }
    if (asks_for_main_result(workload, save->name)) {
        const char *const *name = workload->outputs;
        while (*name && workload->check_save(problem, *name, "any.csv", error) != KR_OK) {
            name++;
        }
        save->name = *name ? *name : workload->outputs[0];
    }
    return KR_OK;
}

static kr_status check_saves(const kr_invocation *call, const kr_entrant *entry, kr_error *error)
{
    if (call->race.save_count == 0) {
        return KR_OK;
    }
    if (entry->list_count != 1 || entry->lists->count != 1) {
        return KR_FAIL(error, KR_BAD_INPUT, "it takes one race, and this sweep has %zu",
                       count_problems(entry));
    }
    const kr_problems *problems = entry->lists;
    const kr_workload *workload = problems->items->workload;
    for (size_t i = 0; i < call->race.save_count; i++) {
        kr_save *save = &call->saves[i];
        if (!workload->save) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s has nothing to save", workload->name);
        }
        KR_TRY(settle_save_name(problems->items, save, error));
        KR_TRY(workload->check_save(problems->items, save->name, save->path, error));
    }
    return KR_OK;
}

/* A kernel cannot run without a grid, so one that is given none stands for the job file of the same
 * name beside it, if there is one that uses it. */
static const char *find_job_file(kr_invocation *call, const char *path)
{
    const char *dot = strrchr(path, '.');
    if (!dot || kr_has_extension(path, ".job") ||
        kr_assignment_find(&call->job_options, "--global") ||
        kr_assignment_find(&call->job_options, "--groups")) {
        return NULL;
    }
    const char *beside = kr_arena_format(&call->arena, "%.*s.job", (int)(dot - path), path);
    kr_script script = {0};
    kr_error ignored;
    bool uses_it = false;
    if (access(beside, F_OK) == 0 &&
        kr_script_read(&beside, 1, &(kr_assignments){0}, &script, &ignored) == KR_OK) {
        for (size_t i = 0; i < script.files.count; i++) {
            uses_it |= kr_file_same(script.files.items[i].name, path);
        }
    }
    kr_arena_free(&script.arena);
    return uses_it ? beside : NULL;
}

static kr_status enter_job(kr_invocation *call, kr_entrant *entry, kr_error *error)
{
    const char *job_file = find_job_file(call, call->words.items[0]);
    if (job_file) {
        kr_complain(kr_arena_format(&call->arena,
                                    "there is no --global or --groups, so the "
                                    "arguments come from %s",
                                    job_file));
        call->words.items[0] = job_file;
    }
    KR_TRY(kr_script_read(call->words.items, call->words.count, &call->job_options, &entry->script,
                          error));
    KR_TRY(kr_options_take_from_file(&entry->script.options, call, error));
    call->lanes.without_host_code = true;
    KR_TRY(kr_job_open(&entry->script, &entry->job, error));
    return kr_job_make_problems(entry->job, call->seed, add_list(call, entry), error);
}

static bool takes(const kr_workload *workload, const char *word)
{
    size_t length = strcspn(word, "=");
    for (const kr_param *param = workload->params; param->name; param++) {
        if (strlen(param->name) == length && strncmp(param->name, word, length) == 0) {
            return true;
        }
    }
    return false;
}

/* One of several takes the parameters that it has. With none, it runs its survey. */
static kr_status enter_workload(kr_invocation *call, const kr_workload *workload, bool is_alone,
                                kr_entrant *entry, kr_error *error)
{
    kr_words words = {0};
    for (size_t i = 1; i < call->words.count; i++) {
        if (is_alone || takes(workload, call->words.items[i])) {
            kr_words_add(&words, call->words.items[i], &call->arena);
        }
    }
    if (words.count > 0 || !workload->survey || call->race.save_count > 0) {
        return kr_problems_parse(workload, words.items, words.count, call->seed,
                                 add_list(call, entry), error);
    }
    for (const char *const *line = workload->survey; *line; line++) {
        KR_TRY(kr_problems_parse_line(workload, *line, call->seed, add_list(call, entry), error));
    }
    return KR_OK;
}

static kr_status enter_workloads(kr_invocation *call, kr_entrant *entry, kr_error *error)
{
    const char *const *words = call->words.items;
    const kr_workload *const *chosen;
    KR_TRY(kr_workloads_select(call->workloads, words[0], &call->arena, &chosen, error));
    KR_TRY(kr_refuse_job_options(call, error));
    bool is_alone = !chosen[1];
    for (size_t i = 1; i < call->words.count && !is_alone; i++) {
        bool is_taken = false;
        for (const kr_workload *const *workload = chosen; *workload; workload++) {
            is_taken |= takes(*workload, words[i]);
        }
        if (!is_taken) {
            return KR_FAIL(
                error, KR_BAD_INPUT,
                "%.200s: no workload in '%s' has that parameter (see 'kernelrace list %s')",
                words[i], words[0], words[0]);
        }
    }
    for (; *chosen; chosen++) {
        kr_status status = enter_workload(call, *chosen, is_alone, entry, error);
        if (status != KR_OK && !is_alone) {
            kr_error_add_context(error, "%s", (*chosen)->name);
        }
        KR_TRY(status);
    }
    return KR_OK;
}

static kr_status enter_suite(kr_invocation *call, kr_entrant *entry, kr_error *error)
{
    for (const kr_workload *const *workload = call->workloads; *workload; workload++) {
        if ((*workload)->quick) {
            KR_TRY(kr_problems_parse_line(*workload, (*workload)->quick, call->seed,
                                          add_list(call, entry), error));
        }
    }
    return KR_OK;
}

kr_status kr_entrant_read(kr_invocation *call, kr_entrant *entry, kr_error *error)
{
    if (call->words.count == 0) {
        KR_TRY(kr_refuse_job_options(call, error));
        return enter_suite(call, entry, error);
    }
    KR_TRY(kr_names_a_file(call, call->words.items[0]) ? enter_job(call, entry, error)
                                                       : enter_workloads(call, entry, error));
    if (check_saves(call, entry, error) != KR_OK) {
        kr_error_add_context(error, "--save");
        return KR_BAD_INPUT;
    }
    const kr_destinations outputs = kr_destinations_of(call);
    for (const kr_destination *one = outputs.items; one < outputs.items + outputs.count; one++) {
        if (is_an_input(entry, one->path, one->saved)) {
            return kr_destination_refuse_input(one, error);
        }
    }
    return KR_OK;
}

void kr_entrant_unload(kr_entrant *entry)
{
    for (size_t i = 0; i < entry->list_count; i++) {
        kr_problems_free(&entry->lists[i]);
    }
    entry->list_count = 0;
}

kr_status kr_entrant_renew(kr_invocation *call, kr_entrant *entry, kr_error *error)
{
    kr_entrant_unload(entry);
    if (entry->job) {
        return kr_job_make_problems(entry->job, call->seed, add_list(call, entry), error);
    }
    return call->words.count > 0 ? enter_workloads(call, entry, error)
                                 : enter_suite(call, entry, error);
}

void kr_entrant_enter(kr_entrant *entry, kr_meeting *meeting)
{
    for (size_t i = 0; i < entry->list_count; i++) {
        kr_meeting_add(meeting, &meeting->lanes, &entry->lists[i]);
    }
    entry->list_count = 0;
}

void kr_entrant_free(kr_entrant *entry)
{
    kr_entrant_unload(entry);
    kr_job_free(entry->job);
    kr_arena_free(&entry->script.arena);
}
