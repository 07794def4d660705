/* Buffers as .npy and raw files, and round trips through every format that keeps all values. */
#include <math.h>

#include "base/file.h"
#include "base/random.h"
#include "formats/elements.h"
#include "formats/npy_files.h"

static const char counting[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

static void any_shape_comes_in_c_order(void **state)
{
    (void)state;
    assert_array(write_npy(1, DICTIONARY("'|i1'", "False", "()"), counting, 1), &ints, "1");
    assert_array(write_npy(1, DICTIONARY("'|u1'", "False", "(2, 3)"), counting, 6), &uchars,
                 "1 2 3 / 4 5 6 /");
    assert_array(write_npy(1, DICTIONARY("'|i1'", "True", "(2, 3, 2)"), counting, 12), &ints,
                 "1 7 / 3 9 / 5 11 / 2 8 / 4 10 / 6 12 /");
    assert_array(write_npy(1, DICTIONARY("'|i1'", "False", "(2, 2, 2)"), counting, 8), &float2s,
                 "1.0 2.0 3.0 4.0 / 5.0 6.0 7.0 8.0 /");
    assert_array(write_npy(1, DICTIONARY("'|i1'", "False", "(2, 3)"), counting, 6), &float3s,
                 "1.0 2.0 3.0 4.0 5.0 6.0");
}

static void numbers_are_converted_and_rounding_is_noted(void **state)
{
    (void)state;
    assert_array(write_npy(1, DICTIONARY("'>u8'", "False", "(1,)"), counting, 8), &longs,
                 "72623859790382856");
    assert_array(write_npy(1, DICTIONARY("'|b1'", "False", "(2,)"), "\1", 2), &floats, "1.0 0.0");
    assert_array(write_npy(1, DICTIONARY("'<c16'", "False", "(1,)"), (double[]){0.5, -2}, 16),
                 &float2s, "0.5 -2.0");
    assert_array(write_npy(1, DICTIONARY("'<f8'", "False", "(2,)"), (double[]){0.1, NAN}, 16),
                 &floats, "0.1 nan; rounded to float");
    assert_array(write_npy(1, DICTIONARY("'<i8'", "False", "(1,)"), (int64_t[]){INT64_MAX}, 8),
                 &doubles, "9.223372036854776e+18; rounded to double");
}

static void structured_items_go_by_name_else_in_order(void **state)
{
    (void)state;
    const char *shuffled = DICTIONARY(
        "[('id', '|u1'), ('', '|V2'), ('note', '|S1', (2,)), ('Mass', '|i1'), ('kind', '|i1')]",
        "False", "(1,)");
    assert_array(write_npy(1, shuffled, counting, 7), &particles, "7 6.0 1");
    const char *foreign = DICTIONARY("[('a', '|u1', (2,)), ('b', '|i1')]", "False", "(1,)");
    assert_array(write_npy(1, foreign, counting, 3), &particles, "1 2.0 3; in order");

    static const kr_field fields[] = {{"cells[0].at.x", {KR_NUMBER_SIGNED, 1}, 0},
                                      {"cells[1].at.y", {KR_NUMBER_SIGNED, 1}, 1},
                                      {"grid[1][0]", {KR_NUMBER_SIGNED, 1}, 2}};
    const char *nested = DICTIONARY(
        "[('grid', '|i1', (2, 3)), ('cells', [('at', '|i1', (2,))], (2,))]", "False", "(1,)");
    assert_array(write_npy(1, nested, counting, 10), &(kr_element){"nest", 3, fields, 3}, "7 10 4");
}

static void bad_files_are_refused_with_the_cause(void **state)
{
    (void)state;
    assert_array_refused(
        write_npy(1, DICTIONARY("'|i1'", "True", "(2, 2)"), (char[]){0, -1, 0, 0}, 4), &uchars,
        "index [1, 0]: the type unsigned char cannot hold -1");
    assert_array_refused(write_npy(1, DICTIONARY("'<f4'", "False", "(0, 3)"), "", 0), &floats,
                         "no numbers");
    assert_array_refused(write_npy(1, DICTIONARY("'<U1'", "False", "(1,)"), counting, 4), &ints,
                         "'<U1' is not a number");
    assert_array_refused(write_npy(1, DICTIONARY("[('a', '|i1')]", "False", "(3,)"), counting, 3),
                         &particles, "no names tell which");
    assert_array_refused(
        write_npy(1, DICTIONARY("[('a', '|i1', (99999, 99999))]", "False", "(0,)"), "", 0), &ints,
        "limit of 65,536 fields");
    assert_array_refused(kr_test_write("a.npy", "1,2,3"), &ints, "numpy.save");
    assert_array_refused(kr_test_write("a.bin", ""), &ints, "empty");
    assert_array_refused(kr_test_write_bytes("a.raw", counting, 12), &float3s,
                         "12 bytes are not a whole number of float3 elements, which have 16");
}

static void assert_written(const char *name, const kr_element *element, kr_array array,
                           size_t skipped_bytes, const char *part)
{
    const char *path = kr_test_path(name);
    kr_file file;
    kr_error error;
    assert_ok(kr_array_write(path, element, &array, &error), &error);
    assert_ok(kr_file_read(path, KR_KIB, &file, &error), &error);
    assert_contains(file.data + skipped_bytes, part);
    free(file.data);
}

static void what_is_written_has_the_element_and_the_rows(void **state)
{
    (void)state;
    static particle zeros[6];
    assert_written("a.npy", &ints, (kr_array){zeros, 6, 0}, 10,
                   "'<i4', 'fortran_order': False, 'shape': (6,)");
    assert_written("a.npy", &float3s, (kr_array){zeros, 6, 2}, 10,
                   "'<f4', 'fortran_order': False, 'shape': (3, 2, 3)");
    assert_written("a.npy", &particles, (kr_array){zeros, 6, 0}, 10,
                   "[('kind', '|i1'), ('mass', '<f8'), ('id', '<u8')]");
    assert_written("a.csv", &particles, (kr_array){zeros, 1, 0}, 0, "kind,mass,id\n0,0.0,0\n");
    assert_written("a.tsv", &ints, (kr_array){zeros, 4, 2}, 0, "0\t0\n0\t0\n");

    kr_error error;
    assert_int_equal(
        kr_array_check_format(kr_test_path("a.xlsx"), &ints, &(kr_array){NULL, 6, 0}, &error),
        KR_BAD_INPUT);
    assert_contains(error.message, "a.xlsx: the extension picks the format");
}

static void fill_at_random(const kr_element *element, kr_array array, kr_random *random)
{
    memset(array.data, 0, array.count * element->size_bytes);
    for (size_t i = 0; i < array.count * element->field_count; i++) {
        const kr_field *field = &element->fields[i % element->field_count];
        char *bytes = (char *)array.data + i / element->field_count * element->size_bytes +
                      field->offset_bytes;
        do {
            uint64_t bits = kr_random_bits(random) >> (field->type.kind == KR_NUMBER_BOOL ? 63 : 0);
            memcpy(bytes, &bits, field->type.size_bytes);
        } while (isnan(kr_number_real(kr_number_load(field->type, bytes))));
    }
}

static void every_element_reads_back_exactly(void **state)
{
    (void)state;
    static const kr_element *const elements[] = {&bools,   &uchars,  &ushorts, &ints,
                                                 &longs,   &halves,  &floats,  &doubles,
                                                 &float2s, &float3s, &uchar4s, &particles};
    static const char *const names[] = {"a.npy", "a.csv", "a.tsv", "a.txt", "a.bin"};
    static particle room[120];
    kr_random random = kr_random_start(1, 0);
    for (size_t i = 0; i < KR_COUNT(elements) * KR_COUNT(names); i++) {
        kr_array array = {room, KR_COUNT(room), kr_random_below(&random, 4)};
        fill_at_random(elements[i / KR_COUNT(names)], array, &random);
        assert_round_trip(names[i % KR_COUNT(names)], elements[i / KR_COUNT(names)], array);
    }
    assert_round_trip("a.csv", &floats, (kr_array){(float[]){0, 1, 2, 0.5F, 1.5F, -0.0F}, 6, 3});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_shape_comes_in_c_order),
        cmocka_unit_test(numbers_are_converted_and_rounding_is_noted),
        cmocka_unit_test(structured_items_go_by_name_else_in_order),
        cmocka_unit_test(bad_files_are_refused_with_the_cause),
        cmocka_unit_test(what_is_written_has_the_element_and_the_rows),
        cmocka_unit_test(every_element_reads_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
