/* Reading a command line, or a job file's options, by the rows of options.c; and their help. */
#include <string.h>

#include "base/names.h"
#include "cli/options.h"
#include "report/grid.h"
#include "workloads/problem.h"

/* Options that other programs or our other commands have, and what serves in their place. */
static const struct {
    const char *names[5];
    const char *needed; /* the hint is for the commands that take this option */
    const char *hint;
} mistakes[] = {
    {{"--grid", "--blocks"},
     "--groups",
     "a grid is --groups in CUDA's blocks, or --global in threads"},
    {{"--block", "--threads"}, "--local", "--local is the threads of a block"},
    {{"--kernel"}, "-D", "a kernel is named as in FILE:KERNEL"},
    {{"-o", "--output"}, "--report", "--json FILE writes the results, and --report FILE a page"},
    {{"--for", "--vendors", "--need", "--price"},
     "--report",
     "advise and report take it, with the file that --json writes"},
    {{"-o", "--output", "--report"},
     "--for",
     "'kernelrace report RESULTS -o FILE' writes a page, and takes --for and the like too"},
};

static bool takes_option(kr_command_id command, const char *name)
{
    bool takes = false;
    for (const kr_option_row *row = kr_options; row < kr_options + kr_option_count; row++) {
        takes |= (row->commands & command) && strcmp(row->name, name) == 0;
    }
    return takes;
}

static const char *hint_for_option(kr_command_id command, const char *name)
{
    for (size_t i = 0; i < KR_COUNT(mistakes); i++) {
        for (const char *const *wrong = mistakes[i].names; *wrong; wrong++) {
            if (strcmp(*wrong, name) == 0 && takes_option(command, mistakes[i].needed)) {
                return mistakes[i].hint;
            }
        }
    }
    return NULL;
}

/* Whether the option is `--` and a parameter of the workload that the first word names. */
static bool is_a_parameter(const kr_invocation *call, const char *name)
{
    for (const kr_workload *const *next = call->workloads; call->words.count > 0 && *next; next++) {
        if (strcmp((*next)->name, call->words.items[0]) == 0 && kr_starts_with(name, "--")) {
            kr_error ignored;
            return kr_param_find(*next, name + 2, &(size_t){0}, &ignored) == KR_OK;
        }
    }
    return false;
}

/* An option that means something else to one command has a row of its own for that one. */
static kr_status find_option(kr_command_id command, const char *name, const kr_option_row **found,
                             kr_error *error)
{
    const char *names[KR_MOST_OPTIONS + 2] = {"--help"};
    size_t count = 1;
    bool is_known = false;
    for (*found = kr_options; *found < kr_options + kr_option_count; ++*found) {
        bool matches = strcmp((*found)->name, name) == 0;
        is_known |= matches;
        if ((*found)->commands & command) {
            if (matches) {
                return KR_OK;
            }
            names[count++] = (*found)->name;
        }
    }
    const char *hint = hint_for_option(command, name);
    if (hint) {
        return KR_FAIL(error, KR_BAD_INPUT, "this command does not take %s; %s", name, hint);
    }
    if (is_known) {
        return KR_FAIL(error, KR_BAD_INPUT, "this command does not take %s (see its --help)", name);
    }
    return KR_FAIL(error, KR_BAD_INPUT, "unknown option '%.80s'; did you mean '%s'?", name,
                   kr_name_nearest(name, names));
}

static uint64_t bit_of(const kr_option_row *row)
{
    return UINT64_C(1) << (row - kr_options);
}

static kr_status check_together(const kr_invocation *call, kr_error *error)
{
    if (call->race.mode == KR_MODE_STOCK && call->race.math_chosen) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "--math does not go with --mode stock, where each API keeps its defaults");
    }
    return KR_OK;
}

