/* CUDA, through the driver API and NVRTC. */
#include <stdlib.h>

#include "backend/cuda/lane.h"
#include "backend/cuda/texture.h"
#include "base/number.h"

typedef struct {
    CUdeviceptr base;
    CUdeviceptr data;       /* past the front guard, unless it is a variable */
    kr_cuda_module *module; /* whose variable it stands for, or NULL */
    size_t variable_bytes;
    kr_cuda_texture texture; /* where it is one, kernels get this */
} cuda_buffer;

static kr_status open_lane(const kr_adapter *adapter, const kr_setup *setup, void **handle,
                           kr_notes *notes, kr_error *error)
{
    KR_TRY(kr_cuda_load(error));
    kr_cuda_lane *lane = *handle = kr_allocate(1, sizeof *lane);
    lane->math = setup->math;
    KR_TRY(KR_CUDA(error, cuDeviceGet, &lane->device, (int)adapter->index));
    kr_cuda_versions versions;
    KR_TRY(kr_cuda_ask_versions(lane->device, &versions, error));
    KR_TRY(kr_nvrtc_find(versions.architecture, versions.driver, &lane->nvrtc, error));
    if (lane->nvrtc.fit.output == KR_NVRTC_PTX) {
        kr_notes_add(notes,
                     "this NVRTC makes no cubin for the card, so the driver compiled its PTX");
    }
    if (kr_cuda_attribute(lane->device, KR_CU_KERNEL_EXEC_TIMEOUT)) {
        kr_notes_add(notes, "the GPU has a watchdog, as one with a display does: it ends a launch "
                            "of a few seconds, and a desktop's work disturbs the times");
    }
    KR_TRY(KR_CUDA(error, cuDevicePrimaryCtxRetain, &lane->context, lane->device));
    KR_TRY(KR_CUDA(error, cuCtxSetCurrent, lane->context));
    KR_TRY(KR_CUDA(error, cuStreamCreate, &lane->stream, KR_CU_STREAM_NON_BLOCKING));
    KR_TRY(KR_CUDA(error, cuEventCreate, &lane->start, 0));
    return KR_CUDA(error, cuEventCreate, &lane->end, 0);
}

static void close_lane(void *handle)
{
    kr_cuda_lane *lane = handle;
    if (lane->end) {
        KR_CUDA_CALL(cuEventDestroy_v2, lane->start);
        KR_CUDA_CALL(cuEventDestroy_v2, lane->end);
        KR_CUDA_CALL(cuStreamDestroy_v2, lane->stream);
    }
    if (lane->context) {
        KR_CUDA_CALL(cuDevicePrimaryCtxRelease_v2, lane->device);
    }
    free(lane);
}

static kr_status create_buffer(void *handle, uint64_t size_bytes, void **buffer, kr_error *error)
{
    (void)handle;
    CUdeviceptr base;
    KR_TRY(KR_CUDA(error, cuMemAlloc_v2, &base, size_bytes));
    cuda_buffer *made = *buffer = kr_allocate(1, sizeof *made);
    *made = (cuda_buffer){.base = base, .data = base + KR_GUARD_BYTES};
    return KR_OK;
}

static kr_status create_image(void *handle, const kr_image_view *view, void **buffer,
                              kr_error *error)
{
    if (view->kind == KR_LINEAR_TEXTURE) {
        uint64_t size_bytes =
            (uint64_t)view->size[0] * view->channel_count * view->channel.size_bytes;
        KR_TRY(create_buffer(handle, kr_buffer_footprint(size_bytes), buffer, error));
    } else {
        *buffer = kr_allocate(1, sizeof(cuda_buffer));
    }
    cuda_buffer *made = *buffer;
    return kr_cuda_texture_create(view, made->data, &made->texture, error);
}

