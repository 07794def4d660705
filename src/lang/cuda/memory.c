/* CUDA's functions on memory: atomics, loads and stores with a hint, memcpy and memset. */
#include "lang/cuda/calls.h"

kr_expr *kr_pointee(kr_compiler *compiler, kr_expr *pointer)
{
    return pointer->kind == KR_EXPR_ADDRESS ? pointer->operands[0]
                                            : kr_dereference(compiler, pointer);
}

static const kr_type *target_of(const kr_call *call, size_t index)
{
    if (call->arguments[index]->type->kind != KR_POINTER) {
        kr_reject_arguments(call);
    }
    return call->arguments[index]->type->element;
}

/* One that is wider in scope serves for atomicAdd_block, and there is no other device to see
 * atomicAdd_system. */
static kr_expr *make_atomic(kr_call *call, const char *builtin)
{
    size_t count = kr_same(builtin, "atomic_cmpxchg") ? 3 : 2;
    kr_expect_arguments(call, count, count);
    const kr_type *type = target_of(call, 0);
    if (!(kr_builtin_find(call->compiler, builtin)->kinds & 1U << type->kind) ||
        kr_is_vector(type)) {
        kr_refuse(call->compiler, call->place, "%s of a %s", call->name,
                  kr_type_name(call->compiler, type));
    }
    return kr_apply(call, builtin);
}

static kr_expr *make_load(kr_call *call, const char *unused)
{
    (void)unused;
    target_of(call, 0);
    kr_note(call->compiler, "the cache hint of %s is dropped", call->name);
    return kr_pointee(call->compiler, call->arguments[0]);
}

/* These pass the cache that is nearest, so they see what other groups have stored. */
static kr_expr *make_fresh_load(kr_call *call, const char *unused)
{
    kr_compiler *compiler = call->compiler;
    const kr_type *type = target_of(call, 0);
    if (!kr_is_number(type)) {
        return make_load(call, unused);
    }
    type = kr_pointer_type(compiler, kr_qualified(compiler, type, KR_VOLATILE), call->place);
    return kr_dereference(compiler, kr_cast(compiler, call->arguments[0], type));
}

static kr_expr *make_store(kr_call *call, const char *unused)
{
    return kr_assign(call->compiler, NULL, make_load(call, unused), call->arguments[1]);
}

/* How many elements of a type make so many bytes, or NULL when that may not be a whole number. */
static kr_expr *elements_in(kr_compiler *compiler, kr_expr *bytes, const kr_type *type)
{
    int64_t size_bytes = kr_size_of(type);
    int64_t value;
    if (kr_fold_integer(compiler, bytes, &value)) {
        uint64_t count = (uint64_t)(value / size_bytes);
        return value % size_bytes ? NULL
                                  : kr_expr_integer(compiler, bytes->type, count, bytes->place);
    }
    for (size_t i = 0; i < 2 && kr_is_operator(bytes, "*"); i++) {
        if (kr_fold_integer(compiler, bytes->operands[i], &value) && value == size_bytes) {
            return bytes->operands[1 - i];
        }
    }
    return NULL;
}

static bool is_whole_value(kr_compiler *compiler, kr_expr *bytes, const kr_type *type)
{
    int64_t value;
    return kr_is_complete(type) && type->kind != KR_ARRAY && type->kind != KR_BOOL &&
           kr_fold_integer(compiler, bytes, &value) && value == kr_size_of(type);
}

/* The pointer that a cast to void * was made of; and for one to an array, one to its start. */
static kr_expr *typed_pointer(kr_call *call, size_t index)
{
    kr_expr *pointer = call->arguments[index];
    target_of(call, index);
    while (pointer->kind == KR_EXPR_CONVERT && pointer->type->element->kind == KR_VOID &&
           pointer->operands[0]->type->kind == KR_POINTER) {
        pointer = pointer->operands[0];
    }
    while (pointer->type->element->kind == KR_ARRAY) {
        pointer = kr_decay(call->compiler, kr_pointee(call->compiler, pointer));
    }
    return pointer;
}

static kr_expr *as_bytes(kr_compiler *compiler, kr_expr *pointer)
{
    const kr_type *byte =
        kr_qualified(compiler, kr_scalar_type(KR_UCHAR), pointer->type->element->qualifiers);
    return kr_cast(compiler, pointer, kr_pointer_type(compiler, byte, pointer->place));
}

static bool is_plain_number(const kr_type *type)
{
    return kr_is_number(type) && type->kind != KR_BOOL;
}

