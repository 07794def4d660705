/* Tables as .npy files. Messages start "FILE: ". */
#ifndef KR_FORMATS_NPY_H
#define KR_FORMATS_NPY_H

#include "formats/columns.h"
#include "formats/npy_array.h"

/* Reads a file that kr_is_npy knows. The caller frees the table, also after a failure. */
kr_status kr_npy_read_table(const char *path, const kr_file *file, kr_columns columns,
                            kr_table *table, kr_error *error);

/* Fills empty `bytes` with an array of shape (rows, columns). */
void kr_npy_format_table(const kr_table *table, bool single, kr_text *bytes);

#endif
