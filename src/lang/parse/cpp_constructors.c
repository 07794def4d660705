/* Making, copying and assigning objects. A constructor is a function that returns its object. */
#include "lang/parse/cpp.h"

/* One `name(...)` after a constructor's colon. */
typedef struct {
    kr_map members; /* their brackets, by name */
    const kr_token *base;
    const kr_token *delegation;
    bool is_zeroed;
} member_values;

bool kr_has_constructors(const kr_type *type)
{
    return kr_class_of(type) && kr_class_of(type)->has_constructors;
}

bool kr_is_dim3(const kr_type *type)
{
    return kr_are_triples(type, type) && kr_same(type->record->name, "dim3");
}

bool kr_needs_construction(kr_parser *parser, const kr_type *type)
{
    kr_complete(parser, type);
    const kr_class *owner = kr_class_of(kr_innermost(type));
    return owner ? owner->needs_construction : kr_is_dim3(kr_innermost(type));
}

bool kr_is_built_by_call(kr_parser *parser, const kr_type *type)
{
    if (!type->record || !parser->grammar->is_cpp) {
        return false;
    }
    kr_complete(parser, type);
    return kr_has_constructors(type) || kr_is_dim3(type) ||
           (kr_token_is(parser->token + 1, "}") && kr_needs_construction(parser, type));
}

static void add_effect(kr_parser *parser, kr_stmt ***end, kr_expr *effect)
{
    **end = kr_stmt_new(parser->compiler, KR_STMT_EXPRESSION, effect->place, effect);
    *end = &(**end)->next;
}

static kr_expr *part_of(kr_parser *parser, const kr_expr *whole, size_t index)
{
    return kr_select_part(parser->compiler, kr_expr_copy(parser->compiler, whole), index);
}

/* An array cannot be assigned whole. */
static void store(kr_parser *parser, kr_stmt ***end, kr_expr *target, kr_expr *value)
{
    const kr_type *type = target->type;
    if (type->kind != KR_ARRAY) {
        add_effect(parser, end, kr_assign(parser->compiler, NULL, target, value));
    }
    for (size_t i = 0; i < type->length; i++) {
        store(parser, end, part_of(parser, target, i),
              i < value->count ? value->operands[i]
                               : kr_expr_zero(parser->compiler, type->element, value->place));
    }
}

/* The value that the class itself gives a member, or NULL. */
static kr_expr *own_value(kr_parser *parser, const kr_class *owner, const kr_member *member,
                          kr_expr *self)
{
    const kr_token *token = kr_map_get(&owner->initialisers, member->name);
    if (!token) {
        return NULL;
    }
    kr_parser there = kr_parser_at(parser, token, owner->scope);
    there.self = self;
    there.template_depth = owner->template_depth;
    return kr_parse_initialiser(&there, member->type);
}

static bool names_a_member(const member_values *given, const kr_record *record)
{
    bool is_named = false;
    for (size_t i = 0; i < record->member_count; i++) {
        is_named |= kr_map_get(&given->members, record->members[i].name) != NULL;
    }
    return is_named;
}

static void initialise_members(kr_parser *parser, kr_stmt ***end, const kr_expr *object,
                               const member_values *given)
{
    kr_compiler *compiler = parser->compiler;
    const kr_class *owner = kr_class_of(object->type);
    const kr_record *record = object->type->record;
    bool is_settled = record->is_union && names_a_member(given, record);
    for (size_t i = 0; i < record->member_count && !owner->is_empty; i++) {
        const kr_member *member = &record->members[i];
        kr_expr *target = kr_select_member(compiler, kr_expr_copy(compiler, object), member);
        bool is_base = i == 0 && owner->base && !owner->base->is_empty;
        kr_parser there = *parser;
        there.token = is_base ? given->base : kr_map_get(&given->members, member->name);
        if (member->is_unnamed) {
            member_values inner = {.members = given->members};
            initialise_members(parser, end, target, &inner);
            continue;
        }
        kr_expr *value = there.token  ? kr_parse_construction(&there, member->type)
                         : is_settled ? NULL
                                      : own_value(parser, owner, member, parser->self);
        if (!value && !record->is_union && kr_needs_construction(parser, member->type)) {
            value = kr_default_value(parser, member->type, given->is_zeroed, target->place);
        }
        if (value) {
            store(parser, end, target, value);
        }
    }
}

