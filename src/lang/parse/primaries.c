/* Literals, names and calls. */
#include <math.h>
#include <stdlib.h>

#include "lang/parse/parser.h"
#include "lang/tree/builtins.h"

static kr_expr *integer_literal(kr_parser *parser, const kr_integer_literal *literal)
{
    const char *text = parser->token->text;
    kr_type_kind kind = literal->has_long_suffix ? KR_LONG : KR_INT;
    for (; kind < KR_ULONG; kind++) {
        const kr_type *type = kr_scalar_type(kind);
        bool is_allowed = kr_is_signed(type) ? !literal->has_unsigned_suffix
                                             : literal->has_unsigned_suffix || !literal->is_decimal;
        if (is_allowed && literal->value <= kr_highest(type)) {
            break;
        }
    }
    kr_expr *expr =
        kr_expr_integer(parser->compiler, kr_scalar_type(kind), literal->value, kr_here(parser));
    if (text[0] == '0' && (text[1] | 0x20) == 'x') {
        expr->text = kr_arena_copy(&parser->compiler->arena, text, strcspn(text, "uUlL"));
    }
    return expr;
}

static kr_expr *number_literal(kr_parser *parser)
{
    kr_compiler *compiler = parser->compiler;
    kr_integer_literal literal;
    if (kr_read_integer(parser->token, &literal)) {
        return integer_literal(parser, &literal);
    }
    const char *text = parser->token->text;
    char *suffix;
    double value = strtod(text, &suffix);
    if (kr_is_among(suffix, "h H")) {
        kr_refuse(compiler, kr_here(parser), "half precision (%s)", text);
    }
    if (!strpbrk(text, strpbrk(text, "xX") ? "pP" : ".eE") ||
        (*suffix && !kr_is_among(suffix, "f F"))) {
        kr_reject(compiler, kr_here(parser), "'%.80s' is not a valid number", text);
    }
    if (*suffix || !(compiler->target->has_double || parser->is_cuda)) {
        if (!*suffix) {
            kr_note(compiler, "the device has no double, so literals such as 0.5 are floats");
        }
        return kr_expr_real(compiler, kr_scalar_type(KR_FLOAT), strtof(text, NULL),
                            kr_here(parser));
    }
    return kr_expr_real(compiler, kr_scalar_type(KR_DOUBLE), value, kr_here(parser));
}

static kr_expr *character_literal(kr_parser *parser)
{
    const char *text = parser->token->text + 1;
    int value = kr_read_character(&text);
    if (!kr_same(text, "'")) {
        kr_reject(parser->compiler, kr_here(parser), "%s is not one character",
                  parser->token->text);
    }
    return kr_expr_integer(parser->compiler, kr_scalar_type(KR_INT), (uint64_t)value,
                           kr_here(parser));
}

kr_expr **kr_parse_arguments(kr_parser *parser, size_t *count)
{
    kr_expr **arguments = NULL;
    *count = 0;
    kr_expect(parser, "(");
    for (bool more = !kr_peek(parser, ")"); more; more = kr_accept(parser, ",")) {
        KR_APPEND(parser->compiler, kr_expr *, arguments, *count, kr_parse_assignment(parser));
    }
    kr_expect(parser, ")");
    return arguments;
}

static kr_expr **parse_counted_arguments(kr_parser *parser, const char *name, size_t wanted,
                                         kr_place place)
{
    size_t count;
    kr_expr **arguments = kr_parse_arguments(parser, &count);
    if (count != wanted) {
        kr_reject(parser->compiler, place, "'%s' takes %zu arguments, not %zu", name, wanted,
                  count);
    }
    return arguments;
}

static kr_expr *parse_call(kr_parser *parser, kr_function *function, kr_place place)
{
    if (!function->is_defined) {
        kr_reject(parser->compiler, place, "'%s' is declared but never defined", function->name);
    }
    kr_expr **arguments =
        parse_counted_arguments(parser, function->name, function->parameter_count, place);
    for (size_t i = 0; i < function->parameter_count; i++) {
        arguments[i] = kr_coerce(parser->compiler, arguments[i], function->parameters[i]->type);
    }
    return kr_expr_call(parser->compiler, function, arguments, place);
}

/* `second` may be NULL. */
static kr_expr *call_builtin(kr_compiler *compiler, const char *name, kr_expr *first,
                             kr_expr *second)
{
    return kr_builtin_call(compiler, kr_builtin_find(compiler, name), (kr_expr *[]){first, second},
                           second ? 2 : 1, first->place);
}

