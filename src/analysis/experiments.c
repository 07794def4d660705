/* Setting up the ways in which a pair of lanes runs, and racing them all together. */
#include <math.h>

#include "analysis/hollow.h"
#include "analysis/inquiry.h"
#include "race/compare.h"

/* The ways are called by their places in the lineup, from 1; 0 is none. */
typedef struct {
    kr_inquiry *inquiry;
    const size_t *lanes;
    kr_evidence *evidence;
    kr_recipe latest[KR_SIDES];              /* with the changes so far */
    const kr_lane_result *checked[KR_SIDES]; /* with the math of those */
    bool is_launch_bound;                    /* as far as can be foretold */
    kr_lineup lineup;
    size_t ways[KR_STAGES][KR_SIDES];
} setup;

static void enter(setup *s, kr_stage stage, size_t side, const kr_recipe *recipe)
{
    s->ways[stage][side] = 1 + kr_lineup_add(&s->lineup, s->lanes[side], recipe);
}

static void enter_latest(setup *s, kr_stage stage)
{
    for (size_t side = 0; side < KR_SIDES; side++) {
        enter(s, stage, side, &s->latest[side]);
    }
}

/* Runs every lane that has a gap, once for all the pairs, and with other math unless that is NULL.
 * Gives their results in the places of the first race's. */
static kr_status race_all_asked(kr_inquiry *inquiry, const kr_math *math, kr_purpose purpose,
                                const kr_lane_result **results, kr_error *error)
{
    kr_lineup lineup = {0};
    for (size_t i = 0; i < inquiry->race->lane_count; i++) {
        kr_recipe recipe = inquiry->recipes[i];
        recipe.manner.math = math ? *math : recipe.manner.math;
        if (inquiry->asked & kr_only(i)) {
            kr_lineup_add(&lineup, i, &recipe);
        }
    }
    const kr_race_result *race;
    KR_TRY(kr_lineup_race(inquiry, &lineup, purpose,
                          math ? "trying other math" : "timing the builds", &race, error));
    kr_lane_result *lanes =
        kr_arena_allocate(&inquiry->arena, inquiry->race->lane_count, sizeof *lanes);
    for (size_t i = 0; i < lineup.count; i++) {
        lanes[lineup.lanes[i]] = race->lanes[i];
    }
    *results = lanes;
    return KR_OK;
}

/* Whether both passed, and neither driver says that it cannot keep the contract. */
static bool keep_contract(const kr_lane_result *const lanes[KR_SIDES])
{
    return lanes[KR_SLOWER]->status == KR_LANE_OK && !lanes[KR_SLOWER]->report.breaks_contract &&
           lanes[KR_FASTER]->status == KR_LANE_OK && !lanes[KR_FASTER]->report.breaks_contract;
}

/* Why the two did not compute by the same rules, or NULL. */
static const char *why_unequal(const kr_lane_result *const lanes[KR_SIDES], kr_arena *arena)
{
    for (size_t side = 0; side < KR_SIDES; side++) {
        if (lanes[side]->status != KR_LANE_OK) {
            return kr_describe_failure(lanes[side], arena);
        }
    }
    return kr_math_mismatch(lanes[KR_SLOWER], lanes[KR_FASTER], arena);
}

static void adopt_math(setup *s, const kr_lane_result *const lanes[KR_SIDES])
{
    for (size_t side = 0; side < KR_SIDES; side++) {
        s->latest[side].manner.math = lanes[side]->manner.math;
        s->checked[side] = lanes[side];
    }
    s->evidence->math_caveat = why_unequal(lanes, &s->inquiry->arena);
    enter_latest(s, KR_EQUAL_MATH);
}

/* The workload's own contract comes first, and then the other. Where neither gives equal
 * instructions, equal options are still a step for lanes that did not have them. */
