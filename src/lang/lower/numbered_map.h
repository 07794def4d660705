/* A kr_map whose keys are numbers or addresses. Looking one up allocates nothing. */
#ifndef KR_LANG_LOWER_NUMBERED_MAP_H
#define KR_LANG_LOWER_NUMBERED_MAP_H

#include "lang/compiler.h"

typedef struct {
    char text[12];
} kr_number_key;

/* Six bits to a character. */
static inline kr_number_key kr_key_of_number(uint64_t number)
{
    kr_number_key key = {0};
    for (size_t i = 0; number > 0; i++, number >>= 6) {
        key.text[i] = (char)('0' + (number & 63));
    }
    return key;
}

static inline void *kr_map_get_at(const kr_map *map, uint64_t number)
{
    kr_number_key key = kr_key_of_number(number);
    return kr_map_get(map, key.text);
}

static inline void kr_map_set_at(kr_compiler *compiler, kr_map *map, uint64_t number, void *value)
{
    kr_number_key *key = KR_NEW(compiler, kr_number_key);
    *key = kr_key_of_number(number);
    kr_map_set(compiler, map, key->text, value);
}

#endif
