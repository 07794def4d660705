/* Building a kernel, and what the driver tells of it. A source in OpenCL C goes to the vendor's
 * compiler as it was written. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/opencl/lane.h"
#include "backend/opencl/log.h"
#include "backend/ptx/assembler_log.h"
#include "base/clock.h"

extern const char kr_embedded_nvidia_fast_cl[];

/* Macros go before the source and not into the options, which have no rules for quoting. */
static const char *prelude(const kr_opencl_lane *lane, const kr_source *source, kr_arena *arena)
{
    kr_text text = {0};
    if (lane->emits_ptx && lane->math == KR_MATH_FAST) {
        kr_text_append(&text, kr_embedded_nvidia_fast_cl);
    }
    for (size_t i = 0; i < source->define_count; i++) {
        const char *define = source->defines[i];
        int length = (int)strcspn(define, "=");
        kr_text_format(&text, "#define %.*s %s\n", length, define,
                       define[length] ? define + length + 1 : "1");
    }
    kr_text_format(&text, "#line 1 \"%.*s\"\n", (int)strcspn(source->path, "\"\\\n"), source->path);
    return kr_text_finish(&text, arena);
}

static const char *options(const kr_opencl_lane *lane, const kr_build *order,
                           kr_build_report *report, kr_arena *arena)
{
    kr_text text = {0};
    uint64_t abilities = lane->float_abilities;
    const kr_translation *translation = order->translation;
    if (lane->math == KR_MATH_FAST) {
        kr_text_append(&text, "-cl-denorms-are-zero");
    } else if (lane->math == KR_MATH_PRECISE) {
        if (abilities & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) {
            kr_text_append(&text, "-cl-fp32-correctly-rounded-divide-sqrt");
        } else if (!translation->analysed ||
                   translation->uses & (KR_USES_FLOAT_DIVIDE | KR_USES_FLOAT_ROOT)) {
            report->breaks_contract = true;
            kr_notes_add(&report->notes, "the device has no correctly rounded division or roots");
        }
        if (!(abilities & CL_FP_DENORM)) {
            kr_notes_add(&report->notes, "the device does not keep denormals");
        }
    }
    for (size_t i = 0; !translation->is_port && i < order->source->include_folder_count; i++) {
        /* Options cannot be quoted. The files that we saw included are in the text already. */
        const char *folder = order->source->include_folders[i];
        if (folder[0] && !strpbrk(folder, " \t\n\"'\\")) {
            kr_text_format(&text, " -I %s", folder);
        }
    }
    return kr_text_finish(&text, arena);
}

static const char *build_log(const kr_opencl_lane *lane, cl_program program, kr_arena *arena)
{
    size_t size_bytes = 0;
    KR_OPENCL_CALL(clGetProgramBuildInfo, program, lane->device, CL_PROGRAM_BUILD_LOG, 0, NULL,
                   &size_bytes);
    char *log = kr_arena_allocate(arena, size_bytes + 1, 1);
    KR_OPENCL_CALL(clGetProgramBuildInfo, program, lane->device, CL_PROGRAM_BUILD_LOG, size_bytes,
                   log, NULL);
    return log;
}

static kr_status fetch_ptx(cl_program program, kr_arena *arena, const char **ptx, kr_error *error)
{
    size_t size_bytes = 0;
    KR_TRY(KR_OPENCL(error, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof size_bytes,
                     &size_bytes, NULL));
    char *binary = kr_arena_allocate(arena, size_bytes + 1, 1);
    *ptx = binary;
    return size_bytes == 0 ? KR_OK
                           : KR_OPENCL(error, clGetProgramInfo, program, CL_PROGRAM_BINARIES,
                                       sizeof binary, &binary, NULL);
}

static const char *path_of(const kr_build *order)
{
    return order->translation->is_port ? "the port" : order->source->path;
}

/* What the driver is given: OpenCL C, or a loan's PTX. */
typedef struct {
    const char *text;
    const char *options;
} program_input;

static program_input input_for(const kr_opencl_lane *lane, const kr_build *order,
                               kr_build_report *report, kr_arena *arena)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (order->loan) {
        return (program_input){order->loan->ptx, ""};
    }
    const kr_source port = {.path = path_of(order)};
    const kr_source *source = order->translation->is_port ? &port : order->source;
    const char *text = order->translation->text;
    text += kr_starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    return (program_input){kr_arena_format(arena, "%s%s", prelude(lane, source, arena), text),
                           options(lane, order, report, arena)};
}

