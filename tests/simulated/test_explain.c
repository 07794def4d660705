/* `explain` finds the causes that are planted in a simulated NVIDIA machine. */
#include <math.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "simulated/simulation.h"

#define UNPORTED "tests/simulated/unported.cu 'in=rand[1024]' 'out=zero[1024]' --global 1024"
#define SLOW_COMPILER "compiler=opencl: time 1.3;"
#define ON_OPENCL_FROM_CUDA "runtime=opencl compiler=nvrtc:"
#define ON_CUDA_FROM_OPENCL "runtime=cuda compiler=opencl:"

enum {
    CUDA,
    OPENCL
};

typedef struct {
    double math, shape, launch, compiler, memory, runtime, unexplained;
} shares;

static json_t *cause(kr_simulated run, const char *name)
{
    json_t *causes = kr_json_at(run.race, "explanations/0/causes");
    for (size_t i = 0; i < json_array_size(causes); i++) {
        if (strcmp(kr_json_text(json_array_get(causes, i), "cause"), name) == 0) {
            return json_array_get(causes, i);
        }
    }
    fail_msg("there is no cause %s", name);
    return NULL;
}

static void assert_not_run(kr_simulated run, const char *name, const char *reason)
{
    assert_true(json_is_false(kr_json_at(cause(run, name), "run")));
    assert_true(json_is_null(kr_json_at(cause(run, name), "share")));
    assert_contains(kr_json_text(cause(run, name), "detail"), reason);
}

/* A cause that was not run has none. */
static double share_of(kr_simulated run, const char *name)
{
    return json_number_value(kr_json_at(cause(run, name), "share"));
}

static void assert_gap(kr_simulated run, int slower, double ratio, shares planted)
{
    const double reach = 0.01;
    assert_int_equal(kr_json_number(run.race, "explanations/0/a"), slower);
    assert_near(kr_json_number(run.race, "explanations/0/ratio"), ratio, 0.003 * ratio);
    assert_near(share_of(run, "math"), planted.math, reach);
    assert_near(share_of(run, "shape"), planted.shape, reach);
    assert_near(share_of(run, "launch"), planted.launch, reach);
    assert_near(share_of(run, "compiler"), planted.compiler, reach);
    assert_near(share_of(run, "memory"), planted.memory, reach);
    assert_near(share_of(run, "runtime"), planted.runtime, reach);
    assert_near(kr_json_number(run.race, "explanations/0/unexplained/share"), planted.unexplained,
                reach);
}

static void assert_advice(kr_simulated run, const char *main_cause, const char *advice)
{
    assert_string_equal(kr_json_text(run.race, "explanations/0/main_cause"), main_cause);
    assert_string_equal(kr_json_text(run.race, "explanations/0/advice"), advice);
    assert_contains(run.words, advice);
}

static void a_gap_out_of_the_box_goes_to_math(void **state)
{
    (void)state;
    kr_simulated run =
        kr_simulate("div.rn.f32: time 1.4", "explain examples/nbody.cu --mode stock" BOTH);
    assert_gap(run, CUDA, 1.4, (shares){.math = 1});
    assert_true(kr_json_number(cause(run, "math"), "low") >= 0.9);
    assert_contains(run.words, "with --math precise on both, they tie");
    assert_advice(run, "math",
                  "The lanes follow different rules of arithmetic, so compare them with --mode "
                  "matched --math precise (in your own build, give OpenCL "
                  "-cl-fp32-correctly-rounded-divide-sqrt). If approximations will do, --math fast "
                  "makes CUDA 1.40 times as fast (-prec-div=false -prec-sqrt=false -ftz=true).");

    assert_contains(run.words, "What the drivers tell of accelerate CUDA OpenCL registers 32 40");
    assert_contains(run.words, "occupancy 100% - PTX div.full.f32 0 1 PTX div.rn.f32 1 0");
    assert_int_equal(kr_json_number(run.race, "lanes/0/kernels/0/instructions/div.rn.f32"), 1);
    assert_int_equal(kr_json_number(run.race, "lanes/1/kernels/0/instructions/div.full.f32"), 1);
    assert_int_equal(kr_json_number(run.race, "lanes/1/kernels/0/registers"), 40);
}

