#include "report/charts/stints.h"

#include <stdlib.h>

#include "report/charts/lettering.h"
#include "report/charts/wording.h"
#include "report/parts.h"

enum {
    MOST_NAMING_SETTINGS = 64
};

static int compare_settings(const kr_setting *a, const kr_setting *b)
{
    if (a->kind != b->kind) {
        return KR_ORDER(a->kind, b->kind);
    }
    return a->kind == KR_SETTING_SIZE   ? KR_ORDER(a->size, b->size)
           : a->kind == KR_SETTING_REAL ? KR_ORDER(a->real, b->real)
                                        : strcmp(a->text, b->text);
}

static int by_problem(const void *first, const void *second)
{
    const kr_stint *a = first;
    const kr_stint *b = second;
    const kr_settings *ours = &a->race->params;
    const kr_settings *theirs = &b->race->params;
    int order = KR_ORDER(a->race->domain, b->race->domain);
    order = order != 0 ? order : strcmp(a->race->workload, b->race->workload);
    for (size_t i = 0; order == 0 && i < kr_min(ours->count, theirs->count); i++) {
        order = compare_settings(&ours->items[i], &theirs->items[i]);
    }
    order = order != 0 ? order : KR_ORDER(ours->count, theirs->count);
    return order != 0 ? order : KR_ORDER(a->number, b->number);
}

void kr_stints_sort(kr_panel *panel)
{
    qsort(panel->stints, panel->stint_count, sizeof *panel->stints, by_problem);
}

/* The names of the settings that differ between the stints of one workload. */
typedef struct {
    const char *names[MOST_NAMING_SETTINGS];
    size_t count;
    bool math;
    bool has_given_size;                  /* among those that differ */
    bool was_given[MOST_NAMING_SETTINGS]; /* in some race */
} differences;

/* The count where it is not among them. */
static size_t place_of(const differences *differing, const char *name)
{
    size_t place = 0;
    while (place < differing->count && strcmp(differing->names[place], name) != 0) {
        place++;
    }
    return place;
}

static size_t count_settings(const kr_race_result *race)
{
    return kr_min(race->params.count + race->config.count, MOST_NAMING_SETTINGS);
}

static void note_differences(const kr_race_result *race, const kr_race_result *other,
                             differences *differing)
{
    for (size_t i = 0; i < count_settings(race) && differing->count < MOST_NAMING_SETTINGS; i++) {
        const kr_setting *setting = kr_setting_of_problem(race, i);
        const kr_setting *twin = setting ? kr_setting_find(other, setting->name) : NULL;
        if (setting && (twin ? strcmp(twin->text, setting->text) != 0 : setting->given)) {
            size_t place = place_of(differing, setting->name);
            differing->count += place == differing->count;
            differing->names[place] = setting->name;
            differing->was_given[place] |= setting->given;
            differing->has_given_size |= setting->given && setting->kind == KR_SETTING_SIZE;
        }
    }
    differing->math |= race->math != other->math;
}

/* Sizes that merely follow one that was given would only lengthen a name. */
static const char *name_of(const kr_stint *stint, const differences *differing, kr_arena *arena)
{
    const kr_race_result *race = stint->race;
    kr_text name = {0};
    kr_text_append(&name, race->workload);
    for (size_t i = 0; i < count_settings(race); i++) {
        const kr_setting *setting = kr_setting_of_problem(race, i);
        size_t place = setting ? place_of(differing, setting->name) : differing->count;
        if (place < differing->count &&
            (differing->was_given[place] || setting->kind != KR_SETTING_SIZE ||
             !differing->has_given_size)) {
            kr_name_add_setting(&name, race, setting);
        }
    }
    if (differing->math) {
        kr_text_format(&name, " math=%s", kr_math_names[race->math]);
    }
    const char *printable = kr_lettering_name(kr_text_string(&name), arena);
    kr_text_free(&name);
    return printable;
}

