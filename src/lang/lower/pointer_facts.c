/* What the pass learns from round to round: which variables are packed, moved or tagged, and where
 * tagged pointers may lead. */
#include "lang/lower/pointers.h"

enum {
    LEAST_GROUP_BYTES = 32 << 10 /* that every OpenGL device has */
};

kr_facts *kr_facts_of(kr_pointer_pass *pass, const void *original)
{
    kr_compiler *compiler = pass->lowering->compiler;
    kr_facts *facts = kr_map_get_at(&pass->facts, (uintptr_t)original);
    if (!facts) {
        facts = KR_NEW(compiler, kr_facts);
        kr_map_set_at(compiler, &pass->facts, (uintptr_t)original, facts);
    }
    return facts;
}

kr_symbol *kr_origin_of(kr_symbol *root)
{
    return root->origin ? root->origin : root;
}

bool kr_is_words(kr_symbol *root)
{
    return root->is_packed || kr_origin_of(root)->is_packed;
}

bool kr_is_tagged(kr_pointer_pass *pass, const kr_symbol *original)
{
    return original->type->kind == KR_POINTER &&
           (original->is_addressed || (original->type->qualifiers & KR_LOCAL) ||
            kr_facts_of(pass, original)->is_tagged);
}

static void start_afresh(kr_pointer_pass *pass)
{
    pass->must_restart = true;
    pass->must_forget = true;
}

void kr_pack(kr_copy *copy, const kr_aim *aims)
{
    for (; aims; aims = aims->next) {
        if (!kr_is_words(aims->root)) {
            kr_origin_of(aims->root)->is_packed = true;
            start_afresh(copy->pass);
        }
    }
}

void kr_move_out(kr_copy *copy, kr_symbol *root)
{
    if (!root->is_static && !root->is_interface) {
        kr_facts_of(copy->pass, kr_origin_of(root))->moves = true;
        start_afresh(copy->pass);
    }
}

void kr_tag(kr_copy *copy, const void *original)
{
    kr_facts_of(copy->pass, original)->is_tagged = true;
    copy->pass->must_restart = true;
}

/* What a packed variable is an array of: where it can be, the type that it is always used as. */
static const kr_type *unit_of(const kr_usage *usage, const kr_symbol *original)
{
    bool is_constant = original->value && !original->is_module_variable;
    if (!is_constant && usage->narrowest_bytes >= KR_WORD_BYTES) {
        if (usage->atomic && kr_size_of(usage->atomic) <= usage->narrowest_bytes) {
            return usage->atomic;
        }
        if (!usage->atomic && usage->common->kind != KR_VOID) {
            return usage->common;
        }
    }
    return kr_scalar_type(KR_UINT);
}

static void add_usage(kr_usage *usage, const kr_type *type)
{
    type = kr_innermost(type);
    if (type->kind == KR_RECORD && !type->record->holds_union) {
        for (size_t i = 0; i < type->record->member_count; i++) {
            add_usage(usage, type->record->members[i].type);
        }
        return;
    }
    uint32_t size_bytes = type->record ? (uint32_t)kr_min(kr_alignment_of(type), KR_WORD_BYTES)
                                       : kr_bits_of(type) / 8;
    type = kr_is_number(type) ? kr_vector_type(type->kind, type->width) : kr_scalar_type(KR_VOID);
    if (!usage->common) {
        usage->narrowest_bytes = size_bytes;
        usage->common = type;
    } else if (usage->common != type) {
        usage->common = kr_scalar_type(usage->common->kind == type->kind ? type->kind : KR_VOID);
    }
    usage->narrowest_bytes = (uint32_t)kr_min(usage->narrowest_bytes, size_bytes);
}

/* Integers can stand in for each other, and by compare-and-swap for a real. */
static void add_atomic(kr_usage *usage, const kr_type *type, bool minds_type)
{
    const kr_type *known = usage->atomic ? usage->atomic : type;
    if (known != type &&
        (kr_is_real(known) || kr_is_real(type) || kr_size_of(known) != kr_size_of(type))) {
        usage->atomic = kr_integer_like(kr_size_of(known) < kr_size_of(type) ? known : type, false);
        usage->atomic_is_fixed = true;
    } else if (!usage->atomic || (minds_type && !usage->atomic_is_fixed)) {
        usage->atomic = type;
        usage->atomic_is_fixed = minds_type;
    }
}

void kr_note_usage(kr_copy *copy, kr_symbol *root, const kr_type *type, const kr_builtin *atomic)
{
    const kr_symbol *original = kr_origin_of(root);
    kr_usage *usage = &kr_facts_of(copy->pass, original)->usage;
    const kr_type *unit = unit_of(usage, original);
    add_usage(usage, type);
    if (atomic) {
        add_atomic(usage, kr_scalar_type(type->kind), kr_minds_type(atomic, type));
    }
    if (unit_of(usage, original) != unit) {
        start_afresh(copy->pass);
    }
}

void kr_note_store(kr_copy *copy, kr_symbol *root)
{
    kr_usage *usage = &kr_facts_of(copy->pass, kr_origin_of(root))->usage;
    if (root->is_interface && !usage->is_written) {
        usage->is_written = true;
        start_afresh(copy->pass);
    }
}

