/* The race between deals, by the rules of docs/method.md. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/random.h"
#include "race/sampling.h"
#include "results/statistics.h"
#include "split/relay.h"
#include "split/sweep.h"

enum {
    MOST_PASSES = 100000,
    SHUFFLE_SEQUENCE = 0x5B
};

/* Of the budget, for the rounds of the first blocks. */
static const double rounds_share = 0.5;

static const double narrow_half_width = 0.005;
static const double first_progress = 0.3;

typedef struct {
    kr_relay *relay;
    kr_split_result *split;
    kr_random random;
    size_t block;
    double best_seconds; /* as predicted */
} contest;

static bool is_running(const kr_deal *deal)
{
    return deal->status == KR_LANE_OK && !deal->is_skipped && !kr_interrupted();
}

static void withdraw(kr_deal *deal, kr_lane_status status, const char *reason)
{
    deal->status = status;
    deal->reason = reason;
    deal->sample_count = 0;
    deal->sample_passes = 0;
}

/* A lane that has dropped out takes with it the figures of every deal that it has a part in. */
static void withdraw_the_bereft(const kr_relay *relay, kr_split_result *split)
{
    const kr_race_result *race = &relay->race.result;
    for (kr_deal *deal = split->deals; deal < split->deals + split->deal_count; deal++) {
        for (size_t i = 0; i < race->lane_count && deal->status == KR_LANE_OK; i++) {
            if (deal->units[i] > 0 && race->lanes[i].status != KR_LANE_OK) {
                withdraw(deal, race->lanes[i].status,
                         kr_arena_format(relay->race.arena, "%s: %s", kr_lane_label(race, i).text,
                                         race->lanes[i].reason));
            }
        }
    }
}

static kr_timing run(kr_relay *relay, kr_split_result *split, kr_deal *deal, kr_turn *turn)
{
    kr_shares shares = {0};
    memcpy(shares.units, deal->units, relay->race.result.lane_count * sizeof *deal->units);
    kr_shares_lay_out(&shares, turn->portions);
    turn->company = kr_shares_lanes(&shares);
    turn->is_resident = deal->kind == KR_DEAL_RESIDENT;
    const kr_timing took = kr_relay_take_turn(relay, turn);
    withdraw_the_bereft(relay, split);
    if (took.seconds == 0 && is_running(deal)) {
        withdraw(deal, KR_LANE_TIMEOUT, "a turn took longer than is allowed (see --timeout)");
    }
    return took;
}

/* Where a lane is wrong by itself, it is known which one is to blame. */
static void check(contest *state, kr_deal *deal)
{
    kr_race *race = &state->relay->race;
    const kr_course *whole = race->courses.items[0];
    kr_race_report(race, first_progress, "checking");
    if (run(state->relay, state->split, deal, &(kr_turn){.passes = 1, .is_checked = true})
            .seconds == 0) {
        return;
    }
    size_t lane = kr_deal_first_lane(state->split, deal);
    kr_lane_result *result = &race->result.lanes[lane];
    bool is_alone = kr_deal_lane_count(state->split, deal) == 1;
    const kr_buffers buffers = {whole->inputs, whole->outputs, lane, kr_lane_title(&result->lane)};
    kr_check found = {0};
    race->problem->workload->check(race->problem, &whole->plan, &buffers, &found);
    if (is_alone) {
        result->checked = found.basis;
        result->error = isnan(found.error) ? found.error : fmax(result->error, found.error);
    }
    const char *reason = kr_arena_format(race->arena, "%s%s",
                                         state->block > 0 ? "after timing, " : "", found.reason);
    if (found.wrong && is_alone) {
        kr_race_retire(race, lane, kr_status_after(&found), reason);
        withdraw_the_bereft(state->relay, state->split);
    } else if (found.wrong) {
        withdraw(deal, kr_status_after(&found), reason);
    }
}

