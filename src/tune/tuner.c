/* A lane's winner: from the cache if that still serves, and else from a search. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/host.h"
#include "race/fit.h"
#include "race/record.h"
#include "tune/cache.h"
#include "tune/parts.h"
#include "workloads/candidate.h"

const char *kr_shape_of(const kr_problem *planned, kr_arena *arena)
{
    const kr_settings config = kr_settings_of(planned, true, arena);
    kr_text text = {0};
    kr_settings_describe(&config, &text);
    return kr_text_finish(&text, arena);
}

kr_settings kr_choice_at(const kr_space *space, const kr_point *point, kr_arena *arena)
{
    kr_settings choice = {0};
    for (size_t i = 0; i < space->axis_count; i++) {
        kr_settings_add(&choice, space->axes[i].name, space->axes[i].values[point->at[i]], arena);
    }
    return choice;
}

/* False if the choice is not in the space. */
static bool find_point(const kr_space *space, const kr_settings *choice, kr_point *point)
{
    *point = (kr_point){{0}};
    for (size_t i = 0; i < space->axis_count; i++) {
        const kr_axis *axis = &space->axes[i];
        const kr_setting *setting = kr_settings_find(choice, axis->name);
        while (setting && point->at[i] < axis->count &&
               strcmp(axis->values[point->at[i]], setting->text) != 0) {
            point->at[i]++;
        }
        if (!setting || point->at[i] == axis->count) {
            return false;
        }
    }
    return kr_space_allows(space, point);
}

void kr_drop_candidate(const kr_tuner *tuner, kr_problem *candidate)
{
    kr_candidate_free(candidate == tuner->problem ? NULL : candidate);
}

kr_status kr_tuner_open(kr_problem *problem, const kr_race_options *options,
                        const kr_tune_options *tune, kr_arena *records, kr_tuner **tuner,
                        kr_error *error)
{
    kr_tuner *made = *tuner = kr_allocate(1, sizeof *made);
    made->problem = problem;
    made->options = options;
    made->tune = tune;
    made->records = records;
    KR_TRY(kr_problem_plan(problem, &made->plan, error));
    made->shape = kr_shape_of(problem, &made->arena);
    KR_TRY(kr_problem_space(problem, &tune->wishes, &made->arena, &made->space, error));
    made->point_count = kr_space_count(&made->space);
    return KR_OK;
}

void kr_tuner_free(kr_tuner *tuner)
{
    if (!tuner) {
        return;
    }
    for (size_t i = 0; i < tuner->lane_count; i++) {
        kr_drop_candidate(tuner, tuner->lanes[i].recipe.problem);
    }
    kr_arena_free(&tuner->arena);
    free(tuner);
}

kr_status kr_tune_foresee(const kr_lanes *lanes, const kr_problem *problem,
                          const kr_tune_options *tune, kr_error *error)
{
    kr_problem copy = *problem;
    kr_tuner *tuner;
    kr_problem_settle(&copy, lanes);
    kr_status status = kr_tuner_open(&copy, NULL, tune, NULL, &tuner, error);
    kr_tuner_free(tuner);
    return status;
}

const char *kr_spell_choice(const kr_tuner *tuner, const kr_settings *choice, kr_arena *arena)
{
    kr_text text = {0};
    for (size_t i = 0; i < choice->count; i++) {
        const char *prefix = tuner->space.axes[i].prefix ? tuner->space.axes[i].prefix : "";
        kr_text_format(&text, "%s%s%s%c%s", i > 0 ? " " : "", prefix, choice->items[i].name,
                       strcmp(prefix, "--") == 0 ? ' ' : '=', choice->items[i].text);
    }
    return choice->count > 0 ? kr_text_finish(&text, arena) : NULL;
}

bool kr_tuner_has_choices(const kr_tuner *tuner)
{
    return tuner->space.axis_count > 0;
}

static kr_status start_hunt(kr_hunt *hunt, kr_error *error)
{
    kr_lanes copies = {.count = KR_MOST_AT_ONCE};
    for (size_t i = 0; i < copies.count; i++) {
        copies.items[i] = *hunt->lane;
    }
    hunt->room = kr_copies_that_fit(hunt->lane, &hunt->tuner->plan, KR_MOST_AT_ONCE);
    hunt->width = kr_min(hunt->room, kr_max(1, kr_host_describe().processors));
    hunt->start_seconds = kr_clock_seconds();
    hunt->timeout_seconds = hunt->tuner->options->timeout_seconds;
    KR_TRY(kr_crew_create(&copies, &hunt->crew, error));
    kr_crew_keep_builds(hunt->crew);
    return KR_OK;
}

static kr_status make_winner(const kr_hunt *hunt, kr_recipe *recipe, kr_error *error)
{
    kr_tuner *tuner = hunt->tuner;
    kr_point point;
    *recipe = (kr_recipe){tuner->problem, hunt->tuning->manner, NULL};
    if (hunt->tuning->winner.count == 0) {
        return KR_OK;
    }
    if (!find_point(&tuner->space, &hunt->tuning->winner, &point)) {
        return KR_FAIL(error, KR_BAD_INPUT, "it is not among the combinations");
    }
    return kr_candidate_make(tuner->problem, &tuner->space, &point, &recipe->problem, error);
}

