/* Which API is advised, from planted results. The times are CUDA's, OpenCL's, OpenGL's, Vulkan's.
 */
#include <math.h>

#include "advise/planting.h"

#define assert_says(advice, part) assert_contains(kr_plant_words(advice, false), part)

static const double exactly = 1e-9;

static size_t choice(const char *options)
{
    return kr_choice_of(&kr_plant_advise(options)->decision);
}

static double opencl_over_cuda(const char *options)
{
    return kr_plant_advise(options)->decision.pairs[OPENCL][CUDA].ratio;
}

static void the_fastest_is_chosen_and_portability_has_its_price(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("gemm", {1, 1.0404, 3, 1.2});
    RACE("spmv", {2, 2.0808, 6, 2.4});
    const kr_advice *advice = kr_plant_advise("");
    assert_int_equal(advice->decision.runner_up, OPENCL);
    assert_says(advice, "Choose CUDA: it is the fastest here. The runner-up is OpenCL");
    assert_says(advice, "OpenCL also runs on AMD and Intel, and takes 4.0% longer than CUDA "
                        "(95% interval 4.0 to 4.1%).");
    assert_says(advice, "If the code must run on every vendor's GPUs: choose OpenCL");
    assert_lacks(kr_plant_words(advice, true), "PyTorch");

    advice = kr_plant_advise("--vendors|nvidia,amd");
    assert_int_equal(kr_choice_of(&advice->decision), OPENCL);
    assert_int_equal(advice->decision.runner_up, VULKAN);
    assert_says(advice, "CUDA is out: it does not meet the need for AMD.");
    assert_says(advice, "never measured on a GPU from AMD,");
    assert_says(advice, "Without --vendors and --need: choose CUDA");
}

static void a_tie_is_a_tie_and_unclear_is_unclear(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("gemm", {1.005, 1, 2, 2});
    RACE("spmv", {1, 1.02}, .noise = 0.2);
    assert_int_equal(choice("--for|gemm"), KR_NO_API);
    const kr_advice *advice = kr_plant_advise("--for|gemm");
    assert_says(advice, "CUDA and OpenCL tie, so speed does not decide.");
    assert_says(advice, "TensorFlow; OpenCL for AMD, Intel and macOS.");
    assert_int_equal(choice("--for|spmv"), KR_NO_API);
    assert_says(kr_plant_advise("--for|spmv"), "CUDA and OpenCL cannot be told apart here");
}

static void a_workload_counts_once_and_weights_are_the_users(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    for (uint64_t n = 1; n <= 20; n++) {
        RACE("spmv", {1, 2}, .n = n);
    }
    RACE("cg", {1, 8});
    RACE("sobel", {16, 1});
    RACE("launch", {1000, 1});
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("spmv", {1, 2}, .n = 1);
    assert_near(opencl_over_cuda(""), 1, exactly);
    assert_near(opencl_over_cuda("--for|sparse,imaging"), 0.5, exactly);
    assert_near(opencl_over_cuda("--for|sparse-solvers=3, imaging"), sqrt(2), exactly);
    assert_near(opencl_over_cuda("--for|sparse|--for|cg"), sqrt(4 * 8), exactly);
    assert_near(opencl_over_cuda("--for|overhead"), 0.001, exactly);
    const kr_advice *advice = kr_plant_advise("");
    assert_says(advice, "For imaging alone: choose OpenCL, which is 16.0 times as fast as CUDA");
    assert_says(advice, "Overheads (launch) would drown the rest");
}

static void a_solver_counts_by_its_iterations_and_a_library_for_no_api(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("cg", {1, 1.5}, .iterations = {100, 200});
    RACE("gemm", {4, 3}, .cublas_seconds = 1);
    assert_near(opencl_over_cuda(""), 0.75, exactly);
    assert_says(kr_plant_advise(""), "for gemm: cuBLAS, on CUDA, is 3.0 times as fast as our "
                                     "kernel on OpenCL");
}

static void an_api_that_fails_needed_work_is_not_chosen(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("gemm", {3, 4, 1, 2});
    RACE("spmv", {3, 4, WRONG, UNSUPPORTED});
    RACE("cg", {UNSUPPORTED, UNSUPPORTED, UNSUPPORTED, UNSUPPORTED});
    assert_int_equal(choice(""), CUDA);
    const kr_advice *advice = kr_plant_advise("");
    assert_says(advice, "OpenGL did not pass cg and spmv");
    assert_says(advice, "If the work that an API failed does not matter: choose OpenGL");
    assert_int_equal(advice->portability.portable, OPENCL);
    assert_int_equal(choice("--for|dense"), OPENGL);
    RACE("sobel", {UNSUPPORTED, UNSUPPORTED, 1, 1});
    assert_int_equal(kr_plant_advise("")->decision.outcome, KR_OUTCOME_NO_API);
}

