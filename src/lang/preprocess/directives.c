/* Reading files and obeying their directives. */
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "lang/cuda/library.h"
#include "lang/preprocess/preprocessor.h"

typedef struct {
    kr_tokens tokens;
    bool is_once;
} known_file;

typedef struct conditional {
    struct conditional *outer;
    kr_place place;
    bool is_taken; /* the branch being read */
    bool is_settled;
    bool has_else;
} conditional;

struct kr_open_file {
    struct kr_open_file *includer;
    known_file *known;
    const kr_token *next;
    const char *path;
    conditional *conditional;
    unsigned depth;
    const char *shown_path; /* #line sets these two */
    uint32_t line_shift;
};

static void open_file(kr_preprocessor *preprocessor, known_file *known, const char *path,
                      unsigned depth)
{
    struct kr_open_file *file = KR_NEW(preprocessor->compiler, struct kr_open_file);
    *file = (struct kr_open_file){.includer = preprocessor->file,
                                  .known = known,
                                  .next = known->tokens.items,
                                  .path = path,
                                  .shown_path = path,
                                  .depth = depth};
    preprocessor->file = file;
}

static void open_tokens(kr_preprocessor *preprocessor, kr_tokens tokens, const char *path)
{
    known_file *known = KR_NEW(preprocessor->compiler, known_file);
    known->tokens = tokens;
    open_file(preprocessor, known, path, preprocessor->file ? preprocessor->file->depth : 1);
}

static kr_token take(kr_preprocessor *preprocessor)
{
    struct kr_open_file *file = preprocessor->file;
    kr_token token = *file->next;
    file->next += token.kind != KR_TOKEN_END;
    token.place.line += file->line_shift;
    token.place.path = file->shown_path;
    kr_spend_tokens(preprocessor, 1, token.place);
    return token;
}

