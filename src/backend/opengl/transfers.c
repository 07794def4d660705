/* Moving bytes between the host and OpenGL's buffers. On a GPU they are staged, because a driver
 * may move a buffer that the host reads out of the device's memory. On the CPU that would only copy
 * them twice. */
#include "backend/opengl/lane.h"

static GLuint name_at(kr_spot spot)
{
    return ((const kr_opengl_buffer *)spot.buffer)->name;
}

static void bind_and_copy(const kr_transfer *copy)
{
    kr_gl.glBindBuffer(GL_COPY_READ_BUFFER, name_at(copy->from));
    kr_gl.glBindBuffer(GL_COPY_WRITE_BUFFER, name_at(copy->to));
    kr_gl.glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER,
                              (GLintptr)copy->from.offset_bytes, (GLintptr)copy->to.offset_bytes,
                              (GLsizeiptr)copy->size_bytes);
}

void kr_opengl_copy(const kr_transfer *copy)
{
    KR_CALLING("glCopyBufferSubData, or its bindings", bind_and_copy(copy));
}

static kr_status start(void *handle, const kr_transfer *transfer, size_t slot, kr_error *error)
{
    kr_opengl_lane *lane = handle;
    kr_opengl_copy(transfer);
    lane->slot_fences[slot] = KR_GL(glFenceSync, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    KR_GL(glFlush);
    return kr_opengl_check("glCopyBufferSubData", error);
}

/* A GPU is polled, as CUDA does it. A CPU's driver needs the core for its work. */
static void wait_for(const kr_opengl_lane *lane, GLsync fence)
{
    const GLuint64 patience_nanoseconds = lane->is_cpu ? 1000000000 : 0;
    while (kr_gl.glClientWaitSync(fence, 0, patience_nanoseconds) == GL_TIMEOUT_EXPIRED) {
    }
}

static kr_status await(void *handle, size_t slot, kr_error *error)
{
    const kr_opengl_lane *lane = handle;
    KR_CALLING("glClientWaitSync", wait_for(lane, lane->slot_fences[slot]));
    KR_GL(glDeleteSync, lane->slot_fences[slot]);
    return kr_opengl_check("glClientWaitSync", error);
}

kr_status kr_opengl_start_staging(kr_opengl_lane *lane, kr_notes *notes, kr_error *error)
{
    if (lane->is_cpu) {
        return KR_OK;
    }
    lane->staging = (kr_staging){.handle = lane, .start = start, .await = await};
    kr_status status = kr_opengl_create_pinned(lane, KR_STAGING_BYTES, &lane->staging.buffer,
                                               &lane->staging.address, error);
    if (status == KR_UNSUPPORTED) {
        kr_notes_add(notes, "transfers are not staged: %s", error->message);
        return KR_OK;
    }
    return status;
}

kr_status kr_opengl_write(void *handle, void *buffer, uint64_t offset_bytes, const void *data,
                          uint64_t size_bytes, kr_error *error)
{
    const kr_opengl_lane *lane = handle;
    const kr_spot to = {buffer, offset_bytes};
    if (lane->staging.buffer) {
        return kr_staging_write(&lane->staging, to, data, size_bytes, error);
    }
    KR_GL(glBindBuffer, GL_COPY_WRITE_BUFFER, name_at(to));
    KR_GL(glBufferSubData, GL_COPY_WRITE_BUFFER, (GLintptr)offset_bytes, (GLsizeiptr)size_bytes,
          data);
    KR_GL(glFinish);
    return kr_opengl_check("glBufferSubData", error);
}

kr_status kr_opengl_read(void *handle, void *buffer, uint64_t offset_bytes, void *data,
                         uint64_t size_bytes, kr_error *error)
{
    const kr_opengl_lane *lane = handle;
    const kr_spot from = {buffer, offset_bytes};
    if (lane->staging.buffer) {
        return kr_staging_read(&lane->staging, from, data, size_bytes, error);
    }
    KR_GL(glBindBuffer, GL_COPY_READ_BUFFER, name_at(from));
    KR_GL(glGetBufferSubData, GL_COPY_READ_BUFFER, (GLintptr)offset_bytes, (GLsizeiptr)size_bytes,
          data);
    return kr_opengl_check("glGetBufferSubData", error);
}

kr_status kr_opengl_transfer_pinned(void *handle, const kr_transfer *transfer, kr_error *error)
{
    KR_TRY(start(handle, transfer, 0, error));
    return await(handle, 0, error);
}
