/* Sharing out a machine's processors, so that a rank has the same ones however many others work. */
#ifndef KR_CLUSTER_PROCESSORS_H
#define KR_CLUSTER_PROCESSORS_H

#include <sched.h>

#include "base/common.h"

/* The processors that a rank may use, with the threads of each core together. */
typedef struct {
    size_t count;
    uint16_t numbers[CPU_SETSIZE];
    uint16_t cores[CPU_SETSIZE]; /* of each, counted from 0 */
} kr_processors;

kr_processors kr_processors_in(const cpu_set_t *set);
size_t kr_processors_core_count(const kr_processors *processors);

/* The part of one of `sharers`. Parts are equal, and of whole cores where there are enough. Where
 * there are too few processors, each gets one in turn. */
kr_processors kr_processors_part(const kr_processors *whole, size_t sharer, size_t sharers);

#endif
