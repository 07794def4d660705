#include "report/charts/panels.h"

#include <stdlib.h>

#include "report/charts/lettering.h"
#include "report/charts/stints.h"
#include "report/parts.h"

typedef struct {
    kr_stint *items;
    size_t count;
} stint_list;

/* Whether the race says anything of speed: a time, or that no lane could have one. */
static bool was_timed(const kr_race_result *race)
{
    bool has_passed = false;
    for (size_t i = 0; i < race->lane_count; i++) {
        if (kr_has_speed(&race->lanes[i])) {
            return true;
        }
        has_passed |= race->lanes[i].status == KR_LANE_OK;
    }
    return !has_passed;
}

static void add_stints(stint_list *stints, const kr_results *results, const kr_race_result *race,
                       kr_arena *arena)
{
    for (size_t i = 0; i < race->lane_count; i++) {
        const kr_device *device = race->lanes[i].lane.device;
        bool is_new = device && race->lanes[i].lane.adapter;
        for (size_t j = 0; j < i; j++) {
            is_new &= race->lanes[j].lane.device != device || !race->lanes[j].lane.adapter;
        }
        if (is_new) {
            stints->items = kr_arena_grow(arena, stints->items, stints->count, sizeof(kr_stint));
            stints->items[stints->count] = (kr_stint){
                .results = results,
                .race = race,
                .device = device,
                .number = stints->count,
                .is_in_doubt = kr_race_is_in_doubt(race),
            };
            stints->count++;
        }
    }
}

/* ---- Entrants ---- */

static bool are_namesakes(const kr_lane *a, const kr_lane *b)
{
    return !a->library == !b->library && strcmp(kr_lane_title(a), kr_lane_title(b)) == 0;
}

static bool are_alike(const kr_lane *a, const kr_lane *b)
{
    return a->api == b->api && are_namesakes(a, b) &&
           (a->adapter == b->adapter || strcmp(a->adapter->driver, b->adapter->driver) == 0);
}

static bool is_in_stint(const kr_stint *stint, size_t lane)
{
    return stint->race->lanes[lane].lane.device == stint->device &&
           stint->race->lanes[lane].lane.adapter;
}

static kr_entrant entrant_of(const kr_stint *stint, size_t lane)
{
    kr_entrant entrant = {.lane = &stint->race->lanes[lane].lane};
    for (size_t i = 0; i < lane; i++) {
        entrant.repeat +=
            is_in_stint(stint, i) && are_alike(&stint->race->lanes[i].lane, entrant.lane);
    }
    return entrant;
}

/* The count of entrants where it is not among them. */
static size_t place_of(const kr_panel *panel, const kr_entrant *entrant)
{
    size_t place = 0;
    while (place < panel->entrant_count &&
           !(panel->entrants[place].repeat == entrant->repeat &&
             are_alike(panel->entrants[place].lane, entrant->lane))) {
        place++;
    }
    return place;
}

static void enter(kr_panel *panel, const kr_entrant *entrant)
{
    if (place_of(panel, entrant) < panel->entrant_count) {
        return;
    }
    if (panel->entrant_count == KR_MOST_ENTRANTS) {
        panel->has_more_entrants = true;
        return;
    }
    size_t place = panel->entrant_count++;
    for (; place > 0 &&
           kr_rank_of_lane(panel->entrants[place - 1].lane) > kr_rank_of_lane(entrant->lane);
         place--) {
        panel->entrants[place] = panel->entrants[place - 1];
    }
    panel->entrants[place] = *entrant;
}

static void name_entrant(const kr_panel *panel, kr_entrant *entrant, kr_arena *arena)
{
    const kr_lane *lane = entrant->lane;
    size_t namesakes = 0;
    size_t number = 0;
    bool drivers_differ = false;
    for (size_t i = 0; i < panel->entrant_count; i++) {
        if (are_namesakes(panel->entrants[i].lane, lane)) {
            namesakes++;
            number = &panel->entrants[i] == entrant ? namesakes : number;
            drivers_differ |= !are_alike(panel->entrants[i].lane, lane);
        }
    }
    const char *title = kr_lettering_name(kr_lane_title(lane), arena);
    entrant->title = namesakes > 1 ? kr_arena_format(arena, "%s #%zu", title, number) : title;
    entrant->sort = lane->library                           ? "library"
                    : kr_adapter_is_software(lane->adapter) ? "software"
                                                            : NULL;
    entrant->label = entrant->sort
                         ? kr_arena_format(arena, "%s (%s)", entrant->title, entrant->sort)
                         : entrant->title;
    if (drivers_differ) {
        entrant->label = kr_arena_format(arena, "%s, %s", entrant->label,
                                         kr_lettering_name(lane->adapter->driver, arena));
    }
    entrant->has_namesake = namesakes > 1;
    entrant->marker = kr_marker_of(lane);
    entrant->marker.is_dotted = number > 1;
}

