/* C's and OpenCL's rules for operators. These check their operands, put in the conversions, and
 * give a typed node. Parsers and lowering passes both build with them. */
#ifndef KR_LANG_TREE_TYPING_H
#define KR_LANG_TREE_TYPING_H

#include "lang/tree/tree.h"

/* conversions.c */

/* An array becomes a pointer; anything else stays. */
kr_expr *kr_decay(kr_compiler *compiler, kr_expr *expr);

/* Unchecked, between types of one width or from a scalar to a vector. Literals are folded. */
kr_expr *kr_convert(kr_compiler *compiler, kr_expr *expr, const kr_type *type);

/* As assignment, a cast, and a condition convert. */
kr_expr *kr_coerce(kr_compiler *compiler, kr_expr *expr, const kr_type *type);
kr_expr *kr_cast(kr_compiler *compiler, kr_expr *expr, const kr_type *type);
kr_expr *kr_truth(kr_compiler *compiler, kr_expr *expr);
kr_expr *kr_bitcast(kr_compiler *compiler, kr_expr *expr, const kr_type *type);

/* Half precision is for storage alone. This refuses an operand that has it. */
void kr_refuse_half(kr_compiler *compiler, const kr_type *type, kr_place place);

const kr_type *kr_promoted(const kr_type *type);

/* The type that two numbers meet in, or NULL for vectors that differ. */
const kr_type *kr_common_type(const kr_type *a, const kr_type *b);
bool kr_is_null(const kr_expr *expr);

/* operators.c */
bool kr_is_lvalue(const kr_expr *expr);
kr_expr *kr_unary(kr_compiler *compiler, const char *op, kr_expr *operand);
kr_expr *kr_binary(kr_compiler *compiler, const char *op, kr_expr *left, kr_expr *right);
kr_expr *kr_binary_with(kr_compiler *compiler, const char *op, kr_expr *left, uint64_t right);
kr_expr *kr_conditional(kr_compiler *compiler, kr_expr *condition, kr_expr *first, kr_expr *second);

/* `op` is NULL for plain assignment. */
kr_expr *kr_assign(kr_compiler *compiler, const char *op, kr_expr *target, kr_expr *value);
kr_expr *kr_step(kr_compiler *compiler, const char *op, kr_expr *target, bool is_postfix);
kr_expr *kr_address(kr_compiler *compiler, kr_expr *operand);
kr_expr *kr_dereference(kr_compiler *compiler, kr_expr *pointer);
kr_expr *kr_index(kr_compiler *compiler, kr_expr *base, kr_expr *index);
kr_expr *kr_select_member(kr_compiler *compiler, kr_expr *base, const kr_member *member);

/* A member, an element or a component, by its place. */
kr_expr *kr_select_part(kr_compiler *compiler, kr_expr *whole, size_t index);

/* vectors.c */
kr_expr *kr_swizzle(kr_compiler *compiler, kr_expr *vector, const uint8_t *lanes, unsigned count);

/* Components of a copy of `vector`, from `first` on. */
kr_expr *kr_slice(kr_compiler *compiler, const kr_expr *vector, unsigned first, unsigned count);

/* One component of a vector, or a copy of a scalar. `expr` must be free of effects. */
kr_expr *kr_component(kr_compiler *compiler, const kr_expr *expr, unsigned lane);

/* Whether each component of a vector operation can be worked out alone, and that working. */
bool kr_is_componentwise(const kr_expr *expr);
kr_expr *kr_component_of_operation(kr_compiler *compiler, const kr_expr *expr, unsigned lane);

/* temporaries.c. `steps` is a comma expression, or NULL, that must come before what is given. */
kr_expr *kr_after(kr_compiler *compiler, kr_expr *steps, kr_expr *expr);
kr_expr *kr_temporary(kr_compiler *compiler, kr_function *function, const kr_type *type,
                      kr_place place);

/* Stores `value` in a new temporary, and gives that. */
kr_expr *kr_keep_in(kr_compiler *compiler, kr_function *function, kr_expr *value, kr_expr **steps);

/* The same, unless `value` may as well be worked out again. */
kr_expr *kr_repeatable(kr_compiler *compiler, kr_function *function, kr_expr *value,
                       kr_expr **steps);

/* Moves the effects out of an lvalue, so that it may stand twice. */
void kr_remove_effects(kr_compiler *compiler, kr_function *function, kr_expr *lvalue,
                       kr_expr **steps);

#endif
