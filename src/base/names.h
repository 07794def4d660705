/* Looking a word up among valid names, with a suggestion when it is not one of them. */
#ifndef KR_BASE_NAMES_H
#define KR_BASE_NAMES_H

#include "base/error.h"

/* The name with the fewest edits from `word`, or NULL. `names` ends in NULL. */
const char *kr_name_nearest(const char *word, const char *const *names);

/* Finds `word` in `names`. Otherwise gives KR_BAD_INPUT, saying that it is an unknown `kind` and
 * naming the nearest. */
kr_status kr_name_find(const char *kind, const char *word, const char *const *names, size_t *index,
                       kr_error *error);

#endif
