/* The workloads and examples under Oclgrind, which looks for misused calls, stray reads and writes,
 * races, divergent barriers and uninitialised values. It passes as a GPU, so that the kernels have
 * a GPU's shapes. docs/drivers.md tells why some checks are left out for some kernels. */
#include <string.h>

#include "base/text.h"
#include "faults/driving.h"

typedef struct {
    const char *words;
    bool is_quick; /* enough for CI */
    bool skips_uninitialised;
    bool skips_races;
} check;

#define REDUCE                                                                                     \
    "examples/reduce.cl -DSINGLE n=2048 'in=rand[n]' 'out=zero[2]' 'scratch=local[256]' --groups " \
    "2 --local 256"
#define FILTER                                                                                     \
    "examples/filter.cu n=512 'taps=rand[32]' 'in=rand[n+31]' 'out=zero[n]' -DBLOCK=64 "           \
    "-DUNROLL=2 --local 64 --groups 4"
#define MATMUL                                                                                     \
    "'examples/matmul.cu:matmul<float,16>' n=32 'a,b=rand(-1,1)[n][n]' 'c=zero[n][n]' --global "   \
    "n,n --local 16,16"

static const check checks[] = {
    {"launch pattern=chain launches=5", .is_quick = true},
    {"transfer direction=upload,download size=4097", .is_quick = true},
    {"reduce n=251", .is_quick = true},
    {"tests/faults/jobs/constant.job", .is_quick = true},
    {"tests/faults/jobs/image.job", .is_quick = true, .skips_uninitialised = true},
    {.words = "peak precision=float,double n=65 turns=67"},
    {.words = "stream kernel=copy,scale,add,triad,dot n=251,8193"},
    {.words = "build cache=warm"},
    {.words = "gemm n=33"},
    {.words = "gemm precision=double m=17 n=9 k=97 slices=3"},
    {.words = "conv2d batch=2 channels=3 filters=5 height=7 width=11"},
    {.words = "spmv grid=3,7"},
    {.words = "cg grid=3 precondition=none,jacobi"},
    {.words = "bicgstab2 grid=3 precondition=none,jacobi"},
    {.words = "floyd-warshall n=70"},
    {"dwt2d direction=both levels=3 n=44,53", .skips_uninitialised = true},
    {"sobel n=31,36", .skips_uninitialised = true},
    {.words = "mandelbrot n=9 max_iterations=20"},
    {.words = "nbody n=37,257"},
    {"stencil nx=13,16 ny=5 nz=6", .skips_uninitialised = true},
    {.words = "ising n=33,70 sweeps=2"},
    {.words = "evolution population=9 dimensions=5 generations=2"},
    {.words = "reduce n=16385"},
    {.words = "scan n=251,8193"},
    {.words = "transpose rows=65 columns=33,64"},
    {.words = "examples/heat.job n=32 steps=3"},
    {.words = "examples/nbody.job n=256"},
    {"examples/search.job n=512", .skips_races = true},
    {.words = REDUCE},
    {.words = FILTER},
    {.words = MATMUL},
};

/* Unoptimised, since Oclgrind cannot run all that LLVM's optimiser writes. */
static kr_outcome grind(const check *chosen)
{
    char variables[1024];
    char arguments[1024];
    kr_format(variables, sizeof variables,
              "OCL_ICD_VENDORS='" OCLGRIND "' KR_DISGUISE=amd KERNELRACE_DEBUG=1 "
              "OCLGRIND_CHECK_API=1 OCLGRIND_MAX_ERRORS=5 "
              "OCLGRIND_BUILD_OPTIONS='-w -cl-opt-disable' %s %s",
              chosen->skips_races ? "" : "OCLGRIND_DATA_RACES=1",
              chosen->skips_uninitialised ? "" : "OCLGRIND_UNINITIALIZED=1");
    kr_format(arguments, sizeof arguments, "verify %s --timeout 500", chosen->words);
    return kr_drive_opencl(variables, arguments).outcome;
}

/* Each finding has lines that start with a tab. */
static void nothing_is_found(void **state)
{
    kr_outcome outcome = grind(*state);
    assert_lacks(outcome.err, "\n\t");
    assert_contains(outcome.out, " ok ");
    assert_int_equal(outcome.code, 0);
}

static void planted_faults_are_found(void **state)
{
    (void)state;
    const char *source = kr_test_write(
        "faults.cl",
        "__kernel void faults(__global int *out)\n{\n    __local int shared[2];\n"
        "    shared[0] = get_local_id(0);\n    out[get_local_id(0)] = shared[1];\n}\n");
    char words[512];
    kr_format(words, sizeof words, "'%s' 'out=zero[2]' --global 2 --local 2", source);
    const char *findings = grind(&(check){.words = words}).err;
    assert_contains(findings, "data race");
    assert_contains(findings, "Uninitialized value");
    assert_contains(findings, "\n\t");
}

int main(void)
{
    struct CMUnitTest tests[KR_COUNT(checks) + 1] = {cmocka_unit_test(planted_faults_are_found)};
    size_t count = 1;
    for (size_t i = 0; i < KR_COUNT(checks); i++) {
        if (checks[i].is_quick || kr_test_is_whole()) {
            tests[count++] = (struct CMUnitTest){checks[i].words, nothing_is_found,
                                                 .initial_state = (void *)&checks[i]};
        }
    }
    return _cmocka_run_group_tests("oclgrind", tests, count, NULL, NULL);
}
