/* A job's space, its default and its candidates. */
#include "job/tuning.h"

enum {
    MOST_POINTS = 1000000, /* that are looked at for a default */
    MOST_TRIES = 256,      /* of those, that are loaded */
};

static bool is_rule(const kr_assignment *option)
{
    return kr_is_named(option->name, "--where");
}

static bool has_rule(const kr_space *space, const char *text)
{
    bool has = false;
    for (size_t i = 0; i < space->rule_count; i++) {
        has |= kr_is_named(space->rule_texts[i], text);
    }
    return has;
}

/* A space takes other names at the case's values. So a rule with one that may change from candidate
 * to candidate is left out of it, for each candidate to work out. */
static kr_status add_rule(kr_case *c, const char *text, kr_arena *arena, kr_space *space,
                          kr_error *error)
{
    KR_TRY(kr_space_add_rule(space, text, &(kr_resolver){kr_resolve_in_case, c}, arena, error));
    space->rule_count -= kr_hides_tuned(c, text);
    return KR_OK;
}

/* Works out each --where that `known` lacks. */
static kr_status check_rules(kr_case *c, const kr_space *known, kr_error *error)
{
    const kr_assignments *options = &c->job->script->options;
    for (const kr_assignment *item = options->items; item < options->items + options->count;
         item++) {
        kr_number holds;
        if (!is_rule(item) || has_rule(known, item->value)) {
            continue;
        }
        if (kr_work_out(c, item->value, false, &holds, error) != KR_OK) {
            return kr_blame(item, error);
        }
        if (kr_number_real(holds) == 0) {
            kr_error_set(error, "it does not hold");
            return kr_blame(item, error);
        }
    }
    return KR_OK;
}

/* A lone launch records the size of its groups anyway. */
static void list_tuned(kr_case *c, const kr_space *space)
{
    const kr_job *root = c->job->root;
    c->tuned_count = 0;
    for (size_t i = 0; i < space->axis_count; i++) {
        const kr_tuned *tuned = kr_tuned_find(root, space->axes[i].name);
        if (tuned) {
            c->tuned[c->tuned_count++] = tuned->name;
        } else if (root->script->instruction_count > 1 && c->job->chosen.count > 0) {
            c->tuned[c->tuned_count++] = KR_LOCAL_AXIS;
        }
    }
}

static void add_point(const kr_space *space, const kr_point *point, kr_assignments *chosen,
                      kr_arena *arena)
{
    for (size_t i = 0; i < space->axis_count; i++) {
        const kr_axis *axis = &space->axes[i];
        kr_assignments_add(chosen,
                           (kr_assignment){.name = axis->name, .value = axis->values[point->at[i]]},
                           arena);
    }
}

/* ---- The default ---- */

typedef struct {
    kr_job *root;
    const kr_assignments *given;
    kr_problem *problem;
    kr_assignments fixed; /* the tuned names that the user gave a value */
    kr_space open;        /* those that have none, with such rules as need no kernel */
    kr_arena arena;
} quest;

/* That of its -D or of NAME=VALUE, or NULL. */
static const char *given_value(const quest *q, const char *name)
{
    const kr_assignment *given = kr_assignment_find(q->given, name);
    const kr_source *source = q->root->sources;
    size_t length = strlen(name);
    for (size_t i = 0; !given && i < source->define_count; i++) {
        const char *define = source->defines[i];
        if (strcspn(define, "=") == length && kr_starts_with(define, name)) {
            return define[length] ? define + length + 1 : "1";
        }
    }
    return given ? given->value : NULL;
}

static void sort_names(quest *q)
{
    const kr_job *root = q->root;
    for (size_t i = 0; i < root->tuned_count; i++) {
        const kr_assignment fixed = {.name = root->tuned[i].name,
                                     .value = given_value(q, root->tuned[i].name)};
        if (fixed.value) {
            kr_assignments_add(&q->fixed, fixed, &q->arena);
        } else if (!root->tuned[i].has_definition) {
            q->open.axes[q->open.axis_count++] = root->lists.axes[i];
        }
    }
    kr_problem bare = {0};
    kr_case *c = kr_case_new(q->root, &bare);
    c->given = *q->given;
    list_tuned(c, &q->open);
    const kr_assignments *options = &root->script->options;
    for (size_t i = 0; i < options->count; i++) {
        kr_error ignored;
        if (is_rule(&options->items[i])) {
            add_rule(c, options->items[i].value, &q->arena, &q->open, &ignored);
        }
    }
    c->workload.release(c);
}

static kr_status load_default(kr_case *c, bool heeds_rules, kr_error *error)
{
    list_tuned(c, &c->job->root->lists);
    KR_TRY(kr_variant_open(c->job, error));
    KR_TRY(kr_check_tuned(c->job, error));
    KR_TRY(kr_check_complete(c->job, error));
    KR_TRY(kr_case_load(c, error));
    return heeds_rules ? check_rules(c, &(kr_space){0}, error) : KR_OK;
}

