/* CSV files that must be refused, each with its line and cause. */
#include <unistd.h>

#include "formats/bodies.h"

#define ROW "1,2,3,4,5,6,7\n"

typedef struct {
    const char *text;
    const char *message;
} fault;

static void assert_all_refused(const fault *faults, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        assert_refused(kr_test_write("a.csv", faults[i].text), faults[i].message);
    }
}

static void refuses_bad_values(void **state)
{
    (void)state;
    static const fault faults[] = {
        {HEADER ROW "1,two,3,4,5,6,7", "a.csv:3: y: 'two' is not a number"},
        {HEADER "1,,3,4,5,6,7", ":2: y: the value is missing"},
        {HEADER "1,2,NaN,4,5,6,7", ":2: z: 'NaN' is not a finite number"},
        {HEADER "1,2,-inf,4,5,6,7", ":2: z: '-inf' is not a finite number"},
        {HEADER "1e999,2,3,4,5,6,7", ":2: x: '1e999' is too large"},
        {HEADER "0x10,2,3,4,5,6,7", ":2: x: '0x10' is not a number"},
        {HEADER "1 2,2,3,4,5,6,7", ":2: x: '1 2' is not a number"},
        {HEADER "\r\n1,2,3,4,5,6,-7", ":3: mass: -7 is negative"},
        {HEADER "1,2,3,4,5,-2e30,7", ":2: vz: -2e+30 is beyond the largest"},
        {HEADER "\x1B[2J,2,3,4,5,6,7", ":2: x: '\\x1B[2J' is not a number"},
        {HEADER ROW "#DIV/0!,2,3,4,5,6,7", ":3: x: '#DIV/0!' is not a number"},
        {HEADER ROW "#N/A,2,3,4,5,6,7", ":3: x: '#N/A' is not a number"},
        {HEADER ROW "#####,2,3,4,5,6,7", ":3: x: '#####' is not a number"},
        {"name," HEADER "\"a\nb\"," ROW "c,?,2,3,4,5,6,7", ":4: x: '?' is not a number"},
    };
    assert_all_refused(faults, KR_COUNT(faults));
}

static void refuses_what_has_two_readings(void **state)
{
    (void)state;
    static const fault faults[] = {
        {"1.234;2;3;4;5;6;7", ":1: x: '1.234' is ambiguous"},
        {"1,234;2;3;4;5;6;7", ":1: x: '1,234' is ambiguous"},
        {"\"1,234\",2,3,4,5,6,7", ":1: x: '1,234' is ambiguous"},
        {"0,5;2;3;4;5;6;7\n1.234;2;3;4;5;6;7", ":2: x: '1.234' is ambiguous"},
        {"0.5;2;3;4;5;6;7\n1.234.567;2;3;4;5;6;7", ":2: x: '1.234.567' is ambiguous"},
        {"0.5;0,5;1,234;4;5;6;7", ":1: z: '1,234' is ambiguous"},
        {"0,1,2,3,4,5,6\n" ROW, ":1: 0, 1, 2... may be values or"},
        {"name," HEADER "Sun," ROW "#2," ROW, ":3: '#2' may be a name or a comment"},
        {"name," HEADER "Sun," ROW "Total," ROW, ":3: 'Total' looks like a summary"},
        {"# mass in kg then x y z vx vy vz\n" ROW, ":2: the row has 7 values"},
    };
    assert_all_refused(faults, KR_COUNT(faults));
}

static void refuses_wrong_columns(void **state)
{
    (void)state;
    static const fault faults[] = {
        {"Bodies\nx,y,z,vx,vy,vz,radius\n" ROW, ":2: no column is named 'mass'"},
        {"a,b,c,d,e,f,g\n" ROW, ":1: no column is named 'x'"},
        {"# m px py pz u v w\n" ROW, ":1: no column is named 'x'"},
        {"m," HEADER "0," ROW, ":1: 'mass' is named twice, by columns 1 ('m') and 8 ('mass')"},
        {HEADER ROW "1,2,3,4,5,6", ":3: the row has 6 values, but the header on line 1 has 7"},
        {HEADER "1,5,2,3,4,5,6,7", ":2: the row has 8 values"},
        {"x,y,z,vx,vy,vz,mass,radius\n" ROW, ":2: the row has 7 values"},
        {ROW "1,2,3", ":2: the row has 3 values, but the row on line 1 has 7"},
        {"9," ROW, ":1: a row has 8 values, not 7"},
        {"l," ROW "9," ROW, ":2: a row has 8 values, not 7"},
        {HEADER "\"" ROW ROW, ":2: a quote is opened and not closed"},
    };
    assert_all_refused(faults, KR_COUNT(faults));
}

