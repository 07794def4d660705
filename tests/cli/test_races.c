/* The real workloads, on the lanes of the CPU. */
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/program.h"
#include "formats/table.h"

/* OpenMP transfers and builds nothing, and not every API can record. */
static bool may_be_unsupported(json_t *race, json_t *lane)
{
    const char *api = kr_json_text(lane, "api");
    if (strcmp(kr_json_text(lane, "submission"), "recorded") == 0) {
        return strcmp(api, "vulkan") != 0 && strcmp(api, "cuda") != 0;
    }
    const char *workload = kr_json_text(race, "workload");
    return strcmp(api, "openmp") == 0 &&
           (strcmp(workload, "transfer") == 0 || strcmp(workload, "build") == 0);
}

static void verify_passes_on_every_lane(void **state)
{
    (void)state;
    kr_outcome outcome = kr_test_command(KERNELRACE " verify --json -");
    assert_int_equal(outcome.code, 0);
    json_t *races = kr_json_at(kr_json_parse(outcome.out), "races");
    assert_true(json_array_size(races) >= 20);
    for (size_t i = 0; i < json_array_size(races); i++) {
        json_t *lanes = kr_json_at(json_array_get(races, i), "lanes");
        for (size_t j = 0; j < json_array_size(lanes); j++) {
            json_t *lane = json_array_get(lanes, j);
            bool is_excused = strcmp(kr_json_text(lane, "status"), "unsupported") == 0 &&
                              may_be_unsupported(json_array_get(races, i), lane);
            if (kr_test_lane_counts(lane) && !is_excused) {
                assert_string_equal(kr_json_text(lane, "status"), "ok");
                assert_string_equal(kr_json_text(lane, "checked"), "reference");
                assert_true(json_is_null(kr_json_at(lane, "seconds")));
            }
        }
    }
}

static void assert_has_fields(json_t *object, const char *const *names)
{
    for (; *names; names++) {
        kr_json_at(object, *names);
    }
}

/* Scripts depend on these names: none may go. */
static void assert_contract(json_t *results)
{
    assert_int_equal(kr_json_number(results, "schema"), 1);
    assert_has_fields(results,
                      (const char *[]){"tool/version", "tool/command/0", "host/name",
                                       "devices/0/id", "devices/0/name", "devices/0/kind",
                                       "devices/0/apis/0", "complete", "summaries/0/races", NULL});
    assert_has_fields(kr_json_at(results, "races/0"),
                      (const char *[]){"workload", "params", "mode", "math", "seed", "flops",
                                       "bytes", "notes", NULL});
    assert_has_fields(kr_json_at(results, "races/0/lanes/0"), (const char *[]){"api",
                                                                               "device",
                                                                               "driver",
                                                                               "library",
                                                                               "status",
                                                                               "reason",
                                                                               "checked",
                                                                               "error",
                                                                               "seconds",
                                                                               "device_seconds",
                                                                               "build_seconds",
                                                                               "upload_seconds",
                                                                               "download_seconds",
                                                                               "samples",
                                                                               "blocks",
                                                                               "submission",
                                                                               "config",
                                                                               "metrics",
                                                                               "notes",
                                                                               NULL});
    assert_has_fields(
        kr_json_at(results, "races/0/comparisons/0"),
        (const char *[]){"a", "b", "matched", "ratio", "low", "high", "verdict", NULL});
}

static void a_sweep_gives_one_table_a_verdict_and_a_results_file(void **state)
{
    (void)state;
    const char *device = kr_test_on_cpu();
    const char *path = kr_test_path("sweep.json");
    kr_outcome outcome = kr_test_command(
        KERNELRACE " run nbody n=300,1k %s --budget 0.1 --seed 7 --json %s", device, path);
    assert_int_equal(outcome.code, 0);
    assert_contains(outcome.out, "\n1,000 ");
    assert_contains(outcome.out, "Verdict, as the mean over 2 sizes");
    assert_contains(outcome.out, "say nothing about GPUs");
    assert_lacks(outcome.out, "\033");
    assert_lacks(outcome.err, "\r");
    /* A column is as wide as its figures. */
    assert_contains(kr_test_command("tr -s ' ' <%s", kr_test_write("table", outcome.out)).out,
                    " n fps TFLOP/s");

    json_t *results = kr_json_load(path);
    assert_contract(results);
    json_t *race = kr_json_at(results, "races/1");
    assert_int_equal(kr_json_number(race, "params/n"), 1000);
    assert_int_equal(kr_json_number(race, "seed"), 7);
    assert_int_equal(kr_json_number(race, "flops"), 20000000);
    json_t *lane = kr_json_at(race, "lanes/4");
    assert_near(kr_json_number(lane, "metrics/fps") * kr_json_number(lane, "seconds"), 1, 1e-12);
    assert_near(kr_json_number(lane, "metrics/tflops") * kr_json_number(lane, "seconds"), 2e-5,
                1e-17);
    assert_int_equal(json_array_size(kr_json_at(lane, "samples")),
                     json_array_size(kr_json_at(lane, "blocks")));
}

