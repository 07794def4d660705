#include <math.h>

#include "results/json_scaling.h"
#include "results/read_parts.h"

enum {
    MOST_SCALINGS = 10000,
    MOST_POINTS = 1000,
    MOST_RANKS = 1 << 30
};

static uint32_t read_positive(const kr_json_field *object, const char *key)
{
    uint32_t count = (uint32_t)kr_read_count(object, key, MOST_RANKS);
    if (count == 0) {
        kr_fault(object, "must have %s of 1 or more", key);
    }
    return count;
}

static kr_link read_link(const kr_json_field *scaling, const char *key)
{
    const kr_json_field object = kr_json_member(scaling, key);
    return (kr_link){
        .latency_seconds = kr_read_amount(&object, "latency_seconds"),
        .bytes_per_second = kr_read_amount(&object, "bytes_per_second"),
        .reduction_seconds = kr_read_amount(&object, "reduction_seconds"),
        .ranks = (uint32_t)kr_read_count(&object, "ranks", MOST_RANKS),
        .is_shared_memory = kr_read_flag(&object, "shared_memory"),
    };
}

static void read_members(const kr_json_field *object, kr_scaling *scaling)
{
    const kr_json_field list = kr_json_member(object, "members");
    scaling->member_count = kr_json_length(&list, MOST_RANKS);
    scaling->members =
        kr_arena_allocate(object->document->arena, scaling->member_count, sizeof *scaling->members);
    for (size_t i = 0; i < scaling->member_count; i++) {
        const kr_json_field item = kr_json_item(&list, i);
        scaling->members[i] = (kr_member){
            .rank = (uint32_t)kr_read_count(&item, "rank", MOST_RANKS),
            .host = kr_read_text_or(&item, "host", ""),
            .device = kr_read_text_or(&item, "device", ""),
            .driver = kr_read_text_or(&item, "driver", ""),
            .device_number = (uint32_t)kr_read_count(&item, "device_number", MOST_RANKS),
        };
    }
    if (scaling->member_count == 0) {
        kr_fault(object, "has no members");
    }
}

static kr_footing read_footing(const kr_json_field *object, uint32_t least_ranks)
{
    const kr_footing footing = {
        .ranks = read_positive(object, "ranks"),
        .nodes = read_positive(object, "nodes"),
        .growth = read_positive(object, "growth"),
        .traffic = {.flops = kr_read_amount(object, "flops"),
                    .messages = kr_read_amount(object, "messages"),
                    .message_bytes = kr_read_amount(object, "message_bytes"),
                    .reductions = kr_read_amount(object, "reductions"),
                    .hidden_share = kr_read_amount(object, "hidden_share"),
                    .copies = kr_read_amount(object, "copies"),
                    .copied_bytes = kr_read_amount(object, "copied_bytes")},
    };
    if (footing.ranks < least_ranks) {
        kr_fault(object, "has fewer ranks than the one before it");
    }
    return footing;
}

static void read_burdens(const kr_json_field *object, kr_scaling_point *point)
{
    const kr_json_field list = kr_json_member(object, "by_rank");
    if (kr_json_length(&list, MOST_RANKS) != point->footing.ranks) {
        kr_fault(&list, "must have one item for each rank");
        return;
    }
    point->burdens =
        kr_arena_allocate(object->document->arena, point->footing.ranks, sizeof *point->burdens);
    for (size_t i = 0; i < point->footing.ranks; i++) {
        const kr_json_field item = kr_json_item(&list, i);
        point->burdens[i] = (kr_burden){
            .compute_seconds = kr_read_amount(&item, "compute_seconds"),
            .exchange_seconds = kr_read_amount(&item, "exchange_seconds"),
            .held_bytes = kr_read_count(&item, "held_bytes", UINT64_MAX),
            .resident_bytes = kr_read_count(&item, "resident_bytes", UINT64_MAX),
            .peak_bytes = kr_read_count(&item, "peak_resident_bytes", UINT64_MAX),
        };
    }
}

