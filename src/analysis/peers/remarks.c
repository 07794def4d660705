/* What the reader of a group's figures should know, and is no device's fault. */
#include <stdlib.h>

#include "analysis/peers/parts.h"

enum {
    MOST_VERSIONS = 4,
    MOST_NAMED_HOSTS = 3,
    MOST_CAVEATS = 8
};

/* One module in sixteen is more than this leaves out. */
static const double least_memory_share = 0.95;

static void add_remark(kr_peer_group *group, const char *remark, kr_arena *arena)
{
    group->remarks = kr_arena_grow(arena, group->remarks, group->remark_count, sizeof remark);
    group->remarks[group->remark_count++] = remark;
}

static void describe_owners(const kr_peer_group *group, const kr_key_group *owners, kr_text *text,
                            kr_arena *arena)
{
    const char **names = kr_arena_allocate(arena, owners->count, sizeof *names);
    for (size_t i = 0; i < owners->count; i++) {
        names[i] = group->members[owners->members[i]].host;
    }
    const kr_key_groups hosts = kr_group_by_key(names, owners->count, arena);
    if (hosts.count > MOST_NAMED_HOSTS) {
        kr_text_format(text, "%s nodes", kr_label_count(hosts.count).text);
        return;
    }
    for (size_t i = 0; i < hosts.count; i++) {
        kr_text_format(text, "%s%s", i > 0 ? ", " : "", names[hosts.items[i].members[0]]);
    }
}

/* Past the last API, it is the kernel's driver. */
static const char *driver_of(const kr_device *device, size_t api)
{
    const kr_adapter *adapter = kr_best_adapter(device, api);
    const char *driver = api == kr_api_count ? device->facts.kernel_driver
                         : adapter           ? adapter->driver
                                             : "";
    return driver[0] ? driver : NULL;
}

static void compare_drivers(kr_peer_group *group, size_t api, kr_arena *arena)
{
    const char **drivers = kr_arena_allocate(arena, group->count, sizeof *drivers);
    for (size_t i = 0; i < group->count; i++) {
        drivers[i] = driver_of(group->members[i].device, api);
    }
    const kr_key_groups versions = kr_group_by_key(drivers, group->count, arena);
    if (versions.count < 2) {
        return;
    }
    kr_text words = {0};
    kr_text_format(&words, "Their %s drivers differ",
                   api == kr_api_count ? "kernel" : kr_apis[api].title);
    for (size_t i = 0; i < kr_min(versions.count, MOST_VERSIONS); i++) {
        kr_text_format(&words, "%s %s on ", i > 0 ? ";" : ":",
                       drivers[versions.items[i].members[0]]);
        describe_owners(group, &versions.items[i], &words, arena);
    }
    kr_text_append(&words, versions.count > MOST_VERSIONS ? "; and others." : ".");
    add_remark(group, kr_text_finish(&words, arena), arena);
}

/* Of one lane. */
typedef struct {
    const char *words;
    const char *title;
    const char *host;
} caveat;

typedef struct {
    caveat items[MOST_CAVEATS];
    size_t counts[MOST_CAVEATS];
    size_t count;
} caveats;

static void note_caveat(caveats *list, const char *words, caveat where)
{
    size_t place = 0;
    while (place < list->count && strcmp(list->items[place].words, words) != 0) {
        place++;
    }
    if (place == list->count && place < MOST_CAVEATS) {
        list->items[list->count++] = (caveat){words, where.title, where.host};
    }
    if (place < MOST_CAVEATS) {
        list->counts[place]++;
    }
}

