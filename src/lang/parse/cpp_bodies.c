/* From a signature to a function of the tree, and its body. */
#include "lang/parse/cpp.h"

static const char *operator_word(const char *op, size_t operand_count)
{
    static const char *const words[][2] = {
        {"+", "add"},
        {"-", "subtract"},
        {"*", "multiply"},
        {"/", "divide"},
        {"%", "remainder"},
        {"&", "bit_and"},
        {"|", "bit_or"},
        {"^", "bit_xor"},
        {"<<", "shift_left"},
        {">>", "shift_right"},
        {"==", "equal"},
        {"!=", "unequal"},
        {"<", "less"},
        {">", "greater"},
        {"<=", "less_equal"},
        {">=", "greater_equal"},
        {"=", "assign"},
        {"+=", "add_to"},
        {"-=", "subtract_from"},
        {"*=", "multiply_by"},
        {"/=", "divide_by"},
        {"++", "increment"},
        {"--", "decrement"},
        {"[]", "at"},
        {"()", "call"},
        {"->", "arrow"},
    };
    if (operand_count == 1 && kr_is_among(op, "- *")) {
        return op[0] == '-' ? "negate" : "follow";
    }
    for (size_t i = 0; i < KR_COUNT(words); i++) {
        if (kr_same(op, words[i][0])) {
            return words[i][1];
        }
    }
    return "operate";
}

static const char *function_name(const kr_parser *parser, const kr_routine *routine)
{
    kr_arena *arena = &parser->compiler->arena;
    const kr_overload *overload = routine->overload;
    const char *name = overload->shape.name;
    const char *owner = overload->owner ? kr_type_word(parser, overload->owner->type) : NULL;
    if (kr_is_constructor(overload)) {
        return kr_arena_format(arena, "make_%s", owner);
    }
    if (kr_same(name, KR_CONVERSION)) {
        return kr_arena_format(arena, "%s_as_%s", owner, kr_type_word(parser, routine->result));
    }
    if (kr_token_is(overload->shape.name_token, "operator") || !overload->shape.first) {
        name = operator_word(name + strlen("operator"), routine->parameter_count + (owner != NULL));
        for (size_t i = 0; !owner && i < routine->parameter_count; i++) {
            name = kr_arena_format(arena, "%s_%s", name,
                                   kr_type_word(parser, routine->parameters[i]->type));
        }
    } else {
        name = kr_instance_name(parser, name, routine->arguments);
    }
    return owner ? kr_arena_format(arena, "%s_%s", owner, name) : name;
}

static bool is_constant_number(const kr_type *type)
{
    return type->reference && kr_is_number(type->element) && kr_cv_of(type->element) == KR_CONST;
}

/* As min, max and clamp are written. GLSL could not say which of its arguments such a result is. */
static bool chooses_among_numbers(const kr_routine *routine)
{
    bool chooses =
        !routine->self && is_constant_number(routine->result) && routine->parameter_count > 1;
    for (size_t i = 0; i < routine->parameter_count; i++) {
        chooses &= is_constant_number(routine->parameters[i]->type);
    }
    return chooses;
}

static void add_parameter(const kr_parser *parser, kr_function *function, kr_symbol *symbol)
{
    kr_add_variable(parser->compiler, function, symbol);
    kr_list_parameter(parser->compiler, function, symbol);
}

static void make_function(kr_parser *parser, kr_routine *routine)
{
    kr_compiler *compiler = parser->compiler;
    const kr_overload *overload = routine->overload;
    kr_place place = overload->shape.name_token->place;
    for (size_t i = 0; i < routine->parameter_count; i++) {
        const kr_symbol *parameter = routine->parameters[i];
        kr_complete(parser, parameter->type);
        if (!kr_is_complete(parameter->type)) {
            kr_reject(compiler, parameter->place, "'%s' has an incomplete type", parameter->name);
        }
    }
    kr_complete(parser, routine->result);
    if (routine->result->kind == KR_ARRAY ||
        (routine->result->record && !kr_is_complete(routine->result))) {
        kr_reject(compiler, place, "a function cannot return this type");
    }
    kr_function *function = KR_NEW(compiler, kr_function);
    if (overload->owner && !overload->shape.is_static && !kr_is_constructor(overload)) {
        kr_complete(parser, overload->owner->type);
        const kr_type *type =
            kr_qualified(compiler, overload->owner->type, overload->shape.is_const ? KR_CONST : 0);
        routine->self =
            kr_symbol_new(compiler, "self", kr_reference_type(parser, type, KR_TO_LVALUE), place);
        routine->self->shadows = true;
        add_parameter(parser, function, routine->self);
    }
    for (size_t i = 0; i < routine->parameter_count; i++) {
        add_parameter(parser, function, routine->parameters[i]);
    }
    routine->returns_copy = chooses_among_numbers(routine);
    function->result = kr_unqualified(compiler, routine->returns_copy ? routine->result->element
                                                                      : routine->result);
    function->name = function_name(parser, routine);
    function->place = place;
    function->is_defined = true;
    function->is_kernel = overload->shape.is_kernel;
    function->cpp = routine;
    routine->scope->function = routine->function = function;
}

