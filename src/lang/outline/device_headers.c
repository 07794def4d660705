/* Which system headers a CUDA source's device code gets.
 *
 * Its own includes are a poor guide. Most serve the host and would stop NVRTC, and device code
 * often leans on what those bring in. So a header is taken when reached code uses one of its names.
 */
#include "lang/outline/outliner.h"

typedef struct {
    const char *names;  /* NULL for one that does no harm, and is kept whatever is used */
    const char *header; /* for a source that includes none of `family`; may be NULL */

    /* The starts of the includes that stay in their places, after the macros that may steer them.
     */
    const char *family;
} library;

static const library libraries[] = {
    {"cooperative_groups cub cuda nvcuda thrust __pipeline_memcpy_async __mbarrier_t",
     "kernelrace/toolkit_stdint.h", ""},
    {"uint ushort ulong u_char u_short u_int u_long u_int8_t u_int16_t u_int32_t u_int64_t ssize_t "
     "off_t time_t",
     "sys/types.h", ""},
    {"int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t "
     "intmax_t uintmax_t int_fast8_t int_fast16_t int_fast32_t int_fast64_t uint_fast8_t "
     "uint_fast16_t uint_fast32_t uint_fast64_t int_least8_t int_least16_t int_least32_t "
     "int_least64_t uint_least8_t uint_least16_t uint_least32_t uint_least64_t",
     "stdint.h", ""},
    {"std", "kernelrace/cpp_library.h", ""},
    {NULL, NULL, "math_constants.h"},
    {"assert", "assert.h", "assert.h cassert"},
    {"half half2 __half __half2 __half_raw __half2_raw __nv_half __nv_half2 __float2half "
     "__float2half_rn __half2float __floats2half2_rn __float2half2_rn __float22half2_rn",
     "cuda_fp16.h", "cuda_fp16.h"},
    {"nv_bfloat16 nv_bfloat162 __nv_bfloat16 __nv_bfloat162 __nv_bfloat16_raw __float2bfloat16 "
     "__float2bfloat16_rn __bfloat162float __floats2bfloat162_rn",
     "cuda_bf16.h", "cuda_bf16.h"},
    {"__nv_fp8_e4m3 __nv_fp8_e5m2 __nv_fp8x2_e4m3 __nv_fp8x2_e5m2 __nv_fp8x4_e4m3 __nv_fp8x4_e5m2 "
     "__nv_fp8_e8m0 __nv_fp8_storage_t __nv_fp8x2_storage_t __NV_E4M3 __NV_E5M2",
     "cuda_fp8.h", "cuda_fp8.h"},
    {"__nv_fp4_e2m1 __nv_fp4x2_e2m1 __nv_fp4x4_e2m1 __nv_fp4_storage_t __nv_fp4x2_storage_t",
     "cuda_fp4.h", "cuda_fp4.h"},
    {"cuComplex cuFloatComplex cuDoubleComplex make_cuComplex make_cuFloatComplex "
     "make_cuDoubleComplex cuCaddf cuCsubf cuCmulf cuCdivf cuCabsf cuCrealf cuCimagf cuConjf "
     "cuCadd cuCsub cuCmul cuCdiv cuCabs cuCreal cuCimag cuConj",
     "cuComplex.h", "cuComplex.h"},
    {"cufftComplex cufftDoubleComplex cufftReal cufftDoubleReal", "cufft.h", ""},
    {"curand_init curand curand_uniform curand_normal curandState curandState_t curandStateXORWOW "
     "curandStateXORWOW_t curandStatePhilox4_32_10 curandStatePhilox4_32_10_t curandStateMRG32k3a "
     "curandStateMRG32k3a_t curandStateMtgp32 curandStateMtgp32_t curandStateSobol32 "
     "curandStateSobol32_t curandStateSobol64 curandStateSobol64_t curandStateScrambledSobol32 "
     "curandStateScrambledSobol64 curand_Philox4x32_10",
     "curand_kernel.h", "curand_kernel.h"},
    {"cooperative_groups", "cooperative_groups.h", "cooperative_groups"},
    {"nvcuda", "mma.h", "mma.h cuda_pipeline.h cuda_awbarrier.h"},
    {"__pipeline_memcpy_async __pipeline_commit __pipeline_wait_prior",
     "cuda_pipeline_primitives.h", ""},
    {"__mbarrier_t", "cuda_awbarrier_primitives.h", ""},
    {"NV_IF_TARGET NV_IF_ELSE_TARGET NV_DISPATCH_TARGET", "nv/target", ""},
    {"cuda", NULL, "cuda/ cuda_pipeline.h cuda_awbarrier.h"},
    {"cub", "cub/cub.cuh", "cub/cub.cuh cub/block/ cub/warp/ cub/thread/"},
    {"thrust", NULL, "thrust/complex.h thrust/functional.h thrust/pair.h thrust/tuple.h"},
};

/* Copies the first of the space-separated words, and moves past it. NULL when there is none. */
static const char *next_word(kr_compiler *compiler, const char **words)
{
    const char *word = *words + strspn(*words, " ");
    *words = word + strcspn(word, " ");
    return *word ? kr_arena_copy(&compiler->arena, word, (size_t)(*words - word)) : NULL;
}

static bool is_needed(const kr_unit *unit, const kr_reach *reach, const library *l)
{
    const char *names = l->names;
    for (const char *name; (name = next_word(unit->compiler, &names));) {
        if (kr_map_get(&reach->names, name) && !kr_map_get(&unit->mentions, name)) {
            return true;
        }
    }
    return false;
}

/* Tells whether the source includes any of the family. */
static bool keep_family(kr_compiler *compiler, const library *l, kr_tokens written, kr_map *kept)
{
    bool has_any = false;
    const char *family = l->family;
    for (const char *start; (start = next_word(compiler, &family));) {
        start = kr_arena_format(&compiler->arena, "#include <%s", start);
        for (size_t i = 0; i < written.count; i++) {
            if (kr_is_directive(&written.items[i]) &&
                kr_starts_with(written.items[i].text, start)) {
                kr_map_set(compiler, kept, written.items[i].text, kept);
                has_any = true;
            }
        }
    }
    return has_any;
}

kr_device_headers kr_choose_device_headers(const kr_unit *unit, const kr_reach *reach,
                                           kr_tokens written)
{
    kr_compiler *compiler = unit->compiler;
    kr_device_headers headers = {.first = "#include <cuda_runtime.h>\n"};
    for (const library *l = libraries; l < libraries + KR_COUNT(libraries); l++) {
        if (l->names && !is_needed(unit, reach, l)) {
            continue;
        }
        if (keep_family(compiler, l, written, &headers.in_place)) {
            headers.has_thrust |= kr_starts_with(l->family, "thrust/");
        } else if (l->header) {
            headers.first =
                kr_arena_format(&compiler->arena, "%s#include <%s>\n", headers.first, l->header);
        }
    }
    return headers;
}
