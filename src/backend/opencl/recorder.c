#include "backend/opencl/recorder.h"

#include <string.h>

#include "base/library.h"

enum {
    DEVICE_EXTENSIONS_WITH_VERSION = 0x1060,
    MOST_EXTENSIONS = 512,
    FIRST_VERSION_WITH_COPY_PROPERTIES = 9 << 12 | 5, /* 0.9.5 */
};

typedef struct {
    cl_uint version;
    char name[64];
} versioned_name;

typedef cl_int early_copy(kr_cl_recording recording, cl_command_queue queue, cl_mem from, cl_mem to,
                          size_t from_offset, size_t to_offset, size_t size, cl_uint wait_count,
                          const cl_uint *waits, cl_uint *point, void *mutable_command);
typedef cl_int later_copy(kr_cl_recording recording, cl_command_queue queue,
                          const cl_ulong *properties, cl_mem from, cl_mem to, size_t from_offset,
                          size_t to_offset, size_t size, cl_uint wait_count, const cl_uint *waits,
                          cl_uint *point, void *mutable_command);

static const kr_symbol symbols[] = {
    KR_SYMBOL(kr_opencl_recorder, clCreateCommandBufferKHR),
    KR_SYMBOL(kr_opencl_recorder, clCommandNDRangeKernelKHR),
    KR_SYMBOL(kr_opencl_recorder, clCommandCopyBufferKHR),
    KR_SYMBOL(kr_opencl_recorder, clFinalizeCommandBufferKHR),
    KR_SYMBOL(kr_opencl_recorder, clEnqueueCommandBufferKHR),
    KR_SYMBOL(kr_opencl_recorder, clReleaseCommandBufferKHR),
};

/* 0 where the device lacks the extension, or does not say which version it has. */
static kr_status find_version(cl_device_id device, cl_uint *version, kr_error *error)
{
    versioned_name extensions[MOST_EXTENSIONS];
    size_t size_bytes = 0;
    *version = 0;
    cl_int result = KR_OPENCL_CALL(clGetDeviceInfo, device, DEVICE_EXTENSIONS_WITH_VERSION,
                                   sizeof extensions, extensions, &size_bytes);
    if (result == CL_INVALID_VALUE) {
        return KR_OK; /* as before OpenCL 3.0 */
    }
    KR_TRY(kr_opencl_check(result, "clGetDeviceInfo", error));
    for (size_t i = 0; i < kr_min(size_bytes, sizeof extensions) / sizeof extensions[0]; i++) {
        if (strncmp(extensions[i].name, "cl_khr_command_buffer", sizeof extensions[i].name) == 0) {
            *version = extensions[i].version;
        }
    }
    return KR_OK;
}

kr_status kr_opencl_recorder_load(cl_device_id device, kr_opencl_recorder *recorder,
                                  kr_error *error)
{
    cl_uint version;
    KR_TRY(find_version(device, &version, error));
    if (version == 0) {
        return KR_FAIL(error, KR_UNSUPPORTED,
                       "the driver has no cl_khr_command_buffer, and so no means of recording "
                       "launches");
    }
    cl_platform_id platform;
    KR_TRY(KR_OPENCL(error, clGetDeviceInfo, device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                     &platform, NULL));
    for (size_t i = 0; i < KR_COUNT(symbols); i++) {
        void *address =
            KR_OPENCL_CALL(clGetExtensionFunctionAddressForPlatform, platform, symbols[i].name);
        if (!address) {
            return KR_FAIL(error, KR_UNSUPPORTED,
                           "the driver's cl_khr_command_buffer lacks %s: "
                           "clGetExtensionFunctionAddressForPlatform gave NULL",
                           symbols[i].name);
        }
        memcpy((char *)recorder + symbols[i].offset, &address, sizeof address);
    }
    recorder->version = version;
    return KR_OK;
}

static const cl_uint *waits_of(const kr_opencl_take *take)
{
    return take->wait_count > 0 ? &take->latest : NULL;
}

cl_int kr_opencl_record_launch(kr_opencl_take *take, cl_kernel kernel, const kr_opencl_range *range)
{
    cl_uint point = 0;
    cl_int result = KR_RECORDER_CALL(take->recorder, clCommandNDRangeKernelKHR, take->recording,
                                     NULL, NULL, kernel, range->dimensions, NULL, range->global,
                                     range->local, take->wait_count, waits_of(take), &point, NULL);
    take->wait_count = 1;
    take->latest = point;
    return result;
}

kr_status kr_opencl_record_copy(kr_opencl_take *take, cl_mem from, cl_mem to, size_t size_bytes,
                                kr_error *error)
{
    void (*copy)(void) = take->recorder->clCommandCopyBufferKHR;
    cl_uint point = 0;
    cl_int result = KR_CALLING(
        "clCommandCopyBufferKHR",
        take->recorder->version < FIRST_VERSION_WITH_COPY_PROPERTIES
            ? ((early_copy *)copy)(take->recording, NULL, from, to, KR_GUARD_BYTES, KR_GUARD_BYTES,
                                   size_bytes, take->wait_count, waits_of(take), &point, NULL)
            : ((later_copy *)copy)(take->recording, NULL, NULL, from, to, KR_GUARD_BYTES,
                                   KR_GUARD_BYTES, size_bytes, take->wait_count, waits_of(take),
                                   &point, NULL));
    take->wait_count = 1;
    take->latest = point;
    return kr_opencl_check(result, "clCommandCopyBufferKHR", error);
}
