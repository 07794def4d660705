/* Runs the kernels of kernels/cpp_*.cu on every lane. Each line of them that has SEE(value) ends in
 * a comment with the value that C++17 gives it. Where there is CUDA, it is held to the same values.
 */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "support/lanes.h"

enum {
    MOST_LINES = 1024,
    SHARED_BYTES = 64,
    UNWRITTEN = -12345
};

static void run_kernel(const kr_test_lane *lane, const kr_source *source, const char *name,
                       kr_buffer *output)
{
    const int one = 1;
    kr_buffer *input = kr_test_buffer(lane, &one, sizeof one);
    kr_kernel_request request = {
        .source = source, .name = name, .local_size = {1}, .shared_bytes = SHARED_BYTES};
    kr_command command = {.argument_count = 2,
                          .arguments = {{.buffer = input}, {.buffer = output}}};
    kr_build_report report = {0};
    kr_error error;
    assert_ok(kr_kernel_build(lane->context, &request, &command.kernel, &report, &error), &error);
    kr_test_run(lane, &command, 1);
    kr_kernel_free(command.kernel);
    kr_buffer_free(input);
}

static void check_file(void **state, const char *path, const char *kernel)
{
    static const char *const defines[] = {"SEE(...)=out[__LINE__] = (int)(__VA_ARGS__)"};
    kr_error error;
    kr_file text;
    assert_ok(kr_file_read(path, KR_MIB, &text, &error), &error);
    kr_source source = {.path = path,
                        .text = text.data,
                        .size_bytes = text.size_bytes,
                        .defines = defines,
                        .define_count = KR_COUNT(defines),
                        .language = KR_LANGUAGE_CUDA};
    int out[MOST_LINES];
    for (size_t i = 0; i < MOST_LINES; i++) {
        out[i] = UNWRITTEN;
    }
    kr_buffer *output = kr_test_buffer(*state, out, sizeof out);
    run_kernel(*state, &source, kernel, output);
    kr_test_read(output, out);
    kr_buffer_free(output);

    size_t line = 1;
    size_t wrong_count = 0;
    size_t seen_count = 0;
    for (const char *at = text.data; *at && line < MOST_LINES; line += *at++ == '\n') {
        if (kr_starts_with(at, "SEE(")) {
            long wanted = strtol(strstr(at, "//") + strlen("//"), NULL, 10);
            seen_count++;
            if (out[line] != wanted) {
                print_error("%s:%zu: %d, not %ld\n", path, line, out[line], wanted);
                wrong_count++;
            }
        }
    }
    free(text.data);
    assert_true(seen_count > 0 && line < MOST_LINES);
    assert_int_equal(wrong_count, 0);
}

static void functions_overloads_and_references(void **state)
{
    check_file(state, "tests/lang/kernels/cpp_functions.cu", "k");
}

static void classes_and_operators(void **state)
{
    check_file(state, "tests/lang/kernels/cpp_classes.cu", "k");
}

static void templates(void **state)
{
    check_file(state, "tests/lang/kernels/cpp_templates.cu", "outer::k<float, 4>");
}

static void constants_and_statements(void **state)
{
    check_file(state, "tests/lang/kernels/cpp_constants.cu", "k");
}

static void lambdas_and_objects_that_point(void **state)
{
    check_file(state, "tests/lang/kernels/cpp_lambdas.cu", "k");
}

static void functions_and_templates_as_arguments(void **state)
{
    check_file(state, "tests/lang/kernels/cpp_arguments.cu", "k");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_overloads_and_references),
        cmocka_unit_test(classes_and_operators),
        cmocka_unit_test(templates),
        cmocka_unit_test(constants_and_statements),
        cmocka_unit_test(lambdas_and_objects_that_point),
        cmocka_unit_test(functions_and_templates_as_arguments),
    };
    return kr_test_on_lanes(tests, KR_COUNT(tests), &(kr_setup){0});
}
