/* Cuts OpenCL C into its declarations and finds the names they declare. */
#include "lang/outline/outliner.h"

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
        kr_add_mention(unit, kr_tag_key(unit->compiler, tag->text));
    }
    kr_descend(unit->compiler, token->place);
    const kr_token *opening = token++;
    while (!kr_token_is(token, "}")) {
        if (token->kind == KR_TOKEN_END) {
            kr_reject(unit->compiler, opening->place, "this '{' is never closed");
        }
        if (kr_token_is(keyword, "enum") && kr_is_among(token[-1].text, "{ ,")) {
            kr_add_mention(unit, token->text);
        }
        if (kr_is_among(token->text, "struct union enum")) {
            token = outline_tagged(unit, token);
        } else {
            token = kr_step_over(unit->compiler, token);
        }
    }
    kr_ascend(unit->compiler);
    return token + 1;
}

static const kr_token *skip_initialiser(kr_unit *unit, const kr_token *token)
{
    while (token->kind != KR_TOKEN_END && !kr_is_among(token->text, ", ;")) {
        token = kr_step_over(unit->compiler, token);
    }
    return token;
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
            kr_add_mention(unit, name);
            is_named = true;
        }
        if (token->kind == KR_TOKEN_END || kr_token_is(token, ";")) {
            return token + (token->kind != KR_TOKEN_END);
        }
        if (kr_token_is(token, "{")) {
            if (is_kernel && is_named) {
                kr_add_kernel(unit, name);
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
        } else if (kr_opens(token) && !is_grouping) {
            token = kr_skip_brackets(unit->compiler, token);
        } else {
            is_kernel |= kr_is_among(token->text, "kernel __kernel");
            is_named &= !kr_token_is(token, ",");
            name = token->kind == KR_TOKEN_NAME && !is_named ? token->text : name;
            token++;
        }
    }
}

void kr_outline_c(kr_unit *unit)
{
    for (const kr_token *token = unit->tokens.items; token->kind != KR_TOKEN_END;) {
        kr_declaration *declaration = kr_add_declaration(unit, token, "");
        size_t kernel_count = unit->kernel_count;
        token = outline_declaration(unit, token);
        declaration->end = (size_t)(token - unit->tokens.items);
        declaration->is_kernel = unit->kernel_count > kernel_count;
    }
}
