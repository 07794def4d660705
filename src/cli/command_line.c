/* Reading a command line, or a job file's options, by the rows of options.c; and their help. */
#include <string.h>

#include "base/names.h"
#include "cli/options.h"
#include "report/grid.h"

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
        KR_TRY(find_option(command, item.name, &row, error));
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
}
