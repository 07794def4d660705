/* kernelrace split, as a user runs it. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/program.h"
#include "results/round_trip.h"

/* One thread for each lane is quick on a busy machine. test_portions has the other drivers. */
#define ONLY_OPENMP KR_TEST_NO_DRIVERS " OMP_NUM_THREADS=1"
#define TWINS "--api openmp,openmp --budget 0.05"
#define SMALL_GEMM "split gemm m=101 n=33 k=17 "

static kr_outcome split(const char *program, const char *words)
{
    return kr_test_command("env " ONLY_OPENMP " %s %s --json %s", program, words,
                           kr_test_path("split.json"));
}

static json_t *last_split(void)
{
    return kr_json_at(kr_json_load(kr_test_path("split.json")), "splits/0");
}

static void a_sweep_is_recorded_and_reported(void **state)
{
    (void)state;
    kr_outcome outcome = split(KERNELRACE, "split mandelbrot n=67 --sweep " TWINS);
    assert_int_equal(outcome.code, 0);
    assert_contains(outcome.out, "the best lane alone");
    assert_contains(outcome.out, "share one device");
    char *table = strdup(outcome.out);
    json_t *record = last_split();
    json_t *deals = kr_json_at(record, "deals");
    size_t predicted_count = 0;
    assert_true(json_array_size(deals) > 5);
    for (size_t i = 0; i < json_array_size(deals); i++) {
        json_t *deal = json_array_get(deals, i);
        assert_true(kr_json_number(deal, "units/0") + kr_json_number(deal, "units/1") == 67);
        assert_true(json_array_size(kr_json_at(deal, "samples")) >= 5);
        predicted_count += json_is_true(kr_json_at(deal, "predicted"));
    }
    assert_int_equal(predicted_count, 1);
    assert_true(kr_json_number(record, "over_best/ratio") > 0);

    const char *path = kr_test_path("split.json");
    kr_test_assert_opens_whole(path);
    outcome = kr_test_command(KERNELRACE " report %s", path);
    assert_string_equal(outcome.out, table);
    assert_string_equal(outcome.err, "");
    free(table);
    assert_int_equal(
        kr_test_command(KERNELRACE " report %s -o %s", path, kr_test_path("page.html")).code, 0);
    outcome = kr_test_command("cat %s", kr_test_path("page.html"));
    assert_contains(outcome.out, "the best lane alone");
    assert_contains(outcome.out, "Time against the share of OpenMP");
    assert_lacks(outcome.out, "Nothing timed");
}

/* Each step needs the positions that the other lanes made in the one before. */
static void many_steps_end_as_on_one_lane(void **state)
{
    (void)state;
    for (int steps = 0; steps <= 5; steps += 5) {
        const char *apart = kr_test_path("apart.csv");
        const char *whole = kr_test_path("whole.csv");
        kr_outcome outcome = kr_test_command("env " ONLY_OPENMP " " KERNELRACE
                                             " split nbody n=101 steps=%d --api openmp " TWINS
                                             " --share 1,67,33 --save %s",
                                             steps, apart);
        assert_int_equal(outcome.code, 0);
        outcome = kr_test_command("env " ONLY_OPENMP " " KERNELRACE
                                  " verify nbody n=101 steps=%d --save %s",
                                  steps, whole);
        assert_int_equal(outcome.code, 0);
        assert_int_equal(kr_test_command("cmp %s %s", apart, whole).code, 0);
    }
}

static void a_forced_share_is_kept(void **state)
{
    (void)state;
    assert_contains(split(KERNELRACE, SMALL_GEMM "--share 100,1 " TWINS).out, "your split");
    assert_true(kr_json_number(last_split(), "deals/0/units/1") == 1);
    const kr_outcome outcome = split(KERNELRACE, SMALL_GEMM "--share 0,1 " TWINS);
    assert_int_equal(outcome.code, 0);
    assert_contains(outcome.out, "--share gives OpenMP #2 all the rows");
}

