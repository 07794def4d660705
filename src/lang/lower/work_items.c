/* The work-item functions become the target's variables. For a split grid they also use six extra
 * parameters, which are handed down to each function that needs them. */
#include "lang/lower/passes.h"

void kr_add_grid_parameters(kr_compiler *compiler, kr_function *function)
{
    static const char *const names[KR_SPLIT_GRID_SCALARS] = {
        "first_group_x", "first_group_y", "first_group_z",
        "group_count_x", "group_count_y", "group_count_z",
    };
    for (size_t i = 0; i < KR_COUNT(names) && !function->takes_grid; i++) {
        kr_add_parameter(compiler, function, names[i], kr_scalar_type(KR_UINT))->shadows = true;
    }
    function->takes_grid = true;
}

static kr_expr *grid_parameter(kr_lowering *lowering, size_t index, kr_place place)
{
    kr_function *function = lowering->function;
    kr_add_grid_parameters(lowering->compiler, function);
    size_t first = function->parameter_count - KR_SPLIT_GRID_SCALARS;
    return kr_expr_symbol(lowering->compiler, function->parameters[first + index], place);
}

/* A target with no `vector` has OpenCL's function, `name`. */
static kr_expr *variable(kr_compiler *compiler, const char *vector, const char *name, size_t axis,
                         kr_place place)
{
    if (!vector) {
        const char *call = kr_arena_format(&compiler->arena, "%s(%zu)", name, axis);
        return kr_convert(compiler,
                          kr_expr_native(compiler, call, kr_scalar_type(KR_ULONG), place, NULL, 0),
                          kr_scalar_type(KR_UINT));
    }
    const char *form = kr_arena_format(&compiler->arena, "%s.%c", vector, "xyz"[axis]);
    return kr_expr_native(compiler, form, kr_scalar_type(KR_UINT), place, NULL, 0);
}

/* The answer for one axis, as a uint where that is wide enough. */
static kr_expr *along(kr_lowering *lowering, const char *name, size_t axis, kr_place place)
{
    kr_compiler *compiler = lowering->compiler;
    const kr_dialect *dialect = lowering->dialect;
    bool is_split = lowering->entry->split_grid;
    if (axis > 2 || kr_same(name, "get_global_offset")) {
        bool is_count = kr_is_among(name, "get_global_size get_local_size get_num_groups");
        return kr_expr_integer(compiler, kr_scalar_type(KR_UINT), is_count, place);
    }
    if (kr_same(name, "get_local_id")) {
        return variable(compiler, dialect->local_id, name, axis, place);
    }
    if (kr_same(name, "get_local_size")) {
        return variable(compiler, dialect->local_size, name, axis, place);
    }
    if (kr_same(name, "get_group_id")) {
        kr_expr *own = variable(compiler, dialect->group_id, name, axis, place);
        return is_split ? kr_binary(compiler, "+", grid_parameter(lowering, axis, place), own)
                        : own;
    }
    if (kr_same(name, "get_num_groups")) {
        return is_split ? grid_parameter(lowering, 3 + axis, place)
                        : variable(compiler, dialect->group_count, name, axis, place);
    }
    bool is_id = kr_same(name, "get_global_id");
    if (is_id && dialect->global_id && !is_split) {
        return variable(compiler, dialect->global_id, name, axis, place);
    }
    kr_expr *groups = along(lowering, is_id ? "get_group_id" : "get_num_groups", axis, place);
    kr_expr *items =
        kr_binary(compiler, "*", kr_convert(compiler, groups, kr_address_type(compiler, false)),
                  along(lowering, "get_local_size", axis, place));
    return is_id ? kr_binary(compiler, "+", items, along(lowering, "get_local_id", axis, place))
                 : items;
}

static kr_expr *lower_query(kr_lowering *lowering, const kr_expr *query)
{
    kr_compiler *compiler = lowering->compiler;
    const char *name = query->builtin->name;
    int64_t constant;
    if (kr_fold_integer(compiler, query->operands[0], &constant)) {
        return kr_convert(compiler, along(lowering, name, (size_t)constant, query->place),
                          query->type);
    }
    kr_expr *steps = NULL;
    const kr_expr *axis = kr_keep(lowering, query->operands[0], &steps);
    kr_expr *answer = along(lowering, name, 3, query->place);
    for (size_t i = 3; i-- > 0;) {
        kr_expr *is_this = kr_binary_with(compiler, "==", kr_expr_copy(compiler, axis), i);
        answer = kr_conditional(compiler, is_this, along(lowering, name, i, query->place), answer);
    }
    return kr_after(compiler, steps, kr_convert(compiler, answer, query->type));
}

