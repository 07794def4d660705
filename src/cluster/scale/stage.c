#include "cluster/scale/stage.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>

#include "backend/irq.h"
#include "base/clock.h"
#include "base/processes.h"
#include "cluster/scale/watchdog.h"
#include "race/race.h"
#include "race/record.h"
#include "race/sampling.h"
#include "results/statistics.h"

enum {
    BARRIERS = 5,
    DOING_BYTES = 200
};

static const double disturbing_share = 0.1;

/* Some passes, by the slowest rank's clock and by this rank's effort. */
typedef struct {
    double seconds;
    kr_effort effort;
} span;

/* False where there is nothing to do, and then no `finish` is due. */
static bool begin(const kr_stage *stage, const char *verb)
{
    const kr_scaling *scaling = stage->venue->scaling;
    const kr_footing *footing = &stage->point->footing;
    char doing[DOING_BYTES];
    kr_format(doing, sizeof doing, "%s was %s on %u rank%s of %s", scaling->workload, verb,
              footing->ranks, footing->ranks == 1 ? "" : "s", kr_apis[scaling->api].title);
    kr_watchdog_allow(1, doing);
    return stage->point->status == KR_LANE_OK;
}

static void disqualify(kr_stage *stage, kr_lane_status status, const char *reason)
{
    kr_scaling_point *point = stage->point;
    point->status = status;
    point->reason = kr_arena_format(stage->venue->arena, "%s", reason);
    point->seconds = 0;
    point->sample_count = 0;
}

/* Wakes the ranks that slept, and tells them how it went. The team has agreed on `status`. */
static kr_status finish(kr_stage *stage, kr_status status, kr_error *error)
{
    const kr_team *all = &stage->venue->berth->all;
    kr_scaling_point *point = stage->point;
    if (status != KR_OK) {
        disqualify(stage, status == KR_UNSUPPORTED ? KR_LANE_UNSUPPORTED : KR_LANE_ERROR,
                   error->message);
    }
    int outcome[] = {(int)status, (int)point->status};
    kr_team_find_most(all, outcome, KR_COUNT(outcome));
    point->status = (kr_lane_status)outcome[1];
    if (outcome[0] != KR_BAD_INPUT) {
        return KR_OK;
    }
    MPI_Bcast(error, sizeof *error, MPI_BYTE, 0, all->ranks);
    return KR_BAD_INPUT;
}

void kr_stage_start(const kr_venue *venue, kr_scaling_point *point, const kr_envelope *sizing,
                    kr_stage *stage)
{
    const kr_berth *berth = venue->berth;
    uint32_t ranks = point->footing.ranks;
    *stage = (kr_stage){.venue = venue, .point = point};
    begin(stage, "laid out");
    kr_berth_locate(berth, point);
    point->burdens = kr_arena_allocate(venue->arena, ranks, sizeof *point->burdens);
    stage->takes_part = kr_team_form(&berth->all, berth->all.rank < (int)ranks, &stage->team);
    stage->order = (kr_spread_order){
        .team = &stage->team,
        .context = berth->context,
        .adapter = berth->lane.adapter,
        .envelope = kr_berth_envelope(berth, ranks),
        .sizing = sizing,
        .problem = &stage->problem,
        .growth = point->footing.growth,
    };
}

void kr_stage_end(kr_stage *stage)
{
    kr_stage_close(stage);
    if (stage->takes_part) {
        kr_team_free(&stage->team);
    }
}

kr_status kr_stage_open(kr_stage *stage, kr_error *error)
{
    if (stage->is_open || !begin(stage, "built")) {
        return KR_OK;
    }
    kr_status status = KR_OK;
    stage->is_open = true;
    if (stage->takes_part) {
        stage->problem = *stage->venue->problem;
        status = stage->venue->spread->open(&stage->order, &stage->piece, &stage->report, error);
        status = kr_team_agree(&stage->team, status, error);
    }
    return finish(stage, status, error);
}

void kr_stage_close(kr_stage *stage)
{
    if (stage->is_open && stage->takes_part) {
        begin(stage, "closed");
        stage->venue->spread->close(stage->piece);
    }
    stage->piece = NULL;
    stage->is_open = false;
}

static kr_status check(kr_stage *stage, const char *when, kr_error *error)
{
    kr_scaling_point *point = stage->point;
    kr_check found = {0};
    kr_status status = stage->venue->spread->check(stage->piece, &found, error);
    status = kr_context_review(stage->venue->berth->context, status, error);
    KR_TRY(kr_team_agree(&stage->team, status, error));
    point->error = fmax(point->error, found.error);
    point->iterations = found.iterations;
    if (found.wrong || found.diverged) {
        kr_error_set(error, "%s%s", when, found.reason);
        disqualify(stage, kr_status_after(&found), error->message);
    }
    return KR_OK;
}

static void publish_burdens(kr_stage *stage)
{
    MPI_Gather(&stage->burden, sizeof stage->burden, MPI_BYTE, stage->point->burdens,
               sizeof stage->burden, MPI_BYTE, 0, stage->team.ranks);
}

