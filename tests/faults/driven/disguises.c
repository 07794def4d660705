/* Machines that we do not have. Each changes what the drivers beneath it report, and holds the
 * product to those limits as a real driver would. Over PoCL or Oclgrind the answers are real. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/driver.h"
#include "backend/cuda/nvrtc.h"
#include "backend/opencl/loader.h"
#include "base/text.h"
#include "driven.h"

enum {
    EXTENSIONS_WITH_VERSION = 0x1060,
    MOST_NUMBERS = 12,
    MOST_TEXTS = 5,
    NVRTC_INVALID_OPTION = 5,
    CUDA_UNKNOWN = 999,
};

typedef struct {
    const char *name;
    const char *lacks; /* functions, each between blanks */

    struct {
        cl_uint name;
        cl_ulong value;
    } numbers[MOST_NUMBERS];
    struct {
        cl_uint name;
        const char *value;
    } texts[MOST_TEXTS];
    size_t kernel_items; /* where a kernel takes smaller groups than the device says */
    bool has_no_platforms;
    bool has_no_devices;
    bool has_wrapping_timer;

    int cuda_version;
    int nvrtc_version;
    bool has_dead_first_card;
    bool has_no_limits;
} machine;

#define GPU                                                                                        \
    {                                                                                              \
        CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU                                                         \
    }
#define PLAIN_EXTENSIONS                                                                           \
    {                                                                                              \
        CL_DEVICE_EXTENSIONS, "cl_khr_byte_addressable_store"                                      \
    }

static const machine machines[] = {
    {.name = "itself"},
    {"amd",
     .numbers = {GPU,
                 {CL_DEVICE_VENDOR_ID, 0x1002},
                 {CL_DEVICE_HOST_UNIFIED_MEMORY, false},
                 {CL_DEVICE_MAX_COMPUTE_UNITS, 36},
                 {CL_DEVICE_MAX_WORK_GROUP_SIZE, 256},
                 {CL_DEVICE_LOCAL_MEM_SIZE, 64 * KR_KIB}},
     .texts = {{CL_DEVICE_NAME, "gfx900"}, {CL_DEVICE_VERSION, "OpenCL 2.0 AMD-APP"}}},
    {"old-amd",
     .numbers = {GPU,
                 {CL_DEVICE_VENDOR_ID, 0x1002},
                 {CL_DEVICE_HOST_UNIFIED_MEMORY, false},
                 {CL_DEVICE_MAX_COMPUTE_UNITS, 20},
                 {CL_DEVICE_MAX_WORK_GROUP_SIZE, 1024},
                 {CL_DEVICE_LOCAL_MEM_SIZE, 32 * KR_KIB}},
     .texts = {{CL_DEVICE_NAME, "Pitcairn"}, {CL_DEVICE_VERSION, "OpenCL 1.2 AMD-APP"}},
     .kernel_items = 256},
    {"intel",
     .numbers = {GPU,
                 {CL_DEVICE_VENDOR_ID, 0x8086},
                 {CL_DEVICE_HOST_UNIFIED_MEMORY, true},
                 {CL_DEVICE_MAX_COMPUTE_UNITS, 24},
                 {CL_DEVICE_MAX_WORK_GROUP_SIZE, 256},
                 {CL_DEVICE_LOCAL_MEM_SIZE, 64 * KR_KIB},
                 {CL_DEVICE_DOUBLE_FP_CONFIG, 0},
                 {CL_DEVICE_GLOBAL_MEM_SIZE, 512 * KR_MIB},
                 {CL_DEVICE_MAX_MEM_ALLOC_SIZE, 128 * KR_MIB}},
     .texts = {{CL_DEVICE_NAME, "Intel(R) Graphics"}, PLAIN_EXTENSIONS}},
    {"bare", /* OpenCL 3.0 with nothing optional, and nothing to say for itself */
     .numbers = {GPU,
                 {CL_DEVICE_MAX_COMPUTE_UNITS, 0},
                 {CL_DEVICE_MAX_CLOCK_FREQUENCY, 0},
                 {CL_DEVICE_MAX_WORK_GROUP_SIZE, 64},
                 {CL_DEVICE_LOCAL_MEM_SIZE, 32 * KR_KIB},
                 {CL_DEVICE_DOUBLE_FP_CONFIG, 0},
                 {CL_DEVICE_IMAGE_SUPPORT, false},
                 {CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN}},
     .texts = {{CL_DEVICE_NAME, ""},
               {CL_DRIVER_VERSION, ""},
               {CL_DEVICE_VERSION, ""},
               {CL_DEVICE_EXTENSIONS, ""}},
     .has_wrapping_timer = true},
    {"libraries-only", .kernel_items = 1},
    {"misaligned", .numbers = {{CL_DEVICE_MEM_BASE_ADDR_ALIGN, 64 * KR_KIB * 8}}},
    {"no-platforms", .has_no_platforms = true},
    {"no-devices", .has_no_devices = true},
    {"no-limits", .numbers = {{CL_DEVICE_MAX_WORK_GROUP_SIZE, 0}}, .has_no_limits = true},
    {"dead-card", .has_dead_first_card = true},
    {"cuda-10.2", " cuDevicePrimaryCtxRelease_v2 ", .cuda_version = 10020},
    {"cuda-11.0",
     " cuGraphInstantiateWithFlags nvrtcGetCUBIN nvrtcGetCUBINSize nvrtcGetNumSupportedArchs "
     "nvrtcGetSupportedArchs cusparseSpMV_preprocess ",
     .cuda_version = 11000, .nvrtc_version = 11000},
    {"cuda-12.2-nvrtc-12.8", .cuda_version = 12020, .nvrtc_version = 12080},
    {"cuda-12.2-nvrtc-13.0", .cuda_version = 12020, .nvrtc_version = 13000},
};

