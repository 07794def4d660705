/* Seeded damage to good files. The reader must refuse with the place, or give a sound table. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "formats/bodies.h"

enum {
    TRIALS = 600,
    ROOM_BYTES = 512
};

#define SAMPLE(bytes)                                                                              \
    {                                                                                              \
        bytes, sizeof(bytes) - 1                                                                   \
    }

typedef struct {
    char bytes[ROOM_BYTES];
    size_t size_bytes;
} sample;

/* Each has two rows. */
static const sample samples[] = {
    SAMPLE("Title\nname," HEADER "\"Sun, the\",0.5,-2,3e1,4,5,6,7\nEarth,8,9,10,11,12,13,14\n"),
    SAMPLE("0,5;-2;1.234,5;4;5;6;7\r\n8;9;10;11;12;13;14\r\n"),
    SAMPLE("# x (AU) y z vx vy vz m\n0.5 \u22122 3D1 4 5 6 7\n8 9 10 11 12 13 14\n"),
    SAMPLE("\x93NUMPY\1\0\x39\0{'descr': '<i2', 'fortran_order': True, 'shape': (2, 7),}"
           "abcdefghijklmnopqrstuvwxyzAB"),
    SAMPLE("\x93NUMPY\1\0\x8F\0{'descr':[('x','i1'),('y','i1'),('z','i1'),('vx','i1'),('vy','i1'),"
           "('vz','i1'),('m','<f2'),('n','S1',(2,))],'fortran_order':False,'shape':(2,)}"
           "abcdefghijklmnopqrst"),
};

static void mutate(sample *file, kr_random *random)
{
    static const char telling[] = ",;\t \n\r\"'#.-e09([)]=\xFF\xFE\xC2";
    char *place = file->bytes + kr_random_below(random, file->size_bytes);
    size_t after = file->size_bytes - (size_t)(place - file->bytes);
    uint64_t kind = kr_random_below(random, 4);
    if (kind == 0) {
        memmove(place, place + 1, after - 1);
        file->size_bytes--;
    } else if (kind == 1) {
        *place = (char)kr_random_bits(random);
    } else {
        if (kind == 2) {
            memmove(place + 1, place, after);
            file->size_bytes++;
        }
        *place = telling[kr_random_below(random, sizeof telling)];
    }
}

/* Gives the number of rows, or 0 for a refusal. It writes with stdio, which does not sync. */
static size_t read_soundly(const char *path, const char *bytes, size_t size_bytes)
{
    remove(path);
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    assert_int_equal(fwrite(bytes, 1, size_bytes, stream), size_bytes);
    assert_int_equal(fclose(stream), 0);

    kr_table table;
    kr_error error;
    kr_status status = kr_table_read(path, body_columns, WIDTH, &table, &error);
    if (status != KR_OK) {
        assert_int_equal(status, KR_BAD_INPUT);
        assert_true(kr_starts_with(error.message, path));
        assert_lacks(error.message, ":0: ");
        assert_lacks(error.message, "\n");
        return 0;
    }
    size_t row_count = table.row_count;
    assert_true(row_count > 0);
    for (size_t i = 0; i < row_count * WIDTH; i++) {
        assert_true(isfinite(table.values[i]) && (i % WIDTH != 6 || table.values[i] >= 0));
    }
    kr_table_free(&table);
    return row_count;
}

static void one_wrong_byte_loses_no_row_unless_it_makes_a_comment(void **state)
{
    (void)state;
    const char *path = kr_test_path("damaged");
    for (size_t i = 0; i < KR_COUNT(samples); i++) {
        assert_int_equal(read_soundly(path, samples[i].bytes, samples[i].size_bytes), 2);
        kr_random random = kr_random_start(1, i);
        for (size_t trial = 0; trial < TRIALS; trial++) {
            sample file = samples[i];
            mutate(&file, &random);
            size_t row_count = read_soundly(path, file.bytes, file.size_bytes);
            bool commented = memchr(file.bytes, '#', file.size_bytes);
            assert_true(row_count == 0 || row_count == 2 || commented);
        }
    }
}

static void heavy_damage_is_met_soundly(void **state)
{
    (void)state;
    const char *path = kr_test_path("damaged");
    kr_random random = kr_random_start(2, 0);
    for (size_t trial = 0; trial < TRIALS; trial++) {
        sample file = samples[trial % KR_COUNT(samples)];
        for (uint64_t left = 2 + kr_random_below(&random, 10); left > 0; left--) {
            mutate(&file, &random);
        }
        read_soundly(path, file.bytes, file.size_bytes);
        read_soundly(path, file.bytes, kr_random_below(&random, file.size_bytes));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_wrong_byte_loses_no_row_unless_it_makes_a_comment),
        cmocka_unit_test(heavy_damage_is_met_soundly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
