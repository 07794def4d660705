#include "base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <paths.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"

enum {
    MOST_OPEN_FOLDERS = 16
};

/* The XDG specification has relative paths ignored. */
kr_status kr_cache_home(char folder[PATH_MAX], kr_error *error)
{
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (caches && caches[0] == '/') {
        kr_format(folder, PATH_MAX, "%s", caches);
    } else if (home && home[0] == '/') {
        kr_format(folder, PATH_MAX, "%s/.cache", home);
    } else {
        return KR_FAIL(error, KR_FAILED,
                       "there is no folder for caches: set XDG_CACHE_HOME or HOME to a full path");
    }
    return KR_OK;
}

/* The environment's own entry, or NULL. */
static char *path_entry(void)
{
    char **entry = environ;
    while (*entry && !kr_starts_with(*entry, "PATH=")) {
        entry++;
    }
    return *entry;
}

/* A shell that waits for its input to close. It then lets our workers die, which may still be
 * writing. In a process group of its own, a signal to ours misses it. It gets no variable but PATH:
 * where the shell is bash, TMOUT would end the wait, and BASH_ENV would run a script. */
static pid_t spawn_sweeper(char *folder, int input)
{
    static char shell[] = "sh";
    static char name[] = "kernelrace-sweeper";
    static char option[] = "-c";
    static char script[] = "read -r _; sleep 0.1; rm -rf -- \"$1\"";
    char *const arguments[] = {shell, option, script, name, folder, NULL};
    char *const variables[] = {path_entry(), NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, _PATH_DEVNULL, O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t sweeper;
    int cause = posix_spawn(&sweeper, _PATH_BSHELL, &actions, &attributes, arguments, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause == 0 ? sweeper : 0;
}

bool kr_scratch_create(const char *parent, const char *stem, kr_scratch *scratch)
{
    *scratch = (kr_scratch){.lifeline = -1};
    kr_format(scratch->folder, sizeof scratch->folder, "%s/%s-XXXXXX", parent, stem);
    if (!mkdtemp(scratch->folder)) {
        scratch->folder[0] = '\0';
        return false;
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) == 0) {
        scratch->sweeper = spawn_sweeper(scratch->folder, ends[0]);
        scratch->lifeline = ends[1];
        close(ends[0]);
    }
    return true;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void kr_scratch_remove(kr_scratch *scratch)
{
    if (!scratch->folder[0]) {
        return;
    }
    nftw(scratch->folder, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    if (scratch->sweeper && kill(scratch->sweeper, SIGKILL) == 0) {
        while (waitpid(scratch->sweeper, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    if (scratch->lifeline >= 0) {
        close(scratch->lifeline);
    }
    *scratch = (kr_scratch){0};
}
