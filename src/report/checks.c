/* The outcome of `verify`. */
#include "report/parts.h"

typedef struct {
    size_t passed;
    size_t failed;
} tally;

static void add_row(kr_grid *grid, const char *const *cells, size_t count)
{
    kr_grid_start_row(grid);
    for (size_t i = 0; i < count; i++) {
        kr_grid_add_words(grid, cells[i]);
    }
}

static void add_lane(const kr_series *series, size_t index, kr_grid *grid, tally *total)
{
    const kr_lane *lane = &series->races->lanes[index].lane;
    size_t counts[KR_LANE_ERROR + 1] = {0};
    for (size_t i = 0; i < series->race_count; i++) {
        kr_lane_status status = series->races[i].lanes[index].status;
        counts[status]++;
        total->passed += status == KR_LANE_OK;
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
    add_row(grid, cells, KR_COUNT(cells));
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
        kr_report_remarks(&series, false, text);
        kr_text_append(text, "\n");
    }
    kr_text_format(text, "%zu checks passed and %zu failed.\n", total.passed, total.failed);
}

static void add_job_lane(const kr_race_result *race, size_t index, kr_grid *grid)
{
    const kr_lane_result *lane = &race->lanes[index];
    const char *finding =
        lane->status != KR_LANE_OK                                    ? ""
        : lane->checked == KR_BY_NOTHING                              ? "unconfirmed"
        : lane == race->reference && lane->checked == KR_BY_AGREEMENT ? "the reference"
        : lane->error > 0 ? kr_arena_format(&grid->arena, "within %.1e", lane->error)
                          : "exact";
    kr_label label = kr_lane_label(race, index);
    const char *cells[] = {label.text, lane->lane.device->name, kr_lane_status_names[lane->status],
                           finding};
    add_row(grid, cells, KR_COUNT(cells));
}

void kr_report_job_checks(const kr_results *results, kr_text *text)
{
    for (const kr_race_result *race = results->races; race < results->races + results->race_count;
         race++) {
        kr_text title = {0};
        for (size_t i = 0; i < race->params.count; i++) {
            kr_text_format(&title, " %s=%s", race->params.items[i].name,
                           race->params.items[i].text);
        }
        kr_text_append(text, race > results->races ? "\n" : "");
        kr_paragraph(text, 0, "%s%s", race->workload, kr_text_string(&title));
        kr_text_free(&title);
        kr_grid grid = {0};
        for (size_t lane = 0; lane < race->lane_count; lane++) {
            if (!race->lanes[lane].lane.absence) {
                add_job_lane(race, lane, &grid);
            }
        }
        kr_grid_finish(&grid, false, text);
        const kr_series series = {.races = race, .race_count = 1, .results = results};
        kr_report_findings(&series, false, text);
        kr_report_remarks(&series, true, text);
    }
}
