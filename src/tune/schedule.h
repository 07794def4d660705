/* How a lane's budget is shared between its trials and its finals. */
#ifndef KR_TUNE_SCHEDULE_H
#define KR_TUNE_SCHEDULE_H

#include "base/common.h"

/* What a race of trials took. */
typedef struct {
    double opening_seconds; /* of each worker */
    double build_seconds;   /* of all its candidates, side by side */
    double each_seconds;    /* of one, after that */
    double again_seconds;   /* the same, less the compiling that a driver does at a first launch */
    double pass_seconds;    /* of its quickest candidate, or 0 */
} kr_outlay;

typedef struct {
    double budget_seconds;
    double spent_seconds;
    size_t width;          /* of a whole batch */
    kr_outlay usual;       /* the default's trial */
    kr_outlay batch;       /* the latest, or that */
    kr_outlay earlier;     /* the one before */
    size_t batch_count;    /* so far */
    size_t rival_count;    /* the finalists beside the default */
    size_t building_races; /* of the two, those that may have to compile */
    bool is_in_turn;       /* only one finalist can be open at a time */
} kr_schedule;

/* The budgets for sampling in the finals' two races. */
double kr_play_off_seconds(double budget_seconds);
double kr_challenge_seconds(double budget_seconds);

/* How many candidates the next batch has time for, so that the finals end within the budget. */
size_t kr_affordable_trials(const kr_schedule *schedule);

#endif
