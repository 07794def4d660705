/* A CUDA source less its host code.
 *
 * The text is the user's own, each token on its line and in its column, with macros unexpanded.
 * Blanked are comments and the declarations that the kernels do not reach. Local includes stand in
 * their places, and #if is already decided: so what NVRTC compiles is what was outlined, and it
 * takes the same branches as the ports do. Only a macro's use that gives both device and host code
 * is replaced, by the part of its expansion that stays. */
#include "base/names.h"
#include "base/words.h"
#include "lang/outline/outliner.h"

enum {
    MOST_BLANK_LINES = 3,
    MOST_BLANK_LINES_IN_MACRO = 1000 /* among a macro's arguments #line is not portable */
};

typedef struct {
    kr_compiler *compiler;
    kr_transcript transcript;
    kr_device_headers headers;
    bool *is_dropped;      /* for each expanded token */
    bool *takes_constexpr; /* likewise */
    kr_place place;        /* where NVRTC takes the next character to be */
} extractor;

static void end_line(extractor *x)
{
    kr_text_append(&x->compiler->output, "\n");
    x->place.line++;
    x->place.column = 1;
}

static void go_to_line(extractor *x, kr_place place, uint32_t most_blank_lines)
{
    kr_compiler *compiler = x->compiler;
    if (!kr_same(place.path, x->place.path) || place.line < x->place.line ||
        place.line - x->place.line > most_blank_lines + 1) {
        kr_text_repeat(&compiler->output, '\n', x->place.column > 1);
        kr_text_format(&compiler->output, "#line %u %s\n", place.line,
                       kr_quote(compiler, place.path));
        x->place = (kr_place){place.path, place.line, 1};
    }
    while (x->place.line < place.line) {
        end_line(x);
    }
}

static void write_text(extractor *x, const char *text, size_t space_count)
{
    kr_text_repeat(&x->compiler->output, ' ', space_count);
    kr_text_append(&x->compiler->output, text);
    x->place.column += (uint32_t)(space_count + strlen(text));
    for (; (text = strchr(text, '\n')); text++) {
        x->place.line++;
    }
    kr_check_output(x->compiler, x->place);
}

static void write_token(extractor *x, const kr_token *token, bool is_in_macro)
{
    go_to_line(x, token->place, is_in_macro ? MOST_BLANK_LINES_IN_MACRO : MOST_BLANK_LINES);
    size_t gap = kr_max(token->place.column, x->place.column) - x->place.column;
    write_text(x, token->text, x->place.column == 1 ? gap : token->follows_space * kr_max(gap, 1));
}

static void write_directive(extractor *x, const kr_token *directive, bool is_in_device_code)
{
    const char *text = directive->text;
    bool is_kept = true;
    if (kr_starts_with(text, "#include")) {
        is_kept = kr_map_get(&x->headers.in_place, text);
    } else if (kr_starts_with(text, "#pragma")) {
        is_kept = kr_starts_with(text, "#pragma pack") || strstr(text, "_macro") ||
                  (is_in_device_code && !kr_starts_with(text, "#pragma once"));
    }
    if (is_kept) {
        if (x->place.column > 1) {
            end_line(x);
        }
        go_to_line(x, directive->place, MOST_BLANK_LINES);
        write_text(x, text, 0);
        end_line(x);
    }
}

/* Writes the expanded tokens from `first` to `end` that stay, less what stands for pragmas. */
static void write_expansion(extractor *x, size_t first, size_t end)
{
    const kr_token *tokens = x->transcript.expanded.items;
    go_to_line(x, x->transcript.written.items[x->transcript.origins[first]].place,
               MOST_BLANK_LINES);
    for (size_t i = first; i < end; i++) {
        if (i + 3 < end && kr_token_is(&tokens[i + 3], "opencl_unroll_hint")) {
            i = (size_t)(kr_skip_brackets(x->compiler, &tokens[i + 1]) - tokens) - 1;
        } else if (!x->is_dropped[i]) {
            bool joins = i > first && !tokens[i].follows_space &&
                         kr_is_among(tokens[i].text, "> *") &&
                         kr_is_among(tokens[i - 1].text, ">> -> .");
            write_text(x, tokens[i].text, !joins);
        }
    }
    write_text(x, "", 1);
}

