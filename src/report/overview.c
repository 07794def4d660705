/* Several workloads at a glance: a row for each race, with the first of its rates. */
#include <math.h>
#include <string.h>

#include "report/parts.h"
#include "results/speeds.h"

/* The races of a series that have the same workload as this one. They stand together. */
static kr_series siblings_of(const kr_series *series, const kr_race_result *race)
{
    kr_series siblings = {0};
    for (size_t i = 0; i < series->race_count; i++) {
        if (strcmp(series->races[i].workload, race->workload) == 0) {
            siblings.races = siblings.races ? siblings.races : &series->races[i];
            siblings.race_count++;
        }
    }
    return siblings;
}

/* A race goes by its size (`n` where it has one), by what was asked for, and by what tells it from
 * its siblings. */
static void name_race(const kr_series *series, const kr_race_result *race, kr_text *name)
{
    const kr_series siblings = siblings_of(series, race);
    const kr_setting *size = kr_setting_find(race, "n");
    for (const kr_setting *setting = race->params.items;
         setting < race->params.items + race->params.count; setting++) {
        size = size || setting->kind != KR_SETTING_SIZE ? size : setting;
        if (setting == size || setting->given || kr_setting_varies(&siblings, setting)) {
            kr_text_format(name, " %s=%s", setting->name, setting->text);
        }
    }
}

/* Gives the share of the memory roof that it shows, or 0. */
static double add_row(kr_grid *grid, const kr_series *series, const kr_race_result *race)
{
    kr_text size = {0};
    name_race(series, race, &size);
    kr_grid_start_row(grid);
    kr_grid_add_words(grid,
                      kr_arena_format(&grid->arena, "%s%s", race->workload, kr_text_string(&size)));
    kr_grid_add_words(grid, race->rates->heading);
    kr_text_free(&size);

    kr_roof_share best = {0};
    for (size_t i = 0; i < kr_own_lane_count(race); i++) {
        const kr_lane_result *lane = &race->lanes[i];
        kr_roof_share roof = kr_roof_share_of(series->results, race, lane);
        best = roof.share > best.share ? roof : best;
        if (kr_has_column(lane)) {
            kr_grid_add_figure(grid, lane->status == KR_LANE_OK
                                         ? kr_label_rate(race->rates, race, lane).text
                                         : kr_lane_status_names[lane->status]);
        }
    }
    if (best.bound) {
        kr_grid_add_figure(grid, kr_label_share(best.share).text);
        kr_grid_add_words(grid, best.bound);
    }
    return best.bound && strcmp(best.bound, "memory") == 0 ? best.share : 0;
}

void kr_report_overview(const kr_series *series, bool colour, kr_text *text)
{
    const kr_race_result *first = series->races;
    kr_grid grid = {0};
    kr_grid_start_row(&grid);
    kr_grid_add(&grid, (kr_cell){.text = "", .joined = 1});
    kr_add_lane_headings(&grid, first, kr_own_lane_count(first));
    kr_grid_add(&grid, (kr_cell){.text = "best, of its roof", .joined = 1});
    double of_memory = 0;
    for (size_t i = 0; i < series->race_count; i++) {
        of_memory = fmax(of_memory, add_row(&grid, series, &series->races[i]));
    }
    kr_grid_finish(&grid, colour, text);
    kr_text_append(text, kr_excess_remark(of_memory));
}
