#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_BYTES = 64 * 1024,
    FIRST_CAPACITY = 4
};

struct kr_arena_block {
    struct kr_arena_block *older;
    size_t used_bytes;
    size_t size_bytes;
    alignas(max_align_t) unsigned char bytes[];
};

static void *or_abort(void *memory)
{
    if (!memory) {
        abort();
    }
    return memory;
}

void *kr_allocate(size_t count, size_t item_bytes)
{
    return or_abort(calloc(kr_max(count, 1), kr_max(item_bytes, 1)));
}

void *kr_reallocate(void *memory, size_t size_bytes)
{
    return or_abort(realloc(memory, kr_max(size_bytes, 1)));
}

void *kr_arena_allocate(kr_arena *arena, size_t count, size_t item_bytes)
{
    size_t size_bytes = kr_round_up(kr_size_multiply(count, item_bytes), alignof(max_align_t));
    struct kr_arena_block *block = arena->newest;
    if (!block || block->size_bytes - block->used_bytes < size_bytes) {
        size_t block_bytes = kr_max(size_bytes, BLOCK_BYTES);
        block = kr_allocate(1, kr_size_add(sizeof *block, block_bytes));
        block->older = arena->newest;
        block->size_bytes = block_bytes;
        arena->newest = block;
        arena->total_bytes += block_bytes;
    }
    void *memory = block->bytes + block->used_bytes;
    block->used_bytes += size_bytes;
    return memory;
}

char *kr_arena_copy(kr_arena *arena, const char *text, size_t length)
{
    char *copy = kr_arena_allocate(arena, length + 1, 1);
    if (length > 0) {
        memcpy(copy, text, length);
    }
    return copy;
}

char *kr_arena_format(kr_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    size_t size_bytes = length > 0 ? (size_t)length + 1 : 1;
    char *text = kr_arena_allocate(arena, size_bytes, 1);
    va_start(arguments, format);
    vsnprintf(text, size_bytes, format, arguments);
    va_end(arguments);
    return text;
}

void *kr_arena_grow(kr_arena *arena, void *items, size_t count, size_t item_bytes)
{
    if (count == 0) {
        return kr_arena_allocate(arena, FIRST_CAPACITY, item_bytes);
    }
    /* Capacities are powers of two, so the count alone tells when the array is full. */
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0) {
        return items;
    }
    return memcpy(kr_arena_allocate(arena, 2 * count, item_bytes), items, count * item_bytes);
}

void kr_arena_free(kr_arena *arena)
{
    while (arena && arena->newest) {
        struct kr_arena_block *block = arena->newest;
        arena->newest = block->older;
        arena->total_bytes -= block->size_bytes;
        free(block);
    }
}
