/* Opening a job: finding each launch's source and kernel. */
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/names.h"
#include "job/tuning.h"

const kr_assignment *kr_given_for(const kr_instruction *launch, const kr_assignments *given,
                                  const char *name)
{
    const kr_assignment *own = kr_assignment_find(&launch->own, name);
    return own ? own : kr_assignment_find(given, name);
}

kr_status kr_job_macro(const kr_job *job, const char *name, const char **body, kr_error *error)
{
    const kr_assignment *known = kr_assignment_find(job->macros, name);
    *body = known ? known->value : NULL;
    if (known || strpbrk(name, ".:[")) {
        return KR_OK;
    }
    for (size_t i = 0; !*body && i < job->source_count; i++) {
        KR_TRY(kr_expand_macro(&job->sources[i], name, job->arena, body, error));
    }
    const kr_assignment found = {.name = kr_arena_format(job->arena, "%s", name), .value = *body};
    kr_assignments_add(job->macros, found, job->arena);
    return KR_OK;
}

/* Any name that the user fills, or that a step writes to, may be that of a variable. */
static void list_filled(const kr_job *job, kr_source *source)
{
    const kr_script *script = job->script;
    const char **names =
        kr_arena_allocate(job->arena, script->given.count + KR_MAX_STEPS, sizeof *names);
    size_t count = 0;
    for (; count < script->given.count; count++) {
        const char *name = script->given.items[count].name;
        names[count] = kr_arena_copy(job->arena, name, strcspn(name, ".["));
    }
    for (size_t i = 0; i < script->instruction_count; i++) {
        const kr_instruction *step = &script->instructions[i];
        if (step->verb == KR_DO_COPY || step->verb == KR_DO_ZERO) {
            names[count++] = step->buffers[step->verb == KR_DO_COPY];
        }
    }
    source->filled_variables = names;
    source->filled_variable_count = count;
}

static kr_status find_source(kr_job *job, const char *path, uint32_t *index, kr_error *error)
{
    for (*index = 0; *index < job->source_count; ++*index) {
        if (kr_file_same(job->sources[*index].path, path)) {
            return KR_OK;
        }
    }
    if (job->source_count == KR_MAX_KERNELS) {
        return KR_FAIL(error, KR_BAD_INPUT, "a job has at most %d files", KR_MAX_KERNELS);
    }
    KR_TRY(kr_source_read(path, &job->script->options, job->arena, &job->sources[*index], error));
    list_filled(job, &job->sources[job->source_count++]);
    return job->lists.axis_count > 0 ? KR_OK : kr_note_overrides(job, &job->sources[*index], error);
}

/* The first of the job's files that has the kernel, or else the first. */
static kr_status find_home(kr_job *job, const char *kernel, uint32_t *home, kr_error *error)
{
    const kr_assignments *files = &job->script->files;
    if (files->count == 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "no line names the .cu or .cl file of '%.80s'", kernel);
    }
    const char *plain = kr_arena_copy(job->arena, kernel, strcspn(kernel, " <"));
    for (size_t i = 0; files->count > 1 && i < files->count; i++) {
        const char *const *names;
        size_t index;
        KR_TRY(find_source(job, files->items[i].name, home, error));
        KR_TRY(kr_list_kernels(&job->sources[*home], job->arena, &names, error));
        if (kr_name_find("kernel", plain, names, &index, error) == KR_OK) {
            return KR_OK;
        }
    }
    return find_source(job, files->items[0].name, home, error);
}

static kr_status find_kernel(kr_job *job, const kr_instruction *launch, kr_launched *kernel,
                             kr_error *error)
{
    KR_TRY(launch->file ? find_source(job, launch->file, &kernel->source, error)
                        : find_home(job, launch->kernel, &kernel->source, error));
    const kr_source *source = &job->sources[kernel->source];
    kernel->name = launch->kernel;
    KR_TRY(kernel->name ? KR_OK : kr_only_kernel(source, job->arena, &kernel->name, error));
    if (strlen(kernel->name) >= KR_NAME_BYTES) {
        return KR_FAIL(error, KR_BAD_INPUT, "a kernel's name has at most %d bytes",
                       KR_NAME_BYTES - 1);
    }
    for (const kr_launched *earlier = job->kernels; earlier < kernel; earlier++) {
        if (earlier->name && earlier->source == kernel->source &&
            kr_is_named(earlier->name, kernel->name)) {
            *kernel = *earlier;
            return KR_OK;
        }
    }
    KR_TRY(kr_describe_kernel(source, kernel->name, job->arena, &kernel->signature, error));
    if (kernel->signature.input_count > KR_MAX_ARGUMENTS) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s takes more than %d arguments and variables",
                       kernel->name, KR_MAX_ARGUMENTS);
    }
    return kr_type_images(job, &kernel->signature, error);
}

