/* A course: what one lane runs in a race, and where that lies in the shared memory. Lanes with
 * equal recipes have one course, and courses have one copy of the inputs where they can. */
#ifndef KR_RACE_COURSE_H
#define KR_RACE_COURSE_H

#include "race/race.h"
#include "race/worker/protocol.h"

typedef struct {
    kr_recipe recipe; /* its problem is never NULL */
    kr_plan plan;
    kr_text order; /* see worker/order.h */
    kr_layout layout;
    bool has_own_inputs; /* and not those of the race's own course */
    void *inputs[KR_MAX_BUFFERS];
    void *outputs[KR_MAX_BUFFERS];
} kr_course;

/* A zeroed one can be freed. */
typedef struct {
    kr_course *items[KR_MAX_LANES + 1]; /* the first is the race's own, which no lane need take */
    size_t count;
    kr_course *of_lane[KR_MAX_LANES];
    uint64_t total_bytes; /* of the shared memory */
} kr_courses;

/* Plans each lane's recipe. The problem must be settled. */
kr_status kr_courses_plan(const kr_lanes *lanes, kr_problem *problem,
                          const kr_race_options *options, kr_courses *courses, kr_error *error);

/* Writes the orders into zeroed shared memory. */
void kr_courses_lay_out(kr_courses *courses, char *shared);

/* Then makes the inputs of those courses that the lanes take. */
kr_status kr_courses_fill(kr_courses *courses, kr_lane_set lanes, kr_error *error);

void kr_courses_free(kr_courses *courses);

/* The kernels of a built-in workload. */
kr_source kr_source_of(const kr_workload *workload);

#endif
