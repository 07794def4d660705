#include "report/parts.h"

#include <string.h>

kr_series kr_series_of(const kr_results *results, const kr_summary *summary)
{
    return (kr_series){&results->races[summary->first_race], summary->race_count, summary};
}

kr_label kr_lane_label(const kr_race_result *race, size_t lane)
{
    size_t api = race->lanes[lane].lane.api;
    size_t alike = 0;
    size_t place = 0;
    for (size_t i = 0; i < race->lane_count; i++) {
        alike += race->lanes[i].lane.api == api;
        place = i == lane ? alike : place;
    }
    kr_label label;
    kr_format(label.text, sizeof label.text, alike > 1 ? "%s #%zu" : "%s", kr_apis[api].title,
              place);
    return label;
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
    const kr_settings *lists[] = {&race->params, &race->config};
    for (size_t list = 0; list < KR_COUNT(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            if (strcmp(lists[list]->items[i].name, name) == 0) {
                return &lists[list]->items[i];
            }
        }
    }
    return NULL;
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