/* A pointer that was cast may lack the alignment of its type, which memcpy does not need. */
static bool is_aligned(const kr_expr *pointer)
{
    return pointer->kind != KR_EXPR_CONVERT;
}

static kr_expr *make_copy(kr_call *call, const char *builtin)
{
    kr_compiler *compiler = call->compiler;
    kr_expr *to = typed_pointer(call, 0);
    kr_expr *from = typed_pointer(call, 1);
    kr_expr *bytes = call->arguments[2];
    const kr_type *type = to->type->element;
    const kr_type *source = from->type->element;
    bool are_aligned = is_aligned(to) && is_aligned(from);
    bool are_alike = are_aligned && kr_same_type(type, source);
    if (are_aligned && is_whole_value(compiler, bytes, type) &&
        is_whole_value(compiler, bytes, source) &&
        (are_alike || (kr_is_number(type) && kr_is_number(source)))) {
        kr_expr *value = kr_pointee(compiler, from);
        value = are_alike ? value : kr_bitcast(compiler, value, kr_unqualified(compiler, type));
        return kr_assign(compiler, NULL, kr_pointee(compiler, to), value);
    }
    kr_expr *count = are_alike && is_plain_number(type) ? elements_in(compiler, bytes, type) : NULL;
    return count ? KR_APPLY(call, builtin, to, from, count)
                 : KR_APPLY(call, builtin, as_bytes(compiler, to), as_bytes(compiler, from), bytes);
}

static kr_expr *make_fill(kr_call *call, const char *builtin)
{
    kr_compiler *compiler = call->compiler;
    kr_expr *to = typed_pointer(call, 0);
    kr_expr *bytes = call->arguments[2];
    const kr_type *type = kr_unqualified(compiler, to->type->element);
    bool clears = kr_is_null(call->arguments[1]) && is_aligned(to) && !kr_holds_union(type);
    if (clears && is_whole_value(compiler, bytes, type)) {
        return kr_assign(compiler, NULL, kr_pointee(compiler, to),
                         kr_expr_zero(compiler, type, call->place));
    }
    kr_expr *count = clears && is_plain_number(type) ? elements_in(compiler, bytes, type) : NULL;
    return count ? KR_APPLY(call, builtin, to, call->arguments[1], count)
                 : KR_APPLY(call, builtin, as_bytes(compiler, to), call->arguments[1], bytes);
}

static kr_expr *make_dropped(kr_call *call, const char *name)
{
    return kr_drop_call(call->compiler, name, call->arguments, call->count, call->place);
}

const kr_cuda_function kr_cuda_memory_functions[] = {
    {"atomicAdd atomicAdd_block atomicAdd_system", NULL, "atomic_add", make_atomic},
    {"atomicSub atomicSub_block atomicSub_system", NULL, "atomic_sub", make_atomic},
    {"atomicExch atomicExch_block atomicExch_system", NULL, "atomic_xchg", make_atomic},
    {"atomicMin atomicMin_block atomicMin_system", NULL, "atomic_min", make_atomic},
    {"atomicMax atomicMax_block atomicMax_system", NULL, "atomic_max", make_atomic},
    {"atomicAnd atomicAnd_block atomicAnd_system", NULL, "atomic_and", make_atomic},
    {"atomicOr atomicOr_block atomicOr_system", NULL, "atomic_or", make_atomic},
    {"atomicXor atomicXor_block atomicXor_system", NULL, "atomic_xor", make_atomic},
    {"atomicInc atomicInc_block atomicInc_system", NULL, "atomic_inc_wrap", make_atomic},
    {"atomicDec atomicDec_block atomicDec_system", NULL, "atomic_dec_wrap", make_atomic},
    {"atomicCAS atomicCAS_block atomicCAS_system", NULL, "atomic_cmpxchg", make_atomic},
    {"__ldg __ldca __ldcs __ldlu", "..", NULL, make_load},
    {"__ldcg __ldcv", "..", NULL, make_fresh_load},
    {"__stwb __stcg __stcs __stwt", "v..", NULL, make_store},
    {"memcpy __builtin_memcpy", "v...", "copy_elements", make_copy},
    {"memset __builtin_memset", "v.i.", "fill_elements", make_fill},
    {"printf", NULL, "printf", make_dropped},
    {"assert", "v.", "assert", make_dropped},
    {"__builtin_assume __assume", "v.", "the hint '__builtin_assume'", make_dropped},
    {"__nanosleep", "vu", "the hint '__nanosleep'", make_dropped},
    {"__builtin_unreachable", "v", "the hint '__builtin_unreachable'", make_dropped},
    {0},
};
