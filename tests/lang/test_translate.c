/* What a translation says about its kernel, and the text that speed depends on. */
#include "lang/translating.h"

static const char stream[] =
    "void unreached(image2d_t image) { not even C }\n"
    "kernel void k(global const float4 *restrict a, char c, global double4 *unused, float3 v,\n"
    "              global float4 *restrict b, float f, double d) {\n"
    "    local float tile[3][5];\n"
    "    uint i = get_global_id(0);\n"
    "#pragma unroll\n"
    "    for (int n = 0; n < 4; n++) tile[0][n] = native_rsqrt(mad(f, f, 1));\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "#define TWO 2\n"
    "    _Pragma(\"unroll TWO * 2\") while (i < 9) b[i++] = a[0] * tile[0][1];\n"
    "}\n";

static kr_translation translated(const char *text, kr_entry entry, kr_language language)
{
    kr_translation translation;
    assert_ok(try_translating(text, entry, able_target(language), &translation), &error);
    return translation;
}

static void cuda_reads_like_a_hand_port(void **state)
{
    (void)state;
    const char *text =
        translated(stream, (kr_entry){.local_size = {32, 2, 1}}, KR_LANGUAGE_CUDA).text;
    assert_contains(text, "extern \"C\" __global__ __launch_bounds__(64)");
    assert_contains(text, "const float4 *__restrict__ a");
    assert_contains(text, "struct __align__(32) kr_double4");
    assert_contains(text, "struct __align__(16) kr_float3");
    assert_contains(text, "unsigned i = blockIdx.x * blockDim.x + threadIdx.x;");
    assert_contains(text, "#pragma unroll\n");
    assert_contains(text, "#pragma unroll 4\n");
    assert_contains(text, "rsqrtf(fmaf(f, f, 1.0f))");
    assert_lacks(text, "#include");
}

static void glsl_reads_like_a_hand_port(void **state)
{
    (void)state;
    kr_translation translation = translated(stream, (kr_entry){0}, KR_LANGUAGE_VULKAN);
    const char *text = translation.text;
    assert_contains(text, "binding = 0) readonly restrict buffer kr_buffer_0 { vec4 a[]; }");
    assert_contains(text, "binding = 2) restrict buffer kr_buffer_2 { vec4 b[]; }");
    assert_contains(text, "uint i = gl_GlobalInvocationID.x;");
    assert_contains(text, "[[unroll]]");
    assert_contains(text, "inversesqrt(fma(f, f, 1.0))");
    assert_lacks(text, "int64");
    assert_lacks(text, "emoryBarrier");
    assert_int_equal(translation.note_count, 1);
    assert_contains(translation.notes[0], "'unroll 4' is dropped");
}

static void only_plain_numbers_that_nothing_writes_may_be_pointers(void **state)
{
    (void)state;
    static const char text[] =
        "typedef struct { int i; } boxed;\n"
        "kernel void k(global float *restrict written, global const float *may_alias,\n"
        "              global const float4 *restrict plain, global const long *restrict wide,\n"
        "              global const boxed *restrict box, global volatile int *restrict shaky,\n"
        "              int number, global double *restrict unwritten,\n"
        "              global const float *restrict viewed) {\n"
        "    *written = viewed[number] + length(((global const float4 *)viewed)[number]);\n"
        "    *written += *may_alias + plain[1].y + *wide + box->i + *shaky;\n"
        "    *written += number < 5 ? unwritten[number] : 0;\n"
        "}";
    kr_target target = able_target(KR_LANGUAGE_GLSL);
    kr_translation translation;
    assert_ok(try_translating(text, (kr_entry){0}, target, &translation), &error);
    assert_int_equal(translation.pointer_bindings, 0);
    assert_lacks(translation.text, KR_POINTERS_MACRO);
    target.has_buffer_pointers = true;
    assert_ok(try_translating(text, (kr_entry){0}, target, &translation), &error);
    assert_int_equal(translation.pointer_bindings, 1 << 2 | 1 << 6);
    assert_contains(translation.text, "layout(location = 2) uniform vec4 *plain;\n#else\n");
    assert_contains(translation.text, "layout(location = 6) uniform double *unwritten;");

    static const char unconditional[] =
        "kernel void k(global int *b, global const int *restrict a) { *b = *a ? *b : 1; }";
    assert_ok(try_translating(unconditional, (kr_entry){0}, target, &translation), &error);
    assert_int_equal(translation.pointer_bindings, 0);
}

