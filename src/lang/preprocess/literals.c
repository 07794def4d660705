/* The values and spellings of literals, and the ranks of operators. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "lang/preprocess/preprocessor.h"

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
    literal->has_unsigned_suffix = *suffix && strpbrk(suffix, "uU");
    literal->has_long_suffix = *suffix && strpbrk(suffix, "lL");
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
            value = value * 16 + (unsigned)(*at <= '9' ? *at - '0' : (*at | 0x20) - 'a' + 10);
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
    /* By first character: alone, twice, and before an equals sign. */
    static const struct {
        unsigned char alone, doubled, with_equals;
    } levels[UCHAR_MAX + 1] = {
        ['|'] = {3, 1, 0}, ['&'] = {5, 2, 0},  ['^'] = {4, 0, 0},  ['='] = {0, 6, 6},
        ['!'] = {0, 0, 6}, ['<'] = {7, 8, 7},  ['>'] = {7, 8, 7},  ['+'] = {9, 0, 0},
        ['-'] = {9, 0, 0}, ['*'] = {10, 0, 0}, ['/'] = {10, 0, 0}, ['%'] = {10, 0, 0},
    };
    unsigned char first = (unsigned char)text[0];
    if (!text[0] || !text[1]) {
        return levels[first].alone;
    }
    if (text[2]) {
        return 0;
    }
    return text[1] == '='       ? levels[first].with_equals
           : text[1] == text[0] ? levels[first].doubled
                                : 0;
}

const char *kr_unquote(kr_compiler *compiler, const kr_token *string)
{
    const char *at = strchr(string->text, '"') + 1;
    char *text = kr_arena_allocate(&compiler->arena, strlen(at), 1);
    for (char *to = text; at[0] && at[1]; at++) {
        at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
        *to++ = *at;
    }
    return text;
}

const char *kr_quote(kr_compiler *compiler, const char *text)
{
    kr_text quoted = {0};
    kr_text_append(&quoted, "\"");
    for (; *text; text++) {
        bool needs_escape = *text == '"' || *text == '\\' || (unsigned char)*text < ' ';
        kr_text_format(&quoted, !needs_escape ? "%c" : *text < ' ' ? "\\%03o" : "\\%c", *text);
    }
    kr_text_append(&quoted, "\"");
    return kr_text_finish(&quoted, &compiler->arena);
}

char *kr_spell_tokens(kr_compiler *compiler, kr_tokens tokens, bool as_string)
{
    kr_text text = {0};
    kr_text_repeat(&text, '"', as_string);
    for (size_t i = 0; i < tokens.count && text.length <= KR_MAX_SOURCE_BYTES; i++) {
        const kr_token *token = &tokens.items[i];
        bool is_quoted = token->kind == KR_TOKEN_STRING || token->kind == KR_TOKEN_CHARACTER;
        kr_text_repeat(&text, ' ', i > 0 && token->follows_space);
        for (const char *at = token->text; *at; at++) {
            kr_text_repeat(&text, '\\', as_string && is_quoted && (*at == '"' || *at == '\\'));
            kr_text_repeat(&text, *at, 1);
        }
    }
    kr_text_repeat(&text, '"', as_string);
    return kr_text_finish(&text, &compiler->arena);
}
