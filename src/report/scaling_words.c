/* The sentences of a scaling. */
#include <math.h>

#include "report/scaling.h"

#define SAY(strings, arena, ...) kr_strings_add(strings, kr_arena_format(arena, __VA_ARGS__), arena)

static const double tolerable_error = 0.25;

const char *kr_scaling_title(const kr_scaling *scaling, kr_arena *arena)
{
    const char *size = NULL;
    for (size_t i = 0; i < scaling->point_count && !size; i++) {
        size = scaling->points[i].footing.growth == 1 ? scaling->points[i].size : NULL;
    }
    return kr_arena_format(arena, "%s%s%s on %s", scaling->workload, size ? " " : "",
                           size ? size : "", kr_apis[scaling->api].title);
}

static const char *setting_of(const kr_scaling *scaling, kr_arena *arena)
{
    kr_text text = {0};
    size_t node_count = 1;
    for (size_t i = 1; i < scaling->member_count; i++) {
        node_count += strcmp(scaling->members[i].host, scaling->members[i - 1].host) != 0;
    }
    kr_text_format(&text, "%zu rank%s", scaling->member_count,
                   kr_plural(scaling->member_count, "", "s"));
    if (scaling->threads > 0) {
        kr_text_format(&text, " of %u thread%s", scaling->threads,
                       kr_plural(scaling->threads, "", "s"));
    }
    kr_text_format(&text, " on %zu node%s, with %s; %s mode, %s math", node_count,
                   kr_plural(node_count, "", "s"), scaling->members->device,
                   kr_mode_names[scaling->mode], kr_math_names[scaling->math]);
    kr_text_append(&text, scaling->params.count > 0 ? "; " : "");
    kr_settings_describe(&scaling->params, &text);
    kr_text_append(&text, scaling->is_software
                              ? ". A software driver, so this says nothing about GPUs."
                              : ".");
    return kr_text_finish(&text, arena);
}

static const kr_scaling_row *last_figure(const kr_curve *curve)
{
    const kr_scaling_row *last = NULL;
    for (size_t i = 0; i < curve->measured_count; i++) {
        last = curve->rows[i].seconds > 0 ? &curve->rows[i] : last;
    }
    return last;
}

static const char *headline_of(const kr_scaling *scaling, const kr_curve *curves, kr_arena *arena)
{
    const char *title = kr_scaling_title(scaling, arena);
    const kr_scaling_row *strong = last_figure(&curves[KR_STRONG]);
    const kr_scaling_row *weak = last_figure(&curves[KR_WEAK]);
    if (!strong) {
        return kr_arena_format(arena, "%s has no figure.", title);
    }
    uint32_t ranks = strong->footing->ranks;
    uint32_t base = curves[KR_STRONG].base->footing.ranks;
    if (ranks == base) {
        return kr_arena_format(arena, "%s takes %s %s on %u rank%s. A speed-up needs two counts.",
                               title, kr_label_seconds(strong->seconds).text,
                               scaling->is_iterative ? "an iteration" : "a pass", ranks,
                               kr_plural(ranks, "", "s"));
    }
    kr_text text = {0};
    kr_text_format(&text, "%s runs %s times as fast on %u ranks as on %u: an efficiency of %s.",
                   title, kr_label_figure(strong->speedup.value / base).text, ranks, base,
                   kr_label_efficiency(strong->efficiency).text);
    if (weak && weak->point != curves[KR_WEAK].base) {
        kr_text_format(&text, " With work that grows to %u ranks, it is %s.", weak->footing->ranks,
                       kr_label_efficiency(weak->efficiency).text);
    }
    kr_text_append(&text, strong->point->shares_device ? " Those ranks take turns on a GPU."
                          : strong->point->is_crowded  ? " Those ranks take turns on processors."
                                                       : "");
    return kr_text_finish(&text, arena);
}

static void add_warnings(const kr_scaling *scaling, kr_strings *warnings, kr_arena *arena)
{
    bool is_unconfirmed = false;
    for (size_t i = 0; i < scaling->point_count; i++) {
        const kr_scaling_point *point = &scaling->points[i];
        is_unconfirmed |= point->seconds > 0 && !point->is_rechecked;
        if (point->status != KR_LANE_OK) {
            SAY(warnings, arena, "%s%u rank%s: %s: %s", point->footing.growth > 1 ? "weak, " : "",
                point->footing.ranks, kr_plural(point->footing.ranks, "", "s"),
                kr_lane_status_names[point->status], point->reason);
        }
    }
    for (size_t i = 0; i < scaling->warnings.count; i++) {
        kr_strings_add(warnings, scaling->warnings.items[i], arena);
    }
    if (is_unconfirmed) {
        SAY(warnings, arena, "the job ended before every point was checked again after timing");
    }
}

