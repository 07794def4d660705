/* The modes side by side. Each mode has run the same races in the same order, one mode after
 * another. */
#include "report/parts.h"

/* How many races a mode has, or 0 where there is only one mode. */
static size_t count_in_a_mode(const kr_results *results)
{
    for (size_t i = 1; i < results->race_count; i++) {
        if (results->races[i].mode != results->races[0].mode) {
            return i;
        }
    }
    return 0;
}

static bool kept_default(const kr_race_result *race, const kr_lane_result *lane)
{
    const kr_manner usual = {.math = race->math};
    return lane->tuning && lane->tuning->winner.count == 0 &&
           kr_manner_same(&lane->tuning->manner, &usual);
}

/* Tells whether it has marked a lane. */
static bool add_row(kr_grid *grid, const char *name, const kr_race_result *race)
{
    bool has_mark = false;
    kr_grid_start_row(grid);
    kr_grid_add_words(grid, name);
    kr_grid_add_words(grid, kr_mode_names[race->mode]);
    for (const kr_lane_result *lane = race->lanes; lane < race->lanes + race->lane_count; lane++) {
        const char *text = kr_lane_status_names[lane->status];
        if (lane->status == KR_LANE_OK) {
            has_mark |= kept_default(race, lane);
            text = kr_arena_format(&grid->arena, "%s%s", kept_default(race, lane) ? "*" : "",
                                   kr_label_rate(race->rates, race, lane).text);
        }
        if (kr_has_column(lane)) {
            kr_grid_add_figure(grid, text);
        }
    }
    return has_mark;
}

static void write_series(const kr_series *series, size_t stride, bool colour, kr_text *text)
{
    const kr_race_result *first = series->races;
    const kr_results *results = series->results;
    bool has_mark = false;
    kr_grid grid = {0};
    kr_grid_start_row(&grid);
    kr_grid_add(&grid, (kr_cell){.text = "", .joined = 1});
    kr_add_lane_headings(&grid, first, first->lane_count);
    for (const kr_race_result *race = first; race < first + series->race_count; race++) {
        kr_text name = {0};
        if (series->race_count > 1) {
            kr_describe_race(series, race, &name);
        }
        for (size_t i = (size_t)(race - results->races); i < results->race_count; i += stride) {
            has_mark |= add_row(&grid, i < stride ? kr_text_string(&name) : "", &results->races[i]);
        }
        kr_text_free(&name);
    }
    kr_text_append(text, "\n\n");
    kr_paragraph(text, 0, "%s in each mode, in %s:", first->workload, first->rates->heading);
    kr_grid_finish(&grid, colour, text);
    kr_paragraph(text, 0, "Each row is a race of its own, so drift lies between them.%s",
                 has_mark ? " At * the default stood, and ran as in matched mode." : "");
}

void kr_report_modes(const kr_results *results, bool colour, kr_text *text)
{
    size_t stride = count_in_a_mode(results);
    for (size_t i = 0; i < results->summary_count; i++) {
        kr_series series = kr_series_of(results, &results->summaries[i]);
        if (series.summary->workload && series.summary->first_race < stride) {
            write_series(&series, stride, colour, text);
        }
    }
}
