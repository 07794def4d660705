/* The gate. It knows which function is meant from the product's own word of the call in progress,
 * so a call that is made under no name, or a wrong one, fails the run. */
#include <execinfo.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/calling.h"
#include "backend/inspection.h"
#include "base/random.h"
#include "base/text.h"
#include "driven.h"

enum {
    MOST_FUNCTIONS = 256,
    MOST_PATHS = 4096,
    MOST_FRAMES = 48,
    OUT_OF_HOST_MEMORY = -6, /* in OpenCL and CLBlast */
    UNKNOWN = 999            /* in the others */
};

/* On x86-64 and AArch64, these pass on the arguments of any of the functions. */
typedef uintptr_t word;
typedef word any_function(word, word, word, word, word, word, word, word, word, word, word, word,
                          word, word, word, word, word, word, double, double);

static struct {
    const char *name;
    function *real;
} functions[MOST_FUNCTIONS];
static const char *failing = "fails"; /* the log's verb */

static any_function gate;

static void write_log(const char *verb, const char *name, uint64_t path)
{
    const char *log = getenv("KR_CALL_LOG");
    int file = log ? open(log, O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;
    if (file >= 0) {
        dprintf(file, "%s %s %" PRIu64 "\n", verb, name, path);
        close(file);
    }
}

static size_t place_of(const char *name)
{
    size_t place = 0;
    while (functions[place].name && strcmp(functions[place].name, name) != 0) {
        place++;
    }
    return place;
}

static void *enrol(const char *name, void *address)
{
    function *real = address ? disguise(name, (function *)address) : NULL;
    if (real) {
        size_t place = place_of(name);
        functions[place].name = name;
        functions[place].real = real;
    }
    write_log("loads", name, 0);
    return real ? (void *)gate : NULL;
}

/* Of the frames down to the gate's caller. Those in the C library are left out, since it lies
 * elsewhere in each process. */
static uint64_t path_to(const void *caller)
{
    extern const char __executable_start[], etext[]; /* NOLINT(bugprone-reserved-identifier) */
    void *frames[MOST_FRAMES];
    uint64_t path = 1;
    const char *frame = NULL;
    for (int i = backtrace(frames, MOST_FRAMES) - 1; i >= 0 && frame != caller; i--) {
        frame = frames[i];
        if (frame >= __executable_start && frame < etext) {
            path = kr_mix(path, (uint64_t)(frame - __executable_start));
        }
    }
    return path;
}

static void note_path(const char *name, uint64_t path)
{
    static uint64_t seen[MOST_PATHS];
    uint64_t key = kr_mix(path, place_of(name));
    for (size_t i = 0; i < MOST_PATHS && seen[i] != key; i++) {
        if (seen[i] == 0) {
            seen[i] = key;
            write_log("calls", name, path);
            return;
        }
    }
}

/* The first letter of the fault that is planned for this call, or 0. */
static char fault_at(const char *faults, const char *name, uint64_t path)
{
    const char *plan = strstr(faults, name);
    char *fault = NULL;
    if (!plan || plan[strlen(name)] != ' ') {
        return 0;
    }
    uint64_t planned_path = strtoull(plan + strlen(name), &fault, 10);
    return (char)(planned_path == 0 || planned_path == path ? fault[1] : 0);
}

static word give_error(const char *name, const word *arguments)
{
    /* These give a pointer, and put any result where that argument says, counting from 1. */
    static const struct {
        const char *name;
        size_t result;
    } givers[] = {
        {"clCreateContext", 6},
        {"clCreateCommandQueue", 4},
        {"clCreateBuffer", 5},
        {"clCreateSubBuffer", 5},
        {"clCreateImage", 6},
        {"clCreateSampler", 5},
        {"clCreateProgramWithSource", 5},
        {"clCreateProgramWithBinary", 7},
        {"clCreateKernel", 3},
        {"clEnqueueMapBuffer", 10},
        {"clCreateCommandBufferKHR", 4},
        {"clGetExtensionFunctionAddressForPlatform", 0},
        {"nvrtcGetErrorString", 0},
        {"cublasGetStatusName", 0},
        {"cusparseGetErrorName", 0},
    };
    for (size_t i = 0; i < KR_COUNT(givers); i++) {
        if (strcmp(givers[i].name, name) == 0) {
            if (givers[i].result > 0) {
                *(int32_t *)arguments[givers[i].result - 1] = OUT_OF_HOST_MEMORY;
            }
            return 0;
        }
    }
    return strncasecmp(name, "cl", 2) == 0 ? (word)OUT_OF_HOST_MEMORY : UNKNOWN;
}

/* Whether the call is to give an error. */
static bool deal_fault(const char *name, const void *caller)
{
    const char *faults = getenv("KR_FAULTS");
    faults = faults ? faults : "";
    bool notes_paths = getenv("KR_NOTE_PATHS");
    if (!notes_paths && !strstr(faults, name)) {
        return false;
    }
    uint64_t path = path_to(caller);
    if (notes_paths) {
        note_path(name, path);
    }
    char fault = fault_at(faults, name, path);
    if (fault) {
        write_log(failing, name, path);
    }
    if (fault == 'c') {
        raise(SIGSEGV);
    } else if (fault == 'h') {
        hang();
    }
    return fault == 'e';
}

static word gate(word a, word b, word c, word d, word e, word f, word g, word h, word i, word j,
                 word k, word l, word m, word n, word o, word p, word q, word r, double x, double y)
{
    const char *name = kr_call_in_progress->name;
    any_function *real = name ? (any_function *)functions[place_of(name)].real : NULL;
    if (!real) {
        fprintf(stderr, "a driver was called under the name %s\n", name ? name : "of nothing");
        abort();
    }
    if (deal_fault(name, __builtin_return_address(0))) {
        return give_error(name, (word[]){a, b, c, d, e, f, g, h, i, j});
    }
    word result = real(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, x, y);
    return strcmp(name, "clGetExtensionFunctionAddressForPlatform") == 0
               ? (word)enrol((const char *)b, (void *)result)
               : result;
}

/* The linker's names. NOLINTBEGIN(bugprone-reserved-identifier) */

void *__real_dlopen(const char *file, int flags);
__typeof__(kr_api_enumerate) __real_kr_api_enumerate;
__typeof__(kr_buffer_free) __real_kr_buffer_free;
__typeof__(kr_kernel_inspect) __real_kr_kernel_inspect;

void *__wrap_dlsym(void *library, const char *name)
{
    bool is_ours = kr_starts_with(name, "cu") || kr_starts_with(name, "nvrtc") ||
                   strncasecmp(name, "cl", 2) == 0;
    void *address = __real_dlsym(library, name);
    return is_ours ? enrol(name, address) : address;
}

/* Of NVIDIA's libraries only the doubles are found, so that no toolkit steps in for one that fails.
 */
void *__wrap_dlopen(const char *file, int flags)
{
    bool is_nvidias = file && (strstr(file, "libcu") || strstr(file, "libnvrtc"));
    bool is_double = is_nvidias &&
                     strstr(" libcuda.so.1 libnvrtc.so.13 libcublas.so.13 libcusparse.so.12", file);
    return __real_dlopen(is_nvidias && !is_double ? "libabsent.so" : file, flags);
}

kr_status __wrap_kr_api_enumerate(size_t api, const kr_visibility *visibility,
                                  kr_adapters *adapters, kr_error *error)
{
    failing = "fails-listing";
    return __real_kr_api_enumerate(api, visibility, adapters, error);
}

void __wrap_kr_buffer_free(kr_buffer *buffer)
{
    failing = "fails-aside";
    __real_kr_buffer_free(buffer);
    failing = "fails";
}

kr_status __wrap_kr_kernel_inspect(kr_context *context, const kr_kernel_request *request,
                                   kr_arena *arena, kr_inspection *inspection, kr_error *error)
{
    failing = "fails-aside";
    kr_status status = __real_kr_kernel_inspect(context, request, arena, inspection, error);
    failing = "fails";
    return status;
}

/* NOLINTEND(bugprone-reserved-identifier) */
