#include "cluster/scale/scale.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/random.h"
#include "cluster/scale/links.h"
#include "cluster/scale/watchdog.h"
#include "race/sampling.h"
#include "results/statistics.h"

enum {
    SMALL_JOB_RANKS = 8,
    PROJECTED_DOUBLINGS = 5,
    SHUFFLE_SEQUENCE = 0x5C
};

/* Half the width at which the interval of a speed-up is narrow enough. */
static const double narrow = 0.01;

static const double admitted_progress = 0.2;

typedef struct {
    const kr_venue *venue;
    const kr_scale_options *options;
    kr_stage *stages; /* one for each point */
    size_t count;
    size_t *order;
    kr_envelope sizing; /* that of the most ranks, which have least memory each */
    kr_random random;
    bool is_projected[KR_SCALING_KINDS];
    kr_footing projections[PROJECTED_DOUBLINGS][KR_SCALING_KINDS];
} campaign;

static kr_status add_count(kr_rank_counts *counts, uint32_t ranks, kr_error *error)
{
    size_t place = 0;
    while (place < counts->count && counts->items[place] < ranks) {
        place++;
    }
    if (place < counts->count && counts->items[place] == ranks) {
        return KR_OK;
    }
    if (counts->count == KR_MAX_RANK_COUNTS) {
        return KR_FAIL(error, KR_BAD_INPUT, "the limit is %d counts", KR_MAX_RANK_COUNTS);
    }
    memmove(&counts->items[place + 1], &counts->items[place],
            (counts->count++ - place) * sizeof ranks);
    counts->items[place] = ranks;
    return KR_OK;
}

static kr_status parse_count(const char *word, uint32_t size, kr_rank_counts *counts,
                             kr_error *error)
{
    uint64_t ranks;
    KR_TRY(kr_parse_size(word, &ranks, error));
    if (ranks == 0 || ranks > size) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s is not from 1 to the %u that the job has", word,
                       size);
    }
    return add_count(counts, (uint32_t)ranks, error);
}

kr_status kr_rank_counts_parse(const char *list, uint32_t size, kr_rank_counts *counts,
                               kr_error *error)
{
    counts->count = 0;
    if (!list) {
        for (uint32_t ranks = 1; ranks < size; ranks += size <= SMALL_JOB_RANKS ? 1 : ranks) {
            KR_TRY(add_count(counts, ranks, error));
        }
        return add_count(counts, size, error);
    }
    kr_arena arena = {0};
    kr_status status = KR_OK;
    for (char *rest = kr_arena_format(&arena, "%s", list); rest && status == KR_OK;) {
        status = parse_count(strsep(&rest, ","), size, counts, error);
    }
    kr_arena_free(&arena);
    return status;
}

static const kr_team *all_of(const campaign *state)
{
    return &state->venue->berth->all;
}

/* Clocks differ, and only the first rank has the whole record, so it decides for all. */
static int as_the_first_says(const campaign *state, int decision)
{
    decision = all_of(state)->rank == 0 ? decision : 0;
    kr_team_find_most(all_of(state), &decision, 1);
    return decision;
}

static kr_status keep(const campaign *state, double fraction, const char *doing, kr_error *error)
{
    const kr_scale_options *options = state->options;
    kr_watchdog_allow(1, "the results were written");
    kr_status status =
        all_of(state)->rank == 0 ? options->keep(options->keeper, fraction, doing, error) : KR_OK;
    return kr_team_agree(all_of(state), status, error);
}

static void lay_out_points(campaign *state)
{
    const kr_venue *venue = state->venue;
    const kr_rank_counts *counts = &state->options->ranks;
    kr_scaling *scaling = venue->scaling;
    size_t most = KR_SCALING_KINDS * counts->count;
    scaling->why_no_weak = venue->spread->why_fixed(venue->problem);
    scaling->points = kr_arena_allocate(venue->arena, most, sizeof *scaling->points);
    for (const uint32_t *ranks = counts->items; ranks < counts->items + counts->count; ranks++) {
        scaling->points[state->count++].footing = (kr_footing){.ranks = *ranks, .growth = 1};
        if (*ranks > 1 && !scaling->why_no_weak) {
            scaling->points[state->count++].footing =
                (kr_footing){.ranks = *ranks, .growth = *ranks};
        }
    }
    scaling->point_count = state->count;
    state->sizing = kr_berth_envelope(venue->berth, counts->items[counts->count - 1]);
    state->stages = kr_allocate(most, sizeof *state->stages);
    state->order = kr_allocate(most, sizeof *state->order);
    for (size_t i = 0; i < state->count; i++) {
        kr_stage_start(venue, &scaling->points[i], &state->sizing, &state->stages[i]);
    }
}

