/* The values of CUDA's and OpenCL's functions on every lane: known answers for those that are
 * exact, and the host's long double for the rest. */
#include <float.h>
#include <math.h>

#include "library_lanes.h"
#include "support/lanes.h"

typedef struct {
    const char *expression; /* of the 64-bit integers a, b and c, which no compiler can foresee */
    uint64_t wanted;
    uint64_t a, b, c;
} known_answer;

/* An input as a float or a double, and a result as its bits. */
static const char cuda_opening[] = "#include <cuComplex.h>\n"
                                   "#define F(x) __int_as_float(x)\n"
                                   "#define D(x) __longlong_as_double(x)\n"
                                   "#define FB(x) __float_as_uint(x)\n"
                                   "#define DB(x) __double_as_longlong(x)\n"
                                   "__global__ void k(unsigned long long *io) {\n"
                                   "unsigned long long a, b, c; float f, g, fs[3]; int n;\n";

static const known_answer cuda_answers[] = {
    {"__mul24(a, b)", (uint64_t)-6, 0x7FFFFFFE, 0x01000003, 0},
    {"__umul24(a, b)", 0xFE000001, 0x7FFFFFFF, 0xFFFFFF, 0},
    {"__mulhi(a, b)", (uint64_t)-1, 0x80000000, 2, 0},
    {"__umulhi(a, b)", 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFF, 0},
    {"__umul64hi(a, b)", 2, UINT64_MAX, 3, 0},
    {"__popc(a) * 100 + __popcll(a)", 412, 0xFF0000000F, 0, 0},
    {"__clz(a) * 100 + __clzll(a)", 3224, 0xFF00000000, 0, 0},
    {"__ffs(a) * 10000 + __ffsll(a) * 100 + __ffs(b)", 3704, 0x1000000000, 0x18, 0},
    {"__brev(a)", 0x1E6A2C48, 0x12345678, 0, 0},
    {"__brevll(a)", 0x1E6A2C4880000000, 0x112345678, 0, 0},
    {"__byte_perm(a, b, c)", 0x77004411, 0x33221100, 0x77665544, 0xF041},
    {"__funnelshift_l(a, b, c)", 0x23456789, 0x9ABCDEF0, 0x12345678, 36},
    {"__funnelshift_lc(a, b, c)", 0x9ABCDEF0, 0x9ABCDEF0, 0x12345678, 36},
    {"__funnelshift_r(a, b, c)", 0x9ABCDEF0, 0x9ABCDEF0, 0x12345678, 32},
    {"__funnelshift_rc(a, b, c)", 0x789ABCDE, 0x9ABCDEF0, 0x12345678, 8},
    {"__sad(a, b, c) * 100 + __usad(b, c, c)", 1717, (uint64_t)-4, 3, 10},
    {"__dp4a((int)a, (int)b, (int)c)", 99, 0xFF020304, 0x0A010101, 100},
    {"__rhadd((int)a, (int)b)", 0x7FFFFFFF, 0x7FFFFFFF, 0x7FFFFFFE, 0},
    {"min((int)a, (unsigned)b)", 3, (uint64_t)-4, 3, 0},
    {"abs((int)a) - 5", (uint64_t)-1, (uint64_t)-4, 0, 0},
    {"FB(max(F(a), F(b)))", 0x3F800000, 0x7FC00000, 0x3F800000, 0},
    {"sizeof(sqrt(F(a))) * 100 + sizeof(min(F(a), 1.0)) * 10 + sizeof(pow(F(a), 2))", 484, 0, 0, 0},
    {"pow(F(a), (int)b)", (uint64_t)243, 0x40400000, 5, 0},
    {"sizeof(float3) * 10000 + sizeof(char3) * 1000 + sizeof(double4)", 123032, 0, 0, 0},
    {"make_int3(a, b, c).y + make_uchar4(a, b, c, a).z", 3, 1, 2, 257},

    /* 2.5, -2.5, 3e10 and NaN. */
    {"__float2int_rn(F(a)) * 10 + __float2int_ru(F(a))", 23, 0x40200000, 0, 0},
    {"__float2int_rd(F(a)) * 10 + __float2int_rz(F(a))", (uint64_t)-32, 0xC0200000, 0, 0},
    {"__float2int_rz(F(a))", 0x7FFFFFFF, 0x50DF8476, 0, 0},
    {"__float2uint_rn(F(a)) + __float2int_rn(F(b))", 0, 0xC0200000, 0x7FC00000, 0},
    {"llroundf(F(a))", (uint64_t)-3, 0xC0200000, 0, 0},
    {"FB(__saturatef(F(a))) + FB(__saturatef(F(b)))", 0x3F800000, 0x40200000, 0x7FC00000, 0},
    {"FB(__int2float_ru(a))", 0x4B800001, 0x1000001, 0, 0},
    {"FB(__int2float_rz(a))", 0x4EFFFFFF, 0x7FFFFFFF, 0, 0},
    {"FB(__int2float_rd(a))", 0xCB800001, (uint64_t)-0x1000001, 0, 0},
    {"FB(__double2float_ru(D(a)))", 0x3F800001, 0x3FF0000000000001, 0, 0},
    {"DB(__hiloint2double(__double2loint(D(a)), __double2hiint(D(a))))", 0x400000003FF00000,
     0x3FF0000040000000, 0, 0},

    /* (1 + 2^-13)^2 - (1 + 2^-12) is 0 unless the product is fused. */
    {"FB(__fmul_rn(F(a), F(a)) - F(b))", 0, 0x3F800400, 0x3F800800, 0},
    {"FB(__fadd_rn(F(a) * F(a), F(b)))", 0, 0x3F800400, 0xBF800800, 0},
    {"FB(nextafterf(F(a), F(b)))", 0xBF7FFFFF, 0xBF800000, 0, 0},
    {"DB(nextafter(D(a), D(b)))", 0x3FEFFFFFFFFFFFFF, 0x3FF0000000000000, 0, 0},
    {"(f = remquof(a, b, &n), (int)f * 10 + (n & 7))", (uint64_t)-14, 22, 4, 0},
    {"(int)remainder((double)a, (double)b)", 2, 10, 4, 0},
    {"(f = modff(F(a), &g), (int)(f * 10 + g))", 7, 0x40200000, 0, 0},
    {"(sincosf(F(a), &f, &g), (int)rintf(f * 10 + g * 100))", 100, 0, 0, 0},
    {"(int)rintf(norm3df(a, b, c))", 7, 2, 3, 6},
    {"(int)rintf(cuCimagf(cuCdivf(make_cuComplex(a, b), make_cuComplex(c, 1))))", 3, 1, 13, 4},
    {"(int)tgamma((double)a + 0.5)", 287, 6, 0, 0},

    {"(n = a, memcpy(&f, &n, sizeof f), (int)f)", 2, 0x40200000, 0, 0},
    {"(fs[2] = 1, memset(fs, 0, sizeof fs), (int)fs[2])", 0, 0, 0, 0},
    {"(memset(fs, a, sizeof fs), memcpy(&n, (char *)fs + 1, 4), n)", 0x07070707, 7, 0, 0},
    {"(n = 1, assert(a > 0), printf(\"\", n++), n)", 2, 1, 0, 0},
};

