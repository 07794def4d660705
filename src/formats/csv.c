#include "formats/csv.h"

#include <ctype.h>
#include <stdlib.h>

#include "formats/csv_dialect.h"
#include "formats/csv_layout.h"
#include "formats/decimal.h"
#include "formats/encoding.h"

typedef struct {
    kr_columns columns;
    kr_csv_layout layout;
    kr_decimal_style style;
    kr_csv_row *row;
} reader;

static bool is_wanted(const reader *csv, size_t place)
{
    for (size_t i = 0; i < csv->columns.count; i++) {
        if (csv->layout.places[i] == place) {
            return true;
        }
    }
    return false;
}

/* Where rows start with a label, "#3,0,0,..." may be the row of body #3, or a row left out. */
static kr_status check_comment(const reader *csv, kr_error *error)
{
    kr_csv_row *row = csv->row;
    if (!row->comment || !isdigit((unsigned char)*row->comment) || is_wanted(csv, 0)) {
        return KR_OK;
    }
    kr_csv_cursor cursor = {row->comment, row->start.line, row->start.separator};
    if (kr_csv_next_row(&cursor, row, error) == KR_OK &&
        kr_csv_count_numbers(row) >= csv->columns.count) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "'#%s' may be a name or a comment; quote the name, or put a blank after '#'",
                       kr_label_excerpt(row->cells[0]).text);
    }
    row->width = 0;
    return KR_OK;
}

static kr_status check_width(const reader *csv, kr_error *error)
{
    const kr_csv_row *row = csv->row;
    const kr_csv_layout *layout = &csv->layout;
    if (row->cell_count < layout->width || row->width > layout->width) {
        size_t count = row->width > layout->width ? row->width : row->cell_count;
        bool commas = row->width > layout->width && row->start.separator == ',';
        return KR_FAIL(error, KR_BAD_INPUT, "the row has %zu value%s, but %s line %zu has %zu%s",
                       count, count == 1 ? "" : "s",
                       layout->header_line ? "the header on" : "the row on",
                       layout->header_line ? layout->header_line : layout->first_row.line,
                       layout->width, commas ? "; a value with a comma in it needs quotes" : "");
    }
    for (size_t i = 0; !layout->header_line && i < row->width; i++) {
        if (!is_wanted(csv, i) && kr_is_decimal(row->cells[i])) {
            return kr_columns_refuse_width(csv->columns, kr_csv_count_numbers(row), error);
        }
    }
    return KR_OK;
}

static kr_status blame(const kr_column *column, kr_error *error)
{
    kr_error_add_context(error, "%s", column->name);
    return KR_BAD_INPUT;
}

/* The first pass: checks and counts the rows, and learns how their numbers are written. */
static kr_status survey_rows(reader *csv, size_t *row_count, kr_error *error)
{
    kr_csv_row *row = csv->row;
    for (kr_csv_cursor cursor = csv->layout.first_row; *cursor.next;) {
        KR_TRY(kr_csv_next_row(&cursor, row, error));
        KR_TRY(check_comment(csv, error));
        if (row->width == 0) {
            continue;
        }
        KR_TRY(check_width(csv, error));
        KR_TRY(kr_csv_check_not_summary(row, error));
        for (size_t i = 0; i < csv->columns.count; i++) {
            const char *cell = row->cells[csv->layout.places[i]];
            if (kr_decimal_observe(&csv->style, cell, error) != KR_OK) {
                return blame(&csv->columns.items[i], error);
            }
        }
        ++*row_count;
    }
    if (*row_count == 0) {
        row->start.line = csv->layout.header_line;
        return KR_FAIL(error, KR_BAD_INPUT, "no rows follow the header");
    }
    return KR_OK;
}

static kr_status convert_rows(const reader *csv, double *value, kr_error *error)
{
    const kr_number_type type = {KR_NUMBER_REAL, sizeof(double)};
    for (kr_csv_cursor cursor = csv->layout.first_row; *cursor.next;) {
        KR_TRY(kr_csv_next_row(&cursor, csv->row, error));
        for (size_t i = 0; csv->row->width > 0 && i < csv->columns.count; i++, value++) {
            const kr_column *column = &csv->columns.items[i];
            const char *cell = csv->row->cells[csv->layout.places[i]];
            kr_number number;
            if (kr_decimal_read(&csv->style, cell, type, &number, error) != KR_OK ||
                kr_column_check(column, number.as_real, error) != KR_OK) {
                return blame(column, error);
            }
            *value = number.as_real;
        }
    }
    return KR_OK;
}

static kr_status read_table(reader *csv, const char *text, kr_table *table, kr_error *error)
{
    size_t row_count = 0;
    KR_TRY(kr_csv_find_layout(text, csv->columns, csv->row, &csv->layout, error));
    KR_TRY(survey_rows(csv, &row_count, error));
    kr_decimal_settle(&csv->style, csv->layout.first_row.separator);
    KR_TRY(kr_columns_allocate(csv->columns, row_count, table, error));
    return convert_rows(csv, table->values, error);
}

kr_status kr_csv_read_table(const char *path, const char *text, kr_columns columns, kr_table *table,
                            kr_error *error)
{
    reader csv = {
        .columns = columns,
        .layout.places = kr_allocate(columns.count, sizeof(size_t)),
        .row = kr_csv_row_new(strlen(text)),
    };
    kr_status status = read_table(&csv, text, table, error);
    if (status != KR_OK) {
        kr_error_add_context(error, "%s:%zu", path, csv.row->start.line);
    }
    free(csv.row);
    free(csv.layout.places);
    return status;
}

void kr_csv_format_table(kr_columns columns, const kr_table *table, bool single, kr_text *text)
{
    kr_columns_join(columns, ",", text);
    for (size_t i = 0; i < table->row_count * columns.count; i++) {
        kr_text_append(text, i % columns.count == 0 ? "\n" : ",");
        kr_text_append(text, kr_label_real(table->values[i], single).text);
    }
    kr_text_append(text, "\n");
}
