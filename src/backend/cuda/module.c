#include "backend/cuda/module.h"

#include <stdlib.h>
#include <string.h>

static const char *const *copy_list(const char *const *list, kr_arena *arena)
{
    size_t count = 0;
    while (list[count]) {
        count++;
    }
    const char **copy = kr_arena_allocate(arena, count + 1, sizeof *copy);
    for (size_t i = 0; i < count; i++) {
        copy[i] = kr_arena_format(arena, "%s", list[i]);
    }
    return copy;
}

/* One text can hold a template's many instances, so the symbols must be there too. */
static bool serves(const kr_cuda_module *module, const kr_translation *translation)
{
    bool same = module->handle && strcmp(module->text, translation->text) == 0;
    for (const char *const *name = translation->symbols; same && *name; name++) {
        same = kr_cuda_module_symbol(module, *name) != NULL;
    }
    return same;
}

kr_status kr_cuda_module_hold(kr_cuda_module **list, const kr_nvrtc *nvrtc, const kr_build *order,
                              kr_math math, kr_cuda_module **module, kr_error *error)
{
    const kr_translation *translation = order->translation;
    for (*module = *list; *module; *module = (*module)->next) {
        if (serves(*module, translation)) {
            (*module)->holder_count++;
            return KR_OK;
        }
    }
    kr_cuda_module *made = *module = kr_allocate(1, sizeof *made);
    *made = (kr_cuda_module){.next = *list, .holder_count = 1};
    *list = made;
    made->text = kr_arena_format(&made->arena, "%s", translation->text);
    made->symbols = copy_list(translation->symbols, &made->arena);
    if (kr_nvrtc_compile(nvrtc, order->source, translation, math, &made->arena, &made->built,
                         error) != KR_OK) {
        return translation->is_port ? KR_FAILED : KR_BAD_INPUT;
    }
    return KR_CUDA(error, cuModuleLoadData, &made->handle, made->built.image);
}

void kr_cuda_module_release(kr_cuda_module **list, kr_cuda_module *module)
{
    if (!module || --module->holder_count > 0) {
        return;
    }
    while (*list != module) {
        list = &(*list)->next;
    }
    *list = module->next;
    if (module->handle) {
        kr_cuda.cuModuleUnload(module->handle);
    }
    kr_arena_free(&module->arena);
    free(module);
}

const char *kr_cuda_module_symbol(const kr_cuda_module *module, const char *name)
{
    for (size_t i = 0; module->symbols[i]; i++) {
        if (strcmp(module->symbols[i], name) == 0) {
            return module->built.symbols[i];
        }
    }
    return NULL;
}
