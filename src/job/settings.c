/* What the results record of a case: each name's value, and how it was launched. */
#include <ctype.h>
#include <math.h>

#include "job/tuning.h"

typedef struct {
    kr_case *c;
    kr_param *params;
    size_t count;
} table;

static kr_value *add(table *t, const char *name, bool is_config, const char *text)
{
    t->params[t->count] = (kr_param){.name = name, .kind = KR_PARAM_TEXT, .tunable = is_config};
    kr_value *value = &t->c->problem->values[t->count++];
    *value = (kr_value){.set = true, .given = !is_config, .text = text};
    return value;
}

/* What is not a number, such as a buffer, is kept as it was written. So is a formula of tuned
 * names, which then reads the same for every candidate. */
static void add_given(table *t, const kr_assignment *given)
{
    kr_param *param = &t->params[t->count];
    kr_value *value = add(t, given->name, false, given->value);
    kr_answer answer;
    kr_error ignored;
    if (kr_is_filling(given->value) || kr_follows_tuned(t->c, given->value) ||
        kr_value_of(t->c, given, &answer, &ignored) != KR_OK) {
        return;
    }
    kr_number number = answer.number;
    value->real = kr_number_real(number);
    value->size = number.as_unsigned;
    if (number.kind != KR_NUMBER_REAL && number.as_signed >= 0) {
        param->kind = KR_PARAM_SIZE;
    } else if (number.kind != KR_NUMBER_UNSIGNED && isfinite(value->real)) {
        param->kind = KR_PARAM_REAL;
    }
}

static void add_tuned(table *t, const char *name)
{
    kr_param *param = &t->params[t->count];
    const char *text = kr_tuned_value(t->c, name);
    kr_value *value = add(t, name, true, text);
    kr_number number;
    kr_error ignored;
    if ((isdigit((unsigned char)text[0]) || text[0] == '(') &&
        kr_work_out(t->c, text, false, &number, &ignored) == KR_OK &&
        number.kind != KR_NUMBER_REAL && number.as_signed >= 0) {
        param->kind = KR_PARAM_SIZE;
        value->size = number.as_unsigned;
        value->real = kr_number_real(number);
    }
}

static void add_macros(table *t)
{
    const kr_source *source = t->c->job->root->sources;
    kr_text text = {0};
    for (size_t i = 0; i < source->define_count; i++) {
        const char *define = source->defines[i];
        if (!kr_is_tuned(t->c, kr_macro_name(define, &t->c->arena))) {
            kr_text_format(&text, "%s%s", text.length > 0 ? " " : "", define);
        }
    }
    if (text.length > 0) {
        add(t, "macros", true, kr_text_finish(&text, &t->c->arena))->given = true;
    }
}

/* A tuned name may be the same as one of ours, and goes first. */
static void add_config(table *t, const char *name, const char *text)
{
    if (!kr_is_tuned(t->c, name)) {
        add(t, name, true, text);
    }
}

static const char *sizes_text(kr_arena *arena, const uint32_t *sizes)
{
    return kr_arena_format(arena, "%u,%u,%u", sizes[0], sizes[1], sizes[2]);
}

static void add_steps(table *t)
{
    const kr_script *script = t->c->job->script;
    kr_arena *arena = &t->c->arena;
    if (script->instruction_count == 1) {
        const kr_grid *grid = t->c->grids;
        uint32_t groups[3];
        for (size_t axis = 0; axis < 3; axis++) {
            groups[axis] = (uint32_t)kr_divide_up(grid->sizes[axis],
                                                  grid->in_items ? grid->local_size[axis] : 1);
        }
        add_config(t, "kernel", t->c->job->kernels[0].name);
        add_config(t, "groups", sizes_text(arena, groups));
        add_config(t, "local", sizes_text(arena, grid->local_size));
        return;
    }
    kr_text text = {0};
    for (size_t i = 0; i < script->instruction_count; i++) {
        const kr_instruction *step = &script->instructions[i];
        kr_text_format(&text, "%s%s%s", i > 0 ? "; " : "", step->line.value ? "" : "launch ",
                       step->line.value ? step->line.value : t->c->job->kernels[i].name);
        for (size_t loop = 0; loop <= i; loop++) {
            kr_text_append(&text, script->instructions[loop].end == i + 1 ? "; end" : "");
        }
    }
    add_config(t, "steps", kr_text_finish(&text, arena));
}

/* A job file's options are not in the command that the results keep. */
static void add_options(table *t)
{
    const kr_assignments *options = &t->c->job->script->options;
    kr_text text = {0};
    for (const kr_assignment *item = options->items; item < options->items + options->count;
         item++) {
        if (item->file) {
            kr_text_format(&text, "%s%s %s", text.length > 0 ? " " : "", item->name, item->value);
        }
    }
    if (text.length > 0) {
        add_config(t, "options", kr_text_finish(&text, &t->c->arena));
    }
}

void kr_record_settings(kr_case *c)
{
    table t = {c, kr_arena_allocate(&c->arena, KR_MAX_PARAMS, sizeof(kr_param)), 0};
    for (size_t i = 0; i < c->given.count; i++) {
        if (!kr_is_tuned(c, c->given.items[i].name)) {
            add_given(&t, &c->given.items[i]);
        }
    }
    add_macros(&t);
    for (size_t i = 0; i < c->tuned_count; i++) {
        add_tuned(&t, c->tuned[i]);
    }
    add_steps(&t);
    add_options(&t);
    c->workload.params = t.params;
}
