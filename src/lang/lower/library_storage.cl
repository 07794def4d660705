/* A sequel to library.cl: halves in memory, and functions of vectors that give two results. */

/* ---- Halves, as their 16 bits. Whole numbers do the work, since GLSL promises no rounding. ----
 */

float kr_from_half(uint bits)
{
    uint rest = bits & 0x7FFF;
    uint magnitude = rest < 0x400 ? as_uint((float)rest * 0x1p-24f)
                                  : (rest << 13) + (rest < 0x7C00 ? 0x38000000 : 0x70000000);
    return as_float(magnitude | (bits & 0x8000) << 16);
}

#define FRACTION_BITS (BITS == 32 ? 23 : 52)
#define EXPONENT_BIAS (BITS == 32 ? 127 : 1023)

/* `rounds_away` may use what is cut off, `rest`, against `middle`. */
#define ROUND_TO_HALF(rounds_away)                                                                 \
    const U one = 1;                                                                               \
    U bits = as_U(x);                                                                              \
    int sign = (int)(bits >> (BITS - 16)) & 0x8000;                                                \
    int field = (int)(bits >> FRACTION_BITS) & (2 * EXPONENT_BIAS + 1);                            \
    int power = field - EXPONENT_BIAS;                                                             \
    U digits = bits & ((one << FRACTION_BITS) - 1);                                                \
    if (power > EXPONENT_BIAS) {                                                                   \
        return sign | (digits != 0 ? 0x7E00 : 0x7C00);                                             \
    }                                                                                              \
    digits |= field > 0 ? one << FRACTION_BITS : 0;                                                \
    digits = power > 15 ? (one << (FRACTION_BITS + 1)) - 1 : digits;                               \
    int cut = FRACTION_BITS - 10 + clamp(-14 - power, 0, 12);                                      \
    int toward_zero = (clamp(power + 14, 0, 29) << 10) + (int)(digits >> cut);                     \
    U rest = digits & ((one << cut) - 1);                                                          \
    U middle = one << (cut - 1);                                                                   \
    return sign | (toward_zero + (rounds_away))

int kr_to_half_rte(T x)
{
    ROUND_TO_HALF(rest + (toward_zero & 1) > middle);
}
int kr_to_half_rtz(T x)
{
    ROUND_TO_HALF(0);
}
int kr_to_half_rtp(T x)
{
    ROUND_TO_HALF(rest != 0 && sign == 0);
}
int kr_to_half_rtn(T x)
{
    ROUND_TO_HALF(rest != 0 && sign != 0);
}

/* ---- Two results ---- */

T kr_lgamma_r_for_1(T x, int *sign)
{
    bool is_pole = x <= 0 && x == floor(x);
    *sign = is_pole ? 0 : x < 0 && floor(x) != 2 * floor(x / 2) ? -1 : 1;
    return lgamma(x);
}

T kr_frexp_for_2(T x, I *power)
{
    int a, b;
    T result = (T)(frexp(x.x, &a), frexp(x.y, &b));
    *power = (I)(a, b);
    return result;
}
T kr_frexp_for_3(T x, I *power)
{
    int a, b, c;
    T result = (T)(frexp(x.x, &a), frexp(x.y, &b), frexp(x.z, &c));
    *power = (I)(a, b, c);
    return result;
}
T kr_frexp_for_4(T x, I *power)
{
    int2 low, high;
    T result = (T)(frexp(x.lo, &low), frexp(x.hi, &high));
    *power = (I)(low, high);
    return result;
}

T kr_remquo_for_2(T x, T y, I *quotient)
{
    int a, b;
    T result = (T)(remquo(x.x, y.x, &a), remquo(x.y, y.y, &b));
    *quotient = (I)(a, b);
    return result;
}
T kr_remquo_for_3(T x, T y, I *quotient)
{
    int a, b, c;
    T result = (T)(remquo(x.x, y.x, &a), remquo(x.y, y.y, &b), remquo(x.z, y.z, &c));
    *quotient = (I)(a, b, c);
    return result;
}
T kr_remquo_for_4(T x, T y, I *quotient)
{
    int2 low, high;
    T result = (T)(remquo(x.lo, y.lo, &low), remquo(x.hi, y.hi, &high));
    *quotient = (I)(low, high);
    return result;
}
