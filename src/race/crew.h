/* A race in progress, and the steps that its lanes take together. For this folder's files, and for
 * src/split. */
#ifndef KR_RACE_CREW_H
#define KR_RACE_CREW_H

#include "base/processes.h"
#include "race/conditions.h"
#include "race/course.h"
#include "race/lookout.h"

struct kr_crew {
    kr_lanes lanes;
    kr_worker workers[KR_MAX_LANES];
    kr_reply *replies; /* the last from each lane */
    kr_commons commons;
    char *shared;
    uint64_t shared_bytes;
    kr_lookout lookout;
    kr_crew_waits waits;
};

/* What watch.c keeps. A device's entries are under the first of its lanes. */
typedef struct {
    kr_logbook books[KR_MAX_LANES];
    double due_seconds[KR_MAX_LANES]; /* the next glimpse */
    kr_load load;                     /* these two as the block opened */
    kr_lane_set running;
} kr_watch;

typedef struct {
    kr_crew *crew;
    kr_problem *problem;
    const kr_race_options *options;
    kr_courses courses;
    kr_request request;
    size_t seniority[KR_MAX_LANES];
    kr_lane_set built;
    kr_lane_set rejected; /* their compilers found the source at fault */
    bool needs_picture;
    double progress;
    bool is_aside;
    kr_watch watch;
    kr_race_result result;
    kr_arena *arena;
} kr_race;

/* Whether lanes get fresh workers, and the machine to themselves for all that is timed. */
static inline bool kr_race_is_full(const kr_race *race)
{
    return race->options->budget_seconds > 0 && race->options->pace == KR_PACE_FULL;
}

/* Whether its figures go to the user, and so are worth their conditions and energy. */
static inline bool kr_race_is_published(const kr_race *race)
{
    kr_pace pace = race->options->pace;
    return !race->is_aside && (pace == KR_PACE_FULL || pace == KR_PACE_QUICK);
}

/* Gives the crew this much fresh, zeroed shared memory. */
kr_status kr_crew_share(kr_crew *crew, uint64_t size_bytes, kr_error *error);
void kr_crew_dismiss(kr_crew *crew, kr_lane_set lanes);
void kr_crew_pause(const kr_crew *crew);
void kr_crew_resume(const kr_crew *crew);

/* The lanes that are still in the race: none, once it is interrupted. */
kr_lane_set kr_race_running(const kr_race *race);

/* Takes a lane out of the race, and its speed with it. */
void kr_race_retire(kr_race *race, size_t lane, kr_lane_status status, const char *reason);

/* Asks those of `lanes` that are still running, all at once, starting workers where there are none.
 * A lane that fails is retired. Gives those that did not. */
kr_lane_set kr_race_ask(kr_race *race, kr_lane_set lanes, kr_ask ask);

/* Its two halves. The first gives the lanes that were asked, for the second. */
kr_lane_set kr_race_send(kr_race *race, kr_lane_set lanes, kr_ask ask);
kr_lane_set kr_race_collect(kr_race *race, kr_lane_set asked);

/* Gives the lanes fresh workers, which open and build while the old ones leave. */
void kr_race_restart(kr_race *race, kr_lane_set lanes);

/* Tells the watcher. The fraction never goes back. */
void kr_race_report(kr_race *race, double fraction, const char *doing);

/* judge.c: sets `seniority`, the order in which lanes are checked. A job's reference is the first
 * that passes, so its own API leads, and then OpenCL. */
void kr_race_rank_lanes(kr_race *race);

/* judge.c: once every lane has been judged, says what a job's checks and rejections amount to. A
 * source that no lane would build is KR_BAD_INPUT. */
kr_status kr_race_sum_up(kr_race *race, kr_error *error);

/* judge.c: opens the lanes for the first time, and builds their kernels. */
void kr_race_build(kr_race *race, kr_lane_set lanes);

/* judge.c: brings the lanes up for the first time, with every check that comes before timing. */
void kr_race_admit(kr_race *race, kr_lane_set lanes);

/* judge.c: runs one pass from fresh inputs on each lane, and retires those that are wrong.
 * `is_timed` tells that they have been timed by now. */
void kr_race_check(kr_race *race, kr_lane_set lanes, bool is_timed);

/* judge.c: brings admitted lanes up again, with fresh buffers, and fresh workers if they have none.
 */
void kr_race_renew(kr_race *race, kr_lane_set lanes);

/* sampler.c: restarts the lanes before a later block. The first restart is timed, and tells whether
 * the budget allows one for every block. The second function tells the reader where it did not. */
void kr_race_refresh_workers(kr_race *race, kr_lane_set lanes, size_t block);
void kr_race_note_kept_workers(kr_race *race);

/* judge.c: retires a lane whose last reply told of a stray write, and then gives false. */
bool kr_race_judge_guards(kr_race *race, size_t lane);

/* judge.c: reads a lane's outputs into the shared memory. False if that retired it. */
bool kr_race_fetch(kr_race *race, size_t lane);

/* sampler.c: admits, times and checks every lane. */
void kr_race_sample(kr_race *race);

/* watch.c: notes the conditions around a block or an energy window, and after a lane's turn. */
void kr_watch_open_block(kr_race *race, kr_lane_set lanes);
void kr_watch_close_block(kr_race *race, kr_lane_set lanes);
void kr_watch_glimpse(kr_race *race, size_t lane);

/* watch.c: puts them in the result. */
void kr_watch_sum_up(kr_race *race);

/* energy.c: meters lanes that are open and calibrated, if the options ask for it. */
void kr_race_meter(kr_race *race, kr_lane_set lanes);

/* inspector.c: builds each lane's kernels, and asks its driver about them. */
void kr_race_inspect(kr_race *race);

/* picture.c: the results that a command keeps have one picture for each workload that can draw. */
bool kr_race_needs_picture(const kr_workload *workload, const kr_results *results);

/* picture.c: draws the outputs that have just passed, if the race still needs a picture. */
void kr_race_take_picture(kr_race *race, size_t lane);

/* save.c: writes each of the options' saves from the course's outputs, whichever of them fails.
 * `source` tells the reader where those came from. */
kr_status kr_race_write_saves(kr_race *race, const kr_course *course, const char *source,
                              kr_error *error);

/* save.c: carries out the options' saves on the first lane that passed. */
kr_status kr_race_save(kr_race *race, kr_error *error);

#endif
