#include "backend/adapter.h"

#include <string.h>

#include "backend/backend.h"
#include "base/names.h"
#include "base/text.h"

extern const kr_backend kr_backend_cuda;
#ifdef KR_HAVE_OPENCL
extern const kr_backend kr_backend_opencl;
#define OPENCL (&kr_backend_opencl)
#else
#define OPENCL NULL
#endif
#ifdef KR_HAVE_OPENGL
extern const kr_backend kr_backend_opengl;
#define OPENGL (&kr_backend_opengl)
#else
#define OPENGL NULL
#endif
#ifdef KR_HAVE_VULKAN
extern const kr_backend kr_backend_vulkan;
#define VULKAN (&kr_backend_vulkan)
#else
#define VULKAN NULL
#endif
#ifdef KR_HAVE_OPENMP
extern const kr_backend kr_backend_openmp;
#define OPENMP (&kr_backend_openmp)
#else
#define OPENMP NULL
#endif

const kr_api kr_apis[] = {
    {"cuda", "CUDA", &kr_backend_cuda, "",
     "an NVIDIA GPU with its driver (nvidia-driver and libcuda1) and NVRTC (nvidia-cuda-toolkit)",
     .runs_host_code = false},
    {"opencl", "OpenCL", OPENCL, "opencl-c-headers",
     "ocl-icd-libopencl1 and a driver: nvidia-opencl-icd, mesa-opencl-icd, intel-opencl-icd, or "
     "pocl-opencl-icd for the CPU",
     .runs_host_code = false},
    {"opengl", "OpenGL", OPENGL, "libegl-dev and libgl-dev",
     "libegl1 and a driver: libegl-nvidia0, or libegl-mesa0 with libgl1-mesa-dri",
     .runs_host_code = false},
    {"vulkan", "Vulkan", VULKAN, "libvulkan-dev, libvulkan-volk-dev and glslang-dev",
     "libvulkan1 and a driver: nvidia-vulkan-icd or mesa-vulkan-drivers", .runs_host_code = false},
    {"openmp", "OpenMP", OPENMP, "gcc, or clang with libomp-dev", "libgomp1",
     .runs_host_code = true},
};

const size_t kr_api_count = KR_COUNT(kr_apis);
_Static_assert(KR_COUNT(kr_apis) <= KR_MAX_APIS, "raise KR_MAX_APIS");

kr_status kr_api_find(const char *name, size_t *api, kr_error *error)
{
    const char *names[KR_COUNT(kr_apis) + 1] = {0};
    for (size_t i = 0; i < kr_api_count; i++) {
        names[i] = kr_apis[i].name;
    }
    return kr_name_find("API", name, names, api, error);
}

/* A driver that answers a question with nothing leaves a limit of 0. */
static void refuse_empty_limits(kr_adapter *adapter)
{
    const kr_limits *limits = &adapter->limits;
    bool is_empty = limits->buffer_bytes == 0 || limits->group_items == 0;
    for (size_t axis = 0; axis < 3; axis++) {
        is_empty |= limits->group_size[axis] == 0 || limits->groups[axis] == 0;
    }
    if (is_empty && !adapter->problem[0]) {
        kr_format(adapter->problem, sizeof adapter->problem,
                  "the driver gives 0 as a limit of buffers, groups or grids");
    }
}

kr_status kr_api_enumerate(size_t api, const kr_visibility *visibility, kr_adapters *adapters,
                           kr_error *error)
{
    const kr_api *row = &kr_apis[api];
    memset(adapters, 0, sizeof *adapters);
    if (!row->backend) {
        return KR_FAIL(error, KR_UNAVAILABLE, "left out of this build; install %s, and build again",
                       row->build_packages);
    }
    kr_status status = row->backend->enumerate(visibility, adapters, error);
    size_t kept = 0;
    for (size_t i = 0; status == KR_OK && i < adapters->count; i++) {
        kr_adapter *adapter = &adapters->items[i];
        adapter->api = api;
        refuse_empty_limits(adapter);
        if (kr_visibility_allows(visibility, adapter->vendor, &adapter->identity)) {
            adapters->items[kept++] = *adapter;
        }
    }
    adapters->count = kept;
    if (kept > 0) {
        return KR_OK;
    }
    return KR_FAIL(error, KR_UNAVAILABLE, "%s%s; it needs %s",
                   status == KR_OK ? "no device was found" : error->message,
                   visibility->restricted ? " (CUDA_VISIBLE_DEVICES is set)" : "",
                   row->driver_packages);
}

bool kr_identity_has_uuid(const kr_identity *identity)
{
    static const uint8_t unknown[KR_UUID_BYTES] = {0};
    return memcmp(identity->uuid, unknown, KR_UUID_BYTES) != 0;
}

kr_label kr_identity_uuid(const kr_identity *identity)
{
    kr_label label = {""};
    for (size_t i = 0; i < KR_UUID_BYTES; i++) {
        size_t length = strlen(label.text);
        kr_format(label.text + length, sizeof label.text - length, "%s%02x",
                  i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", identity->uuid[i]);
    }
    return label;
}

bool kr_identity_same(const kr_identity *a, const kr_identity *b)
{
    bool same_uuid = kr_identity_has_uuid(a) && memcmp(a->uuid, b->uuid, KR_UUID_BYTES) == 0;
    return same_uuid || (a->pci_address[0] && strcmp(a->pci_address, b->pci_address) == 0);
}

void kr_identity_set_pci(kr_identity *identity, uint32_t domain, uint32_t bus, uint32_t device,
                         uint32_t function)
{
    kr_format(identity->pci_address, sizeof identity->pci_address, "%04x:%02x:%02x.%x", domain, bus,
              device, function);
}

bool kr_visibility_allows(const kr_visibility *visibility, uint32_t vendor,
                          const kr_identity *identity)
{
    if (!visibility->restricted || vendor != KR_VENDOR_NVIDIA) {
        return true;
    }
    for (size_t i = 0; i < visibility->count; i++) {
        if (kr_identity_same(&visibility->allowed[i], identity)) {
            return true;
        }
    }
    return false;
}
