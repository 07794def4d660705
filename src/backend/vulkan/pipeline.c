/* From GLSL, through glslang's SPIR-V, to a compute pipeline. */
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <stdlib.h>

#include "backend/vulkan/lane.h"

/* From SPIR-V. A module opens with its capabilities, and those of subgroups are in the order of
 * Vulkan's bits for them. */
enum {
    HEADER_WORDS = 5,
    OP_CAPABILITY = 2 << 16 | 17, /* with its length */
    CAPABILITY_FLOAT64 = 10,
    CAPABILITY_INT64 = 11,
    FIRST_OF_SUBGROUPS = 61,
    LAST_OF_SUBGROUPS = 68,
};

static kr_status generate(const glslang_input_t *input, glslang_shader_t *shader,
                          glslang_program_t *program, kr_arena *arena, kr_code *spirv,
                          kr_error *error)
{
    if (!glslang_shader_preprocess(shader, input) || !glslang_shader_parse(shader, input)) {
        return KR_FAIL(error, KR_FAILED, "glslang refused the shader\n%s",
                       glslang_shader_get_info_log(shader));
    }
    glslang_program_add_shader(program, shader);
    if (!glslang_program_link(program, (int)input->messages)) {
        return KR_FAIL(error, KR_FAILED, "glslang could not link the shader\n%s",
                       glslang_program_get_info_log(program));
    }
    glslang_program_SPIRV_generate(program, input->stage);
    spirv->size_bytes = glslang_program_SPIRV_get_size(program) * sizeof(uint32_t);
    spirv->bytes = kr_arena_copy(arena, (const char *)glslang_program_SPIRV_get_ptr(program),
                                 spirv->size_bytes);
    return KR_OK;
}

kr_status kr_vulkan_compile(const char *text, kr_arena *arena, kr_code *spirv, kr_error *error)
{
    /* The group's size was held against the device's own limits, and not against these. */
    glslang_resource_t resources = *glslang_default_resource();
    resources.max_compute_work_group_size_x = INT32_MAX;
    resources.max_compute_work_group_size_y = INT32_MAX;
    resources.max_compute_work_group_size_z = INT32_MAX;
    const glslang_input_t input = {
        .language = GLSLANG_SOURCE_GLSL,
        .stage = GLSLANG_STAGE_COMPUTE,
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = GLSLANG_TARGET_VULKAN_1_1,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = GLSLANG_TARGET_SPV_1_3,
        .code = text,
        .default_version = 450,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
        .resource = &resources,
    };
    glslang_initialize_process();
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_program_t *program = glslang_program_create();
    kr_status status =
        KR_CALLING("glslang", generate(&input, shader, program, arena, spirv, error));
    glslang_program_delete(program);
    glslang_shader_delete(shader);
    return status;
}

/* A driver need not refuse a module that asks for what it lacks, and may do anything instead. */
static const char *lacking_for(const kr_vulkan_device *vulkan, uint32_t capability)
{
    if (capability == CAPABILITY_FLOAT64 && !vulkan->features.shaderFloat64) {
        return "double precision";
    }
    if (capability == CAPABILITY_INT64 && !vulkan->features.shaderInt64) {
        return "64-bit integers";
    }
    bool is_of_subgroups = capability >= FIRST_OF_SUBGROUPS && capability <= LAST_OF_SUBGROUPS;
    return is_of_subgroups &&
                   !(vulkan->subgroup_operations >> (capability - FIRST_OF_SUBGROUPS) & 1)
               ? "subgroup operations"
               : NULL;
}

static kr_status check_capabilities(const kr_vulkan_device *vulkan, kr_code spirv, kr_error *error)
{
    const uint32_t *words = (const void *)spirv.bytes;
    size_t count = spirv.size_bytes / sizeof *words;
    for (size_t i = HEADER_WORDS; i + 1 < count && words[i] == OP_CAPABILITY; i += 2) {
        const char *lacking = lacking_for(vulkan, words[i + 1]);
        if (lacking) {
            return KR_FAIL(error, KR_UNSUPPORTED, "the shader needs %s, which this device lacks",
                           lacking);
        }
    }
    return KR_OK;
}

