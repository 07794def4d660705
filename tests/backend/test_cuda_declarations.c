/* Holds our declarations of CUDA and NVRTC against the toolkit's own. */
#include <cuda.h>
#include <nvrtc.h>

#define KR_CUDA_REAL_HEADERS
#undef cuDeviceGetUuid /* the toolkit renames these two to later versions, of the same type */
#undef cuEventElapsedTime
#include "backend/cuda/driver.h"
#include "backend/cuda/nvrtc.h"
#include "support/testing.h"

#define SAME_TYPE(table, field, real)                                                              \
    assert_true(__builtin_types_compatible_p(__typeof__(((table *)0)->field), __typeof__(&(real))))
#define DRIVER(name) SAME_TYPE(kr_cuda_driver, name, name)
#define NVRTC(name) SAME_TYPE(kr_nvrtc_library, name, name)

#if CUDA_VERSION >= 13000
#define LATEST(name) SAME_TYPE(kr_cuda_driver, name, name##_v2)
#else
#define LATEST(name) DRIVER(name)
#endif

static void functions_have_the_real_types(void **state)
{
    (void)state;
    DRIVER(cuInit);
    DRIVER(cuDriverGetVersion);
    DRIVER(cuGetErrorName);
    DRIVER(cuDeviceGetCount);
    DRIVER(cuDeviceGet);
    DRIVER(cuDeviceGetName);
    LATEST(cuDeviceGetUuid);
    DRIVER(cuDeviceGetAttribute);
    DRIVER(cuDeviceTotalMem_v2);
    DRIVER(cuDevicePrimaryCtxRetain);
    DRIVER(cuDevicePrimaryCtxRelease_v2);
    DRIVER(cuCtxSetCurrent);
    DRIVER(cuStreamCreate);
    DRIVER(cuStreamSynchronize);
    DRIVER(cuStreamDestroy_v2);
    DRIVER(cuEventCreate);
    DRIVER(cuEventRecord);
    DRIVER(cuEventSynchronize);
    LATEST(cuEventElapsedTime);
    DRIVER(cuEventDestroy_v2);
    DRIVER(cuMemAlloc_v2);
    DRIVER(cuMemFree_v2);
    DRIVER(cuMemcpyHtoDAsync_v2);
    DRIVER(cuMemcpyDtoHAsync_v2);
    DRIVER(cuMemcpyDtoDAsync_v2);
    DRIVER(cuMemsetD8Async);
    DRIVER(cuArray3DCreate_v2);
    DRIVER(cuArrayDestroy);
    DRIVER(cuMemcpy3DAsync_v2);
    DRIVER(cuTexObjectCreate);
    DRIVER(cuTexObjectDestroy);
    DRIVER(cuSurfObjectCreate);
    DRIVER(cuSurfObjectDestroy);
    DRIVER(cuLinkCreate_v2);
    DRIVER(cuLinkAddData_v2);
    DRIVER(cuLinkAddFile_v2);
    DRIVER(cuLinkComplete);
    DRIVER(cuLinkDestroy);
    DRIVER(cuModuleLoadData);
    DRIVER(cuModuleGetFunction);
    DRIVER(cuModuleGetGlobal_v2);
    DRIVER(cuFuncGetAttribute);
    DRIVER(cuFuncSetAttribute);
    DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor);
    DRIVER(cuModuleUnload);
    DRIVER(cuLaunchKernel);
    DRIVER(cuMemHostAlloc);
    DRIVER(cuMemFreeHost);
    DRIVER(cuStreamBeginCapture_v2);
    DRIVER(cuStreamEndCapture);
    DRIVER(cuGraphDestroy);
    DRIVER(cuGraphLaunch);
    DRIVER(cuGraphExecDestroy);
    DRIVER(cuGraphInstantiateWithFlags);
    NVRTC(nvrtcVersion);
    NVRTC(nvrtcGetErrorString);
    NVRTC(nvrtcCreateProgram);
    NVRTC(nvrtcCompileProgram);
    NVRTC(nvrtcDestroyProgram);
    NVRTC(nvrtcGetProgramLogSize);
    NVRTC(nvrtcGetProgramLog);
    NVRTC(nvrtcGetPTXSize);
    NVRTC(nvrtcGetPTX);
    NVRTC(nvrtcAddNameExpression);
    NVRTC(nvrtcGetLoweredName);
    NVRTC(nvrtcGetCUBINSize);
    NVRTC(nvrtcGetCUBIN);
    NVRTC(nvrtcGetNumSupportedArchs);
    NVRTC(nvrtcGetSupportedArchs);
    assert_int_equal(sizeof(kr_cuda_driver), 54 * sizeof(void *));
    assert_int_equal(sizeof(kr_nvrtc_library), 15 * sizeof(void *));
}

