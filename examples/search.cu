// One level of a breadth-first search, in a graph where each node has `degree` edges. A node that
// has not been reached has the level -1. search.job runs it.

__global__ void expand(int n, int degree, int level, const int *neighbours, int *levels, int *grew)
{
    int node = blockIdx.x * blockDim.x + threadIdx.x;
    if (node >= n || levels[node] != level) {
        return;
    }
    for (int edge = node * degree; edge < (node + 1) * degree; edge++) {
        int other = neighbours[edge];
        if (levels[other] < 0) {
            levels[other] = level + 1;
            *grew = 1;
        }
    }
}