static void a_gap_that_follows_the_ptx_goes_to_the_compiler(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate(SLOW_COMPILER, "explain " KERNEL_JOB BOTH);
    assert_gap(run, OPENCL, 1.3, (shares){.compiler = 1});
    assert_not_run(run, "math", "the lanes follow the same rules already");
    assert_contains(run.words, "with CUDA's PTX, OpenCL takes 0.77 ");
    assert_contains(run.words, "with OpenCL's PTX, CUDA takes 1.30 ");
    assert_contains(run.words, "both on CUDA's PTX, they tie; both on OpenCL's PTX, they tie");
    assert_advice(run, "compiler",
                  "The speed follows the compiled code and not the API, so compare the two PTX "
                  "files that --keep DIR saves, and rewrite the kernel where OpenCL's is worse. "
                  "Loading CUDA's PTX makes OpenCL 1.30 times as fast.");
}

static void a_gap_that_stays_with_the_api_goes_to_the_runtime(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate("runtime=cuda: time 1.3", "explain " KERNEL_JOB BOTH);
    assert_gap(run, CUDA, 1.3, (shares){.runtime = 1});
    assert_contains(run.words, "both on OpenCL's PTX, CUDA takes 1.30 ");
    assert_advice(run, "runtime",
                  "The same PTX runs slower under CUDA, so use OpenCL for this kernel.");
}

static void several_causes_get_their_shares(void **state)
{
    (void)state;
    kr_simulated run =
        kr_simulate("div.rn.f32: time 1.5; compiler=nvrtc: time 1.3; runtime=opencl: time 1.1",
                    "explain " KERNEL_JOB " --mode stock" BOTH);
    const double ratio = 1.5 * 1.3 / 1.1;
    assert_gap(run, CUDA, ratio,
               (shares){.math = log(1.5) / log(ratio),
                        .compiler = log(1.3) / log(ratio),
                        .runtime = -log(1.1) / log(ratio)});
    assert_string_equal(kr_json_text(run.race, "explanations/0/main_cause"), "math");
    assert_contains(run.words, "--math fast makes CUDA 1.50 times as fast");
    assert_contains(run.words, "Loading OpenCL's PTX makes CUDA 1.30 times as fast.");
    assert_lacks(run.words, "The same PTX runs slower");
}

static void a_tiny_kernels_gap_goes_to_launches(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate("kernel=work: time 0.001; runtime=opencl: launch 2",
                                   "explain " KERNEL_JOB BOTH);
    assert_gap(run, OPENCL, 2, (shares){.launch = 1});
    assert_not_run(run, "shape", "launches take most of the time");
    assert_advice(run, "launch",
                  "OpenCL pays more for its launches and waits, so give each launch more work: use "
                  "a larger problem, or join several kernels into one.");
}

static void cuda_alone_can_replay_and_is_told_to(void **state)
{
    (void)state;
    kr_simulated run =
        kr_simulate("kernel=work: time 0.001; runtime=cuda: launch 2", "explain " CHAIN_JOB BOTH);
    assert_gap(run, CUDA, 2, (shares){.launch = 1});
    assert_contains(run.words, "replayed, CUDA takes 10.0 us; replay was not compared (OpenCL");
    assert_contains(run.words, "or record the launches once and replay them, as --mode tuned does");
}

static void a_long_kernel_hides_the_cost_of_its_launch(void **state)
{
    (void)state;
    kr_simulated run =
        kr_simulate(SLOW_COMPILER "runtime=opencl: launch 10", "explain " CHAIN_JOB BOTH);
    assert_gap(run, OPENCL, 1.3, (shares){.compiler = 1});
}

static void a_lower_roof_goes_to_memory(void **state)
{
    (void)state;
    /* The card streams 10 MB in the millisecond that the kernel takes. */
    kr_simulated run = kr_simulate("card: MiB 8; runtime=opencl: time 1.25",
                                   "explain " KERNEL_JOB " --bytes 8e6" BOTH);
    assert_gap(run, OPENCL, 1.25, (shares){.memory = 0.8, .runtime = 0.2});
    assert_contains(run.words, "OpenCL is at 80% of its own stream roof");
    assert_advice(run, "memory",
                  "OpenCL gets less from the memory than CUDA does, even on a plain stream, so use "
                  "CUDA, or move fewer bytes.");
}

