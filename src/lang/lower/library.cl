/* The built-in functions that some target lacks. Each is generic, and is parsed anew for each type
 * that it is used with. A name that ends in _for_TYPE, _for_WIDTH, _for_64_bits or _for_signed
 * serves only such types, and comes before the plain name. A function that works by components is
 * only ever asked for scalars. A variable whose name starts with exact_ is worked out as written.
 *
 *   T  the generic type     S  its component     U  T unsigned     I  as many ints as T has parts
 *   R  the result's type    LOWEST, HIGHEST  the range of R        BITS  in a component of T
 */

/* ---- Integers ---- */

T kr_rem(T a, T b)
{
    return a - a / b * b;
}
T kr_min(T a, T b)
{
    return b < a ? b : a;
}
T kr_max(T a, T b)
{
    return a < b ? b : a;
}
T kr_clamp(T x, T low, T high)
{
    return min(max(x, low), high);
}
U kr_abs(T x)
{
    return x;
}
U kr_abs_for_signed(T x)
{
    return x < 0 ? -(U)x : (U)x;
}
U kr_abs_diff(T a, T b)
{
    return a > b ? (U)a - (U)b : (U)b - (U)a;
}
T kr_hadd(T a, T b)
{
    return (a >> 1) + (b >> 1) + (a & b & 1);
}
T kr_rhadd(T a, T b)
{
    return (a >> 1) + (b >> 1) + ((a | b) & 1);
}
T kr_mul24(T a, T b)
{
    return a * b;
}
T kr_mad24(T a, T b, T c)
{
    return a * b + c;
}
T kr_mad_hi(T a, T b, T c)
{
    return mul_hi(a, b) + c;
}
R kr_upsample(T high, U low)
{
    return (R)high << BITS | (R)low;
}
T kr_add_sat(T a, T b)
{
    return a > HIGHEST - b ? HIGHEST : a + b;
}
T kr_sub_sat(T a, T b)
{
    return a < b ? 0 : a - b;
}
T kr_popcount(T x)
{
    return popcount((uint)(U)x);
}
T kr_popcount_for_long(T x)
{
    return popcount((U)x);
}
T kr_popcount_for_ulong(T x)
{
    return popcount((uint)x) + popcount((uint)(x >> 32));
}
T kr_clz(T x)
{
    return clz((uint)(U)x) - (32 - BITS);
}
T kr_clz_for_long(T x)
{
    return clz((U)x);
}
T kr_clz_for_ulong(T x)
{
    return x >> 32 ? clz((uint)(x >> 32)) : 32 + clz((uint)x);
}
T kr_ctz(T x)
{
    return popcount((T)(~(U)x & ((U)x - 1)));
}
T kr_mul_hi(T a, T b)
{
    return (uint)a * (uint)b >> BITS;
}
T kr_mul_hi_for_int(T a, T b)
{
    return (long)a * b >> 32;
}
T kr_mul_hi_for_uint(T a, T b)
{
    return (ulong)a * b >> 32;
}
T kr_mul_hi_for_long(T a, T b)
{
    return mul_hi((U)a, (U)b) - (a < 0 ? b : 0) - (b < 0 ? a : 0);
}

T kr_mul_hi_for_ulong(T a, T b)
{
    T middle = (a >> 32) * (uint)b + ((T)(uint)a * (uint)b >> 32);
    T other = (uint)a * (b >> 32) + (uint)middle;
    return (a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32);
}

T kr_add_sat_for_signed(T a, T b)
{
    return b > 0 ? (a > HIGHEST - b ? HIGHEST : a + b) : (a < LOWEST - b ? LOWEST : a + b);
}

T kr_sub_sat_for_signed(T a, T b)
{
    return b < 0 ? (a > HIGHEST + b ? HIGHEST : a - b) : (a < LOWEST + b ? LOWEST : a - b);
}

T kr_mad_sat(T a, T b, T c)
{
    return mul_hi(a, b) ? HIGHEST : add_sat((T)(1u * a * b), c);
}

/* The sum fits when its high half only repeats the sign of its low half. */
T kr_mad_sat_for_signed(T a, T b, T c)
{
    U product = 1u * (U)a * (U)b;
    U low = product + (U)c;
    T high = mul_hi(a, b) + (low < product) - (c < 0);
    return high == (T)low >> (BITS - 1) ? (T)low : high < 0 ? LOWEST : HIGHEST;
}

T kr_rotate(T x, T count)
{
    int up = count & (BITS - 1);
    return (U)x << up | (U)x >> ((BITS - up) & (BITS - 1));
}

R kr_convert_saturated(T x)
{
    return isnan(x) ? (R)0 : x <= (T)LOWEST ? LOWEST : x >= (T)HIGHEST ? HIGHEST : (R)x;
}

/* ---- Relations ---- */

