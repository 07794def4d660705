/* CUDA, through the driver API and NVRTC. */
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "backend/cuda/driver.h"
#include "backend/cuda/nvrtc.h"

typedef struct {
    CUdevice device;
    CUcontext context;
    CUstream stream;
    CUevent start;
    CUevent end;
    kr_nvrtc nvrtc;
    kr_math math;
} cuda_lane;

typedef struct {
    CUdeviceptr base;
    CUdeviceptr data; /* past the front guard */
} cuda_buffer;

typedef struct {
    CUmodule module;
    CUfunction function;
} cuda_kernel;

static uint32_t attribute(CUdevice device, unsigned name)
{
    int value = 0;
    kr_cuda.cuDeviceGetAttribute(&value, name, device);
    return (uint32_t)value;
}

static int architecture_of(CUdevice device)
{
    return (int)(10 * attribute(device, KR_CU_COMPUTE_CAPABILITY_MAJOR) +
                 attribute(device, KR_CU_COMPUTE_CAPABILITY_MINOR));
}

static int driver_version(void)
{
    int version = 0;
    kr_cuda.cuDriverGetVersion(&version);
    return version;
}

static void describe_driver(CUdevice device, kr_adapter *adapter)
{
    int version = driver_version();
    char compiler[32] = "no NVRTC";
    kr_nvrtc nvrtc;
    kr_error problem;
    if (kr_nvrtc_find(architecture_of(device), version, &nvrtc, &problem) == KR_OK) {
        kr_format(compiler, sizeof compiler, "NVRTC %d.%d", nvrtc.version / 1000,
                  nvrtc.version % 1000 / 10);
    } else {
        kr_format(adapter->problem, sizeof adapter->problem, "%s", problem.message);
    }
    if (attribute(device, KR_CU_COMPUTE_MODE) == KR_CU_COMPUTEMODE_PROHIBITED) {
        kr_format(adapter->problem, sizeof adapter->problem,
                  "the card's compute mode is Prohibited");
    }
    kr_format(adapter->driver, sizeof adapter->driver, "CUDA %d.%d, %s, sm_%d", version / 1000,
              version % 1000 / 10, compiler, architecture_of(device));
}

static kr_status describe(kr_adapter *adapter, kr_error *error)
{
    CUdevice device;
    CUuuid uuid;
    size_t memory_bytes;
    KR_TRY(KR_CUDA(error, cuDeviceGet, &device, (int)adapter->index));
    KR_TRY(KR_CUDA(error, cuDeviceGetName, adapter->name, (int)sizeof adapter->name, device));
    KR_TRY(KR_CUDA(error, cuDeviceGetUuid, &uuid, device));
    KR_TRY(KR_CUDA(error, cuDeviceTotalMem_v2, &memory_bytes, device));
    describe_driver(device, adapter);
    adapter->vendor = KR_VENDOR_NVIDIA;
    adapter->kind = attribute(device, KR_CU_INTEGRATED) ? KR_DEVICE_INTEGRATED_GPU : KR_DEVICE_GPU;
    memcpy(adapter->identity.uuid, uuid.bytes, KR_UUID_BYTES);
    kr_identity_set_pci(&adapter->identity, attribute(device, KR_CU_PCI_DOMAIN_ID),
                        attribute(device, KR_CU_PCI_BUS_ID), attribute(device, KR_CU_PCI_DEVICE_ID),
                        0);
    adapter->facts = (kr_facts){
        .memory_bytes = memory_bytes,
        .cache_bytes = attribute(device, KR_CU_L2_CACHE_SIZE),
        .compute_units = attribute(device, KR_CU_MULTIPROCESSOR_COUNT),
        .exclusive = attribute(device, KR_CU_COMPUTE_MODE) == KR_CU_COMPUTEMODE_EXCLUSIVE_PROCESS,
    };
    adapter->limits.buffer_bytes = memory_bytes;
    adapter->limits.local_bytes = attribute(device, KR_CU_MAX_SHARED_MEMORY_PER_BLOCK);
    adapter->limits.group_items = attribute(device, KR_CU_MAX_THREADS_PER_BLOCK);
    for (unsigned axis = 0; axis < 3; axis++) {
        adapter->limits.group_size[axis] = attribute(device, KR_CU_MAX_BLOCK_DIM_X + axis);
        adapter->limits.groups[axis] = attribute(device, KR_CU_MAX_GRID_DIM_X + axis);
    }
    adapter->target =
        (kr_target){.language = KR_LANGUAGE_CUDA, .has_double = true, .has_int64 = true};
    return KR_OK;
}

