/* Cuts text into preprocessing tokens, and reads the values of literals. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "lang/preprocess/preprocessor.h"

/* A position in the text. It never rests on a line continuation. */
typedef struct {
    const char *at;
    const char *end;
    kr_place place;
    bool is_cpp;
} cursor;

static size_t newline_length(const char *at, const char *end)
{
    if (at < end && *at == '\r') {
        return at + 1 < end && at[1] == '\n' ? 2 : 1;
    }
    return at < end && *at == '\n';
}

static void skip_continuations(cursor *c)
{
    while (c->at < c->end && *c->at == '\\') {
        const char *after = c->at + 1;
        while (after < c->end && (*after == ' ' || *after == '\t')) {
            after++;
        }
        size_t length = newline_length(after, c->end);
        if (length == 0) {
            return;
        }
        c->at = after + length;
        c->place.line++;
        c->place.column = 1;
    }
}

/* The character here: -1 at the end, and '\n' for any kind of line end. */
static int current(const cursor *c)
{
    if (c->at == c->end) {
        return -1;
    }
    return *c->at == '\r' ? '\n' : (unsigned char)*c->at;
}

static void advance(cursor *c)
{
    size_t length = newline_length(c->at, c->end);
    if (length > 0) {
        c->at += length;
        c->place.line++;
        c->place.column = 1;
    } else if (c->at < c->end) {
        c->at++;
        c->place.column++;
    }
    skip_continuations(c);
}

static bool take(cursor *c, const char *text)
{
    cursor ahead = *c;
    for (; *text; text++) {
        if (current(&ahead) != *text) {
            return false;
        }
        advance(&ahead);
    }
    *c = ahead;
    return true;
}

static bool is_digit(int character)
{
    return character >= '0' && character <= '9';
}

static bool is_name_character(int character)
{
    int lower = character | 0x20;
    return (lower >= 'a' && lower <= 'z') || is_digit(character) || character == '_';
}

static void skip_space(kr_compiler *compiler, cursor *c, kr_token *token)
{
    for (bool line_is_blank = false;; token->follows_space = true) {
        int character = current(c);
        kr_place start = c->place;
        token->follows_blank_line |= line_is_blank && character == '\n';
        line_is_blank = character == '\n' || (line_is_blank && character != '/');
        if (character == ' ' || (character >= '\t' && character <= '\f')) {
            token->starts_line |= character == '\n';
            advance(c);
        } else if (character == '/' && take(c, "//")) {
            while (current(c) != '\n' && current(c) != -1) {
                advance(c);
            }
        } else if (character == '/' && take(c, "/*")) {
            while (!take(c, "*/")) {
                if (current(c) == -1) {
                    kr_reject(compiler, start, "this comment never ends");
                }
                advance(c);
            }
        } else {
            return;
        }
    }
}

static void skip_number(cursor *c)
{
    int previous = 0;
    for (;;) {
        int character = current(c);
        bool is_exponent_sign =
            (character == '+' || character == '-') && (previous == 'e' || previous == 'p');
        if (c->is_cpp && character == '\'' && c->at + 1 < c->end && is_name_character(c->at[1])) {
            advance(c);
            continue;
        }
        if (!is_name_character(character) && character != '.' && !is_exponent_sign) {
            return;
        }
        previous = character | 0x20;
        advance(c);
    }
}

/* An unclosed quote, which text under #if 0 may well hold, makes the rest of its line a stray. */
static kr_token_kind skip_quoted(cursor *c)
{
    int quote = current(c);
    advance(c);
    while (current(c) != quote) {
        if (current(c) == '\n' || current(c) == -1) {
            return KR_TOKEN_STRAY;
        }
        if (current(c) == '\\') {
            advance(c);
        }
        advance(c);
    }
    advance(c);
    return quote == '"' ? KR_TOKEN_STRING : KR_TOKEN_CHARACTER;
}

static const char *take_punctuator(cursor *c)
{
    static const char *const longest_first[] = {
        "(",  ")",  ",",  ";",  "[",  "]",  "{",  "}",  "<<=", ">>=", "...", "->",
        "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&",  "||",  "+=",  "-=",
        "*=", "/=", "%=", "&=", "|=", "^=", "##", "+",  "-",   "*",   "/",   "%",
        "&",  "|",  "^",  "~",  "!",  "<",  ">",  "=",  "?",   ":",   ".",   "#",
    };
    int first = current(c);
    if (c->is_cpp && take(c, "::")) {
        return "::";
    }
    if (c->is_cpp && take(c, "<<<")) {
        return "<<<";
    }
    for (size_t i = 0; i < KR_COUNT(longest_first); i++) {
        if (longest_first[i][0] == first && take(c, longest_first[i])) {
            return longest_first[i];
        }
    }
    return NULL;
}

