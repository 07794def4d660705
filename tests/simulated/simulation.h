/* Runs kernelrace on the simulated machine of machine/machine.h, with causes planted in it.
 *
 * Unplanted, a kernel takes 1 ms and a launch 4 us, on both APIs. Plants are written
 * "TRAIT TRAIT: EFFECT; ...", and each holds for the kernels that have all its traits.
 *
 *   runtime=cuda, runtime=opencl      the driver that runs it
 *   compiler=nvrtc, compiler=opencl   what made its PTX
 *   div.rn.f32                        an instruction of that PTX
 *   kernel=work, unroll=4             its name, and a `const int` of its source
 *   items=64                          the size of its group
 *   first=2                           only the first two builds that have the other traits
 *
 *   time 1.5, launch 2                factors on the card's time, and on the host's for a launch
 *   best items 64                     each doubling or halving away from that adds 10% to the time
 *   compile 2                         the seconds that a compiler takes over it, beyond the usual
 *   interrupts 3                      a launch takes 2 ms if its thread may run on that processor
 *   wrong, crash, reject              its answer; its worker; the driver, as it loads the PTX
 *
 * These follow "card:".
 *
 *   serial 2, MiB 8                   another UUID; a small memory
 *   records                           OpenCL has command buffers
 *   opens 2, contexts 2               a CUDA context takes 2 s; a third one fails
 *   timer 0.001                       CUDA takes 1 ms to read it
 *   favours 2                         kernels take a tenth less in the second process to launch
 *   watts 300                         sensors, and that power while it works; it idles at 100
 *   reasons 4                         NVML's reasons for its clock
 *   shared, lingers                   another process on it; one that is gone at the next look
 *
 * "sensors: crash" or "sensors: hang" befalls whoever reads its clock. */
#ifndef KR_TESTS_SIMULATION_H
#define KR_TESTS_SIMULATION_H

#include "cli/program.h"

#define KERNEL_JOB "tests/simulated/kernel.job"
#define CHAIN_JOB "tests/simulated/chain.job"
#define BOTH " --api cuda,opencl"

/* It lives until the next run. */
typedef struct {
    json_t *race;      /* the last */
    const char *words; /* the output, with one blank for each run of blanks and line breaks */
} kr_simulated;

/* The words for `env` that put a program on a new machine. They live until the next call. */
const char *kr_simulated_machine(const char *plants);

/* Each run has a new clock and an empty tuning cache. It fails the test unless the program exits
 * with 0. */
kr_simulated kr_simulate(const char *plants, const char *format, ...) KR_PRINTF(2, 3);

#endif
