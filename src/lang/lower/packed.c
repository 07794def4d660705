/* Memory that GLSL cannot declare with its own type (bytes, unions, odd layouts, anything that is
 * reinterpreted) is an array of words: uints, or the one type that it is always used as. These make
 * the functions that read and write it. */
#include "lang/lower/layouts.h"
#include "lang/lower/passes.h"

enum {
    MAX_VALUE_BYTES = 4096 /* that are read or written as one value */
};

kr_expr *kr_packed_at(kr_compiler *compiler, kr_symbol *root, const kr_type *type, kr_expr *offset)
{
    kr_expr *packed = kr_expr_wrap(compiler, KR_EXPR_PACKED, type,
                                   kr_convert(compiler, offset, kr_scalar_type(KR_UINT)));
    packed->symbol = root;
    return packed;
}

static kr_expr *moved(kr_compiler *compiler, const kr_expr *packed, const kr_type *type,
                      size_t by_bytes)
{
    kr_expr *offset = kr_expr_copy(compiler, packed->operands[0]);
    if (offset->kind == KR_EXPR_INTEGER) {
        offset->integer += by_bytes;
        offset->text = NULL;
    } else if (by_bytes > 0) {
        offset = kr_binary_with(compiler, "+", offset, by_bytes);
    }
    return kr_packed_at(compiler, packed->symbol, type, offset);
}

kr_expr *kr_packed_part(kr_compiler *compiler, const kr_expr *packed, size_t index)
{
    return moved(compiler, packed, kr_part_type(packed->type, index),
                 kr_part_offset(packed->type, index));
}

/* A uint, where the offset is plainly a multiple of the divisor; else NULL. */
static kr_expr *exact_quotient(kr_compiler *compiler, const kr_expr *offset, uint32_t divisor)
{
    const kr_type *word = kr_scalar_type(KR_UINT);
    if (!(KR_FOR_WORDS & 1U << offset->type->kind)) {
        return NULL;
    }
    if (offset->kind == KR_EXPR_INTEGER && offset->integer <= INT32_MAX) {
        return offset->integer % divisor
                   ? NULL
                   : kr_expr_integer(compiler, word, offset->integer / divisor, offset->place);
    }
    if (offset->kind == KR_EXPR_CONVERT) {
        return exact_quotient(compiler, offset->operands[0], divisor);
    }
    kr_expr *right = kr_is_operator(offset, "+ - *")
                         ? exact_quotient(compiler, offset->operands[1], divisor)
                         : NULL;
    if (right && offset->op[0] == '*') {
        kr_expr *left = kr_convert(compiler, kr_expr_copy(compiler, offset->operands[0]), word);
        return right->kind == KR_EXPR_INTEGER && right->integer == 1
                   ? left
                   : kr_binary(compiler, "*", left, right);
    }
    kr_expr *left = right ? exact_quotient(compiler, offset->operands[0], divisor) : NULL;
    if (left && kr_is_null(left) && offset->op[0] == '+') {
        return right;
    }
    return left ? kr_binary(compiler, offset->op, left, right) : NULL;
}

/* Drivers merge neighbouring words only if they see them as such, so whole words are added after
 * the division. The rest may then be negative, unless it is an accessor's own parameter, and only a
 * buffer is too large for a signed offset. */
static kr_expr *word_index(kr_compiler *compiler, const kr_expr *offset, const kr_symbol *root)
{
    uint32_t word_bytes = kr_size_of(root->type->element);
    kr_expr *index = exact_quotient(compiler, offset, word_bytes);
    if (index) {
        return index;
    }
    const kr_expr *sum = offset->kind == KR_EXPR_CONVERT ? offset->operands[0] : offset;
    const kr_expr *start = sum;
    while (kr_is_operator(start, "+") && start->operands[1]->kind == KR_EXPR_INTEGER &&
           start->operands[1]->integer <= INT32_MAX) {
        start = start->operands[0];
    }
    bool is_positive = start->kind == KR_EXPR_SYMBOL && start->type->kind == KR_UINT;
    index = kr_is_operator(sum, "+") && (is_positive || !root->is_interface)
                ? exact_quotient(compiler, sum->operands[1], word_bytes)
                : NULL;
    if (index) {
        return kr_binary(compiler, "+", word_index(compiler, sum->operands[0], root), index);
    }
    kr_expr *bytes = kr_expr_copy(compiler, offset);
    if (is_positive || root->is_interface) {
        return kr_binary_with(compiler, "/", bytes, word_bytes);
    }
    return kr_binary_with(compiler, ">>", kr_convert(compiler, bytes, kr_scalar_type(KR_INT)),
                          (uint64_t)__builtin_ctz(word_bytes));
}

kr_expr *kr_packed_word(kr_compiler *compiler, const kr_expr *packed)
{
    return kr_index(compiler, kr_expr_symbol(compiler, packed->symbol, packed->place),
                    word_index(compiler, packed->operands[0], packed->symbol));
}