static kr_status enumerate(const kr_visibility *visibility, kr_adapters *adapters, kr_error *error)
{
    (void)visibility;
    int count;
    KR_TRY(kr_cuda_load(error));
    KR_TRY(KR_CUDA(error, cuDeviceGetCount, &count));
    for (uint32_t i = 0; i < (uint32_t)count && i < KR_MAX_ADAPTERS; i++) {
        KR_TRY(describe(kr_adapters_add(adapters, i), error));
    }
    return KR_OK;
}

static kr_status open_lane(const kr_adapter *adapter, const kr_setup *setup, void **handle,
                           kr_notes *notes, kr_error *error)
{
    KR_TRY(kr_cuda_load(error));
    cuda_lane *lane = *handle = kr_allocate(1, sizeof *lane);
    lane->math = setup->math;
    KR_TRY(KR_CUDA(error, cuDeviceGet, &lane->device, (int)adapter->index));
    KR_TRY(kr_nvrtc_find(architecture_of(lane->device), driver_version(), &lane->nvrtc, error));
    if (lane->nvrtc.fit.output == KR_NVRTC_PTX) {
        kr_notes_add(notes,
                     "this NVRTC makes no cubin for the card, so the driver compiled its PTX");
    }
    KR_TRY(KR_CUDA(error, cuDevicePrimaryCtxRetain, &lane->context, lane->device));
    KR_TRY(KR_CUDA(error, cuCtxSetCurrent, lane->context));
    KR_TRY(KR_CUDA(error, cuStreamCreate, &lane->stream, KR_CU_STREAM_NON_BLOCKING));
    KR_TRY(KR_CUDA(error, cuEventCreate, &lane->start, 0));
    return KR_CUDA(error, cuEventCreate, &lane->end, 0);
}

static void close_lane(void *handle)
{
    cuda_lane *lane = handle;
    if (lane->end) {
        kr_cuda.cuEventDestroy_v2(lane->start);
        kr_cuda.cuEventDestroy_v2(lane->end);
        kr_cuda.cuStreamDestroy_v2(lane->stream);
    }
    if (lane->context) {
        kr_cuda.cuDevicePrimaryCtxRelease_v2(lane->device);
    }
    free(lane);
}

static kr_status create_buffer(void *handle, uint64_t size_bytes, void **buffer, kr_error *error)
{
    (void)handle;
    CUdeviceptr base;
    KR_TRY(KR_CUDA(error, cuMemAlloc_v2, &base, size_bytes));
    cuda_buffer *made = *buffer = kr_allocate(1, sizeof *made);
    *made = (cuda_buffer){base, base + KR_GUARD_BYTES};
    return KR_OK;
}

static kr_status write_buffer(void *handle, void *buffer, uint64_t offset_bytes, const void *data,
                              uint64_t size_bytes, kr_error *error)
{
    const cuda_lane *lane = handle;
    const cuda_buffer *to = buffer;
    KR_TRY(KR_CUDA(error, cuMemcpyHtoDAsync_v2, to->base + offset_bytes, data, size_bytes,
                   lane->stream));
    return KR_CUDA(error, cuStreamSynchronize, lane->stream);
}

