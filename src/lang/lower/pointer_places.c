/* Copying lvalues, with what pointers lead to in the place of the pointers. */
#include "lang/lower/pointers.h"

enum {
    DEEPEST_REPEATED = 4 /* operand, that each choice of a place spells out */
};

kr_symbol *kr_symbol_of(kr_copy *copy, kr_symbol *original)
{
    return original->is_static ? kr_shared_copy(copy, original)
                               : copy->slots[original->index].symbol;
}

static kr_expr *repeatable(kr_copy *copy, kr_expr *value)
{
    return value->depth > DEEPEST_REPEATED ? kr_keep(copy->pass->lowering, value, &copy->steps)
                                           : value;
}

static kr_expr *choice_of(kr_copy *copy, kr_expr *condition, kr_expr *first, kr_expr *second)
{
    return kr_expr_new(copy->compiler, KR_EXPR_CONDITIONAL, first->type, condition->place,
                       (kr_expr *[]){condition, first, second}, 3);
}

kr_expr *kr_at_each_choice(kr_copy *copy, kr_action *action, const kr_expr *model,
                           kr_expr *const *operands, bool is_discarded)
{
    kr_compiler *compiler = copy->compiler;
    kr_expr *expr = kr_expr_like(compiler, model, operands);
    const kr_expr *place = operands[0];
    if (place->kind != KR_EXPR_CONDITIONAL) {
        return action(copy, expr, is_discarded);
    }
    for (size_t k = 1; k < expr->count; k++) {
        expr->operands[k] = repeatable(copy, expr->operands[k]);
    }
    kr_expr *results[2];
    for (size_t i = 0; i < 2; i++) {
        kr_expr **own = kr_expr_array(compiler, expr->count);
        own[0] = place->operands[i + 1];
        for (size_t k = 1; k < expr->count; k++) {
            own[k] = kr_expr_copy(compiler, expr->operands[k]);
        }
        kr_descend(compiler, place->place);
        results[i] = kr_at_each_choice(copy, action, model, own, is_discarded);
        kr_ascend(compiler);
    }
    return choice_of(copy, place->operands[0], results[0], results[1]);
}

static size_t count_subscripts(const kr_path *path)
{
    size_t count = 0;
    for (; path; path = path->parent) {
        count += path->is_subscript;
    }
    return count;
}

static kr_expr *walk(kr_copy *copy, kr_symbol *root, const kr_path *path, kr_expr *offset)
{
    kr_compiler *compiler = copy->compiler;
    if (!path) {
        return kr_expr_symbol(compiler, root, offset->place);
    }
    if (!path->is_subscript) {
        kr_expr *whole = walk(copy, root, path->parent, offset);
        return path->member ? kr_select_member(compiler, whole, path->member)
                            : kr_swizzle(compiler, whole, &(uint8_t){(uint8_t)path->number}, 1);
    }
    kr_expr *outer = offset;
    if (count_subscripts(path->parent) > 0) {
        offset = kr_convert(compiler, offset, kr_scalar_type(KR_UINT));
        outer = kr_binary_with(compiler, "/", kr_expr_copy(compiler, offset), path->number);
        offset = kr_binary_with(compiler, "%", offset, path->number);
    }
    return kr_index(compiler, walk(copy, root, path->parent, outer), offset);
}

kr_expr *kr_place_of(kr_copy *copy, kr_symbol *root, const kr_type *type, kr_place place)
{
    kr_compiler *compiler = copy->compiler;
    return kr_is_words(root) ? kr_packed_at(compiler, root, type,
                                            kr_expr_zero(compiler, kr_scalar_type(KR_UINT), place))
                             : kr_expr_symbol(compiler, root, place);
}

/* The last offset that lies in the variable, or UINT32_MAX where that is not known. */
static uint32_t last_offset(const kr_aim *aim, const kr_type *type)
{
    if (aim->root->is_interface || aim->root->size_macro) {
        return UINT32_MAX;
    }
    if (kr_is_words(aim->root)) {
        return kr_size_of(aim->root->type) - kr_size_of(type);
    }
    uint32_t count = 1;
    for (const kr_path *path = aim->path; path; path = path->parent) {
        count *= path->is_subscript ? path->number : 1;
    }
    return count - 1;
}

