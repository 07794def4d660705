/* Vulkan and OpenGL on cards that no test has, under validation. */
#include <string.h>
#include <volk.h>

#include "backend/backend.h"
#include "backend/cuda/driver.h"
#include "backend/inspection.h"
#include "base/clock.h"
#include "cards/double.h"
#include "race/worker/passes.h"
#include "support/lanes.h"
#ifdef KR_HAVE_OPENCL
#include "backend/opencl/loader.h"
#endif

enum {
    LAUNCHES = 200,
    COUNTER_BYTES = 1 << 16 /* more than the double's first heap holds */
};

static const char text[] =
    "__kernel void count(__global uint *counter) { counter[0]++; }\n"
    "__kernel void pass(__global const uint *a, __global uint *b) { *b = *a; }\n"
    "__kernel void next(__global uint *b, __global const uint *restrict a) {\n"
    "    int i = *b;\n"
    "    *b = i ? (a + i)[-i] + 1 : 0;\n"
    "}";
static const kr_source source = {.path = "count.cl", .text = text, .size_bytes = sizeof text - 1};
static const char *const apis[] = {"vulkan", "opengl"};

static kr_adapters adapters;
static kr_test_lane lane;
static kr_notes notes;
static kr_error error;
static kr_command command = {.argument_count = 1};
static double launch_seconds;

/* In the place of the product's clock: only launches take time. */
double kr_clock_seconds(void)
{
    return (double)kr_double.launches * launch_seconds;
}

static kr_adapter *find(const char *api_name, const char *card, const char *fault)
{
    size_t api;
    kr_double_become(card, fault);
    assert_ok(kr_api_find(api_name, &api, &error), &error);
    assert_ok(kr_api_enumerate(api, &(kr_visibility){0}, &adapters, &error), &error);
    lane.adapter = &adapters.items[0];
    return &adapters.items[0];
}

static kr_status start_on(const kr_adapter *adapter)
{
    static const uint32_t zeros[COUNTER_BYTES / sizeof(uint32_t)];
    const kr_kernel_request request = {.source = &source, .name = "count"};
    notes.count = 0;
    KR_TRY(kr_context_open(adapter, &(kr_setup){0}, &lane.context, &notes, &error));
    KR_TRY(kr_kernel_build(lane.context, &request, &command.kernel, &(kr_build_report){0}, &error));
    command.arguments[0].buffer = kr_test_buffer(&lane, zeros, sizeof zeros);
    return KR_OK;
}

static void start(const char *api, const char *card, const char *fault)
{
    assert_ok(start_on(find(api, card, fault)), &error);
}

static void end(void)
{
    kr_buffer_free(command.arguments[0].buffer);
    kr_kernel_free(command.kernel);
    kr_context_close(lane.context);
    command = (kr_command){.argument_count = 1};
    assert_ok(kr_context_review(NULL, KR_OK, &error), &error);
}

static kr_status run(uint64_t launches, double *device_seconds)
{
    kr_batch *batch;
    KR_TRY(kr_batch_prepare(lane.context, &command, 1, &batch, &error));
    kr_status status = kr_batch_run(batch, launches, device_seconds, &error);
    kr_batch_free(batch);
    return kr_context_review(lane.context, status, &error);
}

static uint32_t counted(void)
{
    uint32_t count;
    assert_ok(kr_buffer_read_part(command.arguments[0].buffer, 0, &count, sizeof count, &error),
              &error);
    return count;
}

static bool is_noted(const char *part)
{
    bool found = false;
    for (size_t i = 0; i < notes.count; i++) {
        found |= strstr(notes.items[i], part) != NULL;
    }
    return found;
}

static void a_timer_is_read_by_its_period_and_across_a_wrap(void **state)
{
    (void)state;
    static const struct {
        const char *api;
        const char *card;
        double tick_seconds;
    } cases[] = {{"vulkan", "intel", 83.3e-9},
                 {"vulkan", "amd", 40e-9},
                 {"vulkan", "least", 0},
                 {"opengl", "intel", 1e-9},
                 {"opengl", "least", 0}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        double seconds = -1;
        start(cases[i].api, cases[i].card, "");
        assert_ok(run(1, &seconds), &error);
        assert_near(seconds, KR_DOUBLE_TICKS * cases[i].tick_seconds, 1e-10);
        end();
    }
}

static void a_timer_that_cannot_be_trusted_gives_no_time(void **state)
{
    (void)state;
    const kr_timer least = {30, 1e-9}; /* of OpenGL's: it goes round in 1.07 s */
    assert_near(kr_timer_span(&least, 100, 600, 0.001), 500e-9, 1e-15);
    assert_near(kr_timer_span(&least, 100, 600, 1.1), 0, 0);
    assert_near(kr_timer_span(&least, 600, 599, 0.001), 0, 0);
    assert_near(kr_timer_span(&(kr_timer){64, 1e-9}, 600, 599, 0.001), 0, 0);
}

