/* Cuts text into preprocessing tokens. */
#include "lang/preprocess/preprocessor.h"

enum {
    MAX_RAW_DELIMITER = 16
};

static const char no_break_space[] = "\xC2\xA0";
static const char *no_joints[] = {NULL};

kr_joined_text kr_join_lines(kr_compiler *compiler, const char *text)
{
    const char *backslash = strchr(text, '\\');
    if (!backslash) {
        return (kr_joined_text){text, no_joints};
    }
    char *to = kr_arena_allocate(&compiler->arena, strlen(text) + 1, 1);
    kr_joined_text joined = {to, NULL};
    size_t count = 0;
    for (; backslash; backslash = strchr(text, '\\')) {
        const char *end = backslash + 1 + strspn(backslash + 1, " \t");
        bool joins = *end == '\n';
        to = mempcpy(to, text, (size_t)((joins ? backslash : end) - text));
        text = end + joins;
        if (joins) {
            KR_APPEND(compiler, const char *, joined.joints, count, to);
        }
    }
    memcpy(to, text, strlen(text) + 1);
    KR_APPEND(compiler, const char *, joined.joints, count, NULL);
    return joined;
}

kr_lexer kr_lexer_start(const kr_preprocessor *preprocessor, const char *path, kr_joined_text text)
{
    return (kr_lexer){.compiler = preprocessor->compiler,
                      .is_cpp = preprocessor->source->language == KR_LANGUAGE_CUDA,
                      .at = text.text,
                      .joint = text.joints,
                      .line_start = text.text,
                      .place = {path, 1, 0}};
}

/* Brings the place up to `at`, over no line ends but those of continued lines. */
static inline void move_to(kr_lexer *lexer, const char *at)
{
    for (; *lexer->joint && *lexer->joint <= at; lexer->joint++) {
        lexer->place.line++;
        lexer->line_start = *lexer->joint;
    }
    lexer->at = at;
    lexer->place.column = (uint32_t)(at - lexer->line_start) + 1;
}

