/* OpenCL C's names, calls, swizzles and operators. */
#include <math.h>

#include "lang/parse/parser.h"
#include "lang/tree/builtins.h"

static kr_expr **parse_counted_arguments(kr_parser *parser, const char *name, size_t wanted,
                                         kr_place place)
{
    if (!kr_peek(parser, "(")) {
        kr_expected(parser, "'('");
    }
    size_t count;
    kr_expr **arguments = kr_parse_arguments(parser, &count);
    if (count != wanted) {
        kr_reject(parser->compiler, place, "'%s' takes %zu arguments, not %zu", name, wanted,
                  count);
    }
    return arguments;
}

/* An overload of a built-in function serves only the very types that it names. */
static kr_expr *parse_call(kr_parser *parser, const kr_entity *entity, kr_place place)
{
    kr_compiler *compiler = parser->compiler;
    kr_function *function = entity->function;
    size_t count = function->parameter_count;
    kr_expr **arguments;
    if ((entity->is_overloadable || entity->namesake) && kr_peek(parser, "(")) {
        const kr_builtin *builtin = kr_builtin_find(compiler, entity->name);
        arguments = kr_parse_arguments(parser, &count);
        function = kr_choose_opencl_overload(parser, entity, arguments, count, builtin != NULL);
        if (builtin && !(function && function->is_defined)) {
            return kr_builtin_call(compiler, builtin, arguments, count, place);
        }
        if (!function) {
            kr_reject_call(compiler, entity->name, arguments, count, place);
        }
    } else {
        arguments = parse_counted_arguments(parser, function->name, count, place);
    }
    if (!function->is_defined) {
        kr_reject(compiler, place, "'%s' is declared but never defined", function->name);
    }
    for (size_t i = 0; i < count; i++) {
        arguments[i] = kr_coerce(compiler, arguments[i], function->parameters[i]->type);
    }
    return kr_expr_call(compiler, function, arguments, place);
}

