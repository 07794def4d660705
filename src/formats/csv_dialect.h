/* The habits of those who write CSV: separators, headings, and rows that are not data. `row` is
 * scratch wherever it is not const. */
#ifndef KR_FORMATS_CSV_DIALECT_H
#define KR_FORMATS_CSV_DIALECT_H

#include "formats/columns.h"
#include "formats/csv_rows.h"

enum {
    KR_CSV_MOST_LINES_ABOVE = 10000 /* titles, comments and blank lines above the first row */
};

/* In order of preference: a comma may be a decimal mark, and a blank may be part of a name. */
extern const char kr_csv_separators[];

/* The start of the text, past any "sep=;" line, with the separator that it states or shows. A row
 * is expected to have `wanted` numbers at most. */
kr_csv_cursor kr_csv_find_separator(const char *text, size_t wanted, kr_csv_row *row);

/* Reads the row at `start` as `separator` splits it. One that cannot be read so is left empty. */
void kr_csv_split(kr_csv_cursor start, char separator, kr_csv_row *row);

/* Leaves in `row` the line as split by the separator that finds the most names, and gives their
 * count. A header that was typed by hand need not share the separator of the values. */
size_t kr_csv_split_headings(kr_csv_cursor start, kr_columns columns, kr_csv_row *row);

/* Whether a row beneath the header holds only units ("-" for none), or rules such as "-----". */
bool kr_csv_decorates_header(const kr_csv_row *row);

/* The text of a comment, past further '#' and a label such as "columns:". */
const char *kr_csv_skip_label(const char *comment);

/* Whether the cells from `first` on are 0, 1, 2..., as pandas heads columns that have no names. */
bool kr_csv_counts_from_zero(const kr_csv_row *row, size_t first);

/* A spreadsheet's last row often adds up the others, and would pass for one more of them. */
kr_status kr_csv_check_not_summary(const kr_csv_row *row, kr_error *error);

#endif
