/* The formats behind formats/image.h. Messages give the cause alone, and the caller frees the
 * pixels after a failure. */
#ifndef KR_FORMATS_IMAGE_FORMATS_H
#define KR_FORMATS_IMAGE_FORMATS_H

#include "base/text.h"
#include "formats/image.h"

kr_status kr_png_decode(const kr_file *file, kr_image *image, kr_pixel_format *format,
                        kr_error *error);
kr_status kr_png_encode(const kr_image *image, kr_pixel_format format, kr_text *bytes,
                        kr_error *error);

kr_status kr_pnm_decode(const kr_file *file, kr_image *image, kr_pixel_format *format,
                        kr_error *error);
void kr_pnm_encode(const kr_image *image, kr_pixel_format format, bool colour, kr_text *bytes);

/* Refuses a size that is past the limit, or that has no pixels. */
kr_status kr_image_check_size(uint64_t width, uint64_t height, kr_error *error);

#endif
