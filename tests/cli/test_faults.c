/* Planted faults are caught, cost only their own lane, and leave nothing behind. */
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/program.h"
#include "planted/planted.h"

/* The lanes of a race on the CPU, in order. */
enum {
    OPENCL = 1,
    OPENGL,
    VULKAN,
    OPENMP
};

static json_t *race(const char *words, int expected_code)
{
    const char *device = kr_test_on_cpu();
    kr_outcome outcome =
        kr_test_command(PLANTED " run planted %s %s --budget 0.05 --json -", words, device);
    assert_int_equal(outcome.code, expected_code);
    return kr_json_at(kr_json_parse(outcome.out), "races/0");
}

static void assert_lanes(json_t *result, size_t first, size_t last, const char *status,
                         const char *reason)
{
    for (size_t i = first; i <= last; i++) {
        json_t *lane = json_array_get(kr_json_at(result, "lanes"), i);
        if (!kr_test_lane_counts(lane)) {
            continue;
        }
        bool ok = strcmp(status, "ok") == 0;
        assert_string_equal(kr_json_text(lane, "status"), status);
        assert_int_equal(json_is_number(kr_json_at(lane, "seconds")), ok);
        assert_int_equal(json_array_size(kr_json_at(lane, "samples")) > 0, ok);
        assert_int_equal(json_object_size(kr_json_at(lane, "metrics")) > 0, ok);
        if (!ok) {
            assert_contains(kr_json_text(lane, "reason"), reason);
        }
    }
}

static void a_wrong_kernel_is_caught(void **state)
{
    (void)state;
    json_t *result = race("fault=wrong", 1);
    assert_lanes(result, OPENCL, OPENMP, "wrong", "y[999] is 201.001");
    assert_int_equal(json_array_size(kr_json_at(result, "comparisons")), 0);
}

static void a_kernel_that_writes_nothing_is_caught(void **state)
{
    (void)state;
    assert_lanes(race("fault=nothing", 1), OPENCL, OPENMP, "wrong", "y[0] is");
}

static void a_nan_is_caught(void **state)
{
    (void)state;
    assert_lanes(race("fault=nan", 1), OPENCL, OPENMP, "wrong", "nan");
}

static void a_write_past_the_end_is_caught_even_if_it_copies_a_guard(void **state)
{
    (void)state;
    assert_lanes(race("fault=overrun", 1), OPENCL, OPENMP, "wrong",
                 "past the end of buffer 'y', at byte 4000");
}

static void a_lane_that_goes_wrong_while_it_is_timed_loses_its_figure(void **state)
{
    (void)state;
    json_t *result = race("fault=late", 1);
    assert_lanes(result, OPENMP, OPENMP, "wrong", "after timing");
    assert_lanes(result, OPENCL, VULKAN, "ok", NULL);
}

static void a_crash_costs_one_lane(void **state)
{
    (void)state;
    json_t *result = race("fault=crash", 1);
    assert_lanes(result, OPENMP, OPENMP, "crashed",
                 "signal 11 (Segmentation fault) after printing: last words");
    assert_lanes(result, OPENCL, VULKAN, "ok", NULL);
}

static void an_endless_kernel_times_out_or_is_known_to_be_cut(void **state)
{
    (void)state;
    json_t *result = race("fault=endless --timeout 10", 1);
    assert_lanes(result, OPENCL, OPENCL, "timeout", "no answer within 10 s");
    for (size_t i = OPENGL; i <= VULKAN; i++) {
        json_t *lane = json_array_get(kr_json_at(result, "lanes"), i);
        /* Later versions of Mesa may let this loop run. */
        bool cut = strstr(kr_json_text(lane, "driver"), "Mesa 22") ||
                   strcmp(kr_json_text(lane, "status"), "timeout") != 0;
        assert_lanes(result, i, i, cut ? "unsupported" : "timeout",
                     cut ? "silently ends loops" : "no answer");
    }
    assert_lanes(result, OPENMP, OPENMP, "ok", NULL);
}

static void the_race_after_a_fault_gets_a_new_worker(void **state)
{
    (void)state;
    kr_outcome outcome = kr_test_command(
        PLANTED
        " run planted fault=crash,hang,none --api openmp --budget 0.05 --timeout 3 --json -");
    json_t *results = kr_json_parse(outcome.out);
    assert_int_equal(outcome.code, 1);
    assert_string_equal(kr_json_text(results, "races/0/lanes/0/status"), "crashed");
    assert_string_equal(kr_json_text(results, "races/1/lanes/0/status"), "timeout");
    assert_string_equal(kr_json_text(results, "races/2/lanes/0/status"), "ok");
}

