/* Stands in for cuda_runtime.h and for the C headers that nvcc gives to every source. NVRTC has the
 * functions built in: math, printf, malloc, memcpy. The macros are those that the ports see. */
#ifndef KR_C_LIBRARY
#define KR_C_LIBRARY

#undef NULL
#include <kernelrace/macros.h>
#define __infinity __INFINITY__
#define __nan __NAN__

/* C++17 has dropped this word, and nvcc still passes over it. */
#define register

/* GNU's words, which nvcc takes and NVRTC does not. */
#define __asm__ asm
#define __volatile__ volatile
template <class T> struct __kr_referent { typedef T type; };
template <class T> struct __kr_referent<T &> { typedef T type; };
template <class T> using __kr_referent_t = typename __kr_referent<T>::type;
#define __typeof__(...) __kr_referent_t<decltype(__VA_ARGS__)>
#define typeof __typeof__
#define __builtin_inff() INFINITY
#define __builtin_inf() HUGE_VAL
#define __builtin_huge_valf() INFINITY
#define __builtin_huge_val() HUGE_VAL

/* No host code shares such a variable here, and NVRTC would not give its name. */
#undef __managed__
#define __managed__ __device__

#ifndef CUDART_VERSION
#define CUDART_VERSION (1000 * __CUDACC_VER_MAJOR__ + 10 * __CUDACC_VER_MINOR__)
#endif
#ifndef offsetof
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#endif

#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "ld"
#define PRIu64 "lu"
#define PRIx64 "lx"

/* NVRTC 11's pow(real, int) calls a function that it does not define. */
#if __CUDACC_VER_MAJOR__ < 12
template <class T> inline T __kr_whole_power(T base, int exponent)
{
    T power = 1;
    for (unsigned bits = exponent < 0 ? 0U - exponent : exponent; bits > 0; bits /= 2) {
        power = bits % 2 ? power * base : power;
        base *= base;
    }
    return exponent < 0 ? 1 / power : power;
}
inline float __kr_pow(float base, int exponent) { return __kr_whole_power(base, exponent); }
inline double __kr_pow(double base, int exponent) { return __kr_whole_power(base, exponent); }
inline float __kr_pow(float base, float exponent) { return pow(base, exponent); }
inline double __kr_pow(double base, double exponent) { return pow(base, exponent); }
#define pow __kr_pow
#endif

/* NVRTC's math functions take floats or doubles alone. As in C++, these do the rest in double:
 * integers, and anything beside a double. A float beside an integer is left to NVRTC, which makes
 * it a float, as the ports do. */
template <class T> struct __kr_number {};
template <> struct __kr_number<float> { enum { rank = 1 }; };
template <> struct __kr_number<double> { enum { rank = 2 }; };
#define KR_INTEGER(T) template <> struct __kr_number<T> { enum { rank = 0 }; };
KR_INTEGER(bool) KR_INTEGER(char) KR_INTEGER(signed char) KR_INTEGER(unsigned char)
KR_INTEGER(short) KR_INTEGER(unsigned short) KR_INTEGER(int) KR_INTEGER(unsigned) KR_INTEGER(long)
KR_INTEGER(unsigned long) KR_INTEGER(long long) KR_INTEGER(unsigned long long)
#undef KR_INTEGER

template <int ranks> struct __kr_promoted { typedef double type; };
template <> struct __kr_promoted<1> {};
template <class... T>
using __kr_double = typename __kr_promoted<(0 | ... | __kr_number<T>::rank)>::type;

#define KR_OF_1(f)                                                                                 \
    template <class A, class D = __kr_double<A>> auto f(A a) -> decltype(f(0.0)) { return f(D(a)); }
#define KR_OF_2(f)                                                                                 \
    template <class A, class B, class D = __kr_double<A, B>> D f(A a, B b) { return f(D(a), D(b)); }
KR_OF_1(acos) KR_OF_1(acosh) KR_OF_1(asin) KR_OF_1(asinh) KR_OF_1(atan) KR_OF_1(atanh)
KR_OF_1(cbrt) KR_OF_1(ceil) KR_OF_1(cos) KR_OF_1(cosh) KR_OF_1(erf) KR_OF_1(erfc) KR_OF_1(exp)
KR_OF_1(exp2) KR_OF_1(expm1) KR_OF_1(fabs) KR_OF_1(floor) KR_OF_1(ilogb) KR_OF_1(lgamma)
KR_OF_1(llrint) KR_OF_1(llround) KR_OF_1(log) KR_OF_1(log10) KR_OF_1(log1p) KR_OF_1(log2)
KR_OF_1(logb) KR_OF_1(lrint) KR_OF_1(lround) KR_OF_1(nearbyint) KR_OF_1(rint) KR_OF_1(round)
KR_OF_1(sin) KR_OF_1(sinh) KR_OF_1(sqrt) KR_OF_1(tan) KR_OF_1(tanh) KR_OF_1(tgamma) KR_OF_1(trunc)
KR_OF_1(isfinite) KR_OF_1(isinf) KR_OF_1(isnan) KR_OF_1(signbit)
KR_OF_2(atan2) KR_OF_2(copysign) KR_OF_2(fdim) KR_OF_2(fmax) KR_OF_2(fmin) KR_OF_2(fmod)
KR_OF_2(hypot) KR_OF_2(nextafter) KR_OF_2(pow) KR_OF_2(remainder)
template <class A, class B, class C, class D = __kr_double<A, B, C>> D fma(A a, B b, C c)
{
    return fma(D(a), D(b), D(c));
}

/* NVRTC cannot choose between pow(float, int) and pow(float, float) for these. */
#define KR_POW(T) inline double pow(float a, T b) { return pow(double(a), double(b)); }
KR_POW(unsigned) KR_POW(long) KR_POW(unsigned long) KR_POW(long long) KR_POW(unsigned long long)
#undef KR_POW

#undef KR_OF_1
#undef KR_OF_2

#endif
