/* Cuts a source into its declarations and finds the names they declare, without parsing them. */
#include "lang/outline/outline.h"

extern const char kr_embedded_predefined_cl[];

static bool opens(const kr_token *token)
{
    return token->kind == KR_TOKEN_PUNCTUATOR && strchr("([{", token->text[0]);
}

static bool closes(const kr_token *token)
{
    return token->kind == KR_TOKEN_PUNCTUATOR && strchr(")]}", token->text[0]);
}

const kr_token *kr_skip_brackets(kr_compiler *compiler, const kr_token *opening)
{
    const kr_token *token = opening + 1;
    for (size_t depth = 1; depth > 0; token++) {
        if (token->kind == KR_TOKEN_END) {
            kr_reject(compiler, opening->place, "this '%s' is never closed", opening->text);
        }
        /* Braces are matched alone, so that a stray bracket in a body is reported where it is. */
        if (opening->text[0] != '{' || kr_token_is(token, "{") || kr_token_is(token, "}")) {
            depth = depth + opens(token) - closes(token);
        }
    }
    return token;
}

const char *kr_tag_key(kr_compiler *compiler, const char *tag)
{
    return kr_arena_format(&compiler->arena, "struct %s", tag);
}

static void mention(kr_unit *unit, const char *name)
{
    kr_mention *latest = KR_NEW(unit->compiler, kr_mention);
    *latest = (kr_mention){kr_map_get(&unit->mentions, name), unit->declaration_count - 1};
    kr_map_set(unit->compiler, &unit->mentions, name, latest);
}

static bool is_attribute(const kr_token *token)
{
    return kr_is_among(token->text, "__attribute__ __attribute") && kr_token_is(token + 1, "(");
}

static const kr_token *skip_attributes(kr_unit *unit, const kr_token *token)
{
    while (is_attribute(token)) {
        token = kr_skip_brackets(unit->compiler, token + 1);
    }
    return token;
}

/* Outlines what starts with struct, union or enum, and returns the token after it. */
static const kr_token *outline_tagged(kr_unit *unit, const kr_token *keyword)
{
    const kr_token *tag = skip_attributes(unit, keyword + 1);
    const kr_token *token = tag + (tag->kind == KR_TOKEN_NAME);
    if (!kr_token_is(token, "{")) {
        return token;
    }
    if (tag->kind == KR_TOKEN_NAME) {
        mention(unit, kr_tag_key(unit->compiler, tag->text));
    }
    kr_descend(unit->compiler, token->place);
    const kr_token *opening = token++;
    while (!kr_token_is(token, "}")) {
        if (token->kind == KR_TOKEN_END) {
            kr_reject(unit->compiler, opening->place, "this '{' is never closed");
        }
        if (kr_token_is(keyword, "enum") && kr_is_among(token[-1].text, "{ ,")) {
            mention(unit, token->text);
        }
        if (kr_is_among(token->text, "struct union enum")) {
            token = outline_tagged(unit, token);
        } else {
            token = opens(token) ? kr_skip_brackets(unit->compiler, token) : token + 1;
        }
    }
    kr_ascend(unit->compiler);
    return token + 1;
}

static const kr_token *skip_initialiser(kr_unit *unit, const kr_token *token)
{
    while (token->kind != KR_TOKEN_END && !kr_is_among(token->text, ", ;")) {
        token = opens(token) ? kr_skip_brackets(unit->compiler, token) : token + 1;
    }
    return token;
}

static void add_kernel(kr_unit *unit, const char *name)
{
    KR_APPEND(unit->compiler, const char *, unit->kernels, unit->kernel_count, name);
}

/* A declarator's name is the last one before its brackets, its initialiser or its end. */
static const kr_token *outline_declaration(kr_unit *unit, const kr_token *token)
{
    bool is_kernel = false;
    bool is_named = false;
    const char *name = NULL;
    for (;;) {
        token = skip_attributes(unit, token);
        bool is_grouping = kr_token_is(token, "(") && kr_token_is(token + 1, "*");
        if (name && !is_named && !is_grouping && kr_is_among(token->text, "( [ ) = , ;")) {
            mention(unit, name);
            is_named = true;
        }
        if (token->kind == KR_TOKEN_END || kr_token_is(token, ";")) {
            return token + (token->kind != KR_TOKEN_END);
        }
        if (kr_token_is(token, "{")) {
            if (is_kernel && is_named) {
                add_kernel(unit, name);
            }
            return kr_skip_brackets(unit->compiler, token);
        }
        if (kr_token_is(token, "}")) {
            kr_reject(unit->compiler, token->place, "this '}' closes nothing");
        }
        if (kr_is_among(token->text, "struct union enum")) {
            token = outline_tagged(unit, token);
        } else if (kr_token_is(token, "=")) {
            token = skip_initialiser(unit, token);
        } else if (opens(token) && !is_grouping) {
            token = kr_skip_brackets(unit->compiler, token);
        } else {
            is_kernel |= kr_is_among(token->text, "kernel __kernel");
            is_named &= !kr_token_is(token, ",");
            name = token->kind == KR_TOKEN_NAME && !is_named ? token->text : name;
            token++;
        }
    }
}

kr_unit *kr_unit_open(kr_compiler *compiler, const kr_source *source)
{
    const char *predefined = kr_embedded_predefined_cl;
    if (compiler->target->has_double) {
        predefined = kr_arena_format(&compiler->arena, "#define cl_khr_fp64 1\n%s", predefined);
    }
    kr_unit *unit = KR_NEW(compiler, kr_unit);
    unit->compiler = compiler;
    unit->language = source->language;
    unit->tokens = kr_preprocess(compiler, source, predefined);
    for (const kr_token *token = unit->tokens.items; token->kind != KR_TOKEN_END;) {
        kr_declaration next = {.first = (size_t)(token - unit->tokens.items), .space = ""};
        KR_APPEND(compiler, kr_declaration, unit->declarations, unit->declaration_count, next);
        token = outline_declaration(unit, token);
        unit->declarations[unit->declaration_count - 1].end = (size_t)(token - unit->tokens.items);
    }
    add_kernel(unit, NULL);
    return unit;
}
