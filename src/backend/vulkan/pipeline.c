/* From GLSL, through glslang's SPIR-V, to a compute pipeline. */
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <stdlib.h>

#include "backend/vulkan/lane.h"

static kr_status link_module(VkDevice device, const glslang_input_t *input,
                             glslang_shader_t *shader, glslang_program_t *program,
                             VkShaderModule *module, kr_error *error)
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
    const VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = glslang_program_SPIRV_get_size(program) * sizeof(uint32_t),
        .pCode = glslang_program_SPIRV_get_ptr(program),
    };
    return KR_VULKAN(error, vkCreateShaderModule, device, &info, NULL, module);
}

static kr_status compile(VkDevice device, const char *text, VkShaderModule *module, kr_error *error)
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
    kr_status status = link_module(device, &input, shader, program, module, error);
    glslang_program_delete(program);
    glslang_shader_delete(shader);
    return status;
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
    KR_TRY(KR_VULKAN(error, vkCreateDescriptorSetLayout, device, &set, NULL, &kernel->set_layout));

    kernel->scalar_bytes = (uint32_t)kr_round_up(translation->scalar_bytes, sizeof(uint32_t));
    const VkPushConstantRange scalars = {VK_SHADER_STAGE_COMPUTE_BIT, 0, kernel->scalar_bytes};
    const VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &kernel->set_layout,
        .pushConstantRangeCount = kernel->scalar_bytes > 0,
        .pPushConstantRanges = &scalars,
    };
    return KR_VULKAN(error, vkCreatePipelineLayout, device, &layout, NULL, &kernel->layout);
}

kr_status kr_vulkan_build(void *handle, const kr_build *order, void **kernel,
                          kr_build_report *report, kr_error *error)
{
    const kr_vulkan_lane *lane = handle;
    VkDevice device = lane->vulkan.device;
    kr_vulkan_kernel *built = *kernel = kr_allocate(1, sizeof *built);
    kr_report_glsl_math(lane->math, order->translation, report);
    KR_TRY(lay_out(device, order->translation, built, error));
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.pName = order->translation->entry,
        .layout = built->layout,
    };
    KR_TRY(compile(device, order->translation->text, &info.stage.module, error));
    kr_status status = KR_VULKAN(error, vkCreateComputePipelines, device, VK_NULL_HANDLE, 1, &info,
                                 NULL, &built->pipeline);
    vkDestroyShaderModule(device, info.stage.module, NULL);
    return status;
}

void kr_vulkan_free_kernel(void *handle, void *kernel)
{
    VkDevice device = ((const kr_vulkan_lane *)handle)->vulkan.device;
    kr_vulkan_kernel *built = kernel;
    vkDestroyPipeline(device, built->pipeline, NULL);
    vkDestroyPipelineLayout(device, built->layout, NULL);
    vkDestroyDescriptorSetLayout(device, built->set_layout, NULL);
    free(built);
}
