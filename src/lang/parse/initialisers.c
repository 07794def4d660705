/* Initialisers in braces, with designators and with inner braces left out, and vector literals. */
#include "lang/parse/cpp.h"

typedef struct {
    kr_parser *parser;
    kr_expr *waiting; /* parsed, but it belongs to a part further in */
} reader;

kr_expr *kr_vector_literal(kr_parser *parser, const kr_type *type, kr_expr **parts, size_t count,
                           kr_place place)
{
    kr_compiler *compiler = parser->compiler;
    size_t width = 0;
    for (size_t i = 0; i < count; i++) {
        parts[i] = kr_coerce(compiler, parts[i], kr_vector_type(type->kind, parts[i]->type->width));
        width += parts[i]->type->width;
    }
    if (width != type->width) {
        kr_reject(compiler, place, "a %s needs %u components, not %zu",
                  kr_type_name(compiler, type), type->width, width);
    }
    return count == 1 ? parts[0]
                      : kr_expr_new(compiler, KR_EXPR_LIST, kr_unqualified(compiler, type), place,
                                    parts, count);
}

/* Components that braces leave out are zero. */
static kr_expr *read_braced_vector(kr_parser *parser, const kr_type *type, kr_place place)
{
    kr_expr *parts[KR_MAX_SOURCE_WIDTH];
    size_t count = 0;
    for (unsigned width = 0; width < type->width; width += parts[count++]->type->width) {
        bool is_given = !kr_peek(parser, "}");
        parts[count] = is_given ? kr_parse_assignment(parser)
                                : kr_expr_zero(parser->compiler, kr_scalar_type(type->kind), place);
        if (!kr_peek(parser, "}")) {
            kr_expect(parser, ",");
        }
    }
    return kr_vector_literal(parser, type, parts, count, place);
}

static bool at_designator(const kr_token *token)
{
    return kr_token_is(token, ".") || kr_token_is(token, "[");
}

static kr_expr *read_value(reader *r, const kr_type *type);

/* The value for a union's later member, as the same bits in its first. */
static kr_expr *as_first_member(reader *r, const kr_record *record, const kr_member *member,
                                kr_place place)
{
    kr_compiler *compiler = r->parser->compiler;
    const kr_type *first = kr_unqualified(compiler, record->members[0].type);
    if (!kr_is_number(first) || !kr_is_number(member->type) || first->kind == KR_BOOL ||
        member->type->kind == KR_BOOL || kr_size_of(first) != kr_size_of(member->type)) {
        kr_refuse(compiler, place, "an initialiser for a union's later member");
    }
    return kr_bitcast(compiler, read_value(r, member->type), first);
}

static size_t read_designator(reader *r, const kr_type *type, size_t limit)
{
    kr_parser *parser = r->parser;
    kr_place place = kr_here(parser);
    uint64_t index = limit;
    if (type->kind == KR_RECORD && kr_accept(parser, ".")) {
        const kr_member *member = kr_record_member(type->record, kr_expect_name(parser));
        index = member ? (size_t)(member - type->record->members) : limit;
        if (member && index > 0 && type->record->is_union) {
            kr_expect(parser, "=");
            r->waiting = as_first_member(r, type->record, member, place);
            return 0;
        }
    } else if (type->kind == KR_ARRAY && kr_accept(parser, "[")) {
        index = (uint64_t)kr_parse_constant(parser, "a designator");
        kr_expect(parser, "]");
    }
    if (index >= limit) {
        kr_reject(parser->compiler, place, "this designator names no part of '%s'",
                  kr_type_name(parser->compiler, type));
    }
    if (at_designator(parser->token)) {
        kr_refuse(parser->compiler, place, "a designator of several steps");
    }
    kr_expect(parser, "=");
    return index;
}

/* The parts that an initialiser leaves out are zero, unless C++ has to construct them. */
static kr_expr *finish_list(kr_parser *parser, const kr_type *type, kr_expr **parts, size_t count,
                            kr_place place)
{
    kr_compiler *compiler = parser->compiler;
    bool is_cpp = parser->grammar->is_cpp;
    if (type->kind == KR_ARRAY && type->length == 0) {
        type = kr_array_type(compiler, type->element, count, place);
    }
    bool needs_all = is_cpp && (kr_is_vector(type) || kr_needs_construction(parser, type));
    while (needs_all && count < kr_part_count(type)) {
        KR_APPEND(compiler, kr_expr *, parts, count, NULL);
    }
    for (size_t i = 0; i < count; i++) {
        if (!parts[i]) {
            parts[i] = is_cpp ? kr_omitted_part(parser, type, i, place)
                              : kr_expr_zero(compiler, kr_part_type(type, i), place);
        }
    }
    return kr_expr_new(compiler, KR_EXPR_LIST, type, place, parts, count);
}

