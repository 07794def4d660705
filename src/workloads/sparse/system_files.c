/* A user's matrix and right-hand side: reading them, scaling them, and what the methods ask of
 * them. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/parallel.h"
#include "workloads/sparse/system.h"

enum {
    MOST_PLAIN_EXPONENT = 40, /* of a matrix or a vector that is left as it is */
    SEARCH_COST = 16,
    MOST_EMPTY_SIDE = 1 << 24,
    MOST_ROWS_FOR_AN_ENTRY = 64,
};

/* Mirrored entries may differ by this share of their size, as rounding in an assembly leaves. */
#define MOST_ASYMMETRY 1e-12

/* Each row costs memory and time though it be empty, so a small file could keep us for minutes. */
static kr_status judge_matrix(const void *context, kr_matrix_size size, kr_error *error)
{
    (void)context;
    uint64_t side = kr_max(size.rows, size.columns);
    if (side > MOST_EMPTY_SIDE && side / MOST_ROWS_FOR_AN_ENTRY > size.entries) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "a matrix of %s by %s needs %s for each vector, yet its count of entries is "
                       "%s; past %s rows or columns there must be an entry for every %d",
                       kr_label_count(size.rows).text, kr_label_count(size.columns).text,
                       kr_label_bytes(side * sizeof(double)).text,
                       kr_label_count(size.entries).text, kr_label_count(MOST_EMPTY_SIDE).text,
                       MOST_ROWS_FOR_AN_ENTRY);
    }
    return KR_OK;
}

kr_status kr_system_read_matrix(kr_system *system, const char *path, kr_notes *notes,
                                kr_error *error)
{
    KR_TRY(kr_matrix_read_gated(path, (kr_size_gate){judge_matrix, NULL}, &system->matrix, notes,
                                error));
    uint32_t entries = kr_system_entries(system);
    kr_notes_add(notes, "the matrix is %s by %s, with %s %s",
                 kr_label_count(system->matrix.rows).text,
                 kr_label_count(system->matrix.columns).text, kr_label_count(entries).text,
                 entries == 1 ? "entry" : "entries");
    return KR_OK;
}

typedef struct {
    uint32_t length;
    const char *measure;
} vector_form;

static kr_status refuse_table(uint64_t rows, uint64_t columns, kr_error *error)
{
    return KR_FAIL(error, KR_BAD_INPUT,
                   "it is a table of %s by %s, and rhs= takes one row or one column",
                   kr_label_count(rows).text, kr_label_count(columns).text);
}

/* Two columns pass for now, since the first may number the rows. */
static kr_status judge_vector(const void *context, kr_matrix_size size, kr_error *error)
{
    const vector_form *form = context;
    if (size.rows > 1 && size.columns > 1) {
        return size.columns == 2 && size.rows == form->length
                   ? KR_OK
                   : refuse_table(size.rows, size.columns, error);
    }
    uint64_t count = kr_max(size.rows, size.columns);
    if (count != form->length) {
        return KR_FAIL(error, KR_BAD_INPUT, "its length is %s, but the matrix has %s %s%s",
                       kr_label_count(count).text, kr_label_count(form->length).text, form->measure,
                       count - 1 == form->length
                           ? "; if the first number is a count or pandas' heading 0, remove it"
                           : "");
    }
    return KR_OK;
}

/* Takes the second of two columns, where the first counts from 0 or 1. */
static kr_status take_numbered(const kr_matrix *table, double *rhs, kr_error *error)
{
    double first = kr_matrix_entry(table, 0, 0) != 0;
    for (uint32_t row = 0; row < table->rows; row++) {
        if (kr_matrix_entry(table, row, 0) != first + row) {
            return refuse_table(table->rows, table->columns, error);
        }
        rhs[row] = kr_matrix_entry(table, row, 1);
    }
    return KR_OK;
}

static kr_status allocate_rhs(kr_system *system, uint32_t length, kr_error *error)
{
    system->rhs = calloc(kr_max(length, 1), sizeof *system->rhs);
    return system->rhs ? KR_OK
                       : KR_FAIL(error, KR_BAD_INPUT,
                                 "there is not enough memory for a vector of %s numbers",
                                 kr_label_count(length).text);
}

kr_status kr_system_read_rhs(kr_system *system, const char *path, uint32_t length,
                             const char *measure, kr_notes *notes, kr_error *error)
{
    kr_matrix vector = {0};
    const kr_size_gate gate = {judge_vector, &(vector_form){length, measure}};
    KR_TRY(kr_matrix_read_gated(path, gate, &vector, notes, error));
    kr_status status = allocate_rhs(system, length, error);
    bool is_numbered = vector.rows > 1 && vector.columns > 1;
    if (status == KR_OK && is_numbered) {
        status = take_numbered(&vector, system->rhs, error);
        kr_notes_add(notes, "the first column of %s numbers the rows, and was left out", path);
    }
    for (uint32_t row = 0; status == KR_OK && !is_numbered && row < vector.rows; row++) {
        for (uint32_t k = vector.row_starts[row]; k < vector.row_starts[row + 1]; k++) {
            system->rhs[row + vector.column_indices[k]] = vector.values[k];
        }
    }
    if (status != KR_OK) {
        kr_error_add_context(error, "%s", path);
    }
    kr_matrix_free(&vector);
    return status;
}

