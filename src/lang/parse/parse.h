/* The OpenCL C front end.
 *
 * A source is first only outlined: cut into its declarations, with the names that each declares. A
 * declaration is parsed when something that is parsed names it, so what a kernel does not reach may
 * hold anything. */
#ifndef KR_LANG_PARSE_PARSE_H
#define KR_LANG_PARSE_PARSE_H

#include "lang/tree/tree.h"

typedef struct kr_unit kr_unit;

kr_unit *kr_unit_open(kr_compiler *compiler, const kr_source *source);

/* In order, ending in NULL. */
const char *const *kr_unit_kernels(const kr_unit *unit);

/* Parses one of those, and all that it reaches. */
kr_function *kr_parse_kernel(kr_unit *unit, const char *name);

/* A name that a generic function is given: a type, or a constant when it has a `value`. */
typedef struct {
    const char *name;
    const kr_type *type;
    kr_expr *value;
} kr_binding;

typedef struct {
    const kr_binding *bindings;
    size_t binding_count;
    const char *suffix; /* for the names of the instances */
    kr_place place;     /* where faults are reported */
} kr_instance;

/* Parses a fresh copy of a function, and of those it calls. NULL when the unit has none. */
kr_function *kr_parse_generic(kr_unit *unit, const char *name, const kr_instance *instance);

#endif
