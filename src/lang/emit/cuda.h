/* What the files of the CUDA emitter share. */
#ifndef KR_LANG_EMIT_CUDA_H
#define KR_LANG_EMIT_CUDA_H

#include "lang/emit/writer.h"

extern const kr_dialect kr_cuda_dialect;

#endif
