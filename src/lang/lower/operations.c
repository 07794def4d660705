/* Each built-in function, and each operator that the target lacks, becomes the target's own words
 * or a call into library.cl. */
#include "lang/lower/passes.h"

extern const char kr_embedded_library_cl[];
extern const char kr_embedded_library_reals_cl[];

enum {
    GLOBAL_MEMORY_FLAG = 2 /* CLK_GLOBAL_MEM_FENCE */
};

/* `expr` in the target's words for `name`, or NULL when it has none. */
static kr_expr *native_call(kr_lowering *lowering, const char *name, kr_type_kind kind,
                            const kr_expr *expr)
{
    kr_compiler *compiler = lowering->compiler;
    const kr_native *native = lowering->dialect->natives;
    const kr_native *end = native + lowering->dialect->native_count;
    while (native < end && !((native->kinds & 1U << kind) && kr_is_among(name, native->names))) {
        native++;
    }
    if (native == end) {
        return NULL;
    }
    kr_text form = {0};
    for (const char *at = native->form; *at; at++) {
        if (*at == '@') {
            kr_text_append(&form, name + (kr_starts_with(name, "native_") ? strlen("native_") : 0));
        } else {
            kr_text_repeat(&form, *at, 1);
        }
    }
    for (size_t i = 0; i < expr->count && !strchr(native->form, '('); i++) {
        kr_text_format(&form, "%s$%zu%s", i == 0 ? "(" : ", ", i, i + 1 == expr->count ? ")" : "");
    }
    kr_expr *call = kr_expr_native(compiler, kr_text_finish(&form, &compiler->arena), expr->type,
                                   expr->place, expr->operands, expr->count);
    call->has_effects = expr->has_effects;
    return call;
}

static kr_function *instantiate(kr_lowering *lowering, const char *name, const kr_type *type,
                                const kr_expr *use)
{
    kr_compiler *compiler = lowering->compiler;
    if (!lowering->library) {
        const char *text = kr_arena_format(&compiler->arena, "%s%s", kr_embedded_library_cl,
                                           kr_embedded_library_reals_cl);
        kr_source source = {.path = "library.cl", .text = text, .size_bytes = strlen(text)};
        lowering->library = kr_unit_open(compiler, &source);
    }
    const kr_type *result = use->type;
    const kr_type *bounded = kr_scalar_type(kr_is_integer(result) ? result->kind : KR_INT);
    const kr_type *count = kr_scalar_type(KR_INT);
    const kr_binding bindings[] = {
        {"T", type, NULL},
        {"S", kr_scalar_type(type->kind), NULL},
        {"U", kr_integer_like(type, false), NULL},
        {"I", kr_vector_type(KR_INT, type->width), NULL},
        {"R", result, NULL},
        {"BITS", count, kr_expr_integer(compiler, count, kr_bits_of(type), use->place)},
        {"LOWEST", bounded,
         kr_expr_integer(compiler, bounded, (uint64_t)kr_lowest(bounded), use->place)},
        {"HIGHEST", bounded, kr_expr_integer(compiler, bounded, kr_highest(bounded), use->place)},
    };
    const char *suffix = kr_type_name(compiler, type);
    if (kr_same(name, "convert_saturated")) {
        suffix = kr_arena_format(&compiler->arena, "%s_%s", suffix, kr_kind_name(result->kind));
    }
    const kr_instance instance = {bindings, KR_COUNT(bindings), suffix, use->place};
    const char *const variants[] = {
        kr_arena_format(&compiler->arena, "_for_%s", kr_kind_name(type->kind)),
        kr_arena_format(&compiler->arena, "_for_%u", type->width),
        kr_is_signed(type) ? "_for_signed" : "",
        "",
    };
    kr_function *function = NULL;
    for (size_t i = 0; i < KR_COUNT(variants) && !function; i++) {
        function = kr_parse_generic(lowering->library,
                                    kr_arena_format(&compiler->arena, "kr_%s%s", name, variants[i]),
                                    &instance);
    }
    if (!function) {
        kr_refuse(compiler, use->place, "%s of a %s", name, kr_type_name(compiler, type));
    }
    function->name = kr_arena_format(&compiler->arena, "kr_%s_%s", name, suffix);
    return function;
}

