/* What is written reads back as it was. */
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/random.h"
#include "formats/bodies.h"
#include "formats/image.h"

enum {
    ROW_COUNT = 300
};

static kr_file write_one_row(const char *name, bool single)
{
    double values[] = {0.1, -2, 1.0 / 3, 1e-30, 1234.5, 0, 1e22};
    const char *path = kr_test_path(name);
    kr_error error;
    kr_file file;
    assert_ok(kr_table_write(path, body_columns, &(kr_table){1, WIDTH, values}, single, &error),
              &error);
    assert_ok(kr_file_read(path, KR_KIB, &file, &error), &error);
    return file;
}

static void csv_has_a_header_and_no_needless_digits(void **state)
{
    (void)state;
    kr_file file = write_one_row("a.csv", false);
    assert_string_equal(file.data, HEADER "0.1,-2,0.3333333333333333,1e-30,1234.5,0,1e+22\n");
    free(file.data);
    file = write_one_row("a.csv", true);
    assert_string_equal(file.data, HEADER "0.1,-2,0.33333334,1e-30,1234.5,0,1e+22\n");
    free(file.data);
}

static void npy_has_the_header_that_numpy_writes(void **state)
{
    (void)state;
    kr_file file = write_one_row("a.NPY", true);
    assert_int_equal(file.size_bytes, 128 + WIDTH * sizeof(float));
    assert_memory_equal(file.data, "\x93NUMPY\1\0\x76\0", 10);
    assert_contains(file.data + 10, "f4', 'fortran_order': False, 'shape': (1, 7), }   ");
    assert_int_equal(file.data[127], '\n');
    free(file.data);
}

static void assert_round_trip(const char *name, bool single)
{
    static double values[ROW_COUNT * WIDTH];
    kr_random random = kr_random_start(1, single);
    for (size_t i = 0; i < KR_COUNT(values); i++) {
        int lowest_exponent = single ? -150 : -1075;
        int exponent = lowest_exponent + (int)kr_random_below(&random, 90 - lowest_exponent);
        values[i] = ldexp(kr_random_unit(&random) - (i % WIDTH == 6 ? 0 : 0.5), exponent);
    }
    const char *path = kr_test_path(name);
    kr_table table = {ROW_COUNT, WIDTH, values};
    kr_error error;
    assert_ok(kr_table_write(path, body_columns, &table, single, &error), &error);
    assert_ok(kr_table_read(path, body_columns, WIDTH, &table, &error), &error);
    assert_int_equal(table.row_count, ROW_COUNT);
    for (size_t i = 0; i < KR_COUNT(values); i++) {
        assert_true(single ? (float)table.values[i] == (float)values[i]
                           : table.values[i] == values[i]);
    }
    kr_table_free(&table);
}

static void tables_read_back_exactly(void **state)
{
    (void)state;
    assert_round_trip("a.csv", false);
    assert_round_trip("a.csv", true);
    assert_round_trip("a.npy", false);
    assert_round_trip("a.npy", true);
}

static void a_picture_reads_back_exactly(void **state)
{
    (void)state;
    uint8_t pixels[5 * 3 * 3];
    for (size_t i = 0; i < sizeof pixels; i++) {
        pixels[i] = (uint8_t)(i * 37);
    }
    const char *path = kr_test_path("a.png");
    kr_error error;
    assert_ok(kr_image_write_png(path, &(kr_image){5, 3, pixels}, &error), &error);

    png_image png = {.version = PNG_IMAGE_VERSION};
    uint8_t again[sizeof pixels];
    assert_true(png_image_begin_read_from_file(&png, path));
    assert_true(png.width == 5 && png.height == 3 && png.format == PNG_FORMAT_RGB);
    assert_true(png_image_finish_read(&png, NULL, again, 0, NULL));
    assert_memory_equal(again, pixels, sizeof pixels);
}

static void a_failed_write_names_the_file(void **state)
{
    (void)state;
    const char *path = kr_test_path("absent/a");
    kr_table table = {1, WIDTH, (double[WIDTH]){0}};
    kr_error error;
    assert_int_equal(kr_table_write(path, body_columns, &table, false, &error), KR_FAILED);
    assert_contains(error.message, "absent/a: cannot write");
    assert_int_equal(kr_image_write_png(path, &(kr_image){0}, &error), KR_FAILED);
    assert_contains(error.message, "absent/a: cannot write: the picture has no pixels");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_has_a_header_and_no_needless_digits),
        cmocka_unit_test(npy_has_the_header_that_numpy_writes),
        cmocka_unit_test(tables_read_back_exactly),
        cmocka_unit_test(a_picture_reads_back_exactly),
        cmocka_unit_test(a_failed_write_names_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
