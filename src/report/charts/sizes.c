/* Finds sweeps: races of one workload that differ in one whole-number parameter. */
#include <stdlib.h>

#include "report/charts/album.h"
#include "report/charts/lettering.h"
#include "report/charts/sweeps.h"
#include "report/charts/wording.h"
#include "report/parts.h"

enum {
    MOST_PARAMS = 32 /* that are looked at */
};

/* Whether a setting must be alike across a sweep. A size that was not given may follow the one
 * that is swept, as the m and k of a product follow its n. */
static bool is_fixed(const kr_setting *setting, const char *param)
{
    return setting && strcmp(setting->name, param) != 0 &&
           (setting->given || setting->kind != KR_SETTING_SIZE);
}

static uint64_t size_of(const kr_race_result *race, const char *param)
{
    const kr_setting *setting = kr_settings_find(&race->params, param);
    return setting && setting->kind == KR_SETTING_SIZE ? setting->size : 0;
}

/* NULL for a race that can be in no sweep of the parameter. */
static const char *key_of(const kr_race_result *race, const char *param, kr_arena *arena)
{
    const kr_rate *rate = kr_rate_of_equal_work(race);
    if (!rate || size_of(race, param) == 0) {
        return NULL;
    }
    kr_text key = {0};
    kr_key_add(&key, kr_math_names[race->math]);
    kr_key_add(&key, kr_rate_kind_names[rate->kind]);
    kr_key_add(&key, rate->heading);
    for (size_t i = 0; i < race->params.count + race->config.count; i++) {
        const kr_setting *setting = kr_setting_of_problem(race, i);
        if (is_fixed(setting, param)) {
            kr_key_add(&key, setting->name);
            kr_key_add(&key, setting->text);
        }
    }
    return kr_text_finish(&key, arena);
}

static int by_size(const void *first, const void *second)
{
    const kr_sweep_stop *a = first;
    const kr_sweep_stop *b = second;
    return a->size != b->size ? KR_ORDER(a->size, b->size) : KR_ORDER(a->stint, b->stint);
}

static void name_followers(const kr_sweeps *figure, kr_text *caption, kr_arena *arena)
{
    const kr_settings *params = &figure->items->stops->stint->race->params;
    kr_text followers = {0};
    for (size_t i = 0; i < kr_min(params->count, MOST_PARAMS); i++) {
        const char *name = params->items[i].name;
        bool changes = false;
        for (const kr_sweep *sweep = figure->items; sweep < figure->items + figure->count;
             sweep++) {
            for (size_t other = 1; other < sweep->stop_count; other++) {
                changes |= size_of(sweep->stops[other].stint->race, name) !=
                           size_of(sweep->stops->stint->race, name);
            }
        }
        if (changes && strcmp(name, figure->items->param) != 0) {
            kr_text_format(&followers, "%s%s", followers.length > 0 ? ", " : "", name);
        }
    }
    if (followers.length > 0) {
        kr_text_format(caption, " Also changing: %s.",
                       kr_lettering_name(kr_text_finish(&followers, arena), arena));
    }
}

static void write_caption(const kr_sweeps *figure, kr_text *caption, kr_arena *arena)
{
    const kr_stint *stints[KR_MOST_SWEEPS * KR_MOST_STOPS];
    kr_choice_of_stints shown = {.items = stints};
    size_t missing = 0;
    bool has_repeats = false;
    for (const kr_sweep *sweep = figure->items; sweep < figure->items + figure->count; sweep++) {
        shown.eligible_count += sweep->race_count;
        for (const kr_sweep_stop *at = sweep->stops; at < sweep->stops + sweep->stop_count; at++) {
            stints[shown.count++] = at->stint;
            has_repeats |= at > sweep->stops && at->size == at[-1].size;
            for (size_t lane = 0; lane < KR_MOST_ENTRANTS; lane++) {
                missing += at->stint->lanes[lane] && kr_sweep_speed(sweep, at, lane) == 0;
            }
        }
    }
    kr_text_format(caption, "Each mark is a lane's median in one race.%s%s",
                   has_repeats ? " Lines go through the mean of a size's repeats." : "",
                   figure->count > 1 ? " The plots have the same upright axis." : "");
    name_followers(figure, caption, arena);
    if (missing > 0) {
        kr_text_format(caption, " %zu %s no speed, and so no mark.", missing,
                       kr_plural(missing, "lane has", "lanes have"));
    }
    kr_caption_stints(caption, &shown);
}

static const char *name_of(const kr_sweep *sweep, bool with_math, kr_arena *arena)
{
    const kr_race_result *race = sweep->stops->stint->race;
    kr_text words = {0};
    kr_text_append(&words, race->workload);
    for (size_t i = 0; i < race->params.count + race->config.count; i++) {
        const kr_setting *setting = kr_setting_of_problem(race, i);
        if (is_fixed(setting, sweep->param) && setting->given) {
            kr_name_add_setting(&words, race, setting);
        }
    }
    if (with_math) {
        kr_text_format(&words, " math=%s", kr_math_names[race->math]);
    }
    return kr_lettering_name(kr_text_finish(&words, arena), arena);
}

