/* OpenCL C's functions that are spelled out as they are parsed: loads and stores of halves,
 * shuffles, and queries that are made of other queries. */
#include <stdlib.h>

#include "lang/parse/parser.h"
#include "lang/tree/builtins.h"

typedef struct {
    kr_parser *parser;
    kr_compiler *compiler;
    const char *name;
    kr_place place;
    kr_expr **arguments;
    size_t count;
    kr_expr *steps; /* that come before its value */
} call;

static void require(const call *c, bool is_met)
{
    if (!is_met) {
        kr_reject_call(c->compiler, c->name, c->arguments, c->count, c->place);
    }
}

static kr_expr *apply(const call *c, const char *name, kr_expr *argument)
{
    return kr_builtin_call(c->compiler, kr_builtin_find(c->compiler, name), &argument, 1, c->place);
}

static kr_expr *number(const call *c, uint64_t value)
{
    return kr_expr_integer(c->compiler, kr_scalar_type(KR_INT), value, c->place);
}

static kr_expr *repeatable(call *c, kr_expr *value)
{
    return kr_repeatable(c->compiler, c->parser->function, value, &c->steps);
}

/* Fills `bits` with the lvalues of the halves that the last two arguments name, and gives what
 * the name has after their count. */
static const char *find_halves(call *c, kr_expr **bits, unsigned *width)
{
    kr_compiler *compiler = c->compiler;
    const char *digits = strstr(c->name, "_half") + strlen("_half");
    char *rest;
    unsigned long given = strtoul(digits, &rest, 10);
    require(c, rest == digits || (given > 1 && kr_is_vector_width(given)));
    *width = rest == digits ? 1 : (unsigned)given;
    c->parser->reading->has_wide_vectors |= *width > KR_MAX_WIDTH;
    unsigned stride = *width + (*width == 3 && strstr(c->name, "a_half"));
    kr_expr *pointer = kr_decay(compiler, c->arguments[c->count - 1]);
    const kr_type *half = pointer->type->element;
    require(c, half && half->record && half->record->is_half);
    kr_expr *first =
        kr_coerce(compiler, c->arguments[c->count - 2], kr_address_type(compiler, false));
    if (*width > 1) {
        first = repeatable(c, kr_binary_with(compiler, "*", first, stride));
        pointer = repeatable(c, pointer);
    }
    for (unsigned i = 0; i < *width; i++) {
        kr_expr *index = kr_expr_copy(compiler, first);
        index = i > 0 ? kr_binary_with(compiler, "+", index, i) : index;
        bits[i] = kr_member_named(
            compiler, kr_index(compiler, kr_expr_copy(compiler, pointer), index), "bits");
    }
    return rest;
}

static kr_expr *load_halves(call *c)
{
    require(c, c->count == 2);
    kr_expr *parts[KR_MAX_SOURCE_WIDTH];
    unsigned width;
    require(c, !*find_halves(c, parts, &width));
    for (unsigned i = 0; i < width; i++) {
        parts[i] =
            apply(c, "from_half", kr_convert(c->compiler, parts[i], kr_scalar_type(KR_UINT)));
    }
    return kr_vector_literal(c->parser, kr_vector_type(KR_FLOAT, width), parts, width, c->place);
}

static kr_expr *store_halves(call *c)
{
    kr_compiler *compiler = c->compiler;
    require(c, c->count == 3);
    kr_expr *targets[KR_MAX_SOURCE_WIDTH];
    unsigned width;
    const char *mode = find_halves(c, targets, &width);
    kr_expr *value = c->arguments[0];
    require(c, !*mode || kr_is_among(mode, "_rte _rtz _rtp _rtn"));
    value = kr_coerce(compiler, value,
                      kr_vector_type(value->type->kind == KR_DOUBLE ? KR_DOUBLE : KR_FLOAT, width));
    value = width > 1 ? kr_keep_in(compiler, c->parser->function, value, &c->steps) : value;
    const char *converter = kr_arena_format(&compiler->arena, "to_half%s", *mode ? mode : "_rte");
    kr_expr *stores = NULL;
    for (unsigned i = 0; i < width; i++) {
        kr_expr *bits = apply(c, converter, kr_component(compiler, value, i));
        stores = kr_after(compiler, stores, kr_assign(compiler, NULL, targets[i], bits));
    }
    return stores;
}

/* A new array that holds the components of `vectors`, which are repeatable and of one type. */
static kr_expr *table_of(call *c, kr_expr *const *vectors, size_t count)
{
    kr_compiler *compiler = c->compiler;
    unsigned width = vectors[0]->type->width;
    const kr_type *type =
        kr_array_type(compiler, kr_scalar_type(vectors[0]->type->kind), count * width, c->place);
    kr_expr *table = kr_temporary(compiler, c->parser->function, type, c->place);
    for (unsigned i = 0; i < type->length; i++) {
        kr_expr *slot = kr_index(compiler, kr_expr_copy(compiler, table), number(c, i));
        kr_expr *component = kr_component(compiler, vectors[i / width], i % width);
        c->steps = kr_after(compiler, c->steps, kr_assign(compiler, NULL, slot, component));
    }
    return table;
}

