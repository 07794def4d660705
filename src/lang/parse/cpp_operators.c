/* Operators: the source's own for its classes, enums and CUDA's vectors, and C's for the rest. */
#include "lang/parse/cpp.h"

static bool is_struct(const kr_expr *operand)
{
    return operand && (operand->type->record || kr_is_vector(operand->type));
}

static bool is_overloadable(const kr_expr *operand)
{
    return is_struct(operand) || (operand && operand->type->enumeration);
}

static bool changes_operand(const char *op)
{
    return kr_is_among(op, "= += -= *= /= %= &= |= ^= <<= >>= ++ --");
}

/* Whether the assignment that every class has fits better than what the source declares. */
static bool prefers_plain_assignment(kr_parser *parser, const kr_call_site *site,
                                     const kr_routine *routine)
{
    if (!kr_same(site->name, "operator=")) {
        return false;
    }
    const kr_type *target = site->object->type;
    const kr_overload *overload = routine->overload;
    bool is_copy = kr_distance_to_base(parser, site->arguments[0]->type, target) >= 0;
    return overload->shape.is_defaulted || !overload->shape.is_on_device ||
           (is_copy && !overload->owner->has_own_assignment &&
            (overload->shape.is_template || site->converts_by_call));
}

/* NULL when the source has no operator that fits. */
static kr_expr *call_overload(kr_parser *parser, kr_call_site *site)
{
    kr_class *owner = kr_class_of(site->object->type);
    bool is_assignment = kr_same(site->name, "operator=");
    if (owner) {
        kr_complete(parser, owner->type);
        kr_add_candidates(parser, site,
                          is_assignment ? kr_map_get(&owner->scope->entities, site->name)
                                        : kr_find_own(parser, owner->scope, site->name));
    }
    if (!kr_is_among(site->name, "operator= operator[] operator->")) {
        kr_add_visible_candidates(parser, site);
    }
    kr_routine *routine = kr_resolve(parser, site);
    if (site->rival && !is_assignment) {
        kr_stop_at_call(parser, site);
    }
    bool are_numbers =
        !is_struct(site->object) && !(site->count > 0 && is_struct(site->arguments[0]));
    if (!routine || prefers_plain_assignment(parser, site, routine) ||
        (are_numbers && site->converts_by_call)) {
        return NULL;
    }
    return kr_call_routine(parser, routine, site);
}

static kr_expr *as_lvalue(kr_parser *parser, kr_expr *expr)
{
    kr_expr *lvalue = kr_as_lvalue(parser, expr);
    return lvalue ? lvalue : expr;
}

static kr_expr *assign(kr_parser *parser, kr_expr *target, kr_expr *value)
{
    kr_class *owner = kr_class_of(target->type);
    if (owner && kr_distance_to_base(parser, value->type, target->type) >= 0) {
        value = kr_base_of(parser, value, owner);
    } else {
        value = kr_initial_value(parser, value, target->type);
    }
    return owner && owner->has_own_assignment ? kr_assign_members(parser, target, value)
                                              : kr_assign(parser->compiler, NULL, target, value);
}

/* An object stands for what it converts to. CUDA's vectors have no operators of their own. */
static kr_expr *built_in_operand(kr_parser *parser, const kr_call_site *site, const char *op,
                                 kr_expr *operand)
{
    if (kr_class_of(operand->type)) {
        operand = kr_is_among(op, "! && ||") ? kr_condition(parser, operand)
                                             : kr_as_built_in(parser, operand);
    }
    if (is_struct(operand)) {
        kr_call_site failed = *site;
        failed.candidate_count = 0;
        kr_stop_at_call(parser, &failed);
    }
    if (operand->type->kind == KR_ARRAY && op[0] != '[') {
        operand = as_lvalue(parser, operand);
    }
    if (operand->type->element && kr_is_among(op, "* -> [] + - += -= ++ --")) {
        kr_complete(parser, operand->type->element);
    }
    return operand;
}

static kr_expr *operate_built_in(kr_parser *parser, const kr_call_site *site, const char *op)
{
    kr_compiler *compiler = parser->compiler;
    kr_expr *first = site->object;
    kr_expr *second = site->count > 0 ? site->arguments[0] : NULL;
    if (!second && kr_same(op, "&")) {
        first = as_lvalue(parser, first);
        return kr_is_lvalue(first) ? kr_pointer_to(parser, first) : kr_address(compiler, first);
    }
    if (kr_same(op, ",")) {
        return kr_binary(compiler, op, first, second);
    }
    if (second && kr_same(op, "=")) {
        return assign(parser, as_lvalue(parser, first), second);
    }
    first =
        built_in_operand(parser, site, op, changes_operand(op) ? as_lvalue(parser, first) : first);
    second = second ? built_in_operand(parser, site, op, second) : NULL;
    kr_expr *result = kr_operate_as_c(compiler, op, first, second);
    bool has_twin = (first->type->is_twin && kr_is_long(first->type)) ||
                    (second && second->type->is_twin && kr_is_long(second->type));
    if (has_twin && kr_is_long(result->type) && !kr_is_lvalue(result)) {
        result->type = kr_twin_of(result->type);
    }
    return result;
}

kr_expr *kr_operate_as_cpp(kr_parser *parser, const char *op, kr_expr *first, kr_expr *second)
{
    kr_call_site site = {.name = op,
                         .place = first->place,
                         .object = first,
                         .arguments = &second,
                         .count = second != NULL,
                         .is_operator = true};
    if (!second && kr_name_behind(first->type) && kr_is_among(op, "& *") &&
        !(op[0] == '&' && kr_is_lvalue(first))) {
        return first;
    }
    if (!is_overloadable(first) && !is_overloadable(second)) {
        return operate_built_in(parser, &site, op);
    }
    site.name = kr_arena_format(&parser->compiler->arena, "operator%s", op);
    kr_descend(parser->compiler, first->place);
    kr_expr *result = call_overload(parser, &site);
    if (result && kr_same(op, "->")) {
        result = kr_operate_as_cpp(parser, op, result, NULL);
    }
    kr_ascend(parser->compiler);
    return result ? result : operate_built_in(parser, &site, op);
}

kr_expr *kr_choose_as_cpp(kr_parser *parser, kr_expr *condition, kr_expr *first, kr_expr *second)
{
    kr_compiler *compiler = parser->compiler;
    const kr_type *first_type = kr_value_type(parser, first);
    const kr_type *second_type = kr_value_type(parser, second);
    bool are_alike = kr_equal_types(first_type, second_type);
    if (!are_alike && (is_struct(first) || is_struct(second))) {
        if (kr_converts(parser, second, first_type)) {
            second = kr_initial_value(parser, second, first_type);
        } else {
            first = kr_initial_value(parser, first, second_type);
        }
    }
    kr_expr *choice = kr_conditional(compiler, kr_condition(parser, condition), first, second);
    if (are_alike && kr_is_number(first_type)) {
        return kr_retyped(parser, kr_coerce(compiler, choice, first_type), first_type);
    }
    choice->type = kr_plain_type(parser, choice->type);
    return choice;
}
