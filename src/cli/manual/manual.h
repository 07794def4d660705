/* `--generate man|bash|zsh`: a program's man page and completions, which the build installs. Each
 * is a template from this folder, filled from the rows of commands, options and workloads. */
#ifndef KR_CLI_MANUAL_MANUAL_H
#define KR_CLI_MANUAL_MANUAL_H

#include "cli/program.h"

bool kr_is_manual_asked(int argument_count, char **arguments);

/* Prints what the arguments ask for, or a complaint. */
kr_exit kr_print_manual(const kr_program *program, int argument_count, char **arguments,
                        const kr_workload *const *workloads);

/* The rest is for this folder. */
typedef struct {
    const kr_program *program;
    const kr_workload *const *workloads;
    kr_text text;
    kr_arena arena;
} kr_manual;

/* page.c, in roff */
void kr_manual_write_heading(kr_manual *manual);
void kr_manual_write_commands(kr_manual *manual);
void kr_manual_write_options(kr_manual *manual);
void kr_manual_write_workloads(kr_manual *manual);
void kr_manual_write_examples(kr_manual *manual);

/* completion.c: the arms of the `case` in offer.sh */
void kr_manual_write_offers(kr_manual *manual);

#endif
