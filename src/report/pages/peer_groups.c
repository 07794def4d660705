/* Each group of like devices: what is usual for it, and how each of them stands to that. */
#include <stdlib.h>

#include "base/groups.h"
#include "report/pages/sections.h"

enum {
    MOST_PROBLEMS = 200
};

static void add_cell(kr_page *page, kr_page_table *table, const char *text)
{
    kr_page_add_cell(page, table, (kr_page_cell){.text = text});
}

static void tell_heading(const kr_peer_group *group, kr_page *page)
{
    const kr_device *device = group->members->device;
    kr_text words = {0};
    kr_text_append(&words, device->name);
    if (group->processors > 0) {
        kr_text_format(
            &words, kr_device_is_bound(device) ? ", bound to %u processor%s" : ", %u processor%s",
            group->processors, group->processors == 1 ? "" : "s");
    }
    if (group->raced_count > 0) {
        kr_text_format(&words, ": %s on %s", kr_label_count(group->raced_count).text,
                       kr_label_counted(group->host_count, "node").text);
    }
    kr_page_add(page, KR_BLOCK_SUBHEADING, NULL, "%s", kr_text_string(&words));
    kr_text_free(&words);
}

static void tell_reach(const kr_peer_group *group, kr_page *page)
{
    if (group->alarm > 0 && group->alarm <= KR_HIGHEST_ALARM) {
        kr_page_add(page, KR_BLOCK_PARAGRAPH, NULL,
                    "With this noise, a time is slow from about %.2f times the usual one.%s",
                    group->alarm,
                    group->raced_count == 2 ? " Of two, the quicker stands for the usual, and a "
                                              "fault that both have cannot show."
                                            : "");
        return;
    }
    kr_page_add(page, KR_BLOCK_PARAGRAPH, NULL, "%s",
                group->alarm > 0           ? "The times are too noisy to be judged."
                : group->raced_count == 0  ? "It was not raced."
                : group->figure_count == 0 ? "Nothing was timed."
                : group->is_set_aside
                    ? "These are not the figures of a whole CPU, and are held against no peer."
                : group->raced_count == 1
                    ? "It has no peer, so its speed is not judged."
                    : "No two have a time for the same work, so their speed is not judged.");
}

static kr_page_cell cell_of(const kr_usual_figure *figure, kr_arena *arena)
{
    if (!figure) {
        return (kr_page_cell){.text = "-"};
    }
    const kr_label rate = kr_label_rate(figure->race->rates, figure->race, figure->lane);
    double width = figure->most_ratio / figure->least_ratio - 1;
    return (kr_page_cell){kr_arena_format(arena, "%s", rate.text),
                          .detail = figure->device_count > 1
                                        ? kr_arena_format(arena, "(%.0f%%)", 100 * width)
                                        : NULL};
}

/* Where drivers or tunings make several, that of the most devices. */
static const kr_usual_figure *find_figure(const kr_peer_group *group, const kr_key_group *row,
                                          const char *title)
{
    const kr_usual_figure *found = NULL;
    for (size_t i = 0; i < row->count; i++) {
        const kr_usual_figure *figure = &group->figures[row->members[i]];
        if (strcmp(kr_lane_title(&figure->lane->lane), title) == 0 &&
            (!found || figure->device_count > found->device_count)) {
            found = figure;
        }
    }
    return found;
}

static void tell_usual_figures(const kr_peer_group *group, kr_page *page)
{
    kr_arena *arena = page->arena;
    const char **problems = kr_arena_allocate(arena, group->figure_count, sizeof *problems);
    const char **titles = kr_arena_allocate(arena, group->figure_count, sizeof *titles);
    for (size_t i = 0; i < group->figure_count; i++) {
        problems[i] = group->figures[i].problem;
        titles[i] = kr_lane_title(&group->figures[i].lane->lane);
    }
    const kr_key_groups rows = kr_group_by_key(problems, group->figure_count, arena);
    const kr_key_groups columns = kr_group_by_key(titles, group->figure_count, arena);
    size_t column_count = kr_min(columns.count, KR_MAX_LANES);
    kr_page_table table = {.column_count = 2 + column_count, .word_columns = 3};
    add_cell(page, &table, group->alarm > 0 ? "median (range)" : "");
    add_cell(page, &table, "");
    for (size_t i = 0; i < column_count; i++) {
        add_cell(page, &table, titles[columns.items[i].members[0]]);
    }
    for (const kr_key_group *row = rows.items; row < rows.items + kr_min(rows.count, MOST_PROBLEMS);
         row++) {
        add_cell(page, &table, problems[row->members[0]]);
        add_cell(page, &table, group->figures[row->members[0]].race->rates->heading);
        for (size_t i = 0; i < column_count; i++) {
            kr_page_add_cell(
                page, &table,
                cell_of(find_figure(group, row, titles[columns.items[i].members[0]]), arena));
        }
    }
    kr_page_add(
        page, KR_BLOCK_TABLE, "What is usual",
        "The figure of the median device, and how much longer the slowest took than the quickest.")
        ->table = table;
    if (rows.count > MOST_PROBLEMS) {
        kr_page_add(page, KR_BLOCK_NOTE, NULL, "Only the first %d problems are shown.",
                    MOST_PROBLEMS);
    }
}

