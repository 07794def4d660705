/* One translation, from start to end: parse, survey, lower, write. */
#include "lang/lang.h"

#include "base/names.h"
#include "lang/emit/emit.h"
#include "lang/parse/parse.h"
#include "lang/survey.h"

typedef struct {
    const kr_source *source;
    kr_entry entry;
    kr_translation translation; /* in the compiler's arena */
    const char *const *kernels;
    size_t kernel_count;
    bool failure_is_certain; /* the vendor's own compiler could do no better */
} request;

/* Runs `work`, and comes back with the status of its failure if it fails. */
static kr_status attempt(kr_compiler *compiler, void (*work)(kr_compiler *, request *), request *r)
{
    if (setjmp(compiler->failed) == 0) {
        work(compiler, r);
    }
    return compiler->status;
}

static kr_function *parse_kernel(kr_compiler *compiler, request *r)
{
    kr_unit *unit = kr_unit_open(compiler, r->source);
    const char *const *kernels = kr_unit_kernels(unit);
    kr_place start = {r->source->path, 1, 1};
    kr_error unknown;
    size_t index;
    if (!kernels[0]) {
        kr_reject(compiler, start, "there is no kernel '%s', nor any other", r->entry.name);
    }
    if (kr_name_find("kernel", r->entry.name, kernels, &index, &unknown) != KR_OK) {
        r->failure_is_certain = true;
        kr_reject(compiler, start, "%s", unknown.message);
    }
    kr_function *kernel = kr_parse_kernel(unit, r->entry.name);
    if (kernel->result->kind != KR_VOID) {
        kr_reject(compiler, kernel->place, "a kernel must return void");
    }
    return kernel;
}

static void settle_local_size(kr_compiler *compiler, request *r, const kr_function *kernel)
{
    uint32_t *size = r->entry.local_size;
    const uint32_t *required = kernel->required_size;
    if (size[0] == 0) {
        memcpy(size, required, sizeof r->entry.local_size);
        return;
    }
    size[1] += size[1] == 0;
    size[2] += size[2] == 0;
    if (required[0] > 0 && memcmp(size, required, sizeof r->entry.local_size) != 0) {
        r->failure_is_certain = true;
        kr_reject(compiler, kernel->place, "'%s' requires groups of %u x %u x %u, not %u x %u x %u",
                  kernel->name, required[0], required[1], required[2], size[0], size[1], size[2]);
    }
}

/* NULL for the source's own language. */
static const kr_emitter *emitter_for(kr_language language)
{
    static const kr_emitter *const emitters[] = {
        [KR_LANGUAGE_CUDA] = &kr_cuda_emitter,
        [KR_LANGUAGE_GLSL] = &kr_glsl_emitter,
        [KR_LANGUAGE_VULKAN] = &kr_glsl_emitter,
    };
    return emitters[language];
}

static void translate(kr_compiler *compiler, request *r)
{
    const kr_emitter *emitter = emitter_for(compiler->target->language);
    kr_translation *translation = &r->translation;
    kr_program program = {.kernel = parse_kernel(compiler, r)};
    settle_local_size(compiler, r, program.kernel);
    kr_gather(compiler, &program);

    kr_survey survey = kr_survey_program(&program);
    if (survey.first_double.path && !compiler->target->has_double) {
        r->failure_is_certain = true;
        kr_refuse(compiler, survey.first_double, "double precision, which this device lacks,");
    }
    translation->uses = survey.uses;
    translation->local_bytes = survey.local_bytes;
    r->entry.watch_loops &= emitter == &kr_glsl_emitter;
    if (r->entry.split_grid && emitter) {
        kr_add_grid_parameters(compiler, program.kernel);
    }
    kr_lay_out_parameters(compiler, program.kernel, r->entry.watch_loops, translation);
    translation->analysed = true;
    if (!emitter) {
        return;
    }

    kr_lower(compiler, emitter->dialect, &r->entry, &program);
    survey = kr_survey_program(&program);
    if (survey.first_long.path && !compiler->target->has_int64 && emitter == &kr_glsl_emitter) {
        kr_refuse(compiler, survey.first_long, "a 64-bit integer, which this device lacks,");
    }
    translation->uses |= survey.uses & KR_USES_LOOPS;
    translation->local_bytes = survey.local_bytes;
    translation->entry = emitter->write(compiler, &program, &r->entry, translation);
    translation->text = kr_text_string(&compiler->output);
}

static const char *keep(kr_arena *arena, const char *text)
{
    return kr_arena_copy(arena, text, strlen(text));
}

/* The list that comes back ends in NULL. */
static const char *const *keep_list(kr_arena *arena, const char *const *list, size_t count)
{
    const char **copy = kr_arena_allocate(arena, count + 1, sizeof *copy);
    for (size_t i = 0; i < count; i++) {
        copy[i] = keep(arena, list[i]);
    }
    return copy;
}

static kr_translation keep_translation(const kr_compiler *compiler, const request *r,
                                       kr_arena *arena)
{
    kr_translation kept = r->translation.analysed ? r->translation : (kr_translation){0};
    kept.text = kept.text ? keep(arena, kept.text)
                          : kr_arena_copy(arena, r->source->text, r->source->size_bytes);
    kept.entry = keep(arena, kept.entry ? kept.entry : r->entry.name);
    kr_parameter *parameters = kr_arena_allocate(arena, kept.parameter_count, sizeof *parameters);
    for (size_t i = 0; i < kept.parameter_count; i++) {
        parameters[i] = kept.parameters[i];
        parameters[i].name = keep(arena, parameters[i].name);
    }
    kept.parameters = parameters;
    kept.note_count = r->translation.text ? compiler->note_count : 0;
    kept.notes = keep_list(arena, compiler->notes, kept.note_count);
    return kept;
}

static void release(kr_compiler *compiler)
{
    kr_text_free(&compiler->output);
    kr_arena_free(&compiler->arena);
}

kr_status kr_translate(const kr_source *source, const kr_entry *entry, const kr_target *target,
                       kr_arena *arena, kr_translation *translation, kr_error *error)
{
    kr_compiler compiler = {.target = target, .error = error};
    request r = {.source = source, .entry = *entry};
    kr_status status = attempt(&compiler, translate, &r);
    if (!emitter_for(target->language) && !r.failure_is_certain) {
        status = KR_OK;
    }
    if (status == KR_OK) {
        *translation = keep_translation(&compiler, &r, arena);
    }
    release(&compiler);
    return status;
}

static void list_kernels(kr_compiler *compiler, request *r)
{
    r->kernels = kr_unit_kernels(kr_unit_open(compiler, r->source));
    while (r->kernels[r->kernel_count]) {
        r->kernel_count++;
    }
}

kr_status kr_list_kernels(const kr_source *source, kr_arena *arena, const char *const **names,
                          kr_error *error)
{
    static const kr_target target = {.language = KR_LANGUAGE_OPENCL, .has_double = true};
    kr_compiler compiler = {.target = &target, .error = error};
    request r = {.source = source};
    kr_status status = attempt(&compiler, list_kernels, &r);
    if (status == KR_OK) {
        *names = keep_list(arena, r.kernels, r.kernel_count);
    }
    release(&compiler);
    return status;
}
