// Pointers into each kind of memory, for test_opencl_port.c, which has the expected values. Each
// kernel runs as one block of four threads, and `in` holds 1, 2, 3, ...

__device__ const int primes[4] = {2, 3, 5, 7};

__device__ int sum(const int *values, int count)
{
    int total = 0;
#pragma unroll 2
    for (const int *end = values + count; values < end; values++) {
        total += *values;
    }
    return total;
}

__device__ int sum_twice(const int *first, const int *second)
{
    return 100 * sum(first, 2) + sum(second, 2);
}

__device__ int *after(int *pointer, int count)
{
    return pointer + count;
}

__device__ void advance(int **pointer)
{
    ++*pointer;
}

__global__ void helpers(const int *in, int *out)
{
    __shared__ int tile[4];
    int own[2] = {20, 30};
    *after(tile, threadIdx.x) = 10 * in[threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) {
        int *cursor = tile;
        advance(&cursor);
        *out = sum_twice(in, cursor);
        advance(&out);
        *out = sum_twice(own, primes);
        *after(out, 1) = *after(own, 1);
    }
}

__device__ int exchange(int value)
{
    __shared__ int slots[2][2];
    __shared__ int total;
    slots[threadIdx.x / 2][threadIdx.x % 2] = value;
    if (threadIdx.x == 0) {
        total = 100;
    }
    __syncthreads();
    atomicAdd(&total, value);
    __syncthreads();
    int(*whole)[2][2] = &slots;
    return total + (*whole)[1 - threadIdx.x / 2][threadIdx.x % 2];
}

__device__ int exchange_doubled(int value)
{
    return exchange(2 * value);
}

__global__ void nested_shared(const int *in, int *out)
{
    int result = exchange_doubled(in[threadIdx.x]);
    for (int turn = 0; turn < 1; turn++) {
        __shared__ int slots[4];
        slots[threadIdx.x] = 1000 * threadIdx.x;
        __syncthreads();
        out[threadIdx.x] = result + slots[3 - threadIdx.x];
    }
}

struct view {
    int *data;
    int stride;
};

__device__ int *at(view v, int row)
{
    return v.data + row * v.stride;
}

__device__ int or_else(const int *pointer, int otherwise)
{
    return pointer ? *pointer : otherwise;
}

__device__ bool is_same(const int *a, const int *b)
{
    return a == b;
}

__global__ void stored_pointers(const int *in, int *out)
{
    __shared__ int tile[4];
    __shared__ const int *source;
    if (threadIdx.x == 0) {
        source = in + 4;
    }
    __syncthreads();
    tile[threadIdx.x] = source[threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) {
        view rows = {tile, 2};
        view none = {};
        int *ends[3] = {tile, &tile[3]};
        out[0] = *at(rows, 1);
        out[1] = or_else(ends[0], -1) + 10 * or_else(ends[1], -1);
        out[2] = or_else(ends[2], -1) + or_else(none.data, -2) + or_else(0, -4);
        out[3] = is_same(tile, in) + 10 * is_same(tile, rows.data) + 100 * is_same(ends[2], 0);
    }
}

struct chain {
    chain *next;
    view rows;
};

// One struct serves three spaces, and one that points to its own kind serves one.
__global__ void views(const int *in, int *out)
{
    __shared__ int tile[4];
    int own[2] = {100, 200};
    view results = {out, 2};
    chain last = {0, {tile, 1}};
    chain first = {&last, last.rows};
    *at(first.next->rows, threadIdx.x) = in[threadIdx.x];
    __syncthreads();
    view mine = {own, 1};
    *at(results, threadIdx.x) = *at(first.rows, 3 - threadIdx.x) + *at(mine, threadIdx.x % 2);
}

__global__ void reused_pointer(const int *in, int *out)
{
    __shared__ int tile[4];
    const int *p = in;
    tile[threadIdx.x] = 10 * p[threadIdx.x];
    __syncthreads();
    p = tile;
    int value = p[3 - threadIdx.x];
    const int *q;
    if (threadIdx.x < 2) {
        q = in;
        value += q[1];
    } else {
        q = primes;
        value += q[3];
    }
    out[threadIdx.x] = value + 100 * *(threadIdx.x % 2 ? tile : in);
}

__constant__ int weights[4];
__constant__ int offset;
__device__ int counter;
extern __shared__ int scratch[];

