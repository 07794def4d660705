/* The options, as rows from which the parser, the help, the man page and the completions come. */
#ifndef KR_CLI_OPTIONS_H
#define KR_CLI_OPTIONS_H

#include "cli/command.h"

typedef struct {
    const char *name;
    const char *value; /* "" where it takes none */
    unsigned commands;
    kr_status (*set)(kr_invocation *call, const char *value,
                     kr_error *error); /* NULL for a job's, or a need */
    const char *help;
} kr_option_row;

enum {
    KR_MOST_OPTIONS = 64
};

extern const kr_option_row kr_options[];
extern const size_t kr_option_count;

/* What --to takes, by kr_language, ending in NULL. */
extern const char *const kr_language_words[];

#endif
