/* The structs of the toolkit's headers that kernels take as arguments, by their layout alone. */
#include <stdlib.h>

#include "lang/cuda/library.h"

#define NORMALS "boxmuller_flag:int32_t boxmuller_flag_double:int32_t boxmuller_extra:float_t "

static const struct {
    const char *names;
    const char *members; /* NAME:TYPE or NAME:TYPE:LENGTH; a type of * is a pointer */
    uint32_t alignment_bytes;
    bool is_plain; /* it has no functions of its own, so a port can use it */
} layouts[] = {
    {"cudaExtent", "width:size_t height:size_t depth:size_t", 0, true},
    {"cudaPos", "x:size_t y:size_t z:size_t", 0, true},
    {"cudaPitchedPtr", "ptr:* pitch:size_t xsize:size_t ysize:size_t", 0, true},
    {"cudaStream_t cudaEvent_t", "handle:*", 0, false},
    {"__nv_bfloat16 nv_bfloat16", "bits:uint16_t", 0, false},
    {"__nv_bfloat162 nv_bfloat162", "x:__nv_bfloat16 y:__nv_bfloat16", 4, false},
    {"__nv_fp8_e4m3", "bits:uint8_t", 0, false},
    {"__nv_fp8_e5m2", "bits:uint8_t", 0, false},
    {"curandState curandState_t curandStateXORWOW curandStateXORWOW_t",
     "d:uint v:uint:5 " NORMALS "boxmuller_extra_double:double_t", 0, false},
    {"curandStateMRG32k3a curandStateMRG32k3a_t",
     "s1:uint:3 s2:uint:3 " NORMALS "boxmuller_extra_double:double_t", 0, false},
    {"curandStatePhilox4_32_10 curandStatePhilox4_32_10_t",
     "ctr:uint4 output:uint4 key:uint2 STATE:uint " NORMALS "boxmuller_extra_double:double_t", 0,
     false},
    {"curandStateSobol32 curandStateSobol32_t curandStateScrambledSobol32 "
     "curandStateScrambledSobol32_t",
     "i:uint x:uint c:uint direction_vectors:uint:32", 0, false},
    {"curandStateSobol64 curandStateSobol64_t curandStateScrambledSobol64 "
     "curandStateScrambledSobol64_t",
     "i:uint64_t x:uint64_t c:uint64_t direction_vectors:uint64_t:64", 0, false},
};

/* Copies up to the next colon or space, and moves past a colon. */
static const char *next_part(kr_compiler *compiler, const char **text)
{
    size_t length = strcspn(*text, ": ");
    const char *part = kr_arena_copy(&compiler->arena, *text, length);
    *text += length + ((*text)[length] == ':');
    return part;
}

static void add_members(kr_compiler *compiler, kr_record *record, const char *text)
{
    for (; *text; text += strspn(text, " ")) {
        const char *name = next_part(compiler, &text);
        const char *type_name = next_part(compiler, &text);
        uint64_t length = strtoul(next_part(compiler, &text), NULL, 10);
        const kr_type *type =
            kr_same(type_name, "*")
                ? kr_pointer_type(compiler, kr_scalar_type(KR_VOID), record->place)
                : kr_cuda_struct(compiler, type_name, true, record->place);
        type = type ? type : kr_cuda_type(compiler, type_name, record->place);
        type = length > 0 ? kr_array_type(compiler, type, length, record->place) : type;
        kr_record_add(compiler, record, name, type, 0, record->place);
    }
}

const kr_type *kr_cuda_struct(kr_compiler *compiler, const char *name, bool wants_layout,
                              kr_place place)
{
    size_t i = 0;
    while (i < KR_COUNT(layouts) && !kr_is_among(name, layouts[i].names)) {
        i++;
    }
    if (i == KR_COUNT(layouts) || !(wants_layout || layouts[i].is_plain)) {
        return NULL;
    }
    kr_type *type = kr_map_get(&compiler->library_types, layouts[i].names);
    if (!type) {
        const char *names = layouts[i].names;
        type = kr_record_type_new(compiler, next_part(compiler, &names), false, place);
        kr_record *record = type->record;
        record->is_started = true;
        add_members(compiler, record, layouts[i].members);
        kr_record_finish(record, layouts[i].alignment_bytes);
        kr_map_set(compiler, &compiler->library_types, layouts[i].names, type);
    }
    return type;
}
