#include "race/crew.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/number.h"
#include "base/stash.h"

kr_status kr_crew_create(const kr_lanes *lanes, kr_crew **crew, kr_error *error)
{
    *crew = NULL;
    int memory = memfd_create("kernelrace-buffers", MFD_CLOEXEC);
    if (memory < 0) {
        return KR_FAIL(error, KR_FAILED, "cannot make shared memory: %s", strerror(errno));
    }
    *crew = kr_allocate(1, sizeof **crew);
    (*crew)->lanes = *lanes;
    (*crew)->replies = kr_allocate(lanes->count, sizeof(kr_reply));
    (*crew)->commons.memory = memory;
    return KR_OK;
}

void kr_crew_keep_builds(kr_crew *crew)
{
    crew->commons.stash = kr_stash_create();
}

kr_crew_waits kr_crew_waited(const kr_crew *crew)
{
    return crew->waits;
}

static void unshare_memory(kr_crew *crew)
{
    if (crew->shared) {
        munmap(crew->shared, crew->shared_bytes);
        crew->shared = NULL;
    }
}

void kr_crew_free(kr_crew *crew)
{
    if (crew) {
        kr_worker_dismiss(&crew->lookout.worker);
        kr_crew_dismiss(crew, ~(kr_lane_set)0);
        kr_worker_end(&crew->lookout.worker);
        unshare_memory(crew);
        close(crew->commons.memory);
        if (crew->commons.stash != KR_NO_STASH) {
            close(crew->commons.stash);
        }
        free(crew->replies);
        free(crew);
    }
}

kr_status kr_crew_share(kr_crew *crew, uint64_t size_bytes, kr_error *error)
{
    unshare_memory(crew);
    void *shared = MAP_FAILED;
    if (ftruncate(crew->commons.memory, 0) == 0 &&
        ftruncate(crew->commons.memory, (off_t)size_bytes) == 0) {
        shared =
            mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, crew->commons.memory, 0);
    }
    if (shared == MAP_FAILED) {
        return KR_FAIL(error, KR_FAILED, "cannot have %s of shared memory: %s",
                       kr_label_bytes(size_bytes).text, strerror(errno));
    }
    crew->shared = shared;
    crew->shared_bytes = size_bytes;
    return KR_OK;
}

void kr_crew_dismiss(kr_crew *crew, kr_lane_set lanes)
{
    for (size_t i = 0; i < crew->lanes.count; i++) {
        if (lanes & kr_only(i)) {
            kr_worker_dismiss(&crew->workers[i]);
        }
    }
    for (size_t i = 0; i < crew->lanes.count; i++) {
        if (lanes & kr_only(i)) {
            kr_worker_end(&crew->workers[i]);
        }
    }
}

void kr_crew_pause(const kr_crew *crew)
{
    for (size_t i = 0; i < crew->lanes.count; i++) {
        kr_worker_pause(&crew->workers[i]);
    }
}

void kr_crew_resume(const kr_crew *crew)
{
    for (size_t i = 0; i < crew->lanes.count; i++) {
        kr_worker_resume(&crew->workers[i]);
    }
}

kr_lane_set kr_race_running(const kr_race *race)
{
    kr_lane_set running = 0;
    for (size_t i = 0; i < race->result.lane_count && !kr_interrupted(); i++) {
        running |= race->result.lanes[i].status == KR_LANE_OK ? kr_only(i) : 0;
    }
    return running;
}

void kr_race_retire(kr_race *race, size_t lane, kr_lane_status status, const char *reason)
{
    kr_lane_result *result = &race->result.lanes[lane];
    result->status = status;
    result->reason = kr_arena_format(race->arena, "%s", reason);
    result->figure_count = status == KR_LANE_DIVERGED ? result->figure_count : 0;
    result->seconds = 0;
    result->device_seconds = 0;
    result->launch_bound = false;
    result->sample_count = 0;
    result->sample_passes = 0;
    result->energy = NULL;

    /* The next trial would wait for a new one, and a refusal has done this one no harm. */
    if (status != KR_LANE_UNSUPPORTED || race->options->pace != KR_PACE_TRIAL) {
        kr_worker_end(&race->crew->workers[lane]);
    }
}

