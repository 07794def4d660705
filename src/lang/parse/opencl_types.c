/* OpenCL C's named types, structs and enums. */
#include <stdlib.h>

#include "lang/parse/parser.h"

static const char image_accesses[] =
    "read_only __read_only write_only __write_only read_write __read_write";

/* What the type is called in a refusal, or NULL when `name` is not one that is refused. */
static const char *refused_type(const char *name)
{
    if (kr_is_among(name, "image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t "
                          "image3d_t sampler_t") ||
        kr_is_among(name, image_accesses)) {
        return "an image";
    }
    return NULL;
}

/* The width that a name such as uint or float4 gives, or 0 for any other name. */
static unsigned read_number_type(const char *name, kr_type_kind *kind)
{
    for (*kind = KR_CHAR; *kind <= KR_DOUBLE; ++*kind) {
        if (name[0] == kr_kind_name(*kind)[0] && kr_starts_with(name, kr_kind_name(*kind))) {
            const char *digits = name + strlen(kr_kind_name(*kind));
            return kr_is_among(digits, "2 3 4 8 16") ? (unsigned)strtoul(digits, NULL, 10)
                                                     : digits[0] == '\0';
        }
    }
    return 0;
}

const kr_type *kr_opencl_type(kr_parser *parser, const char *name)
{
    if (kr_is_among(name, "size_t uintptr_t ptrdiff_t intptr_t")) {
        return kr_address_type(parser->compiler, kr_is_among(name, "ptrdiff_t intptr_t"));
    }
    if (kr_is_among(name, "event_t cl_mem_fence_flags")) {
        return kr_scalar_type(name[0] == 'e' ? KR_INT : KR_UINT);
    }
    if (kr_heading_type(parser, name)) {
        return kr_heading_type(parser, name);
    }
    if (refused_type(name)) {
        kr_refuse(parser->compiler, kr_here(parser), "%s (%s)", refused_type(name), name);
    }
    kr_type_kind kind;
    unsigned width = read_number_type(name, &kind);
    parser->reading->has_wide_vectors |= width > KR_MAX_WIDTH;
    return width > 0 ? kr_vector_type(kind, width) : NULL;
}

static const kr_type *type_of_name(kr_parser *parser, const char *name)
{
    const kr_entity *entity = kr_look_up(parser, name);
    if (entity) {
        return entity->kind == KR_NAMES_TYPE ? entity->type : NULL;
    }
    return kr_opencl_type(parser, name);
}

bool kr_starts_opencl_type(kr_parser *parser, const kr_token *token)
{
    return token->kind == KR_TOKEN_NAME &&
           (kr_is_specifier_word(parser, token->text) ||
            kr_is_among(token->text, "struct union enum") ||
            kr_is_among(token->text, image_accesses) || type_of_name(parser, token->text));
}

static void parse_members(kr_parser *parser, kr_record *record)
{
    kr_compiler *compiler = parser->compiler;
    do {
        kr_specifiers specifiers = kr_parse_specifiers(parser);
        if (kr_peek(parser, ";") && specifiers.type->record && !specifiers.type->record->name) {
            kr_add_unnamed_member(parser, record, specifiers.type);
        }
        for (bool more = !kr_peek(parser, ";"); more; more = kr_accept(parser, ",")) {
            kr_attributes attributes = specifiers.attributes;
            kr_declarator member = kr_parse_declarator(parser, specifiers.type, &attributes);
            if (!member.name || kr_peek(parser, "(")) {
                kr_reject(compiler, member.place, "expected a member's name");
            }
            if (kr_peek(parser, ":")) {
                kr_reject(compiler, member.place, "OpenCL C has no bit-fields");
            }
            kr_record_add(compiler, record, member.name, member.type, attributes.alignment_bytes,
                          member.place);
        }
        kr_expect(parser, ";");
        while (kr_peek(parser, ";")) {
            parser->token++;
        }
    } while (!kr_accept(parser, "}"));
}

/* Whether the tag just read is that of "typedef struct TAG NAME;" or "... *NAME;". The members may
 * use NAME, so they are parsed only once it is declared. */
static bool at_plain_typedef(const kr_parser *parser)
{
    const kr_token *name = parser->token + kr_peek(parser, "*");
    return parser->token - parser->unit->tokens.items >= 3 &&
           kr_token_is(parser->token - 3, "typedef") && name->kind == KR_TOKEN_NAME &&
           kr_token_is(name + 1, ";");
}

