/* Cooperative groups. test_cuda_library.c has the answers. */
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

enum { ITEMS = 64, ROW = 24 };

__device__ int sum_over(cg::thread_group group, int *terms, int term)
{
    terms[group.thread_rank()] = term;
    group.sync();
    int sum = 0;
    for (unsigned i = 0; i < group.size(); i++) {
        sum += terms[i];
    }
    return sum;
}

__global__ void blocks(int *out)
{
    __shared__ int terms[ITEMS];
    cg::thread_block block = cg::this_thread_block();
    auto grid = cg::this_grid();
    int *row = out + grid.thread_rank() * ROW;
    row[0] = sum_over(block, terms, block.thread_rank());
    cg::sync(block);
    row[1] = block.thread_index().y;
    row[2] = grid.size() + block.size();
}

__global__ void tiles(int *out)
{
    __shared__ int terms[ITEMS];
    auto block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    auto tile = cg::tiled_partition<8>(warp);
    int i = block.thread_rank();
    int *row = out + i * ROW;
    row[0] = warp.meta_group_rank() * 10 + tile.meta_group_rank();
    row[1] = tile.shfl(i, 2);
    row[2] = tile.shfl_down(i, 1);
    row[3] = tile.ballot(i % 8 < 3);
    row[4] = cg::reduce(tile, i, cg::plus<int>());
    row[5] = cg::reduce(warp, (float)i, cg::greater<float>());
    row[6] = cg::exclusive_scan(tile, 2);
    row[7] = sum_over(tile, terms + i / 8 * 8, 1);
    if (i % 2) {
        cg::coalesced_group odd = cg::coalesced_threads();
        row[8] = odd.shfl(i, odd.thread_rank());
    }
    struct Mixed {
        short small[2];
        float2 pair;
    } mixed = {{1, (short)i}, {0, 100.0f * i}};
    mixed = tile.shfl_xor(mixed, 1);
    row[9] = mixed.small[1] + mixed.pair.y;
}
