/* A meeting: the races of one command, with their lanes, progress, results file and exit code. */
#ifndef KR_CLI_MEETING_H
#define KR_CLI_MEETING_H

#include "cli/command.h"
#include "cli/console.h"
#include "workloads/problem.h"

/* Problems that one set of lanes is to race. */
typedef struct {
    kr_lanes lanes;
    kr_problems problems;
} kr_heat;

typedef struct kr_meeting kr_meeting;

/* The kind of race that a meeting holds. */
typedef struct {
    kr_status (*choose_lanes)(const kr_machine *machine, const kr_lane_choice *choice,
                              kr_arena *arena, kr_lanes *lanes, kr_error *error);

    /* Adds one problem's race to the results, and on success points to its warnings. */
    kr_status (*hold)(kr_meeting *meeting, const kr_lanes *lanes, kr_crew *crew,
                      kr_problem *problem, const kr_notes **warnings, kr_error *error);
    kr_exit (*exit_code_of)(const kr_results *results);
    bool spans_devices; /* so that no one of them is named for it */
} kr_event;

/* races.c: the usual kind, in which every lane does the whole problem. */
extern const kr_event kr_event_races;

/* A zeroed one can be closed. */
struct kr_meeting {
    kr_invocation *call;
    const kr_event *event; /* NULL becomes the usual one */
    kr_machine machine;
    kr_lanes lanes;
    kr_heat *heats;
    size_t heat_count;
    size_t problem_count; /* of all the heats */
    kr_results results;
    kr_progress progress;
    bool has_audience; /* it publishes its results itself */
};

/* Refuses outputs that cannot be written, standard output among them if it is the only one. */
kr_status kr_meeting_check_outputs(kr_invocation *call, kr_error *error);

/* Sees that the drivers have a folder for their caches, and warns if it is not the user's own. */
void kr_meeting_shelter_drivers(void);

/* Starts the record, for a caller that sets the machine and the lanes itself. */
void kr_meeting_start(kr_invocation *call, kr_meeting *meeting);

/* Checks the outputs, starts the record, finds the devices and chooses the lanes. */
kr_status kr_meeting_open(kr_invocation *call, kr_meeting *meeting, kr_error *error);

/* The meeting takes over the problems, and leaves the caller's list empty. */
void kr_meeting_add(kr_meeting *meeting, const kr_lanes *lanes, kr_problems *problems);

/* Plans every race, so that bad input shows before any has run, and enters the libraries. */
kr_status kr_meeting_prepare(kr_meeting *meeting, kr_error *error);

/* Prepares, and then runs every race, in each mode that was asked for. */
kr_status kr_meeting_run(kr_meeting *meeting, kr_error *error);

/* Replaces the results file with what there is so far. */
kr_status kr_meeting_keep(const kr_meeting *meeting, kr_error *error);

/* Lines of parameters for a workload, ending in NULL. They live in the arena if they must be made.
 */
typedef const char *const *kr_lines_of(const kr_workload *workload, kr_arena *arena);

/* Opens a meeting on every device, unless some were chosen, and runs each workload's lines on the
 * lanes of each device in turn. */
kr_status kr_meeting_run_by_device(kr_invocation *call, const kr_workload *const *workloads,
                                   kr_lines_of *lines_of, kr_meeting *meeting, kr_error *error);

/* Writes the results file and prints the report, of the races that were finished even if `status`
 * is a failure; then frees everything. Gives `status`, or else its own. */
kr_status kr_meeting_close(kr_meeting *meeting, kr_status status,
                           void (*report)(const kr_results *, kr_text *), kr_exit *code,
                           kr_error *error);

/* Only frees. */
void kr_meeting_free(kr_meeting *meeting);

#endif
