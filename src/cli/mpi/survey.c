/* kernelrace-mpi survey */
#include "cli/mpi/survey.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/interrupt.h"
#include "cli/outputs.h"
#include "race/worker/seat.h"
#include "report/terminal.h"
#include "results/read.h"

/* About as many as make the largest results file that can be read. */
static const uint64_t most_lanes = 100000;

typedef struct {
    const kr_team *team;
    kr_invocation *call;
    kr_entrant entry;
    kr_duties duties;
    kr_roll roll;
    kr_meeting whole; /* on the first rank */
    bool has_raced;   /* on any */
} survey;

/* A meeting on one device, which writes no file and says nothing. */
typedef struct {
    kr_invocation call;
    kr_meeting meeting;
} outing;

static kr_status set_out(survey *state, const kr_duty *duty, outing *trip, kr_error *error)
{
    *trip = (outing){*state->call, {.machine = duty->machine, .lanes = duty->lanes}};
    trip->call.json_path = NULL;
    kr_meeting *meeting = &trip->meeting;
    kr_meeting_start(&trip->call, meeting);
    KR_TRY(state->entry.list_count > 0 ? KR_OK
                                       : kr_entrant_renew(state->call, &state->entry, error));
    kr_entrant_enter(&state->entry, meeting);
    for (const kr_heat *heat = meeting->heats; heat < meeting->heats + meeting->heat_count;
         heat++) {
        for (size_t i = 0; i < heat->problems.count; i++) {
            heat->problems.items[i].envelope = duty->envelope;
            heat->problems.items[i].is_settled = true;
        }
    }
    return KR_OK;
}

static kr_status read_words(survey *state, kr_error *error)
{
    kr_invocation *call = state->call;
    KR_TRY(kr_entrant_read(call, &state->entry, error));
    (call->words.count > 0 ? kr_pace_as_run : kr_pace_as_suite)(call);
    return kr_settle_tuning(call, error);
}

/* Only the first rank writes, so only its folders matter. */
static kr_status check_outputs(const survey *state, kr_error *error)
{
    return state->team->rank == 0 ? kr_meeting_check_outputs(state->call, error) : KR_OK;
}

/* Plans every race of this rank, and counts them and their lanes. */
static kr_status rehearse(survey *state, uint64_t *race_count, uint64_t *lane_count,
                          kr_error *error)
{
    uint64_t modes = state->call->has_all_modes ? KR_MODE_TUNED + 1 : 1;
    kr_status status = KR_OK;
    for (size_t i = 0; i < state->duties.count && status == KR_OK; i++) {
        const kr_duty *duty = &state->duties.items[i];
        if (duty->lanes.count > 0) {
            outing trip;
            status = set_out(state, duty, &trip, error);
            status = status == KR_OK ? kr_meeting_prepare(&trip.meeting, error) : status;
            *race_count += modes * trip.meeting.problem_count;
            *lane_count += modes * trip.meeting.problem_count * duty->lanes.count;
            kr_meeting_free(&trip.meeting);
            kr_console_hush(true);
        }
    }
    kr_entrant_unload(&state->entry);
    return status;
}

static kr_status foresee(survey *state, kr_error *error)
{
    enum {
        DEVICES,
        RACES,
        LANES,
        COUNTS
    };
    uint64_t own[COUNTS] = {[DEVICES] = state->duties.count};
    uint64_t all[COUNTS];
    KR_TRY(kr_team_agree(state->team, rehearse(state, &own[RACES], &own[LANES], error), error));
    MPI_Allreduce(own, all, COUNTS, MPI_UINT64_T, MPI_SUM, state->team->ranks);
    if (all[DEVICES] > KR_MOST_DEVICES || all[RACES] > KR_MOST_RACES || all[LANES] > most_lanes) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "that makes %" PRIu64 " devices, %" PRIu64 " races and %" PRIu64
                       " lanes, and the limits of one results file are "
                       "%d, %d and %" PRIu64 "; name less work or fewer APIs",
                       all[DEVICES], all[RACES], all[LANES], KR_MOST_DEVICES, KR_MOST_RACES,
                       most_lanes);
    }
    return KR_OK;
}

static kr_duty *duty_in(const survey *state, size_t round)
{
    for (size_t i = 0; i < state->duties.count; i++) {
        if (state->duties.items[i].round == round) {
            return &state->duties.items[i];
        }
    }
    return NULL;
}

