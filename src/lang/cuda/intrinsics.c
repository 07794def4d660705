/* CUDA's intrinsics on numbers: fast and rounded arithmetic, bits, and conversions. */
#include <math.h>

#include "lang/cuda/calls.h"

static const char *rounding_of(const kr_call *call)
{
    return strrchr(call->name, '_');
}

/* __fadd_rz is add_rz. */
static kr_expr *make_rounded(kr_call *call, const char *operation)
{
    const kr_target *target = call->compiler->target;
    bool is_nearest = kr_same(rounding_of(call), "_rn");
    if (!is_nearest && !target->has_inline_ptx && target->language != KR_LANGUAGE_CUDA) {
        kr_refuse(call->compiler, call->place, "the rounding mode of %s", call->name);
    }
    if (is_nearest && kr_same(operation, "fma")) {
        return kr_apply(call, "fma");
    }
    return kr_apply(call,
                    kr_arena_format(&call->compiler->arena, "%s%s", operation, rounding_of(call)));
}

static kr_expr *make_quotient(kr_call *call, const char *op)
{
    return kr_binary(call->compiler, op, call->arguments[0], call->arguments[1]);
}

static kr_expr *make_non_finite(kr_call *call, const char *which)
{
    return kr_expr_real(call->compiler, kr_scalar_type(KR_FLOAT),
                        kr_same(which, "nan") ? NAN : INFINITY, call->place);
}

static kr_expr *make_bitcast(kr_call *call, const char *letter)
{
    return kr_bitcast(call->compiler, call->arguments[0], kr_type_of_letter(*letter));
}

static kr_expr *make_half_of_double(kr_call *call, const char *member)
{
    kr_expr *words = kr_bitcast(call->compiler, call->arguments[0], kr_vector_type(KR_UINT, 2));
    return kr_swizzle(call->compiler, words, &(uint8_t){*member == 'y'}, 1);
}

static kr_expr *make_double_of_halves(kr_call *call, const char *unused)
{
    (void)unused;
    kr_expr *words =
        kr_expr_new(call->compiler, KR_EXPR_LIST, kr_vector_type(KR_UINT, 2), call->place,
                    (kr_expr *[]){call->arguments[1], *call->arguments}, 2);
    return kr_bitcast(call->compiler, words, kr_scalar_type(KR_DOUBLE));
}

static kr_expr *make_difference_sum(kr_call *call, const char *builtin)
{
    kr_expr **arguments = call->arguments;
    return kr_binary(call->compiler, "+", KR_APPLY(call, builtin, arguments[0], arguments[1]),
                     arguments[2]);
}

/* The first argument, which the second only describes. */
static kr_expr *make_expected(kr_call *call, const char *unused)
{
    (void)unused;
    return call->arguments[0];
}

static kr_expr *make_dot_product(kr_call *call, const char *builtin)
{
    kr_expect_arguments(call, 3, 3);
    const kr_type *type = kr_scalar_type(kr_is_signed(call->arguments[0]->type) ? KR_INT : KR_UINT);
    for (size_t i = 0; i < call->count; i++) {
        kr_expr *argument = call->arguments[i];
        call->arguments[i] =
            (kr_is_vector(argument->type) ? kr_bitcast : kr_coerce)(call->compiler, argument, type);
    }
    return kr_apply(call, builtin);
}

