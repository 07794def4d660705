/* What the files share that give each pointer an address space.
 *
 * Spaces are inferred as types are in ML. Each level of each pointer has an unknown space, and two
 * that meet, as in an assignment, are made one. A function is worked out once, callees first, and
 * each call takes a fresh set of the unknowns in its parameters and its result. A struct's pointers
 * have unknowns of their own in each value, and the struct is copied as a function is. Only those
 * of a union, of a struct that points to its own kind and of a very large one have one space in the
 * whole program. */
#ifndef KR_LANG_LOWER_SPACES_H
#define KR_LANG_LOWER_SPACES_H

#include "lang/lower/passes.h"

typedef struct kr_space kr_space;

/* The space of each pointer in a type. A pointer comes before those in its target, members are in
 * order, and an array has its elements'. What holds no pointer has NULL. */
typedef struct kr_route {
    kr_space *space;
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
    const kr_expr **casts; /* to pointers */
    size_t cast_count;
} kr_routing;

typedef struct {
    kr_compiler *compiler;
    kr_map interfaces;         /* by function */
    kr_map records;            /* what is known of each */
    kr_record **fixed_records; /* whose members have one space in the whole program */
    size_t fixed_record_count;
    kr_space *known[KR_PRIVATE + 1];
    unsigned stamp;
    const char *conflict; /* names the first pointer that may lead into two spaces, or is NULL */
    kr_place conflict_place;
} kr_inference;

/* spaces.c. With variables of its own. */
kr_function *kr_copy_function(kr_compiler *compiler, const kr_function *original);

/* spaces_routes.c */
kr_space *kr_known_space(kr_inference *inference, unsigned qualifier);
kr_route *kr_route_new(kr_compiler *compiler, kr_space *space, kr_route *next);
kr_route *kr_unknown_route(kr_inference *inference, const kr_type *type, const char *name);

/* `route`, with a new unknown for each that its function leaves open. Routes that are taken at one
 * `stamp` share theirs. */
kr_route *kr_fresh_route(kr_inference *inference, const kr_route *route);

/* That of member `index`, in a value of the record whose route is `whole`. */
kr_route *kr_member_route(kr_inference *inference, kr_record *record, size_t index,
                          const kr_route *whole);

/* These make spaces one, or note a conflict: the first of `route` and `space`; each of `a` and its
 * match in `b`; and global memory with each of `route`, and of the records that `type` reaches. */
void kr_join_spaces(kr_inference *inference, const kr_route *route, kr_space *space,
                    kr_place place);
void kr_unify_routes(kr_inference *inference, const kr_route *a, const kr_route *b, kr_place place);
void kr_make_global(kr_inference *inference, const kr_type *type, const kr_route *route,
                    kr_place place);

/* One of the qualifiers. A pointer that nothing decides is KR_GLOBAL. */
unsigned kr_space_of_route(const kr_route *route);

/* Such as "_global_local", for a name. */
const char *kr_route_suffix(kr_compiler *compiler, const kr_route *route);

/* `type`, with the target of each of its pointers qualified as `route` says. */
const kr_type *kr_routed_type(kr_inference *inference, const kr_type *type, const kr_route *route);

/* The same for the members of the fixed records. */
void kr_route_members(kr_inference *inference);

/* spaces_inference.c. Works out each function. */
void kr_infer_spaces(kr_inference *inference, const kr_program *program);

/* Works out a copy of one of those functions. `given` is the interface of a call, or NULL for the
 * kernel. */
kr_routing kr_route_function(kr_inference *inference, kr_function *function,
                             kr_route *const *given);

/* spaces_statics.c. Leaves no static but constants: the rest become the kernel's arguments and
 * variables, and are handed down to the functions that use them. */
void kr_hand_down_statics(kr_lowering *lowering);

/* spaces_separate.c. Takes apart what mixes pointers only in form. */
void kr_separate_pointers(kr_lowering *lowering);

/* spaces_access.c. Rewrites, or refuses, what depends on the spaces, once pointers name theirs. */
kr_rewriter kr_lower_access;

#endif