/* Runs a long pass twice, and leaves the double's counts as the second run made them. */
static void run_passes(const char *api, const char *fault, double seconds_each)
{
    static kr_plan plan;
    plan = (kr_plan){0};
    const kr_plan_argument counter =
        kr_pass_buffer(kr_plan_buffer_add(&plan, "counter", COUNTER_BYTES, 0));
    uint32_t loop = kr_plan_loop_begin(&plan, KR_STEP_REPEAT, LAUNCHES, 0);
    kr_plan_launch(&plan, kr_plan_kernel_add(&plan, "count", 1), 1, &counter, 1);
    kr_plan_loop_end(&plan, loop);

    start(api, "amd", fault);
    launch_seconds = seconds_each;
    kr_passes passes = {lane.context, &plan, &command.kernel,
                        .buffers = &command.arguments[0].buffer};
    assert_ok(kr_passes_prepare(&passes, &error), &error);
    for (int turn = 0; turn < 2; turn++) {
        kr_double.submissions = kr_double.longest_submission = 0;
        kr_status status = kr_passes_run(&passes, 1, false, &(kr_tally){0}, &error);
        assert_ok(kr_context_review(lane.context, status, &error), &error);
    }
    assert_int_equal(counted(), 2 * LAUNCHES);
    kr_passes_free(&passes);
    end();
}

static void slow_launches_are_submitted_a_quarter_of_a_second_at_a_time(void **state)
{
    (void)state;
    for (size_t i = 0; i < KR_COUNT(apis); i++) {
        run_passes(apis[i], "watchdog", 1.0 / 64);
        assert_int_equal(kr_double.longest_submission, 16);
        run_passes(apis[i], "watchdog", 0.5);
        assert_int_equal(kr_double.longest_submission, 1);
    }
}

static void quick_launches_get_no_more_submissions_for_it(void **state)
{
    (void)state;
    run_passes("vulkan", "", 1e-5);
    assert_int_equal(kr_double.submissions, 4); /* 8, 24, 72 and the rest */
    run_passes("opengl", "", 1e-5);
    assert_int_equal(kr_double.submissions, 5); /* 4, 12, 36, 108 and the rest */
}

static void a_reset_is_a_failure_that_says_what_to_do(void **state)
{
    (void)state;
    static const char *const calls[] = {"VK_ERROR_DEVICE_LOST", "glGetGraphicsResetStatus"};
    for (size_t i = 0; i < KR_COUNT(apis); i++) {
        start(apis[i], "amd", "watchdog");
        assert_ok(run(KR_DOUBLE_PATIENCE, NULL), &error);
        assert_int_equal(run(LAUNCHES, NULL), KR_FAILED);
        assert_contains(error.message, calls[i]);
        assert_contains(error.message, "watchdog");
        assert_contains(error.message, "give a smaller size");
        end();
    }
}

static CUresult name_no_error(CUresult result, const char **name)
{
    *name = NULL;
    return result;
}

static void cuda_and_opencl_say_the_same_of_theirs(void **state)
{
    (void)state;
    kr_cuda.cuGetErrorName = name_no_error;
    assert_int_equal(kr_cuda_check(KR_CU_ERROR_LAUNCH_TIMEOUT, "cuStreamSynchronize", &error),
                     KR_FAILED);
    assert_contains(error.message, "watchdog");
    assert_int_equal(kr_cuda_check(1, "cuStreamSynchronize", &error), KR_FAILED);
    assert_lacks(error.message, "watchdog");
#ifdef KR_HAVE_OPENCL
    assert_int_equal(kr_opencl_check(CL_OUT_OF_RESOURCES, "clFinish", &error), KR_FAILED);
    assert_contains(error.message, "watchdog");
    assert_int_equal(kr_opencl_check(CL_OUT_OF_RESOURCES, "clCreateBuffer", &error), KR_FAILED);
    assert_lacks(error.message, "watchdog");
#endif
}

static void leave_barrier_out(VkCommandBuffer commands, ...)
{
    (void)commands;
}