/* An optional feature that the log speaks of and the device lacks, or NULL. */
static const char *missing_feature(const kr_opencl_lane *lane, const char *log)
{
    uint64_t has_images;
    kr_error ignored;
    bool speaks_of_images =
        strstr(log, "image1d_") || strstr(log, "image2d_") || strstr(log, "image3d_");
    if (speaks_of_images &&
        kr_opencl_ask(lane->device, CL_DEVICE_IMAGE_SUPPORT, &has_images, &ignored) == KR_OK &&
        !has_images) {
        return "images";
    }
    if (!lane->has_double && strstr(log, "cl_khr_fp64")) {
        return "double precision";
    }
    return !lane->has_half && strstr(log, "cl_khr_fp16") ? "half precision" : NULL;
}

static kr_status compile(const kr_opencl_lane *lane, const kr_build *order, program_input input,
                         cl_program *program, kr_arena *arena, kr_error *error)
{
    KR_TRY(KR_OPENCL_MAKE(error, *program, clCreateProgramWithSource, lane->context, 1, &input.text,
                          NULL));
    cl_int result =
        KR_OPENCL_CALL(clBuildProgram, *program, 1, &lane->device, input.options, NULL, NULL);
    if (kr_opencl_check(result, "clBuildProgram", error) != KR_OK) {
        const char *log = build_log(lane, *program, arena);
        const char *feature = missing_feature(lane, log);
        kr_error_set(error, "%s: %s%s%s", path_of(order), error->message, log[0] ? "\n" : "",
                     lane->emits_ptx ? kr_opencl_mend_log(log, input.text, arena) : log);
        if (feature) {
            kr_error_add_context(error, "the device has no %s", feature);
            return KR_UNSUPPORTED;
        }
        return result == CL_BUILD_PROGRAM_FAILURE && !order->translation->is_port ? KR_BAD_INPUT
                                                                                  : KR_FAILED;
    }
    return KR_OK;
}

/* NVIDIA's binaries are PTX, with its NUL. */
static kr_status load_borrowed(const kr_opencl_lane *lane, program_input input, cl_program *program,
                               kr_arena *arena, kr_error *error)
{
    const unsigned char *binary = (const unsigned char *)input.text;
    const size_t size_bytes = strlen(input.text) + 1;
    const char *call = "clCreateProgramWithBinary";
    const char *log = "";
    cl_int result;
    *program = KR_OPENCL_CALL(clCreateProgramWithBinary, lane->context, 1, &lane->device,
                              &size_bytes, &binary, NULL, &result);
    if (result == CL_SUCCESS) {
        call = "clBuildProgram";
        result =
            KR_OPENCL_CALL(clBuildProgram, *program, 1, &lane->device, input.options, NULL, NULL);
        log = result == CL_SUCCESS ? "" : build_log(lane, *program, arena);
    }
    if (kr_opencl_check(result, call, error) != KR_OK) {
        return KR_FAIL(error, KR_UNSUPPORTED, "the driver refused the borrowed PTX: %s%s%s",
                       error->message, log[0] ? "\n" : "", log);
    }
    return KR_OK;
}

static kr_status make_program(const kr_opencl_lane *lane, const kr_build *order,
                              program_input input, cl_program *program, kr_arena *arena,
                              kr_error *error)
{
    return order->loan ? load_borrowed(lane, input, program, arena, error)
                       : compile(lane, order, input, program, arena, error);
}

kr_status kr_opencl_build(void *handle, const kr_build *order, void **kernel,
                          kr_build_report *report, kr_error *error)
{
    const kr_opencl_lane *lane = handle;
    kr_arena arena = {0};
    kr_opencl_kernel *built = *kernel = kr_allocate(1, sizeof *built);
    built->entry = order->loan ? order->loan->entry : order->translation->entry;
    program_input input = input_for(lane, order, report, &arena);
    kr_status status = make_program(lane, order, input, &built->program, &arena, error);
    if (status == KR_OK && lane->emits_ptx && !order->is_timed) {
        const char *ptx = order->loan ? order->loan->ptx : "";
        status = order->loan ? KR_OK : fetch_ptx(built->program, &arena, &ptx, error);
        kr_ptx_collect(ptx, built->entry, &report->instructions);
    }
    kr_arena_free(&arena);
    return status;
}

void kr_opencl_free_kernel(void *handle, void *kernel)
{
    (void)handle;
    kr_opencl_kernel *built = kernel;
    if (built->program) {
        KR_OPENCL_CALL(clReleaseProgram, built->program);
    }
    free(built);
}

/* ---- Inspection ---- */

