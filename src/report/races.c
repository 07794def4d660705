/* The table of a series: a row for each race, and each lane's speeds side by side. */
#include <string.h>

#include "report/parts.h"

enum {
    MOST_KEYS = 32
};

/* The settings that head the rows. */
typedef struct {
    const char *names[MOST_KEYS];
    size_t count;
} row_keys;

/* Whatever was swept heads the rows, as does a size `n` that leads the others. The other settings
 * go into the title. */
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
        bool is_n = is_size && strcmp(setting->name, "n") == 0;
        if ((is_n || kr_setting_varies(series, setting)) && keys.count < MOST_KEYS) {
            keys.names[keys.count++] = setting->name;
        } else {
            kr_text_format(&title, " %s=%s", setting->name, setting->text);
        }
    }
    kr_paragraph(text, 0,
                 first->mode == KR_MODE_MATCHED ? "%s%s (%s mode, %s math)" : "%s%s (%s mode)",
                 first->workload, kr_text_string(&title), kr_mode_names[first->mode],
                 kr_math_names[first->math]);
    kr_text_free(&title);
    return keys;
}

static void add_headings(kr_grid *grid, const kr_race_result *race, const row_keys *keys)
{
    for (int line = 0; line < 2; line++) {
        kr_grid_start_row(grid);
        for (size_t i = 0; i < keys->count; i++) {
            kr_grid_add_figure(grid, line == 0 ? "" : keys->names[i]);
        }
        for (size_t lane = 0; lane < race->lane_count; lane++) {
            if (!kr_has_column(&race->lanes[lane])) {
                continue;
            }
            kr_grid_add_figure(grid, "");
            if (line == 0) {
                kr_grid_add(grid, (kr_cell){.text = kr_lane_label(race, lane).text,
                                            .bold = true,
                                            .joined = race->rate_count - 1});
            }
            for (size_t i = 0; line == 1 && i < race->rate_count; i++) {
                kr_grid_add_figure(grid, race->rates[i].heading);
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
        kr_grid_add_figure(grid, !setting                           ? "-"
                                 : setting->kind == KR_SETTING_SIZE ? size.text
                                                                    : setting->text);
    }
    for (const kr_lane_result *lane = race->lanes; lane < race->lanes + race->lane_count; lane++) {
        if (!kr_has_column(lane)) {
            continue;
        }
        kr_grid_add_figure(grid, "");
        if (lane->status != KR_LANE_OK) {
            kr_grid_add(grid, (kr_cell){.text = kr_lane_status_names[lane->status],
                                        .joined = race->rate_count - 1});
        }
        for (size_t i = 0; lane->status == KR_LANE_OK && i < race->rate_count; i++) {
            kr_grid_add_figure(grid, kr_label_rate(&race->rates[i], race, lane).text);
        }
    }
}

static void write_roof(const kr_device *device, const kr_roof *roof, kr_text *text)
{
    static const char *const units[] = {"GB/s", "TFLOP/s in float", "TFLOP/s in double"};
    kr_text list = {0};
    for (kr_roof_kind kind = 0; kind < KR_ROOF_KINDS; kind++) {
        double rate = roof->rates[kind] / (kind == KR_ROOF_MEMORY ? KR_GIGA : KR_TERA);
        if (rate > 0) {
            kr_text_format(&list, "%s%s %s", list.length > 0 ? ", " : "",
                           kr_label_figure(rate).text, units[kind]);
        }
    }
    if (list.length > 0) {
        kr_paragraph(text, 0, "Roofs of %s: %s", device->name, list.data);
    }
    kr_text_free(&list);
}

static bool uses_device(const kr_race_result *race, const kr_device *device)
{
    bool does = false;
    for (size_t i = 0; i < race->lane_count; i++) {
        does |= race->lanes[i].lane.device == device;
    }
    return does;
}

static void write_lanes(const kr_series *series, kr_text *text)
{
    const kr_race_result *race = series->races;
    kr_grid grid = {0};
    for (size_t i = 0; i < race->lane_count; i++) {
        const kr_lane *lane = &race->lanes[i].lane;
        if (kr_has_column(&race->lanes[i])) {
            kr_grid_start_row(&grid);
            kr_grid_add_words(&grid, kr_lane_label(race, i).text);
            kr_grid_add_words(&grid, kr_arena_format(&grid.arena, "device %zu, %s",
                                                     lane->device->id, lane->device->name));
            kr_grid_add_words(&grid, lane->library ? race->lanes[i].report.library_version
                                                   : lane->adapter->driver);
        }
    }
    kr_grid_finish(&grid, false, text);
    for (size_t id = 0; id < series->results->machine->device_count; id++) {
        const kr_device *device = &series->results->machine->devices[id];
        if (series->results->roofs && uses_device(race, device)) {
            write_roof(device, &series->results->roofs[id], text);
        }
        kr_report_conditions(series, device, text);
    }
}

static void write_table(const kr_series *series, bool with_lanes, bool colour, kr_text *text)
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
    kr_report_findings(series, colour, text);
    kr_report_energy(series, colour, text);
    kr_report_tuning(series, text);
    if (with_lanes) {
        write_lanes(series, text);
    }
    kr_report_remarks(series, true, text);
}

static bool has_lanes(const kr_race_result *race)
{
    for (size_t i = 0; i < race->lane_count; i++) {
        if (kr_has_column(&race->lanes[i])) {
            return true;
        }
    }
    return false;
}

/* The last word on a set of lanes: a verdict over several workloads. That of the first device comes
 * last of all. */
static void write_means(const kr_results *results, bool is_brief, bool colour, kr_text *text)
{
    for (size_t i = results->summary_count; i > 0; i--) {
        kr_series series = kr_series_of(results, &results->summaries[i - 1]);
        if (series.summary->workload) {
            continue;
        }
        kr_text_append(text, text->length > 0 ? "\n\n" : "");
        kr_report_overview(&series, colour, text);
        kr_text_append(text, "\n");
        if (is_brief) {
            kr_report_energy(&series, colour, text);
        }
        write_lanes(&series, text);
        if (is_brief) {
            kr_report_remarks(&series, true, text);
        }
        kr_report_verdict(&series, text);
    }
}

/* Whether a later summary, of several workloads, takes this one in. */
static bool is_in_a_mean(const kr_results *results, const kr_summary *summary)
{
    for (const kr_summary *later = summary; later < results->summaries + results->summary_count;
         later++) {
        if (!later->workload) {
            return later->first_race <= summary->first_race;
        }
    }
    return false;
}

void kr_report_races(const kr_results *results, bool is_brief, bool colour, kr_text *text)
{
    if (results->race_count > 0 && !has_lanes(results->races)) {
        kr_report_remarks(&(kr_series){.races = results->races, .race_count = 1}, false, text);
        return;
    }
    for (size_t i = 0; i < results->summary_count; i++) {
        kr_series series = kr_series_of(results, &results->summaries[i]);
        bool has_libraries = kr_own_lane_count(series.races) < series.races->lane_count;
        bool stands_alone = has_libraries || !is_in_a_mean(results, series.summary);
        if (series.summary->workload && (!is_brief || stands_alone)) {
            kr_text_append(text, text->length > 0 ? "\n\n" : "");
            write_table(&series, stands_alone, colour, text);
            kr_report_verdict(&series, text);
            kr_report_explanations(&series, colour, text);
        }
    }
    write_means(results, is_brief, colour, text);
    kr_report_modes(results, colour, text);
}