static kr_status equalise_math(setup *s, kr_error *error)
{
    kr_inquiry *inquiry = s->inquiry;
    kr_evidence *evidence = s->evidence;
    evidence->math_caveat = why_unequal(evidence->first, &inquiry->arena);
    if (!evidence->math_caveat) {
        evidence->why_not[KR_EQUAL_MATH] = "the lanes follow the same rules already";
        return KR_OK;
    }
    kr_math own = inquiry->problem->workload->math;
    const kr_math choices[] = {own, own == KR_MATH_FAST ? KR_MATH_PRECISE : KR_MATH_FAST};
    const kr_lane_result *lanes[KR_COUNT(choices)][KR_SIDES];
    const char *reasons[KR_COUNT(choices)];
    for (size_t i = 0; i < KR_COUNT(choices); i++) {
        if (!inquiry->with_math[choices[i]]) {
            KR_TRY(race_all_asked(inquiry, &choices[i], KR_TO_CHECK,
                                  &inquiry->with_math[choices[i]], error));
        }
        for (size_t side = 0; side < KR_SIDES; side++) {
            lanes[i][side] = &inquiry->with_math[choices[i]][s->lanes[side]];
        }
        reasons[i] = why_unequal(lanes[i], &inquiry->arena);
        if (!reasons[i]) {
            adopt_math(s, lanes[i]);
            return KR_OK;
        }
    }
    kr_math math = evidence->first[KR_SLOWER]->manner.math;
    bool has_equal_options = math != KR_MATH_STOCK && keep_contract(evidence->first) &&
                             math == evidence->first[KR_FASTER]->manner.math;
    for (size_t i = 0; i < KR_COUNT(choices) && !has_equal_options; i++) {
        if (keep_contract(lanes[i])) {
            adopt_math(s, lanes[i]);
            return KR_OK;
        }
    }
    evidence->why_not[KR_EQUAL_MATH] = kr_arena_format(
        &inquiry->arena, "with --math %s, %s; with --math %s, %s", kr_math_names[choices[0]],
        reasons[0], kr_math_names[choices[1]], reasons[1]);
    return KR_OK;
}

/* Where the pair is made equal by exact rules, the slower lane may rather want the quick ones. */
static void offer_fast_math(setup *s)
{
    kr_recipe recipe = s->inquiry->recipes[s->lanes[KR_SLOWER]];
    recipe.manner.math = KR_MATH_FAST;
    if (s->ways[KR_EQUAL_MATH][KR_SLOWER]) {
        enter(s, KR_FAST_MATH, KR_SLOWER, &recipe);
    }
}

static kr_status find_best_shapes(setup *s, kr_error *error)
{
    kr_inquiry *inquiry = s->inquiry;
    kr_evidence *evidence = s->evidence;
    evidence->why_not[KR_BEST_SHAPE] =
        inquiry->race->mode == KR_MODE_TUNED    ? "each lane has been tuned already"
        : s->is_launch_bound                    ? "launches take most of the time"
        : !kr_tuner_has_choices(inquiry->tuner) ? "there is no shape to choose; --tune names one"
                                                : NULL;
    for (size_t side = 0; side < KR_SIDES && !evidence->why_not[KR_BEST_SHAPE]; side++) {
        KR_TRY(kr_tune_lane(inquiry->tuner, &evidence->first[side]->lane, s->latest[side].manner,
                            &s->latest[side], &evidence->tunings[side], error));
        kr_lane_result *lane = &inquiry->race->lanes[s->lanes[side]];
        lane->shape_search = lane->shape_search ? lane->shape_search : evidence->tunings[side];
        evidence->shapes[side] =
            kr_spell_choice(inquiry->tuner, &evidence->tunings[side]->winner, &inquiry->arena);
        enter(s, KR_BEST_SHAPE, side, &s->latest[side]);
    }
    return KR_OK;
}

/* A loop on a flag may make other turns in another shape, so those are counted afresh. */
static kr_status count_turns(setup *s, size_t side, kr_error *error)
{
    if (s->checked[side]->turns == 0 ||
        s->latest[side].problem == s->inquiry->recipes[s->lanes[side]].problem) {
        return KR_OK;
    }
    kr_lineup lineup = {0};
    const kr_race_result *race;
    kr_lineup_add(&lineup, s->lanes[side], &s->latest[side]);
    KR_TRY(kr_lineup_race(s->inquiry, &lineup, KR_TO_CHECK, "counting turns", &race, error));
    s->checked[side] = race->lanes;
    return KR_OK;
}

static bool both_can_replay(const kr_evidence *evidence)
{
    return evidence->first[KR_SLOWER]->lane.adapter->has_replay &&
           evidence->first[KR_FASTER]->lane.adapter->has_replay;
}