const kr_cuda_function kr_cuda_intrinsics[] = {
    {"__expf", "ff", "native_exp", NULL},
    {"__exp10f", "ff", "native_exp10", NULL},
    {"__logf", "ff", "native_log", NULL},
    {"__log2f", "ff", "native_log2", NULL},
    {"__log10f", "ff", "native_log10", NULL},
    {"__sinf", "ff", "native_sin", NULL},
    {"__cosf", "ff", "native_cos", NULL},
    {"__tanf", "ff", "native_tan", NULL},
    {"__tanhf", "ff", "tanh", NULL},
    {"__powf", "fff", "native_powr", NULL},
    {"__fdividef", "fff", "native_divide", NULL},
    {"__sincosf", "vfFF", "native_sincos", kr_make_sincos},
    {"fdividef", "fff", "/", make_quotient},
    {"fdivide", "ddd", "/", make_quotient},
    {"__saturatef saturate", "ff", "saturate", NULL},
    {"__isnanf", "if", "isnan", NULL},
    {"__isnan", "id", "isnan", NULL},
    {"__isinff", "if", "isinf", NULL},
    {"__isinf", "id", "isinf", NULL},
    {"__finitef", "if", "isfinite", NULL},
    {"__finite", "id", "isfinite", NULL},
    {"__signbitf", "if", "signbit", NULL},
    {"__signbit", "id", "signbit", NULL},
    {"nanf __builtin_nanf", "f.", "nan", make_non_finite},
    {"nan __builtin_nan", "d.", "nan", make_non_finite},
    {"__builtin_inff __builtin_huge_valf", "f", "infinity", make_non_finite},
    {"__builtin_inf __builtin_huge_val", "d", "infinity", make_non_finite},

    {"__fadd_rn __fadd_rz __fadd_ru __fadd_rd", "fff", "add", make_rounded},
    {"__fsub_rn __fsub_rz __fsub_ru __fsub_rd", "fff", "sub", make_rounded},
    {"__fmul_rn __fmul_rz __fmul_ru __fmul_rd", "fff", "mul", make_rounded},
    {"__fdiv_rn __fdiv_rz __fdiv_ru __fdiv_rd", "fff", "div", make_rounded},
    {"__frcp_rn __frcp_rz __frcp_ru __frcp_rd", "ff", "rcp", make_rounded},
    {"__fsqrt_rn __fsqrt_rz __fsqrt_ru __fsqrt_rd", "ff", "sqrt", make_rounded},
    {"__frsqrt_rn", "ff", "rsqrt", make_rounded},
    {"__fmaf_rn __fmaf_rz __fmaf_ru __fmaf_rd __fmaf_ieee_rn", "ffff", "fma", make_rounded},
    {"__dadd_rn __dadd_rz __dadd_ru __dadd_rd", "ddd", "add", make_rounded},
    {"__dsub_rn __dsub_rz __dsub_ru __dsub_rd", "ddd", "sub", make_rounded},
    {"__dmul_rn __dmul_rz __dmul_ru __dmul_rd", "ddd", "mul", make_rounded},
    {"__ddiv_rn __ddiv_rz __ddiv_ru __ddiv_rd", "ddd", "div", make_rounded},
    {"__drcp_rn __drcp_rz __drcp_ru __drcp_rd", "dd", "rcp", make_rounded},
    {"__dsqrt_rn __dsqrt_rz __dsqrt_ru __dsqrt_rd", "dd", "sqrt", make_rounded},
    {"__fma_rn __fma_rz __fma_ru __fma_rd", "dddd", "fma", make_rounded},

    {"__int_as_float", "fi", "f", make_bitcast},
    {"__uint_as_float", "fu", "f", make_bitcast},
    {"__float_as_int", "if", "i", make_bitcast},
    {"__float_as_uint", "uf", "u", make_bitcast},
    {"__longlong_as_double", "dl", "d", make_bitcast},
    {"__double_as_longlong", "ld", "l", make_bitcast},
    {"__double2loint", "id", "x", make_half_of_double},
    {"__double2hiint", "id", "y", make_half_of_double},
    {"__hiloint2double", "duu", NULL, make_double_of_halves},

    {"labs llabs", "ll", "abs", NULL},
    {"umin", "uuu", "min", NULL},
    {"umax", "uuu", "max", NULL},
    {"llmin", "lll", "min", NULL},
    {"llmax", "lll", "max", NULL},
    {"ullmin", "mmm", "min", NULL},
    {"ullmax", "mmm", "max", NULL},
    {"__mul24", "iii", "mul_low24", NULL},
    {"__umul24", "uuu", "mul_low24", NULL},
    {"__mulhi", "iii", "mul_hi", NULL},
    {"__umulhi", "uuu", "mul_hi", NULL},
    {"__mul64hi", "lll", "mul_hi", NULL},
    {"__umul64hi", "mmm", "mul_hi", NULL},
    {"__hadd", "iii", "hadd", NULL},
    {"__uhadd", "uuu", "hadd", NULL},
    {"__rhadd", "iii", "rhadd", NULL},
    {"__urhadd", "uuu", "rhadd", NULL},
    {"__sad", "uiiu", "abs_diff", make_difference_sum},
    {"__usad", "uuuu", "abs_diff", make_difference_sum},
    {"__popc __builtin_popcount", "iu", "popcount", NULL},
    {"__popcll __builtin_popcountll", "im", "popcount", NULL},
    {"__clz", "iu", "clz", NULL},
    {"__clzll", "im", "clz", NULL},
    {"__ffs", "iu", "first_set_bit", NULL},
    {"__ffsll", "im", "first_set_bit", NULL},
    {"__brev", "uu", "reverse_bits", NULL},
    {"__brevll", "mm", "reverse_bits", NULL},
    {"__byte_perm", "uuuu", "permute_bytes", NULL},
    {"__funnelshift_l", "uuuu", "funnel_up", NULL},
    {"__funnelshift_lc", "uuuu", "funnel_up_clamped", NULL},
    {"__funnelshift_r", "uuuu", "funnel_down", NULL},
    {"__funnelshift_rc", "uuuu", "funnel_down_clamped", NULL},
    {"__dp4a", NULL, "dot_bytes", make_dot_product},
    {"__builtin_expect", "...", NULL, make_expected},
    {0},
};