/* Gives the power of two that the numbers were divided by. */
static int balance(double *numbers, size_t count, const char *name, kr_notes *notes)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fabs(numbers[i]) > largest ? fabs(numbers[i]) : largest;
    }
    int exponent = largest > 0 ? ilogb(largest) : 0;
    if (abs(exponent) <= MOST_PLAIN_EXPONENT) {
        return 0;
    }
    for (size_t i = 0; i < count; i++) {
        numbers[i] = ldexp(numbers[i], -exponent);
    }
    kr_notes_add(notes, "%s is scaled by 2^%d for the solve, and a saved x is scaled back", name,
                 -exponent);
    return exponent;
}

kr_status kr_system_balance(kr_system *system, kr_notes *notes, kr_error *error)
{
    const kr_matrix *matrix = &system->matrix;
    int of_matrix =
        system->grid ? 0 : balance(matrix->values, kr_system_entries(system), "the matrix", notes);
    if (system->rhs) {
        system->x_exponent = -of_matrix;
    } else if (!system->grid) {
        /* Rows may cancel, and leave sums that are far smaller than the matrix. */
        KR_TRY(allocate_rhs(system, matrix->rows, error));
        for (uint32_t row = 0; row < matrix->rows; row++) {
            system->rhs[row] = kr_matrix_row_sum(matrix, row);
        }
    }
    if (system->rhs) {
        system->x_exponent += balance(system->rhs, matrix->rows, "the right-hand side", notes);
    }
    return KR_OK;
}

kr_status kr_system_require_square(const kr_system *system, const char *path, kr_error *error)
{
    const kr_matrix *matrix = &system->matrix;
    if (matrix->rows != matrix->columns) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "%s: the matrix is %s by %s, and a solver needs a square one; spmv takes "
                       "any shape",
                       path, kr_label_count(matrix->rows).text,
                       kr_label_count(matrix->columns).text);
    }
    return KR_OK;
}

static bool is_mirrored(const kr_matrix *matrix, uint32_t i, uint32_t j, double value)
{
    double mirror = kr_matrix_entry(matrix, j, i);
    if (value == mirror) {
        return true;
    }
    /* An entry whose terms cancelled keeps their rounding, and the diagonal tells their size. */
    double diagonal =
        fmin(fabs(kr_matrix_entry(matrix, i, i)), fabs(kr_matrix_entry(matrix, j, j)));
    return fabs(value - mirror) <= MOST_ASYMMETRY * fmax(fabs(value), diagonal);
}

typedef struct {
    const kr_matrix *matrix;
    struct {
        bool found;
        uint32_t row;
        uint32_t column;
    } faults[KR_MAX_PARTS];
} mirroring;

static void find_unmirrored(void *shared, kr_part part)
{
    mirroring *work = shared;
    const kr_matrix *matrix = work->matrix;
    for (uint32_t row = (uint32_t)part.start; row < part.end; row++) {
        for (uint32_t k = matrix->row_starts[row]; k < matrix->row_starts[row + 1]; k++) {
            if (!is_mirrored(matrix, row, matrix->column_indices[k], matrix->values[k])) {
                work->faults[part.index].found = true;
                work->faults[part.index].row = row;
                work->faults[part.index].column = matrix->column_indices[k];
                return;
            }
        }
    }
}

kr_status kr_system_require_symmetry(const kr_system *system, const char *path, kr_error *error)
{
    const kr_matrix *matrix = &system->matrix;
    mirroring work = {.matrix = matrix};
    uint64_t row_cost = (uint64_t)SEARCH_COST * (1 + kr_system_entries(system) / matrix->rows);
    kr_parallel_weighted(matrix->rows, row_cost, find_unmirrored, &work);
    for (size_t part = 0; part < KR_MAX_PARTS; part++) {
        uint32_t i = work.faults[part].row;
        uint32_t j = work.faults[part].column;
        if (work.faults[part].found) {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "%s: the matrix is not symmetric: entry (%" PRIu32 ", %" PRIu32
                           ") is %.15g and entry (%" PRIu32 ", %" PRIu32
                           ") is %.15g. cg needs a symmetric matrix; use bicgstab2",
                           path, i + 1, j + 1, kr_matrix_entry(matrix, i, j), j + 1, i + 1,
                           kr_matrix_entry(matrix, j, i));
        }
    }
    return KR_OK;
}

kr_status kr_system_require_diagonal(const kr_system *system, const char *path, kr_error *error)
{
    for (uint32_t row = 0; row < system->matrix.rows; row++) {
        if (fabs(kr_matrix_entry(&system->matrix, row, row)) < DBL_MIN) {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "%s: precondition=jacobi divides by the diagonal, which is zero in row "
                           "%" PRIu32 "; use precondition=none",
                           path, row + 1);
        }
    }
    return KR_OK;
}
