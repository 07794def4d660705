/* Numbers in memory, and the elements of a buffer that are made of them. */
#ifndef KR_BASE_ELEMENT_H
#define KR_BASE_ELEMENT_H

#include "base/common.h"

typedef enum {
    KR_NUMBER_BOOL,
    KR_NUMBER_SIGNED,
    KR_NUMBER_UNSIGNED,
    KR_NUMBER_REAL,
} kr_number_kind;

/* Of 1, 2, 4 or 8 bytes, in the host's byte order. A real of 2 bytes is IEEE's half. */
typedef struct {
    kr_number_kind kind;
    uint32_t size_bytes;
} kr_number_type;

static inline bool kr_number_type_same(kr_number_type a, kr_number_type b)
{
    return a.kind == b.kind && a.size_bytes == b.size_bytes;
}

/* A value that keeps all 64 bits of an integer. */
typedef struct {
    kr_number_kind kind;
    union {
        int64_t as_signed;
        uint64_t as_unsigned; /* a bool too */
        double as_real;
    };
} kr_number;

kr_number kr_number_load(kr_number_type type, const void *bytes);
double kr_number_real(kr_number number);

/* A real is rounded to a real type. False, with nothing stored, when the type cannot hold the
 * value: a fraction or NaN for an integer, or a finite number out of range. */
bool kr_number_store(kr_number_type type, kr_number number, void *bytes);

/* As C says it: "float", "unsigned char". */
const char *kr_number_type_name(kr_number_type type);

/* One number of an element. */
typedef struct {
    const char *name; /* "x", "cell.mass", "weights[2]"; "" when the element is just a number */
    kr_number_type type;
    uint32_t offset_bytes;
} kr_field;

/* A number, vector, array or struct, as the list of its numbers in order. Padding is in no field.
 */
typedef struct {
    const char *type_name; /* for people */
    uint32_t size_bytes;
    const kr_field *fields;
    size_t field_count;
} kr_element;

#endif