static void a_pointer_is_moved_by_signed_sums_alone(void **state)
{
    (void)state;
    static const char text[] =
        "kernel void k(global int *b, global const int *restrict a, int i, uint u) {\n"
        "    global const int *line = a + i;\n"
        "    b[i + 1] = i > 0 ? line[-1] + a[i + a[i + 2]] + a[u + 3] : 0;\n"
        "}";
    kr_target target = able_target(KR_LANGUAGE_GLSL);
    kr_translation translation;
    assert_ok(try_translating(text, (kr_entry){0}, target, &translation), &error);
    assert_lacks(translation.text, "kr_stepped");
    target.has_buffer_pointers = true;
    assert_ok(try_translating(text, (kr_entry){0}, target, &translation), &error);
    assert_contains(translation.text, "b[i + 1] = i > 0 ? kr_stepped(a, line_offset, -1) + "
                                      "kr_stepped(a, i, kr_stepped(a, i, 2)) + a[u + 3u] : 0;");
    assert_contains(translation.text, "#ifdef KR_POINTERS\n#define kr_stepped(buffer, start, step) "
                                      "(buffer + (start))[step]\n");
}

static void opengl_gets_the_ends_of_turns_as_statements(void **state)
{
    (void)state;
    static const char text[] = "kernel void k(global int *a) {\n"
                               "    int n = 0;\n"
                               "    do a[n] = 1; while (++n < 2 && a[9]);\n"
                               "    for (; a[8] < 3; n += 3) if (a[8]++ == a[7]) break;\n"
                               "    for (int i = 0; i < n; i++) if (a[i]) break;\n"
                               "    for (int j = 0; j < 2; j += atomic_inc(a)) if (a[j]) break;\n"
                               "}";
    const char *port = translated(text, (kr_entry){0}, KR_LANGUAGE_GLSL).text;
    assert_contains(port, "again = ++n < 2 && a[9] != 0;\n    } while (again);");
    assert_contains(port, "n += 3;\n    }");
    assert_contains(port, "i < n; i++)");
    assert_contains(port, "j < 2;)");
    assert_lacks(translated(text, (kr_entry){0}, KR_LANGUAGE_VULKAN).text, "again");
}

static void a_high_product_is_widened_only_where_opengl_may_get_it_wrong(void **state)
{
    (void)state;
    static const char text[] = "kernel void k(global uint *a) { a[0] = mul_hi(a[1], a[2]); }";
    kr_target target = able_target(KR_LANGUAGE_GLSL);
    kr_translation translation;
    assert_ok(try_translating(text, (kr_entry){0}, target, &translation), &error);
    assert_lacks(translation.text, "umulExtended");
    target.has_high_product = true;
    assert_ok(try_translating(text, (kr_entry){0}, target, &translation), &error);
    assert_contains(translation.text, "umulExtended");
    assert_lacks(translation.text, "int64");
}

static void parameters_have_natural_offsets(void **state)
{
    (void)state;
    kr_entry entry = {.split_grid = true, .watch_loops = true};
    kr_translation translation = translated(stream, entry, KR_LANGUAGE_GLSL);
    static const uint32_t sizes[] = {16, 1, 32, 16, 16, 4, 8, 4, 4, 4, 4, 4, 4, 4};
    static const uint32_t offsets[] = {0, 0, 0, 16, 0, 32, 40, 48, 52, 56, 60, 64, 68, 0};
    assert_int_equal(translation.parameter_count, KR_COUNT(sizes));
    for (size_t i = 0; i < KR_COUNT(sizes); i++) {
        assert_int_equal(translation.parameters[i].size_bytes, sizes[i]);
        assert_int_equal(translation.parameters[i].offset_bytes, offsets[i]);
    }
    assert_int_equal(translation.parameters[13].kind, KR_TAKES_BUFFER);
    assert_int_equal(translation.scalar_bytes, 72);
    assert_int_equal(translation.local_bytes, 60);
    assert_int_equal(translation.uses, KR_USES_LOOPS | KR_USES_DOUBLE | KR_USES_FLOAT_ROOT);
}

