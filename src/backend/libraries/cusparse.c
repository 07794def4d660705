#include "backend/libraries/cusparse.h"

enum {
    TRIAL_PASSES = 4
};

kr_cusparse_library kr_cusparse;

static const kr_symbol symbols[] = {
    KR_SYMBOL(kr_cusparse_library, cusparseCreate),
    KR_SYMBOL(kr_cusparse_library, cusparseDestroy),
    KR_SYMBOL(kr_cusparse_library, cusparseGetProperty),
    KR_SYMBOL(kr_cusparse_library, cusparseGetErrorName),
    KR_SYMBOL(kr_cusparse_library, cusparseSetStream),
    KR_SYMBOL(kr_cusparse_library, cusparseCreateCsr),
    KR_SYMBOL(kr_cusparse_library, cusparseDestroySpMat),
    KR_SYMBOL(kr_cusparse_library, cusparseCreateDnVec),
    KR_SYMBOL(kr_cusparse_library, cusparseDnVecSetValues),
    KR_SYMBOL(kr_cusparse_library, cusparseDestroyDnVec),
    KR_SYMBOL(kr_cusparse_library, cusparseSpMV_bufferSize),
    KR_OPTIONAL_SYMBOL(kr_cusparse_library, cusparseSpMV_preprocess),
    KR_SYMBOL(kr_cusparse_library, cusparseSpMV),
};

static const double one = 1;
static const double zero = 0;

static kr_status check(cusparseStatus_t result, const char *call, kr_error *error)
{
    if (result == 0) {
        return KR_OK;
    }
    const char *name = KR_CUSPARSE_CALL(cusparseGetErrorName, result);
    return KR_FAIL(error, KR_FAILED, "%s gave %s (%u)", call, name ? name : "an error", result);
}

#define CUSPARSE(error, call, ...) check(KR_CUSPARSE_CALL(call, __VA_ARGS__), #call, error)

static kr_status start(void *state, kr_error *error)
{
    cusparseHandle_t handle;
    KR_TRY(CUSPARSE(error, cusparseCreate, &handle));
    *(cusparseHandle_t *)state = handle;
    return KR_OK;
}

/* CUDA 13 has the same file name as 12. */
static const kr_nvidia_library library = {
    .name = "cuSPARSE",
    .files = (const char *const[]){"libcusparse.so.12", "libcusparse.so.11", NULL},
    .packages = "nvidia-cuda-toolkit or NVIDIA's libcusparse package",
    .symbols = symbols,
    .symbol_count = KR_COUNT(symbols),
    .table = &kr_cusparse,
    .start = start,
};

kr_status kr_cusparse_open(cusparseHandle_t *handle, CUstream stream, kr_error *error)
{
    KR_TRY(kr_nvidia_find(&library, handle, error));
    return CUSPARSE(error, cusparseSetStream, *handle, stream);
}

kr_status kr_cusparse_set_operand(const kr_cusparse_product *product, void *x, kr_error *error)
{
    return CUSPARSE(error, cusparseDnVecSetValues, product->x, x);
}

kr_status kr_cusparse_multiply(void *product, kr_error *error)
{
    const kr_cusparse_product *p = product;
    return CUSPARSE(error, cusparseSpMV, p->handle, KR_CUSPARSE_AS_IT_IS, &one, p->matrix, p->x,
                    &zero, p->y, KR_CUDA_REAL_64, p->algorithm, p->workspace);
}

/* Preprocessing ties a workspace to the matrix's descriptor, so each algorithm has its own. */
static kr_status describe(const kr_cusparse_matrix *matrix, void *x, void *y,
                          kr_cusparse_product *p, kr_error *error)
{
    int64_t rows = (int64_t)matrix->routine->rows;
    int64_t columns = (int64_t)matrix->routine->columns;
    KR_TRY(CUSPARSE(error, cusparseCreateCsr, &p->matrix, rows, columns,
                    (int64_t)matrix->routine->entries, matrix->row_starts, matrix->column_indices,
                    matrix->values, KR_CUSPARSE_INDEX_32, KR_CUSPARSE_INDEX_32,
                    KR_CUSPARSE_FROM_ZERO, KR_CUDA_REAL_64));
    KR_TRY(CUSPARSE(error, cusparseCreateDnVec, &p->x, columns, x, KR_CUDA_REAL_64));
    KR_TRY(CUSPARSE(error, cusparseCreateDnVec, &p->y, rows, y, KR_CUDA_REAL_64));
    size_t size_bytes;
    KR_TRY(CUSPARSE(error, cusparseSpMV_bufferSize, p->handle, KR_CUSPARSE_AS_IT_IS, &one,
                    p->matrix, p->x, &zero, p->y, KR_CUDA_REAL_64, p->algorithm, &size_bytes));
    KR_TRY(kr_nvidia_allocate(matrix->queue->stream, size_bytes, &p->workspace, error));
    if (!kr_cusparse.cusparseSpMV_preprocess || !p->workspace) {
        return KR_OK;
    }
    return CUSPARSE(error, cusparseSpMV_preprocess, p->handle, KR_CUSPARSE_AS_IT_IS, &one,
                    p->matrix, p->x, &zero, p->y, KR_CUDA_REAL_64, p->algorithm, p->workspace);
}

kr_status kr_cusparse_prepare(const kr_cusparse_matrix *matrix, void *x, void *y,
                              kr_cusparse_product *product, kr_error *error)
{
    kr_cusparse_product rivals[] = {{matrix->handle, .algorithm = KR_CUSPARSE_CSR_ALG1},
                                    {matrix->handle, .algorithm = KR_CUSPARSE_CSR_ALG2}};
    size_t faster = 0;
    kr_status status = describe(matrix, x, y, &rivals[0], error);
    status = status == KR_OK ? describe(matrix, x, y, &rivals[1], error) : status;
    if (status == KR_OK) {
        status = kr_nvidia_choose(matrix->queue, kr_cusparse_multiply,
                                  (void *[]){rivals, rivals + 1}, TRIAL_PASSES, &faster, error);
    }
    *product = rivals[faster];
    kr_cusparse_free(&rivals[1 - faster]);
    return status;
}

void kr_cusparse_free(kr_cusparse_product *product)
{
    if (product->matrix) {
        KR_CUSPARSE_CALL(cusparseDestroySpMat, product->matrix);
    }
    if (product->x) {
        KR_CUSPARSE_CALL(cusparseDestroyDnVec, product->x);
    }
    if (product->y) {
        KR_CUSPARSE_CALL(cusparseDestroyDnVec, product->y);
    }
    kr_nvidia_free(product->workspace);
    *product = (kr_cusparse_product){0};
}
