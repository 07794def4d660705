#include "formats/csv_layout.h"

#include <ctype.h>
#include <string.h>

#include "formats/csv_dialect.h"
#include "formats/decimal.h"
#include "formats/encoding.h"

/* What stands above the first row of numbers. A cursor with no text means that there is none. */
typedef struct {
    kr_csv_cursor header; /* the line that names the most columns, if it names half of them */
    size_t named;
    kr_csv_cursor title;   /* the first line of prose */
    kr_csv_cursor suspect; /* the first line that may be a damaged row, or a foreign header */
    kr_csv_cursor end;     /* after a whole header, else at the first row of numbers */
} preamble;

static bool is_half_of(size_t count, kr_columns columns)
{
    return 2 * count >= columns.count;
}

/* Above the values */

/* Whether a line cannot be a damaged row, nor a header of names that we do not know. */
static bool is_title(kr_csv_cursor start, kr_columns columns, kr_csv_row *row)
{
    for (const char *separator = kr_csv_separators; *separator; separator++) {
        kr_csv_split(start, *separator, row);
        if (2 * kr_csv_count_numbers(row) > row->width) {
            return false;
        }
    }
    kr_csv_split(start, start.separator, row);
    size_t numbers = kr_csv_count_numbers(row);
    const char *opening = row->cells[0] + strspn(row->cells[0], "+-.");
    if (isdigit((unsigned char)*opening) || *opening == '#') {
        return false;
    }
    if (start.separator == KR_CSV_BLANKS) {
        return 2 * numbers < row->width && row->width != columns.count;
    }
    return numbers == 0 && row->width <= (columns.count + 1) / 2 && row->width < columns.count;
}

static kr_status read_preamble(kr_csv_cursor cursor, kr_columns columns, kr_csv_row *row,
                               preamble *above, kr_error *error)
{
    while (*cursor.next && above->named < columns.count) {
        kr_csv_cursor start = cursor;
        KR_TRY(kr_csv_next_row(&cursor, row, error));
        if (start.line > KR_CSV_MOST_LINES_ABOVE + 1) {
            return KR_FAIL(error, KR_BAD_INPUT, "no header or row of numbers in the first %d lines",
                           KR_CSV_MOST_LINES_ABOVE);
        }
        if (row->width == 0) {
            continue;
        }
        bool has_values = is_half_of(kr_csv_count_numbers(row), columns);
        size_t named = kr_csv_split_headings(start, columns, row);
        if (has_values && named < columns.count) {
            cursor = start;
            break;
        }
        if (named > above->named && is_half_of(named, columns)) {
            above->header = start;
            above->named = named;
        }
        kr_csv_cursor *first = is_title(start, columns, row) ? &above->title : &above->suspect;
        *first = first->next ? *first : start;
    }
    above->end = cursor;
    return KR_OK;
}

/* The columns */

static kr_status use_header(const kr_csv_row *row, kr_columns columns, kr_csv_layout *layout,
                            kr_error *error)
{
    layout->header_line = row->start.line;
    layout->width = row->width;
    return kr_columns_locate(columns, row->cells, row->width, layout->places, error);
}

static void skip_decoration(kr_csv_cursor *cursor, kr_csv_row *row)
{
    kr_error ignored;
    kr_csv_cursor after = *cursor;
    while (kr_csv_next_row(&after, row, &ignored) == KR_OK && kr_csv_decorates_header(row)) {
        *cursor = after;
    }
}

/* Looks among the comments for a header, as numpy.savetxt writes one, and leaves it in `row`. It
 * names every column, or some of them with a heading for each of the `width` cells. */
static bool find_comment_header(kr_csv_cursor cursor, const char *end, kr_columns columns,
                                size_t width, kr_csv_row *row)
{
    kr_error ignored;
    kr_csv_cursor best = {0};
    size_t most = 1;
    while (cursor.next < end && kr_csv_next_row(&cursor, row, &ignored) == KR_OK) {
        if (row->comment) {
            kr_csv_cursor start = {kr_csv_skip_label(row->comment), row->start.line,
                                   cursor.separator};
            size_t named = kr_csv_split_headings(start, columns, row);
            if (named >= most && (named == columns.count || row->width == width)) {
                best = start;
                most = named;
            }
        }
    }
    return best.next && kr_csv_split_headings(best, columns, row) > 0;
}

