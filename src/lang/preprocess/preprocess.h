/* From a source's text to its tokens, with directives obeyed and macros expanded. */
#ifndef KR_LANG_PREPROCESS_PREPROCESS_H
#define KR_LANG_PREPROCESS_PREPROCESS_H

#include "lang/compiler.h"

typedef enum {
    KR_TOKEN_END,
    KR_TOKEN_NAME,
    KR_TOKEN_NUMBER,
    KR_TOKEN_CHARACTER,
    KR_TOKEN_STRING,
    KR_TOKEN_PUNCTUATOR,
    KR_TOKEN_STRAY,
} kr_token_kind;

typedef struct {
    const char *text;
    kr_place place; /* of the outermost macro's use, for a token from a macro's body */
    kr_token_kind kind;
    bool starts_line;
    bool follows_space;
    bool follows_blank_line;
    bool never_expands; /* a macro's name, met inside that macro */
} kr_token;

typedef struct {
    kr_token *items;
    size_t count;
} kr_tokens;

static inline bool kr_token_is(const kr_token *token, const char *text)
{
    return kr_same(token->text, text);
}

/* In CUDA, :: and <<< are tokens, >>> is >> and then >, and a number loses its digit separators.
 *
 * The last token is KR_TOKEN_END. `predefined` is a text of directives that is read first. Unroll
 * pragmas come out as __attribute__((opencl_unroll_hint(N))). */
kr_tokens kr_preprocess(kr_compiler *compiler, const kr_source *source, const char *predefined);

typedef struct {
    uint64_t value;
    bool is_decimal;
    bool has_unsigned_suffix;
    bool has_long_suffix;
} kr_integer_literal;

/* False when the token is not a whole number that fits 64 bits. */
bool kr_read_integer(const kr_token *token, kr_integer_literal *literal);

/* Reads one character of a character or string literal, escaped or not, and moves past it. */
int kr_read_character(const char **text);

/* From 1 for || to 10 for *, and 0 for a token that is no binary operator. */
int kr_binary_precedence(const char *text);

#endif
