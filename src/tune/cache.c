#include "tune/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/number.h"
#include "base/scratch.h"
#include "tune/cache_entry.h"

enum {
    MOST_ENTRY_BYTES = 64 * KR_MIB,
    STALE_SECONDS = 3600, /* after which nobody can still be writing a file */
};

/* NULL, with the cause, where the environment names none. */
static const char *find_folder(kr_arena *arena, kr_error *error)
{
    char home[PATH_MAX];
    return kr_cache_home(home, error) == KR_OK
               ? kr_arena_format(arena, "%s/kernelrace/tuning", home)
               : NULL;
}

static char *path_of(const char *folder, const char *key, kr_arena *arena)
{
    return kr_arena_format(arena, "%s/%s.json", folder, kr_cache_entry_name(key, arena));
}

/* As kr_cache_entry_read, and KR_UNAVAILABLE where there is nothing to be seen. */
static kr_status read_file(const char *path, kr_arena *arena, kr_cache_entry *entry,
                           kr_error *error)
{
    struct stat facts;
    if (stat(path, &facts) != 0) {
        return KR_UNAVAILABLE;
    }
    if (!S_ISREG(facts.st_mode)) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s: it is not a plain file", path);
    }
    kr_file file;
    if (kr_file_read(path, MOST_ENTRY_BYTES, &file, error) != KR_OK) {
        /* Another run may have forgotten it just now. */
        return access(path, F_OK) == 0 ? KR_BAD_INPUT : KR_UNAVAILABLE;
    }
    kr_status status = kr_cache_entry_read(&file, arena, entry, error);
    free(file.data);
    if (status != KR_OK) {
        kr_error_add_context(error, "%s", path);
    }
    return status;
}

kr_cache_answer kr_cache_load(const char *key, kr_arena *arena, kr_tuning *tuning, kr_error *error)
{
    const char *folder = find_folder(arena, error);
    kr_cache_entry entry;
    kr_status status =
        folder ? read_file(path_of(folder, key, arena), arena, &entry, error) : KR_UNAVAILABLE;
    if (status != KR_OK) {
        return status == KR_UNAVAILABLE ? KR_CACHE_ABSENT : KR_CACHE_DAMAGED;
    }
    if (strcmp(entry.key, key) != 0) {
        return KR_CACHE_ABSENT;
    }
    *tuning = entry.tuning;
    tuning->is_cached = true;
    return KR_CACHE_FOUND;
}

/* Removes what killed runs left half written. */
static void clear_stale_files(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing) {
        return;
    }
    for (const struct dirent *item; (item = readdir(listing));) {
        struct stat facts;
        if (kr_has_extension(item->d_name, KR_FILE_UNFINISHED) &&
            fstatat(dirfd(listing), item->d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
            difftime(time(NULL), facts.st_mtime) > STALE_SECONDS) {
            unlinkat(dirfd(listing), item->d_name, 0);
        }
    }
    closedir(listing);
}

/* Removes a pipe, a link or an empty folder, which kr_file_replace would write through or fail on.
 */
static kr_status clear_place(const char *path, kr_error *error)
{
    struct stat facts;
    if (lstat(path, &facts) == 0 && !S_ISREG(facts.st_mode) && remove(path) != 0 &&
        errno != ENOENT) {
        return KR_FAIL(error, KR_FAILED, "%s: it is not a plain file, and cannot be removed: %s",
                       path, strerror(errno));
    }
    return KR_OK;
}

static kr_status store(const kr_cache_entry *entry, kr_text *text, kr_arena *arena, kr_error *error)
{
    const char *folder = find_folder(arena, error);
    if (!folder) {
        return KR_FAILED;
    }
    const char *path = path_of(folder, entry->key, arena);
    if (read_file(path, arena, &(kr_cache_entry){0}, error) == KR_UNSUPPORTED) {
        return KR_UNSUPPORTED;
    }
    KR_TRY(kr_cache_entry_write(entry, text, error));
    if (text->length > MOST_ENTRY_BYTES) {
        return KR_FAIL(error, KR_FAILED, "%s: the search is larger than the limit of %s", path,
                       kr_label_bytes(MOST_ENTRY_BYTES).text);
    }
    KR_TRY(kr_folder_make(folder, S_IRWXU, error));
    clear_stale_files(folder);
    KR_TRY(clear_place(path, error));
    return kr_file_replace(path, text->data, text->length, error);
}

kr_status kr_cache_store(const char *key, const kr_tuning *tuning, kr_error *error)
{
    kr_arena arena = {0};
    kr_text text = {0};
    kr_status status = store(&(kr_cache_entry){key, *tuning}, &text, &arena, error);
    kr_text_free(&text);
    kr_arena_free(&arena);
    return status;
}

void kr_cache_forget(const char *key)
{
    kr_arena arena = {0};
    kr_error ignored;
    const char *folder = find_folder(&arena, &ignored);
    if (folder) {
        const char *path = path_of(folder, key, &arena);
        if (read_file(path, &arena, &(kr_cache_entry){0}, &ignored) != KR_UNSUPPORTED) {
            remove(path);
        }
    }
    kr_arena_free(&arena);
}
