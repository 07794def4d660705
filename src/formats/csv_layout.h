/* Works out how a CSV file is laid out: its separator, its header, and where its values start. */
#ifndef KR_FORMATS_CSV_LAYOUT_H
#define KR_FORMATS_CSV_LAYOUT_H

#include "formats/columns.h"
#include "formats/csv_rows.h"

typedef struct {
    kr_csv_cursor first_row;
    size_t header_line; /* 0 if there is no header */
    size_t width;       /* the cells in a row, wanted or not */
    size_t *places;     /* each wanted column's cell; the caller provides the room */
} kr_csv_layout;

/* `row` is scratch. On failure the message gives the cause alone, and `row->start` the line. */
kr_status kr_csv_find_layout(const char *text, kr_columns columns, kr_csv_row *row,
                             kr_csv_layout *layout, kr_error *error);

#endif