/* An offset that suits a larger choice must not be seen to leave a smaller: see subscripts.c. */
static kr_expr *offset_for(kr_copy *copy, const kr_aim *aim, const kr_pointer *pointer,
                           const kr_type *type)
{
    kr_compiler *compiler = copy->compiler;
    kr_expr *offset = pointer->tag ? kr_expr_copy(compiler, pointer->offset) : pointer->offset;
    uint32_t last = last_offset(aim, type);
    for (const kr_aim *other = pointer->aims; other; other = other->next) {
        if (last_offset(other, type) > last) {
            return kr_at_most(
                compiler, offset,
                kr_expr_integer(compiler, kr_scalar_type(KR_UINT), last, offset->place));
        }
    }
    return offset;
}

static kr_expr *follow_aims(kr_copy *copy, const kr_aim *aims, const kr_pointer *pointer,
                            const kr_type *type)
{
    kr_compiler *compiler = copy->compiler;
    kr_expr *offset = offset_for(copy, aims, pointer, type);
    kr_expr *place = kr_is_words(aims->root) ? kr_packed_at(compiler, aims->root, type, offset)
                                             : walk(copy, aims->root, aims->path, offset);
    if (!aims->next) {
        return place;
    }
    kr_expr *is_this = kr_binary(compiler, "==", kr_expr_copy(compiler, pointer->tag),
                                 kr_tag_of(copy, aims->root, offset->place));
    return choice_of(copy, is_this, place, follow_aims(copy, aims->next, pointer, type));
}

/* Only code that never runs follows a pointer that is always null, so any variable will serve. */
static kr_expr *nowhere(kr_copy *copy, const kr_type *type, kr_place place)
{
    kr_compiler *compiler = copy->compiler;
    kr_symbol *symbol = kr_symbol_new(compiler, "nowhere", kr_unqualified(compiler, type), place);
    symbol->is_temporary = true;
    kr_add_variable(compiler, copy->function, symbol);
    return kr_expr_symbol(compiler, symbol, place);
}

/* One dimension saves dividing an offset into a row and a column. */
static bool is_better_flat(const kr_aim *aim)
{
    const kr_type *element = kr_innermost(aim->root->type);
    return count_subscripts(aim->path) > 1 && element->kind >= KR_INT && kr_is_number(element) &&
           !aim->root->value;
}

static kr_expr *follow(kr_copy *copy, kr_pointer pointer, const kr_type *type, kr_place place)
{
    if (!pointer.aims) {
        return nowhere(copy, type, place);
    }
    pointer.offset = pointer.offset ? pointer.offset : kr_offset_of(copy, pointer, place);
    if (is_better_flat(pointer.aims) && pointer.offset->kind != KR_EXPR_INTEGER) {
        kr_pack(copy, pointer.aims);
    }
    /* Effects must happen exactly once. */
    bool stands_once = !pointer.tag && (kr_is_words(pointer.aims->root) ||
                                        count_subscripts(pointer.aims->path) == 1);
    if (!stands_once && pointer.offset->has_effects) {
        pointer.offset = kr_keep(copy->pass->lowering, pointer.offset, &copy->steps);
    }
    pointer.offset = pointer.tag ? repeatable(copy, pointer.offset) : pointer.offset;
    return follow_aims(copy, pointer.aims, &pointer, type);
}

/* A part of a value that is held as bits is read from a packed variable. */
static kr_expr *spilled(kr_copy *copy, const kr_expr *original, kr_expr *value)
{
    kr_expr *place = kr_spill_place(copy, original);
    copy->steps = kr_after(copy->compiler, copy->steps, kr_store(copy, place, value));
    return kr_spill_place(copy, original);
}

