#include "lang/tree/types.h"

#define WIDTHS(of)                                                                                 \
    [of] = {{.kind = (of), .width = 1}, {.kind = (of), .width = 2}, {.kind = (of), .width = 3},    \
            {.kind = (of), .width = 4}, {.kind = (of), .width = 8}, {.kind = (of), .width = 16}}

const kr_type *kr_vector_type(kr_type_kind kind, unsigned width)
{
    static const kr_type types[][KR_MAX_WIDTH + 2] = {
        WIDTHS(KR_VOID),  WIDTHS(KR_BOOL),   WIDTHS(KR_CHAR),  WIDTHS(KR_UCHAR),
        WIDTHS(KR_SHORT), WIDTHS(KR_USHORT), WIDTHS(KR_INT),   WIDTHS(KR_UINT),
        WIDTHS(KR_LONG),  WIDTHS(KR_ULONG),  WIDTHS(KR_FLOAT), WIDTHS(KR_DOUBLE),
    };
    return &types[kind][width <= KR_MAX_WIDTH ? width - 1 : KR_MAX_WIDTH + (width > 8)];
}

const kr_type *kr_scalar_type(kr_type_kind kind)
{
    return kr_vector_type(kind, 1);
}

const kr_type *kr_twin_of(const kr_type *type)
{
    static const kr_type twins[] = {
        {.kind = KR_CHAR, .width = 1, .is_twin = true},
        {.kind = KR_LONG, .width = 1, .is_twin = true},
        {.kind = KR_ULONG, .width = 1, .is_twin = true},
    };
    for (size_t i = 0; i < KR_COUNT(twins); i++) {
        if (kr_same_type(type, &twins[i])) {
            return &twins[i];
        }
    }
    return type;
}

const kr_type *kr_address_type_of_kind(kr_type_kind kind)
{
    static const kr_type types[] = {
        {.kind = KR_INT, .width = 1, .is_address = true},
        {.kind = KR_UINT, .width = 1, .is_address = true},
        {.kind = KR_LONG, .width = 1, .is_address = true},
        {.kind = KR_ULONG, .width = 1, .is_address = true},
    };
    return &types[kind - KR_INT];
}

const kr_type *kr_address_type(const kr_compiler *compiler, bool is_signed)
{
    bool is_short = kr_is_glsl(compiler->target) && compiler->language == KR_LANGUAGE_OPENCL;
    return kr_address_type_of_kind((is_short ? KR_UINT : KR_ULONG) - is_signed);
}

static unsigned depth_around(kr_compiler *compiler, const kr_type *inner, kr_place place)
{
    unsigned depth = inner->record ? inner->record->depth : inner->depth;
    if (depth >= KR_MAX_NESTING) {
        kr_reject(compiler, place, "a type is nested more than %d deep", KR_MAX_NESTING);
    }
    return depth + 1;
}

const kr_type *kr_pointer_type(kr_compiler *compiler, const kr_type *element, kr_place place)
{
    kr_type *type = KR_NEW(compiler, kr_type);
    *type = (kr_type){.kind = KR_POINTER,
                      .width = 1,
                      .element = element,
                      .depth = depth_around(compiler, element, place)};
    return type;
}

static uint32_t checked_size(kr_compiler *compiler, uint64_t size_bytes, kr_place place)
{
    if (size_bytes > KR_MAX_OBJECT_BYTES) {
        kr_reject(compiler, place, "an array or struct is larger than %d MiB",
                  KR_MAX_OBJECT_BYTES >> 20);
    }
    return (uint32_t)size_bytes;
}

const kr_type *kr_array_type(kr_compiler *compiler, const kr_type *element, uint64_t length,
                             kr_place place)
{
    if (!kr_is_complete(element)) {
        kr_reject(compiler, place, "an array cannot hold the incomplete type '%s'",
                  kr_type_name(compiler, element));
    }
    kr_type *type = KR_NEW(compiler, kr_type);
    *type = (kr_type){
        .kind = KR_ARRAY,
        .width = 1,
        .qualifiers = element->qualifiers,
        .element = element,
        .length = (uint32_t)length,
        .array_bytes = checked_size(compiler, kr_size_multiply(length, kr_size_of(element)), place),
        .depth = depth_around(compiler, element, place),
    };
    return type;
}

