#include "lang/tree/builtins.h"

#include <stdlib.h>

#include "lang/tree/typing.h"

/* A row's name is a list here. */
static const kr_builtin families[] = {
    {"acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp "
     "exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi "
     "sqrt tan tanh tanpi tgamma trunc degrees radians sign native_cos native_exp native_exp2 "
     "native_exp10 native_log native_log2 native_log10 native_recip native_rsqrt native_sin "
     "native_sqrt native_tan",
     "TT", KR_FOR_REALS, KR_BY_COMPONENT},
    {"atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder "
     "step native_divide native_powr",
     "TTT", KR_FOR_REALS, KR_BY_COMPONENT},
    {"fma mad mix smoothstep", "TTTT", KR_FOR_REALS, KR_BY_COMPONENT},
    {"ldexp pown rootn", "TTI", KR_FOR_REALS, KR_BY_COMPONENT},
    {"nan", "FT", KR_FOR_UINT | 1 << KR_ULONG, KR_BY_COMPONENT},
    {"from_half", "FT", KR_FOR_UINT, KR_BY_COMPONENT},
    {"to_half_rte to_half_rtz to_half_rtp to_half_rtn", "IT", KR_FOR_REALS, KR_BY_COMPONENT},
    {"ilogb", "IT", KR_FOR_REALS, KR_BY_COMPONENT},
    {"fract modf sincos", "TTP", KR_FOR_REALS, KR_BY_VECTOR},
    {"frexp lgamma_r", "TTQ", KR_FOR_REALS, KR_BY_VECTOR},
    {"remquo", "TTTQ", KR_FOR_REALS, KR_BY_VECTOR},
    {"isfinite isinf isnan isnormal signbit", "RT", KR_FOR_REALS, KR_BY_COMPONENT},
    {"isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered "
     "isunordered",
     "RTT", KR_FOR_REALS, KR_BY_COMPONENT},
    {"min max", "TTT", KR_FOR_NUMBERS, KR_BY_COMPONENT},
    {"clamp bitselect", "TTTT", KR_FOR_NUMBERS, KR_BY_COMPONENT},
    {"abs", "UT", KR_FOR_INTEGERS, KR_BY_COMPONENT},
    {"abs_diff", "UTT", KR_FOR_INTEGERS, KR_BY_COMPONENT},
    {"clz ctz popcount", "TT", KR_FOR_INTEGERS, KR_BY_COMPONENT},
    {"add_sat sub_sat hadd rhadd mul_hi rotate mul24", "TTT", KR_FOR_INTEGERS, KR_BY_COMPONENT},
    {"mad_hi mad_sat mad24", "TTTT", KR_FOR_INTEGERS, KR_BY_COMPONENT},
    {"upsample", "DTU", KR_FOR_NARROW | KR_FOR_WORDS, KR_BY_COMPONENT},
    {"select", "TTTb", KR_FOR_NUMBERS, KR_BY_VECTOR},
    {"any all", "bT", KR_FOR_INTEGERS, KR_BY_VECTOR},
    {"dot distance fast_distance", "STT", KR_FOR_REALS, KR_BY_VECTOR},
    {"length fast_length", "ST", KR_FOR_REALS, KR_BY_VECTOR},
    {"normalize fast_normalize", "TT", KR_FOR_REALS, KR_BY_VECTOR},
    {"cross", "TTT", KR_FOR_REALS, KR_BY_VECTOR},
    {"vload2 vload3 vload4 vload8 vload16", "TzA", KR_FOR_NUMBERS, KR_BY_VECTOR},
    {"vstore2 vstore3 vstore4 vstore8 vstore16", "vTzA", KR_FOR_NUMBERS, KR_BY_VECTOR},
    {"get_global_id get_local_id get_group_id get_global_size get_local_size get_num_groups "
     "get_global_offset",
     "zu", 0, KR_WORK_ITEM},
    {"barrier mem_fence read_mem_fence write_mem_fence", "vu", 0, KR_FENCE},
    {"async_work_group_copy", "iPCzi", KR_FOR_NUMBERS, KR_COLLECTIVE},
    {"async_work_group_strided_copy", "iPCzzi", KR_FOR_NUMBERS, KR_COLLECTIVE},
    {"wait_group_events", "viP", KR_FOR_INT, KR_COLLECTIVE},
    {"atomic_inc atomic_dec", "TP", KR_FOR_WORDS | KR_FOR_LONGS, KR_ATOMIC},
    {"atomic_add atomic_sub atomic_min atomic_max atomic_and atomic_or atomic_xor", "TPT",
     KR_FOR_WORDS | KR_FOR_LONGS, KR_ATOMIC},
    {"atomic_xchg", "TPT", KR_FOR_WORDS | KR_FOR_LONGS | KR_FOR_FLOAT, KR_ATOMIC},
    {"atomic_cmpxchg", "TPTT", KR_FOR_WORDS | KR_FOR_LONGS, KR_ATOMIC},
    /* The caller sets the result's type. */
    {"convert_saturated", "TT", KR_FOR_REALS, KR_BY_COMPONENT},
    {"convert_rtz convert_rtp convert_rtn", "TT", KR_FOR_NUMBERS, KR_BY_COMPONENT},
    {0},
};

