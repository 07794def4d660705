/* The verdict on a cluster, and its flags. */
#include <math.h>

#include "base/groups.h"
#include "report/pages/sections.h"

enum {
    MOST_NAMED_HOSTS = 5,
    MOST_TERMINAL_ROWS = 24
};

/* Past this, a verdict of health says how little it could have seen. */
static const double keen_alarm = 1.5;

const char *kr_name_flags(unsigned kinds, kr_arena *arena)
{
    kr_text names = {0};
    for (kr_flag_kind kind = 0; kind < KR_FLAG_KINDS; kind++) {
        if (kinds >> kind & 1) {
            kr_text_format(&names, "%s%s", names.length > 0 ? " " : "", kr_flag_names[kind]);
        }
    }
    return kr_text_finish(&names, arena);
}

static const char *name_faulty_hosts(const kr_flags *flags, kr_arena *arena)
{
    const char **names = kr_arena_allocate(arena, flags->count, sizeof *names);
    for (size_t i = 0; i < flags->count; i++) {
        names[i] = flags->items[i].kind == KR_FLAG_BOUND ? NULL : flags->items[i].host;
    }
    const kr_key_groups hosts = kr_group_by_key(names, flags->count, arena);
    kr_text list = {0};
    for (size_t i = 0; i < kr_min(hosts.count, MOST_NAMED_HOSTS); i++) {
        kr_text_format(&list, "%s%s", i > 0 ? ", " : "", names[hosts.items[i].members[0]]);
    }
    kr_text_append(&list, hosts.count > MOST_NAMED_HOSTS ? " and others" : "");
    return kr_text_finish(&list, arena);
}

typedef struct {
    size_t raced;
    size_t compared;
    size_t figures;
    double highest_alarm;
} census;

static census count_devices(const kr_peers *peers)
{
    census counts = {0};
    for (const kr_peer_group *group = peers->groups; group < peers->groups + peers->group_count;
         group++) {
        counts.raced += group->raced_count;
        counts.highest_alarm = fmax(counts.highest_alarm, group->alarm);
        counts.figures += group->figure_count;
        for (size_t i = 0; i < group->count; i++) {
            counts.compared += group->members[i].compared_count > 0;
        }
    }
    return counts;
}

const char *kr_peers_headline(const kr_peers *peers, kr_arena *arena)
{
    const census counts = count_devices(peers);
    const char *nodes =
        kr_arena_format(arena, "%s", kr_label_counted(peers->host_count, "node").text);
    size_t faulty = peers->faulty_host_count;
    if (faulty > 0) {
        return kr_arena_format(arena, "%s of %s %s flagged: %s.", kr_label_count(faulty).text,
                               nodes, faulty == 1 ? "is" : "are",
                               name_faulty_hosts(&peers->flags, arena));
    }
    if (counts.figures == 0) {
        return kr_arena_format(arena, "Nothing was timed on %s.", nodes);
    }
    if (counts.compared == 0) {
        return kr_arena_format(
            arena, "Nothing failed on %s, but no speed could be held against a peer's.", nodes);
    }
    const char *doubt =
        counts.highest_alarm > KR_HIGHEST_ALARM
            ? ", but noise could hide any slowing"
            : kr_arena_format(arena, ", but noise could hide one that takes %.1f times as long",
                              counts.highest_alarm);
    return kr_arena_format(arena, "No device is slow or wrong beside its peers, on %s%s%s.", nodes,
                           peers->is_incomplete ? " so far" : "",
                           counts.highest_alarm > keen_alarm ? doubt : "");
}

