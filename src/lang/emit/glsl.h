/* What the files of the GLSL emitter share. */
#ifndef KR_LANG_EMIT_GLSL_H
#define KR_LANG_EMIT_GLSL_H

#include "lang/emit/writer.h"

/* The extensions that the text so far needs, and the buffers that it offers as pointers. */
typedef struct {
    bool needs_int64;
    bool needs_unroll;
    const kr_symbol *pointers[KR_MAX_POINTERS]; /* by binding */
} kr_glsl_state;

extern const kr_dialect kr_glsl_dialect;

/* An array's name ends in its dimensions. */
const char *kr_glsl_type(kr_writer *writer, const kr_type *type);
void kr_glsl_declare(kr_writer *writer, const kr_type *type, const char *name);
int kr_glsl_expression(kr_writer *writer, const kr_expr *expr);

/* Whether GLSL may take it for a constant expression. */
bool kr_glsl_is_constant(const kr_expr *expr);

void kr_glsl_write_declarations(kr_writer *writer, const kr_program *program, const kr_entry *entry,
                                const kr_translation *interface);

/* glsl_pointers.c */
bool kr_glsl_gains_by_pointers(const kr_program *program);
bool kr_glsl_may_be_pointer(const kr_program *program, const kr_symbol *buffer);
void kr_glsl_define_stepping(kr_writer *writer);

/* Writes the expression if it is a sum's subscript of a pointer, and else gives false. */
bool kr_glsl_write_stepping(kr_writer *writer, const kr_expr *expr);

#endif
