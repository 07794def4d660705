/* Standard output and standard error. */
#ifndef KR_CLI_CONSOLE_H
#define KR_CLI_CONSOLE_H

#include "base/error.h"
#include "base/text.h"

/* Fills any closed standard descriptor, whose number a socket would otherwise be given. A pipe
 * whose reader has left no longer ends the program, which may still have files to write. */
void kr_console_secure(void);

/* Dies of SIGPIPE now, as other programs do, if standard output's reader has left. */
void kr_console_leave(void);

/* Fails if standard output is known to take nothing. */
kr_status kr_console_check(kr_error *error);

/* Writes the text to standard output and frees it. A reader that has left is no failure. */
kr_status kr_print(kr_text *text, kr_error *error);

/* Writes "kernelrace: MESSAGE" to standard error, as plain text whatever it holds. */
void kr_complain(const char *message);

/* Warns of the drivers that crashed or hung as they were closed, which cost no result. */
void kr_warn_of_mishaps(void);

/* Holds back complaints and progress, which every rank of a job would repeat. */
void kr_console_hush(bool hushes);

/* Whether standard output is a terminal that wants colour. */
bool kr_wants_colour(void);

/* Progress through a number of races: a bar on a terminal, and otherwise a line for each title. */
typedef struct {
    size_t done;
    size_t total;
    char title[96];
    const char *doing;
    double drawn_seconds;
} kr_progress;

void kr_progress_begin(kr_progress *progress, const char *title);
void kr_progress_show(void *progress, double fraction, const char *doing);
void kr_progress_clear(void);

#endif
