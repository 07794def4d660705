/* What Vulkan tells of a physical device. */
#include <stdlib.h>
#include <string.h>

#include "backend/vulkan/device.h"

static bool has_extension(VkPhysicalDevice physical, const char *name)
{
    uint32_t count = 0;
    vkEnumerateDeviceExtensionProperties(physical, NULL, &count, NULL);
    VkExtensionProperties *extensions = kr_allocate(count, sizeof *extensions);
    vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions);
    bool found = false;
    for (uint32_t i = 0; i < count; i++) {
        found |= strcmp(extensions[i].extensionName, name) == 0;
    }
    free(extensions);
    return found;
}

/* Fills one extending structure, whose sType is set. */
static void ask(VkPhysicalDevice physical, void *properties)
{
    VkPhysicalDeviceProperties2 head = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = properties,
    };
    vkGetPhysicalDeviceProperties2(physical, &head);
}

static void identify(VkPhysicalDevice physical, kr_identity *identity)
{
    VkPhysicalDeviceIDProperties ids = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    ask(physical, &ids);
    memcpy(identity->uuid, ids.deviceUUID, KR_UUID_BYTES);
    if (has_extension(physical, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME)) {
        VkPhysicalDevicePCIBusInfoPropertiesEXT pci = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
        ask(physical, &pci);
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
    if (has_extension(physical, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) {
        ask(physical, &driver);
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
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    uint64_t largest = 0;
    for (uint32_t i = 0; i < memory.memoryHeapCount; i++) {
        if (memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) {
            largest = kr_max(largest, memory.memoryHeaps[i].size);
        }
    }
    return largest;
}

void kr_vulkan_describe(VkPhysicalDevice physical, kr_adapter *adapter)
{
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceFeatures features;
    vkGetPhysicalDeviceProperties(physical, &properties);
    vkGetPhysicalDeviceFeatures(physical, &features);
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
    ask(physical, &allocation);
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
    adapter->target = (kr_target){
        .language = KR_LANGUAGE_VULKAN,
        .has_double = features.shaderFloat64,
        .has_int64 = features.shaderInt64,
        .has_unroll_attribute = true,
        .max_buffers = limits->maxPerStageDescriptorStorageBuffers,
        .max_scalar_bytes = limits->maxPushConstantsSize,
    };
}
