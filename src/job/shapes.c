/* What is tuned in a job that has no --tune: the size of its groups. */
#include <inttypes.h>

#include "job/tuning.h"

enum {
    MOST_ITEMS = 1024, /* in a group */
    LEAST_ITEMS = 16,
};

/* Of each side of a group, for grids of one, two and three dimensions. */
static const uint32_t least_sides[][3] = {{LEAST_ITEMS, 1, 1}, {4, 1, 1}, {4, 1, 1}};
static const uint32_t most_sides[][3] = {{MOST_ITEMS, 1, 1}, {256, 32, 1}, {64, 16, 8}};

static bool is_launch(const kr_script *script, size_t instruction)
{
    return script->instructions[instruction].verb == KR_DO_LAUNCH;
}

/* The axis does what a --local on the command line would, or stands for a lone launch's own. */
bool kr_takes_local_axis(const kr_script *script, size_t instruction)
{
    size_t launch_count = 0;
    for (size_t i = 0; i < script->instruction_count; i++) {
        launch_count += is_launch(script, i);
    }
    return is_launch(script, instruction) &&
           (launch_count == 1 ||
            !kr_assignment_find(&script->instructions[instruction].own, "--local"));
}

static bool is_whole(const kr_grid *grid, size_t side, uint64_t size)
{
    return !grid->in_items || grid->sizes[side] % size == 0;
}

/* A kernel need not guard against a grid that is rounded up, unless the default's is. */
static bool suits(const kr_grid *grid, size_t side, uint64_t size)
{
    return is_whole(grid, side, grid->local_size[side]) ? is_whole(grid, side, size)
                                                        : size < 2 * grid->sizes[side];
}

kr_status kr_check_whole_grids(const kr_case *c, kr_error *error)
{
    for (size_t i = 0; i < c->job->script->instruction_count; i++) {
        const kr_grid *usual = &c->origin->grids[i];
        const kr_grid *own = &c->grids[i];
        for (size_t side = 0; side < own->axis_count; side++) {
            if (is_whole(usual, side, usual->local_size[side]) &&
                !is_whole(own, side, own->local_size[side])) {
                return KR_FAIL(error, KR_BAD_INPUT, "groups of %u do not divide %" PRIu64 " items",
                               own->local_size[side], own->sizes[side]);
            }
        }
    }
    return KR_OK;
}

typedef struct {
    kr_case *c;
    const kr_script *script;
    uint32_t most_items;
    kr_arena *arena;
    kr_space *space;
} offer;

static void add_value(const offer *o, kr_axis *axis, const char *value)
{
    const char **values = (const char **)axis->values;
    axis->values = values = kr_arena_grow(o->arena, values, axis->count, sizeof *values);
    values[axis->count++] = value;
}

static void add_axis(const offer *o, const kr_axis *axis)
{
    if (axis->count > 1) {
        o->space->axes[o->space->axis_count++] = *axis;
    }
}

/* ---- Macros in --local ---- */

/* The list ends in NULL, and is empty for a step that has no --local. */
static const char **sides_of(const offer *o, size_t instruction, size_t *count)
{
    static const char *none[] = {NULL};
    const kr_assignment *option =
        kr_given_for(&o->script->instructions[instruction], &o->script->options, "--local");
    *count = 0;
    return option && is_launch(o->script, instruction)
               ? kr_split_outside_brackets(option->value, ",", o->arena, count)
               : none;
}

static bool suits_macro(const offer *o, const char *name, uint32_t size)
{
    bool does = true;
    for (size_t i = 0; i < o->script->instruction_count; i++) {
        size_t count;
        const char **sides = sides_of(o, i, &count);
        const kr_grid *grid = &o->c->grids[i];
        uint64_t items = 1;
        for (size_t side = 0; side < count; side++) {
            if (kr_is_named(sides[side], name)) {
                items *= size;
                does &= size >= kr_max(least_sides[count - 1][side], 2) && items <= o->most_items &&
                        size <= most_sides[count - 1][side] && grid->sizes[side] > 0 &&
                        suits(grid, side, size);
            }
        }
    }
    return does;
}