static void record_piece(kr_stage *stage)
{
    const kr_venue *venue = stage->venue;
    kr_scaling *scaling = venue->scaling;
    kr_footing *footing = &stage->point->footing;
    stage->point->size =
        venue->spread->describe(stage->piece, &stage->burden.held_bytes, venue->arena);
    footing->traffic = venue->spread->traffic(stage->piece, footing->ranks, footing->growth);
    if (footing->growth == 1) {
        scaling->params = kr_settings_of(&stage->problem, false, venue->arena);
    }
    kr_notes_merge(&scaling->notes, &stage->report.notes);
    kr_notes_merge(&scaling->notes, &stage->problem.notes);
    kr_notes_merge(&scaling->warnings, &stage->problem.warnings);
}

kr_status kr_stage_admit(kr_stage *stage, kr_error *error)
{
    malloc_trim(0);
    bool knows_peak = kr_process_forget_peak();
    KR_TRY(kr_stage_open(stage, error));
    if (!begin(stage, "checked")) {
        return KR_OK;
    }
    kr_status status = KR_OK;
    if (stage->takes_part) {
        status = check(stage, "", error);
        record_piece(stage);
        malloc_trim(0);
        const kr_residence residence = kr_process_residence();
        stage->burden.resident_bytes = residence.now_bytes;
        stage->burden.peak_bytes = knows_peak ? residence.peak_bytes : 0;
        publish_burdens(stage);
    }
    return finish(stage, status, error);
}

/* A rank that has failed goes on through every collective call, and keeps its first error. */
typedef struct {
    kr_stage *stage;
    kr_status status;
    kr_error *error;
    kr_error later;
} turn;

static kr_error *error_of(turn *state)
{
    return state->status == KR_OK ? state->error : &state->later;
}

static void keep(turn *state, kr_status status)
{
    state->status = state->status == KR_OK ? status : state->status;
}

static void restore(turn *state)
{
    keep(state, state->stage->venue->spread->restore(state->stage->piece, error_of(state)));
}

static span time_passes(turn *state, uint64_t passes)
{
    const kr_stage *stage = state->stage;
    span taken = {0};
    MPI_Barrier(stage->team.ranks);
    double start = kr_clock_seconds();
    kr_status status =
        stage->venue->spread->run(stage->piece, passes, &taken.effort, error_of(state));
    taken.seconds = kr_clock_seconds() - start;
    keep(state, status);
    MPI_Allreduce(MPI_IN_PLACE, &taken.seconds, 1, MPI_DOUBLE, MPI_MAX, stage->team.ranks);
    return taken;
}

static span divided(span whole, double steps)
{
    return (span){whole.seconds / steps,
                  {whole.effort.compute_seconds / steps, whole.effort.exchange_seconds / steps}};
}

/* The median time, with the effort of the one or two that make it, so that the parts add up. */
static span median_of(const double *seconds, const kr_effort *efforts, size_t count)
{
    double median = kr_median(seconds, count);
    size_t below = 0;
    size_t above = 0;
    for (size_t i = 1; i < count; i++) {
        if (seconds[i] <= median && (seconds[below] > median || seconds[i] > seconds[below])) {
            below = i;
        }
        if (seconds[i] >= median && (seconds[above] < median || seconds[i] < seconds[above])) {
            above = i;
        }
    }
    return (span){median,
                  {(efforts[below].compute_seconds + efforts[above].compute_seconds) / 2,
                   (efforts[below].exchange_seconds + efforts[above].exchange_seconds) / 2}};
}

/* As in a race, each solve is timed alone, and the median one stands for them all. */
static span time_solves(turn *state, uint64_t lead_in, uint64_t count)
{
    double *seconds = kr_allocate(lead_in + count, sizeof *seconds);
    kr_effort *efforts = kr_allocate(lead_in + count, sizeof *efforts);
    for (uint64_t i = 0; i < lead_in + count; i++) {
        restore(state);
        const span solve = time_passes(state, 1);
        seconds[i] = solve.seconds;
        efforts[i] = solve.effort;
    }
    const span median = median_of(seconds + lead_in, efforts + lead_in, count);
    free(efforts);
    free(seconds);
    return median;
}

/* Gives the span of one pass. The team has agreed on the status. */
static kr_status take_turn(kr_stage *stage, uint64_t lead_in, span *pass, kr_error *error)
{
    uint64_t passes = stage->point->sample_passes;
    turn state = {.stage = stage, .error = error};
    const kr_irq_detour detour = kr_irq_step_aside(&stage->venue->berth->lane.device->identity);
    double start = kr_clock_seconds();
    if (stage->venue->spread->is_iterative) {
        *pass = time_solves(&state, lead_in, passes);
    } else {
        restore(&state);
        if (lead_in > 0) {
            time_passes(&state, lead_in);
        }
        *pass = divided(time_passes(&state, passes), (double)passes);
    }
    stage->turn_seconds = kr_clock_seconds() - start;
    kr_irq_step_back(&detour);
    return kr_team_agree(&stage->team, state.status, error);
}

