#include "race/sampling.h"

#include <math.h>

#include "base/number.h"

enum {
    LEAD_IN_DIVISOR = 4,
    MOST_GROWTH = 50
};

static const double usual_sample_seconds = 0.02;

/* So that the overhead is under half a percent. */
static const double overheads_in_a_sample = 200;

/* Shares of the budget: of one sample at most, of the rounds of the first blocks, and of renewals.
 */
static const double sample_share = 0.02;
static const double rounds_share = 0.4;
static const double renewal_share = 0.75;

double kr_sample_seconds(double budget_seconds, double overhead_seconds)
{
    return fmax(fmin(usual_sample_seconds, sample_share * budget_seconds),
                fmin(KR_LONG_SAMPLE_SECONDS, overheads_in_a_sample * overhead_seconds));
}

uint64_t kr_lead_in(uint64_t sample_passes)
{
    return kr_divide_up(sample_passes, LEAD_IN_DIVISOR);
}

/* A hiccup can make a short run look long enough, so the same count must do so twice. */
bool kr_calibration_ends(kr_calibration *search, double pass_seconds)
{
    double passes = (double)*search->passes;
    bool was_enough = search->was_enough;
    search->was_enough = passes * pass_seconds >= search->wanted_seconds;
    if (search->was_enough) {
        return was_enough || pass_seconds > KR_LONG_SAMPLE_SECONDS;
    }
    *search->passes =
        (uint64_t)ceil(fmin(passes * MOST_GROWTH, 1.1 * search->wanted_seconds / pass_seconds));
    return false;
}

size_t kr_rounds_in_a_block(double budget_seconds, double blocks, double round_seconds)
{
    double block_seconds = rounds_share * budget_seconds / blocks;
    return (size_t)fmax(1, fmin(KR_MOST_ROUNDS, block_seconds / round_seconds));
}

bool kr_affords_another_block(double budget_seconds, double spent_seconds, size_t done_blocks)
{
    return spent_seconds * (double)(done_blocks + 1) / (double)done_blocks <= budget_seconds;
}

bool kr_affords_renewals(double budget_seconds, double seconds)
{
    return seconds <= renewal_share * budget_seconds;
}