const char *kr_binding_advice(const kr_flags *flags, kr_arena *arena)
{
    const kr_flag *worst = NULL;
    size_t count = 0;
    for (const kr_flag *flag = flags->items; flag < flags->items + flags->count; flag++) {
        if (flag->kind == KR_FLAG_BOUND) {
            count++;
            worst = worst && worst->device->kind >= flag->device->kind ? worst : flag;
        }
    }
    if (!worst) {
        return NULL;
    }
    const char *others =
        kr_arena_format(arena, " In all, %s devices have bound ranks.", kr_label_count(count).text);
    return kr_arena_format(
        arena,
        "%s: %s.%s That is no fault of the node. If the job has all of it, use 'mpirun --bind-to "
        "none', or 'srun --ntasks-per-node=1 --cpu-bind=none --cpus-per-task=%u'. If a scheduler "
        "or a container gave it only a part, ask for the whole (Slurm's --exclusive); GPUs' "
        "kernels are judged either way.",
        kr_device_title(worst->device, arena), worst->reason, count > 1 ? others : "",
        worst->device->node->online_processors);
}

static void tell_flag(const kr_flag *flag, kr_page *page)
{
    const kr_device *device = flag->device;
    const char *title =
        kr_arena_format(page->arena, "%s, %s", flag->host, kr_flag_names[flag->kind]);
    if (!device) {
        kr_page_add(page, KR_BLOCK_WARNING, title, "%s.", flag->reason);
        return;
    }
    const char *address = device->identity.pci_address;
    kr_page_add(page, KR_BLOCK_WARNING, title, "%s (device %zu%s%s): %s.", device->name, device->id,
                address[0] ? ", at " : "", address, flag->reason);
}

static void tell_flags(const kr_flags *flags, size_t most, kr_page *page)
{
    size_t count = 0;
    for (; count < flags->count && flags->items[count].kind != KR_FLAG_BOUND; count++) {
        if (count < most) {
            tell_flag(&flags->items[count], page);
        }
    }
    if (count > most) {
        kr_page_add(page, KR_BLOCK_WARNING, NULL,
                    "There are %s more flags, which a survey's results file has.",
                    kr_label_count(count - most).text);
    }
    const char *binding = kr_binding_advice(flags, page->arena);
    if (binding) {
        kr_page_add(page, KR_BLOCK_WARNING, "Bound", "%s", binding);
    }
}

/* Where something ran, an API that no node has is no news. */
static void tell_absences(const kr_runs *runs, kr_page *page)
{
    for (const kr_results *run = runs->items; run < runs->items + runs->count; run++) {
        for (size_t api = 0; run->complete && api < kr_api_count; api++) {
            if (run->machine->absences[api]) {
                kr_page_add(page, KR_BLOCK_NOTE, NULL, "No node has %s: %s.", kr_apis[api].title,
                            run->machine->absences[api]);
            }
        }
    }
}

void kr_tell_health(const kr_runs *runs, const kr_peers *peers, size_t most_rows, kr_page *page)
{
    const census counts = count_devices(peers);
    kr_page_add(page, KR_BLOCK_LEAD, NULL, "%s", kr_peers_headline(peers, page->arena));
    if (counts.compared > 0 && counts.compared < counts.raced) {
        kr_page_add(page, KR_BLOCK_PARAGRAPH, NULL,
                    "The speed of %s of the %s devices is not judged, for want of a time, a peer "
                    "or an unbound rank.",
                    kr_label_count(counts.raced - counts.compared).text,
                    kr_label_count(counts.raced).text);
    }
    if (peers->is_incomplete) {
        kr_page_add(page, KR_BLOCK_PARAGRAPH, NULL, "It is incomplete: races were still to come.");
    }
    tell_flags(&peers->flags, most_rows, page);
    for (size_t i = 0; i < kr_min(peers->doubt_count, most_rows); i++) {
        kr_page_add(page, KR_BLOCK_WARNING, NULL, "%s", peers->doubts[i]);
    }
    if (counts.figures == 0) {
        tell_absences(runs, page);
    }
}

void kr_report_peers(const kr_runs *runs, bool colour, kr_text *text)
{
    kr_arena arena = {0};
    const kr_peers peers = kr_peers_find(runs, &arena);
    if (kr_peers_matter(&peers)) {
        kr_page page = {.arena = &arena};
        kr_tell_health(runs, &peers, MOST_TERMINAL_ROWS, &page);
        kr_tell_groups(&peers, MOST_TERMINAL_ROWS, &page);
        kr_page_to_plain(&page, colour, text);
    }
    kr_arena_free(&arena);
}