/* A loop's counter is passed to a scalar of its name. */
static void pass_counters(kr_job *job, size_t index)
{
    kr_instruction *launch = &job->script->instructions[index];
    const kr_signature *signature = &job->kernels[index].signature;
    for (const kr_instruction *loop = job->script->instructions; loop < launch; loop++) {
        for (size_t i = 0; loop->counter && loop->end > index && i < signature->input_count; i++) {
            const char *name = signature->inputs[i].name;
            if (kr_is_named(name, loop->counter) && !kr_assignment_find(&launch->own, name)) {
                kr_assignments_add(
                    &launch->own, (kr_assignment){name, name, launch->line.file, launch->line.line},
                    job->arena);
            }
        }
    }
}

kr_status kr_find_kernels(kr_job *job, kr_error *error)
{
    const kr_script *script = job->script;
    for (size_t i = 0; i < script->instruction_count; i++) {
        const kr_instruction *launch = &script->instructions[i];
        if (launch->verb == KR_DO_LAUNCH &&
            find_kernel(job, launch, &job->kernels[i], error) != KR_OK) {
            return kr_blame(&launch->line, error);
        }
        pass_counters(job, i);
    }
    return KR_OK;
}

/* Which of them a kernel is in may depend on the tuned values. */
static kr_status read_all_sources(kr_job *job, kr_error *error)
{
    const kr_script *script = job->script;
    uint32_t index;
    for (const kr_instruction *step = script->instructions;
         step < script->instructions + script->instruction_count; step++) {
        for (size_t i = 0; step->kernel && !step->file && i < script->files.count; i++) {
            KR_TRY(find_source(job, script->files.items[i].name, &index, error));
        }
        if (step->file && find_source(job, step->file, &index, error) != KR_OK) {
            return kr_blame(&step->line, error);
        }
    }
    return KR_OK;
}

kr_status kr_job_open(kr_script *script, kr_job **job, kr_error *error)
{
    kr_job *root = *job = kr_allocate(1, sizeof **job);
    root->root = root;
    root->script = script;
    root->arena = &script->arena;
    root->macros = kr_arena_allocate(root->arena, 1, sizeof *root->macros);
    KR_TRY(kr_read_lists(root, error));
    bool has_lists = root->lists.axis_count > 0;
    KR_TRY((has_lists ? read_all_sources : kr_find_kernels)(root, error));
    if (root->source_count == 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s: it launches no kernel", script->name);
    }
    return has_lists ? kr_study_lists(root, error) : kr_check_complete(root, error);
}

bool kr_job_is_tuned(const kr_job *job)
{
    const kr_assignments *options = &job->script->options;
    return kr_assignment_find(options, "--tune") || kr_assignment_find(options, "--where");
}

void kr_job_free(kr_job *job)
{
    if (job && job != job->root) {
        kr_arena_free(job->arena);
        free(job->script);
    }
    for (kr_data_file *file = job ? job->data_files : NULL; file; file = file->next) {
        free(file->array.data);
    }
    free(job);
}

bool kr_job_reads(const kr_job *job, const char *path)
{
    bool reads = job->script->job_file && kr_file_same(job->script->job_file, path);
    static const char *const of_sources[] = {".h",   ".hpp", ".hh",  ".hxx", ".cuh", ".inc",
                                             ".inl", ".c",   ".cpp", ".cu",  ".cl"};
    for (size_t i = 0; i < KR_COUNT(of_sources); i++) {
        reads |= kr_has_extension(path, of_sources[i]) && access(path, F_OK) == 0;
    }
    for (size_t i = 0; i < job->source_count; i++) {
        reads |= kr_file_same(job->sources[i].path, path);
    }
    for (const kr_data_file *file = job->data_files; file; file = file->next) {
        reads |= kr_file_same(file->path, path);
    }
    return reads;
}
