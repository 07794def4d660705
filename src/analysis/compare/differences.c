/* What differs between the two set-ups, as far as it touches the lanes that were paired. */
#include <math.h>

#include "analysis/compare/parts.h"
#include "results/extremes.h"
#include "results/json_values.h"

/* Readings nearer than these are the same. */
static const double clock_margin = 0.02;
static const double celsius_margin = 10;

typedef struct {
    kr_changes *changes;
    json_t *said; /* a set, so that each is listed once */
} lister;

static const char *or_unknown(const char *text)
{
    return text && text[0] ? text : "unknown";
}

static void add(lister *list, const char *subject, const char *what, const char *before,
                const char *after)
{
    kr_changes *changes = list->changes;
    kr_arena *arena = &changes->arena;
    kr_text key = {0};
    kr_text_format(&key, "%s\n%s\n%s\n%s", subject, what, or_unknown(before), or_unknown(after));
    if (!json_object_get(list->said, key.data)) {
        json_object_set_new_nocheck(list->said, key.data, json_true());
        changes->differences = kr_arena_grow(arena, changes->differences, changes->difference_count,
                                             sizeof *changes->differences);
        changes->differences[changes->difference_count++] =
            (kr_difference){kr_arena_format(arena, "%s%s%s", subject, subject[0] ? ": " : "", what),
                            {kr_arena_format(arena, "%s", or_unknown(before)),
                             kr_arena_format(arena, "%s", or_unknown(after))}};
    }
    kr_text_free(&key);
}

static void texts(lister *list, const char *subject, const char *what, const char *before,
                  const char *after)
{
    if (strcmp(or_unknown(before), or_unknown(after)) != 0) {
        add(list, subject, what, before, after);
    }
}

static kr_label in_units(double amount, const char *unit)
{
    kr_label label;
    kr_format(label.text, sizeof label.text, "%.10g%s", amount, unit);
    return label;
}

/* What only one run knows is no difference. */
static void amounts(lister *list, const char *subject, const char *what, double before,
                    double after, const char *unit)
{
    if (before > 0 && after > 0) {
        texts(list, subject, what, in_units(before, unit).text, in_units(after, unit).text);
    }
}

static void sizes(lister *list, const char *subject, uint64_t before_bytes, uint64_t after_bytes)
{
    if (before_bytes > 0 && after_bytes > 0) {
        texts(list, subject, "memory", kr_label_bytes(before_bytes).text,
              kr_label_bytes(after_bytes).text);
    }
}

static const char *yes_or_no(bool is)
{
    return is ? "yes" : "no";
}

static void list_hosts(lister *list, const kr_results *before, const kr_results *after)
{
    const kr_host *a = &before->machine->host;
    const kr_host *b = &after->machine->host;
    texts(list, "", "kernelrace", before->version, after->version);
    amounts(list, "", "budget", before->budget_seconds, after->budget_seconds, " s");
    if (!before->complete || !after->complete) {
        add(list, "", "interrupted", yes_or_no(!before->complete), yes_or_no(!after->complete));
    }
    texts(list, "host", "name", a->name, b->name);
    texts(list, "host", "system", a->system, b->system);
    texts(list, "host", "processor", a->processor, b->processor);
    amounts(list, "host", "processors", a->processors, b->processors, "");
    sizes(list, "host", a->memory_bytes, b->memory_bytes);
}

static kr_label uuid_of(const kr_device *device)
{
    return kr_identity_has_uuid(&device->identity) ? kr_identity_uuid(&device->identity)
                                                   : (kr_label){""};
}

static void list_facts(lister *list, const kr_device *a, const kr_device *b)
{
    if (strcmp(a->name, b->name) != 0) {
        add(list, "", "device", a->name, b->name);
        return;
    }
    const char *name = kr_device_title(b, &list->changes->arena);
    if (a->node && b->node) {
        texts(list, name, "host", a->node->host.name, b->node->host.name);
    }
    texts(list, name, "UUID", uuid_of(a).text, uuid_of(b).text);
    if (!b->node) { /* one node less would renumber all that follow it */
        texts(list, name, "number", kr_label_count(a->id).text, kr_label_count(b->id).text);
    }
    texts(list, name, "kernel driver", a->facts.kernel_driver, b->facts.kernel_driver);
    amounts(list, name, "compute units", a->facts.compute_units, b->facts.compute_units, "");
    amounts(list, name, "rated clock", a->facts.clock_hertz / KR_MEGA,
            b->facts.clock_hertz / KR_MEGA, " MHz");
    amounts(list, name, "power limit", a->facts.power_limit_watts, b->facts.power_limit_watts,
            " W");
    sizes(list, name, a->facts.memory_bytes, b->facts.memory_bytes);
}

/* Of one pair of devices, over all their races. */
typedef struct {
    bool is_used;
    kr_conditions worst[KR_AGES];
} device_history;

static void clocks(lister *list, const char *subject, const char *what, double before_hertz,
                   double after_hertz)
{
    if (fabs(after_hertz - before_hertz) > clock_margin * before_hertz) {
        amounts(list, subject, what, round(before_hertz / KR_MEGA), round(after_hertz / KR_MEGA),
                " MHz");
    }
}

