/* Finding, loading and opening files. */
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "formats/encoding.h"
#include "lang/cuda/library.h"
#include "lang/preprocess/preprocessor.h"

/* Work on files counts against the limit on tokens. */
enum {
    TOKENS_PER_SEARCH = 100,
    BYTES_PER_TOKEN = 64,
    MAX_MISSING_BYTES = 400
};

extern const char kr_embedded_system_headers_txt[];

/* ---- Loading ---- */

/* In Shift-JIS, Big5 and GBK a character's second byte may be a backslash. At the end of a comment
 * it would swallow the next line. */
static void disarm_second_bytes(kr_file *file)
{
    char *end = file->data + file->size_bytes;
    for (char *at = file->data; at < end;) {
        size_t length = (unsigned char)*at < 0x80 ? 1 : kr_utf8_length(at);
        if (length == 0 && at[1] == '\\' && (at[2] == '\n' || at[2] == '\r')) {
            at[1] = '?';
        }
        at += kr_max(length, 1);
    }
}

/* A source that was dumped from a program may end in its string's NUL. */
static void drop_final_nul(kr_file *file)
{
    size_t length = strlen(file->data);
    size_t end = file->size_bytes;
    while (end > length && file->data[end - 1] == '\0') {
        end--;
    }
    file->size_bytes = end == length ? length : file->size_bytes;
}

/* Releases the file's bytes. */
static kr_known_file *decode(kr_compiler *compiler, const char *path, kr_file file)
{
    drop_final_nul(&file);
    disarm_second_bytes(&file);
    if (kr_decode_text(path, &file, compiler->error) != KR_OK) {
        free(file.data);
        kr_give_up(compiler, KR_BAD_INPUT);
    }
    kr_known_file *known = KR_NEW(compiler, kr_known_file);
    known->text = kr_arena_copy(&compiler->arena, file.data, file.size_bytes);
    known->size_bytes = file.size_bytes;
    known->joined = kr_join_lines(compiler, known->text);
    free(file.data);
    return known;
}

static const char *key_of(kr_compiler *compiler, const char *path)
{
    char real_path[PATH_MAX];
    return realpath(path, real_path) ? kr_arena_format(&compiler->arena, "%s", real_path) : path;
}

static kr_known_file *load(kr_preprocessor *preprocessor, const char *path, kr_place place)
{
    kr_compiler *compiler = preprocessor->compiler;
    const char *key = key_of(compiler, path);
    kr_known_file *known = kr_map_get(&preprocessor->files, key);
    if (!known) {
        kr_file file;
        kr_error error;
        if (kr_file_read(path, KR_MAX_SOURCE_BYTES, &file, &error) != KR_OK) {
            kr_reject(compiler, place, "%s", error.message);
        }
        known = decode(compiler, path, file);
        kr_map_set(compiler, &preprocessor->files, key, known);
    }
    return known;
}

static kr_open_file *open_known(kr_preprocessor *preprocessor, const char *path,
                                kr_known_file *known)
{
    kr_open_file *file = KR_NEW(preprocessor->compiler, kr_open_file);
    *file = (kr_open_file){.includer = preprocessor->file,
                           .known = known,
                           .lexer = kr_lexer_start(preprocessor, path, known->joined),
                           .shown_path = path,
                           .depth = preprocessor->file ? preprocessor->file->depth : 1};
    preprocessor->file = file;
    return file;
}

kr_open_file *kr_open_text(kr_preprocessor *preprocessor, const char *path, const char *text)
{
    kr_known_file *known = KR_NEW(preprocessor->compiler, kr_known_file);
    known->joined = kr_join_lines(preprocessor->compiler, text);
    return open_known(preprocessor, path, known);
}

kr_open_file *kr_open_source(kr_preprocessor *preprocessor)
{
    kr_compiler *compiler = preprocessor->compiler;
    const kr_source *source = preprocessor->source;
    if (source->size_bytes > KR_MAX_SOURCE_BYTES) {
        kr_reject(compiler, (kr_place){source->path, 1, 1}, "the file is larger than %d MiB",
                  KR_MAX_SOURCE_BYTES >> 20);
    }
    kr_file file = {kr_allocate(source->size_bytes + 1, 1), source->size_bytes};
    memcpy(file.data, source->text, source->size_bytes);
    kr_known_file *known = decode(compiler, source->path, file);
    kr_map_set(compiler, &preprocessor->files, key_of(compiler, source->path), known);
    return open_known(preprocessor, source->path, known);
}

