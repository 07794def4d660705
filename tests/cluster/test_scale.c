/* kernelrace-mpi scale: on the real workloads, and on planted_spread.c for what they never do. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cluster/mpi.h"
#include "results/round_trip.h"

#define QUICKLY "--budget 0.05"

static json_t *point_of(json_t *scaling, int ranks, int growth)
{
    json_t *points = kr_json_at(scaling, "points");
    for (size_t i = 0; i < json_array_size(points); i++) {
        json_t *point = json_array_get(points, i);
        if (kr_json_number(point, "ranks") == ranks && kr_json_number(point, "growth") == growth) {
            return point;
        }
    }
    fail_msg("there is no point of %d ranks and a growth of %d", ranks, growth);
    return NULL;
}

static void assert_all_timed(json_t *scaling, size_t count)
{
    json_t *points = kr_json_at(scaling, "points");
    assert_int_equal(json_array_size(points), count);
    for (size_t i = 0; i < count; i++) {
        json_t *point = json_array_get(points, i);
        json_t *blocks = kr_json_at(point, "blocks");
        assert_string_equal(kr_json_text(point, "status"), "ok");
        assert_true(json_is_true(kr_json_at(point, "rechecked")));
        assert_true(kr_json_number(point, "seconds") > 0);
        assert_true(json_integer_value(json_array_get(blocks, json_array_size(blocks) - 1)) >= 4);
        assert_true(kr_json_number(point, "by_rank/0/compute_seconds") <=
                    1.0001 * kr_json_number(point, "seconds"));
    }
}

static void assert_refused(kr_outcome run, int code, const char *words)
{
    assert_int_equal(run.code, code);
    assert_contains(run.err, words);
    assert_int_equal(kr_test_count_of(run.err, "kernelrace:"), 1);
}

/* Two planted ranks, of which the second has the fault. */
static kr_outcome with_fault(const char *fault, const char *words, int code, json_t **results)
{
    const char *path = kr_test_path("planted.json");
    const kr_test_node nodes[] = {{.ranks = 1, .program = PLANTED_MPI},
                                  {.ranks = 1, .program = PLANTED_MPI, .before = fault},
                                  {0}};
    kr_outcome run =
        kr_test_on_nodes(nodes, "scale %s --api openmp " QUICKLY " --json %s", words, path);
    if (run.code != code) {
        fail_msg("the job ended with %d: %s%s", run.code, run.out, run.err);
    }
    *results = kr_json_load(path);
    kr_test_assert_opens_whole(path);
    return run;
}

static void four_ranks_on_two_nodes_fill_one_first(void **state)
{
    (void)state;
    const char *path = kr_test_path("nodes.json");
    const kr_test_node nodes[] = {
        {"a", .ranks = 1}, {"b", .ranks = 1}, {"a", .ranks = 1}, {"b", .ranks = 1}, {0}};
    kr_outcome run =
        kr_test_on_nodes(nodes, "scale nbody n=301 --api openmp " QUICKLY " --json %s", path);
    assert_int_equal(run.code, 0);
    assert_contains(run.out, "THIS IS A MODEL");
    assert_contains(run.out, "NO NETWORK WAS MEASURED");
    assert_contains(run.out, "Measured between nodes");
    char *table = strdup(run.out);
    assert_string_equal(kr_test_command(KERNELRACE " report %s", path).out, table);
    free(table);
    kr_test_assert_opens_whole(path);

    json_t *results = kr_json_load(path);
    json_t *scaling = kr_json_at(results, "scalings/0");
    assert_all_timed(scaling, 7);
    assert_true(kr_json_number(scaling, "members/1/rank") == 2);
    assert_string_equal(kr_json_text(scaling, "members/2/host"), "b");
    assert_true(kr_json_number(point_of(scaling, 2, 1), "nodes") == 1);
    assert_true(kr_json_number(point_of(scaling, 3, 1), "nodes") == 2);
    assert_string_equal(kr_json_text(point_of(scaling, 4, 1), "size"), "n=301");
    assert_string_equal(kr_json_text(point_of(scaling, 4, 4), "size"), "n=602");
    assert_true(kr_json_number(scaling, "projections/0/nodes") == 4);
}

