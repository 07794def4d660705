/* What a port reads in the place of cooperative_groups.h and the headers beside it.
 *
 * The library knows three names for it. __within_warp(n) is n, and refuses a device without warps
 * and a group wider than one. __sync_group(mask) waits for those of the warp, or with a mask of 0
 * for the block. __sync_grid refuses. */
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

namespace cooperative_groups
{

__device__ unsigned rank_in_block()
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ unsigned tile_mask(unsigned size)
{
    return (0xFFFFFFFFu >> (32 - size)) << (rank_in_block() & (32 - size));
}

/* Any group, once its kind is forgotten. */
struct thread_group {
    unsigned rank;
    unsigned count;
    unsigned mask;

    __device__ void sync() const { __sync_group(mask); }
    __device__ unsigned thread_rank() const { return rank; }
    __device__ unsigned size() const { return count; }
    __device__ unsigned num_threads() const { return count; }
};

__device__ thread_group make_group(unsigned rank, unsigned count, unsigned mask)
{
    thread_group group = {rank, count, mask};
    return group;
}

struct thread_block {
    static __device__ void sync() { __syncthreads(); }
    static __device__ unsigned thread_rank() { return rank_in_block(); }
    static __device__ unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    static __device__ unsigned num_threads() { return size(); }
    static __device__ dim3 group_index() { return blockIdx; }
    static __device__ dim3 thread_index() { return threadIdx; }
    static __device__ dim3 group_dim() { return blockDim; }
    static __device__ dim3 dim_threads() { return blockDim; }
    __device__ operator thread_group() const { return make_group(thread_rank(), size(), 0); }
};

__device__ thread_block this_thread_block()
{
    return thread_block();
}

struct grid_group {
    static __device__ void sync() { __sync_grid(); }
    static __device__ unsigned long long block_rank()
    {
        return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static __device__ unsigned long long num_blocks()
    {
        return (unsigned long long)gridDim.x * (gridDim.y * gridDim.z);
    }
    static __device__ unsigned long long thread_rank()
    {
        return block_rank() * thread_block::size() + rank_in_block();
    }
    static __device__ unsigned long long size() { return num_blocks() * thread_block::size(); }
    static __device__ unsigned long long num_threads() { return size(); }
    static __device__ dim3 block_index() { return blockIdx; }
    static __device__ dim3 group_dim() { return gridDim; }
    static __device__ dim3 dim_blocks() { return gridDim; }
};

__device__ grid_group this_grid()
{
    return grid_group();
}

template <unsigned Size, typename Parent = void> struct thread_block_tile {
    unsigned parent_rank;
    unsigned parent_size;

    __device__ thread_block_tile(unsigned rank, unsigned size) : parent_rank(rank), parent_size(size)
    {
    }
    template <typename Other>
    __device__ thread_block_tile(const thread_block_tile<Size, Other> &tile)
        : parent_rank(tile.parent_rank), parent_size(tile.parent_size)
    {
    }

    static __device__ unsigned mask()
    {
        return __within_warp(Size) == 32 ? 0xFFFFFFFFu : tile_mask(Size);
    }
    static __device__ unsigned from_warp(unsigned bits)
    {
        return Size == 32 ? bits : (bits & mask()) >> (rank_in_block() & (32 - Size));
    }

    static __device__ constexpr unsigned size() { return Size; }
    static __device__ constexpr unsigned num_threads() { return Size; }
    static __device__ unsigned thread_rank() { return rank_in_block() % Size; }
    __device__ unsigned meta_group_rank() const { return parent_rank / Size; }
    __device__ unsigned meta_group_size() const { return (parent_size + Size - 1) / Size; }
    __device__ operator thread_group() const { return make_group(thread_rank(), Size, mask()); }

    static __device__ void sync() { __syncwarp(mask()); }
    static __device__ int any(int vote) { return __any_sync(mask(), vote); }
    static __device__ int all(int vote) { return __all_sync(mask(), vote); }
    static __device__ unsigned ballot(int vote) { return from_warp(__ballot_sync(mask(), vote)); }

    template <typename T> static __device__ T shfl(T value, int source)
    {
        return __shfl_sync(mask(), value, source, Size);
    }
    template <typename T> static __device__ T shfl_up(T value, unsigned distance)
    {
        return __shfl_up_sync(mask(), value, distance, Size);
    }
    template <typename T> static __device__ T shfl_down(T value, unsigned distance)
    {
        return __shfl_down_sync(mask(), value, distance, Size);
    }
    template <typename T> static __device__ T shfl_xor(T value, unsigned flips)
    {
        return __shfl_xor_sync(mask(), value, flips, Size);
    }
    template <typename T> static __device__ unsigned match_any(T value)
    {
        return from_warp(__match_any_sync(mask(), value));
    }
    template <typename T> static __device__ unsigned match_all(T value, int &are_alike)
    {
        return from_warp(__match_all_sync(mask(), value, &are_alike));
    }
};

template <unsigned Size, typename Parent>
__device__ thread_block_tile<Size> tiled_partition(const Parent &parent)
{
    return thread_block_tile<Size>(parent.thread_rank(), parent.size());
}

__device__ thread_group tiled_partition(const thread_block &block, unsigned size)
{
    return make_group(rank_in_block() % size, size, tile_mask(__within_warp(size)));
}

/* The threads of a warp that are at one place. */
struct coalesced_group {
    unsigned mask;

    __device__ unsigned lane_of(unsigned rank) const
    {
        unsigned rest = mask;
        for (unsigned i = 0; i < rank; i++) {
            rest &= rest - 1;
        }
        return __ffs(rest) - 1;
    }

