/* Translating a kernel named k from a string, for the unit tests. */
#ifndef KR_TESTS_LANG_TRANSLATING_H
#define KR_TESTS_LANG_TRANSLATING_H

#include <string.h>

#include "lang/lang.h"
#include "support/testing.h"

static kr_arena arena; /* freed by free_arena, a group's teardown */
static kr_error error;

static inline int free_arena(void **state)
{
    (void)state;
    kr_arena_free(&arena);
    return 0;
}

static inline kr_target able_target(kr_language language)
{
    return (kr_target){
        .language = language, .has_double = true, .has_int64 = true, .has_unroll_attribute = true};
}

static inline kr_status try_translating(const char *text, kr_entry entry, kr_target target,
                                        kr_translation *translation)
{
    kr_source source = {.path = "k.cl", .text = text, .size_bytes = strlen(text)};
    entry.name = entry.name ? entry.name : "k";
    return kr_translate(&source, &entry, &target, &arena, translation, &error);
}

#endif
