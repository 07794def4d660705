/* A shader that is in the stash comes with its pipeline cache. No result shows that, so the calls
 * that the driver gets are watched. */
#include <unistd.h>
#include <volk.h>

#include "support/lanes.h"

enum {
    ITEMS = 8
};

static kr_setup setup;
static PFN_vkCreatePipelineCache real_create_cache;
static PFN_vkCreateComputePipelines real_create_pipelines;
static PFN_vkGetPipelineCacheData real_read_cache;

/* Of the latest build. */
static struct {
    VkPipelineCache filled; /* from the stash */
    VkPipelineCache used;   /* for the pipeline */
    VkPipelineCache read;   /* after that */
} caches;

static VkResult create_cache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkPipelineCache *cache)
{
    VkResult result = real_create_cache(device, info, allocator, cache);
    if (info->initialDataSize >= sizeof(VkPipelineCacheHeaderVersionOne)) {
        const VkPipelineCacheHeaderVersionOne *header = info->pInitialData;
        assert_int_equal(header->headerVersion, VK_PIPELINE_CACHE_HEADER_VERSION_ONE);
        caches.filled = *cache;
    }
    return result;
}

static VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkComputePipelineCreateInfo *infos,
                                 const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    caches.used = cache;
    return real_create_pipelines(device, cache, count, infos, allocator, pipelines);
}

static VkResult read_cache(VkDevice device, VkPipelineCache cache, size_t *size_bytes, void *data)
{
    assert_ptr_equal(cache, caches.used);
    caches.read = cache;
    return real_read_cache(device, cache, size_bytes, data);
}

static kr_kernel *build_watched(kr_context *context, const kr_kernel_request *request)
{
    memset(&caches, 0, sizeof caches);
    real_create_cache = vkCreatePipelineCache;
    real_create_pipelines = vkCreateComputePipelines;
    real_read_cache = vkGetPipelineCacheData;
    vkCreatePipelineCache = create_cache;
    vkCreateComputePipelines = create_pipelines;
    vkGetPipelineCacheData = read_cache;
    kr_kernel *kernel;
    kr_error error;
    kr_status status = kr_kernel_build(context, request, &kernel, &(kr_build_report){0}, &error);
    vkCreatePipelineCache = real_create_cache;
    vkCreateComputePipelines = real_create_pipelines;
    vkGetPipelineCacheData = real_read_cache;
    assert_ok(status, &error);
    assert_ptr_equal(caches.used, caches.filled ? caches.filled : caches.read);
    return kernel;
}

/* Builds a kernel for a group of this size, and checks its answers. */
static bool is_stashed(const kr_test_lane *lane, uint32_t group, bool is_timed)
{
    static const char text[] =
        "__kernel void size(__global uint *out) { out[get_global_id(0)] = get_local_size(0); }";
    const kr_source source = {.path = "size.cl",
                              .text = text,
                              .size_bytes = sizeof text - 1,
                              .language = KR_LANGUAGE_OPENCL};
    const kr_kernel_request request = {&source, "size", .local_size = {group},
                                       .is_timed = is_timed};
    kr_kernel *kernel = build_watched(lane->context, &request);
    uint32_t sizes[ITEMS];
    kr_buffer *out = kr_test_buffer(lane, NULL, sizeof sizes);
    kr_test_run(lane, &(kr_command){kernel, {ITEMS / group}, 1, {{.buffer = out}}}, 1);
    kr_test_read(out, sizes);
    for (size_t i = 0; i < ITEMS; i++) {
        assert_int_equal(sizes[i], group);
    }
    kr_buffer_free(out);
    kr_kernel_free(kernel);
    return caches.filled != VK_NULL_HANDLE;
}

static void only_a_new_or_a_timed_shader_is_compiled(void **state)
{
    const kr_test_lane *lane = *state;
    if (strcmp(kr_apis[lane->adapter->api].name, "vulkan") != 0) {
        skip();
    }
    assert_int_equal(ftruncate(setup.stash, 0), 0); /* as in a search, a lane has its own */
    assert_false(is_stashed(lane, 2, true));
    assert_false(is_stashed(lane, 2, false));
    assert_false(is_stashed(lane, 4, false));
    assert_true(is_stashed(lane, 2, false));
    assert_true(is_stashed(lane, 4, false));
    assert_false(is_stashed(lane, 2, true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_new_or_a_timed_shader_is_compiled)};
    setup.stash = kr_stash_create();
    return kr_test_on_lanes(tests, KR_COUNT(tests), &setup);
}
