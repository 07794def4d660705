/* What the fuzz targets share. While one runs, the product can reach no file outside a scratch
 * folder, whatever names the input holds, and believes that little memory is free. */
#ifndef KR_TESTS_FUZZ_HARNESS_H
#define KR_TESTS_FUZZ_HARNESS_H

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"

typedef struct {
    kr_file file;     /* a copy, which the target may change */
    kr_random random; /* for options. It follows from the size, so that seeds are ordinary files */
    kr_arena arena;
    kr_error error;
} kr_fuzz_input;

/* Each target defines these two. The list ends in NULL, and names those of the repository's files
 * that the scratch folder gets a copy of. */
void kr_fuzz(kr_fuzz_input *input);
extern const char *const kr_fuzz_neighbours[];

/* The path of `name` in the scratch folder. */
const char *kr_fuzz_path(kr_fuzz_input *input, const char *name);

/* Writes the input there, and gives that path. */
const char *kr_fuzz_write(kr_fuzz_input *input, const char *name);

static inline uint64_t kr_fuzz_choose(kr_fuzz_input *input, uint64_t count)
{
    return kr_random_below(&input->random, count);
}

/* Whether a reader took the file. A refusal must blame the input, and start with its path. */
bool kr_fuzz_is_read(const kr_fuzz_input *input, kr_status status, const char *path);

#define KR_REQUIRE(condition) ((condition) ? (void)0 : kr_fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void kr_fuzz_fail(const char *condition, const char *file, int line);

/* libFuzzer's way to change an input, and the one that a target may put in its place. */
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size_bytes, size_t most_bytes);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size_bytes, size_t most_bytes, unsigned seed);

#endif