static const machine *worn;
static cl_device_id latest_device;
static kr_opencl_loader opencl;
static kr_cuda_driver cuda;
static kr_nvrtc_library nvrtc;

/* ---- OpenCL ---- */

static const cl_ulong *changed(cl_device_info name)
{
    for (size_t i = 0; i < MOST_NUMBERS; i++) {
        if (worn->numbers[i].name == name) {
            return &worn->numbers[i].value;
        }
    }
    return NULL;
}

static cl_ulong limit(cl_device_info name)
{
    return changed(name) ? *changed(name) : UINT64_MAX;
}

static cl_int tell(const void *answer, size_t answer_bytes, size_t size, void *value, size_t *told)
{
    if (told) {
        *told = answer_bytes;
    }
    if (value && size >= answer_bytes) {
        memcpy(value, answer, answer_bytes);
    }
    return value && size < answer_bytes ? CL_INVALID_VALUE : CL_SUCCESS;
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    *count = 0;
    return worn->has_no_platforms ? CL_SUCCESS : opencl.clGetPlatformIDs(room, platforms, count);
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *devices, cl_uint *count)
{
    return worn->has_no_devices ? CL_DEVICE_NOT_FOUND
                                : opencl.clGetDeviceIDs(platform, type, room, devices, count);
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                              size_t *told)
{
    const size_t items = limit(CL_DEVICE_MAX_WORK_GROUP_SIZE);
    latest_device = device;
    for (size_t i = 0; i < MOST_TEXTS; i++) {
        const char *text = worn->texts[i].value;
        if (worn->texts[i].name == name) {
            return tell(text, text[0] ? strlen(text) + 1 : 0, size, value, told);
        }
    }
    if (name == CL_DEVICE_MAX_WORK_ITEM_SIZES && changed(CL_DEVICE_MAX_WORK_GROUP_SIZE)) {
        return tell((size_t[]){items, items, items}, 3 * sizeof items, size, value, told);
    }
    if (name == EXTENSIONS_WITH_VERSION && changed(CL_DEVICE_TYPE)) {
        return CL_INVALID_VALUE;
    }
    return changed(name) ? tell(changed(name), sizeof(cl_ulong), size, value, told)
                         : opencl.clGetDeviceInfo(device, name, size, value, told);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *result)
{
    *result = CL_INVALID_BUFFER_SIZE;
    return size > limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE)
               ? NULL
               : opencl.clCreateBuffer(context, flags, size, host, result);
}

