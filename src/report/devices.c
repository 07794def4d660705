/* The list of devices. */
#include "report/parts.h"

static const kr_label unknown = {"unknown"};

static kr_label label_count(uint64_t count)
{
    return count > 0 ? kr_label_count(count) : unknown;
}

static kr_label label_bytes(uint64_t size_bytes)
{
    return size_bytes > 0 ? kr_label_bytes(size_bytes) : unknown;
}

static kr_label label_amount(double amount, const char *unit)
{
    kr_label label;
    kr_format(label.text, sizeof label.text, "%s %s", kr_label_figure(amount).text, unit);
    return amount > 0 ? label : unknown;
}

static kr_label label_bits(uint32_t bits)
{
    kr_label label;
    kr_format(label.text, sizeof label.text, "%s bits", kr_label_count(bits).text);
    return bits > 0 ? label : unknown;
}

static void finish_indented(kr_grid *grid, kr_text *text)
{
    kr_text lines = {0};
    kr_grid_finish(grid, false, &lines);
    for (const char *line = kr_text_string(&lines); *line;) {
        size_t length = strcspn(line, "\n");
        kr_text_format(text, "  %.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
    kr_text_free(&lines);
}

static void write_facts(const kr_device *device, kr_text *text)
{
    const kr_facts *facts = &device->facts;
    const char *address = device->identity.pci_address;
    bool is_cpu = device->kind == KR_DEVICE_CPU;
    kr_paragraph(text, 0, "Device %zu: %s (%s%s%s)", device->id, device->name,
                 kr_device_kind_title(device->kind), address[0] ? ", PCI " : "", address);

    /* They stand two to a line. */
    const struct {
        const char *name;
        kr_label value;
    } items[] = {
        {device->vendor == KR_VENDOR_NVIDIA ? "CUDA cores" : "cores", label_count(facts->cores)},
        {"memory", label_bytes(facts->memory_bytes)},
        {is_cpu ? "threads" : "compute units", label_count(facts->compute_units)},
        {"cache", label_bytes(facts->cache_bytes)},
        {"clock", label_amount(facts->clock_hertz / KR_MEGA, "MHz")},
        {"memory clock", label_amount(facts->memory_clock_hertz / KR_MEGA, "MHz")},
        {"float, in theory", label_amount(facts->peak_float_flops / KR_TERA, "TFLOP/s")},
        {"bus width", label_bits(facts->bus_bits)},
        {"double, in theory", label_amount(facts->peak_double_flops / KR_TERA, "TFLOP/s")},
        {"bandwidth, in theory", label_amount(facts->peak_bytes_per_second / KR_GIGA, "GB/s")},
        {"power limit", label_amount(facts->power_limit_watts, "W")},
    };
    kr_grid grid = {0};
    for (size_t i = 0; i < KR_COUNT(items); i++) {
        if (i % 2 == 0) {
            kr_grid_start_row(&grid);
        }
        kr_grid_add_words(&grid, items[i].name);
        kr_grid_add_words(&grid, items[i].value.text);
        kr_grid_add_words(&grid, "");
    }
    if (!is_cpu) {
        kr_grid_add_words(&grid, "kernel driver");
        kr_grid_add_words(&grid, facts->kernel_driver[0] ? facts->kernel_driver : unknown.text);
    }
    finish_indented(&grid, text);
}

/* Host code has no groups and no launches, and its types are its compiler's. */
static void add_abilities(kr_grid *grid, const kr_adapter *adapter)
{
    const kr_label answers[] = {{"no"}, {"yes"}};
    const kr_label none = {"-"};
    bool is_host = kr_apis[adapter->api].runs_host_code;
    const kr_label cells[] = {
        answers[adapter->target.has_double],
        answers[adapter->target.has_int64],
        is_host ? none : answers[adapter->has_half],
        is_host ? none : answers[adapter->has_replay],
        label_bytes(adapter->limits.buffer_bytes),
        is_host ? none : label_bytes(adapter->limits.local_bytes),
        is_host ? none : label_count(adapter->limits.group_items),
    };
    kr_grid_start_row(grid);
    kr_grid_add_words(grid, kr_apis[adapter->api].title);
    for (size_t i = 0; i < KR_COUNT(cells); i++) {
        kr_grid_add_figure(grid, cells[i].text);
    }
}

static void write_abilities(const kr_device *device, kr_text *text)
{
    static const char *const headings[] = {
        "", "double", "int64", "half", "replay", "largest buffer", "local memory", "largest group"};
    kr_grid grid = {0};
    kr_grid_start_row(&grid);
    for (size_t i = 0; i < KR_COUNT(headings); i++) {
        kr_grid_add_figure(&grid, headings[i]);
    }
    for (size_t i = 0; i < device->adapter_count; i++) {
        if (!device->adapters[i].problem[0]) {
            add_abilities(&grid, &device->adapters[i]);
        }
    }
    if (!kr_grid_drop_if_bare(&grid)) {
        kr_text_append(text, "\n");
        finish_indented(&grid, text);
    }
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
        kr_text_append(text, "\n");
        write_apis(machine, &machine->devices[i], text);
        write_abilities(&machine->devices[i], text);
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
