#include "backend/cuda/texture.h"

static unsigned format_of(kr_number_type channel)
{
    if (channel.kind == KR_NUMBER_REAL) {
        return channel.size_bytes == sizeof(float) ? KR_CU_FORMAT_FLOAT : KR_CU_FORMAT_HALF;
    }
    unsigned of_bytes =
        channel.kind == KR_NUMBER_SIGNED ? KR_CU_FORMAT_SIGNED_INT8 : KR_CU_FORMAT_UNSIGNED_INT8;
    return of_bytes + channel.size_bytes / 2; /* those of 16 and 32 bits follow */
}

static size_t row_bytes(const kr_image_view *view)
{
    return (size_t)view->size[0] * view->channel_count * view->channel.size_bytes;
}

kr_status kr_cuda_texture_create(const kr_image_view *view, CUdeviceptr memory,
                                 kr_cuda_texture *texture, kr_error *error)
{
    texture->view = *view;
    kr_cu_resource resource = {0};
    if (view->kind == KR_LINEAR_TEXTURE) {
        resource.type = KR_CU_RESOURCE_LINEAR;
        resource.linear.address = memory;
        resource.linear.format = format_of(view->channel);
        resource.linear.channel_count = view->channel_count;
        resource.linear.size_bytes = row_bytes(view);
    } else {
        const kr_cu_array_shape shape = {
            .size = {view->size[0], view->axis_count > 1 ? view->size[1] : 0,
                     view->axis_count > 2 ? view->size[2] : 0},
            .format = format_of(view->channel),
            .channel_count = view->channel_count,
            .flags = view->kind == KR_SURFACE ? KR_CU_ARRAY_SURFACE : 0,
        };
        KR_TRY(KR_CUDA(error, cuArray3DCreate_v2, &texture->array, (const void *)&shape));
        resource.array = texture->array;
    }
    if (view->kind == KR_SURFACE) {
        return KR_CUDA(error, cuSurfObjectCreate, &texture->object, (const void *)&resource);
    }
    const kr_cu_sampling sampling = {
        .edges = {view->edge, view->edge, view->edge},
        .interpolates = view->interpolates,
        .flags = (view->reads_as_real ? 0U : KR_CU_READ_AS_INTEGER) |
                 (view->has_unit_coordinates ? KR_CU_NORMALIZED_COORDINATES : 0U),
    };
    return KR_CUDA(error, cuTexObjectCreate, &texture->object, (const void *)&resource,
                   (const void *)&sampling, NULL);
}

kr_status kr_cuda_texture_copy(const kr_cuda_texture *texture, const void *source, void *target,
                               CUstream stream, kr_error *error)
{
    const kr_image_view *view = &texture->view;
    const kr_cu_copy_end host = {.memory = KR_CU_MEMORY_HOST,
                                 .host = source ? source : target,
                                 .row_bytes = row_bytes(view),
                                 .rows = view->size[1]};
    const kr_cu_copy_end array = {.memory = KR_CU_MEMORY_ARRAY, .array = texture->array};
    const kr_cu_copy copy = {source ? host : array,
                             source ? array : host,
                             {row_bytes(view), view->size[1], view->size[2]}};
    KR_TRY(KR_CUDA(error, cuMemcpy3DAsync_v2, (const void *)&copy, stream));
    return KR_CUDA(error, cuStreamSynchronize, stream);
}

void kr_cuda_texture_free(const kr_cuda_texture *texture)
{
    if (texture->object && texture->view.kind == KR_SURFACE) {
        KR_CUDA_CALL(cuSurfObjectDestroy, texture->object);
    } else if (texture->object) {
        KR_CUDA_CALL(cuTexObjectDestroy, texture->object);
    }
    if (texture->array) {
        KR_CUDA_CALL(cuArrayDestroy, texture->array);
    }
}