/* Draws those that have been gathered, if any, and empties the figure. */
static void add_figure(kr_album *album, kr_sweeps *figure)
{
    if (figure->count > 0 && kr_album_admits(album, KR_CHART_SIZES)) {
        kr_arena *arena = &album->scratch;
        const kr_sweep *first = figure->items;
        bool with_math = false;
        for (size_t i = 0; i < figure->count; i++) {
            with_math |=
                figure->items[i].stops->stint->race->math != first->stops->stint->race->math;
        }
        for (size_t i = 0; i < figure->count; i++) {
            figure->items[i].name = name_of(&figure->items[i], with_math, arena);
        }
        const char *topic = figure->count > 1 ? first->stops->stint->workload : first->name;
        kr_draft draft = {
            KR_CHART_SIZES,
            first->panel,
            topic,
            kr_arena_format(arena, "%s against %s", topic, kr_lettering_name(first->param, arena)),
            .paint = kr_sweeps_paint,
            .figure = figure,
        };
        write_caption(figure, &draft.caption, arena);
        kr_album_add(album, &draft);
    }
    figure->count = 0;
}

static void gather(kr_album *album, kr_sweeps *figure, const kr_sweep *sweep)
{
    const kr_rate *rate = figure->count > 0 ? figure->items->rate : sweep->rate;
    if (figure->count == KR_MOST_SWEEPS || rate->kind != sweep->rate->kind ||
        strcmp(rate->heading, sweep->rate->heading) != 0) {
        add_figure(album, figure);
    }
    figure->items[figure->count++] = *sweep;
}

static void chart_param(kr_album *album, const kr_panel *panel, const kr_key_group *workload,
                        const char *param, bool varies_alone)
{
    kr_arena arena = {0};
    const char **keys = kr_arena_allocate(&arena, workload->count, sizeof *keys);
    for (size_t i = 0; i < workload->count; i++) {
        keys[i] = key_of(panel->stints[workload->members[i]].race, param, &arena);
    }
    const kr_key_groups sweeps = kr_group_by_key(keys, workload->count, &arena);
    kr_sweeps figure = {0};
    for (const kr_key_group *set = sweeps.items; set < sweeps.items + sweeps.count; set++) {
        kr_sweep_stop *stops = kr_arena_allocate(&arena, set->count, sizeof *stops);
        bool was_given = false;
        for (size_t i = 0; i < set->count; i++) {
            const kr_stint *stint = &panel->stints[workload->members[set->members[i]]];
            stops[i] = (kr_sweep_stop){size_of(stint->race, param), stint};
            was_given |= kr_settings_find(&stint->race->params, param)->given;
        }
        qsort(stops, set->count, sizeof *stops, by_size);
        kr_sweep sweep = {panel, param, kr_rate_of_equal_work(stops->stint->race),
                          .stop_count = kr_min(set->count, KR_MOST_STOPS),
                          .race_count = set->count};
        for (size_t i = 0; i < sweep.stop_count; i++) {
            sweep.stops[i] = stops[kr_evenly(i, sweep.stop_count, set->count)];
        }
        bool shown[KR_MOST_ENTRANTS] = {0};
        kr_bounds speeds = {0};
        kr_sweep_survey(&sweep, &speeds, shown);
        if (sweep.stop_count > 1 && (was_given || varies_alone) &&
            stops->size < stops[set->count - 1].size && speeds.is_set) {
            gather(album, &figure, &sweep);
        }
    }
    add_figure(album, &figure);
    kr_arena_free(&arena);
}

static bool varies(const kr_panel *panel, const kr_key_group *workload, const char *param)
{
    uint64_t first = size_of(panel->stints[*workload->members].race, param);
    bool does = false;
    for (size_t i = 1; i < workload->count && !does; i++) {
        does = size_of(panel->stints[workload->members[i]].race, param) != first;
    }
    return does;
}

void kr_chart_sizes(kr_album *album, const kr_panel *panel)
{
    const kr_key_groups *all = &panel->workloads;
    for (const kr_key_group *workload = all->items; workload < all->items + all->count;
         workload++) {
        const kr_settings *params = &panel->stints[*workload->members].race->params;
        const char *varying[MOST_PARAMS];
        size_t count = 0;
        for (size_t i = 0; i < kr_min(params->count, MOST_PARAMS); i++) {
            varying[count] = params->items[i].name;
            count += varies(panel, workload, varying[count]);
        }
        for (size_t i = 0; i < count; i++) {
            chart_param(album, panel, workload, varying[i], count == 1);
        }
    }
}
