/* The sections of a recommendation, and what they are written with. */
#ifndef KR_REPORT_RECOMMENDATION_PARTS_H
#define KR_REPORT_RECOMMENDATION_PARTS_H

#include "report/recommendation.h"

/* Every string that these functions give lives in the arena. */
typedef struct {
    const kr_advice *advice;
    kr_section *section;
    kr_arena *arena;
} kr_writer;

/* recommendation_words.c */
void kr_say(kr_writer *writer, kr_passage_kind kind, const char *format, ...) KR_PRINTF(3, 4);
void kr_add_table(kr_writer *writer, kr_plain_table table);

/* "a, b and c", or "a, b and 90 more". */
const char *kr_listed(kr_writer *writer, kr_strings phrases, const char *conjunction);
const char *kr_listed_topics(kr_writer *writer, kr_topics topics, const char *conjunction);
const char *kr_listed_apis(kr_writer *writer, const kr_decision *decision, kr_api_state state);

const char *kr_listed_titles(kr_writer *writer, kr_api_set apis);

/* "1.25 (1.23 to 1.27)", rounded outwards; or the ratio alone if `low` is 0. */
const char *kr_ratio_within(kr_writer *writer, double ratio, double low, double high);

/* What follows an API's name: "takes 4% longer than CUDA (95% interval 3 to 5%)". */
const char *kr_time_against(kr_writer *writer, const kr_mean_ratio *time, const char *other);

/* "in matched mode", with what that means. */
const char *kr_mode_phrase(kr_mode mode);

/* The subjects of the caveats of one kind and API. `first` gets the first of those, or NULL. */
kr_strings kr_caveat_subjects(kr_writer *writer, kr_caveat_kind kind, size_t api,
                              const kr_caveat **first);

/* Each adds its passages to the writer's section. */
const char *kr_write_headline(kr_writer *writer);
void kr_write_verdict(kr_writer *writer);
void kr_write_speed(kr_writer *writer);
void kr_write_changes(kr_writer *writer);
void kr_write_cards(kr_writer *writer);
void kr_write_best_cards(kr_writer *writer);
void kr_write_facts(kr_writer *writer);
void kr_write_sources(kr_writer *writer);

#endif
