/* Conversions between types. */
#include "lang/tree/typing.h"

kr_expr *kr_decay(kr_compiler *compiler, kr_expr *expr)
{
    if (expr->type->kind != KR_ARRAY) {
        return expr;
    }
    if (expr->kind == KR_EXPR_LIST) {
        kr_refuse(compiler, expr->place, "an array's compound literal");
    }
    return kr_expr_wrap(compiler, KR_EXPR_DECAY,
                        kr_pointer_type(compiler, expr->type->element, expr->place), expr);
}

bool kr_is_null(const kr_expr *expr)
{
    return expr->kind == KR_EXPR_INTEGER && expr->integer == 0;
}

/* Keeps the digits that the author wrote where they still name the value. */
static kr_expr *converted_literal(kr_compiler *compiler, kr_expr *conversion)
{
    const kr_expr *literal = conversion->operands[0];
    kr_expr *folded = kr_fold(compiler, conversion);
    if (!folded) {
        return conversion;
    }
    if (folded->kind == KR_EXPR_INTEGER && literal->kind == KR_EXPR_INTEGER &&
        folded->integer == literal->integer) {
        folded->text = literal->text;
    }
    return folded;
}

/* Between pointers to the same type. C++ adds qualifiers unasked, but drops them only in a cast. */
static bool needs_requalifying(const kr_type *from, const kr_type *to, bool is_implicit)
{
    if (to->kind != KR_POINTER) {
        return false;
    }
    unsigned dropped = from->element->qualifiers & ~to->element->qualifiers;
    unsigned added = to->element->qualifiers & ~from->element->qualifiers;
    return (dropped & (KR_CONST | KR_VOLATILE)) || (!is_implicit && (added & KR_VOLATILE));
}

static kr_expr *convert(kr_compiler *compiler, kr_expr *expr, const kr_type *type, bool is_implicit)
{
    if (kr_is_vector(type) && !kr_is_vector(expr->type)) {
        expr = convert(compiler, expr, kr_scalar_type(type->kind), is_implicit);
        return kr_expr_wrap(compiler, KR_EXPR_SPLAT, kr_unqualified(compiler, type), expr);
    }
    if (kr_same_type(expr->type, type) && !needs_requalifying(expr->type, type, is_implicit)) {
        return expr;
    }
    type = kr_unqualified(compiler, type);
    if (kr_is_null(expr) &&
        (type->kind == KR_POINTER || (expr->type->element && kr_is_integer(type)))) {
        return kr_expr_integer(compiler, type, 0, expr->place);
    }
    kr_expr *conversion = kr_expr_wrap(compiler, KR_EXPR_CONVERT, type, expr);
    conversion->is_implicit = is_implicit && type->kind != KR_POINTER;
    bool is_literal = expr->kind == KR_EXPR_INTEGER || expr->kind == KR_EXPR_REAL;
    return is_literal ? converted_literal(compiler, conversion) : conversion;
}

kr_expr *kr_convert(kr_compiler *compiler, kr_expr *expr, const kr_type *type)
{
    return convert(compiler, expr, type, false);
}

static bool can_convert(const kr_expr *expr, const kr_type *type)
{
    const kr_type *from = expr->type;
    if (kr_is_number(from) && kr_is_number(type)) {
        return !kr_is_vector(from) || kr_same_type(from, type);
    }
    if (from->kind == KR_POINTER) {
        return type->kind == KR_POINTER || type->kind == KR_BOOL;
    }
    return (type->kind == KR_POINTER && kr_is_null(expr)) ||
           (from->kind == KR_RECORD && kr_same_type(from, type));
}

void kr_refuse_half(kr_compiler *compiler, const kr_type *type, kr_place place)
{
    const kr_record *record = type->record;
    const kr_record *inner =
        record && record->member_count > 0 ? record->members[0].type->record : NULL;
    if (record && (record->is_half || (inner && inner->is_half))) {
        kr_refuse(compiler, place, "arithmetic in half precision");
    }
}

static kr_expr *checked_convert(kr_compiler *compiler, kr_expr *expr, const kr_type *type,
                                bool is_implicit)
{
    expr = kr_decay(compiler, expr);
    if (!can_convert(expr, type)) {
        kr_refuse_half(compiler, expr->type, expr->place);
        kr_refuse_half(compiler, type, expr->place);
        kr_reject(compiler, expr->place, "cannot convert '%s' to '%s'",
                  kr_type_name(compiler, expr->type), kr_type_name(compiler, type));
    }
    return convert(compiler, expr, type, is_implicit);
}

