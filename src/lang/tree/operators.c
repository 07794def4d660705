/* The types of operators. */
#include "lang/tree/typing.h"

static const kr_type *truth_type(const kr_type *operand)
{
    return kr_is_vector(operand) ? kr_integer_like(operand, true) : kr_scalar_type(KR_BOOL);
}

kr_expr *kr_unary(kr_compiler *compiler, const char *op, kr_expr *operand)
{
    if (op[0] == '!' && kr_is_vector(operand->type)) {
        return kr_binary_with(compiler, "==", operand, 0);
    }
    if (op[0] == '!') {
        operand = kr_truth(compiler, operand);
    } else if (op[0] == '~' ? kr_is_integer(operand->type) : kr_is_number(operand->type)) {
        operand = kr_coerce(compiler, operand, kr_promoted(operand->type));
    } else {
        kr_refuse_half(compiler, operand->type, operand->place);
        kr_reject(compiler, operand->place, "'%s' cannot take '%s'", op,
                  kr_type_name(compiler, operand->type));
    }
    if (op[0] == '+') {
        return operand;
    }
    kr_expr *expr =
        kr_expr_wrap(compiler, KR_EXPR_UNARY, kr_unqualified(compiler, operand->type), operand);
    expr->op = op;
    bool is_literal = operand->kind == KR_EXPR_INTEGER || operand->kind == KR_EXPR_REAL;
    return is_literal && op[0] == '-' ? kr_fold(compiler, expr) : expr;
}

static _Noreturn void reject_operands(kr_compiler *compiler, const char *op, const kr_expr *left,
                                      const kr_expr *right)
{
    kr_refuse_half(compiler, left->type, left->place);
    kr_refuse_half(compiler, right->type, right->place);
    kr_reject(compiler, left->place, "'%s' cannot take '%s' and '%s'", op,
              kr_type_name(compiler, left->type), kr_type_name(compiler, right->type));
}

static bool is_comparison(const char *op)
{
    return kr_is_among(op, "< > <= >= == !=");
}

static bool is_offset(const kr_expr *expr)
{
    return kr_is_integer(expr->type) && !kr_is_vector(expr->type);
}

static kr_expr *promote(kr_compiler *compiler, kr_expr *expr)
{
    return kr_coerce(compiler, expr, kr_promoted(expr->type));
}

static kr_expr *pointer_binary(kr_compiler *compiler, const char *op, kr_expr *left, kr_expr *right)
{
    bool left_points = left->type->kind == KR_POINTER;
    bool left_decides = left_points && !(kr_is_null(left) && right->type->kind == KR_POINTER);
    const kr_type *pointer = kr_unqualified(compiler, left_decides ? left->type : right->type);
    if (is_comparison(op)) {
        return kr_expr_pair(compiler, KR_EXPR_BINARY, kr_scalar_type(KR_BOOL), op,
                            kr_coerce(compiler, left, pointer),
                            kr_coerce(compiler, right, pointer));
    }
    if (!kr_is_complete(pointer->element)) {
        reject_operands(compiler, op, left, right);
    }
    if (kr_same(op, "-") && kr_same_type(left->type, right->type)) {
        return kr_expr_pair(compiler, KR_EXPR_BINARY, kr_address_type(compiler, true), op, left,
                            right);
    }
    if (!kr_is_among(op, left_points ? "+ -" : "+") || !is_offset(left_points ? right : left)) {
        reject_operands(compiler, op, left, right);
    }
    return kr_expr_pair(compiler, KR_EXPR_BINARY, pointer, op, left_points ? left : right,
                        promote(compiler, left_points ? right : left));
}

static kr_expr *shift(kr_compiler *compiler, const char *op, kr_expr *left, kr_expr *right)
{
    if (kr_is_vector(right->type) && right->type->width != left->type->width) {
        reject_operands(compiler, op, left, right);
    }
    left = promote(compiler, left);
    right = kr_is_vector(left->type) ? kr_convert(compiler, right, left->type)
                                     : promote(compiler, right);
    return kr_expr_pair(compiler, KR_EXPR_BINARY, kr_promoted(left->type), op, left, right);
}