static kr_status vary_launches(setup *s, size_t side, kr_error *error)
{
    kr_arena *arena = &s->inquiry->arena;
    kr_recipe recipe = s->latest[side];
    kr_plan plan;
    KR_TRY(kr_problem_plan(recipe.problem, &plan, error));
    KR_TRY(count_turns(s, side, error));
    s->evidence->has_chain |= kr_plan_command_count(&plan) > 1;
    if (plan.is_recorded || recipe.manner.is_recorded) {
        s->evidence->why_not[KR_REPLAYED] =
            kr_arena_format(arena, "%s replays already", s->evidence->titles[side]);
    } else {
        kr_recipe replayed = recipe;
        replayed.manner.is_recorded = true;
        enter(s, KR_REPLAYED, side, &replayed);
    }
    recipe.problem = kr_hollow_problem(&plan, s->checked[side]->turns_of, arena);
    recipe.manner.is_native = false;
    enter(s, KR_EMPTIED, side, &recipe);
    if (s->ways[KR_REPLAYED][side] && s->evidence->has_chain && both_can_replay(s->evidence)) {
        recipe.manner.is_recorded = true;
        enter(s, KR_EMPTY_REPLAYED, side, &recipe);
    }
    return KR_OK;
}

/* Each lane gets the other's code, and with it the shape and the math that it was made for. So that
 * only the code differs, its own runs with those too. */
static kr_status swap_code(setup *s, kr_error *error)
{
    kr_inquiry *inquiry = s->inquiry;
    kr_lineup lineup = {0};
    for (size_t side = 0; side < KR_SIDES; side++) {
        if (!kr_loans_of(s->evidence->first[side], &inquiry->arena)) {
            s->evidence->why_not[KR_SWAPPED] = kr_arena_format(
                &inquiry->arena, "%s gives no PTX to swap", s->evidence->titles[side]);
            return KR_OK;
        }
        kr_lineup_add(&lineup, s->lanes[side], &s->latest[side]);
    }
    const kr_race_result *race;
    KR_TRY(kr_lineup_race(inquiry, &lineup, KR_TO_INSPECT, "reading the PTX", &race, error));
    for (size_t side = 0; side < KR_SIDES; side++) {
        kr_recipe recipe = s->latest[!side];
        recipe.manner.is_recorded = s->latest[side].manner.is_recorded;
        recipe.manner.is_native = false;
        const kr_recipe control = recipe;
        recipe.loans = kr_loans_of(&race->lanes[!side], &inquiry->arena);
        if (recipe.loans) {
            enter(s, KR_UNSWAPPED, side, &control);
            enter(s, KR_SWAPPED, side, &recipe);
        } else {
            s->evidence->why_not[KR_SWAPPED] = kr_arena_format(
                &inquiry->arena, "%s gave no PTX to swap", s->evidence->titles[!side]);
        }
    }
    return KR_OK;
}

/* Each driver's cache stands differently, so only builds with none can be compared. What the first
 * pass takes beyond the usual is counted in, and our translation is not. */
static kr_status time_builds(setup *s, kr_error *error)
{
    kr_inquiry *inquiry = s->inquiry;
    if (!inquiry->built_cold) {
        KR_TRY(race_all_asked(inquiry, NULL, KR_TO_BUILD_COLD, &inquiry->built_cold, error));
    }
    for (size_t side = 0; side < KR_SIDES; side++) {
        const kr_lane_result *lane = &inquiry->built_cold[s->lanes[side]];
        if (lane->status == KR_LANE_OK) {
            s->evidence->build_seconds[side] =
                lane->report.api_seconds +
                fmax(0, lane->first_seconds - s->evidence->first[side]->seconds);
        } else {
            s->evidence->why_no_builds = kr_describe_failure(lane, &inquiry->arena);
        }
    }
    return KR_OK;
}

static kr_status set_up_changes(setup *s, kr_error *error)
{
    KR_TRY(equalise_math(s, error));
    offer_fast_math(s);
    KR_TRY(find_best_shapes(s, error));
    KR_TRY(vary_launches(s, KR_SLOWER, error));
    KR_TRY(vary_launches(s, KR_FASTER, error));
    KR_TRY(swap_code(s, error));
    KR_TRY(time_builds(s, error));
    return kr_find_own_roofs(s->inquiry, s->lanes, s->evidence, error);
}

