/* Running constexpr functions at compile time. What cannot be run is rejected, and a caller that
 * can do without the value tries first. */
#include "lang/parse/cpp.h"

/* A variable, or a part of one. A pointer leads to cell number `offset` of `count` `parts`. */
typedef struct cell {
    const kr_type *type;
    kr_expr *number;
    struct cell *parts;
    size_t count;
    int64_t offset;
} cell;

typedef struct {
    kr_parser *parser;
    const char *what;
    const kr_function *function; /* NULL outside any call */
    cell *variables;
    cell result;
} frame;

typedef enum {
    GOES_ON,
    BREAKS,
    CONTINUES,
    RETURNS,
} flow;

static cell value_of(frame *f, kr_expr *expr);

static _Noreturn void give_up(const frame *f, kr_place place)
{
    kr_reject(f->parser->compiler, place, "%s must be a constant", f->what);
}

static void take_steps(const frame *f, size_t count, kr_place place)
{
    size_t *steps = &f->parser->reading->cpp->constant_steps;
    *steps += count;
    if (*steps > KR_MAX_CONSTANT_STEPS) {
        kr_refuse(f->parser->compiler, place, "more than %d steps of constexpr functions",
                  KR_MAX_CONSTANT_STEPS);
    }
}

static cell *new_cells(const frame *f, size_t count, kr_place place)
{
    take_steps(f, count, place);
    return kr_arena_allocate(&f->parser->compiler->arena, count, sizeof(cell));
}

static bool has_parts(const kr_type *type)
{
    return type->record || type->kind == KR_ARRAY || kr_is_vector(type);
}

static cell zero_of(frame *f, const kr_type *type, kr_place place)
{
    cell zero = {.type = type};
    if (type->record && type->record->is_union) {
        give_up(f, place);
    }
    if (has_parts(type)) {
        zero.count = kr_part_count(type);
        zero.parts = new_cells(f, zero.count, place);
        for (size_t i = 0; i < zero.count; i++) {
            zero.parts[i] = zero_of(f, kr_part_type(type, i), place);
        }
    } else if (kr_is_number(type)) {
        zero.number = kr_expr_zero(f->parser->compiler, type, place);
    }
    return zero;
}

/* The target keeps its own cells, so pointers into it stay good. */
static void copy_into(frame *f, cell *target, const cell *value, kr_place place)
{
    if (!has_parts(value->type)) {
        *target = *value;
        return;
    }
    if (!target->parts) {
        *target = (cell){value->type, .parts = new_cells(f, value->count, place), value->count};
    }
    take_steps(f, value->count, place);
    for (size_t i = 0; i < value->count; i++) {
        copy_into(f, &target->parts[i], &value->parts[i], place);
    }
}

static cell *kept(frame *f, cell value, kr_place place)
{
    cell *home = new_cells(f, 1, place);
    copy_into(f, home, &value, place);
    return home;
}

static int64_t integer_of(frame *f, kr_expr *expr)
{
    const kr_expr *number = value_of(f, expr).number;
    if (!number) {
        give_up(f, expr->place);
    }
    return (int64_t)number->integer;
}

static cell *target_of(const frame *f, cell pointer, kr_place place)
{
    if (pointer.offset < 0 || (size_t)pointer.offset >= pointer.count) {
        give_up(f, place);
    }
    return &pointer.parts[pointer.offset];
}

static cell *variable_of(frame *f, const kr_expr *expr)
{
    kr_symbol *symbol = expr->symbol;
    const kr_function *function = f->function;
    if (function && symbol->index < function->variable_count &&
        function->variables[symbol->index] == symbol && f->variables[symbol->index].type) {
        return &f->variables[symbol->index];
    }
    if (!symbol->value || symbol->is_module_variable) {
        give_up(f, expr->place);
    }
    kr_compiler *compiler = f->parser->compiler;
    kr_map *constants = &f->parser->reading->cpp->constants;
    cell *constant = kr_map_get_at(constants, (uintptr_t)symbol->value);
    if (!constant) {
        constant = kept(f, value_of(f, symbol->value), expr->place);
        kr_map_set_at(compiler, constants, (uintptr_t)symbol->value, constant);
    }
    return constant;
}

