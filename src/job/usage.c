/* Whether each of a job's words is wanted. */
#include "base/names.h"
#include "base/words.h"
#include "job/parts.h"

static bool mentions(const char *text, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = text ? strstr(text, name) : NULL; at; at = strstr(at + 1, name)) {
        bool starts = at == text || !kr_is_in_name(at[-1]);
        if (starts && !kr_is_in_name(at[length])) {
            return true;
        }
    }
    return false;
}

static bool is_of_tuning(const kr_assignment *item)
{
    return kr_is_named(item->name, "-D") || kr_is_named(item->name, "--tune") ||
           kr_is_named(item->name, "--where");
}

static bool any_mentions(const kr_assignments *list, const char *name, bool with_tuning)
{
    bool found = false;
    for (size_t i = 0; i < list->count; i++) {
        const kr_assignment *item = &list->items[i];
        found |= item->value[0] != '@' && !kr_is_named(item->name, "-I") &&
                 (with_tuning || !is_of_tuning(item)) && mentions(item->value, name);
    }
    return found;
}

static bool is_taken(const kr_signature *signature, const char *name)
{
    for (size_t i = 0; i < signature->input_count; i++) {
        const kr_input *input = &signature->inputs[i];
        bool has_members = input->kind != KR_TAKES_LOCAL &&
                           (input->kind != KR_TAKES_SCALAR || !kr_is_plain(&input->element));
        if (has_members ? kr_is_part_of(name, input->name) : kr_is_named(name, input->name)) {
            return true;
        }
    }
    return false;
}

/* Whether a launch has the name's value for a parameter, and none of its own in its place. */
static bool is_passed(const kr_job *job, const char *name, const char *whole)
{
    bool passed = false;
    for (size_t i = 0; i < job->script->instruction_count; i++) {
        passed |= is_taken(&job->kernels[i].signature, name) &&
                  !kr_assignment_find(&job->script->instructions[i].own, whole);
    }
    return passed;
}

static bool is_mentioned(const kr_script *script, const char *name, bool with_tuning)
{
    bool found = any_mentions(&script->given, name, false) ||
                 any_mentions(&script->options, name, with_tuning);
    for (size_t i = 0; i < script->instruction_count; i++) {
        const kr_instruction *step = &script->instructions[i];
        found |= any_mentions(&step->own, name, false) || mentions(step->turns, name) ||
                 mentions(step->buffers[0], name) || mentions(step->buffers[1], name);
    }
    return found;
}

bool kr_job_mentions(const kr_script *script, const char *name)
{
    return is_mentioned(script, name, false);
}

bool kr_job_passes(const kr_job *job, const char *name)
{
    return is_passed(job, name, name);
}

static kr_status refuse_name(const kr_job *job, const kr_launched *first, size_t count,
                             const kr_assignment *unknown, kr_error *error)
{
    const char **names = kr_arena_allocate(job->arena, count * KR_MAX_ARGUMENTS + 1, sizeof *names);
    size_t name_count = 0;
    for (const kr_launched *kernel = first; kernel < first + count; kernel++) {
        for (size_t i = 0; i < kernel->signature.input_count; i++) {
            names[name_count++] = kernel->signature.inputs[i].name;
        }
    }
    kr_text text = {0};
    kr_text_format(&text, "nothing takes '%s'", unknown->name);
    if (name_count > 0) {
        kr_text_format(&text, "; did you mean '%s'?", kr_name_nearest(unknown->name, names));
    }
    if (count == 1) {
        kr_write_signature(first, &text);
    }
    kr_error_set(error, "%s", kr_text_finish(&text, job->arena));
    return kr_blame(&(kr_assignment){.file = unknown->file, .line = unknown->line}, error);
}

