/* The Vulkan back end's objects, shared by its files. */
#ifndef KR_BACKEND_VULKAN_LANE_H
#define KR_BACKEND_VULKAN_LANE_H

#include "backend/vulkan/device.h"

/* Command buffers for one run. Each takes more commands than the one before. One more is for
 * transfers. */
enum {
    KR_VULKAN_PIECES = 16
};

typedef struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
} kr_vulkan_buffer;

typedef struct {
    kr_vulkan_device vulkan;
    kr_math math;
    VkCommandPool pool;
    VkCommandBuffer commands[KR_VULKAN_PIECES + 1];
    VkFence fence;
    bool polls;
    VkQueryPool timestamps;
    double tick_seconds;
    kr_vulkan_buffer staging;
    void *staging_bytes;
} kr_vulkan_lane;

typedef struct {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    uint32_t scalar_bytes;
} kr_vulkan_kernel;

/* pipeline.c */
kr_status kr_vulkan_build(void *handle, const kr_build *order, void **kernel,
                          kr_build_report *report, kr_error *error);
void kr_vulkan_free_kernel(void *handle, void *kernel);

/* commands.c */
kr_status kr_vulkan_prepare(void *handle, kr_bound_batch *batch, kr_error *error);
kr_status kr_vulkan_run(void *handle, const kr_bound_batch *batch, uint64_t total, bool waits,
                        double *device_seconds, kr_error *error);
void kr_vulkan_free_batch(void *handle, kr_bound_batch *batch);

/* Copies, and waits until the host and later commands can see the bytes. */
kr_status kr_vulkan_copy_now(const kr_vulkan_lane *lane, VkBuffer from, VkBuffer to,
                             const VkBufferCopy *region, kr_error *error);

#endif