void kr_stints_name(kr_panel *panel, kr_arena *arena)
{
    const char **keys = kr_arena_allocate(arena, panel->stint_count, sizeof *keys);
    for (size_t i = 0; i < panel->stint_count; i++) {
        keys[i] = panel->stints[i].race->workload;
    }
    panel->workloads = kr_group_by_key(keys, panel->stint_count, arena);
    for (size_t w = 0; w < panel->workloads.count; w++) {
        const kr_key_group *siblings = &panel->workloads.items[w];
        const kr_race_result *first = panel->stints[siblings->members[0]].race;
        const char *workload = kr_lettering_name(first->workload, arena);
        differences differing = {0};
        for (size_t i = 1; i < siblings->count; i++) {
            note_differences(first, panel->stints[siblings->members[i]].race, &differing);
            note_differences(panel->stints[siblings->members[i]].race, first, &differing);
        }
        for (size_t i = 0; i < siblings->count; i++) {
            kr_stint *stint = &panel->stints[siblings->members[i]];
            stint->workload = workload;
            keys[siblings->members[i]] = name_of(stint, &differing, arena);
        }
    }
    const kr_key_groups repeats = kr_group_by_key(keys, panel->stint_count, arena);
    for (const kr_key_group *set = repeats.items; set < repeats.items + repeats.count; set++) {
        for (size_t i = 0; i < set->count; i++) {
            kr_stint *stint = &panel->stints[set->members[i]];
            stint->name =
                kr_arena_format(arena, "%s%s%s", keys[set->members[i]],
                                set->count > 1 ? kr_arena_format(arena, " #%zu", i + 1) : "",
                                stint->is_in_doubt ? " †" : "");
        }
    }
}

kr_choice_of_stints kr_stints_choose(const kr_panel *panel, const bool *eligible, size_t most,
                                     kr_arena *arena)
{
    const kr_key_groups *workloads = &panel->workloads;
    kr_choice_of_stints choice = {.items = kr_arena_allocate(arena, most, sizeof(kr_stint *))};
    kr_key_group *pools = kr_arena_allocate(arena, workloads->count, sizeof *pools);
    for (size_t w = 0; w < workloads->count; w++) {
        const kr_key_group *all = &workloads->items[w];
        pools[w].members = kr_arena_allocate(arena, all->count, sizeof(size_t));
        for (size_t i = 0; i < all->count; i++) {
            if (!eligible || eligible[all->members[i]]) {
                pools[w].members[pools[w].count++] = all->members[i];
            }
        }
        choice.eligible_count += pools[w].count;
    }

    size_t *shares = kr_arena_allocate(arena, workloads->count, sizeof *shares);
    for (size_t left = kr_min(most, choice.eligible_count); left > 0;) {
        for (size_t w = 0; w < workloads->count && left > 0; w++) {
            bool takes_one = shares[w] < pools[w].count;
            shares[w] += takes_one;
            left -= takes_one;
        }
    }
    for (size_t w = 0; w < workloads->count; w++) {
        choice.workload_count += pools[w].count > 0 && shares[w] == 0;
        for (size_t i = 0; i < shares[w]; i++) {
            choice.items[choice.count++] =
                &panel->stints[pools[w].members[kr_evenly(i, shares[w], pools[w].count)]];
        }
    }
    return choice;
}

size_t kr_stint_best(const kr_stint *stint)
{
    size_t best = KR_MOST_ENTRANTS;
    for (size_t i = 0; i < KR_MOST_ENTRANTS; i++) {
        const kr_lane_result *lane = stint->lanes[i];
        if (kr_has_speed(lane) && !lane->lane.library &&
            (best == KR_MOST_ENTRANTS ||
             kr_seconds_of_equal_work(stint->race, lane) <
                 kr_seconds_of_equal_work(stint->race, stint->lanes[best]))) {
            best = i;
        }
    }
    return best;
}

bool kr_stint_compare(const kr_stint *stint, size_t a, size_t b, kr_comparison *pair)
{
    const kr_lane_result *lanes = stint->race->lanes;
    return kr_has_speed(stint->lanes[a]) && kr_has_speed(stint->lanes[b]) &&
           kr_comparisons_find(kr_comparisons_of_equal_work(stint->race),
                               (size_t)(stint->lanes[a] - lanes), (size_t)(stint->lanes[b] - lanes),
                               pair);
}

const kr_rate *kr_rate_of_equal_work(const kr_race_result *race)
{
    for (const kr_rate *rate = race->rates; rate < race->rates + race->rate_count; rate++) {
        if ((rate->kind == KR_RATE_TERAFLOPS && race->flops > 0) ||
            (rate->kind == KR_RATE_GIGABYTES && race->bytes > 0) || rate->kind == KR_RATE_ITEMS ||
            rate->kind == KR_RATE_ITEM_TIME) {
            return rate;
        }
    }
    return kr_race_is_solver(race) || race->rate_count == 0 ? NULL : race->rates;
}
