#include "formats/csv_rows.h"

#include <ctype.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "base/words.h"
#include "formats/decimal.h"

static const char no_break_space[] = "\u00A0";

/* The length of the blank that starts `text`, or 0. A tab that separates cells is no blank. */
static size_t blank_length(const char *text, char separator)
{
    if (*text == no_break_space[0] && text[1] == no_break_space[1]) {
        return strlen(no_break_space);
    }
    return *text == ' ' || *text == '\f' || (*text == '\t' && separator != '\t');
}

static const char *skip_blanks(const char *text, char separator)
{
    while (blank_length(text, separator) > 0) {
        text += blank_length(text, separator);
    }
    return text;
}

static bool ends_cell(char character, char separator)
{
    return character == separator || character == '\n' || character == '\0' ||
           (separator == KR_CSV_BLANKS && character == '\t');
}

/* A spreadsheet writes #N/A, #REF! or #DIV/0! for a failed formula. That is a bad value, and taking
 * it for a comment would lose its row. */
static bool starts_comment(const char *text, char separator)
{
    if (*text != '#') {
        return false;
    }
    size_t length = 1 + strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    bool shouts = length > 1 && (text[length] == '!' || text[length] == '?');
    bool unavailable = kr_starts_with(text, "#N/") || (kr_starts_with(text, "#NV") && length == 3);
    if ((shouts || unavailable) && ends_cell(text[length + shouts], separator)) {
        return false;
    }
    /* A value too wide for its column is shown as ####. */
    length = strspn(text, "#");
    return length < 3 || text[length] != separator || separator == KR_CSV_BLANKS ||
           ends_cell(text[length + 1], separator);
}

/* After a value, "# Sun" is a comment. "Body #1" and the heading "Body #" are not. */
static bool starts_late_comment(const char *text, char separator)
{
    return *text == '#' && (text[-1] == ' ' || text[-1] == '\t') &&
           !isdigit((unsigned char)text[1]) && (text[1] == ' ' || text[1] != separator) &&
           starts_comment(text, separator);
}

/* The quote that closes the one at `text`, or NULL. */
static const char *find_closing_quote(const char *text)
{
    text = strchr(text + 1, '"');
    while (text && text[1] == '"') {
        text = strchr(text + 2, '"');
    }
    return text;
}

/* Where an unquoted cell ends. Between blanks, a unit in brackets stays with its heading. */
static const char *find_cell_end(const char *text, char separator)
{
    for (const char *start = text;; text++) {
        if (text > start && starts_late_comment(text, separator)) {
            return text;
        }
        if (!ends_cell(*text, separator)) {
            continue;
        }
        const char *unit = skip_blanks(text, separator);
        if (separator != KR_CSV_BLANKS || (*unit != '(' && *unit != '[')) {
            return text;
        }
        text = unit + strcspn(unit, ")]\n") - 1;
    }
}

static kr_status add_cell(kr_csv_row *row, const char *text, const char *end, kr_error *error)
{
    if (row->cell_count == KR_CSV_MOST_CELLS ||
        (size_t)(end - text) >= row->room_bytes - row->used_bytes) {
        return KR_FAIL(error, KR_BAD_INPUT, "the row is longer than the limit of %s cells or %s",
                       kr_label_count(KR_CSV_MOST_CELLS).text,
                       kr_label_bytes(KR_CSV_ROW_BYTES).text);
    }
    char *cell = row->bytes + row->used_bytes;
    size_t length = 0;
    size_t trimmed = 0;
    while (text < end) {
        size_t blank = blank_length(text, KR_CSV_BLANKS);
        if (blank == 0) {
            cell[length++] = *text++;
            trimmed = length;
        } else {
            cell[length] = ' ';
            length += length > 0;
            text += blank;
        }
    }
    cell[trimmed] = '\0';
    row->used_bytes += trimmed + 1;
    row->cells[row->cell_count++] = cell;
    row->width = trimmed > 0 ? row->cell_count : row->width;
    return KR_OK;
}

/* Reads the cell at the cursor, and stops at what follows it. */
static kr_status read_cell(kr_csv_cursor *cursor, kr_csv_row *row, kr_error *error)
{
    const char *text = cursor->next;
    text += text[0] == '=' && text[1] == '"'; /* how a spreadsheet is told to keep the digits */
    if (*text == '"') {
        const char *closing = find_closing_quote(text);
        size_t breaks = closing ? kr_count_newlines(text, closing) : 0;
        const char *after = closing ? skip_blanks(closing + 1, cursor->separator) : NULL;
        if (after && (ends_cell(closing[1], cursor->separator) ||
                      ends_cell(*after, cursor->separator) || *after == '#')) {
            cursor->next = after;
            cursor->line += breaks;
            return add_cell(row, text + 1, closing, error);
        }
        if (!closing || breaks > 0) {
            return KR_FAIL(error, KR_BAD_INPUT, "a quote is opened and not closed");
        }
    }
    cursor->next = find_cell_end(text, cursor->separator);
    return add_cell(row, text, cursor->next, error);
}

static kr_status read_cells(kr_csv_cursor *cursor, size_t most_cells, kr_csv_row *row,
                            kr_error *error)
{
    char separator = cursor->separator;
    row->start = *cursor;
    row->cell_count = 0;
    row->width = 0;
    row->used_bytes = 0;
    row->unfinished = false;
    const char *first = skip_blanks(cursor->next, KR_CSV_BLANKS);
    row->comment = starts_comment(first, separator) ? first + 1 : NULL;

    for (bool more = !row->comment; more;) {
        cursor->next = skip_blanks(cursor->next, separator);
        if (row->cell_count > 0 && starts_late_comment(cursor->next, separator)) {
            break;
        }
        if (row->cell_count == most_cells) {
            row->unfinished = true;
            return KR_OK;
        }
        KR_TRY(read_cell(cursor, row, error));
        if (separator == KR_CSV_BLANKS) {
            cursor->next = skip_blanks(cursor->next, separator);
            more = !ends_cell(*cursor->next, separator);
        } else {
            more = *cursor->next == separator;
            cursor->next += more;
        }
    }
    cursor->next += strcspn(cursor->next, "\n");
    cursor->next += *cursor->next == '\n';
    cursor->line++;
    return KR_OK;
}

/* Each cell takes a byte at least, and no more than it and its separator do in the text. */
kr_csv_row *kr_csv_row_new(size_t text_bytes)
{
    size_t room_bytes = kr_min(text_bytes + 1, KR_CSV_ROW_BYTES);
    size_t cell_count = kr_min(room_bytes, KR_CSV_MOST_CELLS);
    kr_csv_row *row = kr_allocate(1, sizeof *row + cell_count * sizeof *row->cells + room_bytes);
    row->bytes = (char *)(row->cells + cell_count);
    row->room_bytes = room_bytes;
    return row;
}

kr_status kr_csv_next_row(kr_csv_cursor *cursor, kr_csv_row *row, kr_error *error)
{
    return read_cells(cursor, SIZE_MAX, row, error);
}

kr_status kr_csv_next_part(kr_csv_cursor *cursor, kr_csv_row *row, kr_error *error)
{
    return read_cells(cursor, KR_CSV_MOST_CELLS, row, error);
}

size_t kr_csv_count_numbers(const kr_csv_row *row)
{
    size_t count = 0;
    for (size_t i = 0; i < row->width; i++) {
        count += kr_is_decimal(row->cells[i]);
    }
    return count;
}
