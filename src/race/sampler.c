/* Timing: blocks of shuffled rounds, in which each lane takes one turn while the others are paused.
 */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/random.h"
#include "race/compare.h"
#include "race/crew.h"
#include "race/sampling.h"
#include "results/statistics.h"

enum {
    TRIAL_ROUNDS = 3,
    SHUFFLE_SEQUENCE = 0x5A
};

static const double trial_sample_seconds = 0.005;

/* Half the width at which an interval is narrow enough, between APIs and between anything else. */
static const double narrow_api = 0.005;
static const double narrow_other = 0.05;

/* A quick race keeps larger buffers than this: filling them again would take most of its time. */
static const uint64_t quickly_renewed_bytes = 256 * KR_MIB;

/* A trial that takes this many times the leader's time while it is calibrated is timed no further.
 */
static const double outclassed_multiple = 1.3;

static const double launch_bound_share = 0.5;
static const double admitted_progress = 0.15;

typedef struct {
    double pass_seconds;       /* with any restoring */
    double quickest_seconds;   /* of a pass in the turns of its calibration, with none */
    double round_trip_seconds; /* of an empty kernel */
    double device_seconds[KR_MOST_BLOCKS];
} lane_pace;

typedef struct {
    kr_race *race;
    kr_random random;
    double start_seconds;
    size_t block;
    lane_pace paces[KR_MAX_LANES];
} sampler;

/* Gives the seconds of one pass, or 0 if the lane dropped out. */
static double take_turn(sampler *state, size_t lane, uint64_t lead_in, bool device_timer)
{
    kr_race *race = state->race;
    race->request.passes = race->result.lanes[lane].sample_passes;
    race->request.lead_in = lead_in;
    race->request.device_timer = device_timer;
    kr_worker_resume(&race->crew->workers[lane]);
    if (!kr_race_ask(race, kr_only(lane), KR_ASK_TURN)) {
        return 0;
    }
    kr_worker_pause(&race->crew->workers[lane]);
    return race->crew->replies[lane].tally.seconds / (double)race->request.passes;
}

static void keep_device_time(sampler *state, size_t lane)
{
    kr_race *race = state->race;
    kr_lane_result *result = &race->result.lanes[lane];
    const kr_tally *tally = &race->crew->replies[lane].tally;
    double passes = (double)race->request.passes;
    size_t index = result->timer_count++;
    state->paces[lane].device_seconds[index] = tally->device_seconds / passes;
    result->host_seconds = kr_arena_grow(race->arena, result->host_seconds, index, sizeof(double));
    result->host_seconds[index] = fmax(0, tally->seconds - tally->device_seconds) / passes;
}

/* It takes a build, so a lane that races under many recipes is asked once. False if it dropped out.
 */
static bool find_launch_cost(sampler *state, size_t lane)
{
    kr_race *race = state->race;
    kr_lane_result *lanes = race->result.lanes;
    for (size_t twin = 0; race->options->recipes && twin < race->result.lane_count; twin++) {
        if (lanes[twin].launch_seconds > 0 && kr_lane_same(&lanes[twin].lane, &lanes[lane].lane)) {
            lanes[lane].launch_seconds = lanes[twin].launch_seconds;
            state->paces[lane].round_trip_seconds = state->paces[twin].round_trip_seconds;
            return true;
        }
    }
    kr_worker_resume(&race->crew->workers[lane]);
    if (!kr_race_ask(race, kr_only(lane), KR_ASK_LAUNCH_COST)) {
        return false;
    }
    lanes[lane].launch_seconds = race->crew->replies[lane].seconds;
    state->paces[lane].round_trip_seconds = race->crew->replies[lane].round_trip_seconds;
    return true;
}

/* How long a sample is to be. 0 if the lane dropped out. */
static double find_sample_seconds(sampler *state, size_t lane)
{
    const kr_race_options *options = state->race->options;
    if (options->pace == KR_PACE_TRIAL) {
        return trial_sample_seconds;
    }
    if (!find_launch_cost(state, lane)) {
        return 0;
    }
    return kr_sample_seconds(options->budget_seconds, state->paces[lane].round_trip_seconds);
}

