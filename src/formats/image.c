#include "formats/image.h"

#include <png.h>
#include <stdlib.h>

#include "base/file.h"

kr_status kr_image_write_png(const char *path, const kr_image *image, kr_error *error)
{
    png_image png = {
        .version = PNG_IMAGE_VERSION,
        .width = image->width,
        .height = image->height,
        .format = PNG_FORMAT_RGB,
    };
    if (image->width == 0 || image->height == 0) {
        return KR_FAIL(error, KR_FAILED, "%s: cannot write: the picture has no pixels", path);
    }
    png_alloc_size_t size_bytes = PNG_IMAGE_PNG_SIZE_MAX(png);
    void *bytes = malloc(size_bytes);
    if (!bytes) {
        return KR_FAIL(error, KR_FAILED, "%s: cannot write: too large for the free memory", path);
    }
    kr_status status = KR_FAILED;
    if (png_image_write_to_memory(&png, bytes, &size_bytes, 0, image->pixels, 0, NULL)) {
        status = kr_file_replace(path, bytes, size_bytes, error);
    } else {
        kr_error_set(error, "%s: cannot write: %s", path, png.message);
    }
    free(bytes);
    return status;
}
