#include "job/guesses.h"

#include "base/words.h"
#include "job/parts.h"

enum {
    MOST_QUOTED_BYTES = 160
};

static bool takes_number(const kr_signature *signature, const char *name)
{
    for (size_t i = 0; i < signature->input_count; i++) {
        const kr_input *input = &signature->inputs[i];
        if (input->kind == KR_TAKES_SCALAR && kr_is_plain(&input->element) &&
            input->element.fields[0].type.kind != KR_NUMBER_REAL &&
            kr_is_named(input->name, name)) {
            return true;
        }
    }
    return false;
}

static bool has_second_axis(const kr_source *source)
{
    return strstr(source->text, "Idx.y") || strstr(source->text, "_id(1)");
}

kr_likely_sizes kr_guess_sizes(const kr_source *source, const kr_signature *signature,
                               kr_arena *arena)
{
    static const char *const lengths[] = {"n", "N", "size", "count", "length", "len"};
    static const char *const sides[][2] = {
        {"nx", "ny"}, {"width", "height"}, {"w", "h"}, {"cols", "rows"}, {"columns", "rows"}};
    for (size_t i = 0; i < KR_COUNT(lengths); i++) {
        if (takes_number(signature, lengths[i])) {
            return (kr_likely_sizes){lengths[i], lengths[i], "256"};
        }
    }
    for (size_t i = 0; i < KR_COUNT(sides); i++) {
        const char *across = sides[i][0];
        const char *down = sides[i][1];
        if (takes_number(signature, across) && takes_number(signature, down)) {
            const char *area = kr_arena_format(arena, "%s*%s", across, down);
            const char *plane = kr_arena_format(arena, "%s,%s", across, down);
            return has_second_axis(source) ? (kr_likely_sizes){area, plane, "16,16"}
                                           : (kr_likely_sizes){area, area, "256"};
        }
    }
    return (kr_likely_sizes){"1024", "1024", "256"};
}

const char *kr_guess_value(const kr_input *input, const char *length, kr_arena *arena)
{
    if (input->kind == KR_TAKES_LOCAL) {
        return "local[256]";
    }
    if (input->image.type && !strchr(input->image.type, '1') &&
        !strchr(input->image.function, '1')) {
        return "rand[512][512]";
    }
    if (input->kind == KR_TAKES_BUFFER) {
        return kr_arena_format(arena, "%s[%s]", input->may_read ? "rand" : "zero", length);
    }
    if (!kr_is_plain(&input->element)) {
        return "zero";
    }
    kr_number_type type = input->element.fields[0].type;
    return type.kind == KR_NUMBER_REAL ? "1.0" : type.size_bytes > 1 ? "1024" : "1";
}

/* The kernel's name stands whole at `at`, and then perhaps a template's arguments, and <<<. */
static bool is_launch_at(const char *text, const char *at, size_t name_length)
{
    const char *rest = at + name_length;
    rest += strspn(rest, " ");
    bool starts = at == text || !kr_is_in_name(at[-1]);
    if (!starts || *rest != '<') {
        return false;
    }
    for (size_t i = 0; i < MOST_QUOTED_BYTES && rest[i] && !strchr("(;\n", rest[i]); i++) {
        if (strncmp(rest + i, "<<<", 3) == 0) {
            return true;
        }
    }
    return false;
}

const char *kr_find_host_launch(const kr_source *source, const char *kernel, kr_arena *arena)
{
    const char *name = kr_arena_copy(arena, kernel, strcspn(kernel, " <"));
    const char *at = *name ? strstr(source->text, name) : NULL;
    while (at && !is_launch_at(source->text, at, strlen(name))) {
        at = strstr(at + 1, name);
    }
    if (!at) {
        return NULL;
    }
    size_t line = 1 + kr_count_newlines(source->text, at);
    int length = (int)kr_min(strcspn(at, ";\r\n"), MOST_QUOTED_BYTES);
    return kr_arena_format(arena, "%s:%zu: %.*s", source->path, line, length, at);
}
