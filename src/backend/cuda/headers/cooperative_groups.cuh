/* Stands in for cooperative_groups.h where there is no toolkit: a block, and its tiles of up to a
 * warp. */
#ifndef KR_COOPERATIVE_GROUPS
#define KR_COOPERATIVE_GROUPS

namespace cooperative_groups
{

struct thread_block {
    static void sync()
    {
        __syncthreads();
    }
    static unsigned size()
    {
        return blockDim.x * blockDim.y * blockDim.z;
    }
    static unsigned num_threads()
    {
        return size();
    }
    static unsigned thread_rank()
    {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    static dim3 thread_index()
    {
        return dim3(threadIdx.x, threadIdx.y, threadIdx.z);
    }
    static dim3 group_index()
    {
        return dim3(blockIdx.x, blockIdx.y, blockIdx.z);
    }
    static dim3 group_dim()
    {
        return blockDim;
    }
    static dim3 dim_threads()
    {
        return blockDim;
    }
};

template <unsigned width, class Parent = void> class thread_block_tile
{
    static_assert(width <= 32 && (width & (width - 1)) == 0,
                  "a tile this wide needs the CUDA toolkit's headers");
    static unsigned first_lane()
    {
        return thread_block::thread_rank() % 32 / width * width;
    }
    static unsigned lanes()
    {
        return ~0U >> (32 - width) << first_lane();
    }

  public:
    static void sync()
    {
        __syncwarp(lanes());
    }
    static constexpr unsigned size()
    {
        return width;
    }
    static constexpr unsigned num_threads()
    {
        return width;
    }
    static unsigned thread_rank()
    {
        return thread_block::thread_rank() % width;
    }
    static unsigned meta_group_rank()
    {
        return thread_block::thread_rank() / width;
    }
    static unsigned meta_group_size()
    {
        return (thread_block::size() + width - 1) / width;
    }

    template <class T> static T shfl(T value, int rank)
    {
        return __shfl_sync(lanes(), value, rank, width);
    }
    template <class T> static T shfl_up(T value, unsigned by)
    {
        return __shfl_up_sync(lanes(), value, by, width);
    }
    template <class T> static T shfl_down(T value, unsigned by)
    {
        return __shfl_down_sync(lanes(), value, by, width);
    }
    template <class T> static T shfl_xor(T value, unsigned bits)
    {
        return __shfl_xor_sync(lanes(), value, bits, width);
    }
    static unsigned ballot(int holds)
    {
        return (__ballot_sync(lanes(), holds) & lanes()) >> first_lane();
    }
    static int any(int holds)
    {
        return ballot(holds) != 0;
    }
    static int all(int holds)
    {
        return ballot(!holds) == 0;
    }
};

inline thread_block this_thread_block()
{
    return {};
}
template <unsigned width> thread_block_tile<width> tiled_partition(const thread_block &)
{
    return {};
}
template <class Group> void sync(const Group &group)
{
    group.sync();
}

} // namespace cooperative_groups

#endif
