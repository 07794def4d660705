/* Judging the values of a lane's output. */
#ifndef KR_WORKLOADS_CHECK_H
#define KR_WORKLOADS_CHECK_H

#include "base/parallel.h"
#include "workloads/workload.h"

/* A place in a buffer, such as velocity[7].x */
typedef struct {
    const char *buffer;
    uint64_t index;
    char component; /* or 0 */
} kr_place;

typedef struct {
    double value;
    double scale; /* the size of the terms that made it */
    double tolerance;
} kr_expected;

/* Each of these records the first failure in `check`. What is not finite never passes, and an
 * expected value that is not finite leaves the check unmade. */
void kr_check_value(kr_check *check, kr_place place, double found, kr_expected expected);
void kr_check_finite(kr_check *check, kr_place place, double found);

/* Zeroed memory for a check's own use, to release with free. Where the host has too little, it
 * gives NULL and leaves the check unmade. */
void *kr_check_allocate(kr_check *check, uint64_t count, uint64_t item_bytes);

/* Judges 0 to `count` on all the cores, each part with a check of its own, and adds what they found
 * to `check`. `cost` is as in kr_parallel_weighted. */
void kr_check_in_parts(uint64_t count, uint64_t cost,
                       void (*judge)(const void *shared, kr_part part, kr_check *check),
                       const void *shared, kr_check *check);

void kr_check_add_figure(kr_check *check, kr_figure figure);

#endif
