/* The finals. The best of many short trials owes something to luck, so the leaders race again; and
 * the one that wins must then beat the default in a race of its own, which gives the gain. */
#include "results/statistics.h"
#include "tune/parts.h"
#include "workloads/candidate.h"

enum {
    MOST_LEADERS = 3
};

/* A winner takes at most this much of the default's time, and surely less than all of it. */
static const double least_lead = 0.99;

typedef struct {
    kr_recipe recipes[KR_MOST_AT_ONCE];
    const kr_tried *tried[KR_MOST_AT_ONCE]; /* NULL for the default's tunables */
    size_t count;
} field;

static bool has_shape(const field *finalists, const char *shape)
{
    bool has = false;
    for (size_t i = 0; i < finalists->count; i++) {
        has |= finalists->tried[i] && strcmp(finalists->tried[i]->shape, shape) == 0;
    }
    return has;
}

/* The quickest trial of a shape that is not yet in the field, as the default's will be, or NULL. */
static const kr_tried *next_leader(const kr_hunt *hunt, const field *finalists)
{
    const kr_tried *leader = NULL;
    for (size_t i = 0; i < hunt->tuning->trial_count; i++) {
        const kr_tried *tried = &hunt->tried[i];
        if (tried->cost > 0 && (!leader || tried->cost < leader->cost) &&
            !(kr_default_competes(hunt) && strcmp(tried->shape, hunt->tuner->shape) == 0) &&
            !has_shape(finalists, tried->shape)) {
            leader = tried;
        }
    }
    return leader;
}

static kr_status add(kr_hunt *hunt, field *finalists, const kr_tried *tried, kr_manner manner,
                     kr_error *error)
{
    kr_tuner *tuner = hunt->tuner;
    kr_recipe *recipe = &finalists->recipes[finalists->count];
    *recipe = (kr_recipe){tried ? NULL : tuner->problem, manner, NULL};
    finalists->tried[finalists->count++] = tried;
    return tried ? kr_candidate_make(tuner->problem, &tuner->space, &tried->point, &recipe->problem,
                                     error)
                 : KR_OK;
}

/* The manner with one of the hunt's changes made, or unmade. */
static kr_manner toggled(const kr_hunt *hunt, kr_manner manner, const kr_manner *change)
{
    if (change->math != hunt->usual.math) {
        manner.math = manner.math == change->math ? hunt->usual.math : change->math;
    }
    manner.is_recorded ^= change->is_recorded != hunt->usual.is_recorded;
    manner.is_native ^= change->is_native != hunt->usual.is_native;
    return manner;
}

/* Lanes that cannot be open together take far longer, so there are no more than there is room for,
 * or than two. */
static kr_status choose_finalists(kr_hunt *hunt, field *finalists, kr_error *error)
{
    kr_manner manner = hunt->tuning->trial_manner;
    size_t most = kr_max(hunt->room, 2);
    size_t most_leaders = kr_min(MOST_LEADERS, most - kr_default_competes(hunt));
    while (finalists->count < most_leaders && next_leader(hunt, finalists)) {
        KR_TRY(add(hunt, finalists, next_leader(hunt, finalists), manner, error));
    }
    if (kr_default_competes(hunt)) {
        KR_TRY(add(hunt, finalists, NULL, manner, error));
    }
    for (size_t i = 0; i < hunt->change_count && finalists->count > 0 && finalists->count < most;
         i++) {
        const kr_change *change = &hunt->changes[i];
        if (change->is_promising || hunt->tuning->is_exhaustive) {
            KR_TRY(add(hunt, finalists, finalists->tried[0], toggled(hunt, manner, &change->manner),
                       error));
        }
    }
    return KR_OK;
}

void kr_foresee_finals(const kr_hunt *hunt, kr_schedule *schedule)
{
    size_t rivals = MOST_LEADERS;
    bool has_new_text = false;
    for (const kr_change *change = hunt->changes; change < hunt->changes + hunt->change_count;
         change++) {
        bool builds = change->manner.math != hunt->usual.math || change->manner.is_native;
        rivals += change->is_promising;
        has_new_text |= change->is_promising && builds;
    }
    schedule->building_races = hunt->lane->adapter->repeats_builds ? 2 : has_new_text;
    schedule->rival_count = kr_min(rivals, kr_max(hunt->room, 2) - 1);
    schedule->is_in_turn = hunt->room < 2;
}

