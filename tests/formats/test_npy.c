/* Tables as .npy files. */
#include "formats/bodies.h"
#include "formats/npy_files.h"

#define BYTES(shape) DICTIONARY("'|i1'", "False", shape)

static const char counting[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};
static const double counted[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};

static void reads_each_version_shape_and_order(void **state)
{
    (void)state;
    for (char version = 1; version <= 3; version++) {
        assert_bodies(write_npy(version, BYTES("(2, 7)"), counting, 14), counted, 2);
    }
    assert_bodies(write_npy(1, BYTES("(7,)"), counting, 7), counted, 1);
    assert_bodies(write_npy(1, BYTES("(2L, 7L)"), counting, 14), counted, 2);
    const double by_column[] = {1, 3, 5, 7, 9, 11, 13, 2, 4, 6, 8, 10, 12, 14};
    assert_bodies(write_npy(1, DICTIONARY("'|u1'", "True", "(2, 7)"), counting, 14), by_column, 2);
}

static void reads_each_type_in_either_byte_order(void **state)
{
    (void)state;
    static const struct {
        char kind;
        int size_bytes;
        uint64_t bits;
        double value;
    } types[] = {
        {'f', 2, 0xC100, -2.5},     {'f', 2, 0x0001, 0x1p-24},
        {'f', 4, 0xC0200000, -2.5}, {'f', 8, 0xC004000000000000, -2.5},
        {'i', 1, 0x80, -128},       {'i', 2, 0xFFFE, -2},
        {'i', 4, 0xFFFFFF00, -256}, {'i', 8, 0x8000000000000000, -0x1p63},
        {'u', 2, 0xFFFE, 65534},    {'u', 8, 0x8000000000000000, 0x1p63},
    };
    for (size_t i = 0; i < 2 * KR_COUNT(types); i++) {
        bool big = i % 2;
        int size = types[i / 2].size_bytes;
        unsigned char items[WIDTH * sizeof(double)] = {0};
        for (int byte = 0; byte < size; byte++) {
            items[big ? size - 1 - byte : byte] = types[i / 2].bits >> 8 * byte & 0xFF;
        }
        char header[128];
        kr_format(header, sizeof header, DICTIONARY("'%c%c%d'", "False", "(1, 7)"), big ? '>' : '<',
                  types[i / 2].kind, size);
        assert_bodies(write_npy(1, header, items, WIDTH * (size_t)size),
                      (double[WIDTH]){types[i / 2].value}, 1);
    }
}

static void reads_a_structured_array_by_name(void **state)
{
    (void)state;
    const char *header = DICTIONARY("[('name', '<U1'), ('M', '>i2'), ('spin', '|u1', (2,)), "
                                    "('x', '|i1'), ('y', '|i1'), ('z', '|i1'), ('v_x', '|i1'), "
                                    "('v_y', '|i1'), ('v_z', '|i1')]",
                                    "False", "(1,)");
    assert_bodies(write_npy(1, header, counting, 14), (double[]){9, 10, 11, 12, 13, 14, 0x506}, 1);
}

static void refuses_what_it_cannot_take(void **state)
{
    (void)state;
    static const struct {
        const char *header;
        size_t size_bytes;
        const char *message;
    } faults[] = {
        {BYTES("(2, 7)"), 13, "cut short: its header promises 14 bytes of data, and 13 follow"},
        {BYTES("(1, 7)"), 14, "its header promises 7 bytes of data, and 14 follow"},
        {BYTES("(99999999999999999999999, 7)"), 14, "cut short"},
        {BYTES("(9223372036854775809, 14)"), 14, "cut short"},
        {BYTES("(-2, 7)"), 14, "header is damaged or unsupported at '-2, 7)"},
        {BYTES("(0, 7)"), 0, "the array has no rows"},
        {BYTES("(7, 2)"), 14, "the shape is (7, 2), not (n, 7); transpose it"},
        {BYTES("(2, 6)"), 12, "a row has 6 values, not 7"},
        {BYTES("(1, 2, 7)"), 14, "the array has 3 axes"},
        {BYTES("()"), 1, "the array has 0 axes"},
        {DICTIONARY("'|O'", "False", "(2, 7)"), 14, "pickled"},
        {DICTIONARY("'|b1'", "False", "(2, 7)"), 14, "the type '|b1' is not"},
        {DICTIONARY("[('x', '|i1')]", "False", "(14,)"), 14, "no column is named 'y'"},
        {"{'descr': '|i1', 'shape': (2, 7)}", 14, "header is damaged"},
    };
    for (size_t i = 0; i < KR_COUNT(faults); i++) {
        assert_refused(write_npy(1, faults[i].header, counting, faults[i].size_bytes),
                       faults[i].message);
    }
    assert_refused(write_npy(4, BYTES("(2, 7)"), counting, 14), "version 4");
    assert_refused(kr_test_write("array", "\x93NUMPY"), "cut short");
    assert_refused(kr_test_write("array", "\x93NUMPY\1\1\1\1{'descr'"), "cut short");
    assert_refused(kr_test_write("array", "\x93NUMPY\2\1\1\1\1\1"), "limit of 1 MiB");
}

static void names_the_row_of_a_bad_value(void **state)
{
    (void)state;
    assert_refused(write_npy(1, BYTES("(2, 7)"), (signed char[14]){[13] = -1}, 14),
                   "array: row 2: mass: -1 is negative");
    assert_refused(write_npy(1, DICTIONARY("'>f2'", "False", "(7,)"), (char[14]){[2] = 0x7E}, 14),
                   "array: row 1: y: nan is not a finite number");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_version_shape_and_order),
        cmocka_unit_test(reads_each_type_in_either_byte_order),
        cmocka_unit_test(reads_a_structured_array_by_name),
        cmocka_unit_test(refuses_what_it_cannot_take),
        cmocka_unit_test(names_the_row_of_a_bad_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
