/* Sharing a gap out among its causes. The gap is the logarithm of the ratio of two times, so that
 * the parts add up. Every quantity is worked out for each block of one race, and an interval comes
 * from the spread between the blocks. */
#include <math.h>

#include "analysis/evidence.h"
#include "results/speeds.h"
#include "results/statistics.h"

/* A kernel's arithmetic hides its memory traffic, until that is this share of the time. */
static const double memory_bound_share = 0.5;

static const double least_main_share = 0.1;
static const double noisy_reach = 0.1;

/* NaN for a block that was not taken. */
typedef struct {
    double at[KR_MOST_BLOCKS];
} series;

static series constant(double value)
{
    series all;
    for (size_t block = 0; block < KR_MOST_BLOCKS; block++) {
        all.at[block] = value;
    }
    return all;
}

/* a + factor b */
static series plus(series a, double factor, series b)
{
    for (size_t block = 0; block < KR_MOST_BLOCKS; block++) {
        a.at[block] += factor * b.at[block];
    }
    return a;
}

static kr_mean mean_of(series values)
{
    return kr_mean_of(values.at, KR_MOST_BLOCKS);
}

static kr_interval ratio_of(series logarithms)
{
    const kr_mean found = mean_of(logarithms);
    double reach = kr_student_t95(found.count - 1) * found.error;
    return (kr_interval){exp(found.mean), exp(found.mean - reach), exp(found.mean + reach)};
}

/* The quotient of two means, by the delta method. `more_error` is the part's, from another race. */
static kr_interval share_of(series part, series whole, double more_error)
{
    double size = mean_of(whole).mean;
    double share = mean_of(part).mean / size;
    const kr_mean rest = mean_of(plus(part, -share, whole));
    double reach = kr_student_t95(rest.count - 1) * hypot(rest.error, more_error) / size;
    return (kr_interval){share, share - reach, share + reach};
}

static double work_of(const kr_evidence *evidence, const kr_lane_result *lane)
{
    return fmax(1, kr_work_multiple(evidence->race, lane));
}

/* The logarithm of the seconds for a pass, or for an iteration where there are such. */
static series levels_of(const kr_lane_result *lane, double work)
{
    series levels;
    for (size_t block = 0; block < KR_MOST_BLOCKS; block++) {
        levels.at[block] = kr_block_level(lane, block) - log(work);
    }
    return levels;
}

static series gap_between(const kr_evidence *evidence, const kr_lane_result *a,
                          const kr_lane_result *b)
{
    return plus(levels_of(a, work_of(evidence, a)), -1, levels_of(b, work_of(evidence, b)));
}

static series gap_at(const kr_evidence *evidence, kr_stage stage)
{
    return gap_between(evidence, evidence->lanes[stage][KR_SLOWER],
                       evidence->lanes[stage][KR_FASTER]);
}

kr_interval kr_ratio_between(const kr_evidence *evidence, const kr_lane_result *a,
                             const kr_lane_result *b)
{
    return ratio_of(gap_between(evidence, a, b));
}

static series seconds_of(series levels)
{
    for (size_t block = 0; block < KR_MOST_BLOCKS; block++) {
        levels.at[block] = exp(levels.at[block]);
    }
    return levels;
}

/* A part that noise has made larger than the whole is scaled down to it. Cutting each block short
 * instead would drop only the noise that points one way. */
static series at_most(series part, series whole)
{
    series ratios;
    for (size_t block = 0; block < KR_MOST_BLOCKS; block++) {
        ratios.at[block] = part.at[block] / whole.at[block];
    }
    return plus(constant(0), 1 / fmax(1, mean_of(ratios).mean), part);
}

static series seconds_at(const kr_evidence *evidence, kr_stage stage, size_t side)
{
    const kr_lane_result *lane = evidence->lanes[stage][side];
    return seconds_of(levels_of(lane, work_of(evidence, lane)));
}

/* The part of a stage's gap that comes from a part of each lane's seconds. Dividing by the
 * logarithmic mean of the two times gives it the share that it has of their difference. */
static series part_of_gap(const kr_evidence *evidence, kr_stage stage,
                          const series seconds[KR_SIDES])
{
    const series slower = seconds_at(evidence, stage, KR_SLOWER);
    const series faster = seconds_at(evidence, stage, KR_FASTER);
    series part = plus(seconds[KR_SLOWER], -1, seconds[KR_FASTER]);
    for (size_t block = 0; block < KR_MOST_BLOCKS; block++) {
        double a = slower.at[block];
        double b = faster.at[block];
        part.at[block] /= fabs(a - b) > 1e-9 * a ? (a - b) / log(a / b) : a;
    }
    return part;
}

