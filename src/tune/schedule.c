#include "tune/schedule.h"

#include <math.h>

#include "results/statistics.h"

/* Shares of the budget. The play-off only picks the challenger, so it can be the shorter. */
static const double challenge_share = 0.075;
static const double play_off_share = 0.025;
static const double enough_for_a_play_off_seconds = 0.5;

/* Kept back, since no two batches take the same time. */
static const double spare_share = 0.03;

/* The trials get this much, even where the finals will then overrun the budget. */
static const double least_trials_share = 0.5;

/* A finalist is checked before it is timed and after. And however small the budget, its five blocks
 * take about this many more passes than its trial did. */
static const double trials_in_a_final = 2;
static const double more_passes_in_a_final = 17;

/* A batch waits for its slowest build, which is not worth it for fewer than this share of one. */
static const double least_batch_share = 0.25;

/* A cost that grows more than this is put down to a few bad candidates: from the default's trial to
 * the first batch, and from one batch to the next. */
static const double likely_first_growth = 3;
static const double likely_later_growth = 1.3;

double kr_challenge_seconds(double budget_seconds)
{
    return challenge_share * budget_seconds;
}

double kr_play_off_seconds(double budget_seconds)
{
    return fmax(play_off_share * budget_seconds,
                fmin(enough_for_a_play_off_seconds, kr_challenge_seconds(budget_seconds)));
}

static kr_outlay foresee_batch(const kr_schedule *schedule)
{
    kr_outlay next = schedule->batch;
    const kr_outlay *earlier = &schedule->earlier;
    double growth = schedule->batch_count > 1 ? likely_later_growth : likely_first_growth;
    next.build_seconds = fmin(next.build_seconds, growth * earlier->build_seconds);
    next.each_seconds = fmin(next.each_seconds, growth * earlier->each_seconds);
    next.again_seconds = fmin(next.again_seconds, growth * earlier->again_seconds);
    return next;
}

/* Finalists beyond a batch's width need workers, and one with other math needs a new context. */
static size_t count_openings(const kr_schedule *schedule)
{
    size_t finalists = schedule->rival_count + 1;
    return schedule->is_in_turn
               ? (finalists + 2) * KR_LEAST_BLOCKS
               : finalists - kr_min(finalists, schedule->width) + (schedule->building_races > 0);
}

/* The default is in both races, and so is one of its rivals. */
static double foresee_finals_seconds(const kr_schedule *schedule, const kr_outlay *rival)
{
    const kr_outlay *usual = &schedule->usual;
    double rivals = (double)schedule->rival_count + 1;
    double trials_seconds = rivals * rival->again_seconds + 2 * usual->again_seconds;
    double passes_seconds = rivals * rival->pass_seconds + 2 * usual->pass_seconds;
    double sampling_seconds = kr_play_off_seconds(schedule->budget_seconds) +
                              kr_challenge_seconds(schedule->budget_seconds);
    return (double)count_openings(schedule) * usual->opening_seconds +
           (double)schedule->building_races * rival->build_seconds +
           fmax(trials_in_a_final * trials_seconds + sampling_seconds,
                trials_seconds + more_passes_in_a_final * passes_seconds);
}

size_t kr_affordable_trials(const kr_schedule *schedule)
{
    const kr_outlay next = foresee_batch(schedule);
    double budget_seconds = schedule->budget_seconds;
    double end_seconds =
        fmax((1 - spare_share) * budget_seconds - foresee_finals_seconds(schedule, &next),
             least_trials_share * budget_seconds);
    double left_seconds = end_seconds - schedule->spent_seconds - next.build_seconds;
    size_t count = schedule->width;
    while (count > 0 && (double)count * next.each_seconds > left_seconds) {
        count--;
    }
    return (double)count >= least_batch_share * (double)schedule->width ? count : 0;
}