/* Gives what went wrong at the stage, or NULL. */
static const char *read_stage(const setup *s, const kr_race_result *race, kr_stage stage)
{
    static const char *const when[KR_STAGES] = {
        [KR_AS_ASKED] = "",
        [KR_EQUAL_MATH] = "with equal math, ",
        [KR_BEST_SHAPE] = "at its best shape, ",
        [KR_EMPTIED] = "",
        [KR_REPLAYED] = "",
        [KR_EMPTY_REPLAYED] = "",
        [KR_SWAPPED] = "on the other's PTX, ",
        [KR_UNSWAPPED] = "at the other's shape, ",
        [KR_FAST_MATH] = "",
    };
    kr_arena *arena = &s->inquiry->arena;
    const char *failure = NULL;
    for (size_t side = 0; side < KR_SIDES; side++) {
        const kr_lane_result *lane =
            s->ways[stage][side] ? &race->lanes[s->ways[stage][side] - 1] : NULL;
        if (lane && lane->status == KR_LANE_OK) {
            s->evidence->lanes[stage][side] = lane;
        } else if (lane) {
            failure = kr_arena_format(arena, "%s%s%s", failure ? failure : when[stage],
                                      failure ? "; " : "", kr_describe_failure(lane, arena));
        }
    }
    return failure;
}

/* Later stages keep the changes of the first three, so they fall with any of those. */
static void read_outcome(const setup *s, const kr_race_result *race)
{
    kr_evidence *evidence = s->evidence;
    bool is_broken = false;
    for (kr_stage stage = 0; stage < KR_STAGES; stage++) {
        const char *failure = is_broken ? "an earlier step failed" : read_stage(s, race, stage);
        evidence->why_not[stage] = failure ? failure : evidence->why_not[stage];
        is_broken |= failure && stage <= KR_BEST_SHAPE;
    }
    for (size_t side = 0; side < KR_SIDES; side++) {
        if (evidence->lanes[KR_SWAPPED][side] && !evidence->lanes[KR_UNSWAPPED][side]) {
            evidence->lanes[KR_SWAPPED][side] = NULL;
            evidence->why_not[KR_SWAPPED] = evidence->why_not[KR_UNSWAPPED];
        }
    }
}

static kr_status gather(kr_inquiry *inquiry, kr_explanation *explanation, bool is_launch_bound,
                        kr_evidence *evidence, kr_error *error)
{
    setup s = {.inquiry = inquiry,
               .lanes = explanation->lanes,
               .evidence = evidence,
               .is_launch_bound = is_launch_bound};
    kr_plan plan;
    KR_TRY(kr_problem_plan(inquiry->problem, &plan, error));
    *evidence = (kr_evidence){.race = inquiry->race, .timed = plan.timed};
    for (size_t side = 0; side < KR_SIDES; side++) {
        s.latest[side] = inquiry->recipes[s.lanes[side]];
        s.checked[side] = evidence->first[side] = &inquiry->race->lanes[s.lanes[side]];
        evidence->titles[side] = kr_arena_format(&inquiry->arena, "%s",
                                                 kr_lane_label(inquiry->race, s.lanes[side]).text);
    }
    enter_latest(&s, KR_AS_ASKED);
    KR_TRY(plan.timed == KR_TIMED_STEPS ? set_up_changes(&s, error) : KR_OK);
    const char *doing = kr_arena_format(&inquiry->arena, "explaining %s against %s",
                                        evidence->titles[KR_SLOWER], evidence->titles[KR_FASTER]);
    const kr_race_result *race;
    KR_TRY(kr_lineup_race(inquiry, &s.lineup, KR_TO_TIME, doing, &race, error));
    explanation->kept_workers = !race->fresh_workers;
    read_outcome(&s, race);
    return KR_OK;
}

/* No shape is sought for a lane whose time seems to be that of its launches, unless the empty
 * kernels then show otherwise. */
kr_status kr_gather_evidence(kr_inquiry *inquiry, kr_explanation *explanation,
                             kr_evidence *evidence, kr_error *error)
{
    const kr_lane_result *slower = &inquiry->race->lanes[explanation->lanes[KR_SLOWER]];
    bool seems_bound = slower->overhead_seconds >= KR_MOSTLY_LAUNCHES * slower->seconds;
    KR_TRY(gather(inquiry, explanation, seems_bound, evidence, error));
    bool is_refuted =
        seems_bound && kr_has_both(evidence, KR_EMPTIED) && !kr_is_bound_by_launches(evidence);
    bool could_tune = inquiry->race->mode != KR_MODE_TUNED && kr_tuner_has_choices(inquiry->tuner);
    return is_refuted && could_tune ? gather(inquiry, explanation, false, evidence, error) : KR_OK;
}