/* Ranks leave a barrier at different times, by up to what it takes. */
static double barrier_seconds(const kr_team *team)
{
    double seconds[BARRIERS];
    for (size_t i = 0; i < BARRIERS; i++) {
        double start = kr_clock_seconds();
        MPI_Barrier(team->ranks);
        seconds[i] = kr_clock_seconds() - start;
    }
    double median = kr_median(seconds, BARRIERS);
    MPI_Allreduce(MPI_IN_PLACE, &median, 1, MPI_DOUBLE, MPI_MAX, team->ranks);
    return median;
}

/* Restoring counts towards a solver's sample, lest solves of no iterations be repeated without end.
 */
static kr_status find_passes(kr_stage *stage, double wanted_seconds, kr_error *error)
{
    kr_scaling_point *point = stage->point;
    point->sample_passes = 1;
    kr_calibration search = {.wanted_seconds = wanted_seconds, .passes = &point->sample_passes};
    span pass;
    do {
        KR_TRY(take_turn(stage, 0, &pass, error));
        if (stage->venue->spread->is_iterative) {
            pass.seconds = stage->turn_seconds / (double)point->sample_passes;
            MPI_Bcast(&pass.seconds, 1, MPI_DOUBLE, 0, stage->team.ranks);
        }
    } while (!kr_calibration_ends(&search, pass.seconds));
    uint64_t lead_in = kr_lead_in(point->sample_passes);
    stage->turn_seconds *= 1 + (double)lead_in / (double)point->sample_passes;
    return KR_OK;
}

void kr_stage_calibrate(kr_stage *stage, double budget_seconds)
{
    if (!begin(stage, "timed")) {
        return;
    }
    kr_error error;
    kr_status status = KR_OK;
    if (stage->takes_part) {
        double overhead_seconds = barrier_seconds(&stage->team);
        status = find_passes(stage, kr_sample_seconds(budget_seconds, overhead_seconds), &error);
    }
    finish(stage, status, &error);
}

static void keep_sample(kr_stage *stage, span step, size_t block)
{
    kr_scaling_point *point = stage->point;
    kr_arena *arena = stage->venue->arena;
    size_t index = point->sample_count++;
    point->samples = kr_arena_grow(arena, point->samples, index, sizeof *point->samples);
    point->blocks = kr_arena_grow(arena, point->blocks, index, sizeof *point->blocks);
    stage->efforts = kr_arena_grow(arena, stage->efforts, index, sizeof *stage->efforts);
    point->samples[index] = step.seconds;
    point->blocks[index] = block;
    stage->efforts[index] = step.effort;

    const span median = median_of(point->samples, stage->efforts, point->sample_count);
    point->seconds = median.seconds;
    stage->burden.compute_seconds = median.effort.compute_seconds;
    stage->burden.exchange_seconds = median.effort.exchange_seconds;
    publish_burdens(stage);
}

void kr_stage_sample(kr_stage *stage, size_t block)
{
    if (!begin(stage, "timed")) {
        return;
    }
    const kr_scaling_point *point = stage->point;
    kr_error error;
    kr_status status = KR_OK;
    if (stage->takes_part) {
        span pass;
        stage->queued_seconds -= kr_thread_queued_seconds();
        status = take_turn(stage, kr_lead_in(point->sample_passes), &pass, &error);
        stage->queued_seconds += kr_thread_queued_seconds();
        stage->sampling_seconds += stage->turn_seconds;
        if (status == KR_OK) {
            bool is_iterative = stage->venue->spread->is_iterative;
            keep_sample(stage, divided(pass, is_iterative ? fmax(1, (double)point->iterations) : 1),
                        block);
        }
    }
    finish(stage, status, &error);
}

/* Crowded ranks queue behind each other, and a software driver's caller behind its threads. */
static void warn_of_other_work(const kr_stage *stage)
{
    kr_scaling *scaling = stage->venue->scaling;
    double share = stage->queued_seconds / stage->sampling_seconds;
    MPI_Allreduce(MPI_IN_PLACE, &share, 1, MPI_DOUBLE, MPI_MAX, stage->team.ranks);
    if (share > disturbing_share && !stage->point->is_crowded && !scaling->is_software) {
        kr_notes_add(&scaling->warnings,
                     "other work kept a rank from its processor for over %s of the time at some "
                     "point, so the figures are in doubt",
                     kr_label_share(disturbing_share).text);
    }
}

void kr_stage_recheck(kr_stage *stage)
{
    if (!begin(stage, "checked again")) {
        return;
    }
    kr_error error;
    kr_status status = KR_OK;
    if (stage->takes_part) {
        warn_of_other_work(stage);
        status = check(stage, "after timing, ", &error);
    }
    finish(stage, status, &error);
    stage->point->is_rechecked = stage->point->status == KR_LANE_OK;
}
