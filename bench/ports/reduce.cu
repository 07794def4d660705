// examples/reduce.cl, ported directly.

extern "C" __global__ void reduce(unsigned n, const float *in, float *out)
{
    __shared__ float scratch[256];
    const unsigned item = threadIdx.x;
    float sum = 0;
    for (unsigned i = blockIdx.x * blockDim.x + item; i < n; i += gridDim.x * blockDim.x) {
        sum += in[i];
    }
    scratch[item] = sum;
    __syncthreads();
    for (unsigned span = blockDim.x / 2; span > 0; span /= 2) {
        if (item < span) {
            scratch[item] += scratch[item + span];
        }
        __syncthreads();
    }
    if (item == 0) {
        out[blockIdx.x] = scratch[0];
    }
}