/* In CI each API must be there; elsewhere those are taken that reach the CPU. */
static void every_lane_of_the_cpu_scales(void **state)
{
    (void)state;
    const char *device = kr_test_on_cpu();
    json_t *machine =
        json_incref(kr_json_parse(kr_test_command(KERNELRACE " devices --json -").out));
    json_t *devices = kr_json_at(machine, "devices");
    json_t *apis = kr_json_at(json_array_get(devices, json_array_size(devices) - 1), "apis");
    kr_text list = {0};
    for (size_t i = 0; i < json_array_size(apis); i++) {
        kr_text_format(&list, "%s%s", i > 0 ? "," : "", json_string_value(json_array_get(apis, i)));
    }
    assert_true(json_array_size(apis) >= (getenv("KERNELRACE_REQUIRE_LANES") ? 4U : 1U));
    kr_outcome run = kr_test_on_ranks(
        2, "scale nbody n=51 --ranks 2 %s --api %s " QUICKLY " --json -", device, list.data);
    assert_int_equal(run.code, 0);
    json_t *results = kr_json_parse(run.out);
    for (size_t i = 0; i < json_array_size(apis); i++) {
        json_t *scaling = json_array_get(kr_json_at(results, "scalings"), i);
        assert_string_equal(kr_json_text(scaling, "api"),
                            json_string_value(json_array_get(apis, i)));
        assert_all_timed(scaling, 2);
    }
    kr_text_free(&list);
    json_decref(machine);
}

static void there_may_be_more_ranks_than_items(void **state)
{
    (void)state;
    kr_outcome run = kr_test_on_ranks(3, "scale nbody n=2 --api openmp " QUICKLY " --json -");
    assert_int_equal(run.code, 0);
    json_t *results = kr_json_parse(run.out);
    assert_all_timed(kr_json_at(results, "scalings/0"), 5);
}

static void a_solvers_memory_falls_with_the_ranks(void **state)
{
    (void)state;
    kr_outcome run =
        kr_test_on_ranks(3, "scale cg grid=19 tolerance=1e-2 --api openmp " QUICKLY " --json -");
    assert_int_equal(run.code, 0);
    json_t *results = kr_json_parse(run.out);
    json_t *scaling = kr_json_at(results, "scalings/0");
    assert_all_timed(scaling, 5);
    assert_true(kr_json_number(point_of(scaling, 3, 1), "by_rank/1/held_bytes") <
                0.6 * kr_json_number(point_of(scaling, 1, 1), "by_rank/0/held_bytes"));
}

static void one_rank_has_a_time_and_no_projection(void **state)
{
    (void)state;
    kr_outcome run = kr_test_on_ranks(1, "scale nbody n=99 --api openmp " QUICKLY);
    assert_int_equal(run.code, 0);
    assert_contains(run.out, "a pass on 1 rank");
    assert_lacks(run.out, "Projection");
}

static void a_sample_is_the_slowest_ranks_and_of_one_iteration(void **state)
{
    (void)state;
    const double slept_seconds = 0.02 / 10;
    json_t *results;
    with_fault("PLANT=slow", "cg", 0, &results);
    json_t *scaling = kr_json_at(results, "scalings/0");
    assert_true(kr_json_number(scaling, "strong/1/seconds") >= slept_seconds);
    assert_true(kr_json_number(scaling, "strong/1/seconds") < 10 * slept_seconds);
    assert_true(kr_json_number(scaling, "strong/1/compute_seconds") >= slept_seconds);

    cpu_set_t usable;
    sched_getaffinity(0, sizeof usable, &usable);
    char *rest;
    long alone = strtol(kr_json_text(point_of(scaling, 1, 1), "size"), NULL, 10);
    long first = strtol(kr_json_text(point_of(scaling, 2, 1), "size"), &rest, 10);
    assert_int_equal(first, alone);
    assert_true(CPU_COUNT(&usable) == 1 || getenv("OMP_NUM_THREADS") ||
                strtol(rest, NULL, 10) != first);
}

static void assert_only_the_pair_lacks_a_figure(json_t *results, size_t count)
{
    assert_int_equal(json_array_size(kr_json_at(results, "scalings")), count);
    for (size_t i = 0; i < count; i++) {
        json_t *scaling = json_array_get(kr_json_at(results, "scalings"), i);
        assert_true(json_is_null(json_object_get(point_of(scaling, 2, 1), "seconds")));
        assert_int_equal(json_array_size(kr_json_at(point_of(scaling, 2, 1), "samples")), 0);
        assert_true(kr_json_number(point_of(scaling, 1, 1), "seconds") > 0);
    }
}

static void a_point_that_does_not_pass_has_no_figure(void **state)
{
    (void)state;
    json_t *results;
    kr_outcome run = with_fault("PLANT=wrong,spoil,fail", "nbody n=1,2,3", 1, &results);
    assert_contains(run.out, "2 ranks: wrong: x[7] is 1");
    assert_contains(run.out, "2 ranks: wrong: after timing, x[7]");
    assert_contains(run.out, "2 ranks: error: rank 1, on ");
    assert_only_the_pair_lacks_a_figure(results, 3);
}

static void a_point_that_does_not_fit_fails_nothing(void **state)
{
    (void)state;
    json_t *results;
    kr_outcome run = with_fault("PLANT=big", "nbody", 0, &results);
    assert_contains(run.out, "2 ranks: unsupported: rank 1, on ");
    assert_only_the_pair_lacks_a_figure(results, 1);
}

