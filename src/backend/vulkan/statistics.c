/* What a driver tells of a pipeline. It is asked on a device of its own, since the extension that
 * asks may change how a device builds and caches. */
#include <string.h>

#include "backend/vulkan/lane.h"

enum {
    MOST_STATISTICS = 64
};

/* Each driver names its own statistics. Those of other names are not known to mean what we do. */
static void take(const VkPipelineExecutableStatisticKHR *statistic, kr_kernel_facts *facts)
{
    if (statistic->format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR &&
        statistic->format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR) {
        return;
    }
    const char *name = statistic->name;
    int64_t value = statistic->value.i64;
    if (strcmp(name, "Register Count") == 0 || strcmp(name, "VGPRs") == 0) {
        facts->registers = value;
    } else if (strcmp(name, "Shared Memory Size") == 0) {
        facts->shared_bytes = value;
    } else if (strcmp(name, "Local Memory Size") == 0) {
        facts->spill_bytes = value & UINT32_MAX; /* NVIDIA keeps another figure in the high half */
    }
}

/* A driver that makes several executables may run any of them, so it has no one figure. */
static kr_status read_statistics(VkDevice device, VkPipeline pipeline, kr_kernel_facts *facts,
                                 kr_error *error)
{
    const VkPipelineInfoKHR whole = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                                     .pipeline = pipeline};
    uint32_t count = 0;
    KR_TRY(KR_VULKAN(error, vkGetPipelineExecutablePropertiesKHR, device, &whole, &count, NULL));
    if (count != 1) {
        return KR_OK;
    }
    const VkPipelineExecutableInfoKHR executable = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline};
    VkPipelineExecutableStatisticKHR statistics[MOST_STATISTICS] = {0};
    for (size_t i = 0; i < MOST_STATISTICS; i++) {
        statistics[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
    }
    count = MOST_STATISTICS;
    KR_TRY(KR_VULKAN(error, vkGetPipelineExecutableStatisticsKHR, device, &executable, &count,
                     statistics));
    for (uint32_t i = 0; i < count; i++) {
        take(&statistics[i], facts);
    }
    return KR_OK;
}

/* Whatever fails here leaves the figures untold: the lane's own device has built the kernel. */
static void ask_second_device(const kr_vulkan_device *own, const kr_translation *translation,
                              kr_code spirv, kr_kernel_facts *facts)
{
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        .pipelineExecutableInfo = VK_TRUE,
    };
    kr_vulkan_device second = *own;
    kr_error ignored;
    if (kr_vulkan_open(&second, own->index, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME,
                       &features, &ignored) != KR_OK) {
        return;
    }
    kr_vulkan_kernel kernel = {0};
    if (kr_vulkan_create_pipeline(second.device, translation, spirv, VK_NULL_HANDLE,
                                  VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR, &kernel,
                                  &ignored) == KR_OK) {
        read_statistics(second.device, kernel.pipeline, facts, &ignored);
    }
    kr_vulkan_destroy_pipeline(second.device, &kernel);
    KR_VULKAN_CALL(vkDestroyDevice, second.device, NULL);
    volkLoadDevice(own->device);
}

kr_status kr_vulkan_inspect(void *handle, const kr_build *order, void *kernel, kr_arena *arena,
                            kr_inspection *inspection, kr_error *error)
{
    (void)kernel;
    const kr_vulkan_device *vulkan = &((const kr_vulkan_lane *)handle)->vulkan;
    kr_code *spirv = &inspection->codes[KR_CODE_SPIRV];
    KR_TRY(kr_vulkan_compile(order->translation->text, arena, spirv, error));
    if (kr_vulkan_has_extension(vulkan->physical,
                                VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME)) {
        ask_second_device(vulkan, order->translation, *spirv, &inspection->facts);
    }
    return KR_OK;
}
