/* The functions of real numbers that some target lacks. It continues library.cl. */

/* ---- Simple functions of reals ---- */

/* Sums of floats, so that they are exact in either precision and a float needs no double. */
#define PI ((T)M_PI_F + ((T)-8.74227766e-08f + (T)-3.43024902e-15f))
#define LN2 ((T)M_LN2_F + ((T)-1.90465421e-09f + (T)-8.78318374e-17f))
#define LN10 ((T)M_LN10_F + ((T)-3.19754356e-08f + (T)-1.10525401e-15f))

T kr_degrees(T x)
{
    return x * (180 / PI);
}
T kr_radians(T x)
{
    return x * (PI / 180);
}
T kr_sign(T x)
{
    return x > 0 ? 1 : x < 0 ? -1 : isnan(x) ? 0 : x;
}
T kr_step(T edge, T x)
{
    return x < edge ? (T)0 : (T)1;
}
T kr_mix(T a, T b, T share)
{
    return a + (b - a) * share;
}
T kr_fmin(T a, T b)
{
    return b < a || isnan(a) ? b : a;
}
T kr_fmax(T a, T b)
{
    return b > a || isnan(a) ? b : a;
}
T kr_fdim(T a, T b)
{
    return a <= b ? 0 : a - b;
}
T kr_maxmag(T a, T b)
{
    return fabs(a) > fabs(b) ? a : fabs(b) > fabs(a) ? b : fmax(a, b);
}
T kr_minmag(T a, T b)
{
    return fabs(a) < fabs(b) ? a : fabs(b) < fabs(a) ? b : fmin(a, b);
}
T kr_copysign(T x, T y)
{
    return signbit(y) ? -fabs(x) : fabs(x);
}
T kr_copysign_for_float(T x, T y)
{
    return as_float((as_uint(x) & 0x7FFFFFFF) | (as_uint(y) & 0x80000000));
}
T kr_native_divide(T a, T b)
{
    return a / b;
}
T kr_native_recip(T x)
{
    return native_divide((T)1, x);
}

T kr_smoothstep(T low, T high, T x)
{
    T t = clamp((x - low) / (high - low), (T)0, (T)1);
    return t * t * (3 - 2 * t);
}

T kr_round(T x)
{
    T whole = trunc(x);
    return fabs(x - whole) >= 0.5f ? whole + copysign((T)1, x) : whole;
}

T kr_modf(T x, T *whole)
{
    *whole = trunc(x);
    return isinf(x) ? (T)0 : x - trunc(x);
}

T kr_fract_for_float(T x, T *whole)
{
    *whole = floor(x);
    return isnan(x) ? x : isinf(x) ? (T)0 : min(x - floor(x), (T)0x1.FFFFFEp-1f);
}

T kr_fract_for_double(T x, T *whole)
{
    *whole = floor(x);
    return isnan(x) ? x : isinf(x) ? (T)0 : min(x - floor(x), (T)0x1.FFFFFFFFFFFFFp-1);
}

T kr_sincos(T x, T *cosine)
{
    *cosine = cos(x);
    return sin(x);
}

T kr_hypot(T a, T b)
{
    T large = max(fabs(a), fabs(b));
    T ratio = min(fabs(a), fabs(b)) / large;
    if (isinf(a) || isinf(b)) {
        return INFINITY;
    }
    return isunordered(a, b) ? NAN : large == 0 ? 0 : large * sqrt(1 + ratio * ratio);
}

/* ---- Exponents ---- */

int kr_ilogb_for_float(T x)
{
    uint bits = as_uint(x) & 0x7FFFFFFF;
    if (bits == 0 || bits >= 0x7F800000) {
        return bits == 0 ? FP_ILOGB0 : INT_MAX;
    }
    return bits >> 23 ? (int)(bits >> 23) - 127 : -118 - (int)clz(bits);
}

int kr_ilogb_for_double(T x)
{
    if (x == 0 || !isfinite(x)) {
        return x == 0 ? FP_ILOGB0 : INT_MAX;
    }
    int shift = fabs(x) < DBL_MIN ? 64 : 0;
    return (int)(as_uint2(shift ? x * 0x1p64 : x).y >> 20 & 0x7FF) - 1023 - shift;
}

/* In three steps, since one power of two cannot span the whole range. */
T kr_ldexp_for_float(T x, int power)
{
    power = clamp(power, -360, 360);
    int third = power / 3;
    T factor = as_float((third + 127) << 23);
    return x * factor * factor * as_float((power - 2 * third + 127) << 23);
}

T kr_ldexp_for_double(T x, int power)
{
    power = clamp(power, -3000, 3000);
    int third = power / 3;
    T factor = as_double((uint2)(0, (third + 1023) << 20));
    return x * factor * factor * as_double((uint2)(0, (power - 2 * third + 1023) << 20));
}

