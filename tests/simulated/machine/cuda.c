/* The CUDA driver, with one stream. backend/stand_in_card.c has the rest of its calls. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/driver.h"
#include "backend/stand_in_cuda.h"
#include "machine.h"

enum {
    OUT_OF_MEMORY = 2,
    INVALID_PTX = 218,
    NOT_FOUND = 500,
    ILLEGAL_ADDRESS = 700,
    VARIABLE_BYTES = 64
};

struct CUevent_st {
    double seconds;
};

static recording *capture;
static max_align_t only; /* the context, the stream, and every link */

CUresult cuGetErrorName(CUresult result, const char **name)
{
    *name = "CUDA_ERROR_SIMULATED";
    return 0;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    const fate card = fate_of(" card ");
    host_spend(card.opening_seconds);
    if (++host_state()->contexts > card.most_contexts && card.most_contexts > 0) {
        host_state()->contexts--;
        return OUT_OF_MEMORY;
    }
    *context = (CUcontext)&only;
    return 0;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    host_state()->contexts--;
    return 0;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    *stream = (CUstream)&only;
    return 0;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    snprintf(name, (size_t)size, CARD_NAME);
    return 0;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device)
{
    memcpy(uuid, card_uuid(), sizeof *uuid);
    return 0;
}

CUresult cuDeviceTotalMem_v2(size_t *size, CUdevice device)
{
    *size = card_memory_bytes();
    return 0;
}

/* ---- Memory ---- */

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    *address = (uintptr_t)malloc(size);
    return 0;
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    free(kr_cuda_pointer(address));
    return 0;
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    card_copy(kr_cuda_pointer(to), from, size);
    return 0;
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    card_copy(to, kr_cuda_pointer(from), size);
    return 0;
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    if (capture) {
        card_record_copy(capture, kr_cuda_pointer(to), kr_cuda_pointer(from), size);
    } else {
        card_copy(kr_cuda_pointer(to), kr_cuda_pointer(from), size);
    }
    return 0;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t size, CUstream stream)
{
    memset(kr_cuda_pointer(to), byte, size);
    return 0;
}

CUresult cuMemHostAlloc(void **address, size_t size, unsigned flags)
{
    *address = malloc(size);
    return 0;
}

CUresult cuMemFreeHost(void *address)
{
    free(address);
    return 0;
}

/* ---- Textures and surfaces, which keep their texels, and which no kernel reads ---- */

CUresult cuArray3DCreate_v2(CUarray *array, const kr_cu_array_shape *shape)
{
    *array = calloc(shape->size[0] * kr_max(shape->size[1], 1) * kr_max(shape->size[2], 1),
                    MOST_TEXEL_BYTES);
    return 0;
}

CUresult cuArrayDestroy(CUarray array)
{
    free(array);
    return 0;
}

CUresult cuMemcpy3DAsync_v2(const kr_cu_copy *copy, CUstream stream)
{
    card_copy(copy->to.array ? (void *)copy->to.array : (void *)copy->to.host,
              copy->from.array ? copy->from.array : copy->from.host,
              copy->size[0] * copy->size[1] * copy->size[2]);
    return 0;
}

CUresult cuSurfObjectCreate(unsigned long long *object, const void *resource)
{
    *object = 1;
    return 0;
}

CUresult cuTexObjectCreate(unsigned long long *object, const void *resource, const void *sampling,
                           const void *view)
{
    return cuSurfObjectCreate(object, resource);
}

/* ---- Modules ---- */

static void *linked;

CUresult cuLinkCreate_v2(unsigned count, CUjit_option *options, void **values, CUlinkState *link)
{
    *link = (CUlinkState)&only;
    return 0;
}

CUresult cuLinkAddData_v2(CUlinkState link, CUjitInputType type, void *data, size_t size,
                          const char *name, unsigned count, CUjit_option *options, void **values)
{
    linked = data;
    return 0;
}

CUresult cuLinkComplete(CUlinkState link, void **cubin, size_t *size)
{
    *cubin = linked;
    *size = strlen(linked) + 1;
    return 0;
}

/* Every variable is this one. */
CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule handle, const char *name)
{
    static char variable[VARIABLE_BYTES];
    *address = (uintptr_t)variable;
    *size = sizeof variable;
    return 0;
}

CUresult cuModuleLoadData(CUmodule *handle, const void *image)
{
    module loaded;
    host_spend(BUILD_SECONDS);
    if (!ptx_load(image, "cuda", &loaded)) {
        return INVALID_PTX;
    }
    *handle = memcpy(malloc(sizeof loaded), &loaded, sizeof loaded);
    return 0;
}

CUresult cuModuleUnload(CUmodule handle)
{
    free(handle);
    return 0;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule handle, const char *name)
{
    *function = (CUfunction)ptx_find((module *)handle, name);
    return *function ? 0 : NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    *value = attribute == KR_CU_FUNC_MAX_THREADS_PER_BLOCK ? STAND_IN_RESIDENT_ITEMS
             : attribute == KR_CU_FUNC_NUM_REGS            ? ((kernel *)function)->registers
                                                           : 0;
    return 0;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *groups, CUfunction function, int items,
                                                     size_t shared_bytes)
{
    *groups = STAND_IN_RESIDENT_ITEMS / items;
    return 0;
}

/* ---- The stream ---- */

CUresult cuLaunchKernel(CUfunction function, unsigned groups_x, unsigned groups_y,
                        unsigned groups_z, unsigned items_x, unsigned items_y, unsigned items_z,
                        unsigned shared_bytes, CUstream stream, void **arguments, void **extra)
{
    launch work = {(kernel *)function, .group_items = (size_t)items_x * items_y * items_z};
    if (work.kernel->reads_environment) {
        return ILLEGAL_ADDRESS;
    }
    for (size_t i = 0; i < work.kernel->parameter_count; i++) {
        memcpy(&work.arguments[i], arguments[i],
               work.kernel->parameters[i].is_buffer ? sizeof(CUdeviceptr) : sizeof(uint32_t));
    }
    if (capture) {
        card_record(capture, &work);
    } else {
        card_launch(&work);
    }
    return 0;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    card_wait();
    return 0;
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    *event = calloc(1, sizeof **event);
    return 0;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    event->seconds = card_done_seconds();
    return 0;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    *milliseconds = (float)(1e3 * (end->seconds - start->seconds));
    host_spend(fate_of(" card ").timer_seconds);
    return 0;
}

CUresult cuEventDestroy_v2(CUevent event)
{
    free(event);
    return 0;
}

/* ---- Graphs ---- */

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode)
{
    capture = calloc(1, sizeof *capture);
    return 0;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    *graph = (CUgraph)capture;
    capture = NULL;
    return 0;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *made, CUgraph graph, unsigned long long flags)
{
    *made = memcpy(malloc(sizeof(recording)), graph, sizeof(recording));
    return 0;
}

CUresult cuGraphLaunch(CUgraphExec made, CUstream stream)
{
    card_replay((recording *)made);
    return 0;
}

CUresult cuGraphDestroy(CUgraph graph)
{
    free(graph);
    return 0;
}

CUresult cuGraphExecDestroy(CUgraphExec made)
{
    free(made);
    return 0;
}
