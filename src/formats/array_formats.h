/* The formats behind formats/array.h. A reader's message gives the place inside the file and the
 * cause, except that CSV's starts "FILE:LINE: ". Its caller frees the array after a failure. */
#ifndef KR_FORMATS_ARRAY_FORMATS_H
#define KR_FORMATS_ARRAY_FORMATS_H

#include "base/file.h"
#include "formats/fields.h"

kr_status kr_npy_read_array(const kr_file *file, kr_filler *filler, kr_error *error);
void kr_npy_format_array(const kr_element *element, const kr_array *array, kr_text *bytes);

/* Reads text that kr_decode_text gave. */
kr_status kr_csv_read_array(const char *text, kr_filler *filler, kr_error *error);
void kr_csv_format_array(const kr_element *element, const kr_array *array, char separator,
                         kr_text *text);

kr_status kr_image_read_array(const kr_file *file, kr_filler *filler, kr_error *error);

/* These two start their messages with the path. */
kr_status kr_image_check_array(const char *path, const kr_element *element, const kr_array *array,
                               kr_error *error);
kr_status kr_image_write_array(const char *path, const kr_element *element, const kr_array *array,
                               kr_error *error);

#endif