T kr_logb(T x)
{
    return x == 0 ? -INFINITY : isfinite(x) ? (T)ilogb(x) : fabs(x);
}

T kr_frexp_for_1(T x, int *power)
{
    *power = x == 0 || !isfinite(x) ? 0 : ilogb(x) + 1;
    return ldexp(x, -*power);
}

/* Long division, which is exact. */
T kr_fmod(T x, T y)
{
    T rest = fabs(x);
    T divisor = fabs(y);
    if (!isfinite(x) || isnan(y) || y == 0) {
        return NAN;
    }
    while (rest >= divisor) {
        T multiple = ldexp(divisor, ilogb(rest) - ilogb(divisor));
        rest -= multiple > rest ? multiple * 0.5f : multiple;
    }
    return copysign(rest, x);
}

/* The same, keeping the quotient's last seven bits, and then rounding it to the nearest. */
T kr_remquo_for_1(T x, T y, int *quotient)
{
    T rest = fabs(x);
    T divisor = fabs(y);
    int bits = 0;
    *quotient = 0;
    if (!isfinite(x) || isnan(y) || y == 0) {
        return NAN;
    }
    while (rest >= divisor) {
        int power = ilogb(rest) - ilogb(divisor);
        power -= ldexp(divisor, power) > rest;
        T exact_rest = rest - ldexp(divisor, power);
        rest = exact_rest;
        bits |= power < 7 ? 1 << power : 0;
    }
    T exact_lack = divisor - rest;
    if (rest > exact_lack || (rest == exact_lack && (bits & 1))) {
        rest = -exact_lack;
        bits = (bits + 1) & 127;
    }
    *quotient = signbit(x) == signbit(y) ? bits : -bits;
    return signbit(x) ? -rest : rest;
}

T kr_remainder(T x, T y)
{
    int quotient;
    return remquo(x, y, &quotient);
}

R kr_nan(T code)
{
    return NAN;
}

T kr_nextafter_for_float(T x, T y)
{
    if (isunordered(x, y) || x == y) {
        return isnan(x) ? x : y;
    }
    uint least = (as_uint(y) & 0x80000000) | 1;
    return as_float(x == 0 ? least : (x < y) == (x > 0) ? as_uint(x) + 1 : as_uint(x) - 1);
}

T kr_nextafter_for_double(T x, T y)
{
    if (isunordered(x, y) || x == y) {
        return isnan(x) ? x : y;
    }
    uint2 bits = as_uint2(x);
    if (x == 0) {
        return as_double((uint2)(1, as_uint2(y).y & 0x80000000));
    }
    return as_double((x < y) == (x > 0) ? (uint2)(bits.x + 1, bits.y + (bits.x == UINT_MAX))
                                        : (uint2)(bits.x - 1, bits.y - (bits.x == 0)));
}

/* ---- Conversions that round one way ---- */

/* Whether the nearest R to x lies above it: 1, or below it: -1. One past T's range lies above. */
int side_of(R nearest, T x)
{
    bool is_integer = (T)0.5f == 0;
    R past_range = ldexp((R)1, BITS - ((T)-1 < 0));
    if (is_integer && nearest >= past_range) {
        return 1;
    }
    /* The max changes nothing, but stops a driver from cancelling the two conversions. */
    T exact_value = (T)(is_integer ? max(nearest, -past_range) : nearest);
    return (exact_value > x) - (exact_value < x);
}

R kr_convert_rtp(T x)
{
    R exact_nearest = (R)x;
    return side_of(exact_nearest, x) < 0 ? nextafter(exact_nearest, (R)INFINITY) : exact_nearest;
}

R kr_convert_rtn(T x)
{
    R exact_nearest = (R)x;
    return side_of(exact_nearest, x) > 0 ? nextafter(exact_nearest, -(R)INFINITY) : exact_nearest;
}

R kr_convert_rtz(T x)
{
    R exact_nearest = (R)x;
    bool is_beyond = side_of(exact_nearest, x) == (x < 0 ? -1 : 1);
    return is_beyond ? nextafter(exact_nearest, (R)0) : exact_nearest;
}

/* ---- Exponentials and logarithms ---- */

/* Taylor's series for exp(x) - 1, good to the last bit of a double where |x| < 0.35. */
T exp_series(T x)
{
    T sum = (T)1 / 40320 +
            x * ((T)1 / 362880 +
                 x * ((T)1 / 3628800 + x * ((T)1 / 39916800 +
                                            x * ((T)1 / 479001600 + x * ((T)1 / 479001600 / 13)))));
    sum = (T)1 / 24 + x * ((T)1 / 120 + x * ((T)1 / 720 + x * ((T)1 / 5040 + x * sum)));
    return x + x * x * ((T)1 / 2 + x * ((T)1 / 6 + x * sum));
}

