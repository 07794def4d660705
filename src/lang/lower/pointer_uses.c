/* Copying expressions: reading and writing places, and all that is neither. */
#include "lang/lower/operations.h"
#include "lang/lower/pointers.h"

kr_expr *kr_open_steps(kr_copy *copy)
{
    kr_expr *outer = copy->steps;
    copy->steps = NULL;
    return outer;
}

kr_expr *kr_close_steps(kr_copy *copy, kr_expr *outer, kr_expr *value)
{
    value = kr_after(copy->compiler, copy->steps, value);
    copy->steps = outer;
    return value;
}

static bool is_packed(const kr_expr *place)
{
    return place->kind == KR_EXPR_PACKED ||
           (place->kind == KR_EXPR_SWIZZLE && place->operands[0]->kind == KR_EXPR_PACKED);
}

/* A plain lvalue where the place can be one. Otherwise it is packed, and its use has been noted. */
static kr_expr *resolved(kr_copy *copy, kr_expr *place, const kr_builtin *atomic)
{
    kr_compiler *compiler = copy->compiler;
    if (place->kind == KR_EXPR_SWIZZLE && is_packed(place) && !kr_is_vector(place->type)) {
        place = kr_packed_part(compiler, place->operands[0], place->lanes[0]);
    }
    if (place->kind == KR_EXPR_PACKED && place->type->kind == KR_POINTER) {
        kr_refuse(compiler, place->place, "a pointer that is kept in '%s'", place->symbol->name);
    }
    if (place->type->kind == KR_POINTER) {
        place->type = kr_vector_type(KR_INT, 2);
    }
    if (place->kind != KR_EXPR_PACKED) {
        return place;
    }
    kr_note_usage(copy, place->symbol, place->type, atomic);
    bool is_plain =
        !copy->pass->must_restart && kr_same_type(place->type, place->symbol->type->element);
    return is_plain ? kr_packed_word(compiler, place) : place;
}

kr_expr *kr_load(kr_copy *copy, kr_expr *place)
{
    if (place->kind == KR_EXPR_CONDITIONAL) {
        place->operands[1] = kr_load(copy, place->operands[1]);
        place->operands[2] = kr_load(copy, place->operands[2]);
        place->type = place->operands[1]->type;
        return place;
    }
    place = resolved(copy, place, NULL);
    if (place->kind == KR_EXPR_SWIZZLE) {
        place->operands[0] = kr_load(copy, place->operands[0]);
    }
    if (place->kind != KR_EXPR_PACKED) {
        return place;
    }
    if (copy->pass->must_restart) {
        return kr_expr_native(copy->compiler, "", place->type, place->place, NULL, 0);
    }
    kr_symbol *view = kr_view_of(copy, place->symbol, place->type);
    if (view) {
        place->symbol = view;
        return kr_packed_word(copy->compiler, place);
    }
    return kr_load_packed(copy->pass->lowering, place);
}

void kr_mark_written(kr_copy *copy, const kr_expr *place)
{
    kr_symbol *root = kr_root_of_place(place);
    if (root) {
        root->is_written = true;
    }
    if (root && kr_is_words(root)) {
        kr_note_store(copy, root);
    }
}

/* Turns what is packed in a freshly made expression into loads and stores. */
static kr_expr *settle(kr_copy *copy, kr_expr *expr, bool is_discarded);

static kr_expr *update_place(kr_copy *copy, kr_expr *update, bool is_discarded)
{
    kr_lowering *lowering = copy->pass->lowering;
    kr_expr *target = resolved(copy, update->operands[0], NULL);
    update->operands[0] = target;
    kr_mark_written(copy, target);
    if (!is_packed(target)) {
        return update;
    }
    if (update->op) {
        return settle(copy, kr_expand_update(lowering, update, is_discarded), is_discarded);
    }
    if (target->kind == KR_EXPR_SWIZZLE) {
        return settle(copy, kr_store_by_components(lowering, update, is_discarded), is_discarded);
    }
    return copy->pass->must_restart ? update
                                    : kr_store_packed(lowering, target, update->operands[1]);
}

static kr_expr *settle(kr_copy *copy, kr_expr *expr, bool is_discarded)
{
    if (is_packed(expr)) {
        return kr_load(copy, expr);
    }
    bool is_update = kr_is_update(expr);
    is_update = is_update && is_packed(expr->operands[0]);
    bool is_comma = kr_is_operator(expr, ",");
    for (size_t i = is_update; i < expr->count; i++) {
        expr->operands[i] = settle(copy, expr->operands[i], is_comma && (i == 0 || is_discarded));
    }
    return is_update ? update_place(copy, expr, is_discarded) : expr;
}

