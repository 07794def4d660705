/* The list of devices. */
#include "report/parts.h"

static void write_facts(const kr_device *device, kr_text *text)
{
    static const char *const kinds[] = {"GPU", "integrated GPU", "accelerator", "CPU"};
    const kr_facts *facts = &device->facts;
    kr_text line = {0};
    kr_text_append(&line, kinds[device->kind]);
    if (facts->compute_units > 0) {
        kr_text_format(&line, ", %u %s", facts->compute_units,
                       device->kind == KR_DEVICE_CPU ? "threads" : "compute units");
    }
    if (facts->memory_bytes > 0) {
        kr_text_format(&line, ", %s of memory", kr_label_bytes(facts->memory_bytes).text);
    }
    if (facts->cache_bytes > 0) {
        kr_text_format(&line, ", %s of cache", kr_label_bytes(facts->cache_bytes).text);
    }
    if (device->identity.pci_address[0]) {
        kr_text_format(&line, ", PCI %s", device->identity.pci_address);
    }
    kr_paragraph(text, 0, "Device %zu: %s (%s)", device->id, device->name, line.data);
    kr_text_free(&line);
}

static void write_apis(const kr_machine *machine, const kr_device *device, kr_text *text)
{
    for (size_t i = 0; i < device->adapter_count; i++) {
        const kr_adapter *adapter = &device->adapters[i];
        const char *title = kr_apis[adapter->api].title;
        if (adapter->problem[0]) {
            kr_paragraph(text, 2, "%-7s unavailable: %s", title, adapter->problem);
        } else {
            kr_paragraph(text, 2, "%-7s %s%s", title, adapter->driver,
                         kr_adapter_is_software(adapter) ? " (software)" : "");
        }
    }
    /* An API that reaches no device at all is listed once, at the end. */
    kr_arena arena = {0};
    for (size_t api = 0; device->kind != KR_DEVICE_CPU && api < kr_api_count; api++) {
        if (!machine->absences[api] && !kr_apis[api].runs_host_code &&
            !kr_device_has_api(device, api)) {
            kr_paragraph(text, 2, "%-7s missing: %s", kr_apis[api].title,
                         kr_machine_absence(machine, device, api, &arena));
        }
    }
    kr_arena_free(&arena);
}

void kr_report_devices(const kr_machine *machine, kr_text *text)
{
    for (size_t i = 0; i < machine->device_count; i++) {
        kr_text_append(text, i > 0 ? "\n" : "");
        write_facts(&machine->devices[i], text);
        write_apis(machine, &machine->devices[i], text);
    }
    const char *heading = "\nMissing:\n";
    for (size_t api = 0; api < kr_api_count; api++) {
        if (machine->absences[api]) {
            kr_text_append(text, heading);
            heading = "";
            kr_paragraph(text, 2, "%-7s %s", kr_apis[api].title, machine->absences[api]);
        }
    }
}
