/* A split in words and plain tables, for the terminal and for a page. All of it lives in the arena,
 * and may be hostile text. */
#ifndef KR_REPORT_SPLIT_H
#define KR_REPORT_SPLIT_H

#include "report/plain_table.h"
#include "results/split.h"

#define KR_SPLIT_CAPTION                                                                           \
    "Times are of one pass, with its transfers from and to the host's memory. * marks what short " \
    "measurements predicted to be quickest."

typedef struct {
    const char *title;
    kr_plain_table lanes; /* their devices, and their costs as they were predicted */
    kr_plain_table deals;
    kr_plain_table sweep; /* with no rows unless there was one */
    const char *verdict;
    kr_strings remarks; /* what follows the verdict, a paragraph each */
} kr_split_words;

kr_split_words kr_split_words_of(const kr_split_result *split, kr_arena *arena);

/* split_verdict.c. Sets the verdict and the remarks. */
void kr_word_split_verdict(const kr_split_result *split, kr_split_words *words, kr_arena *arena);

/* The workload, with its sizes and whatever else the user gave: "gemm m=4096 n=4096 k=4096". */
const char *kr_split_name(const kr_split_result *split, kr_arena *arena);

/* The deals that are not resident, by the swept lane's share. The list ends in NULL. */
const kr_deal **kr_swept_deals(const kr_split_result *split, kr_arena *arena);

/* Appends the conditions, and the notes and failures of the lanes, a line each. */
void kr_report_split_remarks(const kr_split_result *split, kr_text *text);

/* Appends all the splits, for a terminal. */
void kr_report_splits(const kr_results *results, bool colour, kr_text *text);

#endif
