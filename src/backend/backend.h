/* What a back end implements. Only context.c calls it, and has validated every argument by then.
 *
 * Each handle is the back end's own. A constructor stores its handle as soon as there is one, and
 * the caller passes it to the destructor even after a failure, so constructors need no clean-up. */
#ifndef KR_BACKEND_BACKEND_H
#define KR_BACKEND_BACKEND_H

#include "backend/inspection.h"

/* CUDA's extern __shared__, a split grid and a loop watch add arguments to the kernel's own. */
enum {
    KR_MAX_BOUND_ARGUMENTS = KR_MAX_ARGUMENTS + KR_SPLIT_GRID_SCALARS + 2
};

typedef struct {
    const kr_source *source;
    const kr_entry *entry;
    const kr_translation *translation; /* NULL for host code */
    bool is_timed;                     /* as in kr_kernel_request */
    int stash;                         /* as in kr_setup; none if the build is timed */

    /* Only for a driver that takes PTX, which then loads this in the place of the translation's
     * text. It fits either API (ptx/portable.h). */
    const kr_loan *loan;
} kr_build;

/* A buffer, or a scalar, or with neither of those OpenCL's __local argument. */
typedef struct {
    void *buffer;
    const void *value;
    uint32_t size_bytes;
    uint32_t offset_bytes; /* of a scalar in GLSL's block */
} kr_bound_argument;

/* A launch or, where `kernel` is NULL, a copy from the first argument to the second. Kernels and
 * copies see a buffer from KR_GUARD_BYTES to its end. */
typedef struct {
    void *kernel;
    uint32_t groups[3];
    uint32_t local_size[3];
    uint64_t copy_bytes;
    size_t argument_count;
    kr_bound_argument arguments[KR_MAX_BOUND_ARGUMENTS];
} kr_bound_command;

/* The commands outlive the batch. `prepared` is what the back end's `prepare` made of them. */
typedef struct {
    const kr_bound_command *commands;
    size_t count;
    const uint32_t *order; /* the list that is issued, as indices of the commands */
    size_t length;
    void *prepared;
    void **recordings; /* of the list, piece after piece; NULL unless it is to be replayed */
    size_t recording_count;
    uint64_t longest_piece; /* the most commands for one submission, where the host cuts those */
} kr_bound_batch;

/* The device is idle until it gets the first piece of a run, so pieces start small and grow. */
static inline uint64_t kr_piece_after(const kr_bound_batch *batch, uint64_t piece)
{
    return kr_min(piece * 3, batch->longest_piece);
}

/* The index of the command that is issued as number `turn`. */
static inline size_t kr_command_at(const kr_bound_batch *batch, uint64_t turn)
{
    return batch->order[turn % batch->length];
}

static inline void *kr_recording_at(const kr_bound_batch *batch, uint64_t turn)
{
    return batch->recordings[turn % batch->recording_count];
}

/* A place in one of the back end's buffers, pinned or not. */
typedef struct {
    void *buffer;
    uint64_t offset_bytes;
} kr_spot;

typedef struct {
    kr_spot from;
    kr_spot to;
    uint64_t size_bytes;
} kr_transfer;

