/* What a kernel is given, on every lane: group memory, structs, and CUDA's variables. */
#include <string.h>

#include "support/lanes.h"

enum {
    GROUP = 16
};

/* The first argument is made here: `out`, which gets an int for each item of one group. */
static void run(void **state, const char *path, const char *text, kr_kernel_request request,
                kr_command command, int out[GROUP])
{
    const kr_test_lane *lane = *state;
    kr_source source = {.path = path,
                        .text = text,
                        .size_bytes = strlen(text),
                        .language = kr_language_of(path, text)};
    request.source = &source;
    request.name = "k";
    request.local_size[0] = GROUP;
    kr_error error;
    kr_build_report report = {0};
    assert_ok(kr_kernel_build(lane->context, &request, &command.kernel, &report, &error), &error);
    command.arguments[0].buffer = kr_test_buffer(lane, NULL, GROUP * sizeof *out);
    kr_test_run(lane, &command, 1);
    kr_test_read(command.arguments[0].buffer, out);
    kr_kernel_free(command.kernel);
    for (size_t i = 0; i < command.argument_count; i++) {
        kr_buffer_free(command.arguments[i].buffer);
    }
}

/* NVIDIA's GLSL compilers got each of these wrong in its plainest form. */
static void signed_bytes_long_arrays_and_last_labels_hold(void **state)
{
    const char *text =
        "kernel void k(global int *out, int seed) {\n"
        "    int i = get_local_id(0);\n"
        "    long signed_ones[4] = {seed};\n"
        "    ulong grid[2][4] = {{seed}};\n"
        "    signed_ones[i & 3] -= i;\n"
        "    for (int k = 0; k < 3; k++) grid[i & 1][i >> 1 & 3]--;\n"
        "    out[i] = (char)(seed + i) % (uint)(seed + 2 * i) + signed_ones[seed & i & 3] +\n"
        "             (int)(grid[1][0] >> 40);\n"
        "    switch (seed) { case 1: out[i] = 0; default: ; case 0: {} }\n"
        "}";
    const int seed = 201;
    kr_command command = {.argument_count = 2,
                          .arguments[1] = {.size_bytes = 4, .large_value = &seed}};
    int out[GROUP];
    run(state, "k.cl", text, (kr_kernel_request){0}, command, out);
    for (int i = 0; i < GROUP; i++) {
        int ones[4] = {seed};
        ones[i & 3] -= i;
        assert_int_equal(out[i],
                         (int)((unsigned)(signed char)(seed + i) % (unsigned)(seed + 2 * i)) +
                             ones[seed & i & 3] + (i % 8 == 1 ? 0xFFFFFF : 0));
    }
}

static void an_assignment_gives_what_it_stored(void **state)
{
    const char *text = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                       "kernel void k(global int *out) {\n"
                       "    local int rows[64][2];\n"
                       "    int i = get_local_id(0) & 63;\n"
                       "    rows[i][0] = 0;\n"
                       "    rows[i][1] = 100;\n"
                       "    int stored = rows[i][rows[i][0] & 1] += 2 * i + 1;\n"
                       "    double negated = -min(i, 3);\n"
                       "    out[i] = stored + (int)(negated * 1000);\n"
                       "}";
    int out[GROUP];
    run(state, "k.cl", text, (kr_kernel_request){0}, (kr_command){.argument_count = 1}, out);
    for (int i = 0; i < GROUP; i++) {
        assert_int_equal(out[i], 2 * i + 1 - 1000 * (i < 3 ? i : 3));
    }
}

static void local_arguments_take_turns(void **state)
{
    const char *text =
        "void wait_all(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n"
        "kernel void k(global int *out, local int *from, int count, local uint *spare) {\n"
        "    local int *to = (local int *)spare;\n"
        "    int i = get_local_id(0);\n"
        "    if (count == 0) return;\n"
        "    from[i] = i;\n"
        "    for (int gap = 1; gap < count; gap *= 2) {\n"
        "        if (count > 1) wait_all();\n"
        "        to[i] = from[i] + (i >= gap ? from[i - gap] : 0);\n"
        "        local int *old = from; from = to; to = old;\n"
        "    }\n"
        "    out[i] = from[i];\n"
        "}";
    const uint32_t bytes[] = {0, GROUP * sizeof(int), 0, GROUP * sizeof(int)};
    kr_command command = {.argument_count = 4,
                          .arguments = {[1].local_bytes = bytes[1],
                                        [2] = {.size_bytes = 4, .large_value = &(int){GROUP}},
                                        [3].local_bytes = bytes[3]}};
    int out[GROUP];
    run(state, "k.cl", text, (kr_kernel_request){.local_argument_bytes = bytes}, command, out);
    for (int i = 0; i < GROUP; i++) {
        assert_int_equal(out[i], i * (i + 1) / 2);
    }
}

