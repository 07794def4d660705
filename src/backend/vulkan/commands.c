/* Recording and submitting. Recording is part of a run, as issuing is on the other APIs. They start
 * the device on the first launch while the host issues the rest, so here a run is submitted in
 * pieces, a small one first, and the host records each while the device works on the one before.
 * Only a batch that was recorded ahead has command buffers that are used again.
 *
 * A barrier costs a microsecond or two. None is needed after work that has been awaited, since the
 * fence and the next submission carry its writes over. */
#include <stdlib.h>

#include "backend/vulkan/lane.h"
#include "base/clock.h"

enum {
    FIRST_PIECE = 8
};

typedef struct {
    VkDescriptorSet set;
    unsigned char scalars[KR_MAX_SCALARS_BYTES];
} prepared_launch;

typedef struct {
    VkDescriptorPool pool;
    bool has_copies;
    prepared_launch launches[];
} prepared_batch;

typedef struct {
    VkPipelineStageFlags stages;
    VkAccessFlags writes;
    VkAccessFlags reads;
} scope;

static const scope shaders = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                              VK_ACCESS_SHADER_READ_BIT};
static const scope downloads = {VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT,
                                VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
static const scope everything = {
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT |
        VK_PIPELINE_STAGE_HOST_BIT,
    VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_HOST_READ_BIT,
};

static void order_within(VkCommandBuffer commands, const scope *within)
{
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = within->writes,
        .dstAccessMask = within->writes | within->reads,
    };
    vkCmdPipelineBarrier(commands, within->stages, within->stages, 0, 1, &barrier, 0, NULL, 0,
                         NULL);
}

kr_status kr_vulkan_make_commands(const kr_vulkan_lane *lane, uint32_t count,
                                  VkCommandBuffer *commands, kr_error *error)
{
    const VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = lane->pool,
        .commandBufferCount = count,
    };
    return KR_VULKAN(error, vkAllocateCommandBuffers, lane->vulkan.device, &info, commands);
}

static kr_status begin_for(VkCommandBufferUsageFlags usage, VkCommandBuffer commands,
                           kr_error *error)
{
    const VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = usage,
    };
    return KR_VULKAN(error, vkBeginCommandBuffer, commands, &info);
}

static kr_status begin(VkCommandBuffer commands, kr_error *error)
{
    return begin_for(VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, commands, error);
}

static kr_status submit(const kr_vulkan_lane *lane, const VkCommandBuffer *commands, uint32_t count,
                        VkFence fence, kr_error *error)
{
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = count,
        .pCommandBuffers = commands,
    };
    return KR_VULKAN(error, vkQueueSubmit, lane->vulkan.queue, 1, &info, fence);
}

static kr_status end_and_submit(const kr_vulkan_lane *lane, VkCommandBuffer commands, VkFence fence,
                                kr_error *error)
{
    KR_TRY(KR_VULKAN(error, vkEndCommandBuffer, commands));
    return submit(lane, &commands, 1, fence, error);
}

static VkResult poll_fence(VkDevice device, VkFence fence)
{
    VkResult result;
    do {
        result = vkGetFenceStatus(device, fence);
    } while (result == VK_NOT_READY);
    return result;
}

/* CUDA and OpenCL spin while they wait for a GPU, and a thread that sleeps takes some 35 us longer
 * to see the end. A CPU's driver needs the core for its work. */
static kr_status await(const kr_vulkan_lane *lane, VkFence fence, kr_error *error)
{
    VkDevice device = lane->vulkan.device;
    if (lane->is_cpu) {
        KR_TRY(KR_VULKAN(error, vkWaitForFences, device, 1, &fence, VK_TRUE, UINT64_MAX));
    } else {
        VkResult result = KR_CALLING("vkGetFenceStatus", poll_fence(device, fence));
        KR_TRY(kr_vulkan_check(result, "vkGetFenceStatus", error));
    }
    return KR_VULKAN(error, vkResetFences, device, 1, &fence);
}