static void overheads_are_judged_one_by_one_and_lacking_one_bars_nothing(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("gemm", {1, 2, 3, 4});
    RACE("launch", {3, 4, 1, 2}, .n = 1);
    RACE("launch", {3, UNSUPPORTED, UNSUPPORTED, 2}, .n = 2);
    RACE("build", {4, 1, 3, 2});
    const kr_advice *advice = kr_plant_advise("");
    assert_says(advice, "For launch alone: choose OpenGL");
    assert_says(advice, "For build alone: choose OpenCL");
    assert_says(kr_plant_advise("--for|launch"), "OpenGL did not pass launch");
    RACE("launch", {3, 4, WRONG, 2}, .n = 3);
    assert_int_equal(choice("--for|launch"), VULKAN);
}

static void a_failure_where_cuda_cannot_run_counts_only_if_that_card_is_needed(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("gemm", {2, 1, ABSENT, 3});
    kr_plant_run("Iris", INTEL);
    RACE("gemm", {ABSENT, WRONG, ABSENT, 30});
    assert_int_equal(choice(""), OPENCL);
    const kr_advice *advice = kr_plant_advise("");
    assert_contains(kr_plant_words(advice, true), "OpenCL did not always pass gemm");
    assert_int_equal(advice->portability.portable, VULKAN);
    assert_int_equal(choice("--vendors|nvidia,intel"), VULKAN);
}

static void a_lead_on_little_or_unmatched_work_decides_nothing(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("gemm", {2, 3, 1, 1}, .breaks_contract = 1 << VULKAN);
    RACE("spmv", {2, 3, ABSENT, 1}, .breaks_contract = 1 << VULKAN);
    RACE("sobel", {2, 3, ABSENT, 1}, .breaks_contract = 1 << VULKAN);
    RACE("nbody", {2, ABSENT, ABSENT, 1}, .breaks_contract = 1 << VULKAN);
    const kr_advice *advice = kr_plant_advise("");
    assert_says(advice, "Choose CUDA: it is the fastest of those that were compared.");
    assert_int_equal(advice->decision.standings[OPENGL].state, KR_API_UNCOMPARED);
    assert_int_equal(advice->decision.pairs[VULKAN][CUDA].workload_count, 0);
    assert_says(advice, "Vulkan cannot keep the math contract");
    assert_says(advice, "OpenGL was not raced on spmv, sobel and nbody.");
    assert_int_equal(choice("--for|nbody"), KR_NO_API);
}

static void rivals_that_beat_each_other_in_a_ring_give_no_choice(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("gemm", {1, 2}, .n = 1);
    RACE("gemm", {ABSENT, 1, 2}, .n = 2);
    RACE("gemm", {2, ABSENT, 1}, .n = 3);
    assert_int_equal(kr_plant_advise("")->decision.outcome, KR_OUTCOME_UNCLEAR);
}

static void modes_are_never_mixed(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("gemm", {1, 2});
    RACE("gemm", {3, 1}, .mode = KR_MODE_TUNED);
    RACE("gemm", {1, 5}, .mode = KR_MODE_STOCK);
    assert_near(opencl_over_cuda(""), 2, exactly);
    assert_says(kr_plant_advise(""), "In tuned mode, over 1 workload: choose OpenCL");
    RACE("spmv", {3, 1}, .mode = KR_MODE_TUNED);
    assert_near(opencl_over_cuda(""), 1.0 / 3, exactly);
    assert_says(kr_plant_advise(""), "fastest here, with each API tuned by itself.");
    RACE("sobel", {1, 2});
    assert_says(kr_plant_advise("--for|gemm,sobel,spmv"), "kernelrace run spmv --json more.json");
}

static void apis_meet_only_on_one_card_and_each_card_counts_once(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("gemm", {100, 200, ABSENT, 400}, .n = 1);
    RACE("gemm", {100, 200, ABSENT, 400}, .n = 2);
    kr_plant_run("Radeon", AMD);
    RACE("gemm", {ABSENT, 8, ABSENT, 1});
    assert_near(opencl_over_cuda(""), 2, exactly);
    const kr_advice *advice = kr_plant_advise("--vendors|nvidia,amd");
    assert_near(advice->decision.pairs[VULKAN][OPENCL].ratio, 0.5, exactly);
    assert_lacks(kr_plant_words(advice, false), "never measured");
    assert_near(kr_plant_advise("--vendors|amd")->decision.pairs[VULKAN][OPENCL].ratio, 0.125,
                exactly);
    assert_says(kr_plant_advise(""), "On Radeon alone: choose Vulkan");
}

