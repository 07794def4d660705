/* From what a user calls a kernel to its name in the source. */
#include "lang/outline/outliner.h"

/* NULL unless exactly one kernel answers to it. */
static const char *find_kernel(const kr_unit *unit, const char *bare)
{
    const char *found = NULL;
    size_t found_count = 0;
    for (const char *const *kernel = unit->kernels; *kernel; kernel++) {
        const char *colon = strrchr(*kernel, ':');
        if (kr_same(*kernel, bare)) {
            return *kernel;
        }
        if (colon && kr_same(colon + 1, bare)) {
            found = *kernel;
            found_count++;
        }
    }
    return found_count == 1 ? found : NULL;
}

static bool is_template(const kr_unit *unit, const char *kernel)
{
    const char *colon = strrchr(kernel, ':');
    const char *name = colon ? colon + 1 : kernel;
    bool all_are = unit->language == KR_LANGUAGE_CUDA;
    for (const kr_mention *m = kr_map_get(&unit->mentions, name); m; m = m->earlier) {
        const kr_declaration *d = &unit->declarations[m->declaration];
        all_are &= d->is_template || !d->is_kernel ||
                   !kr_same(kr_name_in_space(unit->compiler, d->space, name), kernel);
    }
    return all_are;
}

static kr_tokens tokens_of(const kr_unit *unit, const char *text, const char *macros)
{
    kr_source words = {.path = KR_KERNEL_NAME_PATH,
                       .text = text,
                       .size_bytes = strlen(text),
                       .language = KR_LANGUAGE_CUDA};
    kr_tokens tokens = kr_preprocess(unit->compiler, &words, macros);
    tokens.count -= tokens.count > 0 && tokens.items[tokens.count - 1].kind == KR_TOKEN_END;
    return tokens;
}

/* The directives that give the macros as they are at the source's end. */
static const char *list_macros(const kr_unit *unit)
{
    kr_compiler *compiler = unit->compiler;
    kr_tokens written =
        kr_transcribe(compiler, unit->source, kr_predefined_macros(compiler, unit->source)).written;
    kr_text macros = {0};
    for (const kr_token *token = written.items; token < written.items + written.count; token++) {
        if (kr_starts_with(token->text, "#define") || kr_starts_with(token->text, "#undef")) {
            kr_text_format(&macros, "%s\n", token->text);
        }
    }
    return kr_text_finish(&macros, &compiler->arena);
}

/* The source is read again only for a word that may be a macro. */
static const char *expand_arguments(const kr_unit *unit, const char *arguments)
{
    kr_tokens given = tokens_of(unit, arguments, "");
    bool may_have_macro = false;
    for (const kr_token *token = given.items; token < given.items + given.count; token++) {
        may_have_macro |=
            token->kind == KR_TOKEN_NAME && !kr_map_get(&unit->mentions, token->text) &&
            !kr_is_among(token->text, "bool char short int long float double unsigned true false");
    }
    return may_have_macro ? kr_spell_tokens(unit->compiler,
                                            tokens_of(unit, arguments, list_macros(unit)), false)
                          : arguments;
}

const char *kr_full_kernel_name(const kr_unit *unit, const char *name)
{
    kr_arena *arena = &unit->compiler->arena;
    const char *arguments = name + strcspn(name, " <");
    const char *kernel = find_kernel(unit, kr_arena_copy(arena, name, (size_t)(arguments - name)));
    if (!kernel) {
        return name;
    }
    if (is_template(unit, kernel)) {
        arguments = arguments[0] ? expand_arguments(unit, arguments) : "<>";
    }
    return kr_arena_format(arena, "%s%s", kernel, arguments);
}