static const char opencl_opening[] = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                                     "kernel void k(global ulong *io) {\n"
                                     "ulong a, b, c; int n;\n";

static const known_answer opencl_answers[] = {
    {"mad_sat((int)a, (int)b, (int)c)", INT32_MAX, 0x10000, 0x8000, 0},
    {"mad_sat((int)a, (int)b, (int)c)", INT32_MAX - 1, 0x10000, 0x8000, (uint64_t)-2},
    {"mad_sat((int)a, (int)b, (int)c)", (uint64_t)INT32_MIN, 0x10000, (uint64_t)-0x8001, 5},
    {"mad_sat((uchar)a, (uchar)b, (uchar)c)", 255, 15, 16, 16},
    {"mad_sat((short)a, (short)b, (short)c)", (uint64_t)-10, (uint64_t)-3, 4, 2},
    {"(int)remquo((float)a, -(float)b, &n) * 1000 + n", 1000 - 100, 301, 3, 0},
    {"isnan(nan((uint)a))", 1, 5, 0, 0},
    {"as_uint(convert_float_rtz(a))", 0x5F7FFFFF, UINT64_MAX, 0, 0},
    {"as_uint(convert_float2_rtp((int2)(a)).y)", 0x4B800001, 0x1000001, 0, 0},
};

enum {
    MOST_ANSWERS = 64
};

static void check_answers(void **state, const char *path, const char *opening,
                          const known_answer *answers, size_t count)
{
    uint64_t io[MOST_ANSWERS][3] = {0};
    assert_in_range(count, 1, MOST_ANSWERS);
    kr_text text = {0};
    kr_text_append(&text, opening);
    for (size_t i = 0; i < count; i++) {
        memcpy(io[i], (uint64_t[]){answers[i].a, answers[i].b, answers[i].c}, sizeof io[i]);
        kr_text_format(&text, "a = io[%zu]; b = io[%zu]; c = io[%zu]; io[%zu] = %s;\n", 3 * i,
                       3 * i + 1, 3 * i + 2, 3 * i, answers[i].expression);
    }
    kr_text_append(&text, "}\n");
    run(*state, (launch){path, kr_text_string(&text), "k", {1}, 1}, io, sizeof io);
    kr_text_free(&text);
    size_t faults = 0;
    for (size_t i = 0; i < count; i++) {
        if (io[i][0] != answers[i].wanted) {
            print_error("%s is 0x%llX, not 0x%llX\n", answers[i].expression,
                        (unsigned long long)io[i][0], (unsigned long long)answers[i].wanted);
            faults++;
        }
    }
    assert_int_equal(faults, 0);
}