static void helpers_are_handed_a_split_grid(void **state)
{
    (void)state;
    const char *source = "uint groups(void) { return get_num_groups(1); }\n"
                         "kernel void k(global uint *a) { a[get_group_id(0)] = groups(); }";
    const char *text = translated(source, (kr_entry){.split_grid = true}, KR_LANGUAGE_CUDA).text;
    assert_contains(text, "return group_count_y;");
    assert_contains(text, "first_group_x + blockIdx.x");
    assert_lacks(text, "gridDim");
}

static void a_global_barrier_makes_written_buffers_coherent(void **state)
{
    (void)state;
    const char *source = "kernel void k(global int *a, global int *b) {\n"
                         "    a[0] = b[0]; barrier(CLK_GLOBAL_MEM_FENCE); }";
    const char *text = translated(source, (kr_entry){0}, KR_LANGUAGE_GLSL).text;
    assert_contains(text, "binding = 0) coherent buffer");
    assert_contains(text, "binding = 1) readonly buffer");
    assert_contains(text, "groupMemoryBarrier();");
}

static void a_cast_to_volatile_is_kept(void **state)
{
    (void)state;
    const char *source = "kernel void k(global int *a) { while (*(volatile global int *)a) {} }";
    assert_contains(translated(source, (kr_entry){0}, KR_LANGUAGE_CUDA).text, "*(volatile int *)a");
    assert_contains(translated(source, (kr_entry){0}, KR_LANGUAGE_GLSL).text, "coherent volatile");
}

static void volatile_structs_are_kept_or_refused(void **state)
{
    (void)state;
    const char *source = "typedef struct { volatile int flag; } lock;\n"
                         "kernel void k(global lock *a) { while (a->flag) {} }\n"
                         "kernel void copy(volatile global lock *a) { a[0] = a[1]; }";
    assert_contains(translated(source, (kr_entry){0}, KR_LANGUAGE_CUDA).text, "volatile int flag;");
    kr_translation translation;
    assert_int_equal(try_translating(source, (kr_entry){.name = "copy"},
                                     able_target(KR_LANGUAGE_CUDA), &translation),
                     KR_UNSUPPORTED);
    assert_contains(error.message, "copying a whole volatile struct");
}

static void local_bytes_are_those_of_the_target(void **state)
{
    (void)state;
    const char *source =
        "kernel void k(global int *a) {\n"
        "    local uchar bytes[100]; local struct { short s; char c; } pairs[10];\n"
        "    *a = bytes[*a] + pairs[*a].s; }";
    assert_int_equal(translated(source, (kr_entry){0}, KR_LANGUAGE_OPENCL).local_bytes, 140);
    assert_int_equal(translated(source, (kr_entry){0}, KR_LANGUAGE_CUDA).local_bytes, 140);
    assert_int_equal(translated(source, (kr_entry){0}, KR_LANGUAGE_GLSL).local_bytes, 480);
}

static void plain_sums_and_indices_stay_cheap(void **state)
{
    (void)state;
    const char *source = "kernel void k(global float *a, uint n) {\n"
                         "    size_t i = (get_global_id(0) * 4 + 1) % n;\n"
                         "    float x = a[i * 65536], y = a[1], sum = x + y;\n"
                         "    sum += x; sum += x; a[i] = (x + y) * (x - y) + sum; }";
    const char *text = translated(source, (kr_entry){0}, KR_LANGUAGE_GLSL).text;
    assert_lacks(text, "int64");
    assert_lacks(text, "precise");
}

