/* CUDA's types, the functions that make its vectors, and its built-in variables. */
#include <math.h>

#include "lang/cuda/calls.h"

enum {
    WIDEST_ALIGNMENT_BYTES = 16 /* of a vector whose name asks for no more */
};

typedef struct {
    const char *names;
    kr_type_kind kind;
} named_kind;

/* A size_t has 64 bits on every target: the source may keep one in memory, or count on its range.
 */
static const named_kind scalars[] = {
    {"int8_t int_least8_t int_fast8_t", KR_CHAR},
    {"uint8_t uint_least8_t uint_fast8_t u_int8_t u_char", KR_UCHAR},
    {"int16_t int_least16_t", KR_SHORT},
    {"uint16_t uint_least16_t u_int16_t ushort u_short char16_t", KR_USHORT},
    {"int32_t int_least32_t wchar_t", KR_INT},
    {"uint32_t uint_least32_t u_int32_t uint u_int char32_t", KR_UINT},
    {"int64_t int_least64_t int_fast16_t int_fast32_t int_fast64_t intmax_t intptr_t ptrdiff_t "
     "ssize_t off_t clock_t time_t",
     KR_LONG},
    {"uint64_t uint_least64_t uint_fast16_t uint_fast32_t uint_fast64_t uintmax_t uintptr_t size_t "
     "u_int64_t ulong u_long",
     KR_ULONG},
    {"float_t cufftReal", KR_FLOAT},
    {"double_t cufftDoubleReal", KR_DOUBLE},
};

static const named_kind components[] = {
    {"char", KR_CHAR},   {"uchar", KR_UCHAR},   {"short", KR_SHORT},   {"ushort", KR_USHORT},
    {"int", KR_INT},     {"uint", KR_UINT},     {"long", KR_LONG},     {"ulong", KR_ULONG},
    {"float", KR_FLOAT}, {"double", KR_DOUBLE}, {"longlong", KR_LONG}, {"ulonglong", KR_ULONG},
};

static const struct {
    const char *names;
    const char *what;
} refusals[] = {
    {"texture cudaTextureObject_t", "a texture"},
    {"surface cudaSurfaceObject_t", "a surface"},
    {"half half2 __half __half2 nv_bfloat16 nv_bfloat162 __nv_bfloat16 __nv_bfloat162",
     "half precision"},
    {"__nv_fp8_e4m3 __nv_fp8_e5m2", "a real of 8 bits"},
    {"curandState curandState_t curandStateXORWOW curandStateXORWOW_t curandStateMRG32k3a "
     "curandStateMRG32k3a_t curandStatePhilox4_32_10_t curandStateMtgp32 curandStateMtgp32_t "
     "curandStateSobol32 curandStateSobol32_t curandStateSobol64 curandStateSobol64_t",
     "cuRAND"},
    {"cudaStream_t cudaEvent_t cudaError_t", "the device runtime"},
    {"__int128 __int128_t __uint128_t", "an integer of 128 bits"},
};

typedef struct {
    kr_type_kind kind;
    unsigned width;
    uint32_t alignment_bytes;
} vector_shape;

static bool find_vector(const char *name, vector_shape *shape)
{
    name = kr_same(name, "dim3")                 ? "uint3"
           : kr_same(name, "cufftComplex")       ? "float2"
           : kr_same(name, "cufftDoubleComplex") ? "double2"
                                                 : name;
    for (size_t i = 0; i < KR_COUNT(components); i++) {
        if (!kr_starts_with(name, components[i].names)) {
            continue;
        }
        const char *rest = name + strlen(components[i].names);
        uint32_t component_bytes = kr_size_of(kr_scalar_type(components[i].kind));
        if (kr_is_among(rest, component_bytes == 8 ? "1 2 3 4 4_16a 4_32a" : "1 2 3 4")) {
            unsigned width = (unsigned)(rest[0] - '0');
            uint32_t natural_bytes = width == 3 ? component_bytes : width * component_bytes;
            uint32_t most_bytes = kr_same(rest, "4_32a") ? natural_bytes : WIDEST_ALIGNMENT_BYTES;
            *shape = (vector_shape){components[i].kind, width,
                                    (uint32_t)kr_min(natural_bytes, most_bytes)};
            return true;
        }
    }
    return false;
}

static const kr_type *vector_type(kr_compiler *compiler, const char *name, vector_shape shape)
{
    static const char *const members[KR_MAX_WIDTH] = {"x", "y", "z", "w"};
    const kr_type *vector = kr_vector_type(shape.kind, shape.width);
    if (shape.width % 2 == 0 && kr_alignment_of(vector) == shape.alignment_bytes) {
        return vector;
    }
    kr_type *type = kr_map_get(&compiler->library_types, name);
    if (type) {
        return type;
    }
    type = kr_record_type_new(compiler, kr_arena_copy(&compiler->arena, name, strlen(name)), false,
                              (kr_place){"vector_types.h", 1, 1});
    kr_record *record = type->record;
    record->is_started = true;
    for (unsigned i = 0; i < shape.width; i++) {
        kr_record_add(compiler, record, members[i], kr_scalar_type(shape.kind), 0, record->place);
    }
    kr_record_finish(record, shape.alignment_bytes);
    kr_map_set(compiler, &compiler->library_types, record->name, type);
    return type;
}

