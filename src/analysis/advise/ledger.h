/* What was timed on GPUs in all the runs, sorted by workload, problem, mode and card. A card is a
 * model of GPU, known by its name. It all lives in one arena, and points into the runs. */
#ifndef KR_ANALYSIS_ADVISE_LEDGER_H
#define KR_ANALYSIS_ADVISE_LEDGER_H

#include "analysis/advise/facts.h"
#include "results/results.h"

enum {
    KR_MOST_CARDS = 1024,
    KR_MODE_COUNT = KR_MODE_TUNED + 1
};

typedef struct {
    const char *name;
    kr_topics vendor; /* 0 where it is none of ours */
    kr_api_set lacks_double;
    kr_api_set has_double;
} kr_card;

/* One race on one device. */
typedef struct {
    const kr_race_result *race;
    const char *problem; /* all that makes it this problem, as a key */
    const kr_results *results;
    size_t run; /* the number of those */
    size_t card;
    size_t order;      /* in the files */
    const char *doubt; /* why its figures are in doubt, or NULL */

    /* That stands for each API, or NULL: of several drivers, the fastest that passed. */
    const kr_lane_result *lanes[KR_MAX_APIS];
    kr_api_set several_drivers;
} kr_bout;

/* The bouts of one problem on one card in one mode, which are repeats of each other. */
typedef struct {
    const kr_bout *bouts;
    size_t bout_count;
    size_t problem; /* its number in the ledger, the same on every card and in every mode */
    kr_api_set raced;
    kr_api_set passed;
    kr_api_set failed;  /* it was wrong, or it never passed and another did */
    kr_api_set lacking; /* of those: it has no such overhead, as of a replay, and is blameless */
    kr_api_set quietly; /* passed in a bout that is not in doubt */
} kr_contest;

/* A workload or a job. Its contests are in the order of their cards. */
typedef struct {
    const char *name;
    kr_domain domain;
    const kr_contest *contests;
    size_t contest_count;
    bool has_double[KR_MODE_COUNT];
} kr_work;

typedef struct {
    kr_card *cards;
    size_t card_count;
    kr_work *works; /* by domain, and then by name */
    size_t work_count;
    size_t problem_count;
    size_t run_count;
} kr_ledger;

/* More than KR_MOST_CARDS is KR_BAD_INPUT. */
kr_status kr_ledger_make(const kr_runs *runs, kr_ledger *ledger, kr_arena *arena, kr_error *error);

/* The API's lane if it passed and has a time; else NULL. */
const kr_lane_result *kr_bout_passer(const kr_bout *bout, size_t api);

#endif