/* convert_TYPE, with _sat and a rounding mode or without. NULL when `name` is no such thing. */
static kr_expr *parse_conversion(kr_parser *parser, const char *name, kr_place place)
{
    kr_compiler *compiler = parser->compiler;
    const char *words = name + strlen("convert_");
    const char *mode = words + strcspn(words, "_");
    const kr_type *type =
        kr_opencl_type(parser, kr_arena_copy(&compiler->arena, words, (size_t)(mode - words)));
    bool saturates = kr_starts_with(mode, "_sat");
    mode += saturates ? strlen("_sat") : 0;
    if (!type || (*mode && !kr_is_among(mode, "_rte _rtz _rtp _rtn")) ||
        (saturates && kr_is_real(type))) {
        return NULL;
    }
    kr_expr *value = parse_counted_arguments(parser, name, 1, place)[0];
    kr_refuse_half(compiler, value->type, place);
    kr_refuse_half(compiler, type, place);
    if (!kr_is_number(value->type) || value->type->width != type->width) {
        kr_reject(compiler, place, "'%s' cannot take '%s'", name,
                  kr_type_name(compiler, value->type));
    }
    kr_rounding rounding = kr_is_real(type) ? KR_TO_NEAREST : KR_TO_ZERO;
    if (*mode) {
        static const char letters[] = {[KR_TO_NEAREST] = 'e',
                                       [KR_TO_ZERO] = 'z',
                                       [KR_UPWARD] = 'p',
                                       [KR_DOWNWARD] = 'n',
                                       '\0'};
        rounding = (kr_rounding)strcspn(letters, mode + strlen("_rt"));
    }
    return kr_convert_rounded(compiler, value, type, rounding, saturates);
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
        "read_image",    "write_image",   "get_image_",       "async_work_group_", "vload",
        "vstore",        "sub_group_",    "work_group_",      "get_sub_group_",    "memory_scope_",
        "memory_order_", "atomic_fetch_", "intel_sub_group_", "__builtin_",
    };
    for (size_t i = 0; i < KR_COUNT(prefixes); i++) {
        if (kr_starts_with(name, prefixes[i])) {
            return true;
        }
    }
    return kr_is_among(name, "asm __asm __asm__");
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
    if (builtin || kr_same(name, "printf")) {
        parser->reading->has_wide_vectors |= kr_is_among(name, "vload8 vload16 vstore8 vstore16");
        size_t count;
        kr_expr **arguments = kr_parse_arguments(parser, &count);
        return !builtin ? kr_drop_call(compiler, name, arguments, count, place)
                        : kr_builtin_call(compiler, builtin, arguments, count, place);
    }
    kr_expr *spelled_out = kr_parse_spelled_out_call(parser, name, place);
    if (spelled_out) {
        return spelled_out;
    }
    if (kr_starts_with(name, "as_")) {
        const kr_entity *generic = parser->instance ? kr_look_up(parser, name + 3) : NULL;
        const kr_type *type = generic ? generic->type : kr_opencl_type(parser, name + 3);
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

kr_expr *kr_parse_opencl_value(kr_parser *parser)
{
    kr_compiler *compiler = parser->compiler;
    kr_place place = kr_here(parser);
    const char *name = parser->token->text;
    const kr_entity *entity = kr_look_up(parser, name);
    if (entity ? entity->kind == KR_NAMES_TYPE : kr_is_keyword(parser, name)) {
        kr_expected(parser, "a value");
    }
    parser->token++;
    if (entity && entity->function) {
        return parse_call(parser, entity, place);
    }
    if (entity) {
        return entity->symbol ? kr_expr_symbol(compiler, entity->symbol, place)
                              : kr_expr_copy(compiler, entity->value);
    }
    kr_expr *expr = kr_peek(parser, "(") ? parse_builtin_call(parser, name, place)
                                         : builtin_value(compiler, name, place);
    if (!expr && is_refused_builtin(name)) {
        kr_refuse(compiler, place, "%s", name);
    }
    if (!expr) {
        kr_reject(compiler, place, "'%s' is not declared", name);
    }
    return expr;
}

/* Fills `lanes` for a name such as xy, s01 or hi, and returns how many: 0 if it is no such name. */
static unsigned read_lanes(const char *name, unsigned width, uint8_t *lanes)
{
    unsigned count = 0;
    if (kr_is_among(name, "lo hi even odd")) {
        unsigned half = (width + 1) / 2;
        unsigned first = name[0] == 'h' ? half : name[0] == 'o';
        for (; count < half; count++) {
            unsigned lane = first + count * (strlen(name) > 2 ? 2 : 1);
            lanes[count] = (uint8_t)kr_min(lane, width - 1); /* a fourth of three is undefined */
        }
        return count;
    }
    const char *alphabet = strchr("rgba", name[0]) ? "rgba" : "xyzw";
    if ((name[0] | 0x20) == 's') {
        alphabet = "0123456789abcdef";
        name++;
    }
    for (; name[count]; count++) {
        const char *letter = strchr(alphabet, name[count] | 0x20);
        if (!letter || letter - alphabet >= width || count == KR_MAX_SOURCE_WIDTH) {
            return 0;
        }
        lanes[count] = (uint8_t)(letter - alphabet);
    }
    return kr_is_vector_width(count) ? count : 0;
}

kr_expr *kr_parse_opencl_member(kr_parser *parser, kr_expr *base)
{
    kr_compiler *compiler = parser->compiler;
    kr_place place = kr_here(parser);
    const char *name = kr_expect_name(parser);
    uint8_t lanes[KR_MAX_SOURCE_WIDTH];
    unsigned count = kr_is_vector(base->type) ? read_lanes(name, base->type->width, lanes) : 0;
    if (count > 0) {
        parser->reading->has_wide_vectors |= count > KR_MAX_WIDTH;
        return kr_swizzle(compiler, base, lanes, count);
    }
    kr_expr *member = kr_member_named(compiler, base, name);
    if (!member) {
        kr_refuse_half(compiler, base->type, place);
        kr_reject(compiler, place, "'%s' has no member '%s'", kr_type_name(compiler, base->type),
                  name);
    }
    return member;
}

/* OpenCL takes a shift's count modulo the bits of what is shifted. */
static kr_expr *right_operand(kr_parser *parser, const char *op, const kr_expr *left,
                              kr_expr *right)
{
    if (!kr_is_among(op, "<< >> <<= >>=") || !kr_is_integer(left->type) ||
        !kr_is_integer(right->type)) {
        return right;
    }
    uint32_t bits = kr_bits_of(kr_promoted(left->type));
    int64_t count;
    kr_expr *bound = kr_is_operator(right, "&") ? right->operands[1] : right;
    bool is_bounded = kr_fold_integer(parser->compiler, bound, &count) && count >= 0;
    if (is_bounded && count < bits) {
        return right;
    }
    if (is_bounded && kr_is_short_address(left->type)) {
        kr_refuse(parser->compiler, right->place, "a shift of a size_t by 32 bits or more");
    }
    return kr_binary_with(parser->compiler, "&", right, bits - 1);
}

/* As GNU C has it, for a pointer to void. */
static kr_expr *move_by_bytes(kr_compiler *compiler, const char *op, kr_expr *pointer,
                              kr_expr *count)
{
    const kr_type *byte =
        kr_qualified(compiler, kr_scalar_type(KR_UCHAR), pointer->type->element->qualifiers);
    kr_expr *bytes = kr_cast(compiler, pointer, kr_pointer_type(compiler, byte, pointer->place));
    return kr_cast(compiler, kr_binary(compiler, op, bytes, count), pointer->type);
}

kr_expr *kr_operate_as_opencl(kr_parser *parser, const char *op, kr_expr *first, kr_expr *second)
{
    if (kr_same(op, "[]") && kr_is_vector(first->type)) {
        return kr_subscript_vector(parser, first, second);
    }
    const kr_type *target = first->type->element;
    if (target && target->kind == KR_VOID && second && kr_is_among(op, "+ -") &&
        kr_is_integer(second->type)) {
        return move_by_bytes(parser->compiler, op, first, second);
    }
    return kr_operate_as_c(parser->compiler, op, first,
                           second ? right_operand(parser, op, first, second) : NULL);
}
