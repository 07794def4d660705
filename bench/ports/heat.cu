// examples/heat.cl, ported directly.

extern "C" __global__ void diffuse(int n, float rate, const float *before, float *after)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) {
        return;
    }
    const int i = y * n + x;
    const float around = before[i - 1] + before[i + 1] + before[i - n] + before[i + n];
    after[i] = before[i] + rate * (around - 4 * before[i]);
}
