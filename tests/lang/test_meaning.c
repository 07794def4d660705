/* Runs translated kernels on every lane, and holds them to what the host's C compiler computes. */
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "support/lanes.h"

enum {
    GROUP = 16,
    GROUPS = 4,
    ITEMS = GROUP * GROUPS
};

/* The kernels as host C. They misuse the language on purpose. */
static size_t host_item;
typedef unsigned char uchar;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wreturn-type"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wimplicit-fallthrough"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#define kernel static
#define global
#define constant static const
#define get_global_id(axis) host_item
#define PAIR(opencl, c) c
#include "kernels/expressions.cl"
#include "kernels/pointers.cl"
#include "kernels/statements.cl"
#undef kernel
#pragma GCC diagnostic pop

/* Runs one kernel of tests/lang/kernels, and tells whether the driver cut a loop. */
static bool launch(const kr_test_lane *lane, const char *file, const char *name, kr_command command)
{
    static const char *const folder = "tests/lang/kernels";
    char path[256];
    kr_format(path, sizeof path, "%s/%s", folder, file);
    kr_error error;
    kr_file text;
    assert_ok(kr_file_read(path, KR_MIB, &text, &error), &error);
    kr_source source = {.path = path, .text = text.data, .size_bytes = text.size_bytes};
    kr_kernel_request request = {
        .source = &source, .name = name, .local_size = {GROUP}, .watch_loops = true};
    kr_build_report report = {0};
    assert_ok(kr_kernel_build(lane->context, &request, &command.kernel, &report, &error), &error);
    kr_batch *batch;
    bool cut;
    assert_ok(kr_batch_prepare(lane->context, &command, 1, &batch, &error), &error);
    assert_ok(kr_batch_run(batch, 1, NULL, &error), &error);
    assert_ok(kr_batch_cut_a_loop(batch, &cut, &error), &error);
    kr_batch_free(batch);
    kr_kernel_free(command.kernel);
    free(text.data);
    return cut;
}

/* Gives the inputs, and the device's outputs in `out`, which must be zeros. */
static const int *run_rows(const kr_test_lane *lane, const char *file, const char *name, void *out)
{
    static int in[2 * ITEMS] = {0, 1, -1, -1, INT_MAX, 255, INT_MIN + 1, -128, -7, 3, 7, -3};
    kr_random random = kr_random_start(1, 0);
    for (size_t i = 12; i < KR_COUNT(in); i++) {
        in[i] = (int)kr_random_bits(&random) >> kr_random_below(&random, 28);
        in[i] += in[i] == 0;
    }
    kr_buffer *input = kr_test_buffer(lane, in, sizeof in);
    kr_buffer *output = kr_test_buffer(lane, out, sizeof(long) * ITEMS * ROW);
    kr_command command = {.groups = {GROUPS},
                          .argument_count = 2,
                          .arguments = {{.buffer = input}, {.buffer = output}}};
    assert_false(launch(lane, file, name, command));
    kr_test_read(output, out);
    kr_buffer_free(input);
    kr_buffer_free(output);
    return in;
}

static void check_exactly(void **state, const char *file, const char *name,
                          void (*twin)(const int *, long *))
{
    long got[ITEMS * ROW] = {0};
    long wanted[ITEMS * ROW] = {0};
    const int *in = run_rows(*state, file, name, got);
    for (host_item = 0; host_item < ITEMS; host_item++) {
        twin(in, wanted);
    }
    for (size_t i = 0; i < KR_COUNT(got); i++) {
        if (got[i] != wanted[i]) {
            fail_msg("item %zu, output %zu: %ld, not %ld", i / ROW, i % ROW, got[i], wanted[i]);
        }
    }
}

static void check_nearly(void **state, const char *name, void (*twin)(const int *, double *),
                         double tolerance)
{
    double got[ITEMS * ROW] = {0};
    double wanted[ITEMS * ROW] = {0};
    const int *in = run_rows(*state, "expressions.cl", name, got);
    for (host_item = 0; host_item < ITEMS; host_item++) {
        twin(in, wanted);
    }
    for (size_t i = 0; i < KR_COUNT(got); i++) {
        if (!(fabs(got[i] - wanted[i]) <= tolerance * fabs(wanted[i]))) {
            fail_msg("item %zu, output %zu: %.17g, not %.17g", i / ROW, i % ROW, got[i], wanted[i]);
        }
    }
}

