/* Kernels for fuzzed job files: between them they take every kind of argument. */
#define BLOCK 32

struct node {
    int start;
    char count;
    double weight[2];
};

__constant__ float table[4];

__global__ void fill(node *nodes, node p, float4 v, float *bodies, cudaTextureObject_t picture)
{
    extern __shared__ float room[];
    bodies[0] = room[0] + nodes->start + p.count + v.x + table[1] + tex2D<float4>(picture, 0, 0).x;
}

template <typename T> __global__ void scale(T *a, const unsigned char *b, int n, short turn)
{
    a[threadIdx.x % n] = b[turn] * BLOCK * STEP;
}
