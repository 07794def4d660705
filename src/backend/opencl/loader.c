#include "backend/opencl/loader.h"

#include <string.h>

#include "base/library.h"

enum {
    MOST_PLATFORMS = 16,
    PLATFORM_NOT_FOUND_KHR = -1001
};

kr_opencl_loader kr_opencl;

static const kr_symbol symbols[] = {
    KR_SYMBOL(kr_opencl_loader, clGetPlatformIDs),
    KR_SYMBOL(kr_opencl_loader, clGetPlatformInfo),
    KR_SYMBOL(kr_opencl_loader, clGetDeviceIDs),
    KR_SYMBOL(kr_opencl_loader, clGetDeviceInfo),
    KR_SYMBOL(kr_opencl_loader, clCreateContext),
    KR_SYMBOL(kr_opencl_loader, clReleaseContext),
    KR_SYMBOL(kr_opencl_loader, clCreateCommandQueue),
    KR_SYMBOL(kr_opencl_loader, clReleaseCommandQueue),
    KR_SYMBOL(kr_opencl_loader, clCreateBuffer),
    KR_SYMBOL(kr_opencl_loader, clCreateSubBuffer),
    KR_SYMBOL(kr_opencl_loader, clReleaseMemObject),
    KR_SYMBOL(kr_opencl_loader, clEnqueueWriteBuffer),
    KR_SYMBOL(kr_opencl_loader, clEnqueueReadBuffer),
    KR_SYMBOL(kr_opencl_loader, clEnqueueCopyBuffer),
    KR_SYMBOL(kr_opencl_loader, clCreateImage),
    KR_SYMBOL(kr_opencl_loader, clEnqueueWriteImage),
    KR_SYMBOL(kr_opencl_loader, clEnqueueReadImage),
    KR_SYMBOL(kr_opencl_loader, clCreateSampler),
    KR_SYMBOL(kr_opencl_loader, clReleaseSampler),
    KR_SYMBOL(kr_opencl_loader, clCreateProgramWithSource),
    KR_SYMBOL(kr_opencl_loader, clCreateProgramWithBinary),
    KR_SYMBOL(kr_opencl_loader, clBuildProgram),
    KR_SYMBOL(kr_opencl_loader, clGetProgramBuildInfo),
    KR_SYMBOL(kr_opencl_loader, clGetProgramInfo),
    KR_SYMBOL(kr_opencl_loader, clReleaseProgram),
    KR_SYMBOL(kr_opencl_loader, clCreateKernel),
    KR_SYMBOL(kr_opencl_loader, clSetKernelArg),
    KR_SYMBOL(kr_opencl_loader, clGetKernelInfo),
    KR_SYMBOL(kr_opencl_loader, clGetKernelWorkGroupInfo),
    KR_SYMBOL(kr_opencl_loader, clReleaseKernel),
    KR_SYMBOL(kr_opencl_loader, clEnqueueNDRangeKernel),
    KR_SYMBOL(kr_opencl_loader, clEnqueueMarkerWithWaitList),
    KR_SYMBOL(kr_opencl_loader, clFinish),
    KR_SYMBOL(kr_opencl_loader, clGetEventProfilingInfo),
    KR_SYMBOL(kr_opencl_loader, clReleaseEvent),
    KR_SYMBOL(kr_opencl_loader, clEnqueueMapBuffer),
    KR_SYMBOL(kr_opencl_loader, clEnqueueUnmapMemObject),
    KR_SYMBOL(kr_opencl_loader, clGetExtensionFunctionAddressForPlatform),
};

