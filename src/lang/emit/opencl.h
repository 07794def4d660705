/* What the files of the OpenCL emitter share. */
#ifndef KR_LANG_EMIT_OPENCL_H
#define KR_LANG_EMIT_OPENCL_H

#include "lang/emit/writer.h"

extern const kr_dialect kr_opencl_dialect;

/* opencl_types.c. `type` and `name` as a declaration has them; `name` is empty for a cast.
 *
 * OpenCL does not say what a bool's bytes are, so one that `is_stored` where another function or
 * the host can see them is a uchar. So is each that a pointer or an array leads to. */
void kr_opencl_write_declared(kr_writer *writer, const kr_type *type, const char *name,
                              bool is_stored);

/* The same in two steps, for a function, whose parameters stand where the name would. */
void kr_opencl_write_before_name(kr_writer *writer, const kr_type *type, bool is_stored);
void kr_opencl_write_after_name(kr_writer *writer, const kr_type *type);
void kr_opencl_write_alignment(kr_writer *writer, uint32_t alignment_bytes);
void kr_opencl_write_records(kr_writer *writer, const kr_program *program);

/* opencl_expressions.c */
int kr_opencl_write_expression(kr_writer *writer, const kr_expr *expr);
void kr_opencl_write_initialiser(kr_writer *writer, const kr_expr *value);

#endif
