/* Machines that we do not have, as driven/disguises.c makes them. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "faults/driving.h"

#define COPY_JOB "verify tests/faults/jobs/copy.job"

enum {
    LINE_BYTES = 512
};

static void assert_lane(kr_driven run, size_t index, const char *status, const char *reason)
{
    json_t *lane = json_array_get(kr_json_at(run.results, "races/0/lanes"), index);
    assert_contains(kr_json_text(lane, "reason"), reason);
    assert_string_equal(kr_json_text(lane, "status"), status);
}

static kr_driven simulate(const char *machine, const char *arguments)
{
    char variables[LINE_BYTES];
    kr_format(variables, sizeof variables, "KR_DISGUISE=%s", machine);
    return kr_drive_simulated(variables, arguments);
}

static kr_driven on_pocl(const char *machine, const char *arguments)
{
    char variables[LINE_BYTES];
    kr_format(variables, sizeof variables, "KR_DISGUISE=%s", machine);
    kr_driven run = kr_drive_opencl(variables, arguments);
    if (!getenv("KERNELRACE_REQUIRE_LANES") &&
        strcmp(kr_json_text(run.results, "races/0/lanes/0/status"), "unavailable") == 0) {
        skip();
    }
    return run;
}

static void an_empty_or_unusable_reply_costs_only_its_own_lane(void **state)
{
    (void)state;
    static const struct {
        const char *machine;
        const char *reasons[2]; /* of CUDA and OpenCL; NULL for one that runs */
    } cases[] = {
        {"no-platforms", {NULL, "no OpenCL platform is installed"}},
        {"no-devices", {"no device was found", "no device was found"}},
        {"no-limits",
         {"cuDeviceGetAttribute gave 0 for a limit",
          "clGetDeviceInfo gave 0 for the device's largest group"}},
        {"misaligned", {NULL, "its sub-buffers must be aligned to 65,536 bytes"}},
        {"cuda-10.2", {"libcuda.so.1 is too old", NULL}},
        {"cuda-12.2-nvrtc-13.0",
         {"NVRTC 13.0 cannot build for an sm_75 card on a CUDA 12.2 driver", NULL}},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        kr_driven run = simulate(cases[i].machine, COPY_JOB " --api cuda,opencl");
        assert_int_equal(run.outcome.code, 3);
        for (size_t lane = 0; lane < 2; lane++) {
            const char *reason = cases[i].reasons[lane];
            assert_lane(run, lane, reason ? "unavailable" : "ok", reason ? reason : "");
        }
    }
}

static void a_dead_card_hides_no_other(void **state)
{
    (void)state;
    kr_driven run = simulate("dead-card", COPY_JOB);
    assert_int_equal(run.outcome.code, 0);
    assert_lane(run, 0, "ok", "");
    assert_lane(run, 1, "ok", "");
    assert_contains(kr_json_text(run.results, "devices/1/drivers/0/problem"), "cuDeviceGet gave");
}

static void an_old_cuda_does_all_but_record(void **state)
{
    (void)state;
    kr_driven run = simulate("cuda-11.0", COPY_JOB " --api cuda,opencl");
    assert_int_equal(run.outcome.code, 0);
    assert_contains(run.outcome.out, "the driver compiled its PTX");
    run = simulate("cuda-11.0", "verify launch submission=recorded launches=4 --api cuda");
    assert_lane(run, 0, "unsupported", "recording needs a driver of CUDA 11.4");
    run = simulate("cuda-12.2-nvrtc-12.8", COPY_JOB " --api cuda,opencl");
    assert_int_equal(run.outcome.code, 0);
    assert_lacks(run.outcome.out, "the driver compiled its PTX");
}

static void what_a_card_lacks_is_unsupported_with_the_reason(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"amd", "verify reduce n=251 group=512", "past the limit of 256"},
        {"old-amd", "verify reduce n=251 group=512", "cannot take groups of 512 items"},
        {"old-amd",
         "verify examples/reduce.cl -DSINGLE n=64 'in=rand[n]' 'out=zero[1]' "
         "'scratch=local[10000]' --groups 1 --local 64",
         "of local memory, and there are 32,768"},
        {"intel", "verify spmv grid=3", "the device has no double precision"},
        {"intel", "verify stream n=32Mi", "the driver's largest buffer is 134,217,728"},
        {"intel", "verify launch submission=recorded launches=4", "no cl_khr_command_buffer"},
        {"bare", "verify tests/faults/jobs/image.job", "the device has no images"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        kr_driven run = on_pocl(cases[i][0], cases[i][1]);
        assert_lane(run, 0, "unsupported", cases[i][2]);
        assert_int_equal(run.outcome.code, 3);
    }
}

static void a_device_with_no_name_and_a_wrapping_timer_gives_no_false_figure(void **state)
{
    (void)state;
    kr_driven run = simulate(
        "bare",
        "run tests/faults/jobs/copy.job --api opencl --budget 0.01 --device all --local 64");
    assert_int_equal(run.outcome.code, 0);
    assert_contains(run.outcome.out, "unnamed device");
    assert_near(kr_json_number(run.results, "races/0/lanes/0/seconds"), 4 * 1.3e-3, 1e-4);
    assert_true(json_is_null(kr_json_at(run.results, "races/0/lanes/0/device_seconds")));
}

static void the_workloads_are_right_or_unsupported(void **state)
{
    const char *machine = *state;
    kr_driven run = on_pocl(machine, kr_test_is_whole() ? "verify" : "verify sobel n=31");
    json_t *races = kr_json_at(run.results, "races");
    size_t passes = 0;
    for (size_t i = 0; i < json_array_size(races); i++) {
        json_t *lane = kr_json_at(json_array_get(races, i), "lanes/0");
        if (strcmp(kr_json_text(lane, "status"), "ok") == 0) {
            passes++;
        } else {
            assert_string_equal(kr_json_text(lane, "status"), "unsupported");
            print_message("%s: %s\n", kr_json_text(json_array_get(races, i), "workload"),
                          kr_json_text(lane, "reason"));
        }
    }
    assert_true(passes > json_array_size(races) / 2);
}

#define ON(machine)                                                                                \
    {                                                                                              \
        "the_workloads_are_right_or_unsupported on " machine,                                      \
            the_workloads_are_right_or_unsupported, .initial_state = (machine)                     \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_or_unusable_reply_costs_only_its_own_lane),
        cmocka_unit_test(a_dead_card_hides_no_other),
        cmocka_unit_test(an_old_cuda_does_all_but_record),
        cmocka_unit_test(what_a_card_lacks_is_unsupported_with_the_reason),
        cmocka_unit_test(a_device_with_no_name_and_a_wrapping_timer_gives_no_false_figure),
        ON("amd"),
        ON("old-amd"),
        ON("intel"),
        ON("bare"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
