/* Types, with OpenCL's sizes and layout. A type is never changed once it is made. */
#ifndef KR_LANG_TREE_TYPES_H
#define KR_LANG_TREE_TYPES_H

#include "lang/compiler.h"

/* Numbers are in the order of C's conversions, and each unsigned kind follows its signed one. */
typedef enum {
    KR_VOID,
    KR_BOOL,
    KR_CHAR,
    KR_UCHAR,
    KR_SHORT,
    KR_USHORT,
    KR_INT,
    KR_UINT,
    KR_LONG,
    KR_ULONG,
    KR_FLOAT,
    KR_DOUBLE,
    KR_POINTER,
    KR_ARRAY,
    KR_RECORD,
} kr_type_kind;

enum {
    KR_MAX_WIDTH = 4,
    KR_MAX_SOURCE_WIDTH = 16, /* the parser leaves no vector that is wider than the above */
};

/* Qualifiers. What names no address space is private too. */
enum {
    KR_CONST = 1 << 0,
    KR_VOLATILE = 1 << 1,
    KR_RESTRICT = 1 << 2,
    KR_GLOBAL = 1 << 3,
    KR_LOCAL = 1 << 4,
    KR_CONSTANT = 1 << 5,
    KR_PRIVATE = 1 << 6,
    KR_ANY_SPACE = KR_GLOBAL | KR_LOCAL | KR_CONSTANT | KR_PRIVATE,
};

typedef enum {
    KR_NO_REFERENCE,
    KR_TO_LVALUE,
    KR_TO_RVALUE,
} kr_reference;

typedef struct kr_type {
    kr_type_kind kind;
    unsigned width;      /* of a vector; 1 for everything else */
    unsigned qualifiers; /* an array has its elements' */
    bool is_address;     /* size_t and its kin, whose size depends on the target */
    unsigned depth;
    const struct kr_type *element; /* of a pointer or an array */
    uint32_t length;               /* of an array; 0 when not given */
    uint32_t array_bytes;
    struct kr_record *record;

    /* What only C++ tells apart, and only its parser heeds. */
    kr_reference reference;       /* a pointer that stands for one */
    bool is_twin;                 /* long long beside long, or signed char beside char */
    struct kr_scope *enumeration; /* an integer that is an enum */
    unsigned unknown; /* in a pattern, the template parameter that it or its length is, from 1 */
} kr_type;

typedef struct {
    const char *name;
    const char *spelling; /* in the output */
    const kr_type *type;
    uint32_t offset_bytes;
    uint32_t alignment_bytes;
    bool is_unnamed; /* in the source, where its members count as the record's own */
} kr_member;

/* A struct or a union. */
typedef struct kr_record {
    const char *name; /* its tag, else its first typedef, else NULL */
    const char *spelling;
    kr_place place;
    kr_member *members;
    size_t member_count;
    kr_map positions; /* of the members, by name, as size_t */
    uint32_t size_bytes;
    uint32_t alignment_bytes;
    uint32_t widened_bytes; /* see kr_widened_size_of */
    uint32_t widened_alignment_bytes;
    unsigned depth;
    bool is_union;
    bool is_handle; /* in a signature, what an image, a texture or a sampler points to */
    bool is_half;   /* a 16-bit real, with one ushort as its member */
    bool is_split;  /* its wide vectors have become structs */
    bool is_packed; /* by an attribute, which moved no member, but lets the whole lie anywhere */
    bool is_started;
    bool is_complete;
    bool is_realigned;    /* by an attribute */
    bool holds_union;     /* is or holds one, at any depth */
    bool holds_address;   /* a pointer or a size_t, at any depth */
    unsigned visit;       /* the last walk that met it */
    struct kr_class *cpp; /* the parser's, for a class of the source */
} kr_record;

const kr_type *kr_vector_type(kr_type_kind kind, unsigned width);
const kr_type *kr_scalar_type(kr_type_kind kind);
const kr_type *kr_twin_of(const kr_type *type); /* the type itself where it has none */

