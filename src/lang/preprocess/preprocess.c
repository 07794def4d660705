/* The preprocessor's ways in. */
#include "lang/preprocess/preprocessor.h"

static void open_define(kr_preprocessor *preprocessor, const char *define)
{
    kr_arena *arena = &preprocessor->compiler->arena;
    int name_length = (int)strcspn(define, "=");
    const char *value = define[name_length] ? define + name_length + 1 : "1";
    kr_open_text(preprocessor, "<command line>",
                 kr_arena_format(arena, "#define %.*s %.*s", name_length, define,
                                 (int)strcspn(value, "\r\n"), value));
}

/* Returns the source's own file. */
static kr_open_file *open_all(kr_preprocessor *preprocessor, const char *predefined)
{
    const kr_source *source = preprocessor->source;
    kr_open_file *file = kr_open_source(preprocessor);
    for (size_t i = source->define_count; i > 0; i--) {
        open_define(preprocessor, source->defines[i - 1]);
    }
    kr_open_text(preprocessor, "<predefined>", predefined)->is_built_in = true;
    return file;
}

/* Reads the ("...") of _Pragma. */
static kr_tokens read_pragma_operator(kr_expander *expander, const kr_token *start)
{
    kr_preprocessor *preprocessor = expander->preprocessor;
    uint32_t origin = expander->origin;
    kr_token opening = kr_expand_next(expander);
    kr_token string = kr_expand_next(expander);
    kr_token closing = kr_expand_next(expander);
    if (!kr_token_is(&opening, "(") || string.kind != KR_TOKEN_STRING ||
        !kr_token_is(&closing, ")")) {
        kr_reject(preprocessor->compiler, start->place, "_Pragma needs a string in brackets");
    }
    expander->origin = origin;
    kr_tokens line =
        kr_lex_at(preprocessor, kr_unquote(preprocessor->compiler, &string), start->place);
    kr_tokens meaning =
        kr_expand_all(preprocessor, kr_obey_pragma(preprocessor, line, start), false);
    if (!preprocessor->transcript) {
        return meaning;
    }
    /* A transcript keeps the operator, with the names that an unroll count may use. */
    kr_tokens kept = kr_lex_at(
        preprocessor, kr_arena_format(&preprocessor->compiler->arena, "_Pragma(%s)", string.text),
        start->place);
    for (size_t i = 0; i < meaning.count; i++) {
        kr_tokens_add(preprocessor->compiler, &kept, meaning.items[i]);
    }
    return kept;
}

static void put(kr_expander *expander, kr_tokens *result, kr_token token)
{
    kr_compiler *compiler = expander->preprocessor->compiler;
    kr_transcript *transcript = expander->preprocessor->transcript;
    if (transcript) {
        size_t count = result->count;
        KR_APPEND(compiler, uint32_t, transcript->origins, count, expander->origin);
    }
    kr_tokens_add(compiler, result, token);
}

static kr_tokens expand_files(kr_preprocessor *preprocessor, const char *predefined)
{
    open_all(preprocessor, predefined);
    kr_expander expander = {.preprocessor = preprocessor, .reads_files = true};
    kr_tokens result = {0};
    for (;;) {
        kr_token token = kr_expand_next(&expander);
        kr_tokens more = {0};
        if (kr_token_is(&token, "_Pragma")) {
            more = read_pragma_operator(&expander, &token);
        } else {
            put(&expander, &result, token);
        }
        if (kr_is_packing(preprocessor) && !preprocessor->transcript &&
            kr_is_among(token.text, "struct class union") &&
            !(result.count > 1 && kr_is_among(result.items[result.count - 2].text, "enum < ,"))) {
            more = kr_lex_at(preprocessor, "__attribute__((packed))", token.place);
        }
        for (size_t i = 0; i < more.count; i++) {
            put(&expander, &result, more.items[i]);
        }
        if (token.kind == KR_TOKEN_END) {
            return result;
        }
    }
}

kr_tokens kr_preprocess(kr_compiler *compiler, const kr_source *source, const char *predefined)
{
    return expand_files(&(kr_preprocessor){.compiler = compiler, .source = source}, predefined);
}

kr_transcript kr_transcribe(kr_compiler *compiler, const kr_source *source, const char *predefined)
{
    kr_transcript transcript = {0};
    kr_preprocessor preprocessor = {
        .compiler = compiler, .source = source, .transcript = &transcript};
    transcript.expanded = expand_files(&preprocessor, predefined);
    return transcript;
}

kr_inclusion kr_trace_includes(kr_compiler *compiler, const kr_source *source,
                               const char *predefined)
{
    kr_preprocessor preprocessor = {.compiler = compiler, .source = source};
    kr_open_file *file = open_all(&preprocessor, predefined);
    file->inclusion = KR_NEW(compiler, kr_inclusion);
    *file->inclusion = (kr_inclusion){.path = source->path, .text = file->known->text};
    while (kr_read_files(&preprocessor).kind != KR_TOKEN_END) {
    }
    return *file->inclusion;
}