/* A pointer to where the expression lives. A value that lives nowhere is given a place. */
static cell address_of(frame *f, kr_expr *expr)
{
    cell pointer = {.count = 1};
    kr_expr *whole = expr->count > 0 ? expr->operands[0] : NULL;
    if (expr->kind == KR_EXPR_SYMBOL) {
        pointer.parts = variable_of(f, expr);
    } else if (whole && (expr->kind == KR_EXPR_DEREFERENCE ||
                         (expr->kind == KR_EXPR_INDEX && whole->type->kind == KR_POINTER))) {
        pointer = value_of(f, whole);
    } else if (whole && (expr->kind == KR_EXPR_INDEX || expr->kind == KR_EXPR_MEMBER ||
                         expr->kind == KR_EXPR_SWIZZLE)) {
        pointer = *target_of(f, address_of(f, whole), expr->place);
        pointer.offset = expr->kind == KR_EXPR_MEMBER ? expr->member - whole->type->record->members
                         : expr->kind == KR_EXPR_SWIZZLE ? expr->lanes[0]
                                                         : 0;
    } else {
        pointer.parts = kept(f, value_of(f, expr), expr->place);
    }
    pointer.offset += expr->kind == KR_EXPR_INDEX ? (int32_t)integer_of(f, expr->operands[1]) : 0;
    return pointer;
}

/* One operation on numbers, shaped as `model`. */
static cell operate(frame *f, kr_expr model, kr_expr *first, kr_expr *second)
{
    kr_expr *operands[] = {first, second};
    model.operands = operands;
    model.has_effects = false;
    kr_expr *number =
        first && (second || model.count < 2) ? kr_fold(f->parser->compiler, &model) : NULL;
    if (!number) {
        give_up(f, model.place);
    }
    return (cell){model.type, .number = number};
}

static cell converted(frame *f, cell value, const kr_type *type, kr_place place)
{
    if (type->kind == KR_VOID || kr_same_type(value.type, type)) {
        return value;
    }
    return operate(f, (kr_expr){.kind = KR_EXPR_CONVERT, .type = type, .place = place, .count = 1},
                   value.number, NULL);
}

static cell combined(frame *f, const kr_expr *expr, const kr_type *type, cell left, cell right)
{
    if (type->kind == KR_POINTER && right.number) {
        left.offset += (int32_t)right.number->integer * (expr->op[0] == '-' ? -1 : 1);
        return left;
    }
    return operate(
        f,
        (kr_expr){
            .kind = KR_EXPR_BINARY, .type = type, .place = expr->place, .count = 2, .op = expr->op},
        left.number, right.number);
}

static cell updated(frame *f, kr_expr *expr)
{
    const kr_type *type = expr->operation_type;
    cell value = expr->count > 1
                     ? value_of(f, expr->operands[1])
                     : (cell){kr_scalar_type(KR_INT),
                              .number = kr_expr_integer(f->parser->compiler, kr_scalar_type(KR_INT),
                                                        1, expr->place)};
    cell *target = target_of(f, address_of(f, expr->operands[0]), expr->place);
    cell old = *target;
    if (expr->op) {
        value =
            expr->count == 1 && kr_is_number(type) ? converted(f, value, type, expr->place) : value;
        value = combined(f, expr, type, converted(f, old, type, expr->place), value);
        value = converted(f, value, expr->type, expr->place);
    }
    copy_into(f, target, &value, expr->place);
    return expr->is_postfix ? old : *target;
}

static cell binary(frame *f, kr_expr *expr)
{
    cell left = value_of(f, expr->operands[0]);
    if (kr_is_operator(expr, "&& ||") && left.number->integer == (expr->op[0] == '|')) {
        return left;
    }
    cell right = value_of(f, expr->operands[1]);
    return kr_is_operator(expr, ", && ||") ? right : combined(f, expr, expr->type, left, right);
}

static flow run(frame *f, const kr_stmt *list);

