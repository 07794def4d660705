/* C's meaning, expression by expression. The test compiles this file as host C too, where PAIR
 * takes its second argument. Each item has its own inputs, and ROW outputs. */
#ifndef PAIR
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define PAIR(opencl, c) opencl
#endif
/* NOLINTBEGIN: implicit conversions are what is tested. */
#define ROW 128
#define PUT(value) (out[at++] = (value))

kernel void integers(global const int *in, global long *out)
{
    uint at = get_global_id(0) * ROW;
    int a = in[2 * get_global_id(0)], b = in[2 * get_global_id(0) + 1];
    uint u = a;
    char c = a;
    uchar byte = b;
    short s = a;
    ushort half_word = b;
    long wide = (long)a * b;
    PUT(a / b), PUT(a % b), PUT(a % 7), PUT(u / b), PUT(u % 10), PUT(-7 % 3), PUT(a < u);
    PUT(a >> 3), PUT(u >> 3), PUT(~a), PUT(!a), PUT(a && b), PUT((a > b) + (a != b)), PUT(- -a);
    PUT(c), PUT(byte), PUT(s), PUT(half_word), PUT(c * byte), PUT(~byte), PUT((ushort)c);
    PUT(wide), PUT(wide / 1000), PUT(wide % 1000), PUT((ulong)wide >> 40), PUT((int)wide);
    PUT(c += 100), PUT(byte++), PUT(--byte), PUT(byte <<= 3), PUT(s *= 3), PUT(half_word -= 9);
    PUT(s %= 5), PUT(c >>= 1), PUT(byte /= -3), PUT(u += wide), PUT((bool)byte), PUT(INT_MIN);
    PUT(a & 1 ? -1 : 1u), PUT(0x80000000 > a), PUT(4000000000 - a), PUT('\n' + '\xFF');
    PUT((int)((a % 4096) * 0.25f)), PUT(sizeof(short) + sizeof wide);
    PUT(PAIR(u << b, u << (b & 31))), PUT(PAIR(wide >> b, wide >> (b & 63)));
    PUT(PAIR(abs(a), labs(a))), PUT(PAIR(abs_diff(a, b), labs((long)a - b)));
    PUT(PAIR(clz(u | 1), __builtin_clz(u | 1))),
        PUT(PAIR(popcount(wide), __builtin_popcountl(wide)));
    PUT(PAIR(mul_hi(a, b), wide >> 32)),
        PUT(PAIR(mul_hi(wide, -wide), (__int128)wide * -wide >> 64));
    PUT(PAIR(rotate(u, 5u), u << 5 | u >> 27)), PUT(PAIR(hadd(a, b), ((long)a + b) >> 1));
    PUT(PAIR(add_sat(a, b), fmin(fmax((double)a + b, INT_MIN), INT_MAX)));
    PUT(PAIR(convert_uchar_sat(a), fmin(fmax(a, 0), 255))), PUT(PAIR(min(c, (char)3), fmin(c, 3)));
    PUT(PAIR(convert_short_sat_rte((a % 99999) * 0.5f),
             fmin(fmax(rint(a % 99999 * 0.5), -32768), 32767)));
    PUT(PAIR(clamp(a, -5, 5), fmin(fmax(a, -5), 5))), PUT(PAIR(select(a, b, a > 0), a > 0 ? b : a));
    PUT(PAIR(as_uchar4(a).z, (uchar)(a >> 16))),
        PUT(PAIR(as_long((int2)(b, 1)), (uint)b + (1L << 32)));
    PUT(PAIR(as_int(1.0f), 0x3F800000)), PUT(PAIR(upsample(s, half_word), s * 65536 + half_word));

    PUT(PAIR(mul_hi(a, 1), a >> 31)), PUT(PAIR(mul_hi(0xF0000000u, 31u), 0xF0000000L * 31 >> 32));
    PUT((long)a < 5), PUT(PAIR((convert_long2((int2)(a, b)) < 0).y, -(b < 0)));
    PUT(PAIR(convert_int_sat(wide), fmin(fmax(wide, INT_MIN), INT_MAX)));

    const size_t item = get_global_id(0);
    PUT(2654435761u * item), PUT((uint)item * 2654435761u), PUT(item - 1), PUT(item + -1 + (a | 1));
    PUT((item * 1103515245 + 12345) % 1000003), PUT(item * 0x9E3779B9 >> 16), PUT(item << 31);
    PUT((size_t)(u * 5u) + item);

    PAIR(int4 v = (int4)(a, (int2)(b, 3), -4), );
    PUT(PAIR((v > 0).y, -(b > 0))), PUT(PAIR((v % 7).x, a % 7)), PUT(PAIR((!v).w, 0));
    PUT(PAIR((v ? 1 : v.wzyx).x, a < 0 ? 1 : -4)), PUT(PAIR(v.hi.s0 + v.odd.y, -1));
    PUT(PAIR(all(v.xy < 0), a < 0 && b < 0)), PUT(PAIR((v >> 33).x, a >> 1));
    PUT(PAIR((convert_uchar4(v) + (uchar)200).y, (uchar)(b + 200)));
    PAIR((v.wx = v.xy, v.yz ^= 1, v.s2++), );
    PUT(PAIR(v.x, b)), PUT(PAIR(v.y, b ^ 1)), PUT(PAIR(v.z, 3)), PUT(PAIR(v.w, a));
}