static kr_status try_default(quest *q, const kr_point *point, bool heeds_rules, kr_error *error)
{
    kr_assignments chosen = {0};
    add_point(&q->open, point, &chosen, &q->arena);
    kr_text values = {0};
    for (size_t i = 0; i < chosen.count; i++) {
        kr_text_format(&values, " %s=%s", chosen.items[i].name, chosen.items[i].value);
    }
    for (size_t i = 0; i < q->fixed.count; i++) {
        kr_assignments_add(&chosen, q->fixed.items[i], &q->arena);
    }
    kr_case *c = kr_case_new(kr_variant_new(q->root, q->given, &chosen), q->problem);
    kr_status status = load_default(c, heeds_rules, error);
    if (status != KR_OK) {
        c->workload.release(c);
        *q->problem = (kr_problem){.seed = q->problem->seed};
    }
    if (status != KR_OK && values.length > 0) {
        kr_error_add_context(error, "with%.400s", values.data);
    }
    kr_text_free(&values);
    return status;
}

/* The error is that of the first point that was tried. */
static kr_status seek_default(quest *q, bool heeds_rules, kr_error *error)
{
    uint64_t size = kr_min(kr_space_size(&q->open), MOST_POINTS);
    size_t tries = 0;
    for (uint64_t i = 0; i < size && tries < MOST_TRIES; i++) {
        kr_point point = kr_space_point(&q->open, i);
        kr_error later;
        if ((!heeds_rules || kr_space_allows(&q->open, &point)) &&
            try_default(q, &point, heeds_rules, tries++ == 0 ? error : &later) == KR_OK) {
            return KR_OK;
        }
    }
    if (tries == 0) {
        kr_space_first(&q->open, &(kr_point){{0}}, error);
    }
    return KR_BAD_INPUT;
}

kr_status kr_make_default(kr_job *root, const kr_assignments *given, kr_problem *problem,
                          kr_error *error)
{
    quest q = {.root = root, .given = given, .problem = problem};
    sort_names(&q);
    kr_status status = q.open.axis_count > 0 ? seek_default(&q, true, error) : KR_BAD_INPUT;
    /* The values that the user or a source gives stand, even against a rule. */
    if (status != KR_OK && q.open.axis_count < root->tuned_count) {
        status = seek_default(&q, false, error);
    }
    kr_arena_free(&q.arena);
    return status;
}

/* ---- The space and its candidates ---- */

static bool is_same_value(kr_case *c, const char *one, const char *other)
{
    kr_number a;
    kr_number b;
    kr_error ignored;
    return kr_work_out(c, one, false, &a, &ignored) == KR_OK &&
           kr_work_out(c, other, false, &b, &ignored) == KR_OK &&
           (a.kind == KR_NUMBER_REAL) == (b.kind == KR_NUMBER_REAL) &&
           kr_number_real(a) == kr_number_real(b);
}

static size_t find_usual(kr_case *c, const kr_axis *axis)
{
    const char *usual = kr_tuned_value(c, axis->name);
    for (size_t i = 0; i < axis->count; i++) {
        if (kr_is_named(axis->values[i], usual)) {
            return i;
        }
    }
    size_t index = 0;
    while (index < axis->count && !is_same_value(c, usual, axis->values[index])) {
        index++;
    }
    return index;
}

/* A macro serves in formulas and among a template's arguments too. */
static const char *prefix_for(const kr_case *c, const char *name)
{
    const kr_job *root = c->job->root;
    if (!kr_tuned_find(root, name)) {
        return "--";
    }
    return kr_assignment_find(&root->script->given, name) || kr_job_passes(c->job, name) ? NULL
                                                                                         : "-D";
}

kr_status kr_find_job_space(kr_problem *problem, const kr_wishes *wishes, kr_arena *arena,
                            kr_space *space, kr_error *error)
{
    (void)wishes;
    kr_case *c = problem->state;
    c->problem = problem;
    *space = c->job->root->lists;
    for (size_t i = 0; i < space->axis_count; i++) {
        space->axes[i].usual = find_usual(c, &space->axes[i]);
    }
    space->is_users = space->axis_count > 0;
    if (!space->is_users) {
        kr_offer_shapes(c, &problem->envelope, arena, space);
        list_tuned(c, space);
    }
    /* A copy shares the names of the settings with its problem, but not their values. */
    if (!space->is_users && problem == c->home) {
        kr_record_settings(c);
    }
    for (size_t i = 0; i < space->axis_count; i++) {
        space->axes[i].prefix = prefix_for(c, space->axes[i].name);
    }
    const kr_assignments *options = &c->job->script->options;
    for (const kr_assignment *item = options->items; item < options->items + options->count;
         item++) {
        if (is_rule(item) && add_rule(c, item->value, arena, space, error) != KR_OK) {
            return kr_blame(item, error);
        }
    }
    return kr_space_first(space, &(kr_point){{0}}, error);
}

static kr_status load_candidate(kr_case *c, const kr_space *space, kr_error *error)
{
    KR_TRY(kr_check_launches(c->job, error));
    KR_TRY(kr_case_load(c, error));
    KR_TRY(check_rules(c, space, error));
    KR_TRY(space->is_users ? KR_OK : kr_check_whole_grids(c, error));
    return kr_compare_with_origin(c, error);
}

kr_status kr_vary_job(kr_problem *problem, const kr_space *space, const kr_point *point,
                      kr_problem *candidate, kr_error *error)
{
    const kr_case *origin = problem->state;
    kr_job *root = origin->job->root;
    kr_arena arena = {0};
    kr_assignments chosen = {0};
    add_point(space, point, &chosen, &arena);
    kr_case *c = kr_case_new(kr_variant_new(root, &origin->given, &chosen), candidate);
    kr_arena_free(&arena);
    list_tuned(c, space);
    KR_TRY(kr_variant_open(c->job, error));
    return load_candidate(c, space, error) == KR_OK ? KR_OK : KR_UNSUPPORTED;
}