static member_values read_member_values(kr_parser *parser, kr_class *owner, const kr_token *colon)
{
    member_values given = {0};
    kr_parser there = *parser;
    for (there.token = colon; there.token && kr_is_among(there.token->text, ": ,");) {
        const kr_token *name = ++there.token;
        const kr_entity *field = kr_map_get(&owner->scope->entities, name->text);
        if (field && field->kind == KR_NAMES_FIELD) {
            kr_map_set(parser->compiler, &given.members, name->text, (void *)++there.token);
        } else {
            bool is_own = kr_class_of(kr_parse_cpp_type(&there)) == owner;
            *(is_own ? &given.delegation : &given.base) = there.token;
        }
        if (!kr_is_among(there.token->text, "( {")) {
            kr_expected(&there, "'('");
        }
        there.token = kr_skip_brackets(parser->compiler, there.token);
    }
    return given;
}

static void open_object(kr_parser *parser, kr_class *owner, const member_values *given)
{
    kr_compiler *compiler = parser->compiler;
    kr_place place = parser->function->place;
    kr_symbol *self = kr_symbol_new(compiler, "self", owner->type, place);
    self->shadows = true;
    parser->self = kr_expr_symbol(compiler, self, place);
    kr_parser there = *parser;
    there.token = given->delegation;
    kr_expr *start = given->delegation ? kr_parse_construction(&there, owner->type)
                     : given->is_zeroed || owner->is_empty
                         ? kr_expr_zero(compiler, owner->type, place)
                         : NULL;
    parser->function->body = kr_define_variable(parser, self, start);
    kr_stmt **end = &parser->function->body->next;
    if (owner->base && owner->base->is_empty && !given->delegation) {
        there.token = given->base;
        kr_expr *base = given->base ? kr_parse_construction(&there, owner->base->type)
                                    : kr_default_value(parser, owner->base->type, false, place);
        if (base && base->has_effects) {
            add_effect(parser, &end, base);
        }
    }
    if (!given->delegation) {
        initialise_members(parser, &end, parser->self, given);
    }
}

void kr_open_constructor(kr_parser *parser, kr_class *owner, const kr_token *initialisers)
{
    member_values given = read_member_values(parser, owner, initialisers);
    open_object(parser, owner, &given);
}

static bool points_into(const kr_expr *expr, const kr_symbol *self)
{
    bool is_address = expr->kind == KR_EXPR_ADDRESS || expr->kind == KR_EXPR_DECAY;
    bool points = is_address && kr_root_of(expr->operands[0]) == self;
    for (size_t i = 0; !is_address && expr->type->kind == KR_POINTER && i < expr->count; i++) {
        points |= points_into(expr->operands[i], self);
    }
    return points;
}

/* The object is moved when it is returned, and such a pointer would stay behind. */
static void refuse_kept_address(void *context, kr_expr *expr)
{
    const kr_parser *parser = context;
    if (expr->kind == KR_EXPR_ASSIGN && expr->operands[0]->kind != KR_EXPR_SYMBOL &&
        points_into(expr->operands[1], parser->self->symbol)) {
        kr_refuse(parser->compiler, expr->place,
                  "a constructor that keeps a pointer into its own object");
    }
}

void kr_close_constructor(kr_parser *parser)
{
    kr_function *function = parser->function;
    kr_visit(&(kr_visitor){.expression = refuse_kept_address, .context = parser}, function->body);
    *kr_end_of(&function->body) = kr_stmt_new(parser->compiler, KR_STMT_RETURN, function->place,
                                              kr_expr_copy(parser->compiler, parser->self));
}

/* A parser inside a new function, which stands for a member that the class has unasked. */
static kr_parser start_implicit(kr_parser *parser, kr_class *owner, const char *verb,
                                const kr_type *result)
{
    kr_compiler *compiler = parser->compiler;
    kr_parser inside = kr_parser_at(parser, parser->token, owner->scope);
    const char *name =
        kr_arena_format(&compiler->arena, "%s_%s", verb, kr_type_word(parser, owner->type));
    inside.function = kr_function_new(compiler, name, result, owner->type->record->place);
    inside.function->is_generated = false;
    return inside;
}

