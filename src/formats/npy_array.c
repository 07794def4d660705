#include "formats/npy_array.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/encoding.h"

static const char magic[] = "\x93NUMPY";

enum {
    MAGIC_BYTES = sizeof magic - 1,
    LENGTH_OFFSET = MAGIC_BYTES + 2, /* after the major and minor version */
    ALIGNMENT_BYTES = 64,
    UNICODE_BYTES = 4
};

/* The header is a Python dictionary. After the first mistake nothing more is accepted. */
typedef struct {
    const char *next;
    bool failed;
    kr_arena *arena;
} parser;

static bool accept(parser *header, const char *token)
{
    header->next += strspn(header->next, " \t\r\n");
    bool found = !header->failed && kr_starts_with(header->next, token);
    header->next += found ? strlen(token) : 0;
    return found;
}

static void expect(parser *header, const char *token)
{
    header->failed = !accept(header, token);
}

/* Whether a list goes on. Takes the comma after an item, and the bracket that closes the list. */
static bool continues(parser *header, size_t item_count, const char *closing)
{
    if (item_count > 0 && !accept(header, ",")) {
        expect(header, closing);
        return false;
    }
    return !accept(header, closing) && !header->failed;
}

static const char *parse_string(parser *header)
{
    if (!accept(header, "'")) {
        expect(header, "\"");
    }
    if (header->failed) {
        return "";
    }
    const char *start = header->next;
    const char *end = start;
    while (*end && *end != start[-1]) {
        end += end[0] == '\\' && end[1] ? 2 : 1;
    }
    header->failed = *end == '\0';
    header->next = *end ? end + 1 : end;
    return kr_arena_copy(header->arena, start, (size_t)(end - start));
}

/* Gives the number of items, which saturates. */
static size_t parse_shape(parser *header, size_t shape[KR_NPY_MOST_AXES], size_t *axis_count)
{
    size_t item_count = 1;
    expect(header, "(");
    for (*axis_count = 0; continues(header, *axis_count, ")"); ++*axis_count) {
        if (!isdigit((unsigned char)*header->next) || *axis_count == KR_NPY_MOST_AXES) {
            header->failed = true;
            break;
        }
        char *end;
        shape[*axis_count] = strtoull(header->next, &end, 10);
        header->next = end + (*end == 'L'); /* Python 2 */
        item_count = kr_size_multiply(item_count, shape[*axis_count]);
    }
    return item_count;
}

static kr_npy_field parse_type(parser *header)
{
    kr_npy_field field = {.name = "", .type = parse_string(header)};
    const char *code = field.type + (*field.type && strchr("<>|=", *field.type));
    if (!isalpha((unsigned char)*code)) {
        header->failed = true;
        return field;
    }
    char *end;
    size_t size = strtoull(code + 1, &end, 10);
    bool known_size = size == 2 || size == 4 || size == 8 || (size == 1 && *code != 'f');
    if (strchr("fiu", *code) && known_size && *end == '\0') {
        field.kind = *code;
    }
    field.big_endian = *field.type == '>';
    field.size_bytes = *code == 'U' ? kr_size_multiply(size, UNICODE_BYTES) : size;
    return field;
}

static kr_npy_field parse_named_field(parser *header)
{
    expect(header, "(");
    const char *name = parse_string(header);
    expect(header, ",");
    kr_npy_field field = parse_type(header);
    field.name = name;
    if (continues(header, 1, ")")) {
        size_t shape[KR_NPY_MOST_AXES];
        size_t axis_count;
        size_t count = parse_shape(header, shape, &axis_count);
        expect(header, ")");
        field.size_bytes = kr_size_multiply(field.size_bytes, count);
        if (count != 1) {
            field.type = kr_arena_format(header->arena, "%zu times %s", count, field.type);
            field.kind = 0;
        }
    }
    return field;
}

static void add_field(kr_arena *arena, kr_npy_array *array, kr_npy_field field)
{
    field.offset_bytes = array->item_bytes;
    array->item_bytes = kr_size_add(array->item_bytes, field.size_bytes);
    array->fields = kr_arena_grow(arena, array->fields, array->field_count, sizeof field);
    array->fields[array->field_count++] = field;
}

static void parse_fields(parser *header, kr_npy_array *array)
{
    array->structured = accept(header, "[");
    if (!array->structured) {
        add_field(header->arena, array, parse_type(header));
        return;
    }
    while (continues(header, array->field_count, "]")) {
        add_field(header->arena, array, parse_named_field(header));
    }
}

static bool parse_dictionary(parser *header, kr_npy_array *array)
{
    bool has_fields = false;
    bool has_order = false;
    bool has_shape = false;
    expect(header, "{");
    for (size_t count = 0; continues(header, count, "}"); count++) {
        const char *key = parse_string(header);
        expect(header, ":");
        if (!has_fields && strcmp(key, "descr") == 0) {
            has_fields = true;
            parse_fields(header, array);
        } else if (!has_order && strcmp(key, "fortran_order") == 0) {
            has_order = true;
            array->fortran_order = accept(header, "True");
            expect(header, array->fortran_order ? "" : "False");
        } else if (!has_shape && strcmp(key, "shape") == 0) {
            has_shape = true;
            array->item_count = parse_shape(header, array->shape, &array->axis_count);
        } else {
            header->failed = true;
        }
    }
    return accept(header, "") && *header->next == '\0' && has_fields && has_order && has_shape;
}

