/* The card: what a launch writes, and when it ends. As on a real one, the host goes on while the
 * card works, so that a launch's cost is hidden behind a long kernel and not behind a short one. */
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "machine.h"

enum {
    ANSWERS = 16
};

static const double kernel_seconds = 1e-3;
static const double empty_kernel_seconds = 1e-6;
static const double launch_seconds = 4e-6;
static const double wait_seconds = 10e-6;
static const double interrupt_seconds = 2e-3;
static const double memory_bytes_per_second = 10e9;
static const double bus_bytes_per_second = 1e9;

/* All the work between two waits is off by one factor, up to this far from 1. */
static const double noise = 0.002;

static struct {
    double busy_until_seconds;
    double pace;          /* that factor, or 0 after a wait */
    const kernel *latest; /* since the wait */
} card;

const char *card_uuid(void)
{
    static char uuid[] = CARD_UUID;
    uuid[0] = (char)(CARD_UUID[0] + fate_of(" card ").serial);
    return uuid;
}

uint64_t card_memory_bytes(void)
{
    return (uint64_t)fate_of(" card ").memory_bytes;
}

static bool is_empty(const kernel *code)
{
    return strncmp(code->name, "empty", strlen("empty")) == 0;
}

static bool is_triad(const kernel *code)
{
    return strcmp(code->name, "triad") == 0;
}

/* Of `stream`, whose arguments are three arrays, the number of their float4s, and a factor. */
static size_t triad_floats(const launch *work)
{
    return 4 * (size_t)work->arguments[3].scalar;
}

static void compute_triad(const launch *work)
{
    const argument *arguments = work->arguments;
    float factor;
    memcpy(&factor, &arguments[4].scalar, sizeof factor);
    for (size_t i = 0; i < triad_floats(work); i++) {
        arguments[2].buffer[i] = arguments[0].buffer[i] + factor * arguments[1].buffer[i];
    }
}

static bool is_trail(const kernel *code)
{
    return strcmp(code->name, "extend_trail") == 0;
}

/* Of `launch`: the trail, the turn, and the seed. */
static void compute_trail(const launch *work)
{
    uint32_t *trail = (uint32_t *)work->arguments[0].buffer;
    uint32_t turn = work->arguments[1].scalar;
    uint32_t word = turn == 0 ? work->arguments[2].scalar : trail[turn - 1];
    trail[turn] = (word ^ word >> 15) * 69069U + turn + 1;
}

/* Of `transfer`: the words, how many to invert, and the stride. */
static void compute_witness(const launch *work)
{
    uint32_t *words = (uint32_t *)work->arguments[0].buffer;
    for (size_t i = 0; i < work->arguments[1].scalar; i++) {
        words[i * work->arguments[2].scalar] ^= UINT32_MAX;
    }
}

/* Of `build`: two matrices, a bias, a salt, the result, and m, n and k. */
static void compute_layer(const launch *work)
{
    const argument *given = work->arguments;
    size_t n = given[6].scalar;
    size_t k = given[7].scalar;
    for (size_t i = 0; i < given[5].scalar * n; i++) {
        float sum = 0;
        for (size_t j = 0; j < k; j++) {
            sum += given[0].buffer[i / n * k + j] * given[1].buffer[j * n + i % n];
        }
        given[4].buffer[i] = fmaxf(sum + given[2].buffer[i % n], 0);
    }
}

/* The start of the last buffer, from that of the first. */
static void compute_answer(const launch *work)
{
    const float *first = NULL;
    float *last = NULL;
    for (size_t i = 0; i < work->kernel->parameter_count; i++) {
        last = work->kernel->parameters[i].is_buffer ? work->arguments[i].buffer : last;
        first = first ? first : last;
    }
    for (size_t i = 0; last && i < ANSWERS; i++) {
        last[i] = first[i] + (work->kernel->fate.is_wrong ? 2.0F : 1.0F);
    }
}

