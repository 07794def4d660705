#include "results/json.h"

#include <math.h>

#include "results/json_findings.h"
#include "results/json_machine.h"
#include "results/json_scaling.h"
#include "results/json_split.h"
#include "results/speeds.h"
#include "workloads/domain.h"

static void add_times(json_t *object, const kr_lane_result *lane)
{
    kr_put(object, "seconds", kr_json_if_measured(lane->seconds));
    kr_put(object, "device_seconds", kr_json_if_measured(lane->device_seconds));
    kr_put(object, "build_seconds", kr_json_if_measured(lane->build_seconds));
    kr_put(object, "upload_seconds", kr_json_if_measured(lane->upload_seconds));
    kr_put(object, "download_seconds", kr_json_if_measured(lane->download_seconds));
    kr_put(object, "launch_seconds", kr_json_if_measured(lane->launch_seconds));
    kr_put(object, "launch_bound", json_boolean(lane->launch_bound));
    kr_put(object, "passes_per_sample", kr_json_if_known(lane->sample_passes));
    kr_put_samples(object, lane->samples, lane->blocks, lane->sample_count);
}

static json_t *metrics_json(const kr_race_result *race, const kr_lane_result *lane)
{
    json_t *metrics = json_object();
    for (size_t i = 0; lane->seconds > 0 && i < race->rate_count; i++) {
        kr_put(metrics, race->rates[i].name, kr_json_real(kr_rate_of(&race->rates[i], race, lane)));
    }
    for (const kr_figure *figure = lane->figures; figure < lane->figures + lane->figure_count;
         figure++) {
        kr_put(metrics, figure->name,
               figure->kind == KR_FIGURE_YES_OR_NO ? json_boolean(figure->value != 0)
               : figure->kind == KR_FIGURE_WHOLE   ? kr_json_amount(figure->value)
                                                   : kr_json_real(figure->value));
    }
    if (lane->turns > 0) {
        kr_put(metrics, "turns", kr_json_whole(lane->turns));
    }
    return metrics;
}

static json_t *share_json(kr_roof_share roof)
{
    return roof.bound
               ? json_pack("{s:s, s:o}", "bound", roof.bound, "share", kr_json_real(roof.share))
               : json_null();
}

static json_t *instructions_json(const kr_math_instructions *instructions)
{
    if (!instructions->known) {
        return json_null();
    }
    json_t *array = json_array();
    for (size_t i = 0; i < instructions->count; i++) {
        json_array_append_new(array, kr_json_string(instructions->names[i]));
    }
    return array;
}

static json_t *lane_json(const kr_results *results, const kr_race_result *race,
                         const kr_lane_result *result)
{
    const kr_lane *lane = &result->lane;
    json_t *object = json_object();
    kr_put(object, "api", kr_json_string(kr_apis[lane->api].name));
    kr_put(object, "device", lane->device ? kr_json_whole(lane->device->id) : json_null());
    kr_put(object, "driver", kr_json_string(lane->adapter ? lane->adapter->driver : NULL));
    kr_put(object, "software",
           json_boolean(lane->adapter && kr_adapter_is_software(lane->adapter)));
    kr_put(object, "library", kr_json_string(lane->library ? lane->library->name : NULL));
    kr_put(
        object, "library_version",
        kr_json_string(result->report.library_version[0] ? result->report.library_version : NULL));
    kr_put(object, "status", kr_json_string(kr_lane_status_names[result->status]));
    kr_put(object, "reason", kr_json_string(result->reason));
    kr_put(object, "checked", kr_json_string(kr_basis_names[result->checked]));
    kr_put(object, "error",
           result->checked != KR_BY_NOTHING ? kr_json_real(result->error) : json_null());
    kr_put(object, "submission",
           kr_json_string(result->manner.is_recorded ? "recorded" : "issued"));
    kr_put(object, "config", kr_json_settings(&result->config));
    kr_put(object, "math", kr_json_string(kr_math_names[result->manner.math]));
    kr_put(object, "native", json_boolean(result->manner.is_native));
    kr_put(object, "instructions", instructions_json(&result->report.instructions));
    kr_put(object, "notes", kr_json_notes(&result->report.notes));
    add_times(object, result);
    kr_put(object, "metrics", metrics_json(race, result));
    kr_put(object, "roof", share_json(kr_roof_share_of(results, race, result)));
    kr_put(object, "iterations", kr_json_if_known(result->iterations));
    kr_put(object, "energy", kr_json_energy(race, result));
    kr_put(object, "tuning", kr_json_tuning(result->tuning));
    if (race->is_explained) {
        kr_put(object, "kernels", kr_json_kernels(result));
    }
    return object;
}

