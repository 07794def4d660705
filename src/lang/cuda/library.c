/* Finding one of CUDA's functions by name, and giving it its arguments. */
#include <ctype.h>

#include "lang/cuda/calls.h"

extern const char kr_embedded_c_limits_cl[];
extern const char kr_embedded_complex_cuh[];
extern const char kr_embedded_standard_cuh[];
extern const char kr_embedded_groups_cuh[];
extern const char kr_embedded_predefined_cuh[];

/* What CUDA has and no port can say. A word stands for each name that starts with it. */
static const struct {
    const char *starts;
    const char *what;
} refusals[] = {
    {"tex1D tex2D tex3D texCubemap", "a texture"},
    {"surf1D surf2D surf3D surfCubemap", "a surface"},
    {"__half __float2half __float22half __floats2half __double2half __int2half __uint2half "
     "__ushort_as_half __short_as_half __low2 __high2 __halves2 __hadd2 __hsub __hmul __hdiv "
     "__hfma __hneg __habs __hmax __hmin __hgt __hge __hlt __hle __heq __hne __h2div make_half2 "
     "__bfloat16 __float2bfloat16 __floats2bfloat16",
     "half precision"},
    {"curand skipahead", "cuRAND"},
    {"cudaDeviceSynchronize cudaLaunch cudaGetParameterBuffer cudaStream cudaMemcpy cudaMalloc",
     "the device runtime"},
    {"__vabs __vadd __vavg __vcmp __vhadd __vmax __vmin __vneg __vsad __vset __vsub __viadd __vibm "
     "__vim __dp2a",
     "arithmetic on the parts of a word"},
    {"__pipeline_", "an asynchronous copy"},
    {"__cvta_ __isGlobal __isShared __isConstant __isLocal", "a question about an address"},
};

static const char refused_names[] =
    "clock clock64 malloc calloc free alloca __trap __brkpt __prof_trigger j0 j0f j1 "
    "j1f jn jnf y0 y0f y1 y1f yn ynf cyl_bessel_i0 cyl_bessel_i0f cyl_bessel_i1 cyl_bessel_i1f "
    "norm normf rnorm rnormf __fns";

static const char *refusal_of(const char *name)
{
    for (size_t i = 0; i < KR_COUNT(refusals); i++) {
        for (const char *word = refusals[i].starts; *word; word += strspn(word, " ")) {
            size_t length = strcspn(word, " ");
            if (strncmp(name, word, length) == 0) {
                return refusals[i].what;
            }
            word += length;
        }
    }
    return NULL;
}

static bool find_function(const char *name, kr_cuda_function *row)
{
    static const kr_cuda_function *const tables[] = {kr_cuda_intrinsics, kr_cuda_memory_functions,
                                                     kr_cuda_group_functions};
    if (name[0] != '_' && (kr_find_math_function(name, row) || kr_find_constructor(name, row))) {
        return true;
    }
    for (size_t i = 0; i < KR_COUNT(tables); i++) {
        for (const kr_cuda_function *at = tables[i]; at->names; at++) {
            if (kr_is_among(name, at->names)) {
                *row = *at;
                return true;
            }
        }
    }
    return kr_find_conversion(name, row);
}

bool kr_cuda_has_function(const char *name)
{
    return find_function(name, &(kr_cuda_function){0}) || refusal_of(name) ||
           kr_is_among(name, refused_names);
}

/* NULL for a name that CUDA does not have. */
static const kr_cuda_function *function_named(kr_compiler *compiler, const char *name,
                                              kr_place place)
{
    kr_cuda_function *row = kr_map_get(&compiler->library_functions, name);
    if (row) {
        return row;
    }
    row = KR_NEW(compiler, kr_cuda_function);
    name = kr_arena_copy(&compiler->arena, name, strlen(name));
    if (find_function(name, row)) {
        kr_map_set(compiler, &compiler->library_functions, name, row);
        return row;
    }
    if (refusal_of(name)) {
        kr_refuse(compiler, place, "%s (%s)", refusal_of(name), name);
    }
    if (kr_is_among(name, refused_names)) {
        kr_refuse(compiler, place, "%s", name);
    }
    return NULL;
}

