/* Conversions and casts, and binding references. */
#include "lang/parse/cpp.h"

kr_expr *kr_pointer_to(const kr_parser *parser, kr_expr *expr)
{
    kr_compiler *compiler = parser->compiler;
    const kr_type *pointer = kr_pointer_type(compiler, expr->type, expr->place);
    if (expr->kind == KR_EXPR_DEREFERENCE) {
        return kr_retyped(parser, expr->operands[0], pointer);
    }
    kr_symbol *root = kr_root_of(expr);
    if (root) {
        root->is_addressed = true;
    }
    return kr_expr_wrap(compiler, KR_EXPR_ADDRESS, pointer, expr);
}

static kr_expr *follow(kr_parser *parser, kr_expr *pointer)
{
    const kr_type *element = pointer->type->element;
    kr_class *owner = kr_class_of(element);
    if (owner) {
        kr_open_class(parser, owner);
    }
    return kr_expr_wrap(parser->compiler, KR_EXPR_DEREFERENCE, element, pointer);
}

kr_expr *kr_referent(kr_parser *parser, kr_expr *expr)
{
    return expr->type->reference ? follow(parser, expr) : expr;
}

static kr_expr *after(kr_parser *parser, kr_expr *first, kr_expr *lvalue)
{
    kr_expr *pointer = kr_pointer_to(parser, lvalue);
    return follow(
        parser, kr_expr_pair(parser->compiler, KR_EXPR_BINARY, pointer->type, ",", first, pointer));
}

kr_expr *kr_as_lvalue(kr_parser *parser, kr_expr *expr)
{
    kr_compiler *compiler = parser->compiler;
    if (kr_is_part(expr)) {
        kr_expr *whole = kr_as_lvalue(parser, expr->operands[0]);
        if (!whole || whole == expr->operands[0]) {
            return whole ? expr : NULL;
        }
        return kr_expr_like(compiler, expr, (kr_expr *[]){whole, expr->operands[expr->count - 1]});
    }
    if (kr_is_lvalue(expr)) {
        return expr;
    }
    if (expr->kind == KR_EXPR_ASSIGN || (expr->kind == KR_EXPR_STEP && !expr->is_postfix)) {
        kr_expr *target = expr->operands[0];
        return target->has_effects ? NULL : after(parser, expr, kr_expr_copy(compiler, target));
    }
    if (kr_is_operator(expr, ",")) {
        kr_expr *last = kr_as_lvalue(parser, expr->operands[1]);
        return last ? after(parser, expr->operands[0], last) : NULL;
    }
    kr_expr *first =
        expr->kind == KR_EXPR_CONDITIONAL ? kr_as_lvalue(parser, expr->operands[1]) : NULL;
    kr_expr *second = first ? kr_as_lvalue(parser, expr->operands[2]) : NULL;
    if (!second) {
        return NULL;
    }
    kr_expr *pointer = kr_conditional(compiler, expr->operands[0], kr_pointer_to(parser, first),
                                      kr_pointer_to(parser, second));
    return follow(parser, kr_retyped(parser, pointer, kr_plain_type(parser, pointer->type)));
}

bool kr_are_triples(const kr_type *a, const kr_type *b)
{
    return a->record && b->record && !kr_class_of(a) && !kr_class_of(b) &&
           kr_is_among(a->record->name, "dim3 uint3") && kr_is_among(b->record->name, "dim3 uint3");
}

static kr_expr *call_conversion(kr_parser *parser, kr_routine *routine, kr_expr *object)
{
    return kr_call_routine(
        parser, routine,
        &(kr_call_site){.name = KR_CONVERSION, .place = object->place, .object = object});
}

kr_expr *kr_as_built_in(kr_parser *parser, kr_expr *object)
{
    kr_routine *routine = kr_find_converting_method(parser, object, NULL, false);
    return routine ? call_conversion(parser, routine, object) : object;
}

