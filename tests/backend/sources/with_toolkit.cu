/* Kernels that need the CUDA toolkit's own headers. */
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/cub.cuh>
#include <cublas_v2.h>
#include <cuda/atomic>
#include <cuda_bf16.h>
#include <cufft.h>
#include <curand_kernel.h>
#include <mma.h>
#include <thrust/sort.h>

namespace cg = cooperative_groups;

__global__ void halves(half2 *x, __nv_bfloat16 *y)
{
    x[0] = __hfma2(x[0], x[1], x[2]);
    *y = __float2bfloat16(__low2float(x[0]));
}

__global__ void tensor_cores(const half *a, float *c)
{
    using namespace nvcuda;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0);
    wmma::load_matrix_sync(left, a, 16);
    wmma::load_matrix_sync(right, a, 16);
    wmma::mma_sync(sum, left, right, sum);
    wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);
}

__global__ void random_numbers(float *x)
{
    curandStatePhilox4_32_10_t state;
    curand_init(1, threadIdx.x, 0, &state);
    *x = curand_normal(&state);
}

__global__ void coalesced_sum(int *x)
{
    *x = cg::reduce(cg::coalesced_threads(), *x, cg::plus<int>());
}

__global__ void block_sum(int *x)
{
    using Reduce = cub::BlockReduce<int, 128>;
    __shared__ Reduce::TempStorage storage;
    *x = Reduce(storage).Sum(x[threadIdx.x]);
}

__global__ void counter(int *x, uint64_t n)
{
    cuda::atomic_ref<int, cuda::thread_scope_device>(*x).fetch_add(n);
}

__global__ void complex_numbers(cufftComplex *x)
{
    *x = cuCmulf(x[0], x[1]);
}
