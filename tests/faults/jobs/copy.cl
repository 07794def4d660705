__kernel void work(__global const float *in, __global float *out)
{
    int i = get_global_id(0);
    out[i] = in[i] / sqrt(in[i]);
}
