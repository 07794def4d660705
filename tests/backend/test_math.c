/* The math contracts: a lane keeps the one that it is given, or says that it does not. */
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "support/lanes.h"

extern const char kr_embedded_math_cl[];

enum {
    COUNT = 4096,
    GROUP = 64
};
enum {
    QUOTIENT,
    ROOT,
    RECIPROCAL_ROOT,
    FUSED,
    PRODUCT,
    VECTOR_ROOT,
    OPERATIONS
};

static float a[COUNT];
static float b[COUNT];
static float out[OPERATIONS][COUNT];

/* The product of the first pair is a denormal. */
static void make_inputs(void)
{
    kr_random random = kr_random_start(1, 0);
    for (size_t i = 0; i < COUNT; i++) {
        a[i] = i == 0 ? 0x1p-70F : (float)(0.5 + 100 * kr_random_unit(&random));
        b[i] = i == 0 ? 0x1p-70F : (float)(0.5 + 100 * kr_random_unit(&random));
    }
}

static kr_build_report run_operations(const kr_test_lane *lane)
{
    const kr_source source = {
        .path = "math.cl", .text = kr_embedded_math_cl, .size_bytes = strlen(kr_embedded_math_cl)};
    kr_kernel *kernel;
    kr_build_report report = {0};
    kr_error error;
    assert_ok(kr_kernel_build(lane->context,
                              &(kr_kernel_request){
                                  .source = &source, .name = "operations", .local_size = {GROUP}},
                              &kernel, &report, &error),
              &error);
    kr_buffer *buffers[] = {kr_test_buffer(lane, a, sizeof a), kr_test_buffer(lane, b, sizeof b),
                            kr_test_buffer(lane, NULL, sizeof out)};
    kr_test_run(lane,
                &(kr_command){kernel,
                              {COUNT / GROUP},
                              4,
                              {{.buffer = buffers[0]},
                               {.buffer = buffers[1]},
                               {.buffer = buffers[2]},
                               {.size_bytes = 4, .value.as_uint = COUNT}}},
                1);
    kr_test_read(buffers[2], out);
    for (size_t i = 0; i < KR_COUNT(buffers); i++) {
        kr_buffer_free(buffers[i]);
    }
    kr_kernel_free(kernel);
    return report;
}

static void precise_rounds_correctly_or_says_that_it_cannot(void **state)
{
    const kr_test_lane *lane = *state;
    kr_build_report report = run_operations(lane);
    kr_language language = lane->adapter->target.language;
    if (language == KR_LANGUAGE_GLSL || language == KR_LANGUAGE_VULKAN) {
        assert_true(report.breaks_contract);
        assert_contains(report.notes.items[report.notes.count - 1], "no precise division");
    }
    for (size_t i = 0; !report.breaks_contract && i < COUNT; i++) {
        assert_true(out[QUOTIENT][i] == a[i] / b[i]);
        assert_true(out[ROOT][i] == sqrtf(a[i]));
    }
    assert_true(report.notes.count > 0 || out[PRODUCT][0] == 0x1p-140F);
}

static void assert_close(float found, double expected)
{
    assert_near(found, expected, 4 * 0x1p-23 * expected);
}

static void fast_is_close_and_the_same_instructions_wherever_ptx_shows(void **state)
{
    const kr_test_lane *lane = *state;
    kr_build_report report = run_operations(lane);
    assert_false(report.breaks_contract);
    for (size_t i = 1; i < COUNT; i++) {
        assert_close(out[QUOTIENT][i], (double)a[i] / b[i]);
        assert_close(out[ROOT][i], sqrt((double)a[i]));
        assert_close(out[RECIPROCAL_ROOT][i], 1 / sqrt((double)a[i]));
        assert_close(out[FUSED][i], (double)a[i] * b[i] + a[i]);
        assert_close(out[VECTOR_ROOT][i], sqrt((double)b[i]));
    }
    kr_language language = lane->adapter->target.language;
    if (lane->adapter->vendor == KR_VENDOR_NVIDIA &&
        (language == KR_LANGUAGE_CUDA || language == KR_LANGUAGE_OPENCL)) {
        kr_text list = {0};
        kr_instructions_missing(&report.instructions, &(kr_math_instructions){0}, &list);
        assert_string_equal(
            kr_text_string(&list),
            "arithmetic.ftz.f32, div.full.ftz.f32, rsqrt.approx.ftz.f32, sqrt.approx.ftz.f32");
        assert_true(out[PRODUCT][0] == 0);
        kr_text_free(&list);
    }
}

/* Precise goes first, so that a cache that ignored the options would show in the fast run. */
int main(void)
{
    make_inputs();
    const struct CMUnitTest precise[] = {
        cmocka_unit_test(precise_rounds_correctly_or_says_that_it_cannot)};
    const struct CMUnitTest fast[] = {
        cmocka_unit_test(fast_is_close_and_the_same_instructions_wherever_ptx_shows)};
    int failed = kr_test_on_lanes(precise, 1, &(kr_setup){.math = KR_MATH_PRECISE});
    return failed + kr_test_on_lanes(fast, 1, &(kr_setup){.math = KR_MATH_FAST});
}