static void points_that_fill_the_memory_go_in_turn(void **state)
{
    (void)state;
    const kr_test_node nodes[] = {{.ranks = 2, .program = PLANTED_MPI, .before = "PLANT=full"},
                                  {0}};
    kr_outcome run = kr_test_on_nodes(nodes, "scale nbody --api openmp " QUICKLY " --json -");
    assert_int_equal(run.code, 0);
    json_t *results = kr_json_parse(run.out);
    assert_true(json_is_true(kr_json_at(results, "scalings/0/in_turn")));
    assert_all_timed(kr_json_at(results, "scalings/0"), 2);
}

static void a_rank_that_hangs_ends_the_job(void **state)
{
    (void)state;
    const char *path = kr_test_path("hung.json");
    const kr_test_node nodes[] = {{.ranks = 1, .program = PLANTED_MPI},
                                  {.ranks = 2, .program = PLANTED_MPI, .before = "PLANT=hang"},
                                  {0}};
    assert_refused(
        kr_test_on_nodes(nodes, "scale nbody --api openmp --timeout 3 " QUICKLY " --json %s", path),
        1, "no answer within 3 s (see --timeout) while nbody was timed on 2 ranks");
    json_t *results = kr_json_load(path);
    assert_true(json_is_false(kr_json_at(results, "complete")));
}

static void bad_input_is_said_once_and_leaves_the_results_alone(void **state)
{
    (void)state;
    const char *path = kr_test_write("earlier.json", "earlier");
    assert_refused(kr_test_on_ranks(2, "scale gemm"), 2, "scale takes nbody or cg");
    assert_refused(kr_test_on_ranks(2, "scale nbody --ranks 1,3"), 2,
                   "--ranks: 3 is not from 1 to the 2 that the job has");
    assert_refused(kr_test_on_ranks(2, "scale cg matrix=%s --json %s", path, path), 2,
                   "would replace the input");
    assert_refused(kr_test_on_ranks(2, "scale cg matrix=absent.mtx --api openmp --json %s", path),
                   2, "absent.mtx");
    const char *pipe = kr_test_path("pipe.mtx");
    assert_int_equal(mkfifo(pipe, S_IRWXU), 0);
    assert_refused(kr_test_on_ranks(2, "scale cg matrix=%s", pipe), 2, "and not a stream");
    assert_string_equal(kr_test_command("cat %s", path).out, "earlier");
}

static void a_node_that_lacks_the_api_is_named(void **state)
{
    (void)state;
    const kr_test_node nodes[] = {
        {"a", .ranks = 1}, {"b", .ranks = 1, .before = "OCL_ICD_VENDORS=/nonexistent"}, {0}};
    assert_refused(kr_test_on_nodes(nodes, "scale nbody --api opencl"), 3,
                   getenv("KERNELRACE_REQUIRE_LANES") ? "rank 1, on b: OpenCL cannot be used"
                                                      : "OpenCL cannot be used");
}

/* Listing them would take most of the time of the tests that need only OpenMP. */
static int hide_the_drivers(void **state)
{
    (void)state;
    static const char *const lists[] = {"OCL_ICD_VENDORS", "VK_ICD_FILENAMES",
                                        "__EGL_VENDOR_LIBRARY_FILENAMES"};
    for (size_t i = 0; i < KR_COUNT(lists); i++) {
        setenv(lists[i], "/nonexistent", true);
    }
    return 0;
}

int main(void)
{
    const struct CMUnitTest with_drivers[] = {
        cmocka_unit_test(every_lane_of_the_cpu_scales),
        cmocka_unit_test(a_node_that_lacks_the_api_is_named),
    };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(four_ranks_on_two_nodes_fill_one_first),
        cmocka_unit_test(there_may_be_more_ranks_than_items),
        cmocka_unit_test(a_solvers_memory_falls_with_the_ranks),
        cmocka_unit_test(one_rank_has_a_time_and_no_projection),
        cmocka_unit_test(a_sample_is_the_slowest_ranks_and_of_one_iteration),
        cmocka_unit_test(a_point_that_does_not_pass_has_no_figure),
        cmocka_unit_test(a_point_that_does_not_fit_fails_nothing),
        cmocka_unit_test(points_that_fill_the_memory_go_in_turn),
        cmocka_unit_test(a_rank_that_hangs_ends_the_job),
        cmocka_unit_test(bad_input_is_said_once_and_leaves_the_results_alone),
    };
    int failures = cmocka_run_group_tests(with_drivers, NULL, NULL);
    return failures + cmocka_run_group_tests(tests, hide_the_drivers, NULL);
}