static kr_expr *saturated(kr_compiler *compiler, kr_expr *value, const kr_type *type)
{
    if (kr_is_real(value->type)) {
        value = call_builtin(compiler, "convert_saturated", value, NULL);
        value->type = type;
        return value;
    }
    const kr_type *component = kr_scalar_type(value->type->kind);
    if (kr_lowest(type) > kr_lowest(component)) {
        kr_expr *low =
            kr_expr_integer(compiler, component, (uint64_t)kr_lowest(type), value->place);
        value = call_builtin(compiler, "max", value, low);
    }
    if (kr_highest(type) < kr_highest(component)) {
        kr_expr *high = kr_expr_integer(compiler, component, kr_highest(type), value->place);
        value = call_builtin(compiler, "min", value, high);
    }
    return kr_convert(compiler, value, type);
}

/* convert_TYPE, with _sat and a rounding mode or without. NULL when `name` is no such thing. */
static kr_expr *parse_conversion(kr_parser *parser, const char *name, kr_place place)
{
    kr_compiler *compiler = parser->compiler;
    const char *words = name + strlen("convert_");
    const char *mode = words + strcspn(words, "_");
    const kr_type *type =
        kr_named_type(parser, kr_arena_copy(&compiler->arena, words, (size_t)(mode - words)));
    bool saturates = kr_starts_with(mode, "_sat");
    mode += saturates ? strlen("_sat") : 0;
    if (!type || (*mode && !kr_is_among(mode, "_rte _rtz _rtp _rtn")) ||
        (saturates && kr_is_real(type))) {
        return NULL;
    }
    kr_expr *value = parse_counted_arguments(parser, name, 1, place)[0];
    if (!kr_is_number(value->type) || value->type->width != type->width) {
        kr_reject(compiler, place, "'%s' cannot take '%s'", name,
                  kr_type_name(compiler, value->type));
    }
    bool is_exact = value->type->kind == type->kind || kr_bits_of(value->type) < kr_bits_of(type);
    if (kr_is_real(type) && !is_exact && kr_is_among(mode, "_rtz _rtp _rtn")) {
        kr_refuse(compiler, place, "the rounding mode of %s", name);
    }
    if (kr_is_real(value->type) && kr_is_integer(type) && kr_is_among(mode, "_rte _rtp _rtn")) {
        const char *directed = kr_same(mode, "_rtp") ? "ceil" : "floor";
        value = call_builtin(compiler, kr_same(mode, "_rte") ? "rint" : directed, value, NULL);
    }
    return saturates ? saturated(compiler, value, type) : kr_convert(compiler, value, type);
}

/* A function and not ?:, since it evaluates all its arguments. */
static kr_expr *parse_select(kr_parser *parser, kr_place place)
{
    kr_compiler *compiler = parser->compiler;
    kr_expr **arguments = parse_counted_arguments(parser, "select", 3, place);
    if (kr_is_vector(arguments[2]->type) ||
        !(arguments[0]->has_effects || arguments[1]->has_effects)) {
        kr_expr *choice = kr_conditional(compiler, arguments[2], arguments[1], arguments[0]);
        bool are_alike = kr_same_type(arguments[0]->type, arguments[1]->type) &&
                         arguments[0]->type->width == choice->type->width;
        return are_alike ? kr_convert(compiler, choice, arguments[0]->type) : choice;
    }
    arguments[2] = kr_truth(compiler, arguments[2]);
    return kr_builtin_call(compiler, kr_builtin_find(compiler, "select"), arguments, 3, place);
}

/* Only its arguments' effects remain. */
static kr_expr *parse_prefetch(kr_parser *parser, kr_place place)
{
    kr_compiler *compiler = parser->compiler;
    kr_expr **arguments = parse_counted_arguments(parser, "prefetch", 2, place);
    kr_note(compiler, "the hint 'prefetch' is dropped");
    return kr_cast(compiler, kr_binary(compiler, ",", arguments[0], arguments[1]),
                   kr_scalar_type(KR_VOID));
}

static bool is_refused_builtin(const char *name)
{
    static const char *const prefixes[] = {
        "read_image", "write_image", "get_image_",  "async_work_group_", "vload",
        "vstore",     "sub_group_",  "work_group_", "get_sub_group_",
    };
    for (size_t i = 0; i < KR_COUNT(prefixes); i++) {
        if (kr_starts_with(name, prefixes[i])) {
            return true;
        }
    }
    return kr_is_among(name, "printf shuffle shuffle2 get_work_dim wait_group_events remquo nan "
                             "lgamma_r asm __asm __asm__");
}

