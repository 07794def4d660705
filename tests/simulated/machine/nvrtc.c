/* NVRTC 13.0. Its cubins are their PTX. */
#include "backend/cuda/nvrtc.h"

#include <stdlib.h>
#include <string.h>

#include "machine.h"

struct kr_nvrtc_program {
    const char *source;
    char *ptx;
    char lowered[MOST_NAME_BYTES];
};

nvrtcResult nvrtcVersion(int *major, int *minor)
{
    *major = 13;
    *minor = 0;
    return 0;
}

static const int architectures[] = {75, 80, 86, 89, 90};

nvrtcResult nvrtcGetNumSupportedArchs(int *count)
{
    *count = KR_COUNT(architectures);
    return 0;
}

nvrtcResult nvrtcGetSupportedArchs(int *list)
{
    memcpy(list, architectures, sizeof architectures);
    return 0;
}

const char *nvrtcGetErrorString(nvrtcResult result)
{
    return "NVRTC_ERROR_SIMULATED";
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names)
{
    *program = calloc(1, sizeof **program);
    (*program)->source = source;
    return 0;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options)
{
    compiler chosen = {"nvrtc", .divides_exactly = true, .roots_exactly = true};
    for (int i = 0; i < count; i++) {
        chosen.divides_exactly &= strcmp(options[i], "--prec-div=false") != 0;
        chosen.roots_exactly &= strcmp(options[i], "--prec-sqrt=false") != 0;
        chosen.flushes |= strcmp(options[i], "--ftz=true") == 0;
    }
    program->ptx = ptx_compile(&chosen, program->source);
    return 0;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program)
{
    free((*program)->ptx);
    free(*program);
    return 0;
}

/* The expression is `&name`. */
nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **name)
{
    ptx_mangle(expression + 1, program->lowered);
    *name = program->lowered;
    return 0;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size)
{
    *size = strlen(program->ptx) + 1;
    return 0;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *ptx)
{
    memcpy(ptx, program->ptx, strlen(program->ptx) + 1);
    return 0;
}

static nvrtcResult idle(void)
{
    return 0;
}

#define IS(name, other) __typeof__(other)(name) __attribute__((alias(#other)))

IS(nvrtcGetCUBINSize, nvrtcGetPTXSize);
IS(nvrtcGetCUBIN, nvrtcGetPTX);
IS(nvrtcAddNameExpression, idle);

/* The log is empty. */
IS(nvrtcGetProgramLogSize, idle);
IS(nvrtcGetProgramLog, idle);
