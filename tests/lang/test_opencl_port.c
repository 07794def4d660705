/* Runs the ports of kernels/spaces.cu on OpenCL. Where there is CUDA, it is held to the same
 * values, which shows that they are the source's. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "support/lanes.h"

enum {
    GROUP = 4,
    WORDS = 24
};

/* GLSL's ports have tests of their own. */
static void need_pointers(void **state)
{
    const char *api = kr_apis[((const kr_test_lane *)*state)->adapter->api].name;
    if (strcmp(api, "opencl") != 0 && strcmp(api, "cuda") != 0) {
        skip();
    }
}

/* Launches one group with `more` arguments after the two buffers, and checks all of the output. */
static void expect_with(void **state, const char *name, const kr_argument *more, size_t more_count,
                        const int expected[WORDS])
{
    static const char path[] = "tests/lang/kernels/spaces.cu";
    static const int in[] = {1, 2, 3, 4, 5, 6, 7, 8};
    const kr_test_lane *lane = *state;
    kr_error error;
    kr_file text;
    assert_ok(kr_file_read(path, KR_MIB, &text, &error), &error);
    kr_source source = {.path = path,
                        .text = text.data,
                        .size_bytes = text.size_bytes,
                        .language = KR_LANGUAGE_CUDA};
    kr_kernel_request request = {.source = &source,
                                 .name = name,
                                 .local_size = {GROUP},
                                 .shared_bytes = GROUP * sizeof(int)};
    int out[WORDS] = {0};
    kr_buffer *input = kr_test_buffer(lane, in, sizeof in);
    kr_buffer *output = kr_test_buffer(lane, out, sizeof out);
    kr_command command = {.argument_count = 2,
                          .arguments = {{.buffer = input}, {.buffer = output}}};
    for (size_t i = 0; i < more_count; i++) {
        command.arguments[command.argument_count++] = more[i];
    }
    kr_build_report report = {0};
    assert_ok(kr_kernel_build(lane->context, &request, &command.kernel, &report, &error), &error);
    kr_test_run(lane, &command, 1);
    kr_test_read(output, out);
    kr_kernel_free(command.kernel);
    kr_buffer_free(input);
    kr_buffer_free(output);
    free(text.data);
    for (size_t i = 0; i < WORDS; i++) {
        if (out[i] != expected[i]) {
            fail_msg("%s: out[%zu] is %d, not %d", name, i, out[i], expected[i]);
        }
    }
}

static void expect(void **state, const char *name, const int expected[WORDS])
{
    need_pointers(state);
    expect_with(state, name, NULL, 0, expected);
}

static void helpers_serve_every_space(void **state)
{
    expect(state, "helpers", (int[WORDS]){350, 5005, 30});
}

static void shared_variables_move_to_the_kernel(void **state)
{
    expect(state, "nested_shared", (int[WORDS]){3126, 2128, 1122, 124});
}

static void stored_and_null_pointers_keep_their_space(void **state)
{
    expect(state, "stored_pointers", (int[WORDS]){7, 85, -7, 110});
}

static void a_struct_serves_several_spaces(void **state)
{
    expect(state, "views", (int[WORDS]){104, 0, 203, 0, 102, 0, 201});
}

static void a_pointer_may_be_reused_for_another_space(void **state)
{
    expect(state, "reused_pointer", (int[WORDS]){142, 1032, 127, 1017});
}

static void references_may_mix_spaces(void **state)
{
    expect(state, "references",
           (int[WORDS]){2510, 2520, 3030, 4040, 7, 8, 9, 10, 111, 120, 104, 111});
}

static void module_variables_are_arguments(void **state)
{
    need_pointers(state);
    const int weights[] = {10, 20, 30, 40};
    const int offset = 5;
    const int counter = 1;
    kr_argument variables[] = {
        {.variable = "offset", .buffer = kr_test_buffer(*state, &offset, sizeof offset)},
        {.variable = "weights", .buffer = kr_test_buffer(*state, weights, sizeof weights)},
        {.variable = "counter", .buffer = kr_test_buffer(*state, &counter, sizeof counter)},
    };
    expect_with(state, "variables", variables, KR_COUNT(variables),
                (int[WORDS]){54165, 54095, 54045, 54015});
    for (size_t i = 0; i < KR_COUNT(variables); i++) {
        kr_buffer_free(variables[i].buffer);
    }
}

static void a_helper_that_is_not_inlined_sees_the_kernels_shared_array(void **state)
{
    expect(state, "long_helper", (int[WORDS]){64, 35, 2, 35, 35, 2, 35, 64});
}

static void components_are_stored_alone(void **state)
{
    expect(state, "components", (int[WORDS]){1, 12, 4, 4});
}

static void structs_keep_their_layout(void **state)
{
    expect(state, "layouts",
           (int[WORDS]){[3] = 0x70001,
                        [6] = 0x3F800000,
                        [7] = 0x70001,
                        [8] = 0x100,
                        [12] = 2,
                        [16] = 0x100,
                        [20] = 2});
}

static void forbidden_arguments_keep_their_bytes(void **state)
{
    need_pointers(state);
    const uint64_t options[] = {3, 1, 0, 4};
    const uint64_t wide = UINT64_C(2) << 32;
    kr_argument scalars[] = {
        {.size_bytes = 1}, {.size_bytes = sizeof wide}, {.size_bytes = sizeof options}};
    memcpy(&scalars[0].value, &(bool){true}, 1);
    memcpy(&scalars[1].value, &wide, sizeof wide);
    scalars[2].large_value = options;
    expect_with(state, "arguments", scalars, KR_COUNT(scalars), (int[WORDS]){-1, -2, -3, -4});
}

static void reserved_names_are_changed(void **state)
{
    expect(state, "kernel", (int[WORDS]){21, 25, 21, 21});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(helpers_serve_every_space),
        cmocka_unit_test(shared_variables_move_to_the_kernel),
        cmocka_unit_test(stored_and_null_pointers_keep_their_space),
        cmocka_unit_test(a_struct_serves_several_spaces),
        cmocka_unit_test(a_pointer_may_be_reused_for_another_space),
        cmocka_unit_test(references_may_mix_spaces),
        cmocka_unit_test(module_variables_are_arguments),
        cmocka_unit_test(a_helper_that_is_not_inlined_sees_the_kernels_shared_array),
        cmocka_unit_test(components_are_stored_alone),
        cmocka_unit_test(structs_keep_their_layout),
        cmocka_unit_test(forbidden_arguments_keep_their_bytes),
        cmocka_unit_test(reserved_names_are_changed),
    };
    return kr_test_on_lanes(tests, KR_COUNT(tests), &(kr_setup){0});
}