/* Only OpenCL cares about the group, and CUDA's PTX comes to it with CUDA's. */
static void follow_the_advice_on_shape(const char *work, const char *words)
{
    static const char plants[] = "runtime=opencl: best items 32";
    char advice[128];
    kr_format(advice, sizeof advice, "Run OpenCL with %s, which makes it 1.30 times as fast.",
              words);
    kr_simulated run = kr_simulate(plants, "explain %s" BOTH, work);
    assert_gap(run, OPENCL, 1.3, (shares){.shape = 1});
    assert_advice(run, "shape", advice);

    run = kr_simulate(plants, "run %s %s --api opencl", work, words);
    assert_near(kr_json_number(run.race, "lanes/0/seconds"), 1e-3, 3e-6);
}

static void the_advised_shape_can_be_typed_back(void **state)
{
    (void)state;
    follow_the_advice_on_shape(KERNEL_JOB, "--local 32");
    follow_the_advice_on_shape("examples/nbody.cu", "-DTILE=32");
}

static void the_searches_for_a_shape_can_be_exported(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate("runtime=opencl: best unroll 2",
                                   "explain " KERNEL_JOB BOTH " --tune UNROLL=1,2,4 --t4 %s",
                                   kr_test_path("shapes.json"));
    assert_string_equal(kr_json_text(run.race, "mode"), "matched");
    json_t *search = kr_json_load(kr_test_path("shapes.opencl.json"));
    assert_int_equal(json_array_size(kr_json_at(search, "results")), 3);
    assert_int_equal(kr_json_number(search, "results/0/configuration/UNROLL"), 1);
    assert_near(kr_json_number(search, "results/0/measurements/0/value"), 1.1, 0.01);
    search = kr_json_load(kr_test_path("shapes.cuda.json"));
    assert_string_equal(kr_json_text(search, "metadata/compute_api"), "CUDA");

    run = kr_simulate("", "explain " KERNEL_JOB BOTH " --t4 %s", kr_test_path("none.json"));
    assert_contains(run.words, "no lane was searched, so --t4 has nothing to write");
}

static void reading_a_timer_at_each_turn_is_no_cause(void **state)
{
    (void)state;
    const char *const short_and_long[] = {
        SLOW_COMPILER "kernel=work: time 4; card: timer 0.0004",
        SLOW_COMPILER "kernel=work: time 14; card: timer 0.0014",
    };
    for (size_t i = 0; i < KR_COUNT(short_and_long); i++) {
        kr_simulated run = kr_simulate(short_and_long[i], "explain tests/simulated/loop.job" BOTH);
        assert_gap(run, OPENCL, 1.3, (shares){.compiler = 1});
    }
}

/* Were the wrong way counted, its speed would make the compiler's share far more than the gap. */
static void a_swap_that_is_wrong_one_way_counts_only_the_other(void **state)
{
    (void)state;
    kr_simulated run =
        kr_simulate(SLOW_COMPILER ON_OPENCL_FROM_CUDA "wrong;" ON_OPENCL_FROM_CUDA "time 0.1",
                    "explain " KERNEL_JOB BOTH);
    assert_gap(run, OPENCL, 1.3, (shares){.compiler = 1});
    const char *detail = kr_json_text(cause(run, "compiler"), "detail");
    assert_contains(detail, "with OpenCL's PTX, CUDA takes 1.30 ");
    assert_contains(detail, "the other way was not run");
    assert_contains(detail, "16 of 1024 values differ");
    assert_lacks(run.words, "Loading CUDA's PTX");
}

static void assert_no_swap(const char *plants, const char *reason)
{
    kr_simulated run = kr_simulate(plants, "explain " KERNEL_JOB BOTH);
    assert_gap(run, OPENCL, 1.3, (shares){.unexplained = 1});
    assert_not_run(run, "compiler", reason);
    assert_not_run(run, "runtime", reason);
    assert_true(json_is_null(kr_json_at(run.race, "explanations/0/main_cause")));
    assert_contains(run.words, "compiler not run on the other's PTX, OpenCL: ");
    assert_int_equal(json_array_size(kr_json_at(run.race, "warnings")), 0);
    assert_contains(run.words, "What to do: No experiment accounts for this gap.");
}