static void validation_finds_a_missing_barrier(void **state)
{
    (void)state;
    start("vulkan", "amd", "");
    assert_true(is_noted("its times are not the API's own"));
    const kr_kernel_request request = {.source = &source, .name = "pass"};
    kr_command both[] = {command, {.argument_count = 2}};
    assert_ok(
        kr_kernel_build(lane.context, &request, &both[1].kernel, &(kr_build_report){0}, &error),
        &error);
    both[1].arguments[0] = command.arguments[0];
    both[1].arguments[1].buffer = kr_test_buffer(&lane, NULL, sizeof(uint32_t));
    kr_test_run(&lane, both, 2);
    assert_ok(kr_context_review(lane.context, KR_OK, &error), &error);

    vkCmdPipelineBarrier = (PFN_vkCmdPipelineBarrier)(PFN_vkVoidFunction)leave_barrier_out;
    kr_test_run(&lane, both, 2);
    assert_int_equal(kr_context_review(lane.context, KR_OK, &error), KR_FAILED);
    assert_contains(error.message, "READ_AFTER_WRITE");
    kr_buffer_free(both[1].arguments[1].buffer);
    kr_kernel_free(both[1].kernel);
    end();
}

static void what_a_failed_call_leaves_in_a_handle_is_not_destroyed(void **state)
{
    (void)state;
    static const char *const faults[] = {
        "fail:vkCreateCommandPool",    "fail:vkCreateFence",
        "fail:vkCreateQueryPool",      "fail:vkCreateBuffer",
        "fail:vkCreatePipelineLayout", "fail:vkCreateDescriptorSetLayout",
        "fail:vkCreateDescriptorPool",
    };
    for (size_t i = 0; i < KR_COUNT(faults); i++) {
        kr_status status = start_on(find("vulkan", "amd", faults[i]));
        assert_int_equal(status == KR_OK ? run(1, NULL) : status, KR_FAILED);
        assert_contains(error.message, faults[i] + strlen("fail:"));
        end();
    }
}

