/* Making nodes. */
#include "lang/tree/tree.h"

kr_expr **kr_expr_array(kr_compiler *compiler, size_t count)
{
    return kr_arena_allocate(&compiler->arena, count, sizeof(kr_expr *));
}

static void count_node(kr_compiler *compiler, kr_place place)
{
    if (++compiler->node_count > KR_MAX_NODES) {
        kr_reject(compiler, place, "the kernel has more than %d operations", KR_MAX_NODES);
    }
}

kr_expr *kr_expr_new(kr_compiler *compiler, kr_expr_kind kind, const kr_type *type, kr_place place,
                     kr_expr *const *operands, size_t count)
{
    count_node(compiler, place);
    kr_expr *expr = kr_allocate_node(compiler, sizeof *expr + count * sizeof(kr_expr *));
    *expr = (kr_expr){.kind = kind, .type = type, .place = place, .count = count};
    expr->operands = (kr_expr **)(expr + 1);
    expr->has_effects = kind == KR_EXPR_ASSIGN || kind == KR_EXPR_STEP;
    for (size_t i = 0; i < count; i++) {
        expr->operands[i] = operands[i];
        expr->has_effects |= operands[i]->has_effects;
        expr->depth = (uint16_t)kr_max(expr->depth, operands[i]->depth + 1U);
    }
    if (expr->depth > KR_MAX_NESTING) {
        kr_reject(compiler, place, "operators are nested or chained more than %d deep",
                  KR_MAX_NESTING);
    }
    return expr;
}

kr_expr *kr_expr_wrap(kr_compiler *compiler, kr_expr_kind kind, const kr_type *type,
                      kr_expr *operand)
{
    return kr_expr_new(compiler, kind, type, operand->place, &operand, 1);
}

kr_expr *kr_expr_pair(kr_compiler *compiler, kr_expr_kind kind, const kr_type *type, const char *op,
                      kr_expr *left, kr_expr *right)
{
    kr_expr *expr = kr_expr_new(compiler, kind, type, left->place, (kr_expr *[]){left, right}, 2);
    expr->op = op;
    return expr;
}

kr_expr *kr_expr_like(kr_compiler *compiler, const kr_expr *model, kr_expr *const *operands)
{
    kr_expr *expr =
        kr_expr_new(compiler, model->kind, model->type, model->place, operands, model->count);
    kr_expr fresh = *expr;
    *expr = *model;
    expr->operands = fresh.operands;
    expr->depth = fresh.depth;
    expr->has_effects |= fresh.has_effects;
    return expr;
}

kr_expr *kr_expr_copy(kr_compiler *compiler, const kr_expr *expr)
{
    kr_expr *copy = kr_expr_like(compiler, expr, expr->operands);
    for (size_t i = 0; i < expr->count; i++) {
        copy->operands[i] = kr_expr_copy(compiler, expr->operands[i]);
    }
    return copy;
}

kr_expr *kr_expr_integer(kr_compiler *compiler, const kr_type *type, uint64_t value, kr_place place)
{
    kr_expr *expr = kr_expr_new(compiler, KR_EXPR_INTEGER, type, place, NULL, 0);
    uint64_t mask = UINT64_MAX >> (64 - kr_bits_of(type));
    bool is_negative = kr_is_signed(type) && (value & mask) > kr_highest(type);
    expr->integer = is_negative ? value | ~mask : value & mask;
    if (type->kind == KR_BOOL) {
        expr->integer = value != 0;
    }
    return expr;
}

kr_expr *kr_expr_real(kr_compiler *compiler, const kr_type *type, double value, kr_place place)
{
    kr_expr *expr = kr_expr_new(compiler, KR_EXPR_REAL, type, place, NULL, 0);
    expr->real = type->kind == KR_FLOAT ? (double)(float)value : value;
    return expr;
}

kr_expr *kr_expr_zero(kr_compiler *compiler, const kr_type *type, kr_place place)
{
    if (type->kind == KR_ARRAY || type->kind == KR_RECORD) {
        return kr_expr_new(compiler, KR_EXPR_LIST, type, place, NULL, 0);
    }
    if (type->kind == KR_VOID) {
        return kr_expr_wrap(compiler, KR_EXPR_CONVERT, type,
                            kr_expr_zero(compiler, kr_scalar_type(KR_INT), place));
    }
    if (kr_is_vector(type)) {
        return kr_expr_wrap(compiler, KR_EXPR_SPLAT, type,
                            kr_expr_zero(compiler, kr_scalar_type(type->kind), place));
    }
    return kr_is_real(type) ? kr_expr_real(compiler, type, 0, place)
                            : kr_expr_integer(compiler, type, 0, place);
}

