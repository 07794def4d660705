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
    {"fence_local", KR_FOR_UINT, "memoryBarrierShared()"},
    {"fence_global", KR_FOR_UINT, "memoryBarrier()"},
    {"atomic_add", KR_FOR_WORDS, "atomicAdd"},
    {"atomic_min", KR_FOR_WORDS, "atomicMin"},
    {"atomic_max", KR_FOR_WORDS, "atomicMax"},
    {"atomic_and", KR_FOR_WORDS, "atomicAnd"},
    {"atomic_or", KR_FOR_WORDS, "atomicOr"},
    {"atomic_xor", KR_FOR_WORDS, "atomicXor"},
    {"atomic_xchg", KR_FOR_WORDS, "atomicExchange"},
    {"atomic_cmpxchg", KR_FOR_WORDS, "atomicCompSwap"},
};

const kr_dialect kr_glsl_dialect = {
    .natives = natives,
    .native_count = KR_COUNT(natives),
    .reserved_words = kr_embedded_glsl_words_txt,
    .local_id = "gl_LocalInvocationID",
    .local_size = "gl_WorkGroupSize",
    .group_id = "gl_WorkGroupID",
    .group_count = "gl_NumWorkGroups",
    .global_id = "gl_GlobalInvocationID",
    .has_vector_operators = true,
    .reorders_reals = true,
};
