#include "report/scaling.h"

#include "report/grid.h"

static void add_table(const kr_scaling_table *table, bool colour, kr_text *text)
{
    if (table->plain.cells.count == 0) {
        return;
    }
    kr_text_append(text, "\n");
    kr_paragraph(text, 0, "%s. %s", table->title, table->caption);
    kr_grid grid = {0};
    kr_grid_add_table(&grid, &table->plain, (kr_table_style){.has_bold_headings = true});
    kr_grid_finish(&grid, colour, text);
}

static void add_strings(const kr_strings *strings, const char *start, kr_text *text)
{
    kr_text_append(text, strings->count > 0 ? "\n" : "");
    for (size_t i = 0; i < strings->count; i++) {
        kr_wrap(text, start, strlen(start) + 1, strings->items[i]);
    }
}

static void add_scaling(const kr_scaling *scaling, bool colour, kr_text *text)
{
    kr_arena arena = {0};
    const kr_scaling_words words = kr_scaling_words_of(scaling, &arena);
    kr_paragraph(text, 0, "%s", words.title);
    kr_wrap(text, "", 0, words.setting);
    for (kr_scaling_kind kind = 0; kind < KR_SCALING_KINDS; kind++) {
        add_table(&words.curves[kind], colour, text);
    }
    add_table(&words.costs, colour, text);
    add_strings(&words.notes, "-", text);
    add_table(&words.projection, colour, text);
    for (size_t i = 0; i < words.doubts.count; i++) {
        kr_text_append(text, "\n");
        kr_wrap(text, "", 0, words.doubts.items[i]);
    }
    add_strings(&words.model, "-", text);
    add_strings(&words.warnings, "Warning:", text);
    kr_text_append(text, "\n");
    kr_wrap(text, "", 0, words.headline);
    kr_arena_free(&arena);
}

void kr_report_scalings(const kr_results *results, bool colour, kr_text *text)
{
    for (size_t i = 0; i < results->scaling_count; i++) {
        kr_text_append(text, text->length > 0 ? "\n\n" : "");
        add_scaling(&results->scalings[i], colour, text);
    }
}