static kr_status lay_out(VkDevice device, const kr_translation *translation,
                         kr_vulkan_kernel *kernel, kr_error *error)
{
    VkDescriptorSetLayoutBinding bindings[KR_MAX_BOUND_ARGUMENTS];
    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .pBindings = bindings,
    };
    for (size_t i = 0; i < translation->parameter_count; i++) {
        kr_parameter_kind kind = translation->parameters[i].kind;
        if ((kind == KR_TAKES_BUFFER || kind == KR_TAKES_VARIABLE) &&
            !translation->parameters[i].is_unbound) {
            bindings[set.bindingCount] = (VkDescriptorSetLayoutBinding){
                .binding = set.bindingCount,
                .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                .descriptorCount = 1,
                .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
            };
            set.bindingCount++;
        }
    }
    KR_TRY(KR_VULKAN_MAKE(error, vkCreateDescriptorSetLayout, device, &set, &kernel->set_layout));

    kernel->scalar_bytes = (uint32_t)kr_round_up(translation->scalar_bytes, sizeof(uint32_t));
    const VkPushConstantRange scalars = {VK_SHADER_STAGE_COMPUTE_BIT, 0, kernel->scalar_bytes};
    const VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &kernel->set_layout,
        .pushConstantRangeCount = kernel->scalar_bytes > 0,
        .pPushConstantRanges = &scalars,
    };
    return KR_VULKAN_MAKE(error, vkCreatePipelineLayout, device, &layout, &kernel->layout);
}

kr_status kr_vulkan_create_pipeline(VkDevice device, const kr_translation *translation,
                                    kr_code spirv, VkPipelineCache cache,
                                    VkPipelineCreateFlags flags, kr_vulkan_kernel *kernel,
                                    kr_error *error)
{
    KR_TRY(lay_out(device, translation, kernel, error));
    const VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = spirv.size_bytes,
        .pCode = (const void *)spirv.bytes,
    };
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = flags,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.pName = translation->entry,
        .layout = kernel->layout,
    };
    KR_TRY(KR_VULKAN(error, vkCreateShaderModule, device, &module, NULL, &info.stage.module));
    kr_status status = KR_VULKAN(error, vkCreateComputePipelines, device, cache, 1, &info, NULL,
                                 &kernel->pipeline);
    KR_VULKAN_CALL(vkDestroyShaderModule, device, info.stage.module, NULL);
    return status;
}

void kr_vulkan_destroy_pipeline(VkDevice device, const kr_vulkan_kernel *kernel)
{
    KR_VULKAN_CALL(vkDestroyPipeline, device, kernel->pipeline, NULL);
    KR_VULKAN_CALL(vkDestroyPipelineLayout, device, kernel->layout, NULL);
    KR_VULKAN_CALL(vkDestroyDescriptorSetLayout, device, kernel->set_layout, NULL);
}

static kr_status build(const kr_vulkan_device *vulkan, const kr_build *order, kr_arena *arena,
                       kr_vulkan_kernel *kernel, kr_error *error)
{
    kr_code spirv;
    KR_TRY(kr_vulkan_compile(order->translation->text, arena, &spirv, error));
    KR_TRY(check_capabilities(vulkan, spirv, error));
    return kr_vulkan_create_pipeline_once(vulkan->device, order, spirv, arena, kernel, error);
}

kr_status kr_vulkan_build(void *handle, const kr_build *order, void **kernel,
                          kr_build_report *report, kr_error *error)
{
    const kr_vulkan_lane *lane = handle;
    *kernel = kr_allocate(1, sizeof(kr_vulkan_kernel));
    kr_report_glsl_math(lane->math, order->translation, report);
    kr_arena arena = {0};
    kr_status status = build(&lane->vulkan, order, &arena, *kernel, error);
    kr_arena_free(&arena);
    return status;
}

void kr_vulkan_free_kernel(void *handle, void *kernel)
{
    kr_vulkan_destroy_pipeline(((const kr_vulkan_lane *)handle)->vulkan.device, kernel);
    free(kernel);
}