kr_expr *kr_spill_place(kr_copy *copy, const kr_expr *original)
{
    kr_facts *facts = kr_facts_of(copy->pass, original);
    if (!facts->memory) {
        facts->memory =
            kr_symbol_new(copy->compiler, "value", kr_unqualified(copy->compiler, original->type),
                          original->place);
    }
    return kr_place_of(copy, kr_shared_copy(copy, facts->memory), original->type, original->place);
}

static kr_expr *select_part(kr_copy *copy, kr_expr *part, bool is_discarded)
{
    (void)is_discarded;
    kr_expr *whole = part->operands[0];
    if (whole->kind != KR_EXPR_PACKED || part->kind == KR_EXPR_SWIZZLE) {
        return part;
    }
    if (part->kind == KR_EXPR_MEMBER) {
        return kr_packed_part(copy->compiler, whole,
                              (size_t)(part->member - whole->type->record->members));
    }
    kr_pointer array = {.aims = &(kr_aim){.root = whole->symbol}, .offset = whole->operands[0]};
    return kr_packed_at(copy->compiler, whole->symbol, part->type,
                        kr_advance(copy, array, "+", part->operands[1], part->type).offset);
}

static bool is_packed_everywhere(const kr_expr *place)
{
    return place->kind == KR_EXPR_CONDITIONAL ? is_packed_everywhere(place->operands[1])
                                              : place->kind == KR_EXPR_PACKED;
}

static kr_expr *copy_selection(kr_copy *copy, const kr_expr *expr)
{
    const kr_expr *base = expr->operands[0];
    kr_expr *operands[2] = {kr_copy_place(copy, base)};
    if (kr_is_held_as_bits(base->type) && !is_packed_everywhere(operands[0])) {
        operands[0] = spilled(copy, base, operands[0]);
    }
    if (expr->kind == KR_EXPR_INDEX) {
        operands[1] = kr_copy_value(copy, expr->operands[1], false);
    }
    return kr_at_each_choice(copy, select_part, expr, operands, false);
}

static void note_volatile(kr_copy *copy, const kr_expr *place)
{
    if (place->kind == KR_EXPR_CONDITIONAL) {
        note_volatile(copy, place->operands[1]);
        note_volatile(copy, place->operands[2]);
        return;
    }
    kr_symbol *root = kr_root_of_place(place);
    if (root && root->is_interface) {
        root->type = kr_qualified(copy->compiler, root->type, KR_VOLATILE);
    }
    copy->touches_volatile |= root && (root->type->qualifiers & KR_LOCAL);
}

kr_symbol *kr_root_of_place(const kr_expr *place)
{
    place = place->kind == KR_EXPR_SWIZZLE ? place->operands[0] : place;
    return place->kind == KR_EXPR_PACKED ? place->symbol : kr_root_of(place);
}

kr_expr *kr_copy_place(kr_copy *copy, const kr_expr *expr)
{
    kr_compiler *compiler = copy->compiler;
    kr_expr *place;
    kr_descend(compiler, expr->place);
    if (expr->kind == KR_EXPR_SYMBOL) {
        place = kr_place_of(copy, kr_symbol_of(copy, expr->symbol), expr->type, expr->place);
    } else if (expr->kind == KR_EXPR_DEREFERENCE ||
               (expr->kind == KR_EXPR_INDEX && expr->operands[0]->type->kind == KR_POINTER)) {
        place = follow(copy, kr_address_of(copy, expr), expr->type, expr->place);
    } else if (kr_is_place(expr)) {
        place = copy_selection(copy, expr);
    } else {
        place = kr_copy_value(copy, expr, false);
    }
    if (expr->type->qualifiers & KR_VOLATILE) {
        note_volatile(copy, place);
    }
    kr_ascend(compiler);
    return place;
}

bool kr_is_place(const kr_expr *expr)
{
    return expr->kind == KR_EXPR_SYMBOL || expr->kind == KR_EXPR_INDEX ||
           expr->kind == KR_EXPR_DEREFERENCE || expr->kind == KR_EXPR_MEMBER ||
           expr->kind == KR_EXPR_SWIZZLE;
}