bool kr_isequal(T a, T b)
{
    return a == b;
}
bool kr_isnotequal(T a, T b)
{
    return a != b;
}
bool kr_isgreater(T a, T b)
{
    return a > b;
}
bool kr_isgreaterequal(T a, T b)
{
    return a >= b;
}
bool kr_isless(T a, T b)
{
    return a < b;
}
bool kr_islessequal(T a, T b)
{
    return a <= b;
}
bool kr_islessgreater(T a, T b)
{
    return a < b || a > b;
}
bool kr_isordered(T a, T b)
{
    return !isnan(a) && !isnan(b);
}
bool kr_isunordered(T a, T b)
{
    return isnan(a) || isnan(b);
}
bool kr_isfinite(T x)
{
    return !isnan(x) && !isinf(x);
}
bool kr_isnormal_for_float(T x)
{
    return isfinite(x) && fabs(x) >= FLT_MIN;
}
bool kr_isnormal_for_double(T x)
{
    return isfinite(x) && fabs(x) >= DBL_MIN;
}
bool kr_signbit_for_float(T x)
{
    return as_int(x) < 0;
}
bool kr_signbit_for_double(T x)
{
    return (int)as_uint2(x).y < 0;
}
bool kr_any_for_1(T v)
{
    return v < 0;
}
bool kr_any_for_2(T v)
{
    return (v.x | v.y) < 0;
}
bool kr_any_for_3(T v)
{
    return (v.x | v.y | v.z) < 0;
}
bool kr_any_for_4(T v)
{
    return (v.x | v.y | v.z | v.w) < 0;
}
bool kr_all(T v)
{
    return !any((T)~v);
}
T kr_select(T a, T b, bool takes_b)
{
    return takes_b ? b : a;
}
T kr_bitselect(T a, T b, T mask)
{
    return as_T((U)((as_U(a) & ~as_U(mask)) | (as_U(b) & as_U(mask))));
}

/* ---- Vectors ---- */

T kr_vload2(size_t i, const S *p)
{
    return (T)(p[2 * i], p[2 * i + 1]);
}
T kr_vload3(size_t i, const S *p)
{
    return (T)(p[3 * i], p[3 * i + 1], p[3 * i + 2]);
}
T kr_vload4(size_t i, const S *p)
{
    return (T)(p[4 * i], p[4 * i + 1], p[4 * i + 2], p[4 * i + 3]);
}
void kr_vstore2(T v, size_t i, S *p)
{
    p[2 * i] = v.x, p[2 * i + 1] = v.y;
}
void kr_vstore3(T v, size_t i, S *p)
{
    p[3 * i] = v.x, p[3 * i + 1] = v.y, p[3 * i + 2] = v.z;
}
void kr_vstore4(T v, size_t i, S *p)
{
    vstore2(v.lo, 2 * i, p), vstore2(v.hi, 2 * i + 1, p);
}
S kr_dot_for_1(T a, T b)
{
    return a * b;
}
S kr_dot_for_2(T a, T b)
{
    return a.x * b.x + a.y * b.y;
}
S kr_dot_for_3(T a, T b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
S kr_dot_for_4(T a, T b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
T kr_cross_for_3(T a, T b)
{
    return a.yzx * b.zxy - a.zxy * b.yzx;
}
T kr_cross_for_4(T a, T b)
{
    return (T)(cross(a.xyz, b.xyz), 0);
}
S kr_length(T v)
{
    return sqrt(dot(v, v));
}
S kr_distance(T a, T b)
{
    return length(a - b);
}
S kr_fast_length(T v)
{
    return length(v);
}
S kr_fast_distance(T a, T b)
{
    return length(a - b);
}
T kr_fast_normalize(T v)
{
    return normalize(v);
}

T kr_normalize(T v)
{
    S squared = dot(v, v);
    return squared == 0 ? v : v * rsqrt(squared);
}

/* ---- Copies that a group makes together. They are whole after the barrier that waits. ---- */

void copy_together(T *to, uint to_stride, const T *from, uint from_stride, uint count)
{
    uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    uint row = get_local_id(2) * get_local_size(1) + get_local_id(1);
    for (uint i = row * get_local_size(0) + get_local_id(0); i < count; i += items) {
        to[(size_t)i * to_stride] = from[(size_t)i * from_stride];
    }
}

int kr_copy_in(T *to, const T *from, size_t count, size_t stride, int event)
{
    copy_together(to, 1, from, stride, count);
    return event;
}

int kr_copy_out(T *to, const T *from, size_t count, size_t stride, int event)
{
    copy_together(to, stride, from, 1, count);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return event;
}

void kr_wait_group_events(int count, const T *events)
{
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* ---- Atomics that swap until no other item has come between ---- */

#define SWAP_UNTIL_DONE(changed)                                                                   \
    U *word = (U *)p;                                                                              \
    U seen = *word;                                                                                \
    U expected;                                                                                    \
    T old;                                                                                         \
    do {                                                                                           \
        expected = seen;                                                                           \
        old = as_T(expected);                                                                      \
        seen = atomic_cmpxchg(word, expected, as_U((T)(changed)));                                 \
    } while (seen != expected);                                                                    \
    return old

T kr_atomic_add(T *p, T x)
{
    SWAP_UNTIL_DONE(old + x);
}
T kr_atomic_min(T *p, T x)
{
    SWAP_UNTIL_DONE(min(old, x));
}
T kr_atomic_max(T *p, T x)
{
    SWAP_UNTIL_DONE(max(old, x));
}
T kr_atomic_inc_wrap(T *p, T last)
{
    SWAP_UNTIL_DONE(old >= last ? 0 : old + 1);
}
T kr_atomic_dec_wrap(T *p, T last)
{
    SWAP_UNTIL_DONE(old == 0 || old > last ? last : old - 1);
}
T kr_atomic_xchg(T *p, T x)
{
    return as_T(atomic_xchg((U *)p, as_U(x)));
}
