/* What Vulkan tells of a physical device. */
#include <stdlib.h>
#include <string.h>

#include "backend/vulkan/device.h"
#include "lang/tree/builtins.h"

bool kr_vulkan_has_extension(VkPhysicalDevice physical, const char *name)
{
    uint32_t count = 0;
    if (KR_VULKAN_CALL(vkEnumerateDeviceExtensionProperties, physical, NULL, &count, NULL) <
        VK_SUCCESS) {
        return false;
    }
    VkExtensionProperties *extensions = kr_allocate(count, sizeof *extensions);
    if (KR_VULKAN_CALL(vkEnumerateDeviceExtensionProperties, physical, NULL, &count, extensions) <
        VK_SUCCESS) {
        count = 0;
    }
    bool found = false;
    for (uint32_t i = 0; i < count; i++) {
        found |= strcmp(extensions[i].extensionName, name) == 0;
    }
    free(extensions);
    return found;
}

void kr_vulkan_ask(VkPhysicalDevice physical, void *properties)
{
    VkPhysicalDeviceProperties2 head = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = properties,
    };
    KR_VULKAN_CALL(vkGetPhysicalDeviceProperties2, physical, &head);
}

static void identify(VkPhysicalDevice physical, kr_identity *identity)
{
    VkPhysicalDeviceIDProperties ids = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    kr_vulkan_ask(physical, &ids);
    memcpy(identity->uuid, ids.deviceUUID, KR_UUID_BYTES);
    if (kr_vulkan_has_extension(physical, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME)) {
        VkPhysicalDevicePCIBusInfoPropertiesEXT pci = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
        kr_vulkan_ask(physical, &pci);
        kr_identity_set_pci(identity, pci.pciDomain, pci.pciBus, pci.pciDevice, pci.pciFunction);
    }
}

static void name_driver(VkPhysicalDevice physical, uint32_t version, kr_adapter *adapter)
{
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
        .driverName = "unknown",
        .driverInfo = "driver",
    };
    if (kr_vulkan_has_extension(physical, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) {
        kr_vulkan_ask(physical, &driver);
    }
    bool lavapipe = driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE; /* it calls itself llvmpipe */
    kr_format(adapter->driver, sizeof adapter->driver, "%s %s, Vulkan %u.%u",
              lavapipe ? "lavapipe" : driver.driverName, driver.driverInfo,
              VK_VERSION_MAJOR(version), VK_VERSION_MINOR(version));
}

static kr_device_kind kind_of(VkPhysicalDeviceType type)
{
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return KR_DEVICE_CPU;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return KR_DEVICE_INTEGRATED_GPU;
    case VK_PHYSICAL_DEVICE_TYPE_OTHER:
        return KR_DEVICE_ACCELERATOR;
    default:
        return KR_DEVICE_GPU;
    }
}

static uint64_t largest_local_heap(VkPhysicalDevice physical)
{
    VkPhysicalDeviceMemoryProperties memory;
    KR_VULKAN_CALL(vkGetPhysicalDeviceMemoryProperties, physical, &memory);
    uint64_t largest = 0;
    for (uint32_t i = 0; i < memory.memoryHeapCount; i++) {
        if (memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) {
            largest = kr_max(largest, memory.memoryHeaps[i].size);
        }
    }
    return largest;
}

VkSubgroupFeatureFlags kr_vulkan_subgroup_operations(VkPhysicalDevice physical)
{
    VkPhysicalDeviceSubgroupProperties subgroups = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    kr_vulkan_ask(physical, &subgroups);
    return subgroups.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT ? subgroups.supportedOperations
                                                                   : 0;
}

/* A driver that may choose another size for a shader cannot promise warps. */
static bool has_warps(VkPhysicalDevice physical)
{
    const VkSubgroupFeatureFlags needed =
        VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
        VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
        VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT;
    VkPhysicalDeviceSubgroupProperties subgroups = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceSubgroupSizeControlPropertiesEXT sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT};
    kr_vulkan_ask(physical, &subgroups);
    if (kr_vulkan_has_extension(physical, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)) {
        kr_vulkan_ask(physical, &sizes);
    }
    return subgroups.subgroupSize == KR_WARP_SIZE &&
           sizes.minSubgroupSize == sizes.maxSubgroupSize &&
           (kr_vulkan_subgroup_operations(physical) & needed) == needed;
}

