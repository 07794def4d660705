/* What the files of the CUDA emitter share. */
#ifndef KR_LANG_EMIT_CUDA_H
#define KR_LANG_EMIT_CUDA_H

#include "lang/emit/writer.h"
#include "lang/tree/typing.h"

typedef struct {
    bool has_own_vector[KR_DOUBLE + 1][KR_MAX_WIDTH + 1];
    bool copies_volatile[KR_DOUBLE + 1][KR_MAX_WIDTH + 1];
    const kr_expr *unread; /* the lvalue about to be written, when its value is not wanted */
    bool in_constant;      /* where no function may be called */
} kr_cuda_state;

extern const kr_dialect kr_cuda_dialect;

/* cuda_types.c */
bool kr_cuda_needs_own_vector(const kr_type *type);
const char *kr_cuda_base_name(kr_writer *writer, const kr_type *type);
void kr_cuda_write_declared(kr_writer *writer, const kr_type *type, const char *name);
void kr_cuda_write_records(kr_writer *writer, const kr_program *program);

/* The vectors and helpers that the text so far has needed. */
void kr_cuda_write_vector_support(kr_writer *writer, const kr_cuda_state *state);

/* cuda_expressions.c */
int kr_cuda_write_expression(kr_writer *writer, const kr_expr *expr);
void kr_cuda_write_initialiser(kr_writer *writer, const kr_expr *value, bool is_part);

/* cuda_variables.c. Each changes the tree. */
void kr_cuda_split_initialisations(kr_compiler *compiler, kr_stmt *list);
void kr_cuda_restrict_constants(kr_compiler *compiler, const kr_function *kernel);
void kr_cuda_align_widened_arrays(const kr_program *program);

#endif
