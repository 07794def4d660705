/* What OpenCL C has of its own: every built-in of the tree that is not CUDA's alone. */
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
    {"float_from_int float_from_uint", KR_FOR_NUMBERS, "as_float"},
    {"int_from_float", KR_FOR_NUMBERS, "as_int"},
    {"uint_from_float", KR_FOR_NUMBERS, "as_uint"},
    {"double_from_long double_from_ulong double_from_uint2", KR_FOR_NUMBERS, "as_double"},
    {"long_from_double", KR_FOR_NUMBERS, "as_long"},
    {"ulong_from_double", KR_FOR_NUMBERS, "as_ulong"},
    {"uint2_from_double", KR_FOR_NUMBERS, "as_uint2"},
    {"barrier_local", KR_FOR_UINT, "barrier(CLK_LOCAL_MEM_FENCE)"},
    {"barrier_global", KR_FOR_UINT, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
    {"fence_local", KR_FOR_UINT, "mem_fence(CLK_LOCAL_MEM_FENCE)"},
    {"fence_global", KR_FOR_UINT, "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
    {"atomic_add atomic_min atomic_max atomic_and atomic_or atomic_xor atomic_xchg atomic_cmpxchg",
     KR_FOR_WORDS, "@"},
};

/* It has no variables for a work-item's place: those stay calls. */
const kr_dialect kr_opencl_dialect = {
    .natives = natives,
    .native_count = KR_COUNT(natives),
    .reserved_words = kr_embedded_opencl_words_txt,
    .has_pointers = true,
    .has_address_spaces = true,
    .has_c_arithmetic = true,
    .has_vector_operators = true,
};
