/* The lane of CLBlast: a dense product on an OpenCL device. */
#include "backend/libraries/clblast.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>

#include "backend/libraries/calls.h"
#include "backend/libraries/product.h"
#include "backend/objects.h"
#include "base/file.h"
#include "base/library.h"

enum {
    MOST_FILE_BYTES = 256 << 20
};

typedef struct {
    kr_context *context;
    kr_blas_product product;
    kr_buffer *temporary; /* for its padded copies of the matrices, where it makes any */
} clblast_lane;

static const char file[] = "libclblast.so.1";
static kr_clblast_library clblast;

static const kr_symbol symbols[] = {
    KR_SYMBOL(kr_clblast_library, CLBlastSgemmWithTempBuffer),
    KR_SYMBOL(kr_clblast_library, CLBlastDgemmWithTempBuffer),
    KR_SYMBOL(kr_clblast_library, CLBlastSGemmTempBufferSize),
    KR_SYMBOL(kr_clblast_library, CLBlastDGemmTempBufferSize),
    KR_SYMBOL(kr_clblast_library, CLBlastClearCache),
};

static kr_status check(CLBlastStatusCode result, const char *call, kr_error *error)
{
    if (result == KR_CLBLAST_NO_DOUBLE) {
        return KR_FAIL(error, KR_UNSUPPORTED, "the device has no double precision");
    }
    return result == 0 ? KR_OK : KR_FAIL(error, KR_FAILED, "%s gave error %d", call, result);
}

static const char *product_call(const kr_blas_product *p)
{
    return p->is_double ? "CLBlastDgemmWithTempBuffer" : "CLBlastSgemmWithTempBuffer";
}

/* The event, if one is wanted, is that of its last kernel. */
static CLBlastStatusCode multiply(const kr_blas_product *p, cl_mem temporary,
                                  cl_command_queue queue, cl_event *event)
{
    size_t m = (size_t)p->m;
    size_t n = (size_t)p->n;
    size_t k = (size_t)p->k;
    if (p->is_double) {
        return clblast.CLBlastDgemmWithTempBuffer(KR_CLBLAST_BY_ROWS, KR_CLBLAST_AS_IT_IS,
                                                  KR_CLBLAST_AS_IT_IS, m, n, k, 1, p->a, 0, k, p->b,
                                                  0, n, 0, p->c, 0, n, &queue, event, temporary);
    }
    return clblast.CLBlastSgemmWithTempBuffer(KR_CLBLAST_BY_ROWS, KR_CLBLAST_AS_IT_IS,
                                              KR_CLBLAST_AS_IT_IS, m, n, k, 1, p->a, 0, k, p->b, 0,
                                              n, 0, p->c, 0, n, &queue, event, temporary);
}

/* Its table pads each name with spaces, and may leave out NVIDIA's own. */
bool kr_clblast_names_device(const char *bytes, size_t size_bytes, const char *device)
{
    static const char vendor[] = "NVIDIA ";
    char entry[KR_NAME_BYTES];
    kr_format(entry, sizeof entry, "%s  ",
              device + (kr_starts_with(device, vendor) ? strlen(vendor) : 0));
    return memmem(bytes, size_bytes, entry, strlen(entry)) != NULL;
}

/* No call gives its version or its tuned devices, so both come from its file. */
static void describe(const clblast_lane *lane, kr_build_report *report)
{
    char path[PATH_MAX] = "";
    void *function;
    Dl_info found;
    memcpy(&function, &clblast.CLBlastClearCache, sizeof function);
    if (!dladdr(function, &found) || !realpath(found.dli_fname, path)) {
        kr_format(path, sizeof path, "%s", file);
    }
    const char *suffix = strstr(basename(path), ".so.");
    kr_format(report->library_version, sizeof report->library_version, "%s",
              suffix ? suffix + strlen(".so.") : "1");
    kr_notes_add(&report->notes, "it calls %s", product_call(&lane->product));

    kr_file contents;
    kr_error ignored;
    if (kr_file_read(path, MOST_FILE_BYTES, &contents, &ignored) != KR_OK) {
        return;
    }
    if (!kr_clblast_names_device(contents.data, contents.size_bytes, lane->context->adapter.name)) {
        kr_notes_add(&report->notes, "this CLBlast was not tuned for the device and uses its "
                                     "defaults; its tuners may find faster ones");
    }
    free(contents.data);
}

/* It may copy all three matrices. */
static uint64_t working_bytes(const kr_plan *plan)
{
    const kr_routine *routine = &plan->routine;
    return plan->buffers[routine->matrix].size_bytes + plan->buffers[routine->operand].size_bytes +
           plan->buffers[routine->result].size_bytes;
}