/* Some of kernelrace's own kernels are known by name, since it checks their real answers. */
static void compute(const launch *work)
{
    const kernel *code = work->kernel;
    if (code->fate.crashes) {
        raise(SIGKILL);
    } else if (is_empty(code)) {
        memcpy(work->arguments[0].buffer, &work->arguments[code->parameter_count - 1].scalar,
               sizeof(uint32_t));
    } else if (is_triad(code)) {
        compute_triad(work);
    } else if (is_trail(code)) {
        compute_trail(work);
    } else if (strcmp(code->name, "invert_words") == 0) {
        compute_witness(work);
    } else if (strcmp(code->name, "dense_layer") == 0) {
        compute_layer(work);
    } else {
        compute_answer(work);
    }
}

static double unplanted_seconds(const launch *work)
{
    return is_empty(work->kernel) ? empty_kernel_seconds
           : is_triad(work->kernel)
               ? (double)(3 * sizeof(float) * triad_floats(work)) / memory_bytes_per_second
               : kernel_seconds;
}

static const fate *fate_for(const launch *work)
{
    kernel *code = work->kernel;
    if (code->fated_items != work->group_items) {
        char traits[2 * MOST_TRAIT_BYTES];
        snprintf(traits, sizeof traits, " items=%zu%s", work->group_items, code->traits);
        code->fate = fate_of(traits);
        code->fated_items = work->group_items;
    }
    return &code->fate;
}

/* The noise is seeded by the clock. Launches come from one worker at a time, so it repeats. */
static double pace(void)
{
    if (card.pace == 0) {
        kr_random random = {host_state()->nanoseconds};
        card.pace = 1 + noise * (2 * kr_random_unit(&random) - 1);
    }
    return card.pace;
}

static double luck(void)
{
    static double factor;
    if (factor == 0) {
        factor = ++host_state()->launchers == fate_of(" card ").favoured_launcher ? 0.9 : 1;
    }
    return factor;
}

double card_done_seconds(void)
{
    return fmax(card.busy_until_seconds, host_now_seconds());
}

static void run(const launch *work)
{
    double seconds = unplanted_seconds(work) * fate_for(work)->time_factor * pace() * luck();
    card.busy_until_seconds = card_done_seconds() + seconds;
    if (card.latest != work->kernel || is_trail(work->kernel)) {
        compute(work);
    }
    card.latest = work->kernel;
}

static bool may_run_on(int processor)
{
    cpu_set_t usable;
    return processor >= 0 && sched_getaffinity(0, sizeof usable, &usable) == 0 &&
           CPU_ISSET((size_t)processor, &usable);
}

void card_launch(const launch *issued)
{
    if (may_run_on(fate_for(issued)->interrupted_processor)) {
        host_spend(interrupt_seconds);
    }
    host_spend(launch_seconds * fate_for(issued)->launch_factor * pace());
    run(issued);
}

void card_record(recording *made, const launch *work)
{
    if (made->count == MOST_RECORDED) {
        abort();
    }
    made->launches[made->count++] = *work;
}

void card_record_copy(recording *made, void *to, void *from, size_t size_bytes)
{
    card_record(made, &(launch){.arguments = {{from}, {to}, {.scalar = (uint32_t)size_bytes}}});
}

/* A whole recording costs the host one launch. */
void card_replay(const recording *made)
{
    for (size_t i = 0; i < made->count; i++) {
        const launch *work = &made->launches[i];
        if (!work->kernel) {
            card_copy(work->arguments[1].buffer, work->arguments[0].buffer,
                      work->arguments[2].scalar);
        } else {
            (i == 0 ? card_launch : run)(work);
        }
    }
}

static void catch_up(void)
{
    host_await_card(card.pace == 0 ? 0 : card_done_seconds() - host_now_seconds());
    card.pace = 0;
    card.latest = NULL;
}

void card_copy(void *to, const void *from, size_t size_bytes)
{
    catch_up();
    memcpy(to, from, size_bytes);
    host_spend((double)size_bytes / bus_bytes_per_second);
}

void card_wait(void)
{
    catch_up();
    host_spend(wait_seconds);
}
