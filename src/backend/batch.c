/* Batches: commands checked against their kernels, and split where a grid is past a limit. */
#include <math.h>
#include <stdlib.h>

#include "backend/objects.h"

enum {
    MOST_PARTS = 1 << 14,
    UNTRIED_PIECE = 8 /* commands, of a length that is not yet known */
};

/* Watchdogs allow from under one second to ten, and a submission costs microseconds. */
static const double longest_piece_seconds = 0.25;

struct kr_batch {
    kr_context *context;
    size_t length;      /* of the caller's list */
    size_t *first_turn; /* of each in that list, among the parts that are issued */
    kr_bound_command *parts;
    kr_bound_batch bound;
    size_t piece_length; /* of each recording, in the caller's list; 0 if there is none */
    kr_buffer *watch;
    kr_arena arena;
};

static void add_part(kr_batch *batch, const kr_bound_command *part)
{
    batch->parts = kr_arena_grow(&batch->arena, batch->parts, batch->bound.count, sizeof *part);
    batch->parts[batch->bound.count++] = *part;
}

static kr_status make_watch(kr_batch *batch, kr_error *error)
{
    const uint32_t words[] = {0, KR_LOOP_PROBE_TURNS};
    KR_TRY(kr_buffer_create(batch->context, sizeof words, &batch->watch, error));
    return kr_buffer_write(batch->watch, words, error);
}

static kr_status add_launch(kr_batch *batch, const kr_command *command, kr_error *error)
{
    const kr_entry *entry = &command->kernel->entry;
    const uint32_t *limit = command->kernel->most_groups;
    kr_bound_command part = {.kernel = command->kernel->handle};
    kr_extras extras = {0};
    uint64_t parts[3];
    for (size_t axis = 0; axis < 3; axis++) {
        extras.all_groups[axis] = (uint32_t)kr_max(command->groups[axis], 1);
        part.local_size[axis] = entry->local_size[axis];
        parts[axis] = kr_divide_up(extras.all_groups[axis], limit[axis]);
    }
    uint64_t part_count = kr_size_multiply(parts[0] * parts[1], parts[2]);
    /* Only a port can be told where its part of the grid lies. */
    bool splits = entry->split_grid && command->kernel->translation.is_port;
    if (part_count > (splits ? MOST_PARTS : 1)) {
        return KR_FAIL(error, KR_UNSUPPORTED,
                       "the grid of %s is past the limit of %u x %u x %u groups", entry->name,
                       limit[0], limit[1], limit[2]);
    }
    if (entry->watch_loops && !batch->watch) {
        KR_TRY(make_watch(batch, error));
    }
    extras.watch = batch->watch;
    for (uint64_t i = 0; i < part_count; i++) {
        const uint64_t place[3] = {i % parts[0], i / parts[0] % parts[1], i / parts[0] / parts[1]};
        for (size_t axis = 0; axis < 3; axis++) {
            uint32_t first = extras.first_group[axis] = (uint32_t)(place[axis] * limit[axis]);
            part.groups[axis] = (uint32_t)kr_min(limit[axis], extras.all_groups[axis] - first);
        }
        KR_TRY(kr_bind_arguments(command, &extras, &batch->arena, &part, error));
        add_part(batch, &part);
    }
    return KR_OK;
}

static kr_status add_copy(kr_batch *batch, const kr_command *command, kr_error *error)
{
    const kr_buffer *from = command->arguments[0].buffer;
    const kr_buffer *to = command->arguments[1].buffer;
    if (command->argument_count != 2 || !from || !to || from == to || from->size_bytes == 0 ||
        from->size_bytes != to->size_bytes) {
        return KR_FAIL(error, KR_BAD_INPUT, "a copy needs two buffers of one size");
    }
    add_part(batch, &(kr_bound_command){
                        .copy_bytes = from->size_bytes,
                        .argument_count = 2,
                        .arguments = {{.buffer = from->handle}, {.buffer = to->handle}},
                    });
    return KR_OK;
}

static kr_status add_command(kr_batch *batch, const kr_command *command, kr_error *error)
{
    for (size_t i = 0; i < command->argument_count; i++) {
        const kr_buffer *buffer = command->arguments[i].buffer;
        if (buffer && buffer->memory != KR_MEMORY_DEVICE) {
            return KR_FAIL(error, KR_BAD_INPUT, "a command takes only the device's buffers");
        }
    }
    return (command->kernel ? add_launch : add_copy)(batch, command, error);
}

/* A NULL `order` is each command once. */
static void put_in_order(kr_batch *batch, const uint32_t *order, const size_t *first_part)
{
    uint32_t *turns = NULL;
    batch->first_turn = kr_arena_allocate(&batch->arena, batch->length, sizeof(size_t));
    for (size_t i = 0; i < batch->length; i++) {
        size_t command = order ? order[i] : i;
        batch->first_turn[i] = batch->bound.length;
        for (size_t part = first_part[command]; part < first_part[command + 1]; part++) {
            turns = kr_arena_grow(&batch->arena, turns, batch->bound.length, sizeof *turns);
            turns[batch->bound.length++] = (uint32_t)part;
        }
    }
    batch->bound.order = turns;
}