/* Finds how many passes make a sample. */
static void calibrate(sampler *state, size_t lane)
{
    kr_race *race = state->race;
    kr_lane_result *result = &race->result.lanes[lane];
    const kr_reply *reply = &race->crew->replies[lane];
    double wanted_seconds = find_sample_seconds(state, lane);
    double round_trip_seconds = state->paces[lane].round_trip_seconds;
    if (wanted_seconds == 0) {
        return;
    }
    result->sample_passes = 1;
    kr_calibration search = {.wanted_seconds = wanted_seconds, .passes = &result->sample_passes};
    for (bool is_done = false; !is_done;) {
        double seconds = take_turn(state, lane, 0, true);
        if (seconds == 0) {
            return;
        }
        double *quickest_seconds = &state->paces[lane].quickest_seconds;
        *quickest_seconds = *quickest_seconds > 0 ? fmin(*quickest_seconds, seconds) : seconds;
        double passes = (double)result->sample_passes;
        double pass_seconds = state->paces[lane].pass_seconds = reply->wall_seconds / passes;
        /* A one-shot pass is waited for, and so is each turn of a loop with a flag. */
        double waits = (race->courses.of_lane[lane]->plan.repetition == KR_ONE_SHOT) +
                       (double)reply->tally.turns / passes;
        result->overhead_seconds = (double)reply->tally.commands / passes * result->launch_seconds +
                                   waits * fmax(0, round_trip_seconds - result->launch_seconds);
        is_done = kr_calibration_ends(&search, pass_seconds);
    }
    keep_device_time(state, lane);
}

static bool waits_in_each_pass(const kr_race *race, size_t lane)
{
    return race->result.lanes[lane].turns > 0 ||
           race->courses.of_lane[lane]->plan.repetition == KR_ONE_SHOT;
}

/* An unrecorded turn, which brings the clocks up and reads the device's timer. A long pass needs
 * no more than its lead-in. */
static void warm_up(sampler *state, size_t lane)
{
    const kr_race *race = state->race;
    bool is_wanted = state->paces[lane].pass_seconds <= KR_LONG_SAMPLE_SECONDS ||
                     (race->options->reads_timers && waits_in_each_pass(race, lane));
    if (is_wanted &&
        take_turn(state, lane, kr_lead_in(race->result.lanes[lane].sample_passes), true) > 0) {
        keep_device_time(state, lane);
    }
}

static void keep_sample(sampler *state, size_t lane, double seconds)
{
    kr_lane_result *result = &state->race->result.lanes[lane];
    kr_arena *arena = state->race->arena;
    result->samples =
        kr_arena_grow(arena, result->samples, result->sample_count, sizeof *result->samples);
    result->blocks =
        kr_arena_grow(arena, result->blocks, result->sample_count, sizeof *result->blocks);
    result->samples[result->sample_count] = seconds;
    result->blocks[result->sample_count++] = state->block;
}

static void record_sample(sampler *state, size_t lane)
{
    double seconds =
        take_turn(state, lane, kr_lead_in(state->race->result.lanes[lane].sample_passes), false);
    if (seconds > 0) {
        keep_sample(state, lane, seconds);
        kr_watch_glimpse(state->race, lane);
    }
}

/* The slowest trials would take most of a search. Each keeps its quickest turn as its one sample.
 * Gives the lanes that go on. */
static kr_lane_set excuse_the_outclassed(sampler *state, kr_lane_set lanes)
{
    double leading_seconds = state->race->options->leading_seconds;
    lanes &= kr_race_running(state->race);
    for (size_t i = 0; leading_seconds > 0 && i < state->race->result.lane_count; i++) {
        double seconds = state->paces[i].quickest_seconds;
        if ((lanes & kr_only(i)) && seconds > outclassed_multiple * leading_seconds) {
            keep_sample(state, i, seconds);
            lanes &= ~kr_only(i);
        }
    }
    return lanes;
}

static void in_shuffled_order(sampler *state, kr_lane_set lanes, void (*act)(sampler *, size_t))
{
    size_t order[KR_MAX_LANES];
    kr_random_order(&state->random, order, state->race->result.lane_count);
    for (size_t i = 0; i < state->race->result.lane_count; i++) {
        if (lanes & kr_race_running(state->race) & kr_only(order[i])) {
            act(state, order[i]);
        }
    }
}

