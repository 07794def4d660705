/* OpenMP: buffers are host memory, and a kernel is a function from the workload's table. */
#include <errno.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include "backend/backend.h"
#include "base/clock.h"
#include "base/host.h"

enum {
    PAGE_BYTES = 4096,
    COPY_CHUNK_BYTES = 1 << 20
};

typedef struct {
    unsigned char *bytes;
    size_t size_bytes;
} host_buffer;

typedef struct {
    const kr_host_kernel *function;
    const kr_source *source;
} host_kernel;

static kr_status enumerate(const kr_visibility *visibility, kr_adapters *adapters, kr_error *error)
{
    (void)visibility;
    (void)error;
    kr_host host = kr_host_describe();
    kr_adapter *adapter = kr_adapters_add(adapters, 0);
    kr_format(adapter->name, sizeof adapter->name, "%s", host.processor);
    int threads = omp_get_max_threads();
    threads = threads < omp_get_thread_limit() ? threads : omp_get_thread_limit();
    kr_format(adapter->driver, sizeof adapter->driver, "OpenMP %d, %d thread%s, %s", _OPENMP,
              threads, threads == 1 ? "" : "s", kr_simd_name(kr_host_simd()));
    adapter->kind = KR_DEVICE_CPU;
    adapter->target.has_double = true;
    adapter->target.has_int64 = true;
    adapter->limits = (kr_limits){
        .buffer_bytes = host.memory_bytes,
        .local_bytes = UINT32_MAX,
        .group_items = UINT32_MAX,
        .group_size = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
        .groups = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
    };
    return KR_OK;
}

/* The setting belongs to each thread, and the team lasts from one parallel region to the next. */
static void flush_denormals(bool flush)
{
#ifdef __x86_64__
    const unsigned flags = _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;
#pragma omp parallel
    _mm_setcsr(flush ? _mm_getcsr() | flags : _mm_getcsr() & ~flags);
#else
    (void)flush;
#endif
}

static kr_status open_host(const kr_adapter *adapter, const kr_setup *setup, void **handle,
                           kr_notes *notes, kr_error *error)
{
    (void)adapter;
    (void)notes;
    (void)error;
    *handle = memcpy(kr_allocate(1, sizeof *setup), setup, sizeof *setup);
    flush_denormals(setup->math == KR_MATH_FAST);
    return KR_OK;
}

static void close_host(void *handle)
{
    flush_denormals(false);
    free(handle);
}

static kr_status create_buffer(void *handle, uint64_t size_bytes, void **buffer, kr_error *error)
{
    (void)handle;
    unsigned char *bytes =
        mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED) {
        return KR_FAIL(error, KR_FAILED, "mmap: %s", strerror(errno));
    }
    madvise(bytes, size_bytes, MADV_HUGEPAGE);
    /* A page lies near the core that first touches it, so touch them as a kernel will. */
#pragma omp parallel for schedule(static)
    for (size_t offset = 0; offset < size_bytes; offset += PAGE_BYTES) {
        bytes[offset] = 0;
    }
    host_buffer *made = *buffer = kr_allocate(1, sizeof *made);
    *made = (host_buffer){bytes, size_bytes};
    return KR_OK;
}

static void copy(unsigned char *to, const unsigned char *from, size_t size_bytes)
{
#pragma omp parallel for schedule(static) if (size_bytes > COPY_CHUNK_BYTES)
    for (size_t offset = 0; offset < size_bytes; offset += COPY_CHUNK_BYTES) {
        memcpy(to + offset, from + offset, kr_min(COPY_CHUNK_BYTES, size_bytes - offset));
    }
}

static unsigned char *address(const void *buffer, uint64_t offset_bytes)
{
    return ((const host_buffer *)buffer)->bytes + offset_bytes;
}

static kr_status write_buffer(void *handle, void *buffer, uint64_t offset_bytes, const void *data,
                              uint64_t size_bytes, kr_error *error)
{
    (void)handle;
    (void)error;
    copy(address(buffer, offset_bytes), data, size_bytes);
    return KR_OK;
}

static kr_status read_buffer(void *handle, void *buffer, uint64_t offset_bytes, void *data,
                             uint64_t size_bytes, kr_error *error)
{
    (void)handle;
    (void)error;
    copy(data, address(buffer, offset_bytes), size_bytes);
    return KR_OK;
}

static void free_buffer(void *handle, void *buffer)
{
    (void)handle;
    host_buffer *owned = buffer;
    munmap(owned->bytes, owned->size_bytes);
    free(owned);
}

static void do_nothing(const kr_host_launch *launch)
{
    (void)launch;
#pragma omp parallel
    {
#pragma omp barrier
    }
}

static const kr_host_kernel *find_function(const kr_host_kernel *table, const char *name)
{
    static const kr_host_kernel empty = {KR_EMPTY_KERNEL, do_nothing};
    for (; table && table->name; table++) {
        if (strcmp(table->name, name) == 0) {
            return table;
        }
    }
    return strcmp(name, empty.name) == 0 ? &empty : NULL;
}

static kr_status build(void *handle, const kr_build *order, void **kernel, kr_build_report *report,
                       kr_error *error)
{
    (void)report;
    const kr_setup *setup = handle;
    const kr_host_kernel *function = find_function(setup->host_kernels, order->entry->name);
    if (!function) {
        return KR_FAIL(error, KR_UNSUPPORTED, "%s has no OpenMP version", order->entry->name);
    }
    host_kernel *built = *kernel = kr_allocate(1, sizeof *built);
    *built = (host_kernel){function, order->source};
    return KR_OK;
}

static void free_kernel(void *handle, void *kernel)
{
    (void)handle;
    free(kernel);
}

static void issue(const kr_setup *setup, const kr_bound_command *command)
{
    const host_kernel *kernel = command->kernel;
    if (!kernel) {
        copy(address(command->arguments[1].buffer, KR_GUARD_BYTES),
             address(command->arguments[0].buffer, KR_GUARD_BYTES), command->copy_bytes);
        return;
    }
    kr_host_launch launch = {
        .groups = command->groups[0], .math = setup->math, .source = kernel->source};
    for (size_t i = 0; i < command->argument_count; i++) {
        const kr_bound_argument *argument = &command->arguments[i];
        launch.buffers[i] = argument->buffer ? address(argument->buffer, KR_GUARD_BYTES) : NULL;
        if (argument->value) {
            memcpy(&launch.scalars[i], argument->value,
                   kr_min(argument->size_bytes, KR_SCALAR_BYTES));
        }
    }
    kernel->function->run(&launch);
}

static kr_status run(void *handle, const kr_bound_batch *batch, uint64_t total, bool waits,
                     double *device_seconds, kr_error *error)
{
    (void)waits;
    (void)error;
    double start = kr_clock_seconds();
    for (uint64_t i = 0; i < total; i++) {
        issue(handle, &batch->commands[kr_command_at(batch, i)]);
    }
    if (device_seconds) {
        *device_seconds = kr_clock_seconds() - start;
    }
    return KR_OK;
}

static void *native_buffer(void *buffer)
{
    return address(buffer, KR_GUARD_BYTES);
}

const kr_backend kr_backend_openmp = {
    .enumerate = enumerate,
    .open = open_host,
    .close = close_host,
    .create_buffer = create_buffer,
    .write = write_buffer,
    .read = read_buffer,
    .free_buffer = free_buffer,
    .build = build,
    .free_kernel = free_kernel,
    .run = run,
    .native_buffer = native_buffer,
};
