#include "plan/plan.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

/* The next free index of a list. A full list gives its last index again and spoils the plan. */
static uint32_t claim(kr_plan *plan, uint32_t *count, uint32_t capacity)
{
    if (*count == capacity) {
        plan->overflowed = true;
        return capacity - 1;
    }
    return (*count)++;
}

static uint32_t narrow(kr_plan *plan, uint64_t value)
{
    plan->overflowed |= value > UINT32_MAX;
    return (uint32_t)value;
}

static kr_step *add_step(kr_plan *plan)
{
    return &plan->steps[claim(plan, &plan->step_count, KR_MAX_STEPS)];
}

void kr_plan_define(kr_plan *plan, const char *name, uint64_t value)
{
    char *define = plan->defines[claim(plan, &plan->define_count, KR_MAX_DEFINES)];
    kr_format(define, KR_NAME_BYTES, "%s=%" PRIu64, name, value);
}

uint32_t kr_plan_buffer_add(kr_plan *plan, const char *name, uint64_t size_bytes, unsigned role)
{
    uint32_t index = claim(plan, &plan->buffer_count, KR_MAX_BUFFERS);
    plan->buffers[index] = (kr_plan_buffer){.size_bytes = size_bytes, .role = role};
    kr_format(plan->buffers[index].name, KR_NAME_BYTES, "%s", name);
    return index;
}

uint32_t kr_plan_kernel_add(kr_plan *plan, const char *name, uint64_t group_items)
{
    uint32_t index = claim(plan, &plan->kernel_count, KR_MAX_KERNELS);
    plan->kernels[index] = (kr_plan_kernel){.local_size = {narrow(plan, group_items), 1, 1}};
    kr_format(plan->kernels[index].name, KR_NAME_BYTES, "%s", name);
    return index;
}

void kr_plan_launch(kr_plan *plan, uint32_t kernel, uint64_t groups,
                    const kr_plan_argument *arguments, size_t argument_count)
{
    kr_step *step = add_step(plan);
    *step =
        (kr_step){.kind = KR_STEP_LAUNCH, .kernel = kernel, .groups = {narrow(plan, groups), 1, 1}};
    for (size_t i = 0; i < argument_count; i++) {
        step->arguments[claim(plan, &step->argument_count, KR_MAX_ARGUMENTS)] = arguments[i];
    }
}

void kr_plan_copy(kr_plan *plan, uint32_t from, uint32_t to)
{
    *add_step(plan) = (kr_step){.kind = KR_STEP_COPY, .buffers = {from, to}};
}

void kr_plan_swap(kr_plan *plan, uint32_t first, uint32_t second)
{
    *add_step(plan) = (kr_step){.kind = KR_STEP_SWAP, .buffers = {first, second}};
}

kr_plan_argument kr_pass_buffer(uint32_t buffer)
{
    return (kr_plan_argument){.buffer = buffer};
}

kr_plan_argument kr_pass_uint(uint64_t value)
{
    return (kr_plan_argument){.size_bytes = sizeof(uint32_t), .value.as_uint = (uint32_t)value};
}

kr_plan_argument kr_pass_real(double value, bool as_double)
{
    if (as_double) {
        return (kr_plan_argument){.size_bytes = sizeof(double), .value.as_double = value};
    }
    return (kr_plan_argument){.size_bytes = sizeof(float), .value.as_float = (float)value};
}

static kr_status validate_step(const kr_plan *plan, const kr_step *step, kr_error *error)
{
    if (step->kind != KR_STEP_LAUNCH) {
        uint32_t a = step->buffers[0];
        uint32_t b = step->buffers[1];
        if (a >= plan->buffer_count || b >= plan->buffer_count || a == b ||
            plan->buffers[a].size_bytes != plan->buffers[b].size_bytes) {
            return KR_FAIL(error, KR_BAD_INPUT, "it needs two buffers of one size");
        }
        return KR_OK;
    }
    if (step->kernel >= plan->kernel_count) {
        return KR_FAIL(error, KR_BAD_INPUT, "there is no such kernel");
    }
    for (size_t axis = 0; axis < 3; axis++) {
        if (step->groups[axis] == 0 || plan->kernels[step->kernel].local_size[axis] == 0) {
            return KR_FAIL(error, KR_BAD_INPUT, "the grid is empty");
        }
    }
    for (size_t i = 0; i < step->argument_count; i++) {
        if (step->arguments[i].size_bytes == 0 && step->arguments[i].buffer >= plan->buffer_count) {
            return KR_FAIL(error, KR_BAD_INPUT, "argument %zu is no buffer of the plan", i + 1);
        }
    }
    return KR_OK;
}

kr_status kr_plan_validate(const kr_plan *plan, kr_error *error)
{
    if (plan->overflowed) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "the plan is past a limit: %d buffers, %d kernels, %d steps, %d arguments, "
                       "%d macros or 2^32 groups",
                       KR_MAX_BUFFERS, KR_MAX_KERNELS, KR_MAX_STEPS, KR_MAX_ARGUMENTS,
                       KR_MAX_DEFINES);
    }
    if (kr_plan_command_count(plan) == 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "the plan does nothing");
    }
    for (size_t i = 0; i < plan->step_count; i++) {
        if (validate_step(plan, &plan->steps[i], error) != KR_OK) {
            kr_error_add_context(error, "step %zu of the plan", i + 1);
            return KR_BAD_INPUT;
        }
    }
    return KR_OK;
}

uint32_t kr_plan_command_count(const kr_plan *plan)
{
    uint32_t count = 0;
    for (size_t i = 0; i < plan->step_count; i++) {
        count += plan->steps[i].kind != KR_STEP_SWAP;
    }
    return count;
}

void kr_step_rename(const kr_step *step, uint32_t storage[KR_MAX_BUFFERS])
{
    if (step->kind == KR_STEP_SWAP) {
        uint32_t first = storage[step->buffers[0]];
        storage[step->buffers[0]] = storage[step->buffers[1]];
        storage[step->buffers[1]] = first;
    }
}

static void follow_passes(const kr_plan *plan, uint64_t passes, uint32_t storage[KR_MAX_BUFFERS])
{
    for (uint32_t i = 0; i < KR_MAX_BUFFERS; i++) {
        storage[i] = i;
    }
    for (uint64_t i = 0; i < passes * plan->step_count; i++) {
        kr_step_rename(&plan->steps[i % plan->step_count], storage);
    }
}

uint32_t kr_plan_period(const kr_plan *plan)
{
    uint32_t start[KR_MAX_BUFFERS];
    uint32_t storage[KR_MAX_BUFFERS];
    follow_passes(plan, 0, start);
    uint32_t period = 0;
    do {
        follow_passes(plan, ++period, storage);
    } while (memcmp(start, storage, sizeof start) != 0);
    return period;
}

void kr_plan_storage_after(const kr_plan *plan, uint64_t passes, uint32_t storage[KR_MAX_BUFFERS])
{
    follow_passes(plan, passes % kr_plan_period(plan), storage);
}
