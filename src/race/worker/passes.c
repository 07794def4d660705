#include "race/worker/passes.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/random.h"
#include "plan/walk.h"

enum {
    MOST_STRETCHES = 4096 /* that are kept prepared */
};

typedef struct kr_stretch {
    uint64_t key;    /* a hash of its commands */
    kr_batch *batch; /* NULL where it has no command */
    size_t length;
} kr_stretch;

/* The commands of a stretch, each made once however often it recurs. */
typedef struct {
    kr_command *commands;
    uint64_t *keys;
    size_t count;
    uint32_t *order;
    size_t length;
    kr_arena arena;
} command_list;

static uint64_t key_of(const kr_walk *walk, const kr_step *step)
{
    uint64_t key = kr_mix(0, (uint64_t)(step - walk->plan->steps));
    for (size_t i = 0; i < walk->plan->buffer_count; i++) {
        key = kr_mix(key, walk->storage[i]);
    }
    for (size_t i = kr_step_has_formulas(step) ? 0 : walk->depth; i < walk->depth; i++) {
        key = kr_mix(key, walk->turns[i].as_unsigned);
    }
    return key;
}

void kr_passes_make_command(const kr_passes *passes, const kr_step *step, kr_command *command)
{
    const kr_plan *plan = passes->plan;
    if (step->kind == KR_STEP_COPY) {
        *command = (kr_command){.argument_count = 2,
                                .arguments = {{.buffer = passes->buffers[step->buffers[0]]},
                                              {.buffer = passes->buffers[step->buffers[1]]}}};
        return;
    }
    *command = (kr_command){.kernel = passes->kernels[step->kernel],
                            .argument_count = step->argument_count};
    memcpy(command->groups, step->groups, sizeof command->groups);
    for (size_t i = 0; i < step->argument_count; i++) {
        const kr_plan_argument *argument = &step->arguments[i];
        bool is_large = argument->size_bytes > KR_SCALAR_BYTES;
        command->arguments[i] = (kr_argument){
            .buffer = kr_is_buffer(argument) ? passes->buffers[argument->buffer] : NULL,
            .variable = argument->is_variable ? plan->buffers[argument->buffer].name : NULL,
            .local_bytes = argument->local_bytes,
            .size_bytes = argument->size_bytes,
            .value = argument->value,
            .large_value = is_large ? &plan->structs[argument->value.as_uint] : NULL,
        };
    }
}

static kr_status add_command(const kr_passes *passes, const kr_walk *walk, const kr_step *step,
                             command_list *list, kr_error *error)
{
    uint64_t key = key_of(walk, step);
    size_t index = kr_step_has_formulas(step) ? list->count : 0;
    while (index < list->count && list->keys[index] != key) {
        index++;
    }
    if (index == list->count) {
        kr_step resolved;
        KR_TRY(kr_walk_resolve(walk, step, &resolved, error));
        const uint32_t *groups = resolved.groups;
        if (step->kind == KR_STEP_LAUNCH && (groups[0] == 0 || groups[1] == 0 || groups[2] == 0)) {
            return KR_OK;
        }
        list->commands = kr_reallocate(list->commands, (index + 1) * sizeof *list->commands);
        list->keys = kr_arena_grow(&list->arena, list->keys, index, sizeof key);
        kr_passes_make_command(passes, &resolved, &list->commands[index]);
        list->keys[list->count++] = key;
    }
    list->order = kr_arena_grow(&list->arena, list->order, list->length, sizeof *list->order);
    list->order[list->length++] = (uint32_t)index;
    return KR_OK;
}

static bool ends_stretch(const kr_plan *plan, const kr_step *step)
{
    return !step || step->kind == KR_STEP_WHILE || kr_step_is_transfer(plan, step);
}

/* With no flag, the batch holds a period of passes, so that going round it does the swaps. */
static kr_status prepare_stretch(const kr_passes *passes, kr_walk walk, command_list *list,
                                 kr_stretch *stretch, kr_error *error)
{
    for (uint32_t pass = kr_plan_period(passes->plan); pass > 0; pass--) {
        size_t before = list->length;
        for (const kr_step *step = kr_walk_next(&walk); !ends_stretch(walk.plan, step);
             step = kr_walk_next(&walk)) {
            KR_TRY(add_command(passes, &walk, step, list, error));
        }
        stretch->length = list->length - before;
    }
    if (list->length == 0) {
        return KR_OK;
    }
    KR_TRY(kr_batch_prepare_in_order(passes->context, list->commands, list->count, list->order,
                                     list->length, &stretch->batch, error));
    if (!passes->has_run) {
        kr_batch_pace(stretch->batch, 0);
    }
    return passes->plan->is_recorded ? kr_batch_record(stretch->batch, stretch->length, error)
                                     : KR_OK;
}

kr_status kr_passes_cut_a_loop(kr_passes *passes, bool *cut, kr_error *error)
{
    for (size_t i = 0; i < passes->stretch_count && !passes->cut_a_loop; i++) {
        if (passes->stretches[i].batch) {
            KR_TRY(kr_batch_cut_a_loop(passes->stretches[i].batch, &passes->cut_a_loop, error));
        }
    }
    *cut = passes->cut_a_loop;
    return KR_OK;
}

