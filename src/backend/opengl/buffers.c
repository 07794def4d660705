/* OpenGL's buffers. Transfers pass through a staging buffer, because a driver may move a buffer
 * that the host reads out of the device's memory.
 *
 * On NVIDIA, memory that OpenGL allocates loses up to half its bandwidth once kernels range over
 * more than about 600 MiB of it, for CUDA kernels too. Memory that Vulkan allocates does not, so
 * outside `stock` the buffers are imported from there (docs/performance.md has the experiment). */
#include <stdlib.h>

#include "backend/opengl/lane.h"

enum {
    STAGING_BYTES = 16 << 20,
    IMPORT_GRAIN_BYTES = 2 << 20
};

#ifdef KR_HAVE_VULKAN
static bool open_exporter(kr_opengl_lane *lane, const kr_adapter *adapter)
{
    kr_error ignored;
    return kr_opengl_has("GL_EXT_memory_object_fd") &&
           kr_exporter_open(&adapter->identity, &lane->exporter, &ignored) == KR_OK;
}

static kr_status import_storage(const kr_opengl_lane *lane, kr_opengl_buffer *buffer,
                                kr_error *error)
{
    uint64_t memory_bytes = kr_round_up(buffer->size_bytes, IMPORT_GRAIN_BYTES);
    int descriptor;
    KR_TRY(kr_exporter_allocate(lane->exporter, memory_bytes, &descriptor, error));
    kr_gl.glCreateMemoryObjectsEXT(1, &buffer->memory);
    kr_gl.glImportMemoryFdEXT(buffer->memory, memory_bytes, KR_GL_HANDLE_TYPE_OPAQUE_FD,
                              descriptor);
    kr_gl.glBufferStorageMemEXT(GL_COPY_WRITE_BUFFER, (GLsizeiptr)buffer->size_bytes,
                                buffer->memory, 0);
    return kr_opengl_check("glBufferStorageMemEXT", error);
}
#endif

kr_status kr_opengl_start_buffers(kr_opengl_lane *lane, const kr_adapter *adapter, kr_notes *notes,
                                  kr_error *error)
{
    if (adapter->vendor == KR_VENDOR_NVIDIA) {
        bool imports = false;
#ifdef KR_HAVE_VULKAN
        imports = lane->math != KR_MATH_STOCK && open_exporter(lane, adapter);
#endif
        kr_notes_add(notes,
                     imports ? "buffers are imported from Vulkan, since this driver's own can lose "
                               "half their bandwidth past about 600 MiB (--mode stock uses those)"
                             : "buffers are the driver's own, which can lose half their bandwidth "
                               "past about 600 MiB");
    }
    kr_gl.glGenBuffers(1, &lane->staging);
    kr_gl.glBindBuffer(GL_COPY_WRITE_BUFFER, lane->staging);
    kr_gl.glBufferData(GL_COPY_WRITE_BUFFER, STAGING_BYTES, NULL, GL_STREAM_READ);
    return kr_opengl_check("glBufferData", error);
}

void kr_opengl_end_buffers(kr_opengl_lane *lane)
{
#ifdef KR_HAVE_VULKAN
    kr_exporter_close(lane->exporter);
#endif
    lane->exporter = NULL;
}

kr_status kr_opengl_create_buffer(void *handle, uint64_t size_bytes, void **buffer, kr_error *error)
{
    kr_opengl_buffer *made = *buffer = kr_allocate(1, sizeof *made);
    made->size_bytes = size_bytes;
    kr_gl.glGenBuffers(1, &made->name);
    kr_gl.glBindBuffer(GL_COPY_WRITE_BUFFER, made->name);
#ifdef KR_HAVE_VULKAN
    const kr_opengl_lane *lane = handle;
    if (lane->exporter) {
        return import_storage(lane, made, error);
    }
#else
    (void)handle;
#endif
    kr_gl.glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size_bytes, NULL, GL_STATIC_COPY);
    return kr_opengl_check("glBufferData", error);
}

void kr_opengl_copy(GLuint from, uint64_t from_offset, GLuint to, uint64_t to_offset,
                    uint64_t size_bytes)
{
    kr_gl.glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    kr_gl.glBindBuffer(GL_COPY_READ_BUFFER, from);
    kr_gl.glBindBuffer(GL_COPY_WRITE_BUFFER, to);
    kr_gl.glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, (GLintptr)from_offset,
                              (GLintptr)to_offset, (GLsizeiptr)size_bytes);
}

kr_status kr_opengl_write(void *handle, void *buffer, uint64_t offset_bytes, const void *data,
                          uint64_t size_bytes, kr_error *error)
{
    const kr_opengl_lane *lane = handle;
    const kr_opengl_buffer *to = buffer;
    for (uint64_t done = 0; done < size_bytes; done += STAGING_BYTES) {
        uint64_t part_bytes = kr_min(STAGING_BYTES, size_bytes - done);
        kr_gl.glBindBuffer(GL_COPY_WRITE_BUFFER, lane->staging);
        kr_gl.glBufferSubData(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)part_bytes,
                              (const char *)data + done);
        kr_opengl_copy(lane->staging, 0, to->name, offset_bytes + done, part_bytes);
        kr_gl.glFinish();
    }
    return kr_opengl_check("glBufferSubData", error);
}

kr_status kr_opengl_read(void *handle, void *buffer, uint64_t offset_bytes, void *data,
                         uint64_t size_bytes, kr_error *error)
{
    const kr_opengl_lane *lane = handle;
    const kr_opengl_buffer *from = buffer;
    for (uint64_t done = 0; done < size_bytes; done += STAGING_BYTES) {
        uint64_t part_bytes = kr_min(STAGING_BYTES, size_bytes - done);
        kr_opengl_copy(from->name, offset_bytes + done, lane->staging, 0, part_bytes);
        kr_gl.glGetBufferSubData(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)part_bytes,
                                 (char *)data + done);
    }
    return kr_opengl_check("glGetBufferSubData", error);
}

void kr_opengl_free_buffer(void *handle, void *buffer)
{
    (void)handle;
    kr_opengl_buffer *owned = buffer;
    kr_gl.glDeleteBuffers(1, &owned->name);
    if (owned->memory) {
        kr_gl.glDeleteMemoryObjectsEXT(1, &owned->memory);
    }
    free(owned);
}
