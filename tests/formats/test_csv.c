/* CSV files that must be read, each to the same values. */
#include <math.h>
#include <string.h>

#include "formats/bodies.h"

#define FIRST "0.5,-2,3,4,5,6,7"
#define SECOND "8,9,1234.5,11,12,13,0.001"
#define ROWS FIRST "\n" SECOND "\n"
#define BLANK_ROWS "0.5 -2 3 4 5 6 7\n8 9 1234.5 11 12 13 0.001\n"
#define NAMED_ROWS "Sun," FIRST "\nEarth," SECOND "\n"
#define REVERSED_ROWS "7 6 5 4 3 -2 0.5\n0.001 13 12 11 1234.5 9 8\n"

static const double expected[] = {0.5, -2, 3, 4, 5, 6, 7, 8, 9, 1234.5, 11, 12, 13, 0.001};

static void assert_all_read(const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char name[32];
        kr_format(name, sizeof name, "case-%zu.csv", i);
        assert_bodies(kr_test_write(name, texts[i]), expected, 2);
    }
}

static void reads_each_separator(void **state)
{
    (void)state;
    static const char *const texts[] = {
        HEADER ROWS,
        "x;y;z;vx;vy;vz;mass\n0.5;-2;3;4;5;6;7\n8;9;1234.5;11;12;13;0.001\n",
        "x|y|z|vx|vy|vz|m\n0.5|-2|3|4|5|6|7\n8|9|1234.5|11|12|13|0.001\n",
        "Body 1\t0.5\t-2\t3\t4\t5\t6\t7\nBody 2\t8\t9\t1234.5\t11\t12\t13\t0.001\n",
        "  0.5   -2 3\t4 5 6\t7 \n8 9 1234.5\t11 12 13\t0.001",
        "0.5, -2, 3, 4, 5, 6, 7\n8 , 9 , 1234.5 , 11 , 12 , 13 , 0.001\n",
        "sep=;\n0.5;-2;3;4;5;6;7\n8;9;1234.5;11;12;13;0.001\n",
        "x,y,z,vx,vy,vz,mass,\n" FIRST ",\n" SECOND ",,\n",
        "x y z vx vy vz mass\n" ROWS,
    };
    assert_all_read(texts, KR_COUNT(texts));
}

static void reads_each_spelling_of_a_number(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "0,5;-2;3;4;5;6;7\n8;9;1234,5;11;12;13;0,001\n",
        "0,5 -2 3 4 5 6 7\n8 9 1234,5 11 12 13 1,0E-03\n",
        "\"0,5\",-2,3,4,5,6,7\n8,9,\"1234,5\",11,12,13,\"0,001\"\n",
        "0,5;-2,000;3;4;5;6;7\n8;9;1.234,5;11;12;13;0,001\n",
        "0,5\t-2\t3\t4\t5\t6\t7\n8\t9\t1\u202F234,5\t11\t12\t13\t0,001\n",
        FIRST "\n8,9,\"1,234.5\",11,12,13,0.001\n",
        "0,5;-2;3;4;5;6;7\n8;9;1234.5;11;12;13;1.0e-3\n",
        FIRST "\n8,9,1'234.5,11,12,13,0.001\n",
        ".5,\u22122,+3,4.,05,6e0,=\"7\"\n8,9,1.2345D+03,11,12,13,1d\u22123\n",
    };
    assert_all_read(texts, KR_COUNT(texts));
}

static void reads_thousands_where_the_file_shows_them(void **state)
{
    (void)state;
    const double values[] = {1234, 0.5, 1234567, 4, 5, 6, 7};
    assert_bodies(kr_test_write("a.csv", "1.234;0,5;1.234.567;4;5;6;7"), values, 1);
    assert_bodies(kr_test_write("a.csv", "\"1,234\",0.5,1234567,4,5,6,7"), values, 1);
    const double decimals[] = {1.234, 2, 3, 4, 5, 6, 7};
    assert_bodies(kr_test_write("a.csv", "1.234,2,3,4,5,6,7"), decimals, 1);
}

static void finds_columns_by_name(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "M VZ VY VX Z Y X\n" REVERSED_ROWS,
        "x (AU),y [AU],Z/km,v_x,V y,vz_km_s,\"Mass\n(kg)\"\n" ROWS,
        "x (AU) y (AU) z (AU) vx (AU / d) vy [km/s] vz mass\n" BLANK_ROWS,
        "name," HEADER "\"Sun, \"\"the\"\"\n2\"," FIRST "\nBody #2," SECOND "\n",
        "," HEADER "0," FIRST "\n1," SECOND "\n",
        "#," HEADER "1," FIRST "\n2," SECOND "\n",
        "x_error," HEADER "1," FIRST "\n," SECOND "\n",
        HEADER "AU,AU,AU,km/s,[km/s],(km/s),-\n" ROWS,
        "x y z vx vy vz mass\n--- --- --- --- --- --- ----\n" BLANK_ROWS,
    };
    assert_all_read(texts, KR_COUNT(texts));
}

