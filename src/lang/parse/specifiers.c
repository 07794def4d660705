/* What comes before a declarator: qualifiers, attributes, and the type with its structs and enums.
 */
#include <stdlib.h>

#include "lang/parse/parser.h"

enum {
    MAX_ALIGNMENT_BYTES = 4096
};

static const char other_specifiers[] =
    "typedef static extern kernel __kernel inline __inline __inline__ register auto";
static const char type_words[] = "void bool _Bool char short int long float double signed unsigned";

unsigned kr_qualifier_of(const kr_parser *parser, const char *word)
{
    static const struct {
        const char *words;
        unsigned qualifiers;
    } rows[] = {
        {"const __const", KR_CONST},
        {"volatile __volatile__", KR_VOLATILE},
        {"restrict __restrict __restrict__", KR_RESTRICT},
        {"global __global", KR_GLOBAL},
        {"local __local", KR_LOCAL},
        {"constant __constant", KR_CONSTANT | KR_CONST},
        {"private __private", KR_PRIVATE},
    };
    for (size_t i = 0; i < (parser->is_cuda ? 3 : KR_COUNT(rows)); i++) {
        if (kr_is_among(word, rows[i].words)) {
            return rows[i].qualifiers;
        }
    }
    return 0;
}

static bool is_other_specifier(const kr_parser *parser, const char *name)
{
    return kr_is_among(
        name, parser->is_cuda
                  ? "typedef static extern inline __inline __inline__ register __device__ __host__ "
                    "__global__ __shared__ __constant__ __managed__ __forceinline__ __noinline__"
                  : other_specifiers);
}

static bool is_specifier_word(const kr_parser *parser, const char *name)
{
    return kr_qualifier_of(parser, name) || is_other_specifier(parser, name) ||
           kr_is_among(name, type_words) || kr_is_among(name, "struct union enum");
}

bool kr_is_keyword(const kr_parser *parser, const char *name)
{
    return is_specifier_word(parser, name) ||
           kr_is_among(name, "if else for while do switch case default break continue return goto "
                             "sizeof");
}