static cell called(frame *f, kr_expr *call)
{
    kr_function *function = call->function;
    const kr_routine *routine = function->cpp;
    if (routine && !routine->overload->shape.is_constexpr) {
        give_up(f, call->place);
    }
    cell *arguments = new_cells(f, call->count, call->place);
    for (size_t i = 0; i < call->count; i++) {
        cell argument = value_of(f, call->operands[i]);
        copy_into(f, &arguments[i], &argument, call->place);
    }
    kr_need_body(f->parser, function);
    if (routine && !routine->is_finished) {
        give_up(f, call->place);
    }
    frame inner = {f->parser,
                   f->what,
                   function,
                   new_cells(f, function->variable_count, call->place),
                   {.type = function->result}};
    for (size_t i = 0; i < call->count; i++) {
        inner.variables[function->parameters[i]->index] = arguments[i];
    }
    run(&inner, function->body);
    return inner.result;
}

static cell listed(frame *f, kr_expr *list)
{
    cell whole = zero_of(f, list->type, list->place);
    for (size_t i = 0; i < whole.count && (i < list->count || list->kind == KR_EXPR_SPLAT); i++) {
        cell part = value_of(f, list->operands[list->kind == KR_EXPR_SPLAT ? 0 : i]);
        copy_into(f, &whole.parts[i], &part, list->place);
    }
    return whole;
}

static cell compute(frame *f, kr_expr *expr)
{
    cell pointer;
    switch (expr->kind) {
    case KR_EXPR_INTEGER:
    case KR_EXPR_REAL:
        return (cell){expr->type, .number = expr->type->element ? NULL : expr};
    case KR_EXPR_UNARY:
        return operate(f, *expr, value_of(f, expr->operands[0]).number, NULL);
    case KR_EXPR_CONVERT:
        return converted(f, value_of(f, expr->operands[0]), expr->type, expr->place);
    case KR_EXPR_BINARY:
        return binary(f, expr);
    case KR_EXPR_ASSIGN:
    case KR_EXPR_STEP:
        return updated(f, expr);
    case KR_EXPR_CONDITIONAL:
        return value_of(f, expr->operands[integer_of(f, expr->operands[0]) ? 1 : 2]);
    case KR_EXPR_LIST:
    case KR_EXPR_SPLAT:
        return listed(f, expr);
    case KR_EXPR_ADDRESS:
    case KR_EXPR_DECAY:
        pointer = address_of(f, expr->operands[0]);
        pointer = expr->kind == KR_EXPR_DECAY ? *target_of(f, pointer, expr->place) : pointer;
        pointer.type = expr->type;
        return pointer;
    case KR_EXPR_CALL:
        return called(f, expr);
    case KR_EXPR_SYMBOL:
    case KR_EXPR_INDEX:
    case KR_EXPR_MEMBER:
    case KR_EXPR_SWIZZLE:
    case KR_EXPR_DEREFERENCE:
        return *target_of(f, address_of(f, expr), expr->place);
    default:
        give_up(f, expr->place);
    }
}

static cell value_of(frame *f, kr_expr *expr)
{
    kr_compiler *compiler = f->parser->compiler;
    take_steps(f, f->function != NULL, expr->place);
    if (compiler->nesting >= KR_MAX_NESTING) {
        kr_refuse(compiler, expr->place, "constexpr calls that are nested this deep");
    }
    kr_descend(compiler, expr->place);
    cell value = compute(f, expr);
    kr_ascend(compiler);
    return value;
}

static flow run_loop(frame *f, const kr_stmt *loop)
{
    run(f, loop->start);
    for (bool skips_test = loop->kind == KR_STMT_DO;
         skips_test || !loop->value || integer_of(f, loop->value); skips_test = false) {
        take_steps(f, 1, loop->place);
        flow turn = run(f, loop->body);
        if (turn == BREAKS || turn == RETURNS) {
            return turn == RETURNS ? RETURNS : GOES_ON;
        }
        if (loop->step) {
            value_of(f, loop->step);
        }
    }
    return GOES_ON;
}

static flow run_switch(frame *f, const kr_stmt *stmt)
{
    uint64_t value = (uint64_t)integer_of(f, stmt->value);
    const kr_stmt *chosen = NULL;
    for (const kr_stmt *label = stmt->body; label; label = label->next) {
        take_steps(f, 1, label->place);
        if (label->kind == KR_STMT_CASE &&
            (label->value ? label->value->integer == value : !chosen)) {
            chosen = label;
        }
    }
    flow end = run(f, chosen);
    return end == BREAKS ? GOES_ON : end;
}

