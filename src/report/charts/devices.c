/* Devices side by side, each by its best API, on the problems that several of them ran. */
#include <math.h>
#include <stdlib.h>

#include "report/charts/album.h"
#include "report/charts/bars.h"
#include "report/charts/lettering.h"
#include "report/charts/wording.h"
#include "report/parts.h"
#include "results/speeds.h"

enum {
    MOST_BARS = 48,
    MOST_DEVICES = 12, /* for one problem */
};

typedef struct {
    const kr_panel *panel;
    const kr_stint *stint;
    size_t best;    /* entrant */
    double seconds; /* of equal work */
} showing;

typedef struct {
    showing *items;
    size_t count;
} showings;

static int by_text(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* Defaults differ from device to device, so every parameter counts, in whatever order, and so does
 * the work. */
static const char *key_of_problem(const kr_race_result *race, kr_arena *arena)
{
    const size_t count = race->params.count + race->config.count;
    const char **settings = kr_arena_allocate(arena, count + 1, sizeof *settings);
    kr_text key = {0};
    for (size_t i = 0; i < count; i++) {
        const kr_setting *setting = kr_setting_of_problem(race, i);
        if (setting) {
            kr_key_add(&key, setting->name);
            kr_key_add(&key, setting->text);
        }
        settings[i] = kr_text_finish(&key, arena);
    }
    qsort((void *)settings, count, sizeof *settings, by_text);
    kr_key_add(&key, race->workload);
    kr_text_format(&key, "%d %d %.6g %.6g ", race->math, kr_race_is_solver(race), race->flops,
                   race->bytes);
    for (size_t i = 0; i < count; i++) {
        kr_text_append(&key, settings[i]);
    }
    return kr_text_finish(&key, arena);
}

/* A CPU's overheads are left out: it has no bus to cross, and would seem to beat any GPU. */
static showings showings_of(const kr_panels *panels, kr_mode mode, kr_arena *arena)
{
    showings all = {0};
    for (const kr_panel *panel = panels->items; panel < panels->items + panels->count; panel++) {
        for (size_t i = 0; panel->mode == mode && i < panel->stint_count; i++) {
            const kr_stint *stint = &panel->stints[i];
            size_t best = kr_stint_best(stint);
            if (best < KR_MOST_ENTRANTS &&
                !(panel->is_cpu && stint->race->domain == KR_DOMAIN_OVERHEAD)) {
                all.items = kr_arena_grow(arena, all.items, all.count, sizeof(showing));
                all.items[all.count++] = (showing){
                    panel, stint, best, kr_seconds_of_equal_work(stint->race, stint->lanes[best])};
            }
        }
    }
    return all;
}

static int fastest_first(const void *first, const void *second)
{
    const showing *a = first;
    const showing *b = second;
    return a->seconds != b->seconds ? KR_ORDER(a->seconds, b->seconds)
                                    : KR_ORDER(a->panel, b->panel);
}

/* One for each device, the fastest first. Of repeats the middle one stands, so that a device
 * gains nothing by having run more often. */
static showings rivals_in(const showings *all, const kr_key_group *problem, kr_arena *arena)
{
    showing *own = kr_arena_allocate(arena, problem->count, sizeof *own);
    showings rivals = {kr_arena_allocate(arena, problem->count, sizeof *own), 0};
    for (size_t i = 0; i < problem->count;) {
        size_t count = 0;
        do {
            own[count++] = all->items[problem->members[i++]];
        } while (i < problem->count && all->items[problem->members[i]].panel == own->panel);
        qsort(own, count, sizeof *own, fastest_first);
        rivals.items[rivals.count++] = own[(count - 1) / 2];
    }
    qsort(rivals.items, rivals.count, sizeof *own, fastest_first);
    return rivals;
}

static const char *name_problem(const kr_race_result *race, kr_arena *arena)
{
    kr_text name = {0};
    kr_text_append(&name, race->workload);
    for (size_t i = 0; i < race->params.count + race->config.count; i++) {
        const kr_setting *setting = kr_setting_of_problem(race, i);
        if (setting && (setting->given || strcmp(setting->name, "n") == 0 ||
                        setting->kind == KR_SETTING_WORD)) {
            kr_name_add_setting(&name, race, setting);
        }
    }
    return kr_lettering_name(kr_text_finish(&name, arena), arena);
}

static kr_bar bar_of(const showing *rival, kr_arena *arena)
{
    const kr_race_result *race = rival->stint->race;
    const kr_lane_result *lane = rival->stint->lanes[rival->best];
    const kr_rate *rate = kr_rate_of_equal_work(race);
    return (kr_bar){
        .name = kr_arena_format(
            arena, "%s%s, %s%s", rival->panel->device, rival->panel->is_cpu ? " (CPU)" : "",
            rival->panel->entrants[rival->best].title, rival->stint->is_in_doubt ? " †" : ""),
        .figure = rate ? kr_arena_format(arena, "%s %s", kr_label_rate(rate, race, lane).text,
                                         kr_lettering_name(rate->heading, arena))
                       : kr_arena_format(arena, "%s", kr_label_seconds(rival->seconds).text),
        .amount = 1 / rival->seconds,
        .lane = &lane->lane,
    };
}

static void add_chart(kr_album *album, kr_mode mode, const showings *problems, size_t count,
                      size_t unshared_count)
{
    kr_arena *arena = &album->scratch;
    size_t most_devices = 1;
    for (size_t i = 0; i < count; i++) {
        most_devices = kr_max(most_devices, problems[i].count);
    }
    size_t shown_count = kr_min(count, MOST_BARS / kr_min(most_devices, MOST_DEVICES));
    kr_bars bars = {.axis_title = "Speed, % of the fastest device"};
    const kr_stint *stints[MOST_BARS];
    bool has_cpu = false;
    for (size_t p = 0; p < shown_count; p++) {
        const showings *rivals = &problems[kr_evenly(p, shown_count, count)];
        for (size_t i = 0; i < kr_min(rivals->count, MOST_DEVICES); i++) {
            kr_bar bar = bar_of(&rivals->items[i], arena);
            bar.heading = i == 0 ? name_problem(rivals->items->stint->race, arena) : NULL;
            stints[bars.count] = rivals->items[i].stint;
            has_cpu |= rivals->items[i].panel->is_cpu;
            kr_bars_add(&bars, bar, arena);
        }
    }
    kr_draft draft = {
        KR_CHART_DEVICES,
        .topic = kr_mode_names[mode],
        .title = kr_arena_format(arena, "Devices side by side (%s)", kr_mode_names[mode]),
        .paint = kr_bars_paint,
        .figure = &bars,
    };
    kr_text *caption = &draft.caption;
    kr_text_format(caption,
                   "Each bar is a device's fastest API on one problem, even if others tie with it. "
                   "Libraries are left out. Of repeats, the middle one stands. There are no "
                   "intervals, and separate runs differ by a few percent.%s",
                   has_cpu ? " A CPU's bar says nothing about GPUs." : "");
    kr_caption_stints(caption, &(kr_choice_of_stints){stints, bars.count, bars.count, 0});
    if (shown_count < count) {
        kr_text_format(caption, " Of %s shared problems, %zu are shown, taken evenly.",
                       kr_label_count(count).text, shown_count);
    }
    if (most_devices > MOST_DEVICES) {
        kr_text_format(caption, " Only a problem's %d fastest devices are shown.", MOST_DEVICES);
    }
    if (unshared_count > 0) {
        kr_text_format(caption, " %s %s left out, as only one device ran %s.",
                       kr_label_count(unshared_count).text,
                       kr_plural(unshared_count, "problem is", "problems are"),
                       kr_plural(unshared_count, "it", "each"));
    }
    kr_album_add(album, &draft);
}

void kr_chart_devices(kr_album *album, const kr_panels *panels)
{
    kr_arena *arena = &album->scratch;
    for (kr_mode mode = 0; kr_mode_names[mode]; mode++) {
        const showings all = showings_of(panels, mode, arena);
        if (all.count == 0 || all.items->panel == all.items[all.count - 1].panel) {
            continue;
        }
        const char **keys = kr_arena_allocate(arena, all.count, sizeof *keys);
        for (size_t i = 0; i < all.count; i++) {
            keys[i] = key_of_problem(all.items[i].stint->race, arena);
        }
        const kr_key_groups problems = kr_group_by_key(keys, all.count, arena);
        showings *shared = kr_arena_allocate(arena, problems.count, sizeof *shared);
        size_t count = 0;
        for (size_t i = 0; i < problems.count; i++) {
            shared[count] = rivals_in(&all, &problems.items[i], arena);
            count += shared[count].count > 1;
        }
        if (count > 0) {
            add_chart(album, mode, shared, count, problems.count - count);
        }
    }
}
