/* A document as a list of blocks, which HTML, Markdown and LaTeX each lay out. Whatever text is put
 * in is copied as one line of printable UTF-8; escaping it is left to those three. */
#ifndef KR_REPORT_PAGES_DOCUMENT_H
#define KR_REPORT_PAGES_DOCUMENT_H

#include "report/charts/charts.h"
#include "report/markup.h"
#include "report/plain_table.h"

typedef struct {
    const char *text;
    const char *detail; /* a lesser line under it; may be NULL on the way in, and is then "" */
    bool is_strong;
} kr_page_cell;

/* The first row and the first column hold headings. */
typedef struct {
    kr_page_cell *cells; /* row by row */
    size_t cell_count;
    size_t column_count;
    uint64_t word_columns; /* a bit for each that stands to the left, as figures do not */
} kr_page_table;

typedef enum {
    KR_BLOCK_HEADING,
    KR_BLOCK_SUBHEADING,
    KR_BLOCK_LEAD, /* the sentence that matters most */
    KR_BLOCK_PARAGRAPH,
    KR_BLOCK_ITEM, /* neighbours of these four kinds make a group */
    KR_BLOCK_NOTE, /* an item in small print */
    KR_BLOCK_WARNING,
    KR_BLOCK_PICTURE,
    KR_BLOCK_CODE,
    KR_BLOCK_TABLE,
    KR_BLOCK_CHART,
} kr_block_kind;

typedef struct {
    kr_block_kind kind;
    size_t number;     /* of a heading, a figure, or a table that has a title; else 0 */
    const char *title; /* words that open it in bold, or "" */
    const char *text;  /* of a figure or a table, its caption */
    kr_page_table table;
    const kr_chart *chart;
    const kr_thumbnail *picture;
} kr_block;

/* It starts zeroed, but for the arena that all of it lives in. */
typedef struct {
    kr_arena *arena;
    const char *title;
    const char *byline;
    kr_block *blocks;
    size_t block_count;
    size_t heading_count;
    size_t figure_count;
    size_t table_count;
} kr_page;

/* The block is valid until the next is added. `title` may be NULL. */
kr_block *kr_page_add(kr_page *page, kr_block_kind kind, const char *title, const char *format, ...)
    KR_PRINTF(4, 5);

void kr_page_add_cell(kr_page *page, kr_page_table *table, kr_page_cell cell);

/* Any interval in brackets after a figure becomes its detail. */
kr_page_table kr_page_table_of(kr_page *page, const kr_plain_table *plain);

bool kr_column_has_words(const kr_page_table *table, size_t column);

/* "Figure 3." or "Table 2."; "" for any other block. */
kr_label kr_block_label(const kr_block *block);

/* Whether the block at `index` + `step`, which is 1 or -1, is of the same kind. */
bool kr_block_has_neighbour(const kr_page *page, size_t index, int step);

/* html.c. One page that needs nothing else. */
void kr_page_to_html(const kr_page *page, kr_text *text);

/* markdown.c. A figure is a link to `prefix`, its kr_figure_name and ".svg". */
void kr_page_to_markdown(const kr_page *page, const char *prefix, kr_text *text);
const char *kr_figure_name(const kr_block *block, kr_arena *arena);

/* plain.c. For a terminal, and so with no figures. */
void kr_page_to_plain(const kr_page *page, bool colour, kr_text *text);

/* latex.c. The tables alone. */
void kr_page_to_latex(const kr_page *page, kr_text *text);

#endif
