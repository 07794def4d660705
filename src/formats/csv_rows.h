/* Splits text into rows of cells. It knows separators, quotes and comments, and nothing of what the
 * cells mean. The text is what kr_decode_text gives. */
#ifndef KR_FORMATS_CSV_ROWS_H
#define KR_FORMATS_CSV_ROWS_H

#include "base/error.h"

enum {
    KR_CSV_MOST_CELLS = 65536,
    KR_CSV_ROW_BYTES = 4 * 1024 * 1024,
    KR_CSV_BLANKS = ' ' /* as a separator: any run of spaces and tabs */
};

/* A place in the text. Copy it to come back later. */
typedef struct {
    const char *next;
    size_t line;
    char separator;
} kr_csv_cursor;

/* Use one for row after row. */
typedef struct {
    kr_csv_cursor start;
    const char *comment; /* what follows the '#' if the row is a comment, which has no cells */
    size_t cell_count;
    size_t width;    /* the count without the empty cells at the end; 0 for a blank row */
    bool unfinished; /* more parts of the row follow */
    char *bytes;
    size_t used_bytes;
    size_t room_bytes;
    const char *cells[]; /* with no quotes or blanks around them */
} kr_csv_row;

/* With room for any row of a text of that length that is within the limits. Release with free. */
kr_csv_row *kr_csv_row_new(size_t text_bytes);

/* Reads one row and moves past it. A message gives the cause alone; the line is in `row->start`. */
kr_status kr_csv_next_row(kr_csv_cursor *cursor, kr_csv_row *row, kr_error *error);

/* The same, but a row of more than KR_CSV_MOST_CELLS cells comes in several parts. */
kr_status kr_csv_next_part(kr_csv_cursor *cursor, kr_csv_row *row, kr_error *error);

/* How many of the row's cells are numbers. */
size_t kr_csv_count_numbers(const kr_csv_row *row);

#endif
