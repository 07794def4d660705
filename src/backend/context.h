/* An open adapter, with its buffers, kernels and batches: the one validating layer over the back
 * ends. It lives in the calling process, so the product uses it only inside workers.
 *
 * The caller owns what it creates, and frees batches first and the context last. Destructors accept
 * NULL. Work past a limit of the adapter is KR_UNSUPPORTED, and a driver's error is KR_FAILED. */
#ifndef KR_BACKEND_CONTEXT_H
#define KR_BACKEND_CONTEXT_H

#include "backend/adapter.h"
#include "backend/host_kernel.h"
#include "backend/ptx/math.h"
#include "base/notes.h"
#include "base/stash.h"

/* The zone on each side of a buffer. A multiple of every API's alignment for a bound range. */
enum {
    KR_GUARD_BYTES = 4096,
    KR_POISON = 0xFF /* in every byte, a NaN in both precisions */
};

typedef struct kr_context kr_context;
typedef struct kr_buffer kr_buffer;
typedef struct kr_kernel kr_kernel;
typedef struct kr_batch kr_batch;

typedef struct {
    kr_math math;
    const kr_host_kernel *host_kernels;
    bool has_stock_buffers; /* the API's own, read in its usual way, even where that is slower */
    int stash;              /* builds are kept there, for other processes on the same adapter */
} kr_setup;

/* Adds to `notes` what a reader of this lane's results should know. */
kr_status kr_context_open(const kr_adapter *adapter, const kr_setup *setup, kr_context **context,
                          kr_notes *notes, kr_error *error);
void kr_context_close(kr_context *context);

/* Fails if the device was reset, or validation found a fault, since the last review. No other call
 * tells of those, since asking takes time. Otherwise it gives `status`, that of the work. The
 * context may be NULL. */
kr_status kr_context_review(kr_context *context, kr_status status, kr_error *error);

/* For a vendor's library: the CUstream or the cl_command_queue that the context's commands go to,
 * with the device's timers or without. */
void *kr_context_native_queue(const kr_context *context, bool is_timed);

/* What a buffer takes on the device, with its guards. */
uint64_t kr_buffer_footprint(uint64_t size_bytes);

/* The size of the largest buffer that these limits allow. */
uint64_t kr_buffer_largest(const kr_limits *limits);

/* Says how a buffer misses the limits, without allocating. */
kr_status kr_buffer_check_fit(const kr_limits *limits, uint64_t size_bytes, kr_error *error);

kr_status kr_buffer_create(kr_context *context, uint64_t size_bytes, kr_buffer **buffer,
                           kr_error *error);

/* The same for a buffer that may be an image. That has no guards, and no command copies it. */
kr_status kr_buffer_create_as(kr_context *context, uint64_t size_bytes, const kr_image_view *image,
                              kr_buffer **buffer, kr_error *error);

/* The same in the host's memory. It starts a page on every API, and no command takes it. */
kr_status kr_buffer_create_on_host(kr_context *context, uint64_t size_bytes, kr_memory memory,
                                   kr_buffer **buffer, kr_error *error);

/* The bytes of a buffer of the host's. */
void *kr_buffer_bytes(const kr_buffer *buffer);

/* Whether reads and writes are quicker where their data lie in pinned memory. They are not where
 * the back end stages them all. */
bool kr_context_favours_pinned(const kr_context *context);

/* Copies a buffer of the host's into one of the device's of the same size, or back, and waits. */
kr_status kr_buffer_transfer(kr_buffer *from, kr_buffer *to, kr_error *error);

/* The same for some bytes of two buffers of any sizes. The ranges are whole words. */
kr_status kr_buffer_transfer_part(kr_buffer *from, uint64_t from_offset_bytes, kr_buffer *to,
                                  uint64_t to_offset_bytes, uint64_t size_bytes, kr_error *error);
kr_status kr_buffer_write(kr_buffer *buffer, const void *data, kr_error *error);
kr_status kr_buffer_read(kr_buffer *buffer, void *data, kr_error *error);

/* The same for some bytes of a buffer that is no image. The range is whole words of four bytes. */
kr_status kr_buffer_write_part(kr_buffer *buffer, uint64_t offset_bytes, const void *data,
                               uint64_t size_bytes, kr_error *error);
kr_status kr_buffer_read_part(kr_buffer *buffer, uint64_t offset_bytes, void *data,
                              uint64_t size_bytes, kr_error *error);
kr_status kr_buffer_poison(kr_buffer *buffer, kr_error *error);
void kr_buffer_free(kr_buffer *buffer);

