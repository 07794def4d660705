/* Stands in for cuda_runtime.h and for the C headers that nvcc gives to every source. NVRTC has the
 * functions built in: math, printf, malloc, memcpy. The macros are those that the ports see. */
#ifndef KR_C_LIBRARY
#define KR_C_LIBRARY

#undef NULL
#include <kernelrace/macros.h>
#define __infinity __INFINITY__
#define __nan __NAN__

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

/* C++ does math on integers, and on arguments of mixed types, in double. NVRTC's own functions take
 * floats or doubles alone, and win where they fit exactly. */
template <class T> struct __kr_number {};
#define KR_NUMBER(T) template <> struct __kr_number<T> { typedef double type; };
KR_NUMBER(bool) KR_NUMBER(char) KR_NUMBER(signed char) KR_NUMBER(unsigned char) KR_NUMBER(short)
KR_NUMBER(unsigned short) KR_NUMBER(int) KR_NUMBER(unsigned) KR_NUMBER(long)
KR_NUMBER(unsigned long) KR_NUMBER(long long) KR_NUMBER(unsigned long long) KR_NUMBER(float)
KR_NUMBER(double)
#undef KR_NUMBER

#define KR_REAL(T, x) typename __kr_number<T>::type(x)
#define KR_OF_1(f) template <class A> auto f(A a) -> decltype(KR_REAL(A, a), f(0.0)) { return f(double(a)); }
#define KR_OF_2(f)                                                                                 \
    template <class A, class B> auto f(A a, B b) -> decltype(KR_REAL(A, a) + KR_REAL(B, b))        \
    {                                                                                              \
        return f(double(a), double(b));                                                            \
    }
KR_OF_1(acos) KR_OF_1(acosh) KR_OF_1(asin) KR_OF_1(asinh) KR_OF_1(atan) KR_OF_1(atanh)
KR_OF_1(cbrt) KR_OF_1(ceil) KR_OF_1(cos) KR_OF_1(cosh) KR_OF_1(erf) KR_OF_1(erfc) KR_OF_1(exp)
KR_OF_1(exp2) KR_OF_1(expm1) KR_OF_1(fabs) KR_OF_1(floor) KR_OF_1(ilogb) KR_OF_1(lgamma)
KR_OF_1(llrint) KR_OF_1(llround) KR_OF_1(log) KR_OF_1(log10) KR_OF_1(log1p) KR_OF_1(log2)
KR_OF_1(logb) KR_OF_1(lrint) KR_OF_1(lround) KR_OF_1(nearbyint) KR_OF_1(rint) KR_OF_1(round)
KR_OF_1(sin) KR_OF_1(sinh) KR_OF_1(sqrt) KR_OF_1(tan) KR_OF_1(tanh) KR_OF_1(tgamma) KR_OF_1(trunc)
KR_OF_1(isfinite) KR_OF_1(isinf) KR_OF_1(isnan) KR_OF_1(signbit)
KR_OF_2(atan2) KR_OF_2(copysign) KR_OF_2(fdim) KR_OF_2(fmax) KR_OF_2(fmin) KR_OF_2(fmod)
KR_OF_2(hypot) KR_OF_2(nextafter) KR_OF_2(pow) KR_OF_2(remainder)
template <class A, class B, class C>
auto fma(A a, B b, C c) -> decltype(KR_REAL(A, a) + KR_REAL(B, b) + KR_REAL(C, c))
{
    return fma(double(a), double(b), double(c));
}
#undef KR_OF_1
#undef KR_OF_2
#undef KR_REAL

#endif
