/* Stands in for the parts of C++'s library that device code leans on: cmath, cstdint, algorithm,
 * limits, type_traits, utility, functional and array. NVRTC has move, forward and initializer_list
 * built in. */
#ifndef KR_CPP_LIBRARY
#define KR_CPP_LIBRARY

#include <cuda_runtime.h>
#include <stdint.h>

namespace std {

/* ---- The C library ---- */

using ::size_t, ::ptrdiff_t, ::intptr_t, ::uintptr_t, ::intmax_t, ::uintmax_t;
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
using ::int_fast8_t, ::int_fast16_t, ::int_fast32_t, ::int_fast64_t;
using ::uint_fast8_t, ::uint_fast16_t, ::uint_fast32_t, ::uint_fast64_t;
using ::int_least8_t, ::int_least16_t, ::int_least32_t, ::int_least64_t;
using ::uint_least8_t, ::uint_least16_t, ::uint_least32_t, ::uint_least64_t;
using nullptr_t = decltype(nullptr);

using ::printf, ::malloc, ::free, ::memcpy, ::memset, ::abs, ::labs, ::llabs;
using ::isfinite, ::isinf, ::isnan, ::signbit;

#define KR_MATH(name) using ::name, ::name##f;
KR_MATH(acos) KR_MATH(acosh) KR_MATH(asin) KR_MATH(asinh) KR_MATH(atan) KR_MATH(atan2)
KR_MATH(atanh) KR_MATH(cbrt) KR_MATH(ceil) KR_MATH(copysign) KR_MATH(cos) KR_MATH(cosh)
KR_MATH(erf) KR_MATH(erfc) KR_MATH(exp) KR_MATH(exp2) KR_MATH(expm1) KR_MATH(fabs) KR_MATH(fdim)
KR_MATH(floor) KR_MATH(fma) KR_MATH(fmax) KR_MATH(fmin) KR_MATH(fmod) KR_MATH(frexp)
KR_MATH(hypot) KR_MATH(ilogb) KR_MATH(ldexp) KR_MATH(lgamma) KR_MATH(llrint) KR_MATH(llround)
KR_MATH(log) KR_MATH(log10) KR_MATH(log1p) KR_MATH(log2) KR_MATH(logb) KR_MATH(lrint)
KR_MATH(lround) KR_MATH(modf) KR_MATH(nearbyint) KR_MATH(nextafter) KR_MATH(pow)
KR_MATH(remainder) KR_MATH(remquo) KR_MATH(rint) KR_MATH(round) KR_MATH(scalbn) KR_MATH(sin)
KR_MATH(sinh) KR_MATH(sqrt) KR_MATH(tan) KR_MATH(tanh) KR_MATH(tgamma) KR_MATH(trunc)
KR_MATH(nan) KR_MATH(scalbln)
#undef KR_MATH

/* ---- type_traits ---- */

template <class T, T given> struct integral_constant {
    using value_type = T;
    using type = integral_constant;
    static constexpr T value = given;
    constexpr operator T() const { return given; }
    constexpr T operator()() const { return given; }
};
template <bool given> using bool_constant = integral_constant<bool, given>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <class...> using void_t = void;

template <class T> struct __is { using type = T; };
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> : __is<T> {};
template <bool holds, class T = void> using enable_if_t = typename enable_if<holds, T>::type;
template <bool, class A, class B> struct conditional : __is<A> {};
template <class A, class B> struct conditional<false, A, B> : __is<B> {};
template <bool holds, class A, class B>
using conditional_t = typename conditional<holds, A, B>::type;

#define KR_CHANGE(name)                                                                            \
    template <class T> struct name : __is<T> {};                                                   \
    template <class T> using name##_t = typename name<T>::type;
#define KR_CHANGE_CASE(name, from, to) template <class T> struct name<from> : __is<to> {};
KR_CHANGE(remove_const) KR_CHANGE_CASE(remove_const, const T, T)
KR_CHANGE(remove_volatile) KR_CHANGE_CASE(remove_volatile, volatile T, T)
KR_CHANGE(remove_pointer) KR_CHANGE_CASE(remove_pointer, T *, T)
KR_CHANGE(remove_reference) KR_CHANGE_CASE(remove_reference, T &, T)
KR_CHANGE_CASE(remove_reference, T &&, T)
KR_CHANGE(make_signed) KR_CHANGE(make_unsigned)
#undef KR_CHANGE
#undef KR_CHANGE_CASE

template <class T> struct remove_cv : remove_const<remove_volatile_t<T>> {};
template <class T> using remove_cv_t = typename remove_cv<T>::type;
template <class T> T &&declval();
template <class T> T __by_value(T);
template <class T> struct decay : __is<decltype(__by_value(declval<T>()))> {};
template <class T> using decay_t = typename decay<T>::type;
template <class A, class B>
struct common_type : decay<decltype(true ? declval<A>() : declval<B>())> {};
template <class A, class B> using common_type_t = typename common_type<A, B>::type;

template <class A, class B> struct is_same : false_type {};
template <class T> struct is_same<T, T> : true_type {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;
template <class T, class... Set>
constexpr bool __is_among = (is_same_v<remove_cv_t<T>, Set> || ...);

#define KR_TEST(name, ...)                                                                         \
    template <class T> struct name : bool_constant<(__VA_ARGS__)> {};                              \
    template <class T> constexpr bool name##_v = name<T>::value;
KR_TEST(is_void, __is_among<T, void>)
KR_TEST(is_floating_point, __is_among<T, float, double, long double>)
KR_TEST(is_unsigned, __is_among<T, bool, uint8_t, uint16_t, uint32_t, uint64_t, unsigned long long>)
KR_TEST(is_signed,
        is_floating_point_v<T> || __is_among<T, char, int8_t, short, int, long, long long>)
KR_TEST(is_arithmetic, is_signed_v<T> || is_unsigned_v<T>)
KR_TEST(is_integral, is_arithmetic_v<T> && !is_floating_point_v<T>)
KR_TEST(is_const, !is_same_v<T, remove_const_t<T>>)
KR_TEST(is_pointer, !__is_among<T, remove_pointer_t<remove_cv_t<T>>>)
KR_TEST(is_reference, !is_same_v<T, remove_reference_t<T>>)
KR_TEST(is_enum, __is_enum(T))
KR_TEST(is_trivially_copyable, __is_trivially_copyable(T))
#undef KR_TEST

template <class T> struct underlying_type : __is<__underlying_type(T)> {};
template <class T> using underlying_type_t = typename underlying_type<T>::type;
template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
template <class A, class B> struct is_base_of : bool_constant<__is_base_of(A, B)> {};
template <class A, class B> constexpr bool is_base_of_v = is_base_of<A, B>::value;
template <class B> true_type __takes(B);
template <class B> false_type __takes(...);
template <class A, class B> struct is_convertible : decltype(__takes<B>(declval<A>())) {};
template <class A, class B> constexpr bool is_convertible_v = is_convertible<A, B>::value;

#define KR_SIGNS(type)                                                                             \
    template <> struct make_signed<unsigned type> : __is<signed type> {};                          \
    template <> struct make_unsigned<signed type> : __is<unsigned type> {};
KR_SIGNS(char) KR_SIGNS(short) KR_SIGNS(int) KR_SIGNS(long) KR_SIGNS(long long)
template <> struct make_unsigned<char> : __is<unsigned char> {};
#undef KR_SIGNS

/* ---- limits ---- */

template <class T> struct numeric_limits {
    static_assert(is_integral_v<T>, "numeric_limits is here for the built-in numbers alone");
    static constexpr bool is_specialized = true, is_integer = true, is_signed = is_signed_v<T>;
    static constexpr bool has_infinity = false, has_quiet_NaN = false;
    static constexpr int digits = is_same_v<T, bool> ? 1 : 8 * sizeof(T) - is_signed;
    static constexpr T max() { return T(~0ULL >> (64 - digits)); }
    static constexpr T min() { return is_signed ? T(-max() - 1) : T(0); }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return 0; }
    static constexpr T infinity() { return 0; }
    static constexpr T quiet_NaN() { return 0; }
};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};