/* ---- __float2int_rn and its kin ---- */

static const struct {
    const char *word;
    kr_type_kind kind;
} conversion_words[] = {
    {"float", KR_FLOAT}, {"double", KR_DOUBLE}, {"int", KR_INT},
    {"uint", KR_UINT},   {"ll", KR_LONG},       {"ull", KR_ULONG},
};

/* Moves past the name of a type, and gives that type or NULL. */
static const kr_type *read_type(const char **at)
{
    for (size_t i = 0; i < KR_COUNT(conversion_words); i++) {
        if (kr_starts_with(*at, conversion_words[i].word)) {
            *at += strlen(conversion_words[i].word);
            return kr_scalar_type(conversion_words[i].kind);
        }
    }
    return NULL;
}

static bool read_conversion(const char *name, const kr_type **from, const kr_type **to)
{
    if (!kr_starts_with(name, "__")) {
        return false;
    }
    const char *at = name + strlen("__");
    *from = read_type(&at);
    *to = *from && *at++ == '2' ? read_type(&at) : NULL;
    return *to && (kr_is_real(*from) || kr_is_real(*to)) && kr_is_among(at, "_rn _rz _ru _rd");
}

static kr_expr *make_conversion(kr_call *call, const char *name)
{
    static const char modes[] = "nzud";
    static const kr_rounding roundings[] = {KR_TO_NEAREST, KR_TO_ZERO, KR_UPWARD, KR_DOWNWARD};
    const kr_type *from = NULL;
    const kr_type *to = NULL;
    read_conversion(name, &from, &to);
    kr_expect_arguments(call, 1, 1);
    kr_rounding rounding = roundings[strchr(modes, name[strlen(name) - 1]) - modes];
    return kr_convert_rounded(call->compiler, kr_coerce(call->compiler, call->arguments[0], from),
                              to, rounding, true);
}

bool kr_find_conversion(const char *name, kr_cuda_function *row)
{
    const kr_type *from;
    const kr_type *to;
    *row = (kr_cuda_function){.builtin = name, .make = make_conversion};
    return read_conversion(name, &from, &to);
}
