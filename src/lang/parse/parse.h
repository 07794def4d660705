/* The front end. A declaration of the outline is parsed when something that is parsed names it. */
#ifndef KR_LANG_PARSE_PARSE_H
#define KR_LANG_PARSE_PARSE_H

#include "lang/outline/outline.h"
#include "lang/tree/tree.h"

/* Parses one of the unit's kernels, and all that it reaches. */
kr_function *kr_parse_kernel(kr_unit *unit, const char *name);

/* What a kernel's host must know of it. */
typedef struct {
    kr_function *kernel;   /* with no body */
    kr_symbol **variables; /* the module variables that it may reach */
    size_t variable_count;
    bool uses_extern_shared;
} kr_heading;

kr_heading kr_parse_heading(kr_unit *unit, const char *name);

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
