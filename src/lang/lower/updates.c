/* Compound assignments, ++ and --, and stores to several components become plain assignments where
 * the target has no such thing, or means something else by it. */
#include "lang/lower/passes.h"

kr_expr *kr_expand_update(kr_lowering *lowering, kr_expr *update, bool is_discarded)
{
    kr_compiler *compiler = lowering->compiler;
    kr_expr *target = update->operands[0];
    kr_expr *steps = NULL;
    kr_remove_effects(compiler, lowering->function, target, &steps);
    bool gives_old_value = update->is_postfix && !is_discarded;
    kr_expr *old = kr_expr_copy(compiler, target);
    old = gives_old_value ? kr_keep(lowering, old, &steps) : old;
    kr_expr *value = update->kind == KR_EXPR_STEP
                         ? kr_binary_with(compiler, update->op, old, 1)
                         : kr_binary(compiler, update->op, old, update->operands[1]);
    kr_expr *result = kr_after(compiler, steps, kr_assign(compiler, NULL, target, value));
    return gives_old_value ? kr_after(compiler, result, kr_expr_copy(compiler, old)) : result;
}

kr_expr *kr_store_by_components(kr_lowering *lowering, kr_expr *assignment, bool is_discarded)
{
    kr_compiler *compiler = lowering->compiler;
    kr_expr *target = assignment->operands[0];
    kr_expr *steps = NULL;
    kr_remove_effects(compiler, lowering->function, target, &steps);
    kr_expr *value = kr_keep(lowering, assignment->operands[1], &steps);
    for (unsigned i = 0; i < target->type->width; i++) {
        steps = kr_after(compiler, steps,
                         kr_assign(compiler, NULL, kr_component(compiler, target, i),
                                   kr_component(compiler, value, i)));
    }
    return is_discarded ? steps : kr_after(compiler, steps, value);
}

static bool is_native_update(const kr_dialect *dialect, const kr_expr *update)
{
    const kr_type *type = update->type;
    if (type->kind == KR_BOOL || (kr_is_vector(type) && !dialect->has_vector_operators)) {
        return false;
    }
    return dialect->has_c_arithmetic ||
           (!kr_is_narrow(type) && type->kind == update->operation_type->kind &&
            !(update->op[0] == '%' && kr_is_signed(type)));
}

/* Finds the assignments in the commas that an expansion gives, too. */
static kr_expr *split_stores(kr_lowering *lowering, kr_expr *expr, bool is_discarded)
{
    if (kr_is_operator(expr, ",")) {
        expr->operands[0] = split_stores(lowering, expr->operands[0], true);
        expr->operands[1] = split_stores(lowering, expr->operands[1], is_discarded);
    }
    if (expr->kind == KR_EXPR_ASSIGN && expr->operands[0]->kind == KR_EXPR_SWIZZLE &&
        kr_is_vector(expr->type)) {
        return kr_store_by_components(lowering, expr, is_discarded);
    }
    return expr;
}

/* NVIDIA's OpenGL takes an assignment's value from its target afterwards, when the store may have
 * changed the subscript, or another item the memory. */
static bool must_keep_value(const kr_lowering *lowering, const kr_expr *update, bool is_discarded)
{
    const kr_symbol *root = kr_root_of(update->operands[0]);
    return lowering->compiler->target->language == KR_LANGUAGE_GLSL && !is_discarded &&
           kr_is_number(update->type) &&
           (!root || root->type->kind == KR_ARRAY || root->type->record ||
            (root->type->qualifiers & KR_LOCAL));
}

static kr_expr *keep_value(kr_lowering *lowering, kr_expr *expr)
{
    if (kr_is_operator(expr, ",")) {
        expr->operands[1] = keep_value(lowering, expr->operands[1]);
    }
    if (expr->kind != KR_EXPR_ASSIGN) {
        return expr;
    }
    kr_expr *steps = NULL;
    kr_expr *kept = expr->operands[1] = kr_keep(lowering, expr->operands[1], &steps);
    kr_compiler *compiler = lowering->compiler;
    return kr_after(compiler, kr_after(compiler, steps, expr), kr_expr_copy(compiler, kept));
}

kr_expr *kr_lower_update(void *context, kr_expr *expr, bool is_discarded)
{
    kr_lowering *lowering = context;
    if (!kr_is_update(expr)) {
        return expr;
    }
    bool keeps_value = must_keep_value(lowering, expr, is_discarded);
    if (expr->op && (keeps_value || !is_native_update(lowering->dialect, expr))) {
        expr = kr_expand_update(lowering, expr, is_discarded);
    }
    expr = keeps_value ? keep_value(lowering, expr) : expr;
    return lowering->dialect->has_vector_operators ? expr
                                                   : split_stores(lowering, expr, is_discarded);
}
