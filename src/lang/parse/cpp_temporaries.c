/* Variables for the values that are pointed to, and for those that C++ works out earlier than a
 * target might. */
#include "lang/parse/cpp.h"

void kr_recount_effects(kr_expr *expr)
{
    expr->has_effects &= kr_is_update(expr) || expr->kind == KR_EXPR_CALL ||
                         expr->kind == KR_EXPR_BUILTIN || expr->kind == KR_EXPR_NATIVE;
    for (size_t i = 0; i < expr->count; i++) {
        expr->has_effects |= expr->operands[i]->has_effects;
    }
}

kr_expr **kr_whole_of(kr_expr **lvalue)
{
    while (kr_is_part(*lvalue)) {
        lvalue = &(*lvalue)->operands[0];
    }
    return lvalue;
}

/* Adds a step that stores the value in a new variable, and gives that variable. */
static kr_expr *keep(const kr_parser *parser, kr_expr *value, kr_expr **steps)
{
    kr_compiler *compiler = parser->compiler;
    if (value->type->kind == KR_ARRAY) {
        kr_refuse(compiler, value->place, "a temporary array");
    }
    kr_symbol *symbol =
        kr_symbol_new(compiler, "temporary", kr_value_type(parser, value), value->place);
    symbol->is_temporary = true;
    kr_add_variable(compiler, parser->function, symbol);
    kr_expr *store =
        kr_assign(compiler, NULL, kr_expr_symbol(compiler, symbol, value->place), value);
    *steps = kr_after(parser->compiler, *steps, store);
    return kr_expr_symbol(compiler, symbol, value->place);
}

kr_expr *kr_without_effects(const kr_parser *parser, kr_expr *expr, kr_expr **steps)
{
    if (kr_is_operator(expr, ",")) {
        *steps = kr_after(parser->compiler, *steps, expr->operands[0]);
        return kr_without_effects(parser, expr->operands[1], steps);
    }
    if (expr->has_effects && expr->kind == KR_EXPR_ADDRESS && !kr_is_lvalue(expr->operands[0])) {
        return kr_pointer_to(parser, keep(parser, expr->operands[0], steps));
    }
    return expr->has_effects ? keep(parser, expr, steps) : expr;
}

static bool mentions(const kr_expr *expr, const kr_symbol *symbol)
{
    bool found = expr->kind == KR_EXPR_SYMBOL && expr->symbol == symbol;
    for (size_t i = 0; !found && i < expr->count; i++) {
        found = mentions(expr->operands[i], symbol);
    }
    return found;
}

/* Whether working out `value` may change a variable that `other` reads. */
static bool may_disturb(kr_expr *value, const kr_expr *other)
{
    bool is_update = kr_is_update(value);
    bool disturbs = false;
    for (size_t i = 0; value->has_effects && !disturbs && i < value->count; i++) {
        kr_expr *operand = value->operands[i];
        bool is_lent = value->kind == KR_EXPR_CALL && operand->type->element &&
                       !(operand->type->element->qualifiers & KR_CONST);
        kr_expr *changed =
            is_lent && operand->kind == KR_EXPR_ADDRESS ? operand->operands[0] : operand;
        changed = *kr_whole_of(&changed);
        changed = changed->kind == KR_EXPR_DEREFERENCE ? changed->operands[0] : changed;
        bool is_changed = (is_lent || (is_update && i == 0)) && changed->kind == KR_EXPR_SYMBOL;
        disturbs = (is_changed && mentions(other, changed->symbol)) || may_disturb(operand, other);
    }
    return disturbs;
}

/* C++ works out the right side of an assignment first. */
static void keep_order(const kr_parser *parser, kr_expr *expr, kr_expr **steps)
{
    kr_expr **operands = expr->operands;
    if (expr->kind == KR_EXPR_ASSIGN && (expr->op || !kr_is_simple(operands[0])) &&
        may_disturb(operands[1], operands[0])) {
        operands[1] = keep(parser, operands[1], steps);
    }
}

/* GLSL copies a reference in before it works out the other arguments. So a reference's own effects
 * come first, and with them those of the arguments before it, which keeps their order. */
static void prepare_arguments(const kr_parser *parser, kr_expr *call, kr_expr **steps)
{
    size_t count = 0;
    for (size_t i = 0; i < call->count; i++) {
        bool is_reference = call->function->parameters[i]->type->reference;
        count = is_reference && call->operands[i]->has_effects ? i + 1 : count;
    }
    for (size_t i = 0; i < count; i++) {
        call->operands[i] = kr_without_effects(parser, call->operands[i], steps);
    }
}

static void place_temporary(const kr_parser *parser, kr_expr *address, kr_expr **steps)
{
    kr_expr **whole = kr_whole_of(&address->operands[0]);
    if (kr_is_lvalue(*whole)) {
        return;
    }
    *whole = keep(parser, *whole, steps);
    (*whole)->symbol->is_addressed = true;
    bool has_effects = false;
    for (const kr_expr *part = address->operands[0]; part != *whole; part = part->operands[0]) {
        has_effects |= part->count > 1 && part->operands[1]->has_effects;
    }
    for (kr_expr *part = address->operands[0]; part != *whole; part = part->operands[0]) {
        part->has_effects = has_effects;
    }
}

kr_expr *kr_place_temporaries(void *context, kr_expr *expr, bool is_discarded)
{
    (void)is_discarded;
    const kr_parser *parser = context;
    kr_expr *steps = NULL;
    if (expr->kind == KR_EXPR_ADDRESS || expr->kind == KR_EXPR_DECAY) {
        place_temporary(parser, expr, &steps);
    } else if (expr->kind == KR_EXPR_CALL) {
        prepare_arguments(parser, expr, &steps);
    } else {
        keep_order(parser, expr, &steps);
    }
    kr_recount_effects(expr);
    return kr_after(parser->compiler, steps, expr);
}