/* Pointers name no address space, and a pointer to a class leads to its base too. */
static kr_expr *convert_pointer(kr_parser *parser, kr_expr *expr, const kr_type *type,
                                bool is_explicit)
{
    kr_compiler *compiler = parser->compiler;
    kr_expr *array = expr->type->kind == KR_ARRAY ? kr_as_lvalue(parser, expr) : NULL;
    expr = kr_decay(compiler, array ? array : expr);
    const kr_type *given = expr->type->element;
    if (given && !kr_is_null(expr) && kr_distance_to_base(parser, given, type->element) > 0) {
        expr = kr_pointer_to(parser,
                             kr_base_of(parser, follow(parser, expr), kr_class_of(type->element)));
    }
    if (kr_class_of(type->element) && kr_last_unknown(type) == 0) {
        kr_open_class(parser, kr_class_of(type->element));
    }
    return kr_retyped(parser, (is_explicit ? kr_cast : kr_coerce)(compiler, expr, type), type);
}

/* The value is read three times, so one with effects goes through a function. */
static kr_expr *convert_triple(kr_parser *parser, kr_expr *expr, const kr_type *type)
{
    kr_compiler *compiler = parser->compiler;
    if (!expr->has_effects) {
        return kr_cuda_call(compiler, type->record->name, &expr, 1, expr->place);
    }
    const char *name = kr_arena_format(&compiler->arena, "kr_as_%s", type->record->name);
    kr_function *function = kr_function_new(compiler, name, type, expr->place);
    kr_symbol *triple = kr_add_parameter(compiler, function, "triple", kr_value_type(parser, expr));
    kr_expr *result = convert_triple(parser, kr_expr_symbol(compiler, triple, expr->place), type);
    function->body = kr_stmt_new(compiler, KR_STMT_RETURN, expr->place, result);
    return kr_expr_call(compiler, function, &expr, expr->place);
}

/* NULL when no constructor and no method does it. */
static kr_expr *convert_by_call(kr_parser *parser, kr_expr *expr, const kr_type *type,
                                bool is_explicit)
{
    if (kr_are_triples(expr->type, type)) {
        return convert_triple(parser, expr, type);
    }
    if (kr_is_dim3(type) && !expr->type->record) {
        return kr_cuda_call(parser->compiler, "dim3", &expr, 1, expr->place);
    }
    kr_routine *routine = kr_find_converting_constructor(parser, expr, type);
    if (routine) {
        return kr_call_routine(
            parser, routine,
            &(kr_call_site){
                .name = KR_CONSTRUCTOR, .place = expr->place, .arguments = &expr, .count = 1});
    }
    routine = kr_find_converting_method(parser, expr, type, is_explicit);
    if (!routine && is_explicit && type->kind == KR_POINTER) {
        routine = kr_find_converting_method(parser, expr, NULL, false);
    }
    return routine ? kr_convert_as_cpp(parser, call_conversion(parser, routine, expr), type,
                                       is_explicit)
                   : NULL;
}

