/* Beyond the core of OpenCL: cl_khr_command_buffer 0.9.5, and CLBlast's product. */
#include <dlfcn.h>
#include <stdlib.h>

#include "opencl.h"

static const double product_seconds = 1e-3;

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    return dlsym(RTLD_DEFAULT, name);
}

recording *clCreateCommandBufferKHR(cl_uint count, const cl_command_queue *queues,
                                    const cl_ulong *properties, cl_int *result)
{
    *result = CL_SUCCESS;
    return calloc(1, sizeof(recording));
}

cl_int clCommandNDRangeKernelKHR(recording *made, cl_command_queue queue,
                                 const cl_ulong *properties, cl_kernel object, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 cl_uint wait_count, const cl_uint *waits, cl_uint *point,
                                 void *mutable_command)
{
    object->work.group_items = 1;
    for (cl_uint axis = 0; axis < dimensions; axis++) {
        object->work.group_items *= local[axis];
    }
    card_record(made, &object->work);
    return CL_SUCCESS;
}

cl_int clCommandCopyBufferKHR(recording *made, cl_command_queue queue, const cl_ulong *properties,
                              cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                              size_t size, cl_uint wait_count, const cl_uint *waits, cl_uint *point,
                              void *mutable_command)
{
    card_record_copy(made, to->bytes + to_offset, from->bytes + from_offset, size);
    return CL_SUCCESS;
}

cl_int clFinalizeCommandBufferKHR(recording *made)
{
    return CL_SUCCESS;
}

cl_int clEnqueueCommandBufferKHR(cl_uint count, cl_command_queue *queues, recording *made,
                                 cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    card_replay(made);
    return CL_SUCCESS;
}

cl_int clReleaseCommandBufferKHR(recording *made)
{
    free(made);
    return CL_SUCCESS;
}

/* ---- CLBlast, for packed matrices by rows ---- */

#define PRODUCT(name, real)                                                                        \
    int name(int layout, int a_form, int b_form, size_t m, size_t n, size_t k, real alpha,         \
             cl_mem a, size_t a_offset, size_t a_pitch, cl_mem b, size_t b_offset, size_t b_pitch, \
             real beta, cl_mem c, size_t c_offset, size_t c_pitch, cl_command_queue *queue,        \
             cl_event *event, cl_mem temporary)                                                    \
    {                                                                                              \
        for (size_t i = 0; i < m * n; i++) {                                                       \
            real sum = 0;                                                                          \
            for (size_t j = 0; j < k; j++) {                                                       \
                sum += ((real *)a->bytes)[i / n * k + j] * ((real *)b->bytes)[j * n + i % n];      \
            }                                                                                      \
            ((real *)c->bytes)[i] = alpha * sum;                                                   \
        }                                                                                          \
        host_spend(product_seconds);                                                               \
        return clEnqueueMarkerWithWaitList(*queue, 0, NULL, event);                                \
    }

PRODUCT(CLBlastSgemmWithTempBuffer, float)
PRODUCT(CLBlastDgemmWithTempBuffer, double)

int CLBlastSGemmTempBufferSize(int layout, int a_form, int b_form, size_t m, size_t n, size_t k,
                               size_t a_offset, size_t a_pitch, size_t b_offset, size_t b_pitch,
                               size_t c_offset, size_t c_pitch, cl_command_queue *queue,
                               size_t *size)
{
    *size = m * n * sizeof(double);
    return 0;
}

__typeof__(CLBlastSGemmTempBufferSize) CLBlastDGemmTempBufferSize
    __attribute__((alias("CLBlastSGemmTempBufferSize")));
