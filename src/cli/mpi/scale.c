/* kernelrace-mpi scale. */
#include "cluster/scale/scale.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/names.h"
#include "cli/console.h"
#include "cli/meeting.h"
#include "cli/mpi/commands.h"
#include "cli/outputs.h"
#include "cluster/scale/watchdog.h"
#include "race/survey.h"
#include "race/worker/worker.h"
#include "report/scaling.h"
#include "workloads/problem.h"

static const kr_spread *const spreads[] = {&kr_spread_nbody, &kr_spread_cg};

static const double default_budget_seconds = 10;

/* A survey asks CUDA, then the other APIs, then the sensors, and each may use up the timeout. */
static const double survey_timeouts = 4;

typedef struct {
    kr_invocation *call;
    const kr_spread *spread;
    kr_problems problems;
    kr_scale_options options;
    kr_lanes *offers; /* for each API that is to run */
    size_t api_count;
    kr_meeting meeting; /* for its machine, record and progress; it has no heats */
    bool has_record;    /* worth an earlier results file's place */
} scaler;

void kr_scale_prepare_process(char **arguments)
{
    if (!arguments[0] || !arguments[1] || strcmp(arguments[1], "scale") != 0) {
        return;
    }
    /* MPI's look at the hardware would load the drivers before their threads have been set. */
    setenv("HWLOC_COMPONENTS", "-opencl,-gl", false);
    char path[PATH_MAX] = "";
    if (!getenv("GLIBC_TUNABLES") && readlink("/proc/self/exe", path, sizeof path - 1) > 0 &&
        setenv("GLIBC_TUNABLES", KR_HUGE_PAGE_TUNABLES, true) == 0) {
        execv(path, arguments);
    }
}

static kr_status find_spread(scaler *state, kr_error *error)
{
    const char *names[KR_COUNT(spreads) + 1] = {0};
    for (size_t i = 0; i < KR_COUNT(spreads); i++) {
        names[i] = spreads[i]->workload->name;
    }
    const kr_words *words = &state->call->words;
    size_t index;
    if (words->count == 0 ||
        kr_name_find("workload", words->items[0], names, &index, error) != KR_OK) {
        return KR_FAIL(error, KR_BAD_INPUT, "scale takes nbody or cg, and then its parameters");
    }
    state->spread = spreads[index];
    return KR_OK;
}

/* They are not loaded, as no rank may need room for the whole of one. */
static kr_status parse_problems(scaler *state, kr_error *error)
{
    const kr_words *words = &state->call->words;
    kr_workload unloaded = *state->spread->workload;
    unloaded.load = NULL;
    kr_status status = kr_problems_parse(&unloaded, words->items + 1, words->count - 1,
                                         state->call->seed, &state->problems, error);
    for (size_t i = 0; i < state->problems.count; i++) {
        state->problems.items[i].workload = state->spread->workload;
    }
    return status;
}

static kr_status check_input(kr_invocation *call, const char *path, kr_error *error)
{
    if (kr_file_is_stream(path)) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "%s: each point reads it again, so it must be a file and not a stream",
                       path);
    }
    const kr_destinations outputs = kr_destinations_of(call);
    for (const kr_destination *one = outputs.items; one < outputs.items + outputs.count; one++) {
        KR_TRY(kr_file_same(one->path, path) ? kr_destination_refuse_input(one, error) : KR_OK);
    }
    return KR_OK;
}

static kr_status check_files(const scaler *state, kr_error *error)
{
    kr_invocation *call = state->call;
    for (size_t i = 0; i < state->problems.count * KR_MAX_PARAMS; i++) {
        const char *path = state->problems.items[i / KR_MAX_PARAMS].values[i % KR_MAX_PARAMS].path;
        KR_TRY(path ? check_input(call, path, error) : KR_OK);
    }
    return kr_meeting_check_outputs(call, error);
}

static kr_status read_words(scaler *state, kr_error *error)
{
    const kr_invocation *call = state->call;
    if (call->race.mode == KR_MODE_TUNED || call->has_all_modes) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "scale tunes nothing, so its --mode is matched or stock");
    }
    if (kr_rank_counts_parse(call->ranks, (uint32_t)kr_world()->size, &state->options.ranks,
                             error) != KR_OK) {
        kr_error_add_context(error, "--ranks");
        return KR_BAD_INPUT;
    }
    KR_TRY(find_spread(state, error));
    return parse_problems(state, error);
}

/* The first rank chooses the usual API, so that a node without it shows and changes nothing. */
static kr_status find_lanes(scaler *state, kr_error *error)
{
    const kr_lane_choice *choice = &state->call->lanes;
    kr_watchdog_allow(survey_timeouts, "the devices were listed");
    KR_TRY(kr_team_agree(
        kr_world(), kr_survey(state->call->race.timeout_seconds, &state->meeting.machine, error),
        error));
    uint64_t usual = kr_berth_usual_api(&state->meeting.machine, choice);
    MPI_Bcast(&usual, 1, MPI_UINT64_T, 0, kr_world()->ranks);
    state->api_count = kr_max(1, choice->api_count);
    state->offers = kr_allocate(state->api_count, sizeof *state->offers);
    for (size_t i = 0; i < state->api_count; i++) {
        size_t api = choice->api_count > 0 ? choice->apis[i] : usual;
        KR_TRY(kr_team_agree(
            kr_world(),
            kr_berth_offers(&state->meeting.machine, choice, api, &state->offers[i], error),
            error));
    }
    return KR_OK;
}