static const kr_type *requalified(kr_compiler *compiler, const kr_type *type, unsigned qualifiers)
{
    if (type->qualifiers == qualifiers) {
        return type;
    }
    kr_type *copy = KR_NEW(compiler, kr_type);
    *copy = *type;
    copy->qualifiers = qualifiers;
    if (type->kind == KR_ARRAY) {
        copy->element = requalified(compiler, type->element, qualifiers);
    }
    return copy;
}

const kr_type *kr_qualified(kr_compiler *compiler, const kr_type *type, unsigned qualifiers)
{
    return requalified(compiler, type, type->qualifiers | qualifiers);
}

const kr_type *kr_unqualified(kr_compiler *compiler, const kr_type *type)
{
    return requalified(compiler, type, 0);
}

kr_type *kr_record_type_new(kr_compiler *compiler, const char *name, bool is_union, kr_place place)
{
    kr_record *record = KR_NEW(compiler, kr_record);
    *record = (kr_record){.name = name, .place = place, .is_union = is_union};
    kr_type *type = KR_NEW(compiler, kr_type);
    *type = (kr_type){.kind = KR_RECORD, .width = 1, .record = record};
    return type;
}

void kr_record_add(kr_compiler *compiler, kr_record *record, const char *name, const kr_type *type,
                   uint32_t alignment_bytes, kr_place place)
{
    if (!kr_is_complete(type)) {
        kr_reject(compiler, place, "member '%s' has an incomplete type", name);
    }
    if (kr_record_member(record, name)) {
        kr_reject(compiler, place, "member '%s' is declared twice", name);
    }
    kr_member member = {.name = name, .type = type};
    member.alignment_bytes = (uint32_t)kr_max(alignment_bytes, kr_alignment_of(type));
    if (!record->is_union) {
        member.offset_bytes = (uint32_t)kr_round_up(record->size_bytes, member.alignment_bytes);
    }
    uint64_t end_bytes = (uint64_t)member.offset_bytes + kr_size_of(type);
    record->size_bytes = checked_size(compiler, kr_max(record->size_bytes, end_bytes), place);
    record->alignment_bytes = (uint32_t)kr_max(record->alignment_bytes, member.alignment_bytes);
    record->depth = (unsigned)kr_max(record->depth, depth_around(compiler, type, place));
    uint32_t widened_alignment = kr_widened_alignment_of(type);
    record->widened_alignment_bytes =
        (uint32_t)kr_max(record->widened_alignment_bytes, widened_alignment);
    uint64_t widened_start =
        record->is_union ? 0 : kr_round_up(record->widened_bytes, widened_alignment);
    record->widened_bytes =
        (uint32_t)kr_max(record->widened_bytes, widened_start + kr_widened_size_of(type));
    record->is_realigned |=
        alignment_bytes > kr_alignment_of(type) || kr_is_wide(kr_innermost(type));
    record->holds_union |= record->is_union || kr_holds_union(type);
    record->holds_address |= kr_holds_address(type);

    size_t *position = KR_NEW(compiler, size_t);
    *position = record->member_count;
    kr_map_set(compiler, &record->positions, name, position);
    KR_APPEND(compiler, kr_member, record->members, record->member_count, member);
}

void kr_record_finish(kr_record *record, uint32_t alignment_bytes)
{
    record->is_realigned |= alignment_bytes > record->alignment_bytes;
    /* A stand-in for a template's parameter has no members, and may be one. */
    record->widened_alignment_bytes = (uint32_t)kr_max(record->widened_alignment_bytes, 1);
    alignment_bytes = (uint32_t)kr_max(alignment_bytes, 1);
    record->alignment_bytes = (uint32_t)kr_max(record->alignment_bytes, alignment_bytes);
    record->size_bytes = (uint32_t)kr_round_up(record->size_bytes, record->alignment_bytes);
    record->is_complete = true;
}

const kr_member *kr_record_member(const kr_record *record, const char *name)
{
    const size_t *position = kr_map_get(&record->positions, name);
    return position ? &record->members[*position] : NULL;
}

bool kr_same_type(const kr_type *a, const kr_type *b)
{
    return a->kind == b->kind && a->width == b->width && a->length == b->length &&
           a->record == b->record &&
           (a->element && b->element ? kr_same_type(a->element, b->element)
                                     : a->element == b->element);
}

bool kr_is_complete(const kr_type *type)
{
    if (type->kind == KR_RECORD) {
        return type->record->is_complete;
    }
    return type->kind == KR_ARRAY ? type->length > 0 : type->kind != KR_VOID;
}

