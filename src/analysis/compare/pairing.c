/* Pairing two lists by keys. They are sorted, so that the largest files stay quick. */
#include <stdlib.h>

#include "analysis/compare/parts.h"
#include "base/groups.h"

typedef struct {
    const char *key;
    kr_age age;
    size_t index;
} keyed;

kr_pairing kr_pairing_start(size_t old_count, size_t new_count, kr_arena *arena)
{
    kr_pairing pairing = {.counts = {old_count, new_count}};
    for (kr_age age = KR_OLD; age < KR_AGES; age++) {
        pairing.partners[age] = kr_arena_allocate(arena, pairing.counts[age], sizeof(size_t));
        for (size_t i = 0; i < pairing.counts[age]; i++) {
            pairing.partners[age][i] = KR_UNPAIRED;
        }
    }
    return pairing;
}

static int compare_keyed(const void *first, const void *second)
{
    const keyed *a = first;
    const keyed *b = second;
    int order = strcmp(a->key, b->key);
    order = order ? order : (int)a->age - (int)b->age;
    return order ? order : KR_ORDER(a->index, b->index);
}

/* The end of the stretch from `start` that has this key and age. */
static size_t end_of(const keyed *items, size_t count, size_t start, const char *key, kr_age age)
{
    while (start < count && items[start].age == age && strcmp(items[start].key, key) == 0) {
        start++;
    }
    return start;
}

static void pair_if_free(kr_pairing *pairing, size_t before, size_t after)
{
    if (pairing->partners[KR_OLD][before] == KR_UNPAIRED &&
        pairing->partners[KR_NEW][after] == KR_UNPAIRED) {
        pairing->partners[KR_OLD][before] = after;
        pairing->partners[KR_NEW][after] = before;
    }
}

void kr_pairing_round(kr_pairing *pairing, kr_key_maker *make_key, const void *context,
                      bool only_if_sole)
{
    kr_arena arena = {0};
    keyed *items =
        kr_arena_allocate(&arena, pairing->counts[KR_OLD] + pairing->counts[KR_NEW], sizeof *items);
    size_t count = 0;
    for (kr_age age = KR_OLD; age < KR_AGES; age++) {
        for (size_t i = 0; i < pairing->counts[age]; i++) {
            kr_text key = {0};
            if (only_if_sole || pairing->partners[age][i] == KR_UNPAIRED) {
                make_key(context, age, i, &key);
            }
            if (key.length > 0) {
                items[count++] = (keyed){kr_text_finish(&key, &arena), age, i};
            }
            kr_text_free(&key);
        }
    }
    qsort(items, count, sizeof *items, compare_keyed);
    for (size_t start = 0, end; start < count; start = end) {
        size_t middle = end_of(items, count, start, items[start].key, KR_OLD);
        end = end_of(items, count, middle, items[start].key, KR_NEW);
        size_t pairs = only_if_sole && end - start > 2 ? 0 : kr_min(middle - start, end - middle);
        for (size_t i = 0; i < pairs; i++) {
            pair_if_free(pairing, items[start + i].index, items[middle + i].index);
        }
    }
    kr_arena_free(&arena);
}
