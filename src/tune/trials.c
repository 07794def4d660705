/* Trials: a few candidates at a time are built side by side, checked, and then timed in turn. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "tune/parts.h"
#include "tune/search.h"
#include "workloads/candidate.h"

enum {
    HOPELESS_TRIALS = 16, /* with none that passed, in a large space whose default failed too */
    MOST_REFUSALS = 256,  /* between two looks at the clock */
};

/* A candidate is given up once a build or a batch has taken this many times the default's trial. It
 * gets the longer time at least where all are to be tried, and the shorter where others wait. */
static const double patience = 5;
static const double longer_patience_seconds = 10;
static const double shorter_patience_seconds = 5;

typedef struct {
    kr_hunt *hunt;
    kr_search *search;
    kr_plan plan; /* of the latest candidate */
    size_t passed_count;

    /* The batch that is being gathered. */
    kr_recipe recipes[KR_MOST_AT_ONCE];
    kr_tried entrants[KR_MOST_AT_ONCE];
    size_t count;
} trials;

static void record(trials *all, const kr_tried *tried, kr_trial trial)
{
    kr_hunt *hunt = all->hunt;
    kr_tuning *tuning = hunt->tuning;
    kr_arena *records = hunt->tuner->records;
    size_t index = tuning->trial_count++;
    trial.choice = kr_choice_at(&hunt->tuner->space, &tried->point, records);
    trial.reason =
        trial.reason ? kr_arena_format(records, "%.*s", KR_NOTE_BYTES, trial.reason) : NULL;
    trial.ended = time(NULL);
    tuning->trials = kr_arena_grow(records, tuning->trials, index, sizeof trial);
    tuning->trials[index] = trial;
    hunt->tried = kr_arena_grow(&hunt->arena, hunt->tried, index, sizeof *tried);
    hunt->tried[index] = *tried;
    all->passed_count += tried->cost > 0;
    if (tried->cost > 0 && (hunt->leading_seconds == 0 || trial.seconds < hunt->leading_seconds)) {
        hunt->leading_seconds = trial.seconds;
    }
    kr_search_tell(all->search, &tried->point, tried->cost);
}

static kr_trial_outcome outcome_of(const kr_lane_result *lane)
{
    switch (lane->status) {
    case KR_LANE_OK:
        return lane->checked == KR_BY_NOTHING ? KR_TRIAL_REFUSED : KR_TRIAL_PASSED;
    case KR_LANE_WRONG:
    case KR_LANE_DIVERGED:
        return KR_TRIAL_WRONG;
    case KR_LANE_UNSUPPORTED:
        return KR_TRIAL_REFUSED;
    case KR_LANE_TIMEOUT:
        return KR_TRIAL_TIMED_OUT;
    default:
        return lane->was_built ? KR_TRIAL_FAILED : KR_TRIAL_UNBUILT;
    }
}

static kr_trial trial_of(const kr_lane_result *lane, kr_arena *records)
{
    kr_trial trial = {
        .outcome = outcome_of(lane), .reason = lane->reason, .build_seconds = lane->build_seconds};
    if (trial.outcome == KR_TRIAL_PASSED) {
        double *samples = kr_arena_allocate(records, lane->sample_count, sizeof *samples);
        trial.samples = memcpy(samples, lane->samples, lane->sample_count * sizeof *samples);
        trial.sample_count = lane->sample_count;
        trial.seconds = lane->seconds;
    } else if (lane->status == KR_LANE_OK) {
        trial.reason = "none of its answers can be held against the default's";
    }
    return trial;
}

static kr_status run_batch(trials *all, kr_error *error)
{
    kr_results scratch = {0};
    kr_status status = kr_hunt_try(all->hunt, all->recipes, all->count, &scratch, error);
    for (size_t i = 0; i < all->count; i++) {
        if (status == KR_OK) {
            all->entrants[i].cost = kr_cost_of(scratch.races, i);
            record(all, &all->entrants[i],
                   trial_of(&scratch.races->lanes[i], all->hunt->tuner->records));
        }
        kr_candidate_free(all->recipes[i].problem);
    }
    all->count = 0;
    kr_arena_free(&scratch.arena);
    return status;
}

/* What can be told from the plan alone is, so that it takes no place in a batch. */
static kr_status check_plan(const kr_hunt *hunt, const kr_plan *plan, kr_error *error)
{
    const kr_plan *usual = &hunt->tuner->plan;
    uint32_t limit = hunt->lane->adapter->limits.group_items;
    if (plan->flops != usual->flops || plan->items != usual->items) {
        return KR_FAIL(error, KR_UNSUPPORTED, "it counts other work than the default does");
    }
    for (size_t k = 0; k < plan->kernel_count; k++) {
        const uint32_t *size = plan->kernels[k].local_size;
        uint64_t items = kr_max(size[0], 1) * kr_max(size[1], 1) * kr_max(size[2], 1);
        if (items > limit) {
            return KR_FAIL(error, KR_UNSUPPORTED, "its group is past the limit of %u items", limit);
        }
    }
    return KR_OK;
}

