/* The words that a job still lacks, and a command that has them. */
#include "base/words.h"
#include "job/guesses.h"
#include "job/parts.h"

void kr_write_signature(const kr_launched *kernel, kr_text *text)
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

static void write_word(kr_text *text, const char *word)
{
    kr_text_append(text, " ");
    kr_append_for_shell(text, word);
}

static void write_item(const kr_job *job, const kr_assignment *item, kr_text *text)
{
    if (item->name[0] == '-') {
        write_word(text, item->name);
        write_word(text, item->value);
    } else {
        write_word(text, kr_arena_format(job->arena, "%s=%s", item->name, item->value));
    }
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

static void add_missing(const kr_job *job, const char *name, const char *value, kr_text *missing,
                        kr_text *words)
{
    kr_text_format(missing, "%s%s", missing->length > 0 ? ", " : "", name);
    write_item(job, &(kr_assignment){.name = name, .value = value}, words);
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
            add_missing(job, input->name, kr_guess_value(input, sizes.length, job->arena), missing,
                        words);
        }
    }
    if (signature->uses_extern_shared && !kr_given_for(launch, &script->options, "--shared")) {
        add_missing(job, "--shared", "4096", missing, words);
    }
    if (!kr_given_for(launch, &script->options, "--global") &&
        !kr_given_for(launch, &script->options, "--groups")) {
        add_missing(job, "--global", sizes.global, missing, words);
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
    write_word(text, script->name);
    for (size_t i = 0; i < script->options.count; i++) {
        if (!script->options.items[i].file) {
            write_item(job, &script->options.items[i], text);
        }
    }
    for (size_t i = 0; i < script->given.count; i++) {
        const kr_assignment *item = &script->given.items[i];
        if (!item->file && !kr_assignment_find(&job->chosen, item->name)) {
            write_item(job, item, text);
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
    kr_write_signature(&job->kernels[index], &text);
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
