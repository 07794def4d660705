/* NumPy's .npy format, versions 1 to 3: an array of any shape, read in place. Messages give the
 * cause alone. */
#ifndef KR_FORMATS_NPY_ARRAY_H
#define KR_FORMATS_NPY_ARRAY_H

#include "base/element.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

enum {
    KR_NPY_MOST_AXES = 32,
    KR_NPY_MOST_FIELDS = 65536,
    KR_NPY_MOST_DEPTH = 16,
    KR_NPY_HEADER_BYTES = 1024 * 1024
};

/* One value of an array's items, named as in C: "mass", "cell.weights[2]". A plain array's has no
 * name. A complex number is two, which end in ".x" and ".y". */
typedef struct {
    const char *name;
    const char *type; /* as the file spells it, such as "<f8" */
    char kind;        /* 'f', 'c', 'i', 'u' or 'b' for a number that can be read, else 0 */
    bool big_endian;
    size_t offset_bytes;
    size_t size_bytes;
} kr_npy_field;

typedef struct {
    size_t axis_count;
    size_t shape[KR_NPY_MOST_AXES];
    bool fortran_order; /* the first axis varies fastest */
    bool structured;
    size_t field_count;
    kr_npy_field *fields;
    size_t item_bytes;
    size_t item_count;
    const unsigned char *items; /* inside the file */
} kr_npy_array;

bool kr_is_npy(const kr_file *file);

/* Parses the header and holds it against the file's size. Names and fields live in the arena. */
kr_status kr_npy_open(const kr_file *file, kr_arena *arena, kr_npy_array *array, kr_error *error);

/* A numeric field of an item, counted in the file's order. */
kr_number kr_npy_number(const kr_npy_array *array, const kr_npy_field *field, size_t item);
kr_number_type kr_npy_number_type(const kr_npy_field *field);

/* A type as a header spells it, in quotes. */
kr_label kr_npy_label_type(kr_number_type type);

/* Starts a file in C order, in empty `bytes`. `type` is in Python. The caller appends the items. */
void kr_npy_format_header(const char *type, const size_t *shape, size_t axis_count, kr_text *bytes);

#endif