kr_symbol *kr_view_of(kr_copy *copy, kr_symbol *root, const kr_type *vector)
{
    kr_compiler *compiler = copy->compiler;
    kr_pointer_pass *pass = copy->pass;
    if (!root->is_interface || root->is_static ||
        kr_facts_of(pass, root->origin)->usage.is_written || !kr_is_vector(vector) ||
        !kr_fits_std430(vector) || (vector->qualifiers & KR_VOLATILE)) {
        return NULL;
    }
    const char *type_name = kr_type_name(compiler, vector);
    const char *key =
        kr_arena_format(&compiler->arena, "%s %s", kr_address_key(compiler, root), type_name);
    kr_symbol *view = kr_map_get(&pass->shared_copies, key);
    uint32_t most = compiler->target->max_buffers;
    if (!view && (most == 0 || pass->block_count + pass->view_count < most)) {
        const char *name = kr_arena_format(&compiler->arena, "%s_as_%s", root->name, type_name);
        view = kr_symbol_new(
            compiler, name,
            kr_array_type(compiler, kr_vector_type(vector->kind, vector->width), 0, root->place),
            root->place);
        view->origin = root;
        view->is_static = view->is_interface = view->is_packed = true;
        pass->view_count++;
        kr_map_set(compiler, &pass->shared_copies, key, view);
    }
    return view;
}

static bool must_be_packed(const kr_symbol *original, const kr_type *type)
{
    if (original->is_packed || kr_holds_union(type)) {
        return true;
    }
    if (type->qualifiers & KR_LOCAL) {
        return kr_widened_size_of(type) > kr_max(kr_size_of(type), LEAST_GROUP_BYTES);
    }
    return (original->is_interface || original->is_module_variable) && !kr_fits_std430(type);
}

static kr_symbol *make_shared_copy(kr_copy *copy, kr_symbol *original)
{
    kr_compiler *compiler = copy->compiler;
    const kr_type *type = original->type;
    if (original->is_interface) {
        type = kr_qualified(compiler, type->element, (type->qualifiers & KR_RESTRICT) | KR_GLOBAL);
    }
    kr_symbol *symbol = kr_symbol_new(compiler, original->name, type, original->place);
    symbol->origin = original;
    symbol->is_interface = original->is_interface || original->is_module_variable;
    symbol->is_static = !original->is_interface;
    symbol->is_module_variable = original->is_module_variable;
    symbol->is_precise = original->is_precise;
    symbol->size_macro = original->size_macro;
    symbol->value = symbol->is_interface ? NULL : original->value;
    symbol->is_packed = must_be_packed(original, type);
    if (symbol->is_packed) {
        const kr_type *unit = unit_of(&kr_facts_of(copy->pass, original)->usage, original);
        uint64_t length =
            symbol->is_interface ? 0 : kr_divide_up(kr_size_of(type), kr_size_of(unit));
        symbol->type = kr_array_type(
            compiler, kr_qualified(compiler, unit, type->qualifiers & ~(unsigned)KR_CONST), length,
            original->place);
        symbol->value = symbol->value ? kr_words_of(compiler, symbol->value, symbol->type) : NULL;
    } else if (original->is_interface) {
        symbol->type = kr_array_type(compiler, type, 0, original->place);
    } else if (type->kind == KR_POINTER) {
        symbol->type =
            kr_qualified(compiler, kr_vector_type(KR_INT, 2), type->qualifiers & KR_LOCAL);
    }
    return symbol;
}

kr_symbol *kr_shared_copy(kr_copy *copy, kr_symbol *original)
{
    if (original->kind == KR_SYMBOL_ENUMERATOR) {
        return original;
    }
    kr_symbol *symbol = kr_map_get_at(&copy->pass->shared_copies, (uintptr_t)original);
    if (!symbol) {
        symbol = make_shared_copy(copy, original);
        kr_map_set_at(copy->compiler, &copy->pass->shared_copies, (uintptr_t)original, symbol);
    }
    return symbol;
}

const kr_aim *kr_aim_at(kr_compiler *compiler, kr_symbol *root, const kr_path *path,
                        const kr_aim *next)
{
    kr_aim *aim = KR_NEW(compiler, kr_aim);
    *aim = (kr_aim){root, path, next};
    return aim;
}

/* Gives `known` itself when that has them all. */
const kr_aim *kr_join_aims(kr_copy *copy, const kr_aim *known, const kr_aim *given)
{
    bool has_words = false;
    for (; given; given = given->next) {
        const kr_aim *same = known;
        while (same && same->root != given->root) {
            same = same->next;
        }
        if (!same) {
            known = kr_aim_at(copy->compiler, given->root, given->path, known);
        } else if (!kr_same(same->path ? same->path->key : "",
                            given->path ? given->path->key : "")) {
            kr_pack(copy, &(kr_aim){.root = same->root});
        }
    }
    for (const kr_aim *aim = known; aim && known->next; aim = aim->next) {
        has_words |= kr_is_words(aim->root);
        kr_move_out(copy, aim->root);
    }
    /* One offset serves them all, so it counts bytes in all or in none. */
    kr_pack(copy, has_words ? known : NULL);
    return known;
}

kr_cell *kr_cell_of(kr_copy *copy, const void *original, const kr_type *pointer)
{
    kr_compiler *compiler = copy->compiler;
    const char *key =
        original ? kr_address_key(compiler, original)
                 : kr_arena_format(&compiler->arena, "%s %s", kr_type_name(compiler, pointer),
                                   kr_address_key(compiler, kr_base_type(pointer)->record));
    kr_cell *cell = kr_map_get(&copy->pass->cells, key);
    if (!cell) {
        cell = KR_NEW(compiler, kr_cell);
        kr_map_set(compiler, &copy->pass->cells, key, cell);
    }
    return cell;
}

void kr_add_to_cell(kr_copy *copy, kr_cell *cell, const kr_aim *aims)
{
    for (const kr_aim *aim = aims; aim; aim = aim->next) {
        kr_move_out(copy, aim->root);
    }
    aims = kr_join_aims(copy, cell->aims, aims);
    copy->pass->must_restart |= aims != cell->aims && cell->last_read == copy->pass->round;
    cell->aims = aims;
}
