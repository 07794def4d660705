// One explicit time step of the heat equation on an n by n plate whose edges are held fixed.
// heat.job runs it.

__kernel void diffuse(int n, float rate, __global const float *before, __global float *after)
{
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) {
        return;
    }
    const int i = y * n + x;
    const float around = before[i - 1] + before[i + 1] + before[i - n] + before[i + n];
    after[i] = before[i] + rate * (around - 4 * before[i]);
}
