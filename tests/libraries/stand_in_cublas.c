/* What we call of cuBLAS, done on the host as its manual defines it. A transposed operand is
 * refused, and so is a handle that the environment would put on TF32. */
#include <stdlib.h>

#include "backend/libraries/cublas.h"

enum {
    INVALID_VALUE = 7
};

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle)
{
    if (getenv("NVIDIA_TF32_OVERRIDE")) {
        return INVALID_VALUE;
    }
    *handle = malloc(1);
    return 0;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle)
{
    free(handle);
    return 0;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value)
{
    *value = 13 + (int)type;
    return 0;
}

const char *cublasGetStatusName(cublasStatus_t status)
{
    return status ? "CUBLAS_STATUS_INVALID_VALUE" : "CUBLAS_STATUS_SUCCESS";
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, CUstream stream)
{
    return handle && stream ? 0 : INVALID_VALUE;
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void *memory, size_t size)
{
    return handle && memory && size ? 0 : INVALID_VALUE;
}

cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode)
{
    return handle && mode <= KR_CUBLAS_DEVICE_SCALARS ? 0 : INVALID_VALUE;
}

cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t a_form,
                              cublasOperation_t b_form, int m, int n, int k, const float *alpha,
                              const float *a, int a_pitch, const float *b, int b_pitch,
                              const float *beta, float *c, int c_pitch)
{
    for (int i = 0; i < m * n; i++) {
        float sum = 0;
        for (int l = 0; l < k; l++) {
            sum += a[i % m + l * a_pitch] * b[l + i / m * b_pitch];
        }
        c[i % m + i / m * c_pitch] = *alpha * sum;
    }
    return handle && !a_form && !b_form && *beta == 0 ? 0 : INVALID_VALUE;
}

cublasStatus_t cublasDgemm_v2(cublasHandle_t handle, cublasOperation_t a_form,
                              cublasOperation_t b_form, int m, int n, int k, const double *alpha,
                              const double *a, int a_pitch, const double *b, int b_pitch,
                              const double *beta, double *c, int c_pitch)
{
    for (int i = 0; i < m * n; i++) {
        double sum = 0;
        for (int l = 0; l < k; l++) {
            sum += a[i % m + l * a_pitch] * b[l + i / m * b_pitch];
        }
        c[i % m + i / m * c_pitch] = *alpha * sum;
    }
    return handle && !a_form && !b_form && *beta == 0 ? 0 : INVALID_VALUE;
}

cublasStatus_t cublasDdot_v2(cublasHandle_t handle, int n, const double *x, int x_step,
                             const double *y, int y_step, double *result)
{
    *result = 0;
    for (int i = 0; i < n; i++) {
        *result += x[i * x_step] * y[i * y_step];
    }
    return handle ? 0 : INVALID_VALUE;
}

cublasStatus_t cublasDaxpy_v2(cublasHandle_t handle, int n, const double *alpha, const double *x,
                              int x_step, double *y, int y_step)
{
    for (int i = 0; i < n; i++) {
        y[i * y_step] += *alpha * x[i * x_step];
    }
    return handle ? 0 : INVALID_VALUE;
}

cublasStatus_t cublasDcopy_v2(cublasHandle_t handle, int n, const double *x, int x_step, double *y,
                              int y_step)
{
    for (int i = 0; i < n; i++) {
        y[i * y_step] = x[i * x_step];
    }
    return handle ? 0 : INVALID_VALUE;
}

cublasStatus_t cublasDgemv_v2(cublasHandle_t handle, cublasOperation_t form, int m, int n,
                              const double *alpha, const double *a, int a_pitch, const double *x,
                              int x_step, const double *beta, double *y, int y_step)
{
    for (int i = 0; i < m; i++) {
        double sum = 0;
        for (int j = 0; j < n; j++) {
            sum += a[i + j * a_pitch] * x[j * x_step];
        }
        y[i * y_step] = *alpha * sum + *beta * y[i * y_step];
    }
    return handle && !form ? 0 : INVALID_VALUE;
}

/* Only for a diagonal matrix. */
cublasStatus_t cublasDtbsv_v2(cublasHandle_t handle, cublasFillMode_t half, cublasOperation_t form,
                              cublasDiagType_t diagonal, int n, int bands, const double *a,
                              int a_pitch, double *x, int x_step)
{
    for (int i = 0; i < n; i++) {
        x[i * x_step] /= a[i * a_pitch];
    }
    return handle && !half && !form && !diagonal && bands == 0 ? 0 : INVALID_VALUE;
}

cublasStatus_t cublasDgeam(cublasHandle_t handle, cublasOperation_t a_form,
                           cublasOperation_t b_form, int m, int n, const double *alpha,
                           const double *a, int a_pitch, const double *beta, const double *b,
                           int b_pitch, double *c, int c_pitch)
{
    for (int j = 0; j < n; j++) {
        for (int i = 0; i < m; i++) {
            c[i + j * c_pitch] = *alpha * a[i + j * a_pitch] + *beta * b[i + j * b_pitch];
        }
    }
    return handle && !a_form && !b_form ? 0 : INVALID_VALUE;
}

cublasStatus_t cublasDdgmm(cublasHandle_t handle, cublasSideMode_t side, int m, int n,
                           const double *a, int a_pitch, const double *diagonal, int step,
                           double *c, int c_pitch)
{
    for (int j = 0; j < n; j++) {
        for (int i = 0; i < m; i++) {
            c[i + j * c_pitch] = diagonal[i * step] * a[i + j * a_pitch];
        }
    }
    return handle && side == KR_CUBLAS_LEFT ? 0 : INVALID_VALUE;
}
