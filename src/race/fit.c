#include "race/fit.h"

#include <stdlib.h>

#include "base/number.h"

/* Alignment can change the speed of a transfer many times over, so every buffer starts a page. */
enum {
    PAGE_BYTES = 4096
};

/* Roughly what a driver takes for itself in each process. */
static const uint64_t context_bytes = 256 * KR_MIB;

/* Vulkan and OpenGL do not tell. Taken for a large GPU, it would get launches of seconds. */
static const uint32_t integrated_units = 24;

/* What we count on of a memory that a desktop or another job may be using too. */
static uint64_t our_share(uint64_t size_bytes)
{
    return size_bytes / 4 * 3;
}

static bool uses_host_memory(const kr_device *device)
{
    return device->kind == KR_DEVICE_CPU || device->kind == KR_DEVICE_INTEGRATED_GPU;
}

static void narrow_to(kr_envelope *envelope, const kr_lane *lane, uint64_t free_bytes)
{
    const kr_limits *limits = &lane->adapter->limits;
    const kr_facts *facts = &lane->device->facts;
    envelope->cache_bytes = kr_max(envelope->cache_bytes, facts->cache_bytes);
    envelope->cache_unknown |= facts->cache_bytes == 0;
    envelope->buffer_bytes = kr_min(envelope->buffer_bytes, kr_buffer_largest(limits));
    envelope->local_bytes = kr_min(envelope->local_bytes, limits->local_bytes);
    envelope->group_items =
        (uint32_t)kr_min(envelope->group_items, kr_min(limits->group_items, limits->group_size[0]));
    envelope->loop_turns = limits->cuts_loops ? KR_CUT_LOOP_TURNS : envelope->loop_turns;
    if (envelope->cuda_architecture == 0) {
        envelope->cuda_architecture = lane->adapter->target.cuda_architecture;
    }

    /* The host keeps a copy of the buffers. */
    uint64_t room_bytes = uses_host_memory(lane->device) ? free_bytes / 2 : free_bytes;
    room_bytes = facts->memory_bytes ? kr_min(room_bytes, facts->memory_bytes) : room_bytes;
    envelope->memory_bytes = kr_min(envelope->memory_bytes, our_share(room_bytes));
}

kr_envelope kr_envelope_of(const kr_lanes *lanes, uint64_t free_bytes)
{
    kr_envelope envelope = {
        .is_cpu = true,
        .buffer_bytes = UINT64_MAX,
        .memory_bytes = UINT64_MAX,
        .local_bytes = UINT32_MAX,
        .group_items = UINT32_MAX,
    };
    const kr_device *first = NULL;
    for (size_t i = 0; i < lanes->count; i++) {
        const kr_lane *lane = &lanes->items[i];
        if (!lane->absence) {
            narrow_to(&envelope, lane, free_bytes);
            first = !first || lane->device->id < first->id ? lane->device : first;
        }
    }
    if (first) {
        envelope.is_cpu = first->kind == KR_DEVICE_CPU;
        envelope.compute_units = first->facts.compute_units;
        if (envelope.compute_units == 0 && first->kind == KR_DEVICE_INTEGRATED_GPU) {
            envelope.compute_units = integrated_units;
        }
    }
    return envelope;
}

void kr_envelope_share(kr_envelope *envelope, const kr_envelope *other)
{
    envelope->compute_units = (uint32_t)kr_max(envelope->compute_units, other->compute_units);
    envelope->cache_bytes = kr_max(envelope->cache_bytes, other->cache_bytes);
    envelope->cache_unknown &= other->cache_unknown;
    envelope->buffer_bytes = kr_min(envelope->buffer_bytes, other->buffer_bytes);
    envelope->memory_bytes = kr_min(envelope->memory_bytes, other->memory_bytes);
    envelope->local_bytes = kr_min(envelope->local_bytes, other->local_bytes);
    envelope->group_items = (uint32_t)kr_min(envelope->group_items, other->group_items);
    envelope->loop_turns = (uint32_t)kr_max(envelope->loop_turns, other->loop_turns);
    envelope->cuda_architecture =
        (uint32_t)kr_max(envelope->cuda_architecture, other->cuda_architecture);
}

static uint64_t place(kr_layout *layout, uint64_t size_bytes)
{
    uint64_t offset_bytes = layout->total_bytes;
    layout->total_bytes = kr_size_add(offset_bytes, kr_round_up(size_bytes, PAGE_BYTES));
    return offset_bytes;
}

kr_layout kr_layout_of(const kr_plan *plan, size_t order_bytes)
{
    kr_layout layout = {0};
    place(&layout, order_bytes);
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const kr_plan_buffer *buffer = &plan->buffers[i];
        layout.inputs[i] = buffer->role & KR_FILLED ? place(&layout, buffer->size_bytes) : 0;
        layout.outputs[i] = buffer->role & KR_CHECKED ? place(&layout, buffer->size_bytes) : 0;
    }
    return layout;
}

