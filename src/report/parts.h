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
    const kr_results *results;
} kr_series;

kr_series kr_series_of(const kr_results *results, const kr_summary *summary);

static inline bool kr_has_column(const kr_lane_result *lane)
{
    return !lane->lane.absence;
}

/* Heads the columns of a race's first `count` lanes. */
void kr_add_lane_headings(kr_grid *grid, const kr_race_result *race, size_t count);

/* "GPU", "integrated GPU", "accelerator" or "CPU". */
const char *kr_device_kind_title(kr_device_kind kind);

/* Whether it was disturbed, or has a warning. */
bool kr_race_is_in_doubt(const kr_race_result *race);

kr_label kr_label_rate(const kr_rate *rate, const kr_race_result *race, const kr_lane_result *lane);

/* The line that explains a share of the memory roof above 100%, or "". */
const char *kr_excess_remark(double of_memory);

/* Appends what tells a race from the others of its series. */
void kr_describe_race(const kr_series *series, const kr_race_result *race, kr_text *text);

/* Goes through the params and then the config. NULL for a tunable that the user left to us. */
const kr_setting *kr_setting_of_problem(const kr_race_result *race, size_t index);

/* Whether a setting tells the races apart. */
bool kr_setting_varies(const kr_series *series, const kr_setting *setting);
const kr_setting *kr_setting_find(const kr_race_result *race, const char *name);

/* The tables of findings.c and overview.c. The first is left out where it would be empty. */
void kr_report_findings(const kr_series *series, bool colour, kr_text *text);
void kr_report_overview(const kr_series *series, bool colour, kr_text *text);

/* conditions.c. Nothing, unless the device told its clock. */
void kr_report_conditions(const kr_series *series, const kr_device *device, kr_text *text);

/* energy.c. Nothing, unless a lane has a reading. */
void kr_report_energy(const kr_series *series, bool colour, kr_text *text);

/* tuning.c. Nothing, unless the series is tuned. */
void kr_report_tuning(const kr_series *series, kr_text *text);

/* modes.c. Nothing, unless the results have several modes. */
void kr_report_modes(const kr_results *results, bool colour, kr_text *text);

/* explanations.c and kernels.c. Nothing, unless the races were explained. */
void kr_report_explanations(const kr_series *series, bool colour, kr_text *text);
void kr_report_kernels(const kr_race_result *race, bool colour, kr_text *text);

/* Why lanes gave no result and, if asked, the notes of races and lanes: each said once. */
void kr_report_remarks(const kr_series *series, bool with_notes, kr_text *text);

/* Sentences on which lane is faster, and how sure that is. */
void kr_report_verdict(const kr_series *series, kr_text *text);

#endif
