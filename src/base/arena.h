/* Memory for small things. An arena frees all that it gave at once; a zeroed one is empty.
 *
 * Nothing here fails: a process that cannot get a few bytes aborts. Memory whose size a user
 * chooses is checked against a limit first, or comes from calloc with its failure reported. */
#ifndef KR_BASE_ARENA_H
#define KR_BASE_ARENA_H

#include "base/common.h"

typedef struct {
    struct kr_arena_block *newest;
    size_t total_bytes;
} kr_arena;

/* Zeroed memory for `count` items, aligned for any type. */
void *kr_arena_allocate(kr_arena *arena, size_t count, size_t item_bytes)
    __attribute__((returns_nonnull));

/* A NUL-terminated copy of `length` bytes. */
char *kr_arena_copy(kr_arena *arena, const char *text, size_t length)
    __attribute__((returns_nonnull));
char *kr_arena_format(kr_arena *arena, const char *format, ...) KR_PRINTF(2, 3)
    __attribute__((returns_nonnull));

/* Makes room for item number `count` in an array that only this function has ever grown (NULL when
 * `count` is 0), and returns the array, which may have moved. */
void *kr_arena_grow(kr_arena *arena, void *items, size_t count, size_t item_bytes)
    __attribute__((returns_nonnull));

void kr_arena_free(kr_arena *arena);

/* calloc and realloc under the same rule. Release with free. */
void *kr_allocate(size_t count, size_t item_bytes) __attribute__((returns_nonnull));
void *kr_reallocate(void *memory, size_t size_bytes) __attribute__((returns_nonnull));

#endif
