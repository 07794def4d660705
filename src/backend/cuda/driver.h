/* The part of the CUDA driver API that we call. It is declared here so that no toolkit is needed
 * to build; tests/backend/test_cuda_declarations.c holds it against the real headers. */
#ifndef KR_BACKEND_CUDA_DRIVER_H
#define KR_BACKEND_CUDA_DRIVER_H

#include "backend/calling.h"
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
typedef struct CUarray_st *CUarray;
typedef struct CUlinkState_st *CUlinkState;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphExec_st *CUgraphExec;
typedef unsigned CUstreamCaptureMode;
typedef unsigned CUjit_option;
typedef unsigned CUjitInputType;
typedef void CUDA_ARRAY3D_DESCRIPTOR, CUDA_MEMCPY3D, CUDA_RESOURCE_DESC, CUDA_TEXTURE_DESC,
    CUDA_RESOURCE_VIEW_DESC;
#endif

/* The first four of those, as they are laid out. */
typedef struct {
    size_t size[3];
    unsigned format;
    unsigned channel_count;
    unsigned flags;
} kr_cu_array_shape;

typedef struct {
    size_t origin[4];
    unsigned memory;
    const void *host;
    CUdeviceptr device;
    CUarray array;
    void *reserved;
    size_t row_bytes;
    size_t rows;
} kr_cu_copy_end;

typedef struct {
    kr_cu_copy_end from;
    kr_cu_copy_end to;
    size_t size[3]; /* the first in bytes */
} kr_cu_copy;

typedef struct {
    unsigned type;
    union {
        int reserved[32];
        CUarray array;
        struct {
            CUdeviceptr address;
            unsigned format;
            unsigned channel_count;
            size_t size_bytes;
        } linear;
    };
    unsigned flags;
} kr_cu_resource;

typedef struct {
    unsigned edges[3];
    unsigned interpolates;
    unsigned flags;
    unsigned unused[21];
} kr_cu_sampling;

enum {
    KR_CU_MAX_THREADS_PER_BLOCK = 1,
    KR_CU_MAX_BLOCK_DIM_X = 2, /* then y and z */
    KR_CU_MAX_GRID_DIM_X = 5,  /* likewise */
    KR_CU_MAX_SHARED_MEMORY_PER_BLOCK = 8,
    KR_CU_CLOCK_RATE = 13, /* in kHz, as is that of the memory */
    KR_CU_MULTIPROCESSOR_COUNT = 16,
    KR_CU_KERNEL_EXEC_TIMEOUT = 17,
    KR_CU_INTEGRATED = 18,
    KR_CU_COMPUTE_MODE = 20,
    KR_CU_PCI_BUS_ID = 33,
    KR_CU_PCI_DEVICE_ID = 34,
    KR_CU_MEMORY_CLOCK_RATE = 36,
    KR_CU_GLOBAL_MEMORY_BUS_WIDTH = 37,
    KR_CU_L2_CACHE_SIZE = 38,
    KR_CU_MAX_THREADS_PER_MULTIPROCESSOR = 39,
    KR_CU_PCI_DOMAIN_ID = 50,
    KR_CU_COMPUTE_CAPABILITY_MAJOR = 75,
    KR_CU_COMPUTE_CAPABILITY_MINOR = 76,
    KR_CU_SINGLE_TO_DOUBLE_PERF_RATIO = 87,
    KR_CU_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,

    KR_CU_FUNC_MAX_THREADS_PER_BLOCK = 0,
    KR_CU_FUNC_SHARED_SIZE_BYTES = 1,
    KR_CU_FUNC_LOCAL_SIZE_BYTES = 3,
    KR_CU_FUNC_NUM_REGS = 4,
    KR_CU_FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,

    KR_CU_ERROR_LAUNCH_TIMEOUT = 702,
    KR_CU_COMPUTEMODE_PROHIBITED = 2,
    KR_CU_COMPUTEMODE_EXCLUSIVE_PROCESS = 3,
    KR_CU_STREAM_NON_BLOCKING = 1,
    KR_CU_EVENT_DISABLE_TIMING = 2,
    KR_CU_CAPTURE_THREAD_LOCAL = 1,

