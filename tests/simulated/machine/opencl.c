/* NVIDIA's OpenCL: it approximates unless it is told otherwise, its binaries are PTX, and it has no
 * command buffers unless they are planted. */
#include "opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEVICE_UUID_KHR = 0x106A,
    DEVICE_EXTENSIONS_WITH_VERSION = 0x1060
};

/* The one platform, device, context and queue. */
static max_align_t only;

static void *made(void *object, cl_int *result)
{
    *result = object ? CL_SUCCESS : CL_INVALID_VALUE;
    return object;
}

static cl_int tell(const void *answer, size_t answer_bytes, size_t size, void *value, size_t *told)
{
    if (told) {
        *told = answer_bytes;
    }
    if (value && size < answer_bytes) {
        return CL_INVALID_VALUE;
    }
    if (value) {
        memcpy(value, answer, answer_bytes);
    }
    return CL_SUCCESS;
}

static cl_int tell_text(const char *text, size_t size, void *value, size_t *told)
{
    return tell(text, strlen(text) + 1, size, value, told);
}

/* ---- The device ---- */

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    *platforms = (cl_platform_id)&only;
    *count = 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void *value,
                         size_t *told)
{
    return tell_text("NVIDIA CUDA", size, value, told);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *devices, cl_uint *count)
{
    *devices = (cl_device_id)&only;
    *count = 1;
    return CL_SUCCESS;
}

/* 0 for what is unknown. */
static cl_ulong device_number(cl_device_info name)
{
    const cl_ulong numbers[][2] = {
        {CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU},
        {CL_DEVICE_VENDOR_ID, 0x10DE},
        {CL_DEVICE_AVAILABLE, true},
        {CL_DEVICE_COMPILER_AVAILABLE, true},
        {CL_DEVICE_GLOBAL_MEM_SIZE, card_memory_bytes()},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, card_memory_bytes() / 4},
        {CL_DEVICE_LOCAL_MEM_SIZE, 48 * 1024},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, 1024},
        {CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT},
    };
    for (size_t i = 0; i < KR_COUNT(numbers); i++) {
        if (numbers[i][0] == name) {
            return numbers[i][1];
        }
    }
    return 0;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
                       size_t *told)
{
    static const struct {
        cl_uint version;
        char name[64];
    } recorder = {9 << 12 | 5, "cl_khr_command_buffer"};
    const size_t group_size[] = {1024, 1024, 64};
    const cl_ulong number = device_number(name);
    switch (name) {
    case CL_DEVICE_NAME:
        return tell_text(CARD_NAME, size, value, told);
    case CL_DRIVER_VERSION:
        return tell_text("1.0", size, value, told);
    case CL_DEVICE_VERSION:
        return tell_text("OpenCL 3.0 CUDA", size, value, told);
    case CL_DEVICE_EXTENSIONS:
        return tell_text("cl_khr_device_uuid", size, value, told);
    case CL_DEVICE_PLATFORM:
        return tell(&(void *){&only}, sizeof(void *), size, value, told);
    case DEVICE_EXTENSIONS_WITH_VERSION:
        return tell(&recorder, fate_of(" card ").records ? sizeof recorder : 0, size, value, told);
    case DEVICE_UUID_KHR:
        return tell(card_uuid(), strlen(CARD_UUID), size, value, told);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return tell(group_size, sizeof group_size, size, value, told);
    default:
        return number ? tell(&number, sizeof number, size, value, told) : CL_INVALID_VALUE;
    }
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data,
                           cl_int *result)
{
    return made(&only, result);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *result)
{
    return made(&only, result);
}

/* ---- Memory ---- */

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *result)
{
    cl_mem whole = malloc(sizeof *whole);
    *whole = (struct _cl_mem){.bytes = malloc(size)};
    return made(whole, result);
}

cl_mem clCreateSubBuffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *region, cl_int *result)
{
    cl_mem part = malloc(sizeof *part);
    *part = (struct _cl_mem){whole->bytes + ((const cl_buffer_region *)region)->origin,
                             .is_part = true};
    return made(part, result);
}

cl_int clReleaseMemObject(cl_mem memory)
{
    free(memory->is_part ? NULL : memory->bytes);
    free(memory);
    return CL_SUCCESS;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset,
                            size_t size, const void *from, cl_uint wait_count,
                            const cl_event *waits, cl_event *event)
{
    card_copy(to->bytes + offset, from, size);
    return CL_SUCCESS;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset,
                           size_t size, void *to, cl_uint wait_count, const cl_event *waits,
                           cl_event *event)
{
    card_copy(to, from->bytes + offset, size);
    return clFinish(queue);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, cl_uint wait_count, const cl_event *waits,
                           cl_event *event)
{
    card_copy(to->bytes + to_offset, from->bytes + from_offset, size);
    return clEnqueueMarkerWithWaitList(queue, 0, NULL, event);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint wait_count, const cl_event *waits,
                         cl_event *event, cl_int *result)
{
    return made(memory->bytes + offset, result);
}