kr_status kr_vulkan_record_barrier(kr_vulkan_lane *lane, kr_error *error)
{
    KR_TRY(kr_vulkan_make_commands(lane, 1, &lane->barrier, error));
    KR_TRY(begin_for(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, lane->barrier, error));
    order_within(lane->barrier, &everything);
    return KR_VULKAN(error, vkEndCommandBuffer, lane->barrier);
}

kr_status kr_vulkan_settle(kr_vulkan_lane *lane, kr_error *error)
{
    lane->is_busy = false;
    KR_TRY(submit(lane, &lane->barrier, 1, lane->slot_fences[0], error));
    return await(lane, lane->slot_fences[0], error);
}

kr_status kr_vulkan_start_transfer(void *handle, const kr_transfer *transfer, size_t slot,
                                   kr_error *error)
{
    kr_vulkan_lane *lane = handle;
    VkCommandBuffer commands = lane->slot_commands[slot];
    const kr_vulkan_buffer *from = transfer->from.buffer;
    const kr_vulkan_buffer *to = transfer->to.buffer;
    const VkBufferCopy region = {transfer->from.offset_bytes, transfer->to.offset_bytes,
                                 transfer->size_bytes};
    KR_TRY(begin(commands, error));
    if (lane->is_busy) {
        order_within(commands, &everything);
        lane->is_busy = false;
    }
    KR_VULKAN_CALL(vkCmdCopyBuffer, commands, from->buffer, to->buffer, 1, &region);
    if (to->address) {
        order_within(commands, &downloads);
    }
    return end_and_submit(lane, commands, lane->slot_fences[slot], error);
}

kr_status kr_vulkan_await_transfer(void *handle, size_t slot, kr_error *error)
{
    const kr_vulkan_lane *lane = handle;
    return await(lane, lane->slot_fences[slot], error);
}

static kr_status make_set(VkDevice device, VkDescriptorPool pool, const kr_bound_command *command,
                          VkDescriptorSet *set, kr_error *error)
{
    const kr_vulkan_kernel *kernel = command->kernel;
    const VkDescriptorSetAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &kernel->set_layout,
    };
    KR_TRY(KR_VULKAN(error, vkAllocateDescriptorSets, device, &info, set));
    uint32_t binding = 0;
    for (size_t i = 0; i < command->argument_count; i++) {
        const kr_vulkan_buffer *buffer = command->arguments[i].buffer;
        if (buffer) {
            const VkDescriptorBufferInfo range = {buffer->buffer, KR_GUARD_BYTES, VK_WHOLE_SIZE};
            const VkWriteDescriptorSet write = {
                .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                .dstSet = *set,
                .dstBinding = binding++,
                .descriptorCount = 1,
                .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                .pBufferInfo = &range,
            };
            KR_VULKAN_CALL(vkUpdateDescriptorSets, device, 1, &write, 0, NULL);
        }
    }
    return KR_OK;
}

static bool binds_alike(const kr_bound_command *a, const kr_bound_command *b)
{
    bool alike = a->kernel == b->kernel;
    for (size_t i = 0; alike && i < a->argument_count; i++) {
        alike = a->arguments[i].buffer == b->arguments[i].buffer;
    }
    return alike;
}

/* A pool may not be empty. */
static uint32_t count_descriptors(const kr_bound_batch *batch)
{
    uint32_t count = 1;
    for (const kr_bound_command *command = batch->commands;
         command < batch->commands + batch->count; command++) {
        for (size_t i = 0; command->kernel && i < command->argument_count; i++) {
            count += command->arguments[i].buffer != NULL;
        }
    }
    return count;
}

