/* Kernels among host code that NVRTC could not take. None needs the toolkit's headers. */
#include <sys/time.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <cooperative_groups.h>
#include <cstdint>
#include <iostream>
#include <limits>
#include <math_constants.h>
#include <thrust/device_vector.h>
#include <type_traits>
#include <vector>

#include "cuda_runtime.h"
#include "device_launch_parameters.h"

using namespace std;
using namespace std::chrono;
namespace cg = cooperative_groups;

#define BOTH(name)                                                                                 \
    __global__ void name(float *x) { _Pragma("unroll") for (int i = 0; i < 4; i++) x[i] = i; }     \
    void launch_##name(vector<float> &x) { name<<<1, 1>>>(x.data()); }
BOTH(from_macro)

vector<vector<vector<int>>> data;
const string name = R"x(a } " \ )" b)x";
const int tile = 1'6;
__device__ __managed__ int calls;
const float three = 3;
static const float third = 1 / three;
constexpr int twice(int n) { return 2 * n; }

struct Timer {
    Timer() : start{steady_clock::now()}, laps(0) {}
    time_point<steady_clock> start;
    int laps;
};

struct __align__(8) Point {
    float x, y;
    __host__ __device__ float length() const;
    void print() const { cout << x << endl; }
    friend ostream &operator<<(ostream &out, const Point &p) { return out << p.x; }
};
float Point::length() const { return std::sqrt(x * x + y * y); }
__device__ Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }

#pragma pack(push, 1)
struct Packed {
    char tag;
    int value;
};
#pragma pack(pop)

__global__ void __launch_bounds__(256) classes(Point *data, float *name)
{
    static_assert(sizeof(Packed) == 5 && alignof(Point) == 8 && offsetof(Point, y) == 4, "");
    __shared__ float staged[twice(tile)];
#pragma unroll tile
    for (int i = 0; i < twice(tile); i++) {
        staged[i] = (data[i] + data[0]).length();
    }
    *name = staged[threadIdx.x];
}

__global__ void c_library(uint *out, uint64_t n, ushort m)
{
    register int count = calls++;
    constexpr float most = INFINITY;
    assert(n < UINT32_MAX and m not_eq 0);
    printf("%f %f %f %f\n", M_PI * CUDART_PI_F * count, FLT_EPSILON, most, NAN);
    memset(out, 0, sizeof(size_t));
    static_assert(sizeof(sqrt(m)) == 8);
    static_assert(sizeof(fmax(most, 0.0)) == 8);
    static_assert(sizeof(fmax(most, 0)) == 4);
    out[2] = pow(2, m) + floor(n) + fma(most, 2, 1.0) + isnan(m);
    out[3] = pow(third, n) + pow(third, count);
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(out[1]));
}

template <class T> struct Width { static const int value = sizeof(T); };
template <class T> struct Width<std::vector<T>> { static const int value = 0; };

__global__ void cpp_library(float *x, std::size_t n)
{
    static_assert(Width<short>::value == 2);
    static_assert(numeric_limits<int8_t>::min() == -128);
    static_assert(numeric_limits<uint64_t>::max() == ~0UL);
    static_assert(numeric_limits<float>::lowest() == -FLT_MAX);
    static_assert(numeric_limits<double>::denorm_min() == 0x1p-1074);
    static_assert(is_same_v<conditional_t<is_integral_v<const char>, int, float>, decay_t<const int &>>);
    static_assert(is_same_v<make_unsigned_t<long>, unsigned long>);
    static_assert(is_pointer_v<int *const>);
    static_assert(!is_pointer_v<int>);
    static_assert(is_same_v<decltype(std::exp(1.0f)), float>, "");
    std::array<float, 2> ends{std::min(x[0], x[1]), std::max(std::abs(x[0]), std::pow(x[1], 2.0f))};
    x[n] = std::isnan(ends[0]) ? max(ends[0], 1.0f) : std::move(ends[1]);
}

__global__ void groups(int *x)
{
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<16> half = cg::tiled_partition<16>(block);
    cg::sync(block);
    x[block.thread_rank()] = half.shfl_down(*x, 1) + half.ballot(*x);
}

int main()
{
    thrust::device_vector<float> x(4);
    auto run = [&](int n) { from_macro<<<n, 1>>>(x.data().get()); };
    run(1);
}