/* After a write to a part of a buffer, Oclgrind takes the rest for uninitialised. */
static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, const void *data, cl_uint wait_count, const cl_event *waits,
                           cl_event *event)
{
    if (!getenv("OCLGRIND_UNINITIALIZED")) {
        return opencl.clEnqueueWriteBuffer(queue, buffer, blocks, offset, size, data, wait_count,
                                           waits, event);
    }
    size_t whole_bytes = 0;
    __typeof__(clGetMemObjectInfo) *ask =
        __real_dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetMemObjectInfo");
    ask(buffer, CL_MEM_SIZE, sizeof whole_bytes, &whole_bytes, NULL);
    if (offset + size > whole_bytes) {
        return CL_INVALID_VALUE;
    }
    char *whole = kr_allocate(whole_bytes, 1);
    opencl.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, whole_bytes, whole, 0, NULL, NULL);
    memcpy(whole + offset, data, size);
    cl_int result = opencl.clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, whole_bytes, whole,
                                                wait_count, waits, event);
    free(whole);
    return result;
}

/* The types that the device lacks become unknown names, which say what a real compiler's log does.
 */
static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *result)
{
    kr_text source = {0};
    if (!limit(CL_DEVICE_DOUBLE_FP_CONFIG)) {
        kr_text_append(&source, "#undef cl_khr_fp64\n#define double needs_cl_khr_fp64\n#define "
                                "double2 double\n#define double4 double\n");
    }
    if (!limit(CL_DEVICE_IMAGE_SUPPORT)) {
        kr_text_append(&source, "#define image2d_t image2d_t_needs_support\n");
    }
    for (cl_uint i = 0; i < count; i++) {
        kr_text_append_bytes(&source, texts[i], lengths ? lengths[i] : strlen(texts[i]));
    }
    cl_program program = opencl.clCreateProgramWithSource(
        context, 1, (const char *[]){kr_text_string(&source)}, NULL, result);
    kr_text_free(&source);
    return program;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local,
                     cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    size_t items = 1;
    for (cl_uint axis = 0; axis < dimensions; axis++) {
        items *= local[axis];
    }
    if (items > (worn->kernel_items ? worn->kernel_items : limit(CL_DEVICE_MAX_WORK_GROUP_SIZE))) {
        return CL_INVALID_WORK_GROUP_SIZE;
    }
    cl_ulong local_bytes = 0;
    opencl.clGetKernelWorkGroupInfo(kernel, latest_device, CL_KERNEL_LOCAL_MEM_SIZE,
                                    sizeof local_bytes, &local_bytes, NULL);
    return local_bytes > limit(CL_DEVICE_LOCAL_MEM_SIZE)
               ? CL_OUT_OF_RESOURCES
               : opencl.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                               wait_count, waits, event);
}

static cl_int get_time(cl_event event, cl_profiling_info name, size_t size, void *value,
                       size_t *told)
{
    const cl_ulong nanoseconds = name == CL_PROFILING_COMMAND_START ? UINT32_MAX : 1;
    return worn->has_wrapping_timer
               ? tell(&nanoseconds, sizeof nanoseconds, size, value, told)
               : opencl.clGetEventProfilingInfo(event, name, size, value, told);
}

/* ---- CUDA ---- */

static CUresult get_driver_version(int *version)
{
    *version = worn->cuda_version;
    return *version ? 0 : cuda.cuDriverGetVersion(version);
}

static CUresult get_card(CUdevice *device, int ordinal)
{
    return worn->has_dead_first_card && ordinal == 0
               ? CUDA_UNKNOWN
               : cuda.cuDeviceGet(device, ordinal - worn->has_dead_first_card);
}

