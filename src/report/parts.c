#include "report/parts.h"

#include <math.h>
#include <string.h>

#include "results/speeds.h"

kr_series kr_series_of(const kr_results *results, const kr_summary *summary)
{
    return (kr_series){&results->races[summary->first_race], summary->race_count, summary, results};
}

void kr_add_lane_headings(kr_grid *grid, const kr_race_result *race, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (kr_has_column(&race->lanes[i])) {
            kr_grid_add(grid, (kr_cell){.text = kr_lane_label(race, i).text, .bold = true});
        }
    }
}

const char *kr_device_kind_title(kr_device_kind kind)
{
    static const char *const titles[] = {"GPU", "integrated GPU", "accelerator", "CPU"};
    return titles[kind];
}

bool kr_race_is_in_doubt(const kr_race_result *race)
{
    return kr_race_disturbance(race) || race->warnings.count > 0;
}

kr_label kr_label_rate(const kr_rate *rate, const kr_race_result *race, const kr_lane_result *lane)
{
    double value = kr_rate_of(rate, race, lane);
    return isfinite(value) ? kr_label_figure(value) : (kr_label){"-"};
}

const char *kr_excess_remark(double of_memory)
{
    const double shown_as_whole = 1.005;
    if (of_memory > KR_ROOF_NOISE) {
        return "A lane passes the memory roof where its data stays in a cache, or is compressed.\n";
    }
    return of_memory > shown_as_whole
               ? "The roof is measured too, so noise or a cache can take a lane a little past it.\n"
               : "";
}

void kr_describe_race(const kr_series *series, const kr_race_result *race, kr_text *text)
{
    if (series->summary && !series->summary->workload) {
        kr_text_append(text, race->workload);
        return;
    }
    size_t start = text->length;
    for (size_t i = 0; i < race->params.count + race->config.count; i++) {
        const kr_setting *setting = kr_setting_of_problem(race, i);
        if (setting && kr_setting_varies(series, setting)) {
            kr_text_format(text, "%s%s=%s", text->length > start ? " " : "", setting->name,
                           setting->text);
        }
    }
    if (text->length == start) {
        kr_text_format(text, "row %td", race - series->races + 1);
    }
}

const kr_setting *kr_setting_of_problem(const kr_race_result *race, size_t index)
{
    if (index < race->params.count) {
        return &race->params.items[index];
    }
    const kr_setting *tunable = &race->config.items[index - race->params.count];
    return tunable->given ? tunable : NULL;
}

const kr_setting *kr_setting_find(const kr_race_result *race, const char *name)
{
    const kr_setting *param = kr_settings_find(&race->params, name);
    return param ? param : kr_settings_find(&race->config, name);
}

bool kr_setting_varies(const kr_series *series, const kr_setting *setting)
{
    for (size_t i = 0; i < series->race_count; i++) {
        const kr_setting *other = kr_setting_find(&series->races[i], setting->name);
        if (!other || strcmp(other->text, setting->text) != 0) {
            return true;
        }
    }
    return false;
}
