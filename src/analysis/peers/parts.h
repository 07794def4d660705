/* The steps of holding peers against each other. For this folder's files. */
#ifndef KR_ANALYSIS_PEERS_PARTS_H
#define KR_ANALYSIS_PEERS_PARTS_H

#include "analysis/peers/peers.h"
#include "base/groups.h"
#include "base/words.h"

/* One lane of one race. */
typedef struct {
    kr_peer *peer;
    const kr_race_result *race;
    const kr_lane_result *lane;
} kr_attempt;

/* The attempts of one group at one problem, on one API. */
typedef struct {
    kr_peer_group *group;
    const char *problem; /* "gemm n=4096" */
    const char *title;   /* "CUDA in gemm n=4096" */
    kr_attempt *attempts;
    size_t count;
} kr_field_of_peers;

typedef struct {
    const kr_runs *runs;
    kr_peers *peers;
    kr_peer *members; /* of all the groups, in one array */
    size_t member_count;
    kr_field_of_peers *fields;
    size_t field_count;
    kr_arena *arena;
} kr_review;

/* groups.c: makes the groups and the fields. */
void kr_review_gather(kr_review *review);

/* speed.c: gives the ratios and the usual figures, and flags the slow. */
void kr_review_speeds(kr_review *review);

/* faults.c: flags the lanes that failed, or could not run where others did. */
void kr_review_lanes(kr_review *review);

/* equipment.c: flags missing devices and APIs, and drivers that crashed. */
void kr_review_equipment(kr_review *review);

/* equipment.c: one that works if there is one, else one that has a problem, or NULL. */
const kr_adapter *kr_best_adapter(const kr_device *device, size_t api);

/* remarks.c */
void kr_review_remarks(kr_review *review);

/* peers.c. `peer` is NULL for a flag on the host. */
void kr_review_flag(kr_review *review, kr_flag_kind kind, const char *host, kr_peer *peer,
                    const char *format, ...) KR_PRINTF(5, 6);
void kr_review_doubt(kr_review *review, const char *sentence);

/* Whether `count` is more than half of all but one of `all`. */
static inline bool kr_are_most_others(size_t count, size_t all)
{
    return 2 * count + 1 > all;
}

#endif