static kr_expr *add_reference(kr_parser *inside, const char *name, const kr_type *type)
{
    type = kr_reference_type(inside, type, KR_TO_LVALUE);
    kr_symbol *symbol = kr_add_parameter(inside->compiler, inside->function, name, type);
    return kr_referent(inside, kr_expr_symbol(inside->compiler, symbol, symbol->place));
}

static kr_expr *implicit_default(kr_parser *parser, kr_class *owner, bool is_zeroed, kr_place place)
{
    kr_function **function = &owner->implicit[is_zeroed ? KR_MAKES_ZEROED : KR_MAKES_DEFAULT];
    if (!*function) {
        kr_parser inside = start_implicit(parser, owner, "make", owner->type);
        kr_descend(parser->compiler, place);
        open_object(&inside, owner, &(member_values){.is_zeroed = is_zeroed});
        kr_ascend(parser->compiler);
        kr_close_constructor(&inside);
        *function = inside.function;
    }
    return kr_expr_call(parser->compiler, *function, NULL, place);
}

/* NULL when what fits is a constructor that the source leaves to the compiler. */
static kr_expr *call_constructor(kr_parser *parser, kr_class *owner, kr_expr **arguments,
                                 size_t count, kr_place place)
{
    kr_call_site site = {
        .name = owner->name, .place = place, .arguments = arguments, .count = count};
    kr_add_candidates(parser, &site, kr_map_get(&owner->scope->entities, KR_CONSTRUCTOR));
    kr_routine *routine = kr_resolve(parser, &site);
    bool is_copy = count == 1 && arguments[0]->type->record == owner->type->record;
    if (!routine && !is_copy && (owner->has_constructors || count > 0)) {
        kr_stop_at_call(parser, &site);
    }
    if (!routine || kr_definition_of(parser, routine)->overload->shape.is_defaulted ||
        (is_copy && (routine->overload->shape.is_template || !site.is_exact))) {
        return NULL;
    }
    return kr_call_routine(parser, routine, &site);
}

kr_expr *kr_default_value(kr_parser *parser, const kr_type *type, bool is_zeroed, kr_place place)
{
    kr_compiler *compiler = parser->compiler;
    if (kr_is_dim3(type)) {
        return kr_cuda_call(compiler, "dim3", NULL, 0, place);
    }
    const kr_class *innermost = kr_class_of(kr_innermost(type));
    if (!kr_needs_construction(parser, type)) {
        return is_zeroed || (innermost && innermost->is_empty) ? kr_expr_zero(compiler, type, place)
                                                               : NULL;
    }
    if (type->kind == KR_ARRAY) {
        kr_expr **parts = kr_expr_array(compiler, type->length);
        for (size_t i = 0; i < type->length; i++) {
            parts[i] = kr_default_value(parser, type->element, is_zeroed, place);
        }
        return kr_expr_new(compiler, KR_EXPR_LIST, type, place, parts, type->length);
    }
    kr_expr *call = call_constructor(parser, kr_class_of(type), NULL, 0, place);
    return call ? call : implicit_default(parser, kr_class_of(type), is_zeroed, place);
}

kr_expr *kr_omitted_part(kr_parser *parser, const kr_type *type, size_t index, kr_place place)
{
    const kr_class *owner = kr_class_of(type);
    kr_expr *value = owner ? own_value(parser, owner, &type->record->members[index], NULL) : NULL;
    return value ? value : kr_default_value(parser, kr_part_type(type, index), true, place);
}

static kr_expr *copy_parts(kr_parser *parser, const kr_expr *whole)
{
    size_t count = kr_part_count(whole->type);
    kr_expr **parts = kr_expr_array(parser->compiler, count);
    for (size_t i = 0; i < count; i++) {
        kr_expr *part = part_of(parser, whole, i);
        parts[i] =
            part->type->kind == KR_ARRAY ? copy_parts(parser, part) : kr_copy_of(parser, part);
    }
    const kr_type *type = kr_unqualified(parser->compiler, whole->type);
    return kr_expr_new(parser->compiler, KR_EXPR_LIST, type, whole->place, parts, count);
}