/* The low 32 bits of sums and products of widened values, without the widening; or NULL. */
static kr_expr *low_word(kr_compiler *compiler, kr_expr *expr)
{
    const kr_type *word = kr_scalar_type(KR_UINT);
    if (expr->kind == KR_EXPR_INTEGER) {
        return kr_convert(compiler, expr, word);
    }
    if (expr->kind == KR_EXPR_CONVERT) {
        const kr_type *from = expr->operands[0]->type;
        return kr_is_integer(from) && !kr_is_long(from)
                   ? kr_convert(compiler, expr->operands[0], word)
                   : NULL;
    }
    kr_expr *left = kr_is_operator(expr, "+ - *") ? low_word(compiler, expr->operands[0]) : NULL;
    kr_expr *right = left ? low_word(compiler, expr->operands[1]) : NULL;
    return right ? kr_binary(compiler, expr->op, left, right) : NULL;
}

static kr_expr *pass_grid(kr_lowering *lowering, const kr_expr *call)
{
    kr_expr **arguments = kr_expr_array(lowering->compiler, call->function->parameter_count);
    for (size_t i = 0; i < call->function->parameter_count; i++) {
        arguments[i] = i < call->count ? call->operands[i]
                                       : grid_parameter(lowering, i - call->count, call->place);
    }
    return kr_expr_call(lowering->compiler, call->function, arguments, call->place);
}

static kr_expr *lower_work_item(void *context, kr_expr *expr, bool is_discarded)
{
    (void)is_discarded;
    kr_lowering *lowering = context;
    if (expr->kind == KR_EXPR_BUILTIN && expr->builtin->shape == KR_WORK_ITEM) {
        return lower_query(lowering, expr);
    }
    if (expr->kind == KR_EXPR_CALL && expr->function->takes_grid) {
        return pass_grid(lowering, expr);
    }
    if (expr->kind == KR_EXPR_CONVERT && (KR_FOR_WORDS & 1U << expr->type->kind) &&
        expr->operands[0]->type->is_address && expr->operands[0]->type->kind == KR_ULONG) {
        kr_expr *word = low_word(lowering->compiler, expr->operands[0]);
        if (word) {
            return (expr->is_implicit ? kr_coerce : kr_convert)(lowering->compiler, word,
                                                                expr->type);
        }
    }
    return expr;
}

static bool is_query(const kr_expr *expr, const char *name, uint64_t axis)
{
    return expr->kind == KR_EXPR_BUILTIN && kr_same(expr->builtin->name, name) &&
           expr->operands[0]->kind == KR_EXPR_INTEGER && expr->operands[0]->integer == axis;
}

static bool is_group_start(const kr_expr *expr, uint64_t axis)
{
    for (size_t i = 0; i < 2 && kr_is_operator(expr, "*"); i++) {
        if (is_query(expr->operands[i], "get_group_id", axis) &&
            is_query(expr->operands[1 - i], "get_local_size", axis)) {
            return true;
        }
    }
    return false;
}

/* OpenCL has a name for blockIdx.x * blockDim.x + threadIdx.x. */
static kr_expr *name_global_id(void *compiler, kr_expr *expr, bool is_discarded)
{
    (void)is_discarded;
    for (size_t i = 0; i < 2 && expr->type->kind == KR_UINT && kr_is_operator(expr, "+"); i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            if (is_query(expr->operands[i], "get_local_id", axis) &&
                is_group_start(expr->operands[1 - i], axis)) {
                return variable(compiler, NULL, "get_global_id", axis, expr->place);
            }
        }
    }
    return expr;
}

void kr_lower_work_items(kr_lowering *lowering, kr_function *function)
{
    lowering->function = function;
    if (!lowering->dialect->local_id && !lowering->entry->split_grid) {
        kr_rewrite(function->body, name_global_id, lowering->compiler);
    }
    kr_rewrite(function->body, lower_work_item, lowering);
}
