/* What the results record of a case: each name's value, and how it was launched. */
#include <math.h>

#include "job/parts.h"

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

/* What is not a number, such as a buffer, is kept as it was written. */
static void add_given(table *t, const kr_assignment *given)
{
    kr_param *param = &t->params[t->count];
    kr_value *value = add(t, given->name, false, given->value);
    kr_answer answer;
    kr_error ignored;
    if (strpbrk(given->value, "@[{") || kr_value_of(t->c, given, &answer, &ignored) != KR_OK) {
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

static const char *joined(kr_arena *arena, const char *const *items, size_t count)
{
    kr_text text = {0};
    for (size_t i = 0; i < count; i++) {
        kr_text_format(&text, "%s%s", i > 0 ? " " : "", items[i]);
    }
    return kr_text_finish(&text, arena);
}

static const char *sizes_text(kr_arena *arena, const uint32_t *sizes)
{
    return kr_arena_format(arena, "%u,%u,%u", sizes[0], sizes[1], sizes[2]);
}

static void add_steps(table *t, const kr_plan *plan)
{
    const kr_script *script = t->c->job->script;
    kr_arena *arena = &t->c->arena;
    if (plan->step_count == 1) {
        add(t, "kernel", true, t->c->job->kernels[0].name);
        add(t, "groups", true, sizes_text(arena, plan->steps[0].groups));
        add(t, "local", true, sizes_text(arena, plan->kernels[0].local_size));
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
    add(t, "steps", true, kr_text_finish(&text, arena));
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
        add(t, "options", true, kr_text_finish(&text, &t->c->arena));
    }
}

void kr_record_settings(kr_case *c, const kr_plan *plan)
{
    table t = {c, kr_arena_allocate(&c->arena, KR_MAX_PARAMS, sizeof(kr_param)), 0};
    for (size_t i = 0; i < c->given.count; i++) {
        add_given(&t, &c->given.items[i]);
    }
    const kr_source *source = c->job->sources;
    if (source->define_count > 0) {
        add(&t, "macros", true, joined(&c->arena, source->defines, source->define_count))->given =
            true;
    }
    add_steps(&t, plan);
    add_options(&t);
    c->workload.params = t.params;
}
