/* A way out at the top of each loop, for llvmpipe. */
#include "lang/lower/passes.h"

static void find_load(void *context, kr_expr *expr)
{
    *(bool *)context |=
        expr->has_effects || expr->kind == KR_EXPR_INDEX || expr->kind == KR_EXPR_CALL ||
        (expr->kind == KR_EXPR_SYMBOL && expr->symbol->is_static && !expr->symbol->value);
}

static void start_with_exit(kr_compiler *compiler, kr_stmt *loop, kr_expr *condition)
{
    kr_stmt *out = kr_stmt_new(compiler, KR_STMT_IF, loop->place, condition);
    out->body = kr_stmt_new(compiler, KR_STMT_BREAK, loop->place, NULL);
    out->next = loop->body;
    loop->body = out;
}

/* llvmpipe goes on working out a loop's values for items that have left it, and their loads give 0.
 * That shows afterwards, unless the loop has a way out that comes before every load. */
static void add_early_exit(void *context, kr_stmt *loop)
{
    kr_compiler *compiler = context;
    if (!kr_is_loop(loop)) {
        return;
    }
    int64_t truth = 1;
    if (loop->value && !kr_fold_integer(compiler, loop->value, &truth) &&
        loop->kind != KR_STMT_DO) {
        bool loads = false;
        kr_visit_expr(&(kr_visitor){.expression = find_load, .context = &loads}, loop->value);
        if (!loads) {
            return;
        }
        start_with_exit(compiler, loop, kr_unary(compiler, "!", loop->value));
        loop->kind = KR_STMT_FOR;
        loop->value = NULL;
    }
    if (truth) {
        start_with_exit(compiler, loop,
                        kr_expr_native(compiler, "gl_NumWorkGroups.x == 0u",
                                       kr_scalar_type(KR_BOOL), loop->place, NULL, 0));
    }
}

void kr_add_early_exits(kr_lowering *lowering, kr_function *function)
{
    kr_visit(&(kr_visitor){.statement = add_early_exit, .context = lowering->compiler},
             function->body);
}
