/* One turn of several workers at once. */
#include <math.h>
#include <poll.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "race/worker/gate.h"
#include "race/worker/leg.h"
#include "split/relay.h"

enum {
    POLL_MILLISECONDS = 200
};

/* For those at a broken gate to say so. Whoever is silent after that is the one that hangs. */
static const double grace_seconds = 1;

/* A coarse clock may see no time pass, and 0 stands for a failure. */
static const double least_seconds = 1e-9;

static kr_gate *gate_of(const kr_relay *relay)
{
    return (kr_gate *)(relay->race.crew->shared + relay->gate_offset_bytes);
}

static kr_status order_portion(kr_relay *relay, size_t lane, kr_portion portion, kr_plan *plan,
                               kr_text *order, kr_error *error)
{
    const kr_workload *workload = relay->race.problem->workload;
    const kr_plan *whole = &relay->race.courses.of_lane[lane]->plan;
    KR_TRY(relay->division->plan(&relay->shaped[lane], portion, plan, error));
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (plan->buffers[i].size_bytes > whole->buffers[i].size_bytes) {
            return KR_FAIL(error, KR_UNSUPPORTED, "a share needs more of '%s' than the whole has",
                           plan->buffers[i].name);
        }
    }
    const kr_source source = kr_source_of(workload);
    kr_order_write(plan, &source, 1, 0, NULL, order);
    return KR_OK;
}

static void write_leg(kr_relay *relay, const kr_turn *turn, size_t lane)
{
    kr_race *race = &relay->race;
    const kr_course *course = race->courses.of_lane[lane];
    const kr_portion portion = turn->portions[lane];
    kr_leg *leg = (kr_leg *)(race->crew->shared + course->layout.leg);
    *leg = (kr_leg){
        .moves = relay->division->route(&relay->shaped[lane], portion),
        .seat = kr_seat_among(&race->crew->lanes, turn->company, lane),
        .is_resident = turn->is_resident,
        .is_checked = turn->is_checked,
    };
    kr_plan *plan = kr_allocate(1, sizeof *plan);
    kr_text order = {0};
    kr_error error;
    if (portion.count == relay->units) {
        memcpy(leg + 1, course->order.data, course->order.length);
    } else if (order_portion(relay, lane, portion, plan, &order, &error) == KR_OK) {
        memcpy(leg + 1, order.data, order.length);
    } else {
        kr_race_retire(race, lane, KR_LANE_UNSUPPORTED, error.message);
    }
    kr_text_free(&order);
    free(plan);
}

/* No deal may pass on what another left. A lone portion gets the others' part of an exchange as it
 * was at the start, so that it works on sound numbers. */
static void prepare_outputs(const kr_relay *relay, bool is_checked)
{
    const kr_course *whole = relay->race.courses.items[0];
    for (size_t i = 0; i < whole->plan.buffer_count; i++) {
        uint64_t size_bytes = whole->plan.buffers[i].size_bytes;
        if (whole->outputs[i] && is_checked) {
            kr_parallel_set(whole->outputs[i], KR_POISON, size_bytes);
        } else if (whole->outputs[i] && whole->inputs[i]) {
            memcpy(whole->outputs[i], whole->inputs[i], size_bytes);
        }
    }
}

static kr_lane_set wait_for_answers(const kr_crew *crew, kr_lane_set asked)
{
    struct pollfd sockets[KR_MAX_LANES];
    for (size_t i = 0; i < crew->lanes.count; i++) {
        sockets[i] = (struct pollfd){asked & kr_only(i) ? crew->workers[i].socket : -1, POLLIN, 0};
    }
    poll(sockets, crew->lanes.count, POLL_MILLISECONDS);
    kr_lane_set ready = 0;
    for (size_t i = 0; i < crew->lanes.count; i++) {
        ready |= sockets[i].revents ? kr_only(i) : 0;
    }
    return kr_interrupted() ? asked : ready;
}

/* Takes the answers as they come, since all wait at the gate for one that has failed. Gives the
 * lanes that are still silent. */
static kr_lane_set take_answers(kr_relay *relay, kr_lane_set asked, double allowed_seconds)
{
    double deadline = kr_clock_seconds() + allowed_seconds;
    while (asked && kr_clock_seconds() < deadline) {
        kr_lane_set ready = wait_for_answers(relay->race.crew, asked);
        asked &= ~ready;
        if (kr_race_collect(&relay->race, ready) != ready) {
            kr_gate_break(gate_of(relay));
        }
    }
    return asked;
}

static bool collect(kr_relay *relay, kr_lane_set asked, double allowed_seconds)
{
    kr_race *race = &relay->race;
    kr_gate *gate = gate_of(relay);
    asked = take_answers(relay, asked, allowed_seconds);
    if (asked) {
        kr_gate_break(gate);
        asked = take_answers(relay, asked, grace_seconds);
    }
    for (size_t i = 0; i < race->result.lane_count; i++) {
        if (asked & kr_only(i)) {
            const char *call = kr_worker_call(&race->crew->workers[i]);
            kr_worker_kill(&race->crew->workers[i]);
            kr_race_retire(race, i, KR_LANE_TIMEOUT,
                           kr_arena_format(&relay->arena,
                                           "while working on its share: no answer within %g s (see "
                                           "--timeout)%s%s",
                                           allowed_seconds, call ? " in " : "", call ? call : ""));
        }
    }
    return !gate->is_broken;
}

static kr_timing sum_up(kr_relay *relay, const kr_turn *turn, kr_lane_set lanes)
{
    kr_race *race = &relay->race;
    kr_timing took = {.seconds = least_seconds};
    bool is_sound = true;
    double passes = (double)kr_max(turn->passes, 1);
    for (size_t i = 0; i < race->result.lane_count; i++) {
        const kr_reply *reply = &race->crew->replies[i];
        if (lanes & kr_only(i)) {
            kr_notes_merge(&race->result.lanes[i].report.notes, &reply->report.notes);
            is_sound &= kr_race_judge_guards(race, i);
            took.seconds = fmax(took.seconds, reply->wall_seconds / passes);
            took.busy_seconds[i] = fmax(least_seconds, reply->tally.seconds / passes);
        }
    }
    return is_sound ? took : (kr_timing){0};
}

kr_timing kr_relay_take_turn(kr_relay *relay, const kr_turn *turn)
{
    kr_race *race = &relay->race;
    kr_lane_set lanes = 0;
    for (size_t i = 0; i < race->result.lane_count; i++) {
        if (turn->portions[i].count > 0) {
            lanes |= kr_only(i);
            write_leg(relay, turn, i);
        }
    }
    if (lanes & ~kr_race_running(race)) {
        return (kr_timing){0};
    }
    prepare_outputs(relay, turn->is_checked);
    kr_gate_set(gate_of(relay), (uint32_t)__builtin_popcountll(lanes));
    for (size_t i = 0; i < race->result.lane_count; i++) {
        if (lanes & kr_only(i)) {
            kr_worker_resume(&race->crew->workers[i]);
        }
    }
    race->request.lead_in = turn->lead_in;
    race->request.passes = turn->passes;
    /* A turn is two batches: its lead-in and its sample. */
    bool has_ended = collect(relay, kr_race_send(race, lanes, KR_ASK_LEG),
                             2 * relay->options.timeout_seconds + turn->extra_seconds);
    kr_crew_pause(race->crew);
    return has_ended ? sum_up(relay, turn, lanes) : (kr_timing){0};
}
