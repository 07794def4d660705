/* Calls of what library.cl and its sequels define, which is parsed when it is first needed. */
#include "lang/lower/operations.h"

extern const char kr_embedded_library_cl[];
extern const char kr_embedded_library_reals_cl[];
extern const char kr_embedded_library_special_cl[];
extern const char kr_embedded_library_storage_cl[];
extern const char kr_embedded_library_cuda_cl[];

static kr_function *instantiate(kr_lowering *lowering, const char *name, const kr_type *type,
                                const kr_expr *use)
{
    kr_compiler *compiler = lowering->compiler;
    if (!lowering->library) {
        const char *text =
            kr_arena_format(&compiler->arena, "%s%s%s%s%s", kr_embedded_library_cl,
                            kr_embedded_library_reals_cl, kr_embedded_library_special_cl,
                            kr_embedded_library_storage_cl, kr_embedded_library_cuda_cl);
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
    if (kr_starts_with(name, "convert_")) {
        suffix = kr_arena_format(&compiler->arena, "%s_%s", suffix, kr_kind_name(result->kind));
    }
    const kr_instance instance = {bindings, KR_COUNT(bindings), suffix, use->place};
    const char *const variants[] = {
        kr_arena_format(&compiler->arena, "_for_%s", kr_kind_name(type->kind)),
        kr_arena_format(&compiler->arena, "_for_%u", type->width),
        kr_arena_format(&compiler->arena, "_for_%u_bits", kr_bits_of(type)),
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

static void note_emulation(kr_compiler *compiler, const char *name, const kr_type *type)
{
    static const char costly[] = "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc "
                                 "erfcinv erfcx erfinv exp exp2 "
                                 "expm1 fmax fmin fmod lgamma log log1p log2 norm4d normcdf pow "
                                 "rcbrt remquo rhypot sin sinh "
                                 "tan tanh tgamma";
    if (kr_is_among(name, costly)) {
        kr_note(compiler, "%s of a %s is emulated", name, kr_kind_name(type->kind));
    }
    if (kr_same(name, "from_half") || kr_starts_with(name, "to_half_")) {
        kr_note(compiler, "conversions to and from half are emulated");
    }
    if (kr_is_among(name, "div_rn sqrt_rn rsqrt_rn") &&
        (type->kind == KR_FLOAT || compiler->target->language != KR_LANGUAGE_OPENCL)) {
        kr_note(compiler, "a %s that asks for rounding to nearest is rounded as any other here",
                kr_same(name, "div_rn") ? "division" : "square root");
    }
}

static void mark_exact(void *context, kr_stmt *stmt)
{
    (void)context;
    if (stmt->symbol && kr_starts_with(stmt->symbol->name, "exact_")) {
        stmt->symbol->is_precise = kr_is_real(stmt->symbol->type);
    }
}

static void prepare(kr_lowering *lowering, kr_function *function);

static void prepare_callee(void *lowering, kr_expr *expr)
{
    if (expr->kind == KR_EXPR_CALL && !expr->function->is_lowered) {
        prepare(lowering, expr->function);
    }
}

/* Lowers a function of the library, and its helpers. */
static void prepare(kr_lowering *lowering, kr_function *function)
{
    kr_visit(&(kr_visitor){mark_exact, prepare_callee, lowering}, function->body);
    kr_rewrite(function->body, fold_constant, lowering->compiler);
    kr_function *outer = lowering->function;
    kr_lower_work_items(lowering, function);
    lowering->function = outer;
    kr_lower_function(lowering, function);
}

kr_expr *kr_call_instead(kr_compiler *compiler, kr_function *function, const kr_expr *expr)
{
    kr_expr **arguments = kr_expr_array(compiler, expr->count);
    for (size_t i = 0; i < expr->count; i++) {
        arguments[i] = kr_coerce(compiler, expr->operands[i], function->parameters[i]->type);
    }
    kr_expr *call = kr_expr_call(compiler, function, arguments, expr->place);
    call->has_effects = expr->has_effects;
    return call;
}

kr_expr *kr_library_call(kr_lowering *lowering, const char *name, const kr_type *type,
                         const kr_expr *expr)
{
    kr_compiler *compiler = lowering->compiler;
    const char *key = kr_arena_format(&compiler->arena, "%s %s %d", name,
                                      kr_type_name(compiler, type), expr->type->kind);
    kr_function *function = kr_map_get(&lowering->generated, key);
    if (!function) {
        note_emulation(compiler, name, type);
        function = instantiate(lowering, name, type, expr);
        kr_map_set(compiler, &lowering->generated, key, function);
        prepare(lowering, function);
    }
    return kr_call_instead(compiler, function, expr);
}
