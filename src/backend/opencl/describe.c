/* What OpenCL tells of its devices. */
#include <limits.h>
#include <string.h>

#include "backend/opencl/lane.h"

/* From the extensions' specifications, since older headers lack them. */
enum {
    DEVICE_UUID_KHR = 0x106A,
    DEVICE_PCI_BUS_INFO_KHR = 0x410F,
    DEVICE_TOPOLOGY_AMD = 0x4037,
    DEVICE_SIMD_PER_COMPUTE_UNIT_AMD = 0x4040,
    DEVICE_SIMD_WIDTH_AMD = 0x4041,
    DEVICE_SIMD_INSTRUCTION_WIDTH_AMD = 0x4042,
    DEVICE_PCI_BUS_ID_NV = 0x4008,
    DEVICE_PCI_SLOT_ID_NV = 0x4009,
    DEVICE_PCI_DOMAIN_ID_NV = 0x400A,
    TOPOLOGY_TYPE_PCIE_AMD = 1,
    MOST_DIMENSIONS = 16,
    MOST_NAME_BYTES = 1024,
};

static bool ask(cl_device_id device, cl_device_info name, void *value, size_t size_bytes)
{
    return KR_OPENCL_CALL(clGetDeviceInfo, device, name, size_bytes, value, NULL) == CL_SUCCESS;
}

static kr_status ask_text(cl_device_id device, cl_device_info name, kr_arena *arena,
                          const char **text, kr_error *error)
{
    size_t size_bytes = 0;
    KR_TRY(KR_OPENCL(error, clGetDeviceInfo, device, name, 0, NULL, &size_bytes));
    char *value = kr_arena_allocate(arena, size_bytes + 1, 1);
    *text = value;
    return size_bytes == 0
               ? KR_OK
               : KR_OPENCL(error, clGetDeviceInfo, device, name, size_bytes, value, NULL);
}

static kr_status ask_name(cl_device_id device, kr_arena *arena, kr_adapter *adapter,
                          kr_error *error)
{
    const char *name;
    KR_TRY(ask_text(device, CL_DEVICE_NAME, arena, &name, error));
    kr_format(adapter->name, sizeof adapter->name, "%s", name[0] ? name : "unnamed device");
    return KR_OK;
}

static void locate(cl_device_id device, const char *extensions, kr_identity *identity)
{
    cl_uint address[4];
    struct {
        cl_uint type;
        cl_uchar unused[17], bus, device, function;
    } topology;
    uint64_t bus;
    uint64_t slot;
    kr_error ignored;
    if (strstr(extensions, "cl_khr_pci_bus_info") &&
        ask(device, DEVICE_PCI_BUS_INFO_KHR, address, sizeof address)) {
        kr_identity_set_pci(identity, address[0], address[1], address[2], address[3]);
    } else if (strstr(extensions, "cl_amd_device_attribute_query") &&
               ask(device, DEVICE_TOPOLOGY_AMD, &topology, sizeof topology) &&
               topology.type == TOPOLOGY_TYPE_PCIE_AMD) {
        kr_identity_set_pci(identity, 0, topology.bus, topology.device, topology.function);
    } else if (strstr(extensions, "cl_nv_device_attribute_query") &&
               kr_opencl_ask(device, DEVICE_PCI_BUS_ID_NV, &bus, &ignored) == KR_OK &&
               kr_opencl_ask(device, DEVICE_PCI_SLOT_ID_NV, &slot, &ignored) == KR_OK) {
        /* Old drivers give no domain. */
        kr_identity_set_pci(identity, (uint32_t)kr_opencl_number(device, DEVICE_PCI_DOMAIN_ID_NV),
                            (uint32_t)bus, (uint32_t)slot >> 3, slot & 7);
    }
}

static kr_status identify(cl_device_id device, const char *extensions, kr_identity *identity,
                          kr_error *error)
{
    locate(device, extensions, identity);
    if (!strstr(extensions, "cl_khr_device_uuid")) {
        return KR_OK;
    }
    kr_status status = KR_OPENCL(error, clGetDeviceInfo, device, DEVICE_UUID_KHR, KR_UUID_BYTES,
                                 identity->uuid, NULL);
    return identity->pci_address[0] ? KR_OK : status;
}

