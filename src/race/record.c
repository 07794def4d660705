#include "race/record.h"

#include <inttypes.h>

#include "backend/validation.h"
#include "base/random.h"
#include "workloads/native.h"
#include "workloads/problem.h"

kr_settings kr_settings_of(const kr_problem *problem, bool of_tunables, kr_arena *arena)
{
    const kr_param *params = problem->workload->params;
    kr_settings list = {0};
    for (size_t i = 0; params[i].name; i++) {
        const kr_value *value = &problem->values[i];
        if (!value->set || params[i].tunable != of_tunables) {
            continue;
        }
        kr_text text = {0};
        kr_value_describe(&params[i], value, &text);
        list.items = kr_arena_grow(arena, list.items, list.count, sizeof *list.items);
        list.items[list.count++] = (kr_setting){
            .name = kr_arena_format(arena, "%s", params[i].name),
            .text = kr_text_finish(&text, arena),
            .kind = params[i].kind == KR_PARAM_SIZE   ? KR_SETTING_SIZE
                    : params[i].kind == KR_PARAM_REAL ? KR_SETTING_REAL
                                                      : KR_SETTING_WORD,
            .size = value->size,
            .real = value->real,
            .given = value->given,
        };
    }
    return list;
}

static void record_rates(const kr_workload *workload, kr_race_result *race, kr_arena *arena)
{
    kr_rate *rates = NULL;
    for (const kr_rate *rate = workload->rates; rate->name; rate++) {
        rates = kr_arena_grow(arena, rates, race->rate_count, sizeof *rates);
        rates[race->rate_count++] = *rate;
    }
    race->rates = rates;
}

/* It is for no one device, so that it is the same on every machine. */
static const char *digest_sources(const kr_workload *workload, kr_arena *arena)
{
    uint64_t whole = 0;
    for (size_t i = 0; i < workload->job_source_count; i++) {
        const kr_source *source = &workload->job_sources[i];
        uint64_t digest = 0;
        kr_error ignored;
        kr_source_digest(source, &(kr_target){.language = source->language}, &digest, &ignored);
        whole = kr_mix(whole, digest);
    }
    return workload->job_sources ? kr_arena_format(arena, "%016" PRIx64, whole) : NULL;
}

static kr_lane_result start_lane(const kr_lane *lane, const kr_course *course, kr_arena *arena)
{
    kr_lane_result result = {.lane = *lane, .checked = KR_BY_NOTHING};
    result.manner.math = course->recipe.manner.math;
    if (!lane->library) {
        result.config = kr_settings_of(course->recipe.problem, true, arena);
        result.manner.is_recorded = course->plan.is_recorded;
        result.manner.is_native = course->recipe.manner.is_native;
    }
    if (result.manner.is_native) {
        const kr_workload *workload = course->recipe.problem->workload;
        kr_notes_add(&result.report.notes, "it ran a native variant, with %s",
                     kr_native_for(workload, &lane->adapter->target)->summary);
    }
    return result;
}

kr_race_result kr_record_start(const kr_lanes *lanes, const kr_race_options *options,
                               const kr_courses *courses, kr_arena *arena)
{
    const kr_course *own = courses->items[0];
    const kr_problem *problem = own->recipe.problem;
    kr_race_result race = {
        .workload = problem->workload->name,
        .source_digest =
            options->pace == KR_PACE_TRIAL ? NULL : digest_sources(problem->workload, arena),
        .domain = problem->workload->domain,
        .params = kr_settings_of(problem, false, arena),
        .config = kr_settings_of(problem, true, arena),
        .mode = options->mode,
        .math = own->recipe.manner.math,
        .seed = problem->seed,
        .flops = own->plan.flops,
        .bytes = own->plan.bytes,
        .items = own->plan.items > 0 ? own->plan.items : 1,
        .is_iterative = own->plan.is_iterative,
        .is_double = own->plan.is_double,
        .capped = problem->capped,
        .repetition = own->plan.repetition,
        .lane_count = kr_race_lane_count(lanes, options),
    };
    record_rates(problem->workload, &race, arena);
    race.lanes = kr_arena_allocate(arena, race.lane_count, sizeof *race.lanes);
    for (size_t i = 0; i < race.lane_count; i++) {
        race.lanes[i] = start_lane(&lanes->items[i], courses->of_lane[i], arena);
    }
    return race;
}

static bool has_note(const kr_notes *notes, const char *note)
{
    bool has = false;
    for (size_t i = 0; i < notes->count; i++) {
        has |= strcmp(notes->items[i], note) == 0;
    }
    return has;
}

static bool holds_for_all(const kr_courses *courses, const kr_race_result *race, const char *note)
{
    bool holds = true;
    for (size_t i = 0; i < race->lane_count; i++) {
        holds &= race->lanes[i].status != KR_LANE_OK ||
                 has_note(&courses->of_lane[i]->recipe.problem->notes, note);
    }
    return holds;
}

void kr_record_notes(const kr_courses *courses, kr_race_result *race)
{
    kr_notes common = {0};
    race->warnings = courses->items[0]->recipe.problem->warnings;
    if (kr_validation_is_on()) {
        kr_notes_add(&race->warnings, "KERNELRACE_VALIDATE is set, and slows Vulkan and OpenGL");
    }
    for (size_t lane = 0; lane < race->lane_count; lane++) {
        const kr_problem *problem = courses->of_lane[lane]->recipe.problem;
        kr_notes_merge(&race->warnings, &problem->warnings);
        for (size_t i = 0; i < problem->notes.count; i++) {
            const char *note = problem->notes.items[i];
            kr_notes_add(holds_for_all(courses, race, note) ? &common
                                                            : &race->lanes[lane].report.notes,
                         "%s", note);
        }
    }
    kr_notes_merge(&common, &race->notes);
    race->notes = common;
}