/* A transfer lies in one guard, or between them. */
static CUdeviceptr address_of(const cuda_buffer *buffer, uint64_t offset_bytes)
{
    bool in_variable = offset_bytes - KR_GUARD_BYTES < buffer->variable_bytes;
    return in_variable ? buffer->data + offset_bytes - KR_GUARD_BYTES : buffer->base + offset_bytes;
}

static kr_status write_buffer(void *handle, void *buffer, uint64_t offset_bytes, const void *data,
                              uint64_t size_bytes, kr_error *error)
{
    const kr_cuda_lane *lane = handle;
    const cuda_buffer *to = buffer;
    if (to->texture.array) {
        return kr_cuda_texture_copy(&to->texture, data, NULL, lane->stream, error);
    }
    KR_TRY(KR_CUDA(error, cuMemcpyHtoDAsync_v2, address_of(to, offset_bytes), data, size_bytes,
                   lane->stream));
    return KR_CUDA(error, cuStreamSynchronize, lane->stream);
}

static kr_status read_buffer(void *handle, void *buffer, uint64_t offset_bytes, void *data,
                             uint64_t size_bytes, kr_error *error)
{
    const kr_cuda_lane *lane = handle;
    const cuda_buffer *from = buffer;
    if (from->texture.array) {
        return kr_cuda_texture_copy(&from->texture, NULL, data, lane->stream, error);
    }
    KR_TRY(KR_CUDA(error, cuMemcpyDtoHAsync_v2, data, address_of(from, offset_bytes), size_bytes,
                   lane->stream));
    return KR_CUDA(error, cuStreamSynchronize, lane->stream);
}

static void free_buffer(void *handle, void *buffer)
{
    cuda_buffer *owned = buffer;
    kr_cuda_texture_free(&owned->texture);
    KR_CUDA_CALL(cuMemFree_v2, owned->base);
    kr_cuda_module_release(&((kr_cuda_lane *)handle)->modules, owned->module);
    free(owned);
}

static kr_status create_pinned(void *handle, uint64_t size_bytes, void **buffer, void **address,
                               kr_error *error)
{
    (void)handle;
    KR_TRY(KR_CUDA(error, cuMemHostAlloc, address, size_bytes, 0));
    *buffer = *address;
    return KR_OK;
}

static void free_pinned(void *handle, void *buffer)
{
    (void)handle;
    KR_CUDA_CALL(cuMemFreeHost, buffer);
}

static kr_status attach(void *handle, void *buffer, uint64_t size_bytes, void *kernel,
                        const char *variable, kr_error *error)
{
    kr_cuda_lane *lane = handle;
    cuda_buffer *owned = buffer;
    kr_cuda_module *module = ((kr_cuda_kernel *)kernel)->module;
    const char *symbol = kr_cuda_module_symbol(module, variable);
    if (!symbol || owned->module == module) {
        return KR_OK;
    }
    CUdeviceptr address;
    size_t variable_bytes;
    KR_TRY(KR_CUDA(error, cuModuleGetGlobal_v2, &address, &variable_bytes, module->handle, symbol));
    if (variable_bytes != size_bytes) {
        return KR_FAIL(error, KR_FAILED, "'%s' has %zu bytes, and its buffer has %s", variable,
                       variable_bytes, kr_label_exact_bytes(size_bytes).text);
    }
    KR_TRY(KR_CUDA(error, cuMemcpyDtoDAsync_v2, address, owned->data, size_bytes, lane->stream));
    KR_TRY(KR_CUDA(error, cuStreamSynchronize, lane->stream));
    kr_cuda_module_release(&lane->modules, owned->module);
    *owned = (cuda_buffer){owned->base, address, module, .variable_bytes = variable_bytes};
    module->holder_count++;
    return KR_OK;
}

