/* What CUDA C has of its own. */
#include "lang/emit/cuda.h"

extern const char kr_embedded_cuda_words_txt[];

static const char math_library[] =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc exp exp2 "
    "exp10 expm1 fabs fdim floor fma fmax fmin fmod hypot ilogb ldexp lgamma log log2 log10 log1p "
    "logb nextafter pow remainder rint round rsqrt sin sinh sinpi sqrt tan tanh tgamma trunc "
    "native_exp2 native_rsqrt native_sqrt";

static const char intrinsics[] = "native_cos native_exp native_exp10 native_log native_log2 "
                                 "native_log10 native_sin native_tan";

enum {
    FOR_LONG = 1 << KR_LONG,
    FOR_ULONG = 1 << KR_ULONG,
    FOR_ATOMICS = KR_FOR_WORDS | FOR_ULONG,
};

static const kr_native natives[] = {
    {math_library, KR_FOR_FLOAT, "@f"},
    {math_library, KR_FOR_DOUBLE, "@"},
    {intrinsics, KR_FOR_FLOAT, "__@f"},
    {intrinsics, KR_FOR_DOUBLE, "@"},
    {"mad", KR_FOR_FLOAT, "fmaf"},
    {"mad", KR_FOR_DOUBLE, "fma"},
    {"native_divide", KR_FOR_FLOAT, "__fdividef"},
    {"native_powr", KR_FOR_FLOAT, "__powf"},
    {"powr", KR_FOR_FLOAT, "powf"},
    {"powr native_powr", KR_FOR_DOUBLE, "pow"},
    {"isfinite isinf isnan", KR_FOR_REALS, "@"},
    {"min max", KR_FOR_FLOAT, "f@f"},
    {"min max", KR_FOR_DOUBLE, "f@"},
    {"min max", KR_FOR_WORDS, "@"},
    {"min max", FOR_LONG, "ll@"},
    {"min max", FOR_ULONG, "ull@"},
    {"mul_hi", KR_FOR_INT, "__mulhi"},
    {"mul_hi", KR_FOR_UINT, "__umulhi"},
    {"mul_hi", FOR_LONG, "__mul64hi"},
    {"mul_hi", FOR_ULONG, "__umul64hi"},
    {"popcount", KR_FOR_INT, "int(__popc($0))"},
    {"popcount", KR_FOR_UINT, "unsigned(__popc($0))"},
    {"clz", KR_FOR_INT, "int(__clz($0))"},
    {"clz", KR_FOR_UINT, "unsigned(__clz($0))"},
    {"float_from_int", KR_FOR_NUMBERS, "__int_as_float"},
    {"float_from_uint", KR_FOR_NUMBERS, "__uint_as_float"},
    {"int_from_float", KR_FOR_NUMBERS, "__float_as_int"},
    {"uint_from_float", KR_FOR_NUMBERS, "__float_as_uint"},
    {"double_from_long double_from_ulong", KR_FOR_NUMBERS, "__longlong_as_double"},
    {"long_from_double", KR_FOR_NUMBERS, "__double_as_longlong"},
    {"ulong_from_double", KR_FOR_NUMBERS, "((unsigned long long)__double_as_longlong($0))"},
    {"barrier_local barrier_global", KR_FOR_UINT, "__syncthreads()"},
    {"fence_local", KR_FOR_UINT, "__threadfence_block()"},
    {"fence_global", KR_FOR_UINT, "__threadfence()"},
    {"atomic_add", FOR_ATOMICS, "atomicAdd"},
    {"atomic_min", FOR_ATOMICS | FOR_LONG, "atomicMin"},
    {"atomic_max", FOR_ATOMICS | FOR_LONG, "atomicMax"},
    {"atomic_and", FOR_ATOMICS, "atomicAnd"},
    {"atomic_or", FOR_ATOMICS, "atomicOr"},
    {"atomic_xor", FOR_ATOMICS, "atomicXor"},
    {"atomic_xchg", FOR_ATOMICS | KR_FOR_FLOAT, "atomicExch"},
    {"atomic_cmpxchg", FOR_ATOMICS, "atomicCAS"},
};

const kr_dialect kr_cuda_dialect = {
    .natives = natives,
    .native_count = KR_COUNT(natives),
    .reserved_words = kr_embedded_cuda_words_txt,
    .local_id = "threadIdx",
    .local_size = "blockDim",
    .group_id = "blockIdx",
    .group_count = "gridDim",
    .has_pointers = true,
    .has_c_arithmetic = true,
    .overloads_operators = true,
};
