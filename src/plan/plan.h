/* A plan: the buffers, kernels and steps of one pass. It is plain data that knows no API, so it can
 * be copied and sent to a worker. Building one never fails; kr_plan_validate tells if it is sound.
 */
#ifndef KR_PLAN_PLAN_H
#define KR_PLAN_PLAN_H

#include "base/error.h"

enum {
    KR_NAME_BYTES = 64,
    KR_MAX_BUFFERS = 16,
    KR_MAX_KERNELS = 8,
    KR_MAX_STEPS = 32,
    KR_MAX_ARGUMENTS = 64,
    KR_MAX_DEFINES = 16,
    KR_SCALAR_BYTES = 32,
    KR_MAX_SCALARS_BYTES = 4096, /* of one launch, as CUDA has it */
};

/* The rules for division, roots and denormals. */
typedef enum {
    KR_MATH_PRECISE,
    KR_MATH_FAST,
    KR_MATH_STOCK, /* no rules: each compiler's defaults */
} kr_math;

typedef enum {
    KR_REPEATABLE, /* every pass does the same */
    KR_EVOLVING,   /* the state changes but the cost does not: restored between samples */
    KR_ONE_SHOT,   /* restored before every pass */
} kr_repetition;

/* A buffer that is not filled is poisoned before a checked pass. */
typedef enum {
    KR_SCRATCH = 0,
    KR_FILLED = 1 << 0,
    KR_CHECKED = 1 << 1,
} kr_buffer_role;

typedef struct {
    char name[KR_NAME_BYTES];
    uint64_t size_bytes;
    unsigned role;
} kr_plan_buffer;

typedef struct {
    char name[KR_NAME_BYTES];
    uint32_t local_size[3];
} kr_plan_kernel;

typedef union {
    uint32_t as_uint;
    float as_float;
    double as_double;
    unsigned char bytes[KR_SCALAR_BYTES];
} kr_scalar;

typedef struct {
    uint32_t size_bytes; /* of a scalar; 0 for a buffer */
    uint32_t buffer;
    kr_scalar value;
} kr_plan_argument;

typedef enum {
    KR_STEP_LAUNCH,
    KR_STEP_COPY, /* all of buffers[0] into buffers[1] */
    KR_STEP_SWAP, /* the two buffers trade names */
} kr_step_kind;

typedef struct {
    kr_step_kind kind;
    uint32_t buffers[2];
    uint32_t kernel;
    uint32_t groups[3];
    uint32_t argument_count;
    kr_plan_argument arguments[KR_MAX_ARGUMENTS];
} kr_step;

typedef struct {
    kr_repetition repetition;
    double flops; /* of one pass */
    double bytes;
    bool overflowed;
    uint32_t define_count;
    uint32_t buffer_count;
    uint32_t kernel_count;
    uint32_t step_count;
    char defines[KR_MAX_DEFINES][KR_NAME_BYTES];
    kr_plan_buffer buffers[KR_MAX_BUFFERS];
    kr_plan_kernel kernels[KR_MAX_KERNELS];
    kr_step steps[KR_MAX_STEPS];
} kr_plan;

void kr_plan_define(kr_plan *plan, const char *name, uint64_t value);

/* These two return the new item's index. Kernels and launches made here are one-dimensional. */
uint32_t kr_plan_buffer_add(kr_plan *plan, const char *name, uint64_t size_bytes, unsigned role);
uint32_t kr_plan_kernel_add(kr_plan *plan, const char *name, uint64_t group_items);
void kr_plan_launch(kr_plan *plan, uint32_t kernel, uint64_t groups,
                    const kr_plan_argument *arguments, size_t argument_count);
void kr_plan_copy(kr_plan *plan, uint32_t from, uint32_t to);
void kr_plan_swap(kr_plan *plan, uint32_t first, uint32_t second);

kr_plan_argument kr_pass_buffer(uint32_t buffer);
kr_plan_argument kr_pass_uint(uint64_t value);
kr_plan_argument kr_pass_real(double value, bool as_double);

kr_status kr_plan_validate(const kr_plan *plan, kr_error *error);

/* Launches and copies in one pass. */
uint32_t kr_plan_command_count(const kr_plan *plan);

/* The number of passes after which the swaps have put every buffer back under its own name. */
uint32_t kr_plan_period(const kr_plan *plan);

/* After `passes` passes, the name of buffer i stands for the storage that began as storage[i]. */
void kr_plan_storage_after(const kr_plan *plan, uint64_t passes, uint32_t storage[KR_MAX_BUFFERS]);

/* Applies one step to such a mapping. */
void kr_step_rename(const kr_step *step, uint32_t storage[KR_MAX_BUFFERS]);

#endif
