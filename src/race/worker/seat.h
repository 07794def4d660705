/* A seat: the processors that a worker or a rank keeps to while others work beside it. */
#ifndef KR_RACE_WORKER_SEAT_H
#define KR_RACE_WORKER_SEAT_H

#include <sched.h>

#include "base/common.h"

/* Each thread gets one processor. With no threads, the worker stays as it is. */
typedef struct {
    uint32_t threads;
    uint16_t processors[CPU_SETSIZE];
} kr_seat;

/* Where the threads were before. */
typedef struct {
    uint32_t threads;
    uint32_t team; /* OpenMP's, or 0 if that was left alone */
    cpu_set_t *places;
} kr_former_seat;

/* The threads that OpenMP would start. */
uint32_t kr_usual_threads(void);

/* Seats OpenMP's team, or else only the calling thread. Undo it with kr_seat_leave. */
kr_former_seat kr_seat_take(const kr_seat *seat, bool is_team);
void kr_seat_leave(kr_former_seat *former);

/* For good: gives OpenMP that many threads on the processors, each on one of its own if `pins`. */
void kr_seat_team(const uint16_t *processors, size_t count, uint32_t threads, bool pins);

#endif
