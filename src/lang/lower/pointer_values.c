/* Where an expression of pointer type points. */
#include "lang/lower/pointers.h"

static kr_expr *integer(kr_copy *copy, int64_t value, kr_place place)
{
    return kr_expr_integer(copy->compiler, kr_scalar_type(KR_INT), (uint64_t)value, place);
}

static kr_expr *null_offset(kr_copy *copy, kr_place place)
{
    return integer(copy, INT32_MIN, place);
}

static kr_expr *as_offset(kr_copy *copy, kr_expr *value)
{
    return kr_convert(copy->compiler, value, kr_scalar_type(KR_INT));
}

kr_expr *kr_offset_of(kr_copy *copy, kr_pointer pointer, kr_place place)
{
    return pointer.offset ? as_offset(copy, pointer.offset) : integer(copy, 0, place);
}

kr_expr *kr_tag_of(kr_copy *copy, kr_symbol *root, kr_place place)
{
    kr_facts *facts = kr_facts_of(copy->pass, kr_origin_of(root));
    facts->tag = facts->tag ? facts->tag : ++copy->pass->tag_count;
    return integer(copy, facts->tag, place);
}

static kr_expr *tag_of(kr_copy *copy, kr_pointer pointer, kr_place place)
{
    if (pointer.tag) {
        return pointer.tag;
    }
    return pointer.aims ? kr_tag_of(copy, pointer.aims->root, place) : integer(copy, 0, place);
}

static kr_expr *whole_of(kr_copy *copy, kr_pointer pointer, kr_place place)
{
    kr_expr *parts[] = {kr_offset_of(copy, pointer, place), tag_of(copy, pointer, place)};
    return pointer.whole ? pointer.whole
                         : kr_expr_new(copy->compiler, KR_EXPR_LIST, kr_vector_type(KR_INT, 2),
                                       place, parts, 2);
}

static kr_pointer split(kr_copy *copy, const kr_aim *aims, kr_expr *whole)
{
    kr_compiler *compiler = copy->compiler;
    if (!kr_is_simple(whole)) {
        whole = kr_keep(copy->pass->lowering, whole, &copy->steps);
    }
    return (kr_pointer){
        .aims = aims,
        .offset = kr_component(compiler, whole, 0),
        .tag = aims && aims->next ? kr_component(compiler, whole, 1) : NULL,
        .whole = whole,
    };
}

kr_pointer kr_read_tagged(kr_copy *copy, kr_cell *cell, kr_expr *whole)
{
    cell->last_read = copy->pass->round;
    return split(copy, cell->aims, whole);
}

kr_expr *kr_hold_pointer(kr_copy *copy, kr_slot *slot, const void *original, kr_pointer pointer,
                         kr_place place)
{
    if (slot->cell) {
        kr_add_to_cell(copy, slot->cell, pointer.aims);
        return whole_of(copy, pointer, place);
    }
    /* In a loop, an earlier reading may come after this, and it took the pointer for null. */
    const kr_aim *aims = kr_join_aims(copy, slot->aims, pointer.aims);
    if (aims && (aims->next || slot->was_read_unset)) {
        kr_tag(copy, original);
    }
    slot->aims = aims && aims->next ? slot->aims : aims;
    return kr_offset_of(copy, pointer, place);
}

static kr_expr *scaled(kr_copy *copy, kr_expr *count, uint32_t factor)
{
    if (!count || factor == 1) {
        return count;
    }
    kr_expr *product = kr_binary_with(copy->compiler, "*", count, factor);
    return count->kind == KR_EXPR_INTEGER ? kr_fold(copy->compiler, product) : product;
}