static void seat_lanes(kr_panel *panel, kr_arena *arena)
{
    for (kr_stint *stint = panel->stints; stint < panel->stints + panel->stint_count; stint++) {
        for (size_t i = 0; i < stint->race->lane_count; i++) {
            if (is_in_stint(stint, i)) {
                const kr_entrant entrant = entrant_of(stint, i);
                enter(panel, &entrant);
            }
        }
    }
    for (kr_stint *stint = panel->stints; stint < panel->stints + panel->stint_count; stint++) {
        for (size_t i = 0; i < stint->race->lane_count; i++) {
            if (is_in_stint(stint, i)) {
                const kr_entrant entrant = entrant_of(stint, i);
                size_t place = place_of(panel, &entrant);
                if (place < panel->entrant_count) {
                    stint->lanes[place] = &stint->race->lanes[i];
                }
            }
        }
    }
    for (size_t i = 0; i < panel->entrant_count; i++) {
        name_entrant(panel, &panel->entrants[i], arena);
    }
}

/* ---- Devices ---- */

/* A card is known by its UUID, since a container has a new host name each time. */
static const char *key_of_device(const kr_stint *stint, kr_arena *arena)
{
    const kr_device *device = stint->device;
    kr_text key = {0};
    kr_key_add(&key, device->name);
    if (device->kind != KR_DEVICE_CPU && kr_identity_has_uuid(&device->identity)) {
        for (size_t i = 0; i < KR_UUID_BYTES; i++) {
            kr_text_append(&key, " ");
            kr_text_append_number(&key, device->identity.uuid[i]);
        }
    } else {
        kr_key_add(&key, kr_host_of(stint->results->machine, device)->name);
        kr_text_append_number(&key, device->id);
    }
    return kr_text_finish(&key, arena);
}

/* Twins are numbered. */
static const char **name_devices(const stint_list *stints, const kr_key_groups *devices,
                                 kr_arena *arena)
{
    const char **names = kr_arena_allocate(arena, devices->count, sizeof *names);
    for (size_t i = 0; i < devices->count; i++) {
        const char *name = stints->items[devices->items[i].members[0]].device->name;
        names[i] = kr_lettering_name(*name ? name : "unnamed device", arena);
    }
    const kr_key_groups twins = kr_group_by_key(names, devices->count, arena);
    for (const kr_key_group *set = twins.items; set < twins.items + twins.count; set++) {
        for (size_t i = 0; set->count > 1 && i < set->count; i++) {
            const char **name = &names[set->members[i]];
            *name = kr_arena_format(arena, "%s #%zu", *name, i + 1);
        }
    }
    return names;
}

static void add_panel(kr_panels *panels, kr_panel panel, const stint_list *stints,
                      const kr_key_group *on_device, kr_arena *arena)
{
    bool has_speed = false;
    for (size_t i = 0; i < on_device->count; i++) {
        const kr_stint *stint = &stints->items[on_device->members[i]];
        if (stint->race->mode == panel.mode &&
            (stint->race->domain == KR_DOMAIN_OVERHEAD) == panel.is_of_overheads) {
            panel.stints = kr_arena_grow(arena, panel.stints, panel.stint_count, sizeof *stint);
            panel.stints[panel.stint_count++] = *stint;
            for (size_t lane = 0; lane < stint->race->lane_count; lane++) {
                has_speed |= is_in_stint(stint, lane) && kr_has_speed(&stint->race->lanes[lane]);
            }
        }
    }
    if (has_speed) {
        kr_stints_sort(&panel);
        seat_lanes(&panel, arena);
        kr_stints_name(&panel, arena);
        panels->items = kr_arena_grow(arena, panels->items, panels->count, sizeof panel);
        panels->items[panels->count++] = panel;
    }
}

static void add_device(kr_panels *panels, kr_panel panel, const stint_list *stints,
                       const kr_key_group *on_device, kr_arena *arena)
{
    size_t first = panels->count;
    for (int is_of_overheads = 0; is_of_overheads <= 1; is_of_overheads++) {
        panel.is_of_overheads = is_of_overheads;
        for (panel.mode = 0; kr_mode_names[panel.mode]; panel.mode++) {
            add_panel(panels, panel, stints, on_device, arena);
        }
    }
    size_t most = 0;
    for (size_t i = first; i < panels->count; i++) {
        most = kr_max(most, panels->items[i].stint_count);
    }
    for (size_t i = first; i < panels->count; i++) {
        panels->items[i].is_slight = panels->items[i].stint_count == 1 && most > 1;
    }
}

kr_panels kr_panels_of(const kr_runs *runs, kr_arena *arena)
{
    stint_list stints = {0};
    for (const kr_results *run = runs->items; run < runs->items + runs->count; run++) {
        for (size_t i = 0; i < run->race_count; i++) {
            if (was_timed(&run->races[i])) {
                add_stints(&stints, run, &run->races[i], arena);
            }
        }
    }
    if (stints.count == 0) {
        return (kr_panels){0};
    }
    const char **keys = kr_arena_allocate(arena, stints.count, sizeof *keys);
    for (size_t i = 0; i < stints.count; i++) {
        keys[i] = key_of_device(&stints.items[i], arena);
    }
    const kr_key_groups devices = kr_group_by_key(keys, stints.count, arena);
    const char **names = name_devices(&stints, &devices, arena);

    kr_panels panels = {0};
    for (int is_cpu = 0; is_cpu <= 1; is_cpu++) {
        for (size_t i = 0; i < devices.count; i++) {
            const kr_device *device = stints.items[devices.items[i].members[0]].device;
            if ((device->kind == KR_DEVICE_CPU) == is_cpu) {
                const kr_panel panel = {.device = names[i], .is_cpu = is_cpu};
                add_device(&panels, panel, &stints, &devices.items[i], arena);
            }
        }
    }
    return panels;
}