static kr_status issue(const kr_cuda_lane *lane, const kr_bound_command *command, kr_error *error)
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
        arguments[i] = !buffer                  ? (void *)command->arguments[i].value
                       : buffer->texture.object ? &buffer->texture.object
                                                : &buffer->data;
    }
    const kr_cuda_kernel *kernel = command->kernel;
    const uint32_t *groups = command->groups;
    const uint32_t *items = command->local_size;
    return KR_CUDA(error, cuLaunchKernel, kernel->function, groups[0], groups[1], groups[2],
                   items[0], items[1], items[2], kernel->shared_bytes, lane->stream, arguments,
                   NULL);
}

/* A recording is a graph, captured from the stream. */
static kr_status record(void *handle, const kr_bound_batch *batch, size_t first, size_t end,
                        void **recording, kr_error *error)
{
    const kr_cuda_lane *lane = handle;
    if (!kr_cuda.cuGraphInstantiateWithFlags) {
        return KR_FAIL(error, KR_UNSUPPORTED, "recording needs a driver of CUDA 11.4 or later");
    }
    KR_TRY(KR_CUDA(error, cuStreamBeginCapture_v2, lane->stream, KR_CU_CAPTURE_THREAD_LOCAL));
    kr_status status = KR_OK;
    for (size_t i = first; status == KR_OK && i < end; i++) {
        status = issue(lane, &batch->commands[kr_command_at(batch, i)], error);
    }
    CUgraph graph = NULL;
    CUgraphExec made = NULL;
    CUresult ended = KR_CUDA_CALL(cuStreamEndCapture, lane->stream, &graph);
    status = status == KR_OK ? kr_cuda_check(ended, "cuStreamEndCapture", error) : status;
    status =
        status == KR_OK ? KR_CUDA(error, cuGraphInstantiateWithFlags, &made, graph, 0) : status;
    if (graph) {
        KR_CUDA_CALL(cuGraphDestroy, graph);
    }
    *recording = made;
    return status;
}

static void free_recording(void *handle, void *recording)
{
    (void)handle;
    KR_CUDA_CALL(cuGraphExecDestroy, recording);
}

static kr_status run(void *handle, const kr_bound_batch *batch, uint64_t total, bool waits,
                     double *device_seconds, kr_error *error)
{
    const kr_cuda_lane *lane = handle;
    if (device_seconds) {
        KR_TRY(KR_CUDA(error, cuEventRecord, lane->start, lane->stream));
    }
    for (uint64_t i = 0; i < total; i++) {
        KR_TRY(batch->recordings
                   ? KR_CUDA(error, cuGraphLaunch, kr_recording_at(batch, i), lane->stream)
                   : issue(lane, &batch->commands[kr_command_at(batch, i)], error));
    }
    if (device_seconds) {
        KR_TRY(KR_CUDA(error, cuEventRecord, lane->end, lane->stream));
    }
    KR_TRY(waits ? KR_CUDA(error, cuStreamSynchronize, lane->stream) : KR_OK);
    if (device_seconds) {
        float milliseconds;
        KR_TRY(KR_CUDA(error, cuEventElapsedTime, &milliseconds, lane->start, lane->end));
        *device_seconds = milliseconds * 1e-3;
    }
    return KR_OK;
}

static void *native_queue(void *handle, bool is_timed)
{
    (void)is_timed;
    return ((kr_cuda_lane *)handle)->stream;
}

static void *native_buffer(void *buffer)
{
    return kr_cuda_pointer(((cuda_buffer *)buffer)->data);
}

const kr_backend kr_backend_cuda = {
    .enumerate = kr_cuda_enumerate,
    .open = open_lane,
    .close = close_lane,
    .create_buffer = create_buffer,
    .write = write_buffer,
    .read = read_buffer,
    .create_image = create_image,
    .free_buffer = free_buffer,
    .create_pinned = create_pinned,
    .free_pinned = free_pinned,
    .build = kr_cuda_build,
    .free_kernel = kr_cuda_free_kernel,
    .inspect = kr_cuda_inspect,
    .attach = attach,
    .run = run,
    .record = record,
    .free_recording = free_recording,
    .native_queue = native_queue,
    .native_buffer = native_buffer,
};
