/* Strings: building them, and making other people's safe to show. */
#ifndef KR_BASE_TEXT_H
#define KR_BASE_TEXT_H

#include <stdarg.h>
#include <string.h>

#include "base/arena.h"

/* A growing string. A zeroed one is empty. End it with kr_text_free or kr_text_finish. */
typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} kr_text;

void kr_text_append_bytes(kr_text *text, const void *bytes, size_t length);
void kr_text_append_number(kr_text *text, uint64_t number);
void kr_text_format(kr_text *text, const char *format, ...) KR_PRINTF(2, 3);
void kr_text_format_list(kr_text *text, const char *format, va_list arguments) KR_PRINTF(2, 0);
void kr_text_repeat(kr_text *text, char character, size_t count);

/* Each with its NUL. */
void kr_text_append_strings(kr_text *text, const char *const *strings, size_t count);

static inline void kr_text_append(kr_text *text, const char *string)
{
    kr_text_append_bytes(text, string, strlen(string));
}

/* Appends `string` as valid UTF-8 that cannot drive a terminal: stray bytes, and control characters
 * other than newline and tab, are spelled \xNN, and the marks below \uNNNN. */
void kr_text_append_printable(kr_text *text, const char *string);

/* Whether it starts with one of U+202A to U+202E and U+2066 to U+2069. In a name, such a mark would
 * reverse the figures that follow. */
bool kr_turns_writing(const char *string);

/* The string so far, never NULL. It is valid until the next change. */
const char *kr_text_string(const kr_text *text);

/* Moves the string into the arena and frees the builder. */
char *kr_text_finish(kr_text *text, kr_arena *arena);
void kr_text_free(kr_text *text);

/* snprintf for fixed fields, where cutting the text short is intended. */
void kr_format(char *field, size_t field_bytes, const char *format, ...) KR_PRINTF(3, 4);

/* The length of the valid UTF-8 character that starts `string`, or 0. */
size_t kr_utf8_length(const char *string);

bool kr_starts_with(const char *string, const char *prefix);

/* Whether `path` ends in `extension` (such as ".csv"), in any letter case. */
bool kr_has_extension(const char *path, const char *extension);

#endif
