/* The APIs, and what each of them sees. An adapter is one API's view of one device through one
 * driver. It is plain data, so a worker can send it. */
#ifndef KR_BACKEND_ADAPTER_H
#define KR_BACKEND_ADAPTER_H

#include "base/number.h"
#include "lang/lang.h"

enum {
    KR_UUID_BYTES = 16,
    KR_MAX_ADAPTERS = 32,
    KR_MAX_APIS = 8,
    KR_VENDOR_NVIDIA = 0x10DE
};

typedef struct {
    const char *name;                 /* on the command line and in results */
    const char *title;                /* for people */
    const struct kr_backend *backend; /* NULL when it was left out of the build */
    const char *build_packages;
    const char *driver_packages;
    bool runs_host_code; /* hand-written C, and not the kernel source */
} kr_api;

extern const kr_api kr_apis[];
extern const size_t kr_api_count;

/* Finds an API by name, or suggests the nearest. */
kr_status kr_api_find(const char *name, size_t *api, kr_error *error);

typedef enum {
    KR_DEVICE_GPU,
    KR_DEVICE_INTEGRATED_GPU,
    KR_DEVICE_ACCELERATOR,
    KR_DEVICE_CPU,
} kr_device_kind;

/* What tells one physical device from another. An unknown UUID is all 0, an unknown address "". */
typedef struct {
    uint8_t uuid[KR_UUID_BYTES];
    char pci_address[16]; /* 0000:3b:00.0 */
} kr_identity;

enum {
    KR_CUT_LOOP_TURNS = 65535
};

/* Facts of the hardware. 0 is unknown. */
typedef struct {
    uint64_t memory_bytes;
    uint64_t cache_bytes; /* the last level */
    uint32_t compute_units;
    bool exclusive; /* one process at a time */
    uint32_t cores; /* a GPU's lanes for float arithmetic, such as CUDA cores; or a CPU's cores */
    uint32_t bus_bits;
    double clock_hertz; /* the highest */
    double memory_clock_hertz;
    double power_limit_watts;
    char kernel_driver[96]; /* its name, and its version if it has one */

    /* In theory, from the above. */
    double peak_bytes_per_second;
    double peak_float_flops;
    double peak_double_flops;
} kr_facts;

typedef struct {
    uint64_t buffer_bytes; /* of one allocation */
    uint64_t local_bytes;
    uint32_t group_items;
    uint32_t group_size[3];
    uint32_t groups[3];
    bool cuts_loops; /* ends loops, without saying so, after KR_CUT_LOOP_TURNS turns in all */
} kr_limits;

typedef struct {
    size_t api;
    uint32_t index; /* the back end's own number for it */
    char name[128];
    char driver[200];
    char problem[400]; /* why it cannot be used; empty if it can */
    uint32_t vendor;   /* PCI vendor, or 0 */
    kr_device_kind kind;
    kr_identity identity;
    kr_facts facts;
    kr_limits limits;
    kr_target target;
    bool has_half;   /* arithmetic on 16-bit reals */
    bool has_replay; /* of launches that were recorded ahead */

    /* What one worker has built, another that is already open must compile again: neither the
     * driver's cache nor the stash can hand it over. */
    bool repeats_builds;
} kr_adapter;

typedef struct {
    size_t count;
    kr_adapter items[KR_MAX_ADAPTERS];
} kr_adapters;

/* Which NVIDIA cards may be touched. A zeroed one allows all. */
typedef struct {
    bool restricted;
    size_t count;
    kr_identity allowed[KR_MAX_ADAPTERS];
} kr_visibility;

/* Loads the API's driver into this process. Finding no device is KR_UNAVAILABLE, and the message
 * names the packages that would help. */
kr_status kr_api_enumerate(size_t api, const kr_visibility *visibility, kr_adapters *adapters,
                           kr_error *error);

/* By UUID, else by PCI address: two drivers of one card may make up different UUIDs. */
bool kr_identity_same(const kr_identity *a, const kr_identity *b);
bool kr_identity_has_uuid(const kr_identity *identity);
kr_label kr_identity_uuid(const kr_identity *identity); /* in the usual five groups */
void kr_identity_set_pci(kr_identity *identity, uint32_t domain, uint32_t bus, uint32_t device,
                         uint32_t function);

bool kr_visibility_allows(const kr_visibility *visibility, uint32_t vendor,
                          const kr_identity *identity);

#endif
