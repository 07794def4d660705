/* One file of kernels, with the -D and -I that are given for it. */
#include <stdlib.h>

#include "base/file.h"
#include "job/parts.h"

const char *kr_macro_name(const char *define, kr_arena *arena)
{
    return kr_arena_copy(arena, define, strcspn(define, "="));
}

static bool is_defined_later(const kr_assignments *options, const kr_assignment *define)
{
    size_t length = strcspn(define->value, "=");
    for (const kr_assignment *later = define + 1; later < options->items + options->count;
         later++) {
        if (kr_is_named(later->name, "-D") && strcspn(later->value, "=") == length &&
            strncmp(later->value, define->value, length) == 0) {
            return true;
        }
    }
    return false;
}

static void pin_overridden(kr_source *source, const char **defines, kr_arena *arena)
{
    for (size_t i = 0; i < source->define_count; i++) {
        const char *define = defines[i];
        kr_arena scratch = {0};
        kr_name_use use;
        kr_error ignored;
        kr_study_name(source, kr_macro_name(define, arena), &scratch, &use, &ignored);
        if (use.definition && !use.obstacle) {
            memmove(defines + source->pinned_count + 1, defines + source->pinned_count,
                    (i - source->pinned_count) * sizeof *defines);
            defines[source->pinned_count++] = define;
        }
        kr_arena_free(&scratch);
    }
}

kr_status kr_note_overrides(kr_job *job, const kr_source *source, kr_error *error)
{
    for (size_t i = 0; i < source->pinned_count; i++) {
        const char *name = kr_macro_name(source->defines[i], job->arena);
        kr_name_use use;
        KR_TRY(kr_study_name(source, name, job->arena, &use, error));
        if (use.obstacle) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s, so it cannot be tuned", use.obstacle);
        }
        if (use.definition) {
            kr_notes_add(&job->notes, "the #define of %s at %s was overridden", name,
                         use.definition);
        }
    }
    return KR_OK;
}

kr_status kr_source_read(const char *path, const kr_assignments *options, kr_arena *arena,
                         kr_source *source, kr_error *error)
{
    kr_file file;
    KR_TRY(kr_file_read(path, KR_MAX_SOURCE_BYTES, &file, error));
    const char **defines = kr_arena_allocate(arena, options->count, sizeof *defines);
    const char **folders = kr_arena_allocate(arena, options->count, sizeof *folders);
    *source = (kr_source){
        .path = path,
        .text = kr_arena_copy(arena, file.data, file.size_bytes),
        .size_bytes = file.size_bytes,
        .defines = defines,
        .include_folders = folders,
        .language = kr_language_of(path, file.data),
    };
    free(file.data);
    for (const kr_assignment *option = options->items; option < options->items + options->count;
         option++) {
        if (kr_is_named(option->name, "-D") && !is_defined_later(options, option)) {
            defines[source->define_count++] = option->value;
        } else if (kr_is_named(option->name, "-I")) {
            folders[source->include_folder_count++] =
                kr_path_beside(option->value, option->file, arena);
        }
    }
    pin_overridden(source, defines, arena);
    return KR_OK;
}

kr_status kr_only_kernel(const kr_source *source, kr_arena *arena, const char **name,
                         kr_error *error)
{
    const char *const *names;
    KR_TRY(kr_list_kernels(source, arena, &names, error));
    if (!names[0]) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s: there is no kernel in it, read as %s%s",
                       source->path, source->language == KR_LANGUAGE_CUDA ? "CUDA" : "OpenCL C",
                       source->language == KR_LANGUAGE_CUDA || kr_has_extension(source->path, ".cl")
                           ? ""
                           : ". Data goes to a workload, as in 'run cg matrix=FILE'");
    }
    if (!names[1]) {
        *name = names[0];
        return KR_OK;
    }
    kr_text list = {0};
    for (size_t i = 0; names[i]; i++) {
        kr_text_format(&list, "%s%s", i > 0 ? ", " : "", names[i]);
    }
    return KR_FAIL(error, KR_BAD_INPUT, "%s has several kernels; name one, as in %s:%s (%s)",
                   source->path, source->path, names[0], kr_text_finish(&list, arena));
}
