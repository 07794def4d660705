/* Words: listing them, counting things in them, trimming them, and quoting them for a shell. */
#ifndef KR_BASE_WORDS_H
#define KR_BASE_WORDS_H

#include "base/number.h"
#include "base/text.h"

/* A zeroed list is empty. It grows in the arena, and points to the strings that it is given. */
typedef struct {
    const char **items;
    size_t count;
} kr_strings;

void kr_strings_add(kr_strings *strings, const char *string, kr_arena *arena);

/* Of a list that ends in NULL, or is NULL. */
size_t kr_list_length(const char *const *list);

/* The first `count` strings, each copied, in a list that ends in NULL. */
const char *const *kr_list_copy(const char *const *list, size_t count, kr_arena *arena);

/* Whether it can stand in a name of C. */
bool kr_is_in_name(char character);

static inline const char *kr_plural(uint64_t count, const char *one, const char *several)
{
    return count == 1 ? one : several;
}

/* "1 node", "1,024 nodes". */
kr_label kr_label_counted(uint64_t count, const char *noun);

/* From `start` up to `end`, which is left out. */
size_t kr_count_newlines(const char *start, const char *end);

/* A copy of `length` bytes, less the white space at both ends. */
char *kr_trimmed(const char *start, size_t length, kr_arena *arena);

/* Appends the word, in printable characters, so that a shell takes it as one and as it is. */
void kr_append_for_shell(kr_text *text, const char *word);

#endif
