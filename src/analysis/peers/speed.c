/* Which devices are slow beside their peers. All is in logarithms of time.
 *
 * The allowance for noise comes from the peers alone. A device that is erratic, hot or shared is
 * what we look for, so its own unrest is no excuse. */
#include <math.h>
#include <stdlib.h>

#include "analysis/drift.h"
#include "analysis/peers/parts.h"
#include "results/speeds.h"
#include "results/statistics.h"

enum {
    MANY_TIMES = 4,
    FEWEST_FOR_SCATTER = 5 /* with fewer devices it is one gap between two, which tells nothing */
};

/* The chance that a sound cluster gives any false alarm, if the allowances are just met. */
static const double false_alarm_chance = 0.025;

/* Of normal noise: its standard deviation over its median deviation, and the degrees of freedom
 * that each value gives that estimate. */
static const double deviation_factor = 1.4826;
static const double deviation_freedom = 0.37;

/* Noise has longer tails than that, so a time that alone of many is slow must be this much further
 * out. */
static const double lone_factor = 2;

/* The share of a CPU that other programs must take, beyond what they take of the usual one. */
static const double telling_load = 0.15;

typedef struct {
    const kr_attempt *attempt;
    double level;
    kr_blocks blocks;
    kr_pacer pacer;
} timing;

/* The times of one field, the quickest first, and one for each device. */
typedef struct {
    const kr_field_of_peers *field;
    timing *items;
    size_t count;
    double usual_quickest; /* of the devices' quickest blocks */
} ranking;

typedef struct {
    double sums[2]; /* of the excesses: of kernels, and of launches and transfers */
    size_t counts[2];
    size_t slow_count;
    bool is_far_out;
    double gravity; /* of the slowest: its excess over its alarm */
    double excess;
    const ranking *where;
    const kr_attempt *slowest;
} tally;

static int by_level(const void *a, const void *b)
{
    return KR_ORDER(((const timing *)a)->level, ((const timing *)b)->level);
}

static int by_peer_and_level(const void *first, const void *second)
{
    const kr_peer *a = ((const timing *)first)->attempt->peer;
    const kr_peer *b = ((const timing *)second)->attempt->peer;
    return a == b ? by_level(first, second) : KR_ORDER(a, b);
}

/* The lower of two middles: a fault makes nothing quicker, so half of a group may be slow. */
static size_t middle_of(size_t count)
{
    return (count - 1) / 2;
}

static double lower_median(double *values, size_t count)
{
    kr_sort_reals(values, count);
    return values[middle_of(count)];
}

/* A solver counts by its iterations, which are the same work on every device. */
static timing timing_of(const kr_attempt *attempt)
{
    const kr_race_result *race = attempt->race;
    const kr_lane_result *lane = attempt->lane;
    double work = log((double)kr_max(1, kr_race_is_solver(race) ? lane->iterations : 1));
    timing time = {attempt, log(lane->seconds) - work, kr_blocks_of(lane), kr_pacer_of(race, lane)};
    time.blocks.quickest -= work;
    return time;
}

/* A device that ran the problem several times stands at its median. */
static ranking rank_times(const kr_field_of_peers *field, kr_arena *arena)
{
    timing *times = kr_arena_allocate(arena, field->count, sizeof *times);
    size_t count = 0;
    for (const kr_attempt *attempt = field->attempts; attempt < field->attempts + field->count;
         attempt++) {
        if (attempt->lane->status == KR_LANE_OK && attempt->lane->seconds > 0) {
            times[count++] = timing_of(attempt);
        }
    }
    qsort(times, count, sizeof *times, by_peer_and_level);
    ranking ranked = {field, .items = times};
    for (size_t first = 0, end = 1; first < count; end++) {
        if (end == count || times[end].attempt->peer != times[first].attempt->peer) {
            times[ranked.count++] = times[first + middle_of(end - first)];
            first = end;
        }
    }
    qsort(times, ranked.count, sizeof *times, by_level);
    return ranked;
}

