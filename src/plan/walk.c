#include "plan/walk.h"

#include <inttypes.h>

kr_walk kr_walk_start(const kr_plan *plan)
{
    kr_walk walk = {.plan = plan};
    for (uint32_t i = 0; i < KR_MAX_BUFFERS; i++) {
        walk.storage[i] = i;
    }
    return walk;
}

static const kr_step *innermost(const kr_walk *walk)
{
    return &walk->plan->steps[walk->loops[walk->depth - 1]];
}

bool kr_walk_decide(kr_walk *walk, bool is_set)
{
    bool has_turns = ++walk->turns[walk->depth - 1].as_signed < innermost(walk)->turns;
    if (is_set && has_turns) {
        walk->next = walk->loops[walk->depth - 1] + 1;
    } else {
        walk->depth--;
    }
    return has_turns || !is_set;
}

const kr_step *kr_walk_next(kr_walk *walk)
{
    for (;;) {
        if (walk->depth > 0 && walk->next == innermost(walk)->end) {
            if (innermost(walk)->kind == KR_STEP_WHILE) {
                return innermost(walk);
            }
            kr_walk_decide(walk, true);
            continue;
        }
        if (walk->next == walk->plan->step_count) {
            walk->next = 0;
            return NULL;
        }
        const kr_step *step = &walk->plan->steps[walk->next++];
        if (step->kind == KR_STEP_SWAP) {
            uint32_t first = walk->storage[step->buffers[0]];
            walk->storage[step->buffers[0]] = walk->storage[step->buffers[1]];
            walk->storage[step->buffers[1]] = first;
        } else if (step->kind == KR_STEP_REPEAT || step->kind == KR_STEP_WHILE) {
            walk->turns[walk->depth] = kr_whole(0);
            walk->loops[walk->depth++] = walk->next - 1;
        } else {
            return step;
        }
    }
}

static kr_status work_out(const kr_walk *walk, kr_span formula, kr_number_type type, void *value,
                          kr_error *error)
{
    kr_answer answer =
        kr_formula_evaluate(&walk->plan->terms[formula.first], formula.count, walk->turns);
    int64_t turn = walk->turns[walk->depth - 1].as_signed;
    if (kr_answer_check(&answer, type.kind == KR_NUMBER_REAL, error) != KR_OK) {
        return KR_FAIL(error, KR_BAD_INPUT, "on turn %" PRId64 ", %s", turn, error->message);
    }
    if (!kr_number_store(type, answer.number, value)) {
        return KR_FAIL(error, KR_BAD_INPUT, "on turn %" PRId64 ", %.17g does not fit the type %s",
                       turn, kr_number_real(answer.number), kr_number_type_name(type));
    }
    return KR_OK;
}

kr_status kr_walk_resolve(const kr_walk *walk, const kr_step *step, kr_step *resolved,
                          kr_error *error)
{
    *resolved = *step;
    for (size_t i = 0; i < KR_COUNT(step->buffers); i++) {
        resolved->buffers[i] = walk->storage[step->buffers[i]];
    }
    for (size_t axis = 0; axis < 3; axis++) {
        if (step->group_formulas[axis].count > 0) {
            KR_TRY(work_out(walk, step->group_formulas[axis],
                            (kr_number_type){KR_NUMBER_UNSIGNED, sizeof(uint32_t)},
                            &resolved->groups[axis], error));
        }
    }
    for (size_t i = 0; i < step->argument_count; i++) {
        kr_plan_argument *argument = &resolved->arguments[i];
        argument->buffer = walk->storage[argument->buffer];
        if (argument->formula.count > 0) {
            KR_TRY(work_out(walk, argument->formula,
                            (kr_number_type){argument->formula_kind, argument->size_bytes},
                            &argument->value, error));
        }
    }
    return KR_OK;
}

bool kr_step_has_formulas(const kr_step *step)
{
    uint32_t count = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        count += step->group_formulas[axis].count;
    }
    for (size_t i = 0; i < step->argument_count; i++) {
        count += step->arguments[i].formula.count;
    }
    return count > 0;
}