/* The flagged first, and then the slowest. */
static int by_concern(const void *first, const void *second)
{
    const kr_peer *a = first;
    const kr_peer *b = second;
    const unsigned faults = ~(1U << KR_FLAG_BOUND);
    int order = ((b->flags & faults) != 0) - ((a->flags & faults) != 0);
    order = order ? order : KR_ORDER(b->mean_ratio, a->mean_ratio);
    order = order ? order : strverscmp(a->host, b->host);
    return order ? order : KR_ORDER(a->device->id, b->device->id);
}

static void add_member(const kr_peer *peer, kr_page_table *table, kr_page *page)
{
    kr_arena *arena = page->arena;
    bool is_compared = peer->compared_count > 0;
    bool has_worst = is_compared && peer->worst_ratio > 1 + KR_LEAST_SLOWING / 2;
    const char *flags = kr_name_flags(peer->flags, arena);
    add_cell(page, table, peer->host);
    kr_page_add_cell(page, table,
                     (kr_page_cell){kr_arena_format(arena, "%zu", peer->device->id),
                                    .detail = peer->device->identity.pci_address});
    kr_page_add_cell(page, table,
                     (kr_page_cell){flags[0]           ? flags
                                    : !peer->has_raced ? "not raced"
                                    : is_compared      ? "ok"
                                                       : "not judged",
                                    .is_strong = flags[0] != '\0'});
    add_cell(page, table, is_compared ? kr_arena_format(arena, "%.2f", peer->mean_ratio) : "-");
    kr_page_add_cell(
        page, table,
        (kr_page_cell){is_compared ? kr_arena_format(arena, "%.2f", peer->worst_ratio) : "-",
                       .detail = has_worst ? peer->worst_lane : NULL});
}

static void tell_members(const kr_peer_group *group, size_t most, kr_page *page)
{
    static const char *const headings[] = {"host", "device", "state", "time/usual", "worst"};
    kr_peer *sorted = kr_arena_allocate(page->arena, group->count, sizeof *sorted);
    memcpy(sorted, group->members, group->count * sizeof *sorted);
    qsort(sorted, group->count, sizeof *sorted, by_concern);
    kr_page_table table = {.column_count = KR_COUNT(headings), .word_columns = ~(UINT64_C(1) << 3)};
    for (size_t i = 0; i < KR_COUNT(headings); i++) {
        add_cell(page, &table, headings[i]);
    }
    for (size_t i = 0; i < kr_min(group->count, most); i++) {
        add_member(&sorted[i], &table, page);
    }
    kr_page_add(page, KR_BLOCK_TABLE, "The devices",
                "Each one's times over the usual ones: their geometric mean, without launches and "
                "transfers, and the highest of all.")
        ->table = table;
    if (group->count > most) {
        kr_page_add(page, KR_BLOCK_NOTE, NULL, "These are the worst %zu of %s.", most,
                    kr_label_count(group->count).text);
    }
}

void kr_tell_groups(const kr_peers *peers, size_t most_rows, kr_page *page)
{
    for (const kr_peer_group *group = peers->groups; group < peers->groups + peers->group_count;
         group++) {
        tell_heading(group, page);
        tell_reach(group, page);
        if (group->figure_count > 0) {
            tell_usual_figures(group, page);
        }
        for (size_t i = 0; i < group->remark_count; i++) {
            kr_page_add(page, KR_BLOCK_NOTE, NULL, "%s", group->remarks[i]);
        }
        tell_members(group, most_rows, page);
    }
}
