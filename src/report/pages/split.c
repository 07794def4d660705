/* What `split` found. */
#include "report/split.h"

#include "report/pages/sections.h"

static void tell_table(const kr_plain_table *plain, const char *title, const char *caption,
                       kr_page *page)
{
    if (plain->cells.count > 0) {
        const kr_page_table table = kr_page_table_of(page, plain);
        kr_page_add(page, KR_BLOCK_TABLE, title, "%s", caption)->table = table;
    }
}

static void tell_split(const kr_split_result *split, const kr_charts *charts, kr_page *page)
{
    kr_arena *arena = page->arena;
    const kr_split_words words = kr_split_words_of(split, arena);
    kr_page_add(page, KR_BLOCK_SUBHEADING, NULL, "%s", words.title);
    tell_table(&words.deals, kr_arena_format(arena, "The split of %s", words.title),
               KR_SPLIT_CAPTION " Each was checked before and after timing, and they took shuffled "
                                "turns. Intervals are 95%.",
               page);
    tell_table(&words.lanes, kr_arena_format(arena, "The lanes that shared %s", words.title),
               "What short measurements gave for each lane's costs, transfers included, and their "
               "multiple while the other lanes work too.",
               page);
    for (const kr_chart *chart = charts->items; chart < charts->items + charts->count; chart++) {
        if (chart->split == split) {
            kr_page_add(page, KR_BLOCK_CHART, chart->title, "%s", chart->caption)->chart = chart;
        }
    }
    tell_table(&words.sweep, kr_arena_format(arena, "The sweep of %s", words.title),
               KR_SPLIT_CAPTION, page);
    kr_text lines = {0};
    kr_report_split_remarks(split, &lines);
    kr_tell_lines(&lines, KR_BLOCK_NOTE, KR_BLOCK_NOTE, page);
}

void kr_tell_splits(const kr_runs *runs, const kr_charts *charts, kr_page *page)
{
    for (const kr_results *run = runs->items; run < runs->items + runs->count; run++) {
        for (size_t i = 0; i < run->split_count; i++) {
            tell_split(&run->splits[i], charts, page);
        }
    }
}

static void tell_verdict(const kr_split_result *split, kr_block_kind kind, kr_page *page)
{
    const kr_split_words words = kr_split_words_of(split, page->arena);
    const kr_race_result *race = &split->race;
    kr_page_add(page, kind, NULL, "Splitting %s. %s", words.title, words.verdict);
    for (size_t i = 0; i < words.remarks.count; i++) {
        kr_page_add(page, KR_BLOCK_ITEM, NULL, "%s", words.remarks.items[i]);
    }
    kr_text lines = {0};
    kr_report_remarks(&(kr_series){.races = race, .race_count = 1}, false, &lines);
    kr_tell_lines(&lines, KR_BLOCK_WARNING, KR_BLOCK_WARNING, page);
}

void kr_tell_split_verdicts(const kr_runs *runs, bool leads, kr_page *page)
{
    for (const kr_results *run = runs->items; run < runs->items + runs->count; run++) {
        for (size_t i = 0; i < run->split_count; i++) {
            tell_verdict(&run->splits[i], leads ? KR_BLOCK_LEAD : KR_BLOCK_PARAGRAPH, page);
            leads = false;
        }
    }
}