/* Values that settle to the shape of an earlier trial share its outcome. */
static bool repeat_earlier(trials *all, kr_tried *tried)
{
    const kr_hunt *hunt = all->hunt;
    for (size_t i = 0; i < hunt->tuning->trial_count; i++) {
        if (hunt->tried[i].shape && strcmp(hunt->tried[i].shape, tried->shape) == 0) {
            tried->cost = hunt->tried[i].cost;
            record(all, tried, hunt->tuning->trials[i]);
            return true;
        }
    }
    return false;
}

/* Puts the point into the batch, unless its outcome is known without running it. */
static void enter(trials *all, const kr_point *point)
{
    kr_hunt *hunt = all->hunt;
    kr_tuner *tuner = hunt->tuner;
    kr_tried tried = {.point = *point};
    kr_problem *candidate = NULL;
    kr_error error;
    kr_status made = kr_candidate_make(tuner->problem, &tuner->space, point, &candidate, &error);
    if (made != KR_OK || kr_problem_plan(candidate, &all->plan, &error) != KR_OK ||
        check_plan(hunt, &all->plan, &error) != KR_OK) {
        bool is_unbuilt = made == KR_BAD_INPUT && tuner->problem->workload->job_sources;
        record(all, &tried,
               (kr_trial){.outcome = is_unbuilt ? KR_TRIAL_UNBUILT : KR_TRIAL_REFUSED,
                          .reason = error.message});
        kr_candidate_free(candidate);
        return;
    }
    tried.shape = kr_shape_of(candidate, &hunt->arena);
    if (repeat_earlier(all, &tried)) {
        kr_candidate_free(candidate);
        return;
    }
    all->recipes[all->count] = (kr_recipe){candidate, hunt->tuning->trial_manner, NULL};
    all->entrants[all->count++] = tried;
}

/* False when the search has no point left. */
static bool gather_batch(trials *all, size_t count)
{
    for (size_t i = 0; all->count < count && i < MOST_REFUSALS; i++) {
        kr_point point;
        if (!kr_search_ask(all->search, &point)) {
            return false;
        }
        enter(all, &point);
    }
    return true;
}

kr_status kr_try_points(kr_hunt *hunt, kr_error *error)
{
    const kr_tuner *tuner = hunt->tuner;
    const kr_tune_options *tune = tuner->tune;
    bool may_overrun =
        tune->firmness < (tuner->space.is_users ? KR_BUDGET_FIRM : KR_BUDGET_FIRM_FOR_OURS);
    bool is_small = tuner->point_count > 0 && tuner->point_count <= KR_SMALL_SPACE;
    bool tries_all = tune->is_exhaustive || (may_overrun && is_small);
    if (hunt->default_passes && !tune->is_exhaustive) {
        double seconds = fmax(ceil(patience * hunt->default_seconds),
                              tries_all ? longer_patience_seconds : shorter_patience_seconds);
        hunt->timeout_seconds = fmin(hunt->timeout_seconds, seconds);
    }
    trials *all = kr_allocate(1, sizeof *all);
    all->hunt = hunt;
    all->search = kr_search_create(&tuner->space, tuner->problem->seed);
    kr_schedule schedule = {tune->budget_seconds, .usual = hunt->outlay, .batch = hunt->outlay};
    kr_status status = KR_OK;
    for (size_t count = hunt->width; count > 0 && status == KR_OK && !kr_interrupted();) {
        bool has_points = gather_batch(all, count);
        status = all->count > 0 ? run_batch(all, error) : KR_OK;
        schedule.spent_seconds = kr_clock_seconds() - hunt->start_seconds;
        schedule.width = hunt->width;
        kr_foresee_finals(hunt, &schedule);
        schedule.batch_count++;
        schedule.earlier = schedule.batch;
        schedule.batch = hunt->outlay;
        bool has_hope = hunt->default_passes || all->passed_count > 0 ||
                        hunt->tuning->trial_count < HOPELESS_TRIALS;
        size_t affordable = has_hope ? kr_affordable_trials(&schedule) : 0;
        count = !has_points ? 0 : tries_all ? hunt->width : affordable;
    }
    hunt->tuning->is_exhaustive = kr_search_is_complete(all->search);
    kr_search_free(all->search);
    free(all);
    KR_TRY(kr_interrupt_check(error));
    return status;
}
