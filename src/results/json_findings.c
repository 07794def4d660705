#include "results/json_findings.h"

#include <math.h>

/* Null in all three where it is not known. */
static void put_interval(json_t *object, const char *key, kr_interval interval, bool is_known)
{
    kr_put(object, key, is_known ? kr_json_real(interval.value) : json_null());
    kr_put(object, "low", is_known ? kr_json_real(interval.low) : json_null());
    kr_put(object, "high", is_known ? kr_json_real(interval.high) : json_null());
}

static json_t *trial_json(const kr_trial *trial)
{
    json_t *object = json_object();
    kr_put(object, "config", kr_json_settings(&trial->choice));
    kr_put(object, "outcome", kr_json_string(kr_trial_outcome_names[trial->outcome]));
    kr_put(object, "reason", kr_json_string(trial->reason));
    kr_put(object, "seconds", kr_json_if_measured(trial->seconds));
    return object;
}

json_t *kr_json_tuning(const kr_tuning *tuning)
{
    if (!tuning) {
        return json_null();
    }
    json_t *trials = json_array();
    for (size_t i = 0; i < tuning->trial_count; i++) {
        json_array_append_new(trials, trial_json(&tuning->trials[i]));
    }
    json_t *object = json_object();
    kr_put(object, "winner",
           tuning->winner.count > 0 ? kr_json_settings(&tuning->winner) : json_null());
    put_interval(object, "gain", (kr_interval){tuning->gain, tuning->gain_low, tuning->gain_high},
                 tuning->gain > 0);
    kr_put(object, "combinations", kr_json_if_known(tuning->point_count));
    kr_put(object, "default_barred", json_boolean(tuning->bars_default));
    kr_put(object, "cached", json_boolean(tuning->is_cached));
    kr_put(object, "exhaustive", json_boolean(tuning->is_exhaustive));
    kr_put(object, "budget_seconds", kr_json_real(tuning->budget_seconds));
    kr_put(object, "spent_seconds", kr_json_real(tuning->spent_seconds));
    kr_put(object, "trials", trials);
    return object;
}

static json_t *if_told(double value)
{
    return value == KR_UNTOLD ? json_null() : kr_json_amount(value);
}

json_t *kr_json_kernels(const kr_lane_result *lane)
{
    json_t *array = json_array();
    for (size_t k = 0; k < lane->kernel_count; k++) {
        const kr_kernel_facts *facts = &lane->kernels[k].inspection.facts;
        json_t *classes = facts->class_count > 0 ? json_object() : json_null();
        for (size_t i = 0; i < facts->class_count; i++) {
            kr_put(classes, facts->classes[i].name, kr_json_whole(facts->classes[i].count));
        }
        json_t *object = json_object();
        kr_put(object, "name", kr_json_string(lane->kernels[k].name));
        kr_put(object, "registers", if_told((double)facts->registers));
        kr_put(object, "spill_bytes", if_told((double)facts->spill_bytes));
        kr_put(object, "shared_bytes", if_told((double)facts->shared_bytes));
        kr_put(object, "occupancy", if_told(facts->occupancy));
        kr_put(object, "instructions", classes);
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *passes_json(double passes)
{
    return passes >= 1 ? kr_json_amount(floor(passes)) : json_null();
}

static json_t *finding_json(kr_cause cause, const kr_finding *finding)
{
    json_t *object = json_object();
    kr_put(object, "cause", kr_json_string(kr_cause_names[cause]));
    kr_put(object, "run", json_boolean(finding->was_run));
    put_interval(object, "share", finding->share, finding->was_run);
    kr_put(object, "detail", kr_json_string(finding->detail));
    if (finding->is_outside) {
        kr_put(object, "whole_run_shares",
               json_pack("[o, o]", kr_json_real(finding->whole_run_shares[KR_SLOWER]),
                         kr_json_real(finding->whole_run_shares[KR_FASTER])));
        kr_put(object, "crossover_passes", passes_json(finding->crossover_passes));
    }
    return object;
}

static json_t *explanation_json(const kr_explanation *explanation)
{
    bool has_gap = !explanation->no_gap;
    json_t *causes = json_array();
    for (kr_cause cause = 0; has_gap && cause < KR_CAUSES; cause++) {
        json_array_append_new(causes, finding_json(cause, &explanation->findings[cause]));
    }
    json_t *unexplained = has_gap ? json_object() : json_null();
    if (has_gap) {
        put_interval(unexplained, "share", explanation->unexplained, true);
    }
    json_t *object = json_object();
    kr_put(object, "a", kr_json_whole(explanation->lanes[KR_SLOWER]));
    kr_put(object, "b", kr_json_whole(explanation->lanes[KR_FASTER]));
    kr_put(object, "gap", json_boolean(has_gap));
    kr_put(object, "failed", json_boolean(explanation->has_failed));
    kr_put(object, "reason", kr_json_string(explanation->no_gap));
    put_interval(object, "ratio", explanation->ratio, explanation->ratio.value > 0);
    kr_put(object, "causes", causes);
    kr_put(object, "unexplained", unexplained);
    kr_put(object, "main_cause", kr_json_string(kr_cause_names[explanation->main_cause]));
    kr_put(object, "crossover_passes", passes_json(explanation->crossover_passes));
    kr_put(object, "fresh_workers",
           has_gap ? json_boolean(!explanation->kept_workers) : json_null());
    kr_put(object, "advice",
           kr_json_string(has_gap                   ? explanation->advice
                          : explanation->has_failed ? NULL
                                                    : "no gap to explain"));
    return object;
}

json_t *kr_json_explanations(const kr_race_result *race)
{
    json_t *array = json_array();
    for (size_t i = 0; i < race->explanation_count; i++) {
        json_array_append_new(array, explanation_json(&race->explanations[i]));
    }
    return array;
}

json_t *kr_json_borrowings(const kr_race_result *race)
{
    json_t *array = json_array();
    for (size_t i = 0; i < race->borrowing_count; i++) {
        const kr_borrowing *borrowing = &race->borrowings[i];
        json_t *object = json_object();
        kr_put(object, "lane", kr_json_whole(borrowing->lane));
        kr_put(object, "ptx_of", kr_json_whole(borrowing->lender));
        kr_put(object, "reason", kr_json_string(borrowing->failure));
        kr_put(object, "seconds", kr_json_if_measured(borrowing->seconds));
        put_interval(object, "ratio", borrowing->ratio, !borrowing->failure);
        json_array_append_new(array, object);
    }
    return array;
}
