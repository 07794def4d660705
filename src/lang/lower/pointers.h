/* Removing pointers, for GLSL.
 *
 * A pointer is split into what is known now, a variable and a path of members and subscripts into
 * it, and what is known at run time: one offset that counts through all the path's subscripts. So
 * &cells[i].corners[j] is (cells, "[].corners[4]", i * 4 + j). A pointer variable becomes its
 * offset, and a function is copied for each set of variables and paths that it is given.
 *
 * Where that is not enough, the pass notes what it has learnt and starts again:
 *
 * - A variable that is reinterpreted is packed. A pointer into it has no path, and its offset is
 *   in bytes.
 * - A pointer that may lead into several variables, or that is kept in memory, is tagged: it is an
 *   int2 of its offset and a number that names the variable, and each use chooses by that number.
 * - A private variable that a tagged pointer leads into moves to file scope, where every function
 *   can name it. */
#ifndef KR_LANG_LOWER_POINTERS_H
#define KR_LANG_LOWER_POINTERS_H

#include "lang/lower/layouts.h"
#include "lang/lower/passes.h"

typedef struct kr_path {
    const struct kr_path *parent;
    const kr_member *member;
    bool is_subscript;
    uint32_t number; /* the length of the array that is subscripted, else a vector's lane */
    const char *key;
} kr_path;

/* A list of the places that a pointer may lead to, one for each variable. */
typedef struct kr_aim {
    kr_symbol *root;
    const kr_path *path;
    const struct kr_aim *next;
} kr_aim;

typedef struct {
    const kr_aim *aims; /* NULL while it is only known to be null */
    kr_expr *offset;    /* NULL for 0 */
    kr_expr *tag;       /* where there are several aims; it has no effects */
    kr_expr *whole;     /* both as an int2, where that is at hand */
} kr_pointer;

/* All that the tagged pointers of one variable, one function's result or one type may lead to. */
typedef struct {
    const kr_aim *aims;
    unsigned last_read; /* a round */
} kr_cell;

/* The types that a packed variable is read and written as. */
typedef struct {
    const kr_type *common; /* the one that they all are, or are made of; else void */
    const kr_type *atomic;
    bool atomic_is_fixed; /* by an operation that minds its type */
    uint32_t narrowest_bytes;
    bool is_written;
} kr_usage;

/* What has been learnt of a variable, a function or an expression of the original program. */
typedef struct {
    kr_symbol *memory; /* what a kernel's pointer leads to, or what a value is spilled to */
    kr_usage usage;
    unsigned tag;
    bool is_tagged;
    bool moves;
} kr_facts;

/* What a variable of the original function has become. An untagged pointer's symbol holds its
 * offset. */
typedef struct {
    kr_symbol *symbol;
    const kr_aim *aims;
    kr_cell *cell;       /* of a tagged pointer */
    bool was_read_unset; /* it was used before its aim was known */
} kr_slot;

typedef struct {
    kr_lowering *lowering;
    size_t block_count; /* of storage, without views */
    kr_map facts;
    unsigned tag_count;
    unsigned round;

    /* These last until a variable is packed or moved. */
    kr_map shared_copies; /* the variables at file scope */
    kr_map cells;
    size_t view_count;
    bool must_forget;

    /* These last for a round. */
    kr_map copies;
    size_t copy_count;
    const kr_expr *bad_comparison; /* which a later round may know better */
    bool must_restart;
} kr_pointer_pass;

/* One copy of one function. */
typedef struct {
    kr_pointer_pass *pass;
    kr_compiler *compiler;
    const kr_function *original;
    kr_function *function;
    kr_slot *slots;
    kr_slot result;
    bool returns_offset;
    kr_expr *steps;        /* that must come before the value that is being copied */
    bool touches_volatile; /* group memory, in the statement at hand */
} kr_copy;

/* pointer_facts.c */
kr_facts *kr_facts_of(kr_pointer_pass *pass, const void *original);
kr_symbol *kr_origin_of(kr_symbol *root);
bool kr_is_words(kr_symbol *root);
bool kr_is_tagged(kr_pointer_pass *pass, const kr_symbol *original);

/* Each of these starts the pass again if it is news. */
void kr_pack(kr_copy *copy, const kr_aim *aims);
void kr_move_out(kr_copy *copy, kr_symbol *root);
void kr_tag(kr_copy *copy, const void *original);
void kr_note_usage(kr_copy *copy, kr_symbol *root, const kr_type *type, const kr_builtin *atomic);
void kr_note_store(kr_copy *copy, kr_symbol *root);

/* A packed buffer that is only read can be declared again, at the same binding, as an array of
 * vectors. NULL where it cannot. */
kr_symbol *kr_view_of(kr_copy *copy, kr_symbol *root, const kr_type *vector);

