#include "backend/opencl/log.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static void write_place(const char *text, long wanted_line, kr_text *log)
{
    const char *path = "prelude\"";
    long shift = 0;
    for (long line = 1; text && line < wanted_line; line++) {
        if (kr_starts_with(text, "#line ")) {
            char *rest;
            shift = strtol(text + strlen("#line "), &rest, 10) - (line + 1);
            path = kr_starts_with(rest, " \"") ? rest + 2 : path;
        }
        text = strchr(text, '\n');
        text += text != NULL;
    }
    kr_text_format(log, "%.*s:%ld", (int)strcspn(path, "\"\n"), path, wanted_line + shift);
}

const char *kr_opencl_mend_log(const char *log, const char *text, kr_arena *arena)
{
    static const char marker[] = "<kernel>:";
    kr_text mended = {0};
    for (const char *place = strstr(log, marker); place; place = strstr(log, marker)) {
        char *rest;
        kr_text_append_bytes(&mended, log, (size_t)(place - log));
        write_place(text, strtol(place + strlen(marker), &rest, 10), &mended);
        log = rest;
    }
    kr_text_append(&mended, log);
    return kr_text_finish(&mended, arena);
}
