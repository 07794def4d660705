#include "backend/vulkan/device.h"

enum {
    MOST_FAMILIES = 16
};

kr_status kr_vulkan_check(VkResult result, const char *call, kr_error *error)
{
    static const char *const names[] = {
        [-VK_ERROR_OUT_OF_HOST_MEMORY] = "VK_ERROR_OUT_OF_HOST_MEMORY",
        [-VK_ERROR_OUT_OF_DEVICE_MEMORY] = "VK_ERROR_OUT_OF_DEVICE_MEMORY",
        [-VK_ERROR_INITIALIZATION_FAILED] = "VK_ERROR_INITIALIZATION_FAILED",
        [-VK_ERROR_DEVICE_LOST] = "VK_ERROR_DEVICE_LOST",
        [-VK_ERROR_MEMORY_MAP_FAILED] = "VK_ERROR_MEMORY_MAP_FAILED",
        [-VK_ERROR_LAYER_NOT_PRESENT] = "VK_ERROR_LAYER_NOT_PRESENT",
        [-VK_ERROR_EXTENSION_NOT_PRESENT] = "VK_ERROR_EXTENSION_NOT_PRESENT",
        [-VK_ERROR_FEATURE_NOT_PRESENT] = "VK_ERROR_FEATURE_NOT_PRESENT",
        [-VK_ERROR_INCOMPATIBLE_DRIVER] = "VK_ERROR_INCOMPATIBLE_DRIVER",
        [-VK_ERROR_TOO_MANY_OBJECTS] = "VK_ERROR_TOO_MANY_OBJECTS",
    };
    if (result >= VK_SUCCESS) {
        return KR_OK;
    }
    kr_error_set(error, "%s gave %s (%d)", call,
                 result > -(int)KR_COUNT(names) ? names[-result] : "an error", result);
    if (result == VK_ERROR_DEVICE_LOST) {
        kr_explain_reset(error);
    }
    return KR_FAILED;
}

/* A family without graphics starts its work a little sooner. One without a clock comes last. */
static int merit_of(const VkQueueFamilyProperties *family)
{
    if (!(family->queueFlags & VK_QUEUE_COMPUTE_BIT)) {
        return 0;
    }
    return family->timestampValidBits == 0 ? 1 : family->queueFlags & VK_QUEUE_GRAPHICS_BIT ? 2 : 3;
}

static kr_status choose_family(kr_vulkan_device *vulkan, kr_error *error)
{
    VkQueueFamilyProperties families[MOST_FAMILIES] = {0};
    VkPhysicalDeviceProperties properties;
    uint32_t count = MOST_FAMILIES;
    KR_VULKAN_CALL(vkGetPhysicalDeviceProperties, vulkan->physical, &properties);
    KR_VULKAN_CALL(vkGetPhysicalDeviceQueueFamilyProperties, vulkan->physical, &count, families);
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++) {
        best = merit_of(&families[i]) > merit_of(&families[best]) ? i : best;
    }
    if (merit_of(&families[best]) == 0) {
        return KR_FAIL(error, KR_UNAVAILABLE, "the device has no compute queue");
    }
    vulkan->family = best;
    vulkan->timer =
        (kr_timer){families[best].timestampValidBits, properties.limits.timestampPeriod * 1e-9};
    return KR_OK;
}

kr_status kr_vulkan_open(kr_vulkan_device *vulkan, uint32_t index, const char *extension,
                         void *extension_features, kr_error *error)
{
    vulkan->index = index;
    vulkan->physical = vulkan->physicals[index];
    KR_TRY(choose_family(vulkan, error));

    /* Robust buffer access stays off: the other APIs do not pay for it either. */
    VkPhysicalDeviceFeatures offered;
    KR_VULKAN_CALL(vkGetPhysicalDeviceFeatures, vulkan->physical, &offered);
    vulkan->features = (VkPhysicalDeviceFeatures){
        .shaderFloat64 = offered.shaderFloat64,
        .shaderInt64 = offered.shaderInt64,
    };
    vulkan->subgroup_operations = kr_vulkan_subgroup_operations(vulkan->physical);
    kr_vulkan_atomics atomics;
    kr_vulkan_find_atomics(vulkan->physical, &atomics);
    atomics.extensions[atomics.extension_count] = extension;
    if (extension_features) {
        ((VkBaseOutStructure *)extension_features)->pNext = atomics.chain;
        atomics.chain = extension_features;
    }
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = vulkan->family,
        .queueCount = 1,
        .pQueuePriorities = &priority,
    };
    const VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = atomics.chain,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = atomics.extension_count + (extension != NULL),
        .ppEnabledExtensionNames = atomics.extensions,
        .pEnabledFeatures = &vulkan->features,
    };
    VkDevice device;
    KR_TRY(KR_VULKAN(error, vkCreateDevice, vulkan->physical, &info, NULL, &device));
    vulkan->device = device;
    volkLoadDevice(device);
    KR_VULKAN_CALL(vkGetDeviceQueue, device, vulkan->family, 0, &vulkan->queue);
    return KR_OK;
}

bool kr_vulkan_find_memory(const kr_vulkan_device *vulkan, const VkMemoryRequirements *requirements,
                           VkMemoryPropertyFlags properties, uint32_t *type)
{
    VkPhysicalDeviceMemoryProperties memory;
    KR_VULKAN_CALL(vkGetPhysicalDeviceMemoryProperties, vulkan->physical, &memory);
    for (*type = 0; *type < memory.memoryTypeCount; ++*type) {
        const VkMemoryType *candidate = &memory.memoryTypes[*type];
        if (requirements->memoryTypeBits >> *type & 1 &&
            (candidate->propertyFlags & properties) == properties &&
            memory.memoryHeaps[candidate->heapIndex].size >= requirements->size) {
            return true;
        }
    }
    return false;
}

kr_status kr_vulkan_allocate(const kr_vulkan_device *vulkan,
                             const VkMemoryRequirements *requirements, VkMemoryPropertyFlags needed,
                             VkMemoryPropertyFlags wished, const void *next, VkDeviceMemory *memory,
                             kr_error *error)
{
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = next,
        .allocationSize = requirements->size,
    };
    if (!kr_vulkan_find_memory(vulkan, requirements, needed | wished, &info.memoryTypeIndex) &&
        !kr_vulkan_find_memory(vulkan, requirements, needed, &info.memoryTypeIndex)) {
        return KR_FAIL(error, KR_UNSUPPORTED, "the device has no suitable heap that holds %s",
                       kr_label_exact_bytes(requirements->size).text);
    }
    return KR_VULKAN_MAKE(error, vkAllocateMemory, vulkan->device, &info, memory);
}