kr_expr *kr_copy_of(kr_parser *parser, kr_expr *value)
{
    kr_compiler *compiler = parser->compiler;
    kr_class *owner = kr_class_of(value->type);
    if (!owner || !owner->has_own_copy || !kr_is_lvalue(value)) {
        return value;
    }
    kr_expr *call = call_constructor(parser, owner, &value, 1, value->place);
    kr_function **function = &owner->implicit[KR_MAKES_COPY];
    if (!call && !*function) {
        kr_parser inside = start_implicit(parser, owner, "copy", owner->type);
        kr_expr *other =
            add_reference(&inside, "other", kr_qualified(compiler, owner->type, KR_CONST));
        inside.function->body =
            kr_stmt_new(compiler, KR_STMT_RETURN, other->place, copy_parts(&inside, other));
        *function = inside.function;
    }
    return call ? call
                : kr_expr_call(compiler, *function, (kr_expr *[]){kr_pointer_to(parser, value)},
                               value->place);
}

static void assign_parts(kr_parser *parser, kr_stmt ***end, const kr_expr *target,
                         const kr_expr *value)
{
    for (size_t i = 0; i < kr_part_count(target->type); i++) {
        kr_expr *part = part_of(parser, target, i);
        if (part->type->kind == KR_ARRAY) {
            assign_parts(parser, end, part, part_of(parser, value, i));
        } else {
            add_effect(parser, end,
                       kr_operate_as_cpp(parser, "=", part, part_of(parser, value, i)));
        }
    }
}

kr_expr *kr_assign_members(kr_parser *parser, kr_expr *target, kr_expr *value)
{
    kr_compiler *compiler = parser->compiler;
    kr_class *owner = kr_class_of(target->type);
    kr_function **function = &owner->implicit[KR_MAKES_ASSIGNMENT];
    if (!*function) {
        kr_parser inside = start_implicit(parser, owner, "assign",
                                          kr_reference_type(parser, owner->type, KR_TO_LVALUE));
        kr_expr *self = add_reference(&inside, "self", owner->type);
        kr_stmt **end = &inside.function->body;
        assign_parts(
            &inside, &end, self,
            add_reference(&inside, "other", kr_qualified(compiler, owner->type, KR_CONST)));
        *end = kr_stmt_new(compiler, KR_STMT_RETURN, self->place, kr_pointer_to(parser, self));
        *function = inside.function;
    }
    kr_expr *arguments[] = {kr_pointer_to(parser, target), kr_pointer_to(parser, value)};
    return kr_referent(parser, kr_expr_call(compiler, *function, arguments, target->place));
}

kr_expr *kr_construct(kr_parser *parser, const kr_type *type, kr_expr **arguments, size_t count,
                      kr_place place)
{
    kr_compiler *compiler = parser->compiler;
    kr_complete(parser, type);
    if (count == 0) {
        return kr_default_value(parser, kr_unqualified(compiler, type), true, place);
    }
    if (count == 1 && kr_distance_to_base(parser, arguments[0]->type, type) >= 0) {
        return kr_initial_value(parser, arguments[0], type);
    }
    if (kr_is_dim3(type)) {
        return kr_cuda_call(compiler, "dim3", arguments, count, place);
    }
    if (kr_has_constructors(type) &&
        !(count == 1 && !kr_find_converting_constructor(parser, arguments[0], type) &&
          kr_find_converting_method(parser, arguments[0], type, false))) {
        kr_expr *call = call_constructor(parser, kr_class_of(type), arguments, count, place);
        return call ? call : kr_initial_value(parser, arguments[0], type);
    }
    if (count > 1) {
        kr_reject(compiler, place, "'%s' cannot be made from %zu values",
                  kr_type_name(compiler, type), count);
    }
    return kr_convert_as_cpp(parser, arguments[0], type,
                             !type->reference && !kr_has_constructors(type));
}

kr_expr *kr_parse_construction(kr_parser *parser, const kr_type *type)
{
    if (kr_peek(parser, "{") && !kr_is_built_by_call(parser, type)) {
        return kr_parse_initialiser(parser, type);
    }
    kr_place place = kr_here(parser);
    size_t count;
    kr_expr **arguments = kr_parse_arguments(parser, &count);
    return kr_construct(parser, type, arguments, count, place);
}
