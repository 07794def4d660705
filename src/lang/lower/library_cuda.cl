/* The functions that only CUDA has. It continues library.cl. */

/* ---- Reals ---- */

T kr_add_rn(T a, T b)
{
    T exact_result = a + b;
    return exact_result;
}
T kr_sub_rn(T a, T b)
{
    T exact_result = a - b;
    return exact_result;
}
T kr_mul_rn(T a, T b)
{
    T exact_result = a * b;
    return exact_result;
}
T kr_div_rn(T a, T b)
{
    T exact_result = a / b;
    return exact_result;
}
T kr_rcp_rn(T x)
{
    return div_rn((T)1, x);
}
T kr_sqrt_rn(T x)
{
    return sqrt(x);
}
T kr_rsqrt_rn(T x)
{
    return rsqrt(x);
}
T kr_saturate(T x)
{
    return x > 0 ? min(x, (T)1) : 0;
}
T kr_rcbrt(T x)
{
    return 1 / cbrt(x);
}
T kr_rhypot(T a, T b)
{
    return 1 / hypot(a, b);
}
T kr_norm3d(T a, T b, T c)
{
    return norm4d(a, b, c, (T)0);
}
T kr_rnorm3d(T a, T b, T c)
{
    return 1 / norm3d(a, b, c);
}
T kr_rnorm4d(T a, T b, T c, T d)
{
    return 1 / norm4d(a, b, c, d);
}

/* Scaled by a power of two, so that no square overflows or is lost. */
T kr_norm4d(T a, T b, T c, T d)
{
    T large = fmax(fmax(fabs(a), fabs(b)), fmax(fabs(c), fabs(d)));
    int most = BITS == 64 ? 1000 : 120;
    int power = clamp(ilogb(large), -most, most);
    T scale = ldexp((T)1, -power);
    T exact_a = a * scale, exact_b = b * scale, exact_c = c * scale, exact_d = d * scale;
    T sum = exact_a * exact_a + exact_b * exact_b + exact_c * exact_c + exact_d * exact_d;
    return isinf(large) ? large : ldexp(sqrt(sum), power);
}

T kr_whole_power(T x, int power)
{
    if (power == 2) {
        return x * x;
    }
    T product = 1;
    for (uint rest = abs(power); rest; rest >>= 1) {
        product *= rest & 1 ? x : 1;
        x *= x;
    }
    return power < 0 ? 1 / product : product;
}

T kr_sincospi(T x, T *cosine)
{
    *cosine = cospi(x);
    return sinpi(x);
}
T kr_native_sincos(T x, T *cosine)
{
    *cosine = native_cos(x);
    return native_sin(x);
}

/* ---- Bits ---- */

int kr_first_set_bit(T x)
{
    return BITS - (int)clz(x & -x);
}
T kr_mul_low24(T a, T b)
{
    return (a & 0xFFFFFF) * (b & 0xFFFFFF);
}
T kr_mul_low24_for_signed(T a, T b)
{
    return (U)((T)((U)a << 8) >> 8) * (U)((T)((U)b << 8) >> 8);
}
T kr_funnel_up(T low, T high, T count)
{
    return funnel_up_clamped(low, high, count & 31);
}
T kr_funnel_down(T low, T high, T count)
{
    return funnel_down_clamped(low, high, count & 31);
}
T kr_funnel_up_clamped(T low, T high, T count)
{
    return count == 0 ? high : count >= 32 ? low : high << count | low >> (32 - count);
}
T kr_funnel_down_clamped(T low, T high, T count)
{
    return count == 0 ? low : count >= 32 ? high : low >> count | high << (32 - count);
}
T kr_reverse_bits_for_ulong(T x)
{
    return upsample(reverse_bits((uint)x), reverse_bits((uint)(x >> 32)));
}

T kr_reverse_bits(T x)
{
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    x = (x & 0x0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F);
    x = (x & 0x00FF00FF) << 8 | (x >> 8 & 0x00FF00FF);
    return x << 16 | x >> 16;
}

T chosen_byte(T low, T high, T choice)
{
    return (choice & 4 ? high : low) >> (choice & 3) * 8 & 0xFF;
}

T kr_permute_bytes(T low, T high, T choices)
{
    return chosen_byte(low, high, choices) | chosen_byte(low, high, choices >> 4) << 8 |
           chosen_byte(low, high, choices >> 8) << 16 | chosen_byte(low, high, choices >> 12) << 24;
}

/* With T's sign. */
T byte_at(T x, int bit)
{
    return (T)((U)x << (24 - bit)) >> 24;
}

T kr_dot_bytes(T a, T b, T sum)
{
    T products = byte_at(a, 0) * byte_at(b, 0) + byte_at(a, 8) * byte_at(b, 8) +
                 byte_at(a, 16) * byte_at(b, 16) + byte_at(a, 24) * byte_at(b, 24);
    return (U)sum + (U)products;
}

