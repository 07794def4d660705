#include "report/grid.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "report/markup.h"

enum {
    GAP = 2
};

struct kr_grid_row {
    kr_cell *cells;
    size_t cell_count;
    size_t column_count;
};

void kr_grid_start_row(kr_grid *grid)
{
    grid->rows = kr_arena_grow(&grid->arena, grid->rows, grid->row_count, sizeof *grid->rows);
    grid->rows[grid->row_count++] = (struct kr_grid_row){0};
}

void kr_grid_add(kr_grid *grid, kr_cell cell)
{
    cell.text = kr_plain_line(cell.text, &grid->arena);
    struct kr_grid_row *row = &grid->rows[grid->row_count - 1];
    row->cells = kr_arena_grow(&grid->arena, row->cells, row->cell_count, sizeof cell);
    row->cells[row->cell_count++] = cell;
    row->column_count += 1 + cell.joined;
    grid->column_count = kr_max(grid->column_count, row->column_count);
}

void kr_grid_add_words(kr_grid *grid, const char *words)
{
    kr_grid_add(grid, (kr_cell){.text = words, .left = true});
}

void kr_grid_add_figure(kr_grid *grid, const char *figure)
{
    kr_grid_add(grid, (kr_cell){.text = figure});
}

void kr_grid_add_table(kr_grid *grid, const kr_plain_table *table, kr_table_style style)
{
    for (size_t first = 0; first < table->cells.count; first += table->column_count) {
        kr_grid_start_row(grid);
        if (style.is_indented) {
            kr_grid_add_words(grid, "");
        }
        uint64_t word_columns = table->word_columns;
        for (size_t i = first; i < first + table->column_count; i++, word_columns >>= 1) {
            kr_grid_add(grid, (kr_cell){.text = table->cells.items[i],
                                        .left = word_columns & 1,
                                        .bold = style.has_bold_headings && first == 0});
        }
    }
}

static void release(kr_grid *grid)
{
    kr_arena_free(&grid->arena);
    *grid = (kr_grid){0};
}

bool kr_grid_drop_if_bare(kr_grid *grid)
{
    bool is_bare = grid->row_count < 2;
    if (is_bare) {
        release(grid);
    }
    return is_bare;
}

static size_t count_characters(const char *text)
{
    size_t count = 0;
    for (; *text; text += kr_utf8_length(text)) {
        count++;
    }
    return count;
}

static size_t room_for(const kr_cell *cell, const size_t *widths)
{
    size_t room = cell->joined * GAP;
    for (size_t i = 0; i <= cell->joined; i++) {
        room += widths[i];
    }
    return room;
}

/* A cell that does not fit widens the first of its columns. */
static void widen(const kr_grid *grid, bool spanning, size_t *widths)
{
    for (const struct kr_grid_row *row = grid->rows; row < grid->rows + grid->row_count; row++) {
        size_t column = 0;
        for (const kr_cell *cell = row->cells; cell < row->cells + row->cell_count; cell++) {
            size_t room = room_for(cell, &widths[column]);
            if ((cell->joined > 0) == spanning) {
                widths[column] += kr_max(count_characters(cell->text), room) - room;
            }
            column += 1 + cell->joined;
        }
    }
}

void kr_grid_finish(kr_grid *grid, bool colour, kr_text *text)
{
    size_t *widths = kr_arena_allocate(&grid->arena, grid->column_count, sizeof *widths);
    widen(grid, false, widths);
    widen(grid, true, widths);
    for (const struct kr_grid_row *row = grid->rows; row < grid->rows + grid->row_count; row++) {
        size_t column = 0;
        size_t owed = 0; /* spaces are written only when something follows them */
        for (const kr_cell *cell = row->cells; cell < row->cells + row->cell_count; cell++) {
            size_t spare = room_for(cell, &widths[column]) - count_characters(cell->text);
            owed += cell->left ? 0 : spare;
            if (cell->text[0]) {
                kr_text_repeat(text, ' ', owed);
                kr_text_format(text, colour && cell->bold ? "\033[1m%s\033[0m" : "%s", cell->text);
                owed = 0;
            }
            owed += GAP + (cell->left ? spare : 0);
            column += 1 + cell->joined;
        }
        kr_text_append(text, "\n");
    }
    release(grid);
}

void kr_paragraph(kr_text *text, size_t indent, const char *format, ...)
{
    char paragraph[2 * KR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(paragraph, sizeof paragraph, format, arguments);
    va_end(arguments);
    char *rest;
    for (char *line = strtok_r(paragraph, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        kr_text_repeat(text, ' ', line == paragraph ? indent : indent + GAP);
        kr_text_append_printable(text, line);
        kr_text_append(text, "\n");
    }
}

void kr_wrap(kr_text *text, const char *start, size_t column, const char *words)
{
    const size_t page_columns = 110;
    kr_text plain = {0};
    kr_text_append_printable(&plain, words);
    kr_text_append(&plain, " "); /* so that there is a string to cut up */
    kr_text_append(text, start);
    size_t at = count_characters(start);
    char *rest;
    for (char *word = strtok_r(plain.data, " \n", &rest); word;
         word = strtok_r(NULL, " \n", &rest)) {
        if (at > column && at + 1 + count_characters(word) > page_columns) {
            kr_text_append(text, "\n");
            at = 0;
        }
        size_t spaces = at < column ? column - at : at > 0;
        kr_text_repeat(text, ' ', spaces);
        kr_text_append(text, word);
        at += spaces + count_characters(word);
    }
    kr_text_append(text, "\n");
    kr_text_free(&plain);
}
