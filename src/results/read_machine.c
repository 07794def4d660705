/* Reads the hardware: the machine, where each lane ran, and what the sensors told. */
#include <ctype.h>
#include <stdlib.h>

#include "results/read.h"
#include "results/read_parts.h"

enum {
    MOST_FLAGS = KR_MOST_DEVICES * KR_FLAG_KINDS * 2,
    SPARE_ADAPTERS = KR_MAX_APIS, /* of a device, for drivers that only its lanes name */
};

size_t kr_read_api(const kr_json_field *object)
{
    const char *names[KR_MAX_APIS + 1] = {0};
    for (size_t api = 0; api < kr_api_count; api++) {
        names[api] = kr_apis[api].name;
    }
    kr_insist_on(object, "api");
    return kr_read_name(object, "api", names, 0);
}

static kr_adapter adapter_on(const kr_device *device, const kr_json_field *object)
{
    kr_adapter adapter = {.api = kr_read_api(object),
                          .vendor = device->vendor,
                          .kind = device->kind,
                          .identity = device->identity,
                          .facts = device->facts};
    kr_format(adapter.name, sizeof adapter.name, "%s", device->name);
    kr_read_into(object, "driver", adapter.driver, sizeof adapter.driver);
    return adapter;
}

static void read_drivers(const kr_json_field *object, kr_device *device)
{
    const kr_json_field drivers = kr_json_member(object, "drivers");
    size_t count = kr_json_length(&drivers, KR_MAX_ADAPTERS);
    device->adapters = kr_arena_allocate(object->document->arena, kr_max(count, SPARE_ADAPTERS),
                                         sizeof(kr_adapter));
    for (size_t i = 0; i < count; i++) {
        const kr_json_field driver = kr_json_item(&drivers, i);
        kr_adapter *adapter = &device->adapters[device->adapter_count++];
        *adapter = adapter_on(device, &driver);
        kr_read_into(&driver, "problem", adapter->problem, sizeof adapter->problem);
        adapter->target.has_double = kr_read_flag(&driver, "double");
        adapter->limits.buffer_bytes = kr_read_count(&driver, "largest_buffer_bytes", UINT64_MAX);
        adapter->target.has_int64 = kr_read_flag(&driver, "int64");
        adapter->has_half = kr_read_flag(&driver, "half");
        adapter->has_replay = kr_read_flag(&driver, "replay");
        adapter->limits.local_bytes = kr_read_count(&driver, "local_bytes", UINT64_MAX);
        adapter->limits.group_items = (uint32_t)kr_read_count(&driver, "group_items", UINT32_MAX);
    }
}

static void read_identity(const kr_json_field *object, kr_identity *identity)
{
    const char *digits = kr_read_text_or(object, "uuid", "");
    for (size_t i = 0; i < KR_UUID_BYTES; i++, digits += 2) {
        digits += *digits == '-';
        if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1])) {
            break;
        }
        identity->uuid[i] = (uint8_t)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
    }
    kr_read_into(object, "pci_address", identity->pci_address, sizeof identity->pci_address);
}

static kr_roof read_roof(const kr_json_field *device, const char *key)
{
    const kr_json_field object = kr_json_member(device, key);
    kr_roof roof;
    roof.rates[KR_ROOF_MEMORY] = kr_read_amount(&object, "gbps") * KR_GIGA;
    roof.rates[KR_ROOF_FLOAT] = kr_read_amount(&object, "float_tflops") * KR_TERA;
    roof.rates[KR_ROOF_DOUBLE] = kr_read_amount(&object, "double_tflops") * KR_TERA;
    return roof;
}

static void read_facts(const kr_json_field *object, kr_facts *facts)
{
    facts->memory_bytes = kr_read_count(object, "memory_bytes", UINT64_MAX);
    facts->cache_bytes = kr_read_count(object, "cache_bytes", UINT64_MAX);
    facts->compute_units = (uint32_t)kr_read_count(object, "compute_units", UINT32_MAX);
    facts->cores = (uint32_t)kr_read_count(object, "cores", UINT32_MAX);
    facts->clock_hertz = kr_read_amount(object, "clock_mhz") * KR_MEGA;
    facts->memory_clock_hertz = kr_read_amount(object, "memory_clock_mhz") * KR_MEGA;
    facts->bus_bits = (uint32_t)kr_read_count(object, "bus_bits", UINT32_MAX);
    facts->power_limit_watts = kr_read_amount(object, "power_limit_watts");
    kr_read_into(object, "kernel_driver", facts->kernel_driver, sizeof facts->kernel_driver);
    const kr_roof peaks = read_roof(object, "theoretical");
    facts->peak_bytes_per_second = peaks.rates[KR_ROOF_MEMORY];
    facts->peak_float_flops = peaks.rates[KR_ROOF_FLOAT];
    facts->peak_double_flops = peaks.rates[KR_ROOF_DOUBLE];
}