static bool is_file(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

static const char *find_include(kr_preprocessor *preprocessor, const char *name)
{
    kr_arena *arena = &preprocessor->compiler->arena;
    const char *includer = preprocessor->file->path;
    const char *slash = strrchr(includer, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash - includer) + 1 : 0;
    const char *path = kr_arena_format(arena, "%.*s%s", folder_length, includer, name);
    for (size_t i = 0; !is_file(path); i++) {
        if (i == preprocessor->source->include_folder_count) {
            return NULL;
        }
        path = kr_arena_format(arena, "%s/%s", preprocessor->source->include_folders[i], name);
    }
    return path;
}

static known_file *load_file(kr_preprocessor *preprocessor, const char *path, kr_place place)
{
    kr_compiler *compiler = preprocessor->compiler;
    char real_path[PATH_MAX];
    const char *key = realpath(path, real_path) ? real_path : path;
    known_file *known = kr_map_get(&preprocessor->files, key);
    if (known) {
        return known;
    }
    kr_file file;
    kr_error error;
    if (kr_file_read(path, KR_MAX_SOURCE_BYTES, &file, &error) != KR_OK) {
        kr_reject(compiler, place, "%s", error.message);
    }
    const char *text = kr_arena_copy(&compiler->arena, file.data, file.size_bytes);
    free(file.data);
    known = KR_NEW(compiler, known_file);
    known->tokens = kr_lex(preprocessor, path, text, file.size_bytes);
    kr_map_set(compiler, &preprocessor->files, kr_arena_copy(&compiler->arena, key, strlen(key)),
               known);
    return known;
}

static void include(kr_preprocessor *preprocessor, kr_tokens line, kr_place place)
{
    enum {
        COST_TOKENS = 100 /* looking a file up takes about as long as reading this many */
    };
    kr_compiler *compiler = preprocessor->compiler;
    if (line.count > 0 && line.items[0].kind == KR_TOKEN_NAME) {
        line = kr_expand_all(preprocessor, line, false);
    }
    char *name = kr_spell_tokens(compiler, line, false);
    char *end = name[0] == '"' || name[0] == '<' ? strpbrk(name + 1, "\">") : NULL;
    if (!end) {
        kr_reject(compiler, place, "#include needs \"FILE\" or <FILE>");
    }
    *end = '\0';
    kr_spend_tokens(preprocessor, COST_TOKENS, place);
    const char *path = find_include(preprocessor, name + 1);
    if (!path && preprocessor->source->language == KR_LANGUAGE_CUDA) {
        const char *text = NULL;
        if (text && !kr_map_get(&preprocessor->files, name)) {
            kr_map_set(compiler, &preprocessor->files, name, name);
            open_tokens(preprocessor, kr_lex(preprocessor, name + 1, text, strlen(text)), name + 1);
        }
        return;
    }
    if (!path) {
        kr_reject(compiler, place, "cannot find the included file '%s' (-I adds a folder)",
                  name + 1);
    }
    if (preprocessor->file->depth == KR_MAX_INCLUDE_DEPTH) {
        kr_reject(compiler, place, "includes are nested more than %d deep", KR_MAX_INCLUDE_DEPTH);
    }
    known_file *known = load_file(preprocessor, path, place);
    if (!known->is_once) {
        open_file(preprocessor, known, path, preprocessor->file->depth + 1);
    }
}

static void add_text(kr_preprocessor *preprocessor, kr_tokens *tokens, const char *text,
                     kr_place place)
{
    kr_compiler *compiler = preprocessor->compiler;
    kr_tokens lexed = kr_lex(preprocessor, place.path, text, strlen(text));
    for (size_t i = 0; i + 1 < lexed.count; i++) {
        lexed.items[i].place = place;
        kr_tokens_add(compiler, tokens, lexed.items[i]);
    }
}

/* Gives the tokens that stand for a pragma: none, but for an unroll hint. */
static kr_tokens obey_pragma(kr_preprocessor *preprocessor, kr_tokens line, kr_place place)
{
    kr_compiler *compiler = preprocessor->compiler;
    const char *name = line.count > 0 ? line.items[0].text : "";
    kr_tokens result = {0};
    if (kr_same(name, "once")) {
        preprocessor->file->known->is_once = true;
    } else if (kr_same(name, "pack")) {
        kr_refuse(compiler, place, "#pragma pack");
    } else if (kr_same(kr_spell_tokens(compiler, line, false), "OPENCL FP_CONTRACT OFF")) {
        kr_note(compiler, "FP_CONTRACT OFF is dropped: multiplies and adds may be fused");
    } else if (kr_is_among(name, "unroll nounroll")) {
        add_text(preprocessor, &result, "__attribute__((opencl_unroll_hint(", place);
        for (size_t i = 1; i < line.count && !kr_token_is(&line.items[i], ";"); i++) {
            kr_tokens_add(compiler, &result, line.items[i]);
        }
        add_text(preprocessor, &result, kr_same(name, "unroll") ? ")))" : "1)))", place);
    }
    return result;
}

static void set_line(kr_preprocessor *preprocessor, kr_tokens line, kr_place place)
{
    struct kr_open_file *file = preprocessor->file;
    kr_integer_literal number;
    line = kr_expand_all(preprocessor, line, false);
    if (line.count == 0 || !kr_read_integer(&line.items[0], &number)) {
        kr_reject(preprocessor->compiler, place, "#line needs a number");
    }
    file->line_shift += (uint32_t)number.value - place.line - 1;
    if (line.count > 1 && line.items[1].kind == KR_TOKEN_STRING) {
        const char *quoted = line.items[1].text;
        file->shown_path =
            kr_arena_copy(&preprocessor->compiler->arena, quoted + 1, strlen(quoted) - 2);
    }
}

static const char *macro_name(kr_compiler *compiler, const kr_token *directive, kr_tokens line)
{
    if (line.count == 0 || line.items[0].kind != KR_TOKEN_NAME) {
        kr_reject(compiler, directive->place, "#%s needs a macro's name", directive->text);
    }
    return line.items[0].text;
}

static bool is_skipping(const struct kr_open_file *file)
{
    return file->conditional && !file->conditional->is_taken;
}

static bool branch_holds(kr_preprocessor *preprocessor, const kr_token *directive, kr_tokens line)
{
    if (kr_is_among(directive->text, "ifdef ifndef")) {
        const char *name = macro_name(preprocessor->compiler, directive, line);
        return kr_is_macro(preprocessor, name) == kr_token_is(directive, "ifdef");
    }
    return kr_token_is(directive, "else") ||
           kr_evaluate_condition(preprocessor, line, directive->place);
}

static void obey_conditional(kr_preprocessor *preprocessor, const kr_token *directive,
                             kr_tokens line)
{
    kr_compiler *compiler = preprocessor->compiler;
    struct kr_open_file *file = preprocessor->file;
    if (kr_starts_with(directive->text, "if")) {
        conditional *opened = KR_NEW(compiler, conditional);
        *opened = (conditional){
            .outer = file->conditional, .place = directive->place, .is_settled = is_skipping(file)};
        file->conditional = opened;
    }
    conditional *open = file->conditional;
    if (!open) {
        kr_reject(compiler, directive->place, "#%s without #if", directive->text);
    }
    if (kr_token_is(directive, "endif")) {
        file->conditional = open->outer;
        return;
    }
    if (open->has_else) {
        kr_reject(compiler, directive->place, "#%s after #else", directive->text);
    }
    open->has_else = kr_token_is(directive, "else");
    open->is_taken = !open->is_settled && branch_holds(preprocessor, directive, line);
    open->is_settled |= open->is_taken;
}

/* Has the tokens read next, in the place of the directive that starts with `hash`. */
static void insert(kr_preprocessor *preprocessor, kr_tokens tokens, const kr_token *hash)
{
    kr_place place = hash->place;
    if (tokens.count > 0) {
        tokens.items[0].follows_blank_line = hash->follows_blank_line;
        kr_tokens_add(preprocessor->compiler, &tokens, (kr_token){.text = "", .place = place});
        open_tokens(preprocessor, tokens, place.path);
    }
}

static void obey_directive(kr_preprocessor *preprocessor, const kr_token *hash)
{
    kr_compiler *compiler = preprocessor->compiler;
    kr_tokens whole = {0};
    while (!preprocessor->file->next->starts_line) {
        kr_tokens_add(compiler, &whole, take(preprocessor));
    }
    if (whole.count == 0) {
        return;
    }
    const kr_token *directive = &whole.items[0];
    kr_place place = directive->place;
    kr_tokens line = {whole.items + 1, whole.count - 1};
    if (kr_is_among(directive->text, "if ifdef ifndef elif else endif")) {
        obey_conditional(preprocessor, directive, line);
    } else if (is_skipping(preprocessor->file) || kr_token_is(directive, "warning")) {
        return;
    } else if (kr_token_is(directive, "define")) {
        kr_define_macro(preprocessor, line, place);
    } else if (kr_token_is(directive, "undef")) {
        kr_map_set(compiler, &preprocessor->macros, macro_name(compiler, directive, line), NULL);
    } else if (kr_token_is(directive, "include")) {
        include(preprocessor, line, place);
    } else if (kr_token_is(directive, "pragma")) {
        insert(preprocessor, obey_pragma(preprocessor, line, place), hash);
    } else if (kr_token_is(directive, "line") || directive->kind == KR_TOKEN_NUMBER) {
        set_line(preprocessor, directive->kind == KR_TOKEN_NUMBER ? whole : line, place);
    } else if (kr_token_is(directive, "error")) {
        kr_reject(compiler, place, "#error %s", kr_spell_tokens(compiler, line, false));
    } else {
        kr_reject(compiler, place, "unknown directive #%s", directive->text);
    }
}

kr_token kr_read_files(kr_preprocessor *preprocessor)
{
    for (;;) {
        struct kr_open_file *file = preprocessor->file;
        kr_token token = take(preprocessor);
        if (token.kind == KR_TOKEN_END && file->conditional) {
            kr_reject(preprocessor->compiler, file->conditional->place, "this #if has no #endif");
        }
        if (token.kind == KR_TOKEN_END && file->includer) {
            preprocessor->file = file->includer;
        } else if (token.starts_line && kr_token_is(&token, "#")) {
            obey_directive(preprocessor, &token);
        } else if (!is_skipping(file)) {
            return token;
        }
    }
}

/* Reads the ("...") of _Pragma. */
static kr_tokens read_pragma_operator(kr_expander *expander, kr_place place)
{
    kr_compiler *compiler = expander->preprocessor->compiler;
    kr_token opening = kr_expand_next(expander);
    kr_token string = kr_expand_next(expander);
    kr_token closing = kr_expand_next(expander);
    if (!kr_token_is(&opening, "(") || string.kind != KR_TOKEN_STRING ||
        !kr_token_is(&closing, ")")) {
        kr_reject(compiler, place, "_Pragma needs a string in brackets");
    }
    kr_tokens line = {0};
    add_text(expander->preprocessor, &line,
             kr_arena_copy(&compiler->arena, string.text + 1, strlen(string.text) - 2), place);
    return kr_expand_all(expander->preprocessor, obey_pragma(expander->preprocessor, line, place),
                         false);
}

static void open_text(kr_preprocessor *preprocessor, const char *path, const char *text)
{
    open_tokens(preprocessor, kr_lex(preprocessor, path, text, strlen(text)), path);
}

static void open_define(kr_preprocessor *preprocessor, const char *define)
{
    kr_arena *arena = &preprocessor->compiler->arena;
    int name_length = (int)strcspn(define, "=");
    const char *value = define[name_length] ? define + name_length + 1 : "1";
    open_text(preprocessor, "<command line>",
              kr_arena_format(arena, "#define %.*s %.*s", name_length, define,
                              (int)strcspn(value, "\r\n"), value));
}

kr_tokens kr_preprocess(kr_compiler *compiler, const kr_source *source, const char *predefined)
{
    /* What is opened last is read first. */
    kr_preprocessor preprocessor = {.compiler = compiler, .source = source};
    open_tokens(&preprocessor,
                kr_lex(&preprocessor, source->path, source->text, source->size_bytes),
                source->path);
    for (size_t i = source->define_count; i > 0; i--) {
        open_define(&preprocessor, source->defines[i - 1]);
    }
    open_text(&preprocessor, "<predefined>", predefined);

    kr_expander expander = {.preprocessor = &preprocessor, .reads_files = true};
    kr_tokens result = {0};
    for (;;) {
        kr_token token = kr_expand_next(&expander);
        kr_tokens next = {&token, 1};
        if (kr_token_is(&token, "_Pragma")) {
            next = read_pragma_operator(&expander, token.place);
        }
        for (size_t i = 0; i < next.count; i++) {
            kr_tokens_add(compiler, &result, next.items[i]);
        }
        if (token.kind == KR_TOKEN_END) {
            return result;
        }
    }
}
