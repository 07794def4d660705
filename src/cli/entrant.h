/* What a command's words name for racing: WORKLOAD|DOMAIN|all [NAME=VALUE]..., or FILE[:KERNEL] and
 * its arguments, or a job file. No words name the quick suite. */
#ifndef KR_CLI_ENTRANT_H
#define KR_CLI_ENTRANT_H

#include "cli/meeting.h"
#include "job/job.h"

/* A zeroed one can be freed. */
typedef struct {
    kr_script script;
    kr_job *job; /* NULL for workloads */
    kr_problems *lists;
    size_t list_count;
} kr_entrant;

/* Loads the problems, applies a job file's options, and refuses outputs that would replace inputs.
 */
kr_status kr_entrant_read(kr_invocation *call, kr_entrant *entry, kr_error *error);

/* Gives the problems to a meeting, for all its lanes. */
void kr_entrant_enter(kr_entrant *entry, kr_meeting *meeting);

/* Frees those that no meeting took; and loads them afresh, for another. */
void kr_entrant_unload(kr_entrant *entry);
kr_status kr_entrant_renew(kr_invocation *call, kr_entrant *entry, kr_error *error);

/* Only once its meetings are over. */
void kr_entrant_free(kr_entrant *entry);

/* run.c. Holds a meeting for the one workload or job that the words name. */
kr_status kr_race_named(kr_invocation *call, const kr_event *event,
                        void (*report)(const kr_results *, kr_text *), kr_exit *code,
                        kr_error *error);

#endif