kr_status kr_vulkan_prepare(void *handle, kr_bound_batch *batch, kr_error *error)
{
    VkDevice device = ((const kr_vulkan_lane *)handle)->vulkan.device;
    prepared_batch *prepared = batch->prepared =
        kr_allocate(1, sizeof *prepared + batch->count * sizeof(prepared_launch));
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count_descriptors(batch)};
    const VkDescriptorPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = (uint32_t)batch->count,
        .poolSizeCount = 1,
        .pPoolSizes = &size,
    };
    KR_TRY(KR_VULKAN_MAKE(error, vkCreateDescriptorPool, device, &info, &prepared->pool));
    for (size_t i = 0; i < batch->count; i++) {
        const kr_bound_command *command = &batch->commands[i];
        prepared_launch *launch = &prepared->launches[i];
        if (!command->kernel) {
            prepared->has_copies = true;
            continue;
        }
        kr_pack_scalars(command, launch->scalars);
        if (i > 0 && binds_alike(command, command - 1)) {
            launch->set = launch[-1].set;
        } else {
            KR_TRY(make_set(device, prepared->pool, command, &launch->set, error));
        }
    }
    return KR_OK;
}

void kr_vulkan_free_batch(void *handle, kr_bound_batch *batch)
{
    prepared_batch *prepared = batch->prepared;
    KR_VULKAN_CALL(vkDestroyDescriptorPool, ((const kr_vulkan_lane *)handle)->vulkan.device,
                   prepared->pool, NULL);
    free(prepared);
}

static void record_copy(VkCommandBuffer commands, const kr_bound_command *command)
{
    const kr_vulkan_buffer *from = command->arguments[0].buffer;
    const kr_vulkan_buffer *to = command->arguments[1].buffer;
    const VkBufferCopy region = {KR_GUARD_BYTES, KR_GUARD_BYTES, command->copy_bytes};
    vkCmdCopyBuffer(commands, from->buffer, to->buffer, 1, &region);
}

/* What a command buffer has bound now. */
typedef struct {
    const kr_vulkan_kernel *kernel;
    VkDescriptorSet set;
} bindings;

static void record_launch(VkCommandBuffer commands, const kr_bound_command *command,
                          const prepared_launch *launch, bindings *bound)
{
    const kr_vulkan_kernel *kernel = command->kernel;
    if (kernel != bound->kernel) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
    }
    if (launch->set != bound->set) {
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->layout, 0, 1,
                                &launch->set, 0, NULL);
    }
    *bound = (bindings){kernel, launch->set};
    if (kernel->scalar_bytes > 0) {
        vkCmdPushConstants(commands, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                           kernel->scalar_bytes, launch->scalars);
    }
    vkCmdDispatch(commands, command->groups[0], command->groups[1], command->groups[2]);
}

/* `may_follow` tells that commands of this batch may be under way when the first of these starts.
 * Each command leaves word of itself once, as on the APIs where it is one call. */
static void record(VkCommandBuffer commands, const kr_bound_batch *batch, uint64_t first,
                   uint64_t end, bool may_follow)
{
    const prepared_batch *prepared = batch->prepared;
    bindings bound = {0};
    for (uint64_t i = first; i < end; i++) {
        const kr_bound_command *command = &batch->commands[kr_command_at(batch, i)];
        const prepared_launch *launch = &prepared->launches[kr_command_at(batch, i)];
        const char *outer =
            kr_call_begin(command->kernel ? "vkCmdDispatch, or its barrier or bindings"
                                          : "vkCmdCopyBuffer, or its barrier");
        if (i > first || may_follow) {
            order_within(commands, prepared->has_copies ? &everything : &shaders);
        }
        if (command->kernel) {
            record_launch(commands, command, launch, &bound);
        } else {
            record_copy(commands, command);
        }
        kr_call_end(&outer);
    }
}

kr_status kr_vulkan_record(void *handle, const kr_bound_batch *batch, size_t first, size_t end,
                           void **recording, kr_error *error)
{
    VkCommandBuffer commands;
    KR_TRY(kr_vulkan_make_commands(handle, 1, &commands, error));
    *recording = commands;
    KR_TRY(begin_for(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, commands, error));
    record(commands, batch, first, end, false);
    return KR_VULKAN(error, vkEndCommandBuffer, commands);
}

void kr_vulkan_free_recording(void *handle, void *recording)
{
    const kr_vulkan_lane *lane = handle;
    KR_VULKAN_CALL(vkFreeCommandBuffers, lane->vulkan.device, lane->pool, 1,
                   &(VkCommandBuffer){recording});
}

