/* Walking the tree, and finding all that a kernel reaches. */
#include "lang/tree/tree.h"

/* Half of all nodes are leaves, so the walks recurse only for operands that have operands. */
static void visit_operands(const kr_visitor *visitor, const kr_expr *expr)
{
    for (size_t i = 0; i < expr->count; i++) {
        kr_expr *operand = expr->operands[i];
        kr_arena_look_ahead(operand);
        visitor->expression(visitor->context, operand);
        if (operand->count > 0) {
            visit_operands(visitor, operand);
        }
    }
}

void kr_visit_expr(const kr_visitor *visitor, kr_expr *expr)
{
    if (expr && visitor->expression) {
        visitor->expression(visitor->context, expr);
        visit_operands(visitor, expr);
    }
}

void kr_visit(const kr_visitor *visitor, kr_stmt *list)
{
    for (kr_stmt *stmt = list; stmt; stmt = stmt->next) {
        kr_arena_look_ahead(stmt);
        if (visitor->statement) {
            visitor->statement(visitor->context, stmt);
        }
        if (stmt->start) {
            kr_visit(visitor, stmt->start);
        }
        if (visitor->expression) {
            kr_visit_expr(visitor, stmt->value);
            kr_visit_expr(visitor, stmt->step);
        }
        if (stmt->body || stmt->otherwise) {
            kr_visit(visitor, stmt->body);
            kr_visit(visitor, stmt->otherwise);
        }
    }
}

static kr_expr *rewrite_expr(kr_expr *expr, bool is_discarded, kr_rewriter *rewriter, void *context)
{
    bool is_comma = expr->kind == KR_EXPR_BINARY && expr->op[0] == ',';
    for (size_t i = 0; i < expr->count; i++) {
        kr_expr *operand = expr->operands[i];
        kr_arena_look_ahead(operand);
        bool is_unused = is_comma && (i == 0 || is_discarded);
        kr_expr *result = operand->count > 0 ? rewrite_expr(operand, is_unused, rewriter, context)
                                             : rewriter(context, operand, is_unused);
        if (result != operand) { /* what is not stored to need not be written back to memory */
            expr->operands[i] = result;
        }
    }
    return rewriter(context, expr, is_discarded);
}

void kr_rewrite(kr_stmt *list, kr_rewriter *rewriter, void *context)
{
    for (kr_stmt *stmt = list; stmt; stmt = stmt->next) {
        kr_arena_look_ahead(stmt);
        if (stmt->start) {
            kr_rewrite(stmt->start, rewriter, context);
        }
        if (stmt->value) {
            stmt->value =
                rewrite_expr(stmt->value, stmt->kind == KR_STMT_EXPRESSION, rewriter, context);
        }
        if (stmt->step) {
            stmt->step = rewrite_expr(stmt->step, true, rewriter, context);
        }
        if (stmt->body || stmt->otherwise) {
            kr_rewrite(stmt->body, rewriter, context);
            kr_rewrite(stmt->otherwise, rewriter, context);
        }
    }
}

typedef struct {
    kr_compiler *compiler;
    kr_program *program;
    const kr_expr **calls; /* of the function at hand */
    size_t call_count;
} gatherer;

static void gather_type(gatherer *g, const kr_type *type)
{
    kr_record *record = kr_base_type(type)->record;
    if (!record || record->visit == g->program->visit) {
        return;
    }
    record->visit = g->program->visit;
    kr_descend(g->compiler, record->place);
    for (size_t i = 0; i < record->member_count; i++) {
        gather_type(g, record->members[i].type);
    }
    kr_ascend(g->compiler);
    KR_APPEND(g->compiler, kr_record *, g->program->records, g->program->record_count, record);
}

static void gather_expr(void *context, kr_expr *expr)
{
    gatherer *g = context;
    if (expr->type->element || expr->type->record) {
        gather_type(g, expr->type);
    }
    if (expr->kind == KR_EXPR_CALL) {
        KR_APPEND(g->compiler, const kr_expr *, g->calls, g->call_count, expr);
    }
    if (expr->kind == KR_EXPR_SYMBOL && expr->symbol->is_static &&
        expr->symbol->visit != g->program->visit) {
        expr->symbol->visit = g->program->visit;
        KR_APPEND(g->compiler, kr_symbol *, g->program->statics, g->program->static_count,
                  expr->symbol);
    }
}

static void gather_function(kr_compiler *compiler, kr_program *program, kr_function *function)
{
    gatherer g = {.compiler = compiler, .program = program};
    function->visit = program->visit;
    function->is_open = true;
    gather_type(&g, function->result);
    for (size_t i = 0; i < function->variable_count; i++) {
        gather_type(&g, function->variables[i]->type);
    }
    kr_visit(&(kr_visitor){.expression = gather_expr, .context = &g}, function->body);
    for (size_t i = 0; i < g.call_count; i++) {
        kr_function *callee = g.calls[i]->function;
        if (callee->is_open) {
            kr_reject(compiler, g.calls[i]->place, "'%s' is recursive, which a kernel may not be",
                      callee->name);
        }
        if (callee->visit != program->visit) {
            kr_descend(compiler, g.calls[i]->place);
            gather_function(compiler, program, callee);
            kr_ascend(compiler);
        }
    }
    function->is_open = false;
    KR_APPEND(compiler, kr_function *, program->functions, program->function_count, function);
}

void kr_gather(kr_compiler *compiler, kr_program *program)
{
    program->visit++;
    program->function_count = 0;
    program->static_count = 0;
    program->record_count = 0;
    gather_function(compiler, program, program->kernel);
}

static void find_label(void *found, kr_stmt *stmt)
{
    *(bool *)found |= stmt->kind == KR_STMT_LABEL || stmt->kind == KR_STMT_CASE;
}

bool kr_has_labels(kr_stmt *list)
{
    bool found = false;
    kr_visit(&(kr_visitor){.statement = find_label, .context = &found}, list);
    return found;
}
