/* What the parts of the generator share. They write text at once, and keep beside it the facts
 * that make it well defined: each term's range, and what the full expression has read and written.
 */
#ifndef KR_TESTS_RANDOM_GENERATOR_H
#define KR_TESTS_RANDOM_GENERATOR_H

#include "base/random.h"
#include "base/text.h"
#include "random/program.h"

/* Marks in the text: two spellings of one thing, and a part that may be left out. */
#define EITHER(opencl, cuda) "\1" opencl "\2" cuda "\3"
#define PART_START "\4"
#define PART_END "\5"

typedef enum {
    BOOL,
    CHAR,
    UCHAR,
    SHORT,
    USHORT,
    INT,
    UINT,
    LONG,
    ULONG,
    FLOAT,
    DOUBLE,
    ENUM,
    GENERIC, /* a template's T: an integer of any size and sign */
    VOID
} scalar;

/* A value lies from -2^bits, or from 0, to below 2^bits. It is a multiple of 2^-fraction. */
typedef struct {
    int bits;
    bool negative;
    int fraction;
} range;

typedef struct {
    const char *name;
    const char *vector_name; /* without the width */
    range stored;            /* what a variable may hold */
} scalar_facts;

extern const scalar_facts scalars[];

/* C's levels of precedence. */
typedef enum {
    COMMA,
    ASSIGNMENT,
    CONDITIONAL,
    LOGICAL_OR,
    LOGICAL_AND,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    EQUALITY,
    RELATION,
    SHIFT,
    SUM,
    PRODUCT,
    PREFIX,
    POSTFIX
} level;

typedef struct {
    const char *text;
    level level;
    scalar type;
    range range;
} term;

typedef enum {
    PRIVATE,
    GROUP,
    GLOBAL,
    CONSTANT,
    ANY_SPACE
} space;

typedef enum {
    SCALAR,
    VECTOR,
    RECORD
} form;

typedef struct {
    form form;
    scalar scalar;
    int width; /* of a vector; or which record */
} type;

enum {
    POINTER_REACH = 4, /* every pointer reaches this many elements, and every row twice as many */
    MOST_OBJECTS = 512,
    MOST_MEMBERS = 4,
    MOST_PARAMETERS = 4,
    MOST_HELPERS = 8,
    BUFFER_RECORD = 0, /* made of integers, so that any bytes are a value of it */
    PRIVATE_RECORD = 1,
    RECORD_COUNT = 2,
    CALLERS_STORAGE =
        1 /* all that pointer and reference parameters reach, since they may overlap */
};

/* Something in scope. Its members and components are objects too. */
typedef struct object {
    const char *pattern; /* "cells[#2].mass[#8]", where #N stands for any index below N */
    type type;
    space space;
    uint64_t storage; /* a bit that it shares with all that it may overlap */
    bool read_only;
    int counter_bits;            /* of a small count, else 0 */
    const char *pointer;         /* the variable's name if it is a pointer */
    int bias;                    /* how far that points past the first element that it reaches */
    const struct object *origin; /* the row that it points into, unless it is a parameter */
} object;

typedef struct {
    const char *name;
    type type;
    int length; /* 0 if it is no array */
} member;

typedef struct {
    const char *name;
    member members[MOST_MEMBERS];
} record;

typedef enum {
    BY_VALUE,
    BY_POINTER,
    BY_REFERENCE
} passing;

typedef struct {
    passing passing;
    type type;
    space space;
} parameter;

typedef struct {
    const char *name;
    scalar result;
    parameter parameters[MOST_PARAMETERS];
    size_t parameter_count;
    bool is_template;
    bool is_overloaded; /* for every type of its one argument */
    int cost;           /* the statements that a call may run */
} helper;

/* The storage that unsequenced parts of the full expression use. */
typedef struct {
    uint64_t read;
    uint64_t written;
} accesses;

typedef struct {
    kr_random random;
    kr_arena *arena;
    bool is_cpp;
    kr_text text;
    int indent;

    scalar row_types[GLOBAL + 1]; /* of the kernel's array in each space */
    type vector_types[2];
    record records[RECORD_COUNT];
    helper helpers[MOST_HELPERS];
    size_t helper_count;
    size_t name_count;
    size_t keyword_offset;

    /* The function being written. */
    const helper *function; /* NULL in the kernel */
    object objects[MOST_OBJECTS];
    size_t object_count;
    accesses accesses;
    int repeats; /* how often the present statement may run */
    int cost;
    bool in_loop;
    bool in_switch;
} generator;

/* program.c */
int draw(generator *g, int limit); /* from 0 to below the limit */
bool one_in(generator *g, int count);
const char *draw_word(generator *g, const char *words); /* one of those between blanks */
const char *new_name(generator *g);
void line(generator *g, const char *format, ...) KR_PRINTF(2, 3);
#define TEXT(...) kr_arena_format(g->arena, __VA_ARGS__)

/* terms.c: each operation narrows its operands as far as it must to be defined and exact. */
bool is_real(scalar type);
scalar draw_integer_type(generator *g);
scalar draw_scalar_type(generator *g);
term whole(const char *text, level level,
           scalar type); /* with any value that a variable may have */
term small(generator *g, int value);
term literal(generator *g, scalar type);
const char *at_level(generator *g, term operand, level least);
term narrowed(generator *g, term operand, int bits, int fraction);
term as_integer(generator *g, term operand);
term storable(generator *g, term operand, scalar type); /* by an implicit conversion */
term cast(generator *g, term operand, scalar type);
term unary(generator *g, const char *sign, term operand);
void make_safe(generator *g, term *left, const char *sign, term *right);
term binary(generator *g, term left, const char *sign, term right);
term conditional(generator *g, term condition, term first, term second);
term library_call(generator *g, term first, term second);

/* objects.c */
typedef struct {
    const type *type; /* NULL for any scalar */
    bool to_write;
    bool as_row; /* an array or pointer */
    space space;
    uint64_t storage; /* 0 for any */
} wish;

const char *type_name(generator *g, type of);
const char *pointer_type_name(generator *g, type of, space in);
uint64_t new_storage(generator *g);
void add_object(generator *g, object added);
const object *find_object(generator *g, wish wanted); /* counts as a read; NULL if there is none */
const char *place(generator *g, const object *of, int depth); /* depth 0 has constant subscripts */
term load(generator *g, const object *of, const char *text);
const char *pointer_into(generator *g, const object *row, int depth);
const char *initialiser(generator *g, type of, const char *lengths);
void visit_elements(generator *g, const object *of, const char *before, const char *after);

/* expressions.c */
term expression(generator *g, int depth);
term pure_expression(generator *g, int depth);
term condition(generator *g, int depth);
term update(generator *g, int depth);

/* vectors.c */
const char *vector_expression(generator *g, type of);
void vector_statement(generator *g);
void define_vector_operators(generator *g);

/* statements.c */
void declare_variable(generator *g, type of, const char *lengths);
void statements(generator *g, int count, int depth);
void observe_objects(generator *g, size_t first);
void return_statement(generator *g);

/* functions.c */
void define_helpers(generator *g);
void define_kernel(generator *g);
bool call(generator *g, int depth, bool needs_result, term *result);

#endif
