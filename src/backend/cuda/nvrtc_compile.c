/* Compiling with NVRTC, and the headers that it is given. */
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/cuda/nvrtc.h"
#include "lang/cuda/library.h"
#include "lang/outline/outline.h"

extern const char kr_embedded_assert_cuh[];
extern const char kr_embedded_c_library_cuh[];
extern const char kr_embedded_cooperative_groups_cuh[];
extern const char kr_embedded_cpp_library_cuh[];
extern const char kr_embedded_cub_cuh[];
extern const char kr_embedded_cufft_cuh[];
extern const char kr_embedded_stdint_cuh[];
extern const char kr_embedded_sys_types_cuh[];
extern const char kr_embedded_toolkit_stdint_cuh[];

enum {
    FIRST_VERSION_WITH_INT128 = 11050,
    FIRST_VERSION_WITH_CPP20 = 12000,
    FIRST_VERSION_WITH_CACHE = 12090,
    MOST_LOG_BYTES = 1400 /* which leaves room in a message for advice */
};

typedef struct {
    const char **items;
    int count;
} strings;

static void add(kr_arena *arena, strings *list, const char *item)
{
    list->items = kr_arena_grow(arena, list->items, (size_t)list->count, sizeof item);
    list->items[list->count++] = item;
}

/* ---- Headers ---- */

static bool has_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    kr_format(path, sizeof path, "%s/%s", folder, name);
    return access(path, R_OK) == 0;
}

static void add_folders(kr_nvrtc *nvrtc, const char *root, const char *const *places)
{
    static const char *const marks[] = {"cuda_fp16.h", "cub/config.cuh", "curand_kernel.h",
                                        "crt/mma.h"};
    for (; *places && nvrtc->folder_count < KR_MAX_TOOLKIT_FOLDERS; places++) {
        char *folder = nvrtc->folders[nvrtc->folder_count];
        kr_format(folder, KR_TOOLKIT_FOLDER_BYTES, "%s/%s", root, *places);
        bool has_headers = false;
        for (size_t i = 0; i < KR_COUNT(marks); i++) {
            has_headers |= has_file(folder, marks[i]);
        }
        nvrtc->folder_count += has_headers;
    }
}

void kr_nvrtc_find_headers(kr_nvrtc *nvrtc)
{
    /* From the library's folder: NVIDIA's toolkit and Conda's, Debian's, and pip's packages. */
    static const char *const beside[] = {"../include",
                                         "../include/cccl",
                                         "../../include",
                                         "../../include/cccl",
                                         "../../cuda_runtime/include",
                                         "../../cuda_cccl/include",
                                         "../../cuda_nvcc/include",
                                         "../../curand/include",
                                         NULL};
    static const char *const within[] = {"include", "include/cccl", NULL};
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH"};
    void *address;
    memcpy(&address, &nvrtc->library.nvrtcVersion, sizeof address);
    Dl_info loaded;
    char path[PATH_MAX];
    if (dladdr(address, &loaded) && realpath(loaded.dli_fname, path)) {
        *strrchr(path, '/') = '\0';
        add_folders(nvrtc, path, beside);
    }
    for (size_t i = 0; i < KR_COUNT(variables) && nvrtc->folder_count == 0; i++) {
        const char *root = getenv(variables[i]);
        if (root && root[0]) {
            add_folders(nvrtc, root, within);
        }
    }
}

static bool can_include(const kr_nvrtc *nvrtc, const kr_source *source, const char *name)
{
    bool found = false;
    for (size_t i = 0; i < nvrtc->folder_count; i++) {
        found |= has_file(nvrtc->folders[i], name);
    }
    for (size_t i = 0; i < source->include_folder_count; i++) {
        found |= has_file(source->include_folders[i], name);
    }
    return found;
}

/* These come before any folder. The toolkit's headers ask for the C ones too. The C++ one has none
 * of the standard's names, since libcu++ 11 has files of its own by those. */
