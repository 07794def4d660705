/* --save: a run of its own from fresh inputs, after the race and on a lane that passed it. */
#include <math.h>

#include "base/interrupt.h"
#include "race/crew.h"

/* Long runs go in parts, each well inside the time allowed for a batch. */
static const double part_seconds = 0.25;

static bool run_passes(kr_race *race, size_t lane, uint64_t passes)
{
    double pass_seconds = race->result.lanes[lane].seconds;
    double fitting = pass_seconds > 0
                         ? fmin(part_seconds, race->options->timeout_seconds / 4) / pass_seconds
                         : 1;
    uint64_t part =
        kr_round_up((uint64_t)fmax(1, fitting), kr_plan_period(&race->courses.of_lane[lane]->plan));
    uint64_t done = 0;
    do {
        kr_race_report(race, 1, "running the steps to save");
        race->request.passes = kr_min(part, passes - done);
        done += race->request.passes;
    } while (kr_race_ask(race, kr_only(lane), KR_ASK_RUN) && done < passes);
    return kr_race_fetch(race, lane);
}

kr_status kr_race_write_saves(kr_race *race, const kr_course *course, const char *source,
                              kr_error *error)
{
    const kr_race_options *options = race->options;
    const kr_buffers buffers = {.inputs = course->inputs, .outputs = course->outputs};
    kr_status first = KR_OK;
    for (const kr_save *save = options->saves; save < options->saves + options->save_count;
         save++) {
        kr_error cause;
        kr_status status = race->problem->workload->save(course->recipe.problem, &course->plan,
                                                         &buffers, save->name, save->path, &cause);
        if (status == KR_OK) {
            kr_notes_add(&race->result.notes, "%s saved from %s in %s", save->name, source,
                         save->path);
        } else if (first == KR_OK) {
            first = KR_FAIL(error, status, "%s", cause.message);
        } else {
            kr_error_set(error, "%s; %s", error->message, cause.message);
        }
    }
    return first;
}

kr_status kr_race_save(kr_race *race, kr_error *error)
{
    const kr_workload *workload = race->problem->workload;
    uint64_t passes = workload->passes_to_save ? workload->passes_to_save(race->problem) : 1;
    const size_t *order = race->seniority;
    for (size_t place = 0; place < race->result.lane_count; place++) {
        size_t lane = order[place];
        if (!(kr_race_running(race) & kr_only(lane))) {
            continue;
        }
        kr_race_renew(race, kr_only(lane));
        if (!run_passes(race, lane, passes)) {
            continue;
        }
        return kr_race_write_saves(race, race->courses.of_lane[lane],
                                   kr_lane_title(&race->result.lanes[lane].lane), error);
    }
    if (kr_interrupted()) {
        return KR_FAIL(error, KR_INTERRUPTED, "interrupted before anything was saved");
    }
    kr_notes_add(&race->result.notes, "nothing was saved, since no lane passed");
    return KR_OK;
}
