/* The predictor, on devices whose costs are planted, against the true best of all proportions. */
#include <math.h>

#include "base/random.h"
#include "split/sweep.h"
#include "support/testing.h"

enum {
    MOST_DEVICES = 3,
    SEEDS = 150
};

typedef struct {
    double fixed_seconds;
    double unit_seconds;
    double work_seconds;
    kr_grain grain;
    double beside_others; /* its time is multiplied by this in any split */
    double blur;          /* of the hump, as this device feels it: the predictor is not told */
    double harm;          /* and that of the others by 1 and this */
} device;

typedef struct {
    uint64_t units;
    bool is_uneven;
    size_t count;
    device devices[MOST_DEVICES];
    double noise;
    kr_random random;
    double spent_seconds;
} machine;

/* A hump in the middle, as the rows of the Mandelbrot set have. */
static double work_before(const machine *planted, double blur, uint64_t unit)
{
    double x = (double)unit / (double)planted->units;
    return (double)planted->units * (0.05 * x + 0.95 * (1 + erf(7 * (x - 0.5) / (1 + blur))) / 2);
}

static const machine *weighed;

static double weigh(const kr_problem *problem, uint64_t unit)
{
    (void)problem;
    return work_before(weighed, 0, unit + 1) - work_before(weighed, 0, unit);
}

static kr_timing true_timing(const machine *planted, const kr_portion *portions)
{
    kr_timing took = {0};
    for (size_t i = 0; i < planted->count; i++) {
        const device *own = &planted->devices[i];
        const kr_portion portion = portions[i];
        double waves = ceil((double)kr_round_up(portion.count, own->grain.tile) / own->grain.wave);
        double work = planted->is_uneven
                          ? work_before(planted, own->blur, portion.first + portion.count) -
                                work_before(planted, own->blur, portion.first)
                          : waves * own->grain.wave;
        double seconds = own->fixed_seconds + own->unit_seconds * (double)portion.count +
                         own->work_seconds * work;
        bool has_company = false;
        for (size_t other = 0; other < planted->count; other++) {
            if (other != i && portions[other].count > 0) {
                has_company = true;
                seconds *= 1 + planted->devices[other].harm;
            }
        }
        seconds *= has_company && own->beside_others > 0 ? own->beside_others : 1;
        took.busy_seconds[i] = portion.count > 0 ? seconds : 0;
        took.seconds = fmax(took.seconds, took.busy_seconds[i]);
    }
    return took;
}

static kr_timing measure(void *self, const kr_portion portions[KR_MAX_LANES], kr_lane_set company)
{
    (void)company;
    machine *planted = self;
    kr_timing took = true_timing(planted, portions);
    took.seconds = 0;
    for (size_t i = 0; i < planted->count; i++) {
        took.busy_seconds[i] *= 1 + planted->noise * (2 * kr_random_unit(&planted->random) - 1);
        took.seconds = fmax(took.seconds, took.busy_seconds[i]);
    }
    planted->spent_seconds += took.seconds;
    return took;
}

static double true_seconds(const machine *planted, const kr_shares *shares)
{
    kr_portion portions[KR_MAX_LANES];
    kr_shares_lay_out(shares, portions);
    return true_timing(planted, portions).seconds;
}

static double true_best_seconds(const machine *planted)
{
    double best = INFINITY;
    for (uint64_t third = 0; third <= (planted->count > 2 ? planted->units : 0); third++) {
        for (uint64_t second = 0; second + third <= planted->units; second++) {
            uint64_t first = planted->units - second - third;
            const kr_portion portions[] = {{0, first}, {first, second}, {first + second, third}};
            best = fmin(best, true_timing(planted, portions).seconds);
        }
    }
    return best;
}

static kr_terrain terrain_of(const machine *planted)
{
    weighed = planted;
    return kr_terrain_survey(planted->units, planted->is_uneven ? weigh : NULL, NULL);
}

static kr_prediction predict(machine *planted)
{
    const kr_terrain terrain = terrain_of(planted);
    kr_prober prober = {.lanes = kr_only(planted->count) - 1,
                        .terrain = &terrain,
                        .measure = measure,
                        .self = planted};
    for (size_t i = 0; i < planted->count; i++) {
        prober.grains[i] = planted->devices[i].grain;
    }
    kr_prediction prediction;
    assert_true(kr_predict(&prober, &prediction));
    assert_true(__builtin_popcountll(kr_shares_lanes(&prediction.split)) >= 2);
    assert_int_equal(prediction.split.units[0] + prediction.split.units[1] +
                         prediction.split.units[2],
                     planted->units);
    return prediction;
}

