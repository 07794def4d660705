/* What GLSL has of its own. Functions that drivers get wrong at the edges, or work out coarsely
 * (asin, atan, tanh, pow, round, fmin), are left to the library. */
#include "lang/emit/glsl.h"

extern const char kr_embedded_glsl_words_txt[];

static const kr_native natives[] = {
    {"sin cos tan exp exp2 log log2 native_sin native_cos native_tan native_exp native_exp2 "
     "native_log native_log2",
     KR_FOR_FLOAT, "@"},
    {"sqrt native_sqrt floor ceil trunc fma isnan isinf dot length distance", KR_FOR_REALS, "@"},
    /* Mesa 22 crashes on a min of a max of 64-bit integers. */
    {"min max clamp", KR_FOR_NUMBERS & ~KR_FOR_LONGS, "@"},
    {"rsqrt native_rsqrt", KR_FOR_REALS, "inversesqrt"},
    {"native_powr", KR_FOR_FLOAT, "pow"},
    {"mad", KR_FOR_REALS, "fma"},
    {"fabs", KR_FOR_REALS, "abs"},
    {"rint", KR_FOR_REALS, "roundEven"},
    {"fast_length", KR_FOR_REALS, "length"},
    {"fast_distance", KR_FOR_REALS, "distance"},
    {"popcount", KR_FOR_INT, "bitCount"},
    {"popcount", KR_FOR_UINT, "uint(bitCount($0))"},
    {"clz", KR_FOR_INT, "(31 - findMSB(uint($0)))"},
    {"clz", KR_FOR_UINT, "uint(31 - findMSB($0))"},
    {"first_set_bit", KR_FOR_UINT, "(findLSB($0) + 1)"},
    {"reverse_bits", KR_FOR_UINT, "bitfieldReverse"},
    {"mul_hi", KR_FOR_INT, "kr_signed_high_product"},
    {"mul_hi", KR_FOR_UINT, "kr_unsigned_high_product"},
    {"float_from_int", KR_FOR_NUMBERS, "intBitsToFloat"},
    {"float_from_uint", KR_FOR_NUMBERS, "uintBitsToFloat"},
    {"int_from_float", KR_FOR_NUMBERS, "floatBitsToInt"},
    {"uint_from_float", KR_FOR_NUMBERS, "floatBitsToUint"},
    {"double_from_long", KR_FOR_NUMBERS, "int64BitsToDouble"},
    {"double_from_ulong", KR_FOR_NUMBERS, "uint64BitsToDouble"},
    {"long_from_double", KR_FOR_NUMBERS, "doubleBitsToInt64"},
    {"ulong_from_double", KR_FOR_NUMBERS, "doubleBitsToUint64"},
    {"double_from_uint2", KR_FOR_NUMBERS, "packDouble2x32"},
    {"uint2_from_double", KR_FOR_NUMBERS, "unpackDouble2x32"},
    {"sign_extend", KR_FOR_LONGS, "kr_sign_extend"},
    {"barrier_local", KR_FOR_UINT, "barrier()"},
    {"barrier_global", KR_FOR_UINT, "kr_global_barrier()"},
    {"fence_local group_fence_local", KR_FOR_UINT, "memoryBarrierShared()"},
    {"group_fence_global", KR_FOR_UINT, "groupMemoryBarrier()"},
    {"fence_global device_fence_global", KR_FOR_UINT, "memoryBarrier()"},
    {"atomic_add", KR_FOR_WORDS, "atomicAdd"},
    {"atomic_min", KR_FOR_WORDS, "atomicMin"},
    {"atomic_max", KR_FOR_WORDS, "atomicMax"},
    {"atomic_and", KR_FOR_WORDS, "atomicAnd"},
    {"atomic_or", KR_FOR_WORDS, "atomicOr"},
    {"atomic_xor", KR_FOR_WORDS, "atomicXor"},
    {"atomic_xchg", KR_FOR_WORDS, "atomicExchange"},
    {"atomic_cmpxchg", KR_FOR_WORDS, "atomicCompSwap"},
};

static bool has_warps(const kr_target *target)
{
    return target->has_warps;
}

static bool opengl_adds_floats(const kr_target *target)
{
    return target->language == KR_LANGUAGE_GLSL && target->has_float_atomics;
}

static bool opengl_adds_doubles(const kr_target *target)
{
    return target->language == KR_LANGUAGE_GLSL && target->has_double_atomics;
}

static bool vulkan_adds_floats(const kr_target *target)
{
    return target->language == KR_LANGUAGE_VULKAN && target->has_float_atomics;
}

