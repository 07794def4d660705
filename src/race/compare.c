#include "race/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "race/statistics.h"

kr_scope kr_scope_of(const kr_lane *a, const kr_lane *b)
{
    if (a->device != b->device) {
        return KR_SCOPE_HARDWARE;
    }
    return kr_apis[a->api].runs_host_code == kr_apis[b->api].runs_host_code ? KR_SCOPE_API
                                                                            : KR_SCOPE_PROGRAM;
}

static void list_own_instructions(const kr_lane_result *lane, const kr_lane_result *other,
                                  kr_text *text)
{
    kr_text list = {0};
    if (kr_instructions_missing(&lane->report.instructions, &other->report.instructions, &list) >
        0) {
        kr_text_format(text, "%sonly %s uses %s", text->length > 0 ? "; " : "",
                       kr_apis[lane->lane.api].title, list.data);
    }
    kr_text_free(&list);
}

/* Why two lanes of one program on one device did not do the same work, or NULL. */
static const char *find_mismatch(kr_mode mode, const kr_lane_result *a, const kr_lane_result *b,
                                 kr_arena *arena)
{
    if (a->turns != b->turns) {
        return "their loops made different numbers of turns";
    }
    if (kr_lane_same(&a->lane, &b->lane)) {
        return NULL;
    }
    if (a->report.instructions.known && b->report.instructions.known) {
        kr_text text = {0};
        list_own_instructions(a, b, &text);
        list_own_instructions(b, a, &text);
        if (text.length > 0) {
            return kr_text_finish(&text, arena);
        }
    }
    if (mode == KR_MODE_STOCK) {
        return "each API keeps its default compiler options";
    }
    const kr_lane_result *breaker = a->report.breaks_contract ? a : b;
    return breaker->report.breaks_contract
               ? kr_arena_format(arena, "%s cannot keep the math contract",
                                 kr_apis[breaker->lane.api].title)
               : NULL;
}

static void add(kr_comparisons *comparisons, const kr_comparison *pair, kr_arena *arena)
{
    comparisons->items = kr_arena_grow(arena, comparisons->items, comparisons->count, sizeof *pair);
    comparisons->items[comparisons->count++] = *pair;
}

void kr_compare_lanes(kr_race_result *race, kr_arena *arena)
{
    for (size_t a = 0; a < race->lane_count; a++) {
        for (size_t b = a + 1; b < race->lane_count; b++) {
            const kr_lane_result *first = &race->lanes[a];
            const kr_lane_result *second = &race->lanes[b];
            kr_comparison pair = {.a = a, .b = b};
            if (first->status != KR_LANE_OK || second->status != KR_LANE_OK ||
                !kr_estimate_ratio(first, second, &pair)) {
                continue;
            }
            pair.scope = kr_scope_of(&first->lane, &second->lane);
            if (pair.scope == KR_SCOPE_API) {
                pair.mismatch = find_mismatch(race->mode, first, second, arena);
                pair.matched = !pair.mismatch;
            }
            pair.launch_bound = (pair.ratio > 1 ? first : second)->launch_bound;
            add(&race->comparisons, &pair, arena);
        }
    }
}

static void add_mean(kr_results *results, kr_summary *summary, size_t a, size_t b)
{
    kr_comparison *pairs = kr_allocate(summary->race_count, sizeof *pairs);
    kr_comparison mean = {.a = a, .b = b, .matched = true, .least_ratio = INFINITY};
    for (size_t i = 0; i < summary->race_count; i++) {
        kr_comparison *pair = &pairs[mean.race_count];
        if (kr_comparisons_find(&results->races[summary->first_race + i].comparisons, a, b, pair)) {
            mean.race_count++;
            mean.scope = pair->scope;
            mean.matched &= pair->matched;
            mean.mismatch = mean.mismatch ? mean.mismatch : pair->mismatch;
            mean.launch_bound_count += pair->launch_bound;
            mean.least_ratio = fmin(mean.least_ratio, pair->ratio);
            mean.most_ratio = fmax(mean.most_ratio, pair->ratio);
        }
    }
    if (mean.race_count > 0) {
        mean.launch_bound = mean.launch_bound_count > 0;
        kr_estimate_mean_ratio(pairs, mean.race_count, &mean);
        add(&summary->comparisons, &mean, &results->arena);
    }
    free(pairs);
}

static void add_summary(kr_results *results, const char *workload, size_t first, size_t end)
{
    kr_summary summary = {.workload = workload, .first_race = first, .race_count = end - first};
    size_t lane_count = results->races[first].lane_count;
    for (size_t a = 0; a < lane_count; a++) {
        for (size_t b = a + 1; b < lane_count; b++) {
            add_mean(results, &summary, a, b);
        }
    }
    results->summaries =
        kr_arena_grow(&results->arena, results->summaries, results->summary_count, sizeof summary);
    results->summaries[results->summary_count++] = summary;
}

static bool have_same_lanes(const kr_race_result *a, const kr_race_result *b)
{
    bool same = a->lane_count == b->lane_count;
    for (size_t i = 0; same && i < a->lane_count; i++) {
        same = kr_lane_same(&a->lanes[i].lane, &b->lanes[i].lane);
    }
    return same;
}

void kr_summarise(kr_results *results)
{
    const kr_race_result *races = results->races;
    size_t lanes_start = 0;
    size_t workload_start = 0;
    results->summary_count = 0;
    for (size_t end = 1; end <= results->race_count; end++) {
        bool lanes_end =
            end == results->race_count || !have_same_lanes(&races[end - 1], &races[end]);
        if (!lanes_end && strcmp(races[end - 1].workload, races[end].workload) == 0) {
            continue;
        }
        add_summary(results, races[workload_start].workload, workload_start, end);
        if (lanes_end && lanes_start < workload_start) {
            add_summary(results, NULL, lanes_start, end);
        }
        lanes_start = lanes_end ? end : lanes_start;
        workload_start = end;
    }
}