static kr_expr *convert_value(kr_parser *parser, kr_expr *expr, const kr_type *type,
                              bool is_explicit)
{
    kr_compiler *compiler = parser->compiler;
    type = kr_unqualified(compiler, type);
    if (kr_is_braced(expr)) {
        return kr_read_braced(expr, type);
    }
    kr_complete(parser, type);
    if (kr_distance_to_base(parser, expr->type, type) >= 0) {
        return kr_copy_of(parser, kr_base_of(parser, expr, kr_class_of(type)));
    }
    if (kr_name_behind(expr->type) && !kr_has_constructors(type) && type->kind != KR_VOID) {
        kr_refuse(compiler, expr->place, "a pointer to the function '%s'",
                  kr_name_behind(expr->type)->text);
    }
    if (is_explicit && kr_has_constructors(type)) {
        return kr_construct(parser, type, &expr, 1, expr->place);
    }
    if ((expr->type->record || type->record) && !kr_same_type(expr->type, type) &&
        type->kind != KR_VOID) {
        kr_expr *converted = convert_by_call(parser, expr, type, is_explicit);
        return converted ? converted : kr_coerce(compiler, expr, type);
    }
    if (type->kind == KR_POINTER) {
        return convert_pointer(parser, expr, type, is_explicit);
    }
    if (kr_is_vector(type) && !kr_is_vector(expr->type)) {
        kr_reject(compiler, expr->place, "cannot convert '%s' to '%s'",
                  kr_type_name(compiler, expr->type), kr_type_name(compiler, type));
    }
    expr = (is_explicit ? kr_cast : kr_coerce)(compiler, expr, type);
    bool is_alike =
        expr->type->enumeration == type->enumeration && expr->type->is_twin == type->is_twin;
    return is_alike || type->kind == KR_VOID ? expr : kr_retyped(parser, expr, type);
}

/* A choice or an assignment is bound as an lvalue only where that can be told from a copy. */
static kr_expr *bind_reference(kr_parser *parser, kr_expr *expr, const kr_type *type)
{
    kr_compiler *compiler = parser->compiler;
    const kr_type *element = type->element;
    bool takes_temporary = type->reference == KR_TO_RVALUE || kr_cv_of(element) == KR_CONST;
    bool is_result = parser->function && type == parser->function->result;
    kr_expr *lvalue =
        takes_temporary && !is_result && !kr_is_lvalue(expr) ? NULL : kr_as_lvalue(parser, expr);
    expr = lvalue ? lvalue : expr;
    if (kr_distance_to_base(parser, expr->type, element) >= 0) {
        expr = kr_base_of(parser, expr, kr_class_of(element));
    } else if (!kr_same_type(expr->type, element) || kr_is_braced(expr)) {
        expr = convert_value(parser, expr, element, false);
    }
    if (!takes_temporary && !kr_is_lvalue(expr)) {
        kr_reject(compiler, expr->place, "a reference to '%s' needs a variable of that type",
                  kr_type_name(compiler, element));
    }
    return kr_coerce(compiler, kr_pointer_to(parser, expr), type);
}

kr_expr *kr_initial_value(kr_parser *parser, kr_expr *expr, const kr_type *type)
{
    kr_descend(parser->compiler, expr->place);
    expr = type->reference ? bind_reference(parser, expr, type)
                           : convert_value(parser, expr, type, false);
    kr_ascend(parser->compiler);
    return expr;
}

kr_expr *kr_reinterpret(kr_parser *parser, kr_expr *expr, const kr_type *type)
{
    kr_compiler *compiler = parser->compiler;
    if (!type->element || (kr_class_of(expr->type) && !type->reference)) {
        return convert_value(parser, expr, type, true);
    }
    kr_expr *lvalue = type->reference ? kr_as_lvalue(parser, expr) : NULL;
    kr_expr *pointer = type->reference ? kr_pointer_to(parser, lvalue ? lvalue : expr) : expr;
    kr_class *owner = kr_class_of(type->element);
    if (owner) {
        kr_open_class(parser, owner);
    }
    const kr_type *wanted = kr_pointer_type(compiler, type->element, expr->place);
    pointer = kr_retyped(parser, kr_cast(compiler, pointer, wanted), wanted);
    return type->reference ? follow(parser, pointer) : pointer;
}

kr_expr *kr_convert_as_cpp(kr_parser *parser, kr_expr *expr, const kr_type *type, bool is_explicit)
{
    if (!is_explicit) {
        return kr_initial_value(parser, expr, type);
    }
    if (!type->reference) {
        return convert_value(parser, expr, type, true);
    }
    if (kr_distance_to_base(parser, expr->type, type->element) > 0) {
        expr = kr_base_of(parser, expr, kr_class_of(type->element));
    }
    return kr_reinterpret(parser, expr, type);
}