/* The library spells its constants as sums and in terms of BITS. A port need not. */
static kr_expr *fold_constant(void *compiler, kr_expr *expr, bool is_discarded)
{
    (void)is_discarded;
    kr_expr *folded = expr->kind == KR_EXPR_BINARY ? kr_fold(compiler, expr) : NULL;
    return folded ? folded : expr;
}

static kr_expr *library_call(kr_lowering *lowering, const char *name, const kr_type *type,
                             const kr_expr *expr)
{
    kr_compiler *compiler = lowering->compiler;
    const char *key = kr_arena_format(&compiler->arena, "%s %s %d", name,
                                      kr_type_name(compiler, type), expr->type->kind);
    kr_function *function = kr_map_get(&lowering->generated, key);
    if (!function) {
        if (kr_is_among(name,
                        "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 "
                        "expm1 fmax fmin fmod log log1p log2 pow sin sinh tan tanh")) {
            kr_note(compiler, "%s of a %s is emulated", name, kr_kind_name(type->kind));
        }
        function = instantiate(lowering, name, type, expr);
        kr_map_set(compiler, &lowering->generated, key, function);
        kr_rewrite(function->body, fold_constant, compiler);
        kr_lower_function(lowering, function);
    }
    kr_expr **arguments = kr_expr_array(compiler, expr->count);
    for (size_t i = 0; i < expr->count; i++) {
        arguments[i] = kr_coerce(compiler, expr->operands[i], function->parameters[i]->type);
    }
    kr_expr *call = kr_expr_call(compiler, function, arguments, expr->place);
    call->has_effects = expr->has_effects;
    return call;
}

static kr_expr *lower_bitcast(kr_lowering *lowering, kr_expr *expr)
{
    kr_compiler *compiler = lowering->compiler;
    const kr_type *from = expr->operands[0]->type;
    const kr_type *to = expr->type;
    if (from->width == to->width) {
        if (kr_is_vector(to) && !lowering->dialect->has_vector_operators) {
            return kr_call_by_components(lowering, expr);
        }
        from = kr_scalar_type(from->kind);
        to = kr_scalar_type(to->kind);
    }
    const char *name = kr_arena_format(&compiler->arena, "%s_from_%s", kr_type_name(compiler, to),
                                       kr_type_name(compiler, from));
    kr_expr *native = native_call(lowering, name, from->kind, expr);
    return native ? native : kr_regroup_bits(lowering, expr);
}

static kr_expr *lower_fence(kr_lowering *lowering, kr_expr *expr)
{
    int64_t flags;
    bool is_global = !kr_fold_integer(lowering->compiler, expr->operands[0], &flags) ||
                     (flags & GLOBAL_MEMORY_FLAG);
    lowering->program->orders_global_memory |= is_global;
    const char *name =
        kr_arena_format(&lowering->compiler->arena, "%s_%s",
                        kr_same(expr->builtin->name, "barrier") ? "barrier" : "fence",
                        is_global ? "global" : "local");
    kr_expr *steps = expr->operands[0]->has_effects ? expr->operands[0] : NULL;
    expr->count = 0;
    return kr_after(lowering->compiler, steps, native_call(lowering, name, KR_UINT, expr));
}

static kr_expr *lower_atomic(kr_lowering *lowering, const kr_expr *expr)
{
    kr_compiler *compiler = lowering->compiler;
    const char *name = expr->builtin->name;
    const kr_type *type = expr->type;
    kr_expr *operands[3] = {0};
    memcpy(operands, expr->operands, expr->count * sizeof(kr_expr *));
    if (kr_is_among(name, "atomic_inc atomic_dec")) {
        uint64_t change = kr_same(name, "atomic_inc") ? 1 : UINT64_MAX;
        operands[1] = kr_expr_integer(compiler, type, change, expr->place);
        name = "atomic_add";
    } else if (kr_same(name, "atomic_sub")) {
        operands[1] = kr_unary(compiler, "-", operands[1]);
        name = "atomic_add";
    } else if (type->kind == KR_FLOAT) {
        type = kr_scalar_type(KR_UINT);
        operands[1] = lower_bitcast(lowering, kr_bitcast(compiler, operands[1], type));
    }
    operands[0] = kr_convert(compiler, operands[0], kr_pointer_type(compiler, type, expr->place));
    if (!lowering->dialect->has_pointers) {
        operands[0] = kr_dereference(compiler, operands[0]);
    }
    kr_expr *call = native_call(
        lowering, name, type->kind,
        kr_expr_new(compiler, expr->kind, type, expr->place, operands, kr_max(expr->count, 2)));
    if (!call) {
        kr_refuse(compiler, expr->place, "%s of a %s", expr->builtin->name,
                  kr_type_name(compiler, type));
    }
    call->builtin = expr->builtin;
    call->has_effects = true;
    call->stores_operand = true;
    return type == expr->type ? call
                              : lower_bitcast(lowering, kr_bitcast(compiler, call, expr->type));
}

