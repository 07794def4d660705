/* The compiler's hash table, and keys for it. */
#include "lang/compiler.h"

enum {
    FIRST_MAP_CAPACITY = 4
};

/* A number is its own hash, and has an empty key. */
struct kr_map_slot {
    uint64_t hash;
    const char *key;
    void *value;
};

/* FNV-1a. */
static uint64_t hash_of(const char *key)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (; *key; key++) {
        hash = (hash ^ (unsigned char)*key) * UINT64_C(0x100000001B3);
    }
    return hash;
}

/* The slot that holds `key`, or the empty one where it belongs. */
static inline struct kr_map_slot *find_slot(const kr_map *map, uint64_t hash, const char *key)
{
    for (size_t i = hash * UINT64_C(0x9E3779B97F4A7C15) >> 32;; i++) {
        struct kr_map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && kr_same(slot->key, key))) {
            return slot;
        }
    }
}

static void fill_slot(kr_compiler *compiler, kr_map *map, struct kr_map_slot filled)
{
    if (4 * map->count >= 3 * map->capacity) {
        kr_map old = *map;
        map->capacity = kr_max(2 * old.capacity, FIRST_MAP_CAPACITY);
        map->slots = kr_arena_allocate(&compiler->arena, map->capacity, sizeof *map->slots);
        for (size_t i = 0; i < old.capacity; i++) {
            if (old.slots[i].key) {
                *find_slot(map, old.slots[i].hash, old.slots[i].key) = old.slots[i];
            }
        }
    }
    struct kr_map_slot *slot = find_slot(map, filled.hash, filled.key);
    map->count += !slot->key;
    *slot = filled;
}

void *kr_map_get(const kr_map *map, const char *key)
{
    return map->count > 0 ? find_slot(map, hash_of(key), key)->value : NULL;
}

void kr_map_set(kr_compiler *compiler, kr_map *map, const char *key, void *value)
{
    fill_slot(compiler, map, (struct kr_map_slot){hash_of(key), key, value});
}

void *kr_map_get_at(const kr_map *map, uint64_t number)
{
    return map->count > 0 ? find_slot(map, number, "")->value : NULL;
}

void kr_map_set_at(kr_compiler *compiler, kr_map *map, uint64_t number, void *value)
{
    fill_slot(compiler, map, (struct kr_map_slot){number, "", value});
}

const char *kr_address_key(kr_compiler *compiler, const void *thing)
{
    char *word = kr_arena_allocate(&compiler->arena, 2 * sizeof(uintptr_t) + 1, 1);
    char *end = word;
    for (uintptr_t rest = (uintptr_t)thing; rest > 0; rest /= 16) {
        *end++ = (char)('A' + rest % 16);
    }
    return word;
}
