/* A table of plain text, for a terminal or a page to lay out. Any of its text may be hostile. */
#ifndef KR_REPORT_PLAIN_TABLE_H
#define KR_REPORT_PLAIN_TABLE_H

#include "base/words.h"

/* One with no cells is to be left out. */
typedef struct {
    kr_strings
        cells; /* row by row, the headings first; an interval follows its figure in brackets */
    size_t column_count;
    uint64_t word_columns; /* a bit for each that stands to the left, as figures do not */
} kr_plain_table;

/* Adds a copy of the text as the next cell. */
static inline void kr_plain_table_add(kr_plain_table *table, const char *text, kr_arena *arena)
{
    kr_strings_add(&table->cells, kr_arena_copy(arena, text, strlen(text)), arena);
}

#endif
