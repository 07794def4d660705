/* Runs kernels/wide.cl on every lane. OpenCL's own compiler shows that its checks are right. */
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "support/lanes.h"

static void check(void **state, const char *name)
{
    static const char path[] = "tests/lang/kernels/wide.cl";
    const kr_test_lane *lane = *state;
    kr_error error;
    kr_file text;
    assert_ok(kr_file_read(path, KR_MIB, &text, &error), &error);
    kr_source source = {.path = path, .text = text.data, .size_bytes = text.size_bytes};
    kr_kernel_request request = {.source = &source, .name = name, .local_size = {1}};
    kr_build_report report = {0};
    kr_command command = {.groups = {1}, .argument_count = 4};
    assert_ok(kr_kernel_build(lane->context, &request, &command.kernel, &report, &error), &error);
    int counting[64];
    for (size_t i = 0; i < KR_COUNT(counting); i++) {
        counting[i] = (int)i;
    }
    const float given[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    command.arguments[0].buffer = kr_test_buffer(lane, counting, sizeof counting);
    command.arguments[1].buffer = kr_test_buffer(lane, NULL, sizeof(int));
    command.arguments[2].buffer = kr_test_buffer(lane, NULL, sizeof counting);
    command.arguments[3] = (kr_argument){.size_bytes = sizeof given, .large_value = given};
    kr_test_run(lane, &command, 1);
    int failed_line;
    kr_test_read(command.arguments[1].buffer, &failed_line);
    for (size_t i = 0; i < 3; i++) {
        kr_buffer_free(command.arguments[i].buffer);
    }
    kr_kernel_free(command.kernel);
    free(text.data);
    if (failed_line != 0) {
        fail_msg("%s:%d does not hold", path, failed_line);
    }
}

static void wide_vectors_are_swizzled_and_shuffled(void **state)
{
    check(state, "swizzles");
}

static void wide_vectors_are_computed_with(void **state)
{
    check(state, "operations");
}

static void wide_vectors_have_opencls_layout(void **state)
{
    check(state, "memory");
}

static void halves_are_rounded_as_asked(void **state)
{
    check(state, "halves");
}

static void overloads_and_kernels_are_called(void **state)
{
    check(state, "functions");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wide_vectors_are_swizzled_and_shuffled),
        cmocka_unit_test(wide_vectors_are_computed_with),
        cmocka_unit_test(wide_vectors_have_opencls_layout),
        cmocka_unit_test(halves_are_rounded_as_asked),
        cmocka_unit_test(overloads_and_kernels_are_called),
    };
    return kr_test_on_lanes(tests, KR_COUNT(tests), &(kr_setup){.math = KR_MATH_PRECISE});
}
