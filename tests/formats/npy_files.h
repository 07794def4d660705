/* .npy files, built here byte by byte as the format describes them. */
#ifndef KR_TESTS_FORMATS_NPY_FILES_H
#define KR_TESTS_FORMATS_NPY_FILES_H

#include <string.h>

#include "base/text.h"
#include "support/testing.h"

#define DICTIONARY(descr, order, shape)                                                            \
    "{'descr': " descr ", 'fortran_order': " order ", 'shape': " shape ", }\n"

/* The name has no extension, since the magic string alone must tell the format. */
static inline const char *write_npy(char version, const char *header, const void *items,
                                    size_t size_bytes)
{
    const char length[] = {(char)(strlen(header) & 0xFF), (char)(strlen(header) >> 8), 0, 0};
    kr_text bytes = {0};
    kr_text_append(&bytes, "\x93NUMPY");
    kr_text_append_bytes(&bytes, (char[]){version, 0}, 2);
    kr_text_append_bytes(&bytes, length, version == 1 ? 2 : 4);
    kr_text_append(&bytes, header);
    kr_text_append_bytes(&bytes, items, size_bytes);
    const char *path = kr_test_write_bytes("array", bytes.data, bytes.length);
    kr_text_free(&bytes);
    return path;
}

#endif
