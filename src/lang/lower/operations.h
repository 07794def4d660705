/* How built-in functions are said in a target: in its own words, or by the library. */
#ifndef KR_LANG_LOWER_OPERATIONS_H
#define KR_LANG_LOWER_OPERATIONS_H

#include "lang/lower/passes.h"

/* natives.c. `expr` in the target's words for `name`, or NULL when it has none. */
kr_expr *kr_native_call(kr_lowering *lowering, const char *name, kr_type_kind kind,
                        const kr_expr *expr);

/* library_calls.c. `expr` as a call of the library's `name`. Refuses when there is none. */
kr_expr *kr_library_call(kr_lowering *lowering, const char *name, const kr_type *type,
                         const kr_expr *expr);

/* A call with the operands of `expr`, and its effects. */
kr_expr *kr_call_instead(kr_compiler *compiler, kr_function *function, const kr_expr *expr);

/* atomics.c */
kr_expr *kr_lower_atomic(kr_lowering *lowering, const kr_expr *expr);

/* A lowered atomic of 32 bits anew, in a form that works on memory that is kept as words. */
kr_expr *kr_atomic_on_words(kr_lowering *lowering, const kr_expr *native);

/* barriers.c */
kr_expr *kr_lower_fence(kr_lowering *lowering, kr_expr *expr);

/* barrier_weakening.c. CUDA's barriers order all memory. One that comes before any use of a buffer
 * that the kernel writes need only order shared memory, which costs less in GLSL. It runs before
 * the other passes. */
void kr_weaken_barriers(kr_lowering *lowering);

#endif
