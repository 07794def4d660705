/* What the CUDA driver tells of its cards. */
#include <limits.h>
#include <string.h>

#include "backend/cuda/lane.h"

enum {
    FIRST_WITH_HALF = 53
};

static const double kilo = 1e3;

/* NVIDIA's figures, from the CUDA programming guide's table of arithmetic throughput. A compute
 * capability that is not here has an unknown number. */
static uint32_t cores_in_a_unit(int architecture)
{
    static const struct {
        int architecture;
        uint32_t cores;
    } known[] = {{30, 192},  {32, 192},  {35, 192},  {37, 192},  {50, 128},  {52, 128},
                 {53, 128},  {60, 64},   {61, 128},  {62, 128},  {70, 64},   {72, 64},
                 {75, 64},   {80, 64},   {86, 128},  {87, 128},  {89, 128},  {90, 128},
                 {100, 128}, {101, 128}, {103, 128}, {110, 128}, {120, 128}, {121, 128}};
    for (size_t i = 0; i < KR_COUNT(known); i++) {
        if (known[i].architecture == architecture) {
            return known[i].cores;
        }
    }
    return 0;
}

static kr_facts facts_of(CUdevice device, int architecture, bool is_integrated)
{
    kr_facts facts = {
        .cache_bytes = kr_cuda_attribute(device, KR_CU_L2_CACHE_SIZE),
        .compute_units = kr_cuda_attribute(device, KR_CU_MULTIPROCESSOR_COUNT),
        .bus_bits = kr_cuda_attribute(device, KR_CU_GLOBAL_MEMORY_BUS_WIDTH),
        .clock_hertz = kilo * kr_cuda_attribute(device, KR_CU_CLOCK_RATE),
    };
    facts.cores = facts.compute_units * cores_in_a_unit(architecture);

    /* Each core starts a fused multiply-add at every tick. */
    facts.peak_float_flops = 2 * facts.cores * facts.clock_hertz;
    uint32_t floats_a_double = kr_cuda_attribute(device, KR_CU_SINGLE_TO_DOUBLE_PERF_RATIO);
    facts.peak_double_flops = floats_a_double ? facts.peak_float_flops / floats_a_double : 0;

    /* The driver gives the clock at which data moves twice a tick; but not for shared memory. */
    if (!is_integrated) {
        facts.memory_clock_hertz = kilo * kr_cuda_attribute(device, KR_CU_MEMORY_CLOCK_RATE);
        facts.peak_bytes_per_second = 2 * facts.memory_clock_hertz * facts.bus_bits / CHAR_BIT;
    }
    return facts;
}

static kr_status ask_limit(CUdevice device, unsigned name, uint32_t *limit, kr_error *error)
{
    KR_TRY(kr_cuda_ask(device, name, limit, error));
    return *limit > 0 ? KR_OK
                      : KR_FAIL(error, KR_FAILED,
                                "cuDeviceGetAttribute gave 0 for a limit (attribute %u)", name);
}

static kr_status ask_limits(CUdevice device, kr_limits *limits, kr_error *error)
{
    size_t memory_bytes;
    uint32_t local_bytes;
    KR_TRY(KR_CUDA(error, cuDeviceTotalMem_v2, &memory_bytes, device));
    if (memory_bytes == 0) {
        return KR_FAIL(error, KR_FAILED, "cuDeviceTotalMem_v2 gave 0 bytes");
    }
    KR_TRY(ask_limit(device, KR_CU_MAX_SHARED_MEMORY_PER_BLOCK, &local_bytes, error));
    limits->buffer_bytes = memory_bytes;
    limits->local_bytes = local_bytes;
    for (unsigned axis = 0; axis < 3; axis++) {
        KR_TRY(ask_limit(device, KR_CU_MAX_BLOCK_DIM_X + axis, &limits->group_size[axis], error));
        KR_TRY(ask_limit(device, KR_CU_MAX_GRID_DIM_X + axis, &limits->groups[axis], error));
    }
    return ask_limit(device, KR_CU_MAX_THREADS_PER_BLOCK, &limits->group_items, error);
}

static kr_status identify(CUdevice device, kr_adapter *adapter, kr_error *error)
{
    uint32_t domain;
    uint32_t bus;
    uint32_t slot;
    if (kr_cuda_ask(device, KR_CU_PCI_DOMAIN_ID, &domain, error) == KR_OK &&
        kr_cuda_ask(device, KR_CU_PCI_BUS_ID, &bus, error) == KR_OK &&
        kr_cuda_ask(device, KR_CU_PCI_DEVICE_ID, &slot, error) == KR_OK) {
        kr_identity_set_pci(&adapter->identity, domain, bus, slot, 0);
    }
    CUuuid uuid;
    KR_TRY(KR_CUDA(error, cuDeviceGetUuid, &uuid, device));
    memcpy(adapter->identity.uuid, uuid.bytes, KR_UUID_BYTES);
    char name[sizeof adapter->name] = "";
    KR_TRY(KR_CUDA(error, cuDeviceGetName, name, (int)sizeof name - 1, device));
    kr_format(adapter->name, sizeof adapter->name, "%s", name[0] ? name : "unnamed device");
    return KR_OK;
}

