/* Keeping values, so that an expression may use them more than once. */
#include "lang/tree/typing.h"

kr_expr *kr_after(kr_compiler *compiler, kr_expr *steps, kr_expr *expr)
{
    return steps ? kr_expr_pair(compiler, KR_EXPR_BINARY, expr->type, ",", steps, expr) : expr;
}

kr_expr *kr_temporary(kr_compiler *compiler, kr_function *function, const kr_type *type,
                      kr_place place)
{
    if (!function) {
        kr_reject(compiler, place, "this is not a constant");
    }
    kr_symbol *kept = kr_symbol_new(compiler, "kept", kr_unqualified(compiler, type), place);
    kept->is_temporary = true;
    kr_add_variable(compiler, function, kept);
    return kr_expr_symbol(compiler, kept, place);
}

kr_expr *kr_keep_in(kr_compiler *compiler, kr_function *function, kr_expr *value, kr_expr **steps)
{
    kr_expr *kept = kr_temporary(compiler, function, value->type, value->place);
    *steps =
        kr_after(compiler, *steps, kr_assign(compiler, NULL, kr_expr_copy(compiler, kept), value));
    return kept;
}

kr_expr *kr_repeatable(kr_compiler *compiler, kr_function *function, kr_expr *value,
                       kr_expr **steps)
{
    bool is_cheap = kr_is_simple(value) || kr_is_lvalue(value) || value->type->element;
    return is_cheap && !value->has_effects ? value : kr_keep_in(compiler, function, value, steps);
}

void kr_remove_effects(kr_compiler *compiler, kr_function *function, kr_expr *lvalue,
                       kr_expr **steps)
{
    for (size_t i = 0; i < lvalue->count; i++) {
        kr_expr *operand = lvalue->operands[i];
        bool is_container =
            i == 0 && lvalue->kind != KR_EXPR_PACKED && operand->type->kind != KR_POINTER;
        if (is_container) {
            kr_remove_effects(compiler, function, operand, steps);
        } else if (operand->has_effects) {
            lvalue->operands[i] = kr_keep_in(compiler, function, operand, steps);
        }
    }
    lvalue->has_effects = false;
}