    KR_CU_FORMAT_UNSIGNED_INT8 = 1,
    KR_CU_FORMAT_SIGNED_INT8 = 8,
    KR_CU_FORMAT_HALF = 16,
    KR_CU_FORMAT_FLOAT = 32,
    KR_CU_ARRAY_SURFACE = 2,
    KR_CU_RESOURCE_LINEAR = 2,
    KR_CU_READ_AS_INTEGER = 1,
    KR_CU_NORMALIZED_COORDINATES = 2,
    KR_CU_MEMORY_HOST = 1,
    KR_CU_MEMORY_ARRAY = 3,
    KR_CU_JIT_INPUT_CUBIN = 0,
    KR_CU_JIT_INPUT_PTX = 1,
    KR_CU_JIT_INPUT_LIBRARY = 4,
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
    CUresult (*cuEventSynchronize)(CUevent event);
    CUresult (*cuEventElapsedTime)(float *milliseconds, CUevent start, CUevent end);
    CUresult (*cuEventDestroy_v2)(CUevent event);
    CUresult (*cuMemAlloc_v2)(CUdeviceptr *address, size_t size);
    CUresult (*cuMemFree_v2)(CUdeviceptr address);
    CUresult (*cuMemHostAlloc)(void **address, size_t size, unsigned flags);
    CUresult (*cuMemFreeHost)(void *address);
    CUresult (*cuMemcpyHtoDAsync_v2)(CUdeviceptr to, const void *from, size_t size,
                                     CUstream stream);
    CUresult (*cuMemcpyDtoHAsync_v2)(void *to, CUdeviceptr from, size_t size, CUstream stream);
    CUresult (*cuMemcpyDtoDAsync_v2)(CUdeviceptr to, CUdeviceptr from, size_t size,
                                     CUstream stream);
    CUresult (*cuMemsetD8Async)(CUdeviceptr to, unsigned char byte, size_t size, CUstream stream);
    CUresult (*cuArray3DCreate_v2)(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape);
    CUresult (*cuArrayDestroy)(CUarray array);
    CUresult (*cuMemcpy3DAsync_v2)(const CUDA_MEMCPY3D *copy, CUstream stream);
    CUresult (*cuTexObjectCreate)(unsigned long long *object, const CUDA_RESOURCE_DESC *resource,
                                  const CUDA_TEXTURE_DESC *sampling,
                                  const CUDA_RESOURCE_VIEW_DESC *view);
    CUresult (*cuTexObjectDestroy)(unsigned long long object);
    CUresult (*cuSurfObjectCreate)(unsigned long long *object, const CUDA_RESOURCE_DESC *resource);
    CUresult (*cuSurfObjectDestroy)(unsigned long long object);
    CUresult (*cuLinkCreate_v2)(unsigned count, CUjit_option *options, void **values,
                                CUlinkState *link);
    CUresult (*cuLinkAddData_v2)(CUlinkState link, CUjitInputType type, void *data, size_t size,
                                 const char *name, unsigned count, CUjit_option *options,
                                 void **values);
    CUresult (*cuLinkAddFile_v2)(CUlinkState link, CUjitInputType type, const char *path,
                                 unsigned count, CUjit_option *options, void **values);
    CUresult (*cuLinkComplete)(CUlinkState link, void **cubin, size_t *size);
    CUresult (*cuLinkDestroy)(CUlinkState link);
    CUresult (*cuModuleLoadData)(CUmodule *module, const void *image);
    CUresult (*cuModuleGetFunction)(CUfunction *function, CUmodule module, const char *name);
    CUresult (*cuModuleGetGlobal_v2)(CUdeviceptr *address, size_t *size, CUmodule module,
                                     const char *name);
    CUresult (*cuFuncGetAttribute)(int *value, CUfunction_attribute attribute, CUfunction function);
    CUresult (*cuFuncSetAttribute)(CUfunction function, CUfunction_attribute attribute, int value);
    CUresult (*cuOccupancyMaxActiveBlocksPerMultiprocessor)(int *groups, CUfunction function,
                                                            int items, size_t shared_bytes);
    CUresult (*cuModuleUnload)(CUmodule module);
    CUresult (*cuLaunchKernel)(CUfunction function, unsigned groups_x, unsigned groups_y,
                               unsigned groups_z, unsigned items_x, unsigned items_y,
                               unsigned items_z, unsigned shared_bytes, CUstream stream,
                               void **arguments, void **extra);
    CUresult (*cuStreamBeginCapture_v2)(CUstream stream, CUstreamCaptureMode mode);
    CUresult (*cuStreamEndCapture)(CUstream stream, CUgraph *graph);
    CUresult (*cuGraphDestroy)(CUgraph graph);
    CUresult (*cuGraphLaunch)(CUgraphExec graph, CUstream stream);
    CUresult (*cuGraphExecDestroy)(CUgraphExec graph);
    /* From 11.4. */
    CUresult (*cuGraphInstantiateWithFlags)(CUgraphExec *made, CUgraph graph,
                                            unsigned long long flags);
} kr_cuda_driver;

extern kr_cuda_driver kr_cuda;

/* An address on the device, as CUDA's libraries take it. */
static inline void *kr_cuda_pointer(CUdeviceptr address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Loads and starts the driver. */
kr_status kr_cuda_load(kr_error *error);

kr_status kr_cuda_ask(CUdevice device, unsigned name, uint32_t *value, kr_error *error);

/* The same for one that we can do without: 0 where the driver does not give it. */
uint32_t kr_cuda_attribute(CUdevice device, unsigned name);

/* Turns the result of the named call into a status. */
kr_status kr_cuda_check(CUresult result, const char *call, kr_error *error);

/* Every call goes through one of these. The first gives the driver's result, the second a status.
 */
#define KR_CUDA_CALL(call, ...) KR_CALLING(#call, kr_cuda.call(__VA_ARGS__))
#define KR_CUDA(error, call, ...) kr_cuda_check(KR_CUDA_CALL(call, __VA_ARGS__), #call, error)

#endif
