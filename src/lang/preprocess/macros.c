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
    bool is_predefined;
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
    bool is_left_out; /* the variable arguments, where not even their comma was given */
} argument;

/* One use of a macro. */
typedef struct {
    kr_expander *expander;
    const macro *macro;
    argument *arguments;
    const kr_token *name;
} use;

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

void kr_define_macro(kr_preprocessor *preprocessor, kr_tokens line, kr_place place,
                     bool is_predefined)
{
    kr_compiler *compiler = preprocessor->compiler;
    if (line.count == 0 || line.items[0].kind != KR_TOKEN_NAME) {
        kr_reject(compiler, place, "a macro needs a name");
    }
    macro *m = KR_NEW(compiler, macro);
    m->is_predefined = is_predefined;
    m->takes_arguments = has_at(line, 1, "(") && !line.items[1].follows_space;
    size_t start = m->takes_arguments ? read_parameters(compiler, m, line) : 1;
    m->body = (kr_tokens){line.items + start, line.count - start};
    if (m->body.count > 0) {
        m->body.items[0].follows_space = false;
    }
    if (has_at(m->body, 0, "##") || has_at(m->body, m->body.count - 1, "##")) {
        kr_reject(compiler, place, "'##' cannot start or end a macro");
    }
    kr_map_set(compiler, &preprocessor->macros, line.items[0].text, m);
}

static bool is_dynamic_macro(const char *name)
{
    return name[0] == '_' && name[1] == '_' &&
           kr_is_among(name, "__LINE__ __FILE__ __COUNTER__ __DATE__ __TIME__");
}

static bool is_include_test(const char *name)
{
    return kr_is_among(name, "__has_include __has_include_next");
}

