/* CSV, .npy, pictures and raw bytes: as a kernel's buffer, as a rectangle, and as a table. */
#include <arpa/inet.h>
#include <math.h>
#include <stdlib.h>
#include <zlib.h>

#include "formats/array.h"
#include "formats/image.h"
#include "formats/table.h"
#include "fuzz/harness.h"

const char *const kr_fuzz_neighbours[] = {NULL};

static const kr_field numbers[] = {
    {"", {KR_NUMBER_REAL, 4}, 0},   {"", {KR_NUMBER_REAL, 8}, 0},
    {"", {KR_NUMBER_REAL, 2}, 0},   {"", {KR_NUMBER_UNSIGNED, 1}, 0},
    {"", {KR_NUMBER_SIGNED, 2}, 0}, {"", {KR_NUMBER_UNSIGNED, 4}, 0},
    {"", {KR_NUMBER_SIGNED, 8}, 0}, {"", {KR_NUMBER_UNSIGNED, 8}, 0},
    {"", {KR_NUMBER_BOOL, 1}, 0},
};
static const kr_field vector[] = {{"x", {KR_NUMBER_REAL, 4}, 0},
                                  {"y", {KR_NUMBER_REAL, 4}, 4},
                                  {"z", {KR_NUMBER_REAL, 4}, 8},
                                  {"w", {KR_NUMBER_REAL, 4}, 12}};
static const kr_field record[] = {{"id", {KR_NUMBER_UNSIGNED, 1}, 0},
                                  {"cell.mass", {KR_NUMBER_REAL, 8}, 8},
                                  {"v[0]", {KR_NUMBER_SIGNED, 2}, 16},
                                  {"v[1]", {KR_NUMBER_SIGNED, 2}, 18}};
static const kr_element composites[] = {{"float2", 8, vector, 2},
                                        {"float3", 16, vector, 3},
                                        {"float4", 16, vector, 4},
                                        {"record", 24, record, 4}};

/* Else libpng would turn away nearly every change. */
static void mend_checksums(kr_file *png)
{
    enum {
        SIGNATURE_BYTES = 8,
        WORD_BYTES = 4,
        FRAME_BYTES = 3 * WORD_BYTES /* a chunk's length, type and checksum */
    };
    for (size_t at = SIGNATURE_BYTES; at + FRAME_BYTES <= png->size_bytes;) {
        uint32_t word;
        memcpy(&word, png->data + at, sizeof word);
        uint32_t length = ntohl(word);
        if (length > png->size_bytes - at - FRAME_BYTES) {
            return;
        }
        word = htonl((uint32_t)crc32(0, (Bytef *)png->data + at + WORD_BYTES, WORD_BYTES + length));
        at += FRAME_BYTES + length;
        memcpy(png->data + at - WORD_BYTES, &word, sizeof word);
    }
}

static void read_array(kr_fuzz_input *input, const char *path, const kr_element *element)
{
    bool is_rectangle = element->field_count == 1 && kr_fuzz_choose(input, 3) == 0;
    kr_array array;
    kr_status status = (is_rectangle ? kr_array_read_rectangle : kr_array_read)(
        path, element, &array, &(kr_notes){0}, &input->error);
    if (kr_fuzz_is_read(input, status, path)) {
        KR_REQUIRE(array.count > 0 && (array.columns == 0 || array.count % array.columns == 0));
        kr_arena_copy(&input->arena, array.data, array.count * element->size_bytes);
        free(array.data);
    }
}

static void read_table(kr_fuzz_input *input, const char *path)
{
    static const kr_column columns[] = {{.name = "x"},
                                        {.name = "y"},
                                        {.name = "z", .largest = 1e30},
                                        {.name = "vx"},
                                        {.name = "vy"},
                                        {.name = "vz"},
                                        {.name = "mass", .alias = "m", .non_negative = true}};
    kr_table table;
    kr_status status = kr_table_read(path, columns, KR_COUNT(columns), &table, &input->error);
    if (kr_fuzz_is_read(input, status, path)) {
        KR_REQUIRE(table.row_count > 0 && table.column_count == KR_COUNT(columns));
        for (size_t i = 0; i < table.row_count * table.column_count; i++) {
            KR_REQUIRE(isfinite(table.values[i]));
            KR_REQUIRE(table.values[i] >= 0 || !columns[i % table.column_count].non_negative);
        }
        kr_table_free(&table);
    }
}

void kr_fuzz(kr_fuzz_input *input)
{
    static const char *const names[] = {"input", "input", "input", "input.csv", "input.bin"};
    if (kr_is_png(&input->file)) {
        mend_checksums(&input->file);
    }
    const char *path = kr_fuzz_write(input, names[kr_fuzz_choose(input, KR_COUNT(names))]);
    const kr_field *number = &numbers[kr_fuzz_choose(input, KR_COUNT(numbers))];
    read_array(input, path, &(kr_element){"number", number->type.size_bytes, number, 1});
    read_array(input, path, &composites[kr_fuzz_choose(input, KR_COUNT(composites))]);
    read_table(input, path);
}
