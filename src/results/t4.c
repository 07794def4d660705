#include "results/t4.h"

#include <time.h>

#include "results/json_values.h"

static const double MILLISECONDS = 1e3; /* in a second */

/* For each outcome, T4's word, and what Kernel Tuner and its readers put in the place of a time. */
static const struct {
    const char *invalidity;
    const char *no_time;
} outcomes[] = {
    [KR_TRIAL_PASSED] = {"correct", NULL},
    [KR_TRIAL_REFUSED] = {"constraints", "InvalidConfig"},
    [KR_TRIAL_UNBUILT] = {"compile", "CompilationFailedConfig"},
    [KR_TRIAL_FAILED] = {"runtime", "RuntimeFailedConfig"},
    [KR_TRIAL_TIMED_OUT] = {"timeout", "RuntimeFailedConfig"},
    [KR_TRIAL_WRONG] = {"correctness", "RuntimeFailedConfig"},
};

static json_t *timestamp_json(int64_t seconds)
{
    time_t moment = (time_t)seconds;
    struct tm parts = {0};
    char text[64];
    gmtime_r(&moment, &parts);
    strftime(text, sizeof text, "%F %T+00:00", &parts);
    return json_string(text);
}

/* A value such as -1 or 0.5 is a word to us, and a number to other tuners. */
static json_t *configuration_json(const kr_settings *choice)
{
    json_t *object = json_object();
    for (size_t i = 0; i < choice->count; i++) {
        const kr_setting *item = &choice->items[i];
        json_t *value = json_loads(item->text, JSON_DECODE_ANY, NULL);
        if (!json_is_number(value)) {
            json_decref(value);
            value = kr_json_string(item->text);
        }
        kr_put(object, item->name, value);
    }
    return object;
}

static json_t *times_json(const kr_trial *trial)
{
    json_t *runtimes = json_array();
    for (size_t i = 0; trial->outcome == KR_TRIAL_PASSED && i < trial->sample_count; i++) {
        json_array_append_new(runtimes, kr_json_real(trial->samples[i] * MILLISECONDS));
    }
    /* The schema has the first name, and Kernel Tuner writes the second. */
    json_t *object = json_object();
    kr_put(object, "compilation_time", kr_json_real(trial->build_seconds * MILLISECONDS));
    kr_put(object, "compilation", kr_json_real(trial->build_seconds * MILLISECONDS));
    kr_put(object, "runtimes", runtimes);
    return object;
}

static json_t *result_json(const kr_trial *trial)
{
    bool passed = trial->outcome == KR_TRIAL_PASSED;
    json_t *value = passed ? kr_json_real(trial->seconds * MILLISECONDS)
                           : json_string(outcomes[trial->outcome].no_time);
    json_t *object = json_object();
    kr_put(object, "timestamp", timestamp_json(trial->ended));
    kr_put(object, "configuration", configuration_json(&trial->choice));
    kr_put(object, "times", times_json(trial));
    kr_put(object, "invalidity", json_string(outcomes[trial->outcome].invalidity));
    kr_put(object, "correctness", json_integer(passed));
    kr_put(object, "measurements",
           json_pack("[{s:s, s:o, s:s}]", "name", "time", "value", value, "unit", "ms"));
    kr_put(object, "objectives", json_pack("[s]", "time"));
    if (trial->reason) {
        kr_put(object, "reason", kr_json_string(trial->reason));
    }
    return object;
}

/* The names down to `timestamp` are KTT's. */
static json_t *metadata_json(const kr_race_result *race, const kr_lane *lane,
                             const kr_tuning *tuning)
{
    json_t *object = json_object();
    kr_put(object, "timeunit", json_string("milliseconds"));
    kr_put(object, "autotuner", json_string("kernelrace"));
    kr_put(object, "autotuner_version", json_string(KR_VERSION));
    kr_put(object, "compute_api", kr_json_string(kr_lane_title(lane)));
    kr_put(object, "platform", kr_json_string(lane->adapter->driver));
    kr_put(object, "device", kr_json_string(lane->device->name));
    if (tuning->trial_count > 0) {
        kr_put(object, "timestamp", timestamp_json(tuning->trials[tuning->trial_count - 1].ended));
    }
    kr_put(object, "software", json_boolean(kr_adapter_is_software(lane->adapter)));
    kr_put(object, "workload", kr_json_string(race->workload));
    kr_put(object, "params", kr_json_settings(&race->params));
    kr_put(object, "math", json_string(kr_math_names[tuning->trial_manner.math]));
    kr_put(object, "submission",
           json_string(tuning->trial_manner.is_recorded ? "recorded" : "issued"));
    kr_put(object, "native", json_boolean(tuning->trial_manner.is_native));
    kr_put(object, "exhaustive", json_boolean(tuning->is_exhaustive));
    kr_put(object, "cached", json_boolean(tuning->is_cached));
    return object;
}

void kr_tuning_to_t4(const kr_race_result *race, const kr_lane_result *lane, kr_text *text)
{
    const kr_tuning *tuning = kr_search_of(lane);
    json_t *results = json_array();
    for (size_t i = 0; i < tuning->trial_count; i++) {
        json_array_append_new(results, result_json(&tuning->trials[i]));
    }
    json_t *root = json_object();
    kr_put(root, "schema_version", json_string("1.0.0"));
    kr_put(root, "metadata", metadata_json(race, &lane->lane, tuning));
    kr_put(root, "results", results);
    kr_json_finish(root, text);
}
