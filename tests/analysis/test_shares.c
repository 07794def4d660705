/* From made-up samples with planted causes to shares, intervals and advice. */
#include <math.h>

#include "analysis/evidence.h"
#include "base/random.h"
#include "results/statistics.h"
#include "support/machines.h"
#include "support/testing.h"

enum {
    BLOCKS = 8
};

static kr_machine machine;
static kr_arena arena;
static kr_race_result race;
static kr_evidence evidence;
static kr_explanation found;
static kr_random random_bits;
static double noise; /* the spread of a block's logarithm */

static double gaussian(void)
{
    return sqrt(-2 * log(kr_random_unit(&random_bits))) *
           cos(2 * M_PI * kr_random_unit(&random_bits));
}

/* The slower lane is CUDA's, and the faster OpenCL's. All of a pass is on the device, and every
 * block has a drift that hits all lanes alike. */
static kr_lane_result *plant(kr_stage stage, size_t side, double seconds)
{
    static size_t blocks[BLOCKS] = {0, 1, 2, 3, 4, 5, 6, 7};
    kr_lane_result *lane = kr_arena_allocate(&arena, 1, sizeof *lane);
    *lane = (kr_lane_result){
        .lane = kr_test_choose(&machine, NULL, SIZE_MAX).items[side == KR_SLOWER ? CUDA : OPENCL],
        .seconds = seconds,
        .device_seconds = seconds,
        .samples = kr_arena_allocate(&arena, BLOCKS, sizeof(double)),
        .blocks = blocks,
        .sample_count = BLOCKS,
        .host_seconds = kr_arena_allocate(&arena, 1, sizeof(double)),
        .timer_count = 1,
    };
    for (size_t block = 0; block < BLOCKS; block++) {
        lane->samples[block] = seconds * exp(0.002 * ((double)block - 3.5) + noise * gaussian());
    }
    evidence.lanes[stage][side] = lane;
    if (stage == KR_SWAPPED) {
        evidence.lanes[KR_UNSWAPPED][side] = evidence.lanes[kr_settled_stage(&evidence)][side];
    }
    return lane;
}

static void plant_both(kr_stage stage, double slower_seconds, double faster_seconds)
{
    plant(stage, KR_SLOWER, slower_seconds);
    plant(stage, KR_FASTER, faster_seconds);
}

static kr_lane_result *lane_at(kr_stage stage, size_t side)
{
    return (kr_lane_result *)evidence.lanes[stage][side];
}

static void start(double slower_seconds, double faster_seconds)
{
    race = (kr_race_result){0};
    evidence =
        (kr_evidence){.race = &race, .titles = {"CUDA", "OpenCL"}, .why_no_roofs = "no roofs"};
    for (kr_stage stage = 0; stage < KR_STAGES; stage++) {
        evidence.why_not[stage] = "it could not be had";
    }
    plant_both(KR_AS_ASKED, slower_seconds, faster_seconds);
    for (size_t side = 0; side < KR_SIDES; side++) {
        evidence.first[side] = evidence.lanes[KR_AS_ASKED][side];
        lane_at(KR_AS_ASKED, side)->upload_seconds = 1e-6;
    }
}

static double share(kr_cause cause)
{
    assert_true(found.findings[cause].was_run);
    return found.findings[cause].share.value;
}

static void conclude(void)
{
    found = (kr_explanation){0};
    kr_conclude(&evidence, &found, &arena);
    double sum = found.unexplained.value;
    for (kr_cause cause = 0; cause < KR_CAUSES && !found.no_gap; cause++) {
        assert_true(found.findings[cause].detail[0] != '\0');
        sum += found.findings[cause].share.value;
    }
    assert_near(sum, found.no_gap ? 0 : 1, 1e-9);
}

static int set_up(void **state)
{
    (void)state;
    machine = kr_test_workstation();
    machine.devices[0].adapters[CUDA].target.language = KR_LANGUAGE_CUDA;
    random_bits = kr_random_start(5, 0);
    noise = 0.001;
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    kr_arena_free(&arena);
    kr_machine_free(&machine);
    return 0;
}

static void rounding_is_put_on_math_with_the_flags_to_pass(void **state)
{
    (void)state;
    start(5e-3, 3e-3);
    race.mode = KR_MODE_STOCK;
    lane_at(KR_AS_ASKED, KR_SLOWER)->manner.math = KR_MATH_STOCK;
    lane_at(KR_AS_ASKED, KR_FASTER)->manner.math = KR_MATH_STOCK;
    plant_both(KR_EQUAL_MATH, 5e-3, 5e-3);
    plant(KR_FAST_MATH, KR_SLOWER, 2.5e-3);
    conclude();
    assert_near(share(KR_CAUSE_MATH), 1, 0.01);
    assert_int_equal(found.main_cause, KR_CAUSE_MATH);
    assert_string_equal(found.findings[KR_CAUSE_MATH].detail,
                        "with --math precise on both, they tie");
    assert_contains(found.advice, "--mode matched --math precise");
    assert_contains(found.advice, "give OpenCL -cl-fp32-correctly-rounded-divide-sqrt");
    assert_contains(found.advice, "makes CUDA 2.00 times as fast (-prec-div=false");
}

