/* What the threads of a block, or of a warp, do together. */
#include "lang/cuda/calls.h"

enum {
    ALL_MEMORY = KR_ORDERS_LOCAL | KR_ORDERS_GLOBAL,
    LARGEST_SHUFFLE_BYTES = 32
};

static kr_expr *make_fence(kr_call *call, const char *builtin)
{
    return KR_APPLY(call, builtin, kr_literal(call, KR_UINT, ALL_MEMORY));
}

/* Only PTX has a barrier that counts. Elsewhere the count takes a word of shared memory. */
static kr_expr *count_votes(kr_call *call, kr_expr *vote)
{
    kr_compiler *compiler = call->compiler;
    if (compiler->target->has_inline_ptx || compiler->target->language == KR_LANGUAGE_CUDA) {
        return KR_APPLY(call, "group_count", vote);
    }
    kr_note(compiler, "%s takes three barriers and an atomic operation", call->name);
    const kr_type *type = kr_qualified(compiler, kr_scalar_type(KR_INT), KR_LOCAL);
    kr_symbol *tally = kr_symbol_new(compiler, "tally", type, call->place);
    tally->is_static = true;
    return KR_APPLY(call, "group_tally", vote,
                    kr_address(compiler, kr_expr_symbol(compiler, tally, call->place)));
}

static kr_expr *make_block_vote(kr_call *call, const char *which)
{
    kr_compiler *compiler = call->compiler;
    kr_expr *vote = call->arguments[0];
    if (kr_same(which, "all")) {
        return kr_binary_with(compiler, "==", count_votes(call, kr_unary(compiler, "!", vote)), 0);
    }
    kr_expr *count = count_votes(call, vote);
    return kr_same(which, "any") ? kr_binary_with(compiler, "!=", count, 0) : count;
}

static bool has_warps(const kr_target *target)
{
    return target->language == KR_LANGUAGE_CUDA ||
           (target->language == KR_LANGUAGE_OPENCL ? target->has_inline_ptx : target->has_warps);
}

/* It is refused here, where the source's own word is known. */
static void require_warps(const kr_call *call, const char *what)
{
    if (!has_warps(call->compiler->target)) {
        kr_refuse(call->compiler, call->place,
                  "%s, which needs warps of %d that this device lacks,", what, KR_WARP_SIZE);
    }
}

static kr_expr *make_in_warp(kr_call *call, const char *builtin)
{
    require_warps(call, call->name);
    return kr_apply(call, builtin);
}

static void insert_argument(kr_call *call, size_t index, kr_expr *argument)
{
    kr_expr **arguments = kr_expr_array(call->compiler, call->count + 1);
    for (size_t i = 0; i < call->count; i++) {
        arguments[i + (i >= index)] = call->arguments[i];
    }
    arguments[index] = argument;
    call->arguments = arguments;
    call->count++;
}

/* The old forms, with no _sync, are for the threads that are there. */
static void add_missing_mask(kr_call *call)
{
    if (!strstr(call->name, "_sync")) {
        kr_call query = {.compiler = call->compiler, .name = call->name, .place = call->place};
        insert_argument(call, 0, make_in_warp(&query, "warp_active"));
    }
}

static kr_expr *make_vote(kr_call *call, const char *builtin)
{
    add_missing_mask(call);
    return make_in_warp(call, builtin);
}

static void promote_value(kr_call *call, bool takes_reals)
{
    const kr_type *type = call->arguments[1]->type;
    if (!(takes_reals ? kr_is_number : kr_is_integer)(type) || kr_is_vector(type)) {
        kr_refuse(call->compiler, call->place, "%s of a %s", call->name,
                  kr_type_name(call->compiler, type));
    }
    call->arguments[1] = kr_coerce(call->compiler, call->arguments[1], kr_promoted(type));
}

/* A group's own shuffles take small structs too. They give operands that may be worked out again.
 */
static kr_expr *shuffle_parts(kr_call *call, const char *builtin)
{
    kr_compiler *compiler = call->compiler;
    const kr_expr *whole = call->arguments[1];
    const kr_type *type = kr_unqualified(compiler, whole->type);
    bool has_parts = type->record || kr_is_vector(type) || type->kind == KR_ARRAY;
    if (!has_parts || whole->has_effects || kr_holds_union(type) ||
        kr_size_of(type) > LARGEST_SHUFFLE_BYTES) {
        promote_value(call, true);
        return make_in_warp(call, builtin);
    }
    size_t count = kr_part_count(type);
    kr_expr **parts = kr_expr_array(compiler, count);
    for (size_t i = 0; i < count; i++) {
        kr_call part = *call;
        part.arguments = kr_expr_array(compiler, call->count);
        for (size_t k = 0; k < call->count; k++) {
            part.arguments[k] = kr_expr_copy(compiler, call->arguments[k]);
        }
        part.arguments[1] = kr_select_part(compiler, part.arguments[1], i);
        parts[i] = shuffle_parts(&part, builtin);
        if (parts[i]->kind != KR_EXPR_LIST) {
            parts[i] =
                kr_coerce(compiler, parts[i], kr_unqualified(compiler, kr_part_type(type, i)));
        }
    }
    return kr_expr_new(compiler, KR_EXPR_LIST, type, call->place, parts, count);
}