bool kr_is_bound_by_launches(const kr_evidence *evidence)
{
    const kr_lane_result *slower = evidence->lanes[kr_settled_stage(evidence)][KR_SLOWER];
    return kr_has_both(evidence, KR_EMPTIED) &&
           evidence->lanes[KR_EMPTIED][KR_SLOWER]->seconds >= KR_MOSTLY_LAUNCHES * slower->seconds;
}

bool kr_has_clocks(const kr_evidence *evidence, kr_stage stage)
{
    return kr_has_both(evidence, stage) && evidence->lanes[stage][KR_SLOWER]->device_seconds > 0 &&
           evidence->lanes[stage][KR_FASTER]->device_seconds > 0;
}

/* The seconds of a lane's pass that the device's clock does not see. A long pass has that clock
 * read in the first block alone. */
static series seconds_off_the_device(const kr_evidence *evidence, const kr_lane_result *lane)
{
    series seconds;
    for (size_t block = 0; block < KR_MOST_BLOCKS; block++) {
        seconds.at[block] =
            lane->host_seconds[block < lane->timer_count ? block : 0] / work_of(evidence, lane);
    }
    return seconds;
}

bool kr_has_bare_kernels(const kr_evidence *evidence)
{
    return kr_has_both(evidence, KR_REPLAYED) && kr_has_both(evidence, KR_EMPTY_REPLAYED);
}

/* What the host pays for a launch hides behind the kernels, and what the device pays between them
 * does not. A replay has only the second, so less a replay of empty kernels it is the kernels' own
 * time. */
static series bare_kernel_seconds(const kr_evidence *evidence, size_t side)
{
    const series replayed = seconds_at(evidence, KR_REPLAYED, side);
    const series emptied =
        seconds_of(levels_of(evidence->lanes[KR_EMPTY_REPLAYED][side],
                             work_of(evidence, evidence->lanes[KR_REPLAYED][side])));
    return plus(replayed, -1, at_most(emptied, replayed));
}

/* What a lane is measured to pay for its launches and waits. A replay that is the slower way says
 * nothing of that. */
static series launch_seconds(const kr_evidence *evidence, kr_stage stage, size_t side)
{
    const kr_lane_result *lane = evidence->lanes[stage][side];
    const kr_lane_result *replayed = evidence->lanes[KR_REPLAYED][side];
    if (kr_is_bound_by_launches(evidence)) {
        return seconds_of(levels_of(evidence->lanes[KR_EMPTIED][side], work_of(evidence, lane)));
    }
    if (kr_has_bare_kernels(evidence)) {
        const series whole = seconds_at(evidence, stage, side);
        return plus(whole, -1, at_most(bare_kernel_seconds(evidence, side), whole));
    }
    series seconds = constant(0);
    if (evidence->has_chain && kr_has_both(evidence, KR_REPLAYED) &&
        mean_of(gap_between(evidence, lane, replayed)).mean > 0) {
        seconds =
            plus(seconds_at(evidence, stage, side), -1, seconds_at(evidence, KR_REPLAYED, side));
        lane = replayed;
    }
    return kr_has_clocks(evidence, stage) && lane->device_seconds > 0
               ? plus(seconds, 1, seconds_off_the_device(evidence, lane))
               : seconds;
}

/* False if none of the three experiments could be run. */
static bool find_launch_part(const kr_evidence *evidence, kr_stage stage, series *part)
{
    series seconds[KR_SIDES];
    for (size_t side = 0; side < KR_SIDES; side++) {
        seconds[side] =
            at_most(launch_seconds(evidence, stage, side), seconds_at(evidence, stage, side));
    }
    *part = part_of_gap(evidence, stage, seconds);
    return kr_has_both(evidence, KR_EMPTIED) || kr_has_clocks(evidence, stage) ||
           (evidence->has_chain && kr_has_both(evidence, KR_REPLAYED));
}

/* What the slower lane's code costs beside the faster's, as the mean over the runtimes that ran
 * both. False if neither did. */
static bool find_compiler_part(const kr_evidence *evidence, series *part)
{
    const kr_lane_result *const *own = evidence->lanes[KR_UNSWAPPED];
    const kr_lane_result *const *swapped = evidence->lanes[KR_SWAPPED];
    double count = (swapped[KR_SLOWER] != NULL) + (swapped[KR_FASTER] != NULL);
    *part = constant(0);
    if (swapped[KR_SLOWER]) {
        *part = plus(*part, 1 / count, gap_between(evidence, own[KR_SLOWER], swapped[KR_SLOWER]));
    }
    if (swapped[KR_FASTER]) {
        *part = plus(*part, 1 / count, gap_between(evidence, swapped[KR_FASTER], own[KR_FASTER]));
    }
    return count > 0;
}

double kr_share_of_own_roof(const kr_evidence *evidence, size_t side)
{
    const kr_lane_result *lane = evidence->lanes[kr_settled_stage(evidence)][side];
    return evidence->race->bytes * work_of(evidence, lane) / evidence->roofs[side] / lane->seconds;
}

