/* A scaling in words and tables, which the terminal and the page each lay out. All of it lives in
 * the arena, and any of its text may be hostile. */
#ifndef KR_REPORT_SCALING_H
#define KR_REPORT_SCALING_H

#include "report/plain_table.h"
#include "results/scaling.h"

typedef struct {
    const char *title;
    const char *caption;
    kr_plain_table plain;
} kr_scaling_table;

typedef struct {
    const char *title;    /* "nbody n=4096 on OpenMP" */
    const char *setting;  /* the ranks, their devices and the mode */
    const char *headline; /* how well it scaled */
    kr_strings warnings;  /* with the points that have no figure */
    kr_scaling_table curves[KR_SCALING_KINDS];
    kr_scaling_table costs; /* of each point, in time and memory */
    kr_strings notes;       /* how to read those */
    kr_scaling_table projection;
    kr_strings doubts; /* that must stand beside it */
    kr_strings model;  /* its formula, its inputs and its error */
    bool fits_badly;
} kr_scaling_words;

/* scaling_words.c */
const char *kr_scaling_title(const kr_scaling *scaling, kr_arena *arena);
kr_scaling_words kr_scaling_words_of(const kr_scaling *scaling, kr_arena *arena);

/* scaling_tables.c */
kr_scaling_table kr_curve_table(const kr_scaling *scaling, const kr_curve *curve,
                                kr_scaling_kind kind, kr_arena *arena);
kr_scaling_table kr_cost_table(const kr_curve curves[KR_SCALING_KINDS], kr_arena *arena);
kr_scaling_table kr_projection_table(const kr_curve curves[KR_SCALING_KINDS], kr_arena *arena);
kr_label kr_label_efficiency(kr_interval efficiency); /* 94% (92 to 96) */

/* scaling.c. Appends every scaling of the results, for a terminal. */
void kr_report_scalings(const kr_results *results, bool colour, kr_text *text);

#endif