static void list_stand_ins(const kr_nvrtc *nvrtc, const kr_source *source, kr_arena *arena,
                           strings *names, strings *texts)
{
    bool has_constants = can_include(nvrtc, source, "math_constants.h");
    bool has_groups = can_include(nvrtc, source, "cooperative_groups.h");
    const char *const stand_ins[][2] = {
        {"kernelrace/macros.h", kr_cuda_predefined(arena)},
        {"cuda_runtime.h float.h limits.h math.h memory.h stddef.h stdio.h stdlib.h string.h",
         kr_embedded_c_library_cuh},
        {"assert.h cassert", kr_embedded_assert_cuh},
        {"stdint.h", kr_embedded_stdint_cuh},
        {"kernelrace/toolkit_stdint.h", kr_embedded_toolkit_stdint_cuh},
        {"sys/types.h", kr_embedded_sys_types_cuh},
        {"kernelrace/cpp_library.h", kr_embedded_cpp_library_cuh},
        {"cub/cub.cuh", kr_embedded_cub_cuh},
        {"cufft.h", kr_embedded_cufft_cuh},
        {has_constants ? "" : "math_constants.h", kr_embedded_c_library_cuh},
        {has_groups ? "" : "cooperative_groups.h", kr_embedded_cooperative_groups_cuh},
    };
    for (size_t i = 0; i < KR_COUNT(stand_ins); i++) {
        for (const char *name = stand_ins[i][0]; *name; name += strspn(name, " ")) {
            size_t length = strcspn(name, " ");
            add(arena, names, kr_arena_copy(arena, name, length));
            add(arena, texts, stand_ins[i][1]);
            name += length;
        }
    }
}

const char *kr_nvrtc_whole_text(const char *text, kr_arena *arena)
{
    const char *const headers[][2] = {
        {"#include <kernelrace/cpp_library.h>", kr_embedded_cpp_library_cuh},
        {"#include <kernelrace/toolkit_stdint.h>", kr_embedded_toolkit_stdint_cuh},
    };
    for (size_t i = 0; i < KR_COUNT(headers); i++) {
        kr_text whole = {0};
        for (const char *line; (line = strstr(text, headers[i][0]));) {
            kr_text_append_bytes(&whole, text, (size_t)(line - text));
            kr_text_append(&whole, headers[i][1]);
            text = line + strlen(headers[i][0]);
        }
        kr_text_append(&whole, text);
        text = kr_text_finish(&whole, arena);
    }
    return text;
}

/* ---- Compiling ---- */

static strings list_options(const kr_nvrtc *nvrtc, const kr_source *source, bool is_port,
                            kr_math math, const char *standard, kr_arena *arena)
{
    strings options = {0};
    add(arena, &options,
        kr_arena_format(arena, "--gpu-architecture=%s_%d",
                        nvrtc->fit.output == KR_NVRTC_CUBIN ? "sm" : "compute",
                        nvrtc->fit.architecture));
    add(arena, &options, "--disable-warnings");
    add(arena, &options, standard);
    /* The defaults are the precise contract. --use_fast_math would also swap sinf and powf. */
    if (math == KR_MATH_FAST) {
        add(arena, &options, "--ftz=true");
        add(arena, &options, "--prec-div=false");
        add(arena, &options, "--prec-sqrt=false");
    }
    /* NVRTC's cache answers those options with the cubin of an earlier build without them, beside
     * PTX that looks right. */
    if (nvrtc->version >= FIRST_VERSION_WITH_CACHE && !nvrtc->may_cache) {
        add(arena, &options, "--no-cache");
    }
    if (is_port) {
        return options;
    }
    /* What is left unmarked, once host code is gone, is constexpr or const. The source's defines
     * and local includes are in the text, but a folder may hold CUB or the toolkit's headers. */
    add(arena, &options, "--device-as-default-execution-space");
    for (size_t i = 0; i < source->include_folder_count; i++) {
        add(arena, &options,
            kr_arena_format(arena, "--include-path=%s", source->include_folders[i]));
    }
    for (size_t i = 0; i < nvrtc->folder_count; i++) {
        add(arena, &options, kr_arena_format(arena, "--include-path=%s", nvrtc->folders[i]));
    }
    return options;
}

