/* What every table format shares: finding columns by name, and checking their values. Messages
 * give the cause alone, and the caller adds the place. */
#ifndef KR_FORMATS_COLUMNS_H
#define KR_FORMATS_COLUMNS_H

#include "base/text.h"
#include "formats/table.h"

/* The columns that a caller asked for. */
typedef struct {
    const kr_column *items;
    size_t count;
} kr_columns;

/* Whether `text` is made of unit words alone, as in "km/s" or "in AU". */
bool kr_is_unit(const char *text);

/* Whether a heading such as "V_x (km/s)" names the column. */
bool kr_column_is_named(const kr_column *column, const char *heading);

/* How many of the columns are among the headings. */
size_t kr_columns_count_named(kr_columns columns, const char *const *headings,
                              size_t heading_count);

/* Gives each column's place among the headings. Each must be there exactly once. */
kr_status kr_columns_locate(kr_columns columns, const char *const *headings, size_t heading_count,
                            size_t *places, kr_error *error);

/* Appends the names, with `separator` between them. */
void kr_columns_join(kr_columns columns, const char *separator, kr_text *text);

/* Refuses a row of `found` values that has no names to tell which are wanted. */
kr_status kr_columns_refuse_width(kr_columns columns, size_t found, kr_error *error);

kr_status kr_column_check(const kr_column *column, double value, kr_error *error);

/* Gives `table` zeroed room for its rows. */
kr_status kr_columns_allocate(kr_columns columns, size_t row_count, kr_table *table,
                              kr_error *error);

#endif
