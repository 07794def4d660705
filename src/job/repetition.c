/* Whether one pass of a job leaves the next the same work to do. */
#include "job/parts.h"

typedef struct {
    bool is_read;
    bool is_written;
    bool is_reset; /* wholly overwritten before anything read it */
    bool feeds_back;
} history;

static void note_use(history *buffer, bool reads, bool writes, bool may_recur)
{
    buffer->is_read |= reads;
    buffer->feeds_back |= buffer->is_read && (writes || (may_recur && buffer->is_written));
    buffer->is_written |= writes;
}

/* Reads come first, since one buffer may be passed twice. */
static void note_launch(history *buffers, const kr_step *step, const kr_input *inputs,
                        bool may_recur)
{
    for (size_t i = 0; i < step->argument_count; i++) {
        if (kr_is_buffer(&step->arguments[i])) {
            note_use(&buffers[step->arguments[i].buffer], inputs[i].may_read, false, may_recur);
        }
    }
    for (size_t i = 0; i < step->argument_count; i++) {
        if (kr_is_buffer(&step->arguments[i])) {
            note_use(&buffers[step->arguments[i].buffer], false, inputs[i].may_write, may_recur);
        }
    }
}

kr_repetition kr_judge_repetition(const kr_case *c, kr_plan *plan)
{
    history buffers[KR_MAX_BUFFERS] = {0};
    bool has_loop = false;
    bool carries_over = false;
    for (const kr_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        history *first = &buffers[step->buffers[0]];
        history *second = &buffers[step->buffers[1]];
        const kr_input *inputs = c->job->kernels[step - plan->steps].signature.inputs;
        has_loop |= step->kind == KR_STEP_REPEAT;
        carries_over |= step->kind == KR_STEP_WHILE || step->kind == KR_STEP_SWAP;
        if (step->kind == KR_STEP_SWAP || step->kind == KR_STEP_COPY) {
            second->is_reset |= !second->is_read;
            note_use(first, true, step->kind == KR_STEP_SWAP, has_loop);
            note_use(second, false, true, has_loop);
        }
        note_launch(buffers, step, inputs, has_loop);
    }
    for (size_t i = 0; i < plan->buffer_count; i++) {
        carries_over |= buffers[i].feeds_back && !buffers[i].is_reset;
        plan->buffers[i].role |= buffers[i].is_written ? 0 : KR_UNCHANGED;
    }
    return carries_over ? KR_ONE_SHOT : KR_REPEATABLE;
}