/* Doubles the nodes of the largest point again and again, each as full as they are now. */
static void project_from(campaign *state, const kr_stage *stage, kr_scaling_kind kind)
{
    const kr_footing *largest = &state->stages[state->count - 1].point->footing;
    state->is_projected[kind] = true;
    for (size_t i = 0; i < PROJECTED_DOUBLINGS; i++) {
        kr_footing *footing = &state->projections[i][kind];
        footing->ranks = largest->ranks << (i + 1);
        footing->nodes = largest->nodes << (i + 1);
        footing->growth = kind == KR_STRONG ? 1 : footing->ranks;
        footing->traffic =
            state->venue->spread->traffic(stage->piece, footing->ranks, footing->growth);
    }
}

static void record_projections(const campaign *state)
{
    kr_scaling *scaling = state->venue->scaling;
    scaling->projections = kr_arena_allocate(state->venue->arena, 1, sizeof state->projections);
    for (size_t i = 0; i < PROJECTED_DOUBLINGS; i++) {
        for (kr_scaling_kind kind = 0; kind < KR_SCALING_KINDS; kind++) {
            if (state->is_projected[kind]) {
                scaling->projections[scaling->projection_count++] = state->projections[i][kind];
            }
        }
    }
}

/* Each is open alone, so that its memory shows. The largest come first, so that bad input on any
 * rank shows at once. */
static kr_status admit_points(campaign *state, kr_error *error)
{
    for (size_t i = state->count; i-- > 0;) {
        kr_stage *stage = &state->stages[i];
        const kr_footing *footing = &stage->point->footing;
        kr_scaling_kind kind = footing->growth == 1 ? KR_STRONG : KR_WEAK;
        KR_TRY(kr_stage_admit(stage, error));
        kr_stage_calibrate(stage, state->options->budget_seconds);
        if (all_of(state)->rank == 0 && all_of(state)->size > 1 &&
            stage->point->status == KR_LANE_OK && !state->is_projected[kind]) {
            project_from(state, stage, kind);
        }
        kr_stage_close(stage);
        KR_TRY(keep(state, admitted_progress * (double)(state->count - i) / (double)state->count,
                    "checking", error));
    }
    record_projections(state);
    return KR_OK;
}

