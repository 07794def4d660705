#include "formats/npy_array.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "formats/encoding.h"

static const char magic[] = "\x93NUMPY";
static const char kind_letters[] = "biuf"; /* in the order of kr_number_kind */

enum {
    MAGIC_BYTES = sizeof magic - 1,
    LENGTH_OFFSET = MAGIC_BYTES + 2, /* after the major and minor version */
    ALIGNMENT_BYTES = 64,
    UNICODE_BYTES = 4,
    NAME_BYTES = 128,
    MOST_FIELD_BYTES = 32 * 1024 * 1024
};

/* The header is a Python dictionary. After the first mistake nothing more is accepted. */
typedef struct {
    const char *next;
    bool failed;
    bool past_limit;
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

static void add_field(parser *header, kr_npy_array *array, kr_npy_field field)
{
    if (array->field_count == KR_NPY_MOST_FIELDS) {
        header->failed = header->past_limit = true;
        return;
    }
    array->fields = kr_arena_grow(header->arena, array->fields, array->field_count, sizeof field);
    array->fields[array->field_count++] = field;
}

static bool is_readable(char kind, size_t size_bytes)
{
    bool wide = size_bytes == 2 || size_bytes == 4 || size_bytes == 8;
    return kind == 'f' || kind == 'c'   ? wide || size_bytes == sizeof(long double)
           : kind == 'i' || kind == 'u' ? wide || size_bytes == 1
                                        : kind == 'b' && size_bytes == 1;
}

static void parse_simple_type(parser *header, kr_npy_array *array)
{
    kr_npy_field field = {.name = "", .type = parse_string(header)};
    const char *code = field.type + (*field.type && strchr("<>|=", *field.type));
    if (!isalpha((unsigned char)*code)) {
        header->failed = true;
        return;
    }
    char *end;
    size_t size = strtoull(code + 1, &end, 10);
    size_t parts = *code == 'c' ? 2 : 1;
    field.big_endian = *field.type == '>';
    field.size_bytes = *code == 'U' ? kr_size_multiply(size, UNICODE_BYTES) : size / parts;
    if (*end == '\0' && is_readable(*code, field.size_bytes)) {
        field.kind = *code;
    }
    for (size_t part = 0; part < parts; part++) {
        field.name = parts == 1 ? "" : part == 0 ? ".x" : ".y";
        field.offset_bytes = array->item_bytes;
        array->item_bytes = kr_size_add(array->item_bytes, field.size_bytes);
        add_field(header, array, field);
    }
}

static void put_before_names(parser *header, const char *prefix, kr_npy_array *array, size_t first)
{
    for (size_t i = first; i < array->field_count; i++) {
        char name[NAME_BYTES];
        kr_format(name, sizeof name, "%.*s%s", NAME_BYTES, prefix, array->fields[i].name);
        array->fields[i].name = kr_arena_copy(header->arena, name, strlen(name));
    }
}

/* Makes an array of `count` out of the fields from `first` on, which start at `start_bytes`. */
static void repeat_fields(parser *header, kr_npy_array *array, size_t first, size_t start_bytes,
                          size_t count)
{
    size_t length = array->field_count - first;
    size_t stride_bytes = array->item_bytes - start_bytes;
    kr_npy_field *pattern = kr_allocate(length + 1, sizeof *pattern);
    for (size_t i = 0; i < length; i++) {
        pattern[i] = array->fields[first + i];
    }
    array->field_count = first;
    for (size_t index = 0; index < count && length > 0 && !header->failed; index++) {
        for (size_t i = 0; i < length; i++) {
            add_field(header, array, pattern[i]);
            pattern[i].offset_bytes += stride_bytes;
        }
        char subscript[32];
        kr_format(subscript, sizeof subscript, "[%zu]", index);
        put_before_names(header, subscript, array, first + index * length);
    }
    array->item_bytes = kr_size_add(start_bytes, kr_size_multiply(stride_bytes, count));
    free(pattern);
}

static bool within_limits(parser *header, size_t depth)
{
    if (depth > KR_NPY_MOST_DEPTH || header->arena->total_bytes > MOST_FIELD_BYTES) {
        header->failed = header->past_limit = true;
    }
    return !header->failed;
}

static void parse_type(parser *header, kr_npy_array *array, size_t depth);

static void parse_member(parser *header, kr_npy_array *array, size_t depth)
{
    size_t first = array->field_count;
    size_t start_bytes = array->item_bytes;
    expect(header, "(");
    const char *name = parse_string(header);
    expect(header, ",");
    parse_type(header, array, depth + 1);
    if (continues(header, 1, ")")) {
        size_t shape[KR_NPY_MOST_AXES];
        size_t axis_count;
        bool empty = parse_shape(header, shape, &axis_count) == 0;
        expect(header, ")");
        header->failed |= empty;
        while (axis_count > 0 && within_limits(header, depth)) {
            repeat_fields(header, array, first, start_bytes, shape[--axis_count]);
        }
    }
    if (*name == '\0') { /* padding */
        array->field_count = first;
    }
    put_before_names(header, kr_arena_format(header->arena, "%s%s", depth > 0 ? "." : "", name),
                     array, first);
}

static void parse_type(parser *header, kr_npy_array *array, size_t depth)
{
    if (!within_limits(header, depth) || !accept(header, "[")) {
        parse_simple_type(header, array);
        return;
    }
    array->structured = true;
    for (size_t count = 0; continues(header, count, "]"); count++) {
        parse_member(header, array, depth);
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
            parse_type(header, array, 0);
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
    kr_number_type length_type = {KR_NUMBER_UNSIGNED, (uint32_t)(*start - LENGTH_OFFSET)};
    size_t length = kr_number_load(length_type, bytes + LENGTH_OFFSET).as_unsigned;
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
    bool parsed = parse_dictionary(&header, array);
    if (header.past_limit) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "the structured type is past the limit of %s fields, nested %d deep",
                       kr_label_count(KR_NPY_MOST_FIELDS).text, KR_NPY_MOST_DEPTH);
    }
    if (!parsed) {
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

kr_number kr_npy_number(const kr_npy_array *array, const kr_npy_field *field, size_t item)
{
    const unsigned char *bytes = array->items + item * array->item_bytes + field->offset_bytes;
    unsigned char swapped[sizeof(long double)];
    if (field->big_endian) {
        for (size_t i = 0; i < field->size_bytes; i++) {
            swapped[i] = bytes[field->size_bytes - 1 - i];
        }
        bytes = swapped;
    }
    if (field->size_bytes > sizeof(double)) {
        long double wide;
        memcpy(&wide, bytes, sizeof wide);
        return (kr_number){KR_NUMBER_REAL, .as_real = (double)wide};
    }
    return kr_number_load(kr_npy_number_type(field), bytes);
}

kr_number_type kr_npy_number_type(const kr_npy_field *field)
{
    const char *letter = strchr(kind_letters, field->kind == 'c' ? 'f' : field->kind);
    return (kr_number_type){(kr_number_kind)(letter - kind_letters), (uint32_t)field->size_bytes};
}

kr_label kr_npy_label_type(kr_number_type type)
{
    kr_label label;
    kr_format(label.text, sizeof label.text, "'%c%c%u'", type.size_bytes == 1 ? '|' : '<',
              kind_letters[type.kind], type.size_bytes);
    return label;
}

void kr_npy_format_header(const char *type, const size_t *shape, size_t axis_count, kr_text *bytes)
{
    kr_text header = {0};
    kr_text_format(&header, "{'descr': %s, 'fortran_order': False, 'shape': (", type);
    for (size_t i = 0; i < axis_count; i++) {
        kr_text_format(&header, "%s%zu", i > 0 ? ", " : "", shape[i]);
    }
    kr_text_append(&header, axis_count == 1 ? ",), }" : "), }");

    /* Version 3 has room for a long header, and for names in UTF-8. */
    bool first_version = header.length < UINT16_MAX - ALIGNMENT_BYTES;
    for (const char *letter = type; *letter; letter++) {
        first_version = first_version && isascii(*letter);
    }
    size_t length_bytes = first_version ? sizeof(uint16_t) : sizeof(uint32_t);
    size_t end = LENGTH_OFFSET + length_bytes + header.length;
    kr_text_repeat(&header, ' ', ALIGNMENT_BYTES - 1 - end % ALIGNMENT_BYTES);
    kr_text_append(&header, "\n");

    kr_text_append_bytes(bytes, magic, MAGIC_BYTES);
    kr_text_append_bytes(bytes, first_version ? "\1" : "\3", 2);
    kr_text_append_bytes(bytes, &header.length, length_bytes);
    kr_text_append_bytes(bytes, header.data, header.length);
    kr_text_free(&header);
}