kr_status kr_options_take_from_file(const kr_assignments *list, kr_invocation *call,
                                    kr_error *error)
{
    for (const kr_assignment *item = list->items; item < list->items + list->count; item++) {
        const kr_option_row *row;
        if (find_option(KR_COMMAND_RUN, item->name, &row, error) != KR_OK) {
            return kr_blame(&(kr_assignment){.file = item->file, .line = item->line}, error);
        }
        bool applies =
            row->set && (row->commands & call->id) && !(call->given_options & bit_of(row));
        if (applies && row->set(call, item->value, error) != KR_OK) {
            return kr_blame(item, error);
        }
    }
    return check_together(call, error);
}

bool kr_is_a_wish(const kr_assignment *item)
{
    return strcmp(item->name, "--tune") == 0 || strcmp(item->name, "--where") == 0;
}

bool kr_option_is_given(const kr_invocation *call, const char *name)
{
    bool is = false;
    for (const kr_option_row *row = kr_options; row < kr_options + kr_option_count; row++) {
        is |= (call->given_options & bit_of(row)) && strcmp(row->name, name) == 0;
    }
    return is;
}

kr_status kr_refuse_job_options(const kr_invocation *call, kr_error *error)
{
    for (size_t i = 0; i < call->job_options.count; i++) {
        if (!kr_is_a_wish(&call->job_options.items[i])) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s is for a kernel file, and not for a workload",
                           call->job_options.items[i].name);
        }
    }
    return KR_OK;
}

kr_status kr_options_parse(kr_command_id command, const char *const *words, size_t count,
                           kr_invocation *call, kr_error *error)
{
    call->id = command;
    for (size_t i = 0; i < count; i++) {
        if (words[i][0] != '-' || !words[i][1]) {
            kr_words_add(&call->words, words[i], &call->arena);
            continue;
        }
        if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0) {
            call->help = true;
            return KR_OK;
        }
        const kr_option_row *row;
        kr_assignment item = kr_split_option(words[i], &call->arena);
        if (find_option(command, item.name, &row, error) != KR_OK) {
            return is_a_parameter(call, item.name)
                       ? KR_FAIL(error, KR_BAD_INPUT,
                                 "%s is a parameter, and no option; write %s=VALUE", item.name + 2,
                                 item.name + 2)
                       : KR_BAD_INPUT;
        }
        item.value = item.value || row->value[0] ? item.value : "";
        if (!item.value && (i + 1 == count || kr_starts_with(words[i + 1], "--"))) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s needs a value: %s", row->name, row->value);
        }
        item.value = item.value ? item.value : words[++i];
        call->given_options |= bit_of(row);
        if (!row->set) {
            kr_assignments_add(row->commands & KR_COMMAND_ADVISE ? &call->needs
                                                                 : &call->job_options,
                               item, &call->arena);
        } else if (row->set(call, item.value, error) != KR_OK) {
            kr_error_add_context(error, "%s", row->name);
            return KR_BAD_INPUT;
        }
    }
    return check_together(call, error);
}

void kr_options_describe(kr_command_id command, kr_text *text)
{
    kr_grid grid = {0};
    for (const kr_option_row *row = kr_options; row < kr_options + kr_option_count; row++) {
        if (row->commands & command) {
            kr_grid_start_row(&grid);
            kr_grid_add(&grid, (kr_cell){.text = kr_arena_format(&grid.arena, "  %s %s", row->name,
                                                                 row->value),
                                         .left = true});
            kr_grid_add(&grid, (kr_cell){.text = row->help, .left = true});
        }
    }
    kr_text_append(text, grid.row_count > 0 ? "\nOptions:\n" : "");
    kr_grid_finish(&grid, false, text);
    if (takes_option(command, "--groups")) {
        kr_text_append(text, "\n'kernelrace list' shows the workloads' parameters. Those of a "
                             "kernel are given by name: a number\n"
                             "as a formula, and a buffer as zero[n], rand[n], rand(lo,hi)[n], "
                             "iota[n], (FORMULA)[n], {1,2,3} or\n"
                             "@FILE. Give FILE:KERNEL alone to get a command to complete.\n");
    }
}
