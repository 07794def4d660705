/* What the experiments on one pair of lanes measured, and the conclusions that follow from it. */
#ifndef KR_ANALYSIS_EVIDENCE_H
#define KR_ANALYSIS_EVIDENCE_H

#include "results/results.h"

/* Launches overlap the kernels before them, so their cost is a cause only from this share on. */
#define KR_MOSTLY_LAUNCHES (2.0 / 3)

/* The ways in which each lane of a pair runs, all in one race. Each of the first three keeps the
 * changes before it, and the next five each vary the last of those. */
typedef enum {
    KR_AS_ASKED,
    KR_EQUAL_MATH,
    KR_BEST_SHAPE,
    KR_EMPTIED,        /* the same launches and waits, of kernels that do nothing */
    KR_REPLAYED,       /* recorded ahead */
    KR_EMPTY_REPLAYED, /* both of those */
    KR_SWAPPED,        /* the other lane's PTX, with its shape and math */
    KR_UNSWAPPED,      /* its own code with those, which is the control for that */
    KR_FAST_MATH,      /* the slower lane alone, as asked but for its math */
    KR_STAGES
} kr_stage;

typedef struct {
    const kr_race_result *race;            /* the first, in which the gap showed */
    const kr_lane_result *first[KR_SIDES]; /* of that race */
    const char *titles[KR_SIDES];
    kr_timed timed;
    bool has_chain; /* of launches in a pass */

    /* NULL where a lane did not run in that way, or did not pass. */
    const kr_lane_result *lanes[KR_STAGES][KR_SIDES];
    const char *why_not[KR_STAGES]; /* for a stage that lacks a lane */

    const char *math_caveat; /* how the math still differs after its step, or NULL */

    const kr_tuning *tunings[KR_SIDES]; /* that found the best shapes */
    const char *shapes[KR_SIDES];       /* as words of a command; NULL where the first one stands */

    double build_seconds[KR_SIDES]; /* with empty caches; 0 is not measured */
    const char *why_no_builds;

    double roofs[KR_SIDES]; /* each lane's bytes in a second on `stream`; 0 is not measured */
    double roof_error;      /* the standard error of the logarithm of their ratio */
    const char *why_no_roofs;
} kr_evidence;

static inline bool kr_has_both(const kr_evidence *evidence, kr_stage stage)
{
    return evidence->lanes[stage][KR_SLOWER] && evidence->lanes[stage][KR_FASTER];
}

/* The last of the first three stages that both lanes passed. */
static inline kr_stage kr_settled_stage(const kr_evidence *evidence)
{
    return kr_has_both(evidence, KR_BEST_SHAPE)   ? KR_BEST_SHAPE
           : kr_has_both(evidence, KR_EQUAL_MATH) ? KR_EQUAL_MATH
                                                  : KR_AS_ASKED;
}

/* apportion.c. The time of one way over that of another, for the same work. */
kr_interval kr_ratio_between(const kr_evidence *evidence, const kr_lane_result *a,
                             const kr_lane_result *b);

/* apportion.c. What the shares of launches and of memory were judged by. */
bool kr_is_bound_by_launches(const kr_evidence *evidence);
bool kr_has_bare_kernels(const kr_evidence *evidence);
bool kr_has_clocks(const kr_evidence *evidence, kr_stage stage);
double kr_share_of_own_roof(const kr_evidence *evidence, size_t side);
bool kr_is_bound_by_memory(const kr_evidence *evidence);

/* whole_run.c. The findings on transfers and builds, from the first race. */
void kr_weigh_whole_run(const kr_evidence *evidence, kr_explanation *explanation);

/* details.c and advice.c. The words of an explanation that has a gap. */
void kr_write_details(const kr_evidence *evidence, kr_explanation *explanation, kr_arena *arena);
const char *kr_write_advice(const kr_evidence *evidence, const kr_explanation *explanation,
                            kr_arena *arena);

/* apportion.c. Fills in all but the explanation's lanes. */
void kr_conclude(const kr_evidence *evidence, kr_explanation *explanation, kr_arena *arena);

#endif
