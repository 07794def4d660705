/* The double as a Vulkan driver. Handles are lavapipe's own, so most calls pass straight by. */
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#include "cards/double.h"

#define REAL(call) PFN_##call call

static struct {
    REAL(vkGetDeviceProcAddr);
    REAL(vkEnumerateDeviceExtensionProperties);
    REAL(vkGetPhysicalDeviceProperties);
    REAL(vkGetPhysicalDeviceProperties2);
    REAL(vkGetPhysicalDeviceFeatures);
    REAL(vkGetPhysicalDeviceQueueFamilyProperties);
    REAL(vkGetPhysicalDeviceMemoryProperties);
    REAL(vkGetBufferMemoryRequirements);
    REAL(vkAllocateMemory);
    REAL(vkBeginCommandBuffer);
    REAL(vkCmdBindDescriptorSets);
    REAL(vkCmdDispatch);
    REAL(vkQueueSubmit);
    REAL(vkGetFenceStatus);
    REAL(vkGetQueryPoolResults);
} real;

static uint64_t recorded_launches; /* since a command buffer was last begun or submitted */

static VkResult list_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                                VkExtensionProperties *extensions)
{
    if (kr_double.card->is_bare) {
        *count = 0;
        return VK_SUCCESS;
    }
    return real.vkEnumerateDeviceExtensionProperties(physical, layer, count, extensions);
}

/* The name stays, since llvmpipe's ways with loops stay too. */
static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
    const kr_card *card = kr_double.card;
    VkPhysicalDeviceLimits *limits = &properties->limits;
    real.vkGetPhysicalDeviceProperties(physical, properties);
    properties->apiVersion = VK_API_VERSION_1_1;
    properties->deviceType = card->is_integrated ? VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU
                                                 : VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    limits->maxComputeWorkGroupInvocations = card->group_items;
    limits->maxComputeWorkGroupSize[0] = limits->maxComputeWorkGroupSize[1] = card->group_items;
    limits->maxComputeWorkGroupSize[2] = 64;
    limits->maxComputeSharedMemorySize = card->shared_bytes;
    limits->maxPerStageDescriptorStorageBuffers = card->buffers;
    limits->maxPushConstantsSize = 128;
    limits->minStorageBufferOffsetAlignment = 256;
    limits->nonCoherentAtomSize = 256;
    limits->timestampPeriod = card->tick_nanoseconds;
    limits->timestampComputeAndGraphics = card->timer_bits > 0;
}

static void get_more_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *head)
{
    real.vkGetPhysicalDeviceProperties2(physical, head);
    get_properties(physical, &head->properties);
    for (VkBaseOutStructure *next = head->pNext; next; next = next->pNext) {
        if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES) {
            VkPhysicalDeviceSubgroupProperties *subgroups = (void *)next;
            subgroups->subgroupSize = kr_double.card->subgroup_size;
            if (kr_double.card->is_bare) {
                subgroups->supportedOperations = VK_SUBGROUP_FEATURE_BASIC_BIT;
            }
        } else if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES) {
            VkPhysicalDeviceIDProperties *ids = (void *)next;
            memset(ids->deviceUUID, 1, VK_UUID_SIZE);
            memset(ids->driverUUID, 1 + kr_double_has_fault("two-drivers", ""), VK_UUID_SIZE);
        }
    }
}

static void get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures *features)
{
    real.vkGetPhysicalDeviceFeatures(physical, features);
    features->shaderFloat64 = features->shaderInt64 = !kr_double.card->lacks_64_bits;
}

static void get_families(VkPhysicalDevice physical, uint32_t *count,
                         VkQueueFamilyProperties *families)
{
    real.vkGetPhysicalDeviceQueueFamilyProperties(physical, count, families);
    for (uint32_t i = 0; families && i < *count; i++) {
        families[i].timestampValidBits = kr_double.card->timer_bits;
    }
}

/* The first heap is too small for most buffers, and the device's memory cannot be mapped. */
static void get_memory(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties *memory)
{
    const VkFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    const VkFlags coherent = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    (void)physical;
    *memory = (VkPhysicalDeviceMemoryProperties){
        .memoryTypeCount = 4,
        .memoryTypes = {{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0},
                        {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 1},
                        {visible | coherent, 2},
                        {visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT |
                             (kr_double.card->is_bare ? 0 : coherent),
                         2}},
        .memoryHeapCount = 3,
        .memoryHeaps = {{1 << 14, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
                        {1 << 30, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
                        {1 << 30, 0}},
    };
}

static void get_requirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *requirements)
{
    real.vkGetBufferMemoryRequirements(device, buffer, requirements);
    requirements->memoryTypeBits = 0xF;
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    VkMemoryAllocateInfo plain = *info;
    plain.memoryTypeIndex = 0;
    return real.vkAllocateMemory(device, &plain, allocator, memory);
}

static VkResult begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    recorded_launches = 0;
    return real.vkBeginCommandBuffer(commands, info);
}

