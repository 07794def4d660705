#include "analysis/inquiry.h"

enum {
    LANES_A_BUDGET = 5
};

size_t kr_lineup_add(kr_lineup *lineup, size_t lane, const kr_recipe *recipe)
{
    for (size_t i = 0; i < lineup->count; i++) {
        if (lineup->lanes[i] == lane && kr_recipe_same(&lineup->recipes[i], recipe)) {
            return i;
        }
    }
    lineup->lanes[lineup->count] = lane;
    lineup->recipes[lineup->count] = *recipe;
    return lineup->count++;
}

typedef struct {
    const kr_race_options *outer;
    const char *doing;
} relay;

static void relay_progress(void *watcher, double fraction, const char *doing)
{
    const relay *to = watcher;
    (void)doing;
    to->outer->progress(to->outer->watcher, fraction, to->doing);
}

kr_status kr_lineup_race(kr_inquiry *inquiry, const kr_lineup *lineup, kr_purpose purpose,
                         const char *doing, const kr_race_result **race, kr_error *error)
{
    kr_race_options options = *inquiry->options->race;
    relay to = {inquiry->options->race, doing};
    options.budget_seconds *=
        purpose == KR_TO_TIME ? (double)kr_divide_up(lineup->count, LANES_A_BUDGET) : 0;
    options.inspects = purpose == KR_TO_INSPECT;
    options.builds_cold = purpose == KR_TO_BUILD_COLD;
    options.reads_timers = true;
    options.save_count = 0;
    options.recipes = lineup->recipes;
    options.recipe_count = lineup->count;
    options.progress = options.progress ? relay_progress : NULL;
    options.watcher = &to;
    kr_lanes lanes = {.count = lineup->count};
    for (size_t i = 0; i < lineup->count; i++) {
        lanes.items[i] = inquiry->race->lanes[lineup->lanes[i]].lane;
    }
    kr_results scratch = {.arena = inquiry->arena};
    kr_crew *crew;
    KR_TRY(kr_crew_create(&lanes, &crew, error));
    kr_status status = kr_race_run_aside(crew, inquiry->problem, &options, &scratch, error);
    kr_crew_free(crew);
    inquiry->arena = scratch.arena;
    *race = scratch.races;
    return status;
}

const char *kr_describe_failure(const kr_lane_result *lane, kr_arena *arena)
{
    return kr_arena_format(arena, "%s: %s: %.*s", kr_lane_title(&lane->lane),
                           kr_lane_status_names[lane->status], (int)strcspn(lane->reason, "\n"),
                           lane->reason);
}

const kr_loan *kr_loans_of(const kr_lane_result *lane, kr_arena *arena)
{
    kr_loan *loans = kr_arena_allocate(arena, lane->kernel_count, sizeof *loans);
    for (size_t k = 0; k < lane->kernel_count; k++) {
        const kr_inspection *inspection = &lane->kernels[k].inspection;
        loans[k] = (kr_loan){lane->lane.adapter->target, inspection->codes[KR_CODE_PTX].bytes,
                             inspection->ptx_entry};
        if (!loans[k].ptx) {
            return NULL;
        }
    }
    return lane->kernel_count > 0 ? loans : NULL;
}
