/* Vulkan: the lane and its buffers. Buffers are in the device's own memory, and pinned memory is a
 * mapped buffer in the host's. On the CPU those are the same, so nothing is staged there. */
#include <stdlib.h>
#include <string.h>

#include "backend/validation.h"
#include "backend/vulkan/lane.h"

/* Every device has such memory, so nothing needs flushing. */
static const VkMemoryPropertyFlags mappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

static kr_status enumerate(const kr_visibility *visibility, kr_adapters *adapters, kr_error *error)
{
    (void)visibility;
    kr_vulkan_device vulkan;
    kr_status status = kr_vulkan_start(&vulkan, false, error);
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
    KR_TRY(KR_VULKAN_MAKE(error, vkCreateBuffer, vulkan->device, &info, &made->buffer));
    VkMemoryRequirements requirements;
    KR_VULKAN_CALL(vkGetBufferMemoryRequirements, vulkan->device, made->buffer, &requirements);
    KR_TRY(kr_vulkan_allocate(vulkan, &requirements, needed, wished, NULL, &made->memory, error));
    return KR_VULKAN(error, vkBindBufferMemory, vulkan->device, made->buffer, made->memory, 0);
}

/* The host reads memory that it does not cache many times more slowly. */
static kr_status create_pinned(void *handle, uint64_t size_bytes, void **buffer, void **address,
                               kr_error *error)
{
    const kr_vulkan_lane *lane = handle;
    kr_vulkan_buffer *made = *buffer = kr_allocate(1, sizeof *made);
    KR_TRY(make_buffer(&lane->vulkan, size_bytes, mappable, VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
                       made, error));
    KR_TRY(KR_VULKAN(error, vkMapMemory, lane->vulkan.device, made->memory, 0, VK_WHOLE_SIZE, 0,
                     address));
    made->address = *address;
    return KR_OK;
}

static kr_status create_buffer(void *handle, uint64_t size_bytes, void **buffer, kr_error *error)
{
    const kr_vulkan_lane *lane = handle;
    if (lane->is_cpu) {
        return create_pinned(handle, size_bytes, buffer, &(void *){NULL}, error);
    }
    *buffer = kr_allocate(1, sizeof(kr_vulkan_buffer));
    return make_buffer(&lane->vulkan, size_bytes, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0, *buffer,
                       error);
}

static void free_buffer(void *handle, void *buffer)
{
    VkDevice device = ((const kr_vulkan_lane *)handle)->vulkan.device;
    kr_vulkan_buffer *owned = buffer;
    KR_VULKAN_CALL(vkDestroyBuffer, device, owned->buffer, NULL);
    KR_VULKAN_CALL(vkFreeMemory, device, owned->memory, NULL);
    free(owned);
}

static kr_status make_pools(kr_vulkan_lane *lane, kr_error *error)
{
    VkDevice device = lane->vulkan.device;
    const VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = lane->vulkan.family,
    };
    KR_TRY(KR_VULKAN_MAKE(error, vkCreateCommandPool, device, &pool, &lane->pool));
    KR_TRY(kr_vulkan_make_commands(lane, KR_VULKAN_PIECES, lane->commands, error));
    KR_TRY(kr_vulkan_make_commands(lane, KR_STAGING_SLOTS, lane->slot_commands, error));
    KR_TRY(kr_vulkan_record_barrier(lane, error));
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    KR_TRY(KR_VULKAN_MAKE(error, vkCreateFence, device, &fence, &lane->fence));
    for (size_t slot = 0; slot < KR_STAGING_SLOTS; slot++) {
        KR_TRY(KR_VULKAN_MAKE(error, vkCreateFence, device, &fence, &lane->slot_fences[slot]));
    }
    const VkQueryPoolCreateInfo queries = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = 2,
    };
    return KR_VULKAN_MAKE(error, vkCreateQueryPool, device, &queries, &lane->timestamps);
}

static bool is_same(const kr_adapter *a, const kr_adapter *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->driver, b->driver) == 0 &&
           strcmp(a->identity.pci_address, b->identity.pci_address) == 0;
}

/* Vulkan does not promise every process one order of devices. */
static kr_status open_device(kr_vulkan_device *vulkan, const kr_adapter *adapter, kr_error *error)
{
    for (uint32_t turn = 0; turn < vulkan->physical_count; turn++) {
        uint32_t index = (adapter->index + turn) % vulkan->physical_count;
        kr_adapter found = {0};
        kr_vulkan_describe(vulkan->physicals[index], &found);
        if (is_same(&found, adapter)) {
            return kr_vulkan_open(vulkan, index, NULL, NULL, error);
        }
    }
    return KR_FAIL(error, KR_FAILED, "the device is no longer listed");
}

