/* The lane of cuBLAS: a dense product. */
#include <stdlib.h>

#include "backend/libraries/cublas.h"
#include "backend/libraries/product.h"

typedef struct {
    kr_nvidia_queue queue;
    kr_cublas_context cublas;
    kr_blas_product product;
} cublas_lane;

static uint64_t working_bytes(const kr_plan *plan)
{
    (void)plan;
    return KR_CUBLAS_WORKSPACE_BYTES;
}

static kr_status open_lane(kr_context *context, const kr_plan *plan, void **handle,
                           kr_build_report *report, kr_error *error)
{
    cublas_lane *lane = *handle = kr_allocate(1, sizeof *lane);
    KR_TRY(kr_blas_product_of(plan, &lane->product, error));
    KR_TRY(kr_nvidia_queue_open(&lane->queue, context, error));
    KR_TRY(kr_cublas_open(&lane->cublas, lane->queue.stream, error));
    kr_format(report->library_version, sizeof report->library_version, "%s",
              kr_nvidia_version_of("cublasGetProperty", kr_cublas.cublasGetProperty).text);
    kr_notes_add(&report->notes, "it calls %s",
                 plan->is_double ? "cublasDgemm without emulation; it uses tensor cores where they "
                                   "have full double precision, and can then pass the FMA roof"
                                 : "cublasSgemm without TF32 or emulation");
    return KR_OK;
}

static void close_lane(void *handle)
{
    cublas_lane *lane = handle;
    kr_cublas_close(&lane->cublas);
    kr_nvidia_queue_close(&lane->queue);
    free(lane);
}

static kr_status bind(void *handle, kr_buffer *const *buffers, kr_error *error)
{
    (void)error;
    kr_blas_product_bind(&((cublas_lane *)handle)->product, buffers);
    return KR_OK;
}

/* cuBLAS goes by columns, and so sees each matrix transposed. The transpose of C is that of B times
 * that of A. */
static kr_status multiply(void *handle, kr_error *error)
{
    const cublas_lane *lane = handle;
    const kr_blas_product *p = &lane->product;
    if (p->is_double) {
        return KR_CUBLAS(error, cublasDgemm_v2, lane->cublas.handle, KR_CUBLAS_AS_IT_IS,
                         KR_CUBLAS_AS_IT_IS, p->n, p->m, p->k, &(double){1}, p->b, p->n, p->a, p->k,
                         &(double){0}, p->c, p->n);
    }
    return KR_CUBLAS(error, cublasSgemm_v2, lane->cublas.handle, KR_CUBLAS_AS_IT_IS,
                     KR_CUBLAS_AS_IT_IS, p->n, p->m, p->k, &(float){1}, p->b, p->n, p->a, p->k,
                     &(float){0}, p->c, p->n);
}

static kr_status run(void *handle, uint64_t count, double *device_seconds, kr_error *error)
{
    cublas_lane *lane = handle;
    return kr_nvidia_run(&lane->queue, (kr_nvidia_pass){multiply, lane}, count, device_seconds,
                         error);
}

const kr_library_calls kr_cublas_calls = {
    .working_bytes = working_bytes,
    .open = open_lane,
    .close = close_lane,
    .bind = bind,
    .run = run,
};
