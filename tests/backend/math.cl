/* What the math contracts speak of. `out` has a row of `count` for each operation. */
__kernel void operations(__global const float *a, __global const float *b, __global float *out,
                         uint count)
{
    uint i = get_global_id(0);
    out[i] = a[i] / b[i];
    out[count + i] = sqrt(a[i]);
    out[2 * count + i] = native_rsqrt(a[i]);
    out[3 * count + i] = fma(a[i], b[i], a[i]);
    out[4 * count + i] = a[i] * b[i];
    out[5 * count + i] = dot(sqrt((float3)(a[i], b[i], 4.0f)), (float3)(0.0f, 1.0f, 0.0f));
}