static kr_status open_lane(kr_context *context, const kr_plan *plan, void **handle,
                           kr_build_report *report, kr_error *error)
{
    if (KR_CALLING("dlopen of libclblast",
                   kr_library_load(file, symbols, KR_COUNT(symbols), &clblast, error)) != KR_OK) {
        return KR_FAIL(error, KR_UNAVAILABLE, "%s; install libclblast1, 1.4 or later",
                       error->message);
    }
    clblast_lane *lane = *handle = kr_allocate(1, sizeof *lane);
    lane->context = context;
    KR_TRY(kr_blas_product_of(plan, &lane->product, error));
    describe(lane, report);

    /* It builds its kernels before it looks at the sizes, so an empty product does only that. */
    const kr_blas_product empty = {.is_double = plan->is_double};
    const char *call = product_call(&empty);
    CLBlastStatusCode result =
        KR_CALLING(call, multiply(&empty, NULL, kr_context_native_queue(context, false), NULL));
    return result == KR_CLBLAST_NO_SIZE ? KR_OK : check(result, call, error);
}

/* Its cache of programs would keep the context alive. */
static void close_lane(void *handle)
{
    KR_CALLING("CLBlastClearCache", clblast.CLBlastClearCache());
    free(handle);
}

static kr_status bind(void *handle, kr_buffer *const *buffers, kr_error *error)
{
    clblast_lane *lane = handle;
    kr_blas_product *p = &lane->product;
    kr_blas_product_bind(p, buffers);
    kr_clblast_temporary_size *ask =
        p->is_double ? clblast.CLBlastDGemmTempBufferSize : clblast.CLBlastSGemmTempBufferSize;
    cl_command_queue queue = kr_context_native_queue(lane->context, false);
    size_t n = (size_t)p->n;
    size_t k = (size_t)p->k;
    size_t size_bytes;
    const char *call = p->is_double ? "CLBlastDGemmTempBufferSize" : "CLBlastSGemmTempBufferSize";
    CLBlastStatusCode result =
        KR_CALLING(call, ask(KR_CLBLAST_BY_ROWS, KR_CLBLAST_AS_IT_IS, KR_CLBLAST_AS_IT_IS,
                             (size_t)p->m, n, k, 0, k, 0, n, 0, n, &queue, &size_bytes));
    KR_TRY(check(result, call, error));
    kr_status status =
        size_bytes ? kr_buffer_create(lane->context, size_bytes, &lane->temporary, error) : KR_OK;
    if (status != KR_OK) {
        kr_error_add_context(error, "CLBlast's temporary buffer");
    }
    return status;
}

static void unbind(void *handle)
{
    clblast_lane *lane = handle;
    kr_buffer_free(lane->temporary);
    lane->temporary = NULL;
}

/* `ends` is NULL, or gets a mark from before the first kernel and the event of the last. */
static kr_status issue(const clblast_lane *lane, uint64_t count, cl_event *ends, kr_error *error)
{
    cl_command_queue queue = kr_context_native_queue(lane->context, ends != NULL);
    cl_mem temporary = lane->temporary ? kr_buffer_native(lane->temporary) : NULL;
    KR_TRY(ends ? KR_OPENCL(error, clEnqueueMarkerWithWaitList, queue, 0, NULL, &ends[0]) : KR_OK);
    const char *call = product_call(&lane->product);
    for (uint64_t i = 1; i <= count; i++) {
        cl_event *event = ends && i == count ? &ends[1] : NULL;
        KR_TRY(check(KR_CALLING(call, multiply(&lane->product, temporary, queue, event)), call,
                     error));
    }
    return KR_OPENCL(error, clFinish, queue);
}

static kr_status run(void *handle, uint64_t count, double *device_seconds, kr_error *error)
{
    if (!device_seconds) {
        return issue(handle, count, NULL, error);
    }
    cl_event ends[2] = {NULL, NULL};
    cl_ulong nanoseconds[2] = {0, 0};
    kr_status status = issue(handle, count, ends, error);
    for (size_t i = 0; i < KR_COUNT(ends) && ends[i]; i++) {
        if (status == KR_OK) {
            status = KR_OPENCL(error, clGetEventProfilingInfo, ends[i], CL_PROFILING_COMMAND_END,
                               sizeof(cl_ulong), &nanoseconds[i], NULL);
        }
        KR_OPENCL_CALL(clReleaseEvent, ends[i]);
    }
    *device_seconds = kr_opencl_seconds_between(nanoseconds[0], nanoseconds[1]);
    return status;
}

const kr_library_calls kr_clblast_calls = {
    .working_bytes = working_bytes,
    .open = open_lane,
    .close = close_lane,
    .bind = bind,
    .unbind = unbind,
    .run = run,
};
