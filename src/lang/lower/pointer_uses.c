/* Copying expressions, with what pointers lead to in the place of the pointers. */
#include "lang/lower/pointers.h"

/* A copy that may be a KR_EXPR_PACKED, or a swizzle of one: it is not yet read or written. */
static kr_expr *copy_place(kr_copy *copy, const kr_expr *expr);

static bool is_packed(const kr_expr *place)
{
    return place->kind == KR_EXPR_PACKED ||
           (place->kind == KR_EXPR_SWIZZLE && place->operands[0]->kind == KR_EXPR_PACKED);
}

static kr_expr *load(kr_copy *copy, kr_expr *place)
{
    if (place->kind == KR_EXPR_SWIZZLE && is_packed(place) && !kr_is_vector(place->type)) {
        place = kr_packed_part(copy->compiler, place->operands[0], place->lanes[0]);
    }
    if (place->kind == KR_EXPR_SWIZZLE) {
        place->operands[0] = load(copy, place->operands[0]);
    }
    if (place->kind != KR_EXPR_PACKED) {
        return place;
    }
    return copy->pass->must_restart ? kr_expr_zero(copy->compiler, place->type, place->place)
                                    : kr_load_packed(copy->pass->lowering, place);
}

/* Turns what is packed in a freshly made expression into loads and stores. */
static kr_expr *settle(kr_copy *copy, kr_expr *expr, bool is_discarded)
{
    kr_lowering *lowering = copy->pass->lowering;
    if (is_packed(expr)) {
        return load(copy, expr);
    }
    bool is_update = expr->kind == KR_EXPR_ASSIGN || expr->kind == KR_EXPR_STEP;
    if (!is_update || !is_packed(expr->operands[0])) {
        bool is_comma = kr_is_operator(expr, ",");
        for (size_t i = 0; i < expr->count; i++) {
            expr->operands[i] =
                settle(copy, expr->operands[i], is_comma && (i == 0 || is_discarded));
        }
        return expr;
    }
    kr_expr *target = expr->operands[0];
    if (expr->op) {
        return settle(copy, kr_expand_update(lowering, expr, is_discarded), is_discarded);
    }
    if (target->kind == KR_EXPR_SWIZZLE && kr_is_vector(target->type)) {
        return settle(copy, kr_store_by_components(lowering, expr, is_discarded), is_discarded);
    }
    if (target->kind == KR_EXPR_SWIZZLE) {
        target = kr_packed_part(copy->compiler, target->operands[0], target->lanes[0]);
    }
    return kr_store_packed(lowering, target, settle(copy, expr->operands[1], false));
}

kr_expr *kr_copy_initialisation(kr_copy *copy, kr_expr *target, kr_expr *value)
{
    kr_compiler *compiler = copy->compiler;
    if (target->kind != KR_EXPR_PACKED) {
        return kr_expr_pair(compiler, KR_EXPR_ASSIGN, target->type, NULL, target, value);
    }
    if (value->kind != KR_EXPR_LIST || !kr_holds_union(value->type)) {
        return kr_store_packed(copy->pass->lowering, target, value);
    }
    kr_expr *steps = NULL;
    for (size_t i = 0; i < kr_part_count(value->type); i++) {
        kr_expr *part = kr_packed_part(compiler, target, i);
        kr_expr *given =
            i < value->count ? value->operands[i] : kr_expr_zero(compiler, part->type, part->place);
        steps = kr_after(compiler, steps, kr_copy_initialisation(copy, part, given));
    }
    return steps;
}

/* GLSL will not compile one that is out of range, even where it is never reached. */
static void check_subscript(kr_compiler *compiler, const kr_expr *element)
{
    int64_t index;
    if (kr_fold_integer(compiler, element->operands[1], &index) &&
        (index < 0 || index >= element->operands[0]->type->length)) {
        kr_refuse(compiler, element->place, "a constant subscript outside its array");
    }
}

static kr_expr *copy_index(kr_copy *copy, const kr_expr *expr)
{
    kr_pointer pointer = {0};
    if (expr->operands[0]->type->kind == KR_POINTER) {
        pointer = kr_pointer_of(copy, expr->operands[0]);
    } else {
        kr_expr *array = copy_place(copy, expr->operands[0]);
        if (array->kind != KR_EXPR_PACKED) {
            check_subscript(copy->compiler, expr);
            return kr_index(copy->compiler, array, kr_copy_value(copy, expr->operands[1], false));
        }
        pointer = (kr_pointer){.root = array->symbol, .offset = array->operands[0]};
        if (copy->pass->must_restart) {
            kr_copy_value(copy, expr->operands[1], false);
            return kr_follow(copy, pointer, expr->type, expr->place);
        }
    }
    kr_expr *index = kr_copy_value(copy, expr->operands[1], false);
    return kr_follow(copy, kr_advance(copy, pointer, "+", index, expr->type), expr->type,
                     expr->place);
}

static kr_expr *copy_selection(kr_copy *copy, const kr_expr *expr)
{
    kr_expr *whole = copy_place(copy, expr->operands[0]);
    if (whole->kind == KR_EXPR_PACKED && expr->kind == KR_EXPR_MEMBER) {
        return kr_packed_part(copy->compiler, whole,
                              (size_t)(expr->member - whole->type->record->members));
    }
    return kr_expr_like(copy->compiler, expr, &whole);
}