static void a_disturbed_race_is_stated_or_gives_way(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("gemm", {9, 1}, .disturbance = "another process ran");
    RACE("spmv", {1, 2});
    const kr_advice *advice = kr_plant_advise("");
    assert_contains(kr_plant_words(advice, true), "gemm are in doubt (another process ran)");
    assert_says(advice, "Without the races that are in doubt: choose CUDA");
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("gemm", {1, 2});
    assert_near(opencl_over_cuda(""), 2, exactly);
    assert_says(kr_plant_advise(""), "Doubtful runs of gemm (another process ran) gave way");
}

static void double_is_judged_by_the_drivers_and_by_races_in_double(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA)->machine->devices->adapters[VULKAN].target.has_double =
        false;
    RACE("gemm", {9, 2, ABSENT, 1});
    assert_int_equal(choice(""), VULKAN);
    assert_int_equal(choice("--need|double"), OPENCL);
    assert_says(kr_plant_advise("--need|double"), "the times of gemm are not of double arithmetic");
    RACE("gemm", {10, 20}, .is_double = true);
    assert_near(opencl_over_cuda("--need|double"), 2, exactly);
}

static void support_in_part_does_only_where_no_api_has_it_in_full(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("gemm", {2, 1, 1, 1});
    assert_says(kr_plant_advise("--need|PyTorch"), "Choose CUDA: of the measured APIs, it alone");
    assert_says(kr_plant_advise("--need|pytorch|--vendors|amd"),
                "OpenCL meets the need for PyTorch only in part");
    assert_int_equal(choice("--need|tensorflow,macos"), KR_NO_API);
}

static void the_cpu_or_one_api_gives_no_advice(void **state)
{
    (void)state;
    kr_plant_run("Xeon", 0);
    assert_says(kr_plant_advise(""), "hold no times");
    RACE("gemm", {ABSENT, 1, 5, 5});
    assert_says(kr_plant_advise("--for|dense"), "no advice about GPUs");
    assert_lacks(kr_plant_words(kr_plant_advise(""), false), "OpenCL");
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("spmv", {1});
    assert_int_equal(choice(""), KR_NO_API);
    assert_says(kr_plant_advise(""), "Only CUDA was measured");
    assert_says(kr_plant_advise(""), "ran only on a CPU, and have no part in this advice");
    assert_int_equal(kr_plant_advise("--for|dense")->decision.outcome, KR_OUTCOME_NO_WORK);
}

static void leaving_out_hard_work_makes_no_runner_up(void **state)
{
    (void)state;
    kr_plant_run("RTX", KR_VENDOR_NVIDIA);
    RACE("gemm", {1, 1.1, 1.2});
    RACE("spmv", {1, 1.1, 1.2});
    RACE("sobel", {1, 2});
    const kr_advice *advice = kr_plant_advise("");
    assert_int_equal(advice->decision.runner_up, OPENCL);
    assert_int_equal(advice->portability.portable, OPENCL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLANTED_TEST(the_fastest_is_chosen_and_portability_has_its_price),
        PLANTED_TEST(a_tie_is_a_tie_and_unclear_is_unclear),
        PLANTED_TEST(a_workload_counts_once_and_weights_are_the_users),
        PLANTED_TEST(a_solver_counts_by_its_iterations_and_a_library_for_no_api),
        PLANTED_TEST(an_api_that_fails_needed_work_is_not_chosen),
        PLANTED_TEST(overheads_are_judged_one_by_one_and_lacking_one_bars_nothing),
        PLANTED_TEST(a_failure_where_cuda_cannot_run_counts_only_if_that_card_is_needed),
        PLANTED_TEST(a_lead_on_little_or_unmatched_work_decides_nothing),
        PLANTED_TEST(rivals_that_beat_each_other_in_a_ring_give_no_choice),
        PLANTED_TEST(modes_are_never_mixed),
        PLANTED_TEST(apis_meet_only_on_one_card_and_each_card_counts_once),
        PLANTED_TEST(a_disturbed_race_is_stated_or_gives_way),
        PLANTED_TEST(double_is_judged_by_the_drivers_and_by_races_in_double),
        PLANTED_TEST(support_in_part_does_only_where_no_api_has_it_in_full),
        PLANTED_TEST(the_cpu_or_one_api_gives_no_advice),
        PLANTED_TEST(leaving_out_hard_work_makes_no_runner_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
