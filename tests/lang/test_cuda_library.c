/* CUDA's atomics, barriers, warps and cooperative groups on every lane. CUDA's own lane, where
 * there is one, holds the answers here to the truth. */
#include <stdlib.h>

#include "base/file.h"
#include "library_lanes.h"
#include "support/lanes.h"

enum {
    ITEMS = 64,
    ROW = 24,
    GROUPS = 4,
    ALL = ITEMS * GROUPS,
};

static const kr_target *target_of(void **state)
{
    return &((const kr_test_lane *)*state)->adapter->target;
}

static bool is_cuda(void **state)
{
    return target_of(state)->language == KR_LANGUAGE_CUDA;
}

static bool has_warps(void **state)
{
    return is_cuda(state) || target_of(state)->has_warps || target_of(state)->has_inline_ptx;
}

/* Runs a kernel of tests/lang/kernels. With a `refusal`, the lane must say that instead. */
static void run_file(void **state, launch how, const char *refusal, void *data, size_t size_bytes)
{
    char path[256];
    kr_format(path, sizeof path, "tests/lang/kernels/%s", how.path);
    kr_error error;
    kr_file file;
    assert_ok(kr_file_read(path, KR_MIB, &file, &error), &error);
    how.text = file.data;
    kr_status status = try_running(*state, how, data, size_bytes, &error);
    free(file.data);
    if (refusal) {
        assert_int_equal(status, KR_UNSUPPORTED);
        assert_contains(error.message, refusal);
    } else {
        assert_ok(status, &error);
    }
}

static launch on_a_grid(const char *name)
{
    return (launch){"cooperation.cu", .name = name, .local_size = {ITEMS}, .groups = GROUPS};
}

static void atomics_lose_no_update(void **state)
{
    struct {
        float sum, shared_sum, swapped;
        int down, least;
        unsigned wrapped_up, wrapped_down, plain_up, bits;
        int winners, claim;
    } all = {0};
    run_file(state, on_a_grid("atomics"), NULL, &all, sizeof all);
    assert_near(all.sum, ALL * (ALL - 1) / 2.0, 0);
    assert_near(all.shared_sum, ALL / 4.0, 0);
    assert_near(all.swapped, -2.5, 0);
    assert_true(all.down == -3 * ALL);
    assert_true(all.least == 6 - ALL);
    assert_int_equal(all.wrapped_up, ALL % 10);
    assert_int_equal(all.wrapped_down, 10 - ALL % 10);
    assert_int_equal(all.plain_up, ALL);
    assert_int_equal(all.bits, 0xFFFFF);
    assert_int_equal(all.winners, 1);
    assert_int_equal(all.claim, 7);
}

static void atomics_work_on_reinterpreted_memory(void **state)
{
    float values[2] = {0};
    run_file(state, on_a_grid("atomics_on_bits"), NULL, values, sizeof values);
    assert_near(values[0], ALL - 101, 0);
    assert_near(values[1], ALL / 2.0, 0);
}

static void atomics_of_64_bits_are_whole_or_refused(void **state)
{
    uint64_t all[4] = {0};
    bool is_able = is_cuda(state) || target_of(state)->has_int64_atomics;
    run_file(state, on_a_grid("long_atomics"), is_able ? NULL : "of 64 bits", all, sizeof all);
    const uint64_t wanted[4] = {(uint64_t)ALL << 32, (uint64_t)(ALL - 1) << 40, UINT64_C(1) << 63,
                                UINT64_C(1) << 50};
    if (is_able) {
        assert_memory_equal(all, wanted, sizeof all);
    }
}

static void opencl_has_atomics_of_64_bits_too(void **state)
{
    static const char text[] = "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                               "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
                               "kernel void k(global long *all) {\n"
                               "    atom_sub(all, 1L << 32);\n"
                               "    atom_inc(all + 1);\n"
                               "    atom_min(all + 2, -(long)get_global_id(0) << 32);\n"
                               "}\n";
    int64_t all[3] = {0, UINT32_MAX, 0};
    kr_error error;
    kr_status status =
        try_running(*state, (launch){"k.cl", text, "k", {ITEMS}, GROUPS}, all, sizeof all, &error);
    if (!is_cuda(state) && !target_of(state)->has_int64_atomics) {
        assert_int_equal(status, KR_UNSUPPORTED);
        return;
    }
    assert_ok(status, &error);
    const int64_t word = INT64_C(1) << 32;
    assert_memory_equal(all, ((int64_t[]){-ALL * word, word - 1 + ALL, (1 - ALL) * word}),
                        sizeof all);
}

