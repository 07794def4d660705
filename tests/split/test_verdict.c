/* What is said of splits whose times are made up. */
#include <math.h>

#include "base/random.h"
#include "report/split.h"
#include "results/statistics.h"
#include "support/testing.h"

enum {
    UNITS = 1000,
    MOST_DEALS = 32
};

typedef struct {
    kr_arena arena;
    kr_random random;
    kr_device devices[2];
    kr_lane_result lanes[2];
    kr_lane_cost costs[2];
    kr_deal deals[MOST_DEALS];
    kr_split_result split;
} story;

static void begin(story *made, uint64_t seed)
{
    *made = (story){.random = {seed},
                    .devices = {{.id = 0, .name = "card"}, {.id = 1, .name = "processor"}}};
    kr_error error;
    assert_ok(kr_api_find("openmp", &made->lanes[1].lane.api, &error), &error);
    made->lanes[0].lane.device = &made->devices[0];
    made->lanes[1].lane.device = &made->devices[1];
    made->split = (kr_split_result){
        .race = {.workload = "gemm", .lanes = made->lanes, .lane_count = 2},
        .unit_name = "rows",
        .unit_count = UNITS,
        .swept_lane = 1,
        .costs = made->costs,
        .deals = made->deals,
    };
}

static kr_deal *add(story *made, kr_deal_kind kind, uint64_t on_cpu, double seconds, double noise)
{
    kr_deal *deal = &made->deals[made->split.deal_count++];
    *deal = (kr_deal){
        .kind = kind,
        .units = kr_arena_allocate(&made->arena, 2, sizeof(uint64_t)),
        .samples = kr_arena_allocate(&made->arena, KR_LEAST_BLOCKS, sizeof(double)),
        .blocks = kr_arena_allocate(&made->arena, KR_LEAST_BLOCKS, sizeof(size_t)),
        .sample_count = KR_LEAST_BLOCKS,
    };
    deal->units[0] = UNITS - on_cpu;
    deal->units[1] = on_cpu;
    for (size_t i = 0; i < KR_LEAST_BLOCKS; i++) {
        deal->samples[i] = seconds * exp(noise * (2 * kr_random_unit(&made->random) - 1));
        deal->blocks[i] = i;
    }
    deal->seconds = kr_median(deal->samples, KR_LEAST_BLOCKS);
    return deal;
}

static void assert_verdict(double split_seconds, double resident_seconds, double noise,
                           const char *words)
{
    static story made;
    begin(&made, 1);
    add(&made, KR_DEAL_SPLIT, 2, split_seconds, noise);
    add(&made, KR_DEAL_ALONE, 0, 1, noise);
    add(&made, KR_DEAL_RESIDENT, 0, resident_seconds, noise);
    add(&made, KR_DEAL_ALONE, UNITS, 9, noise);
    const kr_split_words said = kr_split_words_of(&made.split, &made.arena);
    assert_string_equal(said.deals.cells.items[said.deals.column_count + 1], "998 (99.8%)");
    assert_contains(said.verdict, words);
    assert_contains(said.verdict, "CUDA, the best lane alone");
    assert_contains(said.remarks.items[0], "If the data can stay on the device, CUDA alone takes");
    kr_arena_free(&made.arena);
}

static void the_verdict_follows_the_interval(void **state)
{
    (void)state;
    assert_verdict(0.8, 0.9, 0, "Worth it: the split is 25% faster");
    assert_verdict(0.8, 0.5, 0, "Worth it only if the data must cross to the device and back");
    assert_verdict(0.8, 0.8, 0, "Worth it only if the data must cross");
    assert_verdict(0.5, 0.5, 0.2, "Worth it if the data must cross");
    assert_verdict(1.2, 0.5, 0, "Not worth it: the split takes 1.20");
    assert_verdict(0.99, 0.5, 0, "which is a tie");
    assert_verdict(0.97, 0.5, 0.2, "Not shown to be worth it");
}

/* The mean logarithm, over seeds, of the prediction's time over the sweep's best and its least. */
static void sweep(double rival_seconds, double *over_best, double *over_least)
{
    enum {
        SEEDS = 100
    };
    static story made;
    *over_best = *over_least = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        begin(&made, kr_mix(seed, 0));
        made.split.is_swept = true;
        add(&made, KR_DEAL_SPLIT, 100, 1, 0.05)->is_predicted = true;
        add(&made, KR_DEAL_RESIDENT, 0, 0.1, 0.05);
        add(&made, KR_DEAL_OTHER, 200, rival_seconds, 0.05);
        while (made.split.deal_count < MOST_DEALS) {
            add(&made, KR_DEAL_OTHER, made.split.deal_count, 1, 0.05);
        }
        const kr_split_findings found = kr_split_findings_of(&made.split);
        *over_best += log(found.over_best.ratio) / SEEDS;
        *over_least += log(found.predicted->seconds / found.least->seconds) / SEEDS;
        kr_arena_free(&made.arena);
    }
}

static void a_sweeps_best_owes_nothing_to_luck(void **state)
{
    (void)state;
    double over_best;
    double over_least;
    sweep(1, &over_best, &over_least);
    assert_near(over_best, 0, 0.006);
    assert_true(over_least > 0.025);
    sweep(1 / 1.15, &over_best, &over_least);
    assert_near(over_best, log(1.15), 0.006);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_verdict_follows_the_interval),
        cmocka_unit_test(a_sweeps_best_owes_nothing_to_luck),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
