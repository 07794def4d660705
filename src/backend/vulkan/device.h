/* A Vulkan 1.1 instance and logical device, and memory on it. */
#ifndef KR_BACKEND_VULKAN_DEVICE_H
#define KR_BACKEND_VULKAN_DEVICE_H

#include <volk.h>

#include "backend/backend.h"
#include "backend/calling.h"

/* Turns the result of the named call into a status. */
kr_status kr_vulkan_check(VkResult result, const char *call, kr_error *error);

/* Calls go through these. The first gives the driver's result, and the others a status. The third
 * leaves no handle after a failure, where a driver may leave any. */
#define KR_VULKAN_CALL(call, ...) KR_CALLING(#call, call(__VA_ARGS__))
#define KR_VULKAN(error, call, ...) kr_vulkan_check(KR_VULKAN_CALL(call, __VA_ARGS__), #call, error)
#define KR_VULKAN_MAKE(error, call, parent, info, made)                                            \
    (KR_VULKAN(error, call, parent, info, NULL, made) == KR_OK                                     \
         ? KR_OK                                                                                   \
         : (*(made) = VK_NULL_HANDLE, KR_FAILED))

#define KR_VULKAN_CHECKER "Vulkan's validation layers"

typedef struct kr_vulkan_device {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger; /* of the validation layers */
    uint32_t physical_count;
    VkPhysicalDevice physicals[KR_MAX_ADAPTERS]; /* an adapter's index is its place here */

    /* Set by kr_vulkan_open. */
    uint32_t index;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    uint32_t family;
    kr_timer timer;
    VkPhysicalDeviceFeatures features; /* that are enabled */
    VkSubgroupFeatureFlags subgroup_operations;
} kr_vulkan_device;

/* Makes the instance, under the validation layers if it `validates`, and lists the physical
 * devices. kr_vulkan_end follows, after a failure too. */
kr_status kr_vulkan_start(kr_vulkan_device *vulkan, bool validates, kr_error *error);

/* Makes the logical device, with one compute queue, the atomics that it offers and, unless it is
 * NULL, one more extension, whose features may be NULL too. Calls go to the latest device. */
kr_status kr_vulkan_open(kr_vulkan_device *vulkan, uint32_t index, const char *extension,
                         void *extension_features, kr_error *error);
void kr_vulkan_end(kr_vulkan_device *vulkan);

/* Finds the first allowed type of memory that has these properties, in a heap that is large enough.
 */
bool kr_vulkan_find_memory(const kr_vulkan_device *vulkan, const VkMemoryRequirements *requirements,
                           VkMemoryPropertyFlags properties, uint32_t *type);

/* Allocates from such a type with the `needed` properties, and the `wished` ones too if any has
 * them. `next` extends VkMemoryAllocateInfo. */
kr_status kr_vulkan_allocate(const kr_vulkan_device *vulkan,
                             const VkMemoryRequirements *requirements, VkMemoryPropertyFlags needed,
                             VkMemoryPropertyFlags wished, const void *next, VkDeviceMemory *memory,
                             kr_error *error);

/* The atomics that a device has beyond the core's. It points into itself, so it is not copied. */
typedef struct {
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT reals;
    VkPhysicalDeviceShaderAtomicInt64FeaturesKHR longs;
    void *chain;               /* of those two that the device knows */
    const char *extensions[3]; /* with room for one more */
    uint32_t extension_count;
} kr_vulkan_atomics;

void kr_vulkan_find_atomics(VkPhysicalDevice physical, kr_vulkan_atomics *atomics);
bool kr_vulkan_has_extension(VkPhysicalDevice physical, const char *name);

/* Fills one extending structure of properties, whose sType is set. */
void kr_vulkan_ask(VkPhysicalDevice physical, void *properties);

/* Those that a compute shader has. */
VkSubgroupFeatureFlags kr_vulkan_subgroup_operations(VkPhysicalDevice physical);
void kr_vulkan_describe(VkPhysicalDevice physical, kr_adapter *adapter);

#endif
