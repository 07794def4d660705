#include "backend/libraries/nvidia.h"

#include <limits.h>
#include <math.h>

#include "backend/cuda/toolkit.h"

enum {
    TRIALS = 3 /* of each rival; its best one counts */
};

typedef struct {
    const kr_nvidia_library *library;
    void *state;
    bool has_started;
    kr_error *obstacle; /* of the first copy that was found and is of no use */
} search;

static void search_folder(void *shared, const char *folder)
{
    search *found = shared;
    const kr_nvidia_library *library = found->library;
    for (const char *const *file = library->files; *file && !found->has_started; file++) {
        char path[PATH_MAX];
        kr_error error;
        kr_format(path, sizeof path, "%s%s", folder, *file);
        if (KR_CALLING("dlopen", kr_library_load(path, library->symbols, library->symbol_count,
                                                 library->table, &error)) == KR_OK) {
            found->has_started = library->start(found->state, &error) == KR_OK;
        }
        if (!found->has_started && !found->obstacle->message[0] &&
            !strstr(error.message, " was not found")) {
            *found->obstacle = error;
        }
    }
}

kr_status kr_nvidia_find(const kr_nvidia_library *library, void *state, kr_error *error)
{
    kr_error obstacle = {""};
    search found = {library, state, false, &obstacle};
    kr_toolkit_search(search_folder, &found);
    if (found.has_started) {
        return KR_OK;
    }
    if (obstacle.message[0]) {
        return KR_FAIL(error, KR_UNAVAILABLE,
                       "%s does not start: %s; install one that suits the card and its driver",
                       library->name, obstacle.message);
    }
    return KR_FAIL(error, KR_UNAVAILABLE, "%s was not found; install %s, or set CUDA_HOME",
                   library->name, library->packages);
}

kr_nvidia_version kr_nvidia_version_of(const char *name,
                                       unsigned (*get_property)(libraryPropertyType, int *))
{
    int parts[3] = {0};
    for (libraryPropertyType part = 0; part < KR_COUNT(parts); part++) {
        if (KR_CALLING(name, get_property(part, &parts[part])) != 0) {
            return (kr_nvidia_version){"unknown"};
        }
    }
    kr_nvidia_version version;
    kr_format(version.text, sizeof version.text, "%d.%d.%d", parts[0], parts[1], parts[2]);
    return version;
}

kr_status kr_nvidia_allocate(CUstream stream, uint64_t size_bytes, void **memory, kr_error *error)
{
    *memory = NULL;
    if (size_bytes == 0) {
        return KR_OK;
    }
    CUdeviceptr address;
    KR_TRY(KR_CUDA(error, cuMemAlloc_v2, &address, size_bytes));
    *memory = kr_cuda_pointer(address);
    return kr_nvidia_clear(stream, *memory, size_bytes, error);
}

void kr_nvidia_free(void *memory)
{
    if (memory) {
        KR_CUDA_CALL(cuMemFree_v2, (uintptr_t)memory);
    }
}

kr_status kr_nvidia_clear(CUstream stream, void *memory, uint64_t size_bytes, kr_error *error)
{
    return KR_CUDA(error, cuMemsetD8Async, (uintptr_t)memory, 0, size_bytes, stream);
}

kr_status kr_nvidia_copy(CUstream stream, void *to, const void *from, uint64_t size_bytes,
                         kr_error *error)
{
    return KR_CUDA(error, cuMemcpyDtoDAsync_v2, (uintptr_t)to, (uintptr_t)from, size_bytes, stream);
}

kr_status kr_nvidia_queue_open(kr_nvidia_queue *queue, const kr_context *context, kr_error *error)
{
    queue->stream = kr_context_native_queue(context, false);
    KR_TRY(KR_CUDA(error, cuEventCreate, &queue->start, 0));
    return KR_CUDA(error, cuEventCreate, &queue->end, 0);
}

void kr_nvidia_queue_close(const kr_nvidia_queue *queue)
{
    if (queue->start) {
        KR_CUDA_CALL(cuEventDestroy_v2, queue->start);
    }
    if (queue->end) {
        KR_CUDA_CALL(cuEventDestroy_v2, queue->end);
    }
}

kr_status kr_nvidia_run(const kr_nvidia_queue *queue, kr_nvidia_pass pass, uint64_t count,
                        double *device_seconds, kr_error *error)
{
    KR_TRY(device_seconds ? KR_CUDA(error, cuEventRecord, queue->start, queue->stream) : KR_OK);
    for (uint64_t i = 0; i < count; i++) {
        KR_TRY(pass.issue(pass.state, error));
    }
    KR_TRY(device_seconds ? KR_CUDA(error, cuEventRecord, queue->end, queue->stream) : KR_OK);
    KR_TRY(KR_CUDA(error, cuStreamSynchronize, queue->stream));
    if (device_seconds) {
        float milliseconds;
        KR_TRY(KR_CUDA(error, cuEventElapsedTime, &milliseconds, queue->start, queue->end));
        *device_seconds = milliseconds * 1e-3;
    }
    return KR_OK;
}

/* They take turns, since the clocks may still be rising. */
kr_status kr_nvidia_choose(const kr_nvidia_queue *queue, kr_nvidia_issue *issue,
                           void *const states[2], uint64_t count, size_t *faster, kr_error *error)
{
    double best_seconds[] = {INFINITY, INFINITY};
    for (size_t turn = 0; turn < 2 * TRIALS; turn++) {
        double seconds;
        KR_TRY(kr_nvidia_run(queue, (kr_nvidia_pass){issue, states[turn % 2]}, count, &seconds,
                             error));
        best_seconds[turn % 2] = fmin(best_seconds[turn % 2], seconds);
    }
    *faster = best_seconds[1] < best_seconds[0];
    return KR_OK;
}
