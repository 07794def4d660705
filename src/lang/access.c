/* Each pointer and variable gathers what is done through it, and passes that back to those that it
 * was copied from. A pointer that goes anywhere else may be used for anything. */
#include "lang/access.h"

#include "lang/tree/builtins.h"

enum {
    READS = 1,
    WRITES = 2,
    MAY_WRITE = 4, /* unless it points to const */
    ANYTHING = READS | MAY_WRITE
};

typedef struct holder {
    unsigned uses;
    struct holder **origins;
    size_t origin_count;
} holder;

typedef struct {
    kr_compiler *compiler;
    kr_map holders;
} analysis;

/* What becomes of a pointer or a place: it is used, or it is copied to a holder. */
typedef struct {
    unsigned uses;
    holder *copy;
} fate;

static holder *holder_of(analysis *a, const kr_symbol *symbol)
{
    holder *found = kr_map_get_at(&a->holders, (uintptr_t)symbol);
    if (!found) {
        found = KR_NEW(a->compiler, holder);
        kr_map_set_at(a->compiler, &a->holders, (uintptr_t)symbol, found);
    }
    return found;
}

static void add_uses(analysis *a, holder *first, unsigned uses)
{
    holder **waiting = NULL;
    size_t count = 0;
    if (uses & ~first->uses) {
        KR_APPEND(a->compiler, holder *, waiting, count, first);
    }
    for (size_t i = 0; i < count; i++) {
        bool is_news = uses & ~waiting[i]->uses;
        waiting[i]->uses |= uses;
        for (size_t k = 0; is_news && k < waiting[i]->origin_count; k++) {
            KR_APPEND(a->compiler, holder *, waiting, count, waiting[i]->origins[k]);
        }
    }
}

static void settle(analysis *a, const kr_symbol *symbol, fate f)
{
    holder *origin = holder_of(a, symbol);
    if (f.copy) {
        KR_APPEND(a->compiler, holder *, f.copy->origins, f.copy->origin_count, origin);
    }
    add_uses(a, origin, f.copy ? f.copy->uses : f.uses);
}

static void follow_value(analysis *a, const kr_expr *expr, fate f);

static void follow_operands(analysis *a, const kr_expr *expr, size_t first, fate f)
{
    for (size_t i = first; i < expr->count; i++) {
        follow_value(a, expr->operands[i], f);
    }
}

static void follow_place(analysis *a, const kr_expr *expr, fate f)
{
    if (expr->kind == KR_EXPR_SYMBOL) {
        if (expr->type->kind == KR_POINTER || expr->symbol->is_module_variable) {
            settle(a, expr->symbol, expr->type->kind == KR_POINTER ? (fate){ANYTHING, NULL} : f);
        }
    } else if (expr->kind == KR_EXPR_INDEX || expr->kind == KR_EXPR_MEMBER ||
               expr->kind == KR_EXPR_SWIZZLE || expr->kind == KR_EXPR_DEREFERENCE) {
        const kr_expr *base = expr->operands[0];
        (base->type->kind == KR_POINTER ? follow_value : follow_place)(a, base, f);
        follow_operands(a, expr, 1, (fate){ANYTHING, NULL});
    } else {
        follow_value(a, expr, (fate){ANYTHING, NULL});
    }
}

static fate fate_in(analysis *a, const kr_symbol *symbol)
{
    return symbol->type->kind == KR_POINTER ? (fate){0, holder_of(a, symbol)}
                                            : (fate){ANYTHING, NULL};
}

static void follow_update(analysis *a, const kr_expr *expr, fate f)
{
    const kr_expr *target = expr->operands[0];
    if (target->kind == KR_EXPR_SYMBOL && target->type->kind == KR_POINTER) {
        settle(a, target->symbol, f);
        follow_operands(a, expr, 1, fate_in(a, target->symbol));
    } else {
        follow_place(a, target, (fate){expr->op ? READS | WRITES : WRITES, NULL});
        follow_operands(a, expr, 1, (fate){ANYTHING, NULL});
    }
}

/* `f` is the fate of the value, where that is a pointer. */
static void follow_value(analysis *a, const kr_expr *expr, fate f)
{
    bool is_pointer = expr->type->kind == KR_POINTER;
    if (expr->kind == KR_EXPR_SYMBOL && is_pointer) {
        settle(a, expr->symbol, f);
        return;
    }
    switch (expr->kind) {
    case KR_EXPR_SYMBOL:
    case KR_EXPR_INDEX:
    case KR_EXPR_MEMBER:
    case KR_EXPR_SWIZZLE:
    case KR_EXPR_DEREFERENCE:
        follow_place(a, expr, (fate){READS, NULL});
        break;
    case KR_EXPR_ADDRESS:
    case KR_EXPR_DECAY:
        follow_place(a, expr->operands[0], f);
        break;
    case KR_EXPR_ASSIGN:
    case KR_EXPR_STEP:
        follow_update(a, expr, f);
        break;
    case KR_EXPR_CALL:
        for (size_t i = 0; i < expr->count; i++) {
            follow_value(a, expr->operands[i], fate_in(a, expr->function->parameters[i]));
        }
        break;
    case KR_EXPR_BINARY:
    case KR_EXPR_CONDITIONAL:
        follow_operands(a, expr, 0, is_pointer ? f : (fate){0});
        break;
    case KR_EXPR_BUILTIN:
        follow_operands(
            a, expr, 0,
            (fate){kr_starts_with(expr->builtin->name, "vstore") ? WRITES : ANYTHING, NULL});
        break;
    default:
        follow_operands(a, expr, 0,
                        is_pointer && expr->kind == KR_EXPR_CONVERT ? f : (fate){ANYTHING, NULL});
    }
}

static void follow_statement(void *context, kr_stmt *stmt)
{
    analysis *a = context;
    if (stmt->value) {
        follow_value(a, stmt->value,
                     stmt->symbol ? fate_in(a, stmt->symbol)
                                  : (fate){stmt->kind == KR_STMT_RETURN ? ANYTHING : 0, NULL});
    }
    if (stmt->step) {
        follow_value(a, stmt->step, (fate){0});
    }
}

static unsigned uses_of_variable(analysis *a, const kr_program *program, const char *name)
{
    for (size_t i = 0; i < program->static_count; i++) {
        if (kr_same(program->statics[i]->name, name) && program->statics[i]->is_module_variable) {
            return holder_of(a, program->statics[i])->uses;
        }
    }
    return 0;
}

void kr_narrow_access(kr_compiler *compiler, const kr_program *program, kr_input *inputs,
                      size_t input_count)
{
    analysis a = {.compiler = compiler};
    for (size_t i = 0; i < program->function_count; i++) {
        kr_visit(&(kr_visitor){.statement = follow_statement, .context = &a},
                 program->functions[i]->body);
    }
    for (size_t i = 0; i < input_count; i++) {
        unsigned uses = inputs[i].kind == KR_TAKES_VARIABLE
                            ? uses_of_variable(&a, program, inputs[i].name)
                            : holder_of(&a, program->kernel->parameters[i])->uses;
        inputs[i].may_read &= (uses & READS) != 0;
        inputs[i].may_write = (uses & WRITES) || ((uses & MAY_WRITE) && !inputs[i].is_read_only);
    }
}
