/* PTX, and the assembler's log, as NVIDIA's compilers might give them. */
#include "backend/ptx/assembler_log.h"
#include "backend/ptx/census.h"
#include "backend/ptx/math.h"
#include "backend/ptx/portable.h"
#include "fuzz/harness.h"

const char *const kr_fuzz_neighbours[] = {NULL};

enum {
    MOST_PARAMETERS = 6
};

void kr_fuzz(kr_fuzz_input *input)
{
    const char *ptx = input->file.data;
    const char *heading = strstr(ptx, ".entry ");
    const char *name = heading ? heading + strlen(".entry ") : "k";
    const char *entry = kr_arena_copy(&input->arena, name, strcspn(name, "( \n"));

    kr_kernel_facts facts = {0};
    kr_ptx_read_log(ptx, entry, &facts);
    kr_ptx_take_census(ptx, entry, &facts);
    kr_math_instructions math = {0};
    kr_ptx_collect(ptx, entry, &math);
    for (size_t i = 1; i < math.count; i++) {
        KR_REQUIRE(strcmp(math.names[i - 1], math.names[i]) < 0);
    }

    kr_ptx_parameter parameters[MOST_PARAMETERS];
    for (size_t i = 0; i < MOST_PARAMETERS; i++) {
        parameters[i].kind = (kr_parameter_kind)kr_fuzz_choose(input, KR_TAKES_LOCAL + 1);
        parameters[i].local_bytes = 64;
    }
    kr_ptx_launch launch = {entry, kr_fuzz_choose(input, 2), parameters, .shared_bytes = 64};
    for (; launch.parameter_count <= MOST_PARAMETERS; launch.parameter_count++) {
        const char *portable = NULL;
        kr_status status =
            kr_ptx_make_portable(ptx, &launch, &input->arena, &portable, &input->error);
        KR_REQUIRE(status == KR_OK ? portable != NULL : status == KR_UNSUPPORTED);
    }
}