typedef struct kr_backend {
    kr_status (*enumerate)(const kr_visibility *visibility, kr_adapters *adapters, kr_error *error);
    kr_status (*open)(const kr_adapter *adapter, const kr_setup *setup, void **handle,
                      kr_notes *notes, kr_error *error);
    void (*close)(void *handle);

    /* Fails if the device was reset. NULL where the calls that meet a reset say so themselves. */
    kr_status (*check_reset)(void *handle, kr_error *error);

    /* Sizes and offsets include the guards. A transfer has ended when it returns. */
    kr_status (*create_buffer)(void *handle, uint64_t size_bytes, void **buffer, kr_error *error);
    kr_status (*write)(void *handle, void *buffer, uint64_t offset_bytes, const void *data,
                       uint64_t size_bytes, kr_error *error);
    kr_status (*read)(void *handle, void *buffer, uint64_t offset_bytes, void *data,
                      uint64_t size_bytes, kr_error *error);

    /* NULL where there are no images. One is written and read whole. */
    kr_status (*create_image)(void *handle, const kr_image_view *view, void **buffer,
                              kr_error *error);
    void (*free_buffer)(void *handle, void *buffer);

    /* The host's memory, which the device can reach by itself. All three are NULL where there is no
     * device. The second is NULL too where `write` and `read` know such memory by its address. */
    kr_status (*create_pinned)(void *handle, uint64_t size_bytes, void **buffer, void **address,
                               kr_error *error);
    kr_status (*transfer_pinned)(void *handle, const kr_transfer *transfer, kr_error *error);
    void (*free_pinned)(void *handle, void *buffer);

    kr_status (*build)(void *handle, const kr_build *build, void **kernel, kr_build_report *report,
                       kr_error *error);
    void (*free_kernel)(void *handle, void *kernel);

    /* Adds what the driver tells of a kernel that was just built to this order. The inspection has
     * the loan's PTX or the translation's text already. NULL where there is no more to tell. */
    kr_status (*inspect)(void *handle, const kr_build *order, void *kernel, kr_arena *arena,
                         kr_inspection *inspection, kr_error *error);

    /* Moves a buffer's contents into the variable of that name, if the kernel's module has one, and
     * has the buffer stand for it from then on. Only CUDA has this. */
    kr_status (*attach)(void *handle, void *buffer, uint64_t size_bytes, void *kernel,
                        const char *variable, kr_error *error);

    /* `prepare` may set up arguments, but may not record or issue anything. It and `free_batch` are
     * NULL where there is nothing to set up. */
    kr_status (*prepare)(void *handle, kr_bound_batch *batch, kr_error *error);

    /* Issues `total` commands, going round the list, each after the one before, and waits for the
     * last. The device's timers are used only if `device_seconds` is not NULL. Where `waits` is
     * false a read comes next, which queues behind the commands and does the waiting. Where the
     * batch has recordings, it replays `total` of those instead. */
    kr_status (*run)(void *handle, const kr_bound_batch *batch, uint64_t total, bool waits,
                     double *device_seconds, kr_error *error);
    void (*free_batch)(void *handle, kr_bound_batch *batch);

    /* Records the list's commands from `first` up to `end`. NULL where the API has no means. */
    kr_status (*record)(void *handle, const kr_bound_batch *batch, size_t first, size_t end,
                        void **recording, kr_error *error);
    void (*free_recording)(void *handle, void *recording);

    /* See kr_context_native_queue and kr_buffer_native. NULL where no library needs them. */
    void *(*native_queue)(void *handle, bool is_timed);
    void *(*native_buffer)(void *buffer);
} kr_backend;

/* The next zeroed adapter of the list, or NULL when it is full. */
kr_adapter *kr_adapters_add(kr_adapters *adapters, uint32_t index);

static inline kr_code kr_code_of(const char *text)
{
    return (kr_code){text, strlen(text)};
}

/* Adds to the message of a reset what may have caused it, and what to do. */
void kr_explain_reset(kr_error *error);

/* A device's clock. It counts in `bits` bits and then starts again. With none, there is no clock.
 */
typedef struct {
    uint32_t bits;
    double tick_seconds;
} kr_timer;

/* The time between two readings, both taken within `host_seconds`. It is 0, for unknown, where the
 * clock ran backwards or may have gone all the way round. */
double kr_timer_span(const kr_timer *timer, uint64_t start, uint64_t end, double host_seconds);

/* Writes a launch's scalars into GLSL's argument block. */
void kr_pack_scalars(const kr_bound_command *command, unsigned char *block);

/* Says in the report where GLSL falls short of the math contract for this kernel. */
void kr_report_glsl_math(kr_math math, const kr_translation *translation, kr_build_report *report);

/* Whether the driver's name for a device is that of Mesa's CPU renderer, which cuts loops. */
bool kr_is_llvmpipe(const char *name);

#endif