static void read_token(kr_compiler *compiler, cursor *c, kr_token *token)
{
    cursor start = *c;
    cursor second = *c;
    advance(&second);
    int first = current(c);
    if (is_digit(first) || (first == '.' && is_digit(current(&second)))) {
        token->kind = KR_TOKEN_NUMBER;
        skip_number(c);
    } else if (c->is_cpp && take(c, "R\"")) {
        const char *opening = memchr(c->at, '(', (size_t)(c->end - c->at));
        const char *closing = kr_arena_format(&compiler->arena, ")%.*s\"",
                                              opening ? (int)(opening - c->at) : 0, c->at);
        while (!take(c, closing) && current(c) != -1) {
            advance(c);
        }
        token->kind = KR_TOKEN_STRING;
    } else if (is_name_character(first)) {
        token->kind = KR_TOKEN_NAME;
        while (is_name_character(current(c))) {
            advance(c);
        }
    } else if (first == '"' || first == '\'') {
        token->kind = skip_quoted(c);
    } else if (first == '\0') {
        kr_reject(compiler, c->place, "a NUL byte: the source must be ASCII or UTF-8 text");
    } else {
        token->text = take_punctuator(c);
        if (token->text) {
            token->kind = KR_TOKEN_PUNCTUATOR;
            return;
        }
        token->kind = KR_TOKEN_STRAY;
        advance(c);
    }
    char *text = kr_arena_allocate(&compiler->arena, (size_t)(c->at - start.at) + 1, 1);
    token->text = text;
    for (; start.at < c->at; advance(&start)) {
        if (token->kind != KR_TOKEN_NUMBER || *start.at != '\'') {
            *text++ = *start.at;
        }
    }
}

void kr_tokens_add(kr_compiler *compiler, kr_tokens *tokens, kr_token token)
{
    KR_APPEND(compiler, kr_token, tokens->items, tokens->count, token);
}

kr_tokens kr_lex(const kr_preprocessor *preprocessor, const char *path, const char *text,
                 size_t size_bytes)
{
    kr_compiler *compiler = preprocessor->compiler;
    cursor c = {
        text, text + size_bytes, {path, 1, 1}, preprocessor->source->language == KR_LANGUAGE_CUDA};
    if (size_bytes > KR_MAX_SOURCE_BYTES) {
        kr_reject(compiler, c.place, "the file is larger than %d MiB", KR_MAX_SOURCE_BYTES >> 20);
    }
    if (size_bytes >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) {
        c.at += 3;
    }
    skip_continuations(&c);
    kr_tokens tokens = {0};
    for (;;) {
        kr_token token = {.text = "", .starts_line = tokens.count == 0};
        skip_space(compiler, &c, &token);
        token.place = c.place;
        if (current(&c) == -1) {
            token.starts_line = true;
            kr_tokens_add(compiler, &tokens, token);
            return tokens;
        }
        if (tokens.count == KR_MAX_TOKENS) {
            kr_reject(compiler, c.place, "the file has more than %d tokens", KR_MAX_TOKENS);
        }
        read_token(compiler, &c, &token);
        kr_tokens_add(compiler, &tokens, token);
    }
}

bool kr_read_integer(const kr_token *token, kr_integer_literal *literal)
{
    const char *text = token->text;
    bool is_binary = text[0] == '0' && (text[1] | 0x20) == 'b';
    char *suffix;
    errno = 0;
    *literal = (kr_integer_literal){
        .value = is_binary ? strtoull(text + 2, &suffix, 2) : strtoull(text, &suffix, 0),
        .is_decimal = text[0] != '0',
    };
    literal->has_unsigned_suffix = strpbrk(suffix, "uU") != NULL;
    literal->has_long_suffix = strpbrk(suffix, "lL") != NULL;
    return errno == 0 && token->kind == KR_TOKEN_NUMBER &&
           (*suffix == '\0' || kr_is_among(suffix, "u U l L ul uL Ul UL lu lU Lu LU ll LL "
                                                   "ull uLL Ull ULL llu llU LLu LLU"));
}

int kr_read_character(const char **text)
{
    static const char letters[] = "abfnrtv";
    static const char codes[] = "\a\b\f\n\r\t\v";
    const char *at = *text;
    unsigned value = (unsigned char)*at++;
    if (value == '\\' && *at == 'x') {
        for (value = 0, at++; isxdigit((unsigned char)*at); at++) {
            value = value * 16 + (unsigned)(is_digit(*at) ? *at - '0' : (*at | 0x20) - 'a' + 10);
        }
    } else if (value == '\\' && *at >= '0' && *at <= '7') {
        value = 0;
        for (int i = 0; i < 3 && *at >= '0' && *at <= '7'; i++) {
            value = value * 8 + (unsigned)(*at++ - '0');
        }
    } else if (value == '\\') {
        const char *letter = strchr(letters, *at);
        value = (unsigned char)(letter ? codes[letter - letters] : *at);
        at++;
    }
    *text = at;
    return (int)((value & 0xFF) ^ 0x80) - 0x80; /* char is signed */
}

int kr_binary_precedence(const char *text)
{
    static const char *const levels[] = {"||",    "&&",        "|",     "^",   "&",
                                         "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    if (!strchr("|&^=!<>+-*/%", text[0])) {
        return 0;
    }
    for (int i = (int)KR_COUNT(levels); i > 0; i--) {
        if (kr_is_among(text, levels[i - 1])) {
            return i;
        }
    }
    return 0;
}
