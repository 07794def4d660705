/* A buffer that a kernel sees as an image, a texture or a surface. Only the source's own API has
 * these, since no port takes them. */
#ifndef KR_PLAN_IMAGE_H
#define KR_PLAN_IMAGE_H

#include "base/element.h"

typedef enum {
    KR_NO_IMAGE,
    KR_IMAGE,          /* OpenCL's image, or CUDA's texture */
    KR_LINEAR_TEXTURE, /* over plain memory, for tex1Dfetch */
    KR_SURFACE,
    KR_SAMPLER, /* OpenCL's; only the last three fields below count */
} kr_image_kind;

/* What is read outside the image, in the order of CUDA's CUaddress_mode. */
typedef enum {
    KR_EDGE_WRAP,
    KR_EDGE_CLAMP,
    KR_EDGE_MIRROR,
    KR_EDGE_BORDER,
} kr_image_edge;

typedef struct {
    kr_image_kind kind;
    uint32_t axis_count;
    uint32_t size[3];       /* x first; 1 past the last axis */
    uint32_t channel_count; /* 1, 2 or 4 */
    kr_number_type channel; /* of up to 4 bytes */
    bool reads_as_real;     /* an integer of 8 or 16 bits, as a share of its range */
    bool interpolates;
    bool has_unit_coordinates;
    kr_image_edge edge;
} kr_image_view;

#endif
