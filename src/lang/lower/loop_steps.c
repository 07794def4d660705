/* When NVIDIA's OpenGL unrolls `for (...; ...; i++, n -= x)`, it carries out the rest of the step
 * even on a turn that left the loop. Such a step goes to where each turn ends instead. */
#include "lang/lower/passes.h"

static void count_effect(void *count, kr_expr *expr)
{
    *(size_t *)count += kr_is_update(expr) || expr->kind == KR_EXPR_CALL;
}

static void find_exit(void *found, kr_stmt *stmt)
{
    *(bool *)found |= stmt->kind == KR_STMT_BREAK || stmt->kind == KR_STMT_RETURN;
}

static kr_stmt *step_of(kr_compiler *compiler, const kr_stmt *loop)
{
    return kr_stmt_new(compiler, KR_STMT_EXPRESSION, loop->place,
                       kr_expr_copy(compiler, loop->step));
}

/* Gives the link that ends the list. */
static kr_stmt **step_before_continues(kr_compiler *compiler, const kr_stmt *loop, kr_stmt **link)
{
    for (kr_stmt *stmt = *link; stmt; link = &stmt->next, stmt = *link) {
        if (stmt->kind == KR_STMT_CONTINUE) {
            *link = step_of(compiler, loop);
            (*link)->next = stmt;
        } else if (!kr_is_loop(stmt)) {
            step_before_continues(compiler, loop, &stmt->body);
            step_before_continues(compiler, loop, &stmt->otherwise);
        }
    }
    return link;
}

static void move_step(void *compiler, kr_stmt *loop)
{
    size_t effects = 0;
    bool has_exit = false;
    if (loop->kind == KR_STMT_FOR && loop->step) {
        kr_visit_expr(&(kr_visitor){.expression = count_effect, .context = &effects}, loop->step);
    }
    if (effects > 1) {
        kr_visit(&(kr_visitor){.statement = find_exit, .context = &has_exit}, loop->body);
    }
    if (has_exit) {
        *step_before_continues(compiler, loop, &loop->body) = step_of(compiler, loop);
        loop->step = NULL;
    }
}

void kr_move_loop_steps(kr_lowering *lowering, kr_function *function)
{
    kr_visit(&(kr_visitor){.statement = move_step, .context = lowering->compiler}, function->body);
}