static kr_pointer add_to_offset(kr_copy *copy, kr_pointer pointer, const char *op, kr_expr *count)
{
    kr_compiler *compiler = copy->compiler;
    if (pointer.offset) {
        bool is_literal = pointer.offset->kind == KR_EXPR_INTEGER;
        count = is_literal ? count : kr_convert(compiler, count, pointer.offset->type);
        pointer.offset = kr_binary(compiler, op, pointer.offset, count);
    } else {
        pointer.offset = op[0] == '-' ? kr_unary(compiler, "-", count) : count;
    }
    pointer.whole = NULL;
    return pointer;
}

static bool counts_bytes(kr_pointer pointer)
{
    return pointer.aims && kr_is_words(pointer.aims->root);
}

/* How much the offset grows for each element that the pointer moves. */
static uint32_t stride_of(kr_copy *copy, kr_pointer pointer, const kr_type *element)
{
    for (const kr_aim *aim = pointer.aims; aim; aim = aim->next) {
        if (!aim->path || !aim->path->is_subscript) {
            kr_pack(copy, pointer.aims);
        }
    }
    return counts_bytes(pointer) ? kr_size_of(element) : 1;
}

kr_pointer kr_advance(kr_copy *copy, kr_pointer pointer, const char *op, kr_expr *count,
                      const kr_type *element)
{
    if (kr_is_null(count)) {
        return pointer;
    }
    count = kr_is_long(count->type) ? as_offset(copy, count) : count;
    return add_to_offset(copy, pointer, op, scaled(copy, count, stride_of(copy, pointer, element)));
}

static const kr_aim *extended(kr_compiler *compiler, const kr_aim *aims, kr_path step)
{
    if (!aims) {
        return NULL;
    }
    kr_path *path = KR_NEW(compiler, kr_path);
    *path = step;
    path->parent = aims->path;
    path->key = kr_arena_format(&compiler->arena, "%s%c%s%u", aims->path ? aims->path->key : "",
                                step.is_subscript ? '[' : '.', step.member ? step.member->name : "",
                                step.number);
    return kr_aim_at(compiler, aims->root, path, extended(compiler, aims->next, step));
}

static kr_pointer first_element(kr_copy *copy, kr_pointer array, const kr_type *type)
{
    if (array.aims && !counts_bytes(array)) {
        array.aims = extended(copy->compiler, array.aims,
                              (kr_path){.is_subscript = true, .number = type->length});
        array.offset = scaled(copy, array.offset, type->length);
        array.whole = NULL;
    }
    return array;
}

static kr_pointer address_of_part(kr_copy *copy, const kr_expr *part)
{
    kr_pointer pointer = kr_address_of(copy, part->operands[0]);
    kr_path step = part->kind == KR_EXPR_MEMBER ? (kr_path){.member = part->member}
                                                : (kr_path){.number = part->lanes[0]};
    if (!counts_bytes(pointer)) {
        pointer.aims = extended(copy->compiler, pointer.aims, step);
        return pointer;
    }
    uint32_t bytes = step.member ? step.member->offset_bytes : step.number * kr_size_of(part->type);
    return bytes > 0 ? add_to_offset(copy, pointer, "+", integer(copy, bytes, part->place))
                     : pointer;
}

kr_pointer kr_address_of(kr_copy *copy, const kr_expr *lvalue)
{
    kr_descend(copy->compiler, lvalue->place);
    kr_pointer pointer = {0};
    if (lvalue->kind == KR_EXPR_SYMBOL) {
        pointer.aims = kr_aim_at(copy->compiler, kr_symbol_of(copy, lvalue->symbol), NULL, NULL);
    } else if (lvalue->kind == KR_EXPR_MEMBER ||
               (lvalue->kind == KR_EXPR_SWIZZLE && !kr_is_vector(lvalue->type))) {
        pointer = address_of_part(copy, lvalue);
    } else if (lvalue->kind == KR_EXPR_DEREFERENCE) {
        pointer = kr_pointer_of(copy, lvalue->operands[0]);
    } else if (lvalue->kind == KR_EXPR_INDEX) {
        const kr_expr *base = lvalue->operands[0];
        pointer = base->type->kind == KR_ARRAY
                      ? first_element(copy, kr_address_of(copy, base), base->type)
                      : kr_pointer_of(copy, base);
        pointer = kr_advance(copy, pointer, "+", kr_copy_value(copy, lvalue->operands[1], false),
                             lvalue->type);
    } else {
        kr_refuse(copy->compiler, lvalue->place, "a pointer into a temporary value");
    }
    kr_ascend(copy->compiler);
    return pointer;
}

