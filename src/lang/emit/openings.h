/* What stands between the opening comment and the code, in ports to CUDA and to GLSL. */
#ifndef KR_LANG_EMIT_OPENINGS_H
#define KR_LANG_EMIT_OPENINGS_H

#include "lang/emit/writer.h"

/* The compiler's requirements, then a macro for each size that is left to the reader. */
void kr_write_preliminaries(kr_writer *writer, const kr_program *program);

/* The name of an array whose size is a macro, with its first dimension. */
const char *kr_sized_name(kr_writer *writer, const kr_symbol *array);

#endif