static void integers_mean_what_c_says(void **state)
{
    check_exactly(state, "expressions.cl", "integers", integers);
}

/* OpenCL allows its loosest functions 16 units in the last place. */
static void floats_are_as_exact_as_opencl_asks(void **state)
{
    check_nearly(state, "floats", floats, 16 * FLT_EPSILON);
}

static void doubles_are_never_narrowed(void **state)
{
    check_nearly(state, "doubles", doubles, 16 * DBL_EPSILON);
}

static void double_literals_keep_every_bit(void **state)
{
    check_nearly(state, "double_literals", double_literals, 0);
}

static void statements_and_pointers_mean_what_c_says(void **state)
{
    check_exactly(state, "statements.cl", "control", control);
}

static void bytes_and_structs_keep_their_layout(void **state)
{
    check_exactly(state, "statements.cl", "layouts", layouts);
}

static void pointers_may_lead_into_several_variables(void **state)
{
    check_exactly(state, "pointers.cl", "choices", choices);
}

static void unions_are_values(void **state)
{
    check_exactly(state, "pointers.cl", "unions", unions);
}

static void goto_leaves_loops_and_makes_them(void **state)
{
    check_exactly(state, "pointers.cl", "jumps", jumps);
}

static kr_argument scalar(const void *value, uint32_t size_bytes)
{
    kr_argument argument = {.size_bytes = size_bytes};
    memcpy(&argument.value, value, size_bytes);
    return argument;
}

static void a_group_cooperates(void **state)
{
    int totals[3] = {0};
    uint32_t reversed[ITEMS];
    kr_buffer *sums = kr_test_buffer(*state, totals, sizeof totals);
    kr_buffer *ids = kr_test_buffer(*state, NULL, sizeof reversed);
    kr_command command = {.groups = {GROUPS},
                          .argument_count = 4,
                          .arguments = {{.buffer = sums},
                                        {.buffer = ids},
                                        scalar(&(int8_t){-3}, 1),
                                        scalar(&(float){-2}, sizeof(float))}};
    launch(*state, "groups.cl", "cooperate", command);
    kr_test_read(sums, totals);
    kr_test_read(ids, reversed);
    assert_true(totals[0] == -3 * GROUP * ITEMS);
    assert_true(totals[1] == -2 * (GROUP - 1));
    assert_true(totals[2] == -ITEMS * ITEMS);
    for (uint32_t i = 0; i < ITEMS; i++) {
        assert_int_equal(reversed[i], (i ^ (GROUP - 1)) * 1000 + i / GROUP * 100 + GROUPS);
    }
    kr_buffer_free(sums);
    kr_buffer_free(ids);
}

static void a_long_loop_is_whole_or_reported(void **state)
{
    const uint32_t turns = 100000;
    uint32_t got[GROUP];
    uint32_t wanted = 1;
    for (size_t i = 0; i < GROUP; i++) {
        got[i] = wanted;
    }
    kr_buffer *buffer = kr_test_buffer(*state, got, sizeof got);
    kr_command command = {.argument_count = 2,
                          .arguments = {{.buffer = buffer}, scalar(&turns, sizeof turns)}};
    bool cut = launch(*state, "groups.cl", "spin", command);
    kr_test_read(buffer, got);
    for (uint32_t i = 0; i < turns; i++) {
        wanted = wanted * 1664525 + (wanted >> 7);
    }
    assert_int_equal(cut, got[0] != wanted);
    kr_buffer_free(buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_mean_what_c_says),
        cmocka_unit_test(floats_are_as_exact_as_opencl_asks),
        cmocka_unit_test(doubles_are_never_narrowed),
        cmocka_unit_test(double_literals_keep_every_bit),
        cmocka_unit_test(statements_and_pointers_mean_what_c_says),
        cmocka_unit_test(bytes_and_structs_keep_their_layout),
        cmocka_unit_test(pointers_may_lead_into_several_variables),
        cmocka_unit_test(unions_are_values),
        cmocka_unit_test(goto_leaves_loops_and_makes_them),
        cmocka_unit_test(a_group_cooperates),
        cmocka_unit_test(a_long_loop_is_whole_or_reported),
    };
    return kr_test_on_lanes(tests, KR_COUNT(tests), &(kr_setup){.math = KR_MATH_PRECISE});
}