static void check_all(contest *state)
{
    kr_split_result *split = state->split;
    for (int of_several = 0; of_several <= 1; of_several++) {
        for (kr_deal *deal = split->deals; deal < split->deals + split->deal_count; deal++) {
            if (is_running(deal) && (kr_deal_lane_count(split, deal) > 1) == of_several) {
                check(state, deal);
            }
        }
    }
}

static kr_timing take_turn(contest *state, kr_deal *deal)
{
    return run(
        state->relay, state->split, deal,
        &(kr_turn){.lead_in = kr_lead_in(deal->sample_passes), .passes = deal->sample_passes});
}

static uint64_t passes_in_a_sample(const contest *state, double pass_seconds)
{
    double wanted_seconds = kr_sample_seconds(state->relay->options.budget_seconds, 0);
    return (uint64_t)fmin(MOST_PASSES, ceil(wanted_seconds / pass_seconds));
}

/* An unrecorded turn, which in the first block tells how many passes make a sample. A long pass
 * needs no more than its lead-in. */
static void warm_up(contest *state, kr_deal *deal)
{
    if (state->block == 0) {
        deal->sample_passes =
            deal->predicted_seconds > 0 ? passes_in_a_sample(state, deal->predicted_seconds) : 1;
    }
    if (deal->predicted_seconds > KR_LONG_SAMPLE_SECONDS) {
        return;
    }
    double seconds =
        state->block == 0 || deal->kind != KR_DEAL_OTHER ? take_turn(state, deal).seconds : 0;
    if (state->block == 0 && seconds > 0) {
        deal->sample_passes = passes_in_a_sample(state, seconds);
    }
}

static void record_sample(contest *state, kr_deal *deal)
{
    kr_race *race = &state->relay->race;
    const kr_timing took = take_turn(state, deal);
    if (!is_running(deal)) {
        return;
    }
    size_t index = deal->sample_count++;
    deal->samples = kr_arena_grow(race->arena, deal->samples, index, sizeof *deal->samples);
    deal->blocks = kr_arena_grow(race->arena, deal->blocks, index, sizeof *deal->blocks);
    deal->samples[index] = took.seconds;
    deal->blocks[index] = state->block;
    for (size_t i = 0; i < race->result.lane_count; i++) {
        deal->busy_seconds[i] += took.busy_seconds[i];
    }
    kr_watch_glimpse(race, kr_deal_first_lane(state->split, deal));
}

static void go_round(contest *state, bool with_outsiders, void (*act)(contest *, kr_deal *))
{
    size_t count = state->split->deal_count;
    size_t *order = kr_allocate(count, sizeof *order);
    kr_random_order(&state->random, order, count);
    for (size_t i = 0; i < count; i++) {
        kr_deal *deal = &state->split->deals[order[i]];
        if (is_running(deal) &&
            (with_outsiders || !kr_deal_is_outsider(deal, state->best_seconds))) {
            act(state, deal);
        }
    }
    free(order);
}

static void sample_block(contest *state)
{
    kr_race *race = &state->relay->race;
    bool with_outsiders = state->block < KR_LEAST_BLOCKS;
    double done = (double)state->block / (double)kr_max(state->block + 1, KR_LEAST_BLOCKS);
    kr_race_report(race, first_progress + (1 - first_progress) * done, "timing");
    kr_watch_open_block(race, kr_race_running(race));
    go_round(state, with_outsiders, warm_up);
    double end_seconds =
        kr_clock_seconds() + rounds_share * race->options->budget_seconds / KR_LEAST_BLOCKS;
    for (int round = 0; round == 0 || (round < KR_MOST_ROUNDS && kr_clock_seconds() < end_seconds);
         round++) {
        go_round(state, with_outsiders && round == 0, record_sample);
    }
    kr_watch_close_block(race, kr_race_running(race));
}