static void a_swap_that_fails_both_ways_takes_no_share(void **state)
{
    (void)state;
    assert_no_swap(SLOW_COMPILER ON_OPENCL_FROM_CUDA "wrong;" ON_CUDA_FROM_OPENCL "wrong",
                   "16 of 1024 values differ");
    assert_no_swap(SLOW_COMPILER ON_OPENCL_FROM_CUDA "crash;" ON_CUDA_FROM_OPENCL "reject",
                   "the driver refused the borrowed PTX");
}

static void one_api_twice_has_no_gap(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate("", "explain " KERNEL_JOB " --api cuda,cuda");
    assert_true(json_is_false(kr_json_at(run.race, "explanations/0/gap")));
    assert_int_equal(json_array_size(kr_json_at(run.race, "explanations/0/causes")), 0);
    assert_contains(run.words, "CUDA #1 and CUDA #2: no gap to explain; they are one API");
}

static void a_kernel_with_no_port_gets_a_borrowed_figure(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate("runtime=opencl: time 1.25; compiler=opencl: time 3",
                                   "explain " UNPORTED " --repetition repeatable");
    assert_string_equal(kr_json_text(run.race, "lanes/1/status"), "unsupported");
    assert_true(json_is_null(kr_json_at(run.race, "lanes/1/seconds")));
    assert_int_equal(kr_json_number(run.race, "borrowed/0/lane"), OPENCL);
    assert_int_equal(kr_json_number(run.race, "borrowed/0/ptx_of"), CUDA);
    assert_near(kr_json_number(run.race, "borrowed/0/ratio"), 1.25, 0.004);
    assert_contains(run.words, "OpenCL has no port of the kernel. On CUDA's PTX, which leaves its "
                               "own compiler out, it takes 1.25 ms: 1.25 ");

    run = kr_simulate("runtime=opencl: wrong", "explain " UNPORTED);
    assert_true(json_is_null(kr_json_at(run.race, "borrowed/0/seconds")));
    assert_contains(kr_json_text(run.race, "borrowed/0/reason"), "16 of 1024 values differ");
    assert_contains(run.words, "no figure on CUDA's PTX either");
}

static void assert_kept(const char *name, const char *part)
{
    kr_file file;
    kr_error error;
    assert_ok(kr_file_read(kr_test_path(name), KR_MIB, &file, &error), &error);
    assert_contains(file.data, part);
    assert_int_equal(strlen(file.data), file.size_bytes);
    free(file.data);
}

static void each_lanes_source_and_ptx_are_kept(void **state)
{
    (void)state;
    kr_simulate("", "explain " KERNEL_JOB " --mode stock --keep '%s'" BOTH, kr_test_path("kept"));
    assert_kept("kept/work.cuda.cu", "__global__ void work(");
    assert_kept("kept/work.opencl.cl", "__kernel void work(");
    assert_kept("kept/work.cuda.ptx", "div.rn.f32");
    assert_kept("kept/work.opencl.ptx", "div.full.f32");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gap_out_of_the_box_goes_to_math),
        cmocka_unit_test(a_gap_that_follows_the_ptx_goes_to_the_compiler),
        cmocka_unit_test(a_gap_that_stays_with_the_api_goes_to_the_runtime),
        cmocka_unit_test(several_causes_get_their_shares),
        cmocka_unit_test(a_tiny_kernels_gap_goes_to_launches),
        cmocka_unit_test(cuda_alone_can_replay_and_is_told_to),
        cmocka_unit_test(a_long_kernel_hides_the_cost_of_its_launch),
        cmocka_unit_test(a_lower_roof_goes_to_memory),
        cmocka_unit_test(the_advised_shape_can_be_typed_back),
        cmocka_unit_test(reading_a_timer_at_each_turn_is_no_cause),
        cmocka_unit_test(the_searches_for_a_shape_can_be_exported),
        cmocka_unit_test(a_swap_that_is_wrong_one_way_counts_only_the_other),
        cmocka_unit_test(a_swap_that_fails_both_ways_takes_no_share),
        cmocka_unit_test(one_api_twice_has_no_gap),
        cmocka_unit_test(a_kernel_with_no_port_gets_a_borrowed_figure),
        cmocka_unit_test(each_lanes_source_and_ptx_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
