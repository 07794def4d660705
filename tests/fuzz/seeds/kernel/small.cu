#include "header.h"
#include <cstdio>
template <int N> struct box { float v[N]; __device__ float &operator[](int i) { return v[i]; } };
__global__ void k(float *a, int n) { box<2> b{}; b[1] = n; a[threadIdx.x] = b[1]; }
int main() { k<<<1, 2>>>(0, 1); }