static bool has_half(VkPhysicalDevice physical)
{
    VkPhysicalDeviceShaderFloat16Int8FeaturesKHR small = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES_KHR};
    VkPhysicalDeviceFeatures2 head = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
        .pNext = &small,
    };
    if (kr_vulkan_has_extension(physical, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME)) {
        KR_VULKAN_CALL(vkGetPhysicalDeviceFeatures2, physical, &head);
    }
    return small.shaderFloat16;
}

static void add_atomics(VkPhysicalDevice physical, const char *extension, void *features,
                        kr_vulkan_atomics *atomics)
{
    if (!kr_vulkan_has_extension(physical, extension)) {
        return;
    }
    VkPhysicalDeviceFeatures2 head = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
        .pNext = features,
    };
    KR_VULKAN_CALL(vkGetPhysicalDeviceFeatures2, physical, &head);
    ((VkBaseOutStructure *)features)->pNext = atomics->chain;
    atomics->chain = features;
    atomics->extensions[atomics->extension_count++] = extension;
}

void kr_vulkan_find_atomics(VkPhysicalDevice physical, kr_vulkan_atomics *atomics)
{
    *atomics = (kr_vulkan_atomics){
        .reals.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
        .longs.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES_KHR,
    };
    add_atomics(physical, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, &atomics->reals, atomics);
    add_atomics(physical, VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME, &atomics->longs, atomics);
}

void kr_vulkan_describe(VkPhysicalDevice physical, kr_adapter *adapter)
{
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceFeatures features;
    KR_VULKAN_CALL(vkGetPhysicalDeviceProperties, physical, &properties);
    KR_VULKAN_CALL(vkGetPhysicalDeviceFeatures, physical, &features);
    kr_format(adapter->name, sizeof adapter->name, "%s", properties.deviceName);
    adapter->vendor = properties.vendorID;
    adapter->kind = kind_of(properties.deviceType);
    if (properties.apiVersion < VK_API_VERSION_1_1) {
        kr_format(adapter->problem, sizeof adapter->problem,
                  "the driver has Vulkan 1.0, and 1.1 is needed");
        return;
    }
    identify(physical, &adapter->identity);
    name_driver(physical, properties.apiVersion, adapter);
    adapter->facts.memory_bytes = largest_local_heap(physical);

    VkPhysicalDeviceMaintenance3Properties allocation = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
    kr_vulkan_ask(physical, &allocation);
    const VkPhysicalDeviceLimits *limits = &properties.limits;
    adapter->limits = (kr_limits){
        .buffer_bytes = kr_min(limits->maxStorageBufferRange, allocation.maxMemoryAllocationSize),
        .local_bytes = limits->maxComputeSharedMemorySize,
        .group_items = limits->maxComputeWorkGroupInvocations,
        .cuts_loops = kr_is_llvmpipe(properties.deviceName),
    };
    memcpy(adapter->limits.group_size, limits->maxComputeWorkGroupSize,
           sizeof adapter->limits.group_size);
    memcpy(adapter->limits.groups, limits->maxComputeWorkGroupCount, sizeof adapter->limits.groups);
    adapter->has_half = has_half(physical);
    adapter->has_replay = true;
    kr_vulkan_atomics atomics;
    kr_vulkan_find_atomics(physical, &atomics);
    const VkPhysicalDeviceShaderAtomicFloatFeaturesEXT *reals = &atomics.reals;
    adapter->target = (kr_target){
        .language = KR_LANGUAGE_VULKAN,
        .has_double = features.shaderFloat64,
        .has_int64 = features.shaderInt64,
        .has_unroll_attribute = true,
        .has_warps = has_warps(physical),
        .has_float_atomics =
            reals->shaderBufferFloat32Atomics && reals->shaderSharedFloat32Atomics &&
            reals->shaderBufferFloat32AtomicAdd && reals->shaderSharedFloat32AtomicAdd,
        .has_double_atomics =
            reals->shaderBufferFloat64AtomicAdd && reals->shaderSharedFloat64AtomicAdd,
        .has_int64_atomics =
            atomics.longs.shaderBufferInt64Atomics && atomics.longs.shaderSharedInt64Atomics,
        .max_buffers = (uint32_t)kr_min(limits->maxPerStageDescriptorStorageBuffers,
                                        limits->maxDescriptorSetStorageBuffers),
        .max_scalar_bytes = limits->maxPushConstantsSize,
    };
}
