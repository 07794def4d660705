/* What the files of the outline share. */
#ifndef KR_LANG_OUTLINE_OUTLINER_H
#define KR_LANG_OUTLINE_OUTLINER_H

#include "lang/outline/outline.h"

static inline bool kr_opens(const kr_token *token)
{
    return token->text[0] == '(' || token->text[0] == '[' || token->text[0] == '{';
}

static inline bool kr_closes(const kr_token *token)
{
    return token->text[0] == ')' || token->text[0] == ']' || token->text[0] == '}';
}

/* The next token, past all that this one opens. */
static inline const kr_token *kr_step_over(kr_compiler *compiler, const kr_token *token)
{
    return kr_opens(token) ? kr_skip_brackets(compiler, token) : token + 1;
}

/* outline.c. Mentions are of the declaration that was added last. */
const char *kr_predefined_macros(kr_compiler *compiler, const kr_source *source);
kr_unit *kr_unit_of(kr_compiler *compiler, const kr_source *source, kr_tokens tokens);
kr_declaration *kr_add_declaration(kr_unit *unit, const kr_token *first, const char *space);
void kr_add_mention(kr_unit *unit, const char *name);
void kr_add_kernel(kr_unit *unit, const char *name);

/* c_outline.c */
void kr_outline_c(kr_unit *unit);

/* cpp_outline.c */
void kr_outline_cpp(kr_unit *unit);

#endif
