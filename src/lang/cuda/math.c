/* C's math library and CUDA's additions to it. A name that ends in f works in floats. The plain one
 * is overloaded. As in NVRTC, it works in floats when it is given a float and no double. */
#include "lang/cuda/calls.h"

kr_expr *kr_make_sincos(kr_call *call, const char *builtin)
{
    kr_expr **arguments = call->arguments;
    return kr_assign(call->compiler, NULL, kr_pointee(call->compiler, arguments[1]),
                     KR_APPLY(call, builtin, arguments[0], arguments[2]));
}

/* Here r stands for the real type, and R for a pointer to it. No built-in means the same name. */
static const kr_cuda_function functions[] = {
    {"acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc erfcinv erfcx erfinv exp "
     "exp10 exp2 expm1 fabs floor lgamma log log10 log1p log2 logb normcdf normcdfinv rcbrt rint "
     "round rsqrt sin sinh sinpi sqrt tan tanh tgamma trunc",
     "rr", NULL, NULL},
    {"atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder rhypot", "rrr", NULL, NULL},
    {"fma norm3d rnorm3d", "rrrr", NULL, NULL},
    {"norm4d rnorm4d", "rrrrr", NULL, NULL},
    {"nearbyint", "rr", "rint", NULL},
    {"lrint llrint", "lr", "rint", NULL},
    {"lround llround", "lr", "round", NULL},
    {"ldexp scalbn", "rri", "ldexp", NULL},
    {"ilogb", "ir", NULL, NULL},
    {"frexp", "rrI", NULL, NULL},
    {"modf", "rrR", NULL, NULL},
    {"remquo", "rrrI", NULL, NULL},
    {"sincos sincospi", "vrRR", NULL, kr_make_sincos},
    {"isfinite isinf isnan isnormal signbit", "br", NULL, NULL},
    {"isgreater isgreaterequal isless islessequal islessgreater isunordered", "brr", NULL, NULL},
};

static const kr_cuda_function *find_stem(const char *stem)
{
    for (size_t i = 0; i < KR_COUNT(functions); i++) {
        if (kr_is_among(stem, functions[i].names)) {
            return &functions[i];
        }
    }
    return NULL;
}

/* The row for a name. `stem` gets the name without its f. */
static const kr_cuda_function *find_row(const char *name, char *stem, size_t stem_bytes)
{
    kr_format(stem, stem_bytes, "%s", name);
    size_t length = strlen(stem);
    if (!find_stem(stem) && length > 0 && stem[length - 1] == 'f') {
        stem[length - 1] = '\0';
    }
    return find_stem(stem);
}

static bool works_in_floats(const kr_call *call, const char *letters)
{
    kr_type_kind widest = KR_INT;
    for (size_t i = 0; i < call->count && letters[i]; i++) {
        const kr_type *type = call->arguments[i]->type;
        if (letters[i] == 'R' && type->element) {
            return type->element->kind == KR_FLOAT;
        }
        widest = letters[i] == 'r' && type->kind > widest ? type->kind : widest;
    }
    return widest == KR_FLOAT;
}

enum {
    STEM_BYTES = 32
};

static kr_expr *make_math(kr_call *call, const char *name)
{
    kr_compiler *compiler = call->compiler;
    char *stem = kr_arena_allocate(&compiler->arena, STEM_BYTES, 1);
    const kr_cuda_function *row = find_row(name, stem, STEM_BYTES);
    bool is_float = !kr_same(stem, name) || works_in_floats(call, row->signature + 1);
    char *signature = kr_arena_copy(&compiler->arena, row->signature, strlen(row->signature));
    for (char *letter = signature; (letter = strpbrk(letter, "rR"));) {
        *letter = (is_float ? "fF" : "dD")[*letter == 'R'];
    }
    kr_convert_arguments(call, signature + 1);
    kr_expr *result = (row->make ? row->make : kr_apply)(call, row->builtin ? row->builtin : stem);
    return kr_convert(compiler, result, kr_type_of_letter(signature[0]));
}

/* The type that the arguments of min, max or abs meet in. */
static const kr_type *common_type(const kr_call *call, size_t count)
{
    kr_expect_arguments(call, count, count);
    const kr_type *type = kr_scalar_type(KR_INT);
    for (size_t i = 0; i < count; i++) {
        const kr_type *given = call->arguments[i]->type;
        if (!kr_is_number(given) || kr_is_vector(given)) {
            kr_reject_arguments(call);
        }
        type = kr_common_type(type, given);
    }
    return kr_scalar_type(type->kind);
}

static kr_expr *make_extreme(kr_call *call, const char *name)
{
    const kr_type *type = common_type(call, 2);
    const char *for_reals = kr_same(name, "min") ? "fmin" : "fmax";
    return KR_APPLY(call, kr_is_real(type) ? for_reals : name,
                    kr_coerce(call->compiler, call->arguments[0], type),
                    kr_coerce(call->compiler, call->arguments[1], type));
}

static kr_expr *make_abs(kr_call *call, const char *name)
{
    const kr_type *type = common_type(call, 1);
    kr_expr *value = kr_coerce(call->compiler, call->arguments[0], type);
    return kr_convert(call->compiler, KR_APPLY(call, kr_is_real(type) ? "fabs" : name, value),
                      type);
}

/* NVRTC has a pow that takes an int, and only multiplies. Any other integer makes it double. */
static kr_expr *make_power(kr_call *call, const char *name)
{
    kr_expect_arguments(call, 2, 2);
    const kr_type *base = call->arguments[0]->type;
    const kr_type *power = call->arguments[1]->type;
    bool is_whole = kr_is_real(base) && !kr_is_vector(base) && kr_promoted(power)->kind == KR_INT;
    if (!is_whole && kr_is_integer(power)) {
        kr_convert_arguments(call, "dd");
    }
    return is_whole ? kr_apply(call, "whole_power") : make_math(call, name);
}

bool kr_find_math_function(const char *name, kr_cuda_function *row)
{
    char stem[STEM_BYTES];
    *row = (kr_cuda_function){.builtin = name};
    if (kr_is_among(name, "min max")) {
        row->make = make_extreme;
    } else if (kr_same(name, "abs")) {
        row->make = make_abs;
    } else if (kr_same(name, "pow")) {
        row->make = make_power;
    } else if (find_row(name, stem, sizeof stem)) {
        row->make = make_math;
    }
    return row->make != NULL;
}