static void verify_fails_on_a_fault_and_goes_on(void **state)
{
    (void)state;
    kr_outcome outcome = kr_test_command(PLANTED " verify --api openmp");
    assert_int_equal(outcome.code, 1);
    assert_contains(outcome.out, "2 ok, 1 wrong");
    assert_contains(outcome.out, "[fault=overrun]");
}

static void wait_for_bytes(const char *path)
{
    for (int tries = 0; tries < 6000; tries++) {
        struct stat status;
        if (stat(path, &status) == 0 && status.st_size > 0) {
            return;
        }
        usleep(10000);
    }
    fail_msg("nothing was written to %s", path);
}

static void ctrl_c_keeps_the_races_that_were_finished(void **state)
{
    (void)state;
    const char *path = kr_test_path("interrupted.json");
    pid_t pid = kr_test_start(
        PLANTED " run planted fault=none,hang --api openmp,openmp --budget 0.05 --json %s", path);
    wait_for_bytes(path);
    kill(pid, SIGINT);
    kr_outcome outcome = kr_test_finish(pid);
    assert_int_equal(outcome.code, 128 + SIGINT);
    assert_contains(outcome.out, "GB/s");
    json_t *results = kr_json_load(path);
    assert_int_equal(json_array_size(kr_json_at(results, "races")), 1);
    assert_true(json_is_false(kr_json_at(results, "complete")));
}

static void ctrl_c_in_the_first_race_leaves_a_valid_file(void **state)
{
    (void)state;
    const char *log = kr_test_path("first.log");
    const char *path = kr_test_path("empty.json");
    pid_t pid = kr_test_start(
        "env PLANTED_LOG=%s " PLANTED " run planted fault=hang --api openmp --json %s", log, path);
    wait_for_bytes(log);
    kill(pid, SIGINT);
    assert_int_equal(kr_test_finish(pid).code, 128 + SIGINT);
    assert_int_equal(json_array_size(kr_json_at(kr_json_load(path), "races")), 0);
}

static void workers_die_with_a_parent_that_is_killed(void **state)
{
    (void)state;
    const char *log = kr_test_path("killed.log");
    pid_t pid = kr_test_start(
        "env PLANTED_LOG=%s " PLANTED " run planted fault=hang --api openmp,openmp", log);
    wait_for_bytes(log);
    kill(pid, SIGKILL);
    assert_int_equal(kr_test_finish(pid).code, 128 + SIGKILL);
}

/* OpenMP's library would pin the parent to one core, and every lane would inherit that. */
static void a_users_thread_binding_does_not_cripple_the_lanes(void **state)
{
    (void)state;
    const char *log = kr_test_path("bound.log");
    kr_outcome outcome = kr_test_command("env OMP_PROC_BIND=true PLANTED_LOG=%s " PLANTED
                                         " run planted --api openmp --budget 0.01",
                                         log);
    assert_int_equal(outcome.code, 0);
    cpu_set_t cores;
    kr_file file;
    kr_error error;
    sched_getaffinity(0, sizeof cores, &cores);
    assert_ok(kr_file_read(log, KR_GIB, &file, &error), &error);
    assert_int_equal(((const kr_planted_launch *)file.data)->cores, CPU_COUNT(&cores));
    free(file.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_kernel_is_caught),
        cmocka_unit_test(a_kernel_that_writes_nothing_is_caught),
        cmocka_unit_test(a_nan_is_caught),
        cmocka_unit_test(a_write_past_the_end_is_caught_even_if_it_copies_a_guard),
        cmocka_unit_test(a_lane_that_goes_wrong_while_it_is_timed_loses_its_figure),
        cmocka_unit_test(a_crash_costs_one_lane),
        cmocka_unit_test(an_endless_kernel_times_out_or_is_known_to_be_cut),
        cmocka_unit_test(the_race_after_a_fault_gets_a_new_worker),
        cmocka_unit_test(verify_fails_on_a_fault_and_goes_on),
        cmocka_unit_test(ctrl_c_keeps_the_races_that_were_finished),
        cmocka_unit_test(ctrl_c_in_the_first_race_leaves_a_valid_file),
        cmocka_unit_test(workers_die_with_a_parent_that_is_killed),
        cmocka_unit_test(a_users_thread_binding_does_not_cripple_the_lanes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