static void list_conditions(lister *list, const char *name, const kr_conditions *a,
                            const kr_conditions *b)
{
    clocks(list, name, "lowest clock", a->least_clock_hertz, b->least_clock_hertz);
    clocks(list, name, "highest clock", a->most_clock_hertz, b->most_clock_hertz);
    clocks(list, name, "memory clock", a->memory_clock_hertz, b->memory_clock_hertz);
    if (fabs(a->most_celsius - b->most_celsius) >= celsius_margin) {
        amounts(list, name, "temperature", round(a->most_celsius), round(b->most_celsius), " °C");
    }
    if (a->throttling && b->throttling) {
        texts(list, name, "throttling", a->throttling, b->throttling);
    }
    if (a->other_processes >= 0 && b->other_processes >= 0) {
        texts(list, name, "other processes", kr_label_count((uint64_t)a->other_processes).text,
              kr_label_count((uint64_t)b->other_processes).text);
    }
    if (a->disturbance || b->disturbance) {
        add(list, name, "disturbed", a->disturbance ? a->disturbance : "no",
            b->disturbance ? b->disturbance : "no");
    }
}

static void list_devices(lister *list, const kr_pairing *devices)
{
    const kr_changes *changes = list->changes;
    device_history *histories =
        kr_arena_allocate(&list->changes->arena, devices->counts[KR_OLD], sizeof *histories);
    for (const kr_change *change = changes->items; change < changes->items + changes->count;
         change++) {
        if (!kr_change_is_paired(change)) {
            continue;
        }
        device_history *history = &histories[change->outings[KR_OLD].lane->lane.device->id];
        if (!history->is_used) {
            *history = (device_history){true, {KR_NO_EXTREMES, KR_NO_EXTREMES}};
        }
        for (kr_age age = KR_OLD; age < KR_AGES; age++) {
            const kr_conditions *seen = kr_outing_conditions(&change->outings[age]);
            if (seen) {
                kr_extremes_take_in(&history->worst[age], seen);
            }
        }
    }
    for (size_t i = 0; i < devices->counts[KR_OLD]; i++) {
        if (histories[i].is_used) {
            const kr_device *device =
                &changes->results[KR_NEW]->machine->devices[devices->partners[KR_OLD][i]];
            list_facts(list, &changes->results[KR_OLD]->machine->devices[i], device);
            list_conditions(list, kr_device_title(device, &list->changes->arena),
                            &histories[i].worst[KR_OLD], &histories[i].worst[KR_NEW]);
        }
    }
}

static void list_settings(lister *list, const char *subject, const kr_settings *a,
                          const kr_settings *b)
{
    for (const kr_setting *before = a->items; before < a->items + a->count; before++) {
        const kr_setting *after = kr_settings_find(b, before->name);
        texts(list, subject, before->name, before->text, after ? after->text : "not set");
    }
    for (const kr_setting *after = b->items; after < b->items + b->count; after++) {
        if (!kr_settings_find(a, after->name)) {
            add(list, subject, after->name, "not set", after->text);
        }
    }
}

static void list_drivers(lister *list, const kr_lane_result *a, const kr_lane_result *b)
{
    const char *device = b->lane.device->name;
    kr_label what;
    kr_format(what.text, sizeof what.text, "%s driver", kr_apis[b->lane.api].title);
    texts(list, device, what.text, a->lane.adapter->driver, b->lane.adapter->driver);
    if (b->lane.library && a->status == KR_LANE_OK && b->status == KR_LANE_OK) {
        texts(list, device, b->lane.library->name, a->report.library_version,
              b->report.library_version);
    }
}

static void list_recipes(lister *list, const kr_outing *before, const kr_outing *after)
{
    const kr_lane_result *a = before->lane;
    const kr_lane_result *b = after->lane;
    const char *workload = after->race->workload;
    texts(list, "", "seed", kr_label_count(before->race->seed).text,
          kr_label_count(after->race->seed).text);
    texts(list, "", "job", before->race->workload, workload);
    texts(list, workload, "source", before->race->source_digest, after->race->source_digest);
    texts(list, workload, "repetition", kr_repetition_names[before->race->repetition],
          kr_repetition_names[after->race->repetition]);
    list_settings(list, workload, &before->race->params, &after->race->params);

    /* Only tuned lanes each have a recipe of their own. */
    kr_text subject = {0};
    kr_text_append(&subject, workload);
    if (after->race->mode == KR_MODE_TUNED) {
        kr_text_format(&subject, " on %s", kr_lane_title(&b->lane));
    }
    texts(list, subject.data, "math", kr_math_names[a->manner.math], kr_math_names[b->manner.math]);
    texts(list, subject.data, "replay", yes_or_no(a->manner.is_recorded),
          yes_or_no(b->manner.is_recorded));
    texts(list, subject.data, "native variant", yes_or_no(a->manner.is_native),
          yes_or_no(b->manner.is_native));
    list_settings(list, subject.data, &a->config, &b->config);
    kr_text_free(&subject);
}

void kr_list_differences(const kr_pairing *devices, kr_changes *changes)
{
    lister list = {changes, json_object()};
    list_hosts(&list, changes->results[KR_OLD], changes->results[KR_NEW]);
    list_devices(&list, devices);
    const kr_change *end = changes->items + changes->count;
    for (const kr_change *change = changes->items; change < end; change++) {
        if (kr_change_is_paired(change)) {
            list_drivers(&list, change->outings[KR_OLD].lane, change->outings[KR_NEW].lane);
        }
    }
    for (const kr_change *change = changes->items; change < end; change++) {
        if (kr_change_is_paired(change)) {
            list_recipes(&list, &change->outings[KR_OLD], &change->outings[KR_NEW]);
        }
    }
    json_decref(list.said);
}
