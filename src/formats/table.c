#include "formats/table.h"

#include <stdlib.h>

#include "formats/csv.h"
#include "formats/encoding.h"
#include "formats/npy.h"

static const size_t largest_file_bytes = KR_GIB;

static kr_status parse(const char *path, kr_file *file, kr_columns columns, kr_table *table,
                       kr_error *error)
{
    if (kr_is_npy(file)) {
        return kr_npy_read_table(path, file, columns, table, error);
    }
    KR_TRY(kr_decode_text(path, file, error));
    return kr_csv_read_table(path, file->data, columns, table, error);
}

kr_status kr_table_read(const char *path, const kr_column *columns, size_t column_count,
                        kr_table *table, kr_error *error)
{
    *table = (kr_table){0};
    kr_file file;
    KR_TRY(kr_file_read(path, largest_file_bytes, &file, error));
    kr_status status = parse(path, &file, (kr_columns){columns, column_count}, table, error);
    free(file.data);
    if (status != KR_OK) {
        kr_table_free(table);
    }
    return status;
}

kr_status kr_table_write(const char *path, const kr_column *columns, const kr_table *table,
                         bool single, kr_error *error)
{
    kr_text bytes = {0};
    if (kr_has_extension(path, ".npy")) {
        kr_npy_format_table(table, single, &bytes);
    } else {
        kr_csv_format_table((kr_columns){columns, table->column_count}, table, single, &bytes);
    }
    kr_status status = kr_file_replace(path, bytes.data, bytes.length, error);
    kr_text_free(&bytes);
    return status;
}

void kr_table_free(kr_table *table)
{
    if (table) {
        free(table->values);
        *table = (kr_table){0};
    }
}
