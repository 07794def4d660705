/* The part of cuSPARSE that we call, and a matrix that it has made ready to multiply. */
#ifndef KR_BACKEND_LIBRARIES_CUSPARSE_H
#define KR_BACKEND_LIBRARIES_CUSPARSE_H

#include "backend/libraries/nvidia.h"

#ifndef KR_CUDA_REAL_HEADERS
typedef struct cusparseContext *cusparseHandle_t;
typedef struct cusparseSpMatDescr *cusparseSpMatDescr_t;
typedef struct cusparseDnVecDescr *cusparseDnVecDescr_t;
typedef const struct cusparseSpMatDescr *cusparseConstSpMatDescr_t;
typedef const struct cusparseDnVecDescr *cusparseConstDnVecDescr_t;
typedef unsigned cusparseStatus_t;
typedef unsigned cusparseOperation_t;
typedef unsigned cusparseIndexType_t;
typedef unsigned cusparseIndexBase_t;
typedef unsigned cusparseSpMVAlg_t;
#endif

enum {
    KR_CUSPARSE_AS_IT_IS = 0, /* not transposed */
    KR_CUSPARSE_INDEX_32 = 2,
    KR_CUSPARSE_FROM_ZERO = 0,
    KR_CUSPARSE_CSR_ALG1 = 2,
    KR_CUSPARSE_CSR_ALG2 = 3,
};

/* y = alpha A x + beta y, or the preparation for it. */
typedef cusparseStatus_t kr_cusparse_spmv(cusparseHandle_t handle, cusparseOperation_t form,
                                          const void *alpha, cusparseConstSpMatDescr_t a,
                                          cusparseConstDnVecDescr_t x, const void *beta,
                                          cusparseDnVecDescr_t y, cudaDataType type,
                                          cusparseSpMVAlg_t algorithm, void *workspace);

typedef struct {
    cusparseStatus_t (*cusparseCreate)(cusparseHandle_t *handle);
    cusparseStatus_t (*cusparseDestroy)(cusparseHandle_t handle);
    cusparseStatus_t (*cusparseGetProperty)(libraryPropertyType type, int *value);
    const char *(*cusparseGetErrorName)(cusparseStatus_t status);
    cusparseStatus_t (*cusparseSetStream)(cusparseHandle_t handle, CUstream stream);
    cusparseStatus_t (*cusparseCreateCsr)(cusparseSpMatDescr_t *matrix, int64_t rows,
                                          int64_t columns, int64_t entries, void *row_starts,
                                          void *column_indices, void *values,
                                          cusparseIndexType_t start_type,
                                          cusparseIndexType_t index_type, cusparseIndexBase_t base,
                                          cudaDataType type);
    cusparseStatus_t (*cusparseDestroySpMat)(cusparseConstSpMatDescr_t matrix);
    cusparseStatus_t (*cusparseCreateDnVec)(cusparseDnVecDescr_t *vector, int64_t length,
                                            void *values, cudaDataType type);
    cusparseStatus_t (*cusparseDnVecSetValues)(cusparseDnVecDescr_t vector, void *values);
    cusparseStatus_t (*cusparseDestroyDnVec)(cusparseConstDnVecDescr_t vector);
    cusparseStatus_t (*cusparseSpMV_bufferSize)(cusparseHandle_t handle, cusparseOperation_t form,
                                                const void *alpha, cusparseConstSpMatDescr_t a,
                                                cusparseConstDnVecDescr_t x, const void *beta,
                                                cusparseDnVecDescr_t y, cudaDataType type,
                                                cusparseSpMVAlg_t algorithm, size_t *size);
    kr_cusparse_spmv *cusparseSpMV_preprocess; /* NULL before CUDA 12.4 */
    kr_cusparse_spmv *cusparseSpMV;
} kr_cusparse_library;

extern kr_cusparse_library kr_cusparse;

#define KR_CUSPARSE_CALL(call, ...) KR_CALLING(#call, kr_cusparse.call(__VA_ARGS__))

/* A handle that is not NULL is the caller's to destroy, even after a failure. */
kr_status kr_cusparse_open(cusparseHandle_t *handle, CUstream stream, kr_error *error);

/* y = A x in double. A zeroed one may be freed. */
typedef struct {
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x;
    cusparseDnVecDescr_t y;
    cusparseSpMVAlg_t algorithm;
    void *workspace;
} kr_cusparse_product;

typedef struct {
    cusparseHandle_t handle;
    const kr_nvidia_queue *queue;
    const kr_routine *routine;
    void *row_starts;
    void *column_indices;
    void *values;
} kr_cusparse_matrix;

/* Times each of the algorithms for compressed rows, and keeps the faster. */
kr_status kr_cusparse_prepare(const kr_cusparse_matrix *matrix, void *x, void *y,
                              kr_cusparse_product *product, kr_error *error);

kr_status kr_cusparse_set_operand(const kr_cusparse_product *product, void *x, kr_error *error);

/* Queues a kr_cusparse_product, as a kr_nvidia_pass. */
kr_status kr_cusparse_multiply(void *product, kr_error *error);

/* Leaves it zeroed. */
void kr_cusparse_free(kr_cusparse_product *product);

#endif
