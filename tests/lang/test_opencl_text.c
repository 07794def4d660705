/* What a port to OpenCL says, and what it refuses. */
#include "translating.h"

static kr_status port(const char *text, kr_entry entry, kr_translation *translation)
{
    kr_source source = {
        .path = "k.cu", .text = text, .size_bytes = strlen(text), .language = KR_LANGUAGE_CUDA};
    kr_target target = able_target(KR_LANGUAGE_OPENCL);
    entry.name = "k";
    return kr_translate(&source, &entry, &target, &arena, translation, &error);
}

static const char *text_for(const char *text, kr_entry entry)
{
    kr_translation translation;
    assert_ok(port(text, entry, &translation), &error);
    return translation.text;
}

static const char *text_of(const char *text)
{
    return text_for(text, (kr_entry){0});
}

static void assert_refused(const char *text, const char *place, const char *construct)
{
    kr_translation translation;
    assert_int_equal(port(text, (kr_entry){0}, &translation), KR_UNSUPPORTED);
    assert_contains(error.message, place);
    assert_contains(error.message, construct);
}

static void hints_survive_and_none_is_added(void **state)
{
    (void)state;
    const char *text = text_for("__global__ void k(const float *__restrict__ x, float *y) {\n"
                                "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                "#pragma unroll 4\n"
                                "  for (int j = 0; j < i; j++) y[i] += x[j];\n"
                                "}\n",
                                (kr_entry){.local_size = {64}});
    assert_contains(text, "__kernel void k(__global const float *restrict x, __global float *y)");
    assert_contains(text, "int i = get_global_id(0);");
    assert_contains(text, "#pragma unroll 4\n");
    assert_lacks(text, "reqd_work_group_size");
    assert_lacks(text, "FP_CONTRACT");
    assert_lacks(text, "cl_khr_fp64");
}

static void launch_bounds_become_a_required_size(void **state)
{
    (void)state;
    assert_contains(text_for("__global__ void __launch_bounds__(256) k() {}",
                             (kr_entry){.local_size = {32, 4}}),
                    "reqd_work_group_size(32, 4, 1)");
}

static void a_return_before_a_barrier_is_noted(void **state)
{
    (void)state;
    kr_translation translation;
    assert_ok(port("__device__ void meet() { __syncthreads(); }\n"
                   "__global__ void k(int n) { if (threadIdx.x >= n) return; meet(); }\n",
                   (kr_entry){0}, &translation),
              &error);
    assert_int_equal(translation.note_count, 1);
    assert_contains(translation.notes[0], "line 2 returns before a barrier");
    assert_ok(port("__global__ void k(int n) { __syncthreads(); if (threadIdx.x >= n) return; }\n",
                   (kr_entry){0}, &translation),
              &error);
    assert_int_equal(translation.note_count, 0);
}

static void names_are_ascii(void **state)
{
    (void)state;
    const char *text =
        text_of("__global__ void k(int *x) { int a$ = 1, a = 2, \u03b1 = 3, \u03b2 = 4;\n"
                "  goto \u03c9; \u03c9: *x = a$ + a + \u03b1 + \u03b2; }\n");
    assert_contains(text, "goto kr_label1_unnamed;");
    assert_contains(text, "*x = a_1 + a + unnamed + unnamed_1;");
}

static void arrays_that_are_read_as_wider_types_are_aligned(void **state)
{
    (void)state;
    const char *text = text_of("__device__ float first(char *bytes) { return *(float *)bytes; }\n"
                               "__constant__ char table[8] = {1};\n"
                               "__global__ void k(float *x) { char own[8];\n"
                               "  *x = first((char *)table) + own[0]; }\n");
    assert_contains(text, "table[8] __attribute__((aligned(16)))");
    assert_contains(text, " char own[8];");
}

static void shared_arrays_are_aligned_for_joined_reads(void **state)
{
    (void)state;
    const char *text = text_of("__shared__ float outer[8];\n"
                               "__device__ float get(int i) { __shared__ float inner[8];\n"
                               "  return inner[i] + outer[i]; }\n"
                               "__global__ void k(float *x) { __shared__ float tile[4][4], one;\n"
                               "  float own[8]; *x = tile[0][1] + get(1) + one + own[0]; }\n");
    assert_contains(text, "tile[4][4] __attribute__((aligned(16)));");
    assert_contains(text, "inner[8] __attribute__((aligned(16)));");
    assert_contains(text, "outer[8] __attribute__((aligned(16)));");
    assert_contains(text, "__local float one;");
    assert_contains(text, " float own[8];");
}

