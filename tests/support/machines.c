#include "support/machines.h"

#include "support/testing.h"

kr_adapter kr_test_adapter(size_t api, kr_device_kind kind, const char *name, uint8_t uuid,
                           uint32_t bus)
{
    kr_adapter adapter = {
        .api = api,
        .kind = kind,
        .identity.uuid = {uuid},
        .facts.memory_bytes = 8 * KR_GIB,
        .limits = {.buffer_bytes = 2 * KR_GIB,
                   .local_bytes = 48 * KR_KIB,
                   .group_items = 1024,
                   .group_size = {1024, 1024, 64}},
    };
    kr_format(adapter.name, sizeof adapter.name, "%s", name);
    kr_format(adapter.driver, sizeof adapter.driver, "%s driver", name);
    if (bus) {
        kr_identity_set_pci(&adapter.identity, 0, bus, 0, 0);
    }
    return adapter;
}

kr_machine kr_test_workstation(void)
{
    kr_adapter adapters[] = {
        kr_test_adapter(CUDA, KR_DEVICE_GPU, "Card", 1, 0x10),
        kr_test_adapter(CUDA, KR_DEVICE_GPU, "Card", 2, 0x20),
        kr_test_adapter(OPENCL, KR_DEVICE_CPU, "PoCL", 0, 0), /* the first platform is the CPU */
        kr_test_adapter(OPENCL, KR_DEVICE_GPU, "Card", 2, 0), /* and the order is another */
        kr_test_adapter(OPENCL, KR_DEVICE_GPU, "Card", 1, 0),
        kr_test_adapter(OPENGL, KR_DEVICE_GPU, "Card/PCIe", 1, 0),
        kr_test_adapter(OPENGL, KR_DEVICE_GPU, "Card/PCIe", 2, 0),
        kr_test_adapter(VULKAN, KR_DEVICE_INTEGRATED_GPU, "Integrated", 3, 0x01),
        kr_test_adapter(VULKAN, KR_DEVICE_GPU, "Card", 1, 0x10),
        kr_test_adapter(VULKAN, KR_DEVICE_GPU, "Card", 2, 0x20),
        kr_test_adapter(OPENMP, KR_DEVICE_CPU, "Processor", 0, 0),
    };
    adapters[0].facts.cache_bytes = 50 * KR_MIB;
    kr_machine machine = {.host = {.processor = "Processor",
                                   .processors = 8,
                                   .memory_bytes = 64 * KR_GIB,
                                   .cache_bytes = 32 * KR_MIB}};
    kr_machine_join(&machine, adapters, KR_COUNT(adapters));
    return machine;
}

kr_lanes kr_test_choose(kr_machine *machine, const size_t *apis, size_t device)
{
    kr_lane_choice choice = {.devices = {device}, .device_count = device != SIZE_MAX};
    for (; apis && *apis != SIZE_MAX; apis++) {
        choice.apis[choice.api_count++] = *apis;
    }
    kr_lanes lanes;
    kr_error error;
    assert_ok(kr_lanes_choose(machine, &choice, &machine->arena, &lanes, &error), &error);
    return lanes;
}