enum {
    FOR_UNSIGNED = KR_FOR_UINT | 1 << KR_ULONG,
    FOR_REGISTERS = KR_FOR_WORDS | KR_FOR_LONGS | KR_FOR_REALS,
};

/* These come before OpenCL's. A warp's functions take the mask of its items first. */
static const kr_builtin cuda_families[] = {
    {"erfcinv erfcx erfinv normcdf normcdfinv rcbrt saturate rcp_rn rcp_rz rcp_ru rcp_rd sqrt_rn "
     "sqrt_rz sqrt_ru sqrt_rd rsqrt_rn",
     "TT", KR_FOR_REALS, KR_BY_COMPONENT},
    {"rhypot add_rn add_rz add_ru add_rd sub_rn sub_rz sub_ru sub_rd mul_rn mul_rz mul_ru mul_rd "
     "div_rn div_rz div_ru div_rd",
     "TTT", KR_FOR_REALS, KR_BY_COMPONENT},
    {"norm3d rnorm3d fma_rz fma_ru fma_rd", "TTTT", KR_FOR_REALS, KR_BY_COMPONENT},
    {"norm4d rnorm4d", "TTTTT", KR_FOR_REALS, KR_BY_COMPONENT},
    {"whole_power", "TTI", KR_FOR_REALS, KR_BY_COMPONENT},
    {"sincospi native_sincos", "TTP", KR_FOR_REALS, KR_BY_VECTOR},
    {"first_set_bit", "iT", FOR_UNSIGNED, KR_BY_VECTOR},
    {"reverse_bits", "TT", FOR_UNSIGNED, KR_BY_VECTOR},
    {"mul_low24", "TTT", KR_FOR_WORDS, KR_BY_VECTOR},
    {"permute_bytes funnel_up funnel_up_clamped funnel_down funnel_down_clamped dot_bytes", "TTTT",
     KR_FOR_WORDS, KR_BY_VECTOR},
    {"copy_elements", "vPCz", KR_FOR_NUMBERS, KR_BY_VECTOR},
    {"fill_elements", "vPTz", KR_FOR_NUMBERS, KR_BY_VECTOR},
    {"atomic_add", "TPT", FOR_REGISTERS, KR_ATOMIC},
    {"atomic_inc_wrap atomic_dec_wrap", "TPT", KR_FOR_UINT, KR_ATOMIC},
    {"device_fence group_fence", "vu", 0, KR_FENCE},
    {"warp_barrier", "vuu", 0, KR_FENCE},
    {"group_count", "ib", 0, KR_COLLECTIVE},
    {"group_tally", "ibP", KR_FOR_INT, KR_COLLECTIVE},
    {"warp_lane warp_active", "u", 0, KR_COLLECTIVE},
    {"warp_ballot", "uub", 0, KR_COLLECTIVE},
    {"warp_any warp_all warp_uniform", "bub", 0, KR_COLLECTIVE},
    {"warp_shuffle warp_shuffle_up warp_shuffle_down warp_shuffle_xor", "TuTuu", FOR_REGISTERS,
     KR_COLLECTIVE},
    {"warp_match_any warp_match_all", "uuT", FOR_REGISTERS, KR_COLLECTIVE},
    {"warp_add warp_min warp_max warp_and warp_or warp_xor", "TuT", KR_FOR_WORDS, KR_COLLECTIVE},
    /* What the library makes a warp's functions of, where it has GLSL's subgroups. */
    {"subgroup_ballot", "ub", 0, KR_COLLECTIVE},
    {"subgroup_shuffle subgroup_shuffle_up subgroup_shuffle_down subgroup_shuffle_xor", "TTu",
     FOR_REGISTERS, KR_COLLECTIVE},
    {"subgroup_add subgroup_min subgroup_max subgroup_and subgroup_or subgroup_xor", "TT",
     KR_FOR_WORDS, KR_COLLECTIVE},
    {0},
};

