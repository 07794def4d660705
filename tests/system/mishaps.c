/* A library for LD_PRELOAD that makes things go wrong at a known moment, as these variables say.
 *
 * MISHAP_ASK     list, build or turn. The first worker that is asked so makes the file MISHAP_MARK,
 *                sends MISHAP_SIGNAL, and waits for the file MISHAP_GO.
 * MISHAP_VICTIM  parent; or else the signal is the worker's own.
 * MISHAP_AFTER   a file that must exist by then.
 * MISHAP_API     the number of the worker's API.
 * MISHAP_DISK    a folder in which a file takes MISHAP_ROOM bytes. Then the disk is full, or with
 *                MISHAP_SIGNAL the writer gets that.
 * MISHAP_MEMORY  a number of bytes. Once outputs are asked for, the first calloc of so many fails.
 * MISHAP_NO_LINKS  the disk cannot name a file after it was made.
 * MISHAP_NOEXEC  a folder that is mounted noexec, with all below it.
 * MISHAP_SHELL   a program that is spawned in the place of /bin/sh.
 * MISHAP_LOCALE  a file. Each process adopts the user's locale, as some drivers have it do, and
 * adds its decimal mark there. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "race/worker/protocol.h"

static const char *text_of(const char *variable)
{
    const char *text = getenv(variable);
    return text ? text : "";
}

static int number_of(const char *variable)
{
    return (int)strtol(text_of(variable), NULL, 10);
}

__attribute__((constructor)) static void adopt_locale(void)
{
    int log = open(text_of("MISHAP_LOCALE"), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (log >= 0) {
        setlocale(LC_ALL, "");
        dprintf(log, "%s", localeconv()->decimal_point);
        close(log);
    }
}

static bool is_the_moment(const kr_request *request)
{
    const char *name = request->ask == KR_ASK_LIST                                 ? "list"
                       : request->ask == KR_ASK_BUILD                              ? "build"
                       : request->ask == KR_ASK_TURN || request->ask == KR_ASK_LEG ? "turn"
                                                                                   : "other";
    return strcmp(name, text_of("MISHAP_ASK")) == 0 &&
           (!getenv("MISHAP_API") || request->adapter.api == (size_t)number_of("MISHAP_API")) &&
           (!getenv("MISHAP_AFTER") || access(text_of("MISHAP_AFTER"), F_OK) == 0) &&
           mknod(text_of("MISHAP_MARK"), S_IFREG, 0) == 0;
}

ssize_t recv(int descriptor, void *bytes, size_t size_bytes, int flags)
{
    bool is_request = descriptor == KR_WORKER_SOCKET && size_bytes == sizeof(kr_request);
    ssize_t count =
        recvfrom(descriptor, bytes, size_bytes, is_request ? MSG_WAITALL : flags, NULL, NULL);
    if (is_request && count == sizeof(kr_request) && is_the_moment(bytes)) {
        kill(strcmp(text_of("MISHAP_VICTIM"), "parent") == 0 ? getppid() : getpid(),
             number_of("MISHAP_SIGNAL"));
        while (access(text_of("MISHAP_GO"), F_OK) != 0) {
            usleep(10000);
        }
    }
    return count;
}

static _Atomic bool has_fetched;

ssize_t send(int descriptor, const void *bytes, size_t size_bytes, int flags)
{
    const kr_request *request = size_bytes == sizeof *request ? bytes : NULL;
    if (request && (request->ask == KR_ASK_FETCH || request->ask == KR_ASK_LEG)) {
        has_fetched = true;
    }
    return sendto(descriptor, bytes, size_bytes, flags, NULL, 0);
}

void *library_calloc(size_t count, size_t item_bytes) __asm__("__libc_calloc");

void *calloc(size_t count, size_t item_bytes)
{
    size_t scarce_bytes = has_fetched ? (size_t)number_of("MISHAP_MEMORY") : 0;
    if (scarce_bytes > 0 && kr_size_multiply(count, item_bytes) >= scarce_bytes &&
        mknod(text_of("MISHAP_MARK"), S_IFREG, 0) == 0) {
        errno = ENOMEM;
        return NULL;
    }
    return library_calloc(count, item_bytes);
}

static bool is_on_the_disk(int descriptor)
{
    const char *disk = text_of("MISHAP_DISK");
    char link[64];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return disk[0] && readlink(link, path, sizeof path - 1) > 0 &&
           strncmp(path, disk, strlen(disk)) == 0;
}

ssize_t write(int descriptor, const void *bytes, size_t size_bytes)
{
    if (is_on_the_disk(descriptor)) {
        off_t room_bytes = number_of("MISHAP_ROOM") - lseek(descriptor, 0, SEEK_CUR);
        if (room_bytes <= 0) {
            raise(number_of("MISHAP_SIGNAL"));
            errno = ENOSPC;
            return -1;
        }
        size_bytes = kr_min(size_bytes, (size_t)room_bytes);
    }
    return syscall(SYS_write, descriptor, bytes, size_bytes);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    if (getenv("MISHAP_NO_LINKS")) {
        errno = EPERM;
        return -1;
    }
    return (int)syscall(SYS_linkat, from_folder, from, to_folder, to, flags);
}

int statvfs(const char *path, struct statvfs *disk)
{
    __typeof__(statvfs) *real = dlsym(RTLD_NEXT, "statvfs");
    const char *folder = getenv("MISHAP_NOEXEC");
    int result = real(path, disk);
    if (result == 0 && folder && strncmp(path, folder, strlen(folder)) == 0) {
        disk->f_flag |= ST_NOEXEC;
    }
    return result;
}

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const arguments[],
                char *const variables[])
{
    __typeof__(posix_spawn) *real = dlsym(RTLD_NEXT, "posix_spawn");
    const char *shell = getenv("MISHAP_SHELL");
    return real(pid, shell && strcmp(path, "/bin/sh") == 0 ? shell : path, actions, attributes,
                arguments, variables);
}
