#include "race/worker/serve.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "backend/calling.h"
#include "backend/irq.h"
#include "race/worker/executor.h"
#include "race/worker/leg.h"
#include "race/worker/sense.h"
#include "workloads/problem.h"

typedef struct {
    const kr_workload *const *workloads;
    kr_request request;
    kr_reply reply;
    kr_executor executor;
    kr_leg_runner runner;
    kr_setup setup; /* that the context was opened with */
    kr_notes notes; /* from opening it */
} server;

/* With OMP_PROC_BIND set, OpenMP's library pins the main thread to one core as it loads, and every
 * thread and child would inherit that. So the cores are noted before any library starts. */
static cpu_set_t original_cores;

static void note_cores(void)
{
    sched_getaffinity(0, sizeof original_cores, &original_cores);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(void) = note_cores;

static void unpin(void)
{
    sched_setaffinity(0, sizeof original_cores, &original_cores);
}

static kr_status open_context(server *state, kr_error *error)
{
    const kr_request *request = &state->request;
    const kr_workload *workload = NULL;
    if (request->workload[0]) {
        KR_TRY(kr_workload_find(state->workloads, request->workload, &workload, error));
    }
    const kr_setup setup = {request->math, workload ? workload->host_kernels : NULL,
                            request->has_stock_buffers,
                            request->has_stash ? KR_WORKER_STASH : KR_NO_STASH};
    if (!state->executor.context || setup.math != state->setup.math ||
        setup.host_kernels != state->setup.host_kernels ||
        setup.has_stock_buffers != state->setup.has_stock_buffers) {
        kr_executor_close(&state->executor);
        state->setup = setup;
        state->notes.count = 0;
        state->executor.limits = request->adapter.limits;
        KR_TRY(kr_context_open(&request->adapter, &setup, &state->executor.context, &state->notes,
                               error));
        if (kr_irq_has_cornered(&request->subject.identity)) {
            kr_notes_add(&state->notes, "it " KR_IRQ_CORNERED);
        }
    }
    state->reply.report.notes = state->notes;
    return KR_OK;
}

static kr_status answer(server *state, kr_error *error)
{
    const kr_request *request = &state->request;
    kr_executor *executor = &state->executor;
    kr_reply *reply = &state->reply;
    if (!executor->context) {
        kr_caches_adopt(&request->caches);
    }
    if (!executor->context && !kr_apis[request->adapter.api].runs_host_code) {
        unpin();
    }
    if (request->ask != KR_ASK_LEG) {
        kr_leg_runner_free(&state->runner);
    }
    switch (request->ask) {
    case KR_ASK_LIST:
        return kr_api_enumerate(request->adapter.api, &request->visibility, &reply->adapters,
                                error);
    case KR_ASK_OPEN:
        return open_context(state, error);
    case KR_ASK_BUILD:
        return kr_executor_build(executor, request, reply, error);
    case KR_ASK_ALLOCATE:
        return kr_executor_allocate(executor, error);
    case KR_ASK_RESTORE:
        return kr_executor_restore(executor, &reply->seconds, error);
    case KR_ASK_WATCH:
        return kr_executor_watch_loops(executor, error);
    case KR_ASK_RUN:
        return kr_executor_run(executor, request->passes, false, &reply->tally, error);
    case KR_ASK_FETCH:
        return kr_executor_fetch(executor, reply, error);
    case KR_ASK_TURN:
        return kr_executor_take_turn(executor, request, reply, error);
    case KR_ASK_LEG:
        return kr_leg_run(&state->runner, executor, request, reply, error);
    case KR_ASK_LAUNCH_COST:
        return kr_measure_launch_cost(executor->context, reply, error);
    case KR_ASK_INSPECT:
        return kr_executor_inspect(executor, request->kernel, error);
    case KR_ASK_KEEP_RUNNING:
    case KR_ASK_KEEP_RESTORING:
        return kr_executor_keep_on(executor, request, reply, error);
    case KR_ASK_FACTS:
    case KR_ASK_GLIMPSE:
    case KR_ASK_USERS:
    case KR_ASK_COUNTER:
    case KR_ASK_POWER:
        prctl(PR_SET_NAME, "kr-lookout");
        return kr_sense(request, reply, error);
    }
    return KR_FAIL(error, KR_FAILED, "unknown request");
}

static bool times_the_device(kr_ask ask)
{
    return ask == KR_ASK_RESTORE || ask == KR_ASK_RUN || ask == KR_ASK_FETCH ||
           ask == KR_ASK_TURN || ask == KR_ASK_LEG || ask == KR_ASK_LAUNCH_COST ||
           ask == KR_ASK_KEEP_RUNNING || ask == KR_ASK_KEEP_RESTORING;
}

/* The rest keep every processor: a search builds on all of them, and drivers start threads. */
static kr_status answer_undisturbed(server *state, kr_error *error)
{
    if (!times_the_device(state->request.ask)) {
        return answer(state, error);
    }
    const kr_irq_detour detour = kr_irq_step_aside(&state->request.subject.identity);
    kr_status status = answer(state, error);
    kr_irq_step_back(&detour);
    return status;
}

static bool receive_request(kr_request *request)
{
    /* Being paused and resumed can cut a transfer short. */
    for (size_t done = 0; done < sizeof *request;) {
        ssize_t count = recv(KR_WORKER_SOCKET, (char *)request + done, sizeof *request - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static void send_reply(const kr_reply *reply)
{
    for (size_t done = 0; done < sizeof *reply;) {
        ssize_t count =
            send(KR_WORKER_SOCKET, (const char *)reply + done, sizeof *reply - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) {
            return;
        }
        done += count > 0 ? (size_t)count : 0;
    }
}

/* False if there is no parent at the other end of the socket, or no longer one. */
static bool tie_to_parent(void)
{
    struct ucred parent;
    socklen_t size_bytes = sizeof parent;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return getsockopt(KR_WORKER_SOCKET, SOL_SOCKET, SO_PEERCRED, &parent, &size_bytes) == 0 &&
           parent.pid == getppid();
}

static void share_call_note(void)
{
    void *note = mmap(NULL, sizeof(kr_call_note), PROT_READ | PROT_WRITE, MAP_SHARED,
                      KR_WORKER_CALL_NOTE, 0);
    if (note != MAP_FAILED) {
        kr_call_note_adopt(note);
    }
    close(KR_WORKER_CALL_NOTE);
}

bool kr_serve_if_worker(int argument_count, char **arguments, const kr_workload *const *workloads)
{
    if (argument_count != 2 || strcmp(arguments[1], KR_WORKER_ARGUMENT) != 0 || !tie_to_parent()) {
        unpin();
        return false;
    }
    prctl(PR_SET_NAME, "kernelrace");
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* a crash is a result, and leaves no file */
    fcntl(KR_WORKER_SOCKET, F_SETFD, FD_CLOEXEC);
    fcntl(KR_WORKER_MEMORY, F_SETFD, FD_CLOEXEC);
    fcntl(KR_WORKER_STASH, F_SETFD, FD_CLOEXEC);
    share_call_note();

    server *state = kr_allocate(1, sizeof *state);
    state->workloads = workloads;
    while (receive_request(&state->request)) {
        memset(&state->reply, 0, sizeof state->reply);
        kr_status status = answer_undisturbed(state, &state->reply.error);
        state->reply.status =
            kr_context_review(state->executor.context, status, &state->reply.error);
        send_reply(&state->reply);
    }
    kr_leg_runner_free(&state->runner);
    kr_executor_close(&state->executor);
    free(state);
    return true;
}
