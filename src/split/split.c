/* A split from its short measurements to its record. */
#include "split/split.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "race/record.h"
#include "results/statistics.h"
#include "split/relay.h"
#include "split/sweep.h"

enum {
    PROBE_TURNS = 3,
    MOST_PROBE_PASSES = 1000,
    LEAST_VECTOR_BYTES = 16,
};

/* A short measurement's turn lasts this long, or this share of the budget if that is less. */
static const double probe_seconds = 0.005;
static const double probe_share = 0.002;
static const double long_pass_seconds = 0.1;

/* A lane alone is not raced if a pass should take this many times the best, and also longer than
 * both those seconds and that share of the budget. */
static const double hopeless_multiple = 3;
static const double hopeless_seconds = 0.25;
static const double hopeless_share = 0.025;

typedef struct {
    kr_relay relay;
    kr_terrain terrain;
    kr_prediction prediction;
    kr_sweep sweep;
    kr_split_result result;
} splitter;

/* The middle one of a few turns. A long pass is its own average. */
static kr_timing measure(void *self, const kr_portion portions[KR_MAX_LANES], kr_lane_set company)
{
    kr_relay *relay = self;
    kr_turn turn = {.company = company, .lead_in = 1, .passes = 1};
    memcpy(turn.portions, portions, sizeof turn.portions);
    kr_race_report(&relay->race, 0, "predicting");
    kr_timing took[PROBE_TURNS] = {kr_relay_take_turn(relay, &turn)};
    if (took->seconds == 0 || took->seconds > long_pass_seconds) {
        return *took;
    }
    double wanted_seconds = fmin(probe_seconds, probe_share * relay->options.budget_seconds);
    turn.passes = (uint64_t)fmin(MOST_PROBE_PASSES, ceil(wanted_seconds / took->seconds));
    turn.lead_in = kr_divide_up(turn.passes, 2);
    double seconds[PROBE_TURNS] = {took->seconds};
    for (size_t i = turn.passes == 1; i < PROBE_TURNS; i++) {
        took[i] = kr_relay_take_turn(relay, &turn);
        seconds[i] = took[i].seconds;
        if (seconds[i] == 0) {
            return took[i];
        }
    }
    size_t middle = 0;
    while (seconds[middle] != kr_median(seconds, PROBE_TURNS)) {
        middle++;
    }
    return took[middle];
}

static kr_breadth breadth_of(const kr_lanes *lanes, kr_lane_set company, size_t lane)
{
    if (!kr_apis[lanes->items[lane].api].runs_host_code) {
        return (kr_breadth){kr_max(lanes->items[lane].device->facts.compute_units, 1), 0};
    }
    uint32_t threads = kr_seat_among(lanes, company, lane).threads;
    return (kr_breadth){threads ? threads : kr_usual_threads(),
                        (uint64_t)LEAST_VECTOR_BYTES << kr_host_simd()};
}

/* Starts again without any lane that drops out. False if none is left, or a turn ran out of time.
 */
static bool predict(splitter *state)
{
    kr_relay *relay = &state->relay;
    kr_prober prober = {.terrain = &state->terrain, .measure = measure, .self = relay};
    while (kr_race_running(&relay->race) && kr_race_running(&relay->race) != prober.lanes) {
        prober.lanes = kr_race_running(&relay->race);
        for (size_t i = 0; i < relay->race.result.lane_count; i++) {
            prober.grains[i] = relay->division->grain(
                &relay->shaped[i], breadth_of(&relay->race.crew->lanes, prober.lanes, i));
        }
        if (kr_predict(&prober, &state->prediction)) {
            return true;
        }
    }
    state->prediction = (kr_prediction){0};
    return false;
}

static kr_deal *add_deal(splitter *state, kr_deal_kind kind, const kr_shares *shares,
                         double seconds)
{
    kr_split_result *split = &state->result;
    kr_arena *arena = state->relay.race.arena;
    size_t lane_count = split->race.lane_count;
    split->deals = kr_arena_grow(arena, split->deals, split->deal_count, sizeof *split->deals);
    kr_deal *deal = &split->deals[split->deal_count++];
    *deal = (kr_deal){
        .kind = kind,
        .units = kr_arena_allocate(arena, lane_count, sizeof *deal->units),
        .predicted_seconds = seconds,
        .busy_seconds = kr_arena_allocate(arena, lane_count, sizeof *deal->busy_seconds),
    };
    memcpy(deal->units, shares->units, lane_count * sizeof *deal->units);
    return deal;
}

static void add_by_cost(splitter *state, kr_deal_kind kind, const kr_shares *shares)
{
    bool is_known = !(kr_shares_lanes(shares) & ~kr_race_running(&state->relay.race));
    add_deal(state, kind, shares,
             is_known ? kr_shares_seconds(shares, state->prediction.costs, &state->terrain) : 0);
}

