/* Several workloads in one command, libraries as lanes, and the roofs. */
#include <string.h>

#include "cli/program.h"

static void a_domain_shares_its_parameters_out(void **state)
{
    (void)state;
    kr_outcome outcome =
        kr_test_command(KERNELRACE " verify sparse grid=3 tolerance=1e-6 --api openmp --json -");
    assert_int_equal(outcome.code, 0);
    json_t *races = kr_json_at(kr_json_parse(outcome.out), "races");
    assert_int_equal(json_array_size(races), 3);
    assert_string_equal(kr_json_text(races, "0/workload"), "spmv");
    assert_int_equal(kr_json_number(races, "0/params/grid"), 3);
    assert_string_equal(kr_json_text(races, "2/domain"), "sparse");
    assert_near(kr_json_number(races, "2/params/tolerance"), 1e-6, 0);
    assert_true(json_is_true(kr_json_at(races, "2/lanes/0/metrics/converged")));
}

static void what_no_workload_of_a_domain_takes_is_refused(void **state)
{
    (void)state;
    kr_outcome outcome = kr_test_command(KERNELRACE " run imaging grid=3");
    assert_int_equal(outcome.code, 2);
    assert_contains(outcome.err, "grid=3: no workload in 'imaging' has that parameter");
    assert_contains(kr_test_command(KERNELRACE " run grahps").err, "did you mean 'graphs'?");
    assert_contains(kr_test_command(KERNELRACE " run all --save c=c.npy").err, "it takes one race");
}

static void a_saved_file_does_not_replace_an_input(void **state)
{
    (void)state;
    const char *path = kr_test_write("picture.pgm", "P2 2 1 255 3 4\n");
    kr_outcome outcome =
        kr_test_command(KERNELRACE " run sobel image=%s --save edges=%s", path, path);
    assert_int_equal(outcome.code, 2);
    assert_contains(outcome.err, "it would replace the input");
}

/* The work is too little to come near a roof, even one that was measured on a busy machine. A roof
 * that a lane passes is left unknown. */
static void a_library_races_beside_our_lane_and_under_the_same_roof(void **state)
{
    (void)state;
    kr_outcome outcome =
        kr_test_command(KERNELRACE " run dense m=7 n=5 k=3 batch=1 channels=2 height=5 --api "
                                   "openmp --libraries --budget 0.01 --json -");
    assert_int_equal(outcome.code, 0);
    json_t *results = kr_json_parse(outcome.out);
    json_t *lanes = kr_json_at(results, "races/0/lanes");
    assert_int_equal(json_array_size(lanes), 2);
    assert_int_equal(json_array_size(kr_json_at(results, "races/1/lanes")), 1);
    assert_true(json_is_null(kr_json_at(lanes, "0/library")));
    assert_string_equal(kr_json_text(lanes, "1/library"), "OpenBLAS");
    if (kr_test_lane_counts(json_array_get(lanes, 1))) {
        assert_string_equal(kr_json_text(lanes, "1/checked"), "reference");
        assert_string_equal(kr_json_text(results, "races/0/comparisons/0/scope"), "program");
    }

    json_t *cpu =
        json_array_get(kr_json_at(results, "devices"), (size_t)kr_json_number(lanes, "0/device"));
    bool by_memory = strcmp(kr_json_text(lanes, "0/roof/bound"), "memory") == 0;
    double of_memory = 4.0 * (7 * 3 + 3 * 5 + 7 * 5) / (1e9 * kr_json_number(cpu, "roof/gbps"));
    double of_arithmetic = 2.0 * 7 * 5 * 3 / (1e12 * kr_json_number(cpu, "roof/float_tflops"));
    assert_int_equal(by_memory, of_memory > of_arithmetic);
    assert_near(kr_json_number(lanes, "0/roof/share") * kr_json_number(lanes, "0/seconds"),
                by_memory ? of_memory : of_arithmetic, 1e-18);
}

static void a_file_alone_gets_the_main_result(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"cg grid=2 --save ", "x saved"},
        {"gemm n=3 --save result=", "c saved"},
        {"dwt2d n=4 --save ", "coefficients saved"},
        {"dwt2d n=4 direction=inverse --save out=", "restored saved"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        kr_outcome outcome = kr_test_command(KERNELRACE " verify %s%s --api openmp", cases[i][0],
                                             kr_test_path("main.npy"));
        assert_int_equal(outcome.code, 0);
        assert_contains(outcome.out, cases[i][1]);
    }
    assert_contains(kr_test_command(KERNELRACE " list sobel").out, "\n  --save edges|image=FILE\n");
}

static void an_overhead_that_an_api_lacks_is_no_failure(void **state)
{
    (void)state;
    assert_int_equal(
        kr_test_command(KERNELRACE " verify launch submission=plain,recorded --api openmp").code,
        0);
    assert_int_equal(
        kr_test_command(KERNELRACE " verify launch submission=recorded --api openmp").code, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_domain_shares_its_parameters_out),
        cmocka_unit_test(what_no_workload_of_a_domain_takes_is_refused),
        cmocka_unit_test(a_saved_file_does_not_replace_an_input),
        cmocka_unit_test(a_library_races_beside_our_lane_and_under_the_same_roof),
        cmocka_unit_test(a_file_alone_gets_the_main_result),
        cmocka_unit_test(an_overhead_that_an_api_lacks_is_no_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
