/* Hand-written C that stands in for a workload's kernels on the OpenMP lane. */
#ifndef KR_BACKEND_HOST_KERNEL_H
#define KR_BACKEND_HOST_KERNEL_H

#include "lang/lang.h"
#include "plan/plan.h"

/* One launch, with the arguments of the kernel of the same name. Buffers are aligned to a page. */
typedef struct {
    void *buffers[KR_MAX_ARGUMENTS]; /* by position among all the arguments */
    kr_scalar scalars[KR_MAX_ARGUMENTS];
    uint32_t groups;
    kr_math math;
    const kr_source *source;
} kr_host_launch;

/* A table of these ends in a NULL name. */
typedef struct {
    const char *name;
    void (*run)(const kr_host_launch *launch);
} kr_host_kernel;

/* A kernel that every workload's table is taken to have. It only starts the threads. */
#define KR_EMPTY_KERNEL "empty_kernel"

/* The value of one of the plan's macros, or 0. */
uint64_t kr_host_macro(const kr_host_launch *launch, const char *name);

typedef enum {
    KR_SIMD_PORTABLE,
    KR_SIMD_AVX2,
    KR_SIMD_AVX512,
} kr_simd;

/* The widest that this processor has, unless KERNELRACE_SIMD names a narrower one. */
kr_simd kr_host_simd(void);
const char *kr_simd_name(kr_simd simd);

#endif
