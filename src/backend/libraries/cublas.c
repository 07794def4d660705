#include "backend/libraries/cublas.h"

#include <stdlib.h>

kr_cublas_library kr_cublas;

static const kr_symbol symbols[] = {
    KR_SYMBOL(kr_cublas_library, cublasCreate_v2),
    KR_SYMBOL(kr_cublas_library, cublasDestroy_v2),
    KR_SYMBOL(kr_cublas_library, cublasGetProperty),
    KR_OPTIONAL_SYMBOL(kr_cublas_library, cublasGetStatusName),
    KR_SYMBOL(kr_cublas_library, cublasSetStream_v2),
    KR_SYMBOL(kr_cublas_library, cublasSetWorkspace_v2),
    KR_SYMBOL(kr_cublas_library, cublasSetPointerMode_v2),
    KR_SYMBOL(kr_cublas_library, cublasSgemm_v2),
    KR_SYMBOL(kr_cublas_library, cublasDgemm_v2),
    KR_SYMBOL(kr_cublas_library, cublasDdot_v2),
    KR_SYMBOL(kr_cublas_library, cublasDaxpy_v2),
    KR_SYMBOL(kr_cublas_library, cublasDcopy_v2),
    KR_SYMBOL(kr_cublas_library, cublasDgemv_v2),
    KR_SYMBOL(kr_cublas_library, cublasDtbsv_v2),
    KR_SYMBOL(kr_cublas_library, cublasDgeam),
    KR_SYMBOL(kr_cublas_library, cublasDdgmm),
};

kr_status kr_cublas_check(cublasStatus_t result, const char *call, kr_error *error)
{
    if (result == 0) {
        return KR_OK;
    }
    const char *name =
        kr_cublas.cublasGetStatusName ? KR_CUBLAS_CALL(cublasGetStatusName, result) : NULL;
    return KR_FAIL(error, KR_FAILED, "%s gave %s (%u)", call, name ? name : "an error", result);
}

static kr_status start(void *state, kr_error *error)
{
    cublasHandle_t handle;
    KR_TRY(KR_CUBLAS(error, cublasCreate_v2, &handle));
    ((kr_cublas_context *)state)->handle = handle;
    return KR_OK;
}

static const kr_nvidia_library library = {
    .name = "cuBLAS",
    .files = (const char *const[]){"libcublas.so.13", "libcublas.so.12", "libcublas.so.11", NULL},
    .packages = "nvidia-cuda-toolkit or NVIDIA's libcublas package",
    .symbols = symbols,
    .symbol_count = KR_COUNT(symbols),
    .table = &kr_cublas,
    .start = start,
};

kr_status kr_cublas_open(kr_cublas_context *context, CUstream stream, kr_error *error)
{
    /* A new handle keeps to the precision of its data, unless one of these tells it otherwise. */
    unsetenv("NVIDIA_TF32_OVERRIDE");
    unsetenv("CUBLAS_EMULATE_SINGLE_PRECISION");
    unsetenv("CUBLAS_EMULATE_DOUBLE_PRECISION");
    KR_TRY(kr_nvidia_find(&library, context, error));
    KR_TRY(KR_CUBLAS(error, cublasSetStream_v2, context->handle, stream));
    KR_TRY(kr_nvidia_allocate(stream, KR_CUBLAS_WORKSPACE_BYTES, &context->workspace, error));
    return KR_CUBLAS(error, cublasSetWorkspace_v2, context->handle, context->workspace,
                     KR_CUBLAS_WORKSPACE_BYTES);
}

void kr_cublas_close(const kr_cublas_context *context)
{
    if (context->handle) {
        KR_CUBLAS_CALL(cublasDestroy_v2, context->handle);
    }
    kr_nvidia_free(context->workspace);
}
