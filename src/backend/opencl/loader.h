/* The OpenCL loader, and the devices behind it. Only OpenCL 1.2 is used. */
#ifndef KR_BACKEND_OPENCL_LOADER_H
#define KR_BACKEND_OPENCL_LOADER_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "backend/backend.h"
#include "backend/calling.h"

typedef struct {
    __typeof__(clGetPlatformIDs) *clGetPlatformIDs;
    __typeof__(clGetPlatformInfo) *clGetPlatformInfo;
    __typeof__(clGetDeviceIDs) *clGetDeviceIDs;
    __typeof__(clGetDeviceInfo) *clGetDeviceInfo;
    __typeof__(clCreateContext) *clCreateContext;
    __typeof__(clReleaseContext) *clReleaseContext;
    __typeof__(clCreateCommandQueue) *clCreateCommandQueue;
    __typeof__(clReleaseCommandQueue) *clReleaseCommandQueue;
    __typeof__(clCreateBuffer) *clCreateBuffer;
    __typeof__(clCreateSubBuffer) *clCreateSubBuffer;
    __typeof__(clReleaseMemObject) *clReleaseMemObject;
    __typeof__(clEnqueueWriteBuffer) *clEnqueueWriteBuffer;
    __typeof__(clEnqueueReadBuffer) *clEnqueueReadBuffer;
    __typeof__(clEnqueueCopyBuffer) *clEnqueueCopyBuffer;
    __typeof__(clCreateImage) *clCreateImage;
    __typeof__(clEnqueueWriteImage) *clEnqueueWriteImage;
    __typeof__(clEnqueueReadImage) *clEnqueueReadImage;
    __typeof__(clCreateSampler) *clCreateSampler;
    __typeof__(clReleaseSampler) *clReleaseSampler;
    __typeof__(clCreateProgramWithSource) *clCreateProgramWithSource;
    __typeof__(clCreateProgramWithBinary) *clCreateProgramWithBinary;
    __typeof__(clBuildProgram) *clBuildProgram;
    __typeof__(clGetProgramBuildInfo) *clGetProgramBuildInfo;
    __typeof__(clGetProgramInfo) *clGetProgramInfo;
    __typeof__(clReleaseProgram) *clReleaseProgram;
    __typeof__(clCreateKernel) *clCreateKernel;
    __typeof__(clSetKernelArg) *clSetKernelArg;
    __typeof__(clGetKernelInfo) *clGetKernelInfo;
    __typeof__(clGetKernelWorkGroupInfo) *clGetKernelWorkGroupInfo;
    __typeof__(clReleaseKernel) *clReleaseKernel;
    __typeof__(clEnqueueNDRangeKernel) *clEnqueueNDRangeKernel;
    __typeof__(clEnqueueMarkerWithWaitList) *clEnqueueMarkerWithWaitList;
    __typeof__(clFinish) *clFinish;
    __typeof__(clGetEventProfilingInfo) *clGetEventProfilingInfo;
    __typeof__(clReleaseEvent) *clReleaseEvent;
    __typeof__(clEnqueueMapBuffer) *clEnqueueMapBuffer;
    __typeof__(clEnqueueUnmapMemObject) *clEnqueueUnmapMemObject;
    __typeof__(clGetExtensionFunctionAddressForPlatform) *clGetExtensionFunctionAddressForPlatform;
} kr_opencl_loader;

extern kr_opencl_loader kr_opencl;

/* Turns the result of the named call into a status. */
kr_status kr_opencl_check(cl_int result, const char *call, kr_error *error);

/* Every call goes through one of these. The first gives the driver's result, the second a status.
 */
#define KR_OPENCL_CALL(call, ...) KR_CALLING(#call, kr_opencl.call(__VA_ARGS__))
#define KR_OPENCL(error, call, ...) kr_opencl_check(KR_OPENCL_CALL(call, __VA_ARGS__), #call, error)

/* For a call that gives an object, and takes a place for its result as its last argument. */
#define KR_OPENCL_MAKE(error, object, call, ...)                                                   \
    __extension__({                                                                                \
        cl_int kr_result;                                                                          \
        (object) = KR_OPENCL_CALL(call, __VA_ARGS__, &kr_result);                                  \
        kr_opencl_check(kr_result, #call, error);                                                  \
    })

/* An adapter's index is made of its platform's place and its own place there, so that it holds when
 * another platform stops answering. */
typedef struct {
    uint32_t index;
    cl_platform_id platform;
    cl_device_id device;
} kr_opencl_device;

typedef struct {
    size_t count;
    kr_opencl_device items[KR_MAX_ADAPTERS];
} kr_opencl_devices;

/* A platform that fails hides no other, and is a failure only if no device is found. */
kr_status kr_opencl_load(kr_opencl_devices *found, kr_error *error);

/* A property that is an integer or a bit field. */
kr_status kr_opencl_ask(cl_device_id device, cl_device_info name, uint64_t *value, kr_error *error);

/* The same for one that we can do without: 0 where the driver does not give it. */
uint64_t kr_opencl_number(cl_device_id device, cl_device_info name);

/* From one event's time to another's. 0, for unknown, where the driver gave the first no time, or
 * its counter wrapped. */
static inline double kr_opencl_seconds_between(cl_ulong start_nanoseconds, cl_ulong end_nanoseconds)
{
    return start_nanoseconds > 0 && end_nanoseconds > start_nanoseconds
               ? (double)(end_nanoseconds - start_nanoseconds) * 1e-9
               : 0;
}

#endif
