#include "race/roof.h"

#include <math.h>
#include <string.h>

#include "base/interrupt.h"
#include "results/speeds.h"
#include "workloads/cache.h"
#include "workloads/problem.h"

enum {
    MOST_PROBES = 3
};

static const double probe_seconds = 0.5;

static const struct {
    const char *workload;
    const char *line;
} probes[KR_ROOF_KINDS] = {
    [KR_ROOF_MEMORY] = {"stream", ""},
    [KR_ROOF_FLOAT] = {"peak", "precision=float"},
    [KR_ROOF_DOUBLE] = {"peak", "precision=double"},
};

/* The lane nearest to the hardware: hand-written C on a CPU, and elsewhere the first API. */
static kr_lane own_lane(const kr_device *device)
{
    kr_lane lane = {.device = device};
    for (const kr_adapter *adapter = device->adapters;
         adapter < device->adapters + device->adapter_count; adapter++) {
        if (!adapter->problem[0] && (!lane.adapter || kr_apis[adapter->api].runs_host_code)) {
            lane.api = adapter->api;
            lane.adapter = adapter;
        }
    }
    return lane;
}

static bool measures(const kr_race_result *race, kr_roof_kind kind)
{
    bool does = strcmp(race->workload, probes[kind].workload) == 0 &&
                (kind == KR_ROOF_MEMORY || race->is_double == (kind == KR_ROOF_DOUBLE));
    for (size_t i = 0; i < race->params.count; i++) {
        does &=
            !race->params.items[i].given || strcmp(race->params.items[i].name, "precision") == 0;
    }
    for (size_t i = 0; i < race->config.count; i++) {
        does &= !race->config.items[i].given;
    }
    return does;
}

/* A lane with a small limit on buffers can cap the arrays of all the others. */
static bool was_cached(const kr_race_result *race, const kr_device *device)
{
    return race->capped && race->bytes < KR_CACHES_TO_CLEAR * (double)device->facts.cache_bytes;
}

/* Raises the roof to the best lane of the device. Tells whether `own` was among them. */
static bool take_from(const kr_results *results, const kr_lane *own, kr_roof_kind kind,
                      double *roof)
{
    bool has_own = false;
    for (const kr_race_result *race = results->races; race < results->races + results->race_count;
         race++) {
        for (size_t i = 0; i < race->lane_count && measures(race, kind); i++) {
            const kr_lane_result *lane = &race->lanes[i];
            if (lane->lane.device == own->device && lane->seconds > 0 &&
                !(kind == KR_ROOF_MEMORY && was_cached(race, own->device))) {
                double amount = kind == KR_ROOF_MEMORY ? race->bytes : race->flops;
                *roof = fmax(*roof, amount / lane->seconds);
                has_own |= kr_lane_same(&lane->lane, own);
            }
        }
    }
    return has_own;
}

static bool is_needed(const kr_results *results, const kr_device *device, kr_roof_kind kind)
{
    for (const kr_race_result *race = results->races; race < results->races + results->race_count;
         race++) {
        for (size_t i = 0; i < race->lane_count && kr_race_needs_roof(race, kind); i++) {
            if (race->lanes[i].lane.device == device && race->lanes[i].seconds > 0) {
                return true;
            }
        }
    }
    return false;
}

static void probe(const kr_workload *const *workloads, const kr_race_options *options,
                  kr_crew *crew, kr_roof_kind kind, kr_results *scratch)
{
    const kr_race_options brief = {
        .pace = KR_PACE_GLANCE,
        .budget_seconds = probe_seconds,
        .timeout_seconds = options->timeout_seconds,
    };
    const kr_workload *workload;
    kr_problems problems = {0};
    kr_error ignored;
    if (kr_workload_find(workloads, probes[kind].workload, &workload, &ignored) == KR_OK &&
        kr_problems_parse_line(workload, probes[kind].line, 1, &problems, &ignored) == KR_OK) {
        kr_race_run(crew, problems.items, &brief, scratch, &ignored);
    }
    kr_problems_free(&problems);
}

/* No workload of ours can pass an arithmetic roof, unless the machine was busy while that was being
 * measured. A library can, on tensor cores, and so can a job whose operations are overstated. */
static bool is_too_low(const kr_results *results, const kr_device *device, kr_roof_kind kind,
                       double roof)
{
    bool is_passed = false;
    for (const kr_race_result *race = results->races; race < results->races + results->race_count;
         race++) {
        bool counts = kind != KR_ROOF_MEMORY && race->domain != KR_DOMAIN_NONE &&
                      kr_race_needs_roof(race, kind);
        for (const kr_lane_result *lane = race->lanes;
             counts && lane < race->lanes + kr_own_lane_count(race); lane++) {
            is_passed |=
                lane->lane.device == device && lane->seconds > 0 &&
                race->flops * kr_work_multiple(race, lane) > KR_ROOF_NOISE * roof * lane->seconds;
        }
    }
    return is_passed;
}

static double find_roof(const kr_workload *const *workloads, const kr_race_options *options,
                        const kr_results *results, kr_crew *crew, const kr_lane *own,
                        kr_roof_kind kind)
{
    double roof = 0;
    bool is_known = take_from(results, own, kind, &roof);
    for (int i = 0; i < MOST_PROBES && (!is_known || is_too_low(results, own->device, kind, roof));
         i++) {
        kr_results scratch = {.machine = results->machine};
        probe(workloads, options, crew, kind, &scratch);
        is_known = take_from(&scratch, own, kind, &roof);
        kr_arena_free(&scratch.arena);
        if (!is_known) {
            return 0;
        }
    }
    return is_too_low(results, own->device, kind, roof) ? 0 : roof;
}

kr_status kr_roofs_find(const kr_workload *const *workloads, const kr_race_options *options,
                        kr_results *results, kr_error *error)
{
    const kr_machine *machine = results->machine;
    results->roofs = kr_arena_allocate(&results->arena, machine->device_count, sizeof(kr_roof));
    for (size_t id = 0; id < machine->device_count; id++) {
        kr_lanes lanes = {.count = 1};
        lanes.items[0] = own_lane(&machine->devices[id]);
        kr_crew *crew;
        KR_TRY(kr_crew_create(&lanes, &crew, error));
        for (kr_roof_kind kind = 0; kind < KR_ROOF_KINDS; kind++) {
            if (is_needed(results, &machine->devices[id], kind)) {
                results->roofs[id].rates[kind] =
                    find_roof(workloads, options, results, crew, lanes.items, kind);
            }
        }
        kr_crew_free(crew);
    }
    return kr_interrupt_check(error);
}
