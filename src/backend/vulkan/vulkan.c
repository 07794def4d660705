/* Vulkan: the lane and its buffers. Buffers are in the device's own memory, and transfers pass
 * through a mapped staging buffer. */
#include <stdlib.h>
#include <string.h>

#include "backend/vulkan/lane.h"

enum {
    STAGING_BYTES = 16 << 20
};

static kr_status enumerate(const kr_visibility *visibility, kr_adapters *adapters, kr_error *error)
{
    (void)visibility;
    kr_vulkan_device vulkan;
    kr_status status = kr_vulkan_start(&vulkan, error);
    for (uint32_t i = 0; status == KR_OK && i < vulkan.physical_count; i++) {
        kr_vulkan_describe(vulkan.physicals[i], kr_adapters_add(adapters, i));
    }
    kr_vulkan_end(&vulkan);
    return status;
}

static kr_status make_buffer(const kr_vulkan_device *vulkan, uint64_t size_bytes,
                             VkMemoryPropertyFlags needed, VkMemoryPropertyFlags wished,
                             kr_vulkan_buffer *made, kr_error *error)
{
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size_bytes,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    KR_TRY(KR_VULKAN(error, vkCreateBuffer, vulkan->device, &info, NULL, &made->buffer));
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(vulkan->device, made->buffer, &requirements);
    KR_TRY(kr_vulkan_allocate(vulkan, &requirements, needed, wished, NULL, &made->memory, error));
    return KR_VULKAN(error, vkBindBufferMemory, vulkan->device, made->buffer, made->memory, 0);
}

static void destroy_buffer(VkDevice device, const kr_vulkan_buffer *buffer)
{
    vkDestroyBuffer(device, buffer->buffer, NULL);
    vkFreeMemory(device, buffer->memory, NULL);
}

static kr_status make_pools(kr_vulkan_lane *lane, kr_error *error)
{
    VkDevice device = lane->vulkan.device;
    const VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = lane->vulkan.family,
    };
    KR_TRY(KR_VULKAN(error, vkCreateCommandPool, device, &pool, NULL, &lane->pool));
    const VkCommandBufferAllocateInfo buffers = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = lane->pool,
        .commandBufferCount = KR_COUNT(lane->commands),
    };
    KR_TRY(KR_VULKAN(error, vkAllocateCommandBuffers, device, &buffers, lane->commands));
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    KR_TRY(KR_VULKAN(error, vkCreateFence, device, &fence, NULL, &lane->fence));
    const VkQueryPoolCreateInfo queries = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = 2,
    };
    return KR_VULKAN(error, vkCreateQueryPool, device, &queries, NULL, &lane->timestamps);
}

static kr_status open_lane(const kr_adapter *adapter, const kr_setup *setup, void **handle,
                           kr_notes *notes, kr_error *error)
{
    (void)notes;
    kr_vulkan_lane *lane = *handle = kr_allocate(1, sizeof *lane);
    lane->math = setup->math;
    lane->polls = adapter->kind != KR_DEVICE_CPU;
    KR_TRY(kr_vulkan_start(&lane->vulkan, error));
    KR_TRY(kr_vulkan_open(&lane->vulkan, adapter->index, NULL, error));
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(lane->vulkan.physical, &properties);
    lane->tick_seconds = properties.limits.timestampPeriod * 1e-9;
    KR_TRY(make_pools(lane, error));
    KR_TRY(make_buffer(&lane->vulkan, STAGING_BYTES,
                       VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                       VK_MEMORY_PROPERTY_HOST_CACHED_BIT, &lane->staging, error));
    return KR_VULKAN(error, vkMapMemory, lane->vulkan.device, lane->staging.memory, 0,
                     VK_WHOLE_SIZE, 0, &lane->staging_bytes);
}

static void close_lane(void *handle)
{
    kr_vulkan_lane *lane = handle;
    VkDevice device = lane->vulkan.device;
    if (device) {
        destroy_buffer(device, &lane->staging);
        vkDestroyFence(device, lane->fence, NULL);
        vkDestroyQueryPool(device, lane->timestamps, NULL);
        vkDestroyCommandPool(device, lane->pool, NULL);
    }
    kr_vulkan_end(&lane->vulkan);
    free(lane);
}

static kr_status create_buffer(void *handle, uint64_t size_bytes, void **buffer, kr_error *error)
{
    const kr_vulkan_lane *lane = handle;
    *buffer = kr_allocate(1, sizeof(kr_vulkan_buffer));
    return make_buffer(&lane->vulkan, size_bytes, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0, *buffer,
                       error);
}

static kr_status write_buffer(void *handle, void *buffer, uint64_t offset_bytes, const void *data,
                              uint64_t size_bytes, kr_error *error)
{
    const kr_vulkan_lane *lane = handle;
    const kr_vulkan_buffer *to = buffer;
    for (uint64_t done = 0; done < size_bytes; done += STAGING_BYTES) {
        const VkBufferCopy region = {0, offset_bytes + done,
                                     kr_min(STAGING_BYTES, size_bytes - done)};
        memcpy(lane->staging_bytes, (const char *)data + done, region.size);
        KR_TRY(kr_vulkan_copy_now(lane, lane->staging.buffer, to->buffer, &region, error));
    }
    return KR_OK;
}

static kr_status read_buffer(void *handle, void *buffer, uint64_t offset_bytes, void *data,
                             uint64_t size_bytes, kr_error *error)
{
    const kr_vulkan_lane *lane = handle;
    const kr_vulkan_buffer *from = buffer;
    for (uint64_t done = 0; done < size_bytes; done += STAGING_BYTES) {
        const VkBufferCopy region = {offset_bytes + done, 0,
                                     kr_min(STAGING_BYTES, size_bytes - done)};
        KR_TRY(kr_vulkan_copy_now(lane, from->buffer, lane->staging.buffer, &region, error));
        memcpy((char *)data + done, lane->staging_bytes, region.size);
    }
    return KR_OK;
}

static void free_buffer(void *handle, void *buffer)
{
    destroy_buffer(((const kr_vulkan_lane *)handle)->vulkan.device, buffer);
    free(buffer);
}

const kr_backend kr_backend_vulkan = {
    .enumerate = enumerate,
    .open = open_lane,
    .close = close_lane,
    .create_buffer = create_buffer,
    .write = write_buffer,
    .read = read_buffer,
    .free_buffer = free_buffer,
    .build = kr_vulkan_build,
    .free_kernel = kr_vulkan_free_kernel,
    .prepare = kr_vulkan_prepare,
    .run = kr_vulkan_run,
    .free_batch = kr_vulkan_free_batch,
};