kr_expr *kr_store(kr_copy *copy, kr_expr *place, kr_expr *value)
{
    const kr_expr *model =
        kr_expr_pair(copy->compiler, KR_EXPR_ASSIGN, value->type, NULL, place, value);
    return kr_at_each_choice(copy, update_place, model, model->operands, false);
}

/* A value, or a pointer as memory holds it. */
static kr_expr *copy_part(kr_copy *copy, const kr_expr *part)
{
    if (part->type->kind != KR_POINTER) {
        return kr_copy_value(copy, part, false);
    }
    kr_expr *outer = kr_open_steps(copy);
    kr_slot memory = {.cell = kr_cell_of(copy, NULL, part->type)};
    kr_expr *held = kr_hold_pointer(copy, &memory, NULL, kr_pointer_of(copy, part), part->place);
    return kr_close_steps(copy, outer, held);
}

kr_expr *kr_initialise(kr_copy *copy, kr_expr *place, const kr_expr *original_value)
{
    kr_compiler *compiler = copy->compiler;
    const kr_type *type = original_value->type;
    if (original_value->kind != KR_EXPR_LIST || !kr_holds_union(type)) {
        return kr_store(copy, place, copy_part(copy, original_value));
    }
    kr_expr *steps = NULL;
    if (type->record) {
        kr_expr *bits = kr_expr_zero(compiler, kr_bits_type(compiler, type->record), place->place);
        steps = kr_store(copy, kr_expr_copy(compiler, place),
                         kr_expr_wrap(compiler, KR_EXPR_LIST, type, bits));
    }
    for (size_t i = 0; i < (type->record ? original_value->count : type->length); i++) {
        kr_expr *part = kr_packed_part(compiler, place, i);
        const kr_expr *given = i < original_value->count
                                   ? original_value->operands[i]
                                   : kr_expr_zero(compiler, part->type, part->place);
        steps = kr_after(compiler, steps, kr_initialise(copy, part, given));
    }
    return steps;
}

static kr_expr *copy_list(kr_copy *copy, const kr_expr *list)
{
    if (kr_holds_union(list->type)) {
        kr_expr *steps = kr_initialise(copy, kr_spill_place(copy, list), list);
        return kr_after(copy->compiler, steps, kr_load(copy, kr_spill_place(copy, list)));
    }
    kr_expr **parts = kr_expr_array(copy->compiler, list->count);
    for (size_t i = 0; i < list->count; i++) {
        parts[i] = copy_part(copy, list->operands[i]);
    }
    return kr_expr_like(copy->compiler, list, parts);
}

bool kr_minds_type(const kr_builtin *atomic, const kr_type *type)
{
    return kr_is_real(type) || strstr(atomic->name, "min") || strstr(atomic->name, "max");
}

static kr_expr *update_atomically(kr_copy *copy, kr_expr *call, bool is_discarded)
{
    kr_compiler *compiler = copy->compiler;
    const kr_type *type = call->operands[0]->type;
    kr_expr *target = resolved(copy, call->operands[0], call->builtin);
    const kr_symbol *root = kr_root_of_place(target);
    kr_mark_written(copy, target);
    if (copy->pass->must_restart || (root && root->is_temporary)) {
        return kr_expr_zero(compiler, call->type, call->place);
    }
    if (!root || !(root->is_interface || (root->type->qualifiers & KR_LOCAL))) {
        kr_refuse(compiler, call->place, "an atomic operation on private memory");
    }
    call->operands[0] = target;
    if (target->kind != KR_EXPR_PACKED) {
        return call;
    }
    const kr_type *word = kr_scalar_type(root->type->element->kind);
    if (kr_size_of(word) != kr_size_of(type)) {
        kr_refuse(compiler, call->place, "%s of a %s in '%s', which is also used as other types,",
                  call->builtin->name, kr_type_name(compiler, type), root->name);
    }
    call->operands[0] = kr_packed_word(compiler, target);
    for (size_t i = 1; i < call->count; i++) {
        call->operands[i] = kr_convert(compiler, call->operands[i], word);
    }
    type = call->type;
    call->type = word;
    return is_discarded ? call : kr_convert(compiler, call, type);
}

/* Whether an atomic's target is declared as a type that the operation would be wrong for. */
static bool has_wrong_type(kr_copy *copy, kr_expr *place, const kr_builtin *atomic)
{
    if (place->kind == KR_EXPR_CONDITIONAL) {
        bool is_first_wrong = has_wrong_type(copy, place->operands[1], atomic);
        return has_wrong_type(copy, place->operands[2], atomic) || is_first_wrong;
    }
    return resolved(copy, place, atomic)->kind == KR_EXPR_PACKED &&
           kr_minds_type(atomic, place->type);
}