/* Past its roof, a lane's data stays in a cache. */
bool kr_is_bound_by_memory(const kr_evidence *evidence)
{
    double share = kr_share_of_own_roof(evidence, KR_SLOWER);
    return share >= memory_bound_share && share <= KR_ROOF_NOISE;
}

/* `stream` is a kernel too, with a compiler and launches of its own, so it may claim only what
 * those have left. Roofs that favour the slower lane explain nothing. */
static series find_memory_part(const kr_evidence *evidence, kr_stage stage, series left,
                               double *more_error)
{
    const series seconds[] = {constant(evidence->race->bytes / evidence->roofs[KR_SLOWER]),
                              constant(evidence->race->bytes / evidence->roofs[KR_FASTER])};
    series part = part_of_gap(evidence, stage, seconds);
    double size = mean_of(part).mean;
    double room = mean_of(left).mean;
    if (!kr_is_bound_by_memory(evidence) || size <= 0 || room <= 0) {
        return constant(0);
    }
    *more_error = evidence->roof_error;
    return size > room ? left : part;
}

typedef struct {
    kr_explanation *explanation;
    series whole;
    series left;
    double more_error; /* of what has been taken out so far */
} account;

static void take(account *gap, kr_cause cause, series part)
{
    kr_finding *finding = &gap->explanation->findings[cause];
    finding->was_run = true;
    finding->share = share_of(part, gap->whole, gap->more_error);
    gap->left = plus(gap->left, -1, part);
}

static void take_causes(const kr_evidence *evidence, account *gap)
{
    if (kr_has_both(evidence, KR_EQUAL_MATH)) {
        take(gap, KR_CAUSE_MATH, plus(gap->left, -1, gap_at(evidence, KR_EQUAL_MATH)));
    }
    if (kr_has_both(evidence, KR_BEST_SHAPE)) {
        take(gap, KR_CAUSE_SHAPE, plus(gap->left, -1, gap_at(evidence, KR_BEST_SHAPE)));
    }
    kr_stage stage = kr_settled_stage(evidence);
    series part;
    if (find_launch_part(evidence, stage, &part)) {
        take(gap, KR_CAUSE_LAUNCH, part);
    }
    bool is_swapped = find_compiler_part(evidence, &part);
    if (is_swapped) {
        take(gap, KR_CAUSE_COMPILER, part);
    }
    if (evidence->roofs[KR_SLOWER] > 0 && evidence->roofs[KR_FASTER] > 0) {
        part = find_memory_part(evidence, stage, gap->left, &gap->more_error);
        take(gap, KR_CAUSE_MEMORY, part);
    }
    if (is_swapped) {
        take(gap, KR_CAUSE_RUNTIME, gap->left);
        gap->more_error = 0;
    }
}

static kr_cause find_main_cause(const kr_explanation *explanation)
{
    kr_cause found = KR_CAUSES;
    double largest = least_main_share;
    for (kr_cause cause = 0; cause < KR_CAUSES; cause++) {
        const kr_interval *share = &explanation->findings[cause].share;
        if (share->low > 0 && share->value >= largest) {
            found = cause;
            largest = share->value;
        }
    }
    return found;
}

static void apportion(const kr_evidence *evidence, kr_explanation *explanation)
{
    explanation->main_cause = KR_CAUSES;
    if (!kr_has_both(evidence, KR_AS_ASKED)) {
        explanation->no_gap = evidence->why_not[KR_AS_ASKED];
        explanation->has_failed = true;
        return;
    }
    account gap = {.explanation = explanation, .whole = gap_at(evidence, KR_AS_ASKED)};
    gap.left = gap.whole;
    explanation->ratio = ratio_of(gap.whole);
    if (!(explanation->ratio.low > 1)) {
        explanation->no_gap =
            explanation->ratio.high > 1 + noisy_reach
                ? "a second race was too noisy to confirm the first, so try a quiet "
                  "machine or a larger --budget"
                : "a second race did not confirm the first";
        return;
    }
    if (evidence->timed == KR_TIMED_STEPS) {
        take_causes(evidence, &gap);
    } else {
        take(&gap, evidence->timed == KR_TIMED_TRANSFERS ? KR_CAUSE_TRANSFER : KR_CAUSE_BUILD,
             gap.whole);
    }
    explanation->unexplained = share_of(gap.left, gap.whole, gap.more_error);
    explanation->main_cause = find_main_cause(explanation);
}

void kr_conclude(const kr_evidence *evidence, kr_explanation *explanation, kr_arena *arena)
{
    apportion(evidence, explanation);
    if (!explanation->no_gap) {
        kr_weigh_whole_run(evidence, explanation);
        kr_write_details(evidence, explanation, arena);
        explanation->advice = kr_write_advice(evidence, explanation, arena);
    }
}