static void renew(contest *state)
{
    kr_race *race = &state->relay->race;
    kr_crew_resume(race->crew);
    kr_race_refresh_workers(race, kr_race_running(race), state->block);
    kr_race_ask(race, kr_race_running(race), KR_ASK_ALLOCATE);
    kr_crew_pause(race->crew);
    withdraw_the_bereft(state->relay, state->split);
}

/* Only the widths count here, never whether a difference has appeared. */
static bool wants_another_block(const contest *state, double spent_seconds)
{
    const kr_deal *first = NULL;
    bool is_wide = false;
    for (const kr_deal *deal = state->split->deals;
         deal < state->split->deals + state->split->deal_count; deal++) {
        if (is_running(deal) &&
            (state->block < KR_LEAST_BLOCKS || !kr_deal_is_outsider(deal, state->best_seconds))) {
            first = first ? first : deal;
            const kr_comparison pair = kr_deals_compare(first, deal);
            is_wide |=
                deal->kind != KR_DEAL_RESIDENT && pair.high > pair.ratio * exp(narrow_half_width);
        }
    }
    bool is_affordable =
        kr_affords_another_block(state->relay->options.budget_seconds, spent_seconds, state->block);
    return first && state->block < KR_MOST_BLOCKS &&
           (state->block < KR_LEAST_BLOCKS || (is_affordable && is_wide));
}

static void conclude(const kr_relay *relay, kr_split_result *split)
{
    withdraw_the_bereft(relay, split);
    for (kr_deal *deal = split->deals; deal < split->deals + split->deal_count; deal++) {
        deal->seconds = kr_median(deal->samples, deal->sample_count);
        for (size_t i = 0; i < split->race.lane_count; i++) {
            deal->busy_seconds[i] =
                deal->sample_count > 0 ? deal->busy_seconds[i] / (double)deal->sample_count : 0;
        }
    }
}

static void hold(contest *state)
{
    kr_race *race = &state->relay->race;
    race->result.fresh_workers = true;
    check_all(state);
    double start_seconds = kr_clock_seconds();
    sample_block(state);
    for (state->block = 1; wants_another_block(state, kr_clock_seconds() - start_seconds);
         state->block++) {
        renew(state);
        sample_block(state);
    }
    check_all(state);
    kr_watch_sum_up(race);
    kr_race_note_kept_workers(race);
}

static kr_status save(kr_relay *relay, kr_split_result *split, kr_error *error)
{
    const kr_problem *problem = relay->race.problem;
    const kr_workload *workload = problem->workload;
    uint64_t passes = workload->passes_to_save ? workload->passes_to_save(problem) : 1;
    kr_race_report(&relay->race, 1, "running the steps to save");
    for (kr_deal *deal = split->deals; deal < split->deals + split->deal_count; deal++) {
        if (is_running(deal) && deal->kind != KR_DEAL_OTHER) {
            double seconds = (double)passes * kr_median(deal->samples, deal->sample_count);
            run(relay, split, deal,
                &(kr_turn){.passes = passes, .extra_seconds = 2 * seconds, .is_checked = true});
            if (is_running(deal)) {
                return kr_race_write_saves(
                    &relay->race, relay->race.courses.items[0],
                    deal->kind == KR_DEAL_SPLIT ? "the split" : "a lane alone", error);
            }
        }
    }
    kr_notes_add(&relay->race.result.notes, "nothing was saved, since nothing passed");
    return KR_OK;
}

kr_status kr_relay_contest(kr_relay *relay, kr_split_result *split, kr_error *error)
{
    contest state = {.relay = relay,
                     .split = split,
                     .random = kr_random_start(relay->race.problem->seed, SHUFFLE_SEQUENCE)};
    for (const kr_deal *deal = split->deals; deal < split->deals + split->deal_count; deal++) {
        state.best_seconds = deal->is_predicted ? deal->predicted_seconds : state.best_seconds;
    }
    withdraw_the_bereft(relay, split);
    hold(&state);
    kr_status status = relay->options.save_count > 0 ? save(relay, split, error) : KR_OK;
    conclude(relay, split);
    return status;
}