static void never_takes_a_damaged_first_row_for_a_title(void **state)
{
    (void)state;
    static const fault faults[] = {
        {"l,2,3,4,5,6,7\n" ROW, ":1: x: 'l' is not a number"},
        {"1,2,3,4,5,6\n" ROW, ":1: a row has 6 values"},
        {"1,2\n" ROW, ":1: '1,2' is neither a header nor a row"},
        {"1.0x2.0\n" ROW, ":1: '1.0x2.0' is neither"},
        {"a,b,c,d,e,6,7\n" ROW, ":1: 'a,b,c,d,e,6,7' is neither"},
        {"nan,nan,nan,nan,nan,nan,nan\n" ROW, ":1: x: 'nan' is not a finite"},
        {"Sun 1 2 3 4 5 6 7\n" ROW ROW, ":1: 'Sun 1 2 3 4 5 6 7' is neither"},
        {"Sun,,,,,,,\nEarth," ROW, ":1: 'Sun,,,,,,,' is neither"},
        {"# " HEADER "oops\n" ROW, ":2: 'oops' is neither"},
        {HEADER "oops\n" ROW, ":2: the row has 1 value,"},
        {HEADER "-,-,-,-,-,-,-\n" ROW, ":2: x: '-' is not a number"},
        {HEADER "n/a,n/a,n/a,n/a,n/a,n/a,n/a\n" ROW, ":2: x: 'n/a' is not a number"},
    };
    assert_all_refused(faults, KR_COUNT(faults));
}

static void refuses_what_is_no_table(void **state)
{
    (void)state;
    static const fault faults[] = {
        {"", ":1: the file is empty"},
        {"\xEF\xBB\xBF\r\n", ":1: the file is empty"},
        {"# nothing\n", ":1: the file has no rows"},
        {HEADER, ":1: no rows follow the header"},
        {"PK\x03\x04", ":1: this file is a workbook"},
        {"\x1F\x8B\x08", ":1: this file is compressed with gzip"},
        {ROW "\x01", ":2: binary data"},
    };
    assert_all_refused(faults, KR_COUNT(faults));
    assert_refused(kr_test_write_bytes("a.csv", ROW "\0" ROW, 2 * sizeof ROW - 1), ":2: binary");
    assert_refused(kr_test_path("absent.csv"), "No such file");
}

static void assert_repeat_refused(char character, size_t count, const char *message)
{
    kr_text text = {0};
    kr_text_repeat(&text, character, count);
    kr_text_append(&text, ROW);
    assert_refused(kr_test_write("a.csv", text.data), message);
    kr_text_free(&text);
}

static void refuses_past_its_limits(void **state)
{
    (void)state;
    assert_repeat_refused(',', 65536, ":1: the row is longer than the limit of 65,536 cells");
    assert_repeat_refused('a', 4 * KR_MIB, ":1: the row is longer than the limit");
    assert_repeat_refused('\n', 10001, "no header or row of numbers in the first 10000 lines");
    assert_repeat_refused('0', 400, ":1: x: '000");
    assert_repeat_refused('0', 400, "is not a number of at most 400 characters");
    const char *path = kr_test_write("a.csv", ROW);
    assert_int_equal(truncate(path, KR_GIB + 1), 0);
    assert_refused(path, "larger than the limit of 1 GiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_bad_values),
        cmocka_unit_test(refuses_what_has_two_readings),
        cmocka_unit_test(refuses_wrong_columns),
        cmocka_unit_test(never_takes_a_damaged_first_row_for_a_title),
        cmocka_unit_test(refuses_what_is_no_table),
        cmocka_unit_test(refuses_past_its_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
