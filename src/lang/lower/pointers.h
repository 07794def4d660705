/* Removing pointers, for GLSL.
 *
 * A pointer is split into what is known now, a variable and a path of members and subscripts into
 * it, and what is known at run time: one offset that counts through all the path's subscripts. So
 * &cells[i].corners[j] is (cells, "[].corners[4]", i * 4 + j). A pointer variable becomes its
 * offset, and a function is copied for each set of variables and paths that it is given.
 *
 * When that is not enough, as for a pointer that is cast, the variable is marked as packed and the
 * pass starts again. A pointer into a packed variable has no path, and its offset is in bytes. */
#ifndef KR_LANG_LOWER_POINTERS_H
#define KR_LANG_LOWER_POINTERS_H

#include "lang/lower/passes.h"

typedef struct kr_path {
    const struct kr_path *parent;
    const kr_member *member; /* NULL for a subscript */
    uint32_t length;         /* of the array that is subscripted */
    const char *key;
} kr_path;

typedef struct {
    kr_symbol *root; /* NULL while it is only known to be null */
    const kr_path *path;
    kr_expr *offset; /* NULL for 0 */
} kr_pointer;

/* What a variable of the original function has become. A pointer's symbol holds its offset. */
typedef struct {
    kr_symbol *symbol;
    kr_pointer target;
    bool was_read_unset; /* it was copied or moved before its target was known */
} kr_slot;

typedef struct {
    kr_lowering *lowering;
    kr_map copies;
    size_t copy_count;
    bool must_restart;
} kr_pointer_pass;

/* One copy of one function. */
typedef struct {
    kr_pointer_pass *pass;
    kr_compiler *compiler;
    kr_function *function;
    kr_slot *slots;
    kr_pointer returned;
} kr_copy;

/* pointers.c */
kr_expr *kr_copy_call(kr_copy *copy, const kr_expr *call, kr_pointer *result);

/* pointer_values.c */
kr_pointer kr_pointer_of(kr_copy *copy, const kr_expr *expr);
kr_expr *kr_offset_of(kr_copy *copy, kr_pointer pointer, kr_place place);
kr_expr *kr_offset_alone(kr_copy *copy, const kr_expr *expr); /* where the target is no matter */
kr_pointer kr_advance(kr_copy *copy, kr_pointer pointer, const char *op, kr_expr *count,
                      const kr_type *element);
kr_expr *kr_follow(kr_copy *copy, kr_pointer pointer, const kr_type *type, kr_place place);

/* Has `known` point where `given` does. Refuses when it already points elsewhere. */
void kr_merge_target(kr_copy *copy, kr_pointer *known, kr_pointer given, kr_place place);

/* pointer_uses.c. The copy of an expression: for a pointer, its offset. */
kr_expr *kr_copy_value(kr_copy *copy, const kr_expr *expr, bool is_discarded);
kr_expr *kr_copy_initialisation(kr_copy *copy, kr_expr *target, kr_expr *value);

#endif