/* For a pointer that is kept in memory, one that is made here and stands for all of its type. */
static kr_slot *slot_of(kr_copy *copy, const kr_expr *lvalue)
{
    if (lvalue->kind == KR_EXPR_SYMBOL && !lvalue->symbol->is_static) {
        return &copy->slots[lvalue->symbol->index];
    }
    kr_slot *slot = KR_NEW(copy->compiler, kr_slot);
    slot->cell = kr_cell_of(copy, NULL, lvalue->type);
    return slot;
}

static kr_pointer variable_pointer(kr_copy *copy, const kr_expr *lvalue)
{
    const kr_slot *slot = slot_of(copy, lvalue);
    if (slot->cell) {
        return kr_read_tagged(copy, slot->cell, kr_load(copy, kr_copy_place(copy, lvalue)));
    }
    return (kr_pointer){
        .aims = slot->aims,
        .offset = slot->symbol ? kr_expr_symbol(copy->compiler, slot->symbol, lvalue->place) : NULL,
    };
}

static kr_pointer assigned_pointer(kr_copy *copy, const kr_expr *expr)
{
    const kr_expr *target = expr->operands[0];
    kr_slot *slot = slot_of(copy, target);
    kr_pointer value = kr_pointer_of(copy, expr->operands[1]);
    kr_expr *held = kr_hold_pointer(copy, slot, target->symbol, value, expr->place);
    if (slot->cell) {
        return (kr_pointer){.aims = value.aims,
                            .whole = kr_store(copy, kr_copy_place(copy, target), held)};
    }
    kr_pointer pointer = variable_pointer(copy, target);
    pointer.offset = kr_assign(copy->compiler, NULL, pointer.offset, held);
    return pointer;
}

static kr_expr *distance_moved(kr_copy *copy, const kr_expr *update, uint32_t stride)
{
    kr_expr *count = update->kind == KR_EXPR_STEP
                         ? integer(copy, 1, update->place)
                         : as_offset(copy, kr_copy_value(copy, update->operands[1], false));
    return scaled(copy, count, stride);
}

static kr_expr *move_offset(kr_copy *copy, kr_expr *update, bool is_discarded)
{
    (void)is_discarded;
    kr_expr *target = kr_load(copy, update->operands[0]);
    kr_mark_written(copy, target);
    update->operands[0] = target;
    return update;
}

static kr_pointer moved_tagged(kr_copy *copy, const kr_expr *expr, kr_cell *cell)
{
    kr_compiler *compiler = copy->compiler;
    const kr_type *pair = kr_vector_type(KR_INT, 2);
    cell->last_read = copy->pass->round;
    uint32_t stride = stride_of(copy, (kr_pointer){.aims = cell->aims}, expr->type->element);
    kr_expr *parts[] = {distance_moved(copy, expr, stride), integer(copy, 0, expr->place)};
    kr_expr *step = kr_expr_new(compiler, KR_EXPR_LIST, pair, expr->place, parts, 2);
    kr_expr *place = kr_copy_place(copy, expr->operands[0]);
    kr_expr *model = kr_expr_pair(compiler, KR_EXPR_ASSIGN, pair, expr->op, place, step);
    model->operation_type = pair;
    kr_expr *whole = kr_at_each_choice(copy, move_offset, model, model->operands, false);
    if (expr->is_postfix) {
        whole = kr_binary(compiler, expr->op[0] == '+' ? "-" : "+", whole,
                          kr_expr_copy(compiler, step));
    }
    return (kr_pointer){.aims = cell->aims, .whole = whole};
}

