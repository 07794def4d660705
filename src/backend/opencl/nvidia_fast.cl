/* The `fast` math contract on NVIDIA's OpenCL.
 *
 * No option makes these functions flush denormals there, so each is given the PTX instruction that
 * NVRTC emits for it. It matters: a root that keeps denormals costs three more instructions. */

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define KR_OVERLOAD static inline __attribute__((overloadable, always_inline))

KR_OVERLOAD float kr_sqrt(float x)
{
    float y;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}

KR_OVERLOAD float kr_rsqrt(float x)
{
    float y;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}

KR_OVERLOAD float kr_divide(float a, float b)
{
    float y;
    asm("div.approx.ftz.f32 %0, %1, %2;" : "=f"(y) : "f"(a), "f"(b));
    return y;
}

KR_OVERLOAD float kr_fma(float a, float b, float c)
{
    float y;
    asm("fma.rn.ftz.f32 %0, %1, %2, %3;" : "=f"(y) : "f"(a), "f"(b), "f"(c));
    return y;
}

/* A float vector is done in two parts. */
#define KR_FLOATS(T, FIRST, REST)                                                                  \
    KR_OVERLOAD T kr_sqrt(T x)                                                                     \
    {                                                                                              \
        return (T)(kr_sqrt(x.FIRST), kr_sqrt(x.REST));                                             \
    }                                                                                              \
    KR_OVERLOAD T kr_rsqrt(T x)                                                                    \
    {                                                                                              \
        return (T)(kr_rsqrt(x.FIRST), kr_rsqrt(x.REST));                                           \
    }                                                                                              \
    KR_OVERLOAD T kr_divide(T a, T b)                                                              \
    {                                                                                              \
        return (T)(kr_divide(a.FIRST, b.FIRST), kr_divide(a.REST, b.REST));                        \
    }                                                                                              \
    KR_OVERLOAD T kr_fma(T a, T b, T c)                                                            \
    {                                                                                              \
        return (T)(kr_fma(a.FIRST, b.FIRST, c.FIRST), kr_fma(a.REST, b.REST, c.REST));             \
    }

/* Doubles keep the driver's own. */
#define KR_DOUBLES(T)                                                                              \
    KR_OVERLOAD T kr_sqrt(T x)                                                                     \
    {                                                                                              \
        return sqrt(x);                                                                            \
    }                                                                                              \
    KR_OVERLOAD T kr_fma(T a, T b, T c)                                                            \
    {                                                                                              \
        return fma(a, b, c);                                                                       \
    }

KR_FLOATS(float2, x, y)
KR_FLOATS(float3, xy, z)
KR_FLOATS(float4, lo, hi)
KR_FLOATS(float8, lo, hi)
KR_FLOATS(float16, lo, hi)
KR_DOUBLES(double)
KR_DOUBLES(double2)
KR_DOUBLES(double3)
KR_DOUBLES(double4)
KR_DOUBLES(double8)
KR_DOUBLES(double16)

#define sqrt(x) kr_sqrt(x)
#define native_sqrt(x) kr_sqrt(x)
#define native_rsqrt(x) kr_rsqrt(x)
#define native_divide(a, b) kr_divide(a, b)
#define native_recip(x) (1.0f / (x))
#define fma(a, b, c) kr_fma(a, b, c)
