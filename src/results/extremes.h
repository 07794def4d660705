/* The conditions on one device over several races, where the worst of each reading stands. */
#ifndef KR_RESULTS_EXTREMES_H
#define KR_RESULTS_EXTREMES_H

#include "results/readings.h"

/* Before any race. */
#define KR_NO_EXTREMES ((kr_conditions){.other_processes = -1})

/* Of throttlings and of disturbances, the first stands. */
void kr_extremes_take_in(kr_conditions *worst, const kr_conditions *seen);

#endif