static void causes_in_a_row_each_get_their_own_factor(void **state)
{
    (void)state;
    start(8e-3, 1e-3);
    plant_both(KR_EQUAL_MATH, 8e-3, 2e-3);
    plant_both(KR_BEST_SHAPE, 4e-3, 2e-3);
    evidence.shapes[KR_SLOWER] = "--local 64";
    conclude();
    assert_near(share(KR_CAUSE_MATH), 1.0 / 3, 0.01);
    assert_near(share(KR_CAUSE_SHAPE), 1.0 / 3, 0.01);
    assert_near(found.unexplained.value, 1.0 / 3, 0.01);
    assert_contains(found.advice, "Run CUDA with --local 64, which makes it 2.00 times as fast.");
    assert_contains(found.advice, "No experiment accounts for 33% of the gap.");

    plant_both(KR_BEST_SHAPE, 16e-3, 1e-3);
    conclude();
    assert_contains(found.advice,
                    "Most of the gap is unexplained (133%, as other steps widened it).");

    plant_both(KR_EQUAL_MATH, 2e-3, 1e-3);
    conclude();
    assert_near(share(KR_CAUSE_MATH), 2.0 / 3, 0.01);
    assert_contains(found.advice, "Other steps widened the gap");
    assert_contains(found.advice, "133% of the first.");
}

static void a_small_cause_does_not_lead_the_advice(void **state)
{
    (void)state;
    start(2e-3, 1e-3);
    *lane_at(KR_AS_ASKED, KR_SLOWER)->host_seconds = 0.12e-3;
    conclude();
    assert_int_equal(found.main_cause, KR_CAUSE_LAUNCH);
    assert_true(kr_starts_with(
        found.advice, "Most of the gap is unexplained (88%). Use OpenCL for this work here"));
    assert_contains(found.advice,
                    "Its largest known cause, launch, is only 12% of it. CUDA pays more");

    *lane_at(KR_AS_ASKED, KR_SLOWER)->host_seconds = 0.6e-3;
    conclude();
    assert_true(kr_starts_with(found.advice, "CUDA pays more"));
    assert_contains(found.advice, "No experiment accounts for 40% of the gap.");
}

static void a_step_that_widens_the_gap_is_no_cause(void **state)
{
    (void)state;
    start(2e-3, 1e-3);
    plant_both(KR_BEST_SHAPE, 2e-3, 0.5e-3);
    evidence.shapes[KR_FASTER] = "group=64";
    conclude();
    assert_near(share(KR_CAUSE_SHAPE), -1, 0.01);
    assert_int_equal(found.main_cause, KR_CAUSES);
    assert_contains(found.advice, "No experiment accounts for this gap.");
}

static void a_tiny_kernel_is_put_on_launch(void **state)
{
    (void)state;
    start(60e-6, 10e-6);
    plant_both(KR_EMPTIED, 58e-6, 9e-6);
    plant(KR_REPLAYED, KR_SLOWER, 20e-6);
    conclude();
    assert_near(share(KR_CAUSE_LAUNCH), 0.98, 0.01);
    assert_contains(found.advice, "that makes it 3.00 times as fast");

    /* Noise can make the empty pass the longer one. */
    plant_both(KR_EMPTIED, 70e-6, 12e-6);
    conclude();
    assert_near(share(KR_CAUSE_LAUNCH), 1, 0.01);
}

static void launches_that_hide_behind_kernels_are_no_cause(void **state)
{
    (void)state;
    start(10e-6, 8e-6);
    plant_both(KR_EMPTIED, 6e-6, 4e-6);
    conclude();
    assert_near(share(KR_CAUSE_LAUNCH), 0, 1e-9);
    assert_near(found.unexplained.value, 1, 1e-9);
}

static void waits_and_chains_count_as_launch(void **state)
{
    (void)state;
    start(200e-6, 100e-6);
    lane_at(KR_AS_ASKED, KR_SLOWER)->host_seconds[0] = 70e-6;
    lane_at(KR_AS_ASKED, KR_FASTER)->host_seconds[0] = 10e-6;
    conclude();
    assert_near(share(KR_CAUSE_LAUNCH), 0.6, 0.01);

    start(400e-6, 100e-6);
    plant_both(KR_REPLAYED, 180e-6, 90e-6);
    conclude();
    assert_near(share(KR_CAUSE_LAUNCH), 0, 1e-9);
    evidence.has_chain = true;
    conclude();
    assert_near(share(KR_CAUSE_LAUNCH), 0.7, 0.01);

    /* A replay that only slows the faster lane narrows the gap, and explains none of it. */
    plant_both(KR_REPLAYED, 401e-6, 300e-6);
    conclude();
    assert_near(share(KR_CAUSE_LAUNCH), 0, 1e-9);
}

