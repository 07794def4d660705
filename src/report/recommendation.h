/* Advice in words, as plain paragraphs and tables for a terminal or a page to lay out. No text here
 * is escaped, and any of it may be hostile. */
#ifndef KR_REPORT_RECOMMENDATION_H
#define KR_REPORT_RECOMMENDATION_H

#include "analysis/advise/advise.h"
#include "report/plain_table.h"

typedef enum {
    KR_PASSAGE_PARAGRAPH,
    KR_PASSAGE_ITEM,    /* neighbours make a list */
    KR_PASSAGE_COMMAND, /* to be typed, and so not to be wrapped */
    KR_PASSAGE_TABLE,
} kr_passage_kind;

typedef struct {
    kr_passage_kind kind;
    const char *text; /* NULL for a table */
    kr_plain_table table;
} kr_passage;

/* In the order of reading. The last two hold all that is not measured. */
typedef enum {
    KR_SECTION_VERDICT,
    KR_SECTION_SPEED,
    KR_SECTION_CHANGES,
    KR_SECTION_CARDS,
    KR_SECTION_FACTS,
    KR_SECTION_SOURCES,
    KR_SECTION_COUNT,
} kr_section_id;

/* One with no passages is to be left out. */
typedef struct {
    const char *heading;
    kr_passage *passages;
    size_t passage_count;
} kr_section;

typedef struct {
    const char *headline; /* one sentence of our own words, which the verdict goes on from */
    kr_section sections[KR_SECTION_COUNT];
} kr_recommendation;

/* All of it lives in the arena. */
kr_recommendation kr_recommendation_of(const kr_advice *advice, kr_arena *arena);

/* For a terminal. The brief form is the verdict alone, to end the quick suite. */
void kr_report_recommendation(const kr_advice *advice, bool is_brief, bool colour, kr_text *text);

void kr_recommendation_to_json(const kr_advice *advice, kr_text *text);

#endif
