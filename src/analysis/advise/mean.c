#include "analysis/advise/mean.h"

#include "results/statistics.h"

/* What one bout gives. */
typedef struct {
    kr_log_estimate seen;
    double weight;
    size_t run;
    size_t repeats;  /* of its problem on its card */
    double residual; /* from the mean of those */
} term;

typedef struct {
    const kr_question *question;
    kr_observer *observe;
    const void *subject;
    term *terms;
    size_t count;
    kr_arena arena;
} sum;

static void divide_weights(sum *all, size_t first, double divisor)
{
    for (size_t i = first; i < all->count; i++) {
        all->terms[i].weight /= divisor;
    }
}

static double weighted_value(const sum *all, size_t first)
{
    double value = 0;
    for (size_t i = first; i < all->count; i++) {
        value += all->terms[i].weight * all->terms[i].seen.value;
    }
    return value;
}

static void add_bouts(sum *all, const kr_contest *contest, bool in_doubt)
{
    for (const kr_bout *bout = contest->bouts; bout < contest->bouts + contest->bout_count;
         bout++) {
        kr_log_estimate seen;
        if ((bout->doubt != NULL) == in_doubt && all->observe(bout, all->subject, &seen)) {
            all->terms = kr_arena_grow(&all->arena, all->terms, all->count, sizeof(term));
            all->terms[all->count++] = (term){seen, 1, .run = bout->run};
        }
    }
}

/* Each of these three adds terms whose weights come to 1, or else gives false. */
static bool add_contest(sum *all, const kr_contest *contest)
{
    size_t first = all->count;
    add_bouts(all, contest, false);
    if (all->count == first && !all->question->is_quiet) {
        add_bouts(all, contest, true);
    }
    divide_weights(all, first, (double)(all->count - first));
    double mean = weighted_value(all, first);
    for (size_t i = first; i < all->count; i++) {
        all->terms[i].repeats = all->count - first;
        all->terms[i].residual = all->terms[i].seen.value - mean;
    }
    return all->count > first;
}

static bool add_card(sum *all, const kr_work *work, size_t start, size_t end)
{
    size_t first = all->count;
    double problems = 0;
    for (const kr_contest *contest = work->contests + start; contest < work->contests + end;
         contest++) {
        problems += kr_contest_counts(all->question, work, contest) && add_contest(all, contest);
    }
    divide_weights(all, first, problems);
    return problems > 0;
}

static bool add_work(sum *all, const kr_work *work)
{
    size_t first = all->count;
    double cards = 0;
    for (size_t start = 0, end = 1; end <= work->contest_count; end++) {
        if (end == work->contest_count ||
            work->contests[end].bouts->card != work->contests[start].bouts->card) {
            cards += add_card(all, work, start, end);
            start = end;
        }
    }
    divide_weights(all, first, cards);
    return cards > 0;
}

/* Adds an independent source of error. The degrees of freedom are Welch and Satterthwaite's. */
static void add_error(kr_log_estimate *total, double variance, double freedom)
{
    if (variance > 0) {
        double spread =
            variance * variance / freedom +
            (total->variance > 0 ? total->variance * total->variance / total->freedom : 0);
        total->variance += variance;
        total->freedom = spread > 0 ? total->variance * total->variance / spread : freedom;
    }
}

/* Separate runs differ by more than their own intervals allow, and all the races of a run may be
 * off together. So the residuals of repeats are summed for each run, and what their spread has over
 * the repeats' own errors is one more source of error. */
static void add_error_between_runs(sum *all, kr_log_estimate *total)
{
    size_t run_count = all->question->ledger->run_count;
    double *offsets = kr_arena_allocate(&all->arena, run_count, sizeof *offsets);
    double excess = 0;
    size_t most_repeats = 0;
    for (size_t i = 0; i < all->count; i++) {
        const term *one = &all->terms[i];
        if (one->repeats > 1) {
            double repeats = (double)one->repeats;
            offsets[one->run] += one->weight * one->residual * sqrt(repeats / (repeats - 1));
            excess -= one->weight * one->weight * one->seen.variance;
            most_repeats = kr_max(most_repeats, kr_min(one->repeats, run_count));
        }
    }
    for (size_t run = 0; run < run_count; run++) {
        excess += offsets[run] * offsets[run];
    }
    add_error(total, most_repeats > 1 ? excess : 0, (double)most_repeats - 1);
}

