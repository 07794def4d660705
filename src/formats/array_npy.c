/* Buffers as .npy files. */
#include <string.h>

#include "formats/array_formats.h"
#include "formats/encoding.h"
#include "formats/npy_array.h"

/* The file's fields that are read from each item, in the order of reading. */
typedef struct {
    kr_npy_field *items;
    size_t count;
} selection;

static kr_status select_fields(const kr_npy_array *npy, const kr_filler *filler, kr_arena *arena,
                               selection *chosen, kr_error *error)
{
    *chosen = (selection){npy->fields, npy->field_count};
    if (!npy->structured) {
        return KR_OK;
    }
    const kr_element *element = filler->element;
    kr_columns wanted = kr_fields_as_columns(element, arena);
    const char **names = kr_arena_allocate(arena, npy->field_count, sizeof *names);
    for (size_t i = 0; i < npy->field_count; i++) {
        names[i] = npy->fields[i].name;
    }
    const size_t *places;
    KR_TRY(kr_fields_locate(wanted, names, npy->field_count, arena, &places, error));
    if (places) {
        *chosen =
            (selection){kr_arena_allocate(arena, wanted.count, sizeof(kr_npy_field)), wanted.count};
        for (size_t i = 0; i < wanted.count; i++) {
            chosen->items[i] = npy->fields[places[i]];
        }
    } else if (wanted.count > 0 && npy->field_count != wanted.count) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "an item has %zu values and %s has %zu, and no names tell which to take",
                       npy->field_count, element->type_name, wanted.count);
    } else if (npy->field_count > 1) {
        kr_notes_add(filler->notes, "The fields of %s were taken in order, not by name.",
                     filler->path);
    }
    return KR_OK;
}

/* The numbers in the fewest last axes that hold more than one element; else those in the last. */
static uint64_t measure_row(const kr_npy_array *npy, size_t item_length, size_t element_length)
{
    uint64_t length = item_length;
    for (size_t axis = npy->axis_count; axis > 1; axis--) {
        length *= npy->shape[axis - 1];
        if (length > element_length || element_length % kr_max(length, 1) != 0) {
            break;
        }
    }
    return length;
}

static bool needs_no_conversion(const kr_npy_array *npy, const kr_element *element)
{
    kr_number_type found = kr_npy_number_type(npy->fields);
    kr_number_type wanted = element->fields[0].type;
    return !npy->structured && !npy->fortran_order && !npy->fields->big_endian &&
           kr_number_type_same(found, wanted) && kr_fields_are_dense(element);
}

static kr_status blame(const kr_npy_array *npy, const size_t *index, kr_error *error)
{
    kr_text place = {0};
    for (size_t axis = 0; axis < npy->axis_count; axis++) {
        kr_text_format(&place, "%s%zu", axis > 0 ? ", " : "", index[axis]);
    }
    kr_error_add_context(error, "index [%s]", kr_text_string(&place));
    kr_text_free(&place);
    return KR_BAD_INPUT;
}

/* Visits the items in C order, whichever the file has. */
static kr_status convert(const kr_npy_array *npy, selection chosen, kr_filler *filler,
                         kr_error *error)
{
    size_t index[KR_NPY_MOST_AXES] = {0};
    size_t strides[KR_NPY_MOST_AXES] = {0};
    for (size_t i = 0, stride = 1; i < npy->axis_count; i++) {
        size_t axis = npy->fortran_order ? i : npy->axis_count - 1 - i;
        strides[axis] = stride;
        stride *= npy->shape[axis];
    }
    for (size_t done = 0, item = 0; done < npy->item_count; done++) {
        for (size_t i = 0; i < chosen.count; i++) {
            if (kr_filler_put(filler, kr_npy_number(npy, &chosen.items[i], item), error) != KR_OK) {
                return blame(npy, index, error);
            }
        }
        for (size_t axis = npy->axis_count; axis-- > 0;) {
            item += strides[axis];
            if (++index[axis] < npy->shape[axis]) {
                break;
            }
            item -= index[axis] * strides[axis];
            index[axis] = 0;
        }
    }
    if (filler->rounded) {
        kr_notes_add(filler->notes, "The numbers of %s were rounded to %s.", filler->path,
                     kr_number_type_name(filler->rounded->type));
    }
    return KR_OK;
}

static kr_status read_array(const kr_file *file, kr_filler *filler, kr_arena *arena,
                            kr_error *error)
{
    if (!kr_is_npy(file)) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "it does not start as a .npy file does; write it with numpy.save");
    }
    kr_npy_array npy;
    selection chosen;
    KR_TRY(kr_npy_open(file, arena, &npy, error));
    KR_TRY(select_fields(&npy, filler, arena, &chosen, error));
    for (size_t i = 0; i < chosen.count; i++) {
        const kr_npy_field *field = &chosen.items[i];
        if (!field->kind) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s%sthe type '%s' is not a number",
                           kr_label_excerpt(field->name).text, field->name[0] ? ": " : "",
                           kr_label_excerpt(field->type).text);
        }
    }
    uint64_t row_length = measure_row(&npy, chosen.count, filler->element->field_count);
    KR_TRY(kr_filler_start(filler, npy.item_count * chosen.count, row_length, error));
    if (needs_no_conversion(&npy, filler->element)) {
        memcpy(filler->array->data, npy.items, npy.item_count * npy.item_bytes);
        return KR_OK;
    }
    return convert(&npy, chosen, filler, error);
}

kr_status kr_npy_read_array(const kr_file *file, kr_filler *filler, kr_error *error)
{
    kr_arena arena = {0};
    kr_status status = read_array(file, filler, &arena, error);
    kr_arena_free(&arena);
    return status;
}

static void format_header(const kr_element *element, const kr_array *array, kr_text *bytes)
{
    uint64_t columns = kr_array_whole_columns(array);
    size_t shape[3] = {columns > 0 ? array->count / columns : array->count, columns};
    size_t axis_count = columns > 0 ? 2 : 1;
    kr_text type = {0};
    if (kr_fields_are_alike(element)) {
        shape[axis_count] = element->field_count;
        axis_count += element->field_count > 1;
        kr_text_append(&type, kr_npy_label_type(element->fields[0].type).text);
    } else {
        for (size_t i = 0; i < element->field_count; i++) {
            kr_text_format(&type, "%s('%s', %s)", i > 0 ? ", " : "[", element->fields[i].name,
                           kr_npy_label_type(element->fields[i].type).text);
        }
        kr_text_append(&type, "]");
    }
    kr_npy_format_header(kr_text_string(&type), shape, axis_count, bytes);
    kr_text_free(&type);
}

void kr_npy_format_array(const kr_element *element, const kr_array *array, kr_text *bytes)
{
    format_header(element, array, bytes);
    if (kr_fields_are_dense(element)) {
        kr_text_append_bytes(bytes, array->data, array->count * element->size_bytes);
        return;
    }
    const char *item = array->data;
    for (uint64_t index = 0; index < array->count; index++, item += element->size_bytes) {
        for (size_t i = 0; i < element->field_count; i++) {
            const kr_field *field = &element->fields[i];
            kr_text_append_bytes(bytes, item + field->offset_bytes, field->type.size_bytes);
        }
    }
}
