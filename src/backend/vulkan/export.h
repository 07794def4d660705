/* Device memory that Vulkan allocates for another API to import. No Vulkan type shows here. */
#ifndef KR_BACKEND_VULKAN_EXPORT_H
#define KR_BACKEND_VULKAN_EXPORT_H

#include "backend/adapter.h"

typedef struct kr_vulkan_device kr_exporter;

/* Opens the device with this identity, if the driver with this UUID can export plain memory on it:
 * only the same driver may import that. kr_exporter_close accepts NULL. */
kr_status kr_exporter_open(const kr_identity *identity, const uint8_t driver_uuid[KR_UUID_BYTES],
                           kr_exporter **exporter, kr_error *error);
void kr_exporter_close(kr_exporter *exporter);

/* The memory lives as long as the descriptor, which the caller owns, or its import does. */
kr_status kr_exporter_allocate(const kr_exporter *exporter, uint64_t size_bytes, int *descriptor,
                               kr_error *error);

#endif