/* How many rounds of these lanes fit into a block. */
static size_t count_rounds(const sampler *state, kr_lane_set lanes)
{
    const kr_race *race = state->race;
    double round_seconds = 0;
    for (size_t i = 0; i < race->result.lane_count; i++) {
        const kr_lane_result *lane = &race->result.lanes[i];
        if (lanes & kr_race_running(race) & kr_only(i)) {
            round_seconds += (double)(lane->sample_passes + kr_lead_in(lane->sample_passes)) *
                             state->paces[i].pass_seconds;
        }
    }
    if (race->options->pace == KR_PACE_TRIAL) {
        return round_seconds > KR_LONG_SAMPLE_SECONDS * (double)race->result.lane_count
                   ? 1
                   : TRIAL_ROUNDS;
    }
    double blocks = KR_LEAST_BLOCKS * (race->result.in_turn ? (double)race->result.lane_count : 1);
    return kr_rounds_in_a_block(race->options->budget_seconds, blocks, round_seconds);
}

/* The lanes that the verdict is about: those with a rival API on their device, or else all. The
 * budget is theirs first, so that a slow CPU beside a GPU does not use it up. */
static kr_lane_set principals(const kr_race *race)
{
    kr_lane_set running = kr_race_running(race);
    kr_lane_set rivalled = 0;
    for (size_t a = 0; a < race->result.lane_count; a++) {
        for (size_t b = a + 1; b < race->result.lane_count; b++) {
            kr_lane_set both = kr_only(a) | kr_only(b);
            const kr_lane *first = &race->result.lanes[a].lane;
            const kr_lane *second = &race->result.lanes[b].lane;
            if ((running & both) == both && kr_scope_of(first, second) == KR_SCOPE_API) {
                rivalled |= both;
            }
        }
    }
    return rivalled ? rivalled : running;
}

static void report_progress(sampler *state)
{
    double by_blocks = (double)state->block / (double)kr_max(state->block + 1, KR_LEAST_BLOCKS);
    kr_race_report(state->race, admitted_progress + (1 - admitted_progress) * by_blocks, "timing");
}

static void sample_block(sampler *state, kr_lane_set lanes)
{
    kr_crew *crew = state->race->crew;
    report_progress(state);
    kr_crew_pause(crew);
    kr_watch_open_block(state->race, lanes);
    in_shuffled_order(state, lanes, state->block == 0 ? calibrate : warm_up);
    lanes = excuse_the_outclassed(state, lanes);
    kr_lane_set main_lanes = lanes & principals(state->race);
    size_t shared_rounds = count_rounds(state, lanes);
    size_t rounds = main_lanes ? count_rounds(state, main_lanes) : shared_rounds;
    for (size_t round = 0; round < rounds; round++) {
        in_shuffled_order(state, round < shared_rounds ? lanes : main_lanes, record_sample);
    }
    kr_watch_close_block(state->race, lanes);
    kr_crew_resume(crew);
}

/* Only the widths count here, never whether a difference has appeared. */
static bool intervals_are_narrow(const kr_race *race)
{
    const kr_lane_result *lanes = race->result.lanes;
    kr_lane_set counted = principals(race);
    for (size_t a = 0; a < race->result.lane_count; a++) {
        for (size_t b = a + 1; b < race->result.lane_count; b++) {
            kr_comparison pair;
            if (!(counted & kr_only(a)) || !(counted & kr_only(b)) ||
                !kr_estimate_ratio(&lanes[a], &lanes[b], &pair)) {
                continue;
            }
            bool between_apis = kr_scope_of(&lanes[a].lane, &lanes[b].lane) == KR_SCOPE_API;
            if (log(pair.high / pair.ratio) > (between_apis ? narrow_api : narrow_other)) {
                return false;
            }
        }
    }
    return true;
}

static bool wants_another_block(const sampler *state)
{
    if (!kr_race_running(state->race) || state->block == KR_MOST_BLOCKS) {
        return false;
    }
    double spent_seconds = kr_clock_seconds() - state->start_seconds;
    bool affordable =
        kr_affords_another_block(state->race->options->budget_seconds, spent_seconds, state->block);
    return state->block < KR_LEAST_BLOCKS || (affordable && !intervals_are_narrow(state->race));
}

void kr_race_refresh_workers(kr_race *race, kr_lane_set lanes, size_t block)
{
    if (race->result.fresh_workers) {
        double before_seconds = kr_clock_seconds();
        kr_race_restart(race, lanes);
        double restarts_seconds = (kr_clock_seconds() - before_seconds) * (KR_LEAST_BLOCKS - 1);
        race->result.fresh_workers =
            block > 1 || kr_affords_renewals(race->options->budget_seconds, restarts_seconds);
    }
}

