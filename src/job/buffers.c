/* A case's buffers: those that its kernels take, and those that only its other steps name. */
#include <inttypes.h>

#include "base/names.h"
#include "job/parts.h"

static void warn_of_other_type(kr_case *c, const kr_data *buffer, const kr_input *input)
{
    const kr_element *first = &buffer->input->element;
    if (first->field_count > 0 && input->element.field_count > 0 &&
        !kr_number_type_same(first->fields->type, input->element.fields->type)) {
        kr_notes_add(&c->problem->warnings, "%s is filled and checked as %s, but also passed as %s",
                     buffer->name, first->type_name, input->element.type_name);
    }
}

static kr_status add_buffer(kr_case *c, const char *name, const kr_input *input, uint32_t source,
                            kr_error *error)
{
    bool is_variable = input->kind == KR_TAKES_VARIABLE;
    kr_data *known = kr_buffer_named(c, name);
    if (known && is_variable && known->input->kind == KR_TAKES_VARIABLE &&
        known->source != source) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "two files have a variable '%s', which they cannot share", name);
    }
    if (known && is_variable && kr_is_named(known->name, name)) {
        *known = (kr_data){
            .name = name, .input = input, .source = source, .count = input->element_count};
        return KR_OK;
    }
    if (known && !is_variable) {
        const char *before = known->input->image.type;
        const char *now = input->image.type;
        warn_of_other_type(c, known, input);
        bool is_alike = before && now ? kr_is_named(before, now) : before == now;
        return is_alike ? KR_OK
                        : KR_FAIL(error, KR_BAD_INPUT, "one buffer cannot be both '%s' and '%s'",
                                  known->input->declaration, input->declaration);
    }
    name = is_variable ? name : kr_unalias(c, name);
    if (input->element_count == 0 && !kr_assignment_find(&c->given, name)) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "there is no buffer '%.80s'; make one on a line of its own, as in x=zero[n]",
                       name);
    }
    if (c->buffer_count == KR_MAX_BUFFERS || strlen(name) >= KR_NAME_BYTES) {
        return KR_FAIL(error, KR_BAD_INPUT, "a job has at most %d buffers, with names of %d bytes",
                       KR_MAX_BUFFERS, KR_NAME_BYTES - 1);
    }
    c->buffers[c->buffer_count++] =
        (kr_data){.name = name, .input = input, .source = source, .count = input->element_count};
    return KR_OK;
}

static kr_status add_taken(kr_case *c, const kr_instruction *launch, const kr_launched *kernel,
                           kr_error *error)
{
    for (size_t i = 0; i < kernel->signature.input_count; i++) {
        const kr_input *input = &kernel->signature.inputs[i];
        const kr_assignment *own = kr_assignment_find(&launch->own, input->name);
        if (own && input->kind == KR_TAKES_VARIABLE) {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "'%s' is a variable of the file, so it is filled on a line of its own",
                           input->name);
        }
        if (input->kind == KR_TAKES_BUFFER || input->kind == KR_TAKES_VARIABLE) {
            KR_TRY(add_buffer(c, own ? own->value : input->name, input, kernel->source, error));
        }
    }
    return KR_OK;
}

/* A buffer that no kernel takes has the elements of the one that it is paired with. */
static kr_status add_paired(kr_case *c, const kr_instruction *step, kr_error *error)
{
    for (size_t i = 0; i < 2 && step->buffers[i]; i++) {
        if (kr_buffer_named(c, step->buffers[i])) {
            continue;
        }
        const kr_data *other =
            step->buffers[1 - i] ? kr_buffer_named(c, step->buffers[1 - i]) : NULL;
        if (!other) {
            return KR_FAIL(error, KR_BAD_INPUT, "'%.80s' is no buffer that a kernel takes",
                           step->buffers[i]);
        }
        kr_input *like = kr_arena_allocate(&c->arena, 1, sizeof *like);
        *like = (kr_input){.name = step->buffers[i],
                           .declaration = step->buffers[i],
                           .kind = KR_TAKES_BUFFER,
                           .element = other->input->element};
        KR_TRY(add_buffer(c, step->buffers[i], like, other->source, error));
    }
    return KR_OK;
}

static kr_status read_expectation(kr_case *c, const kr_assignment *option, kr_error *error)
{
    const char *equals = strchr(option->value, '=');
    if (!equals || !equals[1]) {
        return KR_FAIL(error, KR_BAD_INPUT, "it takes NAME=FILE, such as y=y.npy");
    }
    const char *name = kr_arena_copy(&c->arena, option->value, (size_t)(equals - option->value));
    kr_data *buffer;
    KR_TRY(kr_find_buffer(c, name, &buffer, error));
    const char *path = kr_path_beside(equals + 1 + (equals[1] == '@'), option->file, &c->arena);
    KR_TRY(kr_load_array(c, path, &buffer->input->element, &buffer->expected, error));
    const kr_array *expected = buffer->expected;
    if (expected->count != buffer->count) {
        bool has_extra_columns =
            expected->columns > 1 && expected->count / expected->columns == buffer->count;
        return KR_FAIL(
            error, KR_BAD_INPUT, "the file has %" PRIu64 " elements, and '%s' has %" PRIu64 "%s",
            expected->count, name, buffer->count,
            has_extra_columns ? "; every column of numbers counts, so keep only one" : "");
    }
    return KR_OK;
}

kr_status kr_find_buffer(kr_case *c, const char *name, kr_data **buffer, kr_error *error)
{
    const char *names[KR_MAX_BUFFERS + 1] = {0};
    for (size_t i = 0; i < c->buffer_count; i++) {
        names[i] = c->buffers[i].name;
    }
    *buffer = kr_buffer_named(c, name);
    if (!*buffer) {
        kr_name_find("buffer", name, names, &(size_t){0}, error);
        return KR_BAD_INPUT;
    }
    return KR_OK;
}

kr_status kr_gather_buffers(kr_case *c, kr_error *error)
{
    const kr_script *script = c->job->script;
    for (size_t i = 0; i < script->instruction_count; i++) {
        if (add_taken(c, &script->instructions[i], &c->job->kernels[i], error) != KR_OK) {
            return kr_blame(&script->instructions[i].line, error);
        }
    }
    for (size_t i = 0; i < script->instruction_count; i++) {
        if (add_paired(c, &script->instructions[i], error) != KR_OK) {
            return kr_blame(&script->instructions[i].line, error);
        }
    }
    for (kr_data *buffer = c->buffers; buffer < c->buffers + c->buffer_count; buffer++) {
        KR_TRY(kr_data_read(c, &c->given, buffer, error));
        const kr_input *input = buffer->input;
        if (input->is_read_only && input->may_read && buffer->filling_count == 0 &&
            !input->initial_value) {
            kr_notes_add(&c->problem->warnings,
                         "%s holds zeros, since nothing fills it, as %s=rand would",
                         input->declaration, buffer->name);
        }
    }
    for (size_t i = 0; i < script->options.count; i++) {
        const kr_assignment *option = &script->options.items[i];
        if (kr_is_named(option->name, "--expect") && read_expectation(c, option, error) != KR_OK) {
            return kr_blame(option, error);
        }
    }
    return KR_OK;
}