    __device__ unsigned size() const { return __popc(mask); }
    __device__ unsigned num_threads() const { return size(); }
    __device__ unsigned thread_rank() const
    {
        return __popc(mask & ((1u << rank_in_block() % 32) - 1));
    }
    __device__ operator thread_group() const { return make_group(thread_rank(), size(), mask); }

    __device__ void sync() const { __syncwarp(mask); }
    __device__ int any(int vote) const { return __any_sync(mask, vote); }
    __device__ int all(int vote) const { return __all_sync(mask, vote); }
    __device__ unsigned ballot(int vote) const
    {
        unsigned votes = __ballot_sync(mask, vote);
        unsigned by_rank = 0;
        for (unsigned rest = mask, bit = 1; rest; rest &= rest - 1, bit <<= 1) {
            by_rank |= votes & rest & -rest ? bit : 0;
        }
        return by_rank;
    }

    template <typename T> __device__ T shfl(T value, unsigned source) const
    {
        return __shfl_sync(mask, value, lane_of(source));
    }
    template <typename T> __device__ T shfl_up(T value, unsigned distance) const
    {
        unsigned rank = thread_rank();
        return shfl(value, rank >= distance ? rank - distance : rank);
    }
    template <typename T> __device__ T shfl_down(T value, unsigned distance) const
    {
        unsigned rank = thread_rank();
        return shfl(value, rank + distance < size() ? rank + distance : rank);
    }
};

__device__ coalesced_group coalesced_threads()
{
    coalesced_group group = {__activemask()};
    return group;
}

template <unsigned Size, typename Parent, typename Label>
__device__ coalesced_group labeled_partition(const thread_block_tile<Size, Parent> &tile,
                                             Label label)
{
    coalesced_group group = {__match_any_sync(tile.mask(), label)};
    return group;
}

template <typename Label>
__device__ coalesced_group labeled_partition(const coalesced_group &parent, Label label)
{
    coalesced_group group = {__match_any_sync(parent.mask, label)};
    return group;
}

template <typename Group> __device__ coalesced_group binary_partition(const Group &parent, bool side)
{
    return cooperative_groups::labeled_partition(parent, (int)side);
}

template <typename Group> __device__ void sync(const Group &group)
{
    group.sync();
}

template <typename Group> __device__ void synchronize(const Group &group)
{
    group.sync();
}

template <typename Group> __device__ unsigned long long thread_rank(const Group &group)
{
    return group.thread_rank();
}

template <typename Group> __device__ unsigned long long group_size(const Group &group)
{
    return group.size();
}

/* ---- Reductions and scans ---- */

template <typename T> struct plus {
    __device__ T operator()(T a, T b) const { return a + b; }
};
template <typename T> struct less {
    __device__ T operator()(T a, T b) const { return b < a ? b : a; }
};
template <typename T> struct greater {
    __device__ T operator()(T a, T b) const { return a < b ? b : a; }
};
template <typename T> struct bit_and {
    __device__ T operator()(T a, T b) const { return a & b; }
};
template <typename T> struct bit_or {
    __device__ T operator()(T a, T b) const { return a | b; }
};
template <typename T> struct bit_xor {
    __device__ T operator()(T a, T b) const { return a ^ b; }
};

template <typename Group, typename T, typename Operation>
__device__ T inclusive_scan(const Group &group, T value, Operation combine)
{
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T earlier = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance) {
            value = combine(value, earlier);
        }
    }
    return value;
}

template <typename Group, typename T, typename Operation>
__device__ T exclusive_scan(const Group &group, T value, Operation combine)
{
    T earlier = group.shfl_up(cooperative_groups::inclusive_scan(group, value, combine), 1);
    return group.thread_rank() == 0 ? T(0) : earlier;
}

template <typename Group, typename T> __device__ T inclusive_scan(const Group &group, T value)
{
    return cooperative_groups::inclusive_scan(group, value, plus<T>());
}

template <typename Group, typename T> __device__ T exclusive_scan(const Group &group, T value)
{
    return cooperative_groups::exclusive_scan(group, value, plus<T>());
}

template <unsigned Size, typename Parent, typename T, typename Operation>
__device__ T reduce(const thread_block_tile<Size, Parent> &tile, T value, Operation combine)
{
    for (unsigned flips = Size / 2; flips > 0; flips /= 2) {
        value = combine(value, tile.shfl_xor(value, flips));
    }
    return value;
}

template <typename T, typename Operation>
__device__ T reduce(const coalesced_group &group, T value, Operation combine)
{
    return group.shfl(cooperative_groups::inclusive_scan(group, value, combine), group.size() - 1);
}

/* These are one instruction in CUDA, and so must be in a port. */
#if __CUDA_ARCH__ >= 800
#define __REDUCE_AT_ONCE(T, operation, intrinsic)                                                    \
    template <unsigned Size, typename Parent>                                                      \
    __device__ T reduce(const thread_block_tile<Size, Parent> &tile, T value, operation<T>)        \
    {                                                                                              \
        return intrinsic(tile.mask(), value);                                                      \
    }
__REDUCE_AT_ONCE(int, plus, __reduce_add_sync)
__REDUCE_AT_ONCE(int, less, __reduce_min_sync)
__REDUCE_AT_ONCE(int, greater, __reduce_max_sync)
__REDUCE_AT_ONCE(unsigned, plus, __reduce_add_sync)
__REDUCE_AT_ONCE(unsigned, less, __reduce_min_sync)
__REDUCE_AT_ONCE(unsigned, greater, __reduce_max_sync)
#undef __REDUCE_AT_ONCE
#endif

} // namespace cooperative_groups

#endif
