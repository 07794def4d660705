/* What stands under the headline, so that nobody quotes it without knowing. */
#include "report/pages/sections.h"
#include "results/speeds.h"

enum {
    MOST_EXAMPLES = 3
};

/* One kind of trouble: how often it came, and its first few cases. */
typedef struct {
    size_t count;
    kr_text examples;
} trouble;

typedef struct {
    trouble failures;
    trouble disturbances;
    trouble doubts;
    trouble unconfirmed;
    kr_mentions causes; /* of the disturbances */
} troubles;

KR_PRINTF(2, 3)
static void note(trouble *kind, const char *format, ...)
{
    if (kind->count++ < MOST_EXAMPLES) {
        va_list arguments;
        va_start(arguments, format);
        kr_text_append(&kind->examples, kind->count > 1 ? "; " : "");
        kr_text_format_list(&kind->examples, format, arguments);
        va_end(arguments);
    }
}

static void look_at(const kr_race_result *race, const char *name, troubles *found)
{
    for (size_t i = 0; i < race->lane_count; i++) {
        const kr_lane_result *lane = &race->lanes[i];
        if (kr_lane_status_fails(lane->status)) {
            note(&found->failures, "%s in %s (%s)", kr_lane_label(race, i).text, name,
                 kr_lane_status_names[lane->status]);
        }
        if (lane->seconds > 0 && lane->checked == KR_BY_NOTHING) {
            note(&found->unconfirmed, "%s in %s", kr_lane_label(race, i).text, name);
        }
    }
    const char *disturbance = kr_race_disturbance(race);
    if (disturbance) {
        note(&found->disturbances, "%s", name);
        kr_mentions_add(&found->causes, disturbance);
    }
    for (size_t i = 0; i < race->warnings.count; i++) {
        if (!disturbance || !strstr(race->warnings.items[i], disturbance)) {
            note(&found->doubts, "%s (%s)", name, race->warnings.items[i]);
        }
    }
}

static void tell(trouble *kind, const char *title, const char *meaning, kr_page *page)
{
    if (kind->count > MOST_EXAMPLES) {
        kr_text_format(&kind->examples, "; and %s more",
                       kr_label_count(kind->count - MOST_EXAMPLES).text);
    }
    if (kind->count > 0) {
        kr_page_add(page, KR_BLOCK_WARNING, title, "%s: %s.", meaning,
                    kr_text_string(&kind->examples));
    }
    kr_text_free(&kind->examples);
}

void kr_tell_warnings(const kr_runs *runs, const kr_sheets *sheets, kr_page *page)
{
    troubles found = {0};
    bool names_devices = false; /* so that a CPU's troubles are not taken for the GPU's */
    for (size_t i = 0; i < sheets->count; i++) {
        names_devices |= strcmp(sheets->items[i].devices, sheets->items->devices) != 0;
    }
    for (const kr_sheet *sheet = sheets->items; sheet < sheets->items + sheets->count; sheet++) {
        for (size_t i = 0; i < sheet->series.race_count; i++) {
            const char *name = sheet->names[i];
            look_at(&sheet->series.races[i],
                    names_devices ? kr_arena_format(page->arena, "%s on %s", name, sheet->devices)
                                  : name,
                    &found);
        }
    }
    trouble unfinished = {0};
    trouble untimed = {0};
    for (const kr_results *run = runs->items; run < runs->items + runs->count; run++) {
        if (!run->complete) {
            note(&unfinished, "%s, which has %zu", run->path ? run->path : "this run",
                 run->race_count);
        }
        if (!kr_is_timed(run) && run->scaling_count + run->split_count == 0) {
            note(&untimed, "%s", run->path ? run->path : "this run");
        }
    }
    tell(&untimed, "Nothing timed", "There are no speeds in", page);
    tell(&unfinished, "Incomplete", "Races were still to come", page);
    tell(&found.failures, "Failed lanes", "These have no figure", page);
    tell(&found.disturbances, "Disturbed",
         kr_arena_format(page->arena, "Since %s, these races are in doubt",
                         kr_mentions_join(&found.causes, page->arena)),
         page);
    tell(&found.doubts, "Doubtful", "These races came with a warning", page);
    tell(&found.unconfirmed, "Unconfirmed", "These answers were held against nothing", page);
}