kr_status kr_cuda_ask_versions(CUdevice device, kr_cuda_versions *versions, kr_error *error)
{
    uint32_t major;
    uint32_t minor;
    KR_TRY(kr_cuda_ask(device, KR_CU_COMPUTE_CAPABILITY_MAJOR, &major, error));
    KR_TRY(kr_cuda_ask(device, KR_CU_COMPUTE_CAPABILITY_MINOR, &minor, error));
    versions->architecture = (int)(10 * major + minor);
    return KR_CUDA(error, cuDriverGetVersion, &versions->driver);
}

static void describe_driver(kr_cuda_versions versions, kr_adapter *adapter)
{
    char compiler[32] = "no NVRTC";
    kr_nvrtc nvrtc;
    kr_error problem;
    if (kr_nvrtc_find(versions.architecture, versions.driver, &nvrtc, &problem) == KR_OK) {
        kr_format(compiler, sizeof compiler, "NVRTC %d.%d", nvrtc.version / 1000,
                  nvrtc.version % 1000 / 10);
        adapter->target.cuda_architecture = 10 * (uint32_t)nvrtc.fit.architecture;
    } else {
        kr_format(adapter->problem, sizeof adapter->problem, "%s", problem.message);
    }
    kr_format(adapter->driver, sizeof adapter->driver, "CUDA %d.%d, %s, sm_%d",
              versions.driver / 1000, versions.driver % 1000 / 10, compiler, versions.architecture);
}

static kr_status describe(kr_adapter *adapter, kr_error *error)
{
    CUdevice device;
    kr_cuda_versions versions;
    uint32_t is_integrated;
    uint32_t mode;
    adapter->vendor = KR_VENDOR_NVIDIA;
    adapter->target =
        (kr_target){.language = KR_LANGUAGE_CUDA, .has_double = true, .has_int64 = true};
    kr_format(adapter->name, sizeof adapter->name, "CUDA device %u", adapter->index);
    adapter->kind = KR_DEVICE_ACCELERATOR; /* so that one that does not answer is not device 0 */
    KR_TRY(KR_CUDA(error, cuDeviceGet, &device, (int)adapter->index));
    adapter->kind = KR_DEVICE_GPU;
    KR_TRY(identify(device, adapter, error));
    KR_TRY(kr_cuda_ask_versions(device, &versions, error));
    KR_TRY(kr_cuda_ask(device, KR_CU_INTEGRATED, &is_integrated, error));
    KR_TRY(kr_cuda_ask(device, KR_CU_COMPUTE_MODE, &mode, error));
    KR_TRY(ask_limits(device, &adapter->limits, error));
    adapter->kind = is_integrated ? KR_DEVICE_INTEGRATED_GPU : KR_DEVICE_GPU;
    adapter->has_half = versions.architecture >= FIRST_WITH_HALF;
    adapter->has_replay = kr_cuda.cuGraphInstantiateWithFlags != NULL;
    adapter->facts = facts_of(device, versions.architecture, is_integrated);
    adapter->facts.memory_bytes = adapter->limits.buffer_bytes;
    adapter->facts.exclusive = mode == KR_CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
    describe_driver(versions, adapter);
    if (mode == KR_CU_COMPUTEMODE_PROHIBITED) {
        kr_format(adapter->problem, sizeof adapter->problem,
                  "the card's compute mode is Prohibited");
    }
    return KR_OK;
}

/* A card that cannot be described hides no other. */
kr_status kr_cuda_enumerate(const kr_visibility *visibility, kr_adapters *adapters, kr_error *error)
{
    (void)visibility;
    int count;
    KR_TRY(kr_cuda_load(error));
    KR_TRY(KR_CUDA(error, cuDeviceGetCount, &count));
    kr_status status = count > 0 ? KR_FAILED : KR_OK;
    for (int i = 0; i < count && i < KR_MAX_ADAPTERS; i++) {
        kr_adapter *adapter = kr_adapters_add(adapters, (uint32_t)i);
        if (describe(adapter, error) == KR_OK) {
            status = KR_OK;
        } else {
            kr_format(adapter->problem, sizeof adapter->problem, "%s", error->message);
        }
    }
    return status;
}
