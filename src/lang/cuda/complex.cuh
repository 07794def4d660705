/* What a port reads in the place of cuComplex.h. */
typedef float2 cuFloatComplex;
typedef float2 cuComplex;
typedef double2 cuDoubleComplex;

__device__ cuFloatComplex make_cuFloatComplex(float real, float imaginary)
{
    return make_float2(real, imaginary);
}

__device__ float cuCrealf(cuFloatComplex z)
{
    return z.x;
}

__device__ float cuCimagf(cuFloatComplex z)
{
    return z.y;
}

__device__ float cuCabsf(cuFloatComplex z)
{
    return hypotf(z.x, z.y);
}

__device__ cuFloatComplex cuConjf(cuFloatComplex z)
{
    return make_float2(z.x, -z.y);
}

__device__ cuFloatComplex cuCaddf(cuFloatComplex a, cuFloatComplex b)
{
    return make_float2(a.x + b.x, a.y + b.y);
}

__device__ cuFloatComplex cuCsubf(cuFloatComplex a, cuFloatComplex b)
{
    return make_float2(a.x - b.x, a.y - b.y);
}

__device__ cuFloatComplex cuCmulf(cuFloatComplex a, cuFloatComplex b)
{
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__device__ cuFloatComplex cuCfmaf(cuFloatComplex a, cuFloatComplex b, cuFloatComplex c)
{
    return make_float2(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);
}

/* Both are scaled first, so that the square of a size cannot overflow. */
__device__ cuFloatComplex cuCdivf(cuFloatComplex a, cuFloatComplex b)
{
    float scale = 1 / (fabsf(b.x) + fabsf(b.y));
    a = make_float2(a.x * scale, a.y * scale);
    b = make_float2(b.x * scale, b.y * scale);
    scale = 1 / (b.x * b.x + b.y * b.y);
    a = cuCmulf(a, cuConjf(b));
    return make_float2(a.x * scale, a.y * scale);
}

__device__ cuDoubleComplex make_cuDoubleComplex(double real, double imaginary)
{
    return make_double2(real, imaginary);
}

__device__ double cuCreal(cuDoubleComplex z)
{
    return z.x;
}

__device__ double cuCimag(cuDoubleComplex z)
{
    return z.y;
}

__device__ double cuCabs(cuDoubleComplex z)
{
    return hypot(z.x, z.y);
}

__device__ cuDoubleComplex cuConj(cuDoubleComplex z)
{
    return make_double2(z.x, -z.y);
}

__device__ cuDoubleComplex cuCadd(cuDoubleComplex a, cuDoubleComplex b)
{
    return make_double2(a.x + b.x, a.y + b.y);
}

__device__ cuDoubleComplex cuCsub(cuDoubleComplex a, cuDoubleComplex b)
{
    return make_double2(a.x - b.x, a.y - b.y);
}

__device__ cuDoubleComplex cuCmul(cuDoubleComplex a, cuDoubleComplex b)
{
    return make_double2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__device__ cuDoubleComplex cuCfma(cuDoubleComplex a, cuDoubleComplex b, cuDoubleComplex c)
{
    return make_double2(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);
}

/* Both are scaled first, so that the square of a size cannot overflow. */
__device__ cuDoubleComplex cuCdiv(cuDoubleComplex a, cuDoubleComplex b)
{
    double scale = 1 / (fabs(b.x) + fabs(b.y));
    a = make_double2(a.x * scale, a.y * scale);
    b = make_double2(b.x * scale, b.y * scale);
    scale = 1 / (b.x * b.x + b.y * b.y);
    a = cuCmul(a, cuConj(b));
    return make_double2(a.x * scale, a.y * scale);
}

__device__ cuComplex make_cuComplex(float real, float imaginary)
{
    return make_float2(real, imaginary);
}

__device__ cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z)
{
    return make_double2(z.x, z.y);
}

__device__ cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z)
{
    return make_float2(z.x, z.y);
}