/* x + x * t / 3 + x * t^2 / 5 + ...: atanh(x) where t is x^2, and atan(x) where it is -x^2. */
T odd_series(T x, T t)
{
    T sum = (T)1 / 13 + t * ((T)1 / 15 + t * ((T)1 / 17 + t * ((T)1 / 19 + t * ((T)1 / 21))));
    sum = (T)1 / 5 + t * ((T)1 / 7 + t * ((T)1 / 9 + t * ((T)1 / 11 + t * sum)));
    return x + x * t * ((T)1 / 3 + t * sum);
}

T kr_exp_for_double(T x)
{
    T bounded = clamp(x, -800.0, 800.0);
    T power = rint(bounded * M_LOG2E);
    /* The clamp changes nothing, but stops a driver from adding the two halves of log(2). */
    T rest = clamp(bounded - power * 0x1.62E42FEEp-1, -1.0, 1.0) - power * 0x1.A39EF35793C76p-33;
    return isnan(x) ? x : ldexp(1 + exp_series(rest), (int)power);
}

T kr_exp2_for_double(T x)
{
    T bounded = clamp(x, -1200.0, 1200.0);
    T power = rint(bounded);
    return isnan(x) ? x : ldexp(1 + exp_series((bounded - power) * M_LN2), (int)power);
}

T kr_log_for_double(T x)
{
    if (!(x > 0) || isinf(x)) {
        return x == 0 ? -INFINITY : x < 0 ? NAN : x;
    }
    int power = ilogb(x);
    power += ldexp(x, -power) > M_SQRT2;
    T near_one = ldexp(x, -power);
    T ratio = (near_one - 1) / (near_one + 1);
    return power * M_LN2 + 2 * odd_series(ratio, ratio * ratio);
}

T kr_log2_for_double(T x)
{
    int power = x > 0 && isfinite(x) && fabs(x - 1) > 0.5 ? ilogb(x) : 0;
    return power + log(ldexp(x, -power)) * M_LOG2E;
}

T kr_log10(T x)
{
    return log(x) * (1 / LN10);
}
T kr_exp10(T x)
{
    return exp(x * LN10);
}
T kr_expm1(T x)
{
    return fabs(x) < 0.35f ? exp_series(x) : exp(x) - 1;
}
T kr_native_exp(T x)
{
    return exp(x);
}
T kr_native_exp2(T x)
{
    return exp2(x);
}
T kr_native_exp10(T x)
{
    return exp10(x);
}
T kr_native_log(T x)
{
    return log(x);
}
T kr_native_log2(T x)
{
    return log2(x);
}
T kr_native_log10(T x)
{
    return log10(x);
}

T kr_log1p(T x)
{
    T ratio = x / (2 + x);
    T reach = BITS == 32 ? 0.55f : 0.29f;
    return fabs(x) < reach ? 2 * odd_series(ratio, ratio * ratio) : log(1 + x);
}

T kr_pow(T x, T y)
{
    if (y == 0 || x == 1 || (x == -1 && isinf(y))) {
        return 1;
    }
    bool is_whole = trunc(y) == y;
    if (isunordered(x, y) || (x < 0 && !is_whole && !isinf(x))) {
        return NAN;
    }
    if (y == 2) {
        return x * x;
    }
    T size = x == 0 || isinf(x) ? ((x == 0) == (y < 0) ? INFINITY : 0) : powr(fabs(x), y);
    bool is_odd = is_whole && trunc(y * 0.5f) != y * 0.5f;
    return is_odd ? copysign(size, x) : size;
}

T kr_powr(T x, T y)
{
    return exp2(y * log2(x));
}
T kr_native_powr(T x, T y)
{
    return powr(x, y);
}
T kr_pown(T x, int power)
{
    return pow(x, (T)power);
}
T kr_rootn(T x, int n)
{
    return n & 1 ? copysign(pow(fabs(x), (T)1 / n), x) : pow(x, (T)1 / n);
}

T kr_cbrt(T x)
{
    T root = copysign(exp2(log2(fabs(x)) / 3), x);
    return x == 0 || !isfinite(x) ? x : root - (root - x / (root * root)) / 3;
}

/* Chebyshev fits: of erf(x) / x in x^2 up to 1, and of erfc(x) * exp(x^2) / t in t = 2 / (2 + x).
 */
T kr_erf_for_float(T x)
{
    T t = x * x;
    T sum = -0.026854212f + t * (0.00518908742f + t * (-0.000801686429f + t * 7.87587506e-5f));
    sum = 1.12837917f + t * (-0.376126267f + t * (0.112835947f + t * sum));
    return t > 1 ? copysign(1 - erfc(fabs(x)), x) : x * sum;
}

