/* Right before fast: bringing lanes up, and checking what they compute. */
#include <inttypes.h>
#include <math.h>

#include "race/crew.h"

static void describe_stray_write(const kr_plan *plan, const kr_reply *reply, kr_error *error)
{
    const kr_plan_buffer *buffer = &plan->buffers[reply->stray_buffer];
    kr_error_set(error, "it wrote %s of buffer '%s', at byte %" PRId64 " of %" PRIu64,
                 reply->stray.offset_bytes < 0 ? "before the start" : "past the end", buffer->name,
                 reply->stray.offset_bytes, buffer->size_bytes);
}

bool kr_race_fetch(kr_race *race, size_t lane)
{
    if (!kr_race_ask(race, kr_only(lane), KR_ASK_FETCH)) {
        return false;
    }
    const kr_reply *reply = &race->crew->replies[lane];
    if (reply->stray.found) {
        kr_error error;
        describe_stray_write(&race->request.plan, reply, &error);
        kr_race_retire(race, lane, KR_LANE_WRONG, error.message);
        return false;
    }
    return true;
}

static void judge(kr_race *race, size_t lane, const char *when)
{
    kr_lane_result *result = &race->result.lanes[lane];
    const kr_reply *reply = &race->crew->replies[lane];
    if (!kr_race_ask(race, kr_only(lane), KR_ASK_RESTORE)) {
        return;
    }
    double upload_seconds = reply->seconds;
    race->request.passes = 1;
    if (!kr_race_ask(race, kr_only(lane), KR_ASK_RUN) || !kr_race_fetch(race, lane)) {
        return;
    }
    /* Those of the later check stand: by then every page has been touched. */
    result->upload_seconds = upload_seconds;
    result->download_seconds = reply->seconds;

    kr_check check = {0};
    const kr_buffers buffers = {race->inputs, race->outputs};
    race->problem->workload->check(race->problem, &race->request.plan, &buffers, &check);
    result->checked = true;
    result->error = isnan(check.error) ? check.error : fmax(result->error, check.error);
    if (check.wrong) {
        kr_race_retire(race, lane, KR_LANE_WRONG,
                       kr_arena_format(race->arena, "%s%s", when, check.reason));
    }
}

void kr_race_check(kr_race *race, kr_lane_set lanes, const char *when)
{
    for (size_t i = 0; i < race->result.lane_count; i++) {
        if (lanes & kr_race_running(race) & kr_only(i)) {
            kr_race_report(race, 0, "checking");
            judge(race, i, when);
        }
    }
}

static void build(kr_race *race, kr_lane_set lanes)
{
    lanes = kr_race_ask(race, lanes, KR_ASK_BUILD);
    for (size_t i = 0; i < race->result.lane_count; i++) {
        if (lanes & kr_only(i)) {
            kr_lane_result *result = &race->result.lanes[i];
            const kr_reply *reply = &race->crew->replies[i];
            result->build_seconds = reply->seconds;
            result->report.breaks_contract = reply->report.breaks_contract;
            result->report.instructions = reply->report.instructions;
            kr_notes_merge(&result->report.notes, &reply->report.notes);
        }
    }
}

void kr_race_admit(kr_race *race, kr_lane_set lanes)
{
    kr_race_report(race, 0, "building");
    lanes = kr_race_ask(race, lanes, KR_ASK_OPEN);
    for (size_t i = 0; i < race->result.lane_count; i++) {
        if (lanes & kr_only(i)) {
            kr_notes_merge(&race->result.lanes[i].report.notes,
                           &race->crew->replies[i].report.notes);
        }
    }
    if (race->options->budget_seconds > 0) {
        /* A build whose time will be reported has the machine to itself. */
        for (size_t i = 0; i < race->result.lane_count; i++) {
            build(race, lanes & kr_only(i));
        }
    } else {
        build(race, lanes);
    }
    kr_race_ask(race, lanes, KR_ASK_ALLOCATE);
    kr_race_ask(race, lanes, KR_ASK_WATCH);
    kr_race_check(race, lanes, "");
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