static kr_expr *bit_within_word(kr_compiler *compiler, const kr_expr *packed)
{
    kr_expr *byte =
        kr_binary_with(compiler, "%", kr_expr_copy(compiler, packed->operands[0]), KR_WORD_BYTES);
    return kr_binary_with(compiler, "*", byte, 8);
}

static bool has_parts(const kr_type *type)
{
    return kr_is_vector(type) || !kr_is_number(type);
}

/* One function that reads or writes a value. */
typedef struct {
    kr_compiler *compiler;
    const kr_expr *whole;
    bool is_aligned;       /* to a word, so each word that it touches is all its own */
    kr_expr **narrow_bits; /* then, for each word, the narrow parts that are to be stored there */
    kr_stmt **end;
} accessor;

static kr_expr *part_at(const accessor *a, const kr_type *type, uint32_t offset_bytes)
{
    return moved(a->compiler, a->whole, type, offset_bytes);
}

static kr_expr *shifted(const accessor *a, const char *op, kr_expr *bits, uint32_t offset_bytes)
{
    kr_compiler *compiler = a->compiler;
    if (!a->is_aligned) {
        return kr_binary(compiler, op, bits,
                         bit_within_word(compiler, part_at(a, bits->type, offset_bytes)));
    }
    uint64_t count = (uint64_t)(offset_bytes % KR_WORD_BYTES) * 8;
    return count > 0 ? kr_binary_with(compiler, op, bits, count) : bits;
}

static kr_expr *word_at(const accessor *a, uint32_t offset_bytes)
{
    offset_bytes -= a->is_aligned ? offset_bytes % KR_WORD_BYTES : 0;
    return kr_packed_word(a->compiler, part_at(a, a->whole->type, offset_bytes));
}

static kr_expr *load(const accessor *a, const kr_type *type, uint32_t offset_bytes)
{
    kr_compiler *compiler = a->compiler;
    const kr_type *unit = a->whole->symbol->type->element;
    if (kr_is_held_as_bits(type)) {
        return kr_expr_wrap(compiler, KR_EXPR_LIST, type,
                            load(a, kr_bits_type(compiler, type->record), offset_bytes));
    }
    if (has_parts(type) && !kr_same_type(type, unit)) {
        kr_expr **parts = kr_expr_array(compiler, kr_part_count(type));
        for (size_t i = 0; i < kr_part_count(type); i++) {
            parts[i] = load(a, kr_part_type(type, i), offset_bytes + kr_part_offset(type, i));
        }
        return kr_expr_new(compiler, KR_EXPR_LIST, type, a->whole->place, parts,
                           kr_part_count(type));
    }
    if (kr_size_of(type) > kr_size_of(unit)) {
        return kr_bitcast(compiler, load(a, kr_vector_type(KR_UINT, 2), offset_bytes), type);
    }
    if (kr_size_of(type) == kr_size_of(unit)) {
        return kr_bitcast(compiler, word_at(a, offset_bytes), type);
    }
    kr_expr *bits = shifted(a, ">>", word_at(a, offset_bytes), offset_bytes);
    return kr_convert(compiler,
                      kr_convert(compiler, bits, kr_integer_like(type, kr_is_signed(type))), type);
}

static void add_statement(accessor *a, kr_expr *value)
{
    *a->end = kr_stmt_new(a->compiler, KR_STMT_EXPRESSION, value->place, value);
    a->end = &(*a->end)->next;
}

/* Other items may be writing the word's other bytes. */
static kr_expr *change_word(const accessor *a, uint32_t offset_bytes, const char *op, kr_expr *bits)
{
    kr_compiler *compiler = a->compiler;
    const kr_symbol *root = a->whole->symbol;
    kr_expr *word = word_at(a, offset_bytes);
    if (!(root->type->qualifiers & (KR_GLOBAL | KR_LOCAL))) {
        return kr_assign(compiler, op, word, bits);
    }
    kr_note(compiler, "each store of 8 or 16 bits to '%s' takes two atomic operations", root->name);
    kr_expr *call =
        kr_expr_native(compiler, op[0] == '&' ? "atomicAnd($0, $1)" : "atomicOr($0, $1)",
                       bits->type, bits->place, (kr_expr *[]){word, bits}, 2);
    call->stores_operand = true;
    return call;
}

static kr_expr *part_of(kr_compiler *compiler, const kr_expr *value, size_t index)
{
    return kr_is_vector(value->type)
               ? kr_component(compiler, value, (unsigned)index)
               : kr_select_part(compiler, kr_expr_copy(compiler, value), index);
}

static void store_narrow(accessor *a, kr_expr *value, uint32_t offset_bytes)
{
    kr_compiler *compiler = a->compiler;
    const kr_type *word = kr_scalar_type(KR_UINT);
    const kr_type *raw = kr_integer_like(value->type, false);
    kr_expr *bits = shifted(a, "<<", kr_convert(compiler, kr_convert(compiler, value, raw), word),
                            offset_bytes);
    if (a->is_aligned) {
        kr_expr **gathered = &a->narrow_bits[offset_bytes / KR_WORD_BYTES];
        *gathered = *gathered ? kr_binary(compiler, "|", *gathered, bits) : bits;
        return;
    }
    kr_expr *mask = kr_expr_integer(compiler, word, kr_highest(raw), value->place);
    mask = kr_unary(compiler, "~", shifted(a, "<<", mask, offset_bytes));
    /* Bits that stay set are never cleared, so a flag that is set again is not seen to flicker. */
    mask = kr_binary(compiler, "|", mask, kr_expr_copy(compiler, bits));
    add_statement(a, change_word(a, offset_bytes, "&", mask));
    add_statement(a, change_word(a, offset_bytes, "|", bits));
}

