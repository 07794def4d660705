/* What EGL and OpenGL tell of their devices. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "backend/opengl/display.h"
#include "lang/tree/builtins.h"

/* From GL_KHR_shader_subgroup, since older headers lack them. */
enum {
    SUBGROUP_SIZE = 0x9532,
    SUBGROUP_SUPPORTED_STAGES = 0x9533,
    SUBGROUP_SUPPORTED_FEATURES = 0x9534,
    WARP_FEATURES = 0x3F, /* basic, vote, arithmetic, ballot, shuffle and relative shuffle */
};

static uint32_t number(GLenum name)
{
    GLint value = 0;
    KR_GL(glGetIntegerv, name, &value);
    return (uint32_t)value;
}

static uint32_t number_for_axis(GLenum name, GLuint axis)
{
    GLint value = 0;
    KR_GL(glGetIntegeri_v, name, axis, &value);
    return (uint32_t)value;
}

/* The kernel links each DRM node to its device's folder, which is named by the PCI address. */
static void find_pci_address(const char *node, kr_identity *identity)
{
    char link[PATH_MAX];
    char folder[PATH_MAX];
    kr_format(link, sizeof link, "/sys/class/drm/%s/device", basename(node));
    if (realpath(link, folder) && strlen(basename(folder)) == strlen("0000:00:00.0") &&
        strchr(basename(folder), ':')) {
        kr_format(identity->pci_address, sizeof identity->pci_address, "%s", basename(folder));
    }
}

/* All that can be learnt without making a context on the device. */
static void identify(EGLDeviceEXT device, kr_adapter *adapter)
{
    const char *extensions = KR_GL(eglQueryDeviceStringEXT, device, EGL_EXTENSIONS);
    if (!extensions) {
        return;
    }
    if (strstr(extensions, "EGL_NV_device_cuda")) {
        adapter->vendor = KR_VENDOR_NVIDIA;
    }
    if (strstr(extensions, "EGL_EXT_device_persistent_id") && kr_gl.eglQueryDeviceBinaryEXT) {
        EGLint size_bytes;
        KR_GL(eglQueryDeviceBinaryEXT, device, EGL_DEVICE_UUID_EXT, KR_UUID_BYTES,
              adapter->identity.uuid, &size_bytes);
    }
    const char *node = strstr(extensions, "EGL_EXT_device_drm")
                           ? KR_GL(eglQueryDeviceStringEXT, device, EGL_DRM_DEVICE_FILE_EXT)
                           : NULL;
    if (node) {
        find_pci_address(node, &adapter->identity);
    }
}

static bool has_warps(void)
{
    return kr_opengl_has("GL_KHR_shader_subgroup") && number(SUBGROUP_SIZE) == KR_WARP_SIZE &&
           (number(SUBGROUP_SUPPORTED_STAGES) & GL_COMPUTE_SHADER_BIT) &&
           (number(SUBGROUP_SUPPORTED_FEATURES) & WARP_FEATURES) == WARP_FEATURES;
}

static void describe_context(kr_adapter *adapter)
{
    const char *renderer = kr_opengl_string(GL_RENDERER);
    const char *version = kr_opengl_string(GL_VERSION);
    bool llvmpipe = kr_is_llvmpipe(renderer);
    kr_format(adapter->name, sizeof adapter->name, "%s", renderer[0] ? renderer : "unnamed device");
    kr_format(adapter->driver, sizeof adapter->driver, "%sOpenGL %s", llvmpipe ? "llvmpipe, " : "",
              version);
    adapter->kind = llvmpipe ? KR_DEVICE_CPU : KR_DEVICE_GPU;
    if (kr_opengl_has("GL_EXT_memory_object")) {
        KR_GL(glGetUnsignedBytei_vEXT, KR_GL_DEVICE_UUID, 0, adapter->identity.uuid);
    }
    GLint64 block_bytes = 0;
    KR_GL(glGetInteger64v, GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &block_bytes);
    adapter->limits = (kr_limits){
        .buffer_bytes = (uint64_t)block_bytes,
        .local_bytes = number(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE),
        .group_items = number(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
        .cuts_loops = llvmpipe,
    };
    for (GLuint axis = 0; axis < 3; axis++) {
        adapter->limits.group_size[axis] = number_for_axis(GL_MAX_COMPUTE_WORK_GROUP_SIZE, axis);
        adapter->limits.groups[axis] = number_for_axis(GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis);
    }
    adapter->has_half =
        kr_opengl_has("GL_NV_gpu_shader5") || kr_opengl_has("GL_AMD_gpu_shader_half_float");
    bool is_nvidias = adapter->vendor == KR_VENDOR_NVIDIA && !strstr(version, "Mesa");
    /* Its program binaries only put the compiling off until the first launch. */
    adapter->repeats_builds = is_nvidias;
    adapter->target = (kr_target){
        .language = KR_LANGUAGE_GLSL,
        .has_double = true, /* core since OpenGL 4.0 */
        .has_int64 = kr_opengl_has("GL_ARB_gpu_shader_int64"),
        .has_unroll_attribute = kr_opengl_has("GL_EXT_control_flow_attributes"),
        .has_high_product = is_nvidias,
        .has_buffer_pointers =
            kr_opengl_has("GL_NV_shader_buffer_load") && kr_opengl_has("GL_NV_gpu_shader5"),
        .has_warps = has_warps(),
        .has_float_atomics = kr_opengl_has("GL_NV_shader_atomic_float"),
        .has_double_atomics = kr_opengl_has("GL_NV_shader_atomic_float64"),
        .has_int64_atomics = kr_opengl_has("GL_NV_shader_atomic_int64"),
        .max_buffers = (uint32_t)kr_min(number(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS),
                                        number(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS)),
        .max_scalar_bytes = number(GL_MAX_UNIFORM_BLOCK_SIZE),
    };
}

kr_status kr_opengl_enumerate(const kr_visibility *visibility, kr_adapters *adapters,
                              kr_error *error)
{
    kr_egl_devices devices;
    KR_TRY(kr_egl_load(&devices, error));
    /* Mesa lists cards that it cannot drive, so a device that fails matters only if all do. */
    kr_status last_failure = KR_OK;
    for (uint32_t i = 0; i < (uint32_t)devices.count; i++) {
        kr_adapter adapter = {.index = i};
        identify(devices.items[i], &adapter);
        bool known = kr_identity_has_uuid(&adapter.identity) || adapter.identity.pci_address[0] ||
                     visibility->count == 0;
        if (known && !kr_visibility_allows(visibility, adapter.vendor, &adapter.identity)) {
            continue;
        }
        kr_display display;
        kr_status status = kr_display_open(devices.items[i], false, &display, error);
        if (status == KR_OK) {
            describe_context(&adapter);
            *kr_adapters_add(adapters, i) = adapter;
        } else {
            last_failure = status;
        }
        kr_display_close(&display);
    }
    return adapters->count > 0 ? KR_OK : last_failure;
}