/* What the type is called in a refusal, or NULL when `name` is not one that is refused. */
static const char *refused_type(const char *name)
{
    if (kr_is_among(name, "half half2 half3 half4 half8 half16")) {
        return "half precision";
    }
    if (kr_is_among(name, "image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t "
                          "image3d_t sampler_t read_only __read_only write_only __write_only "
                          "read_write __read_write")) {
        return "an image";
    }
    return kr_same(name, "event_t") ? "an asynchronous copy" : NULL;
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

const kr_type *kr_named_type(kr_parser *parser, const char *name)
{
    if (parser->is_cuda) {
        return kr_cuda_type(parser->compiler, name, kr_here(parser));
    }
    if (kr_is_among(name, "size_t uintptr_t ptrdiff_t intptr_t")) {
        return kr_address_type(parser->compiler, kr_is_among(name, "ptrdiff_t intptr_t"));
    }
    if (refused_type(name)) {
        kr_refuse(parser->compiler, kr_here(parser), "%s (%s)", refused_type(name), name);
    }
    kr_type_kind kind;
    unsigned width = read_number_type(name, &kind);
    if (width > KR_MAX_WIDTH) {
        kr_refuse(parser->compiler, kr_here(parser), "a vector of %u components (%s)", width, name);
    }
    return width > 0 ? kr_vector_type(kind, width) : NULL;
}

static const kr_type *type_of_name(kr_parser *parser, const char *name)
{
    const kr_symbol *symbol = kr_look_up(parser, name);
    if (symbol) {
        return symbol->kind == KR_SYMBOL_TYPEDEF ? symbol->type : NULL;
    }
    symbol = parser->is_cuda ? kr_look_up(parser, kr_tag_key(parser->compiler, name)) : NULL;
    return symbol ? symbol->type : kr_named_type(parser, name);
}

bool kr_starts_type(kr_parser *parser, const kr_token *token)
{
    return token->kind == KR_TOKEN_NAME &&
           (is_specifier_word(parser, token->text) || type_of_name(parser, token->text));
}

static uint32_t parse_bounded(kr_parser *parser, const char *what, int64_t lowest, int64_t highest)
{
    kr_place place = kr_here(parser);
    int64_t value = kr_parse_constant(parser, what);
    if (value < lowest || value > highest) {
        kr_reject(parser->compiler, place, "%s cannot be %lld", what, (long long)value);
    }
    return (uint32_t)value;
}

static void parse_attribute(kr_parser *parser, kr_attributes *attributes)
{
    kr_place place = kr_here(parser);
    const char *name = parser->token++->text;
    bool has_arguments = kr_peek(parser, "(") && !kr_token_is(parser->token + 1, ")");
    const kr_token *end =
        kr_peek(parser, "(") ? kr_skip_brackets(parser->compiler, parser->token) : parser->token;
    parser->token += has_arguments;
    if (kr_same(name, "opencl_unroll_hint")) {
        attributes->unroll = KR_UNROLL_FULLY;
        if (has_arguments) {
            attributes->unroll = (int)parse_bounded(parser, "an unroll count", 0, INT32_MAX);
        }
    } else if (kr_same(name, "reqd_work_group_size")) {
        for (int i = 0; i < 3; i++) {
            attributes->required_size[i] = parse_bounded(parser, "a group's size", 1, INT32_MAX);
            kr_expect(parser, i < 2 ? "," : ")");
        }
    } else if (kr_is_among(name, "aligned __aligned__ __align__") && has_arguments) {
        attributes->alignment_bytes = parse_bounded(parser, "an alignment", 1, MAX_ALIGNMENT_BYTES);
        if (attributes->alignment_bytes & (attributes->alignment_bytes - 1)) {
            kr_reject(parser->compiler, place, "an alignment must be a power of two");
        }
    } else if (!kr_is_among(name, "always_inline __always_inline__ noinline unused __unused__ used "
                                  "const pure vec_type_hint work_group_size_hint overloadable "
                                  "__launch_bounds__ nosvm fallthrough convergent")) {
        kr_refuse(parser->compiler, place, "the attribute '%s'", name);
    }
    parser->token = end;
}

void kr_parse_attributes(kr_parser *parser, kr_attributes *attributes)
{
    while (kr_peek(parser, "__align__") || kr_peek(parser, "__launch_bounds__")) {
        parse_attribute(parser, attributes);
    }
    while (kr_accept(parser, "__attribute__") || kr_accept(parser, "__attribute")) {
        kr_expect(parser, "(");
        kr_expect(parser, "(");
        while (parser->token->kind == KR_TOKEN_NAME) {
            parse_attribute(parser, attributes);
            kr_accept(parser, ",");
        }
        kr_expect(parser, ")");
        kr_expect(parser, ")");
    }
}

static void parse_members(kr_parser *parser, kr_record *record)
{
    kr_compiler *compiler = parser->compiler;
    do {
        kr_specifiers specifiers = kr_parse_specifiers(parser);
        if (kr_peek(parser, ";")) {
            kr_refuse(compiler, kr_here(parser), "a member with no name");
        }
        do {
            kr_attributes attributes = specifiers.attributes;
            kr_declarator member = kr_parse_declarator(parser, specifiers.type, &attributes);
            if (!member.name || member.function) {
                kr_reject(compiler, member.place, "expected a member's name");
            }
            if (kr_peek(parser, ":")) {
                kr_reject(compiler, member.place, "OpenCL C has no bit-fields");
            }
            kr_record_add(compiler, record, member.name, member.type, attributes.alignment_bytes,
                          member.place);
        } while (kr_accept(parser, ","));
        kr_expect(parser, ";");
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

static const kr_type *parse_record(kr_parser *parser, bool is_union)
{
    kr_compiler *compiler = parser->compiler;
    kr_attributes attributes = {0};
    kr_parse_attributes(parser, &attributes);
    kr_place place = kr_here(parser);
    const char *tag = kr_peek(parser, "{") ? NULL : kr_expect_name(parser);
    const char *key = tag ? kr_tag_key(compiler, tag) : NULL;
    kr_symbol *symbol = NULL;
    if (tag) {
        bool is_typedef = parser->scope == 0 && at_plain_typedef(parser);
        symbol = kr_peek(parser, "{") || is_typedef ? kr_look_up_here(parser, key)
                                                    : kr_look_up(parser, key);
    }
    if (!symbol) {
        kr_type *type = KR_NEW(compiler, kr_type);
        *type = (kr_type){.kind = KR_RECORD, .width = 1, .record = KR_NEW(compiler, kr_record)};
        *type->record = (kr_record){.name = tag, .place = place, .is_union = is_union};
        symbol = kr_symbol_new(compiler, tag, type, place);
        symbol->kind = KR_SYMBOL_TYPEDEF;
        if (tag) {
            kr_declare(parser, key, symbol);
        }
    }
    kr_record *record = symbol->type->record;
    if (!record || (kr_peek(parser, "{") && record->is_started)) {
        kr_reject(compiler, place, "'%s' is declared twice", symbol->name);
    }
    if (kr_accept(parser, "{")) {
        kr_descend(compiler, place);
        record->is_started = true;
        parse_members(parser, record);
        kr_parse_attributes(parser, &attributes);
        kr_record_finish(record, attributes.alignment_bytes);
        kr_ascend(compiler);
    }
    return symbol->type;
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
        kr_declare(parser, name, symbol);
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
        const kr_symbol *known = kr_look_up(parser, key);
        return known ? known->type : kr_scalar_type(KR_UINT);
    }
    kr_symbol *symbol = kr_symbol_new(parser->compiler, tag, parse_enumerators(parser), place);
    symbol->kind = KR_SYMBOL_TYPEDEF;
    if (tag) {
        kr_declare(parser, key, symbol);
    }
    return symbol->type;
}

/* The words of a type such as "unsigned long int". */
typedef struct {
    const char *base;
    bool has_any;
    bool is_unsigned;
} spelled_type;

static void add_type_word(kr_parser *parser, spelled_type *spelled, const char *word)
{
    spelled->has_any = true;
    spelled->is_unsigned |= kr_same(word, "unsigned");
    if (kr_is_among(word, "signed unsigned int")) {
        return;
    }
    if (spelled->base && !(kr_same(word, "long") && kr_same(spelled->base, "long"))) {
        kr_reject(parser->compiler, kr_here(parser), "'%s %s' is not a type", spelled->base, word);
    }
    spelled->base = kr_same(word, "_Bool") ? "bool" : word;
}

static const kr_type *type_spelled(const spelled_type *spelled)
{
    kr_type_kind kind = KR_VOID;
    while (!kr_same(kr_kind_name(kind), spelled->base ? spelled->base : "int")) {
        kind++;
    }
    const kr_type *type = kr_scalar_type(kind);
    return spelled->is_unsigned && kr_is_signed(type) ? kr_integer_like(type, false) : type;
}

kr_specifiers kr_parse_specifiers(kr_parser *parser)
{
    kr_specifiers specifiers = {0};
    spelled_type spelled = {0};
    unsigned qualifiers = 0;
    for (;;) {
        kr_parse_attributes(parser, &specifiers.attributes);
        const char *word = parser->token->text;
        bool has_type = specifiers.type || spelled.has_any;
        if (kr_qualifier_of(parser, word) || is_other_specifier(parser, word)) {
            qualifiers |= kr_qualifier_of(parser, word);
            specifiers.is_typedef |= kr_same(word, "typedef");
            specifiers.is_static |= kr_same(word, "static");
            specifiers.is_extern |= kr_same(word, "extern");
            specifiers.is_kernel |= kr_is_among(word, "kernel __kernel __global__");
            specifiers.space = kr_same(word, "__shared__")     ? KR_LOCAL
                               : kr_same(word, "__constant__") ? KR_CONSTANT
                               : !specifiers.space && kr_is_among(word, "__device__ __managed__")
                                   ? KR_GLOBAL
                                   : specifiers.space;
            parser->token += kr_same(word, "extern") && parser->token[1].kind == KR_TOKEN_STRING;
        } else if (!specifiers.type && kr_is_among(word, type_words)) {
            add_type_word(parser, &spelled, word);
        } else if (has_type || parser->token->kind != KR_TOKEN_NAME) {
            break;
        } else if (kr_is_among(word, "struct union enum")) {
            parser->token++;
            specifiers.type =
                word[0] == 'e' ? parse_enum(parser) : parse_record(parser, word[0] == 'u');
            continue;
        } else {
            specifiers.type = type_of_name(parser, word);
            if (!specifiers.type) {
                kr_reject(parser->compiler, kr_here(parser), "unknown type '%s'", word);
            }
        }
        parser->token++;
    }
    if (!specifiers.type && !spelled.has_any) {
        kr_expected(parser, "a type");
    }
    specifiers.type = kr_qualified(
        parser->compiler, specifiers.type ? specifiers.type : type_spelled(&spelled), qualifiers);
    return specifiers;
}
