/* The tables of a scaling. A heading is made by the same calls as a row, so that they agree. */
#include <math.h>

#include "report/scaling.h"

typedef struct {
    kr_scaling_table table;
    kr_arena *arena;
    bool is_heading;
} builder;

static const kr_label no_figure = {"-"};

static void put(builder *made, const char *heading, const char *value)
{
    made->table.plain.column_count += made->is_heading;
    kr_plain_table_add(&made->table.plain, made->is_heading ? heading : value, made->arena);
}

kr_label kr_label_efficiency(kr_interval efficiency)
{
    kr_label label = kr_label_share(efficiency.value);
    if (efficiency.high > efficiency.low) {
        kr_format(label.text, sizeof label.text, "%s (%.0f to %.0f)",
                  kr_label_share(efficiency.value).text, floor(100 * efficiency.low),
                  ceil(100 * efficiency.high));
    }
    return efficiency.value > 0 ? label : no_figure;
}

static kr_label label_speedup(kr_interval speedup)
{
    return speedup.high > speedup.low ? kr_label_ratio(speedup.value, speedup.low, speedup.high)
           : speedup.value > 0        ? kr_label_figure(speedup.value)
                                      : no_figure;
}

static kr_label label_time(double seconds)
{
    return seconds > 0 ? kr_label_seconds(seconds) : no_figure;
}

static kr_label label_memory(uint64_t size_bytes)
{
    return size_bytes > 0 ? kr_label_bytes(size_bytes) : no_figure;
}

static kr_label label_model_error(const kr_scaling_row *row)
{
    kr_label label = no_figure;
    if (row->model_seconds > 0) {
        kr_format(label.text, sizeof label.text, "%+.0f%%",
                  round(100 * (row->model_seconds / row->seconds - 1)) + 0.0);
    }
    return label;
}

static void put_point(builder *made, const kr_scaling *scaling, kr_scaling_kind kind,
                      const kr_scaling_row *row)
{
    const kr_scaling_point *point = row->point;
    put(made, "ranks",
        kr_arena_format(made->arena, "%s%s", point->is_crowded ? "crowded " : "",
                        kr_label_count(row->footing->ranks).text));
    put(made, "nodes", kr_label_count(row->footing->nodes).text);
    if (scaling->threads == 0) {
        put(made, "GPUs",
            kr_arena_format(made->arena, "%s%s", point->shares_device ? "shared " : "",
                            kr_label_count(point->devices).text));
    }
    if (kind == KR_WEAK) {
        put(made, "size", point->size ? point->size : no_figure.text);
    }
    put(made, scaling->is_iterative ? "iteration" : "pass",
        point->status == KR_LANE_OK ? label_time(row->seconds).text
                                    : kr_lane_status_names[point->status]);
    if (kind == KR_STRONG) {
        put(made, "speed-up", label_speedup(row->speedup).text);
    }
    put(made, "efficiency", kr_label_efficiency(row->efficiency).text);
    put(made, "model's error", label_model_error(row).text);
}

kr_scaling_table kr_curve_table(const kr_scaling *scaling, const kr_curve *curve,
                                kr_scaling_kind kind, kr_arena *arena)
{
    static const kr_scaling_table openings[] = {
        [KR_STRONG] = {.title = "Strong scaling", .caption = "One problem, shared out."},
        [KR_WEAK] = {.title = "Weak scaling",
                     .caption = "The work grows with the ranks. Efficiency counts the "
                                "work really done."},
    };
    builder made = {openings[kind], arena, true};
    for (size_t i = 0; i < curve->measured_count; i++) {
        if (i == 0) {
            put_point(&made, scaling, kind, curve->rows);
            made.is_heading = false;
        }
        put_point(&made, scaling, kind, &curve->rows[i]);
    }
    return made.table;
}

static void put_costs(builder *made, kr_scaling_kind kind, const kr_scaling_row *row)
{
    put(made, "scaling", kr_scaling_kind_names[kind]);
    put(made, "ranks", kr_label_count(row->footing->ranks).text);
    put(made, "compute", label_time(row->compute_seconds).text);
    put(made, "exchange", label_time(row->exchange_seconds).text);
    put(made, "waiting", label_time(row->waiting_seconds).text);
    put(made, "held", label_memory(row->held_bytes).text);
    put(made, "peak", label_memory(row->peak_bytes).text);
}

kr_scaling_table kr_cost_table(const kr_curve curves[KR_SCALING_KINDS], kr_arena *arena)
{
    builder made = {
        {.title = "Time and memory", .caption = "Where they went at each point."}, arena, true};
    for (kr_scaling_kind kind = 0; kind < KR_SCALING_KINDS; kind++) {
        for (size_t i = 0; i < curves[kind].measured_count; i++) {
            const kr_scaling_row *row = &curves[kind].rows[i];
            if (made.is_heading) {
                put_costs(&made, kind, row);
                made.is_heading = false;
            }
            if (kind == KR_STRONG || row->footing->ranks > 1) {
                put_costs(&made, kind, row);
            }
        }
    }
    return made.table;
}

static const kr_scaling_row *projected_at(const kr_curve *curve, uint32_t ranks)
{
    for (size_t i = curve->measured_count; i < curve->count; i++) {
        if (curve->rows[i].footing->ranks == ranks) {
            return &curve->rows[i];
        }
    }
    return NULL;
}

static void put_projection(builder *made, const kr_curve curves[KR_SCALING_KINDS],
                           const kr_footing *footing)
{
    static const kr_scaling_row none;
    put(made, "nodes", kr_label_count(footing->nodes).text);
    put(made, "ranks", kr_label_count(footing->ranks).text);
    for (kr_scaling_kind kind = 0; kind < KR_SCALING_KINDS; kind++) {
        const kr_scaling_row *row = projected_at(&curves[kind], footing->ranks);
        row = row ? row : &none;
        if (curves[kind].count > curves[kind].measured_count) {
            put(made, kind == KR_STRONG ? "strong: time" : "weak: time",
                label_time(row->seconds).text);
            put(made, "exchange", label_time(row->exchange_seconds).text);
            put(made, "efficiency", kr_label_efficiency(row->efficiency).text);
        }
    }
}

kr_scaling_table kr_projection_table(const kr_curve curves[KR_SCALING_KINDS], kr_arena *arena)
{
    const kr_curve *strong = &curves[KR_STRONG];
    const kr_curve *curve = strong->count > strong->measured_count ? strong : &curves[KR_WEAK];
    builder made = {{.title = "Projection",
                     .caption = "THIS IS A MODEL of more nodes, and none of it was run."},
                    arena,
                    true};
    for (size_t i = curve->measured_count; i < curve->count; i++) {
        if (made.is_heading) {
            put_projection(&made, curves, curve->rows[i].footing);
            made.is_heading = false;
        }
        put_projection(&made, curves, curve->rows[i].footing);
    }
    return made.table;
}
