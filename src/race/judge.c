/* Right before fast: bringing lanes up, and checking what they compute. */
#include <math.h>
#include <string.h>

#include "race/crew.h"
#include "race/worker/executor.h"

bool kr_race_judge_guards(kr_race *race, size_t lane)
{
    const kr_reply *reply = &race->crew->replies[lane];
    if (reply->stray.found) {
        kr_error error;
        kr_describe_stray_write(&race->courses.of_lane[lane]->plan, reply, &error);
        kr_race_retire(race, lane, KR_LANE_WRONG, error.message);
        return false;
    }
    return true;
}

bool kr_race_fetch(kr_race *race, size_t lane)
{
    return kr_race_ask(race, kr_only(lane), KR_ASK_FETCH) && kr_race_judge_guards(race, lane);
}

kr_lane_status kr_status_after(const kr_check *check)
{
    if (check->wrong) {
        return check->is_unmade ? KR_LANE_ERROR : KR_LANE_WRONG;
    }
    return check->diverged ? KR_LANE_DIVERGED : KR_LANE_OK;
}

/* Gives false if the lane dropped out. */
static bool check_one_pass(kr_race *race, size_t lane, bool is_restored, kr_check *check)
{
    kr_lane_result *result = &race->result.lanes[lane];
    const kr_reply *reply = &race->crew->replies[lane];
    const kr_course *course = race->courses.of_lane[lane];
    kr_problem *problem = course->recipe.problem;
    if (!is_restored && !kr_race_ask(race, kr_only(lane), KR_ASK_RESTORE)) {
        return false;
    }
    double upload_seconds = is_restored ? 0 : reply->seconds;
    race->request.passes = 1;
    if (!kr_race_ask(race, kr_only(lane), KR_ASK_RUN)) {
        return false;
    }
    result->first_seconds =
        result->first_seconds > 0 ? result->first_seconds : reply->tally.seconds;
    result->turns = reply->tally.turns;
    memcpy(result->turns_of, reply->tally.turns_of, sizeof result->turns_of);
    if (reply->tally.reached_limit && !course->plan.is_iterative) {
        kr_notes_add(&problem->warnings, "a loop reached its limit with its flag still set");
    }
    if (!kr_race_fetch(race, lane)) {
        return false;
    }
    /* Those of the later check stand: by then every page has been touched. */
    result->upload_seconds = upload_seconds;
    result->download_seconds = reply->seconds;

    const kr_buffers buffers = {course->inputs, course->outputs, lane,
                                kr_lane_title(&result->lane)};
    problem->workload->check(problem, &course->plan, &buffers, check);
    return true;
}

static void judge(kr_race *race, size_t lane, bool is_timed)
{
    kr_lane_result *result = &race->result.lanes[lane];
    kr_check check = {0};
    bool twice = race->problem->workload->job_sources && !is_timed;
    if (!check_one_pass(race, lane, race->options->pace != KR_PACE_FULL, &check)) {
        return;
    }
    race->result.reference = check.sets_reference ? result : race->result.reference;
    if (twice && !check.is_unmade && !check_one_pass(race, lane, false, &check)) {
        return;
    }
    result->checked = check.basis;
    result->error = isnan(check.error) ? check.error : fmax(result->error, check.error);
    result->iterations = check.iterations;
    result->figure_count = check.figure_count;
    memcpy(result->figures, check.figures, sizeof result->figures);
    if (check.wrong || check.diverged) {
        kr_race_retire(
            race, lane, kr_status_after(&check),
            kr_arena_format(race->arena, "%s%s", is_timed ? "after timing, " : "", check.reason));
    } else if (is_timed) {
        kr_race_take_picture(race, lane);
    }
}

/* 0 for a lane of the job's own API, 1 for OpenCL, and 2 for the rest. */
static int rank_of(const kr_race *race, size_t lane)
{
    const kr_source *source = race->problem->workload->job_sources;
    const kr_adapter *adapter = race->result.lanes[lane].lane.adapter;
    if (!source || !adapter || kr_apis[adapter->api].runs_host_code) {
        return 2;
    }
    kr_language language = adapter->target.language;
    return language == source->language ? 0 : language == KR_LANGUAGE_OPENCL ? 1 : 2;
}

void kr_race_rank_lanes(kr_race *race)
{
    size_t *order = race->seniority;
    for (int rank = 0; rank <= 2; rank++) {
        for (size_t i = 0; i < race->result.lane_count; i++) {
            if (rank_of(race, i) == rank) {
                *order++ = i;
            }
        }
    }
}

void kr_race_check(kr_race *race, kr_lane_set lanes, bool is_timed)
{
    if (race->options->pace != KR_PACE_FULL) {
        kr_race_ask(race, lanes, KR_ASK_RESTORE);
    }
    const size_t *order = race->seniority;
    for (size_t i = 0; i < race->result.lane_count; i++) {
        if (lanes & kr_race_running(race) & kr_only(order[i])) {
            kr_race_report(race, 0, "checking");
            judge(race, order[i], is_timed);
        }
    }
}

