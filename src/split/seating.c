/* Which processors each lane keeps to. */
#include "base/binding.h"
#include "split/relay.h"

kr_seat kr_seat_among(const kr_lanes *lanes, kr_lane_set company, size_t lane)
{
    kr_lane_set on_cpu = 0;
    for (size_t i = 0; i < lanes->count; i++) {
        on_cpu |= lanes->items[i].device->kind == KR_DEVICE_CPU ? company & kr_only(i) : 0;
    }
    uint16_t processors[CPU_SETSIZE];
    size_t count = kr_list_usable_processors(processors);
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