/* The faster lane's host is the slower to issue, which its kernels hide. The slower lane's device
 * pays between the kernels, which nothing hides. */
static void what_the_device_pays_between_kernels_counts_as_launch(void **state)
{
    (void)state;
    start(1300e-6, 1000e-6);
    evidence.has_chain = true;
    plant_both(KR_EMPTIED, 750e-6, 950e-6);
    plant_both(KR_REPLAYED, 1200e-6, 750e-6);
    plant_both(KR_EMPTY_REPLAYED, 700e-6, 250e-6);
    conclude();
    assert_near(share(KR_CAUSE_LAUNCH), 1, 0.02);
    assert_contains(found.findings[KR_CAUSE_LAUNCH].detail,
                    "replayed and with empty kernels, CUDA's pass takes 700 us against 1.20 ms");

    /* Now its kernels are the slower ones, by half of the gap. */
    plant_both(KR_EMPTY_REPLAYED, 550e-6, 250e-6);
    conclude();
    assert_near(share(KR_CAUSE_LAUNCH), 0.5, 0.02);
}

static void speed_follows_the_code_or_the_runtime(void **state)
{
    (void)state;
    start(2e-3, 1e-3);
    plant_both(KR_SWAPPED, 1e-3, 2e-3);
    conclude();
    assert_near(share(KR_CAUSE_COMPILER), 1, 0.01);
    assert_near(share(KR_CAUSE_RUNTIME), 0, 0.01);
    assert_contains(found.advice, "Loading OpenCL's PTX makes CUDA 2.00 times as fast.");

    plant_both(KR_SWAPPED, 2e-3, 1e-3);
    conclude();
    assert_near(share(KR_CAUSE_RUNTIME), 1, 0.01);
    assert_int_equal(found.main_cause, KR_CAUSE_RUNTIME);

    plant(KR_SWAPPED, KR_SLOWER, sqrt(2) * 1e-3);
    evidence.lanes[KR_SWAPPED][KR_FASTER] = NULL;
    conclude();
    assert_near(share(KR_CAUSE_COMPILER), 0.5, 0.01);
    assert_contains(found.findings[KR_CAUSE_COMPILER].detail, "the other way was not run");
}

static void a_swap_is_held_against_the_same_shape(void **state)
{
    (void)state;
    start(2e-3, 1e-3);
    plant_both(KR_BEST_SHAPE, 1e-3, 1e-3);
    evidence.shapes[KR_SLOWER] = "group=32";
    plant_both(KR_SWAPPED, 2e-3, 1e-3);
    plant_both(KR_UNSWAPPED, 2e-3, 1e-3);
    conclude();
    assert_near(share(KR_CAUSE_SHAPE), 1, 0.01);
    assert_near(share(KR_CAUSE_COMPILER), 0, 0.01);
    assert_near(share(KR_CAUSE_RUNTIME), 0, 0.01);
}

static void memory_counts_only_where_its_roof_binds(void **state)
{
    (void)state;
    static const struct {
        double bytes;
        double slower_roof;
        double share;
    } cases[] = {
        {2e9, 1e12, 1},     /* both at their roofs */
        {1.2e9, 1e12, 0.6}, /* and at 60% of them */
        {0.4e9, 1e12, 0},   /* something else binds */
        {8e9, 1e12, 0},     /* in a cache */
        {3e9, 2.5e12, 0},   /* the slower lane has the better roof */
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        start(2e-3, 1e-3);
        race.bytes = cases[i].bytes;
        evidence.roofs[KR_SLOWER] = cases[i].slower_roof;
        evidence.roofs[KR_FASTER] = 2e12;
        conclude();
        assert_near(share(KR_CAUSE_MEMORY), cases[i].share, 0.01);
    }

    /* The stream's own gap may be the compiler's too, and is not counted twice. */
    race.bytes = 2e9;
    evidence.roofs[KR_SLOWER] = 1e12;
    plant_both(KR_SWAPPED, 1e-3, 2e-3);
    conclude();
    assert_near(share(KR_CAUSE_MEMORY), 0, 0.01);
}

static void what_was_not_measured_is_not_run(void **state)
{
    (void)state;
    start(2e-3, 1e-3);
    lane_at(KR_AS_ASKED, KR_FASTER)->device_seconds = 0;
    plant(KR_EQUAL_MATH, KR_SLOWER, 1e-3);
    conclude();
    for (kr_cause cause = 0; cause < KR_CAUSE_TRANSFER; cause++) {
        assert_false(found.findings[cause].was_run);
    }
    assert_string_equal(found.findings[KR_CAUSE_MATH].detail, "it could not be had");
    assert_near(found.unexplained.value, 1, 1e-9);
    assert_int_equal(found.main_cause, KR_CAUSES);
}

