/* The devices side by side: what each is, what drives it, and how it fared during the races. */
#include <math.h>

#include "report/pages/sections.h"
#include "results/extremes.h"

enum {
    MOST_SIDE_BY_SIDE = 4,
    MOST_DEVICES = 64,
    MOST_ROWS = 32
};

/* One device with one set of drivers, over all the runs that used it. */
typedef struct {
    const char *identity;
    const kr_machine *machine;
    const kr_device *device;
    kr_roof roof;
    size_t watched_count; /* of races */
    size_t disturbed_count;
    kr_conditions extremes;
    kr_mentions throttlings;
} station;

typedef struct {
    station items[MOST_DEVICES];
    size_t count;
    bool has_more;
} stations;

/* A column of a table. Those of one table have the same names. */
typedef struct {
    const char *names[MOST_ROWS];
    const char *values[MOST_ROWS]; /* NULL is unknown */
    size_t count;
    kr_arena *arena;
} profile;

static const char *identify(const kr_machine *machine, const kr_device *device, kr_arena *arena)
{
    kr_text text = {0};
    kr_text_format(&text, "%s\n%zu\n%s\n%s", kr_host_of(machine, device)->name, device->id,
                   device->name, device->facts.kernel_driver);
    for (size_t i = 0; i < device->adapter_count; i++) {
        kr_text_format(&text, "\n%s", device->adapters[i].driver);
    }
    return kr_text_finish(&text, arena);
}

static station *enter(stations *all, const kr_results *run, const kr_device *device,
                      kr_arena *arena)
{
    const char *identity = identify(run->machine, device, arena);
    station *found = all->items;
    while (found < all->items + all->count && strcmp(found->identity, identity) != 0) {
        found++;
    }
    if (found == all->items + MOST_DEVICES) {
        all->has_more = true;
        return NULL;
    }
    if (found == all->items + all->count) {
        all->items[all->count++] =
            (station){identity, run->machine, device, .extremes = KR_NO_EXTREMES};
    }
    for (kr_roof_kind kind = 0; run->roofs && kind < KR_ROOF_KINDS; kind++) {
        found->roof.rates[kind] = fmax(found->roof.rates[kind], run->roofs[device->id].rates[kind]);
    }
    return found;
}

static void take_in(station *place, const kr_conditions *seen)
{
    place->watched_count++;
    place->disturbed_count += seen->disturbance != NULL;
    kr_extremes_take_in(&place->extremes, seen);
    if (seen->throttling && strcmp(seen->throttling, "none") != 0) {
        kr_mentions_add(&place->throttlings, seen->throttling);
    }
}

static void enter_sheet(stations *all, const kr_sheet *sheet, kr_arena *arena)
{
    const kr_series *series = &sheet->series;
    for (size_t column = 0; column < sheet->column_count; column++) {
        const kr_device *device = sheet->columns[column].lane->device;
        size_t first = 0;
        while (sheet->columns[first].lane->device != device) {
            first++;
        }
        station *place = first == column ? enter(all, series->results, device, arena) : NULL;
        for (size_t race = 0; place && race < series->race_count; race++) {
            for (size_t i = 0; i < series->races[race].condition_count; i++) {
                if (series->races[race].conditions[i].device == device) {
                    take_in(place, &series->races[race].conditions[i]);
                }
            }
        }
    }
}

static void add(profile *column, const char *name, const char *value)
{
    column->names[column->count] = name;
    column->values[column->count++] =
        value && value[0] ? kr_arena_format(column->arena, "%s", value) : NULL;
}

static void add_count(profile *column, const char *name, double count, const char *unit)
{
    const char *digits = count < 0x1p53
                             ? kr_arena_format(column->arena, "%s%s",
                                               kr_label_count((uint64_t)round(count)).text, unit)
                             : NULL;
    add(column, name, count > 0 ? digits : NULL);
}

static void add_rate(profile *column, const char *name, double rate, const char *unit)
{
    add(column, name,
        rate > 0 ? kr_arena_format(column->arena, "%s %s", kr_label_figure(rate).text, unit)
                 : NULL);
}

static const char *describe_drivers(const kr_device *device, size_t api, kr_arena *arena)
{
    kr_text text = {0};
    for (size_t i = 0; i < device->adapter_count; i++) {
        const kr_adapter *adapter = &device->adapters[i];
        if (adapter->api == api) {
            kr_text_format(&text, "%s%s%s%s%s", text.length > 0 ? "; " : "",
                           adapter->driver[0] ? adapter->driver : "unknown",
                           kr_adapter_is_software(adapter) ? " (software)" : "",
                           adapter->problem[0] ? ", unavailable: " : "", adapter->problem);
        }
    }
    return text.length > 0 ? kr_text_finish(&text, arena) : "–";
}

