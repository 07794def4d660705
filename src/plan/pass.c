/* What only a walk through a pass can tell: its largest grids, and where its swaps leave the
 * buffers. */
#include <string.h>

#include "plan/walk.h"

static bool has_later_turn(const kr_walk *walk)
{
    bool found = false;
    for (size_t i = 0; i < walk->depth; i++) {
        found |=
            walk->plan->steps[walk->loops[i]].kind == KR_STEP_WHILE && walk->turns[i].as_signed > 0;
    }
    return found;
}

kr_status kr_plan_survey(const kr_plan *plan, uint32_t largest_groups[KR_MAX_KERNELS][3],
                         uint32_t *faulty_step, kr_error *error)
{
    memset(largest_groups, 0, KR_MAX_KERNELS * sizeof largest_groups[0]);
    kr_walk walk = kr_walk_start(plan);
    kr_step resolved;
    uint64_t steps_taken = 0;
    for (const kr_step *step = kr_walk_next(&walk); step; step = kr_walk_next(&walk)) {
        *faulty_step = (uint32_t)(step - plan->steps);
        steps_taken++;
        if (step->kind == KR_STEP_WHILE) {
            kr_walk_decide(&walk, steps_taken < KR_MAX_VARIED_LAUNCHES);
        } else if (kr_step_has_formulas(step)) {
            kr_status status = kr_walk_resolve(&walk, step, &resolved, error);
            KR_TRY(has_later_turn(&walk) ? KR_OK : status);
            step = status == KR_OK ? &resolved : step;
        }
        for (size_t axis = 0; step->kind == KR_STEP_LAUNCH && axis < 3; axis++) {
            uint32_t *largest = &largest_groups[step->kernel][axis];
            *largest = (uint32_t)kr_max(*largest, step->groups[axis]);
        }
    }
    return KR_OK;
}

static void follow_pass(kr_walk *walk)
{
    for (const kr_step *step = kr_walk_next(walk); step; step = kr_walk_next(walk)) {
        if (step->kind == KR_STEP_WHILE) {
            kr_walk_decide(walk, false);
        }
    }
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

uint32_t kr_plan_period(const kr_plan *plan)
{
    if (plan->repetition == KR_ONE_SHOT) {
        return 1;
    }
    kr_walk walk = kr_walk_start(plan);
    follow_pass(&walk);
    uint64_t period = 1;
    for (uint32_t i = 0; i < plan->buffer_count; i++) {
        uint64_t cycle = 1;
        for (uint32_t k = walk.storage[i]; k != i; k = walk.storage[k]) {
            cycle++;
        }
        period *= cycle / common_divisor(period, cycle);
    }
    return (uint32_t)period;
}

void kr_plan_storage_after(const kr_plan *plan, uint64_t passes, uint32_t storage[KR_MAX_BUFFERS])
{
    kr_walk walk = kr_walk_start(plan);
    passes = plan->repetition == KR_ONE_SHOT ? kr_min(passes, 1) : passes % kr_plan_period(plan);
    for (uint64_t i = 0; i < passes; i++) {
        follow_pass(&walk);
    }
    memcpy(storage, walk.storage, sizeof walk.storage);
}
