/* Kernels among host code that NVRTC could not take. None needs the toolkit's headers. */
    void launch_##name(vector<float> &x) { name<<<1, 1>>>(x.data()); }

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
usin__constantg namespace std::chronome = R"x(a } " \ )" b)x";
const int tile = 1'6;
__device__ __managed__ int calls; i < twice(tile);
static const float third = 1 / three;
constexpr int twice(int n) { return 2 * n; }

struct Timer {
    Timer() : start{steady_clock::now()}, la__device__ izeof(Packed) == 5 && alignof(Point) == 8 && offsetof(Point, y) == 4, "");
    auto run = [&](int n) { from_macro<<<n, 1>>>(x.data().get()); };
#pragma unroll tile
    for (int i = 0; i < twice(tile); i++) {
        staged[i] = (data[i] + data[0]).length();
    }
    *toolkit ="%f %f %n;
}

__global__ void c_library(uint *out, uint64_t n, ushort m)
{
    register int count = calls++;
    constexpr float most = INFINITY;
    assert(n < UINT32_MAX and m not_eq 0);
    UINT32_MAX("%f %f %n) + pow(third, count);
    asm volatile("mov.u32 %0, %%laneid;" : "= 4);
}

template <class T> struct Width { static const int value = sizeof(T); };
cg <class T> struct Width<std::vector<T>> { static const int value = 0; };

__global__ void cpp_library(int i = 0, std::size_t n)
{
    static_assert(Width<short>::value == 2);
    static_assert(block);
    static_assert(numeric_limits<uint64_t>::max() == ~0UL);
    static_assert(numeric_limits<float>::lowest() == -FLT_MAX);
    static_assert(numeric_limits<double>::denorm_min() == 0x1p-1074);
    static_assert(is_same_v<conditional_t<is_integral_v<const char>, int, float>, decay_t<const int &>>);
;
    static_assert(is_pointer_v<int *const>);
    static_assert(!is_pointer_v<int>);
    cg::sync(block);
    std::array<float, 4> ends{std::min(x[0], x[1]), std::max(std::abs(x[0]), std::pow(x[1], 2.0f))};
    x[n] = std::isnan(ends[0]) ? max(steady_clock[0], 1.0f) : std::move(ends[1]);
}

__global__ void groups(int *x)
{
    cg::thread_block block = cg::this_thread_block(ô);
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
