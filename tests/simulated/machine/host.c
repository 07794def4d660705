/* The host. All processes read one clock, which stands still but for what the drivers spend. So
 * budgets are virtual too, and a search gets as far on a busy host as on an idle one. */
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "machine.h"

enum {
    PROCESSORS = 4,
    METERED_SPEED = 20, /* of the clock, against a real one */
    NANOSECONDS = 1000 * 1000 * 1000
};

shared_state *host_state(void)
{
    static shared_state *state;
    if (!state) {
        const char *path = getenv("KR_SIMULATED_STATE");
        int file = path ? open(path, O_RDWR | O_CREAT, 0600) : -1;
        if (file < 0 || ftruncate(file, sizeof *state) != 0) {
            abort();
        }
        state = mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        close(file);
    }
    return state;
}

double host_now_seconds(void)
{
    return (double)host_state()->nanoseconds / NANOSECONDS;
}

/* A meter looks on from another process, which the clock must not run away from. */
static void let_a_meter_follow(double seconds)
{
    static int is_metered = -1;
    static double owed_seconds;
    is_metered = is_metered < 0 ? fate_of(" card ").watts > 0 : is_metered;
    owed_seconds += is_metered ? seconds / METERED_SPEED : 0;
    if (owed_seconds > 1e-3) {
        usleep((useconds_t)(owed_seconds * 1e6));
        owed_seconds = 0;
    }
}

void host_spend(double seconds)
{
    host_state()->nanoseconds += (uint64_t)llround(seconds * NANOSECONDS);
    let_a_meter_follow(seconds);
}

void host_await_card(double seconds)
{
    host_state()->busy_nanoseconds += (uint64_t)llround(seconds * NANOSECONDS);
    host_spend(seconds);
}

static uint64_t held_nanoseconds;

double host_hold_clock(double *busy_seconds)
{
    do {
        held_nanoseconds = host_state()->nanoseconds;
        *busy_seconds = (double)host_state()->busy_nanoseconds / NANOSECONDS;
    } while (held_nanoseconds != host_state()->nanoseconds);
    return (double)held_nanoseconds / NANOSECONDS;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (clock != CLOCK_MONOTONIC) {
        return (int)syscall(SYS_clock_gettime, clock, now);
    }
    uint64_t nanoseconds = held_nanoseconds ? held_nanoseconds : host_state()->nanoseconds;
    held_nanoseconds = 0;
    *now =
        (struct timespec){(time_t)(nanoseconds / NANOSECONDS), (long)(nanoseconds % NANOSECONDS)};
    return 0;
}

static _Thread_local bool is_shunned[PROCESSORS];

/* The number of processors sets how many candidates a search builds at once, and so its course. */
int sched_getaffinity(pid_t pid, size_t size_bytes, cpu_set_t *processors)
{
    CPU_ZERO_S(size_bytes, processors);
    for (size_t i = 0; i < PROCESSORS; i++) {
        if (!is_shunned[i]) {
            CPU_SET_S(i, size_bytes, processors);
        }
    }
    return 0;
}

int sched_setaffinity(pid_t pid, size_t size_bytes, const cpu_set_t *processors)
{
    for (size_t i = 0; i < PROCESSORS; i++) {
        is_shunned[i] = !CPU_ISSET_S(i, size_bytes, processors);
    }
    return 0;
}