kernel void floats(global const int *in, global double *out)
{
    uint at = get_global_id(0) * ROW;
    float x = in[2 * get_global_id(0)] % 1000 / 1024.0f;
    float y = in[2 * get_global_id(0) + 1] % 1000 / 128.0f + 0.00390625f;
    PUT(asin(x)), PUT(acos(x)), PUT(atan(y)), PUT(atan2(x, y)), PUT(sinh(x)), PUT(cosh(y));
    PUT(tanh(y * 20)), PUT(asinh(y)), PUT(atanh(x)), PUT(cbrt(y)), PUT(expm1(x)), PUT(log1p(x));
    PUT(exp(y)), PUT(log10(2 + y * y)), PUT(pow(y, 3.0f)), PUT(pow(-2.0f, trunc(y))),
        PUT(hypot(x, y));
    PUT(fmod(y * 4096, 0.75f)), PUT(round(trunc(y) + 0.5f)), PUT(rint(y)), PUT(copysign(x, y));
    PUT(ldexp(y, 100)), PUT(ilogb(y)), PUT(fmin(x, y)), PUT(fma(x, y, 9.0f)), PUT(y < INFINITY);
    PUT(isnan(pow(-2.0f, y)) != 0), PUT(!x + (x && y)), PUT(FLT_MAX), PUT(cos(x));
    PUT(PAIR(native_rsqrt(y * y), 1 / fabs(y))), PUT(PAIR(mix(2.0f, 4.0f, x), 2 + 2 * x));
    PUT(PAIR(length((float3)(x, y, 1)), sqrt(x * x + y * y + 1)));
    PUT(PAIR(cross((float3)(x, y, 1), (float3)(1, 2, 3)).z, 2 * x - y));
    PUT(PAIR(normalize((float2)(x, y)).y, y / hypot(x, y))),
        PUT(PAIR(atan((float2)(x, y)).y, atan(y)));
    PUT(erf(x)), PUT(erf(y)), PUT(erfc(x * 2));
    float missing = x < 0 ? NAN : x;
    PUT(fmin(missing, y)), PUT(fmax(y, missing)), PUT(fmax(fmin(missing, 2.0f), -1.0f));

    float start = 1e6f + in[0], sum = start + y, rounded = y;
    rounded += 12582912.0f, rounded -= 12582912.0f;
    PUT((sum - start) - y), PUT((y + 12582912.0f) - 12582912.0f), PUT(rounded);
    float other = 3e6f + in[1], total = other + x, taken = total - other;
    PUT(taken - x);
    PUT(PAIR(fract(y, &x), y - floor(y))), PUT(PAIR(x, floor(y)));
}

kernel void doubles(global const int *in, global double *out)
{
    uint at = get_global_id(0) * ROW;
    double x = in[2 * get_global_id(0)] % 1000 / 1024.0;
    double y = in[2 * get_global_id(0) + 1] % 1000 / 128.0 + 0.1;
    PUT(y), PUT(x / y), PUT(exp(y * 64)), PUT(exp2(y)), PUT(log(y * y)), PUT(log2(y * y));
    PUT(atan(y)), PUT(acos(x)), PUT(tanh(y)), PUT(pow(y, 3.0)), PUT(sqrt(y * y + 1)), PUT(M_PI);
    PUT(sin(y)), PUT(cos(y)), PUT(tan(x)), PUT(sin(x * 1048576)), PUT(cos(x * 1048576));
    PUT(PAIR(rsqrt(y * y), 1 / fabs(y))), PUT(PAIR(((double4)(x, y, 1, 2) * 0.1).y, y * 0.1));
    PUT(PAIR(dot((double3)(x, y, 1), (double3)(100)), (x + y + 1) * 100));
}

/* Each is multiplied by a 1 that no compiler can see. */
kernel void double_literals(global const int *in, global double *out)
{
    uint at = get_global_id(0) * ROW;
    double one = in[1];
    PUT(one * 0.1), PUT(one * 0.6931471803691238), PUT(one * 3.7), PUT(one * 1e-7),
        PUT(one * 6.02e23);
    PUT(one * 0.3), PUT(one * 123.456), PUT(one * M_PI), PUT(one * -1.9e-300), PUT(one * 40320.0);
    PUT(one * 0.125), PUT(one * 0.375), PUT(one * -0.625), PUT(one * 7.875), PUT(one * 15.875);
    PUT(one * 9.75), PUT(one * 11.125), PUT(one * 13.625), PUT(one * 10.0), PUT(one * 16.0);
}
/* NOLINTEND */
