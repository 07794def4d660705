__kernel void work(__read_only image2d_t picture, sampler_t sampler, __global float *out)
{
    int x = get_global_id(0);
    out[x] = read_imagef(picture, sampler, (int2)(x, 0)).x;
}