static flow run_one(frame *f, const kr_stmt *stmt)
{
    switch (stmt->kind) {
    case KR_STMT_BLOCK:
        return run(f, stmt->body);
    case KR_STMT_EXPRESSION:
        value_of(f, stmt->value);
        return GOES_ON;
    case KR_STMT_DECLARATION: {
        cell value =
            stmt->value ? value_of(f, stmt->value) : zero_of(f, stmt->symbol->type, stmt->place);
        copy_into(f, &f->variables[stmt->symbol->index], &value, stmt->place);
        return GOES_ON;
    }
    case KR_STMT_IF:
        return run(f, integer_of(f, stmt->value) ? stmt->body : stmt->otherwise);
    case KR_STMT_FOR:
    case KR_STMT_WHILE:
    case KR_STMT_DO:
        return run_loop(f, stmt);
    case KR_STMT_SWITCH:
        return run_switch(f, stmt);
    case KR_STMT_BREAK:
        return BREAKS;
    case KR_STMT_CONTINUE:
        return CONTINUES;
    case KR_STMT_RETURN:
        f->result = stmt->value ? value_of(f, stmt->value) : f->result;
        return RETURNS;
    case KR_STMT_GOTO:
        give_up(f, stmt->place);
    default:
        return GOES_ON;
    }
}

static flow run(frame *f, const kr_stmt *list)
{
    flow end = GOES_ON;
    f->parser->compiler->nesting++;
    for (; list && end == GOES_ON; list = list->next) {
        take_steps(f, 1, list->place);
        end = run_one(f, list);
    }
    f->parser->compiler->nesting--;
    return end;
}

static kr_expr *literal_of(frame *f, const cell *value, const kr_type *type, kr_place place)
{
    kr_compiler *compiler = f->parser->compiler;
    if (!has_parts(type)) {
        if (!value->number) {
            give_up(f, place);
        }
        return kr_retyped(f->parser, kr_expr_copy(compiler, value->number), type);
    }
    kr_expr **parts = kr_expr_array(compiler, value->count);
    for (size_t i = 0; i < value->count; i++) {
        parts[i] = literal_of(f, &value->parts[i], kr_part_type(type, i), place);
    }
    return kr_expr_new(compiler, KR_EXPR_LIST, type, place, parts, value->count);
}

kr_expr *kr_require_constant(kr_parser *parser, kr_expr *expr, const char *what)
{
    kr_expr *folded = kr_is_null(expr) ? expr : kr_fold(parser->compiler, expr);
    frame outside = {.parser = parser, .what = what};
    if (expr->type->kind == KR_VOID) {
        give_up(&outside, expr->place);
    }
    if (folded) {
        return folded;
    }
    cell value = value_of(&outside, expr);
    return literal_of(&outside, &value, expr->type, expr->place);
}

static void try_constant(kr_parser *parser, void *context)
{
    kr_expr **expr = context;
    *expr = kr_require_constant(parser, *expr, "this");
}

/* Most values plainly depend on a variable, and that is cheaper to see than to find out. */
static bool may_be_constant(const kr_expr *expr)
{
    if (expr->kind == KR_EXPR_SYMBOL) {
        return expr->symbol->value && !expr->symbol->is_module_variable;
    }
    bool may = expr->kind != KR_EXPR_BUILTIN;
    size_t count =
        expr->kind == KR_EXPR_CONDITIONAL || kr_is_operator(expr, "&& ||") ? 1 : expr->count;
    for (size_t i = 0; may && i < count; i++) {
        may = may_be_constant(expr->operands[i]);
    }
    return may;
}

kr_expr *kr_evaluate(kr_parser *parser, kr_expr *expr)
{
    bool is_worth_trying = expr->type->kind != KR_POINTER && may_be_constant(expr);
    return is_worth_trying && !kr_try(parser, try_constant, (void *)&expr) ? expr : NULL;
}
