#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/text.h"

/* GCC defines the first of these, and Clang has the second. */
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define HAS_FENCES
#include <sanitizer/asan_interface.h>
#endif

enum {
    SMALL_BLOCK_BYTES = 64 * 1024,
    HUGE_PAGE_BYTES = 2 * 1024 * 1024,
    MOST_HUGE_PAGES = 4 /* in a block that no one request needs */
};

struct kr_arena_block {
    struct kr_arena_block *older;
    size_t size_bytes; /* with this heading */
    alignas(max_align_t) unsigned char bytes[];
};

static void *or_abort(void *memory)
{
    if (!memory) {
        fputs("kernelrace: out of memory\n", stderr);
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

/* Touching memory for the first time costs more than filling it, unless its pages are huge. */
static void *map_huge_pages(size_t size_bytes)
{
    void *memory =
        mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    or_abort(memory == MAP_FAILED ? NULL : memory);
    madvise(memory, size_bytes, MADV_HUGEPAGE);
    return memory;
}

static void add_block(kr_arena *arena, size_t size_bytes)
{
    struct kr_arena_block *block;
    size_t block_bytes = kr_round_up(kr_size_add(sizeof *block, size_bytes), SMALL_BLOCK_BYTES);
    if (kr_size_add(arena->total_bytes, block_bytes) < HUGE_PAGE_BYTES / 2) {
        block = kr_allocate(1, block_bytes);
    } else {
        size_t usual_bytes = kr_min(arena->total_bytes, (size_t)MOST_HUGE_PAGES * HUGE_PAGE_BYTES);
        block_bytes = kr_round_up(kr_max(block_bytes, usual_bytes), HUGE_PAGE_BYTES);
        block = map_huge_pages(block_bytes);
    }
    *block = (struct kr_arena_block){.older = arena->newest, .size_bytes = block_bytes};
    *arena = (kr_arena){.newest = block,
                        .spare = block->bytes,
                        .spare_bytes = block_bytes - sizeof *block,
                        .total_bytes = arena->total_bytes + block_bytes};
}

#ifdef HAS_FENCES
/* Nothing is left spare, so each request comes here, and is given memory between poisoned bytes. */
void kr_arena_add_block(kr_arena *arena, size_t size_bytes)
{
    const size_t fence_bytes = alignof(max_align_t);
    size_t rounded_bytes = kr_round_up(size_bytes, fence_bytes);
    size_t fenced_bytes = kr_size_add(fence_bytes, rounded_bytes);
    const struct kr_arena_block *block = arena->newest;
    if (!block || fenced_bytes > block->size_bytes - (size_t)(arena->spare - (uint8_t *)block)) {
        add_block(arena, fenced_bytes);
        ASAN_POISON_MEMORY_REGION(arena->spare, arena->spare_bytes);
    }
    arena->spare += fence_bytes;
    arena->spare_bytes = rounded_bytes;
    ASAN_UNPOISON_MEMORY_REGION(arena->spare, size_bytes);
}
#else
void kr_arena_add_block(kr_arena *arena, size_t size_bytes)
{
    add_block(arena, size_bytes);
}
#endif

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
    kr_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    kr_text_format_list(&text, format, arguments);
    va_end(arguments);
    return kr_text_finish(&text, arena);
}

void *kr_arena_double(kr_arena *arena, const void *items, size_t count, size_t item_bytes)
{
    if (count == 0) {
        return kr_arena_allocate(arena, KR_FIRST_CAPACITY, item_bytes);
    }
    return memcpy(kr_arena_allocate(arena, 2 * count, item_bytes), items, count * item_bytes);
}

void kr_arena_free(kr_arena *arena)
{
    while (arena && arena->newest) {
        struct kr_arena_block *block = arena->newest;
        *arena = (kr_arena){.newest = block->older};
        if (block->size_bytes < HUGE_PAGE_BYTES) {
            free(block);
        } else {
#ifdef HAS_FENCES
            ASAN_UNPOISON_MEMORY_REGION(block, block->size_bytes);
#endif
            munmap(block, block->size_bytes);
        }
    }
}