static void write_source(extractor *x)
{
    const kr_transcript *transcript = &x->transcript;
    size_t written = 0;
    /* Each turn takes the tokens of one origin, and what is written from there to the next. */
    for (size_t first = 0, end = 0; written + 1 < transcript->written.count; first = end) {
        size_t kept_count = 0;
        for (; transcript->origins[end] == written; end++) {
            kept_count += !x->is_dropped[end];
        }
        bool is_whole = kept_count > 0 && kept_count == end - first;
        if (is_whole && x->takes_constexpr[first]) {
            go_to_line(x, transcript->written.items[written].place, MOST_BLANK_LINES);
            write_text(x, "constexpr ", x->place.column > 1);
        }
        if (kept_count > 0 && !is_whole) {
            write_expansion(x, first, end);
        }
        for (size_t origin = written; written < transcript->origins[end]; written++) {
            const kr_token *token = &transcript->written.items[written];
            if (kr_is_directive(token)) {
                write_directive(x, token, is_whole && !x->is_dropped[end]);
            } else if (is_whole) {
                write_token(x, token, written > origin);
            }
        }
    }
    end_line(x);
}

/* Whether this is `using namespace` with one that only the host's headers declare. */
static bool uses_host_space(const extractor *x, const kr_unit *unit, const kr_declaration *d)
{
    const kr_token *first = &unit->tokens.items[d->first];
    if (!kr_token_is(first, "using") || !kr_token_is(first + 1, "namespace")) {
        return false;
    }
    const kr_token *name = first + 2 + kr_token_is(first + 2, "::");
    if (kr_token_is(name, "std")) {
        return kr_token_is(name + 1, "::");
    }
    if (kr_token_is(name, "thrust")) {
        return !x->headers.has_thrust || kr_token_is(name + 1, "::");
    }
    const char *alias = kr_arena_format(&x->compiler->arena, "namespace %s", name->text);
    return !kr_map_get(&unit->space_names, name->text) && !kr_map_get(&unit->mentions, alias) &&
           !kr_is_among(name->text, "cooperative_groups cub cuda nvcuda wmma");
}

/* Whether a type that only the host can hold starts here. Two tokens must follow. */
static bool starts_host_type(const kr_token *token)
{
    static const char host_types[] =
        "string basic_string string_view vector deque list map set "
        "unordered_map unordered_set ostream istream shared_ptr unique_ptr complex";
    return kr_token_is(token, "std") && !kr_token_is(token - 1, "::") &&
           kr_is_among(token[2].text, host_types);
}

/* A class's static members and aliases of such types take no room in it. */
static void drop_host_members(extractor *x, const kr_unit *unit, const kr_declaration *d)
{
    const kr_token *tokens = unit->tokens.items;
    for (size_t first = d->first + 1; d->is_type && first < d->end; first++) {
        if (!kr_is_among(tokens[first].text, "static typedef using") ||
            !kr_is_among(tokens[first - 1].text, "{ } ; :")) {
            continue;
        }
        size_t last = first;
        bool is_of_host = false;
        for (; last + 2 < d->end && !kr_is_among(tokens[last].text, "; ( {"); last++) {
            is_of_host |= starts_host_type(&tokens[last]);
        }
        if (is_of_host && kr_token_is(&tokens[last], ";")) {
            memset(&x->is_dropped[first], true, last + 1 - first);
        }
        first = last;
    }
}

static bool specialises_for_host(const kr_unit *unit, const kr_declaration *d)
{
    const kr_token *token = &unit->tokens.items[d->first];
    const kr_token *end = &unit->tokens.items[d->end];
    while (token + 2 < end &&
           !(kr_is_among(token->text, "struct class") && kr_token_is(token + 2, "<"))) {
        token = kr_token_is(token, "{") ? end : token + 1;
    }
    for (; d->is_template && token + 2 < end && !kr_is_among(token->text, "{ :"); token++) {
        if (starts_host_type(token)) {
            return true;
        }
    }
    return false;
}

/* nvcc lets device code use `const float a = 1 / b;` where b is such a constant too. NVRTC does so
 * only when they are constexpr. */
static bool needs_constexpr(const kr_unit *unit, const kr_declaration *d)
{
    for (size_t i = d->first; d->is_host_constant && !d->is_template && i < d->end; i++) {
        if (i + 2 < d->end && kr_is_among(unit->tokens.items[i].text, "float double") &&
            kr_is_among(unit->tokens.items[i + 2].text, "( {")) {
            return true;
        }
        if (kr_is_among(unit->tokens.items[i].text, "= * & [ ( extern volatile int")) {
            return kr_token_is(&unit->tokens.items[i], "=");
        }
    }
    return false;
}

