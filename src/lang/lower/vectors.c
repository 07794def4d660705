/* A vector operation that the target lacks becomes a small function that works by components. */
#include "lang/lower/passes.h"

static const char *operation_name(kr_compiler *compiler, const kr_expr *expr)
{
    static const char *const operators[][2] = {
        {"+", "add"},       {"-", "subtract"},    {"*", "multiply"}, {"/", "divide"},
        {"%", "rem"},       {"&", "and"},         {"|", "or"},       {"^", "xor"},
        {"<", "less"},      {">", "greater"},     {"<=", "at_most"}, {">=", "at_least"},
        {"==", "equal"},    {"!=", "unequal"},    {"&&", "both"},    {"||", "either"},
        {"<<", "shift_up"}, {">>", "shift_down"},
    };
    char lanes[KR_MAX_WIDTH];
    size_t row = 0;
    switch (expr->kind) {
    case KR_EXPR_BUILTIN:
        return expr->builtin->name;
    case KR_EXPR_UNARY:
        return expr->op[0] == '-' ? "negate" : "invert";
    case KR_EXPR_BINARY:
        while (!kr_same(operators[row][0], expr->op)) {
            row++;
        }
        return operators[row][1];
    case KR_EXPR_SWIZZLE:
        for (unsigned i = 0; i < expr->type->width; i++) {
            lanes[i] = "xyzw"[expr->lanes[i]];
        }
        return kr_arena_copy(&compiler->arena, lanes, expr->type->width);
    case KR_EXPR_CONDITIONAL:
        return "select";
    case KR_EXPR_CONVERT:
        return "convert";
    case KR_EXPR_BITCAST:
        return "as";
    default:
        return expr->kind == KR_EXPR_SPLAT ? "splat" : "join";
    }
}

typedef kr_expr *body_maker(kr_compiler *compiler, const kr_expr *operation);

/* Scalars that were spread over a vector are passed as they are, as long as one vector is left. */
static kr_expr **arguments_of(kr_compiler *compiler, const kr_expr *expr)
{
    kr_expr **arguments = kr_expr_array(compiler, expr->count);
    bool has_vector = false;
    for (size_t i = 0; i < expr->count; i++) {
        kr_expr *operand = expr->operands[i];
        bool stays = operand->kind != KR_EXPR_SPLAT || (i + 1 == expr->count && !has_vector);
        arguments[i] = stays ? operand : operand->operands[0];
        has_vector |= stays;
    }
    return arguments;
}

static kr_function *write_function(kr_lowering *lowering, const kr_expr *expr,
                                   kr_expr *const *arguments, body_maker *make_body)
{
    static const char *const names[KR_MAX_WIDTH] = {"a", "b", "c", "d"};
    kr_compiler *compiler = lowering->compiler;
    const char *name = kr_arena_format(&compiler->arena, "kr_%s_%s", operation_name(compiler, expr),
                                       kr_type_name(compiler, expr->type));
    kr_function *function =
        kr_function_new(compiler, name, kr_unqualified(compiler, expr->type), expr->place);
    if (lowering->dialect->overloads_operators &&
        (expr->kind == KR_EXPR_UNARY || expr->kind == KR_EXPR_BINARY)) {
        function->op = expr->op;
    }
    kr_expr *operands[KR_MAX_WIDTH];
    for (size_t i = 0; i < expr->count; i++) {
        kr_symbol *parameter = kr_add_parameter(compiler, function, names[i],
                                                kr_unqualified(compiler, arguments[i]->type));
        operands[i] = kr_convert(compiler, kr_expr_symbol(compiler, parameter, expr->place),
                                 expr->operands[i]->type);
    }
    kr_expr *result = make_body(compiler, kr_expr_like(compiler, expr, operands));
    function->body = kr_stmt_new(compiler, KR_STMT_RETURN, expr->place, result);
    kr_lower_function(lowering, function);
    return function;
}