/* A function of a header that the compiler brings has the place of its first call. */
static bool is_built_in(const kr_shape *shape)
{
    return kr_cuda_header(shape->name_token->place.path) != NULL;
}

kr_function *kr_function_of(kr_parser *parser, kr_routine *routine, kr_place place)
{
    routine = kr_definition_of(parser, routine);
    const kr_shape *shape = &routine->overload->shape;
    if (routine->late_failure) {
        kr_raise(parser, routine->late_failure);
    }
    if (!parser->is_unevaluated && !shape->is_on_device) {
        kr_reject(parser->compiler, place,
                  "'%s' is a function of the host, which a kernel cannot call", shape->name);
    }
    if (!parser->is_unevaluated && !shape->body) {
        kr_reject(parser->compiler, place, "'%s' is %s", shape->name,
                  shape->is_deleted ? "deleted" : "declared but never defined");
    }
    if (!routine->function) {
        make_function(parser, routine);
        routine->function->place = is_built_in(shape) ? place : routine->function->place;
    }
    if (kr_has_auto(parser, routine->function->result) && shape->body) {
        kr_need_body(parser, routine->function);
    }
    if (kr_has_auto(parser, routine->function->result)) {
        kr_refuse(parser->compiler, place, "a call of '%s' before its result's type is known",
                  shape->name);
    }
    return routine->function;
}

static void parse_body(kr_parser *parser, void *context)
{
    const kr_routine *routine = context;
    const kr_overload *overload = routine->overload;
    if (kr_is_constructor(overload)) {
        kr_open_constructor(parser, overload->owner, overload->shape.initialisers);
    } else if (routine->self) {
        parser->self =
            kr_referent(parser, kr_expr_symbol(parser->compiler, routine->self, kr_here(parser)));
    }
    kr_parse_body(parser);
}

void kr_need_body(kr_parser *parser, kr_function *function)
{
    kr_routine *routine = function->cpp;
    if (routine && !routine->is_started && routine->overload->shape.body) {
        routine->is_started = true;
        kr_parser inside = kr_parser_at(parser, routine->overload->shape.body, routine->scope);
        inside.function = function;
        inside.caller = is_built_in(&routine->overload->shape) ? &function->place : NULL;
        inside.template_depth = routine->template_depth;
        kr_descend(parser->compiler, function->place);
        routine->late_failure = kr_try(&inside, parse_body, routine);
        kr_ascend(parser->compiler);
        routine->is_finished = !routine->late_failure;
    }
    if (routine && routine->late_failure) {
        kr_raise(parser, routine->late_failure);
    }
}

kr_expr *kr_returned_value(kr_parser *parser, kr_expr *value)
{
    kr_function *function = parser->function;
    if (kr_is_constructor(function->cpp->overload)) {
        return kr_expr_copy(parser->compiler, parser->self);
    }
    if (kr_has_auto(parser, function->result)) {
        function->result =
            kr_unqualified(parser->compiler, value ? kr_deduce_auto(parser, function->result, value)
                                                   : kr_scalar_type(KR_VOID));
    }
    if (!value || function->result->kind == KR_VOID) {
        return value;
    }
    value = kr_initial_value(parser, value, function->result);
    if (function->result->reference && value->kind == KR_EXPR_ADDRESS &&
        !kr_is_lvalue(value->operands[0])) {
        kr_refuse(parser->compiler, value->place, "a result that refers to a temporary");
    }
    return value;
}

void kr_close_function(kr_parser *parser)
{
    kr_function *function = parser->function;
    if (kr_is_constructor(function->cpp->overload)) {
        kr_close_constructor(parser);
    } else if (kr_has_auto(parser, function->result)) {
        function->result = kr_scalar_type(KR_VOID);
    }
}