T kr_erfc_for_float(T x)
{
    T t = 2 / (2 + fabs(x));
    T sum = -0.741037216f + t * (0.486789891f + t * (-0.149686441f + t * 0.0174617483f));
    sum = 0.233335382f + t * (-0.124030558f + t * (0.474895578f + t * sum));
    T tail = t * exp(-x * x) * (0.282058422f + t * (0.283001592f + t * (0.237211594f + t * sum)));
    return x < 0 ? 2 - tail : tail;
}

/* ---- Angles and hyperbolas ---- */

/* The sine of x and some quarter turns more. A quarter turn is taken off in four parts, whose
 * products are exact up to 2^29 turns. Each min stops a driver from adding two parts. */
T turned_sine(T x, int more)
{
    T turns = rint(x * M_2_PI);
    T r = min(x - turns * 0x1.921FB4p0, 1e300);
    r = min(r - turns * 0x1.4442Dp-24, 1e299);
    r = min(r - turns * 0x1.846988p-48, 1e298) - turns * 0x1.8CC51701B839Ap-72;
    int quarter = (int)(turns - 4 * floor(turns / 4)) + more;
    T t = r * r;
    T odd = 1 - t * (1.0 / 156) * (1 - t * (1.0 / 210) * (1 - t * (1.0 / 272)));
    odd = 1 - t * (1.0 / 42) * (1 - t * (1.0 / 72) * (1 - t * (1.0 / 110) * odd));
    odd = r - r * t * (1.0 / 6) * (1 - t * (1.0 / 20) * odd);
    T even = 1 - t * (1.0 / 132) * (1 - t * (1.0 / 182) * (1 - t * (1.0 / 240)));
    even = 1 - t * (1.0 / 30) * (1 - t * (1.0 / 56) * (1 - t * (1.0 / 90) * even));
    even = 1 - t * 0.5 * (1 - t * (1.0 / 12) * even);
    T value = quarter & 1 ? even : odd;
    return !isfinite(x) ? NAN : quarter & 2 ? -value : value;
}

T kr_sin_for_double(T x)
{
    return turned_sine(x, 0);
}
T kr_cos_for_double(T x)
{
    return turned_sine(x, 1);
}
T kr_tan_for_double(T x)
{
    return sin(x) / cos(x);
}

T kr_sinh(T x)
{
    return fabs(x) < 1 ? (expm1(x) - expm1(-x)) / 2 : (exp(x) - exp(-x)) / 2;
}
T kr_cosh(T x)
{
    return (exp(x) + exp(-x)) / 2;
}
T kr_atanh(T x)
{
    return (log1p(x) - log1p(-x)) / 2;
}
T kr_acosh(T x)
{
    return x > 1e9f ? log(x) + LN2 : log1p(x - 1 + sqrt((x - 1) * (x + 1)));
}

T kr_asinh(T x)
{
    T size = fabs(x);
    return copysign(size > 1e9f ? log(size) + LN2 : log1p(size + x * x / (1 + sqrt(1 + x * x))), x);
}

T kr_tanh(T x)
{
    T grown = expm1(2 * fabs(x));
    return copysign(fabs(x) > 20 ? 1 : grown / (grown + 2), x);
}

/* Halving the angle twice brings a slope of up to 1 within the series' reach. */
T kr_atan(T x)
{
    T slope = fabs(x) > 1 ? 1 / fabs(x) : fabs(x);
    slope /= 1 + sqrt(1 + slope * slope);
    slope /= 1 + sqrt(1 + slope * slope);
    T angle = 4 * odd_series(slope, -slope * slope);
    return copysign(fabs(x) > 1 ? PI / 2 - angle : angle, x);
}

T kr_atan2(T y, T x)
{
    T angle = y == 0 ? 0 : x == 0 ? PI / 2 : fabs(x) == fabs(y) ? PI / 4 : atan(fabs(y / x));
    return isunordered(x, y) ? NAN : copysign(signbit(x) ? PI - angle : angle, y);
}

T kr_asin(T x)
{
    return fabs(x) > 1 ? NAN : atan2(x, sqrt((1 - x) * (1 + x)));
}
T kr_acos(T x)
{
    return fabs(x) > 1 ? NAN : atan2(sqrt((1 - x) * (1 + x)), x);
}
T kr_asinpi(T x)
{
    return asin(x) / PI;
}
T kr_acospi(T x)
{
    return acos(x) / PI;
}
T kr_atanpi(T x)
{
    return atan(x) / PI;
}
T kr_atan2pi(T y, T x)
{
    return atan2(y, x) / PI;
}
T kr_sinpi(T x)
{
    return sin((x - 2 * rint(x / 2)) * PI);
}
T kr_cospi(T x)
{
    return cos((x - 2 * rint(x / 2)) * PI);
}
T kr_tanpi(T x)
{
    return sinpi(x) / cospi(x);
}
