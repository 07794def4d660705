#include "report/pages/sheets.h"

#include "report/charts/wording.h"
#include "results/speeds.h"

void kr_mentions_add(kr_mentions *mentions, const char *phrase)
{
    for (size_t i = 0; i < mentions->count; i++) {
        if (strcmp(mentions->items[i], phrase) == 0) {
            return;
        }
    }
    if (mentions->count < KR_COUNT(mentions->items)) {
        mentions->items[mentions->count++] = phrase;
    } else {
        mentions->has_more = true;
    }
}

const char *kr_mentions_join(const kr_mentions *mentions, kr_arena *arena)
{
    kr_text text = {0};
    for (size_t i = 0; i < mentions->count; i++) {
        bool is_last = i + 1 == mentions->count && !mentions->has_more;
        kr_text_format(&text, "%s%s", i == 0 ? "" : is_last ? " and " : ", ", mentions->items[i]);
    }
    kr_text_append(&text, mentions->has_more ? " and others" : "");
    return kr_text_finish(&text, arena);
}

/* `telling` are the settings of the first race that the others do not all share. */
static const char *name_race(const kr_race_result *race, const kr_race_result *first,
                             const bool *telling, kr_arena *arena)
{
    kr_text name = {0};
    kr_text_append(&name, race->workload);
    const kr_setting *size = kr_settings_find(&race->params, "n");
    for (size_t i = 0; i < race->params.count + race->config.count; i++) {
        const kr_setting *setting = kr_setting_of_problem(race, i);
        if (!setting) {
            continue;
        }
        size = size || setting->kind != KR_SETTING_SIZE ? size : setting;
        if (setting == size || setting->given || i >= first->params.count || telling[i]) {
            kr_name_add_setting(&name, race, setting);
        }
    }
    return kr_text_finish(&name, arena);
}

static const char **name_races(const kr_results *results, kr_arena *arena)
{
    const char **names = kr_arena_allocate(arena, results->race_count, sizeof *names);
    for (size_t i = 0; i < results->summary_count; i++) {
        const kr_series series = kr_series_of(results, &results->summaries[i]);
        if (!series.summary->workload) {
            continue;
        }
        const kr_settings *params = &series.races->params;
        bool *telling = kr_arena_allocate(arena, params->count, sizeof *telling);
        for (size_t param = 0; param < params->count; param++) {
            telling[param] = kr_setting_varies(&series, &params->items[param]);
        }
        for (size_t race = 0; race < series.race_count; race++) {
            names[series.summary->first_race + race] =
                name_race(&series.races[race], series.races, telling, arena);
        }
    }
    return names;
}

const kr_lane_result *kr_lane_in_column(const kr_race_result *race, const kr_sheet_column *column)
{
    if (column->index != SIZE_MAX) {
        return &race->lanes[column->index];
    }
    for (size_t i = 0; i < race->lane_count; i++) {
        if (kr_lane_same(&race->lanes[i].lane, column->lane)) {
            return &race->lanes[i];
        }
    }
    return NULL;
}

static void add_column(kr_sheet *sheet, const kr_race_result *race, size_t index, kr_arena *arena)
{
    const kr_lane *lane = &race->lanes[index].lane;
    for (size_t i = 0; lane->library && i < sheet->column_count; i++) {
        if (kr_lane_same(sheet->columns[i].lane, lane)) {
            return;
        }
    }
    sheet->columns =
        kr_arena_grow(arena, sheet->columns, sheet->column_count, sizeof *sheet->columns);
    sheet->columns[sheet->column_count++] =
        (kr_sheet_column){lane, kr_lane_label(race, index), lane->library ? SIZE_MAX : index};
}

static const char *name_devices(const kr_sheet *sheet, kr_arena *arena)
{
    kr_mentions devices = {0};
    for (size_t i = 0; i < sheet->column_count; i++) {
        const kr_device *device = sheet->columns[i].lane->device;
        kr_text labels = {0};
        size_t count = 0;
        for (size_t other = 0; other < sheet->column_count; other++) {
            if (sheet->columns[other].lane->device == device) {
                kr_text_format(&labels, "%s%s", count++ > 0 ? ", " : "",
                               sheet->columns[other].label.text);
            }
        }
        kr_mentions_add(&devices, count == sheet->column_count
                                      ? kr_device_title(device, arena)
                                      : kr_arena_format(arena, "%s (%s)", device->name,
                                                        kr_text_string(&labels)));
        kr_text_free(&labels);
    }
    return devices.count > 0 ? kr_mentions_join(&devices, arena) : "no device";
}

static void fill_sheet(kr_sheet *sheet, kr_arena *arena)
{
    const kr_series *series = &sheet->series;
    for (size_t i = 0; i < series->race_count; i++) {
        const kr_race_result *race = &series->races[i];
        for (size_t lane = i > 0 ? kr_own_lane_count(race) : 0; lane < race->lane_count; lane++) {
            if (kr_has_column(&race->lanes[lane])) {
                add_column(sheet, race, lane, arena);
            }
        }
    }
    sheet->devices = name_devices(sheet, arena);
    sheet->is_timed = kr_races_are_timed(series->races, series->race_count);
}

/* A mean over several workloads follows their summaries, and takes their place. */
static void add_sheets(kr_sheets *sheets, const kr_results *results, kr_arena *arena)
{
    const char **names = name_races(results, arena);
    size_t first = sheets->count;
    for (size_t i = 0; i < results->summary_count; i++) {
        const kr_series series = kr_series_of(results, &results->summaries[i]);
        while (sheets->count > first &&
               sheets->items[sheets->count - 1].series.races >= series.races) {
            sheets->count--;
        }
        sheets->items[sheets->count++] =
            (kr_sheet){.series = series, .names = &names[series.summary->first_race]};
    }
}

kr_sheets kr_sheets_of(const kr_runs *runs, kr_arena *arena)
{
    size_t most = 0;
    for (size_t i = 0; i < runs->count; i++) {
        most += runs->items[i].summary_count;
    }
    kr_sheets sheets = {.items = kr_arena_allocate(arena, most, sizeof(kr_sheet))};
    for (size_t i = 0; i < runs->count; i++) {
        add_sheets(&sheets, &runs->items[i], arena);
    }
    for (size_t i = 0; i < sheets.count; i++) {
        fill_sheet(&sheets.items[i], arena);
        sheets.is_timed |= sheets.items[i].is_timed;
    }
    return sheets;
}
