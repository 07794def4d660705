#include "backend/cuda/driver.h"

#include "backend/backend.h"
#include "base/library.h"

kr_cuda_driver kr_cuda;

static const kr_symbol symbols[] = {
    KR_SYMBOL(kr_cuda_driver, cuInit),
    KR_SYMBOL(kr_cuda_driver, cuDriverGetVersion),
    KR_SYMBOL(kr_cuda_driver, cuGetErrorName),
    KR_SYMBOL(kr_cuda_driver, cuDeviceGetCount),
    KR_SYMBOL(kr_cuda_driver, cuDeviceGet),
    KR_SYMBOL(kr_cuda_driver, cuDeviceGetName),
    KR_SYMBOL(kr_cuda_driver, cuDeviceGetUuid),
    KR_SYMBOL(kr_cuda_driver, cuDeviceGetAttribute),
    KR_SYMBOL(kr_cuda_driver, cuDeviceTotalMem_v2),
    KR_SYMBOL(kr_cuda_driver, cuDevicePrimaryCtxRetain),
    KR_SYMBOL(kr_cuda_driver, cuDevicePrimaryCtxRelease_v2),
    KR_SYMBOL(kr_cuda_driver, cuCtxSetCurrent),
    KR_SYMBOL(kr_cuda_driver, cuStreamCreate),
    KR_SYMBOL(kr_cuda_driver, cuStreamSynchronize),
    KR_SYMBOL(kr_cuda_driver, cuStreamDestroy_v2),
    KR_SYMBOL(kr_cuda_driver, cuEventCreate),
    KR_SYMBOL(kr_cuda_driver, cuEventRecord),
    KR_SYMBOL(kr_cuda_driver, cuEventSynchronize),
    KR_SYMBOL(kr_cuda_driver, cuEventElapsedTime),
    KR_SYMBOL(kr_cuda_driver, cuEventDestroy_v2),
    KR_SYMBOL(kr_cuda_driver, cuMemAlloc_v2),
    KR_SYMBOL(kr_cuda_driver, cuMemFree_v2),
    KR_SYMBOL(kr_cuda_driver, cuMemHostAlloc),
    KR_SYMBOL(kr_cuda_driver, cuMemFreeHost),
    KR_SYMBOL(kr_cuda_driver, cuMemcpyHtoDAsync_v2),
    KR_SYMBOL(kr_cuda_driver, cuMemcpyDtoHAsync_v2),
    KR_SYMBOL(kr_cuda_driver, cuMemcpyDtoDAsync_v2),
    KR_SYMBOL(kr_cuda_driver, cuMemsetD8Async),
    KR_SYMBOL(kr_cuda_driver, cuArray3DCreate_v2),
    KR_SYMBOL(kr_cuda_driver, cuArrayDestroy),
    KR_SYMBOL(kr_cuda_driver, cuMemcpy3DAsync_v2),
    KR_SYMBOL(kr_cuda_driver, cuTexObjectCreate),
    KR_SYMBOL(kr_cuda_driver, cuTexObjectDestroy),
    KR_SYMBOL(kr_cuda_driver, cuSurfObjectCreate),
    KR_SYMBOL(kr_cuda_driver, cuSurfObjectDestroy),
    KR_SYMBOL(kr_cuda_driver, cuLinkCreate_v2),
    KR_SYMBOL(kr_cuda_driver, cuLinkAddData_v2),
    KR_SYMBOL(kr_cuda_driver, cuLinkAddFile_v2),
    KR_SYMBOL(kr_cuda_driver, cuLinkComplete),
    KR_SYMBOL(kr_cuda_driver, cuLinkDestroy),
    KR_SYMBOL(kr_cuda_driver, cuModuleLoadData),
    KR_SYMBOL(kr_cuda_driver, cuModuleGetFunction),
    KR_SYMBOL(kr_cuda_driver, cuModuleGetGlobal_v2),
    KR_SYMBOL(kr_cuda_driver, cuFuncGetAttribute),
    KR_SYMBOL(kr_cuda_driver, cuFuncSetAttribute),
    KR_OPTIONAL_SYMBOL(kr_cuda_driver, cuOccupancyMaxActiveBlocksPerMultiprocessor),
    KR_SYMBOL(kr_cuda_driver, cuModuleUnload),
    KR_SYMBOL(kr_cuda_driver, cuLaunchKernel),
    KR_SYMBOL(kr_cuda_driver, cuStreamBeginCapture_v2),
    KR_SYMBOL(kr_cuda_driver, cuStreamEndCapture),
    KR_SYMBOL(kr_cuda_driver, cuGraphDestroy),
    KR_SYMBOL(kr_cuda_driver, cuGraphLaunch),
    KR_SYMBOL(kr_cuda_driver, cuGraphExecDestroy),
    KR_OPTIONAL_SYMBOL(kr_cuda_driver, cuGraphInstantiateWithFlags),
};

kr_status kr_cuda_load(kr_error *error)
{
    KR_TRY(KR_CALLING("dlopen of libcuda", kr_library_load("libcuda.so.1", symbols,
                                                           KR_COUNT(symbols), &kr_cuda, error)));
    return KR_CUDA(error, cuInit, 0);
}

kr_status kr_cuda_ask(CUdevice device, unsigned name, uint32_t *value, kr_error *error)
{
    int answer = 0;
    kr_status status = KR_CUDA(error, cuDeviceGetAttribute, &answer, name, device);
    *value = status == KR_OK && answer > 0 ? (uint32_t)answer : 0;
    return status;
}

uint32_t kr_cuda_attribute(CUdevice device, unsigned name)
{
    uint32_t value;
    kr_error ignored;
    kr_cuda_ask(device, name, &value, &ignored);
    return value;
}

kr_status kr_cuda_check(CUresult result, const char *call, kr_error *error)
{
    if (result == 0) {
        return KR_OK;
    }
    const char *name = NULL;
    KR_CUDA_CALL(cuGetErrorName, result, &name);
    kr_error_set(error, "%s gave %s (%u)", call, name ? name : "an error", result);
    if (result == KR_CU_ERROR_LAUNCH_TIMEOUT) {
        kr_explain_reset(error);
    }
    return KR_FAILED;
}
