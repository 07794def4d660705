#include "workloads/sparse/system.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"

enum {
    STENCIL_POINTS = 7,
    CONDUCTANCE_SEQUENCE = 7,
};

kr_system kr_system_generate(uint32_t grid, bool is_random, uint64_t seed)
{
    uint32_t points = grid * grid * grid;
    return (kr_system){.grid = grid,
                       .is_random = is_random,
                       .random = kr_random_start(seed, CONDUCTANCE_SEQUENCE),
                       .matrix = {.rows = points, .columns = points}};
}

/* The neighbours along one axis that the points before `row` lack. They lie `stride` rows apart. */
static uint32_t missing_before(uint32_t row, uint32_t stride, uint32_t grid)
{
    uint32_t period = stride * grid;
    uint32_t rest = row % period;
    uint32_t far_face = period - stride;
    return row / period * 2 * stride + (rest < stride ? rest : stride) +
           (rest > far_face ? rest - far_face : 0);
}

uint32_t kr_system_row_start(const kr_system *system, uint32_t row)
{
    uint32_t grid = system->grid;
    if (grid == 0) {
        return system->matrix.row_starts[row];
    }
    return STENCIL_POINTS * row - missing_before(row, 1, grid) - missing_before(row, grid, grid) -
           missing_before(row, grid * grid, grid);
}

typedef struct {
    const kr_system *system;
    const kr_matrix *copy;
    uint32_t first_row; /* of the system, that the copy has */
} copying;

/* Between two points, either of which may lie beyond a face. It is the same both ways. */
static double conductance(const kr_system *system, uint32_t one, uint32_t other)
{
    kr_random random =
        kr_random_skip(system->random, kr_min(one, other) << 32 | kr_max(one, other));
    return system->is_random ? 0.5 + 0.5 * kr_random_unit(&random) : 1;
}

static void generate_rows(void *shared, kr_part part)
{
    const copying *work = shared;
    const kr_matrix *copy = work->copy;
    uint32_t grid = work->system->grid;
    uint32_t plane = grid * grid;
    uint32_t first = work->first_row;
    uint32_t entry = kr_system_row_start(work->system, first + (uint32_t)part.start) -
                     kr_system_row_start(work->system, first);
    for (uint32_t row = first + (uint32_t)part.start; row < first + part.end; row++) {
        uint32_t x = row % grid;
        uint32_t y = row / grid % grid;
        uint32_t z = row / plane;
        const bool exists[] = {z > 0, y > 0, x > 0, true, x + 1 < grid, y + 1 < grid, z + 1 < grid};
        const uint32_t columns[] = {row - plane, row - grid, row - 1,    row,
                                    row + 1,     row + grid, row + plane};
        copy->row_starts[row - first] = entry;
        double values[STENCIL_POINTS] = {0};
        for (size_t k = 0; k < STENCIL_POINTS; k++) {
            if (k != STENCIL_POINTS / 2) {
                values[k] = -conductance(work->system, row, columns[k]);
                values[STENCIL_POINTS / 2] -= values[k];
            }
        }
        for (size_t k = 0; k < STENCIL_POINTS; k++) {
            if (exists[k]) {
                copy->column_indices[entry] = columns[k];
                copy->values[entry++] = values[k];
            }
        }
    }
}

static void copy_rows(void *shared, kr_part part)
{
    const copying *work = shared;
    const kr_matrix *from = &work->system->matrix;
    const kr_matrix *to = work->copy;
    size_t first = from->row_starts[part.start];
    size_t count = from->row_starts[part.end] - first;
    memcpy(&to->row_starts[part.start], &from->row_starts[part.start],
           (part.end - part.start) * sizeof *to->row_starts);
    if (count > 0) {
        memcpy(&to->column_indices[first], &from->column_indices[first],
               count * sizeof *to->column_indices);
        memcpy(&to->values[first], &from->values[first], count * sizeof *to->values);
    }
}

void kr_system_copy_matrix(const kr_system *system, const kr_matrix *copy)
{
    uint32_t rows = system->matrix.rows;
    uint32_t entries = kr_system_entries(system);
    kr_parallel_weighted(rows, 1 + entries / rows, system->grid ? generate_rows : copy_rows,
                         &(copying){system, copy, 0});
    copy->row_starts[rows] = entries;
}

void kr_system_generate_rows(const kr_system *system, uint32_t first_row, const kr_matrix *copy)
{
    kr_parallel_weighted(copy->rows, STENCIL_POINTS, generate_rows,
                         &(copying){system, copy, first_row});
    copy->row_starts[copy->rows] = kr_system_row_start(system, first_row + copy->rows) -
                                   kr_system_row_start(system, first_row);
}

double kr_matrix_entry(const kr_matrix *matrix, uint32_t row, uint32_t column)
{
    uint32_t low = matrix->row_starts[row];
    uint32_t high = matrix->row_starts[row + 1];
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (matrix->column_indices[middle] == column) {
            return matrix->values[middle];
        }
        if (matrix->column_indices[middle] < column) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return 0;
}

double kr_matrix_row_sum(const kr_matrix *matrix, uint32_t row)
{
    double sum = 0;
    for (uint32_t k = matrix->row_starts[row]; k < matrix->row_starts[row + 1]; k++) {
        sum += matrix->values[k];
    }
    return sum;
}

void kr_system_free(void *system)
{
    kr_system *owned = system;
    if (owned) {
        kr_matrix_free(&owned->matrix);
        free(owned->rhs);
        free(owned);
    }
}
