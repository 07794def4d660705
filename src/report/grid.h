/* Text in aligned columns, and paragraphs. Whatever is put in comes out as plain text. */
#ifndef KR_REPORT_GRID_H
#define KR_REPORT_GRID_H

#include "report/plain_table.h"

typedef struct {
    const char *text;
    bool left; /* figures stand to the right */
    bool bold;
    size_t joined; /* further columns that it spans */
} kr_cell;

/* A zeroed one is empty. */
typedef struct {
    struct kr_grid_row *rows;
    size_t row_count;
    size_t column_count;
    kr_arena arena;
} kr_grid;

void kr_grid_start_row(kr_grid *grid);

/* Copies the cell to the end of the last row. */
void kr_grid_add(kr_grid *grid, kr_cell cell);

/* The same for words, which stand to the left, and for a figure. */
void kr_grid_add_words(kr_grid *grid, const char *words);
void kr_grid_add_figure(kr_grid *grid, const char *figure);

typedef struct {
    bool is_indented;
    bool has_bold_headings;
} kr_table_style;

/* Adds a row for each of the table's. */
void kr_grid_add_table(kr_grid *grid, const kr_plain_table *table, kr_table_style style);

/* Frees a grid that has nothing below its headings, and tells whether it did. */
bool kr_grid_drop_if_bare(kr_grid *grid);

/* Appends the grid and frees it. Bold shows only with `colour`. */
void kr_grid_finish(kr_grid *grid, bool colour, kr_text *text);

/* Appends one paragraph, made printable, with `indent` spaces before each of its lines. */
void kr_paragraph(kr_text *text, size_t indent, const char *format, ...) KR_PRINTF(3, 4);

/* Appends `start`, and then the words, made printable, from `column` on in lines that fit a page.
 */
void kr_wrap(kr_text *text, const char *start, size_t column, const char *words);

#endif
