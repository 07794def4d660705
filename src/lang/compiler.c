#include "lang/compiler.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_NOTES = 32,
    NODE_ROOM_BYTES = 128 * 1024
};

void kr_give_up(kr_compiler *compiler, kr_status status)
{
    compiler->status = status;
    longjmp(compiler->failed, 1);
}

static _Noreturn void fail(kr_compiler *compiler, kr_status status, kr_place place,
                           const char *cause)
{
    kr_text printable = {0};
    kr_text_append_printable(&printable, cause);
    kr_error_set(compiler->error, "%s:%u:%u: %s", place.path, place.line, place.column,
                 kr_text_string(&printable));
    kr_text_free(&printable);
    kr_give_up(compiler, status);
}

void kr_reject(kr_compiler *compiler, kr_place place, const char *format, ...)
{
    char cause[KR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const char *missing = compiler->missing_includes;
    fail(compiler, KR_BAD_INPUT, place,
         missing ? kr_arena_format(&compiler->arena, "%s; %s", cause, missing) : cause);
}

void kr_refuse(kr_compiler *compiler, kr_place place, const char *format, ...)
{
    char construct[KR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(construct, sizeof construct, format, arguments);
    va_end(arguments);
    fail(compiler, KR_UNSUPPORTED, place,
         kr_arena_format(&compiler->arena, "cannot translate %s to %s", construct,
                         kr_language_title(compiler->target->language)));
}

void kr_refuse_feature(kr_compiler *compiler, kr_place place, const char *feature)
{
    fail(compiler, KR_UNSUPPORTED, place,
         kr_arena_format(&compiler->arena, "the device has no %s", feature));
}

void kr_note(kr_compiler *compiler, const char *format, ...)
{
    char note[KR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < compiler->note_count; i++) {
        if (kr_same(compiler->notes[i], note)) {
            return;
        }
    }
    if (compiler->note_count < MAX_NOTES) {
        KR_APPEND(compiler, const char *, compiler->notes, compiler->note_count,
                  kr_arena_copy(&compiler->arena, note, strlen(note)));
    }
}

void kr_require(kr_compiler *compiler, const char *line)
{
    for (size_t i = 0; i < compiler->requirement_count; i++) {
        if (kr_same(compiler->requirements[i], line)) {
            return;
        }
    }
    KR_APPEND(compiler, const char *, compiler->requirements, compiler->requirement_count, line);
}

void *kr_allocate_node(kr_compiler *compiler, size_t size_bytes)
{
    if (size_bytes > compiler->node_room_bytes) {
        compiler->node_room_bytes = kr_max(size_bytes, NODE_ROOM_BYTES);
        compiler->node_room = kr_arena_allocate(&compiler->arena, compiler->node_room_bytes, 1);
    }
    void *node = compiler->node_room;
    compiler->node_room += size_bytes;
    compiler->node_room_bytes -= size_bytes;
    return node;
}

const char *kr_language_title(kr_language language)
{
    static const char *const titles[] = {
        [KR_LANGUAGE_OPENCL] = "OpenCL C",
        [KR_LANGUAGE_CUDA] = "CUDA",
        [KR_LANGUAGE_GLSL] = "GLSL",
        [KR_LANGUAGE_VULKAN] = "Vulkan GLSL",
    };
    return titles[language];
}

bool kr_search_words(const char *word, const char *list)
{
    for (const char *at = list; word[0] && (at = strchr(at, word[0])); at++) {
        if (at > list && at[-1] != ' ') {
            continue;
        }
        size_t length = 1;
        while (word[length] && word[length] == at[length]) {
            length++;
        }
        if (!word[length] && (at[length] == ' ' || at[length] == '\0')) {
            return true;
        }
    }
    return false;
}
