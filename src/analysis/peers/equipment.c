/* What a node or a device has, beside its peers: GPUs, processors and APIs. */
#include <stdlib.h>

#include "analysis/peers/parts.h"

typedef struct {
    const kr_host *host;
    const char *const *absences;
    const char *model; /* of its first GPU, or NULL */
    size_t gpu_count;
    uint32_t online_processors;
    bool is_node; /* of a survey */
    bool is_idle; /* a node with no device that was to be raced */
} outfit;

typedef struct {
    outfit *items;
    size_t count;
} outfits;

static void add_outfits(const kr_machine *machine, outfits *all, kr_arena *arena)
{
    size_t first = all->count;
    for (size_t i = 0; i < kr_max(1, machine->node_count); i++) {
        const kr_node *node = machine->node_count > 0 ? &machine->nodes[i] : NULL;
        all->items = kr_arena_grow(arena, all->items, all->count, sizeof(outfit));
        all->items[all->count++] = node ? (outfit){&node->host, node->absences,
                                                   .online_processors = node->online_processors,
                                                   .is_node = true, .is_idle = true}
                                        : (outfit){&machine->host, .absences = machine->absences};
    }
    for (size_t i = 0; all->items && i < machine->device_count; i++) {
        const kr_device *device = &machine->devices[i];
        outfit *own =
            &all->items[first + (device->node ? (size_t)(device->node - machine->nodes) : 0)];
        own->is_idle &= device->racer.processors == 0;
        if (device->kind != KR_DEVICE_CPU && own->gpu_count++ == 0) {
            own->model = device->name;
        }
    }
}

/* A host that is in several runs counts as the last of them has it. */
static outfits list_hosts(const kr_runs *runs, kr_arena *arena)
{
    outfits all = {0};
    for (size_t i = 0; i < runs->count; i++) {
        add_outfits(runs->items[i].machine, &all, arena);
    }
    const char **names = kr_arena_allocate(arena, all.count, sizeof *names);
    for (size_t i = 0; i < all.count; i++) {
        names[i] = all.items[i].host->name;
    }
    const kr_key_groups same = kr_group_by_key(names, all.count, arena);
    outfits hosts = {kr_arena_allocate(arena, same.count, sizeof(outfit)), same.count};
    for (size_t i = 0; all.items && i < same.count; i++) {
        hosts.items[i] = all.items[same.items[i].members[same.items[i].count - 1]];
    }
    return hosts;
}

static int by_gpus(const void *first, const void *second)
{
    const outfit *a = first;
    const outfit *b = second;
    return KR_ORDER(a->gpu_count, b->gpu_count);
}

static int by_processors(const void *first, const void *second)
{
    const outfit *a = first;
    const outfit *b = second;
    return KR_ORDER(a->online_processors, b->online_processors);
}

/* The upper of two middles: whoever has less has less than most of the others. */
static outfit usual_outfit(const outfits *hosts, const kr_key_group *alike,
                           int (*compare)(const void *, const void *))
{
    outfit *sorted = kr_allocate(alike->count, sizeof *sorted);
    for (size_t i = 0; i < alike->count; i++) {
        sorted[i] = hosts->items[alike->members[i]];
    }
    qsort(sorted, alike->count, sizeof *sorted, compare);
    const outfit usual = sorted[alike->count / 2];
    free(sorted);
    return usual;
}

/* A node with another model is another kind of node. */
static bool is_of_kind(const outfit *own, const outfit *other)
{
    return !own->model || (other->model && strcmp(own->model, other->model) == 0);
}

static bool has_fewer_gpus(const outfit *own, const outfit *other)
{
    return own->gpu_count < other->gpu_count && is_of_kind(own, other);
}

/* The first API that only the other has, or nothing. */
static const char *cause_beside(const outfit *own, const outfit *other, kr_arena *arena)
{
    for (size_t api = 0; api < kr_api_count; api++) {
        if (own->absences[api] && !other->absences[api]) {
            return kr_arena_format(arena, "; %s: %s", kr_apis[api].title, own->absences[api]);
        }
    }
    return "";
}

/* Some nodes, by the first of them. */
typedef struct {
    const outfit *first;
    size_t count;
} mention;

static void add_to(mention *some, const outfit *own)
{
    some->first = some->count++ == 0 ? own : some->first;
}

static const char *name_nodes(const mention *some, kr_arena *arena)
{
    const char *name = some->first->host->name;
    return some->count == 1 ? name
                            : kr_arena_format(arena, "%s and %s", name,
                                              kr_label_counted(some->count - 1, "more node").text);
}

/* Of those that raced, the one with the most GPUs; or NULL. */
static const outfit *richest_outfit(const outfits *hosts, const kr_key_group *alike)
{
    const outfit *richest = NULL;
    for (size_t i = 0; i < alike->count; i++) {
        const outfit *own = &hosts->items[alike->members[i]];
        if (own->is_node && !own->is_idle && (!richest || own->gpu_count > richest->gpu_count)) {
            richest = own;
        }
    }
    return richest;
}

/* Where most nodes have fewer GPUs than some, they may have been built so. But one that could race
 * nothing has not been shown to be sound, however many are like it. */
