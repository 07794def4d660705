/* What each target is given for CUDA's functions, where no lane here can show it. */
#include "base/text.h"
#include "translating.h"

static kr_translation port;

static kr_status try_porting(const char *body, kr_target target, uint32_t items)
{
    const char *text = kr_arena_format(
        &arena,
        "__device__ void wait() { __syncthreads(); }\n"
        "__device__ void put(float *p) { *p = 1; }\n"
        "__global__ void k(float *in, float *out, double *d, unsigned long long *l, int n) {\n"
        "    __shared__ float s[64]; int i = threadIdx.x;\n%s\n}\n",
        body);
    kr_source source = {
        .path = "k.cu", .text = text, .size_bytes = strlen(text), .language = KR_LANGUAGE_CUDA};
    kr_entry entry = {.name = "k", .local_size = {items}};
    return kr_translate(&source, &entry, &target, &arena, &port, &error);
}

static const char *ported(const char *body, kr_target target)
{
    assert_ok(try_porting(body, target, 64), &error);
    return port.text;
}

static const char *notes(void)
{
    const char *all = "";
    for (size_t i = 0; i < port.note_count; i++) {
        all = kr_arena_format(&arena, "%s%s\n", all, port.notes[i]);
    }
    return all;
}

static kr_target nvidia(kr_language language)
{
    kr_target target = able_target(language);
    target.has_inline_ptx = language == KR_LANGUAGE_OPENCL;
    target.has_warps = target.has_float_atomics = target.has_double_atomics =
        !target.has_inline_ptx;
    target.has_int64_atomics = true;
    return target;
}

static void functions_keep_their_plain_names(void **state)
{
    (void)state;
    const char *text = ported("out[i] = sqrtf(in[i]) + __expf(in[0]) + __float2int_rd(in[1]);"
                              "d[0] = sqrt(n);",
                              able_target(KR_LANGUAGE_OPENCL));
    assert_contains(text, "sqrt(in[i]) + native_exp(in[0])");
    assert_contains(text, "convert_int_sat_rtn(in[1])");
    assert_contains(text, "sqrt((double)n)");
}

static void a_barrier_orders_buffers_only_after_one_that_is_written_is_used(void **state)
{
    (void)state;
    static const struct {
        const char *body;
        bool orders_buffers;
    } cases[] = {
        {"s[i] = in[i]; __syncthreads(); out[i] += s[0];", false},
        {"float *row = &out[i]; for (; n; n--) { put(s + i); wait(); } *row = 1;", false},
        {"out[i] = 1; __syncthreads(); in[i] = out[0];", true},
        {"float x = out[i + 1]; __syncthreads(); out[i] = x;", true},
        {"for (; n; n--) { wait(); put(out + i); }", true},
        {"again: __syncthreads(); out[i] = n; if (n--) goto again;", true},
        {"atomicAdd(out, 1); wait(); in[i] = out[0];", true},
        {"float *p = s; for (; n; n--) { wait(); *p = 1; p = s + 1; } out[0] = s[1];", false},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        const char *text = ported(cases[i].body, able_target(KR_LANGUAGE_OPENCL));
        if ((strstr(text, "CLK_GLOBAL_MEM_FENCE") != NULL) != cases[i].orders_buffers) {
            fail_msg("%s\nbecame\n%s", cases[i].body, text);
        }
    }
}

static void each_target_gets_its_best_atomics(void **state)
{
    (void)state;
    static const char body[] =
        "atomicAdd(out, 1); atomicAdd(s, 1); atomicAdd(d, 1); atomicOr(l, 1);";
    static const struct {
        kr_language language;
        const char *words[4];
    } cases[] = {
        {KR_LANGUAGE_OPENCL,
         {"atom.global.add.f32", "atom.shared.add.f32", "atom.global.add.f64",
          "cl_khr_int64_extended_atomics"}},
        {KR_LANGUAGE_GLSL,
         {"GL_NV_shader_atomic_float :", "GL_NV_shader_atomic_float64", "GL_NV_shader_atomic_int64",
          "atomicAdd(d[0], 1.0LF)"}},
        {KR_LANGUAGE_VULKAN,
         {"GL_EXT_shader_atomic_float", "GL_EXT_shader_atomic_int64", "atomicAdd(s[0], 1.0)",
          "atomicOr(l[0], 1UL)"}},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        const char *text = ported(body, nvidia(cases[i].language));
        for (size_t k = 0; k < KR_COUNT(cases[i].words); k++) {
            assert_contains(text, cases[i].words[k]);
        }
        assert_lacks(notes(), "compare-and-swap");
        ported("atomicAdd(out, 1);", able_target(cases[i].language));
        assert_contains(notes(), "atomic_add of a float is a loop of compare-and-swap");
    }
}