static json_t *comparisons_json(const kr_comparisons *comparisons)
{
    json_t *array = json_array();
    for (size_t i = 0; i < comparisons->count; i++) {
        const kr_comparison *pair = &comparisons->items[i];
        json_t *object = json_object();
        kr_put(object, "a", kr_json_whole(pair->a));
        kr_put(object, "b", kr_json_whole(pair->b));
        kr_put(object, "scope", kr_json_string(kr_scope_names[pair->scope]));
        kr_put(object, "matched", json_boolean(pair->matched));
        kr_put(object, "mismatch", kr_json_string(pair->mismatch));
        kr_put(object, "launch_bound", json_boolean(pair->launch_bound));
        kr_put(object, "ratio", kr_json_real(pair->ratio));
        kr_put(object, "low", kr_json_real(pair->low));
        kr_put(object, "high", kr_json_real(pair->high));
        kr_put(object, "verdict", kr_json_string(kr_verdict_names[pair->verdict]));
        if (pair->race_count > 0) {
            kr_put(object, "race_count", kr_json_whole(pair->race_count));
        }
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *rates_json(const kr_race_result *race)
{
    json_t *array = json_array();
    for (const kr_rate *rate = race->rates; rate < race->rates + race->rate_count; rate++) {
        json_t *object = json_object();
        kr_put(object, "name", kr_json_string(rate->name));
        kr_put(object, "unit", kr_json_string(rate->heading));
        kr_put(object, "kind", kr_json_string(kr_rate_kind_names[rate->kind]));
        kr_put(object, "scale", kr_json_if_measured(rate->scale));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *given_json(const kr_race_result *race)
{
    json_t *names = json_array();
    const kr_settings lists[] = {race->params, race->config};
    for (const kr_settings *list = lists; list < lists + KR_COUNT(lists); list++) {
        for (size_t i = 0; i < list->count; i++) {
            if (list->items[i].given) {
                json_array_append_new(names, kr_json_string(list->items[i].name));
            }
        }
    }
    return names;
}

static json_t *picture_json(const kr_thumbnail *picture)
{
    if (!picture->png_base64) {
        return json_null();
    }
    json_t *object = json_object();
    kr_put(object, "caption", kr_json_string(picture->caption));
    kr_put(object, "width", kr_json_whole(picture->width));
    kr_put(object, "height", kr_json_whole(picture->height));
    kr_put(object, "png_base64", kr_json_string(picture->png_base64));
    return object;
}

json_t *kr_json_race(const kr_results *results, const kr_race_result *race)
{
    json_t *object = json_object();
    kr_put(object, "workload", kr_json_string(race->workload));
    kr_put(object, "source_digest", kr_json_string(race->source_digest));
    kr_put(object, "domain", kr_json_string(kr_domain_name(race->domain)));
    kr_put(object, "params", kr_json_settings(&race->params));
    kr_put(object, "config", kr_json_settings(&race->config));
    kr_put(object, "given", given_json(race));
    kr_put(object, "mode", kr_json_string(kr_mode_names[race->mode]));
    kr_put(object, "math", kr_json_string(kr_math_names[race->math]));
    kr_put(object, "seed", kr_json_whole(race->seed));
    kr_put(object, "flops", kr_json_amount(floor(race->flops * kr_race_work_multiple(race))));
    kr_put(object, "bytes", kr_json_amount(floor(race->bytes * kr_race_work_multiple(race))));
    kr_put(object, "items", kr_json_amount(race->items));
    kr_put(object, "iterative", json_boolean(race->is_iterative));
    kr_put(object, "double", json_boolean(race->is_double));
    kr_put(object, "rates", rates_json(race));
    kr_put(object, "capped", json_boolean(race->capped));
    kr_put(object, "in_turn", json_boolean(race->in_turn));
    kr_put(object, "fresh_workers", json_boolean(race->fresh_workers));
    kr_put(object, "repetition", kr_json_string(kr_repetition_names[race->repetition]));
    kr_put(object, "reference_lane",
           race->reference ? kr_json_whole((uint64_t)(race->reference - race->lanes))
                           : json_null());
    kr_put(object, "notes", kr_json_notes(&race->notes));
    kr_put(object, "warnings", kr_json_notes(&race->warnings));
    kr_put(object, "disturbed", json_boolean(kr_race_disturbance(race)));
    kr_put(object, "conditions", kr_json_conditions(race));
    kr_put(object, "picture", picture_json(&race->picture));
    json_t *lanes = json_array();
    for (size_t i = 0; i < race->lane_count; i++) {
        json_array_append_new(lanes, lane_json(results, race, &race->lanes[i]));
    }
    kr_put(object, "lanes", lanes);
    kr_put(object, "comparisons", comparisons_json(&race->comparisons));
    kr_put(object, "iteration_comparisons", comparisons_json(&race->iteration_comparisons));
    if (race->is_explained) {
        kr_put(object, "explanations", kr_json_explanations(race));
        kr_put(object, "borrowed", kr_json_borrowings(race));
    }
    return object;
}

static json_t *summary_json(const kr_summary *summary)
{
    json_t *races = json_array();
    for (size_t i = 0; i < summary->race_count; i++) {
        json_array_append_new(races, kr_json_whole(summary->first_race + i));
    }
    json_t *object = json_object();
    kr_put(object, "workload", kr_json_string(summary->workload));
    kr_put(object, "races", races);
    kr_put(object, "comparisons", comparisons_json(&summary->comparisons));
    kr_put(object, "iteration_comparisons", comparisons_json(&summary->iteration_comparisons));
    return object;
}

static json_t *tool_json(const kr_results *results)
{
    json_t *command = json_array();
    for (size_t i = 0; i < results->command_count; i++) {
        json_array_append_new(command, kr_json_string(results->command[i]));
    }
    json_t *object = json_object();
    kr_put(object, "version", kr_json_string(results->version ? results->version : KR_VERSION));
    kr_put(object, "command", command);
    kr_put(object, "started", kr_json_string(results->started));
    kr_put(object, "budget_seconds", kr_json_if_measured(results->budget_seconds));
    return object;
}

void kr_results_to_json(const kr_results *results, kr_text *text)
{
    json_t *root = json_object();
    kr_put(root, "schema", kr_json_whole(KR_RESULTS_SCHEMA));
    kr_put(root, "tool", tool_json(results));
    kr_put(root, "complete", json_boolean(results->complete));
    if (results->machine->node_count > 0) {
        kr_put(root, "flags", kr_json_flags(&results->flags));
    }
    kr_put_machine(root, results->machine, results->roofs);
    json_t *races = json_array();
    for (size_t i = 0; i < results->race_count; i++) {
        json_array_append_new(races, kr_json_race(results, &results->races[i]));
    }
    kr_put(root, "races", races);
    kr_put_splits(root, results);
    json_t *summaries = json_array();
    for (size_t i = 0; i < results->summary_count; i++) {
        json_array_append_new(summaries, summary_json(&results->summaries[i]));
    }
    kr_put(root, "summaries", summaries);
    kr_put_scalings(root, results);
    kr_json_finish(root, text);
}