static void cuda_intrinsics_are_exact(void **state)
{
    /* NVIDIA's Vulkan compiler builds each of these, but fails on some pairs of them. */
    const kr_adapter *adapter = ((const kr_test_lane *)*state)->adapter;
    bool is_fussy =
        adapter->vendor == KR_VENDOR_NVIDIA && adapter->target.language == KR_LANGUAGE_VULKAN;
    size_t at_once = is_fussy ? 1 : KR_COUNT(cuda_answers);
    for (size_t first = 0; first < KR_COUNT(cuda_answers); first += at_once) {
        check_answers(state, "k.cu", cuda_opening, cuda_answers + first, at_once);
    }
}

static void opencl_functions_are_exact(void **state)
{
    check_answers(state, "k.cl", opencl_opening, opencl_answers, KR_COUNT(opencl_answers));
}

static void a_group_copies_in_and_out(void **state)
{
    static const char text[] =
        "kernel void k(global int *io) {\n"
        "    local int tile[10];\n"
        "    event_t copy = async_work_group_strided_copy(tile, io, 10, 2, 0);\n"
        "    wait_group_events(1, &copy);\n"
        "    copy = async_work_group_copy(io + 20, tile + 1, 9, 0);\n"
        "    wait_group_events(1, &copy);\n"
        "}\n";
    int io[30];
    for (int i = 0; i < 30; i++) {
        io[i] = i;
    }
    run(*state, (launch){"k.cl", text, "k", {2, 2}, 1}, io, sizeof io);
    for (int i = 0; i < 30; i++) {
        assert_int_equal(io[i], i < 20 || i == 29 ? i : 2 * (i - 19));
    }
}

/* ---- Functions that are not exact ---- */

static long double true_erfcinv(long double y)
{
    long double low = -30;
    long double high = 30;
    for (int i = 0; i < 100; i++) {
        long double middle = (low + high) / 2;
        *(erfcl(middle) > y ? &low : &high) = middle;
    }
    return low;
}

static long double true_erfinv(long double x)
{
    return true_erfcinv(1 - x);
}

static long double true_erfcx(long double x)
{
    return erfcl(x) * expl(x * x);
}

static long double true_normcdf(long double x)
{
    return erfcl(-x / sqrtl(2)) / 2;
}

static const struct {
    const char *name;
    long double (*truth)(long double);
    double low, high;
} curves[] = {
    {"erf", erfl, -3, 3},
    {"erfc", erfcl, -2, 3},
    {"erfcx", true_erfcx, -2, 40},
    {"erfinv", true_erfinv, -1, 1},
    {"erfcinv", true_erfcinv, 0, 1e-20},
    {"normcdf", true_normcdf, -4, 4},
    {"lgamma", lgammal, 0, 3},
    {"lgamma", lgammal, -40, -11},
    {"lgamma", lgammal, 3, 40},
    {"tgamma", tgammal, -9, 20},
};

enum {
    POINTS = 64,
    MOST_ULPS = 16 /* what OpenCL allows its loosest functions */
};

/* The kernel works in `type`, and the buffer holds doubles. */
static void check_curves(void **state, const char *type, double epsilon)
{
    double in[KR_COUNT(curves)][POINTS];
    double out[KR_COUNT(curves)][POINTS];
    kr_text text = {0};
    kr_text_append(&text, "__global__ void k(double *io) {\n    io += threadIdx.x;\n");
    for (size_t i = 0; i < KR_COUNT(curves); i++) {
        for (size_t k = 0; k < POINTS; k++) {
            double share = ((double)k + 0.37) / POINTS;
            in[i][k] = (float)(curves[i].low + share * (curves[i].high - curves[i].low));
        }
        kr_text_format(&text, "    io[%zu] = %s((%s)io[%zu]);\n", i * POINTS, curves[i].name, type,
                       i * POINTS);
    }
    kr_text_append(&text, "}\n");
    memcpy(out, in, sizeof in);
    run(*state, (launch){"k.cu", kr_text_string(&text), "k", {POINTS}, 1}, out, sizeof out);
    kr_text_free(&text);
    size_t faults = 0;
    for (size_t i = 0; i < KR_COUNT(curves) * POINTS; i++) {
        double x = in[i / POINTS][i % POINTS];
        long double wanted = curves[i / POINTS].truth(x);
        long double ulps = fabsl(out[i / POINTS][i % POINTS] / wanted - 1) / epsilon;
        if (!(ulps <= MOST_ULPS)) {
            print_error("%s(%.9g) is %.3Lg ulps off\n", curves[i / POINTS].name, x, ulps);
            faults++;
        }
    }
    assert_int_equal(faults, 0);
}

static void special_functions_of_floats_are_close(void **state)
{
    check_curves(state, "float", FLT_EPSILON);
}

static void special_functions_of_doubles_are_close(void **state)
{
    check_curves(state, "double", DBL_EPSILON);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cuda_intrinsics_are_exact),
        cmocka_unit_test(opencl_functions_are_exact),
        cmocka_unit_test(a_group_copies_in_and_out),
        cmocka_unit_test(special_functions_of_floats_are_close),
        cmocka_unit_test(special_functions_of_doubles_are_close),
    };
    return kr_test_on_lanes(tests, KR_COUNT(tests), &(kr_setup){.math = KR_MATH_PRECISE});
}
