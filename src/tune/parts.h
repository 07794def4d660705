/* What the tuner's files share. */
#ifndef KR_TUNE_PARTS_H
#define KR_TUNE_PARTS_H

#include "tune/schedule.h"
#include "tune/tuner.h"

enum {
    KR_MOST_AT_ONCE = 16, /* candidates */
    KR_SMALL_SPACE = 64,  /* points, all of which are tried */
};

/* A lane that has been tuned. */
typedef struct {
    kr_lane lane;
    kr_manner usual;
    kr_recipe recipe;
    const kr_tuning *tuning;
} kr_tuned_lane;

struct kr_tuner {
    kr_problem *problem;
    const kr_race_options *options;
    const kr_tune_options *tune;
    kr_plan plan;      /* the default's */
    const char *shape; /* likewise; see kr_tried */
    kr_space space;
    uint64_t point_count; /* as kr_space_count gives it */
    kr_tuned_lane *lanes;
    size_t lane_count;
    kr_arena *records;
    kr_arena arena;
};

/* What the search needs of a trial, beside its record. */
typedef struct {
    kr_point point;
    const char *shape; /* the tunables as the plan settled them; NULL if it was refused */
    double cost;       /* the seconds of a pass, or of an iteration; 0 if it did not pass */
} kr_tried;

/* The usual manner with one change, which passed. */
typedef struct {
    kr_manner manner;
    bool is_promising; /* or else the finals try it only once every shape has been */
} kr_change;

/* One lane's search. */
typedef struct {
    kr_tuner *tuner;
    const kr_lane *lane;
    kr_manner usual;
    kr_crew *crew; /* of KR_MOST_AT_ONCE copies of the lane */
    size_t room;   /* how many of those can be open at once */
    size_t width;  /* and how many are to build at once */
    double start_seconds;
    double default_seconds; /* that the default's trial took, from the start of its workers */
    double timeout_seconds;
    kr_outlay outlay;       /* of the latest race of trials */
    double leading_seconds; /* of a pass, in the quickest trial so far; or 0 */
    bool default_passes;
    kr_change changes[4];
    size_t change_count;
    kr_tuning *tuning;
    kr_tried *tried; /* by trial */
    kr_arena arena;
} kr_hunt;

/* Whether the default may win: it passed, and the user's lists and conditions do not shut it out.
 */
static inline bool kr_default_competes(const kr_hunt *hunt)
{
    return hunt->default_passes && !hunt->tuning->bars_default;
}

/* hunt.c. Races the recipes on the hunt's lane. The race is the only one in `scratch`. */
kr_status kr_hunt_race(kr_hunt *hunt, const kr_recipe *recipes, size_t count, kr_pace pace,
                       double budget_seconds, kr_results *scratch, kr_error *error);

/* The same for trials. It sets the hunt's outlay. */
kr_status kr_hunt_try(kr_hunt *hunt, const kr_recipe *recipes, size_t count, kr_results *scratch,
                      kr_error *error);

/* What a lane of such a race costs, as in kr_tried. A lane that nothing could check did not pass.
 */
double kr_cost_of(const kr_race_result *race, size_t lane);

/* manners.c. Tries the default, and then with each change of manner. Sets the manner of the trials.
 */
kr_status kr_try_manners(kr_hunt *hunt, kr_error *error);

/* trials.c. Tries points until none is left, or the hunt would last too long with its finals. */
kr_status kr_try_points(kr_hunt *hunt, kr_error *error);

/* finals.c. Settles the winner, its manner and its gain. */
kr_status kr_hold_finals(kr_hunt *hunt, kr_error *error);

/* Fills in what the schedule needs to know of the finalists. */
void kr_foresee_finals(const kr_hunt *hunt, kr_schedule *schedule);

/* key.c. All that a lane's search depends on, as text in the arena. */
const char *kr_tuning_key(kr_tuner *tuner, const kr_lane *lane, kr_manner usual, kr_arena *arena);

/* remarks.c. `checked` is the race of a job's default, or NULL. */
void kr_say_how_checked(const kr_race_result *checked, kr_race_result *race);
void kr_review_searches(kr_race_result *race);

/* tuner.c */
const char *kr_shape_of(const kr_problem *planned, kr_arena *arena);
kr_settings kr_choice_at(const kr_space *space, const kr_point *point, kr_arena *arena);

/* Frees it unless it is the tuner's own problem. */
void kr_drop_candidate(const kr_tuner *tuner, kr_problem *candidate);

#endif
