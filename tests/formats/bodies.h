/* The table that these tests read, and assertions about reading it. */
#ifndef KR_TESTS_FORMATS_BODIES_H
#define KR_TESTS_FORMATS_BODIES_H

#include "base/text.h"
#include "formats/table.h"
#include "support/testing.h"

#define HEADER "x,y,z,vx,vy,vz,mass\n"

enum {
    WIDTH = 7
};

static const kr_column body_columns[WIDTH] = {
    {.name = "x"},
    {.name = "y"},
    {.name = "z"},
    {.name = "vx"},
    {.name = "vy"},
    {.name = "vz", .largest = 1e30},
    {.name = "mass", .alias = "m", .non_negative = true},
};

static inline void assert_bodies(const char *path, const double *expected, size_t row_count)
{
    kr_table table;
    kr_error error;
    assert_ok(kr_table_read(path, body_columns, WIDTH, &table, &error), &error);
    assert_int_equal(table.row_count, row_count);
    assert_int_equal(table.column_count, WIDTH);
    for (size_t i = 0; i < row_count * WIDTH; i++) {
        assert_near(table.values[i], expected[i], 0);
    }
    kr_table_free(&table);
}

static inline void assert_refused(const char *path, const char *message)
{
    kr_table table;
    kr_error error = {"the file was read"};
    kr_status status = kr_table_read(path, body_columns, WIDTH, &table, &error);
    assert_contains(error.message, message);
    assert_int_equal(status, KR_BAD_INPUT);
    assert_true(kr_starts_with(error.message, path));
    assert_null(table.values);
}

#endif