static double over_the_best(const machine *planted, const kr_prediction *prediction)
{
    kr_shares alone = {0};
    alone.units[prediction->best_lane] = planted->units;
    return true_seconds(planted, prediction->pays ? &prediction->split : &alone) /
           true_best_seconds(planted);
}

static double between(kr_random *random, double low, double high)
{
    return low * pow(high / low, kr_random_unit(random));
}

static machine random_machine(uint64_t seed, size_t count, uint64_t units)
{
    machine planted = {.units = units,
                       .is_uneven = seed % 2,
                       .count = count,
                       .noise = 0.015,
                       .random = kr_random_start(seed, count)};
    kr_random *random = &planted.random;
    double pass_seconds = between(random, 3e-4, 0.3);
    for (size_t i = 0; i < count; i++) {
        double seconds = pass_seconds / (double)units * (i == 0 ? 1 : between(random, 0.7, 60));
        uint64_t tile = 1 + (uint64_t)between(random, 0.5, (double)units / 40);
        planted.devices[i] = (device){
            .fixed_seconds = pass_seconds * between(random, 0.002, 0.4),
            .unit_seconds = seconds * between(random, 0.01, 1),
            .work_seconds = seconds,
            .grain = {tile, (double)tile * between(random, 0.5, 4)},
            .beside_others = between(random, 1, 1.3),
            .blur = between(random, 0.01, 0.5),
        };
    }
    return planted;
}

static void assert_close_on_random_machines(size_t count, uint64_t units, uint64_t seeds)
{
    size_t paying = 0;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        machine planted = random_machine(seed, count, units);
        const kr_prediction prediction = predict(&planted);
        double ratio = over_the_best(&planted, &prediction);
        if (ratio > 1.05) {
            fail_msg("seed %d takes %.3f times the best", (int)seed, ratio);
        }
        paying += prediction.pays;
    }
    assert_in_range(paying, seeds / 5, seeds - 1);
}

static void two_devices_come_within_5_percent_of_the_best(void **state)
{
    (void)state;
    assert_close_on_random_machines(2, 2003, SEEDS);
}

static void three_devices_do_too(void **state)
{
    (void)state;
    assert_close_on_random_machines(3, 211, SEEDS / 5);
}

/* One wave of the CPU takes longer than the GPU's whole step. */
static machine small_nbody(void)
{
    return (machine){.units = 32768,
                     .count = 2,
                     .devices = {{4e-5, 1e-9, 1.7e-8, .grain = {4, 528}},
                                 {2e-5, 0, 1.6e-6, .grain = {32, 480}}}};
}

static void a_lane_that_would_not_pay_gets_nothing(void **state)
{
    (void)state;
    machine planted = small_nbody();
    const kr_prediction prediction = predict(&planted);
    assert_false(prediction.pays);
    assert_int_equal(prediction.best_lane, 0);
    assert_int_equal(prediction.split.units[1], 32);
    assert_near(prediction.alone_seconds[1], 0.053, 0.002);
    assert_true(planted.spent_seconds < prediction.alone_seconds[1] / 2);
}

/* Any split takes 6% longer at least, and each time is off by up to 10%. */
static void a_lucky_rehearsal_does_not_make_a_split_pay(void **state)
{
    (void)state;
    size_t paying = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        machine planted = {
            .units = 1000,
            .count = 2,
            .devices = {{0, 0, 1e-6, {1, 1}, .beside_others = 1.07}, {0, 0, 1e-4, .grain = {1, 1}}},
            .noise = 0.1,
            .random = kr_random_start(seed, 0)};
        paying += predict(&planted).pays;
    }
    assert_in_range(paying, 0, SEEDS / 10);
}

static void a_lane_that_harms_the_others_is_left_out(void **state)
{
    (void)state;
    const device gpu = {1e-4, 1e-6, 1e-5, {8, 8}, .harm = 0};
    machine planted = {
        .units = 400, .count = 3, .devices = {gpu, gpu, {0, 0, 2e-4, {1, 1}, .harm = 0.2}}};
    const kr_prediction prediction = predict(&planted);
    assert_true(prediction.pays);
    assert_int_equal(prediction.split.units[0], 200);
    assert_int_equal(prediction.split.units[2], 0);
}

