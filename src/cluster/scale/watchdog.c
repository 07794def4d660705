#include "cluster/scale/watchdog.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "backend/calling.h"
#include "base/clock.h"
#include "base/host.h"
#include "base/text.h"
#include "cluster/team.h"

enum {
    LINE_BYTES = 512,
    ABORT_SECONDS = 10
};

/* Long enough for a launcher to end the job after another rank has given up. */
static const double grace_seconds = 3;
static const double look_seconds = 1;

static struct {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    bool is_running;
    bool was_alone; /* so that another rank may still be, and would know better who hangs */
    double timeout_seconds;
    double deadline;
    char message[LINE_BYTES];
    void (*complain)(const char *message);
} dog = {.lock = PTHREAD_MUTEX_INITIALIZER, .stopped = PTHREAD_COND_INITIALIZER};

/* MPI promises nothing to a second thread, so the alarm stands behind the abort. */
static void end_the_job(void)
{
    const char *call = kr_call_note_read(kr_call_in_progress);
    char line[2 * LINE_BYTES];
    kr_format(line, sizeof line, "%s%s%s", dog.message, call ? "; this rank was in " : "",
              call ? call : "");
    dog.complain(line);
    alarm(ABORT_SECONDS);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/* It looks once a second and at the deadline, so that setting the deadline wakes nobody just before
 * a sample. */
static void *watch(void *unused)
{
    pthread_mutex_lock(&dog.lock);
    while (dog.is_running) {
        double left_seconds = dog.deadline - kr_clock_seconds();
        if (left_seconds < 0) {
            end_the_job();
        }
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        double ahead = 1e-9 * (double)now.tv_nsec + fmin(left_seconds, look_seconds);
        const struct timespec until = {now.tv_sec + (time_t)ahead, (long)(1e9 * fmod(ahead, 1))};
        pthread_cond_timedwait(&dog.stopped, &dog.lock, &until);
    }
    pthread_mutex_unlock(&dog.lock);
    return unused;
}

void kr_watchdog_start(double timeout_seconds, void (*complain)(const char *message))
{
    dog.timeout_seconds = timeout_seconds;
    dog.complain = complain;
    dog.deadline = INFINITY;
    dog.is_running = true;
    if (pthread_create(&dog.thread, NULL, watch, NULL) != 0) {
        dog.is_running = false;
        complain("warning: no thread could be started to keep --timeout");
    }
}

void kr_watchdog_stop(void)
{
    if (dog.is_running) {
        pthread_mutex_lock(&dog.lock);
        dog.is_running = false;
        pthread_cond_signal(&dog.stopped);
        pthread_mutex_unlock(&dog.lock);
        pthread_join(dog.thread, NULL);
    }
}

static void set(double seconds, const char *who, const char *doing)
{
    pthread_mutex_lock(&dog.lock);
    dog.deadline = kr_clock_seconds() + seconds;
    kr_format(dog.message, sizeof dog.message,
              "%s gave no answer within %g s (see --timeout) while %s, so the job is ended", who,
              dog.timeout_seconds, doing);
    pthread_mutex_unlock(&dog.lock);
}

void kr_watchdog_allow(double timeouts, const char *doing)
{
    int graces = dog.was_alone + (kr_world()->rank != 0);
    dog.was_alone = false;
    set(timeouts * dog.timeout_seconds + graces * grace_seconds, "a rank or its driver", doing);
}

void kr_watchdog_allow_alone(const char *doing)
{
    char who[LINE_BYTES / 2];
    kr_format(who, sizeof who, "rank %d, on %s,", kr_world()->rank, kr_host_describe().name);
    dog.was_alone = true;
    set(dog.timeout_seconds, who, doing);
}