static void warps_are_ptx_or_subgroups(void **state)
{
    (void)state;
    static const char body[] = "out[i] = __shfl_down_sync(~0u, in[i], 1); __syncwarp();";
    assert_contains(ported(body, nvidia(KR_LANGUAGE_OPENCL)), "shfl.sync.down.b32");
    assert_contains(notes(), "inline PTX");
    const char *text = ported(body, nvidia(KR_LANGUAGE_VULKAN));
    assert_contains(text, "#extension GL_KHR_shader_subgroup_shuffle_relative : require");
    assert_contains(text, "subgroupBarrier()");
}

static void a_group_of_one_warp_can_wait_without_warps(void **state)
{
    (void)state;
    kr_target target = able_target(KR_LANGUAGE_OPENCL);
    assert_ok(try_porting("__syncwarp();", target, 32), &error);
    assert_contains(port.text, "barrier(");
    assert_int_equal(try_porting("__syncwarp();", target, 33), KR_UNSUPPORTED);
    assert_int_equal(try_porting("__syncwarp(3);", target, 32), KR_UNSUPPORTED);
}

static void what_is_dropped_is_noted(void **state)
{
    (void)state;
    ported("printf(\"%d %s\", n++, \"a\"); assert(n > 0 && \"b\"); out[0] = __ldg(in) + n;",
           able_target(KR_LANGUAGE_VULKAN));
    assert_contains(notes(), "printf is dropped");
    assert_contains(notes(), "assert is dropped");
    assert_contains(notes(), "__ldg is dropped");
}

static void faults_name_the_function(void **state)
{
    (void)state;
    static const struct {
        const char *body;
        kr_status status;
        const char *message;
    } cases[] = {
        {"out[0] = tex2D<float>(l[0], 1, 2);", KR_UNSUPPORTED, "a texture (tex2D)"},
        {"__half h;", KR_UNSUPPORTED, "half precision (__half)"},
        {"n = clock();", KR_UNSUPPORTED, "cannot translate clock"},
        {"curandState seed;", KR_UNSUPPORTED, "cuRAND (curandState)"},
        {"out[0] = __fadd_rz(in[0], 1);", KR_UNSUPPORTED, "the rounding mode of __fadd_rz"},
        {"n = __ballot_sync(1, n);", KR_UNSUPPORTED, "__ballot_sync, which needs warps of 32"},
        {"atomicAdd(d, 1);", KR_UNSUPPORTED, "an atomic of 64 bits"},
        {"out[0] = powf(1);", KR_BAD_INPUT, "'powf' takes 2 arguments, not 1"},
        {"sincosf(1, d, d);", KR_BAD_INPUT, "'sincosf' cannot take"},
        {"atomicAdd(n, 1);", KR_BAD_INPUT, "'atomicAdd' cannot take"},
        {"n = threadIdx.w;", KR_BAD_INPUT, "no member 'w'"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        kr_status status = try_porting(cases[i].body, able_target(KR_LANGUAGE_GLSL), 64);
        assert_contains(error.message, cases[i].message);
        assert_contains(error.message, "k.cu:5:");
        assert_int_equal(status, cases[i].status);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_keep_their_plain_names),
        cmocka_unit_test(a_barrier_orders_buffers_only_after_one_that_is_written_is_used),
        cmocka_unit_test(each_target_gets_its_best_atomics),
        cmocka_unit_test(warps_are_ptx_or_subgroups),
        cmocka_unit_test(a_group_of_one_warp_can_wait_without_warps),
        cmocka_unit_test(what_is_dropped_is_noted),
        cmocka_unit_test(faults_name_the_function),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
