/* What the families of CUDA's functions share. */
#ifndef KR_LANG_CUDA_CALLS_H
#define KR_LANG_CUDA_CALLS_H

#include "lang/cuda/library.h"
#include "lang/tree/builtins.h"
#include "lang/tree/typing.h"

typedef struct {
    kr_compiler *compiler;
    const char *name;
    kr_expr **arguments; /* a copy, which may be changed */
    size_t count;
    kr_place place;
} kr_call;

/* Functions that share a signature: a letter for the result, then one for each parameter.
 *
 *   f  float   d  double   i  int   u  unsigned   l  long   m  unsigned long   b  bool   v  void
 *   F  D  I    a pointer to that                  .  any type, which is left as it is
 *
 * The arguments are converted, handed to `make` or else to the built-in, and the result is
 * converted. With no signature, `make` does its own checking. */
typedef struct {
    const char *names;
    const char *signature;
    const char *builtin;
    kr_expr *(*make)(kr_call *call, const char *builtin);
} kr_cuda_function;

/* Each ends in a row with no names. */
extern const kr_cuda_function kr_cuda_intrinsics[];
extern const kr_cuda_function kr_cuda_memory_functions[];
extern const kr_cuda_function kr_cuda_group_functions[];

/* The families whose names follow a pattern. Each fills in the row for a name of its own. */
bool kr_find_math_function(const char *name, kr_cuda_function *row);
bool kr_find_conversion(const char *name, kr_cuda_function *row);
bool kr_find_constructor(const char *name, kr_cuda_function *row);

void kr_expect_arguments(const kr_call *call, size_t least, size_t most);
_Noreturn void kr_reject_arguments(const kr_call *call);

/* Checks and converts the arguments by the letters of their types. */
void kr_convert_arguments(kr_call *call, const char *letters);
const kr_type *kr_type_of_letter(char letter);

/* A built-in of the call's own arguments, and one of others. */
kr_expr *kr_apply(kr_call *call, const char *builtin);
#define KR_APPLY(call, builtin, ...)                                                               \
    kr_builtin_call((call)->compiler, kr_builtin_find((call)->compiler, builtin),                  \
                    (kr_expr *[]){__VA_ARGS__}, KR_COUNT(((kr_expr *[]){__VA_ARGS__})),            \
                    (call)->place)

/* sincos(x, &s, &c) is s = sincos(x, &c). */
kr_expr *kr_make_sincos(kr_call *call, const char *builtin);

/* What a pointer leads to: x for &x. */
kr_expr *kr_pointee(kr_compiler *compiler, kr_expr *pointer);

kr_expr *kr_literal(const kr_call *call, kr_type_kind kind, uint64_t value);

#endif
