#include "report/pages/document.h"

static size_t take_number(kr_page *page, kr_block_kind kind, bool has_title)
{
    switch (kind) {
    case KR_BLOCK_HEADING:
        return ++page->heading_count;
    case KR_BLOCK_CHART:
    case KR_BLOCK_PICTURE:
        return ++page->figure_count;
    case KR_BLOCK_TABLE:
        return has_title ? ++page->table_count : 0;
    default:
        return 0;
    }
}

kr_block *kr_page_add(kr_page *page, kr_block_kind kind, const char *title, const char *format, ...)
{
    kr_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    kr_text_format_list(&text, format, arguments);
    va_end(arguments);
    page->blocks = kr_arena_grow(page->arena, page->blocks, page->block_count, sizeof(kr_block));
    kr_block *block = &page->blocks[page->block_count++];
    *block = (kr_block){.kind = kind,
                        .number = take_number(page, kind, title != NULL),
                        .title = kr_plain_line(title, page->arena),
                        .text = kr_plain_line(kr_text_string(&text), page->arena)};
    kr_text_free(&text);
    return block;
}

void kr_page_add_cell(kr_page *page, kr_page_table *table, kr_page_cell cell)
{
    table->cells = kr_arena_grow(page->arena, table->cells, table->cell_count, sizeof cell);
    table->cells[table->cell_count++] =
        (kr_page_cell){kr_plain_line(cell.text, page->arena),
                       kr_plain_line(cell.detail, page->arena), cell.is_strong};
}

static void add_figure(kr_page *page, kr_page_table *table, const char *words)
{
    const char *interval = table->cell_count % table->column_count > 0 ? strstr(words, " (") : NULL;
    kr_page_add_cell(
        page, table,
        (kr_page_cell){interval ? kr_arena_copy(page->arena, words, (size_t)(interval - words))
                                : words,
                       .detail = interval ? interval + 1 : NULL});
}

kr_page_table kr_page_table_of(kr_page *page, const kr_plain_table *plain)
{
    kr_page_table table = {.column_count = plain->column_count,
                           .word_columns = plain->word_columns};
    for (size_t i = 0; i < plain->cells.count; i++) {
        add_figure(page, &table, plain->cells.items[i]);
    }
    return table;
}

bool kr_column_has_words(const kr_page_table *table, size_t column)
{
    return column == 0 || (column < 64 && table->word_columns >> column & 1);
}

kr_label kr_block_label(const kr_block *block)
{
    kr_label label = {""};
    if (block->number > 0 && block->kind != KR_BLOCK_HEADING) {
        kr_format(label.text, sizeof label.text, "%s %zu.",
                  block->kind == KR_BLOCK_TABLE ? "Table" : "Figure", block->number);
    }
    return label;
}

bool kr_block_has_neighbour(const kr_page *page, size_t index, int step)
{
    size_t other = step < 0 ? index - 1 : index + 1;
    return other < page->block_count && page->blocks[other].kind == page->blocks[index].kind;
}