const kr_type *kr_cuda_type(kr_compiler *compiler, const char *name, kr_place place)
{
    vector_shape shape;
    if (find_vector(name, &shape)) {
        return vector_type(compiler, name, shape);
    }
    for (size_t i = 0; i < KR_COUNT(scalars); i++) {
        if (kr_is_among(name, scalars[i].names)) {
            return kr_scalar_type(scalars[i].kind);
        }
    }
    for (size_t i = 0; i < KR_COUNT(refusals); i++) {
        if (kr_is_among(name, refusals[i].names)) {
            kr_refuse(compiler, place, "%s (%s)", refusals[i].what, name);
        }
    }
    return NULL;
}

static kr_expr *list_of(kr_compiler *compiler, const kr_type *type, kr_expr **parts, kr_place place)
{
    for (size_t i = 0; i < kr_part_count(type); i++) {
        parts[i] = kr_coerce(compiler, parts[i], kr_part_type(type, i));
    }
    return kr_expr_new(compiler, KR_EXPR_LIST, type, place, parts, kr_part_count(type));
}

static kr_expr *make_vector(kr_call *call, const char *type_name)
{
    const kr_type *type = kr_cuda_type(call->compiler, type_name, call->place);
    kr_expect_arguments(call, kr_part_count(type), kr_part_count(type));
    return list_of(call->compiler, type, call->arguments, call->place);
}

/* A dim3 from up to three sizes, and a dim3 or a uint3 from either. */
static kr_expr *make_triple(kr_call *call, const char *type_name)
{
    kr_compiler *compiler = call->compiler;
    kr_expect_arguments(call, 0, 3);
    kr_expr *whole = call->count == 1 && call->arguments[0]->type->record ? *call->arguments : NULL;
    if (whole && (whole->has_effects || kr_part_count(whole->type) != 3)) {
        kr_refuse(compiler, call->place, "this conversion to %s", type_name);
    }
    kr_expr **parts = kr_expr_array(compiler, 3);
    for (size_t i = 0; i < 3; i++) {
        if (!whole) {
            parts[i] = i < call->count ? call->arguments[i] : kr_literal(call, KR_UINT, 1);
        } else if (whole->kind == KR_EXPR_LIST && i < whole->count) {
            parts[i] = whole->operands[i];
        } else {
            parts[i] = kr_select_member(compiler, kr_expr_copy(compiler, whole),
                                        &whole->type->record->members[i]);
        }
    }
    return list_of(compiler, kr_cuda_type(compiler, type_name, call->place), parts, call->place);
}

bool kr_find_constructor(const char *name, kr_cuda_function *row)
{
    if (kr_is_among(name, "dim3 uint3")) {
        *row = (kr_cuda_function){.builtin = name, .make = make_triple};
        return true;
    }
    if (!kr_starts_with(name, "make_")) {
        return false;
    }
    *row = (kr_cuda_function){.builtin = name + strlen("make_"), .make = make_vector};
    return find_vector(row->builtin, &(vector_shape){0});
}

static kr_expr *coordinate(kr_compiler *compiler, const char *query, size_t axis, kr_place place)
{
    const kr_type *word = kr_scalar_type(KR_UINT);
    kr_expr *argument = kr_expr_integer(compiler, word, axis, place);
    kr_expr *answer =
        kr_builtin_call(compiler, kr_builtin_find(compiler, query), &argument, 1, place);
    answer->type = word;
    return answer;
}

kr_expr *kr_cuda_value(kr_compiler *compiler, const char *name, const char *member, kr_place place)
{
    static const char *const variables[][3] = {
        {"threadIdx", "uint3", "get_local_id"},
        {"blockIdx", "uint3", "get_group_id"},
        {"blockDim", "dim3", "get_local_size"},
        {"gridDim", "dim3", "get_num_groups"},
    };
    for (size_t i = 0; i < KR_COUNT(variables); i++) {
        if (!kr_same(name, variables[i][0])) {
            continue;
        }
        if (member && !kr_is_among(member, "x y z")) {
            kr_reject(compiler, place, "'%s' has no member '%s'", name, member);
        }
        if (member) {
            return coordinate(compiler, variables[i][2], (size_t)(member[0] - 'x'), place);
        }
        kr_expr *parts[3];
        for (size_t axis = 0; axis < KR_COUNT(parts); axis++) {
            parts[axis] = coordinate(compiler, variables[i][2], axis, place);
        }
        return kr_expr_new(compiler, KR_EXPR_LIST, kr_cuda_type(compiler, variables[i][1], place),
                           place, parts, KR_COUNT(parts));
    }
    if (kr_same(name, "warpSize")) {
        return kr_expr_integer(compiler, kr_scalar_type(KR_INT), KR_WARP_SIZE, place);
    }
    if (kr_is_among(name, "__infinity __nan")) {
        return kr_expr_real(compiler, kr_scalar_type(KR_FLOAT), name[2] == 'i' ? INFINITY : NAN,
                            place);
    }
    return NULL;
}