kr_layout kr_layout_beside(const kr_plan *plan, size_t order_bytes, const kr_plan *first_plan,
                           const kr_layout *first, bool has_own_inputs, uint64_t end_bytes)
{
    kr_layout layout = {.total_bytes = end_bytes};
    layout.order = place(&layout, order_bytes);
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const kr_plan_buffer *buffer = &plan->buffers[i];
        bool has_room =
            first->outputs[i] && buffer->size_bytes <= first_plan->buffers[i].size_bytes;
        if (buffer->role & KR_FILLED) {
            layout.inputs[i] =
                has_own_inputs ? place(&layout, buffer->size_bytes) : first->inputs[i];
        }
        if (buffer->role & KR_CHECKED) {
            layout.outputs[i] = has_room ? first->outputs[i] : place(&layout, buffer->size_bytes);
        }
    }
    return layout;
}

/* The plan's buffers that are in the device's memory, or in the host's for its transfers. */
static uint64_t footprint(const kr_plan *plan, bool on_device)
{
    uint64_t size_bytes = 0;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if ((plan->buffers[i].memory == KR_MEMORY_DEVICE) == on_device) {
            size_bytes = kr_size_add(size_bytes, kr_buffer_footprint(plan->buffers[i].size_bytes));
        }
    }
    return size_bytes;
}

uint64_t kr_plan_footprint(const kr_plan *plan)
{
    return footprint(plan, true);
}

static uint64_t device_footprint(const kr_plan *plan, const kr_lane *lane)
{
    return kr_size_add(footprint(plan, true), kr_library_working_bytes(lane->library, plan));
}

static uint64_t host_footprint(const kr_plan *plan, const kr_lane *lane)
{
    return kr_size_add(footprint(plan, false),
                       uses_host_memory(lane->device) ? device_footprint(plan, lane) : 0);
}

/* What the parent holds, however many lanes there are. */
static uint64_t checking_bytes(const kr_plan *plan, const kr_layout *layout)
{
    return kr_size_add(layout->total_bytes, plan->check_bytes);
}

kr_status kr_check_buffer_sizes(const kr_limits *limits, const kr_plan *plan, kr_error *error)
{
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (kr_buffer_check_fit(limits, plan->buffers[i].size_bytes, error) != KR_OK) {
            return KR_FAIL(error, KR_UNSUPPORTED, "buffer '%s' %s", plan->buffers[i].name,
                           error->message);
        }
    }
    return KR_OK;
}

kr_status kr_check_fit(const kr_lane *lane, const kr_plan *plan, const kr_layout *layout,
                       uint64_t free_bytes, kr_error *error)
{
    uint64_t needed_bytes = device_footprint(plan, lane);
    uint64_t device_bytes = lane->device->facts.memory_bytes;
    if (device_bytes > 0 && needed_bytes > device_bytes) {
        return KR_FAIL(error, KR_UNSUPPORTED, "the buffers need %s, and the device has %s",
                       kr_label_exact_bytes(needed_bytes).text,
                       kr_label_exact_bytes(device_bytes).text);
    }
    KR_TRY(kr_check_buffer_sizes(&lane->adapter->limits, plan, error));
    uint64_t host_bytes = kr_size_add(checking_bytes(plan, layout), host_footprint(plan, lane));
    if (host_bytes > free_bytes) {
        return KR_FAIL(error, KR_UNSUPPORTED,
                       "with the copies for checking, the buffers need %s of the host's memory, "
                       "and %s are free",
                       kr_label_exact_bytes(host_bytes).text,
                       kr_label_exact_bytes(free_bytes).text);
    }
    return KR_OK;
}

const char *kr_why_in_turn(const kr_race_result *race, const kr_plan *plan, const kr_layout *layout,
                           uint64_t free_bytes)
{
    uint64_t on_host = 0; /* lanes */
    uint64_t host_bytes = checking_bytes(plan, layout);
    for (size_t i = 0; i < race->lane_count; i++) {
        const kr_device *device = race->lanes[i].lane.device;
        if (race->lanes[i].status != KR_LANE_OK) {
            continue;
        }
        uint64_t sharers = 0;
        uint64_t device_bytes = 0;
        for (const kr_lane_result *other = race->lanes; other < race->lanes + race->lane_count;
             other++) {
            if (other->status == KR_LANE_OK && other->lane.device == device) {
                sharers++;
                device_bytes += device_footprint(plan, &other->lane) + context_bytes;
            }
        }
        uint64_t own_bytes = host_footprint(plan, &race->lanes[i].lane);
        on_host += own_bytes > 0;
        host_bytes += own_bytes > 0 ? own_bytes + context_bytes : 0;
        if (sharers > 1 && device->facts.exclusive) {
            return "the device is in exclusive compute mode";
        }
        bool device_is_full = sharers > 1 && device->facts.memory_bytes > 0 &&
                              device_bytes > our_share(device->facts.memory_bytes);
        bool host_is_full = on_host > 1 && host_bytes > free_bytes;
        if (device_is_full || host_is_full) {
            return "there is too little memory for all of them at once";
        }
    }
    return NULL;
}

size_t kr_copies_that_fit(const kr_lane *lane, const kr_plan *plan, size_t most)
{
    kr_race_result race = {.lanes = kr_allocate(most, sizeof *race.lanes), .lane_count = most};
    for (size_t i = 0; i < most; i++) {
        race.lanes[i].lane = *lane;
    }
    const kr_layout layout = kr_layout_of(plan, 0);
    while (race.lane_count > 1 && kr_why_in_turn(&race, plan, &layout, kr_host_free_bytes())) {
        race.lane_count--;
    }
    free(race.lanes);
    return race.lane_count;
}