/* ---- Finding ---- */

typedef struct {
    const char *name;
    bool is_quoted;
    const char *path; /* NULL when it was not found */
    size_t next_folder;
} header;

static bool is_file(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

static const char *file_in(kr_compiler *compiler, const char *folder, const char *name)
{
    const char *path = kr_arena_format(&compiler->arena, "%s/%s", folder, name);
    return is_file(path) ? path : NULL;
}

/* Whether this is a header of C, C++, POSIX, Windows or the CUDA toolkit, going by its name. */
static bool is_system_header(const char *name)
{
    for (const char *at = kr_embedded_system_headers_txt; *at; at += strspn(at, " \n")) {
        char pattern[64];
        size_t length = strcspn(at, *at == '#' ? "\n" : " \n");
        kr_format(pattern, sizeof pattern, "%.*s", (int)length, at);
        if (*at != '#' && fnmatch(pattern, name, 0) == 0) {
            return true;
        }
        at += length;
    }
    return !strchr(name, '.');
}

/* The toolkit's headers are for NVIDIA's compilers, wherever a copy lies. */
static bool is_of_toolkit(kr_compiler *compiler, const char *folder, const char *name)
{
    bool is_of_cccl =
        kr_starts_with(name, "cub/") || kr_starts_with(name, "thrust/") ||
        ((kr_starts_with(name, "cuda/") || kr_starts_with(name, "nv/")) && !strchr(name, '.'));
    return is_of_cccl || file_in(compiler, folder, "vector_types.h") ||
           file_in(compiler, folder, "stdio.h");
}

static header read_header_name(kr_preprocessor *preprocessor, kr_tokens line, kr_place place)
{
    kr_compiler *compiler = preprocessor->compiler;
    if (line.count > 0 && line.items[0].kind == KR_TOKEN_NAME) {
        kr_descend(compiler, place);
        line = kr_expand_all(preprocessor, line, false);
        kr_ascend(compiler);
    }
    char *text = kr_spell_tokens(compiler, line, false);
    char *end =
        text[0] == '"' || text[0] == '<' ? strchr(text + 1, text[0] == '<' ? '>' : '"') : NULL;
    if (!end || end == text + 1) {
        kr_reject(compiler, place, "#include needs \"FILE\" or <FILE>");
    }
    *end = '\0';
    for (char *backslash = text; (backslash = strchr(backslash, '\\'));) {
        *backslash = '/'; /* as written on Windows */
    }
    return (header){.name = text + 1, .is_quoted = text[0] == '"'};
}

static header find(kr_preprocessor *preprocessor, kr_tokens line, kr_place place, bool is_next)
{
    kr_compiler *compiler = preprocessor->compiler;
    const kr_source *source = preprocessor->source;
    const kr_open_file *file = preprocessor->file;
    header h = read_header_name(preprocessor, line, place);
    kr_spend_tokens(preprocessor, TOKENS_PER_SEARCH, place);
    if (file->is_built_in) {
        return h;
    }
    const char *includer = file->lexer.place.path;
    const char *slash = strrchr(includer, '/');
    int folder_length = slash && h.name[0] != '/' ? (int)(slash - includer) + 1 : 0;
    const char *beside =
        kr_arena_format(&compiler->arena, "%.*s%s", folder_length, includer, h.name);
    if (h.is_quoted && !is_next && is_file(beside)) {
        h.path = beside;
    }
    for (size_t i = is_next ? file->next_folder : 0; !h.path && i < source->include_folder_count;
         i++) {
        const char *folder = source->include_folders[i];
        h.path = file_in(compiler, folder, h.name);
        h.next_folder = i + 1;
        if (h.path && source->language == KR_LANGUAGE_CUDA &&
            is_of_toolkit(compiler, folder, h.name)) {
            h.path = NULL;
        }
    }
    /* Builds often add the source's own folder, and then write <FILE>. */
    if (!h.path && !is_next && !is_system_header(h.name) && is_file(beside)) {
        h.path = beside;
    }
    return h;
}

bool kr_has_include(kr_preprocessor *preprocessor, kr_tokens operand, kr_place place)
{
    header h = find(preprocessor, operand, place, false);
    return h.path ||
           (preprocessor->source->language == KR_LANGUAGE_CUDA && is_system_header(h.name));
}

/* ---- Including ---- */

static void note_missing(kr_preprocessor *preprocessor, const char *name)
{
    kr_arena *arena = &preprocessor->compiler->arena;
    const char *earlier = preprocessor->missing_names;
    if (earlier && strlen(earlier) > MAX_MISSING_BYTES) {
        return;
    }
    preprocessor->missing_names =
        kr_arena_format(arena, "%s%s'%s'", earlier ? earlier : "", earlier ? ", " : "", name);
    preprocessor->compiler->missing_includes = kr_arena_format(
        arena, "the included %s %s %s not found (-I adds a folder)", earlier ? "files" : "file",
        preprocessor->missing_names, earlier ? "were" : "was");
}

/* Most of what a CUDA source includes serves its host code alone. */
static void pass_over(kr_preprocessor *preprocessor, const char *name, kr_place place)
{
    kr_compiler *compiler = preprocessor->compiler;
    kr_record_directive(preprocessor, kr_arena_format(&compiler->arena, "#include <%s>", name),
                        place);
    if (kr_map_get(&preprocessor->passed_over, name)) {
        return;
    }
    kr_map_set(compiler, &preprocessor->passed_over, name, preprocessor);
    const char *text = kr_cuda_header(name);
    if (text) {
        kr_open_text(preprocessor, name, text)->is_built_in = true;
    } else if (!is_system_header(name)) {
        note_missing(preprocessor, name);
    }
}

kr_inclusion *kr_add_inclusion(kr_preprocessor *preprocessor, const kr_token *hash)
{
    const kr_open_file *file = preprocessor->file;
    kr_inclusion *outer = file->inclusion;
    if (!outer) {
        return NULL;
    }
    kr_inclusion inner = {
        .line = hash->place.line - file->line_shift,
        .column = hash->place.column,
        .last_line = file->lexer.ended_line,
        .next_place = {file->shown_path, file->lexer.ended_line + file->line_shift + 1, 1},
    };
    KR_APPEND(preprocessor->compiler, kr_inclusion, outer->inner, outer->inner_count, inner);
    return &outer->inner[outer->inner_count - 1];
}

void kr_include(kr_preprocessor *preprocessor, const kr_token *hash, const kr_token *directive,
                kr_tokens line)
{
    kr_compiler *compiler = preprocessor->compiler;
    kr_place place = directive->place;
    header h = find(preprocessor, line, place, kr_token_is(directive, "include_next"));
    if (!h.path) {
        if (preprocessor->source->language == KR_LANGUAGE_CUDA) {
            pass_over(preprocessor, h.name, place);
        } else if (!preprocessor->file->inclusion) {
            kr_reject(compiler, place, "cannot find the included file '%s' (-I adds a folder)",
                      h.name);
        }
        return;
    }
    if (preprocessor->file->depth == KR_MAX_INCLUDE_DEPTH) {
        kr_reject(compiler, place, "includes are nested more than %d deep", KR_MAX_INCLUDE_DEPTH);
    }
    kr_known_file *known = load(preprocessor, h.path, place);
    kr_inclusion *inclusion = kr_add_inclusion(preprocessor, hash);
    if (known->is_once) {
        return;
    }
    kr_spend_tokens(preprocessor, known->size_bytes / BYTES_PER_TOKEN, place);
    kr_open_file *file = open_known(preprocessor, h.path, known);
    file->depth++;
    file->next_folder = h.next_folder;
    file->inclusion = inclusion;
    if (inclusion) {
        inclusion->path = h.path;
        inclusion->text = known->text;
    }
}
