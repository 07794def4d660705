/* Batches: commands checked against their kernels, and split where a grid is past a limit. */
#include <stdlib.h>
#include <string.h>

#include "backend/objects.h"

enum {
    MOST_PARTS = 1 << 14
};

struct kr_batch {
    kr_context *context;
    size_t command_count;
    size_t *first_part; /* of each command, among the bound ones */
    kr_bound_command *parts;
    kr_bound_batch bound;
    kr_buffer *watch;
    kr_arena arena;
};

static kr_bound_command *add_part(kr_batch *batch, const kr_bound_command *part)
{
    batch->parts = kr_arena_grow(&batch->arena, batch->parts, batch->bound.count, sizeof *part);
    batch->parts[batch->bound.count] = *part;
    return &batch->parts[batch->bound.count++];
}

static void add_uint(kr_bound_command *part, uint32_t value)
{
    part->arguments[part->argument_count++] =
        (kr_bound_argument){.size_bytes = sizeof value, .value.as_uint = value};
}

static kr_status add_watch(kr_batch *batch, kr_bound_command *part, kr_error *error)
{
    if (!batch->watch) {
        const uint32_t words[] = {0, KR_LOOP_PROBE_TURNS};
        KR_TRY(kr_buffer_create(batch->context, sizeof words, &batch->watch, error));
        KR_TRY(kr_buffer_write(batch->watch, words, error));
    }
    part->arguments[part->argument_count++] = (kr_bound_argument){.buffer = batch->watch->handle};
    return KR_OK;
}

static kr_status match_parameters(const kr_kernel *kernel, kr_bound_command *part, kr_error *error)
{
    const kr_translation *translation = &kernel->translation;
    if (!translation->analysed) {
        return KR_OK;
    }
    if (part->argument_count != translation->parameter_count) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s takes %zu arguments, and was given %zu",
                       kernel->entry.name, translation->parameter_count, part->argument_count);
    }
    for (size_t i = 0; i < part->argument_count; i++) {
        const kr_parameter *parameter = &translation->parameters[i];
        kr_bound_argument *argument = &part->arguments[i];
        if ((parameter->kind == KR_TAKES_BUFFER) != (argument->buffer != NULL) ||
            (parameter->kind == KR_TAKES_SCALAR && parameter->size_bytes != argument->size_bytes)) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s was given the wrong type for '%s'",
                           kernel->entry.name, parameter->name);
        }
        argument->offset_bytes = parameter->offset_bytes;
    }
    return KR_OK;
}

static kr_status bind_launch(kr_batch *batch, const kr_command *command, kr_bound_command *whole,
                             kr_error *error)
{
    const kr_entry *entry = &command->kernel->entry;
    const uint32_t *limit = batch->context->adapter.limits.groups;
    uint64_t parts[3];
    whole->kernel = command->kernel->handle;
    for (size_t axis = 0; axis < 3; axis++) {
        whole->groups[axis] = (uint32_t)kr_max(command->groups[axis], 1);
        whole->local_size[axis] = entry->local_size[axis];
        parts[axis] = kr_divide_up(whole->groups[axis], limit[axis]);
    }
    uint64_t part_count = kr_size_multiply(parts[0] * parts[1], parts[2]);
    if (part_count > (entry->split_grid ? MOST_PARTS : 1)) {
        return KR_FAIL(error, KR_UNSUPPORTED, "the grid of %s is too large", entry->name);
    }
    for (uint64_t i = 0; i < part_count; i++) {
        const uint64_t place[3] = {i % parts[0], i / parts[0] % parts[1], i / parts[0] / parts[1]};
        kr_bound_command *part = add_part(batch, whole);
        for (size_t axis = 0; entry->split_grid && axis < 3; axis++) {
            uint32_t first = (uint32_t)(place[axis] * limit[axis]);
            part->groups[axis] = (uint32_t)kr_min(limit[axis], whole->groups[axis] - first);
            add_uint(part, first);
        }
        for (size_t axis = 0; entry->split_grid && axis < 3; axis++) {
            add_uint(part, whole->groups[axis]);
        }
        if (entry->watch_loops) {
            KR_TRY(add_watch(batch, part, error));
        }
        KR_TRY(match_parameters(command->kernel, part, error));
    }
    return KR_OK;
}

static kr_status bind(kr_batch *batch, const kr_command *command, kr_error *error)
{
    kr_bound_command whole = {.argument_count = command->argument_count};
    for (size_t i = 0; i < command->argument_count; i++) {
        const kr_argument *argument = &command->arguments[i];
        whole.arguments[i] = (kr_bound_argument){
            .buffer = argument->buffer ? argument->buffer->handle : NULL,
            .size_bytes = argument->size_bytes,
            .value = argument->value,
        };
    }
    if (command->kernel) {
        return bind_launch(batch, command, &whole, error);
    }
    const kr_buffer *from = command->arguments[0].buffer;
    const kr_buffer *to = command->arguments[1].buffer;
    if (command->argument_count != 2 || !from || !to || from == to || from->size_bytes == 0 ||
        from->size_bytes != to->size_bytes) {
        return KR_FAIL(error, KR_BAD_INPUT, "a copy needs two buffers of one size");
    }
    whole.copy_bytes = from->size_bytes;
    add_part(batch, &whole);
    return KR_OK;
}

static kr_status prepare(kr_batch *batch, const kr_command *commands, kr_error *error)
{
    if (batch->command_count == 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "a batch needs a command");
    }
    batch->first_part = kr_arena_allocate(&batch->arena, batch->command_count, sizeof(size_t));
    for (size_t i = 0; i < batch->command_count; i++) {
        batch->first_part[i] = batch->bound.count;
        KR_TRY(bind(batch, &commands[i], error));
    }
    batch->bound.commands = batch->parts;
    const kr_context *context = batch->context;
    return context->backend->prepare
               ? context->backend->prepare(context->handle, &batch->bound, error)
               : KR_OK;
}

kr_status kr_batch_prepare(kr_context *context, const kr_command *commands, size_t count,
                           kr_batch **batch, kr_error *error)
{
    *batch = kr_allocate(1, sizeof **batch);
    **batch = (kr_batch){.context = context, .command_count = count};
    kr_status status = prepare(*batch, commands, error);
    if (status != KR_OK) {
        kr_batch_free(*batch);
        *batch = NULL;
    }
    return status;
}

kr_status kr_batch_run(kr_batch *batch, uint64_t total, double *device_seconds, kr_error *error)
{
    uint64_t parts = total / batch->command_count * batch->bound.count +
                     batch->first_part[total % batch->command_count];
    if (device_seconds) {
        *device_seconds = 0;
    }
    const kr_context *context = batch->context;
    return parts == 0 ? KR_OK
                      : context->backend->run(context->handle, &batch->bound, parts, device_seconds,
                                              error);
}

kr_status kr_batch_cut_a_loop(kr_batch *batch, bool *cut, kr_error *error)
{
    uint32_t words[2] = {0};
    if (batch->watch) {
        KR_TRY(kr_buffer_read(batch->watch, words, error));
    }
    *cut = words[0] != 0;
    return KR_OK;
}

void kr_batch_free(kr_batch *batch)
{
    if (!batch) {
        return;
    }
    if (batch->bound.prepared) {
        batch->context->backend->free_batch(batch->context->handle, &batch->bound);
    }
    kr_buffer_free(batch->watch);
    kr_arena_free(&batch->arena);
    free(batch);
}
