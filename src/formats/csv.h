/* Tables as CSV. Messages start "FILE:LINE: ". */
#ifndef KR_FORMATS_CSV_H
#define KR_FORMATS_CSV_H

#include "formats/columns.h"

/* Reads text that kr_decode_text gave. The caller frees the table, also after a failure. */
kr_status kr_csv_read_table(const char *path, const char *text, kr_columns columns, kr_table *table,
                            kr_error *error);

/* Appends a header and the rows, with enough digits to read each value back exactly. */
void kr_csv_format_table(kr_columns columns, const kr_table *table, bool single, kr_text *text);

#endif