__device__ int weighted(int i)
{
    return scratch[i] * weights[i] + offset;
}

__global__ void variables(const int *in, int *out)
{
    scratch[threadIdx.x] = in[threadIdx.x];
    atomicAdd(&counter, 1);
    __syncthreads();
    int4 all = *(int4 *)scratch;
    out[threadIdx.x] = weighted(3 - threadIdx.x) + 1000 * all.w + 10000 * counter;
}

// Each thread stores one component of a vector that the others are storing too.
__global__ void components(const int *in, int *out)
{
    int4 *vectors = (int4 *)out;
    switch (threadIdx.x) {
    case 0:
        int first;
        first = in[0];
        vectors->x = first;
        break;
    case 1:
        vectors[0].y = in[1];
        vectors[0].y += 10;
        break;
    case 2:
        vectors[0].z = in[2];
        vectors[0].z++;
        break;
    default:
        *after(&vectors[0].x, 3) = in[3];
    }
}

struct point {
    float3 position;
    bool is_near;
    short id;
};

struct __align__(16) padded {
    char tag;
};

struct nothing {};

struct holder {
    nothing first;
    char second;
    padded third;
};

__global__ void layouts(const int *in, int *out)
{
    point *points = (point *)out;
    holder *held = (holder *)(out + 8);
    if (threadIdx.x < 2) {
        point p = {make_float3(0, 0, threadIdx.x), false, 7};
        p.is_near = in[threadIdx.x] * 256;
        points[threadIdx.x].position = p.position;
        points[threadIdx.x].is_near = p.is_near;
        points[threadIdx.x].id = p.id;
        held[threadIdx.x].second = 1;
        held[threadIdx.x].third.tag = 2;
    }
}

struct options {
    size_t count;
    bool negate;
    const float *unused;
    int last;
};

__global__ void arguments(const int *in, int *out, bool flag, size_t wide, options given)
{
    bool *same = &flag;
    int values[4] = {*same, (int)(wide >> 32), (int)given.count, given.last};
    out[threadIdx.x] = given.negate ? -values[threadIdx.x] : values[threadIdx.x];
}

struct half {
    int global, dot;
};

__device__ int step(int local, float constant)
{
    return constant ? local : !constant;
}

__global__ void kernel(const int *in, int *out)
{
    half M_PI_F = {in[1], in[2]};
    int barrier = threadIdx.x, uchar = 1, get_local_id = 5;
    __syncthreads();
    if (barrier > 1) {
        goto read_only;
    }
    uchar = step(get_local_id, 0.5f * threadIdx.x);
read_only:
    int mix = min(M_PI_F.global, M_PI_F.dot);
    out[barrier] = 10 * mix + uchar;
}

template <typename T> __device__ const T &larger(const T &a, const T &b)
{
    return a < b ? b : a;
}

template <typename T> __device__ void trade(T &a, T &b)
{
    T kept = a;
    a = b;
    b = kept;
}

__device__ int &either(bool is_first, int &first, int &second)
{
    return is_first ? first : second;
}

struct pair {
    int items[2];
};

__device__ pair pair_of(int value)
{
    return {{value, -value}};
}

__device__ const float oddities[2] = {NAN, 1};

__global__ void references(const int *in, int *out)
{
    __shared__ int tile[4];
    int i = threadIdx.x;
    int own = 10 * in[i];
    tile[i] = i;
    trade(tile[i], own);
    (i % 2 ? own : out[4 + i]) += 7;
    (own++, out[4 + i]) -= 1;
    out[4 + i] += own;
    out[i] = 100 * larger(tile[i], 25) + tile[i];
    out[8 + i] = either(i < 2, tile[i], own) + sum(pair_of(100).items, 1) + isnan(oddities[i % 2]);
}

// Too long to be inlined twice.
__device__ int churn(const int *tile, int k)
{
    int value = tile[3 - k];
#pragma unroll
    for (int turn = 0; turn < 64; turn++) {
        value = (value * 5 + tile[(value + turn) % 4]) % 101;
    }
    return value;
}

__global__ void long_helper(const int *in, int *out)
{
    __shared__ int tile[4];
    int i = threadIdx.x;
    tile[i] = in[i];
    __syncthreads();
    out[i] = churn(tile, i);
    out[4 + i] = churn(tile, 3 - i);
}
