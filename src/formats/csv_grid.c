#include "formats/csv_grid.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "formats/csv_dialect.h"
#include "formats/decimal.h"
#include "formats/encoding.h"

typedef struct {
    const kr_filler *filler;
    kr_columns fields;
    kr_arena *arena;
    kr_csv_row *row;
    kr_csv_cursor start;
    kr_csv_cursor header; /* with no text if there is none */
    kr_csv_grid *grid;
} finder;

bool kr_csv_read_word(const char *cell, kr_number *number)
{
    if (isdigit((unsigned char)*cell)) {
        return false;
    }
    bool is_true = strcasecmp(cell, "true") == 0;
    if (is_true || strcasecmp(cell, "false") == 0) {
        *number = (kr_number){KR_NUMBER_BOOL, .as_unsigned = is_true};
        return true;
    }
    number->kind = KR_NUMBER_REAL;
    return kr_decimal_read_special(cell, &number->as_real);
}

bool kr_csv_is_blank(const kr_csv_row *row)
{
    return row->width == 0 || (row->width == 1 && kr_starts_with(row->cells[0], "```"));
}

bool kr_csv_is_value(const char *cell)
{
    kr_number ignored;
    return kr_csv_read_word(cell, &ignored) || kr_is_decimal(cell);
}

bool kr_csv_is_spoiled_value(const char *cell)
{
    static const char *const absences[] = {"NA", "N/A", "null", "None", "?", "-"};
    for (size_t i = 0; i < KR_COUNT(absences); i++) {
        if (strcmp(cell, absences[i]) == 0) {
            return true;
        }
    }
    return isdigit((unsigned char)cell[strspn(cell, "+-.$[({")]) ||
           (cell[0] == '#' && (cell[1] == '#' || isupper((unsigned char)cell[1])));
}

/* Between blanks, the words of a title such as "Results of run 5" are cells too. */
static bool has_values(const kr_csv_row *row)
{
    size_t count = 0;
    for (size_t i = 0; i < row->width; i++) {
        count += kr_csv_is_value(row->cells[i]);
    }
    return count > 0 && (row->start.separator != KR_CSV_BLANKS || 2 * count >= row->width);
}

static bool is_index_heading(const char *heading)
{
    return *heading == '\0' || kr_starts_with(heading, "Unnamed: ");
}

/* Whether the row is pandas' "0,1,2" for columns with no names. Without the empty heading of an
 * index, it shows only against a row of reals, which pandas writes with a point. */
static bool numbers_the_columns(const finder *search, kr_csv_cursor next)
{
    kr_csv_row *row = search->row;
    kr_csv_cursor start = row->start;
    size_t width = row->width;
    bool indexed = is_index_heading(row->cells[0]);
    if (!kr_csv_counts_from_zero(row, indexed)) {
        return false;
    }
    kr_csv_split(next, next.separator, row);
    bool same_width = row->width == width;
    bool reals = same_width;
    for (size_t i = 0; i < row->width; i++) {
        reals = reals && strpbrk(row->cells[i], ".e");
    }
    bool header = indexed ? same_width && row->cells[0][0] : reals && width > 2;
    if (!indexed && same_width && (reals || width > 1)) {
        kr_notes_add(search->filler->notes, "Line %zu of %s counts from 0, and was taken for %s.",
                     start.line, search->filler->path,
                     header ? "a header" : "data, not for pandas' header");
    }
    kr_error ignored;
    kr_csv_next_part(&start, row, &ignored);
    return header;
}

/* Leaves the first row of values in `row`. The last line of text above it may be its header. */
static kr_status find_first_row(finder *search, kr_error *error)
{
    kr_csv_row *row = search->row;
    for (kr_csv_cursor cursor = search->start; *cursor.next;) {
        KR_TRY(kr_csv_next_part(&cursor, row, error));
        if (row->start.line > KR_CSV_MOST_LINES_ABOVE + 1) {
            return KR_FAIL(error, KR_BAD_INPUT, "no row of numbers in the first %d lines",
                           KR_CSV_MOST_LINES_ABOVE);
        }
        if (kr_csv_is_blank(row)) {
            continue;
        }
        bool values = has_values(row);
        if (values && !numbers_the_columns(search, cursor)) {
            search->grid->first_row = row->start;
            search->grid->width = row->width;
            return KR_OK;
        }
        if (search->header.next && kr_csv_decorates_header(row)) {
            continue;
        }
        if (!values && kr_csv_is_spoiled_value(row->cells[0])) {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "'%s' is not a number; mend it, or put '# ' before it if it is a title",
                           kr_label_excerpt(row->cells[0]).text);
        }
        search->header = row->start;
    }
    row->start.line = 1;
    return KR_FAIL(error, KR_BAD_INPUT, "the file has no numbers");
}

/* The line above the values, comment or not, that names the most fields is the header. */
static void prefer_named_header(finder *search)
{
    kr_csv_row *row = search->row;
    kr_error ignored;
    size_t most = 0;
    kr_csv_cursor cursor = search->start;
    while (cursor.next < search->grid->first_row.next &&
           kr_csv_next_part(&cursor, row, &ignored) == KR_OK) {
        kr_csv_cursor start = row->start;
        start.next = row->comment ? kr_csv_skip_label(row->comment) : start.next;
        size_t named = kr_csv_split_headings(start, search->fields, row);
        if (named > 0 && named >= most && row->width == search->grid->width) {
            search->header = row->start;
            most = named;
        }
    }
}