static kr_device_kind kind_of(cl_device_id device, uint64_t type, const char *name)
{
    if (type & CL_DEVICE_TYPE_CPU || kr_is_llvmpipe(name)) {
        return KR_DEVICE_CPU;
    }
    if (type & CL_DEVICE_TYPE_GPU) {
        return kr_opencl_number(device, CL_DEVICE_HOST_UNIFIED_MEMORY) ? KR_DEVICE_INTEGRATED_GPU
                                                                       : KR_DEVICE_GPU;
    }
    return KR_DEVICE_ACCELERATOR;
}

static kr_status ask_limits(cl_device_id device, kr_limits *limits, kr_error *error)
{
    uint64_t items;
    size_t sizes[MOST_DIMENSIONS] = {0};
    KR_TRY(kr_opencl_ask(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, &limits->buffer_bytes, error));
    KR_TRY(kr_opencl_ask(device, CL_DEVICE_LOCAL_MEM_SIZE, &limits->local_bytes, error));
    KR_TRY(kr_opencl_ask(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, &items, error));
    KR_TRY(KR_OPENCL(error, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes,
                     sizes, NULL));
    limits->group_items = (uint32_t)kr_min(items, UINT32_MAX);
    for (size_t axis = 0; axis < 3; axis++) {
        limits->group_size[axis] = (uint32_t)kr_min(sizes[axis], UINT32_MAX);
        limits->groups[axis] = UINT32_MAX;
    }
    const char *lacking = limits->buffer_bytes == 0     ? "largest buffer"
                          : limits->local_bytes == 0    ? "local memory"
                          : items == 0 || sizes[0] == 0 ? "largest group"
                                                        : NULL;
    return lacking
               ? KR_FAIL(error, KR_FAILED, "clGetDeviceInfo gave 0 for the device's %s", lacking)
               : KR_OK;
}

/* The cache is left unknown: NVIDIA and AMD give a first-level size for it, not the last. */
static kr_facts facts_of(cl_device_id device, const char *extensions)
{
    kr_facts facts = {
        .memory_bytes = kr_opencl_number(device, CL_DEVICE_GLOBAL_MEM_SIZE),
        .compute_units = (uint32_t)kr_opencl_number(device, CL_DEVICE_MAX_COMPUTE_UNITS),
        .clock_hertz = KR_MEGA * (double)kr_opencl_number(device, CL_DEVICE_MAX_CLOCK_FREQUENCY),
    };
    if (strstr(extensions, "cl_amd_device_attribute_query")) {
        facts.cores = (uint32_t)(facts.compute_units *
                                 kr_opencl_number(device, DEVICE_SIMD_PER_COMPUTE_UNIT_AMD) *
                                 kr_opencl_number(device, DEVICE_SIMD_WIDTH_AMD) *
                                 kr_opencl_number(device, DEVICE_SIMD_INSTRUCTION_WIDTH_AMD));
    }
    return facts;
}

