/* Choosing among the builds of a SIMD file (see simd.h). */
#ifndef KR_WORKLOADS_VARIANTS_H
#define KR_WORKLOADS_VARIANTS_H

#include "backend/host_kernel.h"

/* Declares every build of the function `name`, whose type is `type`. */
#define KR_DECLARE_VARIANTS(type, name)                                                            \
    type name##_portable_float, name##_portable_double, name##_avx2_float, name##_avx2_double,     \
        name##_avx512_float, name##_avx512_double

#define KR_VARIANT_FOR(name, launch)                                                               \
    (kr_host_macro(launch, "DOUBLE") ? name##_double : name##_float)

/* The build for this processor, and for the precision that the launch's macro DOUBLE names. */
#ifdef __x86_64__
#define KR_BEST_VARIANT(name, launch)                                                              \
    (kr_host_simd() == KR_SIMD_AVX512 ? KR_VARIANT_FOR(name##_avx512, launch)                      \
     : kr_host_simd() == KR_SIMD_AVX2 ? KR_VARIANT_FOR(name##_avx2, launch)                        \
                                      : KR_VARIANT_FOR(name##_portable, launch))
#else
#define KR_BEST_VARIANT(name, launch) KR_VARIANT_FOR(name##_portable, launch)
#endif

#endif