/* A value that reaches no kernel would stand in the results as if it had. */
static kr_status check_wanted(const kr_job *job, const kr_assignment *given, kr_error *error)
{
    const kr_script *script = job->script;
    const char *whole = kr_arena_copy(job->arena, given->name, strcspn(given->name, ".["));
    const kr_assignment *base = kr_assignment_find(&script->given, whole);
    bool is_member = base != given;
    if (is_member && base && kr_assignment_find(&script->given, base->value)) {
        kr_error_set(error, "'%s' is another name for '%s', so set the members of that", whole,
                     base->value);
        return kr_blame(given, error);
    }
    if (is_passed(job, given->name, whole)) {
        return KR_OK;
    }
    const char *body;
    KR_TRY(kr_job_macro(job, given->name, &body, error));
    if (body) {
        kr_error_set(error,
                     "%s is a macro, which formulas can use as it is; -D%s=VALUE defines one",
                     whole, whole);
        return kr_blame(given, error);
    }
    if (is_mentioned(script, whole, true) && !(is_member && is_passed(job, whole, whole))) {
        return KR_OK;
    }
    for (size_t i = 0; i < script->instruction_count; i++) {
        if (is_taken(&job->kernels[i].signature, given->name)) {
            kr_error_set(error, "every launch that takes it has a value of its own");
            return kr_blame(given, error);
        }
    }
    return refuse_name(job, job->kernels, script->instruction_count, given, error);
}

static kr_status check_grid_option(const kr_job *job, const kr_assignment *option, kr_error *error)
{
    bool is_grid = kr_is_named(option->name, "--global") || kr_is_named(option->name, "--groups");
    bool is_used =
        !is_grid && !kr_is_named(option->name, "--local") && !kr_is_named(option->name, "--shared");
    for (size_t i = 0; i < job->script->instruction_count; i++) {
        const kr_assignments *own = &job->script->instructions[i].own;
        is_used |= job->kernels[i].name &&
                   !kr_assignment_find(own, is_grid ? "--global" : option->name) &&
                   !(is_grid && kr_assignment_find(own, "--groups"));
    }
    if (!is_used && !option->file) {
        kr_error_set(error, "every launch has its own");
        return kr_blame(option, error);
    }
    return KR_OK;
}

static kr_status check_own_names(const kr_job *job, size_t index, kr_error *error)
{
    static const char *const options[] = {"--global", "--groups", "--local", "--shared", NULL};
    const kr_assignments *own = &job->script->instructions[index].own;
    for (const kr_assignment *item = own->items; item < own->items + own->count; item++) {
        size_t found;
        if (item->name[0] != '-' && !is_taken(&job->kernels[index].signature, item->name)) {
            return refuse_name(job, &job->kernels[index], 1, item, error);
        }
        if (item->name[0] == '-' &&
            kr_name_find("option of a launch", item->name, options, &found, error) != KR_OK) {
            return kr_blame(&job->script->instructions[index].line, error);
        }
    }
    return KR_OK;
}

static kr_status check_image_option(const kr_job *job, const kr_assignment *option, kr_error *error)
{
    size_t length = strcspn(option->value, "=");
    const char *name = kr_arena_copy(job->arena, option->value, length);
    for (const kr_launched *kernel = job->kernels; kernel < job->kernels + KR_MAX_STEPS; kernel++) {
        for (size_t i = 0; option->value[length] && i < kernel->signature.input_count; i++) {
            const kr_input *input = &kernel->signature.inputs[i];
            if (input->image.type && kr_is_named(input->name, name)) {
                return KR_OK;
            }
        }
    }
    kr_error_set(error,
                 "it takes NAME=WORD,... for a parameter that is an image, texture or sampler");
    return kr_blame(option, error);
}

kr_status kr_check_complete(const kr_job *job, kr_error *error)
{
    const kr_script *script = job->script;
    for (size_t i = 0; i < script->options.count; i++) {
        const kr_assignment *option = &script->options.items[i];
        KR_TRY(kr_is_named(option->name, "--image") ? check_image_option(job, option, error)
                                                    : check_grid_option(job, option, error));
    }
    for (size_t i = 0; i < script->instruction_count; i++) {
        KR_TRY(check_own_names(job, i, error));
    }
    for (size_t i = 0; i < script->given.count; i++) {
        const kr_assignment *given = &script->given.items[i];
        KR_TRY(kr_assignment_find(&job->chosen, given->name) ? KR_OK
                                                             : check_wanted(job, given, error));
    }
    return kr_check_launches(job, error);
}