static void add_alone(splitter *state, size_t lane)
{
    const kr_prediction *prediction = &state->prediction;
    double seconds = prediction->alone_seconds[lane];
    double least_long_seconds =
        fmax(hopeless_seconds, hopeless_share * state->relay.options.budget_seconds);
    bool is_hopeless =
        seconds > least_long_seconds &&
        seconds > hopeless_multiple * prediction->alone_seconds[prediction->best_lane];
    kr_shares shares = {0};
    shares.units[lane] = state->relay.units;
    kr_deal *deal = add_deal(state, KR_DEAL_ALONE, &shares, seconds);
    deal->is_predicted = lane == prediction->best_lane && !prediction->pays;
    deal->is_skipped = is_hopeless;
    if (seconds > 0 && !is_hopeless &&
        !kr_apis[state->result.race.lanes[lane].lane.api].runs_host_code) {
        add_deal(state, KR_DEAL_RESIDENT, &shares, 0);
    }
}

static void add_deals(splitter *state, const kr_split_options *options)
{
    const kr_prediction *prediction = &state->prediction;
    kr_split_result *split = &state->result;
    bool has_split = prediction->split_seconds > 0;
    if (split->is_forced) {
        const kr_shares shares = kr_shares_by_weight(options->weights, split->unit_count);
        add_by_cost(state, KR_DEAL_SPLIT, &shares);
    }
    if (has_split && (prediction->pays || !split->is_forced || options->sweeps)) {
        add_deal(state, split->is_forced ? KR_DEAL_OTHER : KR_DEAL_SPLIT, &prediction->split,
                 prediction->split_seconds)
            ->is_predicted = prediction->pays;
    }
    for (size_t i = 0; i < split->race.lane_count; i++) {
        add_alone(state, i);
    }
    split->is_swept = options->sweeps && has_split;
    if (split->is_swept) {
        kr_sweep_plan(prediction, &state->terrain, &state->sweep);
        split->swept_lane = state->sweep.lane;
        for (size_t i = 0; i < state->sweep.count; i++) {
            add_by_cost(state, KR_DEAL_OTHER, &state->sweep.items[i]);
        }
    }
}

static kr_status run(splitter *state, const kr_split_options *options, kr_results *results,
                     kr_error *error)
{
    kr_relay *relay = &state->relay;
    kr_race *race = &relay->race;
    kr_split_result *split = &state->result;
    double start_seconds = kr_clock_seconds();
    state->terrain = kr_terrain_survey(relay->units, relay->division->weigh, race->problem);
    if (!predict(state) && kr_race_running(race)) {
        return KR_FAIL(error, KR_FAILED, "a pass takes longer than is allowed (see --timeout)");
    }
    size_t lane_count = race->result.lane_count;
    *split = (kr_split_result){
        .race = race->result,
        .unit_name = relay->division->units,
        .unit_count = relay->units,
        .is_forced = options->weight_count > 0,
        .prediction_seconds = kr_clock_seconds() - start_seconds,
        .costs = kr_arena_allocate(race->arena, lane_count, sizeof *split->costs),
    };
    memcpy(split->costs, state->prediction.costs, lane_count * sizeof *split->costs);
    add_deals(state, options);
    kr_status status = kr_relay_contest(relay, split, error);
    KR_TRY(kr_interrupt_check(error));
    kr_record_notes(&race->courses, &race->result);
    split->race = race->result;
    results->splits =
        kr_arena_grow(race->arena, results->splits, results->split_count, sizeof *split);
    results->splits[results->split_count++] = *split;
    return status;
}

static kr_status check_weights(const kr_lanes *lanes, const kr_split_options *options,
                               kr_error *error)
{
    if (options->weight_count == 0 || options->weight_count == lanes->count) {
        return KR_OK;
    }
    kr_text names = {0};
    for (size_t i = 0; i < lanes->count; i++) {
        kr_text_format(&names, "%s%s on device %zu", i > 0 ? ", " : "",
                       kr_lane_title(&lanes->items[i]), lanes->items[i].device->id);
    }
    kr_error_set(error,
                 "--share needs a number for each of the %zu lanes, and has %zu: they are %s",
                 lanes->count, options->weight_count, kr_text_string(&names));
    kr_text_free(&names);
    return KR_BAD_INPUT;
}

kr_status kr_split_run(kr_crew *crew, kr_problem *problem, const kr_race_options *race_options,
                       const kr_split_options *options, kr_results *results, kr_error *error)
{
    KR_TRY(check_weights(&crew->lanes, options, error));
    splitter *state = kr_allocate(1, sizeof *state);
    kr_status status =
        kr_relay_open(&state->relay, crew, problem, race_options, &results->arena, error);
    status = status == KR_OK ? run(state, options, results, error) : status;
    kr_relay_close(&state->relay);
    free(state);
    return status;
}