static void start_timer(const kr_vulkan_lane *lane, VkCommandBuffer commands)
{
    vkCmdResetQueryPool(commands, lane->timestamps, 0, 2);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, lane->timestamps, 0);
}

static void stop_timer(const kr_vulkan_lane *lane, VkCommandBuffer commands)
{
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, lane->timestamps, 1);
}

static kr_status read_timestamps(const kr_vulkan_lane *lane, double host_seconds, double *seconds,
                                 kr_error *error)
{
    uint64_t ticks[2];
    KR_TRY(KR_VULKAN(error, vkGetQueryPoolResults, lane->vulkan.device, lane->timestamps, 0, 2,
                     sizeof ticks, ticks, sizeof ticks[0],
                     VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    *seconds = kr_timer_span(&lane->vulkan.timer, ticks[0], ticks[1], host_seconds);
    return KR_OK;
}

/* This and the next give `fence` to their last submission. */
static kr_status issue(const kr_vulkan_lane *lane, const kr_bound_batch *batch, uint64_t total,
                       bool timed, VkFence fence, kr_error *error)
{
    uint64_t done = 0;
    uint64_t piece = kr_min(FIRST_PIECE, batch->longest_piece);
    for (size_t i = 0; done < total; i = (i + 1) % KR_VULKAN_PIECES) {
        VkCommandBuffer commands = lane->commands[i];
        uint64_t end = kr_min(done + piece, total);
        KR_TRY(begin(commands, error));
        if (timed && done == 0) {
            start_timer(lane, commands);
        }
        record(commands, batch, done, end, done > 0);
        if (timed && end == total) {
            stop_timer(lane, commands);
        }
        if (end < total && i + 1 == KR_VULKAN_PIECES) {
            KR_TRY(end_and_submit(lane, commands, lane->fence, error));
            KR_TRY(await(lane, lane->fence, error));
        } else {
            KR_TRY(end_and_submit(lane, commands, end == total ? fence : VK_NULL_HANDLE, error));
        }
        done = end;
        piece = kr_piece_after(batch, piece);
    }
    return KR_OK;
}

static kr_status replay(const kr_vulkan_lane *lane, const kr_bound_batch *batch, uint64_t total,
                        bool timed, VkFence fence, kr_error *error)
{
    if (timed) {
        KR_TRY(begin(lane->commands[0], error));
        start_timer(lane, lane->commands[0]);
        KR_TRY(end_and_submit(lane, lane->commands[0], VK_NULL_HANDLE, error));
    }
    for (uint64_t i = 0; i < total; i++) {
        bool is_last = !timed && i + 1 == total;
        const VkCommandBuffer commands[] = {lane->barrier, kr_recording_at(batch, i)};
        uint32_t skipped = i == 0; /* the first follows work that has been awaited */
        KR_TRY(
            submit(lane, commands + skipped, 2 - skipped, is_last ? fence : VK_NULL_HANDLE, error));
    }
    if (timed) {
        KR_TRY(begin(lane->commands[1], error));
        stop_timer(lane, lane->commands[1]);
        KR_TRY(end_and_submit(lane, lane->commands[1], fence, error));
    }
    return KR_OK;
}

kr_status kr_vulkan_run(void *handle, const kr_bound_batch *batch, uint64_t total, bool waits,
                        double *device_seconds, kr_error *error)
{
    kr_vulkan_lane *lane = handle;
    lane->is_busy = !waits;
    bool timed = device_seconds && lane->vulkan.timer.bits > 0;
    double start = timed ? kr_clock_seconds() : 0;
    VkFence fence = waits ? lane->fence : VK_NULL_HANDLE;
    kr_status status =
        (batch->recordings ? replay : issue)(lane, batch, total, timed, fence, error);
    if (status == KR_OK && waits) {
        status = await(lane, fence, error);
    }
    if (status != KR_OK) {
        /* The caller is about to free what the commands use. */
        KR_VULKAN_CALL(vkQueueWaitIdle, lane->vulkan.queue);
        return status;
    }
    return timed ? read_timestamps(lane, kr_clock_seconds() - start, device_seconds, error) : KR_OK;
}