static void read_device(const kr_json_field *object, kr_device *device)
{
    static const kr_device_kind kinds[] = {KR_DEVICE_GPU, KR_DEVICE_ACCELERATOR, KR_DEVICE_CPU};
    const char *names[KR_COUNT(kinds) + 1] = {0};
    for (size_t i = 0; i < KR_COUNT(kinds); i++) {
        names[i] = kr_device_kind_name(kinds[i]);
    }
    kr_insist_on(object, "id");
    kr_insist_on(object, "kind");
    if (kr_read_count(object, "id", UINT64_MAX) != device->id) {
        kr_fault(object, "must have the id %zu, which is its place in the list", device->id);
    }
    const char *name = kr_read_text_or(object, "name", "");
    device->name = name[0] ? name : "unknown";
    device->kind = kinds[kr_read_name(object, "kind", names, 0)];
    if (kr_read_flag(object, "integrated") && device->kind == KR_DEVICE_GPU) {
        device->kind = KR_DEVICE_INTEGRATED_GPU;
    }
    device->vendor = (uint32_t)kr_read_count(object, "vendor_id", UINT32_MAX);
    read_identity(object, &device->identity);
    read_facts(object, &device->facts);
    read_drivers(object, device);
}

static void read_host(const kr_json_field *object, kr_host *host)
{
    kr_read_into(object, "name", host->name, sizeof host->name);
    kr_read_into(object, "system", host->system, sizeof host->system);
    kr_read_into(object, "processor", host->processor, sizeof host->processor);
    host->processors = (uint32_t)kr_read_count(object, "processors", UINT32_MAX);
    host->memory_bytes = kr_read_count(object, "memory_bytes", UINT64_MAX);
}

static void read_missing(const kr_json_field *object, const char *absences[KR_MAX_APIS])
{
    const kr_json_field missing = kr_json_member(object, "missing");
    for (size_t i = 0; i < kr_json_length(&missing, KR_MAX_APIS); i++) {
        const kr_json_field absence = kr_json_item(&missing, i);
        absences[kr_read_api(&absence)] = kr_read_text_or(&absence, "reason", "");
    }
}

static void read_nodes(const kr_json_field *root, kr_machine *machine)
{
    const kr_json_field nodes = kr_json_member(root, "nodes");
    machine->node_count = kr_json_length(&nodes, KR_MOST_DEVICES);
    machine->nodes = kr_arena_allocate(root->document->arena, machine->node_count, sizeof(kr_node));
    for (size_t i = 0; i < machine->node_count; i++) {
        const kr_json_field object = kr_json_item(&nodes, i);
        kr_node *node = &machine->nodes[i];
        read_host(&object, &node->host);
        node->online_processors = (uint32_t)kr_read_count(&object, "online_processors", UINT32_MAX);
        node->rank_count = (uint32_t)kr_read_count(&object, "ranks", UINT32_MAX);
        read_missing(&object, node->absences);
    }
}

static void read_place(const kr_json_field *object, const kr_machine *machine, kr_device *device)
{
    kr_insist_on(object, "node");
    device->node = &machine->nodes[kr_read_count(object, "node", machine->node_count - 1)];
    device->racer.rank = (uint32_t)kr_read_count(object, "rank", UINT32_MAX);
    device->racer.processors = (uint32_t)kr_read_count(object, "rank_processors", UINT32_MAX);
    device->racer.failure = kr_read_text(object, "failure");
}

kr_machine *kr_read_machine(const kr_json_field *root, kr_roof **roofs)
{
    kr_arena *arena = root->document->arena;
    kr_machine *machine = kr_arena_allocate(arena, 1, sizeof *machine);
    const kr_json_field host = kr_json_member(root, "host");
    read_host(&host, &machine->host);
    read_nodes(root, machine);
    const kr_json_field devices = kr_json_member(root, "devices");
    machine->device_count = kr_json_length(&devices, KR_MOST_DEVICES);
    machine->devices = kr_arena_allocate(arena, machine->device_count, sizeof(kr_device));
    *roofs = kr_arena_allocate(arena, machine->device_count, sizeof(kr_roof));
    for (size_t i = 0; i < machine->device_count; i++) {
        const kr_json_field device = kr_json_item(&devices, i);
        machine->devices[i].id = i;
        read_device(&device, &machine->devices[i]);
        if (machine->node_count > 0) {
            read_place(&device, machine, &machine->devices[i]);
        }
        (*roofs)[i] = read_roof(&device, "roof");
    }
    read_missing(root, machine->absences);
    return machine;
}

/* NULL where the object names none, or at a fault. */
static kr_device *find_device(const kr_json_field *object, kr_machine *machine)
{
    const kr_json_field field = kr_json_member(object, "device");
    uint64_t id = kr_as_whole(&field, UINT64_MAX);
    if (field.value && id >= machine->device_count) {
        kr_fault(&field, "is not among the devices");
    }
    return field.value && !object->document->has_fault ? &machine->devices[id] : NULL;
}

