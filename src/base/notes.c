#include "base/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

void kr_notes_add(kr_notes *notes, const char *format, ...)
{
    char note[KR_NOTE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < notes->count; i++) {
        if (strcmp(notes->items[i], note) == 0) {
            return;
        }
    }
    if (notes->count < KR_MAX_NOTES) {
        kr_format(notes->items[notes->count++], KR_NOTE_BYTES, "%s", note);
    } else {
        kr_format(notes->items[KR_MAX_NOTES - 1], KR_NOTE_BYTES, "further notes were left out");
    }
}

void kr_notes_merge(kr_notes *notes, const kr_notes *more)
{
    for (size_t i = 0; i < more->count; i++) {
        kr_notes_add(notes, "%s", more->items[i]);
    }
}