/* The outer rows cost the GPU their transfer, and the CPU little. */
static void uneven_work_is_not_dealt_by_the_lanes_speeds(void **state)
{
    (void)state;
    machine planted = {
        .units = 8192,
        .is_uneven = true,
        .count = 2,
        .devices = {{3e-5, 6e-7, 3e-7, .grain = {16, 2}}, {1e-5, 1e-6, 1.5e-5, .grain = {6, 90}}}};
    const kr_prediction prediction = predict(&planted);
    assert_true(prediction.pays);
    assert_true(over_the_best(&planted, &prediction) < 1.01);
    assert_true(prediction.split.units[1] > planted.units / 5);
}

static void a_fit_finds_the_planted_costs(void **state)
{
    (void)state;
    const machine planted = {
        .units = 4096, .count = 1, .devices = {{1e-3, 6e-7, 7e-7, .grain = {128, 528}}}};
    const kr_terrain terrain = terrain_of(&planted);
    kr_probe probes[] = {{{0, 128}, 0}, {{0, 512}, 0}, {{0, 2048}, 0}, {{0, 4096}, 0}};
    for (size_t i = 0; i < KR_COUNT(probes); i++) {
        probes[i].seconds = true_timing(&planted, &probes[i].portion).seconds;
    }
    const kr_lane_cost cost =
        kr_cost_fit(&terrain, planted.devices->grain, probes, KR_COUNT(probes));
    assert_near(cost.fixed_seconds, 1e-3, 1e-9);
    assert_near(cost.unit_seconds, 6e-7, 1e-12);
    assert_near(cost.work_seconds, 7e-7, 1e-12);
}

/* Else it could not tell a good prediction from a bad one. */
static void a_sweep_comes_close_to_the_true_best(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS / 5; seed++) {
        machine planted = random_machine(seed, 2, 2003);
        kr_prediction prediction = predict(&planted);
        const kr_terrain terrain = terrain_of(&planted);
        size_t lane = kr_slowest_lane(&prediction);
        uint64_t moved = prediction.split.units[lane] / 3;
        prediction.split.units[lane] -= moved;
        prediction.split.units[1 - lane] += moved;
        static kr_sweep sweep;
        kr_sweep_plan(&prediction, &terrain, &sweep);
        double best = fmin(true_seconds(&planted, &(kr_shares){{planted.units, 0}}),
                           true_seconds(&planted, &(kr_shares){{0, planted.units}}));
        for (size_t i = 0; i < sweep.count; i++) {
            assert_int_equal(sweep.items[i].units[0] + sweep.items[i].units[1], planted.units);
            best = fmin(best, true_seconds(&planted, &sweep.items[i]));
        }
        assert_true(best < 1.05 * true_best_seconds(&planted));
    }
}

/* Else it would miss the later blocks, and could not be the sweep's best. */
static void a_share_that_was_misjudged_stays_in_the_race(void **state)
{
    (void)state;
    kr_deal deal = {.kind = KR_DEAL_OTHER, .predicted_seconds = 3, .samples = (double[]){2.5, 0.8}};
    assert_true(kr_deal_is_outsider(&deal, 1));
    deal.sample_count = 1;
    assert_true(kr_deal_is_outsider(&deal, 1));
    deal.sample_count = 2;
    assert_false(kr_deal_is_outsider(&deal, 1));
}

static void weights_deal_out_every_unit(void **state)
{
    (void)state;
    const kr_shares thirds = kr_shares_by_weight((double[KR_MAX_LANES]){1, 0, 1, 1}, 100);
    assert_memory_equal(thirds.units, ((uint64_t[]){33, 0, 34, 33, 0}), 5 * sizeof(uint64_t));
    const kr_shares exact = kr_shares_by_weight((double[KR_MAX_LANES]){1, 35, 1}, 37);
    assert_memory_equal(exact.units, ((uint64_t[]){1, 35, 1, 0}), 4 * sizeof(uint64_t));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_devices_come_within_5_percent_of_the_best),
        cmocka_unit_test(three_devices_do_too),
        cmocka_unit_test(a_lane_that_would_not_pay_gets_nothing),
        cmocka_unit_test(a_lucky_rehearsal_does_not_make_a_split_pay),
        cmocka_unit_test(a_lane_that_harms_the_others_is_left_out),
        cmocka_unit_test(uneven_work_is_not_dealt_by_the_lanes_speeds),
        cmocka_unit_test(a_fit_finds_the_planted_costs),
        cmocka_unit_test(a_sweep_comes_close_to_the_true_best),
        cmocka_unit_test(a_share_that_was_misjudged_stays_in_the_race),
        cmocka_unit_test(weights_deal_out_every_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
