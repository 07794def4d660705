/* Compilers of GLSL reject a subscript that they can see to be out of range, even where it is never
 * reached, and NVIDIA's sees into unrolled loops. So each subscript that is made of constants and
 * of the counters of constant loops is tried at those counters' ends. */
#include "lang/lower/passes.h"

enum {
    MOST_COUNTERS = 4, /* the innermost are tried */
};

typedef struct counter {
    const kr_symbol *symbol;
    int64_t ends[2];
    const struct counter *outer;
} counter;

typedef struct checker checker;
struct checker {
    kr_lowering *lowering;
    const counter *counters;
    void (*mend)(kr_compiler *compiler, kr_expr *element);
};

/* With each counter at the end that its bit of `corner` chooses. NULL if more is unknown. */
static kr_expr *at_corner(const checker *c, kr_expr *expr, unsigned corner)
{
    kr_compiler *compiler = c->lowering->compiler;
    if (expr->kind == KR_EXPR_SYMBOL) {
        const counter *known = c->counters;
        for (unsigned i = 0; known && i < MOST_COUNTERS; i++, known = known->outer) {
            if (known->symbol == expr->symbol) {
                return kr_expr_integer(compiler, expr->type, (uint64_t)known->ends[corner >> i & 1],
                                       expr->place);
            }
        }
        return expr->symbol->value ? expr : NULL;
    }
    if (expr->kind == KR_EXPR_NATIVE) {
        if (!kr_starts_with(expr->text, c->lowering->dialect->local_size)) {
            return NULL;
        }
        const uint32_t *size = c->lowering->entry->local_size;
        size_t axis = (size_t)(expr->text[strlen(expr->text) - 1] - 'x');
        return kr_expr_integer(compiler, expr->type,
                               size[0] ? size[axis]
                               : axis  ? 1
                                       : KR_EXAMPLE_GROUP,
                               expr->place);
    }
    kr_expr *operands[3];
    if (expr->count > KR_COUNT(operands) || expr->kind == KR_EXPR_INDEX) {
        return NULL;
    }
    for (size_t i = 0; i < expr->count; i++) {
        operands[i] = at_corner(c, expr->operands[i], corner);
        if (!operands[i]) {
            return NULL;
        }
    }
    return expr->count > 0 ? kr_expr_like(compiler, expr, operands) : expr;
}

static bool fold_at(const checker *c, kr_expr *expr, unsigned corner, int64_t *value)
{
    kr_expr *constant = expr->has_effects ? NULL : at_corner(c, expr, corner);
    return constant && kr_fold_integer(c->lowering->compiler, constant, value);
}

static void check_subscript(void *context, kr_expr *expr)
{
    const checker *c = context;
    if (expr->kind != KR_EXPR_INDEX || expr->operands[0]->type->kind != KR_ARRAY) {
        return;
    }
    uint32_t length = expr->operands[0]->type->length;
    unsigned corner_count = 1;
    for (const counter *known = c->counters; known && corner_count < 1U << MOST_COUNTERS;
         known = known->outer) {
        corner_count *= 2;
    }
    int64_t index;
    for (unsigned i = 0; i < corner_count && fold_at(c, expr->operands[1], i, &index); i++) {
        if (index < 0 || index >= (length > 0 ? length : INT32_MAX)) {
            c->mend(c->lowering->compiler, expr);
            return;
        }
    }
}

/* For a loop such as for (int i = 0; i < 8; i += 2). */
static bool find_counter(const checker *c, const kr_stmt *loop, counter *found)
{
    const kr_expr *test = loop->value;
    const kr_expr *step = loop->step;
    if (!loop->start || !loop->start->symbol || !loop->start->value || !test || !step ||
        !step->op || !kr_is_operator(test, "< <= > >=") ||
        (step->kind != KR_EXPR_STEP && step->kind != KR_EXPR_ASSIGN)) {
        return false;
    }
    const kr_expr *counted = test->operands[0];
    counted = counted->kind == KR_EXPR_CONVERT ? counted->operands[0] : counted;
    *found = (counter){.symbol = loop->start->symbol, .outer = c->counters};
    int64_t stride = 1;
    int64_t bound;
    if (counted->kind != KR_EXPR_SYMBOL || counted->symbol != found->symbol ||
        !fold_at(c, loop->start->value, 0, &found->ends[0]) ||
        !fold_at(c, test->operands[1], ~0U, &bound) ||
        (step->count > 1 && !fold_at(c, step->operands[1], 0, &stride)) ||
        step->op[0] != (test->op[0] == '<' ? '+' : '-') || stride <= 0 || bound != (int32_t)bound ||
        found->ends[0] != (int32_t)found->ends[0]) {
        return false;
    }
    int64_t direction = test->op[0] == '<' ? 1 : -1;
    int64_t span = (bound - found->ends[0]) * direction - (test->op[1] != '=');
    found->ends[1] = found->ends[0] + span / stride * stride * direction;
    return span >= 0;
}

static void check_statements(checker c, kr_stmt *list)
{
    for (kr_stmt *stmt = list; stmt; stmt = stmt->next) {
        kr_arena_look_ahead(stmt);
        const kr_visitor visitor = {.expression = check_subscript, .context = &c};
        check_statements(c, stmt->start);
        kr_visit_expr(&visitor, stmt->value);
        kr_visit_expr(&visitor, stmt->step);
        counter found;
        checker inner = c;
        inner.counters = find_counter(&c, stmt, &found) ? &found : c.counters;
        check_statements(inner, stmt->body);
        check_statements(c, stmt->otherwise);
    }
}

static void check_program(kr_lowering *lowering, void (*mend)(kr_compiler *, kr_expr *))
{
    for (size_t i = 0; i < lowering->program->function_count; i++) {
        check_statements((checker){lowering, NULL, mend}, lowering->program->functions[i]->body);
    }
}

static void run_on(kr_compiler *compiler, kr_expr *element)
{
    if (element->operands[0]->kind == KR_EXPR_INDEX) {
        element->operands[0] = kr_decay(compiler, element->operands[0]);
    }
}

void kr_let_rows_run_on(kr_lowering *lowering)
{
    check_program(lowering, run_on);
}

kr_expr *kr_at_most(kr_compiler *compiler, kr_expr *subscript, kr_expr *last)
{
    const kr_type *word = kr_scalar_type(KR_UINT);
    kr_expr *operands[] = {kr_convert(compiler, subscript, word), kr_convert(compiler, last, word)};
    return kr_expr_native(compiler, "min($0, $1)", word, subscript->place, operands, 2);
}

static void clamp(kr_compiler *compiler, kr_expr *element)
{
    const kr_type *type = kr_scalar_type(KR_INT);
    kr_expr *array = element->operands[0];
    kr_expr **subscript = &element->operands[1];
    if (array->type->length == 0) {
        *subscript = kr_convert(compiler, *subscript, type);
        *subscript = kr_expr_native(compiler, "max($0, 0)", type, element->place, subscript, 1);
    } else if (array->kind == KR_EXPR_SYMBOL && array->symbol->size_macro) {
        *subscript = kr_at_most(
            compiler, *subscript,
            kr_expr_native(compiler, "$0.length() - 1", type, element->place, &array, 1));
    } else {
        *subscript =
            kr_at_most(compiler, *subscript,
                       kr_expr_integer(compiler, type, array->type->length - 1, element->place));
    }
}

void kr_clamp_subscripts(kr_lowering *lowering)
{
    check_program(lowering, clamp);
}
