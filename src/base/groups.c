#include "base/groups.h"

#include <stdlib.h>

typedef struct {
    const char *key;
    size_t index;
} keyed;

static int by_key(const void *first, const void *second)
{
    const keyed *a = first;
    const keyed *b = second;
    int order = strcmp(a->key, b->key);
    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

static int by_first_member(const void *first, const void *second)
{
    size_t a = ((const kr_key_group *)first)->members[0];
    size_t b = ((const kr_key_group *)second)->members[0];
    return (a > b) - (a < b);
}

kr_key_groups kr_group_by_key(const char *const *keys, size_t count, kr_arena *arena)
{
    keyed *sorted = kr_arena_allocate(arena, count, sizeof *sorted);
    size_t keyed_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (keys[i]) {
            sorted[keyed_count++] = (keyed){keys[i], i};
        }
    }
    qsort(sorted, keyed_count, sizeof *sorted, by_key);

    size_t *members = kr_arena_allocate(arena, keyed_count, sizeof *members);
    kr_key_groups groups = {kr_arena_allocate(arena, keyed_count, sizeof(kr_key_group)), 0};
    for (size_t i = 0; i < keyed_count; i++) {
        members[i] = sorted[i].index;
        if (i == 0 || strcmp(sorted[i].key, sorted[i - 1].key) != 0) {
            groups.items[groups.count++].members = &members[i];
        }
        groups.items[groups.count - 1].count++;
    }
    qsort(groups.items, groups.count, sizeof *groups.items, by_first_member);
    return groups;
}

void kr_key_add(kr_text *key, const char *part)
{
    kr_text_append_number(key, strlen(part));
    kr_text_append(key, ":");
    kr_text_append(key, part);
}

size_t kr_evenly(size_t i, size_t chosen, size_t count)
{
    return chosen > 1 ? i * (count - 1) / (chosen - 1) : count - 1;
}

static int compare_reals(const void *first, const void *second)
{
    return KR_ORDER(*(const double *)first, *(const double *)second);
}

void kr_sort_reals(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_reals);
}
