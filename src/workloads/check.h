/* Judging one value of a lane's output. */
#ifndef KR_WORKLOADS_CHECK_H
#define KR_WORKLOADS_CHECK_H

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

/* Each of these records the first failure in `check`. What is not finite never passes. */
void kr_check_value(kr_check *check, kr_place place, double found, kr_expected expected);
void kr_check_finite(kr_check *check, kr_place place, double found);

#endif
