/* A worker process, as its parent sees it. A driver lives only in such a process, so that a crash
 * or a hang costs one lane. A worker is killed when its parent dies. A zeroed one is not running.
 */
#ifndef KR_RACE_WORKER_WORKER_H
#define KR_RACE_WORKER_WORKER_H

#include <sys/types.h>

#include "backend/calling.h"
#include "race/worker/protocol.h"

/* The GLIBC_TUNABLES of a process that holds a driver. */
#define KR_HUGE_PAGE_TUNABLES "glibc.malloc.hugetlb=1"

typedef struct {
    pid_t pid;
    int socket;
    int log;            /* what the driver prints, unless KERNELRACE_DEBUG lets that through */
    kr_call_note *call; /* shared with it */
} kr_worker;

/* What the workers of a crew share, as descriptors. */
typedef struct {
    int memory;
    int stash; /* see base/stash.h */
} kr_commons;

/* `commons` is NULL for one that runs no plan. */
kr_status kr_worker_start(kr_worker *worker, const kr_commons *commons, kr_error *error);

/* A dead worker shows in the answer. */
void kr_worker_send(const kr_worker *worker, const kr_request *request);

/* Gives the reply's own status; or ends the worker, and gives KR_CRASHED, KR_TIMED_OUT or
 * KR_INTERRUPTED. The time allowed counts from `sent_seconds` on the clock. */
kr_status kr_worker_receive(kr_worker *worker, double sent_seconds, double timeout_seconds,
                            kr_reply *reply);

/* The driver call that it is in, or NULL. */
const char *kr_worker_call(const kr_worker *worker);

/* Whether such a reply's message tells of a signal that someone sent, and no fault of the work. */
bool kr_worker_was_killed(const char *message);

/* Ends a steady load, whose reply then comes. */
void kr_worker_stop_load(const kr_worker *worker);

/* Those that this process has started and not yet ended. */
size_t kr_worker_count(void);

/* A paused worker uses no CPU, whatever its driver's threads would like. */
void kr_worker_pause(const kr_worker *worker);
void kr_worker_resume(const kr_worker *worker);

/* Tells the worker to leave, so that several can do so at once before each is ended. */
void kr_worker_dismiss(const kr_worker *worker);

/* Waits briefly for the worker to leave, kills it otherwise, and zeroes it. */
void kr_worker_end(kr_worker *worker);

/* A sentence on each driver call that a worker crashed or hung in as it left. */
const kr_notes *kr_worker_mishaps(void);

/* Like kr_worker_end, for one that hangs, and need not be waited for. */
void kr_worker_kill(kr_worker *worker);

#endif