static int64_t ask(const kr_opencl_lane *lane, cl_kernel object, cl_kernel_work_group_info name)
{
    cl_ulong value;
    cl_int result = KR_OPENCL_CALL(clGetKernelWorkGroupInfo, object, lane->device, name,
                                   sizeof value, &value, NULL);
    return result == CL_SUCCESS ? (int64_t)value : KR_UNTOLD;
}

/* The driver's figures leave out what a launch gives. */
static int64_t local_argument_bytes(const kr_build *order, cl_kernel object)
{
    const kr_translation *translation = order->translation;
    const uint32_t *sizes = order->entry->local_argument_bytes;
    int64_t total_bytes = 0;
    if (order->loan) {
        return 0;
    }
    if (translation->is_port) {
        for (size_t i = 0; i < translation->parameter_count; i++) {
            bool is_shared = translation->parameters[i].kind == KR_TAKES_SHARED;
            total_bytes += is_shared ? order->entry->shared_bytes : 0;
        }
        return total_bytes;
    }
    cl_uint count = 0;
    if (KR_OPENCL_CALL(clGetKernelInfo, object, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) !=
        CL_SUCCESS) {
        return KR_UNTOLD;
    }
    for (size_t i = 0; sizes && i < kr_min(count, KR_MAX_ARGUMENTS); i++) {
        total_bytes += sizes[i];
    }
    return total_bytes;
}

/* A build that NVIDIA's cache answers has an empty log, so this one has a spare kernel whose name
 * no other has had. If it fails, its figures stay untold. */
static void ask_assembler(const kr_opencl_lane *lane, const kr_build *order, program_input input,
                          const char *entry, kr_kernel_facts *facts)
{
    kr_arena arena = {0};
    const char *name =
        kr_arena_format(&arena, "kr_spare_%d_%.0f", getpid(), kr_clock_seconds() * 1e9);
    input.text =
        order->loan
            ? kr_arena_format(&arena, "%s\n.entry %s()\n{\n\tret;\n}\n", input.text, name)
            : kr_arena_format(&arena, "%s\n\n__kernel void %s(void) {}\n", input.text, name);
    input.options = kr_arena_format(&arena, "%s -cl-nv-verbose", input.options);
    cl_program program = NULL;
    kr_error ignored;
    if (make_program(lane, order, input, &program, &arena, &ignored) == KR_OK) {
        kr_ptx_read_log(build_log(lane, program, &arena), entry, facts);
    }
    if (program) {
        KR_OPENCL_CALL(clReleaseProgram, program);
    }
    kr_arena_free(&arena);
}

kr_status kr_opencl_inspect(void *handle, const kr_build *order, void *kernel, kr_arena *arena,
                            kr_inspection *inspection, kr_error *error)
{
    const kr_opencl_lane *lane = handle;
    const kr_opencl_kernel *built = kernel;
    kr_kernel_facts *facts = &inspection->facts;
    cl_kernel object;
    KR_TRY(KR_OPENCL_MAKE(error, object, clCreateKernel, built->program, built->entry));
    facts->shared_bytes = ask(lane, object, CL_KERNEL_LOCAL_MEM_SIZE);
    /* PoCL gives one figure for every kernel, and a CPU's private memory is just its stack. */
    if (!(kr_opencl_number(lane->device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU)) {
        facts->spill_bytes = ask(lane, object, CL_KERNEL_PRIVATE_MEM_SIZE);
    } else if (facts->shared_bytes == 0) {
        facts->shared_bytes = KR_UNTOLD; /* PoCL 5 says this whatever the kernel declares */
    }
    kr_build_report report = {0};
    program_input input = input_for(lane, order, &report, arena);
    if (lane->emits_ptx) {
        ask_assembler(lane, order, input, built->entry, facts);
    }
    if (facts->shared_bytes != KR_UNTOLD) {
        int64_t given_bytes = local_argument_bytes(order, object);
        facts->shared_bytes =
            given_bytes == KR_UNTOLD ? KR_UNTOLD : facts->shared_bytes + given_bytes;
    }
    KR_OPENCL_CALL(clReleaseKernel, object);
    if (!order->loan) {
        inspection->codes[KR_CODE_SOURCE] = kr_code_of(input.text);
    }
    const char *ptx = "";
    KR_TRY(lane->emits_ptx && !order->loan ? fetch_ptx(built->program, arena, &ptx, error) : KR_OK);
    if (strstr(ptx, ".entry")) {
        inspection->codes[KR_CODE_PTX] = kr_code_of(ptx);
        inspection->ptx_entry = kr_arena_format(arena, "%s", built->entry);
    }
    return KR_OK;
}
