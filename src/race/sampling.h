/* The rules of sampling that a race, a split and a scaling share. docs/method.md gives reasons. */
#ifndef KR_RACE_SAMPLING_H
#define KR_RACE_SAMPLING_H

#include "base/common.h"

enum {
    KR_MOST_ROUNDS = 6 /* in a block */
};

/* No overhead stretches a sample past this, and a pass that is longer needs no second look. */
#define KR_LONG_SAMPLE_SECONDS 0.1

/* How long a sample is to be, where starting and ending one costs `overhead_seconds`. */
double kr_sample_seconds(double budget_seconds, double overhead_seconds);

/* The untimed passes before a sample. */
uint64_t kr_lead_in(uint64_t sample_passes);

/* Finding how many passes make a sample. Time `*passes`, which starts at 1, and pass the time of
 * one to kr_calibration_ends, until that is true. */
typedef struct {
    double wanted_seconds;
    uint64_t *passes;
    bool was_enough;
} kr_calibration;

bool kr_calibration_ends(kr_calibration *search, double pass_seconds);

/* The rounds in each of the first `blocks`, from 1 to KR_MOST_ROUNDS. */
size_t kr_rounds_in_a_block(double budget_seconds, double blocks, double round_seconds);

/* Whether the budget has room for one more block like those that took `spent_seconds`. */
bool kr_affords_another_block(double budget_seconds, double spent_seconds, size_t done_blocks);

/* Whether fresh processes or buffers for the first blocks are worth `seconds` in all. */
bool kr_affords_renewals(double budget_seconds, double seconds);

#endif