static kr_status prepare(kr_batch *batch, const kr_command *commands, size_t count,
                         const uint32_t *order, kr_error *error)
{
    if (batch->length == 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "a batch needs a command");
    }
    size_t *first_part = kr_arena_allocate(&batch->arena, count + 1, sizeof *first_part);
    for (size_t i = 0; i < count; i++) {
        KR_TRY(add_command(batch, &commands[i], error));
        first_part[i + 1] = batch->bound.count;
    }
    batch->bound.commands = batch->parts;
    put_in_order(batch, order, first_part);
    const kr_context *context = batch->context;
    return context->backend->prepare
               ? context->backend->prepare(context->handle, &batch->bound, error)
               : KR_OK;
}

kr_status kr_batch_prepare_in_order(kr_context *context, const kr_command *commands, size_t count,
                                    const uint32_t *order, size_t length, kr_batch **batch,
                                    kr_error *error)
{
    *batch = kr_allocate(1, sizeof **batch);
    **batch = (kr_batch){.context = context, .length = length, .bound.longest_piece = UINT32_MAX};
    kr_status status = prepare(*batch, commands, count, order, error);
    if (status != KR_OK) {
        kr_batch_free(*batch);
        *batch = NULL;
    }
    return status;
}

kr_status kr_batch_prepare(kr_context *context, const kr_command *commands, size_t count,
                           kr_batch **batch, kr_error *error)
{
    return kr_batch_prepare_in_order(context, commands, count, NULL, count, batch, error);
}

/* How many parts the first `total` commands are issued in. */
static uint64_t parts_of(const kr_batch *batch, uint64_t total)
{
    return total / batch->length * batch->bound.length + batch->first_turn[total % batch->length];
}

kr_status kr_batch_record(kr_batch *batch, size_t piece_length, kr_error *error)
{
    const kr_context *context = batch->context;
    kr_bound_batch *bound = &batch->bound;
    if (bound->recordings || piece_length == 0 || batch->length % piece_length != 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "a batch is recorded once, in pieces of one length");
    }
    if (!context->backend->record) {
        return KR_FAIL(error, KR_UNSUPPORTED, "%s has no means of recording launches",
                       kr_apis[context->adapter.api].title);
    }
    batch->piece_length = piece_length;
    bound->recording_count = batch->length / piece_length;
    bound->recordings = kr_arena_allocate(&batch->arena, bound->recording_count, sizeof(void *));
    for (size_t i = 0; i < bound->recording_count; i++) {
        KR_TRY(context->backend->record(context->handle, bound, parts_of(batch, i * piece_length),
                                        parts_of(batch, (i + 1) * piece_length),
                                        &bound->recordings[i], error));
    }
    return KR_OK;
}

void kr_batch_pace(kr_batch *batch, double command_seconds)
{
    double parts_each = (double)batch->bound.length / (double)batch->length;
    double parts =
        command_seconds > 0 ? longest_piece_seconds / command_seconds * parts_each : UNTRIED_PIECE;
    batch->bound.longest_piece = (uint64_t)fmax(1, fmin(parts, UINT32_MAX));
}

static kr_status run(kr_batch *batch, uint64_t total, bool waits, double *device_seconds,
                     kr_error *error)
{
    if (batch->piece_length > 0 && total % batch->piece_length != 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "a recording is replayed whole");
    }
    uint64_t turns = batch->piece_length > 0 ? total / batch->piece_length : parts_of(batch, total);
    if (device_seconds) {
        *device_seconds = 0;
    }
    const kr_context *context = batch->context;
    return turns == 0 ? KR_OK
                      : context->backend->run(context->handle, &batch->bound, turns, waits,
                                              device_seconds, error);
}

kr_status kr_batch_run(kr_batch *batch, uint64_t total, double *device_seconds, kr_error *error)
{
    return run(batch, total, true, device_seconds, error);
}

kr_status kr_batch_run_and_read(kr_batch *batch, double *device_seconds, kr_buffer *buffer,
                                void *data, kr_error *error)
{
    KR_TRY(run(batch, batch->length, device_seconds != NULL, device_seconds, error));
    return kr_buffer_read(buffer, data, error);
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
    for (size_t i = 0; i < batch->bound.recording_count && batch->bound.recordings[i]; i++) {
        batch->context->backend->free_recording(batch->context->handle, batch->bound.recordings[i]);
    }
    if (batch->bound.prepared) {
        batch->context->backend->free_batch(batch->context->handle, &batch->bound);
    }
    kr_buffer_free(batch->watch);
    kr_arena_free(&batch->arena);
    free(batch);
}
