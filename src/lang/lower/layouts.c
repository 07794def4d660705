#include "lang/lower/layouts.h"

typedef struct {
    uint32_t size_bytes;
    uint32_t alignment_bytes; /* 0 where std430 lays the type out otherwise than the source */
} extent;

static extent std430_extent(const kr_type *type);

static extent record_extent(const kr_record *record)
{
    extent whole = {0};
    for (size_t i = 0; i < record->member_count; i++) {
        extent member = std430_extent(record->members[i].type);
        if (member.alignment_bytes == 0 || kr_round_up(whole.size_bytes, member.alignment_bytes) !=
                                               record->members[i].offset_bytes) {
            return (extent){0};
        }
        whole.size_bytes = record->members[i].offset_bytes + member.size_bytes;
        whole.alignment_bytes = (uint32_t)kr_max(whole.alignment_bytes, member.alignment_bytes);
    }
    bool fits = record->member_count > 0 && !record->is_union &&
                kr_round_up(whole.size_bytes, whole.alignment_bytes) == record->size_bytes;
    return (extent){record->size_bytes, fits ? whole.alignment_bytes : 0};
}

static extent std430_extent(const kr_type *type)
{
    if (type->kind == KR_ARRAY) {
        return (extent){kr_size_of(type), std430_extent(type->element).alignment_bytes};
    }
    if (type->kind == KR_RECORD) {
        return record_extent(type->record);
    }
    bool is_held = type->kind >= KR_INT && type->kind <= KR_DOUBLE;
    return (extent){kr_bits_of(type) / 8 * type->width, is_held ? kr_size_of(type) : 0};
}

bool kr_fits_std430(const kr_type *type)
{
    return std430_extent(type).alignment_bytes > 0;
}

bool kr_is_held_as_bits(const kr_type *type)
{
    return type->kind == KR_RECORD && type->record->holds_union;
}

const kr_type *kr_bits_type(kr_compiler *compiler, const kr_record *record)
{
    const kr_type *unit = kr_scalar_type(record->alignment_bytes == 1   ? KR_UCHAR
                                         : record->alignment_bytes == 2 ? KR_USHORT
                                                                        : KR_UINT);
    return kr_array_type(compiler, unit, record->size_bytes / kr_size_of(unit), record->place);
}

kr_expr *kr_words_of(kr_compiler *compiler, const kr_expr *value, const kr_type *words)
{
    uint32_t *bits = kr_arena_allocate(&compiler->arena, words->length, sizeof *bits);
    kr_write_constant(value, (unsigned char *)bits);
    kr_expr **literals = kr_expr_array(compiler, words->length);
    for (size_t i = 0; i < words->length; i++) {
        literals[i] = kr_expr_integer(compiler, kr_scalar_type(KR_UINT), bits[i], value->place);
    }
    return kr_expr_new(compiler, KR_EXPR_LIST, words, value->place, literals, words->length);
}