/* For a vendor's library: what a kernel would get, a cl_mem or an address on CUDA or OpenMP. */
void *kr_buffer_native(const kr_buffer *buffer);

typedef struct {
    bool found;
    int64_t offset_bytes; /* of the first changed word, from the start of the buffer */
} kr_stray_write;

kr_status kr_buffer_check_guards(kr_buffer *buffer, kr_stray_write *stray, kr_error *error);

/* The PTX that another API made of the same kernel, for the same request (inspection.h). */
typedef struct {
    kr_target lender;
    const char *ptx;
    const char *entry;
} kr_loan;

typedef struct {
    const kr_source *source; /* it must outlive the kernel */
    const char *name;
    uint32_t local_size[3];     /* 0 is 1 */
    uint32_t largest_groups[3]; /* of any launch; needed only if that is past the adapter's limit */
    bool watch_loops;           /* see kr_batch_cut_a_loop */
    bool is_timed; /* the API keeps every cache that it has, and no instructions are read */

    const char *written_port; /* built in the place of ours, with the same entry and bindings */

    /* Loaded in the place of a build, so that the lane needs no port of its own. KR_UNSUPPORTED
     * where the driver takes no PTX, or this PTX cannot be made to fit it. May be NULL. */
    const kr_loan *loan;

    /* As in kr_entry. */
    const uint32_t *local_argument_bytes;
    uint32_t shared_bytes;
    const char *const *companions;
} kr_kernel_request;

/* What builds had to say. Each build adds to it. */
typedef struct {
    bool breaks_contract; /* the math rules cannot be kept for what a kernel uses */
    bool uses_loops;
    double api_seconds; /* without our translation */
    kr_math_instructions instructions;
    char library_version[64]; /* in the lane of a vendor's library */
    kr_notes notes;
} kr_build_report;

/* KR_BAD_INPUT says that a compiler, ours or the vendor's, finds the source at fault. */
kr_status kr_kernel_build(kr_context *context, const kr_kernel_request *request, kr_kernel **kernel,
                          kr_build_report *report, kr_error *error);
void kr_kernel_free(kr_kernel *kernel);

/* A buffer, a __local argument or a scalar. The module's variables come after the kernel's own
 * arguments, in any order, and one that the kernel does not use is passed over. */
typedef struct {
    kr_buffer *buffer;
    const char *variable; /* the name of the __constant__ or __device__ variable that it holds */
    uint32_t local_bytes;
    uint32_t size_bytes;
    kr_scalar value;
    const void *large_value; /* in its place, where that is too small */
} kr_argument;

/* A launch or, where `kernel` is NULL, a copy of all of the first argument into the second. */
typedef struct {
    kr_kernel *kernel;
    uint32_t groups[3]; /* 0 is 1 */
    size_t argument_count;
    kr_argument arguments[KR_MAX_ARGUMENTS];
} kr_command;

kr_status kr_batch_prepare(kr_context *context, const kr_command *commands, size_t count,
                           kr_batch **batch, kr_error *error);

/* The same for a list of `length` commands, each given by its index, so that they can recur. */
kr_status kr_batch_prepare_in_order(kr_context *context, const kr_command *commands, size_t count,
                                    const uint32_t *order, size_t length, kr_batch **batch,
                                    kr_error *error);

/* Records the list ahead, in pieces of `piece_length` commands, and from then on runs replay whole
 * pieces. KR_UNSUPPORTED where the driver has no means. After a failure the batch can only be
 * freed. */
kr_status kr_batch_record(kr_batch *batch, size_t piece_length, kr_error *error);

/* Keeps the submissions of later runs well short of a GPU's watchdog, given the time that a command
 * takes, or 0 where that is not yet known. A launch or a recording is never cut. */
void kr_batch_pace(kr_batch *batch, double command_seconds);

/* Issues `total` commands, going round the list, and waits for them. Timing on the device has a
 * cost, which a NULL `device_seconds` avoids. It gives 0 where the device has no timer. */
kr_status kr_batch_run(kr_batch *batch, uint64_t total, double *device_seconds, kr_error *error);

/* Issues the list once and reads a buffer, with one wait for both, as a host program would. */
kr_status kr_batch_run_and_read(kr_batch *batch, double *device_seconds, kr_buffer *buffer,
                                void *data, kr_error *error);

/* Whether the driver has ended a loop early in a kernel that was built with `watch_loops`. */
kr_status kr_batch_cut_a_loop(kr_batch *batch, bool *cut, kr_error *error);
void kr_batch_free(kr_batch *batch);

#endif