static const kr_builtin *find_in(kr_compiler *compiler, const kr_builtin *table, const char *name)
{
    for (; table->name; table++) {
        if (kr_is_among(name, table->name)) {
            kr_builtin *builtin = KR_NEW(compiler, kr_builtin);
            *builtin = *table;
            builtin->name = kr_arena_copy(&compiler->arena, name, strlen(name));
            kr_map_set(compiler, &compiler->builtins, builtin->name, builtin);
            return builtin;
        }
    }
    return NULL;
}

const kr_builtin *kr_builtin_find(kr_compiler *compiler, const char *name)
{
    if (kr_starts_with(name, "half_")) {
        name = kr_arena_format(&compiler->arena, "native_%s", name + strlen("half_"));
    } else if (kr_starts_with(name, "atom_")) {
        name = kr_arena_format(&compiler->arena, "atomic_%s", name + strlen("atom_"));
    }
    const kr_builtin *found = kr_map_get(&compiler->builtins, name);
    if (!found && compiler->language == KR_LANGUAGE_CUDA) {
        found = find_in(compiler, cuda_families, name);
    }
    return found ? found : find_in(compiler, families, name);
}

/* What the arguments make T, or NULL. A pointer's target decides it. */
static const kr_type *generic_type(const kr_builtin *builtin, kr_expr *const *arguments,
                                   size_t count)
{
    const kr_type *type = NULL;
    for (size_t i = 0; i < count; i++) {
        char letter = builtin->signature[i + 1];
        const kr_type *given = arguments[i]->type;
        if (letter == 'P' || letter == 'A') {
            unsigned width =
                (unsigned)strtoul(builtin->name + strcspn(builtin->name, "12348"), NULL, 10);
            if (!given->element || !kr_is_number(given->element)) {
                return NULL;
            }
            return kr_vector_type(given->element->kind,
                                  letter == 'A' ? width : given->element->width);
        }
        if (letter != 'T') {
            continue;
        }
        if (!kr_is_number(given)) {
            return NULL;
        }
        given = kr_vector_type(given->kind == KR_BOOL ? KR_INT : given->kind, given->width);
        type = !type || type == given ? given : kr_common_type(type, given);
        if (!type) {
            return NULL;
        }
    }
    bool needs_real = type && builtin->kinds == KR_FOR_REALS && !kr_is_vector(type);
    return needs_real && kr_is_integer(type) ? kr_scalar_type(KR_FLOAT) : type;
}

static const kr_type *letter_type(kr_compiler *compiler, char letter, const kr_type *generic)
{
    switch (letter) {
    case 'T':
    case 'P':
    case 'C':
        return generic;
    case 'S':
    case 'A':
        return kr_scalar_type(generic->kind);
    case 'I':
    case 'Q':
        return kr_vector_type(KR_INT, generic->width);
    case 'U':
        return kr_integer_like(generic, false);
    case 'F':
        return kr_vector_type(kr_is_long(generic) ? KR_DOUBLE : KR_FLOAT, generic->width);
    case 'D':
        return kr_vector_type(generic->kind + 2, generic->width);
    case 'R':
        return kr_is_vector(generic) ? kr_integer_like(generic, true) : kr_scalar_type(KR_BOOL);
    case 'b':
        return kr_scalar_type(KR_BOOL);
    case 'i':
        return kr_scalar_type(KR_INT);
    case 'z':
        return kr_address_type(compiler, false);
    default:
        return kr_scalar_type(letter == 'u' ? KR_UINT : KR_VOID);
    }
}

void kr_reject_call(kr_compiler *compiler, const char *name, kr_expr *const *arguments,
                    size_t count, kr_place place)
{
    const char *types = "";
    for (size_t i = 0; i < count; i++) {
        kr_refuse_half(compiler, arguments[i]->type, place);
        types = kr_arena_format(&compiler->arena, "%s%s%s", types, i > 0 ? ", " : "",
                                kr_type_name(compiler, arguments[i]->type));
    }
    kr_reject(compiler, place, "'%s' cannot take (%s)", name, types);
}

