/* Buffers as CSV and its kin. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "formats/array_formats.h"
#include "formats/csv_dialect.h"
#include "formats/csv_grid.h"
#include "formats/decimal.h"
#include "formats/encoding.h"

/* The rows are read twice: to check and count them and learn their style, and to convert them. */
typedef struct {
    kr_filler *filler;
    kr_csv_grid grid;
    kr_csv_row *row;
    kr_decimal_style style;
    bool converting;
    uint64_t row_count;
    uint64_t number_count;
    uint64_t row_length; /* the numbers in the first row */
    size_t width;        /* its cells */
    bool wrapped;        /* the last row is shorter */
} reader;

static bool allows_word(const kr_filler *filler, kr_number number)
{
    return !filler->is_matrix || number.kind == KR_NUMBER_BOOL ||
           (filler->allows_infinity && number.as_real == INFINITY);
}

static kr_status take_value(reader *csv, const char *cell, size_t place, kr_error *error)
{
    kr_filler *filler = csv->filler;
    kr_number number;
    bool word = kr_csv_read_word(cell, &number) && allows_word(filler, number);
    kr_status status = KR_OK;
    if (!word) {
        kr_number_type type = filler->element->fields[filler->field].type;
        status = csv->converting ? kr_decimal_read(&csv->style, cell, type, &number, error)
                                 : kr_decimal_observe(&csv->style, cell, error);
    }
    if (status == KR_OK && csv->converting) {
        status = kr_filler_put(filler, number, error);
    }
    if (status != KR_OK) {
        kr_error_add_context(error, "column %zu", place + 1);
    }
    csv->number_count++;
    return status;
}

/* A number beneath a label shows that the first row's cell was no label. */
static kr_status refuse_label(reader *csv, size_t place, kr_error *error)
{
    kr_csv_split(csv->grid.first_row, csv->grid.first_row.separator, csv->row);
    KR_TRY(take_value(csv, csv->row->cells[place], place, error));
    return KR_BAD_INPUT;
}

/* Takes the part of a row that follows its first `start` cells. */
static kr_status take_part(reader *csv, size_t start, kr_error *error)
{
    const kr_csv_row *row = csv->row;
    const kr_csv_grid *grid = &csv->grid;
    for (size_t i = 0; grid->places && i < csv->filler->element->field_count; i++) {
        size_t place = grid->places[i];
        KR_TRY(take_value(csv, place < row->width ? row->cells[place] : "", place, error));
    }
    size_t end = row->unfinished ? row->cell_count : row->width;
    for (size_t i = 0; !grid->places && i < end; i++) {
        kr_csv_role role = start + i < grid->width ? grid->roles[start + i] : KR_CSV_DATA;
        if (role == KR_CSV_DATA) {
            KR_TRY(take_value(csv, row->cells[i], start + i, error));
        } else if (role == KR_CSV_LABEL && kr_csv_is_value(row->cells[i])) {
            return refuse_label(csv, i, error);
        }
    }
    return KR_OK;
}

static kr_status refuse_width(const reader *csv, size_t width, kr_error *error)
{
    const kr_csv_grid *grid = &csv->grid;
    bool commas = grid->first_row.separator == ',' && width + csv->width == 3;
    return KR_FAIL(error, KR_BAD_INPUT, "the row has %s value%s, but the %s on line %zu has %s%s",
                   kr_label_count(width).text, width == 1 ? "" : "s",
                   grid->header_line ? "header" : "row",
                   grid->header_line ? grid->header_line : grid->first_row.line,
                   kr_label_count(csv->width).text,
                   commas ? "; if commas mark decimals, start the file with the line 'sep=;'" : "");
}

/* Fortran wraps a list between blanks into lines, of which the last may be shorter. */
static bool ends_wrapped_list(const reader *csv, kr_csv_cursor after)
{
    while (isspace((unsigned char)*after.next)) {
        after.next++;
    }
    return *after.next == '\0' && after.separator == KR_CSV_BLANKS && !csv->grid.header_line &&
           csv->filler->element->field_count == 1 && !csv->filler->is_matrix;
}

