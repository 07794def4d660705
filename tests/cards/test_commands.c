/* Whole commands on cards that no test has, under validation, so that any finding fails a lane. */
#include <string.h>

#include "cli/program.h"

#define ON(card) "env KERNELRACE_TEST_CARD=" card " "
#define OPENGL_4_3 "MESA_GL_VERSION_OVERRIDE=4.3 MESA_GLSL_VERSION_OVERRIDE=430 "
#define NO_EXTENSIONS                                                                              \
    "MESA_EXTENSION_OVERRIDE='-GL_ARB_buffer_storage -GL_ARB_gpu_shader_int64 "                    \
    "-GL_EXT_memory_object' "

/* Each lane must pass, or be unsupported for one of the reasons, which end in NULL. Gives the
 * number that passed. */
static size_t count_passes(kr_outcome outcome, const char *const *reasons)
{
    size_t passes = 0;
    size_t i;
    json_t *race;
    json_array_foreach(kr_json_at(kr_json_parse(outcome.out), "races"), i, race)
    {
        const char *status = kr_json_text(race, "lanes/0/status");
        if (strcmp(status, "ok") == 0) {
            passes++;
            continue;
        }
        const char *reason = kr_json_text(race, "lanes/0/reason");
        const char *const *known = reasons;
        while (*known && !strstr(reason, *known)) {
            known++;
        }
        if (!*known || strcmp(status, "unsupported") != 0) {
            fail_msg("%s is %s: %s", kr_json_text(race, "workload"), status, reason);
        }
    }
    return passes;
}

static void workloads_are_right_with_groups_of_256(void **state)
{
    (void)state;
    const char *const reasons[] = {NULL};
    kr_outcome outcome = kr_test_command(
        ON("amd") KERNELRACE " verify launch transfer gemm cg scan --api vulkan --json -");
    assert_int_equal(count_passes(outcome, reasons), 30);
}

static void the_least_opengl_is_right_or_says_what_it_lacks(void **state)
{
    (void)state;
    const char *const reasons[] = {"binds 8", "no pinned memory", "no means of recording", NULL};
    kr_outcome outcome =
        kr_test_command(ON("least") OPENGL_4_3 NO_EXTENSIONS KERNELRACE
                        " verify launch transfer spmv cg sobel --api opengl --json -");
    assert_int_equal(count_passes(outcome, reasons), 17);
}

static void the_least_vulkan_is_right_or_says_what_it_lacks(void **state)
{
    (void)state;
    const char *const reasons[] = {"binds 4", "double precision", NULL};
    kr_outcome outcome =
        kr_test_command(ON("least") KERNELRACE " verify conv2d reduce ising --api vulkan --json -");
    assert_int_equal(count_passes(outcome, reasons), 6);
}

/* The port of this one names GLSL 4.50. */
static void opengl_4_3_takes_doubles_as_their_bits(void **state)
{
    (void)state;
    kr_outcome outcome =
        kr_test_command(ON("intel") OPENGL_4_3 KERNELRACE
                        " verify floyd-warshall n=9 precision=double --api opengl --json -");
    assert_int_equal(count_passes(outcome, (const char *[]){NULL}), 1);
}

static void a_warp_is_not_taken_for_a_wave_of_64(void **state)
{
    (void)state;
    const char *path = kr_test_write(
        "warp.cu", "__global__ void shift(int *x)\n{\n"
                   "    x[threadIdx.x] = __shfl_down_sync(~0u, x[threadIdx.x], 1);\n}\n");
    kr_outcome outcome = kr_test_command(
        ON("amd") KERNELRACE " verify %s 'x=i[64]' --global 64 --local 64 --api vulkan --json -",
        path);
    assert_int_equal(count_passes(outcome, (const char *[]){"warp", NULL}), 0);
}

static void assert_lane_fails(const char *fault, const char *api, const char *status,
                              const char *reason)
{
    kr_outcome outcome = kr_test_command("env KERNELRACE_TEST_FAULT=%s " KERNELRACE
                                         " verify stream kernel=copy n=1 --api %s --json -",
                                         fault, api);
    assert_int_equal(outcome.code, 1);
    json_t *races = kr_json_at(kr_json_parse(outcome.out), "races");
    assert_string_equal(kr_json_text(races, "0/lanes/0/status"), status);
    assert_contains(kr_json_text(races, "0/lanes/0/reason"), reason);
}

static void a_finding_fails_the_lane(void **state)
{
    (void)state;
    assert_lane_fails("misuse", "opengl", "error", "from OpenGL's debug output: GL_INVALID_ENUM");
    kr_outcome outcome =
        kr_test_command("env KERNELRACE_TEST_FAULT=misuse KERNELRACE_VALIDATE=0 " KERNELRACE
                        " verify stream kernel=copy n=1 --api opengl");
    assert_int_equal(outcome.code, 0);
}

static void times_under_validation_carry_a_warning(void **state)
{
    (void)state;
    kr_outcome outcome = kr_test_command(
        KERNELRACE " run launch pattern=round-trip --api vulkan --budget 0.1 --json -");
    assert_int_equal(outcome.code, 0);
    assert_contains(kr_json_text(kr_json_parse(outcome.out), "races/0/warnings/0"),
                    "KERNELRACE_VALIDATE");
}

static void openmp_counts_only_the_threads_that_it_may_have(void **state)
{
    (void)state;
    kr_outcome outcome =
        kr_test_command("env OMP_NUM_THREADS=5 OMP_THREAD_LIMIT=3 " KERNELRACE " devices");
    assert_contains(outcome.out, ", 3 threads, ");
}

static void a_crash_names_the_call(void **state)
{
    (void)state;
    assert_lane_fails("crash:vkCmdDispatch", "vulkan", "crashed", "vkCmdDispatch");
    assert_lane_fails("crash:vkQueueSubmit", "vulkan", "crashed", "vkQueueSubmit");
    assert_lane_fails("crash:glCreateShaderProgramv", "opengl", "crashed",
                      "glCreateShaderProgramv");
    assert_lane_fails("crash:glDispatchCompute", "opengl", "crashed", "glDispatchCompute");
}

static void validation_without_its_layers_is_refused(void **state)
{
    (void)state;
    kr_outcome outcome = kr_test_command("env VK_LAYER_PATH=/dev/null " KERNELRACE
                                         " verify stream kernel=copy n=1 --api vulkan");
    assert_int_equal(outcome.code, 1);
    assert_contains(outcome.out, "install vulkan-validationlayers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workloads_are_right_with_groups_of_256),
        cmocka_unit_test(the_least_opengl_is_right_or_says_what_it_lacks),
        cmocka_unit_test(the_least_vulkan_is_right_or_says_what_it_lacks),
        cmocka_unit_test(opengl_4_3_takes_doubles_as_their_bits),
        cmocka_unit_test(a_warp_is_not_taken_for_a_wave_of_64),
        cmocka_unit_test(a_finding_fails_the_lane),
        cmocka_unit_test(times_under_validation_carry_a_warning),
        cmocka_unit_test(openmp_counts_only_the_threads_that_it_may_have),
        cmocka_unit_test(a_crash_names_the_call),
        cmocka_unit_test(validation_without_its_layers_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