static void retire_for(kr_race *race, size_t lane, kr_status status)
{
    static const char *const doing[] = {
        [KR_ASK_OPEN] = "opening the device",
        [KR_ASK_BUILD] = "building",
        [KR_ASK_ALLOCATE] = "allocating",
        [KR_ASK_RESTORE] = "writing the inputs",
        [KR_ASK_WATCH] = "running",
        [KR_ASK_RUN] = "running",
        [KR_ASK_FETCH] = "reading the outputs",
        [KR_ASK_TURN] = "timing",
        [KR_ASK_LEG] = "working on its share",
        [KR_ASK_LAUNCH_COST] = "timing an empty kernel",
        [KR_ASK_INSPECT] = "inspecting a kernel",
        [KR_ASK_KEEP_RUNNING] = "measuring energy",
        [KR_ASK_KEEP_RESTORING] = "measuring energy",
    };
    kr_error *error = &race->crew->replies[lane].error;
    race->result.lanes[lane].failed_to_open = race->request.ask == KR_ASK_OPEN;
    if (status == KR_UNSUPPORTED || status == KR_UNAVAILABLE) {
        kr_race_retire(race, lane,
                       status == KR_UNSUPPORTED ? KR_LANE_UNSUPPORTED : KR_LANE_UNAVAILABLE,
                       error->message);
        return;
    }
    if (status == KR_BAD_INPUT && race->request.ask == KR_ASK_BUILD) {
        race->rejected |= kr_only(lane);
    } else {
        kr_error_add_context(error, "while %s", doing[race->request.ask]);
    }
    kr_race_retire(race, lane,
                   status == KR_CRASHED     ? KR_LANE_CRASHED
                   : status == KR_TIMED_OUT ? KR_LANE_TIMEOUT
                                            : KR_LANE_ERROR,
                   error->message);
}

/* Only host code depends on the workload, so that other lanes can stay open from one to the next.
 */
static void address(kr_request *request, const kr_lane *lane, const kr_course *course)
{
    request->adapter = *lane->adapter;
    request->subject.identity = lane->device->identity; /* not every API knows all of it */
    request->library = lane->library ? (uint32_t)(lane->library - kr_vendor_libraries) + 1 : 0;
    request->layout = course->layout;
    request->math = course->recipe.manner.math;
    kr_format(request->workload, sizeof request->workload, "%s",
              kr_apis[lane->api].runs_host_code ? course->recipe.problem->workload->name : "");
}

kr_lane_set kr_race_send(kr_race *race, kr_lane_set lanes, kr_ask ask)
{
    kr_crew *crew = race->crew;
    race->request.ask = ask;
    race->request.has_stash = crew->commons.stash != KR_NO_STASH;
    kr_lane_set asked = 0;
    for (size_t i = 0; i < crew->lanes.count; i++) {
        if (!(lanes & kr_race_running(race) & kr_only(i))) {
            continue;
        }
        kr_worker *worker = &crew->workers[i];
        if (!worker->pid &&
            kr_worker_start(worker, &crew->commons, &crew->replies[i].error) != KR_OK) {
            retire_for(race, i, KR_FAILED);
            continue;
        }
        address(&race->request, &crew->lanes.items[i], race->courses.of_lane[i]);
        kr_worker_send(worker, &race->request);
        asked |= kr_only(i);
    }
    return asked;
}

kr_lane_set kr_race_collect(kr_race *race, kr_lane_set asked)
{
    kr_crew *crew = race->crew;
    double sent_seconds = kr_clock_seconds();

    /* A turn is two batches: its lead-in and its sample. */
    double timeout_seconds =
        race->options->timeout_seconds * (race->request.ask == KR_ASK_TURN ? 2 : 1);
    for (size_t i = 0; i < crew->lanes.count; i++) {
        if (asked & kr_only(i)) {
            kr_status status = kr_worker_receive(&crew->workers[i], sent_seconds, timeout_seconds,
                                                 &crew->replies[i]);
            if (status != KR_OK && status != KR_INTERRUPTED) {
                retire_for(race, i, status);
            }
        }
    }
    return asked & kr_race_running(race);
}

kr_lane_set kr_race_ask(kr_race *race, kr_lane_set lanes, kr_ask ask)
{
    double before_seconds = kr_clock_seconds();
    lanes = kr_race_collect(race, kr_race_send(race, lanes, ask));
    double seconds = kr_clock_seconds() - before_seconds;
    race->crew->waits.opening_seconds += ask == KR_ASK_OPEN ? seconds : 0;
    race->crew->waits.building_seconds += ask == KR_ASK_BUILD ? seconds : 0;
    return lanes;
}

void kr_race_restart(kr_race *race, kr_lane_set lanes)
{
    kr_crew *crew = race->crew;
    kr_worker leaving[KR_MAX_LANES] = {{0}};
    for (size_t i = 0; i < crew->lanes.count; i++) {
        if (lanes & kr_only(i)) {
            leaving[i] = crew->workers[i];
            crew->workers[i] = (kr_worker){0};
            kr_worker_dismiss(&leaving[i]);
        }
    }
    kr_race_ask(race, lanes, KR_ASK_OPEN);
    kr_race_ask(race, lanes, KR_ASK_BUILD);
    for (size_t i = 0; i < KR_MAX_LANES; i++) {
        kr_worker_end(&leaving[i]);
    }
}

void kr_race_report(kr_race *race, double fraction, const char *doing)
{
    race->progress = fmax(race->progress, fmin(fraction, 1));
    if (race->options->progress) {
        race->options->progress(race->options->watcher, race->progress, doing);
    }
}