/* A binding has a flag, and so its warning is passed over. */
static void find_caveats(const kr_attempt *attempt, const char *title, caveats *list,
                         kr_arena *arena)
{
    const kr_lane_result *lane = attempt->lane;
    const kr_device *device = lane->lane.device;
    const char *binding = kr_device_is_bound(device) ? kr_describe_binding(device, arena) : "";
    const caveat where = {.title = title, .host = attempt->peer->host};
    if (lane->status != KR_LANE_OK) {
        if (!kr_lane_status_fails(lane->status) && lane->reason) {
            note_caveat(list, lane->reason, where);
        }
        return;
    }
    if (lane->checked == KR_BY_NOTHING) {
        note_caveat(list, "the answer was held against nothing", where);
    } else if (lane->checked == KR_BY_AGREEMENT && device->node) {
        note_caveat(list,
                    "the answer was held only against the same device's other APIs, so a device "
                    "that is wrong on all would pass (see --expect)",
                    where);
    }
    for (size_t i = 0; i < attempt->race->warnings.count; i++) {
        if (strcmp(attempt->race->warnings.items[i], binding) != 0) {
            note_caveat(list, attempt->race->warnings.items[i], where);
        }
    }
}

static void tell_caveats(const caveats *list, kr_peer_group *group, kr_arena *arena)
{
    for (size_t i = 0; i < list->count; i++) {
        size_t more = list->counts[i] - 1;
        const char *others =
            kr_arena_format(arena, ", and %s", kr_label_counted(more, "more lane").text);
        add_remark(group,
                   kr_arena_format(arena, "%s on %s%s: %s.", list->items[i].title,
                                   list->items[i].host, more > 0 ? others : "",
                                   list->items[i].words),
                   arena);
    }
}

static int by_memory(const void *first, const void *second)
{
    uint64_t a = ((const kr_peer *)first)->device->facts.memory_bytes;
    uint64_t b = ((const kr_peer *)second)->device->facts.memory_bytes;
    return KR_ORDER(a, b);
}

/* It may have lost a module, or have been built so. */
static void doubt_the_memory(kr_review *review, const kr_peer_group *group)
{
    kr_peer *sorted = kr_arena_allocate(review->arena, group->count, sizeof *sorted);
    memcpy(sorted, group->members, group->count * sizeof *sorted);
    qsort(sorted, group->count, sizeof *sorted, by_memory);
    const kr_device *least = sorted->device;
    uint64_t usual_bytes = sorted[group->count / 2].device->facts.memory_bytes;
    if (least->node && least->facts.memory_bytes > 0 &&
        (double)least->facts.memory_bytes < least_memory_share * (double)usual_bytes) {
        kr_review_doubt(
            review,
            kr_arena_format(
                review->arena,
                "%s has %s of memory, where %s is usual. Default sizes must fit the least.",
                kr_device_title(least, review->arena),
                kr_label_bytes(least->facts.memory_bytes).text, kr_label_bytes(usual_bytes).text));
    }
}

/* The usual time is itself slow where more than half of a group is. */
static void doubt_the_usual(kr_review *review, const kr_peer_group *group)
{
    const kr_peer *quickest = NULL;
    for (const kr_peer *peer = group->members; peer < group->members + group->count; peer++) {
        if (peer->mean_ratio > 0 && (!quickest || peer->mean_ratio < quickest->mean_ratio)) {
            quickest = peer;
        }
    }
    if (quickest && quickest->mean_ratio * group->alarm < 1) {
        kr_review_doubt(review,
                        kr_arena_format(review->arena,
                                        "The usual %s takes %.2f times as long as device %zu, on "
                                        "%s. If that one is as it should be, most are slow.",
                                        quickest->device->name, 1 / quickest->mean_ratio,
                                        quickest->device->id, quickest->host));
    }
}

void kr_review_remarks(kr_review *review)
{
    kr_arena *arena = review->arena;
    kr_peers *peers = review->peers;
    caveats *lists = kr_arena_allocate(arena, peers->group_count, sizeof *lists);
    for (size_t i = 0; i < review->field_count; i++) {
        const kr_field_of_peers *field = &review->fields[i];
        for (size_t j = 0; j < field->count; j++) {
            find_caveats(&field->attempts[j], field->title, &lists[field->group - peers->groups],
                         arena);
        }
    }
    for (size_t i = 0; i < peers->group_count; i++) {
        for (size_t api = 0; api <= kr_api_count; api++) {
            compare_drivers(&peers->groups[i], api, arena);
        }
        tell_caveats(&lists[i], &peers->groups[i], arena);
        doubt_the_usual(review, &peers->groups[i]);
        doubt_the_memory(review, &peers->groups[i]);
    }
}
