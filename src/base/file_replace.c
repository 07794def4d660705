/* Writing a file so that no failure and no kill harms the old one, and foreseeing that it cannot be
 * written. Here a function that gives false or -1 leaves the cause in errno. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"

enum {
    MOST_LINKS = 40,
    KEPT_NAME_BYTES = 200, /* of a file's name, in that of its unfinished successor */
    USUAL_MODE = 0666,
};

/* Where a path leads through any links. No file need be there yet. */
typedef struct {
    char path[2 * PATH_MAX];
    char folder[2 * PATH_MAX]; /* it ends in a slash */
    const char *name;
} place;

static void find_place(const char *path, place *found)
{
    kr_format(found->path, sizeof found->path, "%s%s", strchr(path, '/') ? "" : "./", path);
    for (int links = 0;; links++) {
        found->name = strrchr(found->path, '/') + 1;
        kr_format(found->folder, sizeof found->folder, "%.*s", (int)(found->name - found->path),
                  found->path);
        char link[PATH_MAX] = "";
        if (links == MOST_LINKS || readlink(found->path, link, sizeof link - 1) < 0) {
            return;
        }
        kr_format(found->path, sizeof found->path, "%s%s", link[0] == '/' ? "" : found->folder,
                  link);
    }
}

static bool write_all(int descriptor, const char *bytes, size_t size_bytes)
{
    for (size_t done = 0; done < size_bytes;) {
        ssize_t count = write(descriptor, bytes + done, size_bytes - done);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static void close_quietly(int descriptor)
{
    int cause = errno;
    if (descriptor >= 0) {
        close(descriptor);
    }
    errno = cause;
}

/* ---- Streams ---- */

/* Our own output, opened again, would have a position of its own and be written over. */
static int open_stream(const char *path)
{
    for (int own = STDOUT_FILENO; own <= STDERR_FILENO; own++) {
        int flags = fcntl(own, F_GETFL);
        if (kr_file_is_open_as(path, own) && (flags & O_ACCMODE) != O_RDONLY &&
            !(flags & O_NONBLOCK)) {
            return fcntl(own, F_DUPFD_CLOEXEC, 0);
        }
    }
    return open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
}

static bool write_stream(const char *path, const void *bytes, size_t size_bytes)
{
    int descriptor = open_stream(path);
    bool is_written = descriptor >= 0 && write_all(descriptor, bytes, size_bytes);
    close_quietly(descriptor);
    return is_written;
}

/* A pipe is left shut, since its reader would take our closing it for the end. */
static bool try_stream(const char *path, const struct stat *facts)
{
    bool is_ours =
        kr_file_is_open_as(path, STDOUT_FILENO) || kr_file_is_open_as(path, STDERR_FILENO);
    if (S_ISFIFO(facts->st_mode) && !is_ours) {
        return access(path, W_OK) == 0;
    }
    int descriptor = open_stream(path);
    bool works = descriptor >= 0 && write(descriptor, "", 0) == 0;
    close_quietly(descriptor);
    return works;
}

/* ---- Plain files ---- */

/* A file that is to take another's place. Where the disk allows, it has no name until it is whole,
 * so that a kill leaves nothing. */
typedef struct {
    int descriptor;
    char path[sizeof(place)]; /* "" while it has none */
} draft;

/* Names the draft's file, or makes one if it has none. A process's number is not enough of a name:
 * containers and hosts that share a folder repeat them. */
static bool name_draft(const place *target, draft *file)
{
    char open_as[64];
    kr_format(open_as, sizeof open_as, "/proc/self/fd/%d", file->descriptor);
    bool is_named = false;
    errno = EEXIST;
    for (unsigned attempt = 0; !is_named && errno == EEXIST; attempt++) {
        kr_format(file->path, sizeof file->path, "%s%.*s.%ld-%u" KR_FILE_UNFINISHED, target->folder,
                  KEPT_NAME_BYTES, target->name, (long)getpid(), attempt);
        if (file->descriptor >= 0) {
            is_named = linkat(AT_FDCWD, open_as, AT_FDCWD, file->path, AT_SYMLINK_FOLLOW) == 0;
        } else {
            file->descriptor =
                open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, USUAL_MODE);
            is_named = file->descriptor >= 0;
        }
    }
    if (!is_named) {
        file->path[0] = '\0';
    }
    return is_named;
}

static void close_draft(draft *file)
{
    int cause = errno;
    close_quietly(file->descriptor);
    if (file->path[0]) {
        unlink(file->path);
    }
    *file = (draft){.descriptor = -1};
    errno = cause;
}

static bool fill_draft(const place *target, const draft *file, const void *bytes, size_t size_bytes)
{
    struct stat old;
    if (stat(target->path, &old) == 0) {
        fchmod(file->descriptor, old.st_mode & ACCESSPERMS);
    }
    return write_all(file->descriptor, bytes, size_bytes) && fsync(file->descriptor) == 0;
}

/* Leaves the draft whole, on the disk and named. It is to be closed even after a failure. */
static bool write_draft(const place *target, const void *bytes, size_t size_bytes, draft *file)
{
    *file = (draft){open(target->folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, USUAL_MODE), ""};
    if (file->descriptor >= 0) {
        if (!fill_draft(target, file, bytes, size_bytes)) {
            return false;
        }
        if (name_draft(target, file)) {
            return true;
        }
        close_draft(file);
    }
    return name_draft(target, file) && fill_draft(target, file, bytes, size_bytes);
}

static bool replace_plain(const char *path, const void *bytes, size_t size_bytes)
{
    place target;
    draft file;
    find_place(path, &target);
    bool is_replaced =
        write_draft(&target, bytes, size_bytes, &file) && rename(file.path, target.path) == 0;
    if (is_replaced) {
        file.path[0] = '\0';
    }
    close_draft(&file);
    return is_replaced;
}

kr_status kr_file_replace(const char *path, const void *bytes, size_t size_bytes, kr_error *error)
{
    bool is_written = kr_file_is_stream(path) ? write_stream(path, bytes, size_bytes)
                                              : replace_plain(path, bytes, size_bytes);
    return is_written ? KR_OK
                      : KR_FAIL(error, KR_FAILED, "%s: cannot write: %s", path, strerror(errno));
}

/* What keeps a file that may be written from being replaced, or NULL. */
static const char *why_fixed(const place *target, const struct stat *facts)
{
    struct stat folder;
    uid_t user = geteuid();
    if (access(target->folder, W_OK) != 0) {
        return "it is replaced whole, and its folder may not be written";
    }
    if (stat(target->folder, &folder) == 0 && (folder.st_mode & S_ISVTX) && user != 0 &&
        user != facts->st_uid && user != folder.st_uid) {
        return "it is another user's, in a folder where only its owner may replace it";
    }
#ifdef STATX_ATTR_MOUNT_ROOT
    struct statx more;
    if (statx(AT_FDCWD, target->path, 0, 0, &more) == 0 &&
        (more.stx_attributes & STATX_ATTR_MOUNT_ROOT)) {
        return "it is mounted by itself, and so cannot be replaced; mount its folder";
    }
#endif
    return NULL;
}

static const char *why_unwritable(const char *path)
{
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (!exists && (errno != ENOENT || !path[0])) {
        return strerror(errno);
    }
    if (exists && S_ISDIR(facts.st_mode)) {
        return strerror(EISDIR);
    }
    if (exists && kr_file_is_stream(path)) {
        return try_stream(path, &facts) ? NULL : strerror(errno);
    }
    if (exists && access(path, W_OK) != 0) {
        return strerror(errno);
    }
    place target;
    find_place(path, &target);
    const char *why = exists ? why_fixed(&target, &facts) : NULL;
    if (!why) {
        draft file;
        why = write_draft(&target, "\n", 1, &file) ? NULL : strerror(errno);
        close_draft(&file);
    }
    return why;
}

kr_status kr_file_check_writable(const char *path, kr_error *error)
{
    const char *why = why_unwritable(path);
    return why ? KR_FAIL(error, KR_BAD_INPUT, "%s: cannot write: %s", path, why) : KR_OK;
}

/* The claim is a lock on one byte of the folder, which needs no file and ends with the process. */
bool kr_file_claim(const char *path)
{
    place target;
    find_place(path, &target);
    uint64_t digest = 0;
    for (const char *at = target.name; *at; at++) {
        digest = kr_mix(digest, (unsigned char)*at);
    }
    const struct flock own = {.l_type = F_RDLCK, .l_start = (off_t)(digest >> 2), .l_len = 1};
    struct flock other = own;
    other.l_type = F_WRLCK;
    int folder = open(target.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return folder < 0 || fcntl(folder, F_OFD_SETLK, &own) != 0 ||
           fcntl(folder, F_OFD_GETLK, &other) != 0 || other.l_type == F_UNLCK;
}
