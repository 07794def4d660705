/* A random program's buffers, and what the host's compiler makes of them. */
#ifndef KR_TESTS_RANDOM_HOST_H
#define KR_TESTS_RANDOM_HOST_H

#include "base/error.h"
#include "random/program.h"

typedef struct {
    _Alignas(16) unsigned char records[ITEM_COUNT * MOST_RECORD_BYTES];
    int64_t inputs[ITEM_COUNT * ROW_LENGTH];
    uint64_t sums[ITEM_COUNT];
    uint64_t cells[ITEM_COUNT * ROW_LENGTH]; /* room for the widest type */
    int32_t scalar;
} memory;

void fill_memory(uint64_t seed, memory *filled);

/* Compiles the program and runs it on `used`.
 * `option` is one more option for the compiler, or NULL. */
kr_status run_on_host(const program *code, const char *option, memory *used, kr_error *error);

#endif
