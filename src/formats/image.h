/* Pictures. */
#ifndef KR_FORMATS_IMAGE_H
#define KR_FORMATS_IMAGE_H

#include "base/error.h"

typedef struct {
    uint32_t width;
    uint32_t height;
    uint8_t *pixels; /* red, green and blue, from the top row down */
} kr_image;

kr_status kr_image_write_png(const char *path, const kr_image *image, kr_error *error);

#endif
