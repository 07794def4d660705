/* A program is a table of commands. This leads from its first word to one of them, and from that
 * one's failure to an exit code. */
#ifndef KR_CLI_PROGRAM_H
#define KR_CLI_PROGRAM_H

#include "cli/command.h"

typedef struct {
    const char *name;
    kr_command_id id;
    kr_status (*run)(kr_invocation *call, kr_exit *code, kr_error *error);
    const char *words;
    const char *summary;
} kr_command_row;

typedef struct {
    const char *name;
    const char *summary;  /* a few words, for `man -k` */
    const char *purpose;  /* the paragraph that opens its help */
    const char *examples; /* the lines that close it */

    /* The first has the name "", and stands where no command is given. With no `run`, it helps. */
    const kr_command_row *commands;
    size_t command_count;
} kr_program;

/* Makes the process safe from what it inherited: its descriptors, signals, locale and environment.
 * Gives true instead if the process is a worker, whose work is then done. */
bool kr_program_serves_or_begins(int argument_count, char **arguments,
                                 const kr_workload *const *workloads);

/* Removes the run's temporary files, and dies of any signal that was put off. */
void kr_program_end(void);

/* The caller frees its arena. */
kr_invocation kr_invocation_of(const kr_program *program, int argument_count, char **arguments,
                               const kr_workload *const *workloads);

/* Finds the command and parses its options. Where the words ask only for help or the version,
 * `chosen` is NULL and `answer` has the text. */
kr_status kr_command_choose(const kr_program *program, kr_invocation *call,
                            const kr_command_row **chosen, kr_text *answer, kr_error *error);

kr_exit kr_exit_code_of_failure(kr_status status);

#endif