/* Packing is taken where it changes no offset and no size. */
static void check_packing(kr_compiler *compiler, const kr_record *record, uint32_t alignment_bytes)
{
    uint64_t end_bytes = 0;
    uint64_t strictest_bytes = kr_max(alignment_bytes, 1);
    bool involves_packing = record->is_packed;
    bool is_unchanged = true;
    for (size_t i = 0; i < record->member_count; i++) {
        const kr_member *member = &record->members[i];
        const kr_record *inner = kr_innermost(member->type)->record;
        bool is_packed = record->is_packed || (inner && inner->is_packed);
        uint32_t step_bytes = is_packed ? 1 : member->alignment_bytes;
        involves_packing |= is_packed;
        is_unchanged &=
            record->is_union || kr_round_up(end_bytes, step_bytes) == member->offset_bytes;
        end_bytes = kr_max(end_bytes, member->offset_bytes + kr_size_of(member->type));
        strictest_bytes = kr_max(strictest_bytes, step_bytes);
    }
    is_unchanged &= kr_round_up(end_bytes, strictest_bytes) == record->size_bytes &&
                    (record->is_packed || strictest_bytes == record->alignment_bytes);
    if (involves_packing && !is_unchanged) {
        kr_refuse(compiler, record->place, "packing that changes a struct's layout");
    }
}

static const kr_type *parse_record(kr_parser *parser, bool is_union)
{
    kr_compiler *compiler = parser->compiler;
    kr_attributes attributes = {.may_be_packed = true};
    kr_parse_attributes(parser, &attributes);
    kr_place place = kr_here(parser);
    const char *tag = kr_peek(parser, "{") ? NULL : kr_expect_name(parser);
    const char *key = tag ? kr_tag_key(compiler, tag) : NULL;
    const kr_entity *known = NULL;
    if (tag) {
        bool is_typedef = !parser->scope->parent && at_plain_typedef(parser);
        known = kr_peek(parser, "{") || is_typedef ? kr_map_get(&parser->scope->entities, key)
                                                   : kr_look_up(parser, key);
    }
    const kr_type *type =
        known ? known->type : kr_record_type_new(parser->compiler, tag, is_union, place);
    if (tag && !known) {
        kr_declare_type(parser, key, type, place);
    }
    kr_record *record = type->record;
    if (!record || (kr_peek(parser, "{") && record->is_started)) {
        kr_reject(compiler, place, "'%s' is declared twice", tag);
    }
    if (kr_accept(parser, "{")) {
        kr_descend(compiler, place);
        record->is_started = true;
        parse_members(parser, record);
        if (record->member_count == 0) {
            kr_reject(compiler, place, "a struct or union needs a member");
        }
        kr_parse_attributes(parser, &attributes);
        kr_record_finish(record, attributes.alignment_bytes);
        record->is_packed = attributes.is_packed;
        check_packing(compiler, record, attributes.alignment_bytes);
        kr_ascend(compiler);
    }
    return type;
}

/* An enum is unsigned unless it has a negative value, as in Clang and GCC. */
static const kr_type *parse_enumerators(kr_parser *parser)
{
    kr_compiler *compiler = parser->compiler;
    kr_type_kind kind = KR_UINT;
    int64_t value = 0;
    do {
        kr_place place = kr_here(parser);
        const char *name = kr_expect_name(parser);
        value = kr_accept(parser, "=") ? kr_parse_constant(parser, "an enumerator") : value;
        if (value < INT32_MIN || value > UINT32_MAX) {
            kr_refuse(compiler, place, "an enumerator of more than 32 bits");
        }
        kind = value < 0 ? KR_INT : kind;
        const kr_type *type = kr_scalar_type(value > INT32_MAX ? KR_UINT : KR_INT);
        kr_symbol *symbol = kr_symbol_new(compiler, name, type, place);
        symbol->kind = KR_SYMBOL_ENUMERATOR;
        symbol->is_static = true;
        symbol->value = kr_expr_integer(compiler, type, (uint64_t)value++, place);
        kr_declare_symbol(parser, symbol);
    } while (kr_accept(parser, ",") && !kr_peek(parser, "}"));
    kr_expect(parser, "}");
    return kr_scalar_type(kind);
}

static const kr_type *parse_enum(kr_parser *parser)
{
    kr_place place = kr_here(parser);
    const char *tag = kr_peek(parser, "{") ? NULL : kr_expect_name(parser);
    const char *key = kr_tag_key(parser->compiler, tag ? tag : "");
    if (!kr_accept(parser, "{")) {
        const kr_entity *known = kr_look_up(parser, key);
        return known ? known->type : kr_scalar_type(KR_UINT);
    }
    const kr_type *type = parse_enumerators(parser);
    if (tag) {
        kr_declare_type(parser, key, type, place);
    }
    return type;
}

const kr_type *kr_parse_opencl_type(kr_parser *parser)
{
    parser->token +=
        parser->reading->wants_heading && kr_is_among(parser->token->text, image_accesses);
    const char *word = parser->token->text;
    if (kr_is_among(word, "struct union enum")) {
        parser->token++;
        return word[0] == 'e' ? parse_enum(parser) : parse_record(parser, word[0] == 'u');
    }
    const kr_type *type = type_of_name(parser, word);
    if (!type) {
        kr_reject(parser->compiler, kr_here(parser), "unknown type '%s'", word);
    }
    parser->token++;
    return type;
}