/* Fills in the adapter's problem, if it has one. */
static kr_status ask_readiness(cl_device_id device, kr_adapter *adapter, kr_error *error)
{
    uint64_t is_available;
    uint64_t has_compiler;
    KR_TRY(kr_opencl_ask(device, CL_DEVICE_AVAILABLE, &is_available, error));
    KR_TRY(kr_opencl_ask(device, CL_DEVICE_COMPILER_AVAILABLE, &has_compiler, error));
    uint64_t alignment_bytes = kr_opencl_number(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / CHAR_BIT;
    if (!is_available || !has_compiler) {
        kr_format(adapter->problem, sizeof adapter->problem,
                  "the driver says that the device or its compiler is not available");
    } else if (alignment_bytes > KR_GUARD_BYTES) {
        kr_format(adapter->problem, sizeof adapter->problem,
                  "its sub-buffers must be aligned to %s, and guard zones allow %d bytes",
                  kr_label_exact_bytes(alignment_bytes).text, KR_GUARD_BYTES);
    }
    return KR_OK;
}

static kr_status ask_driver(const kr_opencl_device *found, kr_arena *arena, kr_adapter *adapter,
                            kr_error *error)
{
    char platform[MOST_NAME_BYTES] = "";
    const char *driver;
    const char *version;
    KR_TRY(KR_OPENCL(error, clGetPlatformInfo, found->platform, CL_PLATFORM_NAME,
                     sizeof platform - 1, platform, NULL));
    KR_TRY(ask_text(found->device, CL_DRIVER_VERSION, arena, &driver, error));
    KR_TRY(ask_text(found->device, CL_DEVICE_VERSION, arena, &version, error));
    kr_format(adapter->driver, sizeof adapter->driver, "%s%s%s%s%.10s",
              platform[0] ? platform : "OpenCL", driver[0] ? " " : "", driver,
              version[0] ? ", " : "", version);
    return KR_OK;
}

static void note_abilities(cl_device_id device, const char *extensions, kr_adapter *adapter)
{
    char profile[sizeof "EMBEDDED_PROFILE"] = "";
    ask(device, CL_DEVICE_PROFILE, profile, sizeof profile);
    adapter->target = (kr_target){
        .language = KR_LANGUAGE_OPENCL,
        .has_double = kr_opencl_number(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0 ||
                      strstr(extensions, "cl_khr_fp64"),
        .has_int64 = !kr_starts_with(profile, "EMBEDDED") || strstr(extensions, "cles_khr_int64"),
        .has_inline_ptx = kr_starts_with(adapter->driver, "NVIDIA CUDA"),
        .has_int64_atomics = strstr(extensions, "cl_khr_int64_base_atomics") &&
                             strstr(extensions, "cl_khr_int64_extended_atomics"),
    };
    adapter->has_half = strstr(extensions, "cl_khr_fp16") != NULL;
    adapter->has_replay =
        kr_opencl_recorder_load(device, &(kr_opencl_recorder){0}, &(kr_error){0}) == KR_OK;
}

static kr_status describe(const kr_opencl_device *found, kr_arena *arena, kr_adapter *adapter,
                          kr_error *error)
{
    cl_device_id device = found->device;
    const char *extensions;
    uint64_t vendor;
    uint64_t type;
    kr_format(adapter->name, sizeof adapter->name, "OpenCL device");
    adapter->kind = KR_DEVICE_ACCELERATOR;
    KR_TRY(ask_name(device, arena, adapter, error));
    KR_TRY(kr_opencl_ask(device, CL_DEVICE_TYPE, &type, error));
    adapter->kind = kind_of(device, type, adapter->name);
    KR_TRY(kr_opencl_ask(device, CL_DEVICE_VENDOR_ID, &vendor, error));
    adapter->vendor = (uint32_t)vendor;
    KR_TRY(ask_text(device, CL_DEVICE_EXTENSIONS, arena, &extensions, error));
    KR_TRY(identify(device, extensions, &adapter->identity, error));
    KR_TRY(ask_driver(found, arena, adapter, error));
    KR_TRY(ask_limits(device, &adapter->limits, error));
    note_abilities(device, extensions, adapter);
    adapter->facts = facts_of(device, extensions);
    return ask_readiness(device, adapter, error);
}

/* A device that cannot be described hides no other. */
kr_status kr_opencl_enumerate(const kr_visibility *visibility, kr_adapters *adapters,
                              kr_error *error)
{
    (void)visibility;
    kr_opencl_devices found;
    KR_TRY(kr_opencl_load(&found, error));
    kr_arena arena = {0};
    kr_status status = found.count > 0 ? KR_FAILED : KR_OK;
    for (size_t i = 0; i < found.count; i++) {
        kr_adapter *adapter = kr_adapters_add(adapters, found.items[i].index);
        if (describe(&found.items[i], &arena, adapter, error) == KR_OK) {
            status = KR_OK;
        } else {
            kr_format(adapter->problem, sizeof adapter->problem, "%s", error->message);
        }
    }
    kr_arena_free(&arena);
    return status;
}

kr_status kr_opencl_find(const kr_adapter *adapter, kr_opencl_device *device, kr_error *error)
{
    kr_opencl_devices found;
    KR_TRY(kr_opencl_load(&found, error));
    kr_adapter now = {0};
    for (size_t i = 0; i < found.count; i++) {
        if (found.items[i].index == adapter->index) {
            kr_arena arena = {0};
            *device = found.items[i];
            kr_status status = ask_name(device->device, &arena, &now, error);
            kr_arena_free(&arena);
            KR_TRY(status);
        }
    }
    return now.name[0] && strcmp(now.name, adapter->name) == 0
               ? KR_OK
               : KR_FAIL(error, KR_FAILED, "clGetDeviceIDs no longer lists the device");
}