kr_expr *kr_binary(kr_compiler *compiler, const char *op, kr_expr *left, kr_expr *right)
{
    left = kr_decay(compiler, left);
    right = kr_decay(compiler, right);
    if (op[0] == ',') {
        return kr_expr_pair(compiler, KR_EXPR_BINARY, right->type, op, left, right);
    }
    if (kr_is_among(op, "&& ||") && !kr_is_vector(left->type) && !kr_is_vector(right->type)) {
        return kr_expr_pair(compiler, KR_EXPR_BINARY, kr_scalar_type(KR_BOOL), op,
                            kr_truth(compiler, left), kr_truth(compiler, right));
    }
    if (left->type->kind == KR_POINTER || right->type->kind == KR_POINTER) {
        return pointer_binary(compiler, op, left, right);
    }
    bool (*is_allowed)(const kr_type *) =
        kr_is_among(op, "% & | ^ << >>") ? kr_is_integer : kr_is_number;
    if (!is_allowed(left->type) || !is_allowed(right->type)) {
        reject_operands(compiler, op, left, right);
    }
    if (kr_is_among(op, "<< >>")) {
        return shift(compiler, op, left, right);
    }
    const kr_type *type = kr_common_type(left->type, right->type);
    if (!type) {
        reject_operands(compiler, op, left, right);
    }
    bool gives_truth = is_comparison(op) || kr_is_among(op, "&& ||");
    return kr_expr_pair(compiler, KR_EXPR_BINARY, gives_truth ? truth_type(type) : type, op,
                        kr_coerce(compiler, left, type), kr_coerce(compiler, right, type));
}

kr_expr *kr_binary_with(kr_compiler *compiler, const char *op, kr_expr *left, uint64_t right)
{
    return kr_binary(compiler, op, left,
                     kr_expr_integer(compiler, kr_scalar_type(KR_INT), right, left->place));
}

static const kr_type *branch_type(kr_compiler *compiler, const kr_expr *first,
                                  const kr_expr *second)
{
    const kr_type *a = first->type;
    const kr_type *b = second->type;
    if (kr_is_number(a) && kr_is_number(b)) {
        return a->kind == KR_BOOL && b->kind == KR_BOOL ? kr_scalar_type(KR_BOOL)
                                                        : kr_common_type(a, b);
    }
    if (a->kind == KR_POINTER && b->kind == KR_POINTER && !kr_is_null(first)) {
        return kr_pointer_type(compiler, kr_qualified(compiler, a->element, b->element->qualifiers),
                               first->place);
    }
    return kr_unqualified(compiler, kr_is_null(first) ? b : a);
}

kr_expr *kr_conditional(kr_compiler *compiler, kr_expr *condition, kr_expr *first, kr_expr *second)
{
    first = kr_decay(compiler, first);
    second = kr_decay(compiler, second);
    const kr_type *type = branch_type(compiler, first, second);
    if (!type || (kr_is_vector(condition->type) && !kr_is_number(type))) {
        reject_operands(compiler, "?:", first, second);
    }
    if (!kr_is_vector(condition->type)) {
        condition = kr_truth(compiler, condition);
    } else if (kr_is_integer(condition->type)) {
        type = kr_vector_type(type->kind == KR_BOOL ? KR_INT : type->kind, condition->type->width);
    } else {
        kr_reject(compiler, condition->place, "a vector condition must be of integers");
    }
    if (type->kind != KR_VOID) {
        first = kr_coerce(compiler, first, type);
        second = kr_coerce(compiler, second, type);
    }
    return kr_expr_new(compiler, KR_EXPR_CONDITIONAL, type, condition->place,
                       (kr_expr *[]){condition, first, second}, 3);
}

static bool repeats_a_lane(const kr_expr *swizzle)
{
    unsigned seen = 0;
    for (unsigned i = 0; i < swizzle->type->width; i++) {
        seen |= 1U << swizzle->lanes[i];
    }
    return (unsigned)__builtin_popcount(seen) < swizzle->type->width;
}

bool kr_is_lvalue(const kr_expr *expr)
{
    switch (expr->kind) {
    case KR_EXPR_SYMBOL:
        return expr->symbol->kind == KR_SYMBOL_VARIABLE;
    case KR_EXPR_SWIZZLE:
        return !repeats_a_lane(expr) && kr_is_lvalue(expr->operands[0]);
    case KR_EXPR_MEMBER:
        return kr_is_lvalue(expr->operands[0]);
    default:
        return expr->kind == KR_EXPR_INDEX || expr->kind == KR_EXPR_DEREFERENCE ||
               expr->kind == KR_EXPR_PACKED;
    }
}