static void move_over_lines(kr_lexer *lexer, const char *to)
{
    for (const char *end; (end = memchr(lexer->at, '\n', (size_t)(to - lexer->at)));) {
        move_to(lexer, end);
        lexer->place.line++;
        lexer->at = lexer->line_start = end + 1;
    }
    move_to(lexer, to);
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool is_name_character(char character)
{
    int lower = character | 0x20;
    return (lower >= 'a' && lower <= 'z') || is_digit(character) || character == '_';
}

static void skip_space(kr_lexer *lexer, kr_token *token)
{
    const char *at = lexer->at;
    for (bool line_is_blank = false;; token->follows_space = true) {
        if (*at > ' ' && *at != '/' && *at != no_break_space[0]) {
            break;
        }
        if (*at == ' ' || *at == '\t' || *at == '\v' || *at == '\f') {
            at++;
        } else if (*at == '\n' || *at == '\0') {
            move_to(lexer, at);
            lexer->ended_line = token->starts_line ? lexer->ended_line : lexer->place.line;
            token->starts_line = true;
            if (*at == '\0') {
                return;
            }
            token->follows_blank_line |= line_is_blank;
            line_is_blank = true;
            move_over_lines(lexer, ++at);
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
            line_is_blank = false;
        } else if (at[0] == '/' && at[1] == '*') {
            move_to(lexer, at);
            at = strstr(at + 2, "*/");
            if (!at) {
                kr_reject(lexer->compiler, lexer->place, "this comment never ends");
            }
            at += 2;
            move_over_lines(lexer, at);
            line_is_blank = false;
        } else if (at[0] == no_break_space[0] && at[1] == no_break_space[1]) {
            at += 2;
        } else {
            break;
        }
    }
    move_to(lexer, at);
}

static const char *end_of_number(const kr_lexer *lexer, const char *at)
{
    for (at++;; at++) {
        int previous = at[-1] | 0x20;
        bool is_exponent_sign = (*at == '+' || *at == '-') && (previous == 'e' || previous == 'p');
        bool is_separator = *at == '\'' && lexer->is_cpp && is_name_character(at[1]);
        if (!is_name_character(*at) && *at != '.' && !is_exponent_sign && !is_separator) {
            return at;
        }
    }
}

/* Letters from outside ASCII count, but not Latin-1's signs, nor typographic quotes and dashes. */
static const char *end_of_name(const char *at)
{
    for (;;) {
        unsigned char byte = (unsigned char)*at;
        if (is_name_character(*at) || byte == '$') {
            at++;
        } else if (byte > 0xC2 && byte != 0xE2 && byte < 0xEF && kr_utf8_length(at) > 0) {
            at += kr_utf8_length(at);
        } else {
            return at;
        }
    }
}

/* An unclosed quote, which text under #if 0 may well hold, makes the rest of its line a stray. */
static const char *end_of_quoted(const char *opening, kr_token *token)
{
    const char *at = opening + 1;
    for (; *at != *opening; at++) {
        at += *at == '\\' && at[1] != '\0' && at[1] != '\n';
        if (*at == '\n' || *at == '\0') {
            token->kind = KR_TOKEN_STRAY;
            return at;
        }
    }
    token->kind = *opening == '"' ? KR_TOKEN_STRING : KR_TOKEN_CHARACTER;
    return at + 1;
}

static const char *end_of_raw_string(const kr_lexer *lexer, const char *quote, kr_token *token)
{
    size_t length = strcspn(quote + 1, "()\\\" \t\n");
    if (quote[1 + length] != '(' || length > MAX_RAW_DELIMITER) {
        return end_of_quoted(quote, token);
    }
    char closing[MAX_RAW_DELIMITER + 3];
    kr_format(closing, sizeof closing, ")%.*s\"", (int)length, quote + 1);
    const char *end = strstr(quote + length + 2, closing);
    if (!end) {
        kr_reject(lexer->compiler, lexer->place, "this raw string never ends");
    }
    token->kind = KR_TOKEN_STRING;
    return end + strlen(closing);
}

static void take_text(kr_lexer *lexer, const char *end, kr_token *token)
{
    char *text = kr_arena_copy(&lexer->compiler->arena, lexer->at, (size_t)(end - lexer->at));
    token->text = text;
    if (token->kind == KR_TOKEN_NUMBER) {
        for (const char *at = text; *at; at++) {
            *text = *at;
            text += *at != '\'';
        }
        *text = '\0';
    } else if (token->kind == KR_TOKEN_STRING) {
        move_over_lines(lexer, end);
    }
    lexer->at = end;
}

static void spell_operator_word(kr_token *token)
{
    static const char *const words[][2] = {
        {"and", "&&"},    {"or", "||"},     {"not", "!"},    {"xor", "^"},
        {"bitand", "&"},  {"bitor", "|"},   {"compl", "~"},  {"not_eq", "!="},
        {"and_eq", "&="}, {"xor_eq", "^="}, {"or_eq", "|="},
    };
    /* Few names have the second letter of one of these. */
    char second = token->text[1];
    bool may_be_one = second == 'n' || second == 'r' || second == 'o' || second == 'i';
    for (size_t i = 0; may_be_one && i < KR_COUNT(words); i++) {
        if (kr_token_is(token, words[i][0])) {
            token->text = words[i][1];
            token->kind = KR_TOKEN_PUNCTUATOR;
        }
    }
}

/* A name, or the literal whose prefix it is. */
static void read_name(kr_lexer *lexer, const char *end, kr_token *token)
{
    const char *start = lexer->at;
    token->kind = KR_TOKEN_NAME;
    take_text(lexer, end, token);
    bool is_raw = lexer->is_cpp && *end == '"' && kr_is_among(token->text, "R LR uR UR u8R");
    if (is_raw || ((*end == '"' || *end == '\'') && kr_is_among(token->text, "L u U u8"))) {
        lexer->at = start;
        take_text(lexer, is_raw ? end_of_raw_string(lexer, end, token) : end_of_quoted(end, token),
                  token);
    } else if (lexer->is_cpp) {
        spell_operator_word(token);
    }
}

static bool is_token_here(const kr_lexer *lexer, const char *written)
{
    if (lexer->is_cpp) {
        return !kr_same(written, "<:") || !kr_starts_with(lexer->at, "<::");
    }
    return !kr_same(written, "::") && !kr_same(written, "<<<");
}

static bool read_punctuator(kr_lexer *lexer, kr_token *token)
{
    /* By first character, longest first. A digraph is followed by what it stands for. */
    typedef struct {
        const char *written;
        const char *meant;
    } spelling;
    static const spelling spellings[128][8] = {
        ['('] = {{"(", NULL}},
        [')'] = {{")", NULL}},
        ['['] = {{"[", NULL}},
        [']'] = {{"]", NULL}},
        ['{'] = {{"{", NULL}},
        ['}'] = {{"}", NULL}},
        [','] = {{",", NULL}},
        [';'] = {{";", NULL}},
        ['?'] = {{"?", NULL}},
        ['~'] = {{"~", NULL}},
        ['.'] = {{"...", NULL}, {".", NULL}},
        ['#'] = {{"##", NULL}, {"#", NULL}},
        ['='] = {{"==", NULL}, {"=", NULL}},
        ['!'] = {{"!=", NULL}, {"!", NULL}},
        ['*'] = {{"*=", NULL}, {"*", NULL}},
        ['/'] = {{"/=", NULL}, {"/", NULL}},
        ['^'] = {{"^=", NULL}, {"^", NULL}},
        ['+'] = {{"++", NULL}, {"+=", NULL}, {"+", NULL}},
        ['-'] = {{"--", NULL}, {"-=", NULL}, {"->", NULL}, {"-", NULL}},
        ['&'] = {{"&&", NULL}, {"&=", NULL}, {"&", NULL}},
        ['|'] = {{"||", NULL}, {"|=", NULL}, {"|", NULL}},
        ['>'] = {{">>=", NULL}, {">>", NULL}, {">=", NULL}, {">", NULL}},
        ['<'] = {{"<<<", NULL},
                 {"<<=", NULL},
                 {"<<", NULL},
                 {"<=", NULL},
                 {"<:", "["},
                 {"<%", "{"},
                 {"<", NULL}},
        [':'] = {{"::", NULL}, {":>", "]"}, {":", NULL}},
        ['%'] = {{"%=", NULL}, {"%>", "}"}, {"%:%:", "##"}, {"%:", "#"}, {"%", NULL}},
    };
    const char *at = lexer->at;
    unsigned char first = (unsigned char)*at;
    for (const spelling *s = spellings[first < 128 ? first : 0]; s->written; s++) {
        size_t length = 1;
        while (s->written[length] && s->written[length] == at[length]) {
            length++;
        }
        if (!s->written[length] && (length == 1 || is_token_here(lexer, s->written))) {
            token->kind = KR_TOKEN_PUNCTUATOR;
            token->text = s->meant ? s->meant : s->written;
            lexer->at += length;
            return true;
        }
    }
    return false;
}

void kr_lex(kr_lexer *lexer, kr_token *token)
{
    *token = (kr_token){.text = "", .starts_line = lexer->place.column == 0};
    skip_space(lexer, token);
    token->place = lexer->place;
    const char *at = lexer->at;
    if (*at == '\0') {
        return;
    }
    if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]))) {
        token->kind = KR_TOKEN_NUMBER;
        take_text(lexer, end_of_number(lexer, at), token);
    } else if (*at == '"' || *at == '\'') {
        take_text(lexer, end_of_quoted(at, token), token);
    } else if (!read_punctuator(lexer, token)) {
        const char *end = end_of_name(at);
        if (end > at) {
            read_name(lexer, end, token);
        } else {
            token->kind = KR_TOKEN_STRAY;
            take_text(lexer, at + kr_max(kr_utf8_length(at), 1), token);
        }
    }
}

kr_tokens kr_lex_at(const kr_preprocessor *preprocessor, const char *text, kr_place place)
{
    kr_lexer lexer = kr_lexer_start(preprocessor, place.path, (kr_joined_text){text, no_joints});
    lexer.place = place;
    kr_tokens tokens = {0};
    kr_token token;
    for (kr_lex(&lexer, &token); token.kind != KR_TOKEN_END; kr_lex(&lexer, &token)) {
        token.place = place;
        kr_tokens_add(preprocessor->compiler, &tokens, token);
    }
    return tokens;
}