static void finds_a_header_in_a_comment(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "# m vz vy vx z y x\n" REVERSED_ROWS,
        "# Two bodies\n# Columns: m,vz,vy,vx,z,y,x\n# The end\n" REVERSED_ROWS,
        "# we list m vz vy vx z y x for each body\n" REVERSED_ROWS,
        "# x y z in AU and vx vy vz in AU/d then mass\n" ROWS,
        "#name," HEADER NAMED_ROWS,
        "# m vz vy vx z y x\n" HEADER ROWS,
    };
    assert_all_read(texts, KR_COUNT(texts));
}

static void skips_what_is_no_row(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "Two bodies,,,,,,\nEpoch,2000\n,,,,,,\n" HEADER "\n" FIRST "\n,,,,,,\n" SECOND "\n \n",
        "\"Solar\" system, 2 bodies\n" HEADER ROWS,
        "Bodies at noon on 1 January 2000\n" ROWS,
        "Two bodies\n" BLANK_ROWS,
        "####\n# it's \"odd\n" FIRST " # Sun\n#1,2,3,4,5,6,7\n" SECOND "\n",
        "name," HEADER "#Pluto,1,2,3,4,5,6,7\n" NAMED_ROWS,
        NAMED_ROWS,
        FIRST ",Sun\n" SECOND ",Earth\n",
        "," FIRST "\n," SECOND "\n",
    };
    assert_all_read(texts, KR_COUNT(texts));
}

static void reads_each_line_end_and_narrow_encoding(void **state)
{
    (void)state;
    static const char *const texts[] = {
        FIRST "\r\n" SECOND "\r\n\x1A",
        FIRST "\r" SECOND "\r",
        "\xEF\xBB\xBF" ROWS,
        "V\xE9nus," FIRST "\n\x81," SECOND,
    };
    assert_all_read(texts, KR_COUNT(texts));
}

static void reads_utf16_in_either_order_with_or_without_a_mark(void **state)
{
    (void)state;
    static const uint_least16_t text[] = u"\uFEFF0.5,\u22122,3,4,5,6,7\r\n" SECOND;
    const size_t size_bytes = sizeof text - sizeof text[0];
    for (size_t big = 0; big < 2; big++) {
        unsigned char bytes[sizeof text];
        for (size_t i = 0; i < KR_COUNT(text); i++) {
            bytes[2 * i + big] = text[i] & 0xFF;
            bytes[2 * i + 1 - big] = text[i] >> 8;
        }
        assert_bodies(kr_test_write_bytes("a.csv", bytes, size_bytes), expected, 2);
        assert_bodies(kr_test_write_bytes("a.csv", bytes + 2, size_bytes - 2), expected, 2);
        assert_refused(kr_test_write_bytes("a.csv", bytes, size_bytes - 1), ":2: damaged UTF-16");
    }
}

static void the_example_is_the_solar_system_about_its_barycentre(void **state)
{
    (void)state;
    static const double semi_major_axes[] = {0.387, 0.723, 1, 1.524, 5.203, 9.55, 19.2, 30.1};
    kr_table table;
    kr_error error;
    assert_ok(kr_table_read("examples/solar-system.csv", body_columns, WIDTH, &table, &error),
              &error);
    assert_int_equal(table.row_count, 9);
    const double *sun = table.values;
    for (size_t axis = 0; axis < 6; axis++) {
        double moment = 0;
        for (size_t i = 0; i < table.row_count; i++) {
            moment += table.values[i * WIDTH + axis] * table.values[i * WIDTH + 6];
        }
        assert_near(moment, 0, 1e-10);
    }
    for (size_t i = 0; i < KR_COUNT(semi_major_axes); i++) {
        const double *body = sun + (i + 1) * WIDTH;
        double distance = hypot(hypot(body[0] - sun[0], body[1] - sun[1]), body[2] - sun[2]);
        double speed = hypot(hypot(body[3] - sun[3], body[4] - sun[4]), body[5] - sun[5]);
        double axis = 1 / (2 / distance - speed * speed / (sun[6] + body[6]));
        assert_near(axis / semi_major_axes[i], 1, 0.005);
    }
    kr_table_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_separator),
        cmocka_unit_test(reads_each_spelling_of_a_number),
        cmocka_unit_test(reads_thousands_where_the_file_shows_them),
        cmocka_unit_test(finds_columns_by_name),
        cmocka_unit_test(finds_a_header_in_a_comment),
        cmocka_unit_test(skips_what_is_no_row),
        cmocka_unit_test(reads_each_line_end_and_narrow_encoding),
        cmocka_unit_test(reads_utf16_in_either_order_with_or_without_a_mark),
        cmocka_unit_test(the_example_is_the_solar_system_about_its_barycentre),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
