/* What `kernelrace-mpi scale` found. */
#include "report/scaling.h"

#include "report/pages/sections.h"

static void tell_table(const kr_scaling_table *titled, const char *subject, kr_page *page)
{
    if (titled->plain.cells.count > 0) {
        const kr_page_table table = kr_page_table_of(page, &titled->plain);
        const char *title = kr_arena_format(page->arena, "%s of %s", titled->title, subject);
        kr_page_add(page, KR_BLOCK_TABLE, title, "%s", titled->caption)->table = table;
    }
}

static void tell_notes(const kr_strings *notes, kr_page *page)
{
    for (size_t i = 0; i < notes->count; i++) {
        kr_page_add(page, KR_BLOCK_NOTE, NULL, "%s", notes->items[i]);
    }
}

static void tell_scaling(const kr_scaling *scaling, const kr_charts *charts, kr_page *page)
{
    kr_scaling_words words = kr_scaling_words_of(scaling, page->arena);
    kr_page_add(page, KR_BLOCK_SUBHEADING, NULL, "%s", words.title);
    kr_page_add(page, KR_BLOCK_PARAGRAPH, NULL, "%s", words.setting);
    for (const kr_chart *chart = charts->items; chart < charts->items + charts->count; chart++) {
        if (chart->scaling == scaling) {
            kr_page_add(page, KR_BLOCK_CHART, chart->title, "%s", chart->caption)->chart = chart;
        }
    }
    for (kr_scaling_kind kind = 0; kind < KR_SCALING_KINDS; kind++) {
        tell_table(&words.curves[kind], words.title, page);
    }
    tell_table(&words.costs, words.title, page);
    tell_notes(&words.notes, page);
    for (size_t i = 0; i < words.doubts.count; i++) {
        words.projection.caption =
            kr_arena_format(page->arena, "%s %s", words.projection.caption, words.doubts.items[i]);
    }
    tell_table(&words.projection, words.title, page);
    tell_notes(&words.model, page);
}

void kr_tell_scalings(const kr_runs *runs, const kr_charts *charts, kr_page *page)
{
    for (const kr_results *run = runs->items; run < runs->items + runs->count; run++) {
        for (size_t i = 0; i < run->scaling_count; i++) {
            tell_scaling(&run->scalings[i], charts, page);
        }
    }
}

void kr_tell_scaling_verdicts(const kr_runs *runs, bool leads, kr_page *page)
{
    for (const kr_results *run = runs->items; run < runs->items + runs->count; run++) {
        for (size_t i = 0; i < run->scaling_count; i++) {
            const kr_scaling_words words = kr_scaling_words_of(&run->scalings[i], page->arena);
            kr_page_add(page, leads ? KR_BLOCK_LEAD : KR_BLOCK_PARAGRAPH, NULL, "%s",
                        words.headline);
            leads = false;
            for (size_t j = 0; j < words.warnings.count; j++) {
                kr_page_add(page, KR_BLOCK_WARNING, "Doubtful", "In %s: %s.", words.title,
                            words.warnings.items[j]);
            }
        }
    }
}