static void assert_fault(const char *program, const char *status, const char *words)
{
    const kr_outcome outcome = split(program, SMALL_GEMM "--share 94,7 --timeout 1 " TWINS);
    assert_int_equal(outcome.code, 1);
    assert_contains(outcome.out, words);
    assert_contains(outcome.out, "There is no verdict");
    json_t *record = last_split();
    assert_string_equal(kr_json_text(record, "deals/0/status"), status);
    assert_true(json_is_null(kr_json_at(record, "deals/0/seconds")));
    assert_true(json_is_null(kr_json_at(record, "over_alone")));
    assert_string_equal(kr_json_text(record, "race/lanes/0/status"), "ok");
    kr_test_assert_opens_whole(kr_test_path("split.json"));
}

static void a_faulty_part_is_reported_and_gets_no_figure(void **state)
{
    (void)state;
    assert_fault("FAULTY_FROM_ROW=94 FAULT=wrong " FAULTY, "wrong", "With 94 + 7 rows: wrong");
    assert_fault("FAULTY_FROM_ROW=94 FAULT=idle " FAULTY, "wrong", "With 94 + 7 rows: wrong");
    assert_fault("FAULTY_FROM_ROW=94 FAULT=stray " FAULTY, "wrong",
                 "before the start of buffer 'c'");
    assert_fault("FAULTY_FROM_ROW=94 FAULT=crash " FAULTY, "crashed", "OpenMP #2: crashed");
    assert_fault("FAULTY_FROM_ROW=94 FAULT=hang " FAULTY, "timeout", "OpenMP #2: timeout");
}

static void a_lane_that_waits_for_a_hung_one_is_not_blamed_after_a_suspension(void **state)
{
    (void)state;
    char program[KR_MESSAGE_BYTES];
    kr_format(program, sizeof program, "FAULTY_FROM_ROW=94 FAULT=hang FAULT_LEAP=%s " FAULTY,
              kr_test_path("leap"));
    assert_fault(program, "timeout", "OpenMP #2: timeout");
}

static void the_others_go_on_without_a_lane_that_crashed_early(void **state)
{
    (void)state;
    char program[KR_MESSAGE_BYTES];
    kr_format(program, sizeof program, "FAULT=crash FAULT_TICKET=%s " FAULTY,
              kr_test_write("ticket", ""));
    const kr_outcome outcome = split(program, SMALL_GEMM "--api openmp " TWINS);
    assert_int_equal(outcome.code, 1);
    assert_contains(outcome.out, "OpenMP #1: crashed");
    assert_contains(outcome.out, "the best lane alone");
    assert_true(kr_json_number(last_split(), "deals/0/units/0") == 0);
}

static void lanes_that_all_crash_leave_a_record(void **state)
{
    (void)state;
    const kr_outcome outcome = split("FAULT=crash " FAULTY, SMALL_GEMM TWINS);
    assert_int_equal(outcome.code, 1);
    assert_contains(outcome.out, "OpenMP #1: crashed");
    kr_test_assert_opens_whole(kr_test_path("split.json"));
}

static void bad_requests_are_refused(void **state)
{
    (void)state;
    const struct {
        const char *words;
        int code;
        const char *message;
    } cases[] = {
        {"split", 2, "gemm, mandelbrot, nbody"},
        {"split sobel", 2, "'sobel' cannot be split"},
        {"split gemm --share 0,0", 2, "some part must be above 0"},
        {"split gemm --share 2,-1", 2, "each part must be from 0"},
        {"split gemm --share 1,2,3 " TWINS, 2, "each of the 2 lanes, and has 3"},
        {"split gemm m=1 " TWINS, 2, "two rows at least"},
        {"split gemm", 3, "nothing to split between"},
        {"run gemm --sweep", 2, "does not take --sweep"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        const kr_outcome outcome = split(KERNELRACE, cases[i].words);
        assert_contains(outcome.err, cases[i].message);
        assert_int_equal(outcome.code, cases[i].code);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sweep_is_recorded_and_reported),
        cmocka_unit_test(many_steps_end_as_on_one_lane),
        cmocka_unit_test(a_forced_share_is_kept),
        cmocka_unit_test(a_faulty_part_is_reported_and_gets_no_figure),
        cmocka_unit_test(a_lane_that_waits_for_a_hung_one_is_not_blamed_after_a_suspension),
        cmocka_unit_test(the_others_go_on_without_a_lane_that_crashed_early),
        cmocka_unit_test(lanes_that_all_crash_leave_a_record),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
