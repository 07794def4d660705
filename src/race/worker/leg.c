#include "race/worker/leg.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "race/worker/gate.h"

/* A leg under way. Its plan may swap buffers, so all that names them comes in two: for the even
 * passes and for the odd. */
typedef struct {
    kr_leg_runner *runner;
    kr_executor *whole;
    const kr_leg *leg;
    kr_gate *gate;
    bool is_in_place;
    bool dozes;
    kr_buffer *buffers[2][KR_MAX_BUFFERS];
    kr_passes passes[2];
    uint64_t passes_done;
    double waiting_seconds;
    kr_reply *reply;
} stint;

typedef kr_status mover(stint *state, const kr_move *move, kr_error *error);

static void free_variant(kr_leg_runner *runner)
{
    if (runner->variant) {
        runner->variant->context = NULL;
        kr_executor_close(runner->variant);
        free(runner->variant);
        runner->variant = NULL;
    }
}

void kr_leg_runner_free(kr_leg_runner *runner)
{
    free_variant(runner);
    for (size_t i = 0; i < KR_MAX_BUFFERS; i++) {
        kr_buffer_free(runner->mirrors[i]);
        runner->mirrors[i] = NULL;
    }
}

static bool has_kernels_of(const kr_executor *executor, const kr_plan *plan)
{
    const kr_plan *built = executor ? &executor->order.plan : NULL;
    return built && memcmp(built->defines, plan->defines, sizeof plan->defines) == 0 &&
           memcmp(built->kernels, plan->kernels, plan->kernel_count * sizeof *plan->kernels) == 0;
}

static kr_status build_variant(stint *state, kr_request request, kr_error *error)
{
    kr_leg_runner *runner = state->runner;
    free_variant(runner);
    runner->variant = kr_allocate(1, sizeof *runner->variant);
    runner->variant->context = state->whole->context;
    request.layout.order = request.layout.leg + sizeof(kr_leg);
    return kr_executor_build(runner->variant, &request, state->reply, error);
}

static kr_status prepare_passes(stint *state, const kr_request *request, kr_error *error)
{
    const kr_plan *plan = (const kr_plan *)(state->leg + 1);
    const kr_executor *built = state->whole;
    if (!has_kernels_of(built, plan)) {
        if (!has_kernels_of(state->runner->variant, plan)) {
            KR_TRY(build_variant(state, *request, error));
        }
        built = state->runner->variant;
    }
    for (uint64_t parity = 0; parity < 2; parity++) {
        uint32_t storage[KR_MAX_BUFFERS];
        kr_plan_storage_after(plan, parity, storage);
        for (size_t i = 0; i < plan->buffer_count; i++) {
            state->buffers[parity][i] = state->whole->buffers[storage[i]];
        }
        state->passes[parity] = (kr_passes){.context = state->whole->context,
                                            .plan = plan,
                                            .kernels = built->kernels,
                                            .buffers = state->buffers[parity]};
        KR_TRY(kr_passes_prepare(&state->passes[parity], error));
    }
    return KR_OK;
}

static kr_buffer *own_buffer(const stint *state, const kr_move *move)
{
    return state->buffers[state->passes_done % 2][move->buffer];
}

static uint64_t whole_bytes(const stint *state, const kr_move *move)
{
    return state->whole->order.plan.buffers[move->buffer].size_bytes;
}

static const char *whole_input(const stint *state, const kr_move *move)
{
    return state->whole->shared + state->whole->layout.inputs[move->buffer];
}

static char *whole_output(const stint *state, const kr_move *move)
{
    return state->whole->shared + state->whole->layout.outputs[move->buffer];
}

static kr_status for_each(stint *state, kr_move_kind kind, mover *act, kr_error *error)
{
    const kr_moves *moves = &state->leg->moves;
    for (const kr_move *move = moves->items; move < moves->items + moves->count; move++) {
        KR_TRY(move->kind == kind ? act(state, move, error) : KR_OK);
    }
    return KR_OK;
}

