#include "cli/program.h"

#include <paths.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/names.h"
#include "base/plain_locale.h"
#include "cli/console.h"
#include "race/worker/caches.h"
#include "race/worker/serve.h"
#include "report/grid.h"
#include "workloads/domain.h"

static const double default_timeout_seconds = 120;

bool kr_program_serves_or_begins(int argument_count, char **arguments,
                                 const kr_workload *const *workloads)
{
    kr_use_plain_locale();
    if (kr_serve_if_worker(argument_count, arguments, workloads)) {
        return true;
    }
    kr_console_secure();
    signal(SIGXFSZ, SIG_IGN);             /* a write past `ulimit -f` then fails like any other */
    signal(SIGCHLD, SIG_DFL);             /* or nothing would tell how a worker died */
    setenv("PATH", _PATH_DEFPATH, false); /* PoCL looks there for its linker */
    return false;
}

void kr_program_end(void)
{
    kr_caches_end_shelter();
    kr_interrupt_obey();
    kr_console_leave();
}

kr_invocation kr_invocation_of(const kr_program *program, int argument_count, char **arguments,
                               const kr_workload *const *workloads)
{
    kr_invocation call = {
        .workloads = workloads, .seed = 1, .race.timeout_seconds = default_timeout_seconds};
    kr_words_add(&call.command, program->name, &call.arena);
    for (int i = 1; i < argument_count; i++) {
        kr_words_add(&call.command, arguments[i], &call.arena);
    }
    return call;
}

static void write_help(const kr_program *program, const kr_command_row *chosen, kr_text *text)
{
    const kr_command_row *rows = program->commands;
    bool is_of_all = chosen == rows;
    kr_grid grid = {0};
    if (is_of_all) {
        kr_text_format(text, "%s\n\n", program->purpose);
    }
    for (const kr_command_row *row = rows; row < rows + program->command_count; row++) {
        if (row->run && (is_of_all || chosen == row)) {
            kr_grid_start_row(&grid);
            kr_grid_add(&grid,
                        (kr_cell){.text = kr_arena_format(&grid.arena, "  %s %s %s", program->name,
                                                          row->name, row->words),
                                  .left = true});
            kr_grid_add(&grid, (kr_cell){.text = row->summary, .left = true});
        }
    }
    kr_text_append(text, "Usage:\n");
    kr_grid_finish(&grid, false, text);
    kr_options_describe(chosen->id, text);
    if (is_of_all) {
        kr_text_format(text, "\nEach command takes --help. For example:\n%s", program->examples);
    }
}

static kr_status find_command(const kr_program *program, kr_invocation *call, const char *word,
                              const kr_command_row **found, kr_error *error)
{
    const char **names = kr_arena_allocate(&call->arena, program->command_count, sizeof *names);
    for (size_t i = 1; i < program->command_count; i++) {
        names[i - 1] = program->commands[i].name;
    }
    const kr_workload *const *some;
    if (names[0] && (strchr(word, '.') || kr_workloads_select(call->workloads, word, &call->arena,
                                                              &some, error) == KR_OK)) {
        return KR_FAIL(error, KR_BAD_INPUT, "unknown command '%s'; did you mean '%s %s'?", word,
                       names[0], word);
    }
    size_t index;
    KR_TRY(kr_name_find("command", word, names, &index, error));
    *found = &program->commands[index + 1];
    return KR_OK;
}

kr_status kr_command_choose(const kr_program *program, kr_invocation *call,
                            const kr_command_row **chosen, kr_text *answer, kr_error *error)
{
    const char *const *words = call->command.items + 1;
    size_t count = call->command.count - 1;
    *chosen = NULL;
    if (count > 0 && strcmp(words[0], "--version") == 0) {
        kr_text_format(answer, "%s " KR_VERSION "\n", program->name);
        return KR_OK;
    }
    if (count > 0 && strcmp(words[0], "help") == 0) {
        call->help = true;
        words++;
        count--;
    }
    const kr_command_row *row = program->commands;
    if (count > 0 && words[0][0] != '-') {
        KR_TRY(find_command(program, call, *words++, &row, error));
        count--;
    }
    KR_TRY(kr_options_parse(row->id, words, count, call, error));
    if (call->help || !row->run) {
        write_help(program, row, answer);
        return KR_OK;
    }
    if (!row->words[0] && call->words.count > 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' is not expected here%s", call->words.items[0],
                       row == program->commands ? "; a command comes before its options" : "");
    }
    *chosen = row;
    return KR_OK;
}

kr_exit kr_exit_code_of_failure(kr_status status)
{
    return status == KR_BAD_INPUT     ? KR_EXIT_BAD_INPUT
           : status == KR_UNSUPPORTED ? KR_EXIT_NOTHING_RAN
                                      : KR_EXIT_FAILED;
}