/* Mesa 22's OpenGL gets umulExtended wrong by 1, and for two constants. */
static bool prefers_wide_product(const kr_target *target, const kr_builtin *builtin)
{
    return target->language == KR_LANGUAGE_GLSL && target->has_int64 &&
           kr_same(builtin->name, "mul_hi");
}

static kr_expr *lower_builtin(kr_lowering *lowering, kr_expr *expr)
{
    const kr_builtin *builtin = expr->builtin;
    const kr_type *type = expr->operation_type;
    if (builtin->shape == KR_FENCE) {
        return lower_fence(lowering, expr);
    }
    if (builtin->shape == KR_ATOMIC) {
        return lower_atomic(lowering, expr);
    }
    bool takes_vectors = lowering->dialect->has_vector_operators &&
                         (builtin->kinds & KR_FOR_REALS) && strchr("TS", builtin->signature[0]);
    bool can_be_native = (!kr_is_vector(type) || takes_vectors) &&
                         !prefers_wide_product(lowering->compiler->target, builtin);
    kr_expr *native = can_be_native ? native_call(lowering, builtin->name, type->kind, expr) : NULL;
    if (native) {
        return native;
    }
    return kr_is_componentwise(expr) ? kr_call_by_components(lowering, expr)
                                     : library_call(lowering, builtin->name, type, expr);
}

static bool extends_sign(const kr_expr *expr)
{
    return expr->kind == KR_EXPR_CONVERT && kr_is_long(expr->type) &&
           kr_is_signed(expr->operands[0]->type) && !kr_is_long(expr->operands[0]->type);
}

static kr_expr *lower_sign_extension(kr_lowering *lowering, kr_expr *expr)
{
    kr_expr *call = native_call(lowering, "sign_extend", KR_LONG, expr);
    if (!call) {
        return expr;
    }
    call->type = kr_scalar_type(KR_LONG);
    return kr_convert(lowering->compiler, call, expr->type);
}

static bool is_native_on_vectors(const kr_dialect *dialect, const kr_expr *expr)
{
    bool is_arithmetic =
        expr->kind == KR_EXPR_UNARY || kr_is_operator(expr, "+ - * / % & | ^ << >>");
    if (!dialect->has_vector_operators || !is_arithmetic) {
        return dialect->has_vector_operators && expr->kind == KR_EXPR_CONVERT &&
               !extends_sign(expr);
    }
    return dialect->has_c_arithmetic ||
           (!kr_is_narrow(expr->type) && !(expr->op[0] == '%' && kr_is_signed(expr->type)));
}

kr_expr *kr_lower_operation(void *context, kr_expr *expr, bool is_discarded)
{
    (void)is_discarded;
    kr_lowering *lowering = context;
    switch (expr->kind) {
    case KR_EXPR_BUILTIN:
        return lower_builtin(lowering, expr);
    case KR_EXPR_BITCAST:
        return lower_bitcast(lowering, expr);
    case KR_EXPR_CALL:
        kr_lower_function(lowering, expr->function);
        return expr;
    case KR_EXPR_SPLAT:
    case KR_EXPR_LIST:
    case KR_EXPR_SWIZZLE:
        return expr;
    default:
        break;
    }
    if (kr_is_componentwise(expr)) {
        return is_native_on_vectors(lowering->dialect, expr)
                   ? expr
                   : kr_call_by_components(lowering, expr);
    }
    if (extends_sign(expr)) {
        return lower_sign_extension(lowering, expr);
    }
    if (kr_is_operator(expr, "%") && kr_is_signed(expr->type) &&
        !lowering->dialect->has_c_arithmetic) {
        kr_expr *folded = kr_fold(lowering->compiler, expr);
        return folded ? folded : library_call(lowering, "rem", kr_promoted(expr->type), expr);
    }
    return expr;
}
