/* Defining and expanding macros.
 *
 * Expansions that are still being read form a stack. A macro is switched off while its own is on
 * it, and its name, if met then, never expands again. */
#include "lang/preprocess/preprocessor.h"

typedef struct {
    kr_map parameters; /* each name's position, as a size_t */
    size_t parameter_count;
    kr_tokens body;
    bool takes_arguments;
    bool is_variadic;
    bool is_expanding;
} macro;

struct kr_expansion {
    struct kr_expansion *outer;
    kr_tokens tokens;
    size_t next;
    macro *macro;
};

typedef struct {
    kr_tokens written;
    kr_tokens expanded;
    bool is_expanded;
} argument;

void kr_spend_tokens(kr_preprocessor *preprocessor, size_t count, kr_place place)
{
    preprocessor->spent_tokens += count;
    if (preprocessor->spent_tokens > KR_MAX_TOKENS) {
        kr_reject(preprocessor->compiler, place,
                  "macros and includes expand to more than %d tokens", KR_MAX_TOKENS);
    }
}

static void add(kr_preprocessor *preprocessor, kr_tokens *tokens, kr_token token)
{
    kr_spend_tokens(preprocessor, 1, token.place);
    kr_tokens_add(preprocessor->compiler, tokens, token);
}

static bool has_at(kr_tokens tokens, size_t index, const char *text)
{
    return index < tokens.count && kr_token_is(&tokens.items[index], text);
}

/* Reads the list that opens at line[1], and returns where the body starts. */
static size_t read_parameters(kr_compiler *compiler, macro *m, kr_tokens line)
{
    size_t at = 2;
    bool wants_more = !has_at(line, at, ")");
    while (wants_more && at < line.count) {
        const char *name = "__VA_ARGS__";
        if (line.items[at].kind == KR_TOKEN_NAME) {
            name = line.items[at++].text;
        } else if (!has_at(line, at, "...")) {
            break;
        }
        size_t *position = KR_NEW(compiler, size_t);
        *position = m->parameter_count++;
        kr_map_set(compiler, &m->parameters, name, position);
        m->is_variadic = has_at(line, at, "...");
        wants_more = has_at(line, at, ",");
        at += m->is_variadic || wants_more;
    }
    if (wants_more || !has_at(line, at, ")")) {
        kr_reject(compiler, line.items[1].place, "the parameter list of macro '%s' is malformed",
                  line.items[0].text);
    }
    return at + 1;
}

void kr_define_macro(kr_preprocessor *preprocessor, kr_tokens line, kr_place place)
{
    kr_compiler *compiler = preprocessor->compiler;
    if (line.count == 0 || line.items[0].kind != KR_TOKEN_NAME) {
        kr_reject(compiler, place, "a macro needs a name");
    }
    macro *m = KR_NEW(compiler, macro);
    m->takes_arguments = has_at(line, 1, "(") && !line.items[1].follows_space;
    size_t start = m->takes_arguments ? read_parameters(compiler, m, line) : 1;
    m->body = (kr_tokens){line.items + start, line.count - start};
    if (has_at(m->body, 0, "##") || has_at(m->body, m->body.count - 1, "##")) {
        kr_reject(compiler, place, "'##' cannot start or end a macro");
    }
    kr_map_set(compiler, &preprocessor->macros, line.items[0].text, m);
}

static bool is_dynamic_macro(const char *name)
{
    return name[0] == '_' && kr_is_among(name, "__LINE__ __FILE__ __COUNTER__");
}