static bool vulkan_adds_doubles(const kr_target *target)
{
    return target->language == KR_LANGUAGE_VULKAN && target->has_double_atomics;
}

static bool opengl_changes_longs(const kr_target *target)
{
    return target->language == KR_LANGUAGE_GLSL && target->has_int64_atomics;
}

static bool vulkan_changes_longs(const kr_target *target)
{
    return target->language == KR_LANGUAGE_VULKAN && target->has_int64_atomics;
}

#define EXTENSION(name) "#extension " name " : require"
#define SUBGROUPS(part) has_warps, EXTENSION("GL_KHR_shader_subgroup_" part)

enum {
    FOR_32_BITS = KR_FOR_WORDS | KR_FOR_FLOAT
};

static const char atomics[] =
    "atomic_add atomic_min atomic_max atomic_and atomic_or atomic_xor atomic_xchg atomic_cmpxchg";

/* GL_NV_shader_atomic_int64 leaves an unsigned add, exchange and swap to GL_NV_gpu_shader5. */
static const kr_extension extensions[] = {
    {opengl_adds_floats,
     EXTENSION("GL_NV_shader_atomic_float"),
     {"atomic_add atomic_xchg", KR_FOR_FLOAT, NULL}},
    {opengl_adds_doubles,
     EXTENSION("GL_NV_shader_atomic_float64"),
     {"atomic_add", KR_FOR_DOUBLE, NULL}},
    {opengl_changes_longs,
     EXTENSION("GL_NV_shader_atomic_int64") "\n#extension GL_NV_gpu_shader5 : enable",
     {atomics, KR_FOR_LONGS, NULL}},
    {vulkan_adds_floats,
     EXTENSION("GL_EXT_shader_atomic_float"),
     {"atomic_add atomic_xchg", KR_FOR_FLOAT, NULL}},
    {vulkan_adds_doubles,
     EXTENSION("GL_EXT_shader_atomic_float"),
     {"atomic_add", KR_FOR_DOUBLE, NULL}},
    {vulkan_changes_longs, EXTENSION("GL_EXT_shader_atomic_int64"), {atomics, KR_FOR_LONGS, NULL}},
    {SUBGROUPS("basic"), {"warp_lane", KR_FOR_UINT, "gl_SubgroupInvocationID"}},
    {SUBGROUPS("basic"),
     {"warp_barrier_local warp_barrier_global", KR_FOR_UINT, "subgroupBarrier()"}},
    {SUBGROUPS("ballot"), {"warp_active", KR_FOR_UINT, "subgroupBallot(true).x"}},
    {SUBGROUPS("ballot"), {"subgroup_ballot", KR_FOR_UINT, "subgroupBallot($0).x"}},
    {SUBGROUPS("shuffle"), {"subgroup_shuffle", FOR_32_BITS, "subgroupShuffle"}},
    {SUBGROUPS("shuffle"), {"subgroup_shuffle_xor", FOR_32_BITS, "subgroupShuffleXor"}},
    {SUBGROUPS("shuffle_relative"), {"subgroup_shuffle_up", FOR_32_BITS, "subgroupShuffleUp"}},
    {SUBGROUPS("shuffle_relative"), {"subgroup_shuffle_down", FOR_32_BITS, "subgroupShuffleDown"}},
    {SUBGROUPS("arithmetic"), {"subgroup_add", KR_FOR_WORDS, "subgroupAdd"}},
    {SUBGROUPS("arithmetic"), {"subgroup_min", KR_FOR_WORDS, "subgroupMin"}},
    {SUBGROUPS("arithmetic"), {"subgroup_max", KR_FOR_WORDS, "subgroupMax"}},
    {SUBGROUPS("arithmetic"), {"subgroup_and", KR_FOR_WORDS, "subgroupAnd"}},
    {SUBGROUPS("arithmetic"), {"subgroup_or", KR_FOR_WORDS, "subgroupOr"}},
    {SUBGROUPS("arithmetic"), {"subgroup_xor", KR_FOR_WORDS, "subgroupXor"}},
};

const kr_dialect kr_glsl_dialect = {
    .natives = natives,
    .native_count = KR_COUNT(natives),
    .extensions = extensions,
    .extension_count = KR_COUNT(extensions),
    .reserved_words = kr_embedded_glsl_words_txt,
    .local_id = "gl_LocalInvocationID",
    .local_size = "gl_WorkGroupSize",
    .group_id = "gl_WorkGroupID",
    .group_count = "gl_NumWorkGroups",
    .global_id = "gl_GlobalInvocationID",
    .has_vector_operators = true,
    .reorders_reals = true,
};