static kr_expr *copy_update(kr_copy *copy, const kr_expr *expr, bool is_discarded)
{
    kr_expr **operands = kr_expr_array(copy->compiler, expr->count);
    operands[0] = kr_copy_place(copy, expr->operands[0]);
    if (expr->stores_operand && has_wrong_type(copy, operands[0], expr->builtin) &&
        !copy->pass->must_restart) {
        copy->steps = NULL;
        return kr_copy_value(copy, kr_atomic_on_words(copy->pass->lowering, expr), is_discarded);
    }
    for (size_t i = 1; i < expr->count; i++) {
        operands[i] = kr_copy_value(copy, expr->operands[i], false);
    }
    return kr_at_each_choice(copy, expr->stores_operand ? update_atomically : update_place, expr,
                             operands, is_discarded);
}

static kr_expr *copy_operation(kr_copy *copy, const kr_expr *expr, bool is_discarded)
{
    kr_compiler *compiler = copy->compiler;
    bool is_comma = kr_is_operator(expr, ",");
    const kr_expr *first = expr->count > 0 ? expr->operands[0] : expr;
    if (first->type->kind == KR_POINTER && expr->kind == KR_EXPR_BINARY && !is_comma) {
        kr_expr *result = kr_compare_pointers(copy, expr->op, first, expr->operands[1]);
        result = kr_convert(compiler, result, expr->type);
        return kr_lower_operation(copy->pass->lowering, result, is_discarded);
    }
    if (first->type->kind == KR_POINTER && expr->kind == KR_EXPR_CONVERT &&
        expr->type->kind != KR_VOID) {
        if (expr->type->kind != KR_BOOL) {
            kr_refuse(compiler, expr->place, "a cast between a pointer and an integer");
        }
        return kr_compare_pointers(copy, "!=", first,
                                   kr_expr_zero(compiler, first->type, expr->place));
    }
    kr_expr **operands = kr_expr_array(compiler, expr->count);
    for (size_t i = 0; i < expr->count; i++) {
        operands[i] = is_comma ? kr_copy_fenced(copy, expr->operands[i], i == 0 || is_discarded)
                               : kr_copy_value(copy, expr->operands[i], false);
    }
    return kr_expr_like(compiler, expr, operands);
}

kr_expr *kr_copy_value(kr_copy *copy, const kr_expr *expr, bool is_discarded)
{
    kr_arena_look_ahead(expr);
    kr_expr *outer = kr_open_steps(copy);
    kr_expr *value;
    if (expr->type->kind == KR_POINTER) {
        value = kr_pointer_effects(copy, expr);
    } else if (kr_is_place(expr)) {
        value = kr_load(copy, kr_copy_place(copy, expr));
    } else {
        kr_descend(copy->compiler, expr->place);
        if (kr_is_update(expr) || expr->stores_operand) {
            value = copy_update(copy, expr, is_discarded);
        } else if (expr->kind == KR_EXPR_CALL) {
            value = kr_copy_call(copy, expr, NULL);
        } else {
            value = expr->kind == KR_EXPR_LIST ? copy_list(copy, expr)
                                               : copy_operation(copy, expr, is_discarded);
        }
        kr_ascend(copy->compiler);
    }
    if (is_discarded && copy->steps && kr_is_simple(value)) {
        value = kr_open_steps(copy);
    }
    return kr_close_steps(copy, outer, value);
}

/* GLSL has no volatile shared memory, but no driver moves an access across a fence. */
kr_expr *kr_fenced(kr_copy *copy, kr_expr *value)
{
    kr_compiler *compiler = copy->compiler;
    if (!copy->touches_volatile) {
        return value;
    }
    copy->touches_volatile = false;
    kr_note(compiler, "each use of volatile group memory follows a fence: GLSL has no other way");
    kr_expr *fence = kr_expr_native(compiler, "memoryBarrierShared()", kr_scalar_type(KR_VOID),
                                    value->place, NULL, 0);
    fence->has_effects = true;
    return kr_after(compiler, fence, value);
}

kr_expr *kr_copy_fenced(kr_copy *copy, const kr_expr *expr, bool is_discarded)
{
    bool touched_before = copy->touches_volatile;
    copy->touches_volatile = false;
    kr_expr *value = kr_fenced(copy, kr_copy_value(copy, expr, is_discarded));
    copy->touches_volatile = touched_before;
    return value;
}
