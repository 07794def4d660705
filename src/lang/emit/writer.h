/* Writing what the C-like targets have in common: statements, and most expressions. */
#ifndef KR_LANG_EMIT_WRITER_H
#define KR_LANG_EMIT_WRITER_H

#include "lang/emit/emit.h"

/* How tightly written text binds. The binary operators lie between the third and the fourth. */
typedef enum {
    KR_BINDS_AS_COMMA,
    KR_BINDS_AS_ASSIGNMENT,
    KR_BINDS_AS_CONDITIONAL,
    KR_BINDS_AS_PREFIX = 13,
    KR_BINDS_AS_POSTFIX,
} kr_binding_power;

typedef struct kr_writer kr_writer;

/* Where the targets differ. */
typedef struct {
    /* Writes any expression; kr_write_common does those that need nothing special. */
    int (*expression)(kr_writer *writer, const kr_expr *expr);

    /* A variable's type and name; with its initial value, unless that is NULL. */
    void (*variable)(kr_writer *writer, const kr_symbol *symbol, const kr_expr *value);

    /* Called before each statement, for hints and refusals. */
    void (*before_statement)(kr_writer *writer, const kr_stmt *stmt);
} kr_syntax;

struct kr_writer {
    kr_compiler *compiler;
    const kr_syntax *syntax;
    unsigned depth;
    void *target; /* the emitter's own state */
};

static inline void kr_write(kr_writer *writer, const char *text)
{
    kr_text_append(&writer->compiler->output, text);
}

#define kr_write_format(writer, ...) kr_text_format(&(writer)->compiler->output, __VA_ARGS__)
void kr_write_line(kr_writer *writer, const char *text);
void kr_write_indent(kr_writer *writer);

/* Takes away what has been written, so that something can be put before it. */
const char *kr_take_output(kr_writer *writer);

/* The first line of the comment that opens a port. */
void kr_write_title(kr_writer *writer, const kr_function *kernel, const kr_entry *entry);

/* In brackets, unless it binds at least as tightly as `power`. */
void kr_write_expr(kr_writer *writer, const kr_expr *expr, int power);
int kr_write_common(kr_writer *writer, const kr_expr *expr);
int kr_write_prefix(kr_writer *writer, const char *op, const kr_expr *operand);
int kr_write_infix(kr_writer *writer, const char *op, const kr_expr *left, const kr_expr *right);

/* Literals with the target's suffix. A real must be finite. */
int kr_write_integer(kr_writer *writer, const kr_expr *literal, const char *suffix);
int kr_write_real(kr_writer *writer, const kr_expr *literal, const char *suffix);

/* What goes before part `index` of a list: nothing, a comma, or a comma and a new line. */
void kr_write_separator(kr_writer *writer, size_t index);

/* The `#pragma unroll` of CUDA and OpenCL, if the statement has a hint. */
void kr_write_unroll_pragma(kr_writer *writer, const kr_stmt *stmt);

/* From the opening brace to the closing one. */
void kr_write_body(kr_writer *writer, const kr_function *function);
void kr_write_body_after(kr_writer *writer, const char *pragmas, const kr_function *function);

#endif