static void a_gap_that_does_not_show_again_is_not_explained(void **state)
{
    (void)state;
    start(1e-3, 1.01e-3);
    plant_both(KR_EQUAL_MATH, 1e-3, 2e-3);
    conclude();
    assert_contains(found.no_gap, "did not confirm");
    assert_false(found.has_failed);
    evidence.lanes[KR_AS_ASKED][KR_FASTER] = NULL;
    conclude();
    assert_true(found.has_failed);
}

static void fixed_costs_change_the_winner_of_a_short_run(void **state)
{
    (void)state;
    start(2, 1);
    lane_at(KR_AS_ASKED, KR_SLOWER)->upload_seconds = 6;
    evidence.build_seconds[KR_SLOWER] = 2;
    lane_at(KR_AS_ASKED, KR_FASTER)->upload_seconds = 1;
    lane_at(KR_AS_ASKED, KR_FASTER)->download_seconds = 1;
    evidence.build_seconds[KR_FASTER] = 47;
    conclude();
    assert_near(share(KR_CAUSE_BUILD), 0, 0);
    assert_near(found.findings[KR_CAUSE_TRANSFER].whole_run_shares[KR_SLOWER], 0.6, 1e-9);
    assert_near(found.findings[KR_CAUSE_BUILD].whole_run_shares[KR_FASTER], 0.94, 1e-9);
    assert_near(found.findings[KR_CAUSE_TRANSFER].crossover_passes, 0, 0);
    assert_near(found.findings[KR_CAUSE_BUILD].crossover_passes, 45, 0);
    assert_near(found.crossover_passes, 41, 0);

    evidence.timed = KR_TIMED_TRANSFERS;
    conclude();
    assert_near(share(KR_CAUSE_TRANSFER), 1, 1e-9);
    assert_false(found.findings[KR_CAUSE_BUILD].was_run);
}

static void a_solver_is_compared_for_each_iteration(void **state)
{
    (void)state;
    start(4e-3, 1e-3);
    plant_both(KR_EQUAL_MATH, 1e-3, 1e-3);
    race.is_iterative = true;
    lane_at(KR_AS_ASKED, KR_SLOWER)->iterations = 200;
    lane_at(KR_AS_ASKED, KR_FASTER)->iterations = 100;
    lane_at(KR_EQUAL_MATH, KR_SLOWER)->iterations = 50;
    lane_at(KR_EQUAL_MATH, KR_FASTER)->iterations = 100;
    conclude();
    assert_near(found.ratio.value, 2, 0.01);
    assert_near(share(KR_CAUSE_MATH), 0, 0.01);
}

static void intervals_hold_the_truth_nineteen_times_in_twenty(void **state)
{
    (void)state;
    const int races = 1000;
    int held = 0;
    int false_causes = 0;
    noise = 0.05;
    for (int i = 0; i < races; i++) {
        start(2e-3, 1e-3);
        plant_both(KR_EQUAL_MATH, pow(2, 0.3) * 1e-3, 1e-3);
        plant_both(KR_BEST_SHAPE, pow(2, 0.3) * 1e-3, 1e-3);
        evidence.shapes[KR_SLOWER] = "group=64";
        conclude();
        const kr_interval *math = &found.findings[KR_CAUSE_MATH].share;
        held += math->low <= 0.7 && 0.7 <= math->high;
        false_causes += found.findings[KR_CAUSE_SHAPE].share.low > 0;
        kr_arena_free(&arena);
    }
    assert_in_range(held, 930, 970);
    assert_in_range(false_causes, 10, 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
        TEST(rounding_is_put_on_math_with_the_flags_to_pass),
        TEST(causes_in_a_row_each_get_their_own_factor),
        TEST(a_small_cause_does_not_lead_the_advice),
        TEST(a_step_that_widens_the_gap_is_no_cause),
        TEST(a_tiny_kernel_is_put_on_launch),
        TEST(launches_that_hide_behind_kernels_are_no_cause),
        TEST(waits_and_chains_count_as_launch),
        TEST(what_the_device_pays_between_kernels_counts_as_launch),
        TEST(speed_follows_the_code_or_the_runtime),
        TEST(a_swap_is_held_against_the_same_shape),
        TEST(memory_counts_only_where_its_roof_binds),
        TEST(what_was_not_measured_is_not_run),
        TEST(a_gap_that_does_not_show_again_is_not_explained),
        TEST(fixed_costs_change_the_winner_of_a_short_run),
        TEST(a_solver_is_compared_for_each_iteration),
        TEST(intervals_hold_the_truth_nineteen_times_in_twenty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