/* Empty where it cannot be had. */
static char *fetch_log(const kr_nvrtc_library *library, nvrtcProgram program, kr_arena *arena)
{
    size_t size_bytes = 0;
    bool has_log = KR_NVRTC_CALL(library, nvrtcGetProgramLogSize, program, &size_bytes) == 0;
    char *log = kr_arena_allocate(arena, has_log ? size_bytes + 1 : 1, 1);
    if (has_log) {
        KR_NVRTC_CALL(library, nvrtcGetProgramLog, program, log);
    }
    return log;
}

/* The log's first errors, then what may help. */
static void explain(const kr_nvrtc *nvrtc, const char *text, char *log, kr_error *error)
{
    kr_text message = {0};
    bool lacks_header = strstr(log, "open source file");
    for (char *line; (line = strsep(&log, "\n")) && message.length < MOST_LOG_BYTES;) {
        if (line[0] && !strstr(line, " detected in the compilation of ") &&
            !kr_starts_with(line, "Compilation terminated")) {
            line[strnlen(line, MOST_LOG_BYTES - message.length)] = '\0';
            kr_text_repeat(&message, '\n', message.length > 0);
            kr_text_append_printable(&message, line);
        }
    }
    if (kr_starts_with(text, KR_MISSING_INCLUDES_MARK)) {
        text += strlen(KR_MISSING_INCLUDES_MARK);
        kr_text_format(&message, "\n%.*s", (int)strcspn(text, "\n"), text);
    }
    if (lacks_header) {
        kr_text_format(&message,
                       "\nNVRTC %d.%d lacks that header. If it is the CUDA toolkit's, set "
                       "CUDA_HOME or add its folder with -I. If it is C++'s, the library that "
                       "wants it may need a newer toolkit, or nvcc",
                       nvrtc->version / 1000, nvrtc->version % 1000 / 10);
    }
    kr_error_set(error, "%s", kr_text_string(&message));
    kr_text_free(&message);
}

static kr_status fetch_code(const kr_nvrtc *nvrtc, nvrtcProgram program, kr_arena *arena,
                            kr_nvrtc_result *result, kr_error *error)
{
    const kr_nvrtc_library *library = &nvrtc->library;
    KR_TRY(KR_NVRTC(error, library, nvrtcGetPTXSize, program, &result->image_bytes));
    char *ptx = kr_arena_allocate(arena, result->image_bytes + 1, 1);
    result->image = result->ptx = ptx;
    KR_TRY(KR_NVRTC(error, library, nvrtcGetPTX, program, ptx));
    if (nvrtc->fit.output != KR_NVRTC_CUBIN) {
        return KR_OK;
    }
    KR_TRY(KR_NVRTC(error, library, nvrtcGetCUBINSize, program, &result->image_bytes));
    char *cubin = kr_arena_allocate(arena, result->image_bytes + 1, 1);
    result->image = cubin;
    return KR_NVRTC(error, library, nvrtcGetCUBIN, program, cubin);
}

static kr_status fetch_symbols(const kr_nvrtc_library *library, nvrtcProgram program,
                               strings expressions, kr_arena *arena, kr_nvrtc_result *result,
                               kr_error *error)
{
    const char **symbols = kr_arena_allocate(arena, (size_t)expressions.count + 1, sizeof *symbols);
    for (int i = 0; i < expressions.count; i++) {
        const char *lowered;
        if (KR_NVRTC(error, library, nvrtcGetLoweredName, program, expressions.items[i],
                     &lowered) != KR_OK) {
            return KR_FAIL(error, KR_FAILED, "%s for %s", error->message, expressions.items[i]);
        }
        symbols[i] = kr_arena_copy(arena, lowered, strlen(lowered));
    }
    result->symbols = symbols;
    return KR_OK;
}

