/* Each kernel holds OpenCL C's vectors, halves or overloads to scalar arithmetic, and leaves the
 * first line that fails in `failed`. in[i] is i, which no compiler can know. */
#define CHECK(condition) (line = line == 0 && !(condition) ? __LINE__ : line)
#define SAME(vector, ...) CHECK(all((vector) == (__VA_ARGS__)))
#define KERNEL(name)                                                                               \
    kernel void name(global const int *in, global int *failed, global int *room, float8 given)

constant int8 odds[2] = {(int8)(1, 3, 5, 7, 9, 11, 13, 15), {17, 19, 21, 23, 25, 27, 29, 31}};
#ifdef __NV_CL_C_VERSION // it folds no vectors, and finds kind(&own) below ambiguous
constant float16 twos = (float16)(2.0f);
#else
constant float16 twos = (float16)(1.0f) + 1.0f;
#endif

int8 doubled(int8 v, int *calls)
{
    ++*calls;
    return v + v;
}

KERNEL(swizzles)
{
    int line = 0, calls = 0;
    int16 v = vload16(0, in);
    CHECK(v.s0 == 0 && v.s7 == 7 && v.sA == 10 && v.Sf == 15 && v.hi.lo.z == 10 && v[13] == 13);
    SAME(v.odd, odds[in[0]]);
    SAME(v.even.hi, (int4)(8, 10, 12, 14));
    SAME(v.s3c9, (int3)(3, 12, 9));
    SAME((int8)(v.s0, v.hi.hi, v.s123), (int8)(0, 12, 13, 14, 15, 1, 2, 3));
    SAME((int16)(v.s01, odds[1], v.sfe, v.lo.lo).s129a, (int4)(1, 17, 31, 15));
    SAME(v.lo.hi.xxyyzzww, (int8)(4, 4, 5, 5, 6, 6, 7, 7));
    SAME(doubled(v.lo, &calls).s70, (int2)(14, 0));
    v.lo = v.hi, v.s0f = v.sf0;
    SAME(v, (int16)(15, 9, 10, 11, 12, 13, 14, 15, 8, 9, 10, 11, 12, 13, 14, 8));
    int8 rows[2] = {odds[0], odds[1]};
    rows[calls++].even += (int4)(1, 2, 3, 4);
    rows[0].s76543210 = rows[0];
    SAME(rows[1], (int8)(18, 19, 23, 23, 28, 27, 33, 31));
    SAME(rows[0]++, (int8)(15, 13, 11, 9, 7, 5, 3, 1));
    rows[0][in[6]] = -1;
    CHECK(calls == 2 && rows[0].s6 == -1 && rows[0][in[7]] == 2 && (v + 1)[in[9]] == 10);
    CHECK(vec_step(v) == 16 && vec_step(float3) == 4 && sizeof(double16) == 128);
    uint4 mask = (uint4)(in[7], in[8], in[2], in[21]);
    SAME(shuffle(odds[0], mask), (int4)(15, 1, 5, 11));
    SAME(shuffle2(odds[0], odds[1], mask), (int4)(15, 17, 5, 11));
    SAME(shuffle2(v.s01, v.s23, (uint8)(3, 2, 1, 0, 4, 5, 6, 7)).s0347, (int4)(11, 15, 15, 11));
    *failed = line;
}

KERNEL(operations)
{
    int line = 0, calls = 0;
    int8 n = vload8(1, in) - 12;
    float8 x = convert_float8(n) * given;
    SAME(x, (float8)(-4, -6, -6, -4, 0, 6, 14, 24));
    SAME(x < 0 ? -x : x + 1, (float8)(4, 6, 6, 4, 1, 7, 15, 25));
    SAME(select(n, (int8)(9), x > 5 && n != 2), (int8)(-4, -3, -2, -1, 0, 9, 2, 9));
    SAME(mad(x, twos.lo, fabs(x)), (float8)(-4, -6, -6, -4, 0, 18, 42, 72));
    SAME(clamp(n % 3, -1, 1) << 33, (int8)(-2, 0, -2, -2, 0, 2, 2, 0));
    CHECK(any(n == 3) && !any(n > 3) && !all(n < 3) && all(!n == (n == 0)));
    SAME(in[0] ? doubled(n, &calls) * 2 : ~doubled(n, &calls), -2 * n - 1);
    CHECK(calls == 1);
    uchar16 bytes = convert_uchar16_sat(vload16(0, in) * 20 - 20);
    SAME(bytes.s01de, (uchar4)(0, 0, 240, 255));
    CHECK((bytes + bytes).sd == 224);
    SAME(as_uint4(bytes).xw, (uint2)(0x28140000, 0xFFFFF0DC));
    SAME(as_ushort8(bytes).s17, (ushort2)(0x2814, 0xFFFF));
    SAME(as_char16(n.lo).s04cf, (char4)(-4, -3, -1, -1));
    SAME(as_int8(as_short16(as_float8(n))), n);
    int8 powers;
    float8 whole;
    SAME(frexp(x, &powers).s067, (float3)(-0.5f, 0.875f, 0.75f));
    SAME(powers, (int8)(3, 3, 3, 3, 0, 3, 4, 5));
    SAME(modf(x / 4, &whole).s16, (float2)(-0.5f, 0.5f));
    SAME(whole, (float8)(-1, -1, -1, -1, 0, 1, 3, 6));
    SAME(remquo(x, (float8)(5), &powers).s57, (float2)(1, -1));
    SAME(powers.s57, (int2)(1, 5));
    float8 large = 0x1p25f * in[1];
    float8 sum = given + large;
    float8 lost = (sum - large) - given;
    CHECK(lost.s0 == -1 && lost.s4 == -1 && lost.s7 == 0);
    *failed = line;
}

