#include "results/json_split.h"

#include "results/json_values.h"
#include "results/split.h"

static json_t *cost_json(const kr_lane_cost *cost)
{
    json_t *object = json_object();
    kr_put(object, "fixed_seconds", kr_json_real(cost->fixed_seconds));
    kr_put(object, "unit_seconds", kr_json_real(cost->unit_seconds));
    kr_put(object, "work_seconds", kr_json_real(cost->work_seconds));
    kr_put(object, "tile", kr_json_whole(cost->grain.tile));
    kr_put(object, "wave", kr_json_real(cost->grain.wave));
    kr_put(object, "contention", kr_json_if_measured(cost->contention));
    return object;
}

static json_t *deal_json(const kr_split_result *split, const kr_deal *deal)
{
    json_t *units = json_array();
    json_t *busy = json_array();
    for (size_t i = 0; i < split->race.lane_count; i++) {
        json_array_append_new(units, kr_json_whole(deal->units[i]));
        json_array_append_new(busy, kr_json_real(deal->busy_seconds[i]));
    }
    json_t *object = json_object();
    kr_put(object, "kind", kr_json_string(kr_deal_kind_names[deal->kind]));
    kr_put(object, "units", units);
    kr_put(object, "predicted", json_boolean(deal->is_predicted));
    kr_put(object, "skipped", json_boolean(deal->is_skipped));
    kr_put(object, "status", kr_json_string(kr_lane_status_names[deal->status]));
    kr_put(object, "reason", kr_json_string(deal->reason));
    kr_put(object, "predicted_seconds", kr_json_if_measured(deal->predicted_seconds));
    kr_put(object, "seconds", kr_json_if_measured(deal->seconds));
    kr_put(object, "busy_seconds", busy);
    kr_put(object, "passes_per_sample", kr_json_if_known(deal->sample_passes));
    kr_put_samples(object, deal->samples, deal->blocks, deal->sample_count);
    return object;
}

static json_t *ratio_json(const kr_split_result *split, const kr_comparison *pair, const kr_deal *a,
                          const kr_deal *b)
{
    if (pair->ratio == 0) {
        return json_null();
    }
    json_t *object = json_object();
    kr_put(object, "a", kr_json_whole((uint64_t)(a - split->deals)));
    kr_put(object, "b", kr_json_whole((uint64_t)(b - split->deals)));
    kr_put(object, "ratio", kr_json_real(pair->ratio));
    kr_put(object, "low", kr_json_real(pair->low));
    kr_put(object, "high", kr_json_real(pair->high));
    kr_put(object, "verdict", kr_json_string(kr_verdict_names[pair->verdict]));
    return object;
}

static json_t *split_json(const kr_results *results, const kr_split_result *split)
{
    json_t *costs = json_array();
    for (size_t i = 0; i < split->race.lane_count; i++) {
        json_array_append_new(costs, cost_json(&split->costs[i]));
    }
    json_t *deals = json_array();
    for (size_t i = 0; i < split->deal_count; i++) {
        json_array_append_new(deals, deal_json(split, &split->deals[i]));
    }
    const kr_split_findings found = kr_split_findings_of(split);
    json_t *object = json_object();
    kr_put(object, "race", kr_json_race(results, &split->race));
    kr_put(object, "unit", kr_json_string(split->unit_name));
    kr_put(object, "units", kr_json_whole(split->unit_count));
    kr_put(object, "forced", json_boolean(split->is_forced));
    kr_put(object, "swept_lane", split->is_swept ? kr_json_whole(split->swept_lane) : json_null());
    kr_put(object, "prediction_seconds", kr_json_if_measured(split->prediction_seconds));
    kr_put(object, "costs", costs);
    kr_put(object, "deals", deals);
    kr_put(object, "over_alone", ratio_json(split, &found.over_alone, found.split, found.alone));
    kr_put(object, "over_resident",
           ratio_json(split, &found.over_resident, found.split, found.resident));
    kr_put(object, "over_best", ratio_json(split, &found.over_best, found.predicted, found.least));
    return object;
}

void kr_put_splits(json_t *root, const kr_results *results)
{
    if (results->split_count > 0) {
        json_t *splits = json_array();
        for (size_t i = 0; i < results->split_count; i++) {
            json_array_append_new(splits, split_json(results, &results->splits[i]));
        }
        kr_put(root, "splits", splits);
    }
}
