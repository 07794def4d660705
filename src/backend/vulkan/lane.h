/* The Vulkan back end's objects, shared by its files. */
#ifndef KR_BACKEND_VULKAN_LANE_H
#define KR_BACKEND_VULKAN_LANE_H

#include "backend/staging.h"
#include "backend/vulkan/device.h"

/* Command buffers for the pieces of a run. One with more pieces waits, and uses them again. */
enum {
    KR_VULKAN_PIECES = 16
};

typedef struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
    char *address; /* NULL unless it is mapped */
} kr_vulkan_buffer;

typedef struct {
    kr_vulkan_device vulkan;
    kr_math math;
    VkCommandPool pool;
    VkCommandBuffer commands[KR_VULKAN_PIECES];
    VkFence fence;
    VkCommandBuffer barrier; /* recorded once, and orders everything */
    VkCommandBuffer slot_commands[KR_STAGING_SLOTS];
    VkFence slot_fences[KR_STAGING_SLOTS];
    bool is_cpu;
    bool is_busy; /* with a run that was not awaited */
    VkQueryPool timestamps;
    kr_staging staging;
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

/* The SPIR-V lives in the arena. */
kr_status kr_vulkan_compile(const char *text, kr_arena *arena, kr_code *spirv, kr_error *error);

/* kr_vulkan_destroy_pipeline follows, after a failure too. */
kr_status kr_vulkan_create_pipeline(VkDevice device, const kr_translation *translation,
                                    kr_code spirv, VkPipelineCache cache,
                                    VkPipelineCreateFlags flags, kr_vulkan_kernel *kernel,
                                    kr_error *error);
void kr_vulkan_destroy_pipeline(VkDevice device, const kr_vulkan_kernel *kernel);

/* pipeline_stash.c. As kr_vulkan_create_pipeline, with the driver's work kept in the order's stash.
 */
kr_status kr_vulkan_create_pipeline_once(VkDevice device, const kr_build *order, kr_code spirv,
                                         kr_arena *arena, kr_vulkan_kernel *kernel,
                                         kr_error *error);

/* statistics.c */
kr_status kr_vulkan_inspect(void *handle, const kr_build *order, void *kernel, kr_arena *arena,
                            kr_inspection *inspection, kr_error *error);

/* commands.c */
kr_status kr_vulkan_prepare(void *handle, kr_bound_batch *batch, kr_error *error);
kr_status kr_vulkan_run(void *handle, const kr_bound_batch *batch, uint64_t total, bool waits,
                        double *device_seconds, kr_error *error);
void kr_vulkan_free_batch(void *handle, kr_bound_batch *batch);
kr_status kr_vulkan_record(void *handle, const kr_bound_batch *batch, size_t first, size_t end,
                           void **recording, kr_error *error);
void kr_vulkan_free_recording(void *handle, void *recording);
kr_status kr_vulkan_make_commands(const kr_vulkan_lane *lane, uint32_t count,
                                  VkCommandBuffer *commands, kr_error *error);
kr_status kr_vulkan_record_barrier(kr_vulkan_lane *lane, kr_error *error);

/* Waits until the host can see what all the commands so far have written. */
kr_status kr_vulkan_settle(kr_vulkan_lane *lane, kr_error *error);

/* As in kr_staging. */
kr_status kr_vulkan_start_transfer(void *handle, const kr_transfer *transfer, size_t slot,
                                   kr_error *error);
kr_status kr_vulkan_await_transfer(void *handle, size_t slot, kr_error *error);

#endif