kr_flags kr_read_flags(const kr_json_field *root, kr_machine *machine)
{
    const kr_json_field list = kr_json_member(root, "flags");
    kr_flags flags = {.count = kr_json_length(&list, MOST_FLAGS)};
    flags.items = kr_arena_allocate(root->document->arena, flags.count, sizeof(kr_flag));
    for (size_t i = 0; i < flags.count; i++) {
        const kr_json_field item = kr_json_item(&list, i);
        kr_flag *flag = &flags.items[i];
        flag->kind = (kr_flag_kind)kr_read_name(&item, "kind", kr_flag_names, KR_FLAG_FAILED);
        flag->host = kr_read_text_or(&item, "host", "");
        flag->device = find_device(&item, machine);
        flag->reason = kr_read_text_or(&item, "reason", "");
    }
    return flags;
}

static const kr_adapter *find_adapter(const kr_json_field *lane, kr_device *device)
{
    const kr_adapter wanted = adapter_on(device, lane);
    for (size_t i = 0; i < device->adapter_count; i++) {
        const kr_adapter *adapter = &device->adapters[i];
        if (adapter->api == wanted.api && strcmp(adapter->driver, wanted.driver) == 0) {
            return adapter;
        }
    }
    if (device->adapter_count >= SPARE_ADAPTERS) {
        kr_fault(lane, "has a driver that its device does not list");
        return NULL;
    }
    device->adapters[device->adapter_count] = wanted;
    return &device->adapters[device->adapter_count++];
}

/* One that this release does not know is only a name. */
static const kr_vendor_library *find_library(const kr_json_field *lane, size_t api)
{
    const char *name = kr_read_text(lane, "library");
    if (!name) {
        return NULL;
    }
    for (const kr_vendor_library *library = kr_vendor_libraries; library->name; library++) {
        if (strcmp(library->name, name) == 0) {
            return library;
        }
    }
    kr_vendor_library *other = kr_arena_allocate(lane->document->arena, 1, sizeof *other);
    *other = (kr_vendor_library){.name = name, .api = kr_apis[api].name};
    return other;
}

kr_lane kr_read_whereabouts(const kr_json_field *lane, kr_machine *machine)
{
    size_t api = kr_read_api(lane);
    kr_device *device = find_device(lane, machine);
    kr_lane found = {.api = api, .device = device, .library = find_library(lane, api)};
    found.adapter =
        device && (kr_json_member(lane, "driver").value || !kr_json_member(lane, "reason").value)
            ? find_adapter(lane, device)
            : NULL;
    found.absence = found.adapter ? NULL : kr_read_text_or(lane, "reason", "");
    return found;
}

void kr_read_conditions(const kr_json_field *object, kr_machine *machine, kr_race_result *race)
{
    const kr_json_field list = kr_json_member(object, "conditions");
    race->condition_count = kr_json_length(&list, KR_MAX_LANES);
    race->conditions =
        kr_arena_allocate(object->document->arena, race->condition_count, sizeof(kr_conditions));
    for (size_t i = 0; i < race->condition_count; i++) {
        const kr_json_field item = kr_json_item(&list, i);
        kr_conditions *seen = &race->conditions[i];
        kr_insist_on(&item, "device");
        seen->device = find_device(&item, machine);
        seen->least_clock_hertz = kr_read_amount(&item, "least_clock_mhz") * KR_MEGA;
        seen->most_clock_hertz = kr_read_amount(&item, "most_clock_mhz") * KR_MEGA;
        seen->memory_clock_hertz = kr_read_amount(&item, "memory_clock_mhz") * KR_MEGA;
        seen->most_celsius = kr_read_amount(&item, "most_celsius");
        seen->throttling = kr_read_text(&item, "throttling");
        seen->other_processes = kr_json_member(&item, "other_processes").value
                                    ? (int64_t)kr_read_count(&item, "other_processes", UINT32_MAX)
                                    : -1;
        seen->tells_load = kr_json_member(&item, "foreign_load").value != NULL;
        seen->foreign_load = kr_read_amount(&item, "foreign_load");
        seen->disturbance = kr_read_text(&item, "disturbance");
    }
}

const kr_energy *kr_read_energy(const kr_json_field *lane)
{
    const kr_json_field object = kr_json_member(lane, "energy");
    if (!object.value) {
        return NULL;
    }
    kr_energy *energy = kr_arena_allocate(lane->document->arena, 1, sizeof *energy);
    energy->absence = kr_read_text(&object, "reason");
    if (!energy->absence) {
        kr_insist_on(&object, "watts");
        kr_insist_on(&object, "joules");
        energy->counter = kr_read_text_or(&object, "counter", "");
        energy->watts = kr_read_amount(&object, "watts");
        energy->joules = kr_read_amount(&object, "joules");
        energy->window_seconds = kr_read_amount(&object, "window_seconds");
        energy->is_sampled = kr_read_flag(&object, "sampled");
        energy->restoring_share = kr_read_amount(&object, "restoring_share");
    }
    return energy;
}
