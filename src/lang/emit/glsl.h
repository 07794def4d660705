/* What the files of the GLSL emitter share. */
#ifndef KR_LANG_EMIT_GLSL_H
#define KR_LANG_EMIT_GLSL_H

#include "lang/emit/writer.h"

/* The extensions that the text so far needs. */
typedef struct {
    bool needs_int64;
    bool needs_unroll;
} kr_glsl_state;

extern const kr_dialect kr_glsl_dialect;

/* An array's name ends in its dimensions. */
const char *kr_glsl_type(kr_writer *writer, const kr_type *type, kr_place place);
void kr_glsl_declare(kr_writer *writer, const kr_type *type, const char *name, kr_place place);
int kr_glsl_expression(kr_writer *writer, const kr_expr *expr);

#endif
