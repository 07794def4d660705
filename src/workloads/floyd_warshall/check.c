/* Holds every distance against Dijkstra's algorithm, in double precision, from every node.
 *
 * A second matrix would not fit beside a large one, so no reference is kept. A row that passed
 * leaves a digest, and need not be searched again for a lane that gives the same bits. The
 * padding, which depends on the tile, is no part of it. */
#include "workloads/check.h"

#include <math.h>
#include <stdlib.h>

#include "base/digest.h"
#include "base/text.h"
#include "workloads/floyd_warshall/floyd_warshall.h"

typedef struct {
    double distance;
    uint32_t node;
} heap_entry;

/* Dijkstra's algorithm, with a binary heap that starts at 1. */
typedef struct {
    double *distances;
    heap_entry *heap;
    uint32_t *places; /* of each node in the heap; 0 until it is reached */
    uint32_t size;
} search;

static void put(search *state, uint32_t place, heap_entry entry)
{
    state->heap[place] = entry;
    state->places[entry.node] = place;
}

static void raise_from(search *state, uint32_t place, heap_entry entry)
{
    for (; place > 1 && entry.distance < state->heap[place / 2].distance; place /= 2) {
        put(state, place, state->heap[place / 2]);
    }
    put(state, place, entry);
}

static void lower(search *state, uint32_t node, double distance)
{
    state->distances[node] = distance;
    raise_from(state, state->places[node] ? state->places[node] : ++state->size,
               (heap_entry){distance, node});
}

/* The hole sinks all the way, which takes no branch that is hard to predict, and the last entry
 * rises from there. */
static heap_entry take_nearest(search *state)
{
    heap_entry nearest = state->heap[1];
    uint32_t size = state->size--;
    uint32_t hole = 1;
    for (uint32_t child = 2; child < size; child = 2 * hole) {
        child += state->heap[child + 1].distance < state->heap[child].distance;
        put(state, hole, state->heap[child]);
        hole = child;
    }
    if (hole < size) {
        raise_from(state, hole, state->heap[size]);
    }
    return nearest;
}

static void search_from(search *state, const kr_matrix *edges, uint32_t source)
{
    for (uint32_t node = 0; node < edges->rows; node++) {
        state->distances[node] = INFINITY;
        state->places[node] = 0;
    }
    lower(state, source, 0);
    while (state->size > 0) {
        heap_entry from = take_nearest(state);
        for (uint32_t e = edges->row_starts[from.node]; e < edges->row_starts[from.node + 1]; e++) {
            double distance = from.distance + edges->values[e];
            if (distance < state->distances[edges->column_indices[e]]) {
                lower(state, edges->column_indices[e], distance);
            }
        }
    }
}

/* No weight is negative, so a sum that was rounded is never below one that was not. Otherwise a
 * path has under n weights, and each is rounded or flushed once and added once, here and there. */
static double tolerance_of(const kr_paths *paths, double distance)
{
    const kr_precision *precision = paths->precision;
    if (paths->network->is_whole && distance < kr_paths_exact_reach(precision)) {
        return 0;
    }
    return 2.0 * paths->n * (precision->roundoff * distance + precision->smallest);
}

static void refuse(const kr_paths *paths, uint32_t from, uint32_t to, double found, double expected,
                   kr_check *check)
{
    const kr_network *network = paths->network;
    const double values[] = {found, expected};
    char words[2][32];
    for (size_t i = 0; i < KR_COUNT(values); i++) {
        bool is_none = values[i] == kr_paths_none(paths->precision);
        kr_format(words[i], sizeof words[i], "%.17g",
                  is_none ? INFINITY : kr_network_unshift(network, from, to, values[i]));
    }
    check->wrong = true;
    kr_format(check->reason, sizeof check->reason,
              "the distance from %s to %s is %s, and should be %s",
              kr_graph_label(&network->graph, from).text, kr_graph_label(&network->graph, to).text,
              words[0], words[1]);
}

static kr_paths_row judge_row(const kr_paths *paths, uint32_t from, const void *row,
                              const double *reference, kr_check *check)
{
    kr_paths_row verdict = {.passed = true, .longest = -INFINITY};
    for (uint32_t to = 0; to < paths->n; to++) {
        double found = kr_real_at(row, to, paths->precision->is_double);
        bool has_path = isfinite(reference[to]);
        double expected = has_path ? reference[to] : kr_paths_none(paths->precision);
        if (found != expected) {
            double difference = fabs(found - expected);
            if (!has_path || !(difference <= tolerance_of(paths, expected))) {
                refuse(paths, from, to, found, expected, check);
                return (kr_paths_row){0};
            }
            verdict.error = fmax(verdict.error, difference / fmax(found, expected));
        }
        if (has_path && to != from) {
            double distance = kr_network_unshift(paths->network, from, to, found);
            verdict.pairs++;
            verdict.sum += distance;
            verdict.longest = distance > verdict.longest ? distance : verdict.longest;
        }
    }
    return verdict;
}

typedef struct {
    const kr_paths *paths;
    const unsigned char *distances;
} inspection;

static void check_rows(const void *shared, kr_part part, kr_check *check)
{
    const inspection *whole = shared;
    const kr_paths *paths = whole->paths;
    size_t row_bytes = paths->pitch * paths->precision->size_bytes;
    search state = {
        .distances = kr_allocate(paths->n, sizeof *state.distances),
        .heap = kr_allocate(paths->n + 1, sizeof *state.heap),
        .places = kr_allocate(paths->n, sizeof *state.places),
    };
    for (uint32_t from = (uint32_t)part.start; from < part.end && !check->wrong; from++) {
        const unsigned char *row = whole->distances + from * row_bytes;
        uint64_t digest = kr_digest_bytes(row, paths->n * paths->precision->size_bytes);
        kr_paths_row *verdict = &paths->rows[from];
        if (!verdict->passed || verdict->digest != digest) {
            search_from(&state, &paths->network->graph.edges, from);
            *verdict = judge_row(paths, from, row, state.distances, check);
            verdict->digest = digest;
        }
        check->error = fmax(check->error, verdict->error);
    }
    free(state.distances);
    free(state.heap);
    free(state.places);
}

static kr_figure length_figure(const kr_paths *paths, const char *name, double length)
{
    bool is_whole = paths->network->is_whole && fabs(length) < 0x1p53;
    return (kr_figure){name, is_whole ? KR_FIGURE_WHOLE : KR_FIGURE_REAL, length};
}

void kr_paths_check(const kr_paths *paths, const void *distances, kr_check *check)
{
    const uint64_t heap_cost = 64; /* for each node */
    uint64_t search_cost = paths->n * heap_cost + paths->network->graph.edges.row_starts[paths->n];
    kr_check_in_parts(paths->n, search_cost, check_rows, &(inspection){paths, distances}, check);
    if (check->wrong) {
        return;
    }
    kr_paths_row all = {.longest = -INFINITY};
    for (const kr_paths_row *row = paths->rows; row < paths->rows + paths->n; row++) {
        all.pairs += row->pairs;
        all.sum += row->sum;
        all.longest = fmax(all.longest, row->longest);
    }
    kr_check_add_figure(check, (kr_figure){"pairs", KR_FIGURE_WHOLE, (double)all.pairs});
    kr_check_add_figure(check, length_figure(paths, "sum", (double)all.sum));
    kr_check_add_figure(check, length_figure(paths, "longest", all.pairs ? all.longest : 0));
}