static kr_expr *copy_place(kr_copy *copy, const kr_expr *expr)
{
    kr_compiler *compiler = copy->compiler;
    kr_expr *place;
    kr_descend(compiler, expr->place);
    if (expr->kind == KR_EXPR_SYMBOL) {
        kr_symbol *symbol = expr->symbol;
        symbol = symbol->is_static ? symbol : copy->slots[symbol->index].symbol;
        place = symbol->is_packed
                    ? kr_follow(copy, (kr_pointer){.root = symbol}, expr->type, expr->place)
                    : kr_expr_symbol(compiler, symbol, expr->place);
    } else if (expr->kind == KR_EXPR_INDEX) {
        place = copy_index(copy, expr);
    } else if (expr->kind == KR_EXPR_DEREFERENCE) {
        place = kr_follow(copy, kr_pointer_of(copy, expr->operands[0]), expr->type, expr->place);
    } else if (expr->kind == KR_EXPR_MEMBER || expr->kind == KR_EXPR_SWIZZLE) {
        place = copy_selection(copy, expr);
    } else {
        place = kr_copy_value(copy, expr, false);
    }
    if ((expr->type->qualifiers & KR_VOLATILE) && (expr->type->qualifiers & KR_LOCAL)) {
        kr_note(compiler, "volatile is dropped from __local memory: GLSL cannot say it");
    }
    kr_ascend(compiler);
    return place;
}

static kr_expr *copy_update(kr_copy *copy, const kr_expr *expr, bool is_discarded)
{
    kr_expr *operands[2] = {copy_place(copy, expr->operands[0])};
    if (expr->count > 1) {
        operands[1] = kr_copy_value(copy, expr->operands[1], false);
    }
    kr_expr *update = kr_expr_like(copy->compiler, expr, operands);
    return is_packed(operands[0]) && !copy->pass->must_restart ? settle(copy, update, is_discarded)
                                                               : update;
}

static kr_expr *copy_atomic(kr_copy *copy, const kr_expr *expr)
{
    kr_compiler *compiler = copy->compiler;
    kr_expr *operands[3] = {copy_place(copy, expr->operands[0])};
    bool on_word = operands[0]->kind == KR_EXPR_PACKED && !copy->pass->must_restart;
    if (on_word && kr_is_signed(expr->type) &&
        kr_is_among(expr->builtin->name, "atomic_min atomic_max")) {
        kr_refuse(compiler, expr->place, "a signed %s on reinterpreted memory",
                  expr->builtin->name);
    }
    operands[0] = on_word ? kr_packed_word(compiler, operands[0]) : operands[0];
    for (size_t i = 1; i < expr->count; i++) {
        operands[i] =
            kr_convert(compiler, kr_copy_value(copy, expr->operands[i], false), operands[0]->type);
    }
    kr_expr *call = kr_expr_like(compiler, expr, operands);
    call->type = kr_scalar_type(operands[0]->type->kind);
    return kr_convert(compiler, call, expr->type);
}

/* A comparison or a difference of two pointers. */
static kr_expr *copy_relation(kr_copy *copy, const char *op, const kr_expr *left,
                              const kr_expr *right)
{
    kr_compiler *compiler = copy->compiler;
    if (kr_is_null(left) || kr_is_null(right)) {
        return kr_binary(compiler, op, kr_offset_alone(copy, left), kr_offset_alone(copy, right));
    }
    kr_pointer a = kr_pointer_of(copy, left);
    kr_pointer b = kr_pointer_of(copy, right);
    if (!a.root || a.root != b.root) {
        kr_refuse(compiler, left->place, "comparing pointers into different variables");
    }
    kr_merge_target(copy, &a, b, left->place);
    kr_expr *result = kr_binary(compiler, op, kr_offset_of(copy, a, left->place),
                                kr_offset_of(copy, b, right->place));
    return op[0] == '-' && a.root->is_packed
               ? kr_binary_with(compiler, "/", result, kr_size_of(left->type->element))
               : result;
}

static kr_expr *copy_operation(kr_copy *copy, const kr_expr *expr, bool is_discarded)
{
    kr_compiler *compiler = copy->compiler;
    bool is_comma = kr_is_operator(expr, ",");
    if (expr->count > 0 && expr->operands[0]->type->kind == KR_POINTER && !is_comma) {
        const kr_expr *first = expr->operands[0];
        if (expr->kind == KR_EXPR_BINARY) {
            return copy_relation(copy, expr->op, first, expr->operands[1]);
        }
        if (expr->type->kind == KR_BOOL) {
            return copy_relation(copy, "!=", first,
                                 kr_expr_zero(compiler, first->type, expr->place));
        }
    }
    kr_expr **operands = kr_expr_array(compiler, expr->count);
    for (size_t i = 0; i < expr->count; i++) {
        operands[i] = kr_copy_value(copy, expr->operands[i], is_comma && (i == 0 || is_discarded));
    }
    return kr_expr_like(compiler, expr, operands);
}

kr_expr *kr_copy_value(kr_copy *copy, const kr_expr *expr, bool is_discarded)
{
    if (expr->type->kind == KR_POINTER) {
        return kr_offset_alone(copy, expr);
    }
    if (expr->kind == KR_EXPR_SYMBOL || expr->kind == KR_EXPR_INDEX ||
        expr->kind == KR_EXPR_DEREFERENCE || expr->kind == KR_EXPR_MEMBER ||
        expr->kind == KR_EXPR_SWIZZLE) {
        return load(copy, copy_place(copy, expr));
    }
    kr_expr *value;
    kr_descend(copy->compiler, expr->place);
    if (expr->kind == KR_EXPR_ASSIGN || expr->kind == KR_EXPR_STEP) {
        value = copy_update(copy, expr, is_discarded);
    } else if (expr->kind == KR_EXPR_CALL) {
        value = kr_copy_call(copy, expr, &(kr_pointer){0});
    } else if (expr->stores_operand) {
        value = copy_atomic(copy, expr);
    } else {
        value = copy_operation(copy, expr, is_discarded);
    }
    kr_ascend(copy->compiler);
    return value;
}