static kr_expr *make_shuffle(kr_call *call, const char *builtin)
{
    add_missing_mask(call);
    kr_expect_arguments(call, 3, 4);
    if (call->count == 3) {
        insert_argument(call, 3, kr_literal(call, KR_UINT, KR_WARP_SIZE));
    }
    return shuffle_parts(call, builtin);
}

static kr_expr *make_reduction(kr_call *call, const char *builtin)
{
    promote_value(call, false);
    return make_in_warp(call, builtin);
}

static kr_expr *make_match(kr_call *call, const char *builtin)
{
    promote_value(call, true);
    return make_in_warp(call, builtin);
}

/* The mask or 0 comes back, and the last argument is told which. */
static kr_expr *make_match_all(kr_call *call, const char *builtin)
{
    kr_compiler *compiler = call->compiler;
    if (call->arguments[0]->has_effects) {
        kr_refuse(compiler, call->place, "%s with a mask that has effects", call->name);
    }
    kr_expr *mask = kr_expr_copy(compiler, call->arguments[0]);
    kr_expr *verdict = kr_pointee(compiler, call->arguments[--call->count]);
    verdict = kr_assign(compiler, NULL, verdict, kr_truth(compiler, make_match(call, builtin)));
    return kr_conditional(compiler, verdict, mask, kr_literal(call, KR_UINT, 0));
}

/* Lowering decides this one, since a small group can do without warps. */
static kr_expr *make_warp_barrier(kr_call *call, const char *builtin)
{
    kr_expect_arguments(call, 0, 1);
    if (call->count == 0) {
        insert_argument(call, 0, kr_literal(call, KR_UINT, UINT32_MAX));
    }
    return KR_APPLY(call, builtin, call->arguments[0], kr_literal(call, KR_UINT, ALL_MEMORY));
}

/* The next three are for groups.cuh, which says what they do. */
static kr_expr *make_tile_size(kr_call *call, const char *what)
{
    int64_t size;
    if (kr_fold_integer(call->compiler, call->arguments[0], &size) && size > KR_WARP_SIZE) {
        kr_refuse(call->compiler, call->place, "%s that is wider than a warp", what);
    }
    require_warps(call, what);
    return call->arguments[0];
}

static kr_expr *make_any_barrier(kr_call *call, const char *builtin)
{
    if (!has_warps(call->compiler->target)) {
        return make_fence(call, "barrier");
    }
    return kr_conditional(call->compiler, kr_expr_copy(call->compiler, call->arguments[0]),
                          make_warp_barrier(call, builtin), make_fence(call, "barrier"));
}

static kr_expr *refuse_call(kr_call *call, const char *what)
{
    kr_refuse(call->compiler, call->place, "%s", what);
}

const kr_cuda_function kr_cuda_group_functions[] = {
    {"__syncthreads", "v", "barrier", make_fence},
    {"__syncthreads_count", "ib", "count", make_block_vote},
    {"__syncthreads_and", "ib", "all", make_block_vote},
    {"__syncthreads_or", "ib", "any", make_block_vote},
    {"__threadfence_block", "v", "group_fence", make_fence},
    {"__threadfence __threadfence_system", "v", "device_fence", make_fence},
    {"__syncwarp", NULL, "warp_barrier", make_warp_barrier},
    {"__activemask", "u", "warp_active", make_in_warp},
    {"__ballot_sync", "uub", "warp_ballot", make_vote},
    {"__any_sync", "iub", "warp_any", make_vote},
    {"__all_sync", "iub", "warp_all", make_vote},
    {"__uni_sync", "iub", "warp_uniform", make_vote},
    {"__ballot", "ub", "warp_ballot", make_vote},
    {"__any", "ib", "warp_any", make_vote},
    {"__all", "ib", "warp_all", make_vote},
    {"__shfl_sync __shfl", NULL, "warp_shuffle", make_shuffle},
    {"__shfl_up_sync __shfl_up", NULL, "warp_shuffle_up", make_shuffle},
    {"__shfl_down_sync __shfl_down", NULL, "warp_shuffle_down", make_shuffle},
    {"__shfl_xor_sync __shfl_xor", NULL, "warp_shuffle_xor", make_shuffle},
    {"__match_any_sync", "uu.", "warp_match_any", make_match},
    {"__match_all_sync", "uu.I", "warp_match_all", make_match_all},
    {"__reduce_add_sync", ".u.", "warp_add", make_reduction},
    {"__reduce_min_sync", ".u.", "warp_min", make_reduction},
    {"__reduce_max_sync", ".u.", "warp_max", make_reduction},
    {"__reduce_and_sync", "uuu", "warp_and", make_reduction},
    {"__reduce_or_sync", "uuu", "warp_or", make_reduction},
    {"__reduce_xor_sync", "uuu", "warp_xor", make_reduction},
    {"__within_warp", "uu", "a tile of cooperative groups", make_tile_size},
    {"__sync_group", "vu", "warp_barrier", make_any_barrier},
    {"__sync_grid", "v", "a barrier of the whole grid (grid_group::sync)", refuse_call},
    {0},
};
