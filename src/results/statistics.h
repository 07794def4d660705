/* From samples to a ratio, its interval and a verdict.
 *
 * The samples of one process on one set of buffers share an offset that more of them do not average
 * out. So the unit of evidence is the block, and an interval comes from the spread between blocks.
 */
#ifndef KR_RESULTS_STATISTICS_H
#define KR_RESULTS_STATISTICS_H

#include "results/results.h"

enum {
    KR_LEAST_BLOCKS = 5,
    KR_MOST_BLOCKS = 40
};

/* An interval that lies within this of 1 is a tie. */
#define KR_TIE_MARGIN 0.02

double kr_median(const double *values, size_t count);

/* Of the values that are finite. With fewer than two of those, the error is NaN. */
typedef struct {
    double mean;
    double error; /* standard */
    double count;
} kr_mean;

kr_mean kr_mean_of(const double *values, size_t count);

/* The two-sided 95% point of Student's t. */
double kr_student_t95(double freedom);

/* For the interval of one lane's time over another's. */
kr_verdict kr_verdict_between(double low, double high);

/* The mean logarithm of a lane's samples in one block, or NaN. */
double kr_block_level(const kr_lane_result *lane, size_t block);

/* Sets the ratio, interval and verdict from the blocks in which both lanes have samples. False if
 * there are fewer than two. */
bool kr_estimate_ratio(const kr_lane_result *a, const kr_lane_result *b, kr_comparison *pair);

/* Multiplies a ratio and its interval by an exact factor, and judges them again. */
void kr_scale_ratio(kr_comparison *pair, double factor);

/* Sets the same for the geometric mean of one or more independent ratios. */
void kr_estimate_mean_ratio(const kr_comparison *pairs, size_t count, kr_comparison *mean);

#endif
