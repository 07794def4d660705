/* Memory for small things. An arena frees all that it gave at once; a zeroed one is empty.
 *
 * Nothing here fails: a process that cannot get a few bytes aborts. Memory whose size a user
 * chooses is checked against a limit first, or comes from calloc with its failure reported. */
#ifndef KR_BASE_ARENA_H
#define KR_BASE_ARENA_H

#include <stdalign.h>

#include "base/common.h"

typedef struct {
    struct kr_arena_block *newest;
    unsigned char *spare; /* what is left of the newest block */
    size_t spare_bytes;
    size_t total_bytes;
} kr_arena;

/* Makes at least `size_bytes` spare. */
void kr_arena_add_block(kr_arena *arena, size_t size_bytes);

/* Zeroed memory for `count` items, aligned for any type. */
__attribute__((returns_nonnull)) static inline void *
kr_arena_allocate(kr_arena *arena, size_t count, size_t item_bytes)
{
    size_t size_bytes = kr_size_multiply(count, item_bytes);
    if (size_bytes >= arena->spare_bytes) {
        kr_arena_add_block(arena, size_bytes);
    }
    size_bytes = (size_bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    void *memory = arena->spare;
    arena->spare += size_bytes;
    arena->spare_bytes -= size_bytes;
    return memory;
}

/* A NUL-terminated copy of `length` bytes. */
char *kr_arena_copy(kr_arena *arena, const char *text, size_t length)
    __attribute__((returns_nonnull));
char *kr_arena_format(kr_arena *arena, const char *format, ...) KR_PRINTF(2, 3)
    __attribute__((returns_nonnull));

enum {
    KR_FIRST_CAPACITY = 4
};

/* A copy of a full array with room for as many items again, or a new one when `count` is 0. */
void *kr_arena_double(kr_arena *arena, const void *items, size_t count, size_t item_bytes)
    __attribute__((returns_nonnull));

/* Makes room for item number `count` in an array that only this function has ever grown (NULL when
 * `count` is 0), and returns the array, which may have moved. */
__attribute__((returns_nonnull)) static inline void *kr_arena_grow(kr_arena *arena, void *items,
                                                                   size_t count, size_t item_bytes)
{
    /* Capacities are powers of two, so the count alone tells when the array is full. */
    bool is_full = (count & (count - 1)) == 0 && (count == 0 || count >= KR_FIRST_CAPACITY);
    return is_full ? kr_arena_double(arena, items, count, item_bytes) : items;
}

/* For a walk over more than the cache holds, in much the order in which it was allocated: starts to
 * fetch what lies a little past `item`, so that the walk need not wait when it gets there. */
static inline void kr_arena_look_ahead(const void *item)
{
    enum {
        AHEAD_BYTES = 4096,
        LINE_BYTES = 64
    };
    const char *ahead = (const char *)item + AHEAD_BYTES;
    __builtin_prefetch(ahead - LINE_BYTES);
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + LINE_BYTES);
}

void kr_arena_free(kr_arena *arena);

/* calloc and realloc under the same rule. Release with free. */
void *kr_allocate(size_t count, size_t item_bytes) __attribute__((returns_nonnull));
void *kr_reallocate(void *memory, size_t size_bytes) __attribute__((returns_nonnull));

#endif
