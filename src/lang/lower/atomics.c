/* An atomic is the target's own where it has one, else one of its own with other operands, else a
 * loop of compare-and-swap from the library. */
#include "lang/lower/operations.h"

static kr_expr *atomic_call(kr_compiler *compiler, const char *name, kr_expr *const *operands,
                            size_t count, kr_place place)
{
    return kr_builtin_call(compiler, kr_builtin_find(compiler, name), operands, count, place);
}

/* The same as an atomic_add, or NULL. */
static kr_expr *as_addition(kr_compiler *compiler, const kr_expr *expr)
{
    const char *name = expr->builtin->name;
    int64_t last;
    bool steps = kr_is_among(name, "atomic_inc atomic_dec") ||
                 (kr_is_among(name, "atomic_inc_wrap atomic_dec_wrap") &&
                  kr_fold_integer(compiler, expr->operands[1], &last) && last == UINT32_MAX);
    if (!steps && !kr_same(name, "atomic_sub")) {
        return NULL;
    }
    uint64_t step = kr_starts_with(name, "atomic_inc") ? 1 : UINT64_MAX;
    kr_expr *change = steps ? kr_expr_integer(compiler, expr->type, step, expr->place)
                            : kr_unary(compiler, "-", expr->operands[1]);
    return atomic_call(compiler, "atomic_add", (kr_expr *[]){expr->operands[0], change}, 2,
                       expr->place);
}

static kr_expr *native_atomic(kr_lowering *lowering, const kr_expr *expr)
{
    kr_compiler *compiler = lowering->compiler;
    kr_expr *given = kr_expr_like(compiler, expr, expr->operands);
    kr_expr **pointer = &given->operands[0];
    if (!lowering->dialect->has_address_spaces) {
        *pointer =
            kr_convert(compiler, *pointer, kr_pointer_type(compiler, expr->type, expr->place));
    }
    if (!lowering->dialect->has_pointers) {
        *pointer = kr_dereference(compiler, *pointer);
    }
    kr_expr *call = kr_native_call(lowering, expr->builtin->name, expr->type->kind, given);
    if (call) {
        call->stores_operand = call->kind == KR_EXPR_NATIVE;
    }
    return call;
}

/* CUDA has most atomics of 64 bits only without a sign. */
static kr_expr *unsigned_atomic(kr_lowering *lowering, const kr_expr *expr)
{
    kr_compiler *compiler = lowering->compiler;
    kr_expr *operands[3];
    memcpy(operands, expr->operands, expr->count * sizeof(kr_expr *));
    operands[0] = kr_convert(compiler, operands[0],
                             kr_pointer_type(compiler, kr_scalar_type(KR_ULONG), expr->place));
    kr_expr *call = atomic_call(compiler, expr->builtin->name, operands, expr->count, expr->place);
    return kr_convert(compiler, kr_lower_atomic(lowering, call), expr->type);
}

static kr_expr *emulated_atomic(kr_lowering *lowering, const kr_expr *expr)
{
    const char *name = expr->builtin->name;
    if (!kr_same(name, "atomic_xchg")) {
        kr_note(lowering->compiler, "%s of a %s is a loop of compare-and-swap", name,
                kr_kind_name(expr->type->kind));
    }
    return kr_library_call(lowering, name, expr->type, expr);
}

kr_expr *kr_lower_atomic(kr_lowering *lowering, const kr_expr *expr)
{
    kr_compiler *compiler = lowering->compiler;
    kr_expr *call = native_atomic(lowering, expr);
    if (call) {
        return call;
    }
    kr_expr *addition = as_addition(compiler, expr);
    if (addition) {
        return kr_lower_atomic(lowering, addition);
    }
    if (expr->type->kind == KR_LONG && compiler->target->language == KR_LANGUAGE_CUDA) {
        return unsigned_atomic(lowering, expr);
    }
    if (kr_bits_of(expr->type) == 64 && !compiler->target->has_int64_atomics) {
        kr_refuse(compiler, expr->place, "an atomic of 64 bits, which this device lacks,");
    }
    return emulated_atomic(lowering, expr);
}

kr_expr *kr_atomic_on_words(kr_lowering *lowering, const kr_expr *native)
{
    kr_compiler *compiler = lowering->compiler;
    kr_expr *operands[] = {native->operands[0]->operands[0], native->operands[1]};
    return emulated_atomic(lowering, atomic_call(compiler, native->builtin->name, operands,
                                                 KR_COUNT(operands), native->place));
}