typedef struct {
    int tag;
    int8 values;
    uchar16 bytes;
} row;

KERNEL(memory)
{
    int line = 0;
    global const row *rows = (global const row *)in;
    CHECK(sizeof(row) == 96 && rows[1].tag == 24 && rows[1].values.s5 == 37);
    CHECK(rows[1].bytes.s4 == 41);
    local int8 tile[2];
    event_t copied = async_work_group_copy(tile, (global const int8 *)in + 1, 2, 0);
    wait_group_events(1, &copied);
    global int8 *wide = (global int8 *)room;
    wide[1] = tile[1] * 2;
    wide[1].hi -= tile[0].lo;
    CHECK(room[8] == 32 && room[15] == 35);
    vstore16(vload16(1, in + 1), 1, room + 3);
    CHECK(room[19] == 17 && room[34] == 32);
    vstore8(vload8(0, room + 19), 0, room + 20);
    wide[1] = wide[1].s45670123;
    CHECK(room[24] == 21 && room[11] == 35 && room[12] == 32);
    union {
        int8 vector;
        int parts[8];
    } both;
    both.vector = tile[0];
    CHECK(both.parts[in[6]] == 14);
    volatile global int8 *shared = wide;
    *shared = both.vector;
    *shared += 1;
    int8 seen = *shared;
    CHECK(seen.s0 == 9 && room[7] == 16);
    *failed = line;
}

KERNEL(halves)
{
    int line = 0;
    global half *h = (global half *)room;
    global ushort *bits = (global ushort *)room;
    float one = in[1];
    /* Two ties, the least and the largest number, a tie with zero, and one with infinity. */
    float8 x = (float8)(1 + 0x1p-11f, 1 + 0x3p-11f, 0x1p-24f, 65504, 0x1p-25f, 65520, -0.1f, -1e9f);
    x *= one;
    vstore_half8(x, 0, h), vstore_half8_rtz(x, 1, h);
    vstore_half8_rtp(x, 2, h), vstore_half8_rtn(x, 3, h);
    SAME(vload8(0, bits), (ushort8)(0x3C00, 0x3C02, 1, 0x7BFF, 0, 0x7C00, 0xAE66, 0xFC00));
    SAME(vload8(1, bits), (ushort8)(0x3C00, 0x3C01, 1, 0x7BFF, 0, 0x7BFF, 0xAE66, 0xFBFF));
    SAME(vload8(2, bits), (ushort8)(0x3C01, 0x3C02, 1, 0x7BFF, 1, 0x7C00, 0xAE66, 0xFBFF));
    SAME(vload8(3, bits), (ushort8)(0x3C00, 0x3C01, 1, 0x7BFF, 0, 0x7BFF, 0xAE67, 0xFC00));
    SAME(vload_half4(0, h), (float4)(1, 1 + 0x1p-9f, 0x1p-24f, 65504));
    CHECK(vload_half(6, h) == -0x1.998p-4f && isinf(vload_half(7, h)));
    CHECK(vload_half3(1, h).x == 65504 && vloada_half3(1, h).x == 0);
    vstore_half(one * 2.5f, 33, h);
    CHECK(bits[33] == 0x4100);
    *failed = line;
}

#define OVERLOADED __attribute__((overloadable))

OVERLOADED int kind(float x);
OVERLOADED int kind(int x)
{
    return 1;
}
OVERLOADED int kind(float x)
{
    return 2;
}
OVERLOADED int kind(float8 x)
{
    return 3;
}
OVERLOADED int kind(global const int *p)
{
    return 4;
}
OVERLOADED int kind(int *p)
{
    return 5;
}

typedef struct __attribute__((packed)) {
    int first, second;
} tight;

typedef struct {
    int parts[4];
} block __attribute__((aligned(16)));

typedef struct {
    int tag;
    block body;
} tagged;

__attribute__((__const__)) int unchanged(int x)
{
    return __builtin_expect(x, 0);
}

kernel void fill(global int *room, int value)
{
    room[get_global_id(0) - get_global_offset(0)] = value;
}

KERNEL(functions)
{
    int line = 0;
    int own = 0;
    CHECK(kind((char)1) == 1 && kind(1.0f) == 2 && kind(given) == 3);
#ifndef __NV_CL_C_VERSION
    CHECK(kind(room) == 4 && kind(&own) == 5);
#endif
    fill(room, get_work_dim());
    CHECK(room[0] == 1);
    CHECK(((global const tight *)in)[2].second == 5);
    CHECK(((global const tagged *)in)[1].body.parts[1] == 13);
    ({ own = unchanged(in[12]); });
    CHECK(__builtin_ctz(own) == 2 && __builtin_popcount(own) == 2);
    CHECK(*(global const int *)((global const void *)in + own) == 3);
    int2 spread[3] = {1, own};
    CHECK(spread[0].y == 1 && spread[1].x == 12 && spread[2].x == 0);
    union {
        float real;
        int bits;
    } one = {.bits = 0x3F800000 * in[1]};
    CHECK(one.real == 1 && as_int4(given.s012).y == 0x40000000);
    int sign;
    CHECK(lgamma_r(given.s0 - 1.5f, &sign) > 1);
#ifndef __NV_CL_C_VERSION // its own lgamma_r gives another sign
    CHECK(sign == -1);
#endif
    *failed = line;
}
