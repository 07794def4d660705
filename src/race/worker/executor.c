#include "race/worker/executor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/parallel.h"

static void free_buffers(kr_executor *executor)
{
    kr_batch_free(executor->batch);
    executor->batch = NULL;
    for (size_t i = 0; i < KR_MAX_BUFFERS; i++) {
        kr_buffer_free(executor->buffers[i]);
        executor->buffers[i] = NULL;
    }
}

static void free_kernels(kr_kernel *kernels[KR_MAX_KERNELS])
{
    for (size_t i = 0; i < KR_MAX_KERNELS; i++) {
        kr_kernel_free(kernels[i]);
        kernels[i] = NULL;
    }
}

static void drop_plan(kr_executor *executor)
{
    free_buffers(executor);
    free_kernels(executor->kernels);
    if (executor->shared) {
        munmap(executor->shared, executor->layout.total_bytes);
        executor->shared = NULL;
    }
}

void kr_executor_close(kr_executor *executor)
{
    drop_plan(executor);
    kr_context_close(executor->context);
    memset(executor, 0, sizeof *executor);
}

static kr_status build_kernels(const kr_executor *executor, bool watch_loops,
                               kr_kernel *kernels[KR_MAX_KERNELS], kr_build_report *report,
                               kr_error *error)
{
    const kr_plan *plan = &executor->plan;
    for (size_t k = 0; k < plan->kernel_count; k++) {
        kr_kernel_request request = {
            .source = &executor->source, .name = plan->kernels[k].name, .watch_loops = watch_loops};
        memcpy(request.local_size, plan->kernels[k].local_size, sizeof request.local_size);
        for (const kr_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
            for (size_t axis = 0; step->kind == KR_STEP_LAUNCH && step->kernel == k && axis < 3;
                 axis++) {
                request.largest_groups[axis] =
                    (uint32_t)kr_max(request.largest_groups[axis], step->groups[axis]);
            }
        }
        KR_TRY(kr_kernel_build(executor->context, &request, &kernels[k], report, error));
    }
    return KR_OK;
}

kr_status kr_executor_build(kr_executor *executor, const kr_request *request, kr_reply *reply,
                            kr_error *error)
{
    drop_plan(executor);
    executor->plan = request->plan;
    executor->layout = request->layout;
    char *shared = mmap(NULL, request->layout.total_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                        KR_WORKER_MEMORY, 0);
    if (shared == MAP_FAILED) {
        return KR_FAIL(error, KR_FAILED, "cannot map the inputs: %s", strerror(errno));
    }
    executor->shared = shared;
    memcpy(executor->source_name, request->source_name, KR_NAME_BYTES);
    for (size_t i = 0; i < executor->plan.define_count; i++) {
        executor->defines[i] = executor->plan.defines[i];
    }
    executor->source = (kr_source){
        .path = executor->source_name,
        .text = shared,
        .size_bytes = strlen(shared),
        .defines = executor->defines,
        .define_count = executor->plan.define_count,
    };
    double start = kr_clock_seconds();
    KR_TRY(build_kernels(executor, false, executor->kernels, &reply->report, error));
    reply->seconds = kr_clock_seconds() - start;
    executor->uses_loops = reply->report.uses_loops;
    return KR_OK;
}

static kr_command command_for(const kr_executor *executor, kr_kernel *const *kernels,
                              const kr_step *step, const uint32_t *storage)
{
    kr_command command = {0};
    if (step->kind == KR_STEP_COPY) {
        for (size_t i = 0; i < KR_COUNT(step->buffers); i++) {
            command.arguments[command.argument_count++].buffer =
                executor->buffers[storage[step->buffers[i]]];
        }
        return command;
    }
    command.kernel = kernels[step->kernel];
    memcpy(command.groups, step->groups, sizeof command.groups);
    for (size_t i = 0; i < step->argument_count; i++) {
        const kr_plan_argument *argument = &step->arguments[i];
        command.arguments[command.argument_count++] = (kr_argument){
            .buffer =
                argument->size_bytes == 0 ? executor->buffers[storage[argument->buffer]] : NULL,
            .size_bytes = argument->size_bytes,
            .value = argument->value,
        };
    }
    return command;
}

/* The batch holds one period of passes, so that going round it carries out the swaps. */
static kr_status prepare_batch(const kr_executor *executor, kr_kernel *const *kernels,
                               kr_batch **batch, kr_error *error)
{
    const kr_plan *plan = &executor->plan;
    size_t step_count = (size_t)kr_plan_period(plan) * plan->step_count;
    kr_command *commands = kr_allocate(step_count, sizeof *commands);
    size_t count = 0;
    uint32_t storage[KR_MAX_BUFFERS];
    kr_plan_storage_after(plan, 0, storage);
    for (size_t i = 0; i < step_count; i++) {
        const kr_step *step = &plan->steps[i % plan->step_count];
        if (step->kind == KR_STEP_SWAP) {
            kr_step_rename(step, storage);
        } else {
            commands[count++] = command_for(executor, kernels, step, storage);
        }
    }
    kr_status status = kr_batch_prepare(executor->context, commands, count, batch, error);
    free(commands);
    return status;
}

