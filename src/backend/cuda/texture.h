/* CUDA's texture and surface objects, with the arrays behind them. */
#ifndef KR_BACKEND_CUDA_TEXTURE_H
#define KR_BACKEND_CUDA_TEXTURE_H

#include "backend/cuda/driver.h"
#include "plan/image.h"

/* A zeroed one can be freed. */
typedef struct {
    kr_image_view view;
    CUarray array; /* NULL for a texture over plain memory */
    unsigned long long object;
} kr_cuda_texture;

/* `memory` is that of a KR_LINEAR_TEXTURE. */
kr_status kr_cuda_texture_create(const kr_image_view *view, CUdeviceptr memory,
                                 kr_cuda_texture *texture, kr_error *error);

/* Copies all of the array from `source`, or where that is NULL into `target`. */
kr_status kr_cuda_texture_copy(const kr_cuda_texture *texture, const void *source, void *target,
                               CUstream stream, kr_error *error);
void kr_cuda_texture_free(const kr_cuda_texture *texture);

#endif
