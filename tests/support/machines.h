/* Machines that we do not have, made of adapters as their drivers would describe them. */
#ifndef KR_TESTS_MACHINES_H
#define KR_TESTS_MACHINES_H

#include "race/lanes.h"

enum {
    CUDA,
    OPENCL,
    OPENGL,
    VULKAN,
    OPENMP
};

/* `uuid` is its first byte, or 0 for none; `bus` is the PCI bus, or 0 for none. */
kr_adapter kr_test_adapter(size_t api, kr_device_kind kind, const char *name, uint8_t uuid,
                           uint32_t bus);

/* Device 0 and 1 are twin cards of 8 GiB on every API, 2 is an integrated GPU with Vulkan alone,
 * and 3 is the CPU with PoCL and OpenMP. */
kr_machine kr_test_workstation(void);

/* The lanes for an --api list, ending in SIZE_MAX, and a --device that is SIZE_MAX if not given. */
kr_lanes kr_test_choose(kr_machine *machine, const size_t *apis, size_t device);

#endif
