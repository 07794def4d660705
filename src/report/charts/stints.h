/* What several charts ask of a panel's stints. */
#ifndef KR_REPORT_CHARTS_STINTS_H
#define KR_REPORT_CHARTS_STINTS_H

#include "report/charts/panels.h"
#include "results/speeds.h"

/* By domain, workload and parameters, so that the order of the files does not show. */
void kr_stints_sort(kr_panel *panel);

/* Groups them by workload, and gives each its name. */
void kr_stints_name(kr_panel *panel, kr_arena *arena);

typedef struct {
    const kr_stint **items;
    size_t count;
    size_t eligible_count;
    size_t workload_count; /* that are eligible, but have no stint among the items */
} kr_choice_of_stints;

/* At most `most` of the stints that are eligible (all, for NULL), by workload. Every workload gets
 * a like share, spread evenly over its stints. */
kr_choice_of_stints kr_stints_choose(const kr_panel *panel, const bool *eligible, size_t most,
                                     kr_arena *arena);

/* The fastest entrant that is not a library, or KR_MOST_ENTRANTS. */
size_t kr_stint_best(const kr_stint *stint);

/* The time of entrant `a` over that of `b`, for equal work. False if they were not compared. */
bool kr_stint_compare(const kr_stint *stint, size_t a, size_t b, kr_comparison *pair);

/* The first rate that counts work and not passes, else the first of all. NULL for a solver that has
 * none such. */
const kr_rate *kr_rate_of_equal_work(const kr_race_result *race);

#endif
