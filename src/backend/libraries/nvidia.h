/* What NVIDIA's two libraries need alike. As with the driver, we declare what we call, and
 * tests/libraries/test_nvidia_declarations.c holds it against the real headers. */
#ifndef KR_BACKEND_LIBRARIES_NVIDIA_H
#define KR_BACKEND_LIBRARIES_NVIDIA_H

#include "backend/cuda/driver.h"
#include "backend/libraries/calls.h"
#include "base/library.h"

#ifndef KR_CUDA_REAL_HEADERS
typedef unsigned libraryPropertyType;
typedef unsigned cudaDataType;
#endif

enum {
    KR_CUDA_REAL_64 = 1
};

/* A library of the toolkit. */
typedef struct {
    const char *name;
    const char *const *files; /* newest first, ending in NULL */
    const char *packages;
    const kr_symbol *symbols;
    size_t symbol_count;
    void *table;
    kr_status (*start)(void *state, kr_error *error); /* makes a handle, once the table is filled */
} kr_nvidia_library;

/* Takes the first copy that starts, since one may be too new for the driver or the card. */
kr_status kr_nvidia_find(const kr_nvidia_library *library, void *state, kr_error *error);

/* Of the form 12.4.5, or "unknown", by the library's GetProperty function of that name. */
typedef struct {
    char text[40];
} kr_nvidia_version;

kr_nvidia_version kr_nvidia_version_of(const char *name,
                                       unsigned (*get_property)(libraryPropertyType, int *));

/* Zeroed memory on the device, or NULL for no bytes. */
kr_status kr_nvidia_allocate(CUstream stream, uint64_t size_bytes, void **memory, kr_error *error);
void kr_nvidia_free(void *memory);

/* These two only queue their work. */
kr_status kr_nvidia_clear(CUstream stream, void *memory, uint64_t size_bytes, kr_error *error);
kr_status kr_nvidia_copy(CUstream stream, void *to, const void *from, uint64_t size_bytes,
                         kr_error *error);

/* A context's stream, with events to time it. A zeroed one may be closed. */
typedef struct {
    CUstream stream;
    CUevent start;
    CUevent end;
} kr_nvidia_queue;

kr_status kr_nvidia_queue_open(kr_nvidia_queue *queue, const kr_context *context, kr_error *error);
void kr_nvidia_queue_close(const kr_nvidia_queue *queue);

typedef kr_status kr_nvidia_issue(void *state, kr_error *error);

typedef struct {
    kr_nvidia_issue *issue;
    void *state;
} kr_nvidia_pass;

/* Issues the pass `count` times and waits once, as kr_library_calls.run does. */
kr_status kr_nvidia_run(const kr_nvidia_queue *queue, kr_nvidia_pass pass, uint64_t count,
                        double *device_seconds, kr_error *error);

/* Times `count` passes in each of two states, and gives the index of the faster. */
kr_status kr_nvidia_choose(const kr_nvidia_queue *queue, kr_nvidia_issue *issue,
                           void *const states[2], uint64_t count, size_t *faster, kr_error *error);

#endif