/* NVRTC lacks C's (T){a, b}, and without the brackets that is C++'s T{a, b}. */
static void drop_literal_brackets(extractor *x, const kr_unit *unit, const kr_declaration *d)
{
    const kr_token *tokens = unit->tokens.items;
    for (size_t i = d->first + 1; i + 3 < d->end; i++) {
        if (tokens[i].text[0] != '(' ||
            !kr_is_among(tokens[i - 1].text, "= ( , { ? : return += -= *= /= + - * /")) {
            continue;
        }
        size_t name = i + 1 + kr_is_among(tokens[i + 1].text, "struct union");
        bool is_heading = i > d->first + 1 && kr_token_is(&tokens[i - 2], "operator");
        if (!is_heading && tokens[name].kind == KR_TOKEN_NAME &&
            kr_token_is(&tokens[name + 1], ")") && kr_token_is(&tokens[name + 2], "{")) {
            x->is_dropped[i] = x->is_dropped[name - 1] = x->is_dropped[name + 1] = true;
        }
    }
}

static void choose_tokens(extractor *x, const kr_unit *unit, const bool *is_reached)
{
    x->is_dropped = unit->is_host_member;
    x->takes_constexpr = kr_arena_allocate(&x->compiler->arena, unit->tokens.count, sizeof(bool));
    for (size_t i = 0; i < unit->declaration_count; i++) {
        const kr_declaration *d = &unit->declarations[i];
        x->takes_constexpr[d->first] = needs_constexpr(unit, d);
        if (!is_reached[i] || uses_host_space(x, unit, d) || specialises_for_host(unit, d)) {
            memset(&x->is_dropped[d->first], true, d->end - d->first);
        } else {
            drop_literal_brackets(x, unit, d);
            drop_host_members(x, unit, d);
        }
    }
}

static void add_kernel(const kr_unit *unit, const char *given, kr_strings *symbols)
{
    kr_compiler *compiler = unit->compiler;
    const char *name = kr_full_kernel_name(unit, given);
    size_t index;
    kr_error unknown;
    if (kr_name_find("kernel", kr_arena_copy(&compiler->arena, name, strcspn(name, " <")),
                     unit->kernels, &index, &unknown) != KR_OK) {
        kr_reject(compiler, (kr_place){unit->source->path, 1, 1}, "%s",
                  unit->kernel_count > 0 ? unknown.message : "there is no kernel");
    }
    kr_strings_add(symbols, name, &compiler->arena);
}

static void add_variables(const kr_unit *unit, const kr_reach *reach, kr_strings *symbols)
{
    kr_compiler *compiler = unit->compiler;
    kr_map listed = {0};
    for (size_t i = 0; i < unit->declaration_count; i++) {
        const kr_declaration *d = &unit->declarations[i];
        bool has_symbols = reach->is_reached[i] && d->is_module_variable && !d->is_template;
        for (size_t k = 0; has_symbols && k < d->variable_count; k++) {
            const char *name = kr_name_in_space(compiler, d->space, d->variables[k]);
            if (!kr_map_get(&listed, name)) {
                kr_map_set(compiler, &listed, name, symbols);
                kr_strings_add(symbols, name, &compiler->arena);
            }
        }
    }
}

void kr_extract_device_code(kr_compiler *compiler, const kr_source *source, const kr_entry *entry,
                            kr_translation *translation)
{
    kr_source *for_device = KR_NEW(compiler, kr_source);
    *for_device = *source;
    if (compiler->target->cuda_architecture) {
        for_device->cuda_architecture = compiler->target->cuda_architecture;
    }
    extractor x = {
        .compiler = compiler,
        .transcript =
            kr_transcribe(compiler, for_device, kr_predefined_macros(compiler, for_device)),
        .place = {"", 1, 1},
    };
    const kr_unit *unit = kr_unit_of(compiler, for_device, x.transcript.expanded);

    kr_strings symbols = {0};
    const char *const alone[] = {entry->name, NULL};
    for (const char *const *name = entry->companions ? entry->companions : alone; *name; name++) {
        add_kernel(unit, *name, &symbols);
    }
    kr_strings_add(&symbols, NULL, &compiler->arena);
    kr_reach reach = kr_reach_from(unit, symbols.items);
    symbols.count--;
    add_variables(unit, &reach, &symbols);
    kr_strings_add(&symbols, NULL, &compiler->arena);

    x.headers = kr_choose_device_headers(unit, &reach, x.transcript.written);
    choose_tokens(&x, unit, reach.is_reached);
    kr_text_free(&compiler->output);
    if (compiler->missing_includes) {
        kr_text_append(&compiler->output, KR_MISSING_INCLUDES_MARK);
        kr_text_append_printable(&compiler->output, compiler->missing_includes);
        kr_text_append(&compiler->output, "\n");
    }
    kr_text_append(&compiler->output, x.headers.first);
    write_source(&x);
    translation->text = kr_text_string(&compiler->output);
    translation->symbols = symbols.items;
}