/* ---- Images, which are all of float4 in two dimensions ---- */

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *shape, void *host, cl_int *result)
{
    return clCreateBuffer(
        context, flags, shape->image_width * shape->image_height * sizeof(cl_float4), host, result);
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem to, cl_bool blocks, const size_t *origin,
                           const size_t *region, size_t row_bytes, size_t plane_bytes,
                           const void *from, cl_uint wait_count, const cl_event *waits,
                           cl_event *event)
{
    card_copy(to->bytes, from, region[0] * region[1] * sizeof(cl_float4));
    return CL_SUCCESS;
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem from, cl_bool blocks, const size_t *origin,
                          const size_t *region, size_t row_bytes, size_t plane_bytes, void *to,
                          cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    card_copy(to, from->bytes, region[0] * region[1] * sizeof(cl_float4));
    return CL_SUCCESS;
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalizes, cl_addressing_mode edge,
                           cl_filter_mode filter, cl_int *result)
{
    static struct _cl_mem sampler; /* so that it is set as a buffer is */
    return made(&sampler, result);
}

/* ---- Programs ---- */

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *result)
{
    cl_program program = calloc(1, sizeof *program);
    program->source = strdup(sources[0]);
    return made(program, result);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *result)
{
    cl_program program = calloc(1, sizeof *program);
    program->ptx = strndup((const char *)binaries[0], lengths[0]);
    return made(program, result);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *data)
{
    bool is_exact = strstr(options, "-cl-fp32-correctly-rounded-divide-sqrt");
    const compiler chosen = {"opencl", is_exact, is_exact, strstr(options, "-cl-denorms-are-zero")};
    if (program->source) {
        program->ptx = ptx_compile(&chosen, program->source);
        host_spend(BUILD_SECONDS);
    }
    if (!ptx_load(program->ptx, "opencl", &program->loaded)) {
        return CL_BUILD_PROGRAM_FAILURE;
    }
    if (strstr(options, "-cl-nv-verbose")) {
        snprintf(program->log, sizeof program->log,
                 "ptxas info    : Compiling entry function '%s' for 'sm_75'\n"
                 "ptxas info    : Used %d registers\n",
                 program->loaded.kernels->name, program->loaded.kernels->registers);
    }
    return CL_SUCCESS;
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t size, void *value, size_t *told)
{
    return tell_text(program->log, size, value, told);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t size, void *value,
                        size_t *told)
{
    size_t ptx_bytes = strlen(program->ptx) + 1;
    return name == CL_PROGRAM_BINARIES ? tell_text(program->ptx, ptx_bytes, *(char **)value, told)
                                       : tell(&ptx_bytes, sizeof ptx_bytes, size, value, told);
}

cl_int clReleaseProgram(cl_program program)
{
    free(program->source);
    free(program->ptx);
    free(program);
    return CL_SUCCESS;
}

/* ---- Kernels ---- */

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *result)
{
    kernel *code = ptx_find(&program->loaded, name);
    cl_kernel object = code ? calloc(1, sizeof *object) : NULL;
    if (object) {
        object->work.kernel = code;
    }
    return made(object, result);
}

/* Only a parameter that is marked as a pointer takes a buffer. */
cl_int clSetKernelArg(cl_kernel object, cl_uint index, size_t size, const void *value)
{
    const kernel *code = object->work.kernel;
    if (index >= code->parameter_count) {
        return CL_INVALID_ARG_INDEX;
    }
    if (size != (code->parameters[index].is_marked ? sizeof(cl_mem) : sizeof(uint32_t))) {
        return CL_INVALID_ARG_SIZE;
    }
    memcpy(&object->work.arguments[index],
           code->parameters[index].is_marked ? &(*(const cl_mem *)value)->bytes : value, size);
    return CL_SUCCESS;
}

cl_int clGetKernelInfo(cl_kernel object, cl_kernel_info name, size_t size, void *value,
                       size_t *told)
{
    return tell(&(cl_uint){(cl_uint)object->work.kernel->parameter_count}, sizeof(cl_uint), size,
                value, told);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel object, cl_device_id device,
                                cl_kernel_work_group_info name, size_t size, void *value,
                                size_t *told)
{
    return tell(&(cl_ulong){0}, sizeof(cl_ulong), size, value, told);
}

cl_int clReleaseKernel(cl_kernel object)
{
    free(object);
    return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel object, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    double start_seconds = card_done_seconds();
    object->work.group_items = 1;
    for (cl_uint axis = 0; axis < dimensions; axis++) {
        object->work.group_items *= local[axis];
    }
    card_launch(&object->work);
    if (event) {
        *event = malloc(sizeof **event);
        **event = (struct _cl_event){start_seconds, card_done_seconds()};
    }
    return CL_SUCCESS;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count,
                                   const cl_event *waits, cl_event *event)
{
    if (event) {
        *event = malloc(sizeof **event);
        **event = (struct _cl_event){card_done_seconds(), card_done_seconds()};
    }
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue)
{
    card_wait();
    return CL_SUCCESS;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size, void *value,
                               size_t *told)
{
    double seconds = name == CL_PROFILING_COMMAND_END ? event->end_seconds : event->start_seconds;
    return tell(&(cl_ulong){(cl_ulong)(1e9 * seconds)}, sizeof(cl_ulong), size, value, told);
}

cl_int clReleaseEvent(cl_event event)
{
    free(event);
    return CL_SUCCESS;
}