uint32_t kr_bits_of(const kr_type *type)
{
    static const uint8_t bits[] = {
        [KR_VOID] = 8,    [KR_BOOL] = 8,    [KR_CHAR] = 8,     [KR_UCHAR] = 8,  [KR_SHORT] = 16,
        [KR_USHORT] = 16, [KR_INT] = 32,    [KR_UINT] = 32,    [KR_LONG] = 64,  [KR_ULONG] = 64,
        [KR_FLOAT] = 32,  [KR_DOUBLE] = 64, [KR_POINTER] = 64, [KR_RECORD] = 0,
    };
    return bits[type->kind];
}

uint32_t kr_size_of(const kr_type *type)
{
    if (type->kind == KR_RECORD) {
        return type->record->size_bytes;
    }
    if (type->kind == KR_ARRAY) {
        return type->array_bytes;
    }
    return kr_bits_of(type) / 8 * (type->width == 3 ? 4 : type->width);
}

uint32_t kr_alignment_of(const kr_type *type)
{
    type = kr_innermost(type);
    return type->kind == KR_RECORD ? type->record->alignment_bytes : kr_size_of(type);
}

uint32_t kr_widened_size_of(const kr_type *type)
{
    if (type->kind == KR_RECORD) {
        return (uint32_t)kr_round_up(type->record->widened_bytes, kr_widened_alignment_of(type));
    }
    if (type->kind == KR_ARRAY) {
        return type->length * kr_widened_size_of(type->element);
    }
    return kr_size_of(type->kind < KR_INT ? kr_vector_type(KR_INT, type->width) : type);
}

uint32_t kr_widened_alignment_of(const kr_type *type)
{
    type = kr_innermost(type);
    return type->kind == KR_RECORD ? type->record->widened_alignment_bytes
                                   : kr_widened_size_of(type);
}

bool kr_holds_union(const kr_type *type)
{
    type = kr_innermost(type);
    return type->kind == KR_RECORD && type->record->holds_union;
}

bool kr_holds_address(const kr_type *type)
{
    type = kr_innermost(type);
    return type->kind == KR_RECORD ? type->record->holds_address
                                   : type->kind == KR_POINTER || type->is_address;
}

const kr_type *kr_innermost(const kr_type *type)
{
    while (type->kind == KR_ARRAY) {
        type = type->element;
    }
    return type;
}

const kr_type *kr_integer_like(const kr_type *type, bool is_signed)
{
    kr_type_kind kind = KR_CHAR;
    while (kr_bits_of(kr_scalar_type(kind)) < kr_bits_of(type)) {
        kind += 2;
    }
    return kr_vector_type(is_signed ? kind : kind + 1, type->width);
}

int64_t kr_lowest(const kr_type *type)
{
    return kr_is_signed(type) ? -(int64_t)kr_highest(type) - 1 : 0;
}

uint64_t kr_highest(const kr_type *type)
{
    return type->kind == KR_BOOL ? 1 : UINT64_MAX >> (64 - kr_bits_of(type) + kr_is_signed(type));
}

const char *kr_kind_name(kr_type_kind kind)
{
    static const char *const names[] = {"void", "bool", "char", "uchar", "short", "ushort",
                                        "int",  "uint", "long", "ulong", "float", "double"};
    return names[kind];
}

const char *kr_type_name(kr_compiler *compiler, const kr_type *type)
{
    kr_arena *arena = &compiler->arena;
    switch (type->kind) {
    case KR_POINTER:
        return kr_arena_format(arena, "%s *", kr_type_name(compiler, type->element));
    case KR_ARRAY:
        return kr_arena_format(arena, "%s[%u]", kr_type_name(compiler, type->element),
                               type->length);
    case KR_RECORD:
        return type->record->name ? type->record->name : "unnamed";
    default:
        return kr_is_vector(type)
                   ? kr_arena_format(arena, "%s%u", kr_kind_name(type->kind), type->width)
                   : kr_kind_name(type->kind);
    }
}

static bool holds(const kr_type *type, bool (*is_sought)(const kr_type *))
{
    type = kr_innermost(type);
    const kr_record *record = type->record;
    for (size_t i = 0; record && record->holds_address && i < record->member_count; i++) {
        if (holds(record->members[i].type, is_sought)) {
            return true;
        }
    }
    return is_sought(type);
}

static bool is_pointer(const kr_type *type)
{
    return type->kind == KR_POINTER;
}

bool kr_holds_pointer(const kr_type *type)
{
    return holds(type, is_pointer);
}

bool kr_holds_short_address(const kr_type *type)
{
    return holds(type, kr_is_short_address);
}