kr_expr *kr_expr_symbol(kr_compiler *compiler, kr_symbol *symbol, kr_place place)
{
    kr_expr *expr = kr_expr_new(compiler, KR_EXPR_SYMBOL, symbol->type, place, NULL, 0);
    expr->symbol = symbol;
    return expr;
}

kr_expr *kr_expr_call(kr_compiler *compiler, kr_function *function, kr_expr *const *arguments,
                      kr_place place)
{
    kr_expr *expr = kr_expr_new(compiler, KR_EXPR_CALL, function->result, place, arguments,
                                function->parameter_count);
    expr->function = function;
    expr->has_effects = true;
    return expr;
}

kr_expr *kr_expr_native(kr_compiler *compiler, const char *form, const kr_type *type,
                        kr_place place, kr_expr *const *operands, size_t count)
{
    kr_expr *expr = kr_expr_new(compiler, KR_EXPR_NATIVE, type, place, operands, count);
    expr->text = form;
    return expr;
}

kr_symbol *kr_root_of(const kr_expr *expr)
{
    while (kr_is_part(expr)) {
        expr = expr->operands[0];
    }
    return expr->kind == KR_EXPR_SYMBOL ? expr->symbol : NULL;
}

bool kr_is_simple(const kr_expr *expr)
{
    while (expr->kind == KR_EXPR_MEMBER ||
           (expr->kind == KR_EXPR_SWIZZLE && !kr_is_vector(expr->type))) {
        expr = expr->operands[0];
    }
    return expr->kind == KR_EXPR_INTEGER || expr->kind == KR_EXPR_REAL ||
           expr->kind == KR_EXPR_SYMBOL;
}

const kr_type *kr_part_type(const kr_type *type, size_t index)
{
    if (type->kind == KR_RECORD) {
        return type->record->members[index].type;
    }
    return type->kind == KR_ARRAY ? type->element : kr_scalar_type(type->kind);
}

size_t kr_part_count(const kr_type *type)
{
    if (type->kind == KR_RECORD) {
        return type->record->is_union ? 1 : type->record->member_count;
    }
    return type->kind == KR_ARRAY ? type->length : type->width;
}

uint32_t kr_part_offset(const kr_type *type, size_t index)
{
    if (type->kind == KR_RECORD) {
        return type->record->members[index].offset_bytes;
    }
    return (uint32_t)index * kr_size_of(kr_part_type(type, index));
}

kr_stmt *kr_stmt_new(kr_compiler *compiler, kr_stmt_kind kind, kr_place place, kr_expr *value)
{
    count_node(compiler, place);
    kr_stmt *stmt = kr_allocate_node(compiler, sizeof *stmt);
    *stmt = (kr_stmt){.kind = kind, .place = place, .value = value};
    return stmt;
}

kr_stmt *kr_stmt_declaring(kr_compiler *compiler, kr_symbol *symbol, kr_expr *value)
{
    kr_stmt *stmt = kr_stmt_new(compiler, KR_STMT_DECLARATION, symbol->place, value);
    stmt->symbol = symbol;
    return stmt;
}

kr_stmt **kr_end_of(kr_stmt **list)
{
    while (*list) {
        list = &(*list)->next;
    }
    return list;
}

kr_symbol *kr_symbol_new(kr_compiler *compiler, const char *name, const kr_type *type,
                         kr_place place)
{
    count_node(compiler, place);
    kr_symbol *symbol = KR_NEW(compiler, kr_symbol);
    *symbol = (kr_symbol){.name = name, .type = type, .place = place};
    return symbol;
}

void kr_add_variable(kr_compiler *compiler, kr_function *function, kr_symbol *symbol)
{
    symbol->index = function->variable_count;
    KR_APPEND(compiler, kr_symbol *, function->variables, function->variable_count, symbol);
}

void kr_list_parameter(kr_compiler *compiler, kr_function *function, kr_symbol *symbol)
{
    KR_APPEND(compiler, kr_symbol *, function->parameters, function->parameter_count, symbol);
}

kr_symbol *kr_add_parameter(kr_compiler *compiler, kr_function *function, const char *name,
                            const kr_type *type)
{
    kr_symbol *symbol = kr_symbol_new(compiler, name, type, function->place);
    kr_add_variable(compiler, function, symbol);
    kr_list_parameter(compiler, function, symbol);
    return symbol;
}

kr_function *kr_function_new(kr_compiler *compiler, const char *name, const kr_type *result,
                             kr_place place)
{
    kr_function *function = KR_NEW(compiler, kr_function);
    *function = (kr_function){
        .name = name, .result = result, .place = place, .is_defined = true, .is_generated = true};
    return function;
}
