/* Hangs that take no time. The simulated clock stands still, so that no worker times out however
 * busy the host is. Only from the parent's look at one that hangs, until it kills that one, does
 * its clock read a day later. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "driven.h"

enum {
    LONGEST_POLL_MILLISECONDS = 5,
    DAY_SECONDS = 24 * 60 * 60
};

static const char hung_name[] = "kr-hung";
static double skipped_seconds;
static pid_t last_killed;

void hang(void)
{
    prctl(PR_SET_NAME, hung_name);
    for (;;) {
        pause();
    }
}

static bool is_hung(pid_t pid)
{
    char text[64];
    kr_format(text, sizeof text, "/proc/%d/comm", pid);
    FILE *file = fopen(text, "r");
    bool hangs = file && fgets(text, sizeof text, file) && kr_starts_with(text, hung_name);
    if (file) {
        fclose(file);
    }
    return hangs && pid != last_killed;
}

/* The linker's names. NOLINTBEGIN(bugprone-reserved-identifier) */

double __real_kr_clock_seconds(void);
__typeof__(waitid) __real_waitid;
__typeof__(kill) __real_kill;
__typeof__(poll) __real_poll;

double __wrap_kr_clock_seconds(void)
{
    return __real_kr_clock_seconds() + skipped_seconds;
}

int __wrap_waitid(idtype_t kind, id_t id, siginfo_t *end, int options)
{
    if ((options & WNOHANG) && is_hung((pid_t)id)) {
        skipped_seconds += DAY_SECONDS;
    }
    return __real_waitid(kind, id, end, options);
}

int __wrap_kill(pid_t pid, int signal)
{
    if (signal == SIGKILL) {
        skipped_seconds = 0;
        last_killed = pid < 0 ? -pid : pid;
    }
    return __real_kill(pid, signal);
}

int __wrap_poll(struct pollfd *files, nfds_t count, int milliseconds)
{
    return __real_poll(files, count,
                       milliseconds > LONGEST_POLL_MILLISECONDS ? LONGEST_POLL_MILLISECONDS
                                                                : milliseconds);
}

/* NOLINTEND(bugprone-reserved-identifier) */
