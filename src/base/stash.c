/* Each entry is a heading, a key and a value, and is appended in one write. */
#include "base/stash.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/digest.h"

typedef struct {
    uint64_t key_bytes;
    uint64_t key_hash;
    uint64_t value_bytes;
    uint64_t value_hash;
} heading;

int kr_stash_create(void)
{
    int file = memfd_create("kernelrace-stash", MFD_CLOEXEC);
    if (file < 0) {
        return KR_NO_STASH;
    }
    int stash =
        fcntl(file, F_SETFL, O_APPEND) == 0 ? fcntl(file, F_DUPFD_CLOEXEC, KR_NO_STASH + 1) : -1;
    close(file);
    return stash < 0 ? KR_NO_STASH : stash;
}

void kr_stash_add(int stash, const kr_text *key, const void *value, size_t size_bytes)
{
    struct stat facts;
    if (stash == KR_NO_STASH || fstat(stash, &facts) != 0 ||
        (uint64_t)facts.st_size + key->length + size_bytes > KR_STASH_BYTES) {
        return;
    }
    heading head = {key->length, kr_digest_bytes(kr_text_string(key), key->length), size_bytes,
                    kr_digest_bytes(value, size_bytes)};
    const struct iovec parts[] = {
        {&head, sizeof head}, {key->data, key->length}, {(void *)value, size_bytes}};
    ssize_t ignored = writev(stash, parts, KR_COUNT(parts));
    (void)ignored;
}

static bool read_at(int stash, uint64_t offset_bytes, void *bytes, size_t size_bytes)
{
    return pread(stash, bytes, size_bytes, (off_t)offset_bytes) == (ssize_t)size_bytes;
}

static const char *read_value(int stash, uint64_t offset_bytes, const heading *head,
                              const kr_text *key, kr_arena *arena)
{
    char *stored_key = kr_arena_allocate(arena, key->length + 1, 1);
    char *value = kr_arena_allocate(arena, head->value_bytes + 1, 1);
    bool is_whole = read_at(stash, offset_bytes, stored_key, key->length) &&
                    memcmp(stored_key, kr_text_string(key), key->length) == 0 &&
                    read_at(stash, offset_bytes + key->length, value, head->value_bytes) &&
                    kr_digest_bytes(value, head->value_bytes) == head->value_hash;
    return is_whole ? value : NULL;
}

const char *kr_stash_find(int stash, const kr_text *key, kr_arena *arena, size_t *size_bytes)
{
    *size_bytes = 0;
    uint64_t key_hash = kr_digest_bytes(kr_text_string(key), key->length);
    uint64_t offset_bytes = 0;
    heading head;
    while (stash != KR_NO_STASH && read_at(stash, offset_bytes, &head, sizeof head) &&
           head.key_bytes <= KR_STASH_BYTES && head.value_bytes <= KR_STASH_BYTES) {
        offset_bytes += sizeof head;
        if (head.key_bytes == key->length && head.key_hash == key_hash) {
            const char *value = read_value(stash, offset_bytes, &head, key, arena);
            *size_bytes = value ? head.value_bytes : 0;
            return value;
        }
        offset_bytes += head.key_bytes + head.value_bytes;
    }
    return NULL;
}