bool kr_is_macro(const kr_preprocessor *preprocessor, const char *name)
{
    return kr_map_get(&preprocessor->macros, name) || is_dynamic_macro(name) ||
           is_include_test(name);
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
static inline void take_into(kr_expander *expander, kr_token *token)
{
    for (struct kr_expansion *top; (top = expander->innermost); expander->innermost = top->outer) {
        if (top->next < top->tokens.count) {
            *token = top->tokens.items[top->next++];
            if (token->kind == KR_TOKEN_NAME) {
                const macro *m = kr_map_get(&expander->preprocessor->macros, token->text);
                token->never_expands |= m && m->is_expanding;
            }
            return;
        }
        if (top->macro) {
            top->macro->is_expanding = false;
        }
    }
    if (expander->reads_files) {
        kr_read_files(expander->preprocessor, token);
    } else {
        *token = (kr_token){.text = ""};
    }
}

static kr_token take(kr_expander *expander)
{
    kr_token token;
    take_into(expander, &token);
    return token;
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
    arguments[room - 1].is_left_out = count < room || (room == 1 && !arguments[0].written.count);
    return arguments;
}

static void paste(kr_preprocessor *preprocessor, kr_token *left, const kr_token *right)
{
    kr_compiler *compiler = preprocessor->compiler;
    const char *text = kr_arena_format(&compiler->arena, "%s%s", left->text, right->text);
    kr_spend_tokens(preprocessor, strlen(text), left->place);
    kr_tokens pasted = {0};
    if (!kr_starts_with(text, "/*")) {
        pasted = kr_lex_at(preprocessor, text, left->place);
    }
    if (pasted.count != 1) {
        kr_reject(compiler, left->place, "pasting '%s' and '%s' does not give one token",
                  left->text, right->text);
    }
    left->text = pasted.items[0].text;
    left->kind = pasted.items[0].kind;
    left->never_expands = false;
}

static argument *argument_at(const use *u, size_t index)
{
    kr_tokens body = u->macro->body;
    if (!u->arguments || index >= body.count || body.items[index].kind != KR_TOKEN_NAME) {
        return NULL;
    }
    const size_t *position = kr_map_get(&u->macro->parameters, body.items[index].text);
    return position ? &u->arguments[*position] : NULL;
}

static argument *variable_arguments(const use *u)
{
    return u->macro->is_variadic ? &u->arguments[u->macro->parameter_count - 1] : NULL;
}

static kr_tokens expanded(const use *u, argument *given)
{
    kr_preprocessor *preprocessor = u->expander->preprocessor;
    if (!given->is_expanded) {
        kr_descend(preprocessor->compiler, u->name->place);
        given->expanded = kr_expand_all(preprocessor, given->written, u->expander->in_condition);
        given->is_expanded = true;
        kr_ascend(preprocessor->compiler);
    }
    return given->expanded;
}

static kr_tokens substitute(const use *u, size_t first, size_t end);

static bool has_option_at(const use *u, size_t index)
{
    kr_tokens body = u->macro->body;
    return u->macro->is_variadic && has_at(body, index, "__VA_OPT__") &&
           has_at(body, index + 1, "(");
}

/* What the __VA_OPT__(...) at `*index` stands for. The index moves to its closing bracket. */
static kr_tokens substitute_option(const use *u, size_t *index)
{
    kr_tokens body = u->macro->body;
    size_t first = ++*index + 1;
    for (size_t depth = 1; depth > 0;) {
        if (++*index == body.count || has_option_at(u, *index)) {
            kr_reject(u->expander->preprocessor->compiler, u->name->place,
                      "a __VA_OPT__ of macro '%s' is not closed", u->name->text);
        }
        depth = depth + has_at(body, *index, "(") - has_at(body, *index, ")");
    }
    bool has_any = expanded(u, variable_arguments(u)).count > 0;
    return has_any ? substitute(u, first, *index) : (kr_tokens){0};
}

/* What the body's token at `*index` stands for. `single` holds it when it is one new token. */
static kr_tokens replacement(const use *u, size_t *index, kr_token *single)
{
    kr_preprocessor *preprocessor = u->expander->preprocessor;
    kr_tokens body = u->macro->body;
    if (has_at(body, *index, "#") && (argument_at(u, *index + 1) || has_option_at(u, *index + 1))) {
        const argument *quoted = argument_at(u, ++*index);
        kr_tokens tokens = quoted ? quoted->written : substitute_option(u, index);
        single->kind = KR_TOKEN_STRING;
        single->text = kr_spell_tokens(preprocessor->compiler, tokens, true);
        kr_spend_tokens(preprocessor, strlen(single->text), single->place);
        return (kr_tokens){single, 1};
    }
    if (has_option_at(u, *index)) {
        return substitute_option(u, index);
    }
    argument *given = argument_at(u, *index);
    if (!given) {
        return (kr_tokens){single, 1};
    }
    bool is_pasted = has_at(body, *index + 1, "##") || has_at(body, *index - 1, "##");
    return is_pasted ? given->written : expanded(u, given);
}

/* What this stretch of the body stands for. */
static kr_tokens substitute(const use *u, size_t first, size_t end)
{
    kr_preprocessor *preprocessor = u->expander->preprocessor;
    kr_tokens body = u->macro->body;
    kr_tokens result = {0};
    bool has_left = false; /* whether there is a token for ## to paste onto */
    bool has_space = false;
    kr_spend_tokens(preprocessor, (end - first) / 4 + 1, u->name->place);
    for (size_t i = first; i < end; i++) {
        bool pastes = has_at(body, i, "##") && i + 1 < end;
        i += pastes;
        kr_token single = body.items[i];
        single.place = u->name->place;
        has_space |= single.follows_space && !pastes;
        /* GNU's ", ## __VA_ARGS__" drops the comma when no arguments follow it. */
        const argument *rest = variable_arguments(u);
        if (pastes && has_left && rest && argument_at(u, i) == rest &&
            has_at(result, result.count - 1, ",")) {
            result.count -= rest->is_left_out;
            has_space = rest->written.count > 0 && rest->written.items[0].follows_space;
            has_left = pastes = false;
        }
        kr_tokens part = replacement(u, &i, &single);
        for (size_t k = 0; k < part.count; k++) {
            kr_token token = part.items[k];
            token.follows_space = k == 0 ? has_space : token.follows_space;
            if (k == 0 && pastes && has_left) {
                paste(preprocessor, &result.items[result.count - 1], &token);
            } else {
                add(preprocessor, &result, token);
            }
        }
        has_space &= part.count == 0;
        has_left = part.count > 0 || (pastes && has_left);
    }
    return result;
}

static kr_token as_truth(kr_token token, bool holds)
{
    token.kind = KR_TOKEN_NUMBER;
    token.text = holds ? "1" : "0";
    return token;
}

static kr_token read_defined(kr_expander *expander, kr_token token)
{
    bool is_bracketed = take_opening(expander);
    kr_token name = take(expander);
    if (name.kind != KR_TOKEN_NAME || (is_bracketed && !kr_same(take(expander).text, ")"))) {
        kr_reject(expander->preprocessor->compiler, token.place, "'defined' needs a macro's name");
    }
    return as_truth(token, kr_is_macro(expander->preprocessor, name.text));
}

/* In a condition, a call of what is no macro is a test such as __has_include(FILE). The others ask
 * for features that we lack, or belong to a header that was passed over. */
static kr_token read_test(kr_expander *expander, kr_token token)
{
    static const macro takes_all = {.parameter_count = 1, .is_variadic = true};
    kr_preprocessor *preprocessor = expander->preprocessor;
    bool may_be_test = token.text[0] == '_' || preprocessor->source->language == KR_LANGUAGE_CUDA;
    if (!may_be_test || !take_opening(expander)) {
        return token;
    }
    kr_tokens operand = read_arguments(expander, &takes_all, &token)->written;
    return as_truth(token, is_include_test(token.text) &&
                               kr_has_include(preprocessor, operand, token.place));
}

/* The date and time are fixed, so that a source always gives the same text. */
static kr_token expand_dynamic(kr_preprocessor *preprocessor, kr_token token)
{
    kr_compiler *compiler = preprocessor->compiler;
    if (kr_is_among(token.text, "__LINE__ __COUNTER__")) {
        unsigned value =
            kr_token_is(&token, "__LINE__") ? token.place.line : preprocessor->counter++;
        token.kind = KR_TOKEN_NUMBER;
        token.text = kr_arena_format(&compiler->arena, "%u", value);
        return token;
    }
    const char *moment = kr_token_is(&token, "__DATE__") ? "Jan  1 1970" : "00:00:00";
    token.kind = KR_TOKEN_STRING;
    token.text = kr_quote(compiler, kr_token_is(&token, "__FILE__") ? token.place.path : moment);
    kr_spend_tokens(preprocessor, strlen(token.text), token.place);
    return token;
}

static inline void take_and_note_origin(kr_expander *expander, kr_token *token)
{
    take_into(expander, token);
    const struct kr_expansion *top = expander->innermost;
    const kr_transcript *transcript = expander->preprocessor->transcript;
    if (transcript && expander->reads_files && (!top || (!top->macro && !top->outer))) {
        expander->origin = (uint32_t)transcript->written.count - 1;
    }
}

/* Tells whether the name was a macro's use, whose expansion is now to be read. */
static bool expand_name(kr_expander *expander, kr_token *name)
{
    kr_preprocessor *preprocessor = expander->preprocessor;
    macro *m = kr_map_get(&preprocessor->macros, name->text);
    if (expander->in_condition && kr_token_is(name, "defined")) {
        *name = read_defined(expander, *name);
    } else if (!m && is_dynamic_macro(name->text)) {
        *name = expand_dynamic(preprocessor, *name);
    } else if (!m && expander->in_condition) {
        *name = read_test(expander, *name);
    } else if (m) {
        bool is_left_alone =
            m->is_predefined && preprocessor->transcript && !expander->in_condition;
        if (!is_left_alone && (!m->takes_arguments || take_opening(expander))) {
            use u = {expander, m, m->takes_arguments ? read_arguments(expander, m, name) : NULL,
                     name};
            push(expander, substitute(&u, 0, m->body.count), m);
            return true;
        }
    }
    return false;
}

void kr_expand_next(kr_expander *expander, kr_token *token)
{
    take_and_note_origin(expander, token);
    while (token->kind == KR_TOKEN_NAME && !token->never_expands && expand_name(expander, token)) {
        kr_token name = *token;
        take_and_note_origin(expander, token);
        token->follows_space |= name.follows_space;
        token->starts_line |= name.starts_line;
        token->follows_blank_line |= name.follows_blank_line;
    }
}

kr_tokens kr_expand_all(kr_preprocessor *preprocessor, kr_tokens tokens, bool in_condition)
{
    kr_expander expander = {.preprocessor = preprocessor, .in_condition = in_condition};
    push(&expander, tokens, NULL);
    kr_tokens result = {0};
    kr_token token;
    for (kr_expand_next(&expander, &token); token.kind != KR_TOKEN_END;
         kr_expand_next(&expander, &token)) {
        kr_tokens_add(preprocessor->compiler, &result, token);
    }
    return result;
}