static void offer_macro(const offer *o, const char *name, uint32_t usual)
{
    kr_axis axis = {.name = name};
    for (uint32_t size = 1; size <= kr_max(usual, o->most_items); size++) {
        axis.usual = size == usual ? axis.count : axis.usual;
        if (size == usual || ((size & (size - 1)) == 0 && suits_macro(o, name, size))) {
            add_value(o, &axis, kr_arena_format(o->arena, "%u", size));
        }
    }
    add_axis(o, &axis);
}

static bool has_axis(const kr_space *space, const char *name)
{
    bool has = false;
    for (size_t i = 0; i < space->axis_count; i++) {
        has |= kr_is_named(space->axes[i].name, name);
    }
    return has;
}

static bool is_one_name(const char *text, kr_arena *arena)
{
    const char *at = text;
    const char *name = kr_next_name(&at, arena);
    return name && kr_is_named(name, text);
}

/* Sides that each suit may together be too many items, or too few. */
static void bound_items(const offer *o, size_t instruction)
{
    size_t count;
    const char **sides = sides_of(o, instruction, &count);
    const uint32_t *usual = o->c->grids[instruction].local_size;
    uint64_t usual_items = (uint64_t)usual[0] * usual[1] * usual[2];
    kr_text product = {0};
    bool has_any = false;
    for (size_t side = 0; side < count; side++) {
        bool is_axis = has_axis(o->space, sides[side]);
        has_any |= is_axis;
        kr_text_format(&product, "%s%s", side > 0 ? "*" : "",
                       is_axis ? sides[side] : kr_arena_format(o->arena, "%u", usual[side]));
    }
    const char *items = kr_text_finish(&product, o->arena);
    if (has_any && count > 1) {
        const char *rule = kr_arena_format(o->arena, "%s>=%" PRIu64 " && %s<=%" PRIu64, items,
                                           kr_min(usual_items, LEAST_ITEMS), items,
                                           kr_max(usual_items, o->most_items));
        kr_error ignored; /* past the limit on rules, the lanes refuse such groups themselves */
        kr_space_add_rule(o->space, rule, NULL, o->arena, &ignored);
    }
}

static bool offer_macros(const offer *o)
{
    bool has_macro = false;
    for (size_t i = 0; i < o->script->instruction_count; i++) {
        size_t count;
        const char **sides = sides_of(o, i, &count);
        for (size_t side = 0; side < count; side++) {
            const char *name = sides[side];
            if (!has_axis(o->space, name) && is_one_name(name, o->arena) &&
                kr_offer_macro(o->c->job->root, name)) {
                has_macro = true;
                offer_macro(o, name, o->c->grids[i].local_size[side]);
            }
        }
    }
    for (size_t i = 0; i < o->script->instruction_count; i++) {
        bound_items(o, i);
    }
    return has_macro;
}

/* ---- --local itself ---- */

/* The grid of the first launch that takes the axis, if all that do can take it. Else NULL. */
static const kr_grid *common_grid(const offer *o)
{
    const kr_grid *first = NULL;
    for (size_t i = 0; i < o->script->instruction_count; i++) {
        const kr_grid *grid = &o->c->grids[i];
        if (!kr_takes_local_axis(o->script, i)) {
            continue;
        }
        first = first ? first : grid;
        bool follows_counter = !grid->sizes[0] || !grid->sizes[1] || !grid->sizes[2];
        bool has_more_sides = (grid->axis_count < 2 && grid->local_size[1] > 1) ||
                              (grid->axis_count < 3 && grid->local_size[2] > 1);
        if (!grid->in_items || follows_counter || has_more_sides ||
            grid->axis_count != first->axis_count ||
            o->c->job->kernels[i].signature.required_size[0] > 0) {
            return NULL;
        }
    }
    return first;
}