void kr_race_note_kept_workers(kr_race *race)
{
    kr_notes *notes = &race->result.notes;
    if (!race->result.fresh_workers && !kr_race_is_full(race)) {
        kr_notes_add(notes, "to be quick, the workers were kept from block to block, so the "
                            "intervals may be too narrow; 'kernelrace run' renews them");
    } else if (!race->result.fresh_workers) {
        kr_notes_add(notes, "the budget did not allow fresh workers for every block, so the "
                            "intervals may be too narrow; give a larger --budget");
    }
}

static void sample_together(sampler *state)
{
    kr_race *race = state->race;
    kr_lane_set lanes = kr_race_running(race);
    kr_race_admit(race, lanes);
    state->start_seconds = kr_clock_seconds();
    sample_block(state, lanes);
    if (race->options->pace == KR_PACE_GLANCE || race->options->pace == KR_PACE_TRIAL) {
        return;
    }
    for (state->block = 1; wants_another_block(state); state->block++) {
        lanes = state->block < KR_LEAST_BLOCKS ? lanes : principals(race);
        kr_race_refresh_workers(race, lanes, state->block);
        if (kr_race_is_full(race) || race->courses.total_bytes <= quickly_renewed_bytes) {
            kr_race_renew(race, lanes);
        }
        sample_block(state, lanes);
    }
    kr_race_meter(race, kr_race_running(race));
    kr_race_check(race, kr_race_running(race), true);
}

/* One lane's whole share of a block, with no other lane open. */
static void visit(sampler *state, size_t lane)
{
    kr_race *race = state->race;
    if (state->block == 0) {
        kr_race_admit(race, kr_only(lane));
    } else {
        kr_race_renew(race, kr_only(lane));
    }
    sample_block(state, kr_only(lane));
    if (state->block + 1 == KR_LEAST_BLOCKS) {
        kr_race_meter(race, kr_only(lane));
        kr_race_check(race, kr_only(lane), true);
    }
    kr_crew_dismiss(race->crew, kr_only(lane));
}

/* Where each pass waits, reading the timer adds a wait or more to each, which the samples lack. So
 * the host's time is taken from those, though they are other turns and add their noise. That noise
 * shows only where several blocks have a reading. */
static void take_host_time_from_samples(const sampler *state, size_t lane)
{
    const kr_lane_result *result = &state->race->result.lanes[lane];
    for (size_t block = 0; block < result->timer_count; block++) {
        result->host_seconds[block] =
            exp(kr_block_level(result, block)) - state->paces[lane].device_seconds[block];
    }
}

static void conclude(sampler *state)
{
    kr_race_result *race = &state->race->result;
    for (size_t i = 0; i < race->lane_count; i++) {
        kr_lane_result *lane = &race->lanes[i];
        if (lane->status == KR_LANE_OK) {
            lane->seconds = kr_median(lane->samples, lane->sample_count);
            lane->device_seconds = kr_median(state->paces[i].device_seconds, lane->timer_count);
            lane->launch_bound = lane->overhead_seconds >= launch_bound_share * lane->seconds;
            if (waits_in_each_pass(state->race, i) && lane->timer_count > 1) {
                take_host_time_from_samples(state, i);
            }
        }
    }
    kr_race_note_kept_workers(state->race);
}

void kr_race_sample(kr_race *race)
{
    sampler *state = kr_allocate(1, sizeof *state);
    state->race = race;
    state->random = kr_random_start(race->problem->seed, SHUFFLE_SEQUENCE);
    race->result.fresh_workers = race->result.in_turn || kr_race_is_full(race);
    if (race->result.in_turn) {
        const size_t *order = race->seniority;
        for (size_t i = 0; i < race->result.lane_count; i++) {
            if (kr_race_running(race) & kr_only(order[i])) {
                visit(state, order[i]);
            }
        }
        size_t blocks = race->options->pace == KR_PACE_TRIAL ? 1 : KR_LEAST_BLOCKS;
        for (state->block = 1; state->block < blocks; state->block++) {
            in_shuffled_order(state, kr_race_running(race), visit);
        }
    } else {
        sample_together(state);
    }
    conclude(state);
    kr_watch_sum_up(race);
    free(state);
}