/* Whatever the file says, a point that did not pass has no speed. */
static void read_point(const kr_json_field *object, kr_scaling_point *point)
{
    point->devices = read_positive(object, "devices");
    point->shares_device = kr_read_flag(object, "shares_device");
    point->is_crowded = kr_read_flag(object, "crowded");
    point->size = kr_read_text(object, "size");
    kr_insist_on(object, "status");
    point->status =
        (kr_lane_status)kr_read_name(object, "status", kr_lane_status_names, KR_LANE_ERROR);
    point->reason = kr_read_text_or(object, "reason", point->status == KR_LANE_OK ? NULL : "");
    point->error = kr_json_member(object, "error").value ? kr_read_real(object, "error") : NAN;
    point->is_rechecked = kr_read_flag(object, "rechecked");
    point->iterations = kr_read_count(object, "iterations", UINT64_MAX);
    point->sample_passes = kr_read_count(object, "passes_per_sample", UINT64_MAX);
    read_burdens(object, point);
    if (point->status == KR_LANE_OK) {
        point->seconds = kr_read_amount(object, "seconds");
        point->sample_count = kr_read_samples(object, &point->samples, &point->blocks);
    }
}

static void read_points(const kr_json_field *object, kr_scaling *scaling)
{
    kr_arena *arena = object->document->arena;
    const kr_json_field points = kr_json_member(object, "points");
    const kr_json_field projections = kr_json_member(object, "projections");
    uint32_t ranks = 0;
    scaling->point_count = kr_json_length(&points, MOST_POINTS);
    scaling->points = kr_arena_allocate(arena, scaling->point_count, sizeof *scaling->points);
    for (size_t i = 0; i < scaling->point_count; i++) {
        const kr_json_field item = kr_json_item(&points, i);
        scaling->points[i].footing = read_footing(&item, ranks);
        ranks = scaling->points[i].footing.ranks;
        read_point(&item, &scaling->points[i]);
    }
    scaling->projection_count = kr_json_length(&projections, MOST_POINTS);
    scaling->projections =
        kr_arena_allocate(arena, scaling->projection_count, sizeof *scaling->projections);
    for (size_t i = 0; i < scaling->projection_count; i++) {
        const kr_json_field item = kr_json_item(&projections, i);
        scaling->projections[i] = read_footing(&item, ranks);
        ranks = scaling->projections[i].ranks;
    }
}

static void read_scaling(const kr_json_field *object, kr_scaling *scaling)
{
    kr_insist_on(object, "workload");
    scaling->workload = kr_read_text(object, "workload");
    scaling->params = kr_read_settings(object, "params");
    scaling->api = kr_read_api(object);
    scaling->is_software = kr_read_flag(object, "software");
    scaling->mode = (kr_mode)kr_read_name(object, "mode", kr_mode_names, KR_MODE_MATCHED);
    scaling->math = (kr_math)kr_read_name(object, "math", kr_math_names, KR_MATH_STOCK);
    scaling->seed = kr_read_count(object, "seed", UINT64_MAX);
    scaling->is_iterative = kr_read_flag(object, "iterative");
    scaling->threads = (uint32_t)kr_read_count(object, "threads", UINT32_MAX);
    scaling->in_turn = kr_read_flag(object, "in_turn");
    scaling->fresh_buffers = kr_read_flag(object, "fresh_buffers");
    scaling->why_no_weak = kr_read_text(object, "why_no_weak");
    kr_read_notes(object, "notes", &scaling->notes);
    kr_read_notes(object, "warnings", &scaling->warnings);
    read_members(object, scaling);
    scaling->within_node = read_link(object, "within_node");
    scaling->between_nodes = read_link(object, "between_nodes");
    scaling->staging = read_link(object, "staging");
    read_points(object, scaling);
}

void kr_read_scalings(const kr_json_field *root, kr_results *results)
{
    const kr_json_field list = kr_json_member(root, "scalings");
    results->scaling_count = kr_json_length(&list, MOST_SCALINGS);
    results->scalings =
        kr_arena_allocate(&results->arena, results->scaling_count, sizeof *results->scalings);
    for (size_t i = 0; i < results->scaling_count; i++) {
        const kr_json_field item = kr_json_item(&list, i);
        read_scaling(&item, &results->scalings[i]);
    }
}
