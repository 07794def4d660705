/* NVIDIA's OpenCL compiler pays no heed to #line, so the places in its log are mended here. */
#ifndef KR_BACKEND_OPENCL_LOG_H
#define KR_BACKEND_OPENCL_LOG_H

#include "base/arena.h"

/* `text` is all that the compiler was given. Its lines before the first #line are "prelude". */
const char *kr_opencl_mend_log(const char *log, const char *text, kr_arena *arena);

#endif