static uint64_t read_bits(const unsigned char *bytes, size_t size_bytes, bool big_endian)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < size_bytes; i++) {
        bits = bits << 8 | bytes[big_endian ? i : size_bytes - 1 - i];
    }
    return bits;
}

bool kr_is_npy(const kr_file *file)
{
    return file->size_bytes >= MAGIC_BYTES && memcmp(file->data, magic, MAGIC_BYTES) == 0;
}

/* Gives where the header's text starts and ends. */
static kr_status find_header(const kr_file *file, size_t *start, size_t *end, kr_error *error)
{
    const unsigned char *bytes = (const unsigned char *)file->data;
    if (file->size_bytes < LENGTH_OFFSET + sizeof(uint32_t)) {
        return KR_FAIL(error, KR_BAD_INPUT, "the file is cut short inside its .npy header");
    }
    int version = bytes[MAGIC_BYTES];
    if (version < 1 || version > 3) {
        return KR_FAIL(error, KR_BAD_INPUT, ".npy version %d is not one of 1, 2 and 3", version);
    }
    *start = LENGTH_OFFSET + (version == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
    size_t length = read_bits(bytes + LENGTH_OFFSET, *start - LENGTH_OFFSET, false);
    if (length > KR_NPY_HEADER_BYTES) {
        return KR_FAIL(error, KR_BAD_INPUT, "the .npy header is longer than the limit of %s",
                       kr_label_bytes(KR_NPY_HEADER_BYTES).text);
    }
    *end = *start + length;
    if (*end > file->size_bytes) {
        return KR_FAIL(error, KR_BAD_INPUT, "the file is cut short inside its .npy header");
    }
    return KR_OK;
}

kr_status kr_npy_open(const kr_file *file, kr_arena *arena, kr_npy_array *array, kr_error *error)
{
    size_t start;
    size_t end;
    KR_TRY(find_header(file, &start, &end, error));
    *array = (kr_npy_array){.items = (const unsigned char *)file->data + end};
    parser header = {.next = kr_arena_copy(arena, file->data + start, end - start), .arena = arena};
    if (!parse_dictionary(&header, array)) {
        return KR_FAIL(error, KR_BAD_INPUT, "the .npy header is damaged or unsupported at '%s'",
                       kr_label_excerpt(header.next).text);
    }
    for (size_t i = 0; i < array->field_count; i++) {
        if (strchr(array->fields[i].type, 'O')) {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "the array holds pickled Python objects; save it as numbers");
        }
    }
    size_t promised_bytes = kr_size_multiply(array->item_count, array->item_bytes);
    size_t found_bytes = file->size_bytes - end;
    if (promised_bytes != found_bytes) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "%s: its header promises %s%s bytes of data, and %s follow",
                       promised_bytes > found_bytes ? "the file is cut short"
                                                    : "the file holds more than one array",
                       promised_bytes == UINT64_MAX ? "over " : "",
                       kr_label_count(promised_bytes).text, kr_label_count(found_bytes).text);
    }
    return KR_OK;
}

/* IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction. */
static double half_value(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 0x1F);
    double fraction = (double)(bits & 0x3FF);
    double magnitude = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    if (exponent == 0x1F) {
        magnitude = fraction == 0 ? INFINITY : NAN;
    }
    return bits >> 15 ? -magnitude : magnitude;
}

static double float_value(uint64_t bits, size_t size_bytes)
{
    if (size_bytes == sizeof(double)) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (size_bytes == sizeof(float)) {
        uint32_t low_bits = (uint32_t)bits;
        float value;
        memcpy(&value, &low_bits, sizeof value);
        return value;
    }
    return half_value(bits);
}

static double signed_value(uint64_t bits, size_t size_bytes)
{
    switch (size_bytes) {
    case sizeof(int8_t):
        return (int8_t)bits;
    case sizeof(int16_t):
        return (int16_t)bits;
    case sizeof(int32_t):
        return (int32_t)bits;
    default:
        return (double)(int64_t)bits;
    }
}

double kr_npy_value(const kr_npy_array *array, const kr_npy_field *field, size_t item)
{
    const unsigned char *bytes = array->items + item * array->item_bytes + field->offset_bytes;
    uint64_t bits = read_bits(bytes, field->size_bytes, field->big_endian);
    if (field->kind == 'f') {
        return float_value(bits, field->size_bytes);
    }
    return field->kind == 'i' ? signed_value(bits, field->size_bytes) : (double)bits;
}

void kr_npy_format_header(const char *type, const size_t *shape, size_t axis_count, kr_text *bytes)
{
    kr_text_append_bytes(bytes, magic, MAGIC_BYTES);
    kr_text_append_bytes(bytes, "\1\0\0\0", 4); /* version 1.0, and room for the length */
    size_t start = bytes->length;
    kr_text_format(bytes, "{'descr': '%s', 'fortran_order': False, 'shape': (", type);
    for (size_t i = 0; i < axis_count; i++) {
        kr_text_format(bytes, "%s%zu", i > 0 ? ", " : "", shape[i]);
    }
    kr_text_append(bytes, axis_count == 1 ? ",), }" : "), }");
    kr_text_repeat(bytes, ' ', ALIGNMENT_BYTES - 1 - bytes->length % ALIGNMENT_BYTES);
    kr_text_append(bytes, "\n");
    size_t length = bytes->length - start;
    bytes->data[LENGTH_OFFSET] = (char)(length & 0xFF);
    bytes->data[LENGTH_OFFSET + 1] = (char)(length >> 8);
}
