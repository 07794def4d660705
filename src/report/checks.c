/* The outcome of `verify`. */
#include "report/parts.h"

typedef struct {
    size_t passed;
    size_t failed;
    size_t unconfirmed; /* a job's lanes that nothing was held against */
} tally;

static void add_lane(const kr_series *series, size_t index, kr_grid *grid, tally *total)
{
    const kr_lane *lane = &series->races->lanes[index].lane;
    size_t counts[KR_LANE_ERROR + 1] = {0};
    for (size_t i = 0; i < series->race_count; i++) {
        kr_lane_status status = series->races[i].lanes[index].status;
        counts[status]++;
        bool is_checked = series->races[i].lanes[index].checked != KR_BY_NOTHING;
        total->passed += status == KR_LANE_OK && is_checked;
        total->unconfirmed += status == KR_LANE_OK && !is_checked;
        total->failed += kr_lane_status_fails(status);
    }
    kr_text outcome = {0};
    for (size_t status = 0; status < KR_COUNT(counts); status++) {
        if (counts[status] > 0) {
            kr_text_format(&outcome, "%s%zu %s", outcome.length > 0 ? ", " : "", counts[status],
                           kr_lane_status_names[status]);
        }
    }
    kr_label label = kr_lane_label(series->races, index);
    const char *cells[] = {series->summary->workload, label.text, lane->device->name,
                           kr_text_string(&outcome)};
    kr_grid_start_row(grid);
    for (size_t i = 0; i < KR_COUNT(cells); i++) {
        kr_grid_add(grid, (kr_cell){.text = cells[i], .left = true});
    }
    kr_text_free(&outcome);
}

void kr_report_checks(const kr_results *results, kr_text *text)
{
    tally total = {0};
    for (size_t i = 0; i < results->summary_count; i++) {
        kr_series series = kr_series_of(results, &results->summaries[i]);
        if (!series.summary->workload) {
            continue;
        }
        kr_grid grid = {0};
        for (size_t lane = 0; lane < series.races->lane_count; lane++) {
            if (!series.races->lanes[lane].lane.absence) {
                add_lane(&series, lane, &grid, &total);
            }
        }
        kr_grid_finish(&grid, false, text);
        kr_report_remarks(&series, series.races->reference != NULL, text);
        kr_text_append(text, "\n");
    }
    kr_text_format(text, "%zu checks passed and %zu failed.\n", total.passed, total.failed);
    if (total.unconfirmed > 0) {
        kr_text_format(text, "%zu ran with nothing to confirm the answers.\n", total.unconfirmed);
    }
}
