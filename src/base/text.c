#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    FIRST_CAPACITY = 128
};

static void make_room(kr_text *text, size_t length)
{
    size_t needed = kr_size_add(text->length + 1, length);
    text->capacity = kr_max(kr_size_multiply(needed, 2), FIRST_CAPACITY);
    text->data = kr_reallocate(text->data, text->capacity);
}

/* Lengthens the text and returns where the new bytes go. */
static inline char *extend(kr_text *text, size_t length)
{
    if (!text->data || length >= text->capacity - text->length) {
        make_room(text, length);
    }
    char *end = text->data + text->length;
    text->length += length;
    end[length] = '\0';
    return end;
}

void kr_text_append_bytes(kr_text *text, const void *bytes, size_t length)
{
    if (length > 0) {
        memcpy(extend(text, length), bytes, length);
    }
}

KR_PRINTF(2, 0)
static void append_printed(kr_text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = extend(text, 0);
    size_t room = text->capacity - text->length;
    int length = vsnprintf(end, room, format, arguments);
    end = extend(text, length > 0 ? (size_t)length : 0);
    if (length > 0 && (size_t)length >= room) {
        vsnprintf(end, (size_t)length + 1, format, again);
    }
    va_end(again);
}

/* Most formats only join strings, which takes a fraction of the time that printf needs to start. */
void kr_text_format_list(kr_text *text, const char *format, va_list arguments)
{
    while (*format) {
        if (format[0] != '%') {
            *extend(text, 1) = *format++;
        } else if (format[1] == 's') {
            const char *string = va_arg(arguments, const char *);
            kr_text_append(text, string ? string : "(null)");
            format += 2;
        } else {
            append_printed(text, format, arguments);
            return;
        }
    }
}

void kr_text_format(kr_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    kr_text_format_list(text, format, arguments);
    va_end(arguments);
}

void kr_text_append_strings(kr_text *text, const char *const *strings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        kr_text_append_bytes(text, strings[i], strlen(strings[i]) + 1);
    }
}

void kr_text_append_number(kr_text *text, uint64_t number)
{
    if (number >= 10) {
        kr_text_append_number(text, number / 10);
    }
    *extend(text, 1) = (char)('0' + number % 10);
}

void kr_text_repeat(kr_text *text, char character, size_t count)
{
    memset(extend(text, count), character, count);
}

size_t kr_utf8_length(const char *string)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)string;
    if (bytes[0] < 0x80) {
        return 1;
    }
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4) {
        return 0;
    }
    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= smallest[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

static bool is_control(const unsigned char *bytes)
{
    bool c0 = (bytes[0] < ' ' && bytes[0] != '\n' && bytes[0] != '\t') || bytes[0] == 0x7F;
    bool c1 = bytes[0] == 0xC2 && bytes[1] < 0xA0;
    return c0 || c1;
}

bool kr_turns_writing(const char *string)
{
    const unsigned char *bytes = (const unsigned char *)string;
    return bytes[0] == 0xE2 && ((bytes[1] == 0x80 && bytes[2] >= 0xAA && bytes[2] <= 0xAE) ||
                                (bytes[1] == 0x81 && bytes[2] >= 0xA6 && bytes[2] <= 0xA9));
}

void kr_text_append_printable(kr_text *text, const char *string)
{
    while (*string) {
        size_t length = kr_utf8_length(string);
        if (length == 0 || is_control((const unsigned char *)string)) {
            kr_text_format(text, "\\x%02X", (unsigned char)*string++);
        } else if (kr_turns_writing(string)) {
            kr_text_format(text, "\\u20%02X", (string[1] & 0x3) << 6 | (string[2] & 0x3F));
            string += length;
        } else {
            kr_text_append_bytes(text, string, length);
            string += length;
        }
    }
}

const char *kr_text_string(const kr_text *text)
{
    return text->data ? text->data : "";
}

char *kr_text_finish(kr_text *text, kr_arena *arena)
{
    char *string = kr_arena_copy(arena, kr_text_string(text), text->length);
    kr_text_free(text);
    return string;
}

void kr_text_free(kr_text *text)
{
    if (text) {
        free(text->data);
        *text = (kr_text){0};
    }
}

void kr_format(char *field, size_t field_bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(field, field_bytes, format, arguments);
    va_end(arguments);
}

bool kr_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool kr_has_extension(const char *path, const char *extension)
{
    size_t path_length = strlen(path);
    size_t length = strlen(extension);
    return path_length >= length && strcasecmp(path + path_length - length, extension) == 0;
}