/* A site's modules often set the variable to 1. NULL unless it holds this CPU back. */
static const char *describe_few_threads(const kr_duty *duty, kr_arena *arena)
{
    bool has_openmp = false;
    for (size_t i = 0; i < duty->lanes.count; i++) {
        has_openmp |= kr_apis[duty->lanes.items[i].api].runs_host_code;
    }
    uint32_t processors = duty->device.racer.processors;
    return has_openmp && getenv("OMP_NUM_THREADS") && kr_usual_threads() < processors
               ? kr_arena_format(arena,
                                 "OMP_NUM_THREADS keeps OpenMP to %u of the rank's %u processors",
                                 kr_usual_threads(), processors)
               : NULL;
}

/* Makes every device known to the first rank, which warns of bindings. */
static kr_status call_the_roll(survey *state, kr_error *error)
{
    kr_roll_start(state->team, state->duties.round_count, &state->roll);
    for (size_t round = 0; round < state->duties.round_count; round++) {
        const kr_duty *duty = duty_in(state, round);
        const kr_results bare = {.machine = duty ? &duty->machine : NULL};
        KR_TRY(kr_roll_collect(state->team, round, duty ? &bare : NULL, &state->roll, error));
    }
    if (state->team->rank == 0) {
        kr_results *whole = &state->whole.results;
        kr_roll_join(&state->roll, whole);
        const char *advice = kr_binding_advice(&whole->flags, &whole->arena);
        if (advice) {
            kr_complain(kr_arena_format(&whole->arena, "warning: %s", advice));
        }
        for (size_t i = 0; i < state->duties.count; i++) {
            const char *few = describe_few_threads(&state->duties.items[i], &whole->arena);
            if (few) {
                kr_complain(kr_arena_format(&whole->arena, "warning: %s", few));
            }
        }
    }
    return KR_OK;
}

static kr_status prepare(survey *state, kr_error *error)
{
    const kr_team *team = state->team;
    kr_console_hush(team->rank > 0);
    KR_TRY(kr_team_agree(team, read_words(state, error), error));
    KR_TRY(kr_team_agree(team, check_outputs(state, error), error));
    KR_TRY(kr_require_same_inputs(team, &state->entry, error));
    kr_interrupt_catch();
    kr_meeting_shelter_drivers();
    kr_meeting_start(state->call, &state->whole);
    KR_TRY(kr_duties_find(team, state->call, &state->duties, error));
    KR_TRY(foresee(state, error));
    kr_console_hush(false);
    return call_the_roll(state, error);
}

/* The pictures of a thousand devices would all be the same. */
static void finish_races(const kr_duty *duty, kr_results *results)
{
    const char *few_threads = describe_few_threads(duty, &results->arena);
    for (kr_race_result *race = results->races; race < results->races + results->race_count;
         race++) {
        race->picture = (kr_thumbnail){0};
        if (kr_device_is_bound(&duty->device)) {
            kr_notes_add(&race->warnings, "%s",
                         kr_describe_binding(&duty->device, &results->arena));
        }
        if (few_threads) {
            kr_notes_add(&race->warnings, "%s", few_threads);
        }
    }
}

static kr_status race_device(survey *state, kr_duty *duty, outing *trip, kr_error *error)
{
    kr_console_hush(true);
    kr_status status = set_out(state, duty, trip, error);
    status = status == KR_OK ? kr_meeting_run(&trip->meeting, error) : status;
    kr_console_hush(false);
    if (status != KR_OK && status != KR_INTERRUPTED) {
        duty->device.racer.failure =
            kr_arena_format(&trip->meeting.results.arena, "%s", error->message);
    }
    finish_races(duty, &trip->meeting.results);
    return status;
}

/* What fails on one device is that device's result. But what every device refuses from the start,
 * such as a kernel that does not compile, is bad input. */
static kr_status settle_round(survey *state, bool took_part, kr_status status, kr_error *error)
{
    const kr_team *team = state->team;
    int has_raced = took_part && status != KR_BAD_INPUT;
    int any_has;
    kr_team_meet(team);
    MPI_Allreduce(&has_raced, &any_has, 1, MPI_INT, MPI_LOR, team->ranks);
    state->has_raced |= any_has;
    if (kr_interrupted()) {
        return kr_team_agree(team, kr_interrupt_check(error), error);
    }
    return kr_team_agree(team, state->has_raced ? KR_OK : status, error);
}