/* How many things a finalist changes. One that changes fewer wins where the times are alike, and
 * one that keeps to a math contract over one that does not. */
static int count_changes(const kr_hunt *hunt, const field *finalists, size_t index)
{
    const kr_manner *manner = &finalists->recipes[index].manner;
    int math = manner->math == hunt->usual.math ? 0 : manner->math == KR_MATH_STOCK ? 2 : 1;
    return (finalists->tried[index] != NULL) + math +
           (manner->is_recorded != hunt->usual.is_recorded) +
           (manner->is_native != hunt->usual.is_native);
}

/* Leaves `best` as it is if none passed. */
static kr_status play_off(kr_hunt *hunt, const field *finalists, size_t *best, kr_error *error)
{
    const double cost_of_a_change = 0.005;
    kr_results scratch = {0};
    kr_status status =
        kr_hunt_race(hunt, finalists->recipes, finalists->count, KR_PACE_QUICK,
                     kr_play_off_seconds(hunt->tuning->budget_seconds), &scratch, error);
    double least = 0;
    for (size_t i = 0; status == KR_OK && i < finalists->count; i++) {
        double cost = kr_cost_of(scratch.races, i) *
                      (1 + cost_of_a_change * count_changes(hunt, finalists, i));
        if (cost > 0 && (least == 0 || cost < least)) {
            least = cost;
            *best = i;
        }
    }
    kr_arena_free(&scratch.arena);
    return status;
}

/* A process has its own luck too, so the challenger does not get the worker that it won with. */
static kr_status challenge_default(kr_hunt *hunt, const field *finalists, size_t best, bool *wins,
                                   kr_error *error)
{
    double budget_seconds = kr_challenge_seconds(hunt->tuning->budget_seconds);
    size_t challenger = best == 0;
    size_t holder = !challenger;
    kr_recipe recipes[2];
    recipes[challenger] = finalists->recipes[best];
    recipes[holder] = (kr_recipe){hunt->tuner->problem, hunt->usual, NULL};
    kr_results scratch = {0};
    bool affords_restarts = budget_seconds >= KR_LEAST_BLOCKS * hunt->default_seconds;
    kr_status status = kr_hunt_race(hunt, recipes, KR_COUNT(recipes),
                                    affords_restarts ? hunt->tuner->options->pace : KR_PACE_QUICK,
                                    budget_seconds, &scratch, error);
    const kr_race_result *race = scratch.races;
    kr_comparison pair;
    *wins = false;
    if (status == KR_OK &&
        kr_comparisons_find(kr_comparisons_of_equal_work(race), challenger, holder, &pair) &&
        (hunt->tuning->bars_default || (pair.ratio <= least_lead && pair.high < 1))) {
        *wins = true;
        hunt->tuning->gain = 1 / pair.ratio;
        hunt->tuning->gain_low = 1 / pair.high;
        hunt->tuning->gain_high = 1 / pair.low;
    } else if (status == KR_OK) {
        *wins = kr_cost_of(race, challenger) > 0 && kr_cost_of(race, holder) == 0;
    }
    kr_arena_free(&scratch.arena);
    return status;
}

static kr_status decide(kr_hunt *hunt, field *finalists, kr_error *error)
{
    KR_TRY(choose_finalists(hunt, finalists, error));
    size_t best = finalists->count == 1 ? 0 : finalists->count;
    KR_TRY(finalists->count > 1 ? play_off(hunt, finalists, &best, error) : KR_OK);
    bool wins = best < finalists->count && count_changes(hunt, finalists, best) > 0;
    if (wins && hunt->default_passes) {
        KR_TRY(challenge_default(hunt, finalists, best, &wins, error));
    }
    hunt->tuning->manner = wins ? finalists->recipes[best].manner : hunt->usual;
    if (wins && finalists->tried[best]) {
        hunt->tuning->winner =
            kr_choice_at(&hunt->tuner->space, &finalists->tried[best]->point, hunt->tuner->records);
    }
    return KR_OK;
}

kr_status kr_hold_finals(kr_hunt *hunt, kr_error *error)
{
    field finalists = {0};
    kr_status status = decide(hunt, &finalists, error);
    for (size_t i = 0; i < finalists.count; i++) {
        kr_drop_candidate(hunt->tuner, finalists.recipes[i].problem);
    }
    return status;
}