static void group_memory_has_the_entrys_sizes(void **state)
{
    (void)state;
    const char *source =
        "kernel void k(local float4 *a, constant int *b, volatile local int *c) {\n"
        "    a[*c] = *b; }";
    kr_entry entry = {.local_argument_bytes = (uint32_t[]){64, 0, 12}, .split_grid = true};
    for (kr_language language = KR_LANGUAGE_OPENCL; language <= KR_LANGUAGE_VULKAN; language++) {
        kr_translation translation = translated(source, entry, language);
        assert_int_equal(translation.local_bytes, 76);
        assert_int_equal(translation.parameters[2].kind, KR_TAKES_LOCAL);
    }
    const char *text = translated(source, entry, KR_LANGUAGE_CUDA).text;
    assert_contains(text, "__shared__ __align__(16) volatile int c[3];");
    assert_contains(text, "k(const int *__restrict__ b, unsigned first_group_x");
    text = translated(source, (kr_entry){0}, KR_LANGUAGE_GLSL).text;
    assert_contains(text, "shared vec4 a[(KR_a_BYTES + 15) / 16];");
    assert_contains(text, "memoryBarrierShared();\n    a[c[0]] =");
}

static void reinterpreted_memory_is_read_in_whole_vectors(void **state)
{
    (void)state;
    const char *source = "kernel void k(global float *a, global char *b, uint i) {\n"
                         "    ((global float4 *)b)[i] = ((global float4 *)a)[i] * a[i]; }";
    assert_contains(translated(source, (kr_entry){0}, KR_LANGUAGE_GLSL).text,
                    "b[i] = a_as_float4[i] * a[i];");
    kr_target few_blocks = {.language = KR_LANGUAGE_GLSL, .max_buffers = 2};
    kr_translation translation;
    assert_ok(try_translating(source, (kr_entry){0}, few_blocks, &translation), &error);
    assert_contains(translation.text, "vec4(a[byte / 4u], a[byte / 4u + 1u]");
}

static void a_pointer_to_a_row_needs_no_division(void **state)
{
    (void)state;
    const char *source =
        "kernel void k(uint y, uint x) { local int bins[4][9]; atomic_inc(&bins[y][x]); }";
    assert_contains(translated(source, (kr_entry){0}, KR_LANGUAGE_GLSL).text, "bins[y * 9u + x]");
}

static void a_count_that_covers_its_loop_unrolls_it(void **state)
{
    (void)state;
    const char *source = "kernel void k(global int *a) {\n"
                         "#pragma unroll 8\n"
                         "    for (int i = 1; i < 9; i++) a[i] = 0; }";
    assert_contains(translated(source, (kr_entry){0}, KR_LANGUAGE_VULKAN).text, "[[unroll]]");
}

static void the_bits_of_a_double_need_glsl_450(void **state)
{
    (void)state;
    const char *source = "kernel void k(global ulong *a, double x) { *a = as_ulong(x); }";
    assert_contains(translated(source, (kr_entry){0}, KR_LANGUAGE_GLSL).text, "#version 450");
}

static void no_subscript_is_seen_to_leave_its_array(void **state)
{
    (void)state;
    const char *source = "kernel void k(global int *a) { int c[4];\n"
                         "    for (int i = 0; i < 4; i++) c[i] = i > *a ? c[i - 1] : a[i - 1]; }";
    assert_contains(translated(source, (kr_entry){0}, KR_LANGUAGE_GLSL).text,
                    "c[i] = i > a[0] ? c[min(uint(i - 1), 3u)] : a[max(i - 1, 0)];");
}

static void a_whole_word_of_bytes_needs_no_atomics(void **state)
{
    (void)state;
    const char *source = "kernel void k(global uchar4 *a) { a[0] = a[1]; }";
    assert_lacks(translated(source, (kr_entry){0}, KR_LANGUAGE_GLSL).text, "atomic");
}

static void an_array_that_is_read_as_vectors_is_aligned(void **state)
{
    (void)state;
    const char *source =
        "kernel void k(global float4 *a) { local float s[8]; *a = *(local float4 *)s; }";
    assert_contains(translated(source, (kr_entry){0}, KR_LANGUAGE_CUDA).text,
                    "__shared__ __align__(16) float s[8];");
}

