/* Running a plan's passes on a set of kernels and buffers.
 *
 * A *stretch* is the launches and copies from one look at a flag, or one transfer, to the next, and
 * is one batch. A plan with neither is one stretch. Preparing or recording a batch is never timed.
 */
#ifndef KR_RACE_WORKER_PASSES_H
#define KR_RACE_WORKER_PASSES_H

#include "backend/context.h"

/* The caller sets the first four, and zeroes the rest. */
typedef struct {
    kr_context *context;
    const kr_plan *plan;
    kr_kernel *const *kernels;
    kr_buffer *const *buffers;
    struct kr_stretch *stretches;
    size_t stretch_count;
    size_t latest;
    bool has_run;    /* so a stretch that is new may be timed, and gets no cautious pace */
    bool cut_a_loop; /* in a stretch that is gone */
    uint32_t storage[KR_MAX_BUFFERS]; /* as the last run left it; see kr_walk */
} kr_passes;

/* What a run took. Each run adds to it. */
typedef struct {
    double seconds;
    double device_seconds;
    uint64_t commands;
    uint64_t turns;                  /* of loops that wait on a flag */
    uint32_t turns_of[KR_MAX_STEPS]; /* the same for each such loop, by its step */
    bool reached_limit;              /* such a loop ended with its flag still set */
} kr_tally;

/* Prepares the first stretch, so that a fault shows before anything runs. */
kr_status kr_passes_prepare(kr_passes *passes, kr_error *error);

/* A plan with flags or transfers runs one pass at a time. */
kr_status kr_passes_run(kr_passes *passes, uint64_t count, bool device_timer, kr_tally *tally,
                        kr_error *error);

/* The command of a launch or a copy that has no formula, for a caller who makes its own batches. */
void kr_passes_make_command(const kr_passes *passes, const kr_step *step, kr_command *command);

/* See kr_batch_cut_a_loop. */
kr_status kr_passes_cut_a_loop(kr_passes *passes, bool *cut, kr_error *error);
void kr_passes_free(kr_passes *passes);

#endif