static void announce(const survey *state, size_t round)
{
    size_t count = kr_roll_count_entered(&state->roll, round);
    if (count > 0) {
        char line[KR_NOTE_BYTES];
        kr_format(line, sizeof line, "[%zu/%zu] racing device %zu of %s node%s", round + 1,
                  state->duties.round_count, round, kr_label_count(count).text,
                  count == 1 ? "" : "s");
        kr_complain(line);
    }
}

static kr_status hold_round(survey *state, size_t round, kr_error *error)
{
    kr_duty *duty = duty_in(state, round);
    bool takes_part = duty && duty->lanes.count > 0;
    outing trip = {0};
    announce(state, round);
    kr_team_meet(state->team); /* so that the first rank has done with the last round */
    kr_status status = takes_part ? race_device(state, duty, &trip, error) : KR_OK;
    status = settle_round(state, takes_part, status, error);
    kr_error later;
    kr_status collected =
        kr_roll_collect(state->team, round, takes_part ? &trip.meeting.results : NULL, &state->roll,
                        status == KR_OK ? error : &later);
    kr_meeting_free(&trip.meeting);
    if (state->team->rank == 0) {
        kr_roll_join(&state->roll, &state->whole.results);
    }
    return status == KR_OK ? collected : status;
}

static kr_status hold_rounds(survey *state, kr_error *error)
{
    for (size_t round = 0; round < state->duties.round_count; round++) {
        size_t races_before = state->whole.results.race_count;
        KR_TRY(hold_round(state, round, error));
        bool keeps =
            state->whole.results.race_count > races_before && round + 1 < state->duties.round_count;
        KR_TRY(kr_team_agree(state->team, keeps ? kr_meeting_keep(&state->whole, error) : KR_OK,
                             error));
    }
    return KR_OK;
}

static kr_exit exit_code_of(const kr_results *results, const kr_lane_choice *choice)
{
    if (results->flags.count > 0 && results->flags.items->kind != KR_FLAG_BOUND) {
        return KR_EXIT_FAILED;
    }
    unsigned passed = 0; /* a bit for each API */
    for (const kr_race_result *race = results->races; race < results->races + results->race_count;
         race++) {
        for (size_t i = 0; i < race->lane_count; i++) {
            passed |= (unsigned)(race->lanes[i].status == KR_LANE_OK) << race->lanes[i].lane.api;
        }
    }
    for (size_t i = 0; i < choice->api_count; i++) {
        if (!(passed >> choice->apis[i] & 1)) {
            return KR_EXIT_NOTHING_RAN;
        }
    }
    return passed ? KR_EXIT_OK : KR_EXIT_NOTHING_RAN;
}

/* A launcher may give the rank a terminal wherever its own output goes, so nothing is bold. */
static void report(const kr_results *results, kr_text *text)
{
    kr_results run = *results;
    kr_report_peers(&(kr_runs){&run, 1}, false, text);
}

static void warn_if_unreadable(const kr_invocation *call)
{
    struct stat file;
    if (call->json_path && stat(call->json_path, &file) == 0 &&
        file.st_size > KR_MOST_RESULTS_BYTES) {
        kr_complain("warning: the results file is larger than 'kernelrace report' reads; a shorter "
                    "--budget makes fewer samples");
    }
}

/* Where JSON takes the table's place, a verdict that is not all clear is still said. */
static kr_status publish(survey *state, kr_status status, kr_exit *code, kr_error *error)
{
    kr_results *results = &state->whole.results;
    kr_exit verdict = exit_code_of(results, &state->call->lanes);
    if (status == KR_OK && verdict != KR_EXIT_OK && kr_json_is_printed(state->call)) {
        const kr_peers peers = kr_peers_find(&(kr_runs){results, 1}, &results->arena);
        kr_complain(kr_peers_headline(&peers, &results->arena));
    }
    status = kr_meeting_close(&state->whole, status, report, code, error);
    warn_if_unreadable(state->call);
    *code = verdict;
    return status;
}

kr_status kr_command_survey(kr_invocation *call, kr_exit *code, kr_error *error)
{
    survey state = {kr_world(), .call = call};
    kr_status status = prepare(&state, error);
    bool is_prepared = status == KR_OK;
    kr_console_hush(false);
    status = is_prepared ? hold_rounds(&state, error) : status;
    if (is_prepared && state.team->rank == 0) {
        status = publish(&state, status, code, error);
    } else {
        kr_meeting_free(&state.whole);
    }
    kr_roll_free(&state.roll);
    kr_machine_free(&state.duties.machine);
    kr_entrant_free(&state.entry);
    return status;
}
