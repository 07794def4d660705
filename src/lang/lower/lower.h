/* Lowering: the passes that rewrite a program until a target can say every node of it. */
#ifndef KR_LANG_LOWER_LOWER_H
#define KR_LANG_LOWER_LOWER_H

#include "lang/tree/builtins.h"

enum {
    KR_VECTOR_BYTES = 16, /* the most that a GPU reads at once */
    KR_EXAMPLE_GROUP = 64 /* items, where a group's size is left to the port's reader */
};

/* Built-in functions that a target has. In `form`, @ is the built-in's name, # its result's type
 * and $0 its first argument; a form with no bracket is a function that takes them all in order.
 *
 * A form that ends in ; or } is PTX. There @ has dots for its underscores, # is the generic type,
 * $s is a pointer's space, %0 is the result unless there is none, and the arguments follow.
 *
 * A few names are not OpenCL's: TYPE_from_TYPE reinterprets bits, sign_extend makes a long of
 * an int where a cast will not do, convert_saturated_rint and its kin round first, and barriers and
 * fences end in _local or _global. */
typedef struct {
    const char *names;
    unsigned kinds;
    const char *form;
} kr_native;

/* Natives that only some devices have. They come before the others. */
typedef struct {
    bool (*is_offered)(const kr_target *target);
    const char *requirement; /* a line for the top of the port, or NULL */
    kr_native native;        /* with no form, it has that of the same function of a uint */
} kr_extension;

/* All that the passes know about a target's language. */
typedef struct {
    const kr_native *natives;
    size_t native_count;
    const kr_extension *extensions;
    size_t extension_count;
    const char *reserved_words; /* see names.c */

    /* Vectors of three uints. The last may be NULL, and all are where OpenCL's functions serve. */
    const char *local_id;
    const char *local_size;
    const char *group_id;
    const char *group_count;
    const char *global_id;

    bool has_pointers;
    bool has_address_spaces;   /* that each pointer must name, with __local only in the kernel */
    bool has_c_arithmetic;     /* narrow integers, mixed compound assignments, % of negatives */
    bool has_vector_operators; /* and swizzles, and natives that take vectors */
    bool overloads_operators;
    bool reorders_reals; /* its compilers may turn (a + b) - a into b */
} kr_dialect;

/* Runs every pass, and leaves the program gathered and named. */
void kr_lower(kr_compiler *compiler, const kr_dialect *dialect, const kr_entry *entry,
              kr_program *program);

/* Gives a function the six parameters of a split grid. */
void kr_add_grid_parameters(kr_compiler *compiler, kr_function *function);

static inline void kr_align_for_vectors(kr_symbol *symbol)
{
    symbol->alignment_bytes = (uint32_t)kr_max(symbol->alignment_bytes, KR_VECTOR_BYTES);
}

#endif
