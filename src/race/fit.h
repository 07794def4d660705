/* Holding a plan against the limits of its lanes, before anything is allocated. */
#ifndef KR_RACE_FIT_H
#define KR_RACE_FIT_H

#include "race/lanes.h"
#include "race/worker/protocol.h"
#include "workloads/workload.h"

/* What all the lanes that are present can do, given the host's free memory. */
kr_envelope kr_envelope_of(const kr_lanes *lanes, uint64_t free_bytes);

kr_layout kr_layout_of(const kr_plan *plan, size_t order_bytes);

/* KR_UNSUPPORTED, with the bytes needed and the bytes there, if the lane cannot hold the plan. */
kr_status kr_check_fit(const kr_lane *lane, const kr_plan *plan, const kr_layout *layout,
                       uint64_t free_bytes, kr_error *error);

/* Why the lanes that are still in the race cannot all be open at once, or NULL if they can. */
const char *kr_why_in_turn(const kr_race_result *race, const kr_plan *plan, const kr_layout *layout,
                           uint64_t free_bytes);

#endif
