#include "race/worker/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/stash.h"

enum {
    POLL_MILLISECONDS = 200,
    REAP_MICROSECONDS = 500,
    LOG_TAIL_BYTES = 300,
    SPARE_DESCRIPTOR = 10
};
static const double leaving_seconds = 2; /* lets a driver finish writing its cache */
static const double dying_seconds = 10;  /* a process stuck in a driver may outlast SIGKILL */

static size_t worker_count;
static kr_notes mishaps;

/* Unless the user has a view: OpenMP's threads are pinned, so that each stays by its memory, and
 * drivers on the CPU get huge pages from malloc, as the OpenMP lane asks for them. */
static char **environment(void)
{
    static char pin[] = "OMP_PROC_BIND=true";
    static char huge_pages[] = "GLIBC_TUNABLES=" KR_HUGE_PAGE_TUNABLES;
    size_t count = 0;
    while (environ[count]) {
        count++;
    }
    char **copy = memcpy(kr_allocate(count + 3, sizeof *copy), environ, count * sizeof *copy);
    if (!getenv("OMP_PROC_BIND") && !getenv("OMP_PLACES") && !getenv("OMP_NUM_THREADS") &&
        !getenv("GOMP_CPU_AFFINITY")) {
        copy[count++] = pin;
    }
    if (!getenv("GLIBC_TUNABLES")) {
        copy[count] = huge_pages;
    }
    return copy;
}

