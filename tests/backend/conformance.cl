/* Kernels for the conformance suite. Those that OpenMP runs too have twins in the test. */

__kernel void affine(__global const uint *in, __global uint *out, uint count, uint factor)
{
    uint i = get_global_id(0);
    if (i < count) {
        out[i] = in[count - 1 - i] * factor + 1;
    }
}

__kernel void store_at(__global uint *out, int index)
{
    out[index] = 7;
}

__kernel void scalars(uint first, __global double *out, double second, float third)
{
    out[0] = first;
    out[1] = second;
    out[2] = third;
}

/* Each item stores its own place in the grid, once by its ids and once by its group's. */
__kernel void places(__global uint *out)
{
    uint by_ids = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) +
                  get_global_id(0);
    uint x = get_group_id(0) * get_local_size(0) + get_local_id(0);
    uint y = get_group_id(1) * get_local_size(1) + get_local_id(1);
    uint z = get_group_id(2) * get_local_size(2) + get_local_id(2);
    uint width = get_num_groups(0) * get_local_size(0);
    uint height = get_num_groups(1) * get_local_size(1);
    out[by_ids] = (z * height + y) * width + x;
}

__kernel void mirror(__global uint *values)
{
    __local uint tile[96];
    uint item = get_local_id(0);
    tile[item] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = tile[95 - item];
}

/* Two loops, since a driver's cap is on their sum, and an early way out. */
__kernel void turn(__global uint *out, uint turns)
{
    uint state = 1;
    for (uint i = 0; i < turns; i++) {
        state = (state ^ state >> 7) * 69069 + i;
    }
    for (uint i = 0; i < turns; i++) {
        state = (state ^ state >> 7) * 69069 + 3;
    }
    out[0] = state;
    if (turns > 0) {
        return;
    }
    out[0] = 0;
}
