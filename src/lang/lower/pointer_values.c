/* Where an expression of pointer type points. */
#include "lang/lower/pointers.h"

static const uint64_t null_offset = (uint64_t)INT32_MIN;

static kr_expr *as_offset(kr_copy *copy, kr_expr *value)
{
    return kr_convert(copy->compiler, value, kr_scalar_type(KR_INT));
}

kr_expr *kr_offset_of(kr_copy *copy, kr_pointer pointer, kr_place place)
{
    return pointer.offset ? as_offset(copy, pointer.offset)
                          : kr_expr_zero(copy->compiler, kr_scalar_type(KR_INT), place);
}

/* Asks for the variable to be kept as words. What this round makes is then thrown away. */
static void pack(kr_copy *copy, kr_symbol *root, kr_place place)
{
    if (!root || root->is_packed) {
        return;
    }
    if (!root->origin) {
        kr_refuse(copy->compiler, place, "reinterpreting '%s' through a pointer", root->name);
    }
    root->origin->is_packed = true;
    copy->pass->must_restart = true;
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
    count = kr_is_long(count->type) ? as_offset(copy, count) : count;
    if (pointer.offset) {
        bool is_literal = pointer.offset->kind == KR_EXPR_INTEGER;
        count = is_literal ? count : kr_convert(compiler, count, pointer.offset->type);
        pointer.offset = kr_binary(compiler, op, pointer.offset, count);
    } else {
        pointer.offset = op[0] == '-' ? kr_unary(compiler, "-", count) : count;
    }
    return pointer;
}

/* How much the offset grows for each element that the pointer moves. */
static uint32_t stride_of(kr_copy *copy, kr_pointer pointer, const kr_type *element, kr_place place)
{
    if (!pointer.path || pointer.path->member) {
        pack(copy, pointer.root, place);
    }
    return pointer.root && pointer.root->is_packed ? kr_size_of(element) : 1;
}

kr_pointer kr_advance(kr_copy *copy, kr_pointer pointer, const char *op, kr_expr *count,
                      const kr_type *element)
{
    if (kr_is_null(count)) {
        return pointer;
    }
    return add_to_offset(copy, pointer, op,
                         scaled(copy, count, stride_of(copy, pointer, element, count->place)));
}

static const kr_path *extended(kr_compiler *compiler, const kr_path *parent,
                               const kr_member *member, uint32_t length)
{
    kr_path *path = KR_NEW(compiler, kr_path);
    *path = (kr_path){parent, member, length,
                      kr_arena_format(&compiler->arena, "%s.%s%u", parent ? parent->key : "",
                                      member ? member->name : "", length)};
    return path;
}

static kr_pointer address_of(kr_copy *copy, const kr_expr *lvalue);

static kr_pointer first_element(kr_copy *copy, const kr_expr *array)
{
    kr_pointer pointer = address_of(copy, array);
    if (!pointer.root || !pointer.root->is_packed) {
        pointer.path = extended(copy->compiler, pointer.path, NULL, array->type->length);
        pointer.offset = scaled(copy, pointer.offset, array->type->length);
    }
    return pointer;
}

static kr_pointer address_of_member(kr_copy *copy, const kr_expr *lvalue)
{
    kr_pointer pointer = address_of(copy, lvalue->operands[0]);
    if (!pointer.root || !pointer.root->is_packed) {
        pointer.path = extended(copy->compiler, pointer.path, lvalue->member, 0);
        return pointer;
    }
    kr_expr *bytes = kr_expr_integer(copy->compiler, kr_scalar_type(KR_INT),
                                     lvalue->member->offset_bytes, lvalue->place);
    return kr_is_null(bytes) ? pointer : add_to_offset(copy, pointer, "+", bytes);
}

static kr_pointer address_of(kr_copy *copy, const kr_expr *lvalue)
{
    kr_descend(copy->compiler, lvalue->place);
    kr_pointer pointer = {0};
    if (lvalue->kind == KR_EXPR_SYMBOL && lvalue->type->kind != KR_POINTER) {
        kr_symbol *symbol = lvalue->symbol;
        pointer.root = symbol->is_static ? symbol : copy->slots[symbol->index].symbol;
    } else if (lvalue->kind == KR_EXPR_MEMBER) {
        pointer = address_of_member(copy, lvalue);
    } else if (lvalue->kind == KR_EXPR_DEREFERENCE) {
        pointer = kr_pointer_of(copy, lvalue->operands[0]);
    } else if (lvalue->kind == KR_EXPR_INDEX) {
        const kr_expr *base = lvalue->operands[0];
        pointer =
            base->type->kind == KR_ARRAY ? first_element(copy, base) : kr_pointer_of(copy, base);
        pointer = kr_advance(copy, pointer, "+", kr_copy_value(copy, lvalue->operands[1], false),
                             lvalue->type);
    } else {
        kr_refuse(copy->compiler, lvalue->place, "a pointer to a pointer or to a temporary");
    }
    kr_ascend(copy->compiler);
    return pointer;
}

