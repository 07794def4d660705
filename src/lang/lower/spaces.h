/* What the files share that give each pointer an address space.
 *
 * Spaces are inferred as types are in ML. Each level of each pointer has an unknown space, and two
 * that meet, as in an assignment, are made one. A function is worked out once, callees first, and
 * each call takes a fresh set of the unknowns in its parameters and its result. A member of a
 * struct has one space in the whole program. */
#ifndef KR_LANG_LOWER_SPACES_H
#define KR_LANG_LOWER_SPACES_H

#include "lang/lower/passes.h"

enum {
    KR_ANY_SPACE = KR_GLOBAL | KR_LOCAL | KR_CONSTANT | KR_PRIVATE
};

/* Where a pointer leads, then where the pointer that it points to leads, and so on. An array of
 * pointers has its elements'. What holds no pointer has NULL. */
typedef struct kr_route {
    struct kr_space *space;
    struct kr_route *next;
    const char *name; /* of the variable or member, or NULL */
} kr_route;

/* A type in a function's tree that holds a pointer. */
typedef struct {
    const kr_type **type;
    const kr_route *route;
} kr_typed_route;

/* A call, with the routes of the callee's parameters and then that of its result. */
typedef struct {
    kr_expr *call;
    kr_route **routes;
} kr_routed_call;

/* All that is known of one function. */
typedef struct {
    kr_route **interface; /* its parameters, then its result */
    kr_typed_route *types;
    size_t type_count;
    kr_routed_call *calls;
    size_t call_count;
} kr_routing;

typedef struct {
    kr_compiler *compiler;
    kr_map interfaces; /* by function */
    kr_map members;    /* their routes, by record */
    struct kr_space *known[KR_PRIVATE + 1];
    unsigned stamp;
    const char *conflict; /* names the first pointer that may lead into two spaces, or is NULL */
    kr_place conflict_place;
} kr_inference;

/* spaces.c. With variables of its own. */
kr_function *kr_copy_function(kr_compiler *compiler, const kr_function *original);

/* spaces_inference.c. Works out each function, and so where the members lead. */
void kr_infer_spaces(kr_inference *inference, const kr_program *program);

/* Works out a copy of one of those functions. `given` is the interface of a call, or NULL for the
 * kernel. */
kr_routing kr_route_function(kr_inference *inference, kr_function *function,
                             kr_route *const *given);

/* One of the qualifiers. A pointer that nothing decides is KR_GLOBAL. */
unsigned kr_space_of_route(const kr_route *route);

/* `type`, with the target of each of its pointers qualified as `route` says. */
const kr_type *kr_routed_type(kr_compiler *compiler, const kr_type *type, const kr_route *route);
void kr_route_members(kr_inference *inference, kr_record *record);

/* spaces_statics.c. Leaves no static but constants: the rest become the kernel's arguments and
 * variables, and are handed down to the functions that use them. */
void kr_hand_down_statics(kr_lowering *lowering);

/* spaces_separate.c. Takes apart what mixes pointers only in form. */
void kr_separate_pointers(kr_lowering *lowering);

/* spaces_access.c. Rewrites, or refuses, what depends on the spaces, once pointers name theirs. */
kr_rewriter kr_lower_access;

static inline const char *kr_identity(kr_compiler *compiler, const void *thing)
{
    return kr_arena_format(&compiler->arena, "%p", thing);
}

static inline bool kr_is_or_lists_pointers(const kr_type *type)
{
    return kr_innermost(type)->kind == KR_POINTER;
}

#endif
