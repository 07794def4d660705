/* The preprocessor's ways in. */
#include "lang/preprocess/preprocessor.h"

static void open_define(kr_preprocessor *preprocessor, const char *define)
{
    kr_arena *arena = &preprocessor->compiler->arena;
    int name_length = (int)strcspn(define, "=");
    const char *value = define[name_length] ? define + name_length + 1 : "1";
    kr_open_text(preprocessor, KR_COMMAND_LINE_PATH,
                 kr_arena_format(arena, "#define %.*s %.*s", name_length, define,
                                 (int)strcspn(value, "\r\n"), value))
        ->is_command_line = true;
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
    kr_token opening;
    kr_token string;
    kr_token closing;
    kr_expand_next(expander, &opening);
    kr_expand_next(expander, &string);
    kr_expand_next(expander, &closing);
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

typedef struct {
    kr_expander expander;
    kr_tokens tokens;
    size_t capacity;
} output;

/* Where the next token goes. */
static inline kr_token *next_slot(output *out)
{
    if (out->tokens.count == out->capacity) {
        kr_compiler *compiler = out->expander.preprocessor->compiler;
        out->capacity *= 2;
        kr_token *items = kr_arena_allocate(&compiler->arena, out->capacity, sizeof *items);
        out->tokens.items = memcpy(items, out->tokens.items, out->tokens.count * sizeof *items);
    }
    return &out->tokens.items[out->tokens.count];
}

static inline void keep_slot(output *out)
{
    kr_preprocessor *preprocessor = out->expander.preprocessor;
    size_t count = out->tokens.count++;
    if (preprocessor->transcript) {
        KR_APPEND(preprocessor->compiler, uint32_t, preprocessor->transcript->origins, count,
                  out->expander.origin);
    }
}

/* So that whatever looks ahead from the end finds the end again. */
static kr_tokens pad_end(output *out)
{
    enum {
        MOST_LOOKED_AHEAD = 4
    };
    const kr_token end = out->tokens.items[out->tokens.count - 1];
    for (int i = 0; i < MOST_LOOKED_AHEAD; i++) {
        *next_slot(out) = end;
        out->tokens.count++;
    }
    out->tokens.count -= MOST_LOOKED_AHEAD;
    return out->tokens;
}

static bool ends_in_class_key(kr_tokens tokens)
{
    const kr_token *last = &tokens.items[tokens.count - 1];
    return kr_is_among(last->text, "struct class union") &&
           !(tokens.count > 1 && kr_is_among(last[-1].text, "enum < ,"));
}

static kr_tokens expand_files(kr_preprocessor *preprocessor, const char *predefined)
{
    output out = {.expander = {.preprocessor = preprocessor, .reads_files = true}};
    /* Dense code has a token for every two bytes, and memory that stays untouched costs nothing. */
    out.capacity = open_all(preprocessor, predefined)->known->size_bytes / 2 + 1;
    out.tokens.items =
        kr_arena_allocate(&preprocessor->compiler->arena, out.capacity, sizeof(kr_token));
    for (;;) {
        kr_token *token = next_slot(&out);
        kr_expand_next(&out.expander, token);
        kr_tokens more = {0};
        if (kr_token_is(token, "_Pragma")) {
            more = read_pragma_operator(&out.expander, token);
        } else {
            keep_slot(&out);
            if (kr_is_packing(preprocessor) && !preprocessor->transcript &&
                ends_in_class_key(out.tokens)) {
                more = kr_lex_at(preprocessor, "__attribute__((packed))", token->place);
            }
        }
        if (token->kind == KR_TOKEN_END) {
            return pad_end(&out);
        }
        for (size_t i = 0; i < more.count; i++) {
            *next_slot(&out) = more.items[i];
            keep_slot(&out);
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

static kr_inclusion trace_files(kr_preprocessor *preprocessor, const char *predefined)
{
    kr_open_file *file = open_all(preprocessor, predefined);
    file->inclusion = KR_NEW(preprocessor->compiler, kr_inclusion);
    *file->inclusion =
        (kr_inclusion){.path = preprocessor->source->path, .text = file->known->text};
    kr_token token;
    do {
        kr_read_files(preprocessor, &token);
    } while (token.kind != KR_TOKEN_END);
    return *file->inclusion;
}

kr_inclusion kr_trace_includes(kr_compiler *compiler, const kr_source *source,
                               const char *predefined)
{
    return trace_files(&(kr_preprocessor){.compiler = compiler, .source = source}, predefined);
}

void kr_skim(kr_compiler *compiler, const kr_source *source, const char *predefined,
             kr_skimming *skimming)
{
    kr_preprocessor preprocessor = {.compiler = compiler,
                                    .source = source,
                                    .transcript = &skimming->transcript,
                                    .lexed = &skimming->lexed};
    trace_files(&preprocessor, predefined);
}