static void constants_and_sizes_are_the_real_ones(void **state)
{
    (void)state;
    assert_int_equal(KR_CU_MAX_THREADS_PER_BLOCK, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    assert_int_equal(KR_CU_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                     CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    assert_int_equal(KR_CU_FUNC_MAX_THREADS_PER_BLOCK, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    assert_int_equal(KR_CU_FUNC_SHARED_SIZE_BYTES, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    assert_int_equal(KR_CU_FUNC_LOCAL_SIZE_BYTES, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
    assert_int_equal(KR_CU_FUNC_NUM_REGS, CU_FUNC_ATTRIBUTE_NUM_REGS);
    assert_int_equal(KR_CU_MAX_THREADS_PER_MULTIPROCESSOR,
                     CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    assert_int_equal(KR_CU_FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                     CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    assert_int_equal(KR_CU_MAX_BLOCK_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
    assert_int_equal(KR_CU_MAX_GRID_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
    assert_int_equal(KR_CU_MAX_SHARED_MEMORY_PER_BLOCK,
                     CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
    assert_int_equal(KR_CU_MULTIPROCESSOR_COUNT, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    assert_int_equal(KR_CU_KERNEL_EXEC_TIMEOUT, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT);
    assert_int_equal(KR_CU_ERROR_LAUNCH_TIMEOUT, CUDA_ERROR_LAUNCH_TIMEOUT);
    assert_int_equal(KR_CU_CLOCK_RATE, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
    assert_int_equal(KR_CU_MEMORY_CLOCK_RATE, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
    assert_int_equal(KR_CU_GLOBAL_MEMORY_BUS_WIDTH, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
    assert_int_equal(KR_CU_SINGLE_TO_DOUBLE_PERF_RATIO,
                     CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
    assert_int_equal(KR_CU_INTEGRATED, CU_DEVICE_ATTRIBUTE_INTEGRATED);
    assert_int_equal(KR_CU_COMPUTE_MODE, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
    assert_int_equal(KR_CU_PCI_BUS_ID, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID);
    assert_int_equal(KR_CU_PCI_DEVICE_ID, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID);
    assert_int_equal(KR_CU_L2_CACHE_SIZE, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    assert_int_equal(KR_CU_PCI_DOMAIN_ID, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID);
    assert_int_equal(KR_CU_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    assert_int_equal(KR_CU_COMPUTE_CAPABILITY_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    assert_int_equal(KR_CU_COMPUTEMODE_PROHIBITED, CU_COMPUTEMODE_PROHIBITED);
    assert_int_equal(KR_CU_COMPUTEMODE_EXCLUSIVE_PROCESS, CU_COMPUTEMODE_EXCLUSIVE_PROCESS);
    assert_int_equal(KR_CU_STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING);
    assert_int_equal(KR_CU_EVENT_DISABLE_TIMING, CU_EVENT_DISABLE_TIMING);
    assert_int_equal(KR_CU_CAPTURE_THREAD_LOCAL, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    assert_int_equal(sizeof(CUstreamCaptureMode), sizeof(unsigned));
    assert_int_equal(KR_CU_MAX_BLOCK_DIM_X + 2, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
    assert_int_equal(KR_CU_MAX_GRID_DIM_X + 2, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
    assert_int_equal(sizeof(CUresult), sizeof(unsigned));
    assert_int_equal(sizeof(CUdevice_attribute), sizeof(unsigned));
    assert_int_equal(sizeof(nvrtcResult), sizeof(unsigned));
    assert_int_equal(sizeof(CUdevice), sizeof(int));
    assert_int_equal(sizeof(CUdeviceptr), sizeof(unsigned long long));
    assert_int_equal(sizeof(CUuuid), KR_UUID_BYTES);
}

#define SAME_PLACE(ours, field, real, real_field)                                                  \
    assert_int_equal(offsetof(ours, field), offsetof(real, real_field))

static void textures_and_linking_are_declared_rightly(void **state)
{
    (void)state;
    assert_int_equal(KR_CU_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT8);
    assert_int_equal(KR_CU_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT8);
    assert_int_equal(KR_CU_FORMAT_HALF, CU_AD_FORMAT_HALF);
    assert_int_equal(KR_CU_FORMAT_FLOAT, CU_AD_FORMAT_FLOAT);
    assert_int_equal(KR_CU_ARRAY_SURFACE, CUDA_ARRAY3D_SURFACE_LDST);
    assert_int_equal(KR_CU_RESOURCE_LINEAR, CU_RESOURCE_TYPE_LINEAR);
    assert_int_equal(KR_CU_READ_AS_INTEGER, CU_TRSF_READ_AS_INTEGER);
    assert_int_equal(KR_CU_NORMALIZED_COORDINATES, CU_TRSF_NORMALIZED_COORDINATES);
    assert_int_equal(KR_CU_MEMORY_HOST, CU_MEMORYTYPE_HOST);
    assert_int_equal(KR_CU_MEMORY_ARRAY, CU_MEMORYTYPE_ARRAY);
    assert_int_equal(KR_CU_JIT_INPUT_CUBIN, CU_JIT_INPUT_CUBIN);
    assert_int_equal(KR_CU_JIT_INPUT_PTX, CU_JIT_INPUT_PTX);
    assert_int_equal(KR_CU_JIT_INPUT_LIBRARY, CU_JIT_INPUT_LIBRARY);
    assert_int_equal(KR_EDGE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP);
    assert_int_equal(KR_EDGE_BORDER, CU_TR_ADDRESS_MODE_BORDER);
    assert_int_equal(sizeof(kr_cu_array_shape), sizeof(CUDA_ARRAY3D_DESCRIPTOR));
    assert_int_equal(sizeof(kr_cu_copy), sizeof(CUDA_MEMCPY3D));
    assert_int_equal(sizeof(kr_cu_resource), sizeof(CUDA_RESOURCE_DESC));
    assert_int_equal(sizeof(kr_cu_sampling), sizeof(CUDA_TEXTURE_DESC));
    SAME_PLACE(kr_cu_array_shape, flags, CUDA_ARRAY3D_DESCRIPTOR, Flags);
    SAME_PLACE(kr_cu_copy, from.array, CUDA_MEMCPY3D, srcArray);
    SAME_PLACE(kr_cu_copy, to.row_bytes, CUDA_MEMCPY3D, dstPitch);
    SAME_PLACE(kr_cu_resource, linear.size_bytes, CUDA_RESOURCE_DESC, res.linear.sizeInBytes);
    SAME_PLACE(kr_cu_sampling, flags, CUDA_TEXTURE_DESC, flags);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_have_the_real_types),
        cmocka_unit_test(textures_and_linking_are_declared_rightly),
        cmocka_unit_test(constants_and_sizes_are_the_real_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
