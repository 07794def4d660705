/* The speeds that follow from a lane's time: the workload's rates, and the share of the roof. */
#ifndef KR_RESULTS_SPEEDS_H
#define KR_RESULTS_SPEEDS_H

#include "results/results.h"

/* For a lane that has a time. */
double kr_rate_of(const kr_rate *rate, const kr_race_result *race, const kr_lane_result *lane);

/* How often a pass does the work that the race's flops, bytes and items count. */
double kr_work_multiple(const kr_race_result *race, const kr_lane_result *lane);

/* The same for the race as a whole: that of its first lane to pass. */
double kr_race_work_multiple(const kr_race_result *race);

/* A solver's lanes may take different numbers of iterations, so equal work is one of those. */
bool kr_race_is_solver(const kr_race_result *race);
double kr_seconds_of_equal_work(const kr_race_result *race, const kr_lane_result *lane);

/* Whether any lane has a time. */
bool kr_races_are_timed(const kr_race_result *races, size_t race_count);

static inline bool kr_is_timed(const kr_results *results)
{
    return kr_races_are_timed(results->races, results->race_count);
}

/* In operations where the race's first rate of work counts those, else in bytes, else in passes. */
typedef struct {
    double value;     /* 0 where the lane has no reading */
    const char *unit; /* "GFLOP/J", "GB/J" or "passes/J"; NULL likewise */
} kr_work_a_joule;

kr_work_a_joule kr_work_a_joule_of(const kr_race_result *race, const kr_lane_result *lane);

/* Up to this, a share over the whole is within the noise of the roof itself. */
#define KR_ROOF_NOISE 1.1

bool kr_race_needs_roof(const kr_race_result *race, kr_roof_kind kind);

/* The time that the roofs allow for a lane's pass, over the time that it took. */
typedef struct {
    const char *bound; /* "memory" or "arithmetic"; NULL where the share is unknown */
    double share;
} kr_roof_share;

kr_roof_share kr_roof_share_of(const kr_results *results, const kr_race_result *race,
                               const kr_lane_result *lane);

#endif