kr_status kr_executor_allocate(kr_executor *executor, kr_error *error)
{
    free_buffers(executor);
    for (size_t i = 0; i < executor->plan.buffer_count; i++) {
        KR_TRY(kr_buffer_create(executor->context, executor->plan.buffers[i].size_bytes,
                                &executor->buffers[i], error));
    }
    return prepare_batch(executor, executor->kernels, &executor->batch, error);
}

kr_status kr_executor_restore(kr_executor *executor, double *upload_seconds, kr_error *error)
{
    *upload_seconds = 0;
    for (size_t i = 0; i < executor->plan.buffer_count; i++) {
        if (executor->plan.buffers[i].role & KR_FILLED) {
            double start = kr_clock_seconds();
            KR_TRY(kr_buffer_write(executor->buffers[i],
                                   executor->shared + executor->layout.inputs[i], error));
            *upload_seconds += kr_clock_seconds() - start;
        } else {
            KR_TRY(kr_buffer_poison(executor->buffers[i], error));
        }
    }
    return KR_OK;
}

static kr_status run_watched(kr_executor *executor, kr_kernel **kernels, kr_batch **batch,
                             kr_error *error)
{
    kr_build_report ignored = {0};
    double upload_seconds;
    bool cut;
    KR_TRY(build_kernels(executor, true, kernels, &ignored, error));
    KR_TRY(prepare_batch(executor, kernels, batch, error));
    KR_TRY(kr_executor_restore(executor, &upload_seconds, error));
    KR_TRY(kr_batch_run(*batch, kr_plan_command_count(&executor->plan), NULL, error));
    KR_TRY(kr_batch_cut_a_loop(*batch, &cut, error));
    if (cut) {
        return KR_FAIL(error, KR_UNSUPPORTED,
                       "the driver silently ends loops once an item has made %d turns in all, and "
                       "this work needs more",
                       KR_CUT_LOOP_TURNS);
    }
    return KR_OK;
}

/* The watch is a build of its own, so that the kernels that are timed do not pay for it. */
kr_status kr_executor_watch_loops(kr_executor *executor, kr_error *error)
{
    if (!executor->limits.cuts_loops || !executor->uses_loops) {
        return KR_OK;
    }
    kr_kernel *kernels[KR_MAX_KERNELS] = {0};
    kr_batch *batch = NULL;
    kr_status status = run_watched(executor, kernels, &batch, error);
    kr_batch_free(batch);
    free_kernels(kernels);
    return status;
}

kr_status kr_executor_run(kr_executor *executor, uint64_t passes, double *seconds,
                          double *device_seconds, kr_error *error)
{
    uint64_t total = passes * kr_plan_command_count(&executor->plan);
    executor->last_passes = passes;
    double start = kr_clock_seconds();
    kr_status status = kr_batch_run(executor->batch, total, device_seconds, error);
    *seconds = kr_clock_seconds() - start;
    return status;
}

kr_status kr_executor_take_turn(kr_executor *executor, const kr_request *request, kr_reply *reply,
                                kr_error *error)
{
    kr_repetition repetition = executor->plan.repetition;
    double untimed_seconds;
    if (repetition != KR_REPEATABLE) {
        KR_TRY(kr_executor_restore(executor, &untimed_seconds, error));
    }
    KR_TRY(kr_executor_run(executor, request->lead_in, &untimed_seconds, NULL, error));
    if (repetition == KR_ONE_SHOT && request->lead_in > 0) {
        KR_TRY(kr_executor_restore(executor, &untimed_seconds, error));
    }
    return kr_executor_run(executor, request->passes, &reply->seconds,
                           request->device_timer ? &reply->device_seconds : NULL, error);
}

kr_status kr_executor_fetch(kr_executor *executor, kr_reply *reply, kr_error *error)
{
    const kr_plan *plan = &executor->plan;
    uint32_t storage[KR_MAX_BUFFERS];
    kr_plan_storage_after(plan, executor->last_passes, storage);
    for (uint32_t i = 0; i < plan->buffer_count; i++) {
        kr_buffer *buffer = executor->buffers[storage[i]];
        if (plan->buffers[i].role & KR_CHECKED) {
            /* Lanes share this memory, and none may pass on what another left in it. */
            char *output = executor->shared + executor->layout.outputs[i];
            kr_parallel_set(output, KR_POISON, plan->buffers[i].size_bytes);
            double start = kr_clock_seconds();
            KR_TRY(kr_buffer_read(buffer, output, error));
            reply->seconds += kr_clock_seconds() - start;
        }
        if (!reply->stray.found) {
            reply->stray_buffer = i;
            KR_TRY(kr_buffer_check_guards(buffer, &reply->stray, error));
        }
    }
    return KR_OK;
}
