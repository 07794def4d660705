/* A pipeline cache for each shader, kept for the workers that build it later. A driver's own cache
 * may not show a process what others have built since it started. */
#include "backend/vulkan/lane.h"
#include "base/stash.h"

static void add(int stash, const kr_text *key, VkDevice device, VkPipelineCache cache,
                kr_arena *arena)
{
    size_t size_bytes = 0;
    if (KR_VULKAN_CALL(vkGetPipelineCacheData, device, cache, &size_bytes, NULL) != VK_SUCCESS) {
        return;
    }
    char *data = kr_arena_allocate(arena, size_bytes, 1);
    if (KR_VULKAN_CALL(vkGetPipelineCacheData, device, cache, &size_bytes, data) == VK_SUCCESS) {
        kr_stash_add(stash, key, data, size_bytes);
    }
}

kr_status kr_vulkan_create_pipeline_once(VkDevice device, const kr_build *order, kr_code spirv,
                                         kr_arena *arena, kr_vulkan_kernel *kernel, kr_error *error)
{
    if (order->stash == KR_NO_STASH) {
        return kr_vulkan_create_pipeline(device, order->translation, spirv, VK_NULL_HANDLE, 0,
                                         kernel, error);
    }
    kr_text key = {0};
    kr_text_format(&key, "Vulkan\n%s", order->translation->text);
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    info.pInitialData = kr_stash_find(order->stash, &key, arena, &info.initialDataSize);
    VkPipelineCache cache;
    kr_status status = KR_VULKAN_MAKE(error, vkCreatePipelineCache, device, &info, &cache);
    if (status == KR_OK) {
        status =
            kr_vulkan_create_pipeline(device, order->translation, spirv, cache, 0, kernel, error);
    }
    if (status == KR_OK && !info.pInitialData) {
        add(order->stash, &key, device, cache, arena);
    }
    KR_VULKAN_CALL(vkDestroyPipelineCache, device, cache, NULL);
    kr_text_free(&key);
    return status;
}