/* What some compiler builds is valid, so a port that we could not make of it is our lack. */
static kr_status settle_rejections(kr_race *race, kr_error *error)
{
    const size_t *order = race->seniority;
    for (size_t i = 0; i < race->result.lane_count; i++) {
        kr_lane_result *lane = &race->result.lanes[order[i]];
        if (!(race->rejected & kr_only(order[i]))) {
            continue;
        }
        if (!race->built && !race->options->recipes) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s", lane->reason);
        }
        lane->status = rank_of(race, order[i]) > 0 ? KR_LANE_UNSUPPORTED : lane->status;
    }
    return KR_OK;
}

/* The message names a call of the driver, which a user would otherwise blame. */
static void suspect_a_stray_access(kr_race_result *result)
{
    for (size_t i = 0; i < result->lane_count; i++) {
        const kr_lane_result *lane = &result->lanes[i];
        if (lane->status == KR_LANE_CRASHED &&
            strstr(lane->reason, "while running: the worker died of signal 11 ")) {
            kr_notes_add(&result->notes,
                         "such a crash is most often a kernel that reaches past a buffer; "
                         "hold each length against the grid and the kernel's sizes");
            return;
        }
    }
}

kr_status kr_race_sum_up(kr_race *race, kr_error *error)
{
    kr_race_result *result = &race->result;
    if (race->problem->workload->job_sources && race->options->pace != KR_PACE_TRIAL) {
        KR_TRY(settle_rejections(race, error));
        suspect_a_stray_access(result);
    }
    if (!result->reference) {
        return KR_OK;
    }
    size_t index = (size_t)(result->reference - result->lanes);
    kr_lane_result *reference = &result->lanes[index];
    bool is_agreed = false;
    for (const kr_lane_result *lane = result->lanes; lane < result->lanes + result->lane_count;
         lane++) {
        is_agreed |= lane->checked == KR_BY_AGREEMENT && lane->status == KR_LANE_OK;
    }
    if (reference->checked == KR_BY_NOTHING && !is_agreed) {
        kr_notes_add(&result->notes, "nothing confirms the answers; --expect NAME=FILE would");
    } else if (reference->checked == KR_BY_NOTHING) {
        reference->checked = KR_BY_AGREEMENT;
        kr_notes_add(&result->notes, "the lanes were checked against %s, %s",
                     kr_apis[reference->lane.api].title,
                     rank_of(race, index) == 0 ? "the source's own API"
                                               : "since the source's own API gave no answer");
    }
    return KR_OK;
}

static void build(kr_race *race, kr_lane_set lanes)
{
    lanes = kr_race_ask(race, lanes, KR_ASK_BUILD);
    race->built |= lanes;
    bool keeps_times = race->options->pace == KR_PACE_FULL || race->options->pace == KR_PACE_TRIAL;
    for (size_t i = 0; i < race->result.lane_count; i++) {
        if (lanes & kr_only(i)) {
            kr_lane_result *result = &race->result.lanes[i];
            const kr_reply *reply = &race->crew->replies[i];
            result->was_built = true;
            result->build_seconds = keeps_times ? reply->seconds : 0;
            result->report.api_seconds = keeps_times ? reply->report.api_seconds : 0;
            memcpy(result->report.library_version, reply->report.library_version,
                   sizeof result->report.library_version);
            result->report.breaks_contract = reply->report.breaks_contract;
            result->report.instructions = reply->report.instructions;
            kr_notes_merge(&result->report.notes, &reply->report.notes);
        }
    }
}

void kr_race_build(kr_race *race, kr_lane_set lanes)
{
    kr_race_report(race, 0, "building");
    lanes = kr_race_ask(race, lanes, KR_ASK_OPEN);
    for (size_t i = 0; i < race->result.lane_count; i++) {
        if (lanes & kr_only(i)) {
            kr_notes_merge(&race->result.lanes[i].report.notes,
                           &race->crew->replies[i].report.notes);
        }
    }
    if (kr_race_is_full(race) || race->options->builds_cold) {
        /* A build whose time will be reported has the machine to itself. */
        for (size_t i = 0; i < race->result.lane_count; i++) {
            build(race, lanes & kr_only(i));
        }
    } else {
        build(race, lanes);
    }
}

void kr_race_admit(kr_race *race, kr_lane_set lanes)
{
    kr_race_build(race, lanes);
    kr_race_ask(race, lanes, KR_ASK_ALLOCATE);
    kr_race_ask(race, lanes, KR_ASK_WATCH);
    kr_race_check(race, lanes, false);
}

void kr_race_renew(kr_race *race, kr_lane_set lanes)
{
    kr_lane_set idle = 0;
    for (size_t i = 0; i < race->result.lane_count; i++) {
        idle |= race->crew->workers[i].pid ? 0 : kr_only(i);
    }
    kr_race_restart(race, lanes & idle);
    kr_race_ask(race, lanes, KR_ASK_ALLOCATE);
    kr_race_ask(race, lanes, KR_ASK_RESTORE);
}
