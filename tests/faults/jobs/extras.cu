// All that only CUDA's own kernels can have. The simulated compiler reads only the headings.
__constant__ float weights[16];

__global__ void child() {}

__global__ void work(const float *in, cudaTextureObject_t picture, cudaSurfaceObject_t canvas,
                     float *out)
{
    extern __shared__ float tile[];
    tile[0] = tex2D<float>(picture, 0, 0) + weights[0];
    surf2Dwrite(tile[0], canvas, 0, 0);
    out[0] = in[0];
    child<<<1, 1>>>();
}
