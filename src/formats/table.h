/* Tables of numbers with named columns, as CSV or .npy files.
 *
 * A bad file is KR_BAD_INPUT, and the message starts "FILE:LINE: " (or "FILE: row N: " where there
 * are no lines). The caller owns a table that was read, and ends it with kr_table_free. */
#ifndef KR_FORMATS_TABLE_H
#define KR_FORMATS_TABLE_H

#include "base/error.h"

typedef struct {
    const char *name;
    const char *alias; /* another name that a header may use, or NULL */
    bool non_negative;
    double largest; /* the largest magnitude allowed; 0 is any finite number */
} kr_column;

typedef struct {
    size_t row_count;
    size_t column_count;
    double *values; /* row after row, in the order of the columns asked for */
} kr_table;

/* Reads at least one row of these columns: by name where the file names them, else in order. */
kr_status kr_table_read(const char *path, const kr_column *columns, size_t column_count,
                        kr_table *table, kr_error *error);

/* Writes .npy if the path says so, else CSV with a header. `single` writes floats, not doubles. */
kr_status kr_table_write(const char *path, const kr_column *columns, const kr_table *table,
                         bool single, kr_error *error);

void kr_table_free(kr_table *table);

#endif
