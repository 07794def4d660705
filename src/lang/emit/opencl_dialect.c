/* What OpenCL C has of its own: every built-in that a CUDA source can reach and that is not CUDA's
 * alone. NVIDIA's compiler takes inline PTX, and so has most of the rest. */
#include "lang/emit/emit.h"

extern const char kr_embedded_opencl_words_txt[];

static const char of_reals[] =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc exp exp2 "
    "exp10 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma log log2 log10 "
    "log1p logb modf nextafter pow pown remainder remquo rint round rsqrt sin sincos sinh sinpi "
    "sqrt tan tanh tgamma trunc isfinite isinf isnan isnormal signbit isgreater isgreaterequal "
    "isless islessequal islessgreater isunordered";

static const kr_native natives[] = {
    {of_reals, KR_FOR_REALS, "@"},
    {"native_cos native_divide native_exp native_exp10 native_log native_log2 native_log10 "
     "native_powr native_sin native_tan",
     KR_FOR_FLOAT, "native_@"},
    {"min max clamp", KR_FOR_NUMBERS, "@"},
    {"abs abs_diff clz popcount hadd rhadd mul_hi", KR_FOR_INTEGERS, "@"},
    {"convert_saturated", KR_FOR_REALS, "convert_#_sat"},
    {"convert_saturated_rint", KR_FOR_REALS, "convert_#_sat_rte"},
    {"convert_saturated_ceil", KR_FOR_REALS, "convert_#_sat_rtp"},
    {"convert_saturated_floor", KR_FOR_REALS, "convert_#_sat_rtn"},
    {"convert_rtz", KR_FOR_NUMBERS, "convert_#_rtz"},
    {"convert_rtp", KR_FOR_NUMBERS, "convert_#_rtp"},
    {"convert_rtn", KR_FOR_NUMBERS, "convert_#_rtn"},
    {"upsample", KR_FOR_WORDS, "@"},
    {"float_from_int float_from_uint", KR_FOR_NUMBERS, "as_float"},
    {"int_from_float", KR_FOR_NUMBERS, "as_int"},
    {"uint_from_float", KR_FOR_NUMBERS, "as_uint"},
    {"double_from_long double_from_ulong double_from_uint2", KR_FOR_NUMBERS, "as_double"},
    {"long_from_double", KR_FOR_NUMBERS, "as_long"},
    {"ulong_from_double", KR_FOR_NUMBERS, "as_ulong"},
    {"uint2_from_double", KR_FOR_NUMBERS, "as_uint2"},
    {"barrier_local", KR_FOR_UINT, "barrier(CLK_LOCAL_MEM_FENCE)"},
    {"barrier_global", KR_FOR_UINT, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
    {"group_fence_local", KR_FOR_UINT, "mem_fence(CLK_LOCAL_MEM_FENCE)"},
    {"group_fence_global device_fence_global", KR_FOR_UINT,
     "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
    {"atomic_add atomic_sub atomic_inc atomic_dec atomic_min atomic_max atomic_and atomic_or "
     "atomic_xor atomic_xchg atomic_cmpxchg",
     KR_FOR_WORDS, "@"},
    {"atomic_xchg", KR_FOR_FLOAT, "@"},
};

static bool has_ptx(const kr_target *target)
{
    return target->has_inline_ptx;
}

static bool changes_longs(const kr_target *target)
{
    return target->has_int64_atomics;
}

#define PTX has_ptx, NULL
#define LONG_ATOMICS(set)                                                                          \
    changes_longs, "#pragma OPENCL EXTENSION cl_khr_int64_" set "_atomics : enable"

/* A shuffle's `c` holds 32 less the width in its second byte, and a bound on the lane in its first.
 */
#define SHUFFLE(mode, base)                                                                        \
    "{ .reg .b32 c; mad.lo.s32 c, %4, -256, " base "; shfl.sync." mode ".b32 %0, %2, %3, c, %1; }"
#define VOTE(mode)                                                                                 \
    "{ .reg .pred p; setp.ne.s32 p, %2, 0; vote.sync." mode                                        \
    ".pred p, p, %1; selp.s32 %0, 1, 0, p; }"

enum {
    FOR_32_BITS = KR_FOR_WORDS | KR_FOR_FLOAT,
    FOR_64_BITS = KR_FOR_LONGS | KR_FOR_DOUBLE,
};

static const char rounded_pairs[] =
    "add_rn add_rz add_ru add_rd sub_rn sub_rz sub_ru sub_rd mul_rn "
    "mul_rz mul_ru mul_rd div_rn div_rz div_ru div_rd";
static const char rounded_singles[] = "rcp_rn rcp_rz rcp_ru rcp_rd sqrt_rn sqrt_rz sqrt_ru sqrt_rd";

static const kr_extension extensions[] = {
    {LONG_ATOMICS("base"), {"atomic_add", KR_FOR_LONGS, "atom_add"}},
    {LONG_ATOMICS("base"), {"atomic_xchg", KR_FOR_LONGS, "atom_xchg"}},
    {LONG_ATOMICS("base"), {"atomic_cmpxchg", KR_FOR_LONGS, "atom_cmpxchg"}},
    {LONG_ATOMICS("extended"), {"atomic_min", KR_FOR_LONGS, "atom_min"}},
    {LONG_ATOMICS("extended"), {"atomic_max", KR_FOR_LONGS, "atom_max"}},
    {LONG_ATOMICS("extended"), {"atomic_and", KR_FOR_LONGS, "atom_and"}},
    {LONG_ATOMICS("extended"), {"atomic_or", KR_FOR_LONGS, "atom_or"}},
    {LONG_ATOMICS("extended"), {"atomic_xor", KR_FOR_LONGS, "atom_xor"}},

    {PTX, {"atomic_add", KR_FOR_REALS, "atom.$s.add.# %0, [%1], %2;"}},
    {PTX, {"atomic_inc_wrap", KR_FOR_UINT, "atom.$s.inc.u32 %0, [%1], %2;"}},
    {PTX, {"atomic_dec_wrap", KR_FOR_UINT, "atom.$s.dec.u32 %0, [%1], %2;"}},
    {PTX, {"group_fence_local group_fence_global", KR_FOR_UINT, "membar.cta;"}},
    {PTX, {"device_fence_global", KR_FOR_UINT, "membar.gl;"}},
    {PTX,
     {"group_count", KR_FOR_UINT,
      "{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }"}},

    {PTX, {"warp_active", KR_FOR_UINT, "activemask.b32 %0;"}},
    {PTX, {"warp_barrier_local warp_barrier_global", KR_FOR_UINT, "bar.warp.sync %0;"}},
    {PTX,
     {"warp_ballot", KR_FOR_UINT,
      "{ .reg .pred p; setp.ne.s32 p, %2, 0; vote.sync.ballot.b32 %0, p, %1; }"}},
    {PTX, {"warp_any", KR_FOR_UINT, VOTE("any")}},
    {PTX, {"warp_all", KR_FOR_UINT, VOTE("all")}},
    {PTX, {"warp_uniform", KR_FOR_UINT, VOTE("uni")}},
    {PTX, {"warp_shuffle", FOR_32_BITS, SHUFFLE("idx", "0x201F")}},
    {PTX, {"warp_shuffle_up", FOR_32_BITS, SHUFFLE("up", "0x2000")}},
    {PTX, {"warp_shuffle_down", FOR_32_BITS, SHUFFLE("down", "0x201F")}},
    {PTX, {"warp_shuffle_xor", FOR_32_BITS, SHUFFLE("bfly", "0x201F")}},
    {PTX, {"warp_match_any", FOR_32_BITS, "match.any.sync.b32 %0, %2, %1;"}},
    {PTX, {"warp_match_any", FOR_64_BITS, "match.any.sync.b64 %0, %2, %1;"}},
    {PTX, {"warp_match_all", FOR_32_BITS, "match.all.sync.b32 %0, %2, %1;"}},
    {PTX, {"warp_match_all", FOR_64_BITS, "match.all.sync.b64 %0, %2, %1;"}},
    {PTX, {"warp_add", KR_FOR_WORDS, "redux.sync.add.# %0, %2, %1;"}},
    {PTX, {"warp_min", KR_FOR_WORDS, "redux.sync.min.# %0, %2, %1;"}},
    {PTX, {"warp_max", KR_FOR_WORDS, "redux.sync.max.# %0, %2, %1;"}},
    {PTX, {"warp_and", KR_FOR_WORDS, "redux.sync.and.b32 %0, %2, %1;"}},
    {PTX, {"warp_or", KR_FOR_WORDS, "redux.sync.or.b32 %0, %2, %1;"}},
    {PTX, {"warp_xor", KR_FOR_WORDS, "redux.sync.xor.b32 %0, %2, %1;"}},

    {PTX, {rounded_singles, KR_FOR_REALS, "@.# %0, %1;"}},
    {PTX, {rounded_pairs, KR_FOR_REALS, "@.# %0, %1, %2;"}},
    {PTX, {"fma_rz fma_ru fma_rd", KR_FOR_REALS, "@.# %0, %1, %2, %3;"}},
    {PTX, {"saturate", KR_FOR_FLOAT, "cvt.sat.f32.f32 %0, %1;"}},
    {PTX, {"reverse_bits", KR_FOR_UINT, "brev.b32 %0, %1;"}},
    {PTX, {"mul_low24", KR_FOR_WORDS, "mul24.lo.# %0, %1, %2;"}},
    {PTX,
     {"permute_bytes", KR_FOR_UINT,
      "{ .reg .b32 c; and.b32 c, %3, 0x7777; prmt.b32 %0, %1, %2, c; }"}},
    {PTX, {"funnel_up", KR_FOR_UINT, "shf.l.wrap.b32 %0, %1, %2, %3;"}},
    {PTX, {"funnel_up_clamped", KR_FOR_UINT, "shf.l.clamp.b32 %0, %1, %2, %3;"}},
    {PTX, {"funnel_down", KR_FOR_UINT, "shf.r.wrap.b32 %0, %1, %2, %3;"}},
    {PTX, {"funnel_down_clamped", KR_FOR_UINT, "shf.r.clamp.b32 %0, %1, %2, %3;"}},
    {PTX, {"dot_bytes", KR_FOR_WORDS, "dp4a.#.# %0, %1, %2, %3;"}},
};

const kr_dialect kr_opencl_dialect = {
    .natives = natives,
    .native_count = KR_COUNT(natives),
    .extensions = extensions,
    .extension_count = KR_COUNT(extensions),
    .reserved_words = kr_embedded_opencl_words_txt,
    .has_pointers = true,
    .has_address_spaces = true,
    .has_c_arithmetic = true,
    .has_vector_operators = true,
};
