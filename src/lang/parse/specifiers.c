/* What comes before a declarator: qualifiers, storage, and the type. */
#include "lang/parse/parser.h"

typedef enum {
    QUALIFIER,
    TYPE_WORD,
    STORAGE_WORD, /* with the other specifiers that say nothing of the type */
    OTHER_KEYWORD,
} word_role;

enum {
    IN_C = 1,
    IN_CPP = 2,
    IN_BOTH = IN_C | IN_CPP
};

typedef struct {
    unsigned languages;
    word_role role;
    const char *words;
    unsigned qualifiers;
} keyword_row;

static const keyword_row keyword_rows[] = {
    {IN_BOTH, QUALIFIER, "const __const", KR_CONST},
    {IN_BOTH, QUALIFIER, "volatile __volatile__", KR_VOLATILE},
    {IN_BOTH, QUALIFIER, "__restrict __restrict__", KR_RESTRICT},
    {IN_C, QUALIFIER, "restrict", KR_RESTRICT},
    {IN_C, QUALIFIER, "global __global", KR_GLOBAL},
    {IN_C, QUALIFIER, "local __local", KR_LOCAL},
    {IN_C, QUALIFIER, "constant __constant", KR_CONSTANT | KR_CONST},
    {IN_C, QUALIFIER, "private __private", KR_PRIVATE},
    {IN_BOTH, TYPE_WORD, "void bool _Bool char short int long float double signed unsigned", 0},
    {IN_BOTH, STORAGE_WORD, "typedef static extern inline __inline __inline__ register", 0},
    {IN_C, STORAGE_WORD, "kernel __kernel auto", 0},
    {IN_CPP, STORAGE_WORD,
     "constexpr consteval friend explicit virtual mutable __global__ __device__ __host__ "
     "__shared__ __constant__ __managed__ __forceinline__ __noinline__ __grid_constant__",
     0},
    {IN_BOTH, OTHER_KEYWORD,
     "if else for while do switch case default break continue return goto sizeof struct union enum",
     0},
    {IN_CPP, OTHER_KEYWORD,
     "auto class namespace using template typename decltype operator this new delete true false "
     "nullptr static_assert alignas alignof static_cast const_cast reinterpret_cast dynamic_cast "
     "throw try catch typeid asm __asm __asm__ public protected private",
     0},
};

void kr_list_keywords(const kr_parser *parser)
{
    kr_compiler *compiler = parser->compiler;
    for (const keyword_row *row = keyword_rows; row < keyword_rows + KR_COUNT(keyword_rows);
         row++) {
        bool applies = row->languages & (parser->grammar->is_cpp ? IN_CPP : IN_C);
        for (const char *at = row->words; applies && *at; at += strspn(at, " ")) {
            const char *word = kr_arena_copy(&compiler->arena, at, strcspn(at, " "));
            kr_map_set(compiler, &parser->reading->keywords, word, (void *)row);
            at += strlen(word);
        }
    }
}

static bool has_role(const kr_parser *parser, const char *word, word_role role)
{
    const keyword_row *row = kr_map_get(&parser->reading->keywords, word);
    return row && row->role == role;
}

static unsigned qualifier_of(const kr_parser *parser, const char *word)
{
    const keyword_row *row = kr_map_get(&parser->reading->keywords, word);
    return row ? row->qualifiers : 0;
}

bool kr_is_keyword(const kr_parser *parser, const char *name)
{
    return kr_map_get(&parser->reading->keywords, name) != NULL;
}

bool kr_is_type_word(const kr_parser *parser, const char *name)
{
    return has_role(parser, name, TYPE_WORD);
}

bool kr_is_specifier_word(const kr_parser *parser, const char *name)
{
    return kr_is_keyword(parser, name) && !has_role(parser, name, OTHER_KEYWORD);
}

unsigned kr_parse_qualifiers(kr_parser *parser, kr_attributes *attributes)
{
    unsigned qualifiers = 0;
    kr_parse_attributes(parser, attributes);
    while (qualifier_of(parser, parser->token->text)) {
        qualifiers |= qualifier_of(parser, parser->token++->text);
        kr_parse_attributes(parser, attributes);
    }
    return qualifiers;
}