static int spawn(kr_worker *worker, int far_socket, const kr_commons *commons, int call_note)
{
    static char name[] = "kernelrace";
    static char argument[] = KR_WORKER_ARGUMENT;
    char *const arguments[] = {name, argument, NULL};
    int output = getenv("KERNELRACE_DEBUG") ? STDERR_FILENO : worker->log;
    const struct {
        int from;
        int to;
    } moves[] = {{output, STDOUT_FILENO},
                 {output, STDERR_FILENO},
                 {far_socket, KR_WORKER_SOCKET},
                 {commons ? commons->memory : -1, KR_WORKER_MEMORY},
                 {commons && commons->stash != KR_NO_STASH ? commons->stash : -1, KR_WORKER_STASH},
                 {call_note, KR_WORKER_CALL_NOTE}};

    /* Each moves by way of a high number, so that none is overwritten before its turn. */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int spares[KR_COUNT(moves)];
    int cause = 0;
    for (size_t i = 0; i < KR_COUNT(moves); i++) {
        spares[i] = fcntl(moves[i].from, F_DUPFD_CLOEXEC, SPARE_DESCRIPTOR);
        if (spares[i] >= 0) {
            posix_spawn_file_actions_adddup2(&actions, spares[i], moves[i].to);
        } else if (moves[i].from >= 0) {
            cause = errno; /* or the worker would take some other file for this one */
        }
    }
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

    /* In a process group of its own, Ctrl-C misses it, and a kill takes its children too. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    char **variables = environment();
    if (cause == 0) {
        cause = posix_spawn(&worker->pid, "/proc/self/exe", &actions, &attributes, arguments,
                            variables);
    }
    free(variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (size_t i = 0; i < KR_COUNT(moves); i++) {
        if (spares[i] >= 0) {
            close(spares[i]);
        }
    }
    return cause;
}

static int spawn_with_call_note(kr_worker *worker, int far_socket, const kr_commons *commons)
{
    int file = memfd_create("kernelrace-call", MFD_CLOEXEC);
    if (file < 0) {
        return errno;
    }
    void *note = ftruncate(file, sizeof *worker->call) == 0
                     ? mmap(NULL, sizeof *worker->call, PROT_READ, MAP_SHARED, file, 0)
                     : MAP_FAILED;
    worker->call = note == MAP_FAILED ? NULL : note;
    int cause = worker->call ? spawn(worker, far_socket, commons, file) : errno;
    close(file);
    return cause;
}

static void release(kr_worker *worker)
{
    if (worker->call) {
        munmap(worker->call, sizeof *worker->call);
    }
    close(worker->socket);
    close(worker->log);
    *worker = (kr_worker){0};
    worker_count--;
}

size_t kr_worker_count(void)
{
    return worker_count;
}

kr_status kr_worker_start(kr_worker *worker, const kr_commons *commons, kr_error *error)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        return KR_FAIL(error, KR_FAILED, "cannot start a worker: %s", strerror(errno));
    }
    *worker = (kr_worker){.socket = sockets[0], .log = memfd_create("kernelrace-log", MFD_CLOEXEC)};
    worker_count++;
    int cause = worker->log < 0 ? errno : spawn_with_call_note(worker, sockets[1], commons);
    close(sockets[1]);
    if (cause != 0) {
        release(worker);
        return KR_FAIL(error, KR_FAILED, "cannot start a worker: %s", strerror(cause));
    }
    return KR_OK;
}

void kr_worker_send(const kr_worker *worker, const kr_request *request)
{
    const char *bytes = (const char *)request;
    for (size_t sent = 0; sent < sizeof *request;) {
        ssize_t count = send(worker->socket, bytes + sent, sizeof *request - sent, MSG_NOSIGNAL);
        if (count < 0) {
            return;
        }
        sent += (size_t)count;
    }
}

void kr_worker_stop_load(const kr_worker *worker)
{
    if (worker->pid) {
        send(worker->socket, "", 1, MSG_NOSIGNAL);
    }
}

/* Leaves the process unreaped, so that its number cannot yet be another's. */
static bool has_ended_within(pid_t pid, double seconds, siginfo_t *end)
{
    double deadline = kr_clock_seconds() + seconds;
    for (;;) {
        end->si_pid = 0;
        if (waitid(P_PID, (id_t)pid, end, WEXITED | WNOHANG | WNOWAIT) != 0 || end->si_pid != 0) {
            return true;
        }
        if (kr_clock_seconds() >= deadline) {
            return false;
        }
        usleep(REAP_MICROSECONDS);
    }
}

static siginfo_t reap(const kr_worker *worker, double patience_seconds)
{
    siginfo_t end = {0};
    has_ended_within(worker->pid, patience_seconds, &end);
    kill(-worker->pid, SIGKILL);
    if (has_ended_within(worker->pid, dying_seconds, &end)) {
        waitpid(worker->pid, NULL, 0);
    }
    return end;
}

const char *kr_worker_call(const kr_worker *worker)
{
    return worker->call ? kr_call_note_read(worker->call) : NULL;
}

static void name_call(const kr_worker *worker, kr_error *error)
{
    const char *call = kr_worker_call(worker);
    if (call) {
        kr_error_set(error, "%s in %s", error->message, call);
    }
}

static void describe_end(const siginfo_t *end, kr_error *error)
{
    if (end->si_code == CLD_EXITED) {
        kr_error_set(error, "the worker exited with code %d", end->si_status);
    } else {
        kr_error_set(error, "the worker died of signal %d (%s)", end->si_status,
                     strsignal(end->si_status));
    }
}

bool kr_worker_was_killed(const char *message)
{
    static const char opening[] = "the worker died of signal ";
    const char *found = strstr(message, opening);
    long number = found ? strtol(found + strlen(opening), NULL, 10) : 0;
    return number == SIGKILL || number == SIGTERM;
}

static void describe_crash(const kr_worker *worker, kr_error *error)
{
    siginfo_t end = reap(worker, leaving_seconds);
    describe_end(&end, error);
    name_call(worker, error);
    char tail[LOG_TAIL_BYTES + 1] = "";
    off_t size_bytes = lseek(worker->log, 0, SEEK_END);
    ssize_t length = pread(worker->log, tail, LOG_TAIL_BYTES,
                           size_bytes > LOG_TAIL_BYTES ? size_bytes - LOG_TAIL_BYTES : 0);
    while (length > 0 && tail[length - 1] == '\n') {
        tail[--length] = '\0';
    }
    if (length > 0) {
        const char *newline = strrchr(tail, '\n');
        kr_error_set(error, "%s after printing: %s", error->message, newline ? newline + 1 : tail);
    }
}

static kr_status read_reply(const kr_worker *worker, double deadline, kr_reply *reply)
{
    for (size_t received = 0; received < sizeof *reply;) {
        struct pollfd waiting = {.fd = worker->socket, .events = POLLIN};
        siginfo_t end;
        if (kr_interrupted()) {
            return KR_INTERRUPTED;
        }
        if (poll(&waiting, 1, POLL_MILLISECONDS) > 0) {
            ssize_t count =
                recv(worker->socket, (char *)reply + received, sizeof *reply - received, 0);
            if (count <= 0) {
                return KR_CRASHED;
            }
            received += (size_t)count;
        } else if (has_ended_within(worker->pid, 0, &end)) {
            return KR_CRASHED; /* and a child of its driver holds the socket open */
        } else if (kr_clock_seconds() > deadline) {
            return KR_TIMED_OUT;
        }
    }
    return KR_OK;
}

kr_status kr_worker_receive(kr_worker *worker, double sent_seconds, double timeout_seconds,
                            kr_reply *reply)
{
    kr_status status = read_reply(worker, sent_seconds + timeout_seconds, reply);
    if (status == KR_OK) {
        return reply->status;
    }
    if (status == KR_CRASHED) {
        describe_crash(worker, &reply->error);
    } else {
        reap(worker, 0);
        if (status == KR_TIMED_OUT) {
            kr_error_set(&reply->error, "no answer within %g s (see --timeout)", timeout_seconds);
            name_call(worker, &reply->error);
        } else {
            kr_error_set(&reply->error, "interrupted");
        }
    }
    release(worker);
    return reply->status = status;
}

void kr_worker_pause(const kr_worker *worker)
{
    if (worker->pid && kill(worker->pid, SIGSTOP) == 0) {
        siginfo_t state;
        waitid(P_PID, (id_t)worker->pid, &state, WSTOPPED | WEXITED | WNOWAIT);
    }
}

void kr_worker_resume(const kr_worker *worker)
{
    if (worker->pid) {
        kill(worker->pid, SIGCONT);
    }
}

void kr_worker_dismiss(const kr_worker *worker)
{
    if (worker->pid) {
        shutdown(worker->socket, SHUT_WR);
        kr_worker_resume(worker);
    }
}

void kr_worker_kill(kr_worker *worker)
{
    if (worker->pid) {
        reap(worker, 0);
        release(worker);
    }
}

/* `end` is NULL for one that had to be killed. */
static void note_mishap(const char *call, const siginfo_t *end)
{
    kr_error cause;
    if (end) {
        describe_end(end, &cause);
    } else {
        kr_error_set(&cause, "the worker was killed after %g s", leaving_seconds);
    }
    kr_notes_add(&mishaps, "while closing a driver whose work was done: %s in %s", cause.message,
                 call);
}

const kr_notes *kr_worker_mishaps(void)
{
    return &mishaps;
}

void kr_worker_end(kr_worker *worker)
{
    if (worker->pid) {
        kr_worker_dismiss(worker);
        siginfo_t end;
        bool has_left = has_ended_within(worker->pid, kr_interrupted() ? 0 : leaving_seconds, &end);
        end = reap(worker, 0);
        const char *call = kr_worker_call(worker);
        if (call && !kr_interrupted()) {
            note_mishap(call, has_left ? &end : NULL);
        }
        release(worker);
    }
}
