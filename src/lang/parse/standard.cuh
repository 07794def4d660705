/* What a port reads in the place of <type_traits>, <limits>, <utility>, <algorithm>, <array> and
 * <functional>, and of headers that bring those: the few parts that device code uses. The rest is
 * refused by name. */
#ifndef __KERNELRACE_STANDARD__
#define __KERNELRACE_STANDARD__

namespace std
{

template <typename __T, __T __v> struct integral_constant {
    typedef __T value_type;
    typedef integral_constant type;
    static constexpr __T value = __v;
    constexpr operator __T() const { return __v; }
    constexpr __T operator()() const { return __v; }
};
template <bool __v> using bool_constant = integral_constant<bool, __v>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <bool __holds, typename __T = void> struct enable_if {};
template <typename __T> struct enable_if<true, __T> { typedef __T type; };
template <bool __holds, typename __T = void> using enable_if_t = typename enable_if<__holds, __T>::type;

template <bool __holds, typename __T, typename __U> struct conditional { typedef __U type; };
template <typename __T, typename __U> struct conditional<true, __T, __U> { typedef __T type; };
template <bool __holds, typename __T, typename __U>
using conditional_t = typename conditional<__holds, __T, __U>::type;

template <typename __T, typename __U> struct is_same : false_type {};
template <typename __T> struct is_same<__T, __T> : true_type {};
template <typename __T, typename __U> constexpr bool is_same_v = is_same<__T, __U>::value;

/* ---- Types from types ---- */

#define __CHANGE(name, ...)                                                                        \
    template <typename __T> struct name { typedef __VA_ARGS__ type; };                             \
    template <typename __T> using name##_t = typename name<__T>::type;
#define __CHANGE_OF(name, from) template <typename __T> struct name<from> { typedef __T type; };

__CHANGE(remove_const, __T)
__CHANGE_OF(remove_const, const __T)
__CHANGE(remove_volatile, __T)
__CHANGE_OF(remove_volatile, volatile __T)
__CHANGE(remove_cv, remove_const_t<remove_volatile_t<__T>>)
__CHANGE(remove_reference, __T)
__CHANGE_OF(remove_reference, __T &)
__CHANGE_OF(remove_reference, __T &&)
__CHANGE(remove_pointer, __T)
__CHANGE_OF(remove_pointer, __T *)
__CHANGE_OF(remove_pointer, __T *const)
__CHANGE(remove_cvref, remove_cv_t<remove_reference_t<__T>>)
__CHANGE(__decayed, remove_cv_t<__T>)
template <typename __T, size_t __n> struct __decayed<__T[__n]> { typedef __T *type; };
__CHANGE(decay, __decayed_t<remove_reference_t<__T>>)
__CHANGE(make_signed, conditional_t<sizeof(__T) == 1, signed char, conditional_t<sizeof(__T) == 2, short,
                      conditional_t<sizeof(__T) == 4, int, long>>>)
__CHANGE(make_unsigned, conditional_t<sizeof(__T) == 1, unsigned char, conditional_t<sizeof(__T) == 2, unsigned short,
                        conditional_t<sizeof(__T) == 4, unsigned, unsigned long>>>)

/* ---- Numbers ---- */

template <typename __T> struct numeric_limits {
    static constexpr bool is_specialized = false;
    static constexpr bool is_integer = false;
    static constexpr bool is_signed = false;
};
template <typename __T> struct numeric_limits<const __T> : numeric_limits<__T> {};

#define __LIMITS(T, whole, bits, smallest, least, most, step, endless, undefined)                  \
    template <> struct numeric_limits<T> {                                                         \
        static constexpr bool is_specialized = true;                                               \
        static constexpr bool is_integer = whole;                                                  \
        static constexpr bool is_signed = least < 0;                                               \
        static constexpr bool has_infinity = !whole;                                               \
        static constexpr bool has_quiet_NaN = !whole;                                              \
        static constexpr int digits = bits;                                                        \
        static constexpr T min() { return smallest; }                                              \
        static constexpr T lowest() { return least; }                                              \
        static constexpr T max() { return most; }                                                  \
        static constexpr T epsilon() { return step; }                                              \
        static constexpr T infinity() { return endless; }                                          \
        static constexpr T quiet_NaN() { return undefined; }                                       \
    };
#define __INTEGER(T, bits, least, most) __LIMITS(T, true, bits, least, least, most, 0, 0, 0)

__INTEGER(bool, 1, 0, 1)
__INTEGER(char, 7, -128, 127)
__INTEGER(unsigned char, 8, 0, 255)
__INTEGER(short, 15, -32768, 32767)
__INTEGER(unsigned short, 16, 0, 65535)
__INTEGER(int, 31, -0x7FFFFFFF - 1, 0x7FFFFFFF)
__INTEGER(unsigned, 32, 0, 0xFFFFFFFF)
__INTEGER(long, 63, -0x7FFFFFFFFFFFFFFF - 1, 0x7FFFFFFFFFFFFFFF)
__INTEGER(unsigned long, 64, 0, 0xFFFFFFFFFFFFFFFF)
__LIMITS(float, false, 24, 0x1p-126f, -0x1.FFFFFEp127f, 0x1.FFFFFEp127f, 0x1p-23f, __infinity, __nan)
__LIMITS(double, false, 53, 0x1p-1022, -0x1.FFFFFFFFFFFFFp1023, 0x1.FFFFFFFFFFFFFp1023, 0x1p-52,
         __infinity, __nan)

/* ---- Questions about types ---- */

#define __QUESTION(name, ...)                                                                      \
    template <typename __T> struct name : bool_constant<(__VA_ARGS__)> {};                         \
    template <typename __T> constexpr bool name##_v = name<__T>::value;

__QUESTION(is_void, is_same_v<remove_cv_t<__T>, void>)
__QUESTION(is_const, !is_same_v<remove_const_t<__T>, __T>)
__QUESTION(is_pointer, !is_same_v<remove_pointer_t<__T>, __T>)
__QUESTION(is_reference, !is_same_v<remove_reference_t<__T>, __T>)
__QUESTION(is_arithmetic, numeric_limits<remove_cv_t<__T>>::is_specialized)
__QUESTION(is_integral, numeric_limits<remove_cv_t<__T>>::is_integer)
__QUESTION(is_floating_point, is_arithmetic_v<__T> && !is_integral_v<__T>)
__QUESTION(is_signed, numeric_limits<remove_cv_t<__T>>::is_signed)
__QUESTION(is_unsigned, is_integral_v<__T> && !is_signed_v<__T>)

/* ---- Functions ---- */

template <typename __T> __device__ __T &&declval();

template <typename __T, typename __U> struct common_type {
    typedef decay_t<decltype(true ? declval<__T>() : declval<__U>())> type;
};
template <typename __T, typename __U> using common_type_t = typename common_type<__T, __U>::type;

template <typename __T> constexpr __T &forward(remove_reference_t<__T> &__x) { return __x; }

/* A copy does what a move would, for all that a port can say. */
template <typename __T> constexpr __T move(const __T &__x) { return __x; }

template <typename __T> constexpr void swap(__T &__a, __T &__b)
{
    __T __first = __a;
    __a = __b;
    __b = __first;
}

template <typename __T> constexpr __T min(__T __a, __T __b) { return __b < __a ? __b : __a; }
template <typename __T> constexpr __T max(__T __a, __T __b) { return __a < __b ? __b : __a; }

template <typename __T> constexpr __T clamp(__T __x, __T __low, __T __high)
{
    return __x < __low ? __low : __high < __x ? __high : __x;
}

#define __FUNCTOR(name, result, op)                                                                \
    template <typename __T> struct name {                                                          \
        constexpr result operator()(__T __a, __T __b) const { return __a op __b; }                 \
    };

__FUNCTOR(plus, __T, +)
__FUNCTOR(minus, __T, -)
__FUNCTOR(multiplies, __T, *)
__FUNCTOR(less, bool, <)
__FUNCTOR(greater, bool, >)

template <typename __T, size_t __n> struct array {
    typedef __T value_type;
    __T items[__n];

    static constexpr size_t size() { return __n; }
    constexpr __T &operator[](size_t __i) { return items[__i]; }
    constexpr const __T &operator[](size_t __i) const { return items[__i]; }
    constexpr __T *data() { return items; }
    constexpr const __T *data() const { return items; }
    constexpr __T *begin() { return items; }
    constexpr const __T *begin() const { return items; }
    constexpr __T *end() { return items + __n; }
    constexpr const __T *end() const { return items + __n; }
};

template <typename __T, typename __U> struct pair {
    typedef __T first_type;
    typedef __U second_type;
    __T first;
    __U second;

    constexpr pair() : first(), second() {}
    constexpr pair(__T __a, __U __b) : first(__a), second(__b) {}
};
template <typename __T, typename __U> constexpr pair<__T, __U> make_pair(__T __a, __U __b)
{
    return pair<__T, __U>(__a, __b);
}

#undef __CHANGE
#undef __CHANGE_OF
#undef __LIMITS
#undef __INTEGER
#undef __QUESTION
#undef __FUNCTOR

} // namespace std

namespace cuda
{
namespace std = ::std;
}

#endif