/* size_t, or ptrdiff_t: 32 bits from OpenCL to GLSL, and 64 elsewhere. */
const kr_type *kr_address_type(const kr_compiler *compiler, bool is_signed);
const kr_type *kr_address_type_of_kind(kr_type_kind kind);
const kr_type *kr_pointer_type(kr_compiler *compiler, const kr_type *element, kr_place place);
const kr_type *kr_array_type(kr_compiler *compiler, const kr_type *element, uint64_t length,
                             kr_place place);
const kr_type *kr_qualified(kr_compiler *compiler, const kr_type *type, unsigned qualifiers);
const kr_type *kr_unqualified(kr_compiler *compiler, const kr_type *type);

/* With no members as yet. `name` may be NULL. */
kr_type *kr_record_type_new(kr_compiler *compiler, const char *name, bool is_union, kr_place place);

/* `alignment_bytes` is what an attribute asks for, or 0. */
void kr_record_add(kr_compiler *compiler, kr_record *record, const char *name, const kr_type *type,
                   uint32_t alignment_bytes, kr_place place);
void kr_record_finish(kr_record *record, uint32_t alignment_bytes);
const kr_member *kr_record_member(const kr_record *record, const char *name);

/* Qualifiers are ignored, at every level. */
bool kr_same_type(const kr_type *a, const kr_type *b);
bool kr_is_complete(const kr_type *type);
uint32_t kr_size_of(const kr_type *type);
uint32_t kr_alignment_of(const kr_type *type);

/* The same when each bool, char and short takes a word, as in GLSL's variables. */
uint32_t kr_widened_size_of(const kr_type *type);
uint32_t kr_widened_alignment_of(const kr_type *type);

uint32_t kr_bits_of(const kr_type *type); /* of one component */
bool kr_holds_union(const kr_type *type);
bool kr_holds_address(const kr_type *type);

/* These look at any depth. The second is a size_t that GLSL has shortened. */
bool kr_holds_pointer(const kr_type *type);
bool kr_holds_short_address(const kr_type *type);

/* What an array is made of, through all its dimensions. */
const kr_type *kr_innermost(const kr_type *type);

/* What is left when all its pointers and arrays are taken away. */
static inline const kr_type *kr_base_type(const kr_type *type)
{
    while (type->element) {
        type = type->element;
    }
    return type;
}

/* The integer type with the same width and size. */
const kr_type *kr_integer_like(const kr_type *type, bool is_signed);

/* The range of an integer type's components. */
int64_t kr_lowest(const kr_type *type);
uint64_t kr_highest(const kr_type *type);

/* As OpenCL C says it. */
const char *kr_type_name(kr_compiler *compiler, const kr_type *type);
const char *kr_kind_name(kr_type_kind kind);

/* These hold for vectors as for their components. */
static inline bool kr_is_number(const kr_type *type)
{
    return type->kind >= KR_BOOL && type->kind <= KR_DOUBLE;
}

static inline bool kr_is_integer(const kr_type *type)
{
    return type->kind >= KR_BOOL && type->kind <= KR_ULONG;
}

static inline bool kr_is_real(const kr_type *type)
{
    return type->kind == KR_FLOAT || type->kind == KR_DOUBLE;
}

static inline bool kr_is_signed(const kr_type *type)
{
    return kr_is_integer(type) && type->kind % 2 == KR_INT % 2;
}

static inline bool kr_is_narrow(const kr_type *type)
{
    return type->kind >= KR_CHAR && type->kind <= KR_USHORT;
}

static inline bool kr_is_long(const kr_type *type)
{
    return type->kind == KR_LONG || type->kind == KR_ULONG;
}

static inline bool kr_is_short_address(const kr_type *type)
{
    return type->is_address && !kr_is_long(type);
}

static inline bool kr_is_wide(const kr_type *type)
{
    return type->width > KR_MAX_WIDTH;
}

static inline bool kr_is_vector_width(size_t width)
{
    return width <= KR_MAX_WIDTH || width == 8 || width == KR_MAX_SOURCE_WIDTH;
}

static inline bool kr_is_vector(const kr_type *type)
{
    return type->width > 1;
}

#endif
