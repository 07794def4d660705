/* Seeded random kernels, whose results are the same on every correct compiler.
 *
 * A program has no undefined or unspecified behaviour, whatever its inputs, and each of its reals
 * is exact. The kernel is
 *
 *     compute(const long *inputs, ulong *sums, INTEGER *cells, RECORD *records, int scalar)
 *
 * where an item has a row of ROW_LENGTH inputs and cells, one sum and one record. Any bytes will do
 * as their contents. */
#ifndef KR_TESTS_RANDOM_PROGRAM_H
#define KR_TESTS_RANDOM_PROGRAM_H

#include "base/arena.h"

enum {
    GROUP_ITEMS = 8,
    GROUP_COUNT = 4,
    ITEM_COUNT = GROUP_ITEMS * GROUP_COUNT,
    ROW_LENGTH = 8,
    MOST_RECORD_BYTES = 512
};

typedef enum {
    AS_OPENCL,
    AS_CUDA /* with host_prelude.h before it, this is also the host's C or C++ */
} spelling;

typedef struct {
    const char *marked_text;
    bool is_cpp; /* then it has no spelling in OpenCL */

    /* Statements and functions. A program that still compiles without some is still well defined.
     */
    size_t part_count;
    bool *left_out;
} program;

program generate_program(uint64_t seed, bool is_cpp, kr_arena *arena);
const char *print_program(const program *code, spelling language, kr_arena *arena);

#endif
