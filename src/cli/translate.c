/* kernelrace translate FILE[:KERNEL], or WORKLOAD[:KERNEL] [NAME=VALUE]... */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/console.h"
#include "workloads/problem.h"

/* A workload's kernel is shown as it would be planned for a large GPU. */
static const kr_envelope usual_gpu = {.buffer_bytes = 2 * KR_GIB,
                                      .memory_bytes = 8 * KR_GIB,
                                      .local_bytes = 48 * KR_KIB,
                                      .group_items = 1024};

static kr_status choose_only_kernel(const kr_source *source, kr_arena *arena, const char **name,
                                    kr_error *error)
{
    const char *const *names;
    KR_TRY(kr_list_kernels(source, arena, &names, error));
    if (!names[0]) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s: there is no kernel in it", source->path);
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

static kr_status print_port(kr_invocation *call, kr_source *source, const kr_entry *entry,
                            kr_error *error)
{
    const kr_target target = {
        .language = call->language,
        .has_double = true,
        .has_int64 = true,
        .has_warps = true,
        .has_int64_atomics = true,
        .has_unroll_attribute = call->language == KR_LANGUAGE_VULKAN,
    };
    source->defines = call->defines.items;
    source->define_count = call->defines.count;
    source->include_folders = call->include_folders.items;
    source->include_folder_count = call->include_folders.count;
    kr_entry chosen = *entry;
    if (!chosen.name) {
        KR_TRY(choose_only_kernel(source, &call->arena, &chosen.name, error));
    }
    kr_translation translation;
    KR_TRY(kr_translate(source, &chosen, &target, &call->arena, &translation, error));
    for (size_t i = 0; i < translation.note_count; i++) {
        kr_complain(kr_arena_format(&call->arena, "note: %s", translation.notes[i]));
    }
    kr_text text = {0};
    kr_text_append(&text, translation.text);
    return kr_print(&text, error);
}

static kr_status translate_file(kr_invocation *call, const char *path, kr_entry *entry,
                                kr_error *error)
{
    if (call->words.count > 1) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' is not expected after a file",
                       call->words.items[1]);
    }
    kr_file file;
    KR_TRY(kr_file_read(path, KR_MAX_SOURCE_BYTES, &file, error));
    memcpy(entry->local_size, call->local_size, sizeof entry->local_size);
    kr_source source = {.path = path,
                        .text = file.data,
                        .size_bytes = file.size_bytes,
                        .language = kr_language_of(path, file.data)};
    kr_status status = print_port(call, &source, entry, error);
    free(file.data);
    return status;
}

static kr_status translate_workload(kr_invocation *call, const kr_workload *workload,
                                    kr_problems *problems, kr_entry *entry, kr_error *error)
{
    KR_TRY(kr_problems_parse(workload, call->words.items + 1, call->words.count - 1, call->seed,
                             problems, error));
    if (problems->count > 1 || call->local_size[0] > 0 || call->defines.count > 0) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "a workload takes one value for each parameter, and no -D or --local");
    }
    kr_plan *plan = kr_arena_allocate(&call->arena, 1, sizeof *plan);
    KR_TRY(workload->plan(problems->items, &usual_gpu, plan, error));
    for (size_t i = 0; i < plan->define_count; i++) {
        kr_words_add(&call->defines, plan->defines[i], &call->arena);
    }
    entry->name = entry->name ? entry->name : plan->kernels[0].name;
    for (size_t i = 0; i < plan->kernel_count; i++) {
        if (strcmp(plan->kernels[i].name, entry->name) == 0) {
            memcpy(entry->local_size, plan->kernels[i].local_size, sizeof entry->local_size);
        }
    }
    kr_source source = {.path = workload->source_name,
                        .text = workload->source,
                        .size_bytes = strlen(workload->source)};
    return print_port(call, &source, entry, error);
}

kr_status kr_command_translate(kr_invocation *call, kr_exit *code, kr_error *error)
{
    if (call->words.count == 0 || !call->language_chosen) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "translate needs FILE[:KERNEL] and --to cuda, opencl, glsl or vulkan");
    }
    const char *path = call->words.items[0];
    const char *colon = strrchr(path, ':');
    kr_entry entry = {0};
    if (colon && access(path, F_OK) != 0) {
        entry.name = colon + 1;
        path = kr_arena_copy(&call->arena, path, (size_t)(colon - path));
    }
    *code = KR_EXIT_OK;
    if (strpbrk(path, "./")) {
        return translate_file(call, path, &entry, error);
    }
    const kr_workload *workload;
    kr_status status = kr_workload_find(call->workloads, path, &workload, error);
    if (status != KR_OK) {
        return access(path, F_OK) == 0 ? translate_file(call, path, &entry, error) : status;
    }
    kr_problems problems = {0};
    status = translate_workload(call, workload, &problems, &entry, error);
    kr_problems_free(&problems);
    return status;
}
