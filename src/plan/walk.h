/* Going through a plan's steps in the order of a pass, with its swaps and loops carried out. */
#ifndef KR_PLAN_WALK_H
#define KR_PLAN_WALK_H

#include "plan/plan.h"

typedef struct {
    const kr_plan *plan;
    uint32_t next;
    uint32_t depth;
    uint32_t loops[KR_MAX_LOOP_DEPTH];  /* the steps that opened them, the outermost first */
    kr_number turns[KR_MAX_LOOP_DEPTH]; /* from 0; the slots of the plan's formulas */
    uint32_t storage[KR_MAX_BUFFERS];   /* buffer i's name stands for what began as storage[i] */
} kr_walk;

kr_walk kr_walk_start(const kr_plan *plan);

/* The next launch or copy; or a KR_STEP_WHILE that has ended a turn, and waits for kr_walk_decide;
 * or NULL at the end of a pass, after which the next pass begins. */
const kr_step *kr_walk_next(kr_walk *walk);

/* Gives false if the loop would go on but has reached its limit. */
bool kr_walk_decide(kr_walk *walk, bool is_set);

/* The step as it is on this turn: its buffers are storage, and its formulas are worked out. A
 * formula with no fitting value is KR_BAD_INPUT. */
kr_status kr_walk_resolve(const kr_walk *walk, const kr_step *step, kr_step *resolved,
                          kr_error *error);

bool kr_step_has_formulas(const kr_step *step);

#endif