/* ---- Memory ---- */

void kr_copy_elements(T *to, const T *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i] = from[i];
    }
}

void kr_fill_elements(T *to, T value, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i] = value;
    }
}

/* The first barrier waits for those who still read the last count. */
int kr_group_tally(bool vote, int *tally)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    *tally = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (vote) {
        atomic_inc(tally);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return *tally;
}

/* ---- Warps, out of subgroups of 32 ---- */

uint kr_warp_ballot(uint mask, bool vote)
{
    return subgroup_ballot(vote) & mask;
}
bool kr_warp_any(uint mask, bool vote)
{
    return warp_ballot(mask, vote) != 0;
}
bool kr_warp_all(uint mask, bool vote)
{
    return warp_ballot(mask, !vote) == 0;
}
bool kr_warp_uniform(uint mask, bool vote)
{
    uint ayes = warp_ballot(mask, vote);
    uint noes = warp_ballot(mask, !vote);
    return ayes == 0 || noes == 0;
}

/* A warp is cut into parts of `width`. An item whose source is past its part keeps its own value.
 */
T kr_warp_shuffle(uint mask, T x, uint lane, uint width)
{
    return subgroup_shuffle(x, (warp_lane() & -width) | (lane & (width - 1)));
}

T kr_warp_shuffle_up(uint mask, T x, uint distance, uint width)
{
    T other = subgroup_shuffle_up(x, distance & 31);
    return (warp_lane() & (width - 1)) >= (distance & 31) ? other : x;
}

T kr_warp_shuffle_down(uint mask, T x, uint distance, uint width)
{
    T other = subgroup_shuffle_down(x, distance & 31);
    return (warp_lane() & (width - 1)) + (distance & 31) < width ? other : x;
}

/* This one may reach into an earlier part. */
T kr_warp_shuffle_xor(uint mask, T x, uint flips, uint width)
{
    T other = subgroup_shuffle_xor(x, flips & 31);
    return width == 32 || (warp_lane() ^ (flips & 31)) <= (warp_lane() | (width - 1)) ? other : x;
}

#define IN_HALVES(shuffle)                                                                         \
    uint2 halves = as_uint2(x);                                                                    \
    halves.x = shuffle(mask, halves.x, source, width);                                             \
    halves.y = shuffle(mask, halves.y, source, width);                                             \
    return as_T(halves)

T kr_warp_shuffle_for_64_bits(uint mask, T x, uint source, uint width)
{
    IN_HALVES(warp_shuffle);
}
T kr_warp_shuffle_up_for_64_bits(uint mask, T x, uint source, uint width)
{
    IN_HALVES(warp_shuffle_up);
}
T kr_warp_shuffle_down_for_64_bits(uint mask, T x, uint source, uint width)
{
    IN_HALVES(warp_shuffle_down);
}
T kr_warp_shuffle_xor_for_64_bits(uint mask, T x, uint source, uint width)
{
    IN_HALVES(warp_shuffle_xor);
}

uint kr_warp_match_any(uint mask, T x)
{
    uint alike = 0;
    for (uint rest = mask & warp_active(); rest; rest &= rest - 1) {
        T other = warp_shuffle(mask, x, first_set_bit(rest) - 1, 32);
        alike |= as_U(other) == as_U(x) ? rest & -rest : 0;
    }
    return alike;
}

uint kr_warp_match_all(uint mask, T x)
{
    T first = warp_shuffle(mask, x, first_set_bit(mask & warp_active()) - 1, 32);
    return warp_all(mask, as_U(first) == as_U(x)) ? mask : 0;
}

/* A subgroup's own reduction takes in every item that is there, so it serves only a mask of all. */
#define REDUCE(of_all, combined)                                                                   \
    uint there = warp_active();                                                                    \
    if ((there & mask) == there) {                                                                 \
        return of_all(x);                                                                          \
    }                                                                                              \
    uint rest = there & mask;                                                                      \
    T result = subgroup_shuffle(x, first_set_bit(rest) - 1);                                       \
    while (rest &= rest - 1) {                                                                     \
        T other = subgroup_shuffle(x, first_set_bit(rest) - 1);                                    \
        result = (combined);                                                                       \
    }                                                                                              \
    return result

T kr_warp_add(uint mask, T x)
{
    REDUCE(subgroup_add, (U)result + (U)other);
}
T kr_warp_min(uint mask, T x)
{
    REDUCE(subgroup_min, min(result, other));
}
T kr_warp_max(uint mask, T x)
{
    REDUCE(subgroup_max, max(result, other));
}
T kr_warp_and(uint mask, T x)
{
    REDUCE(subgroup_and, result & other);
}
T kr_warp_or(uint mask, T x)
{
    REDUCE(subgroup_or, result | other);
}
T kr_warp_xor(uint mask, T x)
{
    REDUCE(subgroup_xor, result ^ other);
}
