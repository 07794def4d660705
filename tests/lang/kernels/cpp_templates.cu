// Templates of functions, classes, aliases and variables.
#include <string>
#include <type_traits>

template <typename T> __device__ int kind(T) { return 1; }
template <typename T> __device__ int kind(T *) { return 2; }
template <typename T> __device__ int kind(const T *) { return 3; }
template <> __device__ int kind<float>(float) { return 4; }
template <> __device__ int kind(char) { return 5; }
__device__ int kind(double) { return 6; }
template <> int kind(std::string) { return 7; }

template <typename T, int Scale = 10> __device__ T scaled(T x);
template <typename U, int S> __device__ U scaled(U x) { return x * S; }
template <typename R, typename T> __device__ R as(T x) { return (R)x; }
template <typename T, int N> __device__ int length(T (&)[N]) { return N; }
template <typename A, typename B> __device__ auto add(A a, B b) -> decltype(a + b) { return a + b; }
template <typename T> __device__ void bump(T &&x) { x++; }
template <typename T> __device__ T max(T, T) { return 99; }

template <int N> __device__ int triangle() { return N + triangle<N - 1>(); }
template <> __device__ int triangle<0>() { return 0; }
template <int N> __device__ int power(int x)
{
    if constexpr (N == 0) {
        return 1;
    } else {
        return x * power<N - 1>(x);
    }
}

template <unsigned N> struct Log2 {
    enum { value = 1 + Log2<N / 2>::value };
};
template <> struct Log2<1> {
    static const int value = 0;
};

template <typename T, int N = 2> struct Array {
    T items[N];
    static constexpr int size = N;
    __device__ T &operator[](int i) { return items[i]; }
    __device__ T sum() const;
    __device__ int tag() const { return 0; }
    template <int I> __device__ T get() const { return items[I]; }
    template <typename U> __device__ Array<U, N> cast() const;
    std::string name() const { return T::name(); }
};
template <typename T, int N> __device__ T Array<T, N>::sum() const
{
    T result = T();
#pragma unroll N
    for (int i = 0; i < N; i++) {
        result += items[i];
    }
    return result;
}
template <typename T, int N> template <typename U> __device__ Array<U, N> Array<T, N>::cast() const
{
    return {{U(items[0]), U(items[1])}};
}
template <> __device__ int Array<char, 2>::tag() const { return 8; }
template <typename T, int N> __device__ Array<T, N> operator+(Array<T, N> a, const Array<T, N> &b)
{
    for (int i = 0; i < N; i++) {
        a[i] += b.items[i];
    }
    return a;
}
template <typename T> __device__ int kind(Array<T, 3>) { return 9; }
template <typename T> struct Triple : Array<T, 3> {
    using Array<T, 3>::items;
    __device__ T last() const { return items[2] + this->template get<0>(); }
};
template <typename T, int N> __device__ int count(const Array<T, N> &) { return N; }

template <typename A, typename B> struct Pick { static const int value = 1; };
template <typename A> struct Pick<A, A> { static const int value = 2; };
template <typename A, typename B> struct Pick<A *, B> { static const int value = 3; };
template <typename A> struct Pick<A *, A *> { static const int value = 4; };
template <typename B> struct Pick<std::string, B> { static const int value = 5; };
template <typename A, int N> struct Pick<Array<A, N>, int> { static const int value = 10 + N; };

template <typename T> struct Wide;
template <> struct Wide<float> { typedef float4 type; };
template <typename T> using wide_t = typename Wide<T>::type;
template <typename T> constexpr T third = T(1) / T(3);

template <typename T> __device__ typename std::enable_if<std::is_integral<T>::value, int>::type sort(T) { return 1; }
template <typename T> __device__ std::enable_if_t<std::is_floating_point_v<T>, int> sort(T) { return 2; }
template <int N, typename std::enable_if<(N > 2), int>::type = 0> __device__ int big() { return 1; }
template <int N, typename std::enable_if<N <= 2>::type * = nullptr> __device__ int big() { return 0; }
__device__ int dispatch(std::true_type) { return 1; }
__device__ int dispatch(std::false_type) { return 2; }

