/* A question to the ledger: which races count, with what weights, and what an API must have. */
#ifndef KR_ANALYSIS_ADVISE_QUESTION_H
#define KR_ANALYSIS_ADVISE_QUESTION_H

#include "analysis/advise/ledger.h"
#include "analysis/advise/needs.h"

typedef struct {
    const kr_work *work;
    uint64_t interests; /* a bit for each that names it */
} kr_wanted;

typedef struct {
    const kr_ledger *ledger;
    const kr_api_facts *facts;
    const kr_wanted *wanted;
    size_t wanted_count;
    double weights[KR_MOST_INTERESTS];
    kr_topics topics;
    kr_mode mode;
    kr_topics vendors;    /* whose cards count; 0 is all */
    const kr_card *card;  /* the only one that counts, or NULL */
    const bool *problems; /* those that count, by number; NULL is all */
    bool is_quiet;        /* no race in doubt counts */
    bool forgives;        /* a failure bars no API */
} kr_question;

/* Fills in a question that has its ledger and facts. A word that names nothing in the runs is
 * KR_BAD_INPUT. */
kr_status kr_question_pose(const kr_runs *runs, const kr_needs *needs, kr_question *question,
                           kr_arena *arena, kr_error *error);

bool kr_contest_counts(const kr_question *question, const kr_work *work, const kr_contest *contest);

/* The APIs that took part, over the contests that count. */
typedef struct {
    kr_api_set raced;
    kr_api_set passed;
} kr_entrants;

kr_entrants kr_entrants_of(const kr_question *question, const kr_work *work);

/* The command that would measure what a word of --for names. */
const char *kr_command_to_measure(const char *word, kr_mode mode, kr_arena *arena);

#endif