static kr_status make_mirror(stint *state, const kr_move *move, kr_error *error)
{
    kr_context *context = state->whole->context;
    kr_buffer **mirror = &state->runner->mirrors[move->buffer];
    uint64_t size_bytes = whole_bytes(state, move);
    if (*mirror) {
        return KR_OK;
    }
    if (kr_buffer_create_on_host(context, size_bytes, KR_MEMORY_PINNED, mirror, error) != KR_OK) {
        kr_notes_add(&state->reply->report.notes,
                     "it transfers from pageable memory, which is slower, since none could be "
                     "pinned: %s",
                     error->message);
        KR_TRY(kr_buffer_create_on_host(context, size_bytes, KR_MEMORY_PAGEABLE, mirror, error));
    }
    return move->kind == KR_MOVE_IN ? kr_buffer_write(*mirror, whole_input(state, move), error)
                                    : kr_buffer_poison(*mirror, error);
}

static kr_status poison_mirror(stint *state, const kr_move *move, kr_error *error)
{
    return kr_buffer_poison(state->runner->mirrors[move->buffer], error);
}

static kr_status upload(stint *state, const kr_move *move, kr_error *error)
{
    return kr_buffer_transfer_part(state->runner->mirrors[move->buffer], move->whole_offset_bytes,
                                   own_buffer(state, move), move->own_offset_bytes,
                                   move->size_bytes, error);
}

static kr_status download(stint *state, const kr_move *move, kr_error *error)
{
    return kr_buffer_transfer_part(own_buffer(state, move), move->own_offset_bytes,
                                   state->runner->mirrors[move->buffer], move->whole_offset_bytes,
                                   move->size_bytes, error);
}

static kr_status take_input(stint *state, const kr_move *move, kr_error *error)
{
    return kr_buffer_write_part(own_buffer(state, move), move->own_offset_bytes,
                                whole_input(state, move) + move->whole_offset_bytes,
                                move->size_bytes, error);
}

static kr_status give_output(stint *state, const kr_move *move, kr_error *error)
{
    return kr_buffer_read_part(own_buffer(state, move), move->own_offset_bytes,
                               whole_output(state, move) + move->whole_offset_bytes,
                               move->size_bytes, error);
}

static kr_status give_mirrored_output(stint *state, const kr_move *move, kr_error *error)
{
    return kr_buffer_read_part(state->runner->mirrors[move->buffer], move->whole_offset_bytes,
                               whole_output(state, move) + move->whole_offset_bytes,
                               move->size_bytes, error);
}

static kr_status wait_for_the_others(stint *state, kr_error *error)
{
    double start = kr_clock_seconds();
    bool has_passed = kr_gate_pass(state->gate, state->dozes);
    state->waiting_seconds += kr_clock_seconds() - start;
    return has_passed ? KR_OK : KR_FAIL(error, KR_INTERRUPTED, "another lane never came");
}

static kr_status exchange(stint *state, const kr_move *move, kr_error *error)
{
    const char *all = whole_output(state, move);
    kr_buffer *buffer = own_buffer(state, move);
    uint64_t end_bytes = move->whole_offset_bytes + move->size_bytes;
    KR_TRY(give_output(state, move, error));
    KR_TRY(wait_for_the_others(state, error));
    KR_TRY(kr_buffer_write_part(buffer, 0, all, move->whole_offset_bytes, error));
    return kr_buffer_write_part(buffer, end_bytes, all + end_bytes,
                                whole_bytes(state, move) - end_bytes, error);
}

static kr_status check_exchange(stint *state, const kr_move *move, kr_error *error)
{
    uint64_t size_bytes = whole_bytes(state, move);
    void *held = kr_allocate(size_bytes, 1);
    kr_status status = kr_buffer_read(own_buffer(state, move), held, error);
    if (status == KR_OK && memcmp(held, whole_output(state, move), size_bytes) != 0) {
        status = KR_FAIL(error, KR_FAILED, "its copy of '%s' is not what the lanes sent",
                         state->whole->order.plan.buffers[move->buffer].name);
    }
    free(held);
    return status;
}

static bool transfers(const stint *state)
{
    return !state->is_in_place && !state->leg->is_resident;
}