void kr_merge_target(kr_copy *copy, kr_pointer *known, kr_pointer given, kr_place place)
{
    if (!known->root) {
        known->root = given.root;
        known->path = given.path;
    } else if (given.root && given.root != known->root) {
        kr_refuse(copy->compiler, place, "a pointer that may point into '%s' or into '%s'",
                  known->root->name, given.root->name);
    } else if (given.root &&
               !kr_same(known->path ? known->path->key : "", given.path ? given.path->key : "")) {
        pack(copy, given.root, place);
    }
}

static kr_slot *slot_of(kr_copy *copy, const kr_expr *variable)
{
    if (variable->kind != KR_EXPR_SYMBOL) {
        kr_refuse(copy->compiler, variable->place, "a pointer that is kept in an array or struct");
    }
    return &copy->slots[variable->symbol->index];
}

static kr_pointer variable_pointer(kr_copy *copy, const kr_expr *variable)
{
    const kr_slot *slot = slot_of(copy, variable);
    kr_pointer pointer = slot->target;
    pointer.offset =
        slot->symbol ? kr_expr_symbol(copy->compiler, slot->symbol, variable->place) : NULL;
    return pointer;
}

static kr_pointer assigned_pointer(kr_copy *copy, const kr_expr *expr)
{
    kr_slot *slot = slot_of(copy, expr->operands[0]);
    kr_pointer value = kr_pointer_of(copy, expr->operands[1]);
    /* In a loop, the earlier reading may come after this, and it took the pointer for null. */
    if (slot->was_read_unset && value.root) {
        kr_refuse(copy->compiler, expr->place,
                  "a pointer that is passed on before it is first set");
    }
    kr_merge_target(copy, &slot->target, value, expr->place);
    kr_pointer pointer = variable_pointer(copy, expr->operands[0]);
    pointer.offset =
        kr_assign(copy->compiler, NULL, pointer.offset, kr_offset_of(copy, value, expr->place));
    return pointer;
}

static kr_pointer moved_pointer(kr_copy *copy, const kr_expr *expr)
{
    kr_compiler *compiler = copy->compiler;
    kr_pointer pointer = variable_pointer(copy, expr->operands[0]);
    if (!pointer.root) {
        kr_refuse(compiler, expr->place, "a pointer that is moved before it is set");
    }
    uint32_t stride = stride_of(copy, pointer, expr->type->element, expr->place);
    if (expr->kind == KR_EXPR_STEP && stride == 1) {
        pointer.offset = kr_step(compiler, expr->op, pointer.offset, expr->is_postfix);
        return pointer;
    }
    kr_expr *count = expr->kind == KR_EXPR_STEP
                         ? kr_expr_integer(compiler, kr_scalar_type(KR_INT), 1, expr->place)
                         : as_offset(copy, kr_copy_value(copy, expr->operands[1], false));
    pointer.offset = kr_assign(compiler, expr->op, pointer.offset, scaled(copy, count, stride));
    if (expr->is_postfix) {
        pointer.offset =
            kr_binary_with(compiler, expr->op[0] == '+' ? "-" : "+", pointer.offset, stride);
    }
    return pointer;
}

static kr_pointer chosen_pointer(kr_copy *copy, const kr_expr *expr)
{
    kr_expr *condition = kr_copy_value(copy, expr->operands[0], false);
    kr_pointer first = kr_pointer_of(copy, expr->operands[1]);
    kr_pointer second = kr_pointer_of(copy, expr->operands[2]);
    kr_merge_target(copy, &first, second, expr->place);
    first.offset = kr_conditional(copy->compiler, condition, kr_offset_of(copy, first, expr->place),
                                  kr_offset_of(copy, second, expr->place));
    return first;
}

