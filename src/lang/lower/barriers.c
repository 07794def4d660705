/* Barriers and fences, in the target's words. */
#include "lang/lower/operations.h"

/* When the whole group is one warp and all of it must come, the group's barrier is the warp's. */
static bool is_whole_group(const kr_lowering *lowering, kr_expr *mask)
{
    const uint32_t *size = lowering->entry->local_size;
    uint64_t items = (uint64_t)size[0] * size[1] * size[2];
    int64_t bits;
    return items > 0 && items <= KR_WARP_SIZE && kr_fold_integer(lowering->compiler, mask, &bits) &&
           bits == UINT32_MAX;
}

static kr_expr *native_fence(kr_lowering *lowering, const char *stem, bool is_global,
                             const kr_expr *expr)
{
    const char *name =
        kr_arena_format(&lowering->compiler->arena, "%s_%s", stem, is_global ? "global" : "local");
    return kr_native_call(lowering, name, KR_UINT, expr);
}

kr_expr *kr_lower_fence(kr_lowering *lowering, kr_expr *expr)
{
    kr_compiler *compiler = lowering->compiler;
    const char *name = expr->builtin->name;
    kr_expr *flags = expr->operands[--expr->count];
    int64_t value;
    bool is_global = !kr_fold_integer(compiler, flags, &value) || (value & KR_ORDERS_GLOBAL);
    lowering->program->orders_global_memory |= is_global;
    kr_expr *call =
        native_fence(lowering, strstr(name, "mem_fence") ? "fence" : name, is_global, expr);
    if (!call && is_whole_group(lowering, expr->operands[0])) {
        expr->count = 0;
        call = native_fence(lowering, "barrier", is_global, expr);
    }
    if (!call) {
        kr_refuse(compiler, expr->place,
                  "__syncwarp, which needs warps of %d that this device lacks,", KR_WARP_SIZE);
    }
    return kr_after(compiler, flags->has_effects ? flags : NULL, call);
}