void kr_passes_free(kr_passes *passes)
{
    for (size_t i = 0; i < passes->stretch_count; i++) {
        kr_batch_free(passes->stretches[i].batch);
    }
    free(passes->stretches);
    passes->stretches = NULL;
    passes->stretch_count = 0;
}

static kr_status add_stretch(kr_passes *passes, const kr_walk *start, uint64_t key, kr_error *error)
{
    if (passes->stretch_count == MOST_STRETCHES) {
        KR_TRY(kr_passes_cut_a_loop(passes, &passes->cut_a_loop, error));
        kr_passes_free(passes);
    }
    passes->latest = passes->stretch_count++;
    passes->stretches =
        kr_reallocate(passes->stretches, passes->stretch_count * sizeof(kr_stretch));
    kr_stretch *stretch = &passes->stretches[passes->latest];
    *stretch = (kr_stretch){.key = key};
    command_list list = {0};
    kr_status status = prepare_stretch(passes, *start, &list, stretch, error);
    free(list.commands);
    kr_arena_free(&list.arena);
    return status;
}

/* Makes the stretch that starts here the latest, and walks to the step that ends it. */
static kr_status find_stretch(kr_passes *passes, kr_walk *walk, const kr_step **end,
                              kr_error *error)
{
    const kr_walk start = *walk;
    uint64_t key = 0;
    for (*end = kr_walk_next(walk); !ends_stretch(walk->plan, *end); *end = kr_walk_next(walk)) {
        key = kr_mix(key, key_of(walk, *end));
    }
    for (size_t i = 0; i < passes->stretch_count; i++) {
        size_t index = (passes->latest + i) % passes->stretch_count;
        if (passes->stretches[index].key == key) {
            passes->latest = index;
            return KR_OK;
        }
    }
    return add_stretch(passes, &start, key, error);
}

kr_status kr_passes_prepare(kr_passes *passes, kr_error *error)
{
    kr_walk walk = kr_walk_start(passes->plan);
    const kr_step *end;
    return find_stretch(passes, &walk, &end, error);
}

/* Fetching a flag is part of the work, as it is in a host program, and so it is timed. `flag` is
 * NULL where there is none. */
static kr_status run_latest(const kr_passes *passes, uint64_t count, bool device_timer,
                            kr_buffer *flag, uint64_t *flag_value, kr_tally *tally, kr_error *error)
{
    const kr_stretch *stretch = &passes->stretches[passes->latest];
    double device_seconds = 0;
    double *timer = device_timer ? &device_seconds : NULL;
    uint64_t commands = count * stretch->length;
    double start = kr_clock_seconds();
    if (!stretch->batch) {
        KR_TRY(flag ? kr_buffer_read(flag, flag_value, error) : KR_OK);
    } else if (flag) {
        KR_TRY(kr_batch_run_and_read(stretch->batch, timer, flag, flag_value, error));
    } else {
        KR_TRY(kr_batch_run(stretch->batch, commands, timer, error));
    }
    double seconds = kr_clock_seconds() - start;
    if (commands > 0) {
        kr_batch_pace(stretch->batch, seconds / (double)commands);
    }
    tally->seconds += seconds;
    tally->device_seconds += device_seconds;
    tally->commands += commands;
    return KR_OK;
}

static kr_status transfer(const kr_passes *passes, const kr_walk *walk, const kr_step *step,
                          kr_tally *tally, kr_error *error)
{
    kr_buffer *from = passes->buffers[walk->storage[step->buffers[0]]];
    kr_buffer *to = passes->buffers[walk->storage[step->buffers[1]]];
    double start = kr_clock_seconds();
    KR_TRY(kr_buffer_transfer(from, to, error));
    tally->seconds += kr_clock_seconds() - start;
    return KR_OK;
}

static kr_status run_in_stretches(kr_passes *passes, bool device_timer, kr_tally *tally,
                                  kr_error *error)
{
    kr_tally untimed = {0};
    kr_tally *of_stretches = passes->plan->timed == KR_TIMED_TRANSFERS ? &untimed : tally;
    kr_walk walk = kr_walk_start(passes->plan);
    const kr_step *end;
    do {
        KR_TRY(find_stretch(passes, &walk, &end, error));
        bool ends_turn = end && end->kind == KR_STEP_WHILE;
        kr_buffer *flag = ends_turn ? passes->buffers[walk.storage[end->buffers[0]]] : NULL;
        uint64_t value = 0;
        KR_TRY(run_latest(passes, 1, device_timer, flag, &value, of_stretches, error));
        if (ends_turn) {
            tally->turns++;
            tally->turns_of[end - passes->plan->steps]++;
            tally->reached_limit |= !kr_walk_decide(&walk, value != 0);
        } else if (end) {
            KR_TRY(transfer(passes, &walk, end, tally, error));
        }
    } while (end);
    memcpy(passes->storage, walk.storage, sizeof walk.storage);
    passes->has_run = true;
    return KR_OK;
}

kr_status kr_passes_run(kr_passes *passes, uint64_t count, bool device_timer, kr_tally *tally,
                        kr_error *error)
{
    const kr_plan *plan = passes->plan;
    if (count > 0 && (kr_plan_waits_on_flags(plan) || kr_plan_has_transfers(plan))) {
        return run_in_stretches(passes, device_timer, tally, error);
    }
    KR_TRY(run_latest(passes, count, device_timer, NULL, NULL, tally, error));
    kr_plan_storage_after(plan, count, passes->storage);
    return KR_OK;
}