static kr_expr *call_generated(kr_lowering *lowering, const kr_expr *expr, body_maker *make_body)
{
    kr_compiler *compiler = lowering->compiler;
    kr_expr **arguments = arguments_of(compiler, expr);
    const char *key = kr_arena_format(&compiler->arena, "%s %s", kr_type_name(compiler, expr->type),
                                      operation_name(compiler, expr));
    for (size_t i = 0; i < expr->count; i++) {
        key = kr_arena_format(&compiler->arena, "%s,%s", key,
                              kr_type_name(compiler, arguments[i]->type));
    }
    kr_function *function = kr_map_get(&lowering->generated, key);
    if (!function) {
        function = write_function(lowering, expr, arguments, make_body);
        kr_map_set(compiler, &lowering->generated, key, function);
    }
    kr_expr *call = kr_expr_call(compiler, function, arguments, expr->place);
    call->has_effects = expr->has_effects;
    return call;
}

static kr_expr *by_components(kr_compiler *compiler, const kr_expr *operation)
{
    kr_expr *components[KR_MAX_WIDTH];
    for (unsigned i = 0; i < operation->type->width; i++) {
        components[i] = kr_component_of_operation(compiler, operation, i);
    }
    return kr_expr_new(compiler, KR_EXPR_LIST, kr_unqualified(compiler, operation->type),
                       operation->place, components, operation->type->width);
}

kr_expr *kr_call_by_components(kr_lowering *lowering, kr_expr *expr)
{
    return call_generated(lowering, expr, by_components);
}

/* Component `lane` of type `to`, from the little-endian bits of a value with other components. */
static kr_expr *regrouped_component(kr_compiler *compiler, const kr_expr *value, const kr_type *to,
                                    unsigned lane)
{
    const kr_type *from = kr_scalar_type(value->type->kind);
    const kr_type *source_bits = kr_integer_like(from, false);
    const kr_type *target_bits = kr_integer_like(to, false);
    unsigned first_bit = lane * kr_bits_of(to);
    unsigned step = (unsigned)kr_min(kr_bits_of(from), kr_bits_of(to));
    kr_expr *bits = NULL;
    for (unsigned bit = first_bit; bit < first_bit + kr_bits_of(to); bit += step) {
        kr_expr *part = kr_component(compiler, value, bit / kr_bits_of(from));
        part = kr_bitcast(compiler, part, source_bits);
        if (bit % kr_bits_of(from) > 0) {
            part = kr_binary_with(compiler, ">>", part, bit % kr_bits_of(from));
        }
        part = kr_convert(compiler, part, target_bits);
        bits = bits ? kr_binary(compiler, "|", bits,
                                kr_binary_with(compiler, "<<", part, bit - first_bit))
                    : part;
    }
    return kr_bitcast(compiler, kr_convert(compiler, bits, target_bits), to);
}

static kr_expr *regrouped(kr_compiler *compiler, const kr_expr *bitcast)
{
    const kr_type *type = bitcast->type;
    kr_expr *components[KR_MAX_WIDTH] = {0};
    for (unsigned i = 0; i < type->width; i++) {
        components[i] =
            regrouped_component(compiler, bitcast->operands[0], kr_scalar_type(type->kind), i);
    }
    return kr_is_vector(type)
               ? kr_expr_new(compiler, KR_EXPR_LIST, type, bitcast->place, components, type->width)
               : components[0];
}

kr_expr *kr_regroup_bits(kr_lowering *lowering, kr_expr *bitcast)
{
    return call_generated(lowering, bitcast, regrouped);
}

/* Leaves only vectors that are made from one scalar for each component. */
kr_expr *kr_lower_vector_shape(void *context, kr_expr *expr, bool is_discarded)
{
    (void)is_discarded;
    kr_lowering *lowering = context;
    bool is_shape = expr->kind == KR_EXPR_SPLAT || expr->kind == KR_EXPR_SWIZZLE ||
                    (expr->kind == KR_EXPR_LIST && expr->count < expr->type->width);
    if (!is_shape || !kr_is_vector(expr->type)) {
        return expr;
    }
    for (size_t i = 0; i < expr->count; i++) {
        if (!kr_is_simple(expr->operands[i])) {
            return kr_call_by_components(lowering, expr);
        }
    }
    return by_components(lowering->compiler, expr);
}