static void a_switch_never_ends_in_a_label(void **state)
{
    (void)state;
    const char *source = "kernel void k(global int *a) { switch (*a) { case 1: ++*a; default:; } }";
    assert_contains(translated(source, (kr_entry){0}, KR_LANGUAGE_GLSL).text,
                    "default:\n        break;");
}

static void a_struct_may_use_its_own_typedef(void **state)
{
    (void)state;
    const char *source = "typedef struct node node;\n"
                         "struct node { global node *next; int value; };\n"
                         "kernel void k(global node *a) { a->value = a->next->value; }";
    assert_int_equal(translated(source, (kr_entry){0}, KR_LANGUAGE_CUDA).parameters[0].size_bytes,
                     16);
}

static void opencl_is_passed_on_as_written(void **state)
{
    (void)state;
    kr_translation translation = translated(stream, (kr_entry){0}, KR_LANGUAGE_OPENCL);
    assert_contains(translation.text, stream);
    assert_true(translation.analysed);
    assert_int_equal(translation.parameter_count, 7);

    const char *image = "kernel void k(read_only image2d_t image) {}";
    translation = translated(image, (kr_entry){0}, KR_LANGUAGE_OPENCL);
    assert_contains(translation.text, image);
    assert_false(translation.analysed);

    kr_target no_double = {.language = KR_LANGUAGE_OPENCL};
    assert_int_equal(try_translating(stream, (kr_entry){0}, no_double, &translation),
                     KR_UNSUPPORTED);
    assert_contains(error.message, ": the device has no double precision");
    assert_lacks(error.message, "translate");
}

static void kernels_are_listed_in_order(void **state)
{
    (void)state;
    const char *text = "kernel void b(void); void helper(void) {}\n"
                       "__attribute__((reqd_work_group_size(1, 1, 1))) __kernel void a(void) {}\n"
                       "kernel void b(void) {}";
    kr_source source = {.path = "k.cl", .text = text, .size_bytes = strlen(text)};
    const char *const *names;
    assert_ok(kr_list_kernels(&source, &arena, &names, &error), &error);
    assert_string_equal(names[0], "a");
    assert_string_equal(names[1], "b");
    assert_null(names[2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cuda_reads_like_a_hand_port),
        cmocka_unit_test(glsl_reads_like_a_hand_port),
        cmocka_unit_test(only_plain_numbers_that_nothing_writes_may_be_pointers),
        cmocka_unit_test(a_pointer_is_moved_by_signed_sums_alone),
        cmocka_unit_test(opengl_gets_the_ends_of_turns_as_statements),
        cmocka_unit_test(a_high_product_is_widened_only_where_opengl_may_get_it_wrong),
        cmocka_unit_test(parameters_have_natural_offsets),
        cmocka_unit_test(helpers_are_handed_a_split_grid),
        cmocka_unit_test(a_global_barrier_makes_written_buffers_coherent),
        cmocka_unit_test(a_cast_to_volatile_is_kept),
        cmocka_unit_test(volatile_structs_are_kept_or_refused),
        cmocka_unit_test(local_bytes_are_those_of_the_target),
        cmocka_unit_test(plain_sums_and_indices_stay_cheap),
        cmocka_unit_test(group_memory_has_the_entrys_sizes),
        cmocka_unit_test(reinterpreted_memory_is_read_in_whole_vectors),
        cmocka_unit_test(a_pointer_to_a_row_needs_no_division),
        cmocka_unit_test(a_count_that_covers_its_loop_unrolls_it),
        cmocka_unit_test(the_bits_of_a_double_need_glsl_450),
        cmocka_unit_test(no_subscript_is_seen_to_leave_its_array),
        cmocka_unit_test(a_whole_word_of_bytes_needs_no_atomics),
        cmocka_unit_test(an_array_that_is_read_as_vectors_is_aligned),
        cmocka_unit_test(a_switch_never_ends_in_a_label),
        cmocka_unit_test(a_struct_may_use_its_own_typedef),
        cmocka_unit_test(opencl_is_passed_on_as_written),
        cmocka_unit_test(kernels_are_listed_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