static void a_struct_is_an_argument(void **state)
{
    const char *text =
        "typedef struct { char c; short s[3]; double d; int list[3]; union { int i; uchar b; } u; "
        "} mixed;\n"
        "kernel void k(global int *out, char before, mixed a, uchar4 after) {\n"
        "    int i = get_local_id(0);\n"
        "    int got[16] = {before, a.c, a.s[0], a.s[2], a.d, a.u.b, after.y, after.w};\n"
        "    out[i] = i < 8 ? got[i] : a.list[i % 3];\n"
        "}";
    const struct {
        int8_t c;
        int16_t s[3];
        double d;
        int32_t list[3];
        int32_t u;
    } all = {-2, {-3, 0, 4}, 5.5, {10, 11, 12}, 0x106};
    kr_command command = {
        .argument_count = 4,
        .arguments = {[1] = {.size_bytes = 1, .large_value = &(int8_t){-1}},
                      [2] = {.size_bytes = sizeof all, .large_value = &all},
                      [3] = {.size_bytes = 4, .large_value = (uint8_t[]){0, 7, 0, 200}}}};
    int out[GROUP];
    run(state, "k.cl", text, (kr_kernel_request){0}, command, out);
    const int wanted[] = {-1, -2, -3, 4, 5, 6, 7, 200, 12, 10, 11};
    assert_memory_equal(out, wanted, sizeof wanted);
}

static void extern_shared_memory_holds_several_types(void **state)
{
    const char *text = "extern __shared__ char memory[];\n"
                       "__global__ void k(int *out) {\n"
                       "    double *halves = (double *)memory;\n"
                       "    int *least = (int *)(halves + blockDim.x);\n"
                       "    __shared__ volatile int echo[16];\n"
                       "    int i = threadIdx.x;\n"
                       "    halves[i] = i * 0.5;\n"
                       "    if (i == 0) *least = 0;\n"
                       "    __syncthreads();\n"
                       "    atomicMin(least, 3 - i);\n"
                       "    echo[i] = 1; echo[i] += 2;\n"
                       "    __syncthreads();\n"
                       "    out[i] = halves[15 - i] * 200 + *least + echo[15 - i];\n"
                       "}";
    int out[GROUP];
    run(state, "k.cu", text, (kr_kernel_request){.shared_bytes = GROUP * 8 + 4},
        (kr_command){.argument_count = 1}, out);
    for (int i = 0; i < GROUP; i++) {
        assert_int_equal(out[i], (15 - i) * 100 - 12 + 3);
    }
}

static void cuda_keeps_its_layouts(void **state)
{
    const char *text =
        "struct item { bool on; size_t key; };\n"
        "__constant__ float3 points[2];\n"
        "__device__ item last;\n"
        "__global__ void k(int *out, bool flag, size_t seed) {\n"
        "    size_t i = threadIdx.x;\n"
        "    size_t hash = (seed + i) * last.key;\n"
        "    out[i] = last.on && flag ? (hash >> 40) + points[i % 2].z + sizeof(item) : 0;\n"
        "}";
    const float points[] = {1, 2, 3, 4, 5, 6};
    const uint64_t last[] = {0xFFFFFF01, (uint64_t)1 << 40};
    kr_command command = {
        .argument_count = 5,
        .arguments = {[1] = {.size_bytes = 1, .large_value = &(bool){true}},
                      [2] = {.size_bytes = 8, .large_value = &(uint64_t){100}},
                      [3] = {kr_test_buffer(*state, last, sizeof last), .variable = "last"},
                      [4] = {kr_test_buffer(*state, points, sizeof points), .variable = "points"}}};
    int out[GROUP];
    run(state, "k.cu", text, (kr_kernel_request){0}, command, out);
    for (int i = 0; i < GROUP; i++) {
        assert_int_equal(out[i], 100 + i + (i % 2 ? 6 : 3) + 16);
    }
}

