/* The files that a command line names for writing, and what must hold before any work is done. */
#ifndef KR_CLI_OUTPUTS_H
#define KR_CLI_OUTPUTS_H

#include "cli/command.h"

typedef struct {
    const char *option;
    const char *path;
    const char *saved; /* the name that --save gives, or "" */
    bool is_report;
} kr_destination;

typedef struct {
    kr_destination *items;
    size_t count;
} kr_destinations;

/* Those of --json, --t4, --save, and --report or -o. The list lives in the invocation's arena. */
kr_destinations kr_destinations_of(kr_invocation *call);

/* Says that it is one of the race's inputs, and gives KR_BAD_INPUT. */
kr_status kr_destination_refuse_input(const kr_destination *destination, kr_error *error);

/* Refuses, as KR_BAD_INPUT and changing nothing, one that cannot be written, that is named twice,
 * or that holds results which the command reads. Warns of one that another run means to write. */
kr_status kr_outputs_check(kr_invocation *call, kr_error *error);

/* Refuses a file of a report that is such an input, or another option's file. */
kr_status kr_outputs_check_chart(kr_invocation *call, const char *path, kr_error *error);

/* Fails if no file is to be written and standard output takes nothing, so that work is in vain. */
kr_status kr_outputs_check_wanted(kr_invocation *call, kr_error *error);

/* Whether the JSON goes to standard output, and so takes the place of the table. */
bool kr_json_is_printed(const kr_invocation *call);

/* Writes the text to the file of --json, and frees it. */
kr_status kr_json_output_write(const kr_invocation *call, kr_text *json, kr_error *error);

/* Writes the JSON, if that is asked for, and prints the table, unless the JSON has its place. One
 * that fails does not keep the other back. Frees both. */
kr_status kr_outputs_publish(const kr_invocation *call, kr_text *table, kr_text *json,
                             kr_error *error);

/* For outputs that are all tried whatever fails. Gives the first failure, with `error` set to its
 * message, and says any later one at once. */
kr_status kr_first_failure(kr_status so_far, kr_status status, const kr_error *cause,
                           kr_error *error);

#endif