static void a_double_literal_needs_the_extension(void **state)
{
    (void)state;
    assert_contains(text_of("__global__ void k(float *x) { *x *= 0.1; }"),
                    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
}

static void a_split_grid_follows_the_further_arguments(void **state)
{
    (void)state;
    const char *text = text_for("__device__ int scale; extern __shared__ int4 s[];\n"
                                "__device__ int f() { return s[0].x + scale * blockIdx.x; }\n"
                                "__global__ void k(int *x) { *x = f(); }\n",
                                (kr_entry){.split_grid = true});
    assert_contains(text, "k(__global int *x, __global int *scale, __local int4 *s, uint first");
    assert_contains(text, "(first_group_x + (uint)get_group_id(0))");
}

static void constant_arguments_stay_within_every_limit(void **state)
{
    (void)state;
    const char *text = text_of("__constant__ int a, b, c, d, e, f, g, h;\n"
                               "__global__ void k(int *x) { *x = a + b + c + d + e + f + g + h; }");
    assert_contains(text, "__constant int *g");
    assert_contains(text, "__global const int *h");
}

static void a_struct_follows_its_parts(void **state)
{
    (void)state;
    const char *text = text_of("struct outer; struct inner { outer *owner; int n; };\n"
                               "struct outer { inner part; };\n"
                               "__global__ void k(inner *x) { x->owner->part.n = 1; }\n");
    assert_contains(strstr(text, "struct inner {"), "struct outer {");
}

static void a_pointer_into_two_spaces_is_refused(void **state)
{
    (void)state;
    assert_refused("__global__ void k(int *x, int n) { __shared__ int s[4]; int *p = x;\n"
                   "  if (n) p = s;\n"
                   "  *p = 1; }\n",
                   "k.cu:2:", "a pointer ('p') that may lead into both global and shared memory");
    assert_refused("__global__ void k(int *x, int n) { __shared__ int s[4]; int *p;\n"
                   "  for (int i = 0; i < n; i++) { if (i) *p = 1; else p = x;\n"
                   "    p = s; } }\n",
                   "k.cu:3:", "('p')");
    assert_refused("__device__ int *pick(int n, int *a, int *b) { return n ? a : b; }\n"
                   "__global__ void k(int *x) { int own;\n"
                   "  *pick(*x, x, &own) = 1; }\n",
                   "k.cu:3:", "both global and a thread's own memory");
    assert_refused("union either { int *i; float *f; };\n"
                   "__global__ void k(float *x) { __shared__ int s[4]; either e; e.i = s;\n"
                   "  if (*x) x = e.f; *x = 1; }\n",
                   "k.cu:3:", "both global and shared");
}

static void what_a_space_cannot_do_is_refused(void **state)
{
    (void)state;
    assert_refused("__constant__ int c[2]; __device__ void set(int *p) {\n"
                   "  *p = 1; }\n"
                   "__global__ void k() { set(c); }\n",
                   "k.cu:2:", "a store to constant memory");
    assert_refused("__global__ void k(int *x) { int own = 0;\n"
                   "  *x = atomicAdd(&own, 1); }\n",
                   "k.cu:2:", "an atomic operation on memory that is neither global nor shared");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hints_survive_and_none_is_added),
        cmocka_unit_test(launch_bounds_become_a_required_size),
        cmocka_unit_test(a_return_before_a_barrier_is_noted),
        cmocka_unit_test(names_are_ascii),
        cmocka_unit_test(arrays_that_are_read_as_wider_types_are_aligned),
        cmocka_unit_test(shared_arrays_are_aligned_for_joined_reads),
        cmocka_unit_test(a_double_literal_needs_the_extension),
        cmocka_unit_test(a_split_grid_follows_the_further_arguments),
        cmocka_unit_test(constant_arguments_stay_within_every_limit),
        cmocka_unit_test(a_struct_follows_its_parts),
        cmocka_unit_test(a_pointer_into_two_spaces_is_refused),
        cmocka_unit_test(what_a_space_cannot_do_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