static void add_figure(const ranking *ranked, kr_arena *arena)
{
    kr_peer_group *group = ranked->field->group;
    const timing *usual = &ranked->items[middle_of(ranked->count)];
    group->figures =
        kr_arena_grow(arena, group->figures, group->figure_count, sizeof *group->figures);
    group->figures[group->figure_count++] =
        (kr_usual_figure){ranked->field->problem,
                          usual->attempt->race,
                          usual->attempt->lane,
                          ranked->count,
                          exp(ranked->items[0].level - usual->level),
                          exp(ranked->items[ranked->count - 1].level - usual->level)};
}

/* Drops the times that a binding may have set. */
static void keep_fair_times(ranking *ranked)
{
    size_t kept = 0;
    for (size_t i = 0; i < ranked->count && !ranked->field->group->is_set_aside; i++) {
        const timing *time = &ranked->items[i];
        if (time->pacer != KR_BY_HOST || !kr_device_is_bound(time->attempt->peer->device)) {
            ranked->items[kept++] = *time;
        }
    }
    ranked->count = kept > 1 ? kept : 0;
}

static double median_over(const ranking *ranked,
                          double (*value_of)(const timing *time, const timing *usual))
{
    double *values = kr_allocate(ranked->count, sizeof *values);
    for (size_t i = 0; i < ranked->count; i++) {
        values[i] = value_of(&ranked->items[i], &ranked->items[middle_of(ranked->count)]);
    }
    double median = lower_median(values, ranked->count);
    free(values);
    return median;
}

static double deviation_of(const timing *time, const timing *usual)
{
    return fabs(time->level - usual->level);
}

static double spread_of(const timing *time, const timing *usual)
{
    (void)usual;
    return time->blocks.spread;
}

static double quickest_of(const timing *time, const timing *usual)
{
    (void)usual;
    return time->blocks.quickest;
}

/* How far over the usual time one is slow, for each thing that may set it. The noise is what the
 * blocks and the known drift foretell, or the peers' own scatter where that is more. */
static void find_alarms(const ranking *ranked, double chance, double alarms[KR_PACERS])
{
    size_t count = ranked->count;
    const timing *usual = &ranked->items[middle_of(count)];
    double scatter =
        count < FEWEST_FOR_SCATTER ? 0 : deviation_factor * median_over(ranked, deviation_of);
    double unrest = median_over(ranked, spread_of);
    double both = 1 + 2 / (double)count; /* the usual time has an error too */
    for (kr_pacer pacer = 0; pacer < KR_PACERS; pacer++) {
        const kr_drift *drift = &kr_drifts[kr_max(pacer, usual->pacer)];
        double multiple = pow(drift->unrest_multiple, 2) + KR_MEDIAN_VARIANCE / usual->blocks.count;
        kr_noise noise = {0};
        kr_noise_add(&noise, both * drift->least * drift->least, INFINITY);
        kr_noise_add(&noise, both * multiple * unrest * unrest,
                     (usual->blocks.count - 1) * (double)count / 2);
        kr_noise_add(&noise, fmax(0, both * scatter * scatter - noise.variance),
                     deviation_freedom * (double)count);
        alarms[pacer] = fmax(log1p(KR_LEAST_SLOWING), kr_reach_of(noise, chance));
    }
}

static kr_conditions conditions_of(const kr_attempt *attempt)
{
    const kr_conditions *seen = kr_conditions_on(attempt->race, attempt->lane->lane.device);
    return seen ? *seen : (kr_conditions){0};
}

/* Whether the sensors show what slowed it, and the usual device was free of that. */
static bool has_cause(const timing *time, const ranking *ranked)
{
    const kr_conditions own = conditions_of(time->attempt);
    const kr_conditions usual = conditions_of(ranked->items[middle_of(ranked->count)].attempt);
    return time->pacer != KR_BY_HOST && own.disturbance &&
           (!usual.disturbance || own.foreign_load > usual.foreign_load + telling_load);
}

/* A burst of other work spoils some blocks, and a fault slows them all. What has a cause is not
 * chance, and needs no allowance for that. */