static kr_pointer moved_pointer(kr_copy *copy, const kr_expr *expr)
{
    kr_compiler *compiler = copy->compiler;
    kr_slot *slot = slot_of(copy, expr->operands[0]);
    if (slot->cell) {
        return moved_tagged(copy, expr, slot->cell);
    }
    slot->was_read_unset |= !slot->aims;
    kr_pointer pointer = variable_pointer(copy, expr->operands[0]);
    uint32_t stride = stride_of(copy, pointer, expr->type->element);
    if (expr->kind == KR_EXPR_STEP && stride == 1) {
        pointer.offset = kr_step(compiler, expr->op, pointer.offset, expr->is_postfix);
        return pointer;
    }
    pointer.offset =
        kr_assign(compiler, expr->op, pointer.offset, distance_moved(copy, expr, stride));
    if (expr->is_postfix) {
        pointer.offset =
            kr_binary_with(compiler, expr->op[0] == '+' ? "-" : "+", pointer.offset, stride);
    }
    return pointer;
}

static kr_pointer chosen_pointer(kr_copy *copy, const kr_expr *expr)
{
    kr_compiler *compiler = copy->compiler;
    kr_expr *condition = kr_copy_value(copy, expr->operands[0], false);
    kr_expr *outer = kr_open_steps(copy);
    kr_pointer branches[2];
    kr_expr *steps[2];
    for (size_t i = 0; i < 2; i++) {
        branches[i] = kr_pointer_of(copy, expr->operands[i + 1]);
        steps[i] = kr_open_steps(copy);
    }
    copy->steps = outer;
    const kr_aim *aims = kr_join_aims(copy, branches[0].aims, branches[1].aims);
    bool is_tagged = aims && aims->next;
    kr_expr *values[2];
    for (size_t i = 0; i < 2; i++) {
        values[i] = kr_after(compiler, steps[i],
                             (is_tagged ? whole_of : kr_offset_of)(copy, branches[i], expr->place));
    }
    kr_expr *choice = kr_conditional(compiler, condition, values[0], values[1]);
    return is_tagged ? (kr_pointer){.aims = aims, .whole = choice}
                     : (kr_pointer){.aims = aims, .offset = choice};
}

/* An array's first element, through any dimensions, needs no reinterpreting. */
static kr_pointer cast_pointer(kr_copy *copy, const kr_expr *cast)
{
    kr_pointer pointer = kr_pointer_of(copy, cast->operands[0]);
    const kr_type *to = cast->type->element;
    const kr_type *from = cast->operands[0]->type->element;
    for (; from->kind == KR_ARRAY && !kr_same_type(from, to); from = from->element) {
        pointer = first_element(copy, pointer, from);
    }
    kr_pack(copy, kr_same_type(from, to) ? NULL : pointer.aims);
    return pointer;
}

/* What comes back may be only a whole. */
static kr_pointer find_pointer(kr_copy *copy, const kr_expr *expr)
{
    kr_pointer pointer = {0};
    const kr_expr *first = expr->count > 0 ? expr->operands[0] : expr;
    switch (expr->kind) {
    case KR_EXPR_INTEGER:
        return (kr_pointer){.offset = null_offset(copy, expr->place)};
    case KR_EXPR_DECAY:
        return first_element(copy, kr_address_of(copy, first), first->type);
    case KR_EXPR_ADDRESS:
        return kr_address_of(copy, first);
    case KR_EXPR_BINARY:
        if (expr->op[0] == ',') {
            kr_expr *step = kr_copy_value(copy, first, true);
            copy->steps = kr_after(copy->compiler, copy->steps, step);
            return kr_pointer_of(copy, expr->operands[1]);
        }
        pointer = kr_pointer_of(copy, first);
        return kr_advance(copy, pointer, expr->op, kr_copy_value(copy, expr->operands[1], false),
                          expr->type->element);
    case KR_EXPR_ASSIGN:
    case KR_EXPR_STEP:
        return expr->op ? moved_pointer(copy, expr) : assigned_pointer(copy, expr);
    case KR_EXPR_CONDITIONAL:
        return chosen_pointer(copy, expr);
    case KR_EXPR_CONVERT:
        return cast_pointer(copy, expr);
    case KR_EXPR_CALL:
        kr_copy_call(copy, expr, &pointer);
        return pointer;
    default:
        pointer = variable_pointer(copy, expr);
        slot_of(copy, expr)->was_read_unset |= !pointer.aims;
        return pointer;
    }
}

