/* The table of a series: a row for each race, and each lane's speeds side by side. */
#include "report/parts.h"

enum {
    MOST_KEYS = 32
};

/* The settings that head the rows. */
typedef struct {
    const char *names[MOST_KEYS];
    size_t count;
} row_keys;

/* The size and whatever was swept head the rows. The other settings go into the title. */
static row_keys write_title(const kr_series *series, kr_text *text)
{
    const kr_race_result *first = series->races;
    row_keys keys = {0};
    kr_text title = {0};
    bool has_size = false;
    for (size_t i = 0; i < first->params.count + first->config.count; i++) {
        const kr_setting *setting = kr_setting_of_problem(first, i);
        if (!setting) {
            continue;
        }
        bool is_size = !has_size && setting->kind == KR_SETTING_SIZE;
        has_size |= is_size;
        if ((is_size || kr_setting_varies(series, setting)) && keys.count < MOST_KEYS) {
            keys.names[keys.count++] = setting->name;
        } else {
            kr_text_format(&title, " %s=%s", setting->name, setting->text);
        }
    }
    kr_paragraph(text, 0,
                 first->mode == KR_MODE_STOCK ? "%s%s (%s mode)" : "%s%s (%s mode, %s math)",
                 first->workload, kr_text_string(&title), kr_mode_names[first->mode],
                 kr_math_names[first->math]);
    kr_text_free(&title);
    return keys;
}

static bool has_column(const kr_lane_result *lane)
{
    return !lane->lane.absence;
}

static void add_headings(kr_grid *grid, const kr_race_result *race, const row_keys *keys)
{
    for (int line = 0; line < 2; line++) {
        kr_grid_start_row(grid);
        for (size_t i = 0; i < keys->count; i++) {
            kr_grid_add(grid, (kr_cell){.text = line == 0 ? "" : keys->names[i]});
        }
        for (size_t lane = 0; lane < race->lane_count; lane++) {
            if (!has_column(&race->lanes[lane])) {
                continue;
            }
            kr_grid_add(grid, (kr_cell){.text = ""});
            if (line == 0) {
                kr_grid_add(grid, (kr_cell){.text = kr_lane_label(race, lane).text,
                                            .bold = true,
                                            .joined = race->metric_count - 1});
            }
            for (size_t i = 0; line == 1 && i < race->metric_count; i++) {
                kr_grid_add(grid, (kr_cell){.text = race->metrics[i].heading});
            }
        }
    }
}

static void add_row(kr_grid *grid, const kr_race_result *race, const row_keys *keys)
{
    kr_grid_start_row(grid);
    for (size_t i = 0; i < keys->count; i++) {
        const kr_setting *setting = kr_setting_find(race, keys->names[i]);
        kr_label size = kr_label_count(setting ? setting->size : 0);
        kr_grid_add(grid, (kr_cell){.text = !setting                           ? "-"
                                            : setting->kind == KR_SETTING_SIZE ? size.text
                                                                               : setting->text});
    }
    for (const kr_lane_result *lane = race->lanes; lane < race->lanes + race->lane_count; lane++) {
        if (!has_column(lane)) {
            continue;
        }
        kr_grid_add(grid, (kr_cell){.text = ""});
        if (lane->status != KR_LANE_OK) {
            kr_grid_add(grid, (kr_cell){.text = kr_lane_status_names[lane->status],
                                        .joined = race->metric_count - 1});
        }
        for (size_t i = 0; lane->status == KR_LANE_OK && i < race->metric_count; i++) {
            kr_grid_add(
                grid,
                (kr_cell){
                    .text = kr_label_figure(kr_metric_of(&race->metrics[i], lane->seconds)).text});
        }
    }
}

static void write_lanes(const kr_race_result *race, kr_text *text)
{
    kr_grid grid = {0};
    for (size_t i = 0; i < race->lane_count; i++) {
        const kr_lane *lane = &race->lanes[i].lane;
        if (has_column(&race->lanes[i])) {
            kr_grid_start_row(&grid);
            kr_grid_add(&grid, (kr_cell){.text = kr_lane_label(race, i).text, .left = true});
            kr_grid_add(&grid,
                        (kr_cell){.text = kr_arena_format(&grid.arena, "device %zu, %s",
                                                          lane->device->id, lane->device->name),
                                  .left = true});
            kr_grid_add(&grid, (kr_cell){.text = lane->adapter->driver, .left = true});
        }
    }
    kr_grid_finish(&grid, false, text);
}

static void write_table(const kr_series *series, bool colour, kr_text *text)
{
    row_keys keys = write_title(series, text);
    kr_grid grid = {0};
    add_headings(&grid, series->races, &keys);
    for (size_t i = 0; i < series->race_count; i++) {
        add_row(&grid, &series->races[i], &keys);
    }
    kr_text_append(text, "\n");
    kr_grid_finish(&grid, colour, text);
    kr_text_append(text, "\n");
    write_lanes(series->races, text);
    kr_report_remarks(series, true, text);
}

static bool has_lanes(const kr_race_result *race)
{
    for (size_t i = 0; i < race->lane_count; i++) {
        if (has_column(&race->lanes[i])) {
            return true;
        }
    }
    return false;
}

void kr_report_races(const kr_results *results, bool colour, kr_text *text)
{
    if (results->race_count > 0 && !has_lanes(results->races)) {
        kr_report_remarks(&(kr_series){.races = results->races, .race_count = 1}, false, text);
        return;
    }
    for (size_t i = 0; i < results->summary_count; i++) {
        kr_series series = kr_series_of(results, &results->summaries[i]);
        if (series.summary->workload) {
            kr_text_append(text, i > 0 ? "\n\n" : "");
            write_table(&series, colour, text);
            kr_report_verdict(&series, text);
        }
    }
    /* The verdicts over several workloads come last, and that of the first device last of all. */
    for (size_t i = results->summary_count; i > 0; i--) {
        kr_series series = kr_series_of(results, &results->summaries[i - 1]);
        if (!series.summary->workload) {
            kr_text_append(text, "\n");
            kr_report_verdict(&series, text);
        }
    }
}