/* Reads parts up to the closing brace, or when `is_braced` is false, as many as `type` has. */
static kr_expr *read_parts(reader *r, const kr_type *type, bool is_braced, kr_place place)
{
    kr_parser *parser = r->parser;
    kr_compiler *compiler = parser->compiler;
    bool is_open_ended = type->kind == KR_ARRAY && type->length == 0;
    size_t limit = is_open_ended ? KR_MAX_OBJECT_BYTES : kr_part_count(type);
    kr_expr **parts = NULL;
    size_t count = 0;
    for (size_t index = 0; r->waiting || !kr_peek(parser, "}"); index++) {
        if (!r->waiting && at_designator(parser->token)) {
            index = read_designator(r, type, limit);
        }
        if (index >= limit) {
            kr_reject(compiler, kr_here(parser), "too many values for '%s'",
                      kr_type_name(compiler, type));
        }
        while (count <= index) {
            KR_APPEND(compiler, kr_expr *, parts, count, NULL);
        }
        parts[index] = read_value(r, kr_part_type(type, index));
        bool returns_to_outer = !is_braced && kr_peek(parser, ",") &&
                                (index + 1 == limit || at_designator(parser->token + 1));
        if (returns_to_outer || !kr_accept(parser, ",")) {
            break;
        }
    }
    return finish_list(parser, type, parts, count, place);
}

static kr_expr *read_string(kr_parser *parser, const kr_type *type)
{
    kr_compiler *compiler = parser->compiler;
    kr_place place = kr_here(parser);
    kr_expr **parts = NULL;
    size_t count = 0;
    for (; parser->token->kind == KR_TOKEN_STRING; parser->token++) {
        for (const char *text = parser->token->text + 1; *text != '"';) {
            uint64_t character = (uint64_t)kr_read_character(&text);
            KR_APPEND(compiler, kr_expr *, parts, count,
                      kr_expr_integer(compiler, type->element, character, place));
        }
    }
    type = type->length > 0 ? type : kr_array_type(compiler, type->element, count + 1, place);
    if (count > type->length) {
        kr_reject(compiler, place, "the string is longer than its array");
    }
    return kr_expr_new(compiler, KR_EXPR_LIST, type, place, parts, count);
}

/* CUDA's vectors are plain structs. */
static bool is_aggregate(const kr_parser *parser, const kr_type *type)
{
    return type->kind == KR_ARRAY || (type->record && !kr_has_constructors(type)) ||
           (kr_is_vector(type) && parser->grammar->is_cpp);
}

static bool fills_whole(kr_parser *parser, kr_expr *value, const kr_type *type)
{
    return type->kind != KR_ARRAY &&
           (kr_same_type(value->type, type) ||
            (kr_class_of(value->type) && kr_converts(parser, value, type)));
}

static kr_expr *read_braced(reader *r, const kr_type *type, kr_place place)
{
    kr_parser *parser = r->parser;
    const kr_token *first = parser->token;
    if (!is_aggregate(parser, type)) {
        if (kr_is_vector(type)) {
            return read_braced_vector(parser, type, place);
        }
        return kr_peek(parser, "}") ? kr_expr_zero(parser->compiler, type, place)
                                    : read_value(r, type);
    }
    /* In C++, T{t} is a copy. */
    if (parser->grammar->is_cpp && type->kind != KR_ARRAY && !at_designator(first) &&
        first->kind != KR_TOKEN_STRING && !kr_is_among(first->text, "{ }")) {
        r->waiting = kr_parse_assignment(parser);
        if (kr_same_type(r->waiting->type, type)) {
            return read_value(r, type);
        }
    }
    return read_parts(r, type, true, place);
}

static kr_expr *read_unbraced(reader *r, const kr_type *type, kr_place place)
{
    kr_parser *parser = r->parser;
    if (!r->waiting && parser->token->kind == KR_TOKEN_STRING && is_aggregate(parser, type)) {
        bool holds_text =
            type->element && kr_is_narrow(type->element) && kr_size_of(type->element) == 1;
        return holds_text ? read_string(parser, type) : read_parts(r, type, false, place);
    }
    kr_expr *value = r->waiting ? r->waiting : kr_parse_assignment(parser);
    if (is_aggregate(parser, type) && !fills_whole(parser, value, type)) {
        r->waiting = value;
        return read_parts(r, type, false, place);
    }
    r->waiting = NULL;
    /* As in Clang, a scalar with no braces of its own fills a whole vector. */
    return parser->grammar->convert(parser, value, type, false);
}

static kr_expr *read_value(reader *r, const kr_type *type)
{
    kr_parser *parser = r->parser;
    kr_place place = kr_here(parser);
    kr_expr *value;
    kr_descend(parser->compiler, place);
    if (r->waiting || !kr_peek(parser, "{")) {
        value = read_unbraced(r, type, place);
    } else if (kr_is_built_by_call(parser, type)) {
        value = kr_parse_construction(parser, type);
    } else {
        parser->token++;
        value = read_braced(r, type, place);
        kr_accept(parser, ",");
        kr_expect(parser, "}");
    }
    kr_ascend(parser->compiler);
    return value;
}

kr_expr *kr_parse_initialiser(kr_parser *parser, const kr_type *type)
{
    bool is_string = parser->token->kind == KR_TOKEN_STRING && type->kind == KR_ARRAY;
    if (!kr_peek(parser, "{") && !is_string) {
        return parser->grammar->convert(parser, kr_parse_assignment(parser), type, false);
    }
    parser->grammar->complete(parser, type);
    if (type->kind != KR_ARRAY && !kr_is_complete(type)) {
        kr_reject(parser->compiler, kr_here(parser), "an incomplete type cannot have a value");
    }
    return read_value(&(reader){parser, NULL}, type);
}