#define KR_REAL_LIMITS(T, PREFIX)                                                                  \
    template <> struct numeric_limits<T> {                                                         \
        static constexpr bool is_specialized = true, is_integer = false, is_signed = true;         \
        static constexpr bool has_infinity = true, has_quiet_NaN = true;                           \
        static constexpr int digits = PREFIX##_MANT_DIG, digits10 = PREFIX##_DIG;                  \
        static constexpr int min_exponent = PREFIX##_MIN_EXP, max_exponent = PREFIX##_MAX_EXP;     \
        static constexpr T max() { return PREFIX##_MAX; }                                          \
        static constexpr T min() { return PREFIX##_MIN; }                                          \
        static constexpr T lowest() { return -max(); }                                             \
        static constexpr T epsilon() { return PREFIX##_EPSILON; }                                  \
        static constexpr T denorm_min() { return min() * epsilon(); }                              \
        static constexpr T infinity() { return INFINITY; }                                         \
        static constexpr T quiet_NaN() { return NAN; }                                             \
    };
KR_REAL_LIMITS(float, FLT) KR_REAL_LIMITS(double, DBL)
#undef KR_REAL_LIMITS

/* ---- algorithm, utility and array ---- */

template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
#define KR_OF_LIST(f)                                                                              \
    template <class T, size_t count> constexpr T f(const T (&values)[count])                       \
    {                                                                                              \
        T best = values[0];                                                                        \
        for (const T &value : values) {                                                            \
            best = std::f(best, value);                                                            \
        }                                                                                          \
        return best;                                                                               \
    }
KR_OF_LIST(min) KR_OF_LIST(max)
#undef KR_OF_LIST
template <class T> constexpr const T &clamp(const T &value, const T &low, const T &high)
{
    return value < low ? low : high < value ? high : value;
}
template <class T> constexpr void swap(T &a, T &b)
{
    T first = a;
    a = b;
    b = first;
}

#define KR_FUNCTOR(name, result, op)                                                               \
    template <class T> struct name {                                                               \
        constexpr result operator()(const T &a, const T &b) const { return a op b; }               \
    };
KR_FUNCTOR(plus, T, +) KR_FUNCTOR(minus, T, -) KR_FUNCTOR(multiplies, T, *)
KR_FUNCTOR(less, bool, <) KR_FUNCTOR(greater, bool, >)
#undef KR_FUNCTOR

template <class A, class B> struct pair {
    A first;
    B second;
    constexpr pair() : first(), second() {}
    constexpr pair(const A &a, const B &b) : first(a), second(b) {}
};
template <class A, class B> constexpr pair<A, B> make_pair(A a, B b) { return {a, b}; }

template <class T, size_t count> struct array {
    T __items[count];
    using value_type = T;
    constexpr T &operator[](size_t i) { return __items[i]; }
    constexpr const T &operator[](size_t i) const { return __items[i]; }
    constexpr T *data() { return __items; }
    constexpr const T *data() const { return __items; }
    constexpr T *begin() { return __items; }
    constexpr const T *begin() const { return __items; }
    constexpr T *end() { return __items + count; }
    constexpr const T *end() const { return __items + count; }
    constexpr size_t size() const { return count; }
};

} // namespace std

#endif
