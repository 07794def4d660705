/* A search in T4, the open results format of Kernel Tuner and KTT, by its schema 1.0.0. */
#ifndef KR_RESULTS_T4_H
#define KR_RESULTS_T4_H

#include "results/results.h"

/* `lane` is one of the race's, and was searched. */
void kr_tuning_to_t4(const kr_race_result *race, const kr_lane_result *lane, kr_text *text);

#endif
