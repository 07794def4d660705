// examples/matmul.cu, ported directly.
#define TILE 16

__kernel void matmul_float_16(int n, __global const float *a, __global const float *b,
                              __global float *c)
{
    __local float a_tile[TILE][TILE] __attribute__((aligned(16)));
    __local float b_tile[TILE][TILE] __attribute__((aligned(16)));
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const int column = get_global_id(0);
    const int row = get_global_id(1);
    float sum = 0;
    for (int first = 0; first < n; first += TILE) {
        a_tile[y][x] = row < n && first + x < n ? a[row * n + first + x] : 0;
        b_tile[y][x] = column < n && first + y < n ? b[(first + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int k = 0; k < TILE; k++) {
            sum += a_tile[y][k] * b_tile[k][x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && column < n) {
        c[row * n + column] = sum;
    }
}
