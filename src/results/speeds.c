#include "results/speeds.h"

#include <math.h>

double kr_work_multiple(const kr_race_result *race, const kr_lane_result *lane)
{
    return race->is_iterative ? (double)lane->iterations : 1;
}

double kr_race_work_multiple(const kr_race_result *race)
{
    for (size_t i = 0; i < race->lane_count; i++) {
        if (race->lanes[i].status == KR_LANE_OK) {
            return kr_work_multiple(race, &race->lanes[i]);
        }
    }
    return !race->is_iterative;
}

bool kr_race_is_solver(const kr_race_result *race)
{
    return race->iteration_comparisons.count > 0 ||
           (race->is_iterative && race->domain == KR_DOMAIN_SPARSE);
}

double kr_seconds_of_equal_work(const kr_race_result *race, const kr_lane_result *lane)
{
    return lane->seconds / (kr_race_is_solver(race) ? (double)kr_max(1, lane->iterations) : 1);
}

bool kr_races_are_timed(const kr_race_result *races, size_t race_count)
{
    for (size_t i = 0; i < race_count; i++) {
        for (size_t lane = 0; lane < races[i].lane_count; lane++) {
            if (races[i].lanes[lane].seconds > 0) {
                return true;
            }
        }
    }
    return false;
}

kr_work_a_joule kr_work_a_joule_of(const kr_race_result *race, const kr_lane_result *lane)
{
    if (!lane->energy || lane->energy->joules == 0) {
        return (kr_work_a_joule){0};
    }
    double in_billions = kr_work_multiple(race, lane) / lane->energy->joules / KR_GIGA;
    for (const kr_rate *rate = race->rates; rate < race->rates + race->rate_count; rate++) {
        if (rate->kind == KR_RATE_TERAFLOPS) {
            return (kr_work_a_joule){race->flops * in_billions, "GFLOP/J"};
        }
        if (rate->kind == KR_RATE_GIGABYTES) {
            return (kr_work_a_joule){race->bytes * in_billions, "GB/J"};
        }
    }
    return (kr_work_a_joule){1 / lane->energy->joules, "passes/J"};
}

double kr_rate_of(const kr_rate *rate, const kr_race_result *race, const kr_lane_result *lane)
{
    double in_a_second = kr_work_multiple(race, lane) / lane->seconds;
    switch (rate->kind) {
    case KR_RATE_PASSES:
        return 1 / lane->seconds;
    case KR_RATE_TERAFLOPS:
        return race->flops * 1e-12 * in_a_second;
    case KR_RATE_GIGABYTES:
        return race->bytes * 1e-9 * in_a_second;
    case KR_RATE_MILLISECONDS:
        return 1e3 * lane->seconds;
    case KR_RATE_ITEMS:
        return rate->scale * race->items * in_a_second;
    case KR_RATE_ITEM_TIME:
        return rate->scale / (race->items * in_a_second);
    }
    return NAN;
}

bool kr_race_needs_roof(const kr_race_result *race, kr_roof_kind kind)
{
    if (race->domain == KR_DOMAIN_OVERHEAD) {
        return false;
    }
    return kind == KR_ROOF_MEMORY ? race->bytes > 0
                                  : race->flops > 0 && race->is_double == (kind == KR_ROOF_DOUBLE);
}

kr_roof_share kr_roof_share_of(const kr_results *results, const kr_race_result *race,
                               const kr_lane_result *lane)
{
    kr_roof_share binding = {0};
    for (kr_roof_kind kind = 0; results->roofs && lane->seconds > 0 && kind < KR_ROOF_KINDS;
         kind++) {
        if (!kr_race_needs_roof(race, kind)) {
            continue;
        }
        double roof = results->roofs[lane->lane.device->id].rates[kind];
        if (roof == 0) {
            return (kr_roof_share){0};
        }
        double amount = kind == KR_ROOF_MEMORY ? race->bytes : race->flops;
        double share = amount * kr_work_multiple(race, lane) / roof / lane->seconds;
        if (share > binding.share) {
            binding = (kr_roof_share){kind == KR_ROOF_MEMORY ? "memory" : "arithmetic", share};
        }
    }
    return binding;
}
