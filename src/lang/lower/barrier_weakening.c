/* Which of CUDA's barriers need not order global memory. */
#include "lang/lower/operations.h"

enum {
    MOST_ROUNDS = 32
};

/* ---- Which buffers each pointer may lead into ---- */

/* A bit for each of the kernel's parameters, where several may share one. */
typedef uint64_t buffer_set;

static const buffer_set module_variables = UINT64_C(1) << 63;
static const buffer_set all_buffers = UINT64_MAX;

/* Of a variable or a function. */
typedef struct {
    buffer_set targets;   /* of the variable, or of the function's result */
    bool shares;          /* the function may touch a buffer that is written */
    bool is_called_later; /* after such a touch */
} facts;

typedef struct {
    kr_compiler *compiler;
    kr_function *function;
    kr_map facts;
    buffer_set written;
    bool has_grown;
    bool has_shared; /* up to the place that the walk has reached */
} analysis;

static facts *facts_of(analysis *a, const void *thing)
{
    facts *found = kr_map_get_at(&a->facts, (uintptr_t)thing);
    if (!found) {
        found = KR_NEW(a->compiler, facts);
        kr_map_set_at(a->compiler, &a->facts, (uintptr_t)thing, found);
    }
    return found;
}

static buffer_set targets_of(analysis *a, const kr_expr *pointer);

/* None for what is not an lvalue. */
static buffer_set homes_of(analysis *a, const kr_expr *expr)
{
    while (kr_is_part(expr)) {
        expr = expr->operands[0];
    }
    if (expr->kind == KR_EXPR_SYMBOL) {
        return expr->type->qualifiers & KR_GLOBAL ? module_variables : 0;
    }
    bool follows_pointer = expr->kind == KR_EXPR_INDEX || expr->kind == KR_EXPR_DEREFERENCE;
    return follows_pointer ? targets_of(a, expr->operands[0]) : 0;
}

static buffer_set targets_of(analysis *a, const kr_expr *pointer)
{
    kr_expr *const *operands = pointer->operands;
    if (pointer->type->kind != KR_POINTER) {
        return all_buffers;
    }
    switch (pointer->kind) {
    case KR_EXPR_INTEGER:
        return 0;
    case KR_EXPR_SYMBOL:
        return pointer->symbol->is_static || pointer->symbol->is_addressed
                   ? all_buffers
                   : facts_of(a, pointer->symbol)->targets;
    case KR_EXPR_CALL:
        return facts_of(a, pointer->function)->targets;
    case KR_EXPR_DECAY:
    case KR_EXPR_ADDRESS:
        return homes_of(a, operands[0]);
    case KR_EXPR_BINARY:
        return targets_of(a, operands[pointer->op[0] == ',']);
    case KR_EXPR_CONVERT:
    case KR_EXPR_ASSIGN:
    case KR_EXPR_STEP:
        return targets_of(a, operands[0]);
    case KR_EXPR_CONDITIONAL:
        return targets_of(a, operands[1]) | targets_of(a, operands[2]);
    default:
        return all_buffers;
    }
}

static void grow(analysis *a, buffer_set *set, buffer_set more)
{
    a->has_grown |= (more & ~*set) != 0;
    *set |= more;
}

static void flow_into(analysis *a, const void *holder, const kr_expr *value)
{
    if (value && value->type->kind == KR_POINTER) {
        grow(a, &facts_of(a, holder)->targets, targets_of(a, value));
    }
}

static void follow_statement(void *context, kr_stmt *stmt)
{
    analysis *a = context;
    if (stmt->kind == KR_STMT_DECLARATION) {
        flow_into(a, stmt->symbol, stmt->value);
    } else if (stmt->kind == KR_STMT_RETURN) {
        flow_into(a, a->function, stmt->value);
    }
}

static void follow_expression(void *context, kr_expr *expr)
{
    analysis *a = context;
    if (kr_is_update(expr)) {
        grow(a, &a->written, homes_of(a, expr->operands[0]));
    }
    if (expr->kind == KR_EXPR_ASSIGN && expr->operands[0]->kind == KR_EXPR_SYMBOL) {
        flow_into(a, expr->operands[0]->symbol, expr->operands[1]);
    }
    for (size_t i = 0; i < expr->count; i++) {
        if (expr->kind == KR_EXPR_CALL) {
            flow_into(a, expr->function->parameters[i], expr->operands[i]);
        } else if (expr->kind == KR_EXPR_BUILTIN && strchr("PQ", expr->builtin->signature[i + 1])) {
            grow(a, &a->written, targets_of(a, expr->operands[i]));
        }
    }
}

