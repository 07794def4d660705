/* The statistics, on simulated races whose truth is known. */
#include <math.h>

#include "base/random.h"
#include "results/statistics.h"
#include "support/testing.h"

enum {
    ROUNDS = 6,
    BLOCKS = KR_LEAST_BLOCKS,
    SAMPLES = ROUNDS * BLOCKS,
    RACES = 2000
};

typedef struct {
    double slowdown; /* of lane b */
    double noise;    /* of a sample */
    double offset;   /* of a process, lasting for a block */
} conditions;

static const conditions quiet = {.noise = 0.005, .offset = 0.002};

static double normal(kr_random *random)
{
    double radius = sqrt(-2 * log(kr_random_unit(random)));
    return radius * cos(2 * M_PI * kr_random_unit(random));
}

/* The whole machine drifts too, by much more than the lanes differ. */
static kr_comparison simulate(conditions truth, kr_random *random)
{
    double samples[2][SAMPLES];
    size_t blocks[SAMPLES];
    double offsets[2] = {0};
    for (size_t i = 0; i < SAMPLES; i++) {
        blocks[i] = i / ROUNDS;
        double drift = 0.1 * normal(random);
        for (size_t lane = 0; lane < 2; lane++) {
            offsets[lane] = i % ROUNDS == 0 ? truth.offset * normal(random) : offsets[lane];
            samples[lane][i] = (lane ? 1 + truth.slowdown : 1) *
                               exp(drift + offsets[lane] + truth.noise * normal(random));
        }
    }
    const kr_lane_result a = {.samples = samples[0], .blocks = blocks, .sample_count = SAMPLES};
    const kr_lane_result b = {.samples = samples[1], .blocks = blocks, .sample_count = SAMPLES};
    kr_comparison pair = {0};
    assert_true(kr_estimate_ratio(&a, &b, &pair));
    return pair;
}

static double share_of(kr_verdict verdict, conditions truth)
{
    kr_random random = kr_random_start(1, 0);
    double count = 0;
    for (int i = 0; i < RACES; i++) {
        count += simulate(truth, &random).verdict == verdict;
    }
    return count / RACES;
}

static void a_planted_slowdown_of_five_percent_is_found(void **state)
{
    (void)state;
    assert_true(share_of(KR_VERDICT_FASTER, (conditions){0.05, 0.01, 0.005}) > 0.99);
    assert_true(share_of(KR_VERDICT_SLOWER, (conditions){-0.05, 0.01, 0.005}) > 0.99);
}

static void equals_tie(void **state)
{
    (void)state;
    assert_true(share_of(KR_VERDICT_TIE, quiet) > 0.99);
}

/* Two identical processes differ, by an offset that their samples do not average out. */
static void lasting_offsets_are_not_taken_for_a_difference(void **state)
{
    (void)state;
    const conditions truth = {.noise = 0.005, .offset = 0.03};
    assert_true(share_of(KR_VERDICT_FASTER, truth) + share_of(KR_VERDICT_SLOWER, truth) < 0.04);
    assert_true(share_of(KR_VERDICT_UNCLEAR, truth) > 0.9);
}

static void intervals_hold_the_truth_95_times_in_100(void **state)
{
    (void)state;
    kr_random random = kr_random_start(2, 0);
    double single = 0;
    double mean = 0;
    for (int i = 0; i < RACES; i++) {
        const kr_comparison pairs[] = {simulate((conditions){0.1, 0.02, 0.02}, &random),
                                       simulate((conditions){0.3, 0.01, 0.01}, &random)};
        kr_comparison both;
        kr_estimate_mean_ratio(pairs, 2, &both);
        single += pairs[0].low <= 1 / 1.1 && 1 / 1.1 <= pairs[0].high;
        mean += both.low <= 1 / sqrt(1.1 * 1.3) && 1 / sqrt(1.1 * 1.3) <= both.high;
    }
    assert_near(single / RACES, 0.95, 0.015);
    assert_near(mean / RACES, 0.95, 0.015);
}

static void verdicts_follow_the_margins(void **state)
{
    (void)state;
    static const struct {
        double low;
        double high;
        kr_verdict verdict;
    } cases[] = {
        {0.981, 1.019, KR_VERDICT_TIE},    {1.012, 1.018, KR_VERDICT_TIE},
        {0.95, 0.989, KR_VERDICT_FASTER},  {1.011, 1.05, KR_VERDICT_SLOWER},
        {1.005, 1.05, KR_VERDICT_UNCLEAR}, {0.97, 1.01, KR_VERDICT_UNCLEAR},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        const kr_comparison pair = {
            .ratio = sqrt(cases[i].low * cases[i].high),
            .log_error = log(cases[i].high / cases[i].low) / 2 / kr_student_t95(4),
            .freedom = 4,
        };
        kr_comparison found;
        kr_estimate_mean_ratio(&pair, 1, &found);
        assert_near(found.low, cases[i].low, 1e-12);
        assert_int_equal(found.verdict, cases[i].verdict);
    }
}

static void students_t_matches_the_tables(void **state)
{
    (void)state;
    assert_near(kr_student_t95(4), 2.7764, 1e-4);
    assert_near(kr_student_t95(nextafter(4, 0)), 2.7764, 1e-4);
    assert_near(kr_student_t95(3.9), 3.1824, 1e-4);
    assert_near(kr_student_t95(5), 2.5706, 1e-3);
    assert_near(kr_student_t95(10), 2.2281, 1e-4);
    assert_near(kr_student_t95(39), 2.0227, 1e-4);
    assert_near(kr_median((double[]){9, 1, 4, 2}, 4), 3, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_planted_slowdown_of_five_percent_is_found),
        cmocka_unit_test(equals_tie),
        cmocka_unit_test(lasting_offsets_are_not_taken_for_a_difference),
        cmocka_unit_test(intervals_hold_the_truth_95_times_in_100),
        cmocka_unit_test(verdicts_follow_the_margins),
        cmocka_unit_test(students_t_matches_the_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
