/* How GLSL holds the types that it cannot say as they are. */
#ifndef KR_LANG_LOWER_LAYOUTS_H
#define KR_LANG_LOWER_LAYOUTS_H

#include "lang/tree/tree.h"

enum {
    KR_WORD_BYTES = 4
};

/* Whether a storage block would lay it out as the source does. */
bool kr_fits_std430(const kr_type *type);

/* A record that holds a union is, as a value, a struct of one array of its bits. */
bool kr_is_held_as_bits(const kr_type *type);
const kr_type *kr_bits_type(kr_compiler *compiler, const kr_record *record);

/* A constant that is folded to literals, as a list of the uints in `words`. */
kr_expr *kr_words_of(kr_compiler *compiler, const kr_expr *value, const kr_type *words);

#endif