static kr_expr *parse_builtin_call(kr_parser *parser, const char *name, kr_place place)
{
    kr_compiler *compiler = parser->compiler;
    if (kr_same(name, "select")) {
        return parse_select(parser, place);
    }
    if (kr_same(name, "prefetch")) {
        return parse_prefetch(parser, place);
    }
    const kr_builtin *builtin = kr_builtin_find(compiler, name);
    if (builtin) {
        size_t count;
        kr_expr **arguments = kr_parse_arguments(parser, &count);
        return kr_builtin_call(compiler, builtin, arguments, count, place);
    }
    if (kr_starts_with(name, "as_")) {
        const kr_symbol *generic = parser->instance ? kr_look_up(parser, name + 3) : NULL;
        const kr_type *type = generic ? generic->type : kr_named_type(parser, name + 3);
        if (type) {
            return kr_bitcast(compiler, parse_counted_arguments(parser, name, 1, place)[0], type);
        }
    }
    return kr_starts_with(name, "convert_") ? parse_conversion(parser, name, place) : NULL;
}

static kr_expr *builtin_value(kr_compiler *compiler, const char *name, kr_place place)
{
    if (kr_is_among(name, "true false")) {
        return kr_expr_integer(compiler, kr_scalar_type(KR_BOOL), name[0] == 't', place);
    }
    if (kr_is_among(name, "__infinity __nan")) {
        return kr_expr_real(compiler, kr_scalar_type(KR_FLOAT), name[2] == 'i' ? INFINITY : NAN,
                            place);
    }
    return NULL;
}

static kr_expr *parse_cuda_name(kr_parser *parser, const char *name, kr_place place)
{
    kr_compiler *compiler = parser->compiler;
    if (kr_peek(parser, "(") && kr_cuda_has_function(name)) {
        size_t count;
        kr_expr **arguments = kr_parse_arguments(parser, &count);
        return kr_cuda_call(compiler, name, arguments, count, place);
    }
    const char *member = kr_accept(parser, ".") ? kr_expect_name(parser) : NULL;
    kr_expr *expr = kr_cuda_value(compiler, name, member, place);
    return expr ? expr : builtin_value(compiler, name, place);
}

static kr_expr *parse_name(kr_parser *parser)
{
    kr_compiler *compiler = parser->compiler;
    kr_place place = kr_here(parser);
    const char *name = parser->token->text;
    kr_symbol *symbol = kr_look_up(parser, name);
    if (symbol ? symbol->kind == KR_SYMBOL_TYPEDEF : kr_is_keyword(parser, name)) {
        kr_expected(parser, "a value");
    }
    parser->token++;
    if (symbol && symbol->kind == KR_SYMBOL_FUNCTION) {
        return parse_call(parser, symbol->function, place);
    }
    if (symbol && symbol->kind == KR_SYMBOL_ENUMERATOR && !symbol->is_static) {
        return kr_expr_copy(compiler, symbol->value);
    }
    if (symbol && symbol->is_extern_shared) {
        kr_expr *all = kr_expr_symbol(compiler, parser->extern_shared, place);
        return kr_same_type(all->type, symbol->type)
                   ? all
                   : kr_cast(compiler, all,
                             kr_pointer_type(compiler, symbol->type->element, place));
    }
    if (symbol) {
        return kr_expr_symbol(compiler, symbol, place);
    }
    kr_expr *expr = parser->is_cuda        ? parse_cuda_name(parser, name, place)
                    : kr_peek(parser, "(") ? parse_builtin_call(parser, name, place)
                                           : builtin_value(compiler, name, place);
    if (!expr && is_refused_builtin(name)) {
        kr_refuse(compiler, place, "%s", name);
    }
    if (!expr) {
        kr_reject(compiler, place, "'%s' is not declared", name);
    }
    return expr;
}

kr_expr *kr_parse_primary(kr_parser *parser)
{
    kr_expr *expr;
    switch (parser->token->kind) {
    case KR_TOKEN_NAME:
        return parse_name(parser);
    case KR_TOKEN_NUMBER:
        expr = number_literal(parser);
        break;
    case KR_TOKEN_CHARACTER:
        expr = character_literal(parser);
        break;
    case KR_TOKEN_STRING:
        kr_refuse(parser->compiler, kr_here(parser), "a string");
    default:
        if (!kr_accept(parser, "(")) {
            kr_expected(parser, "a value");
        }
        if (kr_peek(parser, "{")) {
            kr_refuse(parser->compiler, kr_here(parser), "a statement expression");
        }
        expr = kr_parse_expression(parser);
        kr_expect(parser, ")");
        return expr;
    }
    parser->token++;
    return expr;
}