static void add_notes(const kr_scaling *scaling, const kr_curve *strong, kr_strings *notes,
                      kr_arena *arena)
{
    bool shares = false;
    for (size_t i = 0; i < scaling->point_count; i++) {
        shares |= scaling->points[i].shares_device;
    }
    SAY(notes, arena,
        "A time is the slowest rank's, and brackets hold 95%% intervals. Compute and exchange are "
        "of the rank that computed longest; waiting is how much longer the mean rank spent in the "
        "exchange. Held is the problem's memory and peak the process's, on the rank that has "
        "most.");
    if (strong->base && strong->base->footing.ranks > 1) {
        SAY(notes, arena, "One rank has no figure, so %u ranks count as perfect.",
            strong->base->footing.ranks);
    }
    if (shares) {
        SAY(notes, arena,
            "Ranks that share a GPU take turns on it. That tries the exchange, and says nothing of "
            "how more GPUs would scale.");
    }
    if (scaling->why_no_weak) {
        SAY(notes, arena, "There is no weak scaling: %s.", scaling->why_no_weak);
    }
    if (scaling->in_turn) {
        SAY(notes, arena,
            "The points did not fit in memory together, so each block took them in turn.");
    } else if (strong->base && !scaling->fresh_buffers) {
        SAY(notes, arena,
            "The budget did not allow fresh buffers for every block, so the intervals may be too "
            "narrow; a larger --budget would.");
    }
    for (size_t i = 0; i < scaling->notes.count; i++) {
        SAY(notes, arena, "Note: %s.", scaling->notes.items[i]);
    }
}

static void add_link(const kr_link *link, const char *name, kr_strings *model, kr_arena *arena)
{
    if (link->latency_seconds > 0) {
        SAY(model, arena, "Measured %s: latency %s, bandwidth %s GB/s%s.", name,
            kr_label_seconds(link->latency_seconds).text,
            kr_label_figure(link->bytes_per_second / KR_GIGA).text,
            link->ranks > 0 ? kr_arena_format(arena, ", a reduction over %u ranks %s", link->ranks,
                                              kr_label_seconds(link->reduction_seconds).text)
                            : "");
    }
}

static double model_error_of(const kr_scaling_row *row)
{
    return row->model_seconds > 0 ? fabs(row->model_seconds / row->seconds - 1) : 0;
}

static void add_model(const kr_scaling *scaling, const kr_curve *curves, kr_strings *model,
                      kr_arena *arena)
{
    const kr_scaling_point *anchor = NULL;
    double worst = 0;
    for (const kr_curve *curve = curves; curve < curves + KR_SCALING_KINDS; curve++) {
        anchor = anchor ? anchor : curve->anchor;
        for (size_t i = 0; i < curve->measured_count; i++) {
            worst = fmax(worst, model_error_of(&curve->rows[i]));
        }
    }
    add_link(&scaling->within_node, "within a node", model, arena);
    add_link(&scaling->between_nodes, "between nodes", model, arena);
    add_link(&scaling->staging, "from the device to the host and back", model, arena);
    if (!anchor) {
        return;
    }
    SAY(model, arena,
        "The model: time = compute + max(0, messages * latency + bytes / bandwidth - the compute "
        "that hides them) + copies through the host + reductions * log2(ranks) * the cost of a "
        "level.");
    SAY(model, arena,
        "It assumes that work divides evenly, that every rank computes as fast as each of %u did, "
        "however small its part, and that each has the measured bandwidth to itself.",
        anchor->footing.ranks);
    SAY(model, arena, "At the measured points it is off by up to %.0f%%.", 100 * worst);
}

static void add_doubts(const kr_scaling *scaling, const kr_curve *curves, kr_scaling_words *words,
                       kr_arena *arena)
{
    kr_strings *doubts = &words->doubts;
    if (kr_network_of(scaling)->is_shared_memory) {
        SAY(doubts, arena,
            "NO NETWORK WAS MEASURED. The projection takes the shared memory of one machine for "
            "the link between nodes, and a real network is slower. Run on two nodes to put yours "
            "in it.");
    }
    double miss = 0;
    bool takes_turns = false;
    for (const kr_curve *curve = curves; curve < curves + KR_SCALING_KINDS; curve++) {
        const kr_scaling_row *last = last_figure(curve);
        if (last && curve->anchor) {
            miss = fmax(miss, model_error_of(last));
            takes_turns |= curve->anchor->shares_device || curve->anchor->is_crowded;
        }
    }
    if (takes_turns) {
        SAY(doubts, arena, "Its nodes are like the first, whose ranks take turns on a device.");
    }
    words->fits_badly = miss > tolerable_error;
    if (words->fits_badly) {
        SAY(doubts, arena,
            "DO NOT RELY ON IT: the model misses the largest count that was measured by %.0f%%.",
            100 * miss);
    }
}

kr_scaling_words kr_scaling_words_of(const kr_scaling *scaling, kr_arena *arena)
{
    kr_scaling_words words = {.title = kr_scaling_title(scaling, arena),
                              .setting = setting_of(scaling, arena)};
    kr_curve curves[KR_SCALING_KINDS];
    for (kr_scaling_kind kind = 0; kind < KR_SCALING_KINDS; kind++) {
        curves[kind] = kr_curve_of(scaling, kind, arena);
        words.curves[kind] = kr_curve_table(scaling, &curves[kind], kind, arena);
    }
    words.headline = headline_of(scaling, curves, arena);
    words.projection = kr_projection_table(curves, arena);
    words.costs = kr_cost_table(curves, arena);
    if (words.projection.plain.cells.count > 0) {
        add_doubts(scaling, curves, &words, arena);
    }
    add_warnings(scaling, &words.warnings, arena);
    add_notes(scaling, &curves[KR_STRONG], &words.notes, arena);
    add_model(scaling, curves, &words.model, arena);
    return words;
}