kr_expr *kr_coerce(kr_compiler *compiler, kr_expr *expr, const kr_type *type)
{
    return checked_convert(compiler, expr, type, true);
}

/* Between a pointer and an integer, by way of one that is as wide as the pointer. */
static kr_expr *cast_address(kr_compiler *compiler, kr_expr *expr, const kr_type *type)
{
    if (kr_is_glsl(compiler->target)) {
        kr_refuse(compiler, expr->place, "a cast between a pointer and an integer");
    }
    const kr_type *wide = kr_address_type(compiler, kr_is_signed(expr->type));
    return kr_convert(compiler, kr_convert(compiler, expr, wide), type);
}

kr_expr *kr_cast(kr_compiler *compiler, kr_expr *expr, const kr_type *type)
{
    expr = kr_decay(compiler, expr);
    if (type->kind == KR_VOID) {
        return kr_convert(compiler, expr, type);
    }
    const kr_type *other = type->kind == KR_POINTER ? expr->type : type;
    if ((type->kind == KR_POINTER || expr->type->kind == KR_POINTER) && kr_is_integer(other) &&
        !kr_is_vector(other) && !can_convert(expr, type)) {
        return cast_address(compiler, expr, type);
    }
    if (kr_is_vector(type) && expr->type->kind == KR_BOOL && expr->kind != KR_EXPR_BINARY &&
        expr->kind != KR_EXPR_UNARY) {
        kr_refuse(compiler, expr->place, "a cast of a bool to a vector");
    }
    /* It changes no bits, but tells where the arithmetic of a size_t starts or ends. */
    if ((kr_is_short_address(type) || kr_is_short_address(expr->type)) &&
        kr_same_type(type, expr->type)) {
        return kr_expr_wrap(compiler, KR_EXPR_CONVERT, kr_unqualified(compiler, type), expr);
    }
    return checked_convert(compiler, expr, type, false);
}

kr_expr *kr_truth(kr_compiler *compiler, kr_expr *expr)
{
    return kr_coerce(compiler, expr, kr_scalar_type(KR_BOOL));
}

kr_expr *kr_bitcast(kr_compiler *compiler, kr_expr *expr, const kr_type *type)
{
    if (expr->type->kind == KR_BOOL) {
        expr = kr_convert(compiler, expr, kr_scalar_type(KR_INT));
    }
    const kr_type *from = expr->type;
    kr_refuse_half(compiler, from, expr->place);
    kr_refuse_half(compiler, type, expr->place);
    if (!kr_is_number(from) || kr_size_of(from) != kr_size_of(type)) {
        kr_reject(compiler, expr->place, "cannot reinterpret '%s' as '%s', whose size differs",
                  kr_type_name(compiler, from), kr_type_name(compiler, type));
    }
    if (from->width == 4 && type->width == 3) {
        return kr_bitcast(compiler, kr_swizzle(compiler, expr, (uint8_t[]){0, 1, 2}, 3), type);
    }
    if (from->width == 3 && type->width == 4) { /* whose last component is undefined */
        return kr_bitcast(compiler, kr_swizzle(compiler, expr, (uint8_t[]){0, 1, 2, 2}, 4), type);
    }
    if (from->width == type->width && kr_is_real(from) == kr_is_real(type)) {
        return kr_convert(compiler, expr, type);
    }
    if (from->width != type->width && (from->width == 3 || type->width == 3)) {
        kr_refuse(compiler, expr->place, "as_%s of a %s", kr_type_name(compiler, type),
                  kr_type_name(compiler, from));
    }
    return kr_expr_wrap(compiler, KR_EXPR_BITCAST, type, expr);
}

const kr_type *kr_promoted(const kr_type *type)
{
    if (type->is_address) {
        return kr_address_type_of_kind(type->kind);
    }
    return kr_vector_type(type->kind < KR_INT && !kr_is_vector(type) ? KR_INT : type->kind,
                          type->width);
}

const kr_type *kr_common_type(const kr_type *a, const kr_type *b)
{
    if (kr_is_vector(a) && kr_is_vector(b)) {
        return kr_same_type(a, b) ? kr_promoted(a) : NULL;
    }
    if (kr_is_vector(a) || kr_is_vector(b)) {
        const kr_type *vector = kr_is_vector(a) ? a : b;
        bool loses_fraction = kr_is_integer(vector) && (kr_is_real(a) || kr_is_real(b));
        return loses_fraction ? NULL : kr_promoted(vector);
    }
    return kr_promoted(a->kind > b->kind || (a->kind == b->kind && a->is_address) ? a : b);
}
