/* The lane of cuSPARSE: a sparse product, or with cuBLAS a solve. */
#include <stdlib.h>

#include "backend/libraries/cusparse_cg.h"

typedef struct {
    const kr_routine *routine;
    kr_nvidia_queue queue;
    cusparseHandle_t cusparse;
    kr_cusparse_product product;
    kr_cublas_context cublas;
    kr_cg_solver *solver;
} cusparse_lane;

static uint64_t working_bytes(const kr_plan *plan)
{
    const kr_routine *routine = &plan->routine;
    return routine->kind == KR_ROUTINE_CG ? kr_cg_bytes(routine->rows) + KR_CUBLAS_WORKSPACE_BYTES
                                          : 0;
}

static kr_status open_lane(kr_context *context, const kr_plan *plan, void **handle,
                           kr_build_report *report, kr_error *error)
{
    cusparse_lane *lane = *handle = kr_allocate(1, sizeof *lane);
    lane->routine = &plan->routine;
    KR_TRY(kr_nvidia_queue_open(&lane->queue, context, error));
    KR_TRY(kr_cusparse_open(&lane->cusparse, lane->queue.stream, error));
    kr_format(report->library_version, sizeof report->library_version, "%s",
              kr_nvidia_version_of("cusparseGetProperty", kr_cusparse.cusparseGetProperty).text);
    kr_notes_add(&report->notes,
                 "it calls cusparseSpMV by the faster of its two CSR algorithms, %s",
                 kr_cusparse.cusparseSpMV_preprocess ? "preprocessed"
                                                     : "which this version cannot preprocess");
    if (lane->routine->kind == KR_ROUTINE_CG) {
        KR_TRY(kr_cublas_open(&lane->cublas, lane->queue.stream, error));
        kr_notes_add(&report->notes,
                     "it calls cuBLAS %s for the vectors, in the faster of two loops",
                     kr_nvidia_version_of("cublasGetProperty", kr_cublas.cublasGetProperty).text);
    }
    return KR_OK;
}

static void close_lane(void *handle)
{
    cusparse_lane *lane = handle;
    kr_cublas_close(&lane->cublas);
    if (lane->cusparse) {
        KR_CUSPARSE_CALL(cusparseDestroy, lane->cusparse);
    }
    kr_nvidia_queue_close(&lane->queue);
    free(lane);
}

static kr_status bind(void *handle, kr_buffer *const *buffers, kr_error *error)
{
    cusparse_lane *lane = handle;
    const kr_routine *routine = lane->routine;
    const kr_cusparse_matrix matrix = {
        .handle = lane->cusparse,
        .queue = &lane->queue,
        .routine = routine,
        .row_starts = kr_buffer_native(buffers[routine->row_starts]),
        .column_indices = kr_buffer_native(buffers[routine->column_indices]),
        .values = kr_buffer_native(buffers[routine->matrix]),
    };
    void *operand = kr_buffer_native(buffers[routine->operand]);
    void *result = kr_buffer_native(buffers[routine->result]);
    if (routine->kind == KR_ROUTINE_SPMV) {
        return kr_cusparse_prepare(&matrix, operand, result, &lane->product, error);
    }
    const kr_cg_system system = {
        .matrix = matrix,
        .cublas = lane->cublas.handle,
        .b = operand,
        .inverse_diagonal = routine->is_preconditioned
                                ? kr_buffer_native(buffers[routine->inverse_diagonal])
                                : NULL,
        .x = result,
        .outcome = kr_buffer_native(buffers[routine->outcome]),
    };
    return kr_cg_prepare(&system, &lane->solver, error);
}

static void unbind(void *handle)
{
    cusparse_lane *lane = handle;
    kr_cusparse_free(&lane->product);
    kr_cg_free(lane->solver);
    lane->solver = NULL;
}

static kr_status run(void *handle, uint64_t count, double *device_seconds, kr_error *error)
{
    cusparse_lane *lane = handle;
    kr_nvidia_pass pass = lane->solver ? (kr_nvidia_pass){kr_cg_solve, lane->solver}
                                       : (kr_nvidia_pass){kr_cusparse_multiply, &lane->product};
    return kr_nvidia_run(&lane->queue, pass, count, device_seconds, error);
}

const kr_library_calls kr_cusparse_calls = {
    .working_bytes = working_bytes,
    .open = open_lane,
    .close = close_lane,
    .bind = bind,
    .unbind = unbind,
    .run = run,
};