static void mark_written(kr_compiler *compiler, const kr_expr *target)
{
    if (!kr_is_lvalue(target) || target->type->kind == KR_ARRAY) {
        kr_reject(compiler, target->place, "this cannot be assigned to");
    }
    if (target->type->qualifiers & (KR_CONST | KR_CONSTANT)) {
        kr_reject(compiler, target->place, "this is constant, and cannot be assigned to");
    }
    kr_symbol *root = kr_root_of(target);
    if (root) {
        root->is_written = true;
    }
}

kr_expr *kr_assign(kr_compiler *compiler, const char *op, kr_expr *target, kr_expr *value)
{
    mark_written(compiler, target);
    const kr_type *type = kr_unqualified(compiler, target->type);
    if (!op) {
        return kr_expr_pair(compiler, KR_EXPR_ASSIGN, type, NULL, target,
                            kr_coerce(compiler, value, type));
    }
    const kr_expr *operation = kr_binary(compiler, op, target, value);
    if (operation->type->width != type->width ||
        (operation->type->kind == KR_POINTER) != (type->kind == KR_POINTER)) {
        reject_operands(compiler, op, target, value);
    }
    kr_expr *expr =
        kr_expr_pair(compiler, KR_EXPR_ASSIGN, type, op, target, operation->operands[1]);
    expr->operation_type = operation->type;
    return expr;
}

kr_expr *kr_step(kr_compiler *compiler, const char *op, kr_expr *target, bool is_postfix)
{
    mark_written(compiler, target);
    kr_expr *expr =
        kr_expr_wrap(compiler, KR_EXPR_STEP, kr_unqualified(compiler, target->type), target);
    expr->op = op;
    expr->operation_type = kr_binary_with(compiler, op, target, 1)->type;
    expr->is_postfix = is_postfix;
    return expr;
}

kr_expr *kr_address(kr_compiler *compiler, kr_expr *operand)
{
    if (!kr_is_lvalue(operand) || operand->kind == KR_EXPR_SWIZZLE) {
        kr_reject(compiler, operand->place, "this has no address");
    }
    kr_symbol *root = kr_root_of(operand);
    if (root) {
        root->is_addressed = true;
    }
    return kr_expr_wrap(compiler, KR_EXPR_ADDRESS,
                        kr_pointer_type(compiler, operand->type, operand->place), operand);
}

kr_expr *kr_dereference(kr_compiler *compiler, kr_expr *pointer)
{
    pointer = kr_decay(compiler, pointer);
    if (pointer->type->kind != KR_POINTER || !kr_is_complete(pointer->type->element)) {
        kr_reject(compiler, pointer->place, "'%s' does not point to a value",
                  kr_type_name(compiler, pointer->type));
    }
    return kr_expr_wrap(compiler, KR_EXPR_DEREFERENCE, pointer->type->element, pointer);
}

kr_expr *kr_index(kr_compiler *compiler, kr_expr *base, kr_expr *index)
{
    if (index->type->element && !base->type->element) {
        return kr_index(compiler, index, base);
    }
    if (!base->type->element || !kr_is_complete(base->type->element) || !is_offset(index)) {
        reject_operands(compiler, "[]", base, index);
    }
    return kr_expr_pair(compiler, KR_EXPR_INDEX, base->type->element, NULL, base,
                        promote(compiler, index));
}

kr_expr *kr_select_member(kr_compiler *compiler, kr_expr *base, const kr_member *member)
{
    kr_expr *expr =
        kr_expr_wrap(compiler, KR_EXPR_MEMBER,
                     kr_qualified(compiler, member->type, base->type->qualifiers), base);
    expr->member = member;
    return expr;
}

kr_expr *kr_select_part(kr_compiler *compiler, kr_expr *whole, size_t index)
{
    if (whole->type->record) {
        return kr_select_member(compiler, whole, &whole->type->record->members[index]);
    }
    return kr_is_vector(whole->type)
               ? kr_swizzle(compiler, whole, &(uint8_t){(uint8_t)index}, 1)
               : kr_index(compiler, whole,
                          kr_expr_integer(compiler, kr_scalar_type(KR_INT), index, whole->place));
}
