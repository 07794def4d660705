/* The insides of context.h's objects, for the files that implement it. */
#ifndef KR_BACKEND_OBJECTS_H
#define KR_BACKEND_OBJECTS_H

#include "backend/backend.h"

struct kr_context {
    kr_adapter adapter;
    const kr_backend *backend;
    void *handle;
    int stash;
    uint64_t buffers_made;
};

struct kr_buffer {
    kr_context *context;
    void *handle;
    uint64_t size_bytes;
    uint64_t serial;
    bool is_image;
    kr_memory memory;

    /* In the host's memory: what was allocated, and where in that the front guard begins. */
    unsigned char *address;
    uint64_t skipped_bytes;
};

struct kr_kernel {
    kr_context *context;
    void *handle;
    kr_entry entry;
    kr_translation translation; /* the lender's, if there is one */
    kr_loan loan;               /* made to fit; zeroed if there is none */
    uint32_t most_groups[3];    /* of one launch */
    kr_arena arena;
};

/* kernel.c. What the back end is asked to build for this request. */
kr_build kr_kernel_order(const kr_kernel *kernel, const kr_kernel_request *request);

/* loan.c. Gives a kernel whose entry is described the lender's translation and PTX. */
kr_status kr_kernel_borrow(kr_kernel *kernel, const kr_kernel_request *request, kr_error *error);

/* What a port may take after the caller's arguments. */
typedef struct {
    uint32_t first_group[3];
    uint32_t all_groups[3];
    kr_buffer *watch;
} kr_extras;

/* arguments.c. Holds a launch's arguments against its kernel, and gives `bound` those that the API
 * takes. Their values live in the arena. */
kr_status kr_bind_arguments(const kr_command *command, const kr_extras *extras, kr_arena *arena,
                            kr_bound_command *bound, kr_error *error);

#endif
