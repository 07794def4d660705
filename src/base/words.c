#include "base/words.h"

#include <ctype.h>

void kr_strings_add(kr_strings *strings, const char *string, kr_arena *arena)
{
    strings->items = kr_arena_grow(arena, strings->items, strings->count, sizeof string);
    strings->items[strings->count++] = string;
}

size_t kr_list_length(const char *const *list)
{
    size_t count = 0;
    while (list && list[count]) {
        count++;
    }
    return count;
}

const char *const *kr_list_copy(const char *const *list, size_t count, kr_arena *arena)
{
    const char **copy = kr_arena_allocate(arena, count + 1, sizeof *copy);
    for (size_t i = 0; i < count; i++) {
        copy[i] = kr_arena_copy(arena, list[i], strlen(list[i]));
    }
    return copy;
}

bool kr_is_in_name(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

kr_label kr_label_counted(uint64_t count, const char *noun)
{
    kr_label label;
    kr_format(label.text, sizeof label.text, "%s %s%s", kr_label_count(count).text, noun,
              kr_plural(count, "", "s"));
    return label;
}

size_t kr_count_newlines(const char *start, const char *end)
{
    size_t count = 0;
    for (; start < end; start++) {
        count += *start == '\n';
    }
    return count;
}

char *kr_trimmed(const char *start, size_t length, kr_arena *arena)
{
    while (length > 0 && isspace((unsigned char)*start)) {
        start++;
        length--;
    }
    while (length > 0 && isspace((unsigned char)start[length - 1])) {
        length--;
    }
    return kr_arena_copy(arena, start, length);
}

static bool is_unseen(const char *at)
{
    const unsigned char *bytes = (const unsigned char *)at;
    return kr_utf8_length(at) == 0 || bytes[0] < ' ' || bytes[0] == 0x7F ||
           (bytes[0] == 0xC2 && bytes[1] <= 0xA0) || kr_turns_writing(at);
}

/* As $'...', with no quote inside, so that it is harmless in a shell that lacks that form. */
static void write_in_octal(const char *word, kr_text *text)
{
    kr_text_append(text, "$'");
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        bool is_plain = *at >= ' ' && *at <= '~' && !strchr("'\\!", *at);
        kr_text_format(text, is_plain ? "%c" : "\\%03o", *at);
    }
    kr_text_append(text, "'");
}

void kr_append_for_shell(kr_text *text, const char *word)
{
    bool is_bare = word[0] && word[0] != '=';
    for (const char *at = word; *at; at += kr_utf8_length(at)) {
        if (is_unseen(at)) {
            write_in_octal(word, text);
            return;
        }
        is_bare &= isalnum((unsigned char)*at) || strchr("_@%+=:,./-", *at);
    }
    kr_text_append(text, is_bare ? "" : "'");
    for (const char *at = word; *at; at++) {
        kr_text_format(text, *at == '\'' ? "'\\%c'" : "%c", *at);
    }
    kr_text_append(text, is_bare ? "" : "'");
}
