/* The targets. Each is a dialect, which tells the passes what to lower, and a way to write. */
#ifndef KR_LANG_EMIT_EMIT_H
#define KR_LANG_EMIT_EMIT_H

#include "lang/lower/lower.h"

typedef struct {
    const kr_dialect *dialect;

    /* Writes a lowered program to the compiler's output, and returns the function to launch. */
    const char *(*write)(kr_compiler *compiler, const kr_program *program, const kr_entry *entry,
                         const kr_translation *interface);
} kr_emitter;

extern const kr_emitter kr_cuda_emitter;
extern const kr_emitter kr_opencl_emitter;
extern const kr_emitter kr_glsl_emitter; /* for OpenGL and for Vulkan */

#endif
