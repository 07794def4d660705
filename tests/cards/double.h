/* A double over Mesa's drivers for the CPU, which changes what they report into what another card
 * would. It is both a Vulkan driver and libEGL.so.1. The kernels still run on the CPU.
 *
 * It lies beneath Vulkan's validation layers, which so hold us to its limits. A test in the same
 * process sets `kr_double`. In a worker, KERNELRACE_TEST_CARD and KERNELRACE_TEST_FAULT fill it. */
#ifndef KR_TESTS_CARDS_DOUBLE_H
#define KR_TESTS_CARDS_DOUBLE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    KR_DOUBLE_TICKS = 12000, /* between any two timestamps, which lie either side of a wrap */
    KR_DOUBLE_PATIENCE = 40  /* the launches that the watchdog allows one submission */
};

typedef struct {
    const char *name;
    bool is_integrated;
    bool is_bare;       /* no extensions, only basic subgroups, and no coherent memory is cached */
    bool lacks_64_bits; /* in reals and integers */
    bool has_pointers;  /* in OpenGL's shaders */
    uint32_t subgroup_size;
    uint32_t group_items;
    uint32_t shared_bytes;
    uint32_t buffers;
    uint32_t timer_bits;
    float tick_nanoseconds;
} kr_card;

typedef struct {
    const kr_card *card;

    /* "watchdog", "misuse", "two-drivers", "no-pointers", "crash:CALL" or "fail:CALL"; or "". */
    const char *fault;

    uint64_t launches;
    uint64_t pointers_set;
    uint64_t sets_bound;
    uint64_t resident_buffers; /* a bit for each name */
    uint64_t submissions;
    uint64_t longest_submission;
    bool was_reset;
} kr_double_state;

extern kr_double_state kr_double;

/* Starts afresh as "amd", "intel", "nvidia", "least", or "mute", whose answers are empty. */
void kr_double_become(const char *card, const char *fault);

/* For the double's own files. */
typedef void (*kr_entry_point)(void);

typedef struct {
    const char *name;
    kr_entry_point ours;
    void *real; /* the pointer that takes the driver's own */
} kr_override;

#define KR_OVERRIDE(call, ours)                                                                    \
    {                                                                                              \
#call, (kr_entry_point)(ours), &real.call                                                  \
    }

bool kr_double_has_fault(const char *kind, const char *call);
void kr_double_submit(uint64_t launches);

/* What is handed out for the driver's function of this name. The list ends in a NULL name. */
kr_entry_point kr_double_choose(const kr_override *overrides, const char *name,
                                kr_entry_point real);

#endif
