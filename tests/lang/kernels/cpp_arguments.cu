/* Functions and templates as arguments, the library that needs no include, and
 * values that are easily got wrong. */

__device__ int add(int a, int b) { return a + b; }
__device__ int multiply(int a, int b);
__device__ int multiply(int a, int b) { return a * b; }
__device__ void halve(int &x) { x /= 2; }
template <typename T> __device__ T larger(T a, T b) { return a < b ? b : a; }

typedef int (*Operation)(int, int);
template <int (*F)(int, int) = add> __device__ int with_three(int x) { return F(x, 3); }
template <Operation F> __device__ int twice(int x) { return (*F)(with_three<F>(x), 2); }
template <typename F> __device__ void each(int *items, F f) { f(items[0]), f(items[1]); }

template <typename T> struct Sum {
    __device__ T operator()(T a, T b) const { return a + b; }
};
template <typename T> struct Least {
    __device__ T operator()(T a, T b) const { return b < a ? b : a; }
};
template <template <typename> class Op, typename T> __device__ T fold(T a, T b)
{
    return Op<T>()(a, b);
}
template <template <typename> class Op> struct Folder {
    static __device__ int of(int a) { return fold<Op>(a, 10); }
};

template <typename F, typename T> __device__ void relay(F &&f, T &&x) { f(std::forward<T>(x)); }
__device__ std::pair<int, float> split(float x) { return {(int)x, x - (int)x}; }

__global__ void k(const int *in, int *out)
{
    int one = in[0];
    SEE(with_three(one));                 // 4
    SEE(with_three<multiply>(one + 1));   // 6
    SEE(with_three<&larger<int>>(one));   // 3
    SEE(twice<add>(one));                 // 6
    SEE(twice<multiply>(one + 4));        // 30
    int items[2] = {8 * one, 20};
    each(items, halve);
    SEE(items[0] * 100 + items[1]); // 410
    relay(halve, items[1]);
    SEE(items[1]); // 5

    SEE(fold<Sum>(one, 2));      // 3
    SEE(Folder<Sum>::of(one));   // 11
    SEE(Folder<Least>::of(one)); // 1

    auto [whole, rest] = split(2.5f * one);
    SEE(whole * 10 + rest * 10);                  // 25
    SEE(sizeof(std::common_type_t<int, double>)); // 8
    SEE(__func__[0]);                             // 107

    const float radius = 0.7f, step = 0.1f;
    SEE(radius / step); // 7

    int chosen = 1;
    const int &choice = one ? chosen : items[0];
    chosen = 7;
    SEE(choice); // 7

    struct Launch {
        dim3 grid;
        int shared;
    } launch{};
    dim3 sizes[2];
    dim3 row = 4 * one;
    SEE(launch.grid.y + sizes[one].z + row.x * row.y); // 6
}
