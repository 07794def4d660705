/* Whether a plan is sound, and what its steps amount to. */
#include <string.h>

#include "plan/walk.h"

static bool is_loop(const kr_step *step)
{
    return step->kind == KR_STEP_REPEAT || step->kind == KR_STEP_WHILE;
}

static bool is_on_device(const kr_plan *plan, uint32_t buffer)
{
    return buffer < plan->buffer_count && plan->buffers[buffer].memory == KR_MEMORY_DEVICE;
}

static kr_status validate_launch(const kr_plan *plan, const kr_step *step, kr_error *error)
{
    if (step->kernel >= plan->kernel_count) {
        return KR_FAIL(error, KR_BAD_INPUT, "there is no such kernel");
    }
    for (size_t axis = 0; axis < 3; axis++) {
        if ((step->groups[axis] == 0 && step->group_formulas[axis].count == 0) ||
            plan->kernels[step->kernel].local_size[axis] == 0) {
            return KR_FAIL(error, KR_BAD_INPUT, "the grid is empty");
        }
    }
    for (size_t i = 0; i < step->argument_count; i++) {
        if (kr_is_buffer(&step->arguments[i]) && !is_on_device(plan, step->arguments[i].buffer)) {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "argument %zu is no buffer of the plan on the device", i + 1);
        }
    }
    return KR_OK;
}

static kr_status validate_step(const kr_plan *plan, const kr_step *step, kr_error *error)
{
    uint32_t a = step->buffers[0];
    uint32_t b = step->buffers[1];
    if (step->kind == KR_STEP_LAUNCH) {
        return validate_launch(plan, step, error);
    }
    if (is_loop(step)) {
        bool is_sound = step->turns > 0 && step->end > step - plan->steps + 1 &&
                        step->end <= plan->step_count && a < plan->buffer_count;
        return is_sound ? KR_OK : KR_FAIL(error, KR_BAD_INPUT, "the loop is empty");
    }
    if (a >= plan->buffer_count || b >= plan->buffer_count || a == b ||
        plan->buffers[a].size_bytes != plan->buffers[b].size_bytes) {
        return KR_FAIL(error, KR_BAD_INPUT, "it needs two buffers of one size");
    }
    if (step->kind == KR_STEP_SWAP && plan->buffers[a].memory != plan->buffers[b].memory) {
        return KR_FAIL(error, KR_BAD_INPUT, "it needs two buffers in one kind of memory");
    }
    if (step->kind == KR_STEP_COPY && !is_on_device(plan, a) && !is_on_device(plan, b)) {
        return KR_FAIL(error, KR_BAD_INPUT, "one of its buffers must be on the device");
    }
    return KR_OK;
}

/* How often a step is taken in a pass, with one turn for each loop that waits on a flag. */
static uint64_t times_taken(const kr_plan *plan, size_t index)
{
    uint64_t times = 1;
    for (const kr_step *loop = plan->steps; loop < plan->steps + index; loop++) {
        times = kr_size_multiply(
            times, loop->kind == KR_STEP_REPEAT && loop->end > index ? loop->turns : 1);
    }
    return times;
}

static kr_status validate_length(const kr_plan *plan, kr_error *error)
{
    uint64_t steps = 0;
    uint64_t varied = 0;
    for (size_t i = 0; i < plan->step_count; i++) {
        steps = kr_size_add(steps, is_loop(&plan->steps[i]) ? 0 : times_taken(plan, i));
        varied += kr_step_has_formulas(&plan->steps[i]) ? times_taken(plan, i) : 0;
    }
    if (steps > KR_MAX_PASS_STEPS || steps * kr_plan_period(plan) > KR_MAX_PASS_STEPS) {
        return KR_FAIL(error, KR_BAD_INPUT, "a pass takes more than %d steps", KR_MAX_PASS_STEPS);
    }
    if (varied > KR_MAX_VARIED_LAUNCHES) {
        return KR_FAIL(error, KR_BAD_INPUT, "more than %d launches depend on a loop's counter",
                       KR_MAX_VARIED_LAUNCHES);
    }
    return KR_OK;
}

