#include "backend/vulkan/export.h"

#include <stdlib.h>
#include <string.h>

#include "backend/validation.h"
#include "backend/vulkan/device.h"

static bool can_export(VkPhysicalDevice physical, const uint8_t *driver_uuid)
{
    const VkPhysicalDeviceExternalBufferInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
        .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
    };
    VkExternalBufferProperties external = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
    VkPhysicalDeviceIDProperties ids = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    KR_VULKAN_CALL(vkGetPhysicalDeviceExternalBufferProperties, physical, &buffer, &external);
    kr_vulkan_ask(physical, &ids);
    VkExternalMemoryFeatureFlags features =
        external.externalMemoryProperties.externalMemoryFeatures;
    return (features & VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT) &&
           !(features & VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT) &&
           memcmp(ids.driverUUID, driver_uuid, KR_UUID_BYTES) == 0;
}

/* Where Vulkan's layers are missing, the importer is still validated on the buffers that it races.
 */
static kr_status start(kr_vulkan_device *vulkan, kr_error *error)
{
    if (kr_validation_is_on() && kr_vulkan_start(vulkan, true, error) == KR_OK) {
        return KR_OK;
    }
    kr_vulkan_end(vulkan);
    return kr_vulkan_start(vulkan, false, error);
}

static kr_status open_device(const kr_identity *identity, const uint8_t *driver_uuid,
                             kr_vulkan_device *vulkan, kr_error *error)
{
    KR_TRY(start(vulkan, error));
    for (uint32_t i = 0; i < vulkan->physical_count; i++) {
        kr_adapter adapter = {0};
        kr_vulkan_describe(vulkan->physicals[i], &adapter);
        if (kr_identity_same(&adapter.identity, identity) &&
            can_export(vulkan->physicals[i], driver_uuid)) {
            return kr_vulkan_open(vulkan, i, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, NULL, error);
        }
    }
    return KR_FAIL(error, KR_UNAVAILABLE, "Vulkan cannot export this driver's memory");
}

kr_status kr_exporter_open(const kr_identity *identity, const uint8_t driver_uuid[KR_UUID_BYTES],
                           kr_exporter **exporter, kr_error *error)
{
    *exporter = kr_allocate(1, sizeof **exporter);
    kr_status status = open_device(identity, driver_uuid, *exporter, error);
    if (status != KR_OK) {
        kr_exporter_close(*exporter);
        *exporter = NULL;
    }
    return status;
}

void kr_exporter_close(kr_exporter *exporter)
{
    if (exporter) {
        kr_vulkan_end(exporter);
    }
    free(exporter);
}

kr_status kr_exporter_allocate(const kr_exporter *exporter, uint64_t size_bytes, int *descriptor,
                               kr_error *error)
{
    const VkExportMemoryAllocateInfo export = {
        .sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
        .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
    };
    const VkMemoryRequirements requirements = {.size = size_bytes, .memoryTypeBits = UINT32_MAX};
    VkMemoryGetFdInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
        .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
    };
    KR_TRY(kr_vulkan_allocate(exporter, &requirements, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0,
                              &export, &info.memory, error));
    kr_status status = KR_VULKAN(error, vkGetMemoryFdKHR, exporter->device, &info, descriptor);
    KR_VULKAN_CALL(vkFreeMemory, exporter->device, info.memory, NULL);
    return status;
}
