/* Which processors each lane keeps to. */
#include "backend/irq.h"
#include "base/binding.h"
#include "split/relay.h"

/* The GPUs' workers take the last processors, and the CPU's threads the first. Those that take a
 * card's interrupts go between, so that they are the last to be used. */
static size_t list_processors(const kr_lanes *lanes, kr_lane_set on_gpus,
                              uint16_t processors[CPU_SETSIZE])
{
    cpu_set_t interrupted = {0};
    for (size_t i = 0; i < lanes->count; i++) {
        if (on_gpus & kr_only(i)) {
            const cpu_set_t more = kr_irq_processors(&lanes->items[i].device->identity);
            CPU_OR(&interrupted, &interrupted, &more);
        }
    }
    uint16_t usable[CPU_SETSIZE];
    size_t count = kr_list_usable_processors(usable);
    size_t calm_count = 0;
    size_t end = count;
    for (size_t i = 0; i < count; i++) {
        processors[CPU_ISSET(usable[i], &interrupted) ? --end : calm_count++] = usable[i];
    }
    size_t spinners = kr_min((size_t)__builtin_popcountll(on_gpus), calm_count);
    for (size_t i = 1; i <= spinners; i++) {
        uint16_t calm = processors[calm_count - i];
        processors[calm_count - i] = processors[count - i];
        processors[count - i] = calm;
    }
    return count;
}

kr_seat kr_seat_among(const kr_lanes *lanes, kr_lane_set company, size_t lane)
{
    kr_lane_set on_cpu = 0;
    for (size_t i = 0; i < lanes->count; i++) {
        on_cpu |= lanes->items[i].device->kind == KR_DEVICE_CPU ? company & kr_only(i) : 0;
    }
    uint16_t processors[CPU_SETSIZE];
    size_t count = list_processors(lanes, company & ~on_cpu, processors);
    size_t sharers = (size_t)__builtin_popcountll(on_cpu);
    size_t spinners = (size_t)__builtin_popcountll(company & ~on_cpu);
    kr_seat seat = {0};
    if (company == kr_only(lane) || sharers == 0 || count == 0 ||
        kr_adapter_is_software(lanes->items[lane].adapter)) {
        return seat;
    }
    bool is_on_cpu = on_cpu & kr_only(lane);
    kr_lane_set alike = is_on_cpu ? on_cpu : company & ~on_cpu;
    size_t place = (size_t)__builtin_popcountll(alike & (kr_only(lane) - 1));
    size_t each = kr_max((count - kr_min(spinners, count)) / sharers, 1);
    seat.threads = is_on_cpu ? (uint32_t)kr_min(each, kr_usual_threads()) : 1;
    for (size_t i = 0; i < seat.threads; i++) {
        seat.processors[i] =
            processors[is_on_cpu ? (place * each + i) % count : count - 1 - place % count];
    }
    return seat;
}
