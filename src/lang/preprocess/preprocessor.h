/* What the files of the preprocessor share. */
#ifndef KR_LANG_PREPROCESS_PREPROCESSOR_H
#define KR_LANG_PREPROCESS_PREPROCESSOR_H

#include "lang/preprocess/preprocess.h"

typedef struct {
    kr_compiler *compiler;
    const kr_source *source;
    kr_map macros;
    kr_map files; /* by real path */
    struct kr_open_file *file;
    size_t spent_tokens;
    unsigned counter;
} kr_preprocessor;

/* Expands macros in a list of tokens, or in the files when `reads_files`. */
typedef struct {
    kr_preprocessor *preprocessor;
    struct kr_expansion *innermost;
    bool reads_files;
    bool in_condition; /* where `defined` is an operator */
} kr_expander;

/* lexer.c. The last token is KR_TOKEN_END. */
kr_tokens kr_lex(const kr_preprocessor *preprocessor, const char *path, const char *text,
                 size_t size_bytes);
void kr_tokens_add(kr_compiler *compiler, kr_tokens *tokens, kr_token token);

/* macros.c */
void kr_spend_tokens(kr_preprocessor *preprocessor, size_t count, kr_place place);
void kr_define_macro(kr_preprocessor *preprocessor, kr_tokens line, kr_place place);
bool kr_is_macro(const kr_preprocessor *preprocessor, const char *name);
kr_token kr_expand_next(kr_expander *expander);
kr_tokens kr_expand_all(kr_preprocessor *preprocessor, kr_tokens tokens, bool in_condition);
char *kr_spell_tokens(kr_compiler *compiler, kr_tokens tokens, bool as_string);

/* directives.c. The next token of the files that no directive takes or skips. */
kr_token kr_read_files(kr_preprocessor *preprocessor);

/* condition.c */
bool kr_evaluate_condition(kr_preprocessor *preprocessor, kr_tokens line, kr_place place);

#endif
