/* A race: one problem, in one mode, on several lanes. docs/method.md gives the rules.
 *
 * What goes wrong in a lane is that lane's result and not an error. */
#ifndef KR_RACE_RACE_H
#define KR_RACE_RACE_H

#include "race/lanes.h"
#include "workloads/workload.h"

/* Lanes, with their workers and the memory that they share. */
typedef struct kr_crew kr_crew;

typedef struct {
    const char *name;
    const char *path;
} kr_save;

/* What a race gives up in order to end sooner. */
typedef enum {
    KR_PACE_FULL,

    /* Workers stay from race to race, and large buffers from block to block. Lanes build and upload
     * side by side, so those times are not reported. */
    KR_PACE_QUICK,

    /* The same with one block and one check, which give a speed and no interval. */
    KR_PACE_GLANCE,

    /* A glance with short samples, at candidates that may fail in any way. */
    KR_PACE_TRIAL,
} kr_pace;

/* How one lane runs. Its problem is the race's, or a candidate of that, or any other settled one.
 */
typedef struct {
    kr_problem *problem;
    kr_manner manner;
    const kr_loan *loans; /* one for each kernel of its plan, or NULL */
} kr_recipe;

static inline bool kr_recipe_same(const kr_recipe *a, const kr_recipe *b)
{
    return a->problem == b->problem && kr_manner_same(&a->manner, &b->manner) &&
           a->loans == b->loans;
}

typedef struct {
    kr_pace pace;
    kr_mode mode;
    bool math_chosen; /* else the workload's own */
    kr_math math;
    double
        budget_seconds; /* for sampling; 0 only checks, and keeps the workers for the next race */
    double timeout_seconds; /* for one build or batch */
    const kr_save *saves;
    size_t save_count;

    /* With recipes, only that many of the crew's lanes race. NULL gives them all the usual one. */
    const kr_recipe *recipes;
    size_t recipe_count;

    /* The quickest pass of the earlier trials, or 0. One far behind it is timed only briefly. */
    double leading_seconds;

    bool is_in_turn;   /* lanes are open one at a time, even where there seems to be room */
    bool reads_timers; /* in every block, even where that costs a long pass */
    bool measures_energy;
    bool inspects;    /* the lanes' kernels, and runs nothing */
    bool builds_cold; /* one lane at a time, with empty caches; for a fresh crew at the full pace */

    /* Called between steps, never while a lane is timed. May be NULL. */
    void (*progress)(void *watcher, double fraction, const char *doing);
    void *watcher;
} kr_race_options;

/* The manner that the mode and the options give every lane. */
kr_manner kr_usual_manner(const kr_problem *problem, const kr_race_options *options);

static inline size_t kr_race_lane_count(const kr_lanes *lanes, const kr_race_options *options)
{
    return options->recipes ? options->recipe_count : lanes->count;
}

/* Fixes what the problem is planned for, unless an earlier race has. */
void kr_problem_settle(kr_problem *problem, const kr_lanes *lanes);

/* Gives a settled problem's plan, validated. */
kr_status kr_problem_plan(kr_problem *problem, kr_plan *plan, kr_error *error);

kr_status kr_crew_create(const kr_lanes *lanes, kr_crew **crew, kr_error *error);

/* For a new crew that will build the same kernels again, and whose builds' times are not compared
 * between APIs. What one worker has compiled, the others then need not. */
void kr_crew_keep_builds(kr_crew *crew);

/* How long a crew has waited for its workers to do these things, in all its races so far. */
typedef struct {
    double opening_seconds;
    double building_seconds;
} kr_crew_waits;

kr_crew_waits kr_crew_waited(const kr_crew *crew);

/* Ends every worker. Accepts NULL. */
void kr_crew_free(kr_crew *crew);

/* Plans a copy of the problem, so that bad input shows before the first race of many, and tells
 * what a library could do in its place. */
kr_status kr_race_foresee(const kr_lanes *lanes, const kr_problem *problem,
                          kr_routine_kind *routine, kr_error *error);

/* Adds the race to the results, unless it could not be planned or was interrupted. A failure or an
 * interruption while saving is reported too, with the race kept. */
kr_status kr_race_run(kr_crew *crew, kr_problem *problem, const kr_race_options *options,
                      kr_results *results, kr_error *error);

/* The same for a trial or an experiment: the problem keeps none of the notes and warnings. */
kr_status kr_race_run_aside(kr_crew *crew, kr_problem *problem, const kr_race_options *options,
                            kr_results *results, kr_error *error);

/* kr_race_run with a crew of its own. */
kr_status kr_race_run_alone(const kr_lanes *lanes, kr_problem *problem,
                            const kr_race_options *options, kr_results *results, kr_error *error);

/* What a check makes of a lane. One that we could not make is an error, and blames no API. */
kr_lane_status kr_status_after(const kr_check *check);

#endif