kr_expr *kr_builtin_call(kr_compiler *compiler, const kr_builtin *builtin,
                         kr_expr *const *arguments, size_t count, kr_place place)
{
    const char *letters = builtin->signature + 1;
    if (count != strlen(letters)) {
        kr_reject(compiler, place, "'%s' takes %zu arguments, not %zu", builtin->name,
                  strlen(letters), count);
    }
    const kr_type *generic =
        builtin->kinds ? generic_type(builtin, arguments, count) : kr_scalar_type(KR_UINT);
    if (!generic || (builtin->kinds && !(builtin->kinds & 1U << generic->kind)) ||
        (builtin->shape == KR_ATOMIC && kr_is_vector(generic)) ||
        (kr_same(builtin->name, "cross") && generic->width < 3)) {
        kr_reject_call(compiler, builtin->name, arguments, count, place);
    }
    kr_expr **operands = kr_expr_array(compiler, count);
    for (size_t i = 0; i < count; i++) {
        const kr_type *type = letter_type(compiler, letters[i], generic);
        const kr_type *target = arguments[i]->type->element;
        if (!strchr("PAQC", letters[i])) {
            operands[i] = kr_coerce(compiler, arguments[i], type);
        } else if (target && kr_same_type(target, type)) {
            operands[i] = kr_decay(compiler, arguments[i]);
        } else {
            kr_reject_call(compiler, builtin->name, arguments, count, place);
        }
    }
    const kr_type *result = letter_type(compiler, builtin->signature[0], generic);
    kr_expr *expr = kr_expr_new(compiler, KR_EXPR_BUILTIN, result, place, operands, count);
    expr->builtin = builtin;
    expr->operation_type = generic;
    expr->has_effects |= strpbrk(builtin->signature, "PQv") || builtin->shape == KR_COLLECTIVE;
    return expr;
}

kr_expr *kr_drop_call(kr_compiler *compiler, const char *name, kr_expr *const *arguments,
                      size_t count, kr_place place)
{
    kr_note(compiler, "%s is dropped", name);
    kr_expr *rest = kr_expr_zero(compiler, kr_scalar_type(KR_INT), place);
    for (size_t i = count; i-- > 0;) {
        if (arguments[i]->has_effects) {
            rest = kr_binary(compiler, ",", arguments[i], rest);
        }
    }
    return rest;
}

/* `second` may be NULL. */
static kr_expr *apply(kr_compiler *compiler, const char *name, kr_expr *first, kr_expr *second)
{
    return kr_builtin_call(compiler, kr_builtin_find(compiler, name), (kr_expr *[]){first, second},
                           second ? 2 : 1, first->place);
}

static kr_expr *clamped(kr_compiler *compiler, kr_expr *value, const kr_type *type)
{
    const kr_type *component = kr_scalar_type(value->type->kind);
    if (kr_lowest(type) > kr_lowest(component)) {
        uint64_t low = (uint64_t)kr_lowest(type);
        value =
            apply(compiler, "max", value, kr_expr_integer(compiler, component, low, value->place));
    }
    if (kr_highest(type) < kr_highest(component)) {
        uint64_t high = kr_highest(type);
        value =
            apply(compiler, "min", value, kr_expr_integer(compiler, component, high, value->place));
    }
    return value;
}

kr_expr *kr_convert_rounded(kr_compiler *compiler, kr_expr *value, const kr_type *type,
                            kr_rounding rounding, bool saturates)
{
    static const char *const to_whole[] = {"rint", NULL, "ceil", "floor"};
    static const char *const to_real[] = {NULL, "convert_rtz", "convert_rtp", "convert_rtn"};
    const kr_type *from = value->type;
    const char *converter = NULL;
    if (kr_is_real(type)) {
        bool is_exact = from->kind == type->kind || kr_bits_of(from) < kr_bits_of(type);
        converter = is_exact ? NULL : to_real[rounding];
    } else if (kr_is_real(from)) {
        value = to_whole[rounding] ? apply(compiler, to_whole[rounding], value, NULL) : value;
        converter = saturates ? "convert_saturated" : NULL;
    } else if (saturates) {
        value = clamped(compiler, value, type);
    }
    if (!converter) {
        return kr_convert(compiler, value, type);
    }
    value = apply(compiler, converter, value, NULL);
    value->type = type;
    return value;
}
