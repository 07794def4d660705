/* cl_khr_command_buffer. It is provisional and its headers change, so what we call is declared
 * here, from its specification. */
#ifndef KR_BACKEND_OPENCL_RECORDER_H
#define KR_BACKEND_OPENCL_RECORDER_H

#include "backend/opencl/loader.h"

typedef struct kr_cl_recording *kr_cl_recording;

typedef struct {
    kr_cl_recording (*clCreateCommandBufferKHR)(cl_uint queue_count, const cl_command_queue *queues,
                                                const cl_ulong *properties, cl_int *result);
    cl_int (*clCommandNDRangeKernelKHR)(kr_cl_recording recording, cl_command_queue queue,
                                        const cl_ulong *properties, cl_kernel kernel,
                                        cl_uint dimensions, const size_t *offset,
                                        const size_t *global, const size_t *local,
                                        cl_uint wait_count, const cl_uint *waits, cl_uint *point,
                                        void *mutable_command);
    void (*clCommandCopyBufferKHR)(void); /* its parameters depend on the version */
    cl_int (*clFinalizeCommandBufferKHR)(kr_cl_recording recording);
    cl_int (*clEnqueueCommandBufferKHR)(cl_uint queue_count, cl_command_queue *queues,
                                        kr_cl_recording recording, cl_uint wait_count,
                                        const cl_event *waits, cl_event *event);
    cl_int (*clReleaseCommandBufferKHR)(kr_cl_recording recording);
    cl_uint version;
} kr_opencl_recorder;

enum {
    KR_CL_INCOMPATIBLE_COMMAND_QUEUE = -1140
};

#define KR_RECORDER_CALL(recorder, call, ...) KR_CALLING(#call, (recorder)->call(__VA_ARGS__))

/* KR_UNSUPPORTED where the device has no such extension. */
kr_status kr_opencl_recorder_load(cl_device_id device, kr_opencl_recorder *recorder,
                                  kr_error *error);

/* A recording that is being made. Each command waits for the one before it. */
typedef struct {
    const kr_opencl_recorder *recorder;
    kr_cl_recording recording;
    cl_uint wait_count; /* 0 before the first command, and then 1 */
    cl_uint latest;
} kr_opencl_take;

typedef struct {
    cl_uint dimensions;
    size_t global[3];
    size_t local[3];
} kr_opencl_range;

cl_int kr_opencl_record_launch(kr_opencl_take *take, cl_kernel kernel,
                               const kr_opencl_range *range);

/* From past one buffer's front guard to past the other's. */
kr_status kr_opencl_record_copy(kr_opencl_take *take, cl_mem from, cl_mem to, size_t size_bytes,
                                kr_error *error);

#endif
