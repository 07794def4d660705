// The sum of n numbers, as one partial sum for each group. A group's size is a power of two.
//
//   kernelrace run reduce.cl -DSINGLE n=16Mi 'in=rand[n]' 'out=zero[1024]' 'scratch=local[256]'
//       --groups 1024 --local 256 --bytes '4*n'

#ifdef SINGLE
typedef float real;
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#endif

__kernel void reduce(uint n, __global const real *in, __global real *out, __local real *scratch)
{
    const uint item = get_local_id(0);
    const uint stride = get_global_size(0);
    real sum = 0;
    for (uint i = get_global_id(0); i < n; i += stride) {
        sum += in[i];
    }
    scratch[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint span = get_local_size(0) / 2; span > 0; span /= 2) {
        if (item < span) {
            scratch[item] += scratch[item + span];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (item == 0) {
        out[get_group_id(0)] = scratch[0];
    }
}
