/* A workload with faults planted in it: a copy into x, then y = 2x + 1, on `n` elements.
 *
 * `fault=` spoils the kernel and the OpenMP version alike, except `crash`, `hang` and `late`, which
 * spoil only OpenMP, and `endless`, which spoils only the kernel. `repetition=` sets the plan's.
 * Where PLANTED_LOG names a file, each OpenMP launch appends a kr_planted_launch to it. */
#ifndef KR_TESTS_PLANTED_H
#define KR_TESTS_PLANTED_H

#include "workloads/workload.h"

typedef struct {
    int process;
    int rivals;       /* other workers that exist */
    int awake_rivals; /* of those, the ones that are not paused */
    int cores;        /* that the parent may use */
    bool restored;    /* no launch has run since the inputs were written */
} kr_planted_launch;

/* The planted workload alone, ending in NULL. */
extern const kr_workload *const kr_planted_workloads[];

#endif
