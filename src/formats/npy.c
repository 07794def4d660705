#include "formats/npy.h"

#include "formats/encoding.h"

/* Where one column's values are: row r is in item `first_item` + r * `item_step`. */
typedef struct {
    const kr_npy_field *field;
    size_t first_item;
    size_t item_step;
} source;

/* An array with no axis for its rows is a single row. */
static size_t count_rows(const kr_npy_array *array)
{
    return array->axis_count == (array->structured ? 1 : 2) ? array->shape[0] : 1;
}

static kr_status find_by_name(const kr_npy_array *array, kr_columns columns, kr_arena *arena,
                              source *sources, kr_error *error)
{
    if (array->axis_count > 1) {
        return KR_FAIL(error, KR_BAD_INPUT, "the structured array has %zu axes, not one",
                       array->axis_count);
    }
    const char **names = kr_arena_allocate(arena, array->field_count, sizeof *names);
    size_t *places = kr_arena_allocate(arena, columns.count, sizeof *places);
    for (size_t i = 0; i < array->field_count; i++) {
        names[i] = array->fields[i].name;
    }
    KR_TRY(kr_columns_locate(columns, names, array->field_count, places, error));
    for (size_t i = 0; i < columns.count; i++) {
        sources[i] = (source){.field = &array->fields[places[i]], .item_step = 1};
    }
    return KR_OK;
}

static kr_status find_in_order(const kr_npy_array *array, kr_columns columns, source *sources,
                               kr_error *error)
{
    if (array->axis_count < 1 || array->axis_count > 2) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "the array has %zu axes, but the shape must be (n, %zu)", array->axis_count,
                       columns.count);
    }
    size_t width = array->shape[array->axis_count - 1];
    if (width != columns.count && array->shape[0] == columns.count) {
        return KR_FAIL(error, KR_BAD_INPUT, "the shape is (%zu, %zu), not (n, %zu); transpose it",
                       array->shape[0], width, columns.count);
    }
    if (width != columns.count) {
        return kr_columns_refuse_width(columns, width, error);
    }
    for (size_t i = 0; i < columns.count; i++) {
        sources[i] = array->fortran_order ? (source){array->fields, i * count_rows(array), 1}
                                          : (source){array->fields, i, width};
    }
    return KR_OK;
}

static kr_status copy_rows(const kr_npy_array *array, kr_columns columns, const source *sources,
                           kr_table *table, kr_error *error)
{
    double *value = table->values;
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < columns.count; i++, value++) {
            size_t item = sources[i].first_item + row * sources[i].item_step;
            *value = kr_number_real(kr_npy_number(array, sources[i].field, item));
            if (kr_column_check(&columns.items[i], *value, error) != KR_OK) {
                kr_error_add_context(error, "row %zu: %s", row + 1, columns.items[i].name);
                return KR_BAD_INPUT;
            }
        }
    }
    return KR_OK;
}

static kr_status read_table(const kr_file *file, kr_columns columns, kr_arena *arena,
                            kr_table *table, kr_error *error)
{
    kr_npy_array array;
    KR_TRY(kr_npy_open(file, arena, &array, error));
    source *sources = kr_arena_allocate(arena, columns.count, sizeof *sources);
    KR_TRY(array.structured ? find_by_name(&array, columns, arena, sources, error)
                            : find_in_order(&array, columns, sources, error));
    for (size_t i = 0; i < columns.count; i++) {
        char kind = sources[i].field->kind;
        if (kind != 'f' && kind != 'i' && kind != 'u') {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "%s: the type '%s' is not one float or integer of up to 64 bits",
                           columns.items[i].name, kr_label_excerpt(sources[i].field->type).text);
        }
    }
    size_t row_count = count_rows(&array);
    if (row_count == 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "the array has no rows");
    }
    KR_TRY(kr_columns_allocate(columns, row_count, table, error));
    return copy_rows(&array, columns, sources, table, error);
}

kr_status kr_npy_read_table(const char *path, const kr_file *file, kr_columns columns,
                            kr_table *table, kr_error *error)
{
    kr_arena arena = {0};
    kr_status status = read_table(file, columns, &arena, table, error);
    if (status != KR_OK) {
        kr_error_add_context(error, "%s", path);
    }
    kr_arena_free(&arena);
    return status;
}

void kr_npy_format_table(const kr_table *table, bool single, kr_text *bytes)
{
    kr_number_type type = {KR_NUMBER_REAL, single ? sizeof(float) : sizeof(double)};
    const size_t shape[] = {table->row_count, table->column_count};
    size_t count = table->row_count * table->column_count;
    kr_npy_format_header(kr_npy_label_type(type).text, shape, KR_COUNT(shape), bytes);
    if (!single) {
        kr_text_append_bytes(bytes, table->values, count * sizeof(double));
        return;
    }
    for (size_t i = 0; i < count; i++) {
        float value = (float)table->values[i];
        kr_text_append_bytes(bytes, &value, sizeof value);
    }
}
