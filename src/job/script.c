#include "job/script.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/words.h"

void kr_assignments_add(kr_assignments *list, kr_assignment item, kr_arena *arena)
{
    list->items = kr_arena_grow(arena, list->items, list->count, sizeof item);
    list->items[list->count++] = item;
}

const kr_assignment *kr_assignment_find(const kr_assignments *list, const char *name)
{
    for (size_t i = list->count; i-- > 0;) {
        if (strcmp(list->items[i].name, name) == 0) {
            return &list->items[i];
        }
    }
    return NULL;
}

kr_status kr_blame(const kr_assignment *assignment, kr_error *error)
{
    if (assignment->name) {
        kr_error_add_context(error, "%.100s%s%.200s", assignment->name,
                             assignment->name[0] == '-' ? " " : "=", assignment->value);
    }
    if (assignment->file) {
        kr_error_add_context(error, "%s:%u", assignment->file, assignment->line);
    }
    return KR_BAD_INPUT;
}

const char *kr_path_beside(const char *path, const char *beside, kr_arena *arena)
{
    const char *slash = beside && path[0] != '/' ? strrchr(beside, '/') : NULL;
    return slash ? kr_arena_format(arena, "%.*s%s", (int)(slash + 1 - beside), beside, path) : path;
}

const char **kr_split_outside_brackets(const char *text, const char *separators, kr_arena *arena,
                                       size_t *count)
{
    const char **parts = NULL;
    const char *start = text;
    long depth = 0;
    *count = 0;
    for (const char *at = text;; at++) {
        if (*at == '\0' || (depth <= 0 && strchr(separators, *at))) {
            parts = kr_arena_grow(arena, parts, *count, sizeof *parts);
            parts[(*count)++] = kr_trimmed(start, (size_t)(at - start), arena);
            start = at + 1;
        }
        if (*at == '\0') {
            break;
        }
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        at = strchr("'\"", *at) && strchr(at + 1, *at) ? strchr(at + 1, *at) : at;
    }
    parts = kr_arena_grow(arena, parts, *count, sizeof *parts);
    parts[*count] = NULL;
    return parts;
}

static bool exists(const char *start, const char *end, const char *beside)
{
    kr_arena scratch = {0};
    bool does =
        access(kr_path_beside(kr_trimmed(start, (size_t)(end - start), &scratch), beside, &scratch),
               F_OK) == 0;
    kr_arena_free(&scratch);
    return does;
}

/* A path may hold colons too, so it ends at the first one that leaves a file. */
void kr_split_file_word(const char *word, const char *beside, kr_arena *arena, const char **path,
                        const char **kernel)
{
    *path = kr_path_beside(word, beside, arena);
    *kernel = NULL;
    const char *end = access(*path, F_OK) == 0 ? NULL : strchr(word, ':');
    for (const char *colon = end; colon && colon - word < PATH_MAX;
         colon = strchr(colon + 1, ':')) {
        if (exists(word, colon, beside)) {
            end = colon;
            break;
        }
    }
    if (end) {
        *path = kr_path_beside(kr_trimmed(word, (size_t)(end - word), arena), beside, arena);
        *kernel = end[1] ? end + 1 : NULL;
    }
}

kr_assignment kr_split_option(const char *word, kr_arena *arena)
{
    bool is_short = word[1] == 'D' || word[1] == 'I';
    size_t length = is_short ? 2 : strcspn(word, "=");
    return (kr_assignment){.name = kr_arena_copy(arena, word, length),
                           .value = word[length] ? word + length + !is_short : NULL};
}

static bool is_name(const char *name)
{
    for (const char *at = name; *at; at++) {
        if (!isalnum((unsigned char)*at) && !strchr("_.:[]", *at)) {
            return false;
        }
    }
    return isalpha((unsigned char)name[0]) || name[0] == '_';
}

static kr_status assign(const kr_assignment *made, kr_assignments *list, kr_arena *arena,
                        kr_error *error)
{
    if (!is_name(made->name) || strlen(made->name) >= KR_NAME_BYTES) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%.80s' is not a name", made->name);
    }
    if (!made->value[0]) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' has no value", made->name);
    }
    const kr_assignment *earlier = kr_assignment_find(list, made->name);
    if (earlier && earlier->file == made->file) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' is given twice", made->name);
    }
    if (earlier) {
        list->items[earlier - list->items] = *made;
    } else if (list->count == KR_MAX_ASSIGNMENTS) {
        return KR_FAIL(error, KR_BAD_INPUT, "a job takes at most %d names", KR_MAX_ASSIGNMENTS);
    } else {
        kr_assignments_add(list, *made, arena);
    }
    return KR_OK;
}

static const char *hint_for_word(const kr_assignment *word)
{
    if (strstr(word->value, "<<<")) {
        return word->file ? "; KERNEL<<<G, L>>> is written 'launch KERNEL --groups G --local L'"
                          : "; <<<G, L>>> is written --groups G --local L";
    }
    return !word->file && is_name(word->value) ? "; a kernel is named as in FILE:KERNEL" : "";
}

kr_status kr_assign_word(const kr_assignment *word, kr_assignments *list, kr_arena *arena,
                         kr_error *error)
{
    const char *equals = strchr(word->value, '=');
    if (!equals) {
        kr_error_set(error, "'%.80s' is not NAME=VALUE, such as n=1024%s", word->value,
                     hint_for_word(word));
        return kr_blame(word, error);
    }
    size_t count;
    const char **names = kr_split_outside_brackets(
        kr_trimmed(word->value, (size_t)(equals - word->value), arena), ",", arena, &count);
    kr_assignment made = *word;
    made.value = kr_trimmed(equals + 1, strlen(equals + 1), arena);
    for (size_t i = 0; i < count; i++) {
        made.name = names[i];
        if (assign(&made, list, arena, error) != KR_OK) {
            return kr_blame(word, error);
        }
    }
    return KR_OK;
}

/* With no steps of its own, a job launches each file's kernel in turn. */
static void launch_files(kr_script *script)
{
    for (size_t i = 0; i < script->files.count; i++) {
        const kr_assignment *file = &script->files.items[i];
        script->instructions[script->instruction_count++] = (kr_instruction){
            .verb = KR_DO_LAUNCH,
            .line = {.file = file->file, .line = file->line},
            .file = file->name,
            .kernel = file->value,
        };
    }
}

kr_status kr_script_read(const char *const *words, size_t count, const kr_assignments *options,
                         kr_script *script, kr_error *error)
{
    script->name = words[0];
    if (kr_has_extension(words[0], ".job")) {
        script->job_file = words[0];
        KR_TRY(kr_read_job_file(words[0], script, error));
    } else {
        kr_assignment file = {0};
        kr_split_file_word(words[0], NULL, &script->arena, &file.name, &file.value);
        kr_assignments_add(&script->files, file, &script->arena);
    }
    if (script->instruction_count == 0) {
        launch_files(script);
    }
    for (size_t i = 1; i < count; i++) {
        KR_TRY(kr_assign_word(&(kr_assignment){.value = words[i]}, &script->given, &script->arena,
                              error));
    }
    for (size_t i = 0; i < options->count; i++) {
        kr_assignments_add(&script->options, options->items[i], &script->arena);
    }
    return KR_OK;
}