static kr_pointer binary_pointer(kr_copy *copy, const kr_expr *expr)
{
    if (expr->op[0] != ',') {
        kr_pointer pointer = kr_pointer_of(copy, expr->operands[0]);
        return kr_advance(copy, pointer, expr->op, kr_copy_value(copy, expr->operands[1], false),
                          expr->type->element);
    }
    kr_expr *first = kr_copy_value(copy, expr->operands[0], true);
    kr_pointer pointer = kr_pointer_of(copy, expr->operands[1]);
    pointer.offset = kr_after(copy->compiler, first, kr_offset_of(copy, pointer, expr->place));
    return pointer;
}

static kr_pointer find_pointer(kr_copy *copy, const kr_expr *expr)
{
    kr_pointer pointer = {0};
    switch (expr->kind) {
    case KR_EXPR_INTEGER:
        pointer.offset =
            kr_expr_integer(copy->compiler, kr_scalar_type(KR_INT), null_offset, expr->place);
        return pointer;
    case KR_EXPR_DECAY:
        return first_element(copy, expr->operands[0]);
    case KR_EXPR_ADDRESS:
        return address_of(copy, expr->operands[0]);
    case KR_EXPR_BINARY:
        return binary_pointer(copy, expr);
    case KR_EXPR_ASSIGN:
    case KR_EXPR_STEP:
        return expr->op ? moved_pointer(copy, expr) : assigned_pointer(copy, expr);
    case KR_EXPR_CONDITIONAL:
        return chosen_pointer(copy, expr);
    case KR_EXPR_CONVERT:
        pointer = kr_pointer_of(copy, expr->operands[0]);
        if (!kr_same_type(expr->type, expr->operands[0]->type)) {
            pack(copy, pointer.root, expr->place);
        }
        return pointer;
    case KR_EXPR_CALL: {
        kr_expr *call = kr_copy_call(copy, expr, &pointer);
        pointer.offset = call;
        return pointer;
    }
    default:
        pointer = variable_pointer(copy, expr);
        slot_of(copy, expr)->was_read_unset |= !pointer.root;
        return pointer;
    }
}

kr_expr *kr_offset_alone(kr_copy *copy, const kr_expr *expr)
{
    bool is_variable = expr->kind == KR_EXPR_SYMBOL;
    return kr_offset_of(copy, (is_variable ? variable_pointer : kr_pointer_of)(copy, expr),
                        expr->place);
}

kr_pointer kr_pointer_of(kr_copy *copy, const kr_expr *expr)
{
    kr_descend(copy->compiler, expr->place);
    kr_pointer pointer = find_pointer(copy, expr);
    kr_ascend(copy->compiler);
    return pointer;
}

static size_t count_subscripts(const kr_path *path)
{
    size_t count = 0;
    for (; path; path = path->parent) {
        count += !path->member;
    }
    return count;
}

static kr_expr *walk(kr_copy *copy, kr_symbol *root, const kr_path *path, kr_expr *offset)
{
    kr_compiler *compiler = copy->compiler;
    if (!path) {
        return kr_expr_symbol(compiler, root, offset->place);
    }
    if (path->member) {
        return kr_select_member(compiler, walk(copy, root, path->parent, offset), path->member);
    }
    kr_expr *outer = offset;
    if (count_subscripts(path->parent) > 0) {
        offset = kr_convert(compiler, offset, kr_scalar_type(KR_UINT));
        outer = kr_binary_with(compiler, "/", kr_expr_copy(compiler, offset), path->length);
        offset = kr_binary_with(compiler, "%", offset, path->length);
    }
    return kr_index(compiler, walk(copy, root, path->parent, outer), offset);
}

kr_expr *kr_follow(kr_copy *copy, kr_pointer pointer, const kr_type *type, kr_place place)
{
    if (!pointer.root) {
        kr_refuse(copy->compiler, place, "a use of a pointer that is null or not yet set");
    }
    if ((type->qualifiers & KR_VOLATILE) && pointer.root->is_interface) {
        pointer.root->type = kr_qualified(copy->compiler, pointer.root->type, KR_VOLATILE);
    }
    kr_expr *offset = pointer.offset ? pointer.offset : kr_offset_of(copy, pointer, place);
    /* Effects must happen exactly once. */
    if (offset->has_effects && count_subscripts(pointer.path) != 1) {
        pack(copy, pointer.root, place);
    }
    if (pointer.root->is_packed || copy->pass->must_restart) {
        return kr_packed_at(copy->compiler, pointer.root, type, offset);
    }
    return walk(copy, pointer.root, pointer.path, offset);
}