static void describe_facts(const station *place, profile *column)
{
    const kr_facts *facts = &place->device->facts;
    const double *roofs = place->roof.rates;
    add(column, "Kind", kr_device_kind_title(place->device->kind));
    add_count(column, "Cores", facts->cores, "");
    add_count(column, "Compute units", facts->compute_units,
              place->device->kind == KR_DEVICE_CPU ? " threads" : "");
    add_count(column, "Highest clock", facts->clock_hertz / KR_MEGA, " MHz");
    add(column, "Memory", facts->memory_bytes ? kr_label_bytes(facts->memory_bytes).text : NULL);
    add(column, "Cache", facts->cache_bytes ? kr_label_bytes(facts->cache_bytes).text : NULL);
    add_count(column, "Bus width", facts->bus_bits, " bits");
    add_count(column, "Power limit", facts->power_limit_watts, " W");
    add_rate(column, "Bandwidth, in theory", facts->peak_bytes_per_second / KR_GIGA, "GB/s");
    add_rate(column, "Bandwidth, measured", roofs[KR_ROOF_MEMORY] / KR_GIGA, "GB/s");
    add_rate(column, "Float, in theory", facts->peak_float_flops / KR_TERA, "TFLOP/s");
    add_rate(column, "Float, measured", roofs[KR_ROOF_FLOAT] / KR_TERA, "TFLOP/s");
    add_rate(column, "Double, in theory", facts->peak_double_flops / KR_TERA, "TFLOP/s");
    add_rate(column, "Double, measured", roofs[KR_ROOF_DOUBLE] / KR_TERA, "TFLOP/s");
    add(column, "Kernel driver", facts->kernel_driver);
    for (size_t api = 0; api < kr_api_count; api++) {
        add(column, kr_apis[api].title, describe_drivers(place->device, api, column->arena));
    }
}

static void describe_conditions(const station *place, profile *column)
{
    const kr_conditions *seen = &place->extremes;
    add_count(column, "Lowest clock", seen->least_clock_hertz / KR_MEGA, " MHz");
    add_count(column, "Highest clock", seen->most_clock_hertz / KR_MEGA, " MHz");
    add_count(column, "Memory clock", seen->memory_clock_hertz / KR_MEGA, " MHz");
    add_count(column, "Highest temperature", seen->most_celsius, " °C");
    add(column, "Throttling",
        place->throttlings.count > 0 ? kr_mentions_join(&place->throttlings, column->arena)
                                     : seen->throttling);
    add(column, "Other processes, at most",
        seen->other_processes < 0 ? NULL : kr_label_count((uint64_t)seen->other_processes).text);
    add(column, "Disturbed races",
        place->watched_count > 0 ? kr_arena_format(column->arena, "%zu of %zu",
                                                   place->disturbed_count, place->watched_count)
                                 : NULL);
}

static kr_page_table set_side_by_side(const station *places, size_t count,
                                      void (*describe)(const station *, profile *), kr_page *page)
{
    kr_page_table table = {.column_count = 1 + count, .word_columns = UINT64_MAX};
    profile columns[MOST_SIDE_BY_SIDE] = {0};
    kr_page_add_cell(page, &table, (kr_page_cell){0});
    for (size_t i = 0; i < count; i++) {
        const char *host = kr_host_of(places[i].machine, places[i].device)->name;
        columns[i].arena = page->arena;
        describe(&places[i], &columns[i]);
        kr_page_add_cell(page, &table,
                         (kr_page_cell){.text = places[i].device->name,
                                        .detail = kr_arena_format(page->arena, "device %zu%s%s",
                                                                  places[i].device->id,
                                                                  host[0] ? " of " : "", host)});
    }
    for (size_t row = 0; row < columns->count; row++) {
        kr_page_add_cell(page, &table, (kr_page_cell){.text = columns->names[row]});
        for (size_t i = 0; i < count; i++) {
            const char *value = columns[i].values[row];
            kr_page_add_cell(page, &table, (kr_page_cell){.text = value ? value : "unknown"});
        }
    }
    return table;
}

static void tell_some(const station *places, size_t count, kr_page *page)
{
    kr_page_table table = set_side_by_side(places, count, describe_facts, page);
    kr_page_add(page, KR_BLOCK_TABLE, "The devices and their drivers",
                "Limits in theory follow from the units and the clocks. The measured ones are the "
                "best roofs of these runs. A dash marks an API that does not reach the device.")
        ->table = table;
    size_t watched_count = 0;
    for (size_t i = 0; i < count; i++) {
        watched_count += places[i].watched_count;
    }
    if (watched_count > 0) {
        table = set_side_by_side(places, count, describe_conditions, page);
        kr_page_add(page, KR_BLOCK_TABLE, "Conditions",
                    "Over all the races, while lanes were timed.")
            ->table = table;
    } else {
        kr_page_add(page, KR_BLOCK_NOTE, NULL,
                    "Clocks, throttling and other processes during the races are unknown.");
    }
}

void kr_tell_devices(const kr_runs *runs, const kr_sheets *sheets, kr_page *page)
{
    stations *all = kr_arena_allocate(page->arena, 1, sizeof *all);
    for (size_t i = 0; i < sheets->count; i++) {
        enter_sheet(all, &sheets->items[i], page->arena);
    }
    for (const kr_results *run = runs->items; run < runs->items + runs->count; run++) {
        for (size_t i = 0; run->race_count == 0 && i < run->machine->device_count; i++) {
            enter(all, run, &run->machine->devices[i], page->arena);
        }
    }
    for (size_t first = 0; first < all->count; first += MOST_SIDE_BY_SIDE) {
        tell_some(&all->items[first], kr_min(MOST_SIDE_BY_SIDE, all->count - first), page);
    }
    if (all->has_more) {
        kr_page_add(page, KR_BLOCK_NOTE, NULL, "Only the first %d devices are shown.",
                    MOST_DEVICES);
    }
}
