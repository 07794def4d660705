/* For a check that keeps no reference, and so costs as much each time. Most shapes of a kernel give
 * the very same bits, and buffers that have passed need not be judged again. */
#ifndef KR_WORKLOADS_VERDICTS_H
#define KR_WORKLOADS_VERDICTS_H

#include "workloads/workload.h"

enum {
    KR_KEPT_VERDICTS = 16
};

/* The latest passes of one problem and its candidates. A zeroed one is empty. */
typedef struct {
    size_t count;
    uint64_t digests[KR_KEPT_VERDICTS];
    kr_check checks[KR_KEPT_VERDICTS];
} kr_verdicts;

/* A workload's `check`, which must depend on no tunable. */
typedef void kr_judge(kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                      kr_check *check);

/* Gives the verdict that inputs and outputs with these bits have had, if they passed. Otherwise it
 * asks the judge. */
void kr_verdict_of(kr_verdicts *verdicts, kr_judge *judge, kr_problem *problem, const kr_plan *plan,
                   const kr_buffers *buffers, kr_check *check);

#endif
