/* The instance, with the validation layers where they are asked for. */
#include <stdlib.h>

#include "backend/validation.h"
#include "backend/vulkan/device.h"

/* General messages are the loader's, on drivers that have no device here and the like. */
static VkBool32 hear(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                     VkDebugUtilsMessageTypeFlagsEXT types,
                     const VkDebugUtilsMessengerCallbackDataEXT *data, void *context)
{
    (void)severity;
    (void)context;
    kr_validation_hear(KR_VULKAN_CHECKER, types & VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                       data->pMessage);
    return VK_FALSE;
}

static const VkDebugUtilsMessengerCreateInfoEXT messenger = {
    .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
    .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                   VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
    .pfnUserCallback = hear,
};

static void add_validation(VkInstanceCreateInfo *info)
{
    static const char *const layer = "VK_LAYER_KHRONOS_validation";
    static const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                             VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    static const VkValidationFeatureEnableEXT hazards =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    static const VkValidationFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .pNext = &messenger,
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures = &hazards,
    };
    /* Without this, newer layers look for no hazard in what a shader reads and writes. */
    setenv("VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "1", 0);
    info->pNext = &features;
    info->enabledLayerCount = 1;
    info->ppEnabledLayerNames = &layer;
    info->enabledExtensionCount = KR_COUNT(extensions);
    info->ppEnabledExtensionNames = extensions;
}

static kr_status make_instance(kr_vulkan_device *vulkan, bool validates, kr_error *error)
{
    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "kernelrace",
        .apiVersion = VK_API_VERSION_1_1,
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
    };
    if (validates) {
        add_validation(&info);
    }
    VkInstance instance;
    VkResult result = KR_VULKAN_CALL(vkCreateInstance, &info, NULL, &instance);
    if (validates && result == VK_ERROR_LAYER_NOT_PRESENT) {
        return KR_FAIL(error, KR_FAILED,
                       "KERNELRACE_VALIDATE needs %s: install vulkan-validationlayers",
                       KR_VULKAN_CHECKER);
    }
    KR_TRY(kr_vulkan_check(result, "vkCreateInstance", error));
    vulkan->instance = instance;
    volkLoadInstance(instance);
    return validates ? KR_VULKAN_MAKE(error, vkCreateDebugUtilsMessengerEXT, instance, &messenger,
                                      &vulkan->messenger)
                     : KR_OK;
}

kr_status kr_vulkan_start(kr_vulkan_device *vulkan, bool validates, kr_error *error)
{
    *vulkan = (kr_vulkan_device){0};
    if (volkInitialize() != VK_SUCCESS) {
        return KR_FAIL(error, KR_UNAVAILABLE, "libvulkan.so.1 was not found");
    }
    KR_TRY(make_instance(vulkan, validates, error));
    vulkan->physical_count = KR_MAX_ADAPTERS;
    return KR_VULKAN(error, vkEnumeratePhysicalDevices, vulkan->instance, &vulkan->physical_count,
                     vulkan->physicals);
}

void kr_vulkan_end(kr_vulkan_device *vulkan)
{
    if (vulkan->device) {
        KR_VULKAN_CALL(vkDestroyDevice, vulkan->device, NULL);
    }
    if (vulkan->messenger) {
        KR_VULKAN_CALL(vkDestroyDebugUtilsMessengerEXT, vulkan->instance, vulkan->messenger, NULL);
    }
    if (vulkan->instance) {
        KR_VULKAN_CALL(vkDestroyInstance, vulkan->instance, NULL);
    }
    *vulkan = (kr_vulkan_device){0};
}