static void a_buffer_is_read_as_vectors_and_as_numbers(void **state)
{
    const char *text =
        "__global__ void k(int *out, const float *in) {\n"
        "    __shared__ int rows[2][9];\n"
        "    int i = threadIdx.x;\n"
        "    int *row = rows[i / 8] - 2;\n"
        "    row[i % 8 + 2] = ((const float4 *)(in + 4))[i % 2].z * 10 + in[i % 2];\n"
        "    __syncthreads();\n"
        "    float4 v = ((const float4 *)in)[2];\n"
        "    out[i] = rows[1 - i / 8][i % 8] + v.w * 1000;\n"
        "}";
    const float in[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    kr_command command = {.argument_count = 2,
                          .arguments = {[1].buffer = kr_test_buffer(*state, in, sizeof in)}};
    int out[GROUP];
    run(state, "k.cu", text, (kr_kernel_request){0}, command, out);
    for (int i = 0; i < GROUP; i++) {
        assert_int_equal(out[i], i % 2 ? 11101 : 11060);
    }
}

static void atomics_of_several_types_share_memory(void **state)
{
    const char *text = "__global__ void k(int *out) {\n"
                       "    __shared__ float cells[3];\n"
                       "    int i = threadIdx.x;\n"
                       "    if (i < 3) cells[i] = 0;\n"
                       "    __syncthreads();\n"
                       "    atomicAdd(cells, 0.5f);\n"
                       "    atomicMin((int *)cells + 1, 5 - i);\n"
                       "    atomicMax((unsigned *)cells + 2, (unsigned)(5 - i));\n"
                       "    __syncthreads();\n"
                       "    out[i] = i == 0 ? (int)cells[0] : ((int *)cells)[1 + i % 2];\n"
                       "}";
    int out[GROUP];
    run(state, "k.cu", text, (kr_kernel_request){0}, (kr_command){.argument_count = 1}, out);
    assert_memory_equal(out, ((int[]){8, -1, -10}), 3 * sizeof(int));
}

static void volatile_vectors_are_copied(void **state)
{
    const char *text = "kernel void k(global int *out) {\n"
                       "    volatile local int2 pairs[16];\n"
                       "    int i = get_local_id(0);\n"
                       "    pairs[i] = (int2)(i, 1);\n"
                       "    pairs[i] += pairs[i].yx;\n"
                       "    pairs[i].y *= 100;\n"
                       "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                       "    int2 other = pairs[15 - i];\n"
                       "    out[i] = other.x + other.y;\n"
                       "}";
    int out[GROUP];
    run(state, "k.cl", text, (kr_kernel_request){0}, (kr_command){.argument_count = 1}, out);
    for (int i = 0; i < GROUP; i++) {
        assert_int_equal(out[i], (16 - i) * 101);
    }
}

static void a_read_stays_before_its_barrier(void **state)
{
    const char *text = "kernel void k(global int *out) {\n"
                       "    local int ring[16];\n"
                       "    int i = get_local_id(0);\n"
                       "    ring[i] = i;\n"
                       "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                       "    int next = ring[(i + 1) & 15];\n"
                       "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                       "    ring[i] = next;\n"
                       "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                       "    out[i] = ring[i];\n"
                       "}";
    int out[GROUP];
    run(state, "k.cl", text, (kr_kernel_request){0}, (kr_command){.argument_count = 1}, out);
    for (int i = 0; i < GROUP; i++) {
        assert_int_equal(out[i], (i + 1) % GROUP);
    }
}

static void barriers_outlast_items_that_have_returned(void **state)
{
    const kr_test_lane *lane = *state;
    if (lane->adapter->target.language == KR_LANGUAGE_OPENCL) {
        skip(); /* OpenCL leaves it undefined, and PoCL crashes */
    }
    const char *text = "__global__ void k(int *out) {\n"
                       "    __shared__ int sums[16];\n"
                       "    int i = threadIdx.x;\n"
                       "    sums[i] = i;\n"
                       "    for (int half = blockDim.x / 2 * gridDim.x; half > 0; half /= 2) {\n"
                       "        __syncthreads();\n"
                       "        if (i >= half) return;\n"
                       "        sums[i] += sums[i + half];\n"
                       "    }\n"
                       "    out[0] = sums[0];\n"
                       "}";
    int out[GROUP];
    run(state, "k.cu", text, (kr_kernel_request){0}, (kr_command){.argument_count = 1}, out);
    assert_int_equal(out[0], GROUP * (GROUP - 1) / 2);
}

static void pixels_are_stored_as_words(void **state)
{
    const char *text = "kernel void k(global char4 *out) {\n"
                       "    int i = get_local_id(0);\n"
                       "    out[i] = (char4)(i, -1, 2, -3);\n"
                       "    char4 pixel = out[i];\n"
                       "    out[i] = pixel.wzyx;\n"
                       "}";
    int out[GROUP];
    run(state, "k.cl", text, (kr_kernel_request){0}, (kr_command){.argument_count = 1}, out);
    for (int i = 0; i < GROUP; i++) {
        assert_int_equal(out[i], i << 24 | 0xFF02FD);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signed_bytes_long_arrays_and_last_labels_hold),
        cmocka_unit_test(an_assignment_gives_what_it_stored),
        cmocka_unit_test(local_arguments_take_turns),
        cmocka_unit_test(a_struct_is_an_argument),
        cmocka_unit_test(extern_shared_memory_holds_several_types),
        cmocka_unit_test(cuda_keeps_its_layouts),
        cmocka_unit_test(pixels_are_stored_as_words),
        cmocka_unit_test(barriers_outlast_items_that_have_returned),
        cmocka_unit_test(a_read_stays_before_its_barrier),
        cmocka_unit_test(volatile_vectors_are_copied),
        cmocka_unit_test(a_buffer_is_read_as_vectors_and_as_numbers),
        cmocka_unit_test(atomics_of_several_types_share_memory),
    };
    return kr_test_on_lanes(tests, KR_COUNT(tests), &(kr_setup){.math = KR_MATH_PRECISE});
}
