/* The insides of context.h's objects, for the files that implement it. */
#ifndef KR_BACKEND_OBJECTS_H
#define KR_BACKEND_OBJECTS_H

#include "backend/backend.h"

struct kr_context {
    kr_adapter adapter;
    const kr_backend *backend;
    void *handle;
    uint64_t buffers_made;
};

struct kr_buffer {
    kr_context *context;
    void *handle;
    uint64_t size_bytes;
    uint64_t serial;
};

struct kr_kernel {
    kr_context *context;
    void *handle;
    kr_entry entry;
    kr_translation translation;
    kr_arena arena;
};

#endif