static void note_time(const timing *time, const ranking *ranked, double alarm, tally *sum)
{
    kr_peer *peer = time->attempt->peer;
    double usual = ranked->items[middle_of(ranked->count)].level;
    double excess = time->level - usual;
    sum->sums[time->pacer == KR_BY_HOST] += excess;
    sum->counts[time->pacer == KR_BY_HOST]++;
    peer->compared_count++;
    if (exp(excess) > peer->worst_ratio) {
        peer->worst_ratio = exp(excess);
        peer->worst_lane = ranked->field->title;
    }
    double least = has_cause(time, ranked) ? log1p(KR_LEAST_SLOWING) : alarm;
    if (excess <= least || time->blocks.quickest - ranked->usual_quickest <= least) {
        return;
    }
    sum->slow_count++;
    sum->is_far_out |= excess > lone_factor * alarm;
    if (excess / alarm > sum->gravity) {
        sum->gravity = excess / alarm;
        sum->excess = excess;
        sum->where = ranked;
        sum->slowest = time->attempt;
    }
}

static void flag_slow(kr_review *review, kr_peer *peer, const tally *sum)
{
    const char *disturbance = conditions_of(sum->slowest).disturbance;
    kr_text words = {0};
    kr_text_format(&words, "%s took %.2f times as long as ", sum->where->field->title,
                   exp(sum->excess));
    if (sum->where->count == 2) {
        kr_text_append(&words, "on its only peer");
    } else {
        kr_text_format(&words, "the median of %s", kr_label_count(sum->where->count).text);
    }
    if (peer->compared_count > 1) {
        kr_text_format(&words, "; %zu of its %zu times %s slow", sum->slow_count,
                       peer->compared_count, sum->slow_count == 1 ? "is" : "are");
    }
    if (disturbance) {
        kr_text_format(&words, "; %s", disturbance);
    }
    kr_review_flag(review, KR_FLAG_SLOW, peer->host, peer, "%s", kr_text_string(&words));
    kr_text_free(&words);
}

static void judge_peer(kr_review *review, kr_peer *peer, const tally *sum)
{
    size_t kind = sum->counts[0] == 0;
    if (sum->counts[kind] > 0) {
        peer->mean_ratio = exp(sum->sums[kind] / (double)sum->counts[kind]);
    }
    if (sum->slowest &&
        (sum->slow_count > 1 || sum->is_far_out || peer->compared_count < MANY_TIMES)) {
        flag_slow(review, peer, sum);
    }
}

typedef struct {
    double *items;
    size_t count;
} alarm_list;

static void judge_times(kr_review *review, ranking *rankings, double chance)
{
    kr_arena *arena = review->arena;
    kr_peers *peers = review->peers;
    tally *tallies = kr_arena_allocate(arena, review->member_count, sizeof *tallies);
    alarm_list *lists = kr_arena_allocate(arena, peers->group_count, sizeof *lists);
    for (ranking *ranked = rankings; ranked < rankings + review->field_count; ranked++) {
        if (ranked->count == 0) {
            continue;
        }
        double alarms[KR_PACERS];
        find_alarms(ranked, chance, alarms);
        ranked->usual_quickest = median_over(ranked, quickest_of);
        for (const timing *time = ranked->items; time < ranked->items + ranked->count; time++) {
            note_time(time, ranked, alarms[time->pacer],
                      &tallies[time->attempt->peer - review->members]);
        }
        alarm_list *list = &lists[ranked->field->group - peers->groups];
        list->items = kr_arena_grow(arena, list->items, list->count, sizeof(double));
        list->items[list->count++] = alarms[KR_BY_GPU];
    }
    for (size_t i = 0; i < review->member_count; i++) {
        judge_peer(review, &review->members[i], &tallies[i]);
    }
    for (size_t i = 0; i < peers->group_count; i++) {
        peers->groups[i].alarm =
            lists[i].count > 0 ? exp(lower_median(lists[i].items, lists[i].count)) : 0;
    }
}

void kr_review_speeds(kr_review *review)
{
    ranking *rankings = kr_arena_allocate(review->arena, review->field_count, sizeof *rankings);
    size_t time_count = 0;
    for (size_t i = 0; i < review->field_count; i++) {
        rankings[i] = rank_times(&review->fields[i], review->arena);
        if (rankings[i].count > 0) {
            add_figure(&rankings[i], review->arena);
        }
        keep_fair_times(&rankings[i]);
        time_count += rankings[i].count;
    }
    judge_times(review, rankings, false_alarm_chance / (double)kr_max(1, time_count));
}
