/* The order of the passes. */
#include "lang/lower/operations.h"

enum {
    MAX_COPIES = 20000 /* beyond one of each function */
};

void kr_check_copies(const kr_lowering *lowering, size_t count, const kr_function *original)
{
    if (count > MAX_COPIES + lowering->program->function_count) {
        kr_refuse(lowering->compiler, original->place,
                  "more than %d copies of functions that take pointers", MAX_COPIES);
    }
}

kr_expr *kr_keep(kr_lowering *lowering, kr_expr *value, kr_expr **steps)
{
    return kr_keep_in(lowering->compiler, lowering->function, value, steps);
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

static void find_fence(void *found, kr_expr *expr)
{
    *(bool *)found |= expr->kind == KR_EXPR_BUILTIN && expr->builtin->shape == KR_FENCE;
}

static bool has_fences(const kr_program *program)
{
    bool is_found = false;
    for (size_t i = 0; i < program->function_count && !is_found; i++) {
        kr_visit(&(kr_visitor){.expression = find_fence, .context = &is_found},
                 program->functions[i]->body);
    }
    return is_found;
}

void kr_lower(kr_compiler *compiler, const kr_dialect *dialect, const kr_entry *entry,
              kr_program *program)
{
    kr_lowering lowering = {
        .compiler = compiler, .dialect = dialect, .entry = entry, .program = program};
    if (compiler->language == KR_LANGUAGE_CUDA && has_fences(program)) {
        kr_weaken_barriers(&lowering);
        if (compiler->target->language == KR_LANGUAGE_OPENCL) {
            kr_note_early_returns(&lowering);
        }
    }
    if (!dialect->has_address_spaces) {
        kr_size_group_memory(&lowering);
    }
    for (size_t i = 0; i < program->function_count; i++) {
        kr_function *function = program->functions[i];
        if (!dialect->has_pointers && compiler->target->has_int64) {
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
