#include "backend/cuda/module.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/words.h"

/* The toolkit's libraries lie beside its headers. */
static const char *find_device_runtime(const kr_nvrtc *nvrtc, kr_arena *arena)
{
    static const char *const places[] = {"../lib64", "../lib", "../lib/x86_64-linux-gnu",
                                         "../lib/aarch64-linux-gnu"};
    for (size_t i = 0; i < nvrtc->folder_count * KR_COUNT(places); i++) {
        const char *path =
            kr_arena_format(arena, "%s/%s/libcudadevrt.a", nvrtc->folders[i / KR_COUNT(places)],
                            places[i % KR_COUNT(places)]);
        if (access(path, R_OK) == 0) {
            return path;
        }
    }
    return NULL;
}

static kr_status link_and_load(const kr_nvrtc *nvrtc, CUlinkState link, kr_cuda_module *module,
                               kr_error *error)
{
    const char *runtime = find_device_runtime(nvrtc, &module->arena);
    if (!runtime) {
        return KR_FAIL(
            error, KR_UNSUPPORTED,
            "a kernel that launches others needs the CUDA toolkit's libcudadevrt.a; set CUDA_HOME");
    }
    void *cubin;
    size_t size_bytes;
    KR_TRY(
        KR_CUDA(error, cuLinkAddData_v2, link,
                nvrtc->fit.output == KR_NVRTC_CUBIN ? KR_CU_JIT_INPUT_CUBIN : KR_CU_JIT_INPUT_PTX,
                (void *)module->built.image, module->built.image_bytes, "kernel", 0, NULL, NULL));
    KR_TRY(KR_CUDA(error, cuLinkAddFile_v2, link, KR_CU_JIT_INPUT_LIBRARY, runtime, 0, NULL, NULL));
    KR_TRY(KR_CUDA(error, cuLinkComplete, link, &cubin, &size_bytes));
    return KR_CUDA(error, cuModuleLoadData, &module->handle, cubin);
}

static kr_status load(const kr_nvrtc *nvrtc, kr_cuda_module *module, kr_error *error)
{
    if (!module->built.launches_kernels) {
        return KR_CUDA(error, cuModuleLoadData, &module->handle, module->built.image);
    }
    CUlinkState link;
    KR_TRY(KR_CUDA(error, cuLinkCreate_v2, 0, NULL, NULL, &link));
    kr_status status = link_and_load(nvrtc, link, module, error);
    KR_CUDA_CALL(cuLinkDestroy, link);
    return status;
}

/* A module of borrowed PTX has its one kernel, and no variables to look up. */
static kr_status load_borrowed(kr_cuda_module *module, kr_error *error)
{
    module->built.ptx = module->text;
    if (KR_CUDA(error, cuModuleLoadData, &module->handle, module->text) != KR_OK) {
        kr_error_add_context(error, "the driver refused the borrowed PTX");
        return KR_UNSUPPORTED;
    }
    return KR_OK;
}

/* One text can hold a template's many instances, so the symbols must be there too. */
static bool serves(const kr_cuda_module *module, const char *text, const char *const *symbols)
{
    bool same = module->handle && strcmp(module->text, text) == 0;
    for (const char *const *name = symbols; same && *name; name++) {
        same = kr_cuda_module_symbol(module, *name) != NULL;
    }
    return same;
}

kr_status kr_cuda_module_hold(kr_cuda_module **list, const kr_nvrtc *nvrtc, const kr_build *order,
                              kr_math math, kr_cuda_module **module, kr_error *error)
{
    const kr_translation *translation = order->translation;
    const char *const no_symbols[] = {NULL};
    const char *text = order->loan ? order->loan->ptx : translation->text;
    const char *const *symbols = order->loan ? no_symbols : translation->symbols;
    for (*module = *list; *module; *module = (*module)->next) {
        if (serves(*module, text, symbols)) {
            (*module)->holder_count++;
            return KR_OK;
        }
    }
    kr_cuda_module *made = *module = kr_allocate(1, sizeof *made);
    *made = (kr_cuda_module){.next = *list, .holder_count = 1};
    *list = made;
    made->text = kr_arena_format(&made->arena, "%s", text);
    made->symbols = kr_list_copy(symbols, kr_list_length(symbols), &made->arena);
    if (order->loan) {
        return load_borrowed(made, error);
    }
    KR_TRY(kr_nvrtc_compile_once(nvrtc, order, math, &made->arena, &made->built, error));
    return load(nvrtc, made, error);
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
        KR_CUDA_CALL(cuModuleUnload, module->handle);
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