/* A comment may be a sentence around the names. Their order counts where they stand together, or
 * where it is the usual one. */
static kr_status use_comment_header(const kr_csv_row *row, kr_columns columns, size_t width,
                                    kr_csv_layout *layout, kr_error *error)
{
    KR_TRY(use_header(row, columns, layout, error));
    if (width != columns.count) {
        return KR_OK;
    }
    size_t first = SIZE_MAX;
    size_t last = 0;
    bool usual = true;
    for (size_t i = 0; i < columns.count; i++) {
        usual = usual && layout->places[i] >= last;
        first = kr_min(first, layout->places[i]);
        last = kr_max(last, layout->places[i]);
    }
    if (usual || last - first + 1 == width) {
        layout->width = width;
        for (size_t i = 0; i < columns.count; i++) {
            layout->places[i] = usual ? i : layout->places[i] - first;
        }
    }
    return KR_OK;
}

/* With no header the columns are in order, and only text may stand before or after them. */
static kr_status use_order(const kr_csv_row *row, kr_columns columns, kr_csv_layout *layout,
                           kr_error *error)
{
    size_t first = 0;
    size_t end = row->width;
    while (end - first > columns.count && !kr_is_decimal(row->cells[first])) {
        first++;
    }
    while (end - first > columns.count && !kr_is_decimal(row->cells[end - 1])) {
        end--;
    }
    if (end - first != columns.count) {
        return kr_columns_refuse_width(columns, end - first, error);
    }
    if (row->width > 2 && kr_csv_counts_from_zero(row, 0)) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "0, 1, 2... may be values or the numbers of the columns; start the file "
                       "with the columns' names");
    }
    layout->width = row->width;
    for (size_t i = 0; i < columns.count; i++) {
        layout->places[i] = first + i;
    }
    return KR_OK;
}

static kr_status refuse_suspect(kr_csv_cursor suspect, kr_columns columns, kr_csv_row *row,
                                kr_csv_layout *layout, kr_error *error)
{
    kr_csv_split(suspect, suspect.separator, row);
    if (row->width >= columns.count && kr_csv_count_numbers(row) == 0) {
        KR_TRY(use_header(row, columns, layout, error));
    }
    return KR_FAIL(error, KR_BAD_INPUT,
                   "'%s' is neither a header nor a row of %zu numbers; mend it, or put '# ' before "
                   "it if it is a title",
                   kr_label_excerpt(suspect.next).text, columns.count);
}

kr_status kr_csv_find_layout(const char *text, kr_columns columns, kr_csv_row *row,
                             kr_csv_layout *layout, kr_error *error)
{
    kr_csv_cursor start = kr_csv_find_separator(text, columns.count, row);
    preamble above = {0};
    KR_TRY(read_preamble(start, columns, row, &above, error));
    layout->first_row = above.end;
    if (above.header.next) {
        skip_decoration(&layout->first_row, row);
        kr_csv_split_headings(above.header, columns, row);
        return use_header(row, columns, layout, error);
    }
    if (above.suspect.next) {
        return refuse_suspect(above.suspect, columns, row, layout, error);
    }
    if (!*above.end.next) {
        row->start.line = 1;
        return KR_FAIL(error, KR_BAD_INPUT, "the file %s",
                       text[strspn(text, " \t\n")] ? "has no rows of numbers" : "is empty");
    }
    kr_csv_split(above.end, start.separator, row);
    size_t width = row->width;
    bool has_names = row->cells[0][0] && !kr_is_decimal(row->cells[0]) && width > columns.count;
    if (find_comment_header(start, above.end.next, columns, width, row)) {
        KR_TRY(use_comment_header(row, columns, width, layout, error));
    } else {
        kr_csv_split(above.end, start.separator, row);
        KR_TRY(use_order(row, columns, layout, error));
    }
    /* Where rows start with a name, a line of text may be a row that lost its values. */
    bool beneath_header = layout->header_line > 0 && above.title.line > layout->header_line;
    if (above.title.next && (has_names || beneath_header)) {
        return refuse_suspect(above.title, columns, row, layout, error);
    }
    return KR_OK;
}