/* R quotes its names, and gives the column of row names no heading at all. */
static bool lacks_index_heading(const finder *search)
{
    return search->row->width + 1 == search->grid->width && *search->header.next == '"' &&
           *search->grid->first_row.next == '"';
}

/* A spreadsheet with decimal commas saves one column with no semicolon to show it. */
static kr_status check_not_one_column(const finder *search, kr_error *error)
{
    kr_csv_cursor first = search->grid->first_row;
    kr_csv_split(first, ';', search->row);
    if (first.separator == ',' && search->grid->width == 2 &&
        kr_is_decimal(search->row->cells[0])) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "'%s' may be one number or two; start the file with the line 'sep=;' for "
                       "one, or put '# ' before line %zu for two",
                       kr_label_excerpt(first.next).text, search->header.line);
    }
    return KR_OK;
}

static kr_status use_header(const finder *search, kr_error *error)
{
    kr_csv_row *row = search->row;
    kr_csv_grid *grid = search->grid;
    kr_csv_split(search->header, search->header.separator, row);
    size_t unheaded = lacks_index_heading(search);
    bool blanks = search->header.separator == KR_CSV_BLANKS;
    if (row->width + unheaded < grid->width || (row->width > grid->width && blanks)) {
        if (search->fields.count > 1 &&
            kr_columns_count_named(search->fields, row->cells, row->width) ==
                search->fields.count) {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "the header has %zu names, but line %zu has %zu values", row->width,
                           grid->first_row.line, grid->width);
        }
        kr_notes_add(search->filler->notes, "Line %zu of %s was taken for a title.",
                     search->header.line, search->filler->path);
        return row->width == 1 ? check_not_one_column(search, error) : KR_OK;
    }
    grid->header_line = search->header.line;
    grid->width = row->width + unheaded;
    const char **headings = kr_arena_allocate(search->arena, grid->width, sizeof *headings);
    size_t kept = 0;
    size_t *cells = kr_arena_allocate(search->arena, grid->width, sizeof *cells);
    for (size_t i = 0; i < grid->width; i++) {
        const char *heading = i < unheaded ? "" : row->cells[i - unheaded];
        if (is_index_heading(heading) && (i == 0 || *heading)) {
            grid->roles[i] = KR_CSV_UNWANTED;
        } else if (*heading) {
            cells[kept] = i;
            headings[kept++] = heading;
        }
    }
    const size_t *named;
    KR_TRY(kr_fields_locate(search->fields, headings, kept, search->arena, &named, error));
    if (!named) {
        kr_notes_add(search->filler->notes, "Line %zu of %s was taken for a header%s%s.",
                     grid->header_line, search->filler->path,
                     grid->roles[0] == KR_CSV_UNWANTED ? ", its unnamed column for an index" : "",
                     kept > 1 ? ", and the numbers were read row after row" : "");
        return KR_OK;
    }
    size_t *places = kr_arena_allocate(search->arena, search->fields.count, sizeof *places);
    for (size_t i = 0; i < grid->width; i++) {
        grid->roles[i] = KR_CSV_UNWANTED;
    }
    for (size_t i = 0; i < search->fields.count; i++) {
        places[i] = cells[named[i]];
        grid->roles[places[i]] = KR_CSV_DATA;
    }
    grid->places = places;
    return KR_OK;
}

/* Text and empty cells before or after the numbers are labels and margins. */
static void find_labels(const finder *search)
{
    kr_csv_row *row = search->row;
    kr_csv_grid *grid = search->grid;
    kr_csv_cursor cursor = grid->first_row;
    kr_error ignored;
    kr_csv_next_part(&cursor, row, &ignored);
    bool alone = cursor.next[strspn(cursor.next, " \t\n")] == '\0';
    for (size_t i = 0; i < row->width && !row->unfinished; i++) {
        const char *cell = row->cells[i];
        if (grid->roles[i] != KR_CSV_DATA || kr_csv_is_value(cell) ||
            kr_csv_is_spoiled_value(cell) || (alone && !grid->header_line)) {
            continue;
        }
        grid->roles[i] = KR_CSV_LABEL;
        kr_notes_add(search->filler->notes, "Column %zu of %s has no numbers, and was left out.",
                     i + 1, search->filler->path);
    }
}

kr_status kr_csv_find_grid(const char *text, const kr_filler *filler, kr_arena *arena,
                           kr_csv_row *row, kr_csv_grid *grid, kr_error *error)
{
    size_t most_cells = kr_min(row->room_bytes, KR_CSV_MOST_CELLS);
    *grid = (kr_csv_grid){.roles = kr_arena_allocate(arena, most_cells, sizeof(kr_csv_role))};
    finder search = {
        .filler = filler,
        .fields = kr_fields_as_columns(filler->element, arena),
        .arena = arena,
        .row = row,
        .start = kr_csv_find_separator(text, SIZE_MAX, row),
        .grid = grid,
    };
    KR_TRY(find_first_row(&search, error));
    if (search.fields.count > 0) {
        prefer_named_header(&search);
    }
    if (search.header.next) {
        KR_TRY(use_header(&search, error));
    }
    if (!grid->places) {
        find_labels(&search);
    }
    return KR_OK;
}
