/* Atomics, barriers and warps. test_cuda_library.c has the answers. */

enum { ITEMS = 64, ROW = 24 };

struct totals {
    float sum;
    float shared_sum;
    float swapped;
    int down;
    int least;
    unsigned wrapped_up;
    unsigned wrapped_down;
    unsigned plain_up;
    unsigned bits;
    int winners;
    int claim;
};

__device__ void add_to(float *sum, float term)
{
    atomicAdd(sum, term);
}

__global__ void atomics(totals *all)
{
    __shared__ float sum;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0) {
        sum = 0;
    }
    __syncthreads();
    add_to(&sum, 0.25f);
    add_to(&all->sum, i);
    atomicExch(&all->swapped, -2.5f);
    atomicSub(&all->down, 3);
    atomicMin(&all->least, 5 - i);
    atomicInc(&all->wrapped_up, 9);
    atomicDec(&all->wrapped_down, 9);
    atomicInc(&all->plain_up, UINT_MAX);
    atomicOr(&all->bits, 1u << i % 20);
    if (atomicCAS(&all->claim, 0, 7) == 0) {
        atomicAdd(&all->winners, 1);
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicAdd(&all->shared_sum, sum);
    }
}

__global__ void atomics_on_bits(float *values)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicMax((int *)values, __float_as_int(i - 100.0f));
    atomicAdd(values + 1, 0.5f);
}

__global__ void long_atomics(unsigned long long *all)
{
    __shared__ unsigned long long sum;
    unsigned long long i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0) {
        sum = 0;
    }
    __syncthreads();
    atomicAdd(&sum, 1ull << 32);
    atomicMax(all + 1, i << 40);
    atomicCAS(all + 2, 0, 1ull << 63);
    atomicExch(all + 3, 1ull << 50);
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicAdd(all, sum);
    }
}

__global__ void double_atomics(double *all)
{
    __shared__ double sum;
    if (threadIdx.x == 0) {
        sum = 0;
    }
    __syncthreads();
    atomicAdd(&sum, 1 + 0x1p-40);
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicAdd(all, sum);
    }
}

__global__ void barriers(int *out)
{
    int i = threadIdx.y * blockDim.x + threadIdx.x;
    int *row = out + i * ROW;
    row[0] = i;
    __threadfence_block();
    __threadfence();
    __syncthreads();
    int next = out[(i + 1) % ITEMS * ROW];
    __syncthreads();
    row[0] = next;
    for (int turn = 1; turn <= 2; turn++) {
        row[turn] = __syncthreads_count(i % (turn + 2) == 0);
    }
    row[3] = __syncthreads_and(i < ITEMS) != 0;
    row[4] = __syncthreads_and(i != 40) != 0;
    row[5] = __syncthreads_or(i == 40) != 0;
    row[6] = __syncthreads_or(i < 0) != 0;
}

__global__ void warps(int *out)
{
    const unsigned all = 0xFFFFFFFF;
    __shared__ int passed[ITEMS];
    int i = threadIdx.y * blockDim.x + threadIdx.x;
    int *row = out + i * ROW;
    unsigned half = i & 16 ? 0xFFFF0000 : 0xFFFF;
    int alike;
    row[0] = __shfl_sync(all, i, 5);
    row[1] = __shfl_sync(all, i, 11, 8);
    row[2] = __shfl_up_sync(all, i, 3, 16);
    row[3] = __shfl_down_sync(all, (float)i, 3);
    row[4] = __shfl_down_sync(all, i, 3, 8);
    row[5] = __shfl_xor_sync(all, i, 8, 8);
    row[6] = __shfl_xor_sync(all, i + 0x1p-30, 1) * 0x1p30 - (i ^ 1) * 0x1p30;
    row[7] = __shfl_up_sync(all, (long long)i << 33, 1) >> 33;
    row[8] = __ballot_sync(all, i % 4 == 0);
    row[9] = __ballot_sync(half, i % 2) & half;
    row[10] = __any_sync(half, i == 20) != 0;
    row[11] = __all_sync(all, i != 40) != 0;
    row[12] = __match_any_sync(all, i / 4);
    row[13] = __match_all_sync(all, i / 32, &alike);
    row[14] = alike != 0;
    passed[i] = i;
    __syncwarp();
    row[15] = passed[i ^ 31];
    row[16] = __activemask() >> i % warpSize & 1;
#if __CUDA_ARCH__ >= 800
    row[17] = __reduce_add_sync(all, i);
    row[18] = __reduce_min_sync(half, -i);
    row[19] = __reduce_or_sync(half, (unsigned)i);
#else
    row[17] = i / 32 * 1024 + 496;
    row[18] = -(i | 15);
    row[19] = i | 15;
#endif
}
