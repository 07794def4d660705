#include "results/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/groups.h"

static const double difference_margin = 0.01;

double kr_median(const double *values, size_t count)
{
    if (count == 0) {
        return 0;
    }
    double *sorted = memcpy(kr_allocate(count, sizeof *values), values, count * sizeof *values);
    kr_sort_reals(sorted, count);
    double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    free(sorted);
    return median;
}

kr_mean kr_mean_of(const double *values, size_t count)
{
    double finite = 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (isfinite(values[i])) {
            finite++;
            sum += values[i];
        }
    }
    double mean = sum / finite;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        squares += isfinite(values[i]) ? (values[i] - mean) * (values[i] - mean) : 0;
    }
    return (kr_mean){mean, sqrt(squares / (finite - 1) / finite), finite};
}

double kr_student_t95(double freedom)
{
    static const double exact[] = {12.7062, 4.3027, 3.1824, 2.7764};
    const double rounding = 1e-9; /* in Welch's formula, which must not take a whole degree away */
    if (freedom + rounding < 5) {
        return exact[freedom < 1 ? 0 : (size_t)(freedom + rounding) - 1];
    }
    /* The Cornish-Fisher series in 1/freedom, good to three decimals from here on. */
    double x = 1 / freedom;
    return 1.959964 + x * (2.372271 + x * (2.822499 + x * (2.555850 + x * 1.589534)));
}

kr_verdict kr_verdict_between(double low, double high)
{
    if (low >= 1 - KR_TIE_MARGIN && high <= 1 + KR_TIE_MARGIN) {
        return KR_VERDICT_TIE;
    }
    return high < 1 - difference_margin  ? KR_VERDICT_FASTER
           : low > 1 + difference_margin ? KR_VERDICT_SLOWER
                                         : KR_VERDICT_UNCLEAR;
}

static void conclude(double log_ratio, double log_error, double freedom, kr_comparison *pair)
{
    double reach = kr_student_t95(freedom) * log_error;
    pair->log_error = log_error;
    pair->freedom = freedom;
    pair->ratio = exp(log_ratio);
    pair->low = exp(log_ratio - reach);
    pair->high = exp(log_ratio + reach);
    pair->verdict = kr_verdict_between(pair->low, pair->high);
}

double kr_block_level(const kr_lane_result *lane, size_t block)
{
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < lane->sample_count; i++) {
        if (lane->blocks[i] == block) {
            sum += log(lane->samples[i]);
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

bool kr_estimate_ratio(const kr_lane_result *a, const kr_lane_result *b, kr_comparison *pair)
{
    double differences[KR_MOST_BLOCKS];
    for (size_t block = 0; block < KR_MOST_BLOCKS; block++) {
        differences[block] = kr_block_level(a, block) - kr_block_level(b, block);
    }
    const kr_mean difference = kr_mean_of(differences, KR_MOST_BLOCKS);
    if (difference.count < 2) {
        return false;
    }
    conclude(difference.mean, difference.error, difference.count - 1, pair);
    return true;
}

void kr_scale_ratio(kr_comparison *pair, double factor)
{
    conclude(log(pair->ratio * factor), pair->log_error, pair->freedom, pair);
}

/* The races are fixed and not drawn at random, so the interval is of the measurement alone. Its
 * degrees of freedom are Welch and Satterthwaite's. */
void kr_estimate_mean_ratio(const kr_comparison *pairs, size_t count, kr_comparison *mean)
{
    double sum = 0;
    double variance = 0;
    double spread = 0;
    for (size_t i = 0; i < count; i++) {
        double own = pairs[i].log_error * pairs[i].log_error;
        sum += log(pairs[i].ratio);
        variance += own;
        spread += own * own / pairs[i].freedom;
    }
    double freedom = count > 1 && spread > 0 ? variance * variance / spread : pairs[0].freedom;
    conclude(sum / (double)count, sqrt(variance) / (double)count, freedom, mean);
}
