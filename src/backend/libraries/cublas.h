/* The part of cuBLAS that we call, and a handle to it that keeps to full precision. */
#ifndef KR_BACKEND_LIBRARIES_CUBLAS_H
#define KR_BACKEND_LIBRARIES_CUBLAS_H

#include "backend/libraries/nvidia.h"

enum {
    KR_CUBLAS_WORKSPACE_BYTES = 32 << 20 /* the most that NVIDIA advises for any card */
};

#ifndef KR_CUDA_REAL_HEADERS
typedef struct cublasContext *cublasHandle_t;
typedef unsigned cublasStatus_t;
typedef unsigned cublasOperation_t;
typedef unsigned cublasSideMode_t;
typedef unsigned cublasFillMode_t;
typedef unsigned cublasDiagType_t;
typedef unsigned cublasPointerMode_t;
#endif

enum {
    KR_CUBLAS_AS_IT_IS = 0, /* not transposed */
    KR_CUBLAS_LEFT = 0,
    KR_CUBLAS_LOWER = 0,
    KR_CUBLAS_NON_UNIT = 0,
    KR_CUBLAS_HOST_SCALARS = 0,
    KR_CUBLAS_DEVICE_SCALARS = 1,
};

typedef struct {
    cublasStatus_t (*cublasCreate_v2)(cublasHandle_t *handle);
    cublasStatus_t (*cublasDestroy_v2)(cublasHandle_t handle);
    cublasStatus_t (*cublasGetProperty)(libraryPropertyType type, int *value);
    const char *(*cublasGetStatusName)(cublasStatus_t status); /* NULL before 11.4 */
    cublasStatus_t (*cublasSetStream_v2)(cublasHandle_t handle, CUstream stream);
    cublasStatus_t (*cublasSetWorkspace_v2)(cublasHandle_t handle, void *memory, size_t size);
    cublasStatus_t (*cublasSetPointerMode_v2)(cublasHandle_t handle, cublasPointerMode_t mode);
    cublasStatus_t (*cublasSgemm_v2)(cublasHandle_t handle, cublasOperation_t a_form,
                                     cublasOperation_t b_form, int m, int n, int k,
                                     const float *alpha, const float *a, int a_pitch,
                                     const float *b, int b_pitch, const float *beta, float *c,
                                     int c_pitch);
    cublasStatus_t (*cublasDgemm_v2)(cublasHandle_t handle, cublasOperation_t a_form,
                                     cublasOperation_t b_form, int m, int n, int k,
                                     const double *alpha, const double *a, int a_pitch,
                                     const double *b, int b_pitch, const double *beta, double *c,
                                     int c_pitch);
    cublasStatus_t (*cublasDdot_v2)(cublasHandle_t handle, int n, const double *x, int x_step,
                                    const double *y, int y_step, double *result);
    cublasStatus_t (*cublasDaxpy_v2)(cublasHandle_t handle, int n, const double *alpha,
                                     const double *x, int x_step, double *y, int y_step);
    cublasStatus_t (*cublasDcopy_v2)(cublasHandle_t handle, int n, const double *x, int x_step,
                                     double *y, int y_step);
    cublasStatus_t (*cublasDgemv_v2)(cublasHandle_t handle, cublasOperation_t form, int m, int n,
                                     const double *alpha, const double *a, int a_pitch,
                                     const double *x, int x_step, const double *beta, double *y,
                                     int y_step);
    cublasStatus_t (*cublasDtbsv_v2)(cublasHandle_t handle, cublasFillMode_t half,
                                     cublasOperation_t form, cublasDiagType_t diagonal, int n,
                                     int bands, const double *a, int a_pitch, double *x,
                                     int x_step);
    cublasStatus_t (*cublasDgeam)(cublasHandle_t handle, cublasOperation_t a_form,
                                  cublasOperation_t b_form, int m, int n, const double *alpha,
                                  const double *a, int a_pitch, const double *beta, const double *b,
                                  int b_pitch, double *c, int c_pitch);
    cublasStatus_t (*cublasDdgmm)(cublasHandle_t handle, cublasSideMode_t side, int m, int n,
                                  const double *a, int a_pitch, const double *diagonal, int step,
                                  double *c, int c_pitch);
} kr_cublas_library;

extern kr_cublas_library kr_cublas;

/* A zeroed one may be closed. */
typedef struct {
    cublasHandle_t handle;
    void *workspace;
} kr_cublas_context;

kr_status kr_cublas_open(kr_cublas_context *context, CUstream stream, kr_error *error);
void kr_cublas_close(const kr_cublas_context *context);

/* Turns the result of the named call into a status. */
kr_status kr_cublas_check(cublasStatus_t result, const char *call, kr_error *error);

#define KR_CUBLAS_CALL(call, ...) KR_CALLING(#call, kr_cublas.call(__VA_ARGS__))
#define KR_CUBLAS(error, call, ...) kr_cublas_check(KR_CUBLAS_CALL(call, __VA_ARGS__), #call, error)

#endif
