/* The order of the passes. */
#include "lang/lower/operations.h"

kr_expr *kr_after(kr_compiler *compiler, kr_expr *steps, kr_expr *expr)
{
    return steps ? kr_expr_pair(compiler, KR_EXPR_BINARY, expr->type, ",", steps, expr) : expr;
}

kr_expr *kr_keep(kr_lowering *lowering, kr_expr *value, kr_expr **steps)
{
    kr_compiler *compiler = lowering->compiler;
    kr_place place = value->place;
    kr_symbol *kept = kr_symbol_new(compiler, "kept", kr_unqualified(compiler, value->type), place);
    kept->is_temporary = true;
    kr_add_variable(compiler, lowering->function, kept);
    *steps = kr_after(compiler, *steps,
                      kr_assign(compiler, NULL, kr_expr_symbol(compiler, kept, place), value));
    return kr_expr_symbol(compiler, kept, place);
}

void kr_lower_function(kr_lowering *lowering, kr_function *function)
{
    if (function->is_lowered) {
        return;
    }
    function->is_lowered = true;
    kr_function *outer = lowering->function;
    lowering->function = function;
    kr_rewrite(function->body, kr_lower_update, lowering);
    kr_rewrite(function->body, kr_lower_operation, lowering);
    if (!lowering->dialect->has_vector_operators) {
        kr_rewrite(function->body, kr_lower_vector_shape, lowering);
    }
    lowering->function = outer;
}

void kr_lower(kr_compiler *compiler, const kr_dialect *dialect, const kr_entry *entry,
              kr_program *program)
{
    kr_lowering lowering = {
        .compiler = compiler, .dialect = dialect, .entry = entry, .program = program};
    kr_weaken_barriers(&lowering);
    if (compiler->target->language == KR_LANGUAGE_OPENCL) {
        kr_note_early_returns(&lowering);
    }
    if (!dialect->has_address_spaces) {
        kr_size_group_memory(&lowering);
    }
    for (size_t i = 0; i < program->function_count; i++) {
        kr_function *function = program->functions[i];
        if (compiler->target->has_int64) {
            kr_rewrite(function->body, kr_lower_size, &lowering);
        }
        if (dialect->reorders_reals) {
            kr_protect_cancellations(&lowering, function);
        }
        kr_lower_work_items(&lowering, function);
        kr_lower_function(&lowering, function);
    }
    if (!dialect->has_pointers) {
        kr_lower_pointers(&lowering);
    }
    if (dialect->has_address_spaces) {
        kr_lower_spaces(&lowering);
    }
    kr_gather(compiler, program);
    kr_choose_names(&lowering);
}
