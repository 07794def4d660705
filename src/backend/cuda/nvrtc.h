/* NVRTC, CUDA's run-time compiler: finding one that suits the card and the driver, and using it. */
#ifndef KR_BACKEND_CUDA_NVRTC_H
#define KR_BACKEND_CUDA_NVRTC_H

#include "backend/backend.h"
#include "backend/calling.h"

#ifndef KR_CUDA_REAL_HEADERS
typedef unsigned nvrtcResult;
typedef struct kr_nvrtc_program *nvrtcProgram;
#endif

typedef struct {
    nvrtcResult (*nvrtcVersion)(int *major, int *minor);
    const char *(*nvrtcGetErrorString)(nvrtcResult result);
    nvrtcResult (*nvrtcCreateProgram)(nvrtcProgram *program, const char *source, const char *name,
                                      int header_count, const char *const *headers,
                                      const char *const *header_names);
    nvrtcResult (*nvrtcCompileProgram)(nvrtcProgram program, int count, const char *const *options);
    nvrtcResult (*nvrtcDestroyProgram)(nvrtcProgram *program);
    nvrtcResult (*nvrtcGetProgramLogSize)(nvrtcProgram program, size_t *size);
    nvrtcResult (*nvrtcGetProgramLog)(nvrtcProgram program, char *log);
    nvrtcResult (*nvrtcGetPTXSize)(nvrtcProgram program, size_t *size);
    nvrtcResult (*nvrtcGetPTX)(nvrtcProgram program, char *ptx);
    nvrtcResult (*nvrtcAddNameExpression)(nvrtcProgram program, const char *expression);
    nvrtcResult (*nvrtcGetLoweredName)(nvrtcProgram program, const char *expression,
                                       const char **name);
    /* From 11.1. */
    nvrtcResult (*nvrtcGetCUBINSize)(nvrtcProgram program, size_t *size);
    nvrtcResult (*nvrtcGetCUBIN)(nvrtcProgram program, char *cubin);
    /* From 11.2. */
    nvrtcResult (*nvrtcGetNumSupportedArchs)(int *count);
    nvrtcResult (*nvrtcGetSupportedArchs)(int *architectures);
} kr_nvrtc_library;

/* Turns the result of the named call into a status. */
kr_status kr_nvrtc_check(const kr_nvrtc_library *library, nvrtcResult result, const char *call,
                         kr_error *error);

#define KR_NVRTC_CALL(library, call, ...) KR_CALLING(#call, (library)->call(__VA_ARGS__))
#define KR_NVRTC(error, library, call, ...)                                                        \
    kr_nvrtc_check(library, KR_NVRTC_CALL(library, call, __VA_ARGS__), #call, error)

enum {
    KR_NVRTC_ERROR_COMPILATION = 6,
    KR_MAX_ARCHITECTURES = 64,
    KR_MAX_TOOLKIT_FOLDERS = 6,
    KR_TOOLKIT_FOLDER_BYTES = 512
};

/* Versions are 1000 * major + 10 * minor, as the driver gives them. sm_61 is 61. */
typedef struct {
    int version;
    bool makes_cubins;
    int architecture_count;
    int architectures[KR_MAX_ARCHITECTURES];
} kr_nvrtc_abilities;

/* From worst to best. */
typedef enum {
    KR_NVRTC_UNFIT,
    KR_NVRTC_PTX,   /* older than the card: the driver has to finish the job */
    KR_NVRTC_CUBIN, /* machine code, which loads whatever PTX version the driver knows */
} kr_nvrtc_output;

typedef struct {
    kr_nvrtc_output output;
    int architecture;
} kr_nvrtc_fit;

kr_nvrtc_fit kr_nvrtc_judge(const kr_nvrtc_abilities *abilities, int card_architecture,
                            int driver_version);

typedef struct {
    kr_nvrtc_library library;
    int version;
    kr_nvrtc_fit fit;
    bool may_cache;      /* only for a source that is never built under other math rules */
    size_t folder_count; /* of the toolkit's headers; 0 where there are none */
    char folders[KR_MAX_TOOLKIT_FOLDERS][KR_TOOLKIT_FOLDER_BYTES];
} kr_nvrtc;

/* The best of those installed, or KR_UNAVAILABLE with what to install. It needs no driver. */
kr_status kr_nvrtc_find(int card_architecture, int driver_version, kr_nvrtc *nvrtc,
                        kr_error *error);

/* Fills in `folders`: those beside the library, or else under CUDA_HOME. */
void kr_nvrtc_find_headers(kr_nvrtc *nvrtc);

/* The text with those headers written into it that no toolkit has. It lives in the arena. */
const char *kr_nvrtc_whole_text(const char *text, kr_arena *arena);

typedef struct {
    const char *image; /* for cuModuleLoadData */
    size_t image_bytes;
    bool launches_kernels; /* so it must be linked with the device runtime first */
    const char *ptx;
    const char *const
        *symbols; /* the module's name for each of the translation's, ending in NULL */
} kr_nvrtc_result;

/* The result lives in the arena. A source that does not compile is KR_BAD_INPUT, or
 * KR_FAILED if it is a port, with the compiler's errors and none of its warnings. */
kr_status kr_nvrtc_compile(const kr_nvrtc *nvrtc, const kr_source *source,
                           const kr_translation *translation, kr_math math, kr_arena *arena,
                           kr_nvrtc_result *result, kr_error *error);

/* The same, unless the order's stash has the result. Otherwise that is added to it. */
kr_status kr_nvrtc_compile_once(const kr_nvrtc *nvrtc, const kr_build *order, kr_math math,
                                kr_arena *arena, kr_nvrtc_result *result, kr_error *error);

#endif