/* The key cannot hold everything, such as the seed, or the numbers that --expect gives. */
static bool winner_still_passes(kr_hunt *hunt)
{
    kr_recipe recipe;
    kr_results scratch = {0};
    kr_error ignored;
    bool passes = make_winner(hunt, &recipe, &ignored) == KR_OK;
    if (passes &&
        (hunt->tuning->winner.count > 0 || !kr_manner_same(&recipe.manner, &hunt->usual))) {
        passes = kr_hunt_race(hunt, &recipe, 1, KR_PACE_TRIAL, 0, &scratch, &ignored) == KR_OK &&
                 scratch.races->lanes->status == KR_LANE_OK &&
                 scratch.races->lanes->checked != KR_BY_NOTHING;
    }
    kr_drop_candidate(hunt->tuner, recipe.problem);
    kr_arena_free(&scratch.arena);
    return passes;
}

static bool is_thorough(const kr_tuning *earlier, const kr_tune_options *tune)
{
    return earlier->is_exhaustive ||
           (!tune->is_exhaustive && earlier->budget_seconds >= tune->budget_seconds);
}

/* In an explanation the default is the shape that was asked about, and always stands to compare. */
static void describe_space(const kr_tuner *tuner, kr_tuning *tuning)
{
    tuning->point_count = tuner->point_count;
    tuning->bars_default = !tuner->tune->keeps_manner && !kr_space_has_usual(&tuner->space);
}

static bool take_from_cache(kr_hunt *hunt, const char *key)
{
    kr_tuner *tuner = hunt->tuner;
    kr_reuse reuse = tuner->tune->reuse;
    kr_error error;
    kr_cache_answer answer = reuse == KR_REUSE_NONE
                                 ? KR_CACHE_ABSENT
                                 : kr_cache_load(key, tuner->records, hunt->tuning, &error);
    if (answer == KR_CACHE_DAMAGED) {
        kr_notes_add(&tuner->problem->warnings, "%s was tuned again: %s", kr_lane_title(hunt->lane),
                     error.message);
    }
    describe_space(tuner, hunt->tuning);
    return answer == KR_CACHE_FOUND &&
           (reuse == KR_REUSE_ANY || is_thorough(hunt->tuning, tuner->tune)) &&
           winner_still_passes(hunt);
}

static kr_status search(kr_hunt *hunt, const char *key, kr_error *error)
{
    kr_tuning *tuning = hunt->tuning;
    *tuning =
        (kr_tuning){.budget_seconds = hunt->tuner->tune->budget_seconds, .is_exhaustive = true};
    describe_space(hunt->tuner, tuning);
    hunt->start_seconds = kr_clock_seconds();
    KR_TRY(kr_try_manners(hunt, error));
    if (kr_tuner_has_choices(hunt->tuner)) {
        KR_TRY(kr_try_points(hunt, error));
    }
    KR_TRY(kr_hold_finals(hunt, error));
    tuning->spent_seconds = kr_clock_seconds() - hunt->start_seconds;

    /* That nothing passed may have been the machine's fault, and is not kept. */
    kr_error cause;
    if ((hunt->default_passes || tuning->winner.count > 0) &&
        kr_cache_store(key, tuning, &cause) != KR_OK) {
        kr_notes_add(&hunt->tuner->problem->warnings, "the search on %s was not kept: %s",
                     kr_lane_title(hunt->lane), cause.message);
    }
    return KR_OK;
}

static kr_status tune(kr_hunt *hunt, kr_recipe *recipe, kr_error *error)
{
    const char *key = kr_tuning_key(hunt->tuner, hunt->lane, hunt->usual, &hunt->arena);
    KR_TRY(start_hunt(hunt, error));
    KR_TRY(take_from_cache(hunt, key) ? KR_OK : search(hunt, key, error));
    return make_winner(hunt, recipe, error);
}

kr_status kr_tune_lane(kr_tuner *tuner, const kr_lane *lane, kr_manner usual, kr_recipe *recipe,
                       const kr_tuning **tuning, kr_error *error)
{
    for (size_t i = 0; i < tuner->lane_count; i++) {
        const kr_tuned_lane *done = &tuner->lanes[i];
        if (kr_lane_same(&done->lane, lane) && kr_manner_same(&done->usual, &usual)) {
            *recipe = done->recipe;
            *tuning = done->tuning;
            return KR_OK;
        }
    }
    kr_hunt hunt = {tuner, lane, usual,
                    .tuning = kr_arena_allocate(tuner->records, 1, sizeof(kr_tuning))};
    *recipe = (kr_recipe){tuner->problem, usual, NULL};
    *tuning = hunt.tuning;
    kr_status status = tune(&hunt, recipe, error);
    tuner->lanes =
        kr_arena_grow(&tuner->arena, tuner->lanes, tuner->lane_count, sizeof *tuner->lanes);
    tuner->lanes[tuner->lane_count++] = (kr_tuned_lane){*lane, usual, *recipe, hunt.tuning};
    kr_crew_free(hunt.crew);
    kr_arena_free(&hunt.arena);
    return status;
}