static kr_expr *shuffle(call *c)
{
    kr_compiler *compiler = c->compiler;
    size_t sources = kr_same(c->name, "shuffle") ? 1 : 2;
    require(c, c->count == sources + 1);
    const kr_type *type = c->arguments[0]->type;
    kr_expr *mask = c->arguments[sources];
    require(c, kr_is_vector(type) && type->width != 3 && kr_is_vector(mask->type) &&
                   kr_is_integer(mask->type) &&
                   kr_same_type(type, c->arguments[sources - 1]->type));
    for (size_t i = 0; i < sources; i++) {
        c->arguments[i] = repeatable(c, c->arguments[i]);
    }
    const kr_expr *constant = kr_fold(compiler, mask);
    mask = constant ? mask : repeatable(c, mask);
    const kr_expr *table = constant ? NULL : table_of(c, c->arguments, sources);
    uint64_t last = sources * type->width - 1;
    kr_expr *parts[KR_MAX_SOURCE_WIDTH];
    for (unsigned i = 0; i < mask->type->width; i++) {
        if (constant) {
            unsigned lane = (unsigned)(constant->operands[i]->integer & last);
            parts[i] = kr_component(compiler, c->arguments[lane / type->width], lane % type->width);
        } else {
            kr_expr *lane = kr_binary_with(compiler, "&", kr_component(compiler, mask, i), last);
            parts[i] = kr_index(compiler, kr_expr_copy(compiler, table), lane);
        }
    }
    return kr_vector_literal(c->parser, kr_vector_type(type->kind, mask->type->width), parts,
                             mask->type->width, c->place);
}

static kr_expr *linear_id(call *c)
{
    require(c, c->count == 0);
    bool is_local = kr_same(c->name, "get_local_linear_id");
    const char *id = is_local ? "get_local_id" : "get_global_id";
    kr_expr *sum = apply(c, id, number(c, 2));
    for (unsigned axis = 2; axis-- > 0;) {
        kr_expr *size = apply(c, is_local ? "get_local_size" : "get_global_size", number(c, axis));
        sum = kr_binary(c->compiler, "+", kr_binary(c->compiler, "*", sum, size),
                        apply(c, id, number(c, axis)));
    }
    return sum;
}

/* A launch has as few dimensions as its grid allows. */
static kr_expr *work_dimensions(call *c)
{
    require(c, c->count == 0);
    kr_expr *count = number(c, 1);
    for (unsigned axis = 1; axis < 3; axis++) {
        kr_expr *size = apply(c, "get_global_size", number(c, axis));
        count = kr_conditional(c->compiler, kr_binary_with(c->compiler, ">", size, 1),
                               number(c, axis + 1), count);
    }
    return kr_convert(c->compiler, count, kr_scalar_type(KR_UINT));
}

/* Every group of a job is whole. */
static kr_expr *enqueued_size(call *c)
{
    require(c, c->count == 1);
    return apply(c, "get_local_size", c->arguments[0]);
}

static kr_expr *group_barrier(call *c)
{
    require(c, c->count == 1);
    return apply(c, "barrier", c->arguments[0]);
}

/* __builtin_popcount and its kin, which take an unsigned int. */
static kr_expr *count_bits(call *c)
{
    require(c, c->count == 1);
    kr_expr *word = kr_coerce(c->compiler, c->arguments[0], kr_scalar_type(KR_UINT));
    return kr_convert(c->compiler, apply(c, c->name + strlen("__builtin_"), word),
                      kr_scalar_type(KR_INT));
}

static kr_expr *expected_value(call *c)
{
    require(c, c->count == 2 && !c->arguments[1]->has_effects);
    return c->arguments[0];
}

kr_expr *kr_parse_spelled_out_call(kr_parser *parser, const char *name, kr_place place)
{
    static const struct {
        const char *name;
        bool is_prefix;
        kr_expr *(*make)(call *c);
    } rows[] = {
        {"vload_half", true, load_halves},
        {"vloada_half", true, load_halves},
        {"vstore_half", true, store_halves},
        {"vstorea_half", true, store_halves},
        {"shuffle", false, shuffle},
        {"shuffle2", false, shuffle},
        {"get_global_linear_id", false, linear_id},
        {"get_local_linear_id", false, linear_id},
        {"get_work_dim", false, work_dimensions},
        {"get_enqueued_local_size", false, enqueued_size},
        {"__builtin_popcount", false, count_bits},
        {"__builtin_clz", false, count_bits},
        {"__builtin_ctz", false, count_bits},
        {"__builtin_expect", false, expected_value},
        {"work_group_barrier", false, group_barrier},
    };
    for (size_t i = 0; i < KR_COUNT(rows); i++) {
        if (rows[i].is_prefix ? kr_starts_with(name, rows[i].name) : kr_same(name, rows[i].name)) {
            call c = {.parser = parser, .compiler = parser->compiler, .name = name, .place = place};
            c.arguments = kr_parse_arguments(parser, &c.count);
            kr_expr *value = rows[i].make(&c);
            return kr_after(c.compiler, c.steps, value);
        }
    }
    return NULL;
}

kr_expr *kr_subscript_vector(kr_parser *parser, kr_expr *vector, kr_expr *index)
{
    kr_compiler *compiler = parser->compiler;
    int64_t lane;
    if (kr_fold_integer(compiler, index, &lane) && lane >= 0 && lane < vector->type->width) {
        return kr_swizzle(compiler, vector, &(uint8_t){(uint8_t)lane}, 1);
    }
    if (kr_is_lvalue(vector) && vector->kind != KR_EXPR_SWIZZLE) {
        const kr_type *component =
            kr_qualified(compiler, kr_scalar_type(vector->type->kind), vector->type->qualifiers);
        const kr_type *pointer = kr_pointer_type(compiler, component, vector->place);
        return kr_index(compiler, kr_cast(compiler, kr_address(compiler, vector), pointer), index);
    }
    call c = {.parser = parser, .compiler = compiler, .place = vector->place};
    vector = repeatable(&c, vector);
    kr_expr *table = table_of(&c, &vector, 1);
    return kr_after(compiler, c.steps, kr_index(compiler, table, index));
}
