/* A stash: values by key, in a file without a name that several processes read and add to at once.
 *
 * It only spares work. So nothing here fails, and a value may be missing: once the file is full,
 * or after a writer was killed in the act. A value that is found is whole. */
#ifndef KR_BASE_STASH_H
#define KR_BASE_STASH_H

#include "base/text.h"

enum {
    KR_NO_STASH = 0,
    KR_STASH_BYTES = 128 * 1024 * 1024,
};

/* A descriptor, which the caller closes; or KR_NO_STASH, which holds nothing. */
int kr_stash_create(void);

void kr_stash_add(int stash, const kr_text *key, const void *value, size_t size_bytes);

/* A copy in the arena, aligned for any type; or NULL, with a size of 0. */
const char *kr_stash_find(int stash, const kr_text *key, kr_arena *arena, size_t *size_bytes);

#endif
