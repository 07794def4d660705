#include "random/host.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "support/testing.h"

typedef void host_kernel(const void *inputs, void *sums, void *cells, void *records, int scalar);

/* Of every magnitude and either sign, and often at the edge of a type. */
static int64_t draw_input(kr_random *random)
{
    uint64_t bits = kr_random_bits(random);
    if (kr_random_below(random, 4) == 0) {
        uint64_t edge = UINT64_C(1) << ((8 << kr_random_below(random, 4)) - 1);
        return (int64_t)((bits & 1 ? edge : -edge) - (bits >> 1 & 1));
    }
    return (int64_t)bits >> kr_random_below(random, 64);
}

void fill_memory(uint64_t seed, memory *filled)
{
    kr_random random = kr_random_start(seed, 2);
    *filled = (memory){.scalar = (int32_t)draw_input(&random)};
    for (size_t i = 0; i < KR_COUNT(filled->inputs); i++) {
        filled->inputs[i] = draw_input(&random);
        filled->cells[i] = kr_random_bits(&random);
    }
    for (size_t i = 0; i < sizeof filled->records; i++) {
        filled->records[i] = (unsigned char)kr_random_bits(&random);
    }
}

static kr_status compile(const program *code, const char *option, const char *library,
                         kr_error *error)
{
    kr_arena arena = {0};
    const char *source =
        kr_test_write(code->is_cpp ? "host.cpp" : "host.c", print_program(code, AS_CUDA, &arena));
    kr_arena_free(&arena);
    const char *log = kr_test_path("compiler.txt");
    const char *words[] = {code->is_cpp ? CXX_COMPILER : C_COMPILER,
                           "-shared",
                           "-fPIC",
                           "-w",
                           "-Wl,-z,defs",
                           "-include",
                           "tests/random/host_prelude.h",
                           source,
                           "-o",
                           library,
                           "-lm",
                           option,
                           NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    pid_t child;
    int status = 1;
    if (posix_spawn(&child, words[0], &actions, NULL, (char *const *)words, environ) == 0) {
        waitpid(child, &status, 0);
    }
    posix_spawn_file_actions_destroy(&actions);
    if (status == 0) {
        return KR_OK;
    }
    kr_file said;
    KR_TRY(kr_file_read(log, KR_GIB, &said, error));
    kr_error_set(error, "%s failed: %s", words[0], said.data);
    free(said.data);
    return KR_FAILED;
}

/* Items run one by one, with no barrier. So a group runs first on a copy of the buffers, which
 * leaves in its shared memory what the items exchange. */
static void run_items(void *library, memory *used)
{
    static memory rehearsal;
    host_kernel *kernel = (host_kernel *)dlsym(library, "compute");
    unsigned *slot = dlsym(library, "threadIdx");
    unsigned *group = dlsym(library, "blockIdx");
    *(unsigned *)dlsym(library, "blockDim") = GROUP_ITEMS;
    rehearsal = *used;
    for (*group = 0; *group < GROUP_COUNT; ++*group) {
        for (unsigned turn = 0; turn < 2 * GROUP_ITEMS; turn++) {
            memory *buffers = turn < GROUP_ITEMS ? &rehearsal : used;
            *slot = turn % GROUP_ITEMS;
            kernel(buffers->inputs, buffers->sums, buffers->cells, buffers->records,
                   buffers->scalar);
        }
    }
}

kr_status run_on_host(const program *code, const char *option, memory *used, kr_error *error)
{
    static unsigned library_count; /* the loader may remember a path */
    char name[32];
    kr_format(name, sizeof name, "host%u.so", library_count++);
    const char *path = kr_test_path(name);
    KR_TRY(compile(code, option, path, error));
    void *library = dlopen(path, RTLD_NOW);
    if (!library) {
        return KR_FAIL(error, KR_FAILED, "%s", dlerror());
    }
    run_items(library, used);
    dlclose(library);
    unlink(path);
    return KR_OK;
}