static void glsl_is_not_matched_under_precise_math(void **state)
{
    (void)state;
    const char *device = kr_test_on_cpu();
    kr_outcome outcome = kr_test_command(
        KERNELRACE
        " run nbody n=100 %s --api opencl,opencl,vulkan --math precise --budget 0.01 --json -",
        device);
    assert_int_equal(outcome.code, 0);
    json_t *pairs = kr_json_at(kr_json_parse(outcome.out), "races/0/comparisons");
    assert_true(json_is_true(kr_json_at(pairs, "0/matched")));
    assert_true(json_is_false(kr_json_at(pairs, "1/matched")));
}

static void a_size_that_fits_nowhere_is_refused_with_the_bytes(void **state)
{
    (void)state;
    const char *device = kr_test_on_cpu();
    kr_outcome outcome = kr_test_command(KERNELRACE " run stream n=40Mi %s --api opengl", device);
    assert_int_equal(outcome.code, 3);
    assert_contains(outcome.out, "unsupported: buffer 'a' needs 167,780,352 bytes");
    assert_contains(outcome.out, "134,217,728 bytes");
}

/* Two equal masses circle their centre: after a quarter of a period they have turned a right angle.
 * An odd number of steps ends in the other of the two position buffers. */
static void saving_gives_the_state_after_the_steps(void **state)
{
    (void)state;
    static const kr_column columns[] = {{.name = "x"},   {.name = "y"},  {.name = "z"},
                                        {.name = "vx"},  {.name = "vy"}, {.name = "vz"},
                                        {.name = "mass"}};
    static const double expected[] = {0, 1, 0, -0.5, 0, 0, 1, 0, -1, 0, 0.5, 0, 0, 1};
    static const char *const apis[] = {"opencl", "opengl", "vulkan", "openmp"};
    const char *device = kr_test_on_cpu();
    const char *bodies = kr_test_write(
        "pair.csv", "x;y;z;vx;vy;vz;mass\r\n1;0;0;0;0,5;0;1\r\n-1;0;0;0;-0,5;0;1\r\n");
    for (size_t i = 0; i < KR_COUNT(apis); i++) {
        const char *saved = kr_test_path(i % 2 ? "end.npy" : "end.csv");
        kr_outcome outcome = kr_test_command(
            KERNELRACE " run nbody bodies=%s steps=1001 dt=%.17g softening=0 precision=double "
                       "%s --api %s --budget 0.01 --save bodies=%s",
            bodies, M_PI / 1001, device, apis[i], saved);
        assert_int_equal(outcome.code, 0);
        kr_table table;
        kr_error error;
        assert_ok(kr_table_read(saved, columns, KR_COUNT(columns), &table, &error), &error);
        assert_int_equal(table.row_count, 2);
        for (size_t j = 0; j < KR_COUNT(expected); j++) {
            assert_near(table.values[j], expected[j], 5e-6);
        }
        kr_table_free(&table);
    }
}

/* Wide enough for the whole line of the progress bar. */
static int open_terminal(void)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_int_equal(unlockpt(terminal), 0);
    assert_int_equal(ioctl(terminal, TIOCSWINSZ, &(struct winsize){.ws_col = 500}), 0);
    return terminal;
}

static void read_until(int terminal, const char *words)
{
    kr_text shown = {0};
    for (char next; !strstr(kr_text_string(&shown), words) && read(terminal, &next, 1) == 1;) {
        kr_text_repeat(&shown, next, 1);
    }
    assert_contains(kr_text_string(&shown), words);
    kr_text_free(&shown);
}

/* Only a terminal is told when the saving begins. */
static void an_interruption_while_saving_keeps_the_race(void **state)
{
    (void)state;
    const char *saved = kr_test_path("never.csv");
    int terminal = open_terminal();
    pid_t pid = kr_test_start(
        "env TERM=vt100 " KERNELRACE
        " run nbody n=64 steps=1G --api openmp --budget 0.01 --save bodies=%s --json - 2>%s",
        saved, ptsname(terminal));
    read_until(terminal, "running the steps to save");
    kill(pid, SIGTERM);
    read_until(terminal, "interrupted before anything was saved");
    kr_outcome outcome = kr_test_finish(pid);
    close(terminal);
    assert_int_equal(outcome.code, 128 + SIGTERM);
    assert_string_equal(kr_json_text(kr_json_parse(outcome.out), "races/0/lanes/0/status"), "ok");
    assert_int_not_equal(access(saved, F_OK), 0);
}

static void the_quick_suite_races_every_domain_and_ends_in_a_verdict(void **state)
{
    (void)state;
    const char *device = kr_test_on_cpu();
    kr_outcome outcome = kr_test_command(KERNELRACE " %s --api opencl,openmp --budget 0.1", device);
    assert_int_equal(outcome.code, 0);
    assert_contains(outcome.out, "\nnbody n=4096 ");
    assert_contains(strstr(outcome.out, "GB/s"), "as the mean over 8 workloads (overheads apart)");
    assert_contains(outcome.out, "Advice: These times are from the CPU alone");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verify_passes_on_every_lane),
        cmocka_unit_test(a_sweep_gives_one_table_a_verdict_and_a_results_file),
        cmocka_unit_test(glsl_is_not_matched_under_precise_math),
        cmocka_unit_test(a_size_that_fits_nowhere_is_refused_with_the_bytes),
        cmocka_unit_test(saving_gives_the_state_after_the_steps),
        cmocka_unit_test(an_interruption_while_saving_keeps_the_race),
        cmocka_unit_test(the_quick_suite_races_every_domain_and_ends_in_a_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
