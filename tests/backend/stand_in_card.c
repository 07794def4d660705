/* What the stand-ins for the CUDA driver have in common: one card's limits, and an idle body for
 * each call that a stand-in may leave out. */
#include <stdlib.h>

#include "backend/cuda/driver.h"
#include "stand_in_cuda.h"

enum {
    INVALID_VALUE = 1,
    NOT_SUPPORTED = 801
};

static CUresult succeed(void)
{
    return 0;
}

static CUresult refuse(void)
{
    return NOT_SUPPORTED;
}

#define SUCCEEDS(name) CUresult name(void) __attribute__((weak, alias("succeed")))
#define REFUSES(name) CUresult name(void) __attribute__((weak, alias("refuse")))

SUCCEEDS(cuInit);
SUCCEEDS(cuGetErrorName);
SUCCEEDS(cuDeviceGetName);
SUCCEEDS(cuDeviceGetUuid);
SUCCEEDS(cuDevicePrimaryCtxRetain);
SUCCEEDS(cuDevicePrimaryCtxRelease_v2);
SUCCEEDS(cuCtxSetCurrent);
SUCCEEDS(cuStreamCreate);
SUCCEEDS(cuStreamSynchronize);
SUCCEEDS(cuEventCreate);
SUCCEEDS(cuMemFree_v2);
SUCCEEDS(cuMemcpyHtoDAsync_v2);
SUCCEEDS(cuModuleUnload);
SUCCEEDS(cuStreamDestroy_v2);
SUCCEEDS(cuEventSynchronize);
SUCCEEDS(cuTexObjectDestroy);
SUCCEEDS(cuSurfObjectDestroy);
SUCCEEDS(cuLinkAddFile_v2);
SUCCEEDS(cuLinkDestroy);
SUCCEEDS(cuFuncSetAttribute);
REFUSES(cuEventRecord);
REFUSES(cuEventElapsedTime);
REFUSES(cuEventDestroy_v2);
REFUSES(cuMemHostAlloc);
REFUSES(cuMemFreeHost);
REFUSES(cuMemcpyDtoHAsync_v2);
REFUSES(cuMemcpyDtoDAsync_v2);
REFUSES(cuMemsetD8Async);
REFUSES(cuArray3DCreate_v2);
REFUSES(cuArrayDestroy);
REFUSES(cuMemcpy3DAsync_v2);
REFUSES(cuTexObjectCreate);
REFUSES(cuSurfObjectCreate);
REFUSES(cuLinkCreate_v2);
REFUSES(cuLinkAddData_v2);
REFUSES(cuLinkComplete);
REFUSES(cuModuleGetGlobal_v2);
REFUSES(cuStreamBeginCapture_v2);
REFUSES(cuStreamEndCapture);
REFUSES(cuGraphDestroy);
REFUSES(cuGraphLaunch);
REFUSES(cuGraphExecDestroy);

CUresult cuDriverGetVersion(int *version)
{
    *version = 13990;
    return 0;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return 0;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return 0;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    static const int values[] = {
        [KR_CU_MAX_THREADS_PER_BLOCK] = 1024,
        [KR_CU_MAX_BLOCK_DIM_X] = 1024,
        1024,
        64,
        [KR_CU_MAX_GRID_DIM_X] = INT32_MAX,
        UINT16_MAX,
        UINT16_MAX,
        [KR_CU_MAX_SHARED_MEMORY_PER_BLOCK] = 48 * 1024,
        [KR_CU_MULTIPROCESSOR_COUNT] = 16,
        [KR_CU_MAX_THREADS_PER_MULTIPROCESSOR] = STAND_IN_RESIDENT_ITEMS,
        [KR_CU_COMPUTE_CAPABILITY_MAJOR] = 7,
        [KR_CU_COMPUTE_CAPABILITY_MINOR] = 5,
        [KR_CU_CLOCK_RATE] = 1500 * 1000,
        [KR_CU_MEMORY_CLOCK_RATE] = 5000 * 1000,
        [KR_CU_GLOBAL_MEMORY_BUS_WIDTH] = 128,
        [KR_CU_SINGLE_TO_DOUBLE_PERF_RATIO] = 32,
        [KR_CU_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = 64 * 1024,
        [KR_CU_PCI_BUS_ID] = 0x3B,
    };
    *value = attribute < KR_COUNT(values) ? values[attribute] : 0;
    *value |= attribute == KR_CU_KERNEL_EXEC_TIMEOUT && getenv("KR_STAND_IN_WATCHDOG");
    return device == 0 ? 0 : INVALID_VALUE;
}
