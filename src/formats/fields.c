#include "formats/fields.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/contents.h"
#include "formats/decimal.h"
#include "formats/encoding.h"

/* NumPy has no vectors, so its "position[0]" stands for "position.x". */
static const char *subscripted(const char *name, kr_arena *arena)
{
    static const char components[] = "xyzw";
    const char *dot = strrchr(name, '.');
    const char *component = dot && dot[1] && !dot[2] ? strchr(components, dot[1]) : NULL;
    return component ? kr_arena_format(arena, "%.*s[%d]", (int)(dot - name), name,
                                       (int)(component - components))
                     : NULL;
}

kr_columns kr_fields_as_columns(const kr_element *element, kr_arena *arena)
{
    size_t count = element->fields[0].name[0] ? element->field_count : 0;
    kr_column *columns = kr_arena_allocate(arena, count, sizeof *columns);
    for (size_t i = 0; i < count; i++) {
        columns[i].name = element->fields[i].name;
        columns[i].alias = subscripted(columns[i].name, arena);
    }
    return (kr_columns){columns, count};
}

/* The heading that is the field's very name, else the one that spells it, else `count`. A struct
 * may have both "m" and "M". */
static size_t find_heading(kr_columns fields, size_t field, const char *const *headings,
                           size_t count)
{
    const kr_column *column = &fields.items[field];
    if (field < count && strcmp(headings[field], column->name) == 0) {
        return field;
    }
    size_t found = count;
    size_t matches = 0;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(headings[i], column->name) == 0) {
            return i;
        }
        if (kr_column_is_named(column, headings[i])) {
            found = i;
            matches++;
        }
    }
    return matches == 1 ? found : count;
}

kr_status kr_fields_locate(kr_columns fields, const char *const *headings, size_t heading_count,
                           kr_arena *arena, const size_t **places, kr_error *error)
{
    size_t *found = kr_arena_allocate(arena, fields.count, sizeof *found);
    bool *taken = kr_arena_allocate(arena, heading_count, sizeof *taken);
    const char *missing = NULL;
    size_t named = 0;
    bool in_order = heading_count == fields.count;
    for (size_t i = 0; i < fields.count; i++) {
        found[i] = find_heading(fields, i, headings, heading_count);
        if (found[i] == heading_count || taken[found[i]]) {
            missing = missing ? missing : fields.items[i].name;
            continue;
        }
        taken[found[i]] = true;
        named++;
        in_order = in_order && found[i] == i;
    }
    *places = named > 0 && !missing ? found : NULL;
    if (named > 0 && missing && !in_order) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "some names are those of the element's fields, but no single one is '%s'",
                       kr_label_excerpt(missing).text);
    }
    return KR_OK;
}

bool kr_fields_are_alike(const kr_element *element)
{
    kr_number_type first = element->fields[0].type;
    for (size_t i = 1; i < element->field_count; i++) {
        if (!kr_number_type_same(element->fields[i].type, first)) {
            return false;
        }
    }
    return true;
}

bool kr_fields_are_dense(const kr_element *element)
{
    size_t offset_bytes = 0;
    for (size_t i = 0; i < element->field_count; i++) {
        if (element->fields[i].offset_bytes != offset_bytes) {
            return false;
        }
        offset_bytes += element->fields[i].type.size_bytes;
    }
    return offset_bytes == element->size_bytes && kr_fields_are_alike(element);
}

kr_number kr_fields_load(const kr_element *element, const kr_array *array, uint64_t index)
{
    const kr_field *field = &element->fields[index % element->field_count];
    const char *item = (char *)array->data + index / element->field_count * element->size_bytes;
    return kr_number_load(field->type, item + field->offset_bytes);
}

uint64_t kr_array_whole_columns(const kr_array *array)
{
    return array->columns > 0 && array->count % array->columns == 0 ? array->columns : 0;
}

kr_label kr_label_number(kr_number number, kr_number_type type)
{
    kr_label label = {"nan"};
    if (number.kind == KR_NUMBER_SIGNED) {
        kr_format(label.text, sizeof label.text, "%" PRId64, number.as_signed);
    } else if (number.kind != KR_NUMBER_REAL) {
        kr_format(label.text, sizeof label.text, "%" PRIu64, number.as_unsigned);
    } else if (!isnan(number.as_real)) {
        kr_label digits = kr_label_real(number.as_real, type.size_bytes < sizeof(double));
        kr_format(label.text, sizeof label.text, "%s%s", digits.text,
                  strpbrk(digits.text, ".ei") ? "" : ".0");
    }
    return label;
}

kr_status kr_filler_start(kr_filler *filler, uint64_t number_count, uint64_t row_length,
                          kr_error *error)
{
    const kr_element *element = filler->element;
    size_t fields = element->field_count;
    if (number_count == 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "the file has no numbers");
    }
    if (number_count % fields != 0) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "%s numbers are not a whole number of %s elements, which have %zu each",
                       kr_label_count(number_count).text, element->type_name, fields);
    }
    uint64_t count = number_count / fields;
    uint64_t size_bytes = kr_size_multiply(count, element->size_bytes);
    if (size_bytes > KR_ARRAY_MOST_BYTES) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s elements of %s are past the limit of %s",
                       kr_label_count(count).text, element->type_name,
                       kr_label_bytes(KR_ARRAY_MOST_BYTES).text);
    }
    void *data;
    KR_TRY(kr_allocate_contents(size_bytes, &data, error));
    bool whole_rows = row_length % fields == 0;
    if (!whole_rows && fields % row_length != 0) {
        kr_notes_add(filler->notes,
                     "%s has rows of %s numbers, which were cut into %s elements of %zu.",
                     filler->path, kr_label_count(row_length).text, element->type_name, fields);
    }
    *filler->array =
        (kr_array){data, count, whole_rows && row_length > fields ? row_length / fields : 0};
    return KR_OK;
}

static bool is_kept(kr_number number, double stored)
{
    return number.kind == KR_NUMBER_REAL ? stored == number.as_real || isnan(stored)
           : number.kind == KR_NUMBER_SIGNED
               ? (long double)stored == (long double)number.as_signed
               : (long double)stored == (long double)number.as_unsigned;
}

kr_status kr_filler_put(kr_filler *filler, kr_number number, kr_error *error)
{
    const kr_element *element = filler->element;
    const kr_field *field = &element->fields[filler->field];
    char *bytes =
        (char *)filler->array->data + filler->index * element->size_bytes + field->offset_bytes;
    if (!kr_number_store(field->type, number, bytes)) {
        kr_number_type widest = {number.kind, sizeof(double)};
        return KR_FAIL(error, KR_BAD_INPUT, "%s%sthe type %s cannot hold %s", field->name,
                       field->name[0] ? ": " : "", kr_number_type_name(field->type),
                       kr_label_number(number, widest).text);
    }
    if (field->type.kind == KR_NUMBER_REAL && !filler->rounded &&
        !is_kept(number, kr_number_load(field->type, bytes).as_real)) {
        filler->rounded = field;
    }
    if (++filler->field == element->field_count) {
        filler->field = 0;
        filler->index++;
    }
    return KR_OK;
}
