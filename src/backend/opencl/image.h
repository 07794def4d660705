/* OpenCL's images and samplers. */
#ifndef KR_BACKEND_OPENCL_IMAGE_H
#define KR_BACKEND_OPENCL_IMAGE_H

#include "backend/opencl/loader.h"

/* One that the device cannot make is KR_UNSUPPORTED. */
kr_status kr_opencl_create_image(cl_context context, const kr_image_view *view, cl_mem *image,
                                 kr_error *error);
kr_status kr_opencl_create_sampler(cl_context context, const kr_image_view *view,
                                   cl_sampler *sampler, kr_error *error);

/* Copies all of the image from `source`, or where that is NULL into `target`. */
kr_status kr_opencl_copy_image(cl_command_queue queue, cl_mem image, const kr_image_view *view,
                               const void *source, void *target, kr_error *error);

#endif
