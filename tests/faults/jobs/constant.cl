__kernel void work(__constant float *table, __global float *out)
{
    out[get_global_id(0)] = table[16383 - get_global_id(0)];
}