/* False when the answer is not found soon. */
static bool follow_pointers(analysis *a, const kr_program *program)
{
    for (size_t i = 0; i < program->kernel->parameter_count; i++) {
        facts_of(a, program->kernel->parameters[i])->targets = UINT64_C(1) << i % 63;
    }
    for (int round = 0; round < MOST_ROUNDS; round++) {
        a->has_grown = false;
        for (size_t i = 0; i < program->function_count; i++) {
            a->function = program->functions[round % 2 ? i : program->function_count - 1 - i];
            kr_visit(&(kr_visitor){follow_statement, follow_expression, a}, a->function->body);
        }
        if (!a->has_grown) {
            return true;
        }
    }
    return false;
}

/* ---- Going through a function in order, until it touches a buffer that is written ---- */

/* `is_touched` is false for what only has its address taken. */
static void walk_expression(analysis *a, kr_expr *expr, bool is_touched, bool weakens)
{
    if (!expr) {
        return;
    }
    bool takes_place =
        expr->kind == KR_EXPR_ADDRESS || expr->kind == KR_EXPR_DECAY || kr_is_part(expr);
    buffer_set touched = is_touched ? homes_of(a, expr) : 0;
    for (size_t i = 0; i < expr->count; i++) {
        walk_expression(a, expr->operands[i], i > 0 || !takes_place, weakens);
        if (expr->kind == KR_EXPR_BUILTIN && expr->operands[i]->type->kind == KR_POINTER) {
            touched |= targets_of(a, expr->operands[i]);
        }
    }
    a->has_shared |= (touched & a->written) != 0;
    if (expr->kind == KR_EXPR_CALL) {
        facts *callee = facts_of(a, expr->function);
        callee->is_called_later |= weakens && a->has_shared;
        a->has_shared |= callee->shares;
    }
    if (weakens && !a->has_shared && expr->kind == KR_EXPR_BUILTIN &&
        kr_is_among(expr->builtin->name, "barrier warp_barrier")) {
        kr_expr **flags = &expr->operands[expr->count - 1];
        *flags = kr_expr_integer(a->compiler, (*flags)->type, KR_ORDERS_LOCAL, expr->place);
    }
}

static void walk_statements(analysis *a, kr_stmt *list, bool weakens);

static void walk_parts(analysis *a, kr_stmt *stmt, bool weakens)
{
    walk_expression(a, stmt->value, true, weakens);
    walk_statements(a, stmt->body, weakens);
    walk_expression(a, stmt->step, true, weakens);
    walk_statements(a, stmt->otherwise, weakens);
}

/* All of a loop may come before any of it, and all of a function before a label. */
static void walk_statements(analysis *a, kr_stmt *list, bool weakens)
{
    for (kr_stmt *stmt = list; stmt; stmt = stmt->next) {
        walk_statements(a, stmt->start, weakens);
        if (weakens && !a->has_shared && kr_is_loop(stmt)) {
            walk_parts(a, stmt, false);
        }
        a->has_shared |= stmt->kind == KR_STMT_LABEL && facts_of(a, a->function)->shares;
        walk_parts(a, stmt, weakens);
    }
}

void kr_weaken_barriers(kr_lowering *lowering)
{
    const kr_program *program = lowering->program;
    analysis a = {.compiler = lowering->compiler};
    if (!follow_pointers(&a, program)) {
        return;
    }
    for (size_t i = 0; i < program->function_count; i++) {
        a.function = program->functions[i];
        a.has_shared = false;
        walk_statements(&a, a.function->body, false);
        facts_of(&a, a.function)->shares = a.has_shared;
    }
    for (size_t i = program->function_count; i-- > 0;) {
        a.function = program->functions[i];
        a.has_shared = facts_of(&a, a.function)->is_called_later;
        walk_statements(&a, a.function->body, true);
    }
}
