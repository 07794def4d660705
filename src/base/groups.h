/* Putting things in order, or into groups by a key, and choosing a few from many. */
#ifndef KR_BASE_GROUPS_H
#define KR_BASE_GROUPS_H

#include "base/text.h"

/* -1, 0 or 1 for two numbers, as qsort wants. */
#define KR_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Rising. */
void kr_sort_reals(double *values, size_t count);

typedef struct {
    size_t *members; /* indexes of the keys, rising */
    size_t count;
} kr_key_group;

typedef struct {
    kr_key_group *items; /* in the order of their first members */
    size_t count;
} kr_key_groups;

/* A NULL key is in no group. */
kr_key_groups kr_group_by_key(const char *const *keys, size_t count, kr_arena *arena);

/* Adds a part to a key, so that no two lists of parts make the same key. */
void kr_key_add(kr_text *key, const char *part);

/* Number `i` of `chosen` indexes that are spread evenly from 0 to `count` - 1. */
size_t kr_evenly(size_t i, size_t chosen, size_t count);

#endif
