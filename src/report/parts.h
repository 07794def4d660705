/* The parts that terminal.h's reports are made of. Each works on the races of one summary. */
#ifndef KR_REPORT_PARTS_H
#define KR_REPORT_PARTS_H

#include "base/number.h"
#include "report/grid.h"
#include "report/terminal.h"

typedef struct {
    const kr_race_result *races;
    size_t race_count;
    const kr_summary *summary;
} kr_series;

kr_series kr_series_of(const kr_results *results, const kr_summary *summary);

/* "OpenCL", or "OpenCL #2" where the race has several lanes of it. */
kr_label kr_lane_label(const kr_race_result *race, size_t lane);

/* Goes through the params and then the config. NULL for a tunable that the user left to us. */
const kr_setting *kr_setting_of_problem(const kr_race_result *race, size_t index);

/* Whether a setting tells the races apart. */
bool kr_setting_varies(const kr_series *series, const kr_setting *setting);
const kr_setting *kr_setting_find(const kr_race_result *race, const char *name);

/* Why lanes gave no result and, if asked, the notes of races and lanes: each said once. */
void kr_report_remarks(const kr_series *series, bool with_notes, kr_text *text);

/* Sentences on which lane is faster, and how sure that is. */
void kr_report_verdict(const kr_series *series, kr_text *text);

#endif
