#include "results/json_scaling.h"

#include "results/json_values.h"

static json_t *link_json(const kr_link *link)
{
    if (link->latency_seconds == 0) {
        return json_null();
    }
    json_t *object = json_object();
    kr_put(object, "latency_seconds", kr_json_real(link->latency_seconds));
    kr_put(object, "bytes_per_second", kr_json_real(link->bytes_per_second));
    if (link->ranks > 0) {
        kr_put(object, "reduction_seconds", kr_json_real(link->reduction_seconds));
        kr_put(object, "ranks", kr_json_whole(link->ranks));
        kr_put(object, "shared_memory", json_boolean(link->is_shared_memory));
    }
    return object;
}

static json_t *members_json(const kr_scaling *scaling)
{
    json_t *array = json_array();
    for (size_t i = 0; i < scaling->member_count; i++) {
        const kr_member *member = &scaling->members[i];
        json_t *object = json_object();
        kr_put(object, "rank", kr_json_whole(member->rank));
        kr_put(object, "host", kr_json_string(member->host));
        kr_put(object, "device", kr_json_string(member->device));
        kr_put(object, "driver", kr_json_string(member->driver));
        kr_put(object, "device_number", kr_json_whole(member->device_number));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *footing_json(const kr_footing *footing)
{
    json_t *object = json_object();
    kr_put(object, "ranks", kr_json_whole(footing->ranks));
    kr_put(object, "nodes", kr_json_whole(footing->nodes));
    kr_put(object, "growth", kr_json_whole(footing->growth));
    kr_put(object, "flops", kr_json_amount(footing->traffic.flops));
    kr_put(object, "messages", kr_json_amount(footing->traffic.messages));
    kr_put(object, "message_bytes", kr_json_amount(footing->traffic.message_bytes));
    kr_put(object, "reductions", kr_json_amount(footing->traffic.reductions));
    kr_put(object, "hidden_share", kr_json_real(footing->traffic.hidden_share));
    kr_put(object, "copies", kr_json_amount(footing->traffic.copies));
    kr_put(object, "copied_bytes", kr_json_amount(footing->traffic.copied_bytes));
    return object;
}

static json_t *burdens_json(const kr_scaling_point *point)
{
    json_t *array = json_array();
    for (const kr_burden *one = point->burdens; one < point->burdens + point->footing.ranks;
         one++) {
        json_t *object = json_object();
        bool is_timed = point->seconds > 0;
        kr_put(object, "compute_seconds",
               is_timed ? kr_json_real(one->compute_seconds) : json_null());
        kr_put(object, "exchange_seconds",
               is_timed ? kr_json_real(one->exchange_seconds) : json_null());
        kr_put(object, "held_bytes", kr_json_if_known(one->held_bytes));
        kr_put(object, "resident_bytes", kr_json_if_known(one->resident_bytes));
        kr_put(object, "peak_resident_bytes", kr_json_if_known(one->peak_bytes));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *point_json(const kr_scaling_point *point)
{
    json_t *object = footing_json(&point->footing);
    kr_put(object, "devices", kr_json_whole(point->devices));
    kr_put(object, "shares_device", json_boolean(point->shares_device));
    kr_put(object, "crowded", json_boolean(point->is_crowded));
    kr_put(object, "size", kr_json_string(point->size));
    kr_put(object, "status", kr_json_string(kr_lane_status_names[point->status]));
    kr_put(object, "reason", kr_json_string(point->reason));
    kr_put(object, "error", point->status == KR_LANE_OK ? kr_json_real(point->error) : json_null());
    kr_put(object, "rechecked", json_boolean(point->is_rechecked));
    kr_put(object, "iterations", kr_json_if_known(point->iterations));
    kr_put(object, "seconds", kr_json_if_measured(point->seconds));
    kr_put(object, "passes_per_sample", kr_json_if_known(point->sample_passes));
    kr_put_samples(object, point->samples, point->blocks, point->sample_count);
    kr_put(object, "by_rank", burdens_json(point));
    return object;
}

static json_t *interval_json(kr_interval interval)
{
    return json_pack("{s:o, s:o, s:o}", "value", kr_json_real(interval.value), "low",
                     kr_json_real(interval.low), "high", kr_json_real(interval.high));
}

static json_t *curve_json(const kr_scaling *scaling, kr_scaling_kind kind)
{
    kr_arena arena = {0};
    const kr_curve curve = kr_curve_of(scaling, kind, &arena);
    json_t *array = json_array();
    for (size_t i = 0; i < curve.count; i++) {
        const kr_scaling_row *row = &curve.rows[i];
        if (row->seconds == 0) {
            continue;
        }
        json_t *object = json_object();
        kr_put(object, "ranks", kr_json_whole(row->footing->ranks));
        kr_put(object, "nodes", kr_json_whole(row->footing->nodes));
        kr_put(object, "measured", json_boolean(row->point));
        kr_put(object, "seconds", kr_json_real(row->seconds));
        kr_put(object, "speedup", interval_json(row->speedup));
        kr_put(object, "efficiency", interval_json(row->efficiency));
        kr_put(object, "compute_seconds", kr_json_real(row->compute_seconds));
        kr_put(object, "exchange_seconds", kr_json_real(row->exchange_seconds));
        kr_put(object, "waiting_seconds", kr_json_real(row->waiting_seconds));
        kr_put(object, "model_seconds", kr_json_if_measured(row->model_seconds));
        json_array_append_new(array, object);
    }
    kr_arena_free(&arena);
    return array;
}

static json_t *scaling_json(const kr_scaling *scaling)
{
    json_t *object = json_object();
    kr_put(object, "workload", kr_json_string(scaling->workload));
    kr_put(object, "params", kr_json_settings(&scaling->params));
    kr_put(object, "api", kr_json_string(kr_apis[scaling->api].name));
    kr_put(object, "software", json_boolean(scaling->is_software));
    kr_put(object, "mode", kr_json_string(kr_mode_names[scaling->mode]));
    kr_put(object, "math", kr_json_string(kr_math_names[scaling->math]));
    kr_put(object, "seed", kr_json_whole(scaling->seed));
    kr_put(object, "iterative", json_boolean(scaling->is_iterative));
    kr_put(object, "threads", kr_json_if_known(scaling->threads));
    kr_put(object, "in_turn", json_boolean(scaling->in_turn));
    kr_put(object, "fresh_buffers", json_boolean(scaling->fresh_buffers));
    kr_put(object, "why_no_weak", kr_json_string(scaling->why_no_weak));
    kr_put(object, "notes", kr_json_notes(&scaling->notes));
    kr_put(object, "warnings", kr_json_notes(&scaling->warnings));
    kr_put(object, "members", members_json(scaling));
    kr_put(object, "within_node", link_json(&scaling->within_node));
    kr_put(object, "between_nodes", link_json(&scaling->between_nodes));
    kr_put(object, "staging", link_json(&scaling->staging));
    json_t *points = json_array();
    for (size_t i = 0; i < scaling->point_count; i++) {
        json_array_append_new(points, point_json(&scaling->points[i]));
    }
    kr_put(object, "points", points);
    json_t *projections = json_array();
    for (size_t i = 0; i < scaling->projection_count; i++) {
        json_array_append_new(projections, footing_json(&scaling->projections[i]));
    }
    kr_put(object, "projections", projections);
    for (kr_scaling_kind kind = 0; kind < KR_SCALING_KINDS; kind++) {
        kr_put(object, kr_scaling_kind_names[kind], curve_json(scaling, kind));
    }
    return object;
}

void kr_put_scalings(json_t *root, const kr_results *results)
{
    if (results->scaling_count == 0) {
        return;
    }
    json_t *array = json_array();
    for (size_t i = 0; i < results->scaling_count; i++) {
        json_array_append_new(array, scaling_json(&results->scalings[i]));
    }
    kr_put(root, "scalings", array);
}
