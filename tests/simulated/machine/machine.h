/* A simulated machine with one NVIDIA card, on which the real kernelrace runs. This library is
 * preloaded, and stands in for the CUDA driver, NVRTC, OpenCL, CLBlast, NVML and the clock.
 *
 * Its compilers make PTX that has a kernel's heading, a division and a root by their options, and
 * the name of the compiler. Nothing executes that. A launch writes a simple answer, and moves a
 * virtual clock on by what the test has planted. So a command gives the same figures on every run
 * and every host.
 *
 * It shows that kernelrace finds what was planted. It shows nothing of a real driver or card. */
#ifndef KR_TESTS_SIMULATED_MACHINE_H
#define KR_TESTS_SIMULATED_MACHINE_H

#include <stdatomic.h>

#include "base/common.h"

#define CARD_NAME "Simulated GPU"
#define CARD_UUID "one card, 2 APIs"

enum {
    MOST_PLANTS = 16,
    MOST_KERNELS = 8,
    MOST_PARAMETERS = 16,
    MOST_RECORDED = 64,
    MOST_TEXEL_BYTES = 16,
    MOST_NAME_BYTES = 64,
    MOST_TRAIT_BYTES = 512
};

/* ---- host.c ---- */

/* What the processes of one command share, in the file that KR_SIMULATED_STATE names. */
typedef struct {
    atomic_uint_least64_t nanoseconds;
    atomic_uint_least64_t busy_nanoseconds; /* of those, in which the card worked */
    atomic_uint contexts;                   /* of CUDA, that are open */
    atomic_uint launchers;                  /* the processes that have launched */
    atomic_uint matches[MOST_PLANTS];
} shared_state;

shared_state *host_state(void);
double host_now_seconds(void);
void host_spend(double seconds);
void host_await_card(double seconds);

/* Gives the time, and has this process's next look at the clock give the same. */
double host_hold_clock(double *busy_seconds);

/* ---- plants.c ---- */

/* What the plants make of something that has these traits. simulation.h has their grammar. */
typedef struct {
    double time_factor;
    double launch_factor;
    double compile_seconds;
    double opening_seconds;
    double timer_seconds;
    double memory_bytes;
    double watts;
    unsigned most_contexts;     /* or 0 */
    unsigned favoured_launcher; /* from 1, or 0 */
    int serial;
    int interrupted_processor; /* or -1 */
    unsigned clock_reasons;
    bool is_shared;
    bool records;
    bool lists_the_departed;
    bool is_wrong;
    bool crashes;
    bool hangs;
    bool is_rejected;
} fate;

fate fate_of(const char *traits);

/* ---- ptx.c ---- */

typedef struct {
    const char *name; /* "nvrtc" or "opencl" */
    bool divides_exactly;
    bool roots_exactly;
    bool flushes;
} compiler;

/* What each build takes. CUDA spends it as it loads the module: whether one of two workers finds
 * the other's result in the stash is a matter of real time, which must not move the clock. */
#define BUILD_SECONDS 0.02

/* The caller frees the PTX. */
char *ptx_compile(const compiler *options, const char *source);

/* A C++ kernel's name in its PTX. */
void ptx_mangle(const char *name, char mangled[MOST_NAME_BYTES]);

typedef struct {
    char name[MOST_NAME_BYTES];
    char traits[MOST_TRAIT_BYTES];
    int registers;
    size_t parameter_count;
    struct {
        bool is_buffer;
        bool is_marked; /* as a pointer, which OpenCL needs */
    } parameters[MOST_PARAMETERS];
    bool reads_environment; /* which CUDA does not set */

    size_t fated_items; /* the group that `fate` is for, or 0 */
    fate fate;
} kernel;

typedef struct {
    size_t count;
    kernel kernels[MOST_KERNELS];
} module;

/* False where a plant has the runtime reject it. */
bool ptx_load(const char *ptx, const char *runtime, module *loaded);
kernel *ptx_find(module *loaded, const char *name);

/* ---- card.c ---- */

/* A buffer's address, or a scalar of 32 bits. */
typedef union {
    float *buffer;
    uint32_t scalar;
} argument;

/* Where it has no kernel, it is a copy from its first argument to its second, of so many bytes as
 * its third says. */
typedef struct {
    kernel *kernel;
    size_t group_items;
    argument arguments[MOST_PARAMETERS];
} launch;

typedef struct {
    size_t count;
    launch launches[MOST_RECORDED];
} recording;

const char *card_uuid(void); /* of as many bytes as CARD_UUID */
uint64_t card_memory_bytes(void);
void card_launch(const launch *issued);
void card_record(recording *made, const launch *work);
void card_record_copy(recording *made, void *to, void *from, size_t size_bytes);
void card_replay(const recording *made);
void card_copy(void *to, const void *from, size_t size_bytes);
void card_wait(void);

/* When the card will have done all that it was given. */
double card_done_seconds(void);

#endif