static void atomics_on_doubles_are_whole_or_refused(void **state)
{
    const kr_target *target = target_of(state);
    double sum = 0;
    bool is_able = is_cuda(state) || target->has_double_atomics || target->has_int64_atomics;
    run_file(state, on_a_grid("double_atomics"), is_able ? NULL : "of 64 bits", &sum, sizeof sum);
    if (is_able) {
        assert_near(sum, ALL * (1 + 0x1p-40), 0);
    }
}

/* One group of two dimensions, in which each item fills a row. */
static void check_rows(void **state, const char *file, const char *name, const char *refusal,
                       void (*expect)(int item, int *row))
{
    int got[ITEMS][ROW] = {0};
    run_file(state, (launch){file, .name = name, .local_size = {8, 8}}, refusal, got, sizeof got);
    for (int item = 0; item < ITEMS && !refusal; item++) {
        int wanted[ROW] = {0};
        expect(item, wanted);
        for (int i = 0; i < ROW; i++) {
            if (got[item][i] != wanted[i]) {
                fail_msg("item %d, row[%d]: %d, not %d", item, i, got[item][i], wanted[i]);
            }
        }
    }
}

#define SET_ROW(...) memcpy(row, (const int[ROW]){__VA_ARGS__}, ROW * sizeof(int))

static void expect_barriers(int i, int *row)
{
    SET_ROW((i + 1) % ITEMS, 22, 16, 1, 0, 1, 0);
}

static void barriers_order_buffers_and_count_votes(void **state)
{
    check_rows(state, "cooperation.cu", "barriers", NULL, expect_barriers);
}

static void expect_warps(int i, int *row)
{
    SET_ROW([0] = i / 32 * 32 + 5, [1] = i / 8 * 8 + 3, [2] = i % 16 < 3 ? i : i - 3,
            [3] = i % 32 < 29 ? i + 3 : i, [4] = i % 8 < 5 ? i + 3 : i, [5] = i & ~8, [6] = 1,
            [7] = i % 32 ? i - 1 : i, [8] = 0x11111111, [9] = (int)(0xAAAAU << (i & 16)),
            [10] = i / 16 == 1, [11] = i < 32, [12] = (int)(0xFU << (i & 28)), [13] = -1, [14] = 1,
            [15] = i ^ 31, [16] = 1, [17] = i / 32 * 1024 + 496, [18] = -(i | 15), [19] = i | 15);
}

static void warps_shuffle_and_vote_or_are_refused(void **state)
{
    const char *refusal = has_warps(state) ? NULL : "__shfl_sync, which needs warps of 32";
    check_rows(state, "cooperation.cu", "warps", refusal, expect_warps);
}

static void expect_blocks(int i, int *row)
{
    SET_ROW(ITEMS * (ITEMS - 1) / 2, i / 8, 2 * ITEMS);
}

static void a_block_cooperates_on_any_device(void **state)
{
    check_rows(state, "tiles.cu", "blocks", NULL, expect_blocks);
}

static void expect_tiles(int i, int *row)
{
    SET_ROW(i / 32 * 10 + i % 32 / 8, i / 8 * 8 + 2, i % 8 < 7 ? i + 1 : i, 7, i / 8 * 64 + 28,
            i | 31, i % 8 * 2, 8, i % 2 * i, (i ^ 1) * 101);
}

static void tiles_cooperate_or_are_refused(void **state)
{
    check_rows(state, "tiles.cu", "tiles", has_warps(state) ? NULL : "needs warps of 32",
               expect_tiles);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(atomics_lose_no_update),
        cmocka_unit_test(atomics_work_on_reinterpreted_memory),
        cmocka_unit_test(atomics_of_64_bits_are_whole_or_refused),
        cmocka_unit_test(opencl_has_atomics_of_64_bits_too),
        cmocka_unit_test(atomics_on_doubles_are_whole_or_refused),
        cmocka_unit_test(barriers_order_buffers_and_count_votes),
        cmocka_unit_test(warps_shuffle_and_vote_or_are_refused),
        cmocka_unit_test(a_block_cooperates_on_any_device),
        cmocka_unit_test(tiles_cooperate_or_are_refused),
    };
    return kr_test_on_lanes(tests, KR_COUNT(tests), &(kr_setup){.math = KR_MATH_PRECISE});
}