static bool is_given_group_memory(const kr_signature *signature)
{
    bool is = signature->uses_extern_shared;
    for (size_t i = 0; i < signature->input_count; i++) {
        is |= signature->inputs[i].kind == KR_TAKES_LOCAL;
    }
    return is;
}

/* Group memory that was sized for the default may be too small for more items, and a write past it
 * can go unseen. */
static bool suits_launches(const offer *o, const uint32_t size[3])
{
    bool does = true;
    for (size_t i = 0; i < o->script->instruction_count; i++) {
        const kr_grid *grid = &o->c->grids[i];
        bool is_capped = is_given_group_memory(&o->c->job->kernels[i].signature);
        for (size_t side = 0; side < 3 && kr_takes_local_axis(o->script, i); side++) {
            does &= suits(grid, side, size[side]) &&
                    !(is_capped && size[side] > grid->local_size[side]);
        }
    }
    return does;
}

static const char *text_of(const offer *o, const uint32_t size[3], size_t side_count)
{
    kr_text text = {0};
    for (size_t side = 0; side < side_count; side++) {
        kr_text_format(&text, "%s%u", side > 0 ? "," : "", size[side]);
    }
    return kr_text_finish(&text, o->arena);
}

static void add_shapes_of(const offer *o, const kr_grid *grid, uint32_t items, kr_axis *axis)
{
    const uint32_t *most = most_sides[grid->axis_count - 1];
    uint64_t least = kr_min(least_sides[grid->axis_count - 1][0], grid->sizes[0]);
    for (uint32_t z = most[2]; z > 0; z /= 2) {
        for (uint32_t y = most[1]; y > 0; y /= 2) {
            const uint32_t size[3] = {items / y / z, y, z};
            if (size[0] >= least && size[0] <= most[0] && suits_launches(o, size) &&
                memcmp(size, grid->local_size, sizeof size) != 0) {
                add_value(o, axis, text_of(o, size, grid->axis_count));
            }
        }
    }
}

/* Launches with no --local may each have been given a size of their own. */
static bool have_one_size(const offer *o, const kr_grid *grid)
{
    bool have = true;
    for (size_t i = 0; i < o->script->instruction_count; i++) {
        have &= !kr_takes_local_axis(o->script, i) ||
                memcmp(o->c->grids[i].local_size, grid->local_size, sizeof grid->local_size) == 0;
    }
    return have;
}

static void offer_local(const offer *o)
{
    const kr_grid *grid = common_grid(o);
    if (!grid) {
        return;
    }
    const uint32_t *usual = grid->local_size;
    uint64_t usual_items = (uint64_t)usual[0] * usual[1] * usual[2];
    bool lacks_usual = have_one_size(o, grid);
    kr_axis axis = {.name = KR_LOCAL_AXIS, .usual = SIZE_MAX};
    for (uint32_t items = (uint32_t)LEAST_ITEMS << (grid->axis_count - 1);; items *= 2) {
        if (lacks_usual && (usual_items <= items || items > o->most_items)) {
            lacks_usual = false;
            axis.usual = axis.count;
            add_value(o, &axis, text_of(o, usual, grid->axis_count));
        }
        if (items > o->most_items) {
            break;
        }
        add_shapes_of(o, grid, items, &axis);
    }
    axis.usual = kr_min(axis.usual, axis.count);
    add_axis(o, &axis);
}

void kr_offer_shapes(kr_case *c, const kr_envelope *envelope, kr_arena *arena, kr_space *space)
{
    uint32_t limit = envelope->group_items > 0 ? envelope->group_items : MOST_ITEMS;
    const offer o = {c, c->job->script, (uint32_t)kr_min(limit, MOST_ITEMS), arena, space};
    if (!offer_macros(&o)) {
        offer_local(&o);
    }
}