static kr_status check_shape(reader *csv, size_t width, uint64_t length, kr_csv_cursor after,
                             kr_error *error)
{
    const kr_csv_row *row = csv->row;
    if (csv->row_count++ == 0) {
        csv->row_length = length;
        csv->width = csv->grid.header_line ? csv->grid.width : width;
    }
    if (length < csv->row_length && ends_wrapped_list(csv, after)) {
        csv->wrapped = true;
        return KR_OK;
    }
    /* Only a label, or a column that is not wanted, may be empty at the end of a row. */
    bool may_end_empty = csv->grid.places || csv->row_count > 1;
    bool narrow = width < csv->width && (row->cell_count < csv->width || !may_end_empty);
    if (length != csv->row_length || width > csv->width || narrow) {
        return refuse_width(csv, width, error);
    }
    bool pair = width == 2 && after.separator == ',' && !csv->grid.header_line;
    if (pair && row->cells[1][0] == '0' && isdigit((unsigned char)row->cells[1][1]) &&
        !csv->style.point) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "'%s' may be one number or two; start the file with the line 'sep=;' for "
                       "one, or with a header for two",
                       kr_label_excerpt(row->start.next).text);
    }
    return KR_OK;
}

static kr_status take_rows(reader *csv, kr_error *error)
{
    kr_csv_row *row = csv->row;
    for (kr_csv_cursor cursor = csv->grid.first_row; *cursor.next;) {
        KR_TRY(kr_csv_next_part(&cursor, row, error));
        if (kr_csv_is_blank(row)) {
            /* pandas writes a NaN that is alone in its row as "". */
            if (csv->width == 1 && row->cell_count == 1 && *row->start.next == '"') {
                return take_value(csv, "", 0, error);
            }
            continue;
        }
        uint64_t before = csv->number_count;
        size_t start = 0;
        KR_TRY(kr_csv_check_not_summary(row, error));
        KR_TRY(take_part(csv, start, error));
        while (row->unfinished) {
            start += row->cell_count;
            KR_TRY(kr_csv_next_part(&cursor, row, error));
            KR_TRY(take_part(csv, start, error));
        }
        if (!csv->converting) {
            KR_TRY(check_shape(csv, start + row->width, csv->number_count - before, cursor, error));
        }
    }
    return KR_OK;
}

static kr_status read_array(reader *csv, const char *text, kr_arena *arena, kr_error *error)
{
    kr_filler *filler = csv->filler;
    KR_TRY(kr_csv_find_grid(text, filler, arena, csv->row, &csv->grid, error));
    KR_TRY(take_rows(csv, error));
    kr_decimal_settle(&csv->style, csv->grid.first_row.separator);
    if (csv->wrapped) {
        kr_notes_add(filler->notes, "The last line of %s is shorter, so it was read as one list.",
                     filler->path);
    }
    bool has_rows = csv->row_count > 1 && !csv->wrapped;
    KR_TRY(kr_filler_start(filler, csv->number_count, has_rows ? csv->row_length : 0, error));
    if (filler->is_matrix) {
        filler->array->columns = csv->row_length;
    }
    csv->converting = true;
    return take_rows(csv, error);
}

kr_status kr_csv_read_array(const char *text, kr_filler *filler, kr_error *error)
{
    kr_arena arena = {0};
    reader csv = {.filler = filler, .row = kr_csv_row_new(strlen(text))};
    kr_status status = read_array(&csv, text, &arena, error);
    if (status != KR_OK) {
        kr_error_add_context(error, "%s:%zu", filler->path, csv.row->start.line);
    }
    free(csv.row);
    kr_arena_free(&arena);
    return status;
}

/* Plain numbers keep their rows. Any other element gets a row of its own, beneath a header. */
void kr_csv_format_array(const kr_element *element, const kr_array *array, char separator,
                         kr_text *text)
{
    size_t fields = element->field_count;
    uint64_t row_length = fields > 1 ? fields : kr_max(kr_array_whole_columns(array), 1);
    for (size_t i = 0; fields > 1 && i < fields; i++) {
        kr_text_format(text, "%s%c", element->fields[i].name, i + 1 < fields ? separator : '\n');
    }
    for (uint64_t i = 0; i < array->count * fields; i++) {
        kr_number number = kr_fields_load(element, array, i);
        kr_text_append(text, kr_label_number(number, element->fields[i % fields].type).text);
        kr_text_append_bytes(text, (i + 1) % row_length != 0 ? &separator : "\n", 1);
    }
}