static void note_handicaps(const kr_vulkan_device *vulkan, kr_notes *notes)
{
    if (vulkan->messenger) {
        kr_validation_note(KR_VULKAN_CHECKER, notes);
    }
    const VkMemoryRequirements any = {.memoryTypeBits = UINT32_MAX};
    if (!kr_vulkan_find_memory(vulkan, &any, mappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
                               &(uint32_t){0})) {
        kr_notes_add(notes, "the driver has no coherent memory that the host caches, so reading "
                            "from the device is slower than Vulkan need be");
    }
}

static kr_status open_lane(const kr_adapter *adapter, const kr_setup *setup, void **handle,
                           kr_notes *notes, kr_error *error)
{
    kr_vulkan_lane *lane = *handle = kr_allocate(1, sizeof *lane);
    lane->math = setup->math;
    lane->is_cpu = adapter->kind == KR_DEVICE_CPU;
    KR_TRY(kr_vulkan_start(&lane->vulkan, kr_validation_is_on(), error));
    KR_TRY(open_device(&lane->vulkan, adapter, error));
    note_handicaps(&lane->vulkan, notes);
    KR_TRY(make_pools(lane, error));
    lane->staging = (kr_staging){
        .handle = lane, .start = kr_vulkan_start_transfer, .await = kr_vulkan_await_transfer};
    return lane->is_cpu ? KR_OK
                        : create_pinned(lane, KR_STAGING_BYTES, &lane->staging.buffer,
                                        &lane->staging.address, error);
}

static void close_lane(void *handle)
{
    kr_vulkan_lane *lane = handle;
    VkDevice device = lane->vulkan.device;
    if (lane->staging.buffer) {
        free_buffer(lane, lane->staging.buffer);
    }
    if (device) {
        for (size_t slot = 0; slot < KR_STAGING_SLOTS; slot++) {
            KR_VULKAN_CALL(vkDestroyFence, device, lane->slot_fences[slot], NULL);
        }
        KR_VULKAN_CALL(vkDestroyFence, device, lane->fence, NULL);
        KR_VULKAN_CALL(vkDestroyQueryPool, device, lane->timestamps, NULL);
        KR_VULKAN_CALL(vkDestroyCommandPool, device, lane->pool, NULL);
    }
    kr_vulkan_end(&lane->vulkan);
    free(lane);
}

static kr_status write_buffer(void *handle, void *buffer, uint64_t offset_bytes, const void *data,
                              uint64_t size_bytes, kr_error *error)
{
    const kr_vulkan_lane *lane = handle;
    const kr_vulkan_buffer *to = buffer;
    if (to->address) {
        memcpy(to->address + offset_bytes, data, size_bytes);
        return KR_OK;
    }
    return kr_staging_write(&lane->staging, (kr_spot){buffer, offset_bytes}, data, size_bytes,
                            error);
}

static kr_status read_buffer(void *handle, void *buffer, uint64_t offset_bytes, void *data,
                             uint64_t size_bytes, kr_error *error)
{
    kr_vulkan_lane *lane = handle;
    const kr_vulkan_buffer *from = buffer;
    if (from->address) {
        KR_TRY(kr_vulkan_settle(lane, error));
        memcpy(data, from->address + offset_bytes, size_bytes);
        return KR_OK;
    }
    return kr_staging_read(&lane->staging, (kr_spot){buffer, offset_bytes}, data, size_bytes,
                           error);
}

static kr_status transfer_pinned(void *handle, const kr_transfer *transfer, kr_error *error)
{
    KR_TRY(kr_vulkan_start_transfer(handle, transfer, 0, error));
    return kr_vulkan_await_transfer(handle, 0, error);
}

const kr_backend kr_backend_vulkan = {
    .enumerate = enumerate,
    .open = open_lane,
    .close = close_lane,
    .create_buffer = create_buffer,
    .write = write_buffer,
    .read = read_buffer,
    .free_buffer = free_buffer,
    .create_pinned = create_pinned,
    .transfer_pinned = transfer_pinned,
    .free_pinned = free_buffer,
    .build = kr_vulkan_build,
    .free_kernel = kr_vulkan_free_kernel,
    .inspect = kr_vulkan_inspect,
    .prepare = kr_vulkan_prepare,
    .run = kr_vulkan_run,
    .free_batch = kr_vulkan_free_batch,
    .record = kr_vulkan_record,
    .free_recording = kr_vulkan_free_recording,
};