static void store(accessor *a, kr_expr *value, uint32_t offset_bytes)
{
    kr_compiler *compiler = a->compiler;
    const kr_type *type = value->type;
    const kr_type *unit = kr_unqualified(compiler, a->whole->symbol->type->element);
    if (kr_is_held_as_bits(type)) {
        const kr_type *bits = kr_bits_type(compiler, type->record);
        store(a, kr_expr_native(compiler, "$0.bits", bits, value->place, &value, 1), offset_bytes);
    } else if (has_parts(type) && !kr_same_type(type, unit)) {
        for (size_t i = 0; i < kr_part_count(type); i++) {
            store(a, part_of(compiler, value, i), offset_bytes + kr_part_offset(type, i));
        }
    } else if (kr_size_of(type) > kr_size_of(unit)) {
        store(a, kr_bitcast(compiler, value, kr_vector_type(KR_UINT, 2)), offset_bytes);
    } else if (kr_size_of(type) == kr_size_of(unit)) {
        add_statement(a, kr_assign(compiler, NULL, word_at(a, offset_bytes),
                                   kr_bitcast(compiler, value, unit)));
    } else {
        store_narrow(a, value, offset_bytes);
    }
}

static void store_whole(accessor *a, kr_expr *value)
{
    uint32_t word_count = kr_size_of(value->type) / KR_WORD_BYTES;
    a->narrow_bits = kr_expr_array(a->compiler, word_count);
    store(a, value, 0);
    for (uint32_t i = 0; i < word_count; i++) {
        if (a->narrow_bits[i]) {
            add_statement(
                a, kr_assign(a->compiler, NULL, word_at(a, i * KR_WORD_BYTES), a->narrow_bits[i]));
        }
    }
}

static kr_function *write_accessor(kr_compiler *compiler, const kr_expr *packed, bool stores)
{
    kr_place place = packed->place;
    const kr_type *type = kr_unqualified(compiler, packed->type);
    if (kr_size_of(type) > MAX_VALUE_BYTES || kr_holds_pointer(type)) {
        kr_refuse(compiler, place, "copying a whole '%s' in reinterpreted memory",
                  kr_type_name(compiler, type));
    }
    const char *name =
        kr_arena_format(&compiler->arena, "kr_%s_%s_%s", stores ? "store" : "load",
                        packed->symbol->name, kr_type_name(compiler, kr_innermost(type)));
    kr_function *function = kr_function_new(compiler, name, type, place);
    kr_symbol *byte = kr_add_parameter(compiler, function, "byte", kr_scalar_type(KR_UINT));
    accessor a = {
        .compiler = compiler,
        .whole =
            kr_packed_at(compiler, packed->symbol, type, kr_expr_symbol(compiler, byte, place)),
        .is_aligned = kr_alignment_of(type) >= KR_WORD_BYTES,
        .end = &function->body,
    };
    kr_expr *result;
    if (stores) {
        result =
            kr_expr_symbol(compiler, kr_add_parameter(compiler, function, "value", type), place);
        store_whole(&a, kr_expr_copy(compiler, result));
    } else {
        result = load(&a, type, 0);
    }
    *a.end = kr_stmt_new(compiler, KR_STMT_RETURN, place, result);
    return function;
}

/* `value` is NULL for a load. */
static kr_expr *call_accessor(kr_lowering *lowering, const kr_expr *packed, kr_expr *value)
{
    kr_compiler *compiler = lowering->compiler;
    const char *key = kr_arena_format(&compiler->arena, "%d %s %s %s", value != NULL,
                                      kr_address_key(compiler, packed->symbol),
                                      kr_type_name(compiler, packed->type),
                                      kr_address_key(compiler, kr_innermost(packed->type)->record));
    kr_function *function = kr_map_get(&lowering->generated, key);
    if (!function) {
        function = write_accessor(compiler, packed, value != NULL);
        kr_map_set(compiler, &lowering->generated, key, function);
        kr_lower_function(lowering, function);
    }
    kr_expr *call =
        kr_expr_call(compiler, function, (kr_expr *[]){packed->operands[0], value}, packed->place);
    call->has_effects = value || packed->has_effects;
    return call;
}

kr_expr *kr_load_packed(kr_lowering *lowering, kr_expr *packed)
{
    return call_accessor(lowering, packed, NULL);
}

kr_expr *kr_store_packed(kr_lowering *lowering, kr_expr *packed, kr_expr *value)
{
    return call_accessor(lowering, packed, value);
}