kr_pointer kr_pointer_of(kr_copy *copy, const kr_expr *expr)
{
    kr_descend(copy->compiler, expr->place);
    kr_pointer pointer = find_pointer(copy, expr);
    kr_ascend(copy->compiler);
    return pointer.whole && !pointer.offset ? split(copy, pointer.aims, pointer.whole) : pointer;
}

kr_expr *kr_pointer_effects(kr_copy *copy, const kr_expr *expr)
{
    kr_descend(copy->compiler, expr->place);
    kr_pointer pointer = find_pointer(copy, expr);
    kr_ascend(copy->compiler);
    return pointer.whole ? pointer.whole : kr_offset_of(copy, pointer, expr->place);
}

/* Where the aim is no matter. */
static kr_expr *offset_alone(kr_copy *copy, const kr_expr *expr)
{
    bool is_variable = expr->kind == KR_EXPR_SYMBOL;
    return kr_offset_of(copy, (is_variable ? variable_pointer : kr_pointer_of)(copy, expr),
                        expr->place);
}

/* Null pointers are equal whatever their tags. */
static kr_expr *are_equal(kr_copy *copy, kr_pointer a, kr_pointer b, kr_place place)
{
    kr_compiler *compiler = copy->compiler;
    kr_expr *offset = kr_keep(copy->pass->lowering, kr_offset_of(copy, a, place), &copy->steps);
    kr_expr *is_null =
        kr_binary(compiler, "==", kr_expr_copy(compiler, offset), null_offset(copy, place));
    kr_expr *tags_agree = kr_binary(compiler, "==", tag_of(copy, a, place), tag_of(copy, b, place));
    return kr_binary(compiler, "&&",
                     kr_binary(compiler, "==", offset, kr_offset_of(copy, b, place)),
                     kr_binary(compiler, "||", tags_agree, is_null));
}

kr_expr *kr_compare_pointers(kr_copy *copy, const char *op, const kr_expr *left,
                             const kr_expr *right)
{
    kr_compiler *compiler = copy->compiler;
    kr_place place = left->place;
    if (kr_is_null(left) || kr_is_null(right)) {
        return kr_binary(compiler, op, offset_alone(copy, left), offset_alone(copy, right));
    }
    kr_pointer a = kr_pointer_of(copy, left);
    kr_pointer b = kr_pointer_of(copy, right);
    const kr_aim *aims = kr_join_aims(copy, a.aims, b.aims);
    bool is_equality = kr_is_among(op, "== !=");
    /* Two arguments may be given one buffer. */
    if (aims && aims->next && !a.tag && !b.tag &&
        (!is_equality || !(aims->root->is_static || aims->next->root->is_static))) {
        copy->pass->bad_comparison = left;
    }
    if (aims && aims->next && is_equality) {
        kr_expr *equal = are_equal(copy, a, b, place);
        return op[0] == '=' ? equal : kr_unary(compiler, "!", equal);
    }
    kr_expr *result =
        kr_binary(compiler, op, kr_offset_of(copy, a, place), kr_offset_of(copy, b, place));
    return op[0] == '-' && counts_bytes(a)
               ? kr_binary_with(compiler, "/", result, kr_size_of(left->type->element))
               : result;
}
