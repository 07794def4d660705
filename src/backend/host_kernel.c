#include "backend/host_kernel.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

uint64_t kr_host_macro(const kr_host_launch *launch, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < launch->source->define_count; i++) {
        const char *define = launch->source->defines[i];
        if (kr_starts_with(define, name) && define[length] == '=') {
            return strtoull(define + length + 1, NULL, 10);
        }
    }
    return 0;
}

const char *kr_simd_name(kr_simd simd)
{
    static const char *const names[] = {"portable", "avx2", "avx512"};
    return names[simd];
}

static kr_simd widest(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) {
        return KR_SIMD_AVX512;
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return KR_SIMD_AVX2;
    }
#endif
    return KR_SIMD_PORTABLE;
}

kr_simd kr_host_simd(void)
{
    const char *asked = getenv("KERNELRACE_SIMD");
    kr_simd simd = KR_SIMD_PORTABLE;
    while (simd < widest() && !(asked && strcmp(asked, kr_simd_name(simd)) == 0)) {
        simd++;
    }
    return simd;
}