kr_expr *kr_cuda_call(kr_compiler *compiler, const char *name, kr_expr *const *arguments,
                      size_t count, kr_place place)
{
    const kr_cuda_function *row = function_named(compiler, name, place);
    if (!row) {
        return NULL;
    }
    kr_call call = {compiler, name, kr_expr_array(compiler, count), count, place};
    for (size_t i = 0; i < count; i++) {
        call.arguments[i] = kr_decay(compiler, arguments[i]);
    }
    if (row->signature) {
        kr_convert_arguments(&call, row->signature + 1);
    }
    kr_expr *result = (row->make ? row->make : kr_apply)(&call, row->builtin);
    const kr_type *type = row->signature ? kr_type_of_letter(row->signature[0]) : NULL;
    return type ? kr_convert(compiler, result, type) : result;
}

void kr_expect_arguments(const kr_call *call, size_t least, size_t most)
{
    if (call->count < least || call->count > most) {
        kr_reject(call->compiler, call->place, "'%s' takes %zu arguments, not %zu", call->name,
                  call->count < least ? least : most, call->count);
    }
}

void kr_reject_arguments(const kr_call *call)
{
    kr_reject_call(call->compiler, call->name, call->arguments, call->count, call->place);
}

const kr_type *kr_type_of_letter(char letter)
{
    static const char letters[] = "vbiulmfd";
    static const kr_type_kind kinds[] = {KR_VOID, KR_BOOL,  KR_INT,   KR_UINT,
                                         KR_LONG, KR_ULONG, KR_FLOAT, KR_DOUBLE};
    const char *at = strchr(letters, letter);
    return at ? kr_scalar_type(kinds[at - letters]) : NULL;
}

void kr_convert_arguments(kr_call *call, const char *letters)
{
    kr_expect_arguments(call, strlen(letters), strlen(letters));
    for (size_t i = 0; i < call->count; i++) {
        const kr_type *given = call->arguments[i]->type;
        const kr_type *wanted = kr_type_of_letter((char)tolower(letters[i]));
        if (isupper(letters[i])) {
            if (!given->element || !kr_same_type(given->element, wanted)) {
                kr_reject_arguments(call);
            }
        } else if (wanted) {
            call->arguments[i] = kr_coerce(call->compiler, call->arguments[i], wanted);
        }
    }
}

kr_expr *kr_apply(kr_call *call, const char *builtin)
{
    return kr_builtin_call(call->compiler, kr_builtin_find(call->compiler, builtin),
                           call->arguments, call->count, call->place);
}

kr_expr *kr_literal(const kr_call *call, kr_type_kind kind, uint64_t value)
{
    return kr_expr_integer(call->compiler, kr_scalar_type(kind), value, call->place);
}

const char *kr_cuda_predefined(kr_arena *arena)
{
    return kr_arena_format(arena, "%s%s", kr_embedded_c_limits_cl, kr_embedded_predefined_cuh);
}

const char *kr_cuda_header(const char *name)
{
    if (kr_is_among(name,
                    "cooperative_groups.h cooperative_groups/reduce.h cooperative_groups/scan.h")) {
        return kr_embedded_groups_cuh;
    }
    if (kr_is_among(name,
                    "type_traits limits utility algorithm array functional iostream vector string "
                    "tuple numeric random memory cuda/std/type_traits "
                    "cuda/std/limits cuda/std/utility cuda/std/array cuda/std/functional")) {
        return kr_embedded_standard_cuh;
    }
    if (kr_is_among(name, "cuComplex.h cufft.h cublas_v2.h cusparse.h")) {
        return kr_embedded_complex_cuh;
    }
    if (kr_is_among(name, "assert.h cassert")) {
        return "#undef assert\n#ifdef NDEBUG\n#define assert(...) ((void)0)\n#endif\n";
    }
    return NULL;
}