static kr_status read_buffer(void *handle, void *buffer, uint64_t offset_bytes, void *data,
                             uint64_t size_bytes, kr_error *error)
{
    const cuda_lane *lane = handle;
    const cuda_buffer *from = buffer;
    KR_TRY(KR_CUDA(error, cuMemcpyDtoHAsync_v2, data, from->base + offset_bytes, size_bytes,
                   lane->stream));
    return KR_CUDA(error, cuStreamSynchronize, lane->stream);
}

static void free_buffer(void *handle, void *buffer)
{
    (void)handle;
    kr_cuda.cuMemFree_v2(((cuda_buffer *)buffer)->base);
    free(buffer);
}

static kr_status build(void *handle, const kr_build *order, void **kernel, kr_build_report *report,
                       kr_error *error)
{
    const cuda_lane *lane = handle;
    const kr_translation *translation = order->translation;
    cuda_kernel *built = *kernel = kr_allocate(1, sizeof *built);
    kr_arena arena = {0};
    kr_nvrtc_result result;
    kr_status status = kr_nvrtc_compile(&lane->nvrtc, order->source, translation, lane->math,
                                        &arena, &result, error);
    if (status == KR_OK) {
        kr_ptx_collect(result.ptx, translation->entry, &report->instructions);
        status = KR_CUDA(error, cuModuleLoadData, &built->module, result.image);
    }
    kr_arena_free(&arena);
    KR_TRY(status);
    return KR_CUDA(error, cuModuleGetFunction, &built->function, built->module, translation->entry);
}

static void free_kernel(void *handle, void *kernel)
{
    (void)handle;
    cuda_kernel *built = kernel;
    if (built->module) {
        kr_cuda.cuModuleUnload(built->module);
    }
    free(built);
}

static kr_status issue(const cuda_lane *lane, const kr_bound_command *command, kr_error *error)
{
    if (!command->kernel) {
        const cuda_buffer *from = command->arguments[0].buffer;
        const cuda_buffer *to = command->arguments[1].buffer;
        return KR_CUDA(error, cuMemcpyDtoDAsync_v2, to->data, from->data, command->copy_bytes,
                       lane->stream);
    }
    void *arguments[KR_MAX_BOUND_ARGUMENTS];
    for (size_t i = 0; i < command->argument_count; i++) {
        cuda_buffer *buffer = command->arguments[i].buffer;
        arguments[i] = buffer ? (void *)&buffer->data : (void *)command->arguments[i].value;
    }
    const cuda_kernel *kernel = command->kernel;
    const uint32_t *groups = command->groups;
    const uint32_t *items = command->local_size;
    return KR_CUDA(error, cuLaunchKernel, kernel->function, groups[0], groups[1], groups[2],
                   items[0], items[1], items[2], 0, lane->stream, arguments, NULL);
}

static kr_status run(void *handle, const kr_bound_batch *batch, uint64_t total,
                     double *device_seconds, kr_error *error)
{
    const cuda_lane *lane = handle;
    if (device_seconds) {
        KR_TRY(KR_CUDA(error, cuEventRecord, lane->start, lane->stream));
    }
    for (uint64_t i = 0; i < total; i++) {
        KR_TRY(issue(lane, &batch->commands[kr_command_at(batch, i)], error));
    }
    if (device_seconds) {
        KR_TRY(KR_CUDA(error, cuEventRecord, lane->end, lane->stream));
    }
    KR_TRY(KR_CUDA(error, cuStreamSynchronize, lane->stream));
    if (device_seconds) {
        float milliseconds;
        KR_TRY(KR_CUDA(error, cuEventElapsedTime, &milliseconds, lane->start, lane->end));
        *device_seconds = milliseconds * 1e-3;
    }
    return KR_OK;
}

const kr_backend kr_backend_cuda = {
    .enumerate = enumerate,
    .open = open_lane,
    .close = close_lane,
    .create_buffer = create_buffer,
    .write = write_buffer,
    .read = read_buffer,
    .free_buffer = free_buffer,
    .build = build,
    .free_kernel = free_kernel,
    .run = run,
};
