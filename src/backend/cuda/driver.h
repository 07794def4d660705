/* The part of the CUDA driver API that we call. It is declared here so that no toolkit is needed
 * to build; tests/backend/test_cuda_declarations.c holds it against the real headers. */
#ifndef KR_BACKEND_CUDA_DRIVER_H
#define KR_BACKEND_CUDA_DRIVER_H

#include "base/error.h"

/* The real types are enums, which the test supplies in place of these. */
#ifndef KR_CUDA_REAL_HEADERS
typedef unsigned CUresult;
typedef unsigned CUdevice_attribute;
typedef unsigned CUfunction_attribute;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUuuid_st {
    char bytes[16];
} CUuuid;
#endif

enum {
    KR_CU_MAX_THREADS_PER_BLOCK = 1,
    KR_CU_MAX_BLOCK_DIM_X = 2, /* then y and z */
    KR_CU_MAX_GRID_DIM_X = 5,  /* likewise */
    KR_CU_MAX_SHARED_MEMORY_PER_BLOCK = 8,
    KR_CU_MULTIPROCESSOR_COUNT = 16,
    KR_CU_INTEGRATED = 18,
    KR_CU_COMPUTE_MODE = 20,
    KR_CU_PCI_BUS_ID = 33,
    KR_CU_PCI_DEVICE_ID = 34,
    KR_CU_L2_CACHE_SIZE = 38,
    KR_CU_PCI_DOMAIN_ID = 50,
    KR_CU_COMPUTE_CAPABILITY_MAJOR = 75,
    KR_CU_COMPUTE_CAPABILITY_MINOR = 76,
    KR_CU_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,

    KR_CU_FUNC_MAX_THREADS_PER_BLOCK = 0,
    KR_CU_FUNC_SHARED_SIZE_BYTES = 1,
    KR_CU_FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,

    KR_CU_COMPUTEMODE_PROHIBITED = 2,
    KR_CU_COMPUTEMODE_EXCLUSIVE_PROCESS = 3,
    KR_CU_STREAM_NON_BLOCKING = 1,
};

typedef struct {
    CUresult (*cuInit)(unsigned flags);
    CUresult (*cuDriverGetVersion)(int *version);
    CUresult (*cuGetErrorName)(CUresult result, const char **name);
    CUresult (*cuDeviceGetCount)(int *count);
    CUresult (*cuDeviceGet)(CUdevice *device, int ordinal);
    CUresult (*cuDeviceGetName)(char *name, int size, CUdevice device);
    CUresult (*cuDeviceGetUuid)(CUuuid *uuid, CUdevice device);
    CUresult (*cuDeviceGetAttribute)(int *value, CUdevice_attribute attribute, CUdevice device);
    CUresult (*cuDeviceTotalMem_v2)(size_t *size, CUdevice device);
    CUresult (*cuDevicePrimaryCtxRetain)(CUcontext *context, CUdevice device);
    CUresult (*cuDevicePrimaryCtxRelease_v2)(CUdevice device);
    CUresult (*cuCtxSetCurrent)(CUcontext context);
    CUresult (*cuStreamCreate)(CUstream *stream, unsigned flags);
    CUresult (*cuStreamSynchronize)(CUstream stream);
    CUresult (*cuStreamDestroy_v2)(CUstream stream);
    CUresult (*cuEventCreate)(CUevent *event, unsigned flags);
    CUresult (*cuEventRecord)(CUevent event, CUstream stream);
    CUresult (*cuEventElapsedTime)(float *milliseconds, CUevent start, CUevent end);
    CUresult (*cuEventDestroy_v2)(CUevent event);
    CUresult (*cuMemAlloc_v2)(CUdeviceptr *address, size_t size);
    CUresult (*cuMemFree_v2)(CUdeviceptr address);
    CUresult (*cuMemcpyHtoDAsync_v2)(CUdeviceptr to, const void *from, size_t size,
                                     CUstream stream);
    CUresult (*cuMemcpyDtoHAsync_v2)(void *to, CUdeviceptr from, size_t size, CUstream stream);
    CUresult (*cuMemcpyDtoDAsync_v2)(CUdeviceptr to, CUdeviceptr from, size_t size,
                                     CUstream stream);
    CUresult (*cuModuleLoadData)(CUmodule *module, const void *image);
    CUresult (*cuModuleGetFunction)(CUfunction *function, CUmodule module, const char *name);
    CUresult (*cuModuleGetGlobal_v2)(CUdeviceptr *address, size_t *size, CUmodule module,
                                     const char *name);
    CUresult (*cuFuncGetAttribute)(int *value, CUfunction_attribute attribute, CUfunction function);
    CUresult (*cuFuncSetAttribute)(CUfunction function, CUfunction_attribute attribute, int value);
    CUresult (*cuModuleUnload)(CUmodule module);
    CUresult (*cuLaunchKernel)(CUfunction function, unsigned groups_x, unsigned groups_y,
                               unsigned groups_z, unsigned items_x, unsigned items_y,
                               unsigned items_z, unsigned shared_bytes, CUstream stream,
                               void **arguments, void **extra);
} kr_cuda_driver;

extern kr_cuda_driver kr_cuda;

/* Loads and starts the driver. */
kr_status kr_cuda_load(kr_error *error);

/* Turns the result of the named call into a status. */
kr_status kr_cuda_check(CUresult result, const char *call, kr_error *error);

#define KR_CUDA(error, call, ...) kr_cuda_check(kr_cuda.call(__VA_ARGS__), #call, error)

#endif
