#include "backend/opencl/image.h"

static cl_channel_type channel_type(const kr_image_view *view)
{
    static const cl_channel_type types[][3] = {
        [KR_NUMBER_SIGNED] = {CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32},
        [KR_NUMBER_UNSIGNED] = {CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32},
        [KR_NUMBER_REAL] = {0, CL_HALF_FLOAT, CL_FLOAT},
    };
    static const cl_channel_type as_reals[][3] = {
        [KR_NUMBER_SIGNED] = {CL_SNORM_INT8, CL_SNORM_INT16},
        [KR_NUMBER_UNSIGNED] = {CL_UNORM_INT8, CL_UNORM_INT16},
    };
    return (view->reads_as_real ? as_reals
                                : types)[view->channel.kind][view->channel.size_bytes / 2];
}

kr_status kr_opencl_create_image(cl_context context, const kr_image_view *view, cl_mem *image,
                                 kr_error *error)
{
    static const cl_channel_order orders[] = {[1] = CL_R, [2] = CL_RG, [4] = CL_RGBA};
    static const cl_mem_object_type types[] = {0, CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                               CL_MEM_OBJECT_IMAGE3D};
    const cl_image_format format = {orders[view->channel_count], channel_type(view)};
    const cl_image_desc shape = {.image_type = types[view->axis_count],
                                 .image_width = view->size[0],
                                 .image_height = view->size[1],
                                 .image_depth = view->size[2]};
    cl_int result;
    *image =
        KR_OPENCL_CALL(clCreateImage, context, CL_MEM_READ_WRITE, &format, &shape, NULL, &result);
    if (result == CL_IMAGE_FORMAT_NOT_SUPPORTED || result == CL_INVALID_IMAGE_SIZE ||
        result == CL_INVALID_OPERATION) {
        return KR_FAIL(error, KR_UNSUPPORTED, "the device has no image of that type and size");
    }
    return kr_opencl_check(result, "clCreateImage", error);
}

kr_status kr_opencl_create_sampler(cl_context context, const kr_image_view *view,
                                   cl_sampler *sampler, kr_error *error)
{
    static const cl_addressing_mode edges[] = {[KR_EDGE_WRAP] = CL_ADDRESS_REPEAT,
                                               [KR_EDGE_CLAMP] = CL_ADDRESS_CLAMP_TO_EDGE,
                                               [KR_EDGE_MIRROR] = CL_ADDRESS_MIRRORED_REPEAT,
                                               [KR_EDGE_BORDER] = CL_ADDRESS_CLAMP};
    return KR_OPENCL_MAKE(error, *sampler, clCreateSampler, context, view->has_unit_coordinates,
                          edges[view->edge],
                          view->interpolates ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
}

kr_status kr_opencl_copy_image(cl_command_queue queue, cl_mem image, const kr_image_view *view,
                               const void *source, void *target, kr_error *error)
{
    const size_t origin[3] = {0};
    const size_t region[3] = {view->size[0], view->size[1], view->size[2]};
    KR_TRY(source ? KR_OPENCL(error, clEnqueueWriteImage, queue, image, CL_TRUE, origin, region, 0,
                              0, source, 0, NULL, NULL)
                  : KR_OPENCL(error, clEnqueueReadImage, queue, image, CL_TRUE, origin, region, 0,
                              0, target, 0, NULL, NULL));
    return KR_OPENCL(error, clFinish, queue);
}