static const struct {
    cl_int code;
    const char *name;
} errors[] = {
    {CL_DEVICE_NOT_FOUND, "CL_DEVICE_NOT_FOUND"},
    {CL_DEVICE_NOT_AVAILABLE, "CL_DEVICE_NOT_AVAILABLE"},
    {CL_COMPILER_NOT_AVAILABLE, "CL_COMPILER_NOT_AVAILABLE"},
    {CL_MEM_OBJECT_ALLOCATION_FAILURE, "CL_MEM_OBJECT_ALLOCATION_FAILURE"},
    {CL_OUT_OF_RESOURCES, "CL_OUT_OF_RESOURCES"},
    {CL_OUT_OF_HOST_MEMORY, "CL_OUT_OF_HOST_MEMORY"},
    {CL_PROFILING_INFO_NOT_AVAILABLE, "CL_PROFILING_INFO_NOT_AVAILABLE"},
    {CL_BUILD_PROGRAM_FAILURE, "CL_BUILD_PROGRAM_FAILURE"},
    {CL_MAP_FAILURE, "CL_MAP_FAILURE"},
    {CL_MISALIGNED_SUB_BUFFER_OFFSET, "CL_MISALIGNED_SUB_BUFFER_OFFSET"},
    {CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST"},
    {CL_INVALID_VALUE, "CL_INVALID_VALUE"},
    {CL_INVALID_PLATFORM, "CL_INVALID_PLATFORM"},
    {CL_INVALID_DEVICE, "CL_INVALID_DEVICE"},
    {CL_INVALID_CONTEXT, "CL_INVALID_CONTEXT"},
    {CL_INVALID_QUEUE_PROPERTIES, "CL_INVALID_QUEUE_PROPERTIES"},
    {CL_INVALID_COMMAND_QUEUE, "CL_INVALID_COMMAND_QUEUE"},
    {CL_INVALID_MEM_OBJECT, "CL_INVALID_MEM_OBJECT"},
    {CL_INVALID_BINARY, "CL_INVALID_BINARY"},
    {CL_INVALID_BUILD_OPTIONS, "CL_INVALID_BUILD_OPTIONS"},
    {CL_INVALID_PROGRAM_EXECUTABLE, "CL_INVALID_PROGRAM_EXECUTABLE"},
    {CL_INVALID_KERNEL_NAME, "CL_INVALID_KERNEL_NAME"},
    {CL_INVALID_ARG_INDEX, "CL_INVALID_ARG_INDEX"},
    {CL_INVALID_ARG_VALUE, "CL_INVALID_ARG_VALUE"},
    {CL_INVALID_ARG_SIZE, "CL_INVALID_ARG_SIZE"},
    {CL_INVALID_KERNEL_ARGS, "CL_INVALID_KERNEL_ARGS"},
    {CL_INVALID_WORK_GROUP_SIZE, "CL_INVALID_WORK_GROUP_SIZE"},
    {CL_INVALID_WORK_ITEM_SIZE, "CL_INVALID_WORK_ITEM_SIZE"},
    {CL_INVALID_OPERATION, "CL_INVALID_OPERATION"},
    {CL_INVALID_BUFFER_SIZE, "CL_INVALID_BUFFER_SIZE"},
    {CL_INVALID_GLOBAL_WORK_SIZE, "CL_INVALID_GLOBAL_WORK_SIZE"},
};

kr_status kr_opencl_check(cl_int result, const char *call, kr_error *error)
{
    if (result == CL_SUCCESS) {
        return KR_OK;
    }
    const char *name = "an error";
    for (size_t i = 0; i < KR_COUNT(errors); i++) {
        name = errors[i].code == result ? errors[i].name : name;
    }
    kr_error_set(error, "%s gave %s (%d)", call, name, result);
    /* OpenCL has no code for a reset. Drivers give these to the call that waits. */
    if ((result == CL_OUT_OF_RESOURCES || result == CL_INVALID_COMMAND_QUEUE) &&
        (strcmp(call, "clFinish") == 0 || strcmp(call, "clEnqueueReadBuffer") == 0)) {
        kr_explain_reset(error);
    }
    return KR_FAILED;
}

static kr_status add_devices(cl_platform_id platform, uint32_t place, kr_opencl_devices *found,
                             kr_error *error)
{
    cl_device_id devices[KR_MAX_ADAPTERS];
    cl_uint count = 0;
    cl_int result = KR_OPENCL_CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, KR_MAX_ADAPTERS,
                                   devices, &count);
    if (result != CL_SUCCESS) {
        return result == CL_DEVICE_NOT_FOUND ? KR_OK
                                             : kr_opencl_check(result, "clGetDeviceIDs", error);
    }
    for (uint32_t i = 0; i < count && found->count < KR_MAX_ADAPTERS; i++) {
        found->items[found->count++] =
            (kr_opencl_device){place * KR_MAX_ADAPTERS + i, platform, devices[i]};
    }
    return KR_OK;
}

kr_status kr_opencl_load(kr_opencl_devices *found, kr_error *error)
{
    KR_TRY(
        KR_CALLING("dlopen of libOpenCL", kr_library_load("libOpenCL.so.1", symbols,
                                                          KR_COUNT(symbols), &kr_opencl, error)));
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    cl_int result = KR_OPENCL_CALL(clGetPlatformIDs, MOST_PLATFORMS, platforms, &platform_count);
    if (result == PLATFORM_NOT_FOUND_KHR || (result == CL_SUCCESS && platform_count == 0)) {
        return KR_FAIL(error, KR_UNAVAILABLE, "no OpenCL platform is installed");
    }
    KR_TRY(kr_opencl_check(result, "clGetPlatformIDs", error));
    bool has_failed = false;
    found->count = 0;
    for (uint32_t i = 0; i < kr_min(platform_count, MOST_PLATFORMS); i++) {
        has_failed |= add_devices(platforms[i], i, found, error) != KR_OK;
    }
    return has_failed && found->count == 0 ? KR_FAILED : KR_OK;
}

kr_status kr_opencl_ask(cl_device_id device, cl_device_info name, uint64_t *value, kr_error *error)
{
    size_t size_bytes = 0;
    uint32_t narrow = 0;
    *value = 0;
    KR_TRY(KR_OPENCL(error, clGetDeviceInfo, device, name, 0, NULL, &size_bytes));
    if (size_bytes != sizeof narrow) {
        return KR_OPENCL(error, clGetDeviceInfo, device, name, sizeof *value, value, NULL);
    }
    KR_TRY(KR_OPENCL(error, clGetDeviceInfo, device, name, sizeof narrow, &narrow, NULL));
    *value = narrow;
    return KR_OK;
}

uint64_t kr_opencl_number(cl_device_id device, cl_device_info name)
{
    uint64_t value;
    kr_error ignored;
    return kr_opencl_ask(device, name, &value, &ignored) == KR_OK ? value : 0;
}
