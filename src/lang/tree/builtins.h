/* The built-in functions, under OpenCL's names. A target says each in its own words, or else takes
 * it from lower/library.cl. What only CUDA has is named in the same manner, and is hidden from
 * OpenCL's sources. */
#ifndef KR_LANG_TREE_BUILTINS_H
#define KR_LANG_TREE_BUILTINS_H

#include "lang/tree/tree.h"

typedef enum {
    KR_BY_COMPONENT,
    KR_BY_VECTOR,
    KR_WORK_ITEM,
    KR_FENCE,
    KR_ATOMIC,
    KR_COLLECTIVE, /* the items of a warp or of a group do it together */
} kr_builtin_shape;

enum {
    KR_WARP_SIZE = 32
};

/* The flags of a barrier or a fence, which are its last argument. */
enum {
    KR_ORDERS_LOCAL = 1,
    KR_ORDERS_GLOBAL = 2,
};

/* Sets of kinds. */
enum {
    KR_FOR_FLOAT = 1 << KR_FLOAT,
    KR_FOR_DOUBLE = 1 << KR_DOUBLE,
    KR_FOR_REALS = KR_FOR_FLOAT | KR_FOR_DOUBLE,
    KR_FOR_INT = 1 << KR_INT,
    KR_FOR_UINT = 1 << KR_UINT,
    KR_FOR_WORDS = KR_FOR_INT | KR_FOR_UINT,
    KR_FOR_NARROW = (1 << KR_INT) - (1 << KR_CHAR),
    KR_FOR_LONGS = 1 << KR_LONG | 1 << KR_ULONG,
    KR_FOR_INTEGERS = KR_FOR_NARROW | KR_FOR_WORDS | KR_FOR_LONGS,
    KR_FOR_NUMBERS = KR_FOR_REALS | KR_FOR_INTEGERS,
};

/* A signature is a letter for the result, then one for each parameter:
 *
 *   T  the generic type   S  its component      P  pointer to T    A  pointer to S
 *   I  ints, as many      Q  pointer to those   U  T unsigned      D  T with twice the bits
 *   R  a truth value      z  size_t             u  uint            v  void
 *   b  one truth value    i  int                C  pointer to T, only read
 *   F  reals of T's size
 */
typedef struct kr_builtin {
    const char *name;
    const char *signature;
    unsigned kinds; /* of T */
    kr_builtin_shape shape;
} kr_builtin;

/* NULL when there is none of that name. */
const kr_builtin *kr_builtin_find(kr_compiler *compiler, const char *name);
kr_expr *kr_builtin_call(kr_compiler *compiler, const kr_builtin *builtin,
                         kr_expr *const *arguments, size_t count, kr_place place);
_Noreturn void kr_reject_call(kr_compiler *compiler, const char *name, kr_expr *const *arguments,
                              size_t count, kr_place place);

/* All that stays of a call such as printf's: its arguments' effects, as an int 0, and a note. */
kr_expr *kr_drop_call(kr_compiler *compiler, const char *name, kr_expr *const *arguments,
                      size_t count, kr_place place);

typedef enum {
    KR_TO_NEAREST,
    KR_TO_ZERO,
    KR_UPWARD,
    KR_DOWNWARD,
} kr_rounding;

/* A number as another type of the same width. Only an integer result saturates. */
kr_expr *kr_convert_rounded(kr_compiler *compiler, kr_expr *value, const kr_type *type,
                            kr_rounding rounding, bool saturates);

#endif
