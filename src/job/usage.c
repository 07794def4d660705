/* Whether a job's words are all there and all wanted, and how to complete them. */
#include <ctype.h>

#include "base/names.h"
#include "job/guesses.h"
#include "job/parts.h"

static bool mentions(const char *text, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = text ? strstr(text, name) : NULL; at; at = strstr(at + 1, name)) {
        bool starts = at == text || (!isalnum((unsigned char)at[-1]) && at[-1] != '_');
        if (starts && !isalnum((unsigned char)at[length]) && at[length] != '_') {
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

static void write_signature(const kr_launched *kernel, kr_text *text)
{
    const kr_signature *signature = &kernel->signature;
    size_t i = 0;
    kr_text_format(text, "\n  %s(", kernel->name);
    for (; i < signature->input_count && signature->inputs[i].kind != KR_TAKES_VARIABLE; i++) {
        kr_text_format(text, "%s%s", i > 0 ? ", " : "", signature->inputs[i].declaration);
    }
    kr_text_append(text, ")");
    for (; i < signature->input_count; i++) {
        kr_text_format(text, "\n  %s", signature->inputs[i].declaration);
    }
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
        write_signature(first, &text);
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

/* As a shell needs it. */
static void write_word(kr_text *text, const char *start, const char *rest)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "_-+=.,:/@%";
    bool is_plain = !start[strspn(start, plain)] && !rest[strspn(rest, plain)];
    kr_text_append(text, is_plain ? " " : " '");
    for (const char *const *part = (const char *[]){start, rest, NULL}; *part; part++) {
        for (const char *at = *part; *at; at++) {
            kr_text_append(text, *at == '\'' ? "'\\''" : (char[]){*at, '\0'});
        }
    }
    kr_text_append(text, is_plain ? "" : "'");
}

static bool is_given(const kr_script *script, const kr_instruction *launch, const kr_input *input)
{
    bool given = input->kind == KR_TAKES_VARIABLE || kr_is_sampler(input);
    for (size_t i = 0; i < launch->own.count + script->given.count; i++) {
        const char *name = i < launch->own.count ? launch->own.items[i].name
                                                 : script->given.items[i - launch->own.count].name;
        given |= input->kind == KR_TAKES_SCALAR ? kr_is_part_of(name, input->name)
                                                : kr_is_named(name, input->name);
    }
    return given;
}

static void add_missing(const char *name, const char *value, kr_text *missing, kr_text *words)
{
    kr_text_format(missing, "%s%s", missing->length > 0 ? ", " : "", name);
    if (name[0] == '-') {
        write_word(words, name, "");
    }
    write_word(words, name[0] == '-' ? "" : name, value);
}

static void find_missing(const kr_job *job, size_t index, kr_text *missing, kr_text *words)
{
    const kr_script *script = job->script;
    const kr_instruction *launch = &script->instructions[index];
    const kr_signature *signature = &job->kernels[index].signature;
    const kr_likely_sizes sizes =
        kr_guess_sizes(&job->sources[job->kernels[index].source], signature, job->arena);
    for (const kr_input *input = signature->inputs;
         input < signature->inputs + signature->input_count; input++) {
        if (!is_given(script, launch, input)) {
            add_missing(input->name, kr_guess_value(input, sizes.length, job->arena), missing,
                        words);
        }
    }
    if (signature->uses_extern_shared && !kr_given_for(launch, &script->options, "--shared")) {
        add_missing("--shared", "4096", missing, words);
    }
    if (!kr_given_for(launch, &script->options, "--global") &&
        !kr_given_for(launch, &script->options, "--groups")) {
        add_missing("--global", sizes.global, missing, words);
        bool has_local =
            signature->required_size[0] || kr_given_for(launch, &script->options, "--local");
        if (!has_local) {
            kr_text_format(words, " --local %s", sizes.local);
        }
    }
}

static void write_command(const kr_job *job, kr_text *text)
{
    const kr_script *script = job->script;
    kr_text_append(text, "\n  kernelrace run");
    write_word(text, script->name, "");
    for (size_t i = 0; i < script->options.count + script->given.count; i++) {
        bool is_option = i < script->options.count;
        const kr_assignment *item =
            is_option ? &script->options.items[i] : &script->given.items[i - script->options.count];
        if (is_option && !item->file) {
            write_word(text, item->name, "");
            write_word(text, item->value, "");
        } else if (!item->file && !kr_assignment_find(&job->chosen, item->name)) {
            char start[KR_NAME_BYTES + 1];
            kr_format(start, sizeof start, "%s=", item->name);
            write_word(text, start, item->value);
        }
    }
}

static void write_host_launch(const kr_job *job, const kr_launched *kernel, kr_text *text)
{
    const char *launch =
        kr_find_host_launch(&job->sources[kernel->source], kernel->name, job->arena);
    if (launch) {
        kr_text_format(
            text, "\nHost code is not run. Its <<<G, L>>> is --groups G --local L:\n  %s", launch);
    }
}

static kr_status check_launch(const kr_job *job, size_t index, kr_error *error)
{
    kr_text missing = {0};
    kr_text words = {0};
    find_missing(job, index, &missing, &words);
    if (missing.length == 0) {
        return KR_OK;
    }
    kr_text text = {0};
    kr_text_format(&text, "%s still needs %s", job->kernels[index].name,
                   kr_text_finish(&missing, job->arena));
    write_signature(&job->kernels[index], &text);
    write_host_launch(job, &job->kernels[index], &text);
    kr_text_append(&text, "\nPut in your own values and sizes:");
    write_command(job, &text);
    kr_error_set(error, "%s%s", kr_text_finish(&text, job->arena),
                 kr_text_finish(&words, job->arena));
    return kr_blame(&job->script->instructions[index].line, error);
}

kr_status kr_check_launches(const kr_job *job, kr_error *error)
{
    for (size_t i = 0; i < job->script->instruction_count; i++) {
        KR_TRY(job->kernels[i].name ? check_launch(job, i, error) : KR_OK);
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