static bool has_proof(const kr_plan *plan)
{
    const kr_build_proof *proof = &plan->proof;
    return is_on_device(plan, proof->salt) && is_on_device(plan, proof->result) &&
           is_on_device(plan, proof->expected) && proof->result != proof->expected &&
           plan->buffers[proof->salt].size_bytes == sizeof(uint32_t) &&
           plan->buffers[proof->expected].role & KR_FILLED &&
           plan->buffers[proof->expected].size_bytes == plan->buffers[proof->result].size_bytes;
}

static kr_status validate_timing(const kr_plan *plan, kr_error *error)
{
    bool has_transfers = kr_plan_has_transfers(plan);
    if ((has_transfers || plan->timed != KR_TIMED_STEPS) && plan->repetition != KR_ONE_SHOT) {
        return KR_FAIL(error, KR_BAD_INPUT, "a plan with transfers or builds must be one-shot");
    }
    if (plan->timed == KR_TIMED_TRANSFERS && !has_transfers) {
        return KR_FAIL(error, KR_BAD_INPUT, "the plan times its transfers, and has none");
    }
    if (kr_plan_times_builds(plan) && !has_proof(plan)) {
        return KR_FAIL(error, KR_BAD_INPUT, "the plan lacks the buffers that check its builds");
    }
    return KR_OK;
}

kr_status kr_plan_validate(const kr_plan *plan, kr_error *error)
{
    if (plan->overflowed) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "the plan is past a limit: %d buffers, %d kernels, %d steps, %d arguments, "
                       "%d macros, %d terms, %d bytes of structs or 2^32 groups",
                       KR_MAX_BUFFERS, KR_MAX_KERNELS, KR_MAX_STEPS, KR_MAX_ARGUMENTS,
                       KR_MAX_DEFINES, KR_MAX_PLAN_TERMS, KR_MAX_STRUCT_BYTES);
    }
    for (size_t i = 0; i < plan->step_count; i++) {
        if (validate_step(plan, &plan->steps[i], error) != KR_OK) {
            kr_error_add_context(error, "step %zu of the plan", i + 1);
            return KR_BAD_INPUT;
        }
    }
    KR_TRY(validate_length(plan, error));
    KR_TRY(validate_timing(plan, error));
    if (kr_plan_command_count(plan) == 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "the plan does nothing");
    }
    return KR_OK;
}

uint32_t kr_plan_command_count(const kr_plan *plan)
{
    uint64_t count = 0;
    for (size_t i = 0; i < plan->step_count; i++) {
        kr_step_kind kind = plan->steps[i].kind;
        count += kind == KR_STEP_LAUNCH || kind == KR_STEP_COPY ? times_taken(plan, i) : 0;
    }
    return (uint32_t)count;
}

void kr_plan_local_bytes(const kr_plan *plan, size_t kernel, uint32_t sizes[KR_MAX_ARGUMENTS])
{
    memset(sizes, 0, KR_MAX_ARGUMENTS * sizeof *sizes);
    for (const kr_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        for (size_t i = 0; step->kernel == kernel && i < step->argument_count; i++) {
            sizes[i] = step->arguments[i].local_bytes;
        }
    }
}

bool kr_plan_waits_on_flags(const kr_plan *plan)
{
    bool waits = false;
    for (size_t i = 0; i < plan->step_count; i++) {
        waits |= plan->steps[i].kind == KR_STEP_WHILE;
    }
    return waits;
}

bool kr_step_is_transfer(const kr_plan *plan, const kr_step *step)
{
    return step->kind == KR_STEP_COPY &&
           !(is_on_device(plan, step->buffers[0]) && is_on_device(plan, step->buffers[1]));
}

bool kr_plan_has_transfers(const kr_plan *plan)
{
    bool found = false;
    for (size_t i = 0; i < plan->step_count; i++) {
        found |= kr_step_is_transfer(plan, &plan->steps[i]);
    }
    return found;
}
