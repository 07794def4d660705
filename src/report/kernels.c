/* What the drivers tell of a race's kernels, side by side. */
#include <math.h>

#include "report/parts.h"

enum {
    FACTS = 4
};

/* Counts of one class of instructions differ notably from this ratio on. */
static const double notable_ratio = 1.5;

/* NULL for a lane that has no such kernel, as a tuned one may not. */
static const kr_kernel_facts *facts_of(const kr_lane_result *lane, size_t kernel, const char *name)
{
    return kernel < lane->kernel_count && strcmp(lane->kernels[kernel].name, name) == 0
               ? &lane->kernels[kernel].inspection.facts
               : NULL;
}

typedef struct {
    const kr_race_result *race;
    size_t kernel;
    const char *name;
    kr_grid grid;
} table;

/* Values below 0 are not told, and a row of those alone is left out. */
static void add_row(table *t, const char *what, const double *values, bool is_share)
{
    bool is_told = false;
    for (size_t i = 0; i < t->race->lane_count; i++) {
        is_told |= values[i] >= 0;
    }
    if (!is_told) {
        return;
    }
    kr_grid_start_row(&t->grid);
    kr_grid_add_words(&t->grid, kr_arena_format(&t->grid.arena, "  %s", what));
    for (size_t i = 0; i < t->race->lane_count; i++) {
        kr_label label = values[i] < 0 ? (kr_label){"-"}
                         : is_share    ? kr_label_share(values[i])
                                       : kr_label_count((uint64_t)values[i]);
        if (t->race->lanes[i].kernel_count > 0) {
            kr_grid_add_figure(&t->grid, label.text);
        }
    }
}

static void add_resources(table *t)
{
    static const char *const names[FACTS] = {"registers", "spilled bytes", "shared bytes",
                                             "occupancy"};
    double values[FACTS][KR_MAX_LANES] = {{0}};
    for (size_t i = 0; i < t->race->lane_count; i++) {
        const kr_kernel_facts *facts = facts_of(&t->race->lanes[i], t->kernel, t->name);
        values[0][i] = facts ? (double)facts->registers : KR_UNTOLD;
        values[1][i] = facts ? (double)facts->spill_bytes : KR_UNTOLD;
        values[2][i] = facts ? (double)facts->shared_bytes : KR_UNTOLD;
        values[3][i] = facts ? facts->occupancy : KR_UNTOLD;
    }
    for (size_t row = 0; row < FACTS; row++) {
        add_row(t, names[row], values[row], row == FACTS - 1);
    }
}

/* The first class of any lane that comes after `previous` by name, or NULL. */
static const char *next_class(const table *t, const char *previous)
{
    const char *next = NULL;
    for (size_t i = 0; i < t->race->lane_count; i++) {
        const kr_kernel_facts *facts = facts_of(&t->race->lanes[i], t->kernel, t->name);
        for (size_t c = 0; facts && c < facts->class_count; c++) {
            const char *name = facts->classes[c].name;
            next = strcmp(name, previous) > 0 && (!next || strcmp(name, next) < 0) ? name : next;
        }
    }
    return next;
}

static double count_of(const kr_kernel_facts *facts, const char *name)
{
    for (size_t c = 0; facts && c < facts->class_count; c++) {
        if (strcmp(facts->classes[c].name, name) == 0) {
            return facts->classes[c].count;
        }
    }
    return facts && facts->class_count > 0 ? 0 : KR_UNTOLD;
}

static void add_instructions(table *t)
{
    for (const char *name = next_class(t, ""); name; name = next_class(t, name)) {
        double counts[KR_MAX_LANES] = {0};
        double least = INFINITY;
        double most = 0;
        for (size_t i = 0; i < t->race->lane_count; i++) {
            counts[i] = count_of(facts_of(&t->race->lanes[i], t->kernel, t->name), name);
            least = counts[i] >= 0 ? fmin(least, counts[i]) : least;
            most = fmax(most, counts[i]);
        }
        if (most >= notable_ratio * least && (least == 0 || most - least > 1)) {
            add_row(t, kr_arena_format(&t->grid.arena, "PTX %s", name), counts, false);
        }
    }
}

static void write_kernel(table *t, bool colour, kr_text *text)
{
    kr_grid_start_row(&t->grid);
    kr_grid_add_words(&t->grid,
                      kr_arena_format(&t->grid.arena, "What the drivers tell of %s", t->name));
    for (size_t i = 0; i < t->race->lane_count; i++) {
        if (t->race->lanes[i].kernel_count > 0) {
            kr_grid_add(&t->grid, (kr_cell){.text = kr_lane_label(t->race, i).text, .bold = true});
        }
    }
    add_resources(t);
    add_instructions(t);
    if (!kr_grid_drop_if_bare(&t->grid)) {
        kr_text_append(text, "\n");
        kr_grid_finish(&t->grid, colour, text);
    }
}

void kr_report_kernels(const kr_race_result *race, bool colour, kr_text *text)
{
    const kr_lane_result *fullest = race->lanes;
    for (size_t i = 0; i < race->lane_count; i++) {
        fullest = race->lanes[i].kernel_count > fullest->kernel_count ? &race->lanes[i] : fullest;
    }
    for (size_t k = 0; k < fullest->kernel_count; k++) {
        write_kernel(&(table){.race = race, .kernel = k, .name = fullest->kernels[k].name}, colour,
                     text);
    }
}