static kr_status load(stint *state, kr_error *error)
{
    for (size_t i = 0; state->leg->is_checked && i < state->whole->order.plan.buffer_count; i++) {
        KR_TRY(kr_buffer_poison(state->whole->buffers[i], error));
    }
    KR_TRY(for_each(state, KR_MOVE_FIRST, take_input, error));
    if (!transfers(state)) {
        return for_each(state, KR_MOVE_IN, take_input, error);
    }
    KR_TRY(for_each(state, KR_MOVE_IN, make_mirror, error));
    KR_TRY(for_each(state, KR_MOVE_OUT, make_mirror, error));
    return state->leg->is_checked ? for_each(state, KR_MOVE_OUT, poison_mirror, error) : KR_OK;
}

static kr_status launch(stint *state, uint64_t count, kr_error *error)
{
    kr_passes *passes = &state->passes[state->passes_done % 2];
    state->passes_done += count;
    return kr_passes_run(passes, count, false, &(kr_tally){0}, error);
}

static kr_status run_passes(stint *state, uint64_t count, kr_error *error)
{
    if (state->leg->is_resident) {
        return launch(state, count, error);
    }
    for (uint64_t i = 0; i < count; i++) {
        KR_TRY(transfers(state) ? for_each(state, KR_MOVE_IN, upload, error) : KR_OK);
        KR_TRY(launch(state, 1, error));
        KR_TRY(transfers(state) ? for_each(state, KR_MOVE_OUT, download, error) : KR_OK);
        KR_TRY(for_each(state, KR_MOVE_AROUND, exchange, error));
        KR_TRY(wait_for_the_others(state, error));
    }
    return KR_OK;
}

static kr_status hand_over(stint *state, kr_error *error)
{
    kr_reply *reply = state->reply;
    bool has_exchanged = !state->leg->is_resident && state->passes_done > 0;
    KR_TRY(
        for_each(state, KR_MOVE_OUT, transfers(state) ? give_mirrored_output : give_output, error));
    KR_TRY(for_each(state, KR_MOVE_AROUND, has_exchanged ? check_exchange : give_output, error));
    KR_TRY(for_each(state, KR_MOVE_LAST, give_output, error));
    for (uint32_t i = 0; i < state->whole->order.plan.buffer_count && !reply->stray.found; i++) {
        reply->stray_buffer = i;
        KR_TRY(kr_buffer_check_guards(state->whole->buffers[i], &reply->stray, error));
    }
    return KR_OK;
}

static kr_status time_passes(stint *state, const kr_request *request, kr_error *error)
{
    KR_TRY(wait_for_the_others(state, error));
    KR_TRY(run_passes(state, request->lead_in, error));
    state->waiting_seconds = 0;
    double start = kr_clock_seconds();
    KR_TRY(run_passes(state, request->passes, error));
    state->reply->wall_seconds = kr_clock_seconds() - start;
    state->reply->tally.seconds = state->reply->wall_seconds - state->waiting_seconds;
    return KR_OK;
}

/* The seat is taken last, so that no thread that a driver starts meanwhile is held to it. */
static kr_status take_turn(stint *state, const kr_request *request, kr_error *error)
{
    KR_TRY(prepare_passes(state, request, error));
    KR_TRY(load(state, error));
    kr_former_seat former = kr_seat_take(&state->leg->seat, state->is_in_place);
    kr_status status = time_passes(state, request, error);
    kr_seat_leave(&former);
    return status == KR_OK && state->leg->is_checked ? hand_over(state, error) : status;
}

kr_status kr_leg_run(kr_leg_runner *runner, kr_executor *whole, const kr_request *request,
                     kr_reply *reply, kr_error *error)
{
    stint state = {
        .runner = runner,
        .whole = whole,
        .leg = (const kr_leg *)(whole->shared + request->layout.leg),
        .gate = (kr_gate *)(whole->shared + request->layout.gate),
        .is_in_place = kr_apis[request->adapter.api].runs_host_code,
        .reply = reply,
    };
    /* A software driver's threads go where they like, and may need this processor. */
    state.dozes = request->adapter.kind == KR_DEVICE_CPU && !state.is_in_place;
    kr_status status = take_turn(&state, request, error);
    kr_passes_free(&state.passes[0]);
    kr_passes_free(&state.passes[1]);
    return status;
}