bool kr_is_macro(const kr_preprocessor *preprocessor, const char *name)
{
    return kr_map_get(&preprocessor->macros, name) || is_dynamic_macro(name);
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

static void push(kr_expander *expander, kr_tokens tokens, macro *m)
{
    struct kr_expansion *expansion = KR_NEW(expander->preprocessor->compiler, struct kr_expansion);
    *expansion = (struct kr_expansion){.outer = expander->innermost, .tokens = tokens, .macro = m};
    expander->innermost = expansion;
    if (m) {
        m->is_expanding = true;
    }
}

/* The next token, unexpanded. */
static kr_token take(kr_expander *expander)
{
    for (struct kr_expansion *top; (top = expander->innermost); expander->innermost = top->outer) {
        if (top->next < top->tokens.count) {
            kr_token token = top->tokens.items[top->next++];
            const macro *m = kr_map_get(&expander->preprocessor->macros, token.text);
            token.never_expands |= m && m->is_expanding;
            return token;
        }
        if (top->macro) {
            top->macro->is_expanding = false;
        }
    }
    return expander->reads_files ? kr_read_files(expander->preprocessor) : (kr_token){.text = ""};
}

static bool take_opening(kr_expander *expander)
{
    kr_token token = take(expander);
    if (kr_token_is(&token, "(")) {
        return true;
    }
    kr_token *unread = KR_NEW(expander->preprocessor->compiler, kr_token);
    *unread = token;
    push(expander, (kr_tokens){unread, 1}, NULL);
    return false;
}

static argument *read_arguments(kr_expander *expander, const macro *m, const kr_token *name)
{
    kr_compiler *compiler = expander->preprocessor->compiler;
    size_t room = kr_max(m->parameter_count, 1);
    kr_spend_tokens(expander->preprocessor, room, name->place);
    argument *arguments = kr_arena_allocate(&compiler->arena, room, sizeof *arguments);
    size_t count = 1;
    for (size_t depth = 0;;) {
        kr_token token = take(expander);
        if (token.kind == KR_TOKEN_END) {
            kr_reject(compiler, name->place, "the arguments of macro '%s' never end", name->text);
        }
        if (depth == 0 && kr_token_is(&token, ")")) {
            break;
        }
        depth = depth + kr_token_is(&token, "(") - kr_token_is(&token, ")");
        if (depth == 0 && kr_token_is(&token, ",") && !(m->is_variadic && count == room)) {
            count++;
        } else if (count <= room) {
            add(expander->preprocessor, &arguments[count - 1].written, token);
        }
    }
    if (m->parameter_count == 0 && count == 1 && arguments[0].written.count == 0) {
        count = 0;
    }
    if (count != m->parameter_count && !(m->is_variadic && count + 1 == m->parameter_count)) {
        kr_reject(compiler, name->place, "macro '%s' takes %zu arguments, not %zu", name->text,
                  m->parameter_count, count);
    }
    return arguments;
}

static void paste(kr_preprocessor *preprocessor, kr_token *left, const kr_token *right)
{
    kr_compiler *compiler = preprocessor->compiler;
    const char *text = kr_arena_format(&compiler->arena, "%s%s", left->text, right->text);
    kr_spend_tokens(preprocessor, strlen(text), left->place);
    kr_tokens pasted = {0};
    if (!kr_starts_with(text, "/*")) {
        pasted = kr_lex(preprocessor, left->place.path, text, strlen(text));
    }
    if (pasted.count != 2) {
        kr_reject(compiler, left->place, "pasting '%s' and '%s' does not give one token",
                  left->text, right->text);
    }
    left->text = text;
    left->kind = pasted.items[0].kind;
    left->never_expands = false;
}

static argument *argument_at(const macro *m, argument *arguments, size_t index)
{
    if (!arguments || index >= m->body.count) {
        return NULL;
    }
    const size_t *position = kr_map_get(&m->parameters, m->body.items[index].text);
    return position ? &arguments[*position] : NULL;
}

/* What the body's token at `*index` stands for. `single` holds it when it is one new token. */
static kr_tokens replacement(kr_expander *expander, const macro *m, argument *arguments,
                             size_t *index, kr_token *single)
{
    kr_preprocessor *preprocessor = expander->preprocessor;
    argument *quoted = has_at(m->body, *index, "#") ? argument_at(m, arguments, *index + 1) : NULL;
    if (quoted) {
        single->kind = KR_TOKEN_STRING;
        single->text = kr_spell_tokens(preprocessor->compiler, quoted->written, true);
        kr_spend_tokens(preprocessor, strlen(single->text), single->place);
        ++*index;
        return (kr_tokens){single, 1};
    }
    argument *given = argument_at(m, arguments, *index);
    if (!given) {
        return (kr_tokens){single, 1};
    }
    if (has_at(m->body, *index + 1, "##") || has_at(m->body, *index - 1, "##")) {
        return given->written;
    }
    if (!given->is_expanded) {
        kr_descend(preprocessor->compiler, single->place);
        given->expanded = kr_expand_all(preprocessor, given->written, expander->in_condition);
        given->is_expanded = true;
        kr_ascend(preprocessor->compiler);
    }
    return given->expanded;
}

static kr_tokens substitute(kr_expander *expander, const macro *m, argument *arguments,
                            const kr_token *name)
{
    kr_tokens result = {0};
    bool has_left = false; /* whether there is a token for ## to paste onto */
    kr_spend_tokens(expander->preprocessor, m->body.count / 4 + 1, name->place);
    for (size_t i = 0; i < m->body.count; i++) {
        bool pastes = has_at(m->body, i, "##");
        i += pastes;
        kr_token single = m->body.items[i];
        single.place = name->place;
        single.follows_space = i == 0 ? name->follows_space : single.follows_space;
        /* GNU's ", ## __VA_ARGS__" drops the comma when nothing follows it. */
        bool is_comma_rule = pastes && has_left && m->is_variadic && has_at(m->body, i - 2, ",") &&
                             argument_at(m, arguments, i) == &arguments[m->parameter_count - 1];
        kr_tokens part = replacement(expander, m, arguments, &i, &single);
        if (is_comma_rule) {
            result.count -= part.count == 0;
            pastes = false;
        }
        for (size_t k = 0; k < part.count; k++) {
            kr_token token = part.items[k];
            if (k == 0 && pastes && has_left) {
                paste(expander->preprocessor, &result.items[result.count - 1], &token);
                continue;
            }
            token.follows_space = k == 0 ? single.follows_space : token.follows_space;
            add(expander->preprocessor, &result, token);
        }
        has_left = part.count > 0 || (pastes && has_left);
    }
    return result;
}

static kr_token read_defined(kr_expander *expander, kr_token token)
{
    bool is_bracketed = take_opening(expander);
    kr_token name = take(expander);
    if (name.kind != KR_TOKEN_NAME || (is_bracketed && !kr_same(take(expander).text, ")"))) {
        kr_reject(expander->preprocessor->compiler, token.place, "'defined' needs a macro's name");
    }
    token.kind = KR_TOKEN_NUMBER;
    token.text = kr_is_macro(expander->preprocessor, name.text) ? "1" : "0";
    return token;
}

static kr_token expand_dynamic(kr_preprocessor *preprocessor, kr_token token)
{
    kr_compiler *compiler = preprocessor->compiler;
    if (kr_token_is(&token, "__FILE__")) {
        token.kind = KR_TOKEN_STRING;
        token.text = token.place.path;
        token.text = kr_spell_tokens(compiler, (kr_tokens){&token, 1}, true);
        return token;
    }
    unsigned value = kr_token_is(&token, "__LINE__") ? token.place.line : preprocessor->counter++;
    token.kind = KR_TOKEN_NUMBER;
    token.text = kr_arena_format(&compiler->arena, "%u", value);
    return token;
}

kr_token kr_expand_next(kr_expander *expander)
{
    for (;;) {
        kr_token token = take(expander);
        if (token.kind != KR_TOKEN_NAME || token.never_expands) {
            return token;
        }
        if (expander->in_condition && kr_token_is(&token, "defined")) {
            return read_defined(expander, token);
        }
        macro *m = kr_map_get(&expander->preprocessor->macros, token.text);
        if (!m && is_dynamic_macro(token.text)) {
            return expand_dynamic(expander->preprocessor, token);
        }
        if (!m || (m->takes_arguments && !take_opening(expander))) {
            return token;
        }
        argument *arguments = m->takes_arguments ? read_arguments(expander, m, &token) : NULL;
        push(expander, substitute(expander, m, arguments, &token), m);
    }
}

kr_tokens kr_expand_all(kr_preprocessor *preprocessor, kr_tokens tokens, bool in_condition)
{
    kr_expander expander = {.preprocessor = preprocessor, .in_condition = in_condition};
    push(&expander, tokens, NULL);
    kr_tokens result = {0};
    for (kr_token token; (token = kr_expand_next(&expander)).kind != KR_TOKEN_END;) {
        kr_tokens_add(preprocessor->compiler, &result, token);
    }
    return result;
}
