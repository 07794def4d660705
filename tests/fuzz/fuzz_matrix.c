/* Matrix Market, DIMACS, edge lists, CSV and .npy, plain or gzipped: as a matrix and as a graph. */
#include <math.h>

#include "formats/graph.h"
#include "fuzz/harness.h"

const char *const kr_fuzz_neighbours[] = {NULL};

/* What formats/matrix.h promises. */
static void check_matrix(const kr_matrix *matrix)
{
    KR_REQUIRE(matrix->rows > 0 && matrix->columns > 0 && matrix->row_starts[0] == 0);
    for (uint32_t row = 0; row < matrix->rows; row++) {
        uint32_t start = matrix->row_starts[row];
        KR_REQUIRE(start <= matrix->row_starts[row + 1]);
        for (uint32_t i = start; i < matrix->row_starts[row + 1]; i++) {
            KR_REQUIRE(matrix->column_indices[i] < matrix->columns && isfinite(matrix->values[i]));
            KR_REQUIRE(i == start || matrix->column_indices[i - 1] < matrix->column_indices[i]);
        }
    }
}

static void check_graph(const kr_graph *graph)
{
    check_matrix(&graph->edges);
    KR_REQUIRE(graph->edges.rows == graph->edges.columns);
    for (uint32_t node = 1; node < graph->edges.rows; node++) {
        KR_REQUIRE(graph->ids[node - 1] < graph->ids[node]);
        KR_REQUIRE(!graph->names || strcmp(graph->names[node - 1], graph->names[node]) != 0);
    }
}

void kr_fuzz(kr_fuzz_input *input)
{
    const char *path = kr_fuzz_write(input, "input");
    kr_notes notes = {0};
    kr_matrix matrix;
    if (kr_fuzz_is_read(input, kr_matrix_read(path, &matrix, &notes, &input->error), path)) {
        check_matrix(&matrix);
        kr_matrix_free(&matrix);
    }
    kr_graph graph;
    kr_status status = kr_graph_read(path, (kr_size_gate){0}, &graph, &notes, &input->error);
    if (kr_fuzz_is_read(input, status, path)) {
        check_graph(&graph);
        kr_graph_free(&graph);
    }
}