static void check_gpus(kr_review *review, const outfits *hosts, const kr_key_group *alike,
                       mention *idle)
{
    kr_arena *arena = review->arena;
    const outfit usual = usual_outfit(hosts, alike, by_gpus);
    const outfit *richest = richest_outfit(hosts, alike);
    mention poorer = {0};
    for (size_t i = 0; i < alike->count; i++) {
        const outfit *own = &hosts->items[alike->members[i]];
        if (has_fewer_gpus(own, &usual)) {
            kr_review_flag(review, KR_FLAG_LACKING, own->host->name, NULL,
                           "it shows %zu of the %zu %s that most other nodes with its CPU have%s",
                           own->gpu_count, usual.gpu_count, usual.model,
                           cause_beside(own, &usual, arena));
        } else if (richest && own->is_idle && is_of_kind(own, richest)) {
            kr_review_flag(review, KR_FLAG_LACKING, own->host->name, NULL,
                           "it could race nothing, unlike %s with the same CPU%s",
                           richest->host->name, cause_beside(own, richest, arena));
        } else if (own->is_idle) {
            add_to(idle, own);
        } else if (richest && own->is_node && has_fewer_gpus(own, richest)) {
            add_to(&poorer, own);
        }
    }
    if (richest && poorer.count > 0) {
        kr_review_doubt(
            review,
            kr_arena_format(arena,
                            "GPUs may be missing on %s, as %s has the same CPU and shows "
                            "more of them: %zu against %zu%s.",
                            name_nodes(&poorer, arena), richest->host->name, richest->gpu_count,
                            poorer.first->gpu_count, cause_beside(poorer.first, richest, arena)));
    }
}

static void check_processors(kr_review *review, const outfits *hosts, const kr_key_group *alike)
{
    uint32_t usual = usual_outfit(hosts, alike, by_processors).online_processors;
    for (size_t i = 0; i < alike->count; i++) {
        const outfit *own = &hosts->items[alike->members[i]];
        if (own->online_processors > 0 && own->online_processors < usual) {
            kr_review_flag(review, KR_FLAG_LACKING, own->host->name, NULL,
                           "it has %u processors online, and most other nodes with its CPU have %u",
                           own->online_processors, usual);
        }
    }
}

static void check_drivers(kr_review *review, const outfit *own)
{
    for (size_t api = 0; own->is_node && api < kr_api_count; api++) {
        if (own->absences[api] && kr_starts_with(own->absences[api], KR_LISTING_FAILED)) {
            kr_review_flag(review, KR_FLAG_FAILED, own->host->name, NULL, "%s: %s",
                           kr_apis[api].title, own->absences[api]);
        }
    }
}

/* A node's peers are those with its model of CPU. */
static void check_hosts(kr_review *review)
{
    kr_arena *arena = review->arena;
    const outfits hosts = list_hosts(review->runs, arena);
    const char **keys = kr_arena_allocate(arena, hosts.count, sizeof *keys);
    for (size_t i = 0; i < hosts.count; i++) {
        keys[i] = hosts.items[i].host->processor;
        check_drivers(review, &hosts.items[i]);
    }
    const kr_key_groups kinds = kr_group_by_key(keys, hosts.count, arena);
    mention idle = {0};
    for (const kr_key_group *alike = kinds.items; alike < kinds.items + kinds.count; alike++) {
        check_gpus(review, &hosts, alike, &idle);
        check_processors(review, &hosts, alike);
    }
    if (idle.count > 0 && idle.count < hosts.count) {
        kr_review_doubt(review, kr_arena_format(arena,
                                                "Nothing was raced on %s, where no device has the "
                                                "chosen APIs and numbers.",
                                                name_nodes(&idle, arena)));
    }
    review->peers->host_count = hosts.count;
}

const kr_adapter *kr_best_adapter(const kr_device *device, size_t api)
{
    const kr_adapter *found = NULL;
    for (size_t i = 0; i < device->adapter_count; i++) {
        if (device->adapters[i].api == api && (!found || found->problem[0])) {
            found = &device->adapters[i];
        }
    }
    return found;
}

static bool reaches(size_t api, const kr_device *device)
{
    const kr_adapter *adapter = kr_best_adapter(device, api);
    return adapter && !adapter->problem[0];
}

static const char *why_unreached(size_t api, const kr_peer *peer)
{
    const kr_device *device = peer->device;
    const kr_adapter *adapter = kr_best_adapter(device, api);
    const char *absence =
        (device->node ? device->node->absences : peer->results->machine->absences)[api];
    return adapter ? adapter->problem : absence ? absence : "no driver lists this device";
}

static void check_api(kr_review *review, kr_peer_group *group, size_t api)
{
    bool is_used = false;
    for (size_t i = 0; i < group->figure_count; i++) {
        is_used |= group->figures[i].lane->lane.api == api;
    }
    size_t count = 0;
    for (size_t i = 0; i < group->count; i++) {
        count += reaches(api, group->members[i].device);
    }
    for (kr_peer *peer = group->members; peer < group->members + group->count; peer++) {
        if (is_used && kr_are_most_others(count, group->count) && !reaches(api, peer->device)) {
            kr_review_flag(review, KR_FLAG_LACKING, peer->host, peer,
                           "it has no %s, which %zu of %zu peers have: %s", kr_apis[api].title,
                           count, group->count - 1, why_unreached(api, peer));
        }
    }
}

void kr_review_equipment(kr_review *review)
{
    check_hosts(review);
    for (size_t i = 0; i < review->peers->group_count; i++) {
        for (size_t api = 0; api < kr_api_count; api++) {
            check_api(review, &review->peers->groups[i], api);
        }
    }
}
