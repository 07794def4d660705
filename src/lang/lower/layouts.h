/* How GLSL holds the types that it cannot say as they are. */
#ifndef KR_LANG_LOWER_LAYOUTS_H
#define KR_LANG_LOWER_LAYOUTS_H

#include "lang/tree/tree.h"

/* Whether a storage block would lay it out as the source does. */
bool kr_fits_std430(const kr_type *type);

/* These look at any depth. The second is a size_t that GLSL has shortened. */
bool kr_holds_pointer(const kr_type *type);
bool kr_holds_short_address(const kr_type *type);

uint32_t kr_part_offset(const kr_type *type, size_t index);

/* A record that holds a union is, as a value, a struct of one array of its bits. */
bool kr_is_held_as_bits(const kr_type *type);
const kr_type *kr_bits_type(kr_compiler *compiler, const kr_record *record);

/* A constant that is folded to literals, as a list of the uints in `words`. */
kr_expr *kr_words_of(kr_compiler *compiler, const kr_expr *value, const kr_type *words);

#endif
