// As kernel.cu, with a flag that stays as it is.

__global__ void work(const float *in, const int *again, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i] / sqrtf(in[i] + *again);
}
