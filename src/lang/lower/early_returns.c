/* In CUDA a thread may return while the others go on to a barrier. OpenCL leaves that undefined:
 * NVIDIA's does as CUDA does, and PoCL may crash. Whether any thread does so depends on the launch,
 * so the kernel is ported as it stands, with a note. */
#include "lang/lower/passes.h"

typedef struct {
    kr_compiler *compiler;
    kr_map waiters; /* the functions that may reach a barrier, by name */
    const kr_function *function;
    const kr_stmt *first_return;
    const kr_stmt *early_return;
} finder;

static void find_return(void *context, kr_stmt *stmt)
{
    finder *f = context;
    if (stmt->kind == KR_STMT_RETURN && !f->first_return) {
        f->first_return = stmt;
    }
}

static void find_barrier(void *context, kr_expr *expr)
{
    finder *f = context;
    if ((expr->kind == KR_EXPR_BUILTIN && kr_same(expr->builtin->name, "barrier")) ||
        (expr->kind == KR_EXPR_CALL && kr_map_get(&f->waiters, expr->function->name))) {
        kr_map_set(f->compiler, &f->waiters, f->function->name, f);
        f->early_return = f->function->is_kernel ? f->first_return : NULL;
    }
}

void kr_note_early_returns(kr_lowering *lowering)
{
    const kr_program *program = lowering->program;
    finder f = {.compiler = lowering->compiler};
    for (size_t i = 0; i < program->function_count; i++) {
        f.function = program->functions[i];
        f.first_return = NULL;
        kr_visit(&(kr_visitor){find_return, find_barrier, &f}, f.function->body);
    }
    if (f.early_return) {
        kr_note(f.compiler,
                "line %u returns before a barrier, which OpenCL leaves undefined unless the whole "
                "block does so",
                f.early_return->place.line);
    }
}
