/* How far two runs of the same thing differ, and so which ratios mean something.
 *
 * All is in logarithms of time. A lane's level in one run has two errors: what its own blocks
 * show, and a drift that the whole run shares and that they cannot show. docs/compare.md has the
 * measurements behind the allowances. */
#include <math.h>
#include <stdlib.h>

#include "analysis/compare/parts.h"
#include "analysis/drift.h"
#include "base/groups.h"
#include "results/speeds.h"
#include "results/statistics.h"

static const double disturbed_drift = 0.10;

/* The chance that repeats of one thing give any false alarm, if the allowances are just met. */
static const double false_alarm_chance = 0.025;

typedef struct {
    kr_noise own;
    kr_noise drift;
} uncertainty;

typedef struct {
    kr_change *change;
    kr_pacer pacer;
    double spreads[KR_AGES]; /* the standard deviation of its blocks */
    double blocks[KR_AGES];
    double unrest[KR_AGES]; /* the median of that, over the lanes with its device and pacer */
    double unrest_freedom;
    uncertainty error;
} timed_lane;

static double reach_of(uncertainty error, double chance)
{
    return kr_reach_of(
        (kr_noise){error.own.variance + error.drift.variance, error.own.doubt + error.drift.doubt},
        chance);
}

static kr_pacer pacer_of(const kr_change *change)
{
    kr_pacer pacer = KR_BY_GPU;
    for (const kr_outing *outing = change->outings; outing < change->outings + KR_AGES; outing++) {
        pacer = (kr_pacer)kr_max(pacer, kr_pacer_of(outing->race, outing->lane));
    }
    return pacer;
}

static void measure_spread(timed_lane *lane, kr_age age)
{
    const kr_blocks blocks = kr_blocks_of(lane->change->outings[age].lane);
    lane->spreads[age] = blocks.spread;
    lane->blocks[age] = blocks.count;
}

static const kr_lane *lane_of(const timed_lane *lane)
{
    return &lane->change->outings[KR_NEW].lane->lane;
}

static int compare_pacers(const void *first, const void *second)
{
    const timed_lane *a = first;
    const timed_lane *b = second;
    int order = KR_ORDER(lane_of(a)->device->id, lane_of(b)->device->id);
    return order ? order : KR_ORDER(a->pacer, b->pacer);
}

static bool is_overhead(const timed_lane *lane)
{
    return lane->change->outings[KR_NEW].race->domain == KR_DOMAIN_OVERHEAD;
}

static int compare_runners(const void *first, const void *second)
{
    const kr_lane *a = lane_of(first);
    const kr_lane *b = lane_of(second);
    int order = KR_ORDER(a->device->id, b->device->id);
    order = order ? order : KR_ORDER(is_overhead(first), is_overhead(second));
    order = order ? order : KR_ORDER(a->adapter, b->adapter);
    return order ? order
                 : strcmp(a->library ? a->library->name : "", b->library ? b->library->name : "");
}

/* Overheads have no mean, as their far larger drift would blind that of the kernels. */
static bool has_mean(const timed_lane *lanes, size_t count)
{
    return count > 1 && !is_overhead(lanes);
}

/* The length of the stretch of equal lanes at the start of a sorted list. */
static size_t count_alike(const timed_lane *lanes, size_t count,
                          int (*compare)(const void *, const void *))
{
    size_t alike = 1;
    while (alike < count && compare(lanes, lanes + alike) == 0) {
        alike++;
    }
    return alike;
}

/* A machine whose blocks disagree also drifts, even under a lane whose own blocks happen to agree.
 * A median has about half the degrees of freedom of all its lanes.
 */
static void measure_unrest(timed_lane *lanes, size_t count)
{
    double *spreads = kr_allocate(count, sizeof *spreads);
    for (kr_age age = KR_OLD; age < KR_AGES; age++) {
        for (size_t i = 0; i < count; i++) {
            spreads[i] = lanes[i].spreads[age];
        }
        double unrest = kr_median(spreads, count);
        for (size_t i = 0; i < count; i++) {
            lanes[i].unrest[age] = unrest;
            lanes[i].unrest_freedom = (KR_LEAST_BLOCKS - 1) * (double)(count + 1) / 2;
        }
    }
    free(spreads);
}

/* A steady load slows every block alike, so that only the sensors show it. */
static double least_drift(const timed_lane *lane, const kr_outing *outing)
{
    const kr_conditions *seen = kr_outing_conditions(outing);
    return fmax(kr_outing_is_disturbed(outing) ? disturbed_drift : kr_drifts[lane->pacer].least,
                seen ? seen->foreign_load : 0);
}

static uncertainty uncertainty_of(const timed_lane *lane)
{
    uncertainty error = {0};
    for (kr_age age = KR_OLD; age < KR_AGES; age++) {
        double least = least_drift(lane, &lane->change->outings[age]);
        double restless = kr_drifts[lane->pacer].unrest_multiple * lane->unrest[age];
        double blocks = lane->blocks[age];
        kr_noise_add(&error.own, KR_MEDIAN_VARIANCE * pow(lane->spreads[age], 2) / blocks,
                     blocks - 1);
        kr_noise_add(&error.drift, least * least, INFINITY);
        kr_noise_add(&error.drift, restless * restless, lane->unrest_freedom);
    }
    return error;
}