static kr_status keep(void *keeper, double fraction, const char *doing, kr_error *error)
{
    scaler *state = keeper;
    state->has_record = true;
    kr_progress_show(&state->meeting.progress, fraction, doing);
    return kr_meeting_keep(&state->meeting, error);
}

static kr_status scale_problem(scaler *state, const kr_berth *berth, const kr_problem *problem,
                               kr_math math, kr_error *error)
{
    kr_results *results = &state->meeting.results;
    results->scalings = kr_arena_grow(&results->arena, results->scalings, results->scaling_count,
                                      sizeof *results->scalings);
    kr_scaling *scaling = &results->scalings[results->scaling_count++];
    *scaling = (kr_scaling){.mode = state->call->race.mode, .math = math};
    if (kr_world()->rank == 0) {
        kr_progress_begin(&state->meeting.progress,
                          kr_arena_format(&results->arena, "%s on %s", problem->workload->name,
                                          kr_apis[berth->lane.api].title));
    }
    const kr_venue venue = {berth, state->spread, problem, scaling, &results->arena};
    kr_status status = kr_scale_measure(&venue, &state->options, error);
    results->scaling_count -= status == KR_BAD_INPUT;
    state->meeting.progress.done++;
    return status;
}

static kr_status scale_on(scaler *state, const kr_lanes *offers, kr_error *error)
{
    const kr_race_options *race = &state->call->race;
    const kr_setup setup = {kr_usual_manner(state->problems.items, race).math,
                            state->spread->workload->host_kernels, race->mode == KR_MODE_STOCK,
                            KR_NO_STASH};
    kr_berth berth;
    kr_status status = kr_berth_take(&state->meeting.machine, offers, &setup, &berth, error);
    for (size_t i = 0; status == KR_OK && i < state->problems.count; i++) {
        status = scale_problem(state, &berth, &state->problems.items[i], setup.math, error);
    }
    kr_berth_leave(&berth);
    return status;
}

static kr_status measure(scaler *state, kr_error *error)
{
    const kr_team *world = kr_world();
    kr_watchdog_allow(1, "the arguments were read");
    KR_TRY(kr_team_agree(world, read_words(state, error), error));
    KR_TRY(kr_team_agree(world, world->rank == 0 ? check_files(state, error) : KR_OK, error));
    kr_console_hush(world->rank > 0);
    kr_meeting_shelter_drivers();
    kr_console_hush(false);
    KR_TRY(find_lanes(state, error));
    state->meeting.progress.total = state->api_count * state->problems.count;
    for (size_t i = 0; i < state->api_count; i++) {
        KR_TRY(scale_on(state, &state->offers[i], error));
    }
    return KR_OK;
}

static kr_exit exit_code_of(const kr_results *results)
{
    kr_exit code = KR_EXIT_OK;
    for (size_t i = 0; i < results->scaling_count; i++) {
        const kr_scaling *scaling = &results->scalings[i];
        bool any_ran = false;
        for (size_t j = 0; j < scaling->point_count; j++) {
            if (kr_lane_status_fails(scaling->points[j].status)) {
                return KR_EXIT_FAILED;
            }
            any_ran |= scaling->points[j].status == KR_LANE_OK;
        }
        code = any_ran ? code : KR_EXIT_NOTHING_RAN;
    }
    return code;
}

/* A launcher gives a rank a terminal even where the output goes to a file, so no colour. */
static void report(const kr_results *results, kr_text *text)
{
    kr_report_scalings(results, false, text);
}

kr_status kr_command_scale(kr_invocation *call, kr_exit *code, kr_error *error)
{
    if (call->race.budget_seconds == 0) {
        call->race.budget_seconds = default_budget_seconds;
    }
    scaler state = {
        .call = call,
        .options = {.budget_seconds = call->race.budget_seconds, .keep = keep, .keeper = &state},
    };
    kr_meeting_start(call, &state.meeting);
    kr_watchdog_start(call->race.timeout_seconds, kr_complain);
    kr_status status = measure(&state, error);
    kr_watchdog_stop();
    kr_exit verdict = exit_code_of(&state.meeting.results);
    if (state.has_record && state.meeting.results.scaling_count > 0) {
        kr_progress_clear();
        status = kr_meeting_close(&state.meeting, status, report, code, error);
    } else {
        kr_meeting_free(&state.meeting);
    }
    *code = verdict;
    free(state.offers);
    kr_problems_free(&state.problems);
    return status;
}