static void count_in(uint64_t interests, double counts[KR_MOST_INTERESTS])
{
    for (; interests; interests &= interests - 1) {
        counts[__builtin_ctzll(interests)]++;
    }
}

/* `ends` has the end of each wanted workload's terms. Gives the share of the weight that they
 * cover.
 */
static double weigh(sum *all, const size_t *ends)
{
    const kr_question *question = all->question;
    double covered[KR_MOST_INTERESTS] = {0};
    double timed[KR_MOST_INTERESTS] = {0};
    for (size_t i = 0; i < question->wanted_count; i++) {
        const kr_wanted *wanted = &question->wanted[i];
        count_in(ends[i] > (i > 0 ? ends[i - 1] : 0) ? wanted->interests : 0, covered);
        count_in(kr_entrants_of(question, wanted->work).passed ? wanted->interests : 0, timed);
    }
    double covered_weight = 0;
    double timed_weight = 0;
    double share = 0;
    for (size_t i = 0; i < KR_MOST_INTERESTS; i++) {
        covered_weight += covered[i] > 0 ? question->weights[i] : 0;
        timed_weight += timed[i] > 0 ? question->weights[i] : 0;
        share += timed[i] > 0 ? question->weights[i] * covered[i] / timed[i] : 0;
    }
    for (size_t i = 0, at = 0; i < question->wanted_count; i++) {
        double weight = 0;
        for (uint64_t rest = question->wanted[i].interests; rest && at < ends[i];
             rest &= rest - 1) {
            weight += question->weights[__builtin_ctzll(rest)] / covered[__builtin_ctzll(rest)];
        }
        for (; at < ends[i]; at++) {
            all->terms[at].weight *= weight / covered_weight;
        }
    }
    return timed_weight > 0 ? share / timed_weight : 0;
}

kr_log_mean kr_log_mean_of(const kr_question *question, kr_observer *observe, const void *subject)
{
    sum all = {question, observe, .subject = subject};
    size_t *ends = kr_arena_allocate(&all.arena, question->wanted_count, sizeof *ends);
    kr_log_mean mean = {0};
    for (size_t i = 0; i < question->wanted_count; i++) {
        size_t first = all.count;
        if (add_work(&all, question->wanted[i].work)) {
            double value = weighted_value(&all, first);
            mean.least = mean.workload_count > 0 ? fmin(mean.least, value) : value;
            mean.most = mean.workload_count > 0 ? fmax(mean.most, value) : value;
            mean.workload_count++;
        }
        ends[i] = all.count;
    }
    if (all.count > 0) {
        mean.share = weigh(&all, ends);
        mean.estimate.value = weighted_value(&all, 0);
        for (const term *one = all.terms; one < all.terms + all.count; one++) {
            add_error(&mean.estimate, one->weight * one->weight * one->seen.variance,
                      one->seen.freedom);
        }
        add_error_between_runs(&all, &mean.estimate);
    }
    kr_arena_free(&all.arena);
    return mean;
}

kr_mean_ratio kr_mean_ratio_of(const kr_log_mean *mean)
{
    const kr_log_estimate *estimate = &mean->estimate;
    if (mean->workload_count == 0) {
        return (kr_mean_ratio){0};
    }
    double reach = kr_student_t95(estimate->freedom) * sqrt(estimate->variance);
    kr_mean_ratio ratio = {.workload_count = mean->workload_count,
                           .ratio = exp(estimate->value),
                           .low = exp(estimate->value - reach),
                           .high = exp(estimate->value + reach),
                           .least_ratio = exp(mean->least),
                           .most_ratio = exp(mean->most),
                           .share = mean->share};
    ratio.verdict = kr_verdict_between(ratio.low, ratio.high);
    return ratio;
}

kr_log_estimate kr_log_difference(const kr_log_estimate *a, const kr_log_estimate *b)
{
    kr_log_estimate difference = {a->value - b->value, a->variance, a->freedom};
    add_error(&difference, b->variance, b->freedom);
    return difference;
}

bool kr_bout_compare(const kr_bout *bout, const kr_lane_result *a, const kr_lane_result *b,
                     kr_comparison *pair)
{
    const kr_race_result *race = bout->race;
    return a && b &&
           kr_comparisons_find(kr_comparisons_of_equal_work(race), (size_t)(a - race->lanes),
                               (size_t)(b - race->lanes), pair);
}
