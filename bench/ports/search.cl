// examples/search.cu, ported directly.

__kernel void expand(int n, int degree, int level, __global const int *neighbours,
                     __global int *levels, __global int *grew)
{
    int node = get_global_id(0);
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