/* `chance` is this ratio's share of the false alarms. */
static kr_shift shift_of(double log_ratio, uncertainty error, double chance, double threshold)
{
    double reach = reach_of(error, (1 - 0.95) / 2);
    return (kr_shift){exp(log_ratio), exp(log_ratio - reach), exp(log_ratio + reach),
                      fmax(1 + threshold, exp(reach_of(error, chance)))};
}

static kr_fate fate_of(kr_shift shift, double threshold)
{
    return shift.ratio > shift.alarm       ? KR_FATE_SLOWER
           : shift.ratio < 1 / shift.alarm ? KR_FATE_FASTER
           : shift.high > 1 + threshold    ? KR_FATE_UNCLEAR
                                           : KR_FATE_STEADY;
}

static double log_ratio_of(const kr_change *change)
{
    return log(change->outings[KR_NEW].lane->seconds) - log(change->outings[KR_OLD].lane->seconds);
}

/* Of a solver, or of a job's loops that wait on a flag; else 0. */
static uint64_t iterations_of(const kr_outing *outing)
{
    return kr_race_is_solver(outing->race) ? outing->lane->iterations : outing->lane->turns;
}

static void judge_lane(timed_lane *lane, double chance, double threshold)
{
    kr_change *change = lane->change;
    lane->error = uncertainty_of(lane);
    change->time = shift_of(log_ratio_of(change), lane->error, chance, threshold);
    change->fate = fate_of(change->time, threshold);
    uint64_t before = iterations_of(&change->outings[KR_OLD]);
    uint64_t after = iterations_of(&change->outings[KR_NEW]);
    if (before > 0 && after > 0) {
        change->iterations[KR_OLD] = before;
        change->iterations[KR_NEW] = after;
        change->equal_work = shift_of(log_ratio_of(change) + log((double)before / (double)after),
                                      lane->error, chance, threshold);
    }
}

/* The lanes may all have drifted together, so more of them do not average that out. */
static kr_shift mean_of(const timed_lane *lanes, size_t count, double chance, double threshold)
{
    double weight = 1 / (double)count;
    double log_ratio = 0;
    uncertainty error = {0};
    for (const timed_lane *lane = lanes; lane < lanes + count; lane++) {
        log_ratio += weight * log_ratio_of(lane->change);
        error.own.variance += pow(weight, 2) * lane->error.own.variance;
        error.own.doubt += pow(weight, 4) * lane->error.own.doubt;
        error.drift.variance += weight * lane->error.drift.variance;
        error.drift.doubt += weight * lane->error.drift.doubt;
    }
    return shift_of(log_ratio, error, chance, threshold);
}

static void add_mean(const timed_lane *lanes, size_t count, double chance, kr_changes *changes)
{
    kr_shift time = mean_of(lanes, count, chance, changes->threshold);
    changes->means =
        kr_arena_grow(&changes->arena, changes->means, changes->mean_count, sizeof *changes->means);
    changes->means[changes->mean_count++] =
        (kr_mean_change){lanes->change, count, fate_of(time, changes->threshold), time};
}

static void judge_all(timed_lane *lanes, size_t count, kr_changes *changes)
{
    qsort(lanes, count, sizeof *lanes, compare_pacers);
    for (size_t start = 0, alike; start < count; start += alike) {
        alike = count_alike(lanes + start, count - start, compare_pacers);
        measure_unrest(lanes + start, alike);
    }
    qsort(lanes, count, sizeof *lanes, compare_runners);
    size_t test_count = count;
    for (size_t start = 0, alike; start < count; start += alike) {
        alike = count_alike(lanes + start, count - start, compare_runners);
        test_count += has_mean(lanes + start, alike);
    }
    double chance = false_alarm_chance / (double)test_count;
    for (size_t i = 0; i < count; i++) {
        judge_lane(&lanes[i], chance, changes->threshold);
    }
    for (size_t start = 0, alike; start < count; start += alike) {
        alike = count_alike(lanes + start, count - start, compare_runners);
        if (has_mean(lanes + start, alike)) {
            add_mean(lanes + start, alike, chance, changes);
        }
    }
    changes->overall = mean_of(lanes, count, chance, changes->threshold);
}

void kr_judge_times(kr_changes *changes)
{
    timed_lane *lanes = kr_allocate(changes->count + 1, sizeof *lanes);
    size_t count = 0;
    for (kr_change *change = changes->items; change < changes->items + changes->count; change++) {
        if (kr_change_has_times(change)) {
            timed_lane *lane = &lanes[count++];
            *lane = (timed_lane){.change = change, .pacer = pacer_of(change)};
            measure_spread(lane, KR_OLD);
            measure_spread(lane, KR_NEW);
        }
    }
    if (count > 0) {
        judge_all(lanes, count, changes);
    }
    free(lanes);
}