/* The words of a type such as "unsigned long int". */
typedef struct {
    const char *base;
    unsigned long_count;
    bool has_any;
    bool is_signed;
    bool is_unsigned;
} spelled_type;

static void add_type_word(kr_parser *parser, spelled_type *spelled, const char *word)
{
    spelled->has_any = true;
    spelled->is_signed |= kr_same(word, "signed");
    spelled->is_unsigned |= kr_same(word, "unsigned");
    spelled->long_count += kr_same(word, "long");
    if (kr_is_among(word, "signed unsigned int")) {
        return;
    }
    /* CUDA's devices take a long double for a double. */
    bool follows_long = spelled->base && kr_same(spelled->base, "long");
    if (spelled->base &&
        !(follows_long && kr_is_among(word, parser->grammar->is_cpp ? "long double" : "long"))) {
        kr_reject(parser->compiler, kr_here(parser), "'%s %s' is not a type", spelled->base, word);
    }
    spelled->base = kr_same(word, "_Bool") ? "bool" : word;
}

static const kr_type *type_spelled(const kr_parser *parser, const spelled_type *spelled)
{
    kr_type_kind kind = KR_VOID;
    while (!kr_same(kr_kind_name(kind), spelled->base ? spelled->base : "int")) {
        kind++;
    }
    const kr_type *type = kr_scalar_type(kind);
    type = spelled->is_unsigned && kr_is_signed(type) ? kr_integer_like(type, false) : type;
    bool is_twin = spelled->long_count > 1 || (spelled->is_signed && type->kind == KR_CHAR);
    return is_twin && parser->grammar->is_cpp ? kr_twin_of(type) : type;
}

static void add_storage_word(kr_parser *parser, kr_specifiers *specifiers, const char *word)
{
    specifiers->is_typedef |= kr_same(word, "typedef");
    specifiers->is_static |= kr_same(word, "static");
    specifiers->is_extern |= kr_same(word, "extern");
    specifiers->is_constexpr |= kr_same(word, "constexpr");
    specifiers->is_kernel |= kr_is_among(word, "kernel __kernel __global__");
    if (kr_is_among(word, "__shared__ __constant__")) {
        specifiers->space = kr_same(word, "__shared__") ? KR_LOCAL : KR_CONSTANT;
    } else if (!specifiers->space && kr_is_among(word, "__device__ __managed__")) {
        specifiers->space = KR_GLOBAL;
    } else if (kr_same(word, "mutable") && !parser->reading->wants_heading) {
        kr_refuse(parser->compiler, kr_here(parser), "a mutable member");
    }
    parser->token += kr_same(word, "extern") && parser->token[1].kind == KR_TOKEN_STRING;
}

kr_specifiers kr_parse_specifiers(kr_parser *parser)
{
    kr_specifiers specifiers = {0};
    spelled_type spelled = {0};
    unsigned qualifiers = 0;
    for (;;) {
        qualifiers |= kr_parse_qualifiers(parser, &specifiers.attributes);
        const char *word = parser->token->text;
        bool is_name = parser->token->kind == KR_TOKEN_NAME || kr_peek(parser, "::");
        if (has_role(parser, word, STORAGE_WORD)) {
            add_storage_word(parser, &specifiers, word);
            parser->token++;
        } else if (!specifiers.type && kr_is_type_word(parser, word)) {
            add_type_word(parser, &spelled, word);
            parser->token++;
        } else if (is_name && !specifiers.type && !spelled.has_any) {
            specifiers.type = parser->grammar->parse_named_type(parser);
        } else {
            break;
        }
    }
    if (!specifiers.type && !spelled.has_any) {
        kr_expected(parser, "a type");
    }
    specifiers.type = kr_qualified(
        parser->compiler, specifiers.type ? specifiers.type : type_spelled(parser, &spelled),
        qualifiers);
    return specifiers;
}