/* Only a source that the user wrote, and that the compiler finds fault with, is bad input. */
static kr_status report_failure(const kr_nvrtc *nvrtc, nvrtcProgram program, nvrtcResult code,
                                const kr_translation *translation, kr_arena *arena, kr_error *error)
{
    char *log = fetch_log(&nvrtc->library, program, arena);
    bool is_users = code == KR_NVRTC_ERROR_COMPILATION && !translation->is_port;
    bool needs_context = !is_users || !log[0];
    explain(nvrtc, translation->text, log, error);
    if (needs_context) {
        kr_error call;
        kr_nvrtc_check(&nvrtc->library, code, "nvrtcCompileProgram", &call);
        kr_error_set(error, "%s%s%s", call.message, error->message[0] ? ": " : "", error->message);
    }
    return is_users ? KR_BAD_INPUT : KR_FAILED;
}

static kr_status build(const kr_nvrtc *nvrtc, nvrtcProgram program,
                       const kr_translation *translation, strings options, kr_arena *arena,
                       kr_nvrtc_result *result, kr_error *error)
{
    const kr_nvrtc_library *library = &nvrtc->library;
    strings expressions = {0};
    for (const char *const *symbol = translation->symbols; symbol && *symbol; symbol++) {
        const char *expression = kr_arena_format(arena, "&%s", *symbol);
        add(arena, &expressions, expression);
        KR_TRY(KR_NVRTC(error, library, nvrtcAddNameExpression, program, expression));
    }
    nvrtcResult code =
        KR_NVRTC_CALL(library, nvrtcCompileProgram, program, options.count, options.items);
    if (code != 0) {
        return report_failure(nvrtc, program, code, translation, arena, error);
    }
    KR_TRY(fetch_symbols(library, program, expressions, arena, result, error));
    return fetch_code(nvrtc, program, arena, result, error);
}

static kr_status compile_as(const char *standard, const kr_nvrtc *nvrtc, const kr_source *source,
                            const kr_translation *translation, kr_math math, kr_arena *arena,
                            kr_nvrtc_result *result, kr_error *error)
{
    strings names = {0};
    strings texts = {0};
    if (!translation->is_port) {
        list_stand_ins(nvrtc, source, arena, &names, &texts);
    }
    strings options = list_options(nvrtc, source, translation->is_port, math, standard, arena);
    result->launches_kernels = !translation->is_port && strstr(translation->text, "<<<");
    if (result->launches_kernels) {
        add(arena, &options, "--relocatable-device-code=true");
    }
    if (!translation->is_port && nvrtc->version >= FIRST_VERSION_WITH_INT128 &&
        strstr(translation->text, "int128")) {
        add(arena, &options, "--device-int128");
    }
    nvrtcProgram program;
    KR_TRY(KR_NVRTC(error, &nvrtc->library, nvrtcCreateProgram, &program, translation->text,
                    "kernel.cu", names.count, texts.items, names.items));
    kr_status status = build(nvrtc, program, translation, options, arena, result, error);
    KR_NVRTC_CALL(&nvrtc->library, nvrtcDestroyProgram, &program);
    return status;
}

/* A source may be C++20, or lean on what nvcc takes before then, such as {.x = 1}. */
kr_status kr_nvrtc_compile(const kr_nvrtc *nvrtc, const kr_source *source,
                           const kr_translation *translation, kr_math math, kr_arena *arena,
                           kr_nvrtc_result *result, kr_error *error)
{
    kr_status status =
        compile_as("--std=c++17", nvrtc, source, translation, math, arena, result, error);
    if (status != KR_BAD_INPUT || nvrtc->version < FIRST_VERSION_WITH_CPP20) {
        return status;
    }
    kr_error later;
    status = compile_as("--std=c++20", nvrtc, source, translation, math, arena, result, &later);
    if (status == KR_FAILED) {
        *error = later;
    }
    return status;
}
