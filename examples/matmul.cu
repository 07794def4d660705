// c = a * b for square matrices in row order, a tile at a time through shared memory.
//
//   kernelrace run 'matmul.cu:matmul<float,16>' n=512 'a,b=rand(-1,1)[n][n]' 'c=zero[n][n]'
//       --global n,n --local 16,16 --flops '2*n*n*n'

template <typename Real, int Tile>
__global__ void matmul(int n, const Real *a, const Real *b, Real *c)
{
    __shared__ Real a_tile[Tile][Tile];
    __shared__ Real b_tile[Tile][Tile];
    const int x = threadIdx.x;
    const int y = threadIdx.y;
    const int column = blockIdx.x * Tile + x;
    const int row = blockIdx.y * Tile + y;
    Real sum = 0;
    for (int first = 0; first < n; first += Tile) {
        a_tile[y][x] = row < n && first + x < n ? a[row * n + first + x] : 0;
        b_tile[y][x] = column < n && first + y < n ? b[(first + y) * n + column] : 0;
        __syncthreads();
#pragma unroll
        for (int k = 0; k < Tile; k++) {
            sum += a_tile[y][k] * b_tile[k][x];
        }
        __syncthreads();
    }
    if (row < n && column < n) {
        c[row * n + column] = sum;
    }
}
