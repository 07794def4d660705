/* The kernel's arguments. A pointer becomes a buffer. The block of scalars is read-only, holds
 * nothing narrower than a word and lays out arrays in its own way, so any argument that is not a
 * plain number is declared there word by word and put together in the kernel. */
#include "lang/lower/pointers.h"

static void add_buffer(kr_copy *copy, kr_symbol *original)
{
    kr_compiler *compiler = copy->compiler;
    kr_function *kernel = copy->function;
    kr_facts *facts = kr_facts_of(copy->pass, original);
    if (!facts->memory) {
        facts->memory = kr_symbol_new(compiler, original->name, original->type, original->place);
        facts->memory->is_interface = true;
    }
    if (kr_holds_short_address(original->type->element)) {
        kr_refuse(compiler, original->place, "a buffer that holds size_t");
    }
    kr_symbol *buffer = kr_shared_copy(copy, facts->memory);
    kr_add_variable(compiler, kernel, buffer);
    kr_list_parameter(compiler, kernel, buffer);

    static const kr_path element_path = {.is_subscript = true, .key = "[]"};
    kr_pointer start = {
        .aims = kr_aim_at(compiler, buffer, buffer->is_packed ? NULL : &element_path, NULL)};
    kr_slot *slot = &copy->slots[original->index];
    if (kr_is_tagged(copy->pass, original)) {
        slot->cell = kr_cell_of(copy, original->is_addressed ? NULL : original, original->type);
    }
    kr_expr *held = kr_hold_pointer(copy, slot, original, start, original->place);
    if (original->is_written || slot->cell) {
        kr_add_local_copy(copy, original, held);
    }
}

typedef struct {
    kr_copy *copy;
    kr_symbol *original;
    kr_symbol *last;
    uint32_t end_bytes; /* of the last */
} unpacker;

static kr_symbol *add_member(unpacker *u, const char *name, const kr_type *type)
{
    u->last = kr_add_parameter(u->copy->compiler, u->copy->function, name, type);
    u->last->origin = u->original;
    u->last->place = u->original->place;
    u->last->is_interface = true;
    u->end_bytes += kr_size_of(type);
    return u->last;
}

static const char *word_name(const unpacker *u)
{
    return kr_arena_format(&u->copy->compiler->arena, "%s_word_%u", u->original->name,
                           u->end_bytes / KR_WORD_BYTES);
}

static kr_expr *unpack_number(unpacker *u, const char *name, const kr_type *type,
                              uint32_t offset_bytes)
{
    kr_compiler *compiler = u->copy->compiler;
    bool is_narrow = kr_size_of(type) < KR_WORD_BYTES;
    while (u->end_bytes < offset_bytes + is_narrow) {
        add_member(u, word_name(u), kr_scalar_type(KR_UINT));
    }
    if (!is_narrow) {
        return kr_expr_symbol(compiler, add_member(u, name, kr_scalar_type(type->kind)),
                              u->original->place);
    }
    kr_expr *bits = kr_expr_symbol(compiler, u->last, u->original->place);
    if (offset_bytes % KR_WORD_BYTES > 0) {
        bits = kr_binary_with(compiler, ">>", bits, (uint64_t)(offset_bytes % KR_WORD_BYTES) * 8);
    }
    return kr_convert(compiler,
                      kr_convert(compiler, bits, kr_integer_like(type, kr_is_signed(type))), type);
}

static kr_expr *unpack(unpacker *u, const char *name, const kr_type *type, uint32_t offset_bytes)
{
    kr_compiler *compiler = u->copy->compiler;
    kr_place place = u->original->place;
    if (kr_is_number(type) && !kr_is_vector(type)) {
        return unpack_number(u, name, type, offset_bytes);
    }
    if (kr_is_held_as_bits(type)) {
        return kr_expr_wrap(compiler, KR_EXPR_LIST, type,
                            unpack(u, name, kr_bits_type(compiler, type->record), offset_bytes));
    }
    size_t count = kr_part_count(type);
    kr_expr **parts = kr_expr_array(compiler, count);
    for (size_t i = 0; i < count; i++) {
        const char *part = type->record ? kr_arena_format(&compiler->arena, "%s_%s", name,
                                                          type->record->members[i].name)
                                        : kr_arena_format(&compiler->arena, "%s_%zu", name, i);
        parts[i] = unpack(u, part, kr_part_type(type, i), offset_bytes + kr_part_offset(type, i));
    }
    return kr_expr_new(compiler, KR_EXPR_LIST, type, place, parts, count);
}

static void add_scalar(kr_copy *copy, kr_symbol *original)
{
    kr_compiler *compiler = copy->compiler;
    const kr_type *type = original->type;
    unpacker u = {.copy = copy, .original = original};
    if (kr_holds_pointer(type) || kr_holds_short_address(type)) {
        kr_refuse(compiler, original->place, "an argument that holds a pointer or a size_t");
    }
    if (!kr_is_number(type) || type->kind < KR_INT) {
        kr_add_local_copy(copy, original, unpack(&u, original->name, type, 0));
        return;
    }
    kr_symbol *scalar = add_member(&u, original->name, type);
    copy->slots[original->index].symbol = scalar;
    if (original->is_written || original->is_addressed) {
        kr_add_local_copy(copy, original, kr_expr_symbol(compiler, scalar, original->place));
    }
}

kr_function *kr_copy_kernel(kr_pointer_pass *pass, const kr_function *original)
{
    kr_copy *copy = kr_start_copy(pass, original);
    for (size_t i = 0; i < original->parameter_count; i++) {
        kr_symbol *parameter = original->parameters[i];
        (parameter->type->kind == KR_POINTER ? add_buffer : add_scalar)(copy, parameter);
    }
    kr_finish_copy(copy);
    return copy->function;
}