static void a_shader_that_needs_what_is_lacking_is_unsupported(void **state)
{
    (void)state;
    static const struct {
        const char *api;
        const char *extension;
        const char *value;
        const char *reason;
    } cases[] = {
        {"vulkan", "GL_KHR_shader_subgroup_arithmetic", "subgroupAdd(x)", "subgroup operations"},
        {"vulkan", "GL_ARB_gpu_shader_int64", "uint(uint64_t(x) * x >> 32)", "64-bit integers"},
        {"vulkan", "GL_KHR_shader_subgroup_basic", "uint(sqrt(double(x)))", "double precision"},
        {"opengl", "GL_NV_shader_atomic_float64", "x", "GL_NV_shader_atomic_float64"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        char port[400];
        kr_format(port, sizeof port,
                  "#version 450\n#extension %s : require\nlayout(local_size_x = 1) in;\n"
                  "layout(std430, binding = 0) buffer b { uint x; };\nvoid main() { x = %s; }\n",
                  cases[i].extension, cases[i].value);
        const kr_kernel_request request = {
            .source = &source, .name = "count", .written_port = port};
        kr_kernel *kernel;
        start(cases[i].api, "least", "");
        assert_int_equal(
            kr_kernel_build(lane.context, &request, &kernel, &(kr_build_report){0}, &error),
            KR_UNSUPPORTED);
        assert_contains(error.message, cases[i].reason);
        end();
    }
}

static void memory_that_slows_reading_is_noted(void **state)
{
    (void)state;
    start("vulkan", "least", "");
    assert_true(is_noted("no coherent memory that the host caches"));
    end();
    start("vulkan", "amd", "");
    assert_false(is_noted("no coherent memory"));
    end();
}

static void vulkan_binds_buffers_only_when_they_change(void **state)
{
    (void)state;
    start("vulkan", "nvidia", "");
    kr_command steps[] = {command, command, command, command};
    kr_buffer *other = kr_test_buffer(&lane, &(uint32_t){0}, sizeof(uint32_t));
    steps[2].arguments[0].buffer = other;
    kr_double.sets_bound = 0;
    kr_test_run(&lane, steps, KR_COUNT(steps));
    assert_int_equal(kr_double.sets_bound, 3);
    assert_int_equal(counted(), 3);
    kr_buffer_free(other);
    end();
}

static void opengl_imports_memory_only_from_its_own_driver(void **state)
{
    (void)state;
    for (int differ = 0; differ < 2; differ++) {
        kr_adapter *adapter = find("opengl", "amd", differ ? "two-drivers" : "");
        adapter->vendor = KR_VENDOR_NVIDIA;
        assert_ok(start_on(adapter), &error);
        assert_int_equal(is_noted("imported from Vulkan"), !differ);
        assert_ok(run(3, NULL), &error);
        assert_int_equal(counted(), 3);
        end();
    }
}

/* Counts from 10 along three buffers, the last step twice, and leaves the build's notes. */
static void count_along(const char *fault, bool is_stock, const char *written_port)
{
    const kr_adapter *adapter = find("opengl", "nvidia", fault);
    const kr_setup setup = {.has_stock_buffers = is_stock};
    const kr_kernel_request request = {
        .source = &source, .name = "next", .written_port = written_port};
    kr_build_report report = {0};
    assert_ok(kr_context_open(adapter, &setup, &lane.context, &notes, &error), &error);
    assert_ok(kr_kernel_build(lane.context, &request, &command.kernel, &report, &error), &error);
    notes = report.notes;
    kr_buffer *buffers[3];
    for (size_t i = 0; i < KR_COUNT(buffers); i++) {
        buffers[i] = kr_test_buffer(&lane, &(uint32_t){10}, sizeof(uint32_t));
    }
    kr_command steps[3];
    for (size_t i = 0; i < KR_COUNT(steps); i++) {
        steps[i] = (kr_command){.kernel = command.kernel, .argument_count = 2};
        steps[i].arguments[0].buffer = buffers[1 + (i > 0)];
        steps[i].arguments[1].buffer = buffers[i > 0];
    }
    kr_test_run(&lane, steps, KR_COUNT(steps));
    command.arguments[0].buffer = buffers[2];
    assert_int_equal(counted(), 12);
    kr_arena arena = {0};
    kr_inspection shown;
    assert_ok(kr_kernel_inspect(lane.context, &request, &arena, &shown, &error), &error);
    assert_int_equal(strstr(shown.codes[KR_CODE_SOURCE].bytes, "#define KR_POINTERS") != NULL,
                     kr_double.pointers_set > 0);
    kr_arena_free(&arena);
    kr_buffer_free(buffers[0]);
    kr_buffer_free(buffers[1]);
    end();
}

static void opengl_reads_through_pointers_where_it_can(void **state)
{
    (void)state;
    count_along("", false, NULL);
    assert_int_equal(kr_double.pointers_set, 2);
    assert_true(is_noted("read through NVIDIA's pointers"));
    count_along("", true, NULL);
    assert_int_equal(kr_double.pointers_set, 0);
    assert_false(is_noted("pointers"));
    count_along("no-pointers", false, NULL);
    assert_int_equal(kr_double.pointers_set, 0);
    assert_true(is_noted("refused pointers"));
    count_along("", false,
                "#version 430\nlayout(local_size_x = 1) in;\n"
                "layout(binding = 0) buffer to { uint b; };\n"
                "layout(binding = 1) buffer from { uint a; };\nvoid main() { b = a + 1u; }\n");
    assert_int_equal(kr_double.pointers_set, 0);
}

static void another_device_is_not_taken_for_one_that_has_gone(void **state)
{
    (void)state;
    kr_adapter *adapter = find("vulkan", "amd", "");
    adapter->index = 1;
    assert_ok(start_on(adapter), &error);
    end();
    kr_identity_set_pci(&adapter->identity, 0, 0x3B, 0, 0);
    assert_int_equal(start_on(adapter), KR_FAILED);
    assert_contains(error.message, "no longer listed");
}

static void a_driver_that_gives_no_limits_is_unavailable(void **state)
{
    (void)state;
    for (size_t i = 0; i < KR_COUNT(apis); i++) {
        assert_int_equal(start_on(find(apis[i], "mute", "")), KR_UNAVAILABLE);
        assert_contains(error.message, "0 as a limit");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timer_is_read_by_its_period_and_across_a_wrap),
        cmocka_unit_test(a_timer_that_cannot_be_trusted_gives_no_time),
        cmocka_unit_test(slow_launches_are_submitted_a_quarter_of_a_second_at_a_time),
        cmocka_unit_test(quick_launches_get_no_more_submissions_for_it),
        cmocka_unit_test(a_reset_is_a_failure_that_says_what_to_do),
        cmocka_unit_test(cuda_and_opencl_say_the_same_of_theirs),
        cmocka_unit_test(validation_finds_a_missing_barrier),
        cmocka_unit_test(what_a_failed_call_leaves_in_a_handle_is_not_destroyed),
        cmocka_unit_test(a_shader_that_needs_what_is_lacking_is_unsupported),
        cmocka_unit_test(memory_that_slows_reading_is_noted),
        cmocka_unit_test(vulkan_binds_buffers_only_when_they_change),
        cmocka_unit_test(opengl_imports_memory_only_from_its_own_driver),
        cmocka_unit_test(opengl_reads_through_pointers_where_it_can),
        cmocka_unit_test(another_device_is_not_taken_for_one_that_has_gone),
        cmocka_unit_test(a_driver_that_gives_no_limits_is_unavailable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