static void bind_sets(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
                      uint32_t first, uint32_t count, const VkDescriptorSet *sets,
                      uint32_t offset_count, const uint32_t *offsets)
{
    kr_double.sets_bound++;
    real.vkCmdBindDescriptorSets(commands, point, layout, first, count, sets, offset_count,
                                 offsets);
}

static void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    recorded_launches++;
    real.vkCmdDispatch(commands, x, y, z);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    kr_double_submit(recorded_launches);
    recorded_launches = 0;
    return real.vkQueueSubmit(queue, count, infos, fence);
}

/* Only this call tells of the loss, which is as little as a driver may tell. It waits, since a
 * caller that polls would take the core from lavapipe. */
static VkResult get_fence_status(VkDevice device, VkFence fence)
{
    PFN_vkWaitForFences wait =
        (PFN_vkWaitForFences)real.vkGetDeviceProcAddr(device, "vkWaitForFences");
    VkResult result = wait(device, 1, &fence, VK_TRUE, UINT64_MAX);
    return result == VK_SUCCESS && kr_double.was_reset ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult get_timestamps(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                               size_t size_bytes, void *data, VkDeviceSize stride_bytes,
                               VkQueryResultFlags flags)
{
    VkResult result = real.vkGetQueryPoolResults(device, pool, first, count, size_bytes, data,
                                                 stride_bytes, flags);
    const uint64_t ticks[] = {UINT64_MAX >> (64 - kr_double.card->timer_bits), KR_DOUBLE_TICKS - 1};
    memcpy(data, ticks, sizeof ticks);
    return result;
}

/* For any call that makes one object. What a failure leaves in the handle is undefined. */
static VkResult fail_to_make(void *parent, const void *info, const void *allocator, uint64_t *made)
{
    (void)parent;
    (void)info;
    (void)allocator;
    *made = 0xBAD;
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static PFN_vkVoidFunction device_function(VkDevice device, const char *name);

static const kr_override overrides[] = {
    KR_OVERRIDE(vkGetDeviceProcAddr, device_function),
    KR_OVERRIDE(vkEnumerateDeviceExtensionProperties, list_extensions),
    KR_OVERRIDE(vkGetPhysicalDeviceProperties, get_properties),
    KR_OVERRIDE(vkGetPhysicalDeviceProperties2, get_more_properties),
    KR_OVERRIDE(vkGetPhysicalDeviceFeatures, get_features),
    KR_OVERRIDE(vkGetPhysicalDeviceQueueFamilyProperties, get_families),
    KR_OVERRIDE(vkGetPhysicalDeviceMemoryProperties, get_memory),
    KR_OVERRIDE(vkGetBufferMemoryRequirements, get_requirements),
    KR_OVERRIDE(vkAllocateMemory, allocate),
    KR_OVERRIDE(vkBeginCommandBuffer, begin),
    KR_OVERRIDE(vkCmdBindDescriptorSets, bind_sets),
    KR_OVERRIDE(vkCmdDispatch, dispatch),
    KR_OVERRIDE(vkQueueSubmit, submit),
    KR_OVERRIDE(vkGetFenceStatus, get_fence_status),
    KR_OVERRIDE(vkGetQueryPoolResults, get_timestamps),
    {0},
};

static PFN_vkVoidFunction device_function(VkDevice device, const char *name)
{
    return kr_double_has_fault("fail:", name)
               ? (PFN_vkVoidFunction)fail_to_make
               : kr_double_choose(overrides, name, real.vkGetDeviceProcAddr(device, name));
}

static void *from_lavapipe(const char *name)
{
    return dlsym(dlopen(KR_LAVAPIPE, RTLD_NOW), name);
}

/* The loader looks for these by name. */
VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
    VkResult (*negotiate)(uint32_t *) = from_lavapipe(__func__);
    return negotiate(version);
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
    PFN_vkGetInstanceProcAddr find = from_lavapipe(__func__);
    return kr_double_choose(overrides, name, find(instance, name));
}