/* Each point may fill a rank's share of the memory, which is smaller the more ranks it has. */
static bool fit_together(const campaign *state)
{
    double filled = 0;
    for (const kr_stage *stage = state->stages; stage < state->stages + state->count; stage++) {
        if (stage->point->status == KR_LANE_OK) {
            filled += (double)stage->burden.held_bytes / (double)stage->order.envelope.memory_bytes;
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, &filled, 1, MPI_DOUBLE, MPI_MAX, all_of(state)->ranks);
    return filled <= 1;
}

static int count_rounds(const campaign *state)
{
    double round_seconds = 0;
    for (size_t i = 0; i < state->count; i++) {
        round_seconds += state->stages[i].turn_seconds;
    }
    return as_the_first_says(state, (int)kr_rounds_in_a_block(state->options->budget_seconds,
                                                              KR_LEAST_BLOCKS, round_seconds));
}

static kr_status renew_points(campaign *state, kr_error *error)
{
    for (size_t i = 0; i < state->count; i++) {
        kr_stage_close(&state->stages[i]);
        KR_TRY(kr_stage_open(&state->stages[i], error));
    }
    return KR_OK;
}

/* The first opening is timed, and tells whether the budget allows one for every block. */
static kr_status sample_together(campaign *state, size_t block, kr_error *error)
{
    kr_scaling *scaling = state->venue->scaling;
    double start = kr_clock_seconds();
    KR_TRY(block == 0 || scaling->fresh_buffers ? renew_points(state, error) : KR_OK);
    if (block == 0) {
        double renewals_seconds = (kr_clock_seconds() - start) * (KR_LEAST_BLOCKS - 1);
        scaling->fresh_buffers = as_the_first_says(
            state, kr_affords_renewals(state->options->budget_seconds, renewals_seconds));
    }
    for (int rounds = count_rounds(state); rounds > 0; rounds--) {
        kr_random_order(&state->random, state->order, state->count);
        for (size_t i = 0; i < state->count; i++) {
            kr_stage_sample(&state->stages[state->order[i]], block);
        }
    }
    return KR_OK;
}

static kr_status sample_in_turn(campaign *state, size_t block, kr_error *error)
{
    int rounds = count_rounds(state);
    state->venue->scaling->fresh_buffers = true;
    kr_random_order(&state->random, state->order, state->count);
    for (size_t i = 0; i < state->count; i++) {
        kr_stage *stage = &state->stages[state->order[i]];
        KR_TRY(kr_stage_open(stage, error));
        for (int round = 0; round < rounds; round++) {
            kr_stage_sample(stage, block);
        }
        if (block + 1 == KR_LEAST_BLOCKS) {
            kr_stage_recheck(stage);
        }
        kr_stage_close(stage);
    }
    return KR_OK;
}

static bool intervals_are_narrow(const kr_scaling *scaling)
{
    kr_arena arena = {0};
    bool are = true;
    for (kr_scaling_kind kind = 0; kind < KR_SCALING_KINDS; kind++) {
        const kr_curve curve = kr_curve_of(scaling, kind, &arena);
        for (size_t i = 0; i < curve.measured_count; i++) {
            are &= curve.rows[i].speedup.high <= (1 + narrow) * curve.rows[i].speedup.value;
        }
    }
    kr_arena_free(&arena);
    return are;
}

static bool wants_another_block(const campaign *state, size_t done, double spent_seconds)
{
    const kr_scaling *scaling = state->venue->scaling;
    if (done < KR_LEAST_BLOCKS || done == KR_MOST_BLOCKS || scaling->in_turn) {
        return done < KR_LEAST_BLOCKS;
    }
    bool is_affordable =
        kr_affords_another_block(state->options->budget_seconds, spent_seconds, done);
    return as_the_first_says(state, all_of(state)->rank == 0 && is_affordable &&
                                        !intervals_are_narrow(scaling));
}

static kr_status sample_points(campaign *state, kr_error *error)
{
    kr_scaling *scaling = state->venue->scaling;
    scaling->in_turn = state->count > 1 && !fit_together(state);
    double start = kr_clock_seconds();
    for (size_t block = 0; wants_another_block(state, block, kr_clock_seconds() - start); block++) {
        KR_TRY(scaling->in_turn ? sample_in_turn(state, block, error)
                                : sample_together(state, block, error));
        double share = (double)(block + 1) / (double)kr_max(block + 2, KR_LEAST_BLOCKS + 1);
        KR_TRY(keep(state, admitted_progress + (1 - admitted_progress) * share, "timing", error));
    }
    for (size_t i = 0; i < state->count && !scaling->in_turn; i++) {
        kr_stage_recheck(&state->stages[i]);
        KR_TRY(keep(state, 1, "checking again", error));
    }
    return KR_OK;
}

kr_status kr_scale_measure(const kr_venue *venue, const kr_scale_options *options, kr_error *error)
{
    kr_scaling *scaling = venue->scaling;
    scaling->workload = venue->spread->workload->name;
    scaling->seed = venue->problem->seed;
    scaling->is_iterative = venue->spread->is_iterative;
    kr_berth_describe(venue->berth, scaling, venue->arena);
    KR_TRY(kr_links_measure(venue->berth, scaling, error));

    campaign state = {.venue = venue,
                      .options = options,
                      .random = kr_random_start(scaling->seed, SHUFFLE_SEQUENCE)};
    lay_out_points(&state);
    kr_status status = admit_points(&state, error);
    status = status == KR_OK ? sample_points(&state, error) : status;
    for (size_t i = 0; i < state.count; i++) {
        kr_stage_end(&state.stages[i]);
    }
    free(state.order);
    free(state.stages);
    return status;
}
