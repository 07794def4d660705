/* The elements that the tests of buffers read, and assertions about reading them. */
#ifndef KR_TESTS_FORMATS_ELEMENTS_H
#define KR_TESTS_FORMATS_ELEMENTS_H

#include <stdlib.h>
#include <string.h>

#include "formats/fields.h"
#include "support/testing.h"

typedef struct {
    int8_t kind;
    double mass;
    uint64_t id;
} particle;

static const kr_field particle_fields[] = {
    {"kind", {KR_NUMBER_SIGNED, 1}, offsetof(particle, kind)},
    {"mass", {KR_NUMBER_REAL, 8}, offsetof(particle, mass)},
    {"id", {KR_NUMBER_UNSIGNED, 8}, offsetof(particle, id)},
};
static const kr_field float_components[] = {
    {"x", {KR_NUMBER_REAL, 4}, 0}, {"y", {KR_NUMBER_REAL, 4}, 4}, {"z", {KR_NUMBER_REAL, 4}, 8}};
static const kr_field byte_components[] = {{"x", {KR_NUMBER_UNSIGNED, 1}, 0},
                                           {"y", {KR_NUMBER_UNSIGNED, 1}, 1},
                                           {"z", {KR_NUMBER_UNSIGNED, 1}, 2},
                                           {"w", {KR_NUMBER_UNSIGNED, 1}, 3}};
static const kr_field numbers[] = {
    {"", {KR_NUMBER_BOOL, 1}, 0},     {"", {KR_NUMBER_UNSIGNED, 1}, 0},
    {"", {KR_NUMBER_UNSIGNED, 2}, 0}, {"", {KR_NUMBER_SIGNED, 4}, 0},
    {"", {KR_NUMBER_SIGNED, 8}, 0},   {"", {KR_NUMBER_REAL, 2}, 0},
    {"", {KR_NUMBER_REAL, 4}, 0},     {"", {KR_NUMBER_REAL, 8}, 0},
};

static const kr_element bools = {"bool", 1, &numbers[0], 1};
static const kr_element uchars = {"uchar", 1, &numbers[1], 1};
static const kr_element ushorts = {"ushort", 2, &numbers[2], 1};
static const kr_element ints = {"int", 4, &numbers[3], 1};
static const kr_element longs = {"long", 8, &numbers[4], 1};
static const kr_element halves = {"half", 2, &numbers[5], 1};
static const kr_element floats = {"float", 4, &numbers[6], 1};
static const kr_element doubles = {"double", 8, &numbers[7], 1};
static const kr_element float2s = {"float2", 8, float_components, 2};
static const kr_element float3s = {"float3", 16, float_components, 3};
static const kr_element uchar4s = {"uchar4", 4, byte_components, 4};
static const kr_element particles = {"particle", sizeof(particle), particle_fields, 3};

/* `expected` has the numbers between blanks, " /" after each row, and then "; " before each note's
 * part that matters. With no such part, there must be no note. */
static inline void assert_array(const char *path, const kr_element *element, const char *expected)
{
    kr_array array;
    kr_notes notes = {0};
    kr_error error;
    assert_ok(kr_array_read(path, element, &array, &notes, &error), &error);
    kr_text found = {0};
    size_t fields = element->field_count;
    for (uint64_t i = 0; i < array.count * fields; i++) {
        kr_label number =
            kr_label_number(kr_fields_load(element, &array, i), element->fields[i % fields].type);
        bool ends_row = array.columns > 0 && (i + 1) % (array.columns * fields) == 0;
        kr_text_format(&found, "%s%s%s", i > 0 ? " " : "", number.text, ends_row ? " /" : "");
    }
    const char *wanted = strchr(expected, ';');
    for (size_t i = 0; i < notes.count; i++) {
        char part[KR_NOTE_BYTES] = "";
        if (wanted) {
            kr_format(part, sizeof part, "%.*s", (int)strcspn(wanted + 2, ";"), wanted + 2);
            wanted = strchr(wanted + 1, ';');
        }
        kr_text_format(&found, "; %s",
                       *part && strstr(notes.items[i], part) ? part : notes.items[i]);
    }
    assert_string_equal(kr_text_string(&found), expected);
    kr_text_free(&found);
    free(array.data);
}

static inline void assert_array_refused(const char *path, const kr_element *element,
                                        const char *message)
{
    kr_array array;
    kr_notes notes = {0};
    kr_error error = {"the file was read"};
    kr_status status = kr_array_read(path, element, &array, &notes, &error);
    assert_contains(error.message, message);
    assert_int_equal(status, KR_BAD_INPUT);
    assert_true(kr_starts_with(error.message, path));
    assert_null(array.data);
}

/* Writes the array and reads it back. Its padding must be zero. */
static inline void assert_round_trip(const char *name, const kr_element *element, kr_array array)
{
    const char *path = kr_test_path(name);
    kr_array again;
    kr_notes notes = {0};
    kr_error error;
    assert_ok(kr_array_write(path, element, &array, &error), &error);
    assert_ok(kr_array_read(path, element, &again, &notes, &error), &error);
    assert_int_equal(again.count, array.count);
    assert_memory_equal(again.data, array.data, array.count * element->size_bytes);
    free(again.data);
}

#endif
