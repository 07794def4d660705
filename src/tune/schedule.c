#include "tune/schedule.h"

#include <math.h>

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

double kr_challenge_seconds(double budget_seconds)
{
    return challenge_share * budget_seconds;
}

double kr_play_off_seconds(double budget_seconds)
{
    return fmax(play_off_share * budget_seconds,
                fmin(enough_for_a_play_off_seconds, kr_challenge_seconds(budget_seconds)));
}

/* Finalists beyond a batch's width need workers, and one with other math needs a new context. */
static double preparing_seconds(const kr_schedule *schedule)
{
    size_t finalists = schedule->rival_count + 1;
    size_t openings = finalists - kr_min(finalists, schedule->width) + schedule->finals_build;
    return (double)openings * schedule->usual.opening_seconds +
           (schedule->finals_build ? schedule->batch.build_seconds : 0);
}

/* The default is in both races, and so is one of its rivals. */
static double racing_seconds(const kr_schedule *schedule)
{
    const kr_outlay *rival = &schedule->batch;
    const kr_outlay *usual = &schedule->usual;
    double rivals = (double)schedule->rival_count + 1;
    double trials_seconds = rivals * rival->again_seconds + 2 * usual->again_seconds;
    double passes_seconds = rivals * rival->pass_seconds + 2 * usual->pass_seconds;
    double sampling_seconds = kr_play_off_seconds(schedule->budget_seconds) +
                              kr_challenge_seconds(schedule->budget_seconds);
    return fmax(trials_in_a_final * trials_seconds + sampling_seconds,
                trials_seconds + more_passes_in_a_final * passes_seconds);
}

size_t kr_affordable_trials(const kr_schedule *schedule)
{
    double budget_seconds = schedule->budget_seconds;
    double finals_seconds = preparing_seconds(schedule) + racing_seconds(schedule);
    double end_seconds = fmax((1 - spare_share) * budget_seconds - finals_seconds,
                              least_trials_share * budget_seconds);
    double left_seconds = end_seconds - schedule->spent_seconds - schedule->batch.build_seconds;
    double width = (double)schedule->width;
    double count = left_seconds > 0 ? fmin(width, left_seconds / schedule->batch.each_seconds) : 0;
    return count >= least_batch_share * width ? (size_t)count : 0;
}