template <typename Self> struct Doubler {
    __device__ int twice() const { return 2 * static_cast<const Self *>(this)->value; }
};
struct Seven : Doubler<Seven> {
    int value = 7;
};

template <typename T> struct SharedMemory {
    __device__ operator T *()
    {
        extern __shared__ int words[];
        return (T *)words;
    }
    __device__ operator const T *() const
    {
        extern __shared__ int words[];
        return (T *)words;
    }
};

struct Sum {
    template <typename T> __device__ T operator()(T a, T b) const { return a + b; }
};
template <typename T, typename Operation> __device__ T fold(const T *items, int n, Operation operation = Operation())
{
    T result = items[0];
    for (int i = 1; i < n; i++) {
        result = operation(result, items[i]);
    }
    return result;
}

namespace traits
{
template <typename T> struct Rank { static const int value = 1; };
} // namespace traits
template <> struct traits::Rank<char> { static const int value = 2; };

namespace outer
{
template <typename Real, unsigned Size, bool IsLarge = (Size > 2)> __global__ void k(const int *in, int *out)
{
    int one = in[0];
    SEE(kind(one) * 100 + kind(&one) * 10 + kind(in));        // 123
    SEE(kind(Real(1)) * 100 + kind('a') * 10 + kind(1.0));    // 456
    SEE(kind<double>(1));                                     // 1
    SEE(scaled(one) + scaled<Real, 3>(1.5f) * 2);             // 19
    SEE(as<unsigned char>(257 * one));                        // 1
    Real values[Size] = {1, 2, 3, 4};
    SEE(length(values) + IsLarge);                            // 5
    SEE(add(one, 0.5f) * 2);                                  // 3
    int bumped = one;
    bump(bumped);
    bump(5);
    SEE(bumped);                                              // 2
    SEE(max(one, 2) + max(short(1), short(2)));               // 101
    SEE(triangle<Size>() + power<3>(one + 1));                // 18
    SEE(Log2<(Size << 4)>::value);                            // 6

    Array<Real> pair = {1.5f, 2.5f};
    Array<Array<int, 3>> nested = {};
    nested[one][2] = 6;
    SEE((pair + pair).sum() + nested[1].sum());               // 14
    SEE(pair.template get<1>() * 2 + pair.size);              // 7
    SEE(pair.template cast<char>().sum());                    // 3
    SEE(pair.tag() + Array<char>().tag() + kind(nested[0]));  // 17
    Triple<int> triple;
    triple[0] = 1;
    triple[2] = 30;
    SEE(triple.last() + count(triple));                       // 34

    SEE(Pick<int, char>::value * 10 + Pick<int, int>::value);       // 12
    SEE(Pick<int *, int>::value * 10 + Pick<int *, int *>::value);  // 34
    SEE(Pick<Array<Real, 5>, int>::value + Pick<const int, int>::value); // 16
    SEE(sizeof(wide_t<Real>) + third<Real> * 30 + third<int>); // 26
    SEE(sort(one) * 10 + sort(Real(1)));                      // 12
    SEE(big<Size>() * 10 + big<1>());                         // 10
    SEE(dispatch(std::is_same<Real, float>()) * 10 + dispatch(std::is_signed<unsigned>{})); // 12
    SEE(traits::Rank<int>::value * 10 + traits::Rank<char>::value); // 12
    SEE(Seven().twice());                                     // 14

    Real *shared = SharedMemory<Real>();
    SharedMemory<Real> again;
    shared[one] = 2.5f;
    SEE(again[1] * 2);                                        // 5
    SEE(fold(values, Size, Sum()) + fold<Real, Sum>(values, 2)); // 13
    if (Size > 8) {
        values[Size * 2 - 1] = 0;
    }
}
} // namespace outer