static CUresult count_cards(int *count)
{
    *count = worn->has_dead_first_card ? 2 : 0;
    return *count || worn->has_no_devices ? 0 : cuda.cuDeviceGetCount(count);
}

static CUresult get_attribute(int *value, CUdevice_attribute name, CUdevice device)
{
    *value = 0;
    return worn->has_no_limits && name == KR_CU_MAX_THREADS_PER_BLOCK
               ? 0
               : cuda.cuDeviceGetAttribute(value, name, device);
}

static CUresult get_kernel_attribute(int *value, CUfunction_attribute name, CUfunction kernel)
{
    *value = (int)worn->kernel_items;
    return *value && name == KR_CU_FUNC_MAX_THREADS_PER_BLOCK
               ? 0
               : cuda.cuFuncGetAttribute(value, name, kernel);
}

static nvrtcResult get_nvrtc_version(int *major, int *minor)
{
    *major = worn->nvrtc_version / 1000;
    *minor = worn->nvrtc_version % 1000 / 10;
    return *major ? 0 : nvrtc.nvrtcVersion(major, minor);
}

static nvrtcResult compile(nvrtcProgram program, int count, const char *const *options)
{
    static const struct {
        const char *option;
        int first_version;
    } later[] = {
        {"=sm_", 11010}, {"--device-int128", 11050}, {"c++20", 12000}, {"--no-cache", 12090}};
    for (size_t i = 0; worn->nvrtc_version && i < (size_t)count * KR_COUNT(later); i++) {
        size_t row = i % KR_COUNT(later);
        if (worn->nvrtc_version < later[row].first_version &&
            strstr(options[i / KR_COUNT(later)], later[row].option)) {
            return NVRTC_INVALID_OPTION;
        }
    }
    return nvrtc.nvrtcCompileProgram(program, count, options);
}

/* ---- Putting one on ---- */

#define CHANGE(table, call, own)                                                                   \
    {                                                                                              \
#call, &(table).call, (function *)(own)                                                    \
    }

static const struct {
    const char *name;
    void *real;
    function *own;
} changes[] = {
    CHANGE(opencl, clGetPlatformIDs, get_platforms),
    CHANGE(opencl, clGetDeviceIDs, get_devices),
    CHANGE(opencl, clGetDeviceInfo, get_device_info),
    CHANGE(opencl, clCreateBuffer, create_buffer),
    CHANGE(opencl, clEnqueueWriteBuffer, write_buffer),
    CHANGE(opencl, clEnqueueReadBuffer, NULL),
    CHANGE(opencl, clCreateProgramWithSource, create_program),
    CHANGE(opencl, clGetKernelWorkGroupInfo, NULL),
    CHANGE(opencl, clEnqueueNDRangeKernel, launch),
    CHANGE(opencl, clGetEventProfilingInfo, get_time),
    CHANGE(cuda, cuDriverGetVersion, get_driver_version),
    CHANGE(cuda, cuDeviceGet, get_card),
    CHANGE(cuda, cuDeviceGetCount, count_cards),
    CHANGE(cuda, cuDeviceGetAttribute, get_attribute),
    CHANGE(cuda, cuFuncGetAttribute, get_kernel_attribute),
    CHANGE(nvrtc, nvrtcVersion, get_nvrtc_version),
    CHANGE(nvrtc, nvrtcCompileProgram, compile),
};

function *disguise(const char *name, function *real)
{
    const char *chosen = getenv("KR_DISGUISE");
    if (!chosen) {
        return real;
    }
    for (worn = machines; strcmp(worn->name, chosen) != 0;) {
        if (++worn == machines + KR_COUNT(machines)) {
            abort();
        }
    }
    const char *lacked = worn->lacks ? strstr(worn->lacks, name) : NULL;
    if (lacked && lacked[strlen(name)] == ' ') {
        return NULL;
    }
    for (size_t i = 0; i < KR_COUNT(changes); i++) {
        if (strcmp(changes[i].name, name) == 0) {
            memcpy(changes[i].real, &real, sizeof real);
            return changes[i].own ? changes[i].own : real;
        }
    }
    return real;
}
