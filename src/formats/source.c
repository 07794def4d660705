#include "formats/source.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/text.h"
#include "formats/contents.h"
#include "formats/encoding.h"

enum {
    SIGNATURE_BYTES = 512, /* enough to tell an encoding or a binary format */
    WIDE_BYTES = 64 * 1024,
    SLACK_BYTES = 2 * WIDE_BYTES /* so that wide text always has room to be converted */
};

typedef struct kr_source_state {
    gzFile file;
    bool ended;
    const char *encoding; /* NULL unless the text is wide */
    iconv_t converter;
    size_t wide_bytes; /* read, and not yet converted */
    char wide[WIDE_BYTES];
    char block[KR_SOURCE_BLOCK_BYTES + SLACK_BYTES + 1];
} source_state;

static kr_status read_bytes(source_state *state, char *bytes, size_t room, size_t *count,
                            kr_error *error)
{
    int got = gzread(state->file, bytes, (unsigned)room);
    int fault;
    gzerror(state->file, &fault);
    if (fault != Z_OK) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s",
                       fault == Z_ERRNO       ? strerror(errno)
                       : fault == Z_BUF_ERROR ? "the gzip data ends early: the file is truncated"
                                              : "the gzip data is damaged");
    }
    *count = (size_t)got;
    state->ended = *count < room;
    return KR_OK;
}

static kr_status read_wide(kr_source *source, kr_error *error)
{
    source_state *state = source->state;
    size_t count;
    KR_TRY(read_bytes(state, state->wide + state->wide_bytes, WIDE_BYTES - state->wide_bytes,
                      &count, error));
    state->wide_bytes += count;
    char *input = state->wide;
    size_t room = SLACK_BYTES;
    size_t result = iconv(state->converter, &input, &state->wide_bytes, &source->end, &room);
    if (result == (size_t)-1 && (errno != EINVAL || state->ended)) {
        return KR_FAIL(error, KR_BAD_INPUT, "damaged or truncated %s text", state->encoding);
    }
    memmove(state->wide, input, state->wide_bytes);
    return KR_OK;
}

/* Moves what is left to the start of the block, and fills the rest. */
static kr_status refill(kr_source *source, kr_error *error)
{
    source_state *state = source->state;
    size_t kept = (size_t)(source->end - source->next);
    source->next = memmove(state->block, source->next, kept);
    source->end = source->next + kept;
    const char *full = state->block + KR_SOURCE_BLOCK_BYTES;
    while (source->end < full && (!state->ended || state->wide_bytes > 0)) {
        size_t count = 0;
        KR_TRY(state->encoding
                   ? read_wide(source, error)
                   : read_bytes(state, source->end, (size_t)(full - source->end), &count, error));
        source->end += count;
    }
    *source->end = '\0';
    return KR_OK;
}

static kr_status read_first_block(kr_source *source, kr_error *error)
{
    source_state *state = source->state;
    kr_file start = {.data = state->block};
    KR_TRY(read_bytes(state, start.data, SIGNATURE_BYTES, &start.size_bytes, error));
    KR_TRY(kr_check_not_foreign(&start, error));
    const char *encoding = kr_find_wide_encoding(&start);
    if (encoding) {
        state->converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)state->converter == -1) {
            return KR_FAIL(error, KR_BAD_INPUT, "this system cannot read %s; save it as UTF-8",
                           encoding);
        }
        state->encoding = encoding;
        state->wide_bytes = start.size_bytes;
        memcpy(state->wide, start.data, start.size_bytes);
    } else {
        source->end += start.size_bytes;
    }
    KR_TRY(refill(source, error));
    while (kr_starts_with(source->next, KR_UTF8_MARK)) {
        source->next += strlen(KR_UTF8_MARK);
    }
    return source->next < source->end ? KR_OK : KR_FAIL(error, KR_BAD_INPUT, "the file is empty");
}

kr_status kr_source_open(const char *path, kr_source *source, kr_error *error)
{
    source_state *state = kr_allocate(1, sizeof *state);
    *source = (kr_source){.path = path, .next = state->block, .end = state->block, .state = state};
    struct stat facts;
    state->file = gzopen(path, "rbe");
    if (!state->file || stat(path, &facts) != 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s: %s", path, strerror(errno));
    }
    if (S_ISDIR(facts.st_mode)) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s: %s", path, strerror(EISDIR));
    }
    if (read_first_block(source, error) != KR_OK) {
        kr_error_add_context(error, "%s:1", path);
        return KR_BAD_INPUT;
    }
    source->size_bytes =
        S_ISREG(facts.st_mode) && gzdirect(state->file) ? (uint64_t)facts.st_size : 0;
    return KR_OK;
}

void kr_source_close(kr_source *source)
{
    source_state *state = source->state;
    if (state && state->encoding) {
        iconv_close(state->converter);
    }
    if (state && state->file) {
        gzclose(state->file);
    }
    free(state);
    *source = (kr_source){0};
}

kr_status kr_source_next_line(kr_source *source, const char **line, kr_error *error)
{
    source->line++;
    char *stop = source->next + strcspn(source->next, "\r\n");
    /* A CR at the end of the block may be half of a CRLF. */
    if (stop + (*stop == '\r') == source->end && !source->state->ended) {
        KR_TRY(refill(source, error));
        stop = source->next + strcspn(source->next, "\r\n");
        if (stop + (*stop == '\r') == source->end && !source->state->ended) {
            return KR_FAIL(error, KR_BAD_INPUT, "the line is longer than the limit of %s",
                           kr_label_bytes(KR_SOURCE_BLOCK_BYTES).text);
        }
    }
    if (source->next == source->end) {
        source->line--;
        *line = NULL;
        return KR_OK;
    }
    if (*stop == '\0' && stop < source->end) {
        return KR_FAIL(error, KR_BAD_INPUT, "binary data (byte 0x00), not text");
    }
    *line = source->next;
    source->line_is_open = stop == source->end;
    source->next = stop + !source->line_is_open + (stop[0] == '\r' && stop[1] == '\n');
    stop -= source->line_is_open && stop[-1] == KR_DOS_END_OF_FILE;
    *stop = '\0';
    return KR_OK;
}

static kr_status collect(kr_source *source, uint64_t limit_bytes, kr_file *file, kr_error *error)
{
    uint64_t capacity = 0;
    while (source->next < source->end) {
        size_t count = (size_t)(source->end - source->next);
        uint64_t needed = file->size_bytes + count;
        if (kr_max(needed, source->size_bytes) > limit_bytes) {
            return KR_FAIL(error, KR_BAD_INPUT, "the file is larger than the limit of %s",
                           kr_label_bytes(limit_bytes).text);
        }
        if (needed > capacity) {
            uint64_t larger = kr_max(needed + capacity / 2, source->size_bytes);
            KR_TRY(kr_resize_contents(capacity, larger + 1, (void **)&file->data, error));
            capacity = larger;
        }
        memcpy(file->data + file->size_bytes, source->next, count + 1);
        file->size_bytes = needed;
        source->next = source->end;
        KR_TRY(refill(source, error));
    }
    return KR_OK;
}

kr_status kr_source_read_rest(kr_source *source, uint64_t limit_bytes, kr_file *file,
                              kr_error *error)
{
    *file = (kr_file){.data = kr_allocate(1, 1)};
    kr_status status = collect(source, limit_bytes, file, error);
    if (status != KR_OK) {
        kr_error_add_context(error, "%s", source->path);
    }
    return status;
}
