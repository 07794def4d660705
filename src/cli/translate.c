/* kernelrace translate FILE[:KERNEL], or WORKLOAD[:KERNEL] [NAME=VALUE]... */
#include <ctype.h>
#include <string.h>

#include "base/number.h"
#include "cli/command.h"
#include "cli/console.h"
#include "job/job.h"
#include "race/course.h"

/* A workload's kernel is shown as it would be planned for a large GPU. */
static const kr_envelope usual_gpu = {.buffer_bytes = 2 * KR_GIB,
                                      .memory_bytes = 8 * KR_GIB,
                                      .local_bytes = 48 * KR_KIB,
                                      .group_items = 1024};

static kr_status print_port(kr_invocation *call, const kr_source *source, const kr_entry *entry,
                            kr_error *error)
{
    kr_target target = {
        .language = call->language,
        .has_double = true,
        .has_int64 = true,
        .has_warps = true,
        .has_int64_atomics = true,
        .has_unroll_attribute = call->language == KR_LANGUAGE_VULKAN,
    };
    kr_translation translation;
    kr_status status = kr_translate(source, entry, &target, &call->arena, &translation, error);
    if (status == KR_UNSUPPORTED && target.language == KR_LANGUAGE_OPENCL) {
        /* A port for NVIDIA alone, which says so, is better than none. */
        target.has_inline_ptx = true;
        status = kr_translate(source, entry, &target, &call->arena, &translation, error);
    }
    if (status != KR_OK && !entry->name) {
        const char *name;
        KR_TRY(kr_only_kernel(source, &call->arena, &name, error));
    }
    KR_TRY(status);
    for (size_t i = 0; i < translation.note_count; i++) {
        kr_complain(kr_arena_format(&call->arena, "note: %s", translation.notes[i]));
    }
    kr_text text = {0};
    kr_text_append(&text, translation.text);
    return kr_print(&text, error);
}

static kr_status read_size(kr_invocation *call, const kr_source *source, const char *text,
                           uint64_t most, uint32_t *size, kr_error *error)
{
    uint64_t value;
    const char *body = NULL;
    KR_TRY(isalpha((unsigned char)text[0])
               ? kr_expand_macro(source, text, &call->arena, &body, error)
               : KR_OK);
    KR_TRY(kr_parse_size(body ? body + strspn(body, " ") : text, &value, error));
    *size = (uint32_t)value;
    return value > 0 && value <= most ? KR_OK
                                      : KR_FAIL(error, KR_BAD_INPUT, "a size must be from 1 to %s",
                                                kr_label_count(most).text);
}

static kr_status read_shape(kr_invocation *call, const kr_source *source, kr_entry *entry,
                            kr_error *error)
{
    const kr_assignment *shared = kr_assignment_find(&call->job_options, "--shared");
    if (shared &&
        read_size(call, source, shared->value, KR_GIB, &entry->shared_bytes, error) != KR_OK) {
        return kr_blame(shared, error);
    }
    const kr_assignment *local = kr_assignment_find(&call->job_options, "--local");
    size_t count = 0;
    const char **sizes =
        local ? kr_split_outside_brackets(local->value, ",", &call->arena, &count) : NULL;
    for (size_t axis = 0; axis < count; axis++) {
        if (axis == 3) {
            kr_error_set(error, "it takes one to three sizes");
        }
        if (axis == 3 || read_size(call, source, sizes[axis], UINT16_MAX, &entry->local_size[axis],
                                   error) != KR_OK) {
            return kr_blame(local, error);
        }
    }
    return KR_OK;
}

static kr_status translate_file(kr_invocation *call, const char *path, kr_entry *entry,
                                kr_error *error)
{
    if (call->words.count > 1) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' is not expected after a file",
                       call->words.items[1]);
    }
    if (kr_has_extension(path, ".job")) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s: translate takes a kernel file, not a job", path);
    }
    kr_source source;
    KR_TRY(kr_source_read(path, &call->job_options, &call->arena, &source, error));
    KR_TRY(read_shape(call, &source, entry, error));
    return print_port(call, &source, entry, error);
}

static kr_status translate_workload(kr_invocation *call, const kr_workload *workload,
                                    kr_problems *problems, kr_entry *entry, kr_error *error)
{
    KR_TRY(kr_problems_parse(workload, call->words.items + 1, call->words.count - 1, call->seed,
                             problems, error));
    if (problems->count > 1 || call->job_options.count > 0) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "a workload takes one value for each parameter, and no -D or --local");
    }
    kr_plan *plan = kr_arena_allocate(&call->arena, 1, sizeof *plan);
    KR_TRY(workload->plan(problems->items, &usual_gpu, plan, error));
    const char *defines[KR_MAX_DEFINES];
    for (size_t i = 0; i < plan->define_count; i++) {
        defines[i] = plan->defines[i];
    }
    entry->name = entry->name ? entry->name : plan->kernels[0].name;
    for (size_t i = 0; i < plan->kernel_count; i++) {
        if (strcmp(plan->kernels[i].name, entry->name) == 0) {
            memcpy(entry->local_size, plan->kernels[i].local_size, sizeof entry->local_size);
        }
    }
    kr_source source = kr_source_of(workload);
    source.defines = defines;
    source.define_count = plan->define_count;
    return print_port(call, &source, entry, error);
}

kr_status kr_command_translate(kr_invocation *call, kr_exit *code, kr_error *error)
{
    if (call->words.count == 0 || !call->language_chosen) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "translate needs FILE[:KERNEL] and --to cuda, opencl, glsl or vulkan");
    }
    const char *path;
    kr_entry entry = {0};
    kr_split_file_word(call->words.items[0], NULL, &call->arena, &path, &entry.name);
    *code = KR_EXIT_OK;
    if (kr_names_a_file(call, path)) {
        return translate_file(call, path, &entry, error);
    }
    const kr_workload *workload;
    KR_TRY(kr_workload_find(call->workloads, path, &workload, error));
    kr_problems problems = {0};
    kr_status status = translate_workload(call, workload, &problems, &entry, error);
    kr_problems_free(&problems);
    return status;
}
