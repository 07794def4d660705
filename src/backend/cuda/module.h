/* Loaded CUDA modules. Kernels of one text share a module, and so share its variables. */
#ifndef KR_BACKEND_CUDA_MODULE_H
#define KR_BACKEND_CUDA_MODULE_H

#include "backend/backend.h"
#include "backend/cuda/driver.h"
#include "backend/cuda/nvrtc.h"

typedef struct kr_cuda_module {
    struct kr_cuda_module *next;
    size_t holder_count;
    CUmodule handle;
    const char *text;
    const char *const *symbols; /* the translation's */
    kr_nvrtc_result built;
    kr_arena arena;
} kr_cuda_module;

/* Finds the module in the list, or builds it and adds it. The caller releases it, after a failure
 * too. */
kr_status kr_cuda_module_hold(kr_cuda_module **list, const kr_nvrtc *nvrtc, const kr_build *order,
                              kr_math math, kr_cuda_module **module, kr_error *error);

/* Accepts NULL. */
void kr_cuda_module_release(kr_cuda_module **list, kr_cuda_module *module);

/* The module's own name for a kernel or variable of the source, or NULL where it has none. */
const char *kr_cuda_module_symbol(const kr_cuda_module *module, const char *name);

#endif