/* The one copy at file scope of a variable or of a buffer. */
kr_symbol *kr_shared_copy(kr_copy *copy, kr_symbol *original);

const kr_aim *kr_aim_at(kr_compiler *compiler, kr_symbol *root, const kr_path *path,
                        const kr_aim *next);
const kr_aim *kr_join_aims(kr_copy *copy, const kr_aim *known, const kr_aim *given);

/* `original` is a variable or a function, or NULL for what is kept in memory. */
kr_cell *kr_cell_of(kr_copy *copy, const void *original, const kr_type *pointer);
void kr_add_to_cell(kr_copy *copy, kr_cell *cell, const kr_aim *aims);

/* pointers.c */
kr_copy *kr_start_copy(kr_pointer_pass *pass, const kr_function *original);
kr_symbol *kr_copy_variable(kr_copy *copy, kr_symbol *original);

/* Has the body work on a variable of its own, which starts as `value`. */
void kr_add_local_copy(kr_copy *copy, kr_symbol *original, kr_expr *value);
void kr_finish_copy(kr_copy *copy);

/* pointer_calls.c and pointer_kernel.c */
kr_expr *kr_copy_call(kr_copy *copy, const kr_expr *call, kr_pointer *result);
kr_function *kr_copy_kernel(kr_pointer_pass *pass, const kr_function *original);

/* pointer_values.c */
kr_pointer kr_pointer_of(kr_copy *copy, const kr_expr *expr);
kr_pointer kr_address_of(kr_copy *copy, const kr_expr *lvalue);
kr_pointer kr_advance(kr_copy *copy, kr_pointer pointer, const char *op, kr_expr *count,
                      const kr_type *element);
kr_expr *kr_offset_of(kr_copy *copy, kr_pointer pointer, kr_place place);
kr_expr *kr_tag_of(kr_copy *copy, kr_symbol *root, kr_place place);
kr_expr *kr_pointer_effects(kr_copy *copy, const kr_expr *expr); /* where its value is unused */
kr_expr *kr_compare_pointers(kr_copy *copy, const char *op, const kr_expr *left,
                             const kr_expr *right);

/* What the slot of `original` must be given to hold a pointer, and the pointer in an int2. */
kr_expr *kr_hold_pointer(kr_copy *copy, kr_slot *slot, const void *original, kr_pointer pointer,
                         kr_place place);
kr_pointer kr_read_tagged(kr_copy *copy, kr_cell *cell, kr_expr *whole);

/* pointer_places.c. A place is an lvalue that is not yet read or written. It may be a
 * KR_EXPR_PACKED, a swizzle of one, or a choice among places. */
bool kr_is_place(const kr_expr *expr);
kr_symbol *kr_symbol_of(kr_copy *copy, kr_symbol *original);
kr_symbol *kr_root_of_place(const kr_expr *place);
kr_expr *kr_copy_place(kr_copy *copy, const kr_expr *expr);
kr_expr *kr_place_of(kr_copy *copy, kr_symbol *root, const kr_type *type, kr_place place);

/* A packed variable for the value of one expression. */
kr_expr *kr_spill_place(kr_copy *copy, const kr_expr *original);

/* Applies `action` to each of a place's choices, with its own copy of `model`'s other operands. */
typedef kr_expr *kr_action(kr_copy *copy, kr_expr *expr, bool is_discarded);
kr_expr *kr_at_each_choice(kr_copy *copy, kr_action *action, const kr_expr *model,
                           kr_expr *const *operands, bool is_discarded);

/* pointer_uses.c. The copy of an expression: for a pointer, only its effects. */
kr_expr *kr_copy_value(kr_copy *copy, const kr_expr *expr, bool is_discarded);
kr_expr *kr_load(kr_copy *copy, kr_expr *place);
void kr_mark_written(kr_copy *copy, const kr_expr *place);
kr_expr *kr_store(kr_copy *copy, kr_expr *place, kr_expr *value);
kr_expr *kr_initialise(kr_copy *copy, kr_expr *place, const kr_expr *original_value);

/* Whether an atomic operation would do otherwise on the same bits as another integer type. */
bool kr_minds_type(const kr_builtin *atomic, const kr_type *type);

/* Between these, steps are gathered apart from those of the value around. */
kr_expr *kr_open_steps(kr_copy *copy);
kr_expr *kr_close_steps(kr_copy *copy, kr_expr *outer, kr_expr *value);

/* The same as kr_copy_value, behind a fence if it touches volatile group memory. */
kr_expr *kr_copy_fenced(kr_copy *copy, const kr_expr *expr, bool is_discarded);
kr_expr *kr_fenced(kr_copy *copy, kr_expr *value);

#endif
