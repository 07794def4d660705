/* The table of energy: for each race, its lanes' watts, joules a pass and work a joule. */
#include <string.h>

#include "report/parts.h"
#include "results/speeds.h"

typedef enum {
    WATTS,
    JOULES,
    WORK,
    ROWS
} row_kind;

static bool has_reading(const kr_lane_result *lane)
{
    return lane->status == KR_LANE_OK && lane->energy && !lane->energy->absence;
}

static const kr_lane_result *first_with_reading(const kr_race_result *race)
{
    for (size_t i = 0; i < race->lane_count; i++) {
        if (has_reading(&race->lanes[i])) {
            return &race->lanes[i];
        }
    }
    return NULL;
}

/* Races of several workloads share only the lanes that are not libraries. */
static size_t columns_of(const kr_series *series)
{
    return series->summary->workload ? series->races->lane_count : kr_own_lane_count(series->races);
}

static void add_rows(kr_grid *grid, const kr_series *series, const kr_race_result *race,
                     const kr_lane_result *first)
{
    bool is_small = first->energy->joules < 1;
    const char *const headings[] = {"watts", is_small ? "mJ a pass" : "J a pass",
                                    kr_work_a_joule_of(race, first).unit};
    kr_text where = {0};
    kr_describe_race(series, race, &where);
    for (row_kind row = 0; row < ROWS; row++) {
        kr_grid_start_row(grid);
        if (series->race_count > 1) {
            kr_grid_add_words(grid, row == WATTS ? kr_text_string(&where) : "");
        }
        kr_grid_add_words(grid, headings[row] ? headings[row] : "");
        for (size_t i = 0; i < kr_min(columns_of(series), race->lane_count); i++) {
            const kr_lane_result *lane = &race->lanes[i];
            kr_label label = {"-"};
            if (has_reading(lane)) {
                const double values[] = {lane->energy->watts,
                                         lane->energy->joules * (is_small ? 1e3 : 1),
                                         kr_work_a_joule_of(race, lane).value};
                label = kr_label_figure(values[row]);
            }
            if (kr_has_column(lane)) {
                kr_grid_add_figure(grid, label.text);
            }
        }
    }
    kr_text_free(&where);
}

/* Says what was metered. */
static void write_legend(const kr_series *series, kr_text *text)
{
    kr_text counters = {0};
    bool is_sampled = false;
    bool restores = false;
    for (size_t r = 0; r < series->race_count; r++) {
        for (size_t i = 0; i < series->races[r].lane_count; i++) {
            const kr_energy *energy = series->races[r].lanes[i].energy;
            if (!has_reading(&series->races[r].lanes[i])) {
                continue;
            }
            if (!strstr(kr_text_string(&counters), energy->counter)) {
                kr_text_format(&counters, "%s%s", counters.length ? " and " : "", energy->counter);
            }
            is_sampled |= energy->is_sampled;
            restores |= energy->restoring_share > 0;
        }
    }
    kr_paragraph(text, 0, "Energy is the whole device's, idle power included, by %s%s.%s",
                 kr_text_string(&counters), is_sampled ? ", from samples of its power" : "",
                 restores ? " That of restoring the inputs between passes is taken off." : "");
    kr_text_free(&counters);
}

void kr_report_energy(const kr_series *series, bool colour, kr_text *text)
{
    kr_grid grid = {0};
    kr_grid_start_row(&grid);
    kr_grid_add(&grid, (kr_cell){"Energy", .left = true, .joined = series->race_count > 1});
    kr_add_lane_headings(&grid, series->races, columns_of(series));
    for (size_t i = 0; i < series->race_count; i++) {
        const kr_lane_result *first = first_with_reading(&series->races[i]);
        if (first) {
            add_rows(&grid, series, &series->races[i], first);
        }
    }
    if (!kr_grid_drop_if_bare(&grid)) {
        kr_grid_finish(&grid, colour, text);
        write_legend(series, text);
        kr_text_append(text, "\n");
    }
}
