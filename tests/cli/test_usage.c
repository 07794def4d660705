/* The commands that race nothing, and bad input. */
#include "cli/program.h"

static void bad_words_get_the_nearest_valid_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"rnu nbody", "did you mean 'run'?"},
        {"nbody", "did you mean 'run nbody'?"},
        {"run nbdy", "did you mean 'nbody'?"},
        {"run nbody softning=1", "did you mean 'softening'?"},
        {"run nbody precision=doubel", "did you mean 'double'?"},
        {"run stream kernel=traid", "did you mean 'triad'?"},
        {"run nbody --buget 1", "did you mean '--budget'?"},
        {"run nbody --api=vulcan", "did you mean 'vulkan'?"},
        {"run nbody --mode stok", "did you mean 'stock'?"},
        {"verify straem", "did you mean 'stream'?"},
        {"translate nbody --to cdua", "did you mean 'cuda'?"},
        {"run k.cu --grid 4", "a grid is --groups"},
        {"run k.cu --threads 4", "--local is the threads"},
        {"run k.cu --kernel k", "FILE:KERNEL"},
        {"run k.cu k", "FILE:KERNEL"},
        {"run k.cu '<<<4,64>>>'", "--groups G --local L"},
        {"run cg --grid 4", "write grid=VALUE"},
        {"run cg /dev/null", "matrix=/dev/null"},
        {"run cg -o x.html", "--report FILE"},
        {"run cg --for sparse", "advise and report take it"},
        {"advise a.json -o x.html", "kernelrace report RESULTS -o FILE"},
        {"run", "needs a workload"},
        {"run nbody --json", "needs a value"},
        {"run nbody --budget 0", "above 0"},
        {"run nbody n=0", "n"},
        {"run nbody --device 63", "no device 63"},
        {"run nbody --mode stock --math fast", "does not go with"},
        {"run nbody --json no/such/folder/x.json", "cannot write"},
        {"run nbody n=8,16 --save bodies=x.csv", "one race"},
        {"run nbody --save bodys=x.csv", "bodies"},
        {"run nbody --save bodies=x.csv --json ./x.csv", "the results file too"},
        {"run launch --save c=x.npy", "nothing to save"},
        {"list --api cuda", "does not take --api"},
        {"translate missing.cl --to cuda", "missing.cl: No such file"},
        {"run \"$(printf 'a\\033[2J')\"", "a\\x1B[2J"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        kr_outcome outcome = kr_test_command(KERNELRACE " %s", cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
        assert_string_equal(outcome.out, "");
        assert_int_equal(outcome.code, 2);
    }
}

static void a_bad_bodies_file_gets_its_line_and_spoils_no_other_file(void **state)
{
    (void)state;
    const char *bodies =
        kr_test_write("bad.csv", "x,y,z,vx,vy,vz,mass\n0,0,0,0,0,0,1\n1,0,oops,0,1,0,1\n");
    const char *results = kr_test_write("old.json", "precious");
    kr_outcome outcome =
        kr_test_command(KERNELRACE " run nbody bodies=%s --json %s", bodies, results);
    assert_int_equal(outcome.code, 2);
    assert_contains(outcome.err, "bad.csv:3:");
    assert_contains(outcome.err, "oops");
    assert_string_equal(kr_test_command("cat %s", results).out, "precious");
}

static void the_results_file_never_replaces_an_input_or_a_log(void **state)
{
    (void)state;
    const char *bodies = kr_test_write("one.csv", "0,0,0,0,0,0,1\n");
    assert_contains(
        kr_test_command(KERNELRACE " run nbody bodies=%s --json %s", bodies, bodies).err,
        "would replace the input");
    const char *log = kr_test_write("log", "earlier\n");
    assert_int_equal(kr_test_command(KERNELRACE " devices --json /proc/self/fd/2 2>>%s", log).code,
                     0);
    assert_contains(kr_test_command("cat %s", log).out, "earlier\n{");
}

static void closed_descriptors_disturb_no_worker(void **state)
{
    (void)state;
    assert_int_equal(kr_test_command(KERNELRACE " verify nbody --api openmp <&- 2>&-").code, 0);
}

static void devices_names_the_package_for_each_missing_api(void **state)
{
    (void)state;
    const char *nothing = kr_test_path("nothing");
    kr_outcome outcome = kr_test_command(
        "env -u OCL_ICD_FILENAMES CUDA_VISIBLE_DEVICES= OCL_ICD_VENDORS=%s VK_ICD_FILENAMES=%s "
        "__EGL_VENDOR_LIBRARY_FILENAMES=%s " KERNELRACE " devices",
        nothing, nothing, nothing);
    assert_int_equal(outcome.code, 0);
    assert_contains(outcome.out, "Device 0");
    assert_lacks(outcome.out, "Device 1");
    const char *const packages[] = {"nvidia-driver", "opencl", "libegl", "libvulkan"};
    for (size_t i = 0; i < KR_COUNT(packages); i++) {
        assert_contains(outcome.out, packages[i]);
    }
}

static void an_api_that_was_named_and_cannot_run_is_exit_code_3(void **state)
{
    (void)state;
    kr_outcome outcome = kr_test_command("env CUDA_VISIBLE_DEVICES= " KERNELRACE
                                         " run nbody n=64 --api cuda,openmp --budget 0.01");
    assert_int_equal(outcome.code, 3);
    assert_contains(outcome.out, "CUDA: unavailable");
    assert_contains(outcome.out, "TFLOP/s");
}

static void list_and_help_show_what_there_is(void **state)
{
    (void)state;
    const char *out = kr_test_command(KERNELRACE " list").out;
    assert_contains(out, "softening=X");
    assert_contains(out, "kernel=copy|scale|add|triad|dot");
    assert_contains(kr_test_command(KERNELRACE " --help").out, "kernelrace verify");
    assert_contains(kr_test_command(KERNELRACE " run --help").out, "--save NAME=FILE");
    assert_int_equal(kr_test_command(KERNELRACE " list >/dev/full").code, 1);
}

static void translate_shows_ports_of_files_and_workloads(void **state)
{
    (void)state;
    const char *path =
        kr_test_write("two.cl", "__kernel void a(__global int *p) { p[0] = VALUE; }\n"
                                "__kernel void b(__global int *p) { p[0] = nothing; }\n");
    assert_contains(kr_test_command(KERNELRACE " translate %s:a --to cuda -DVALUE=41", path).out,
                    "p[0] = 41;");
    assert_contains(
        kr_test_command(KERNELRACE " translate %s:a --to vulkan -D VALUE=1 --local 8,4", path).out,
        "local_size_y = 4");
    assert_contains(kr_test_command(KERNELRACE " translate %s --to glsl", path).err,
                    "several kernels");
    kr_outcome outcome = kr_test_command(KERNELRACE " translate %s:b --to glsl", path);
    assert_contains(outcome.err, "two.cl:2:");
    assert_int_equal(outcome.code, 2);
    assert_contains(kr_test_command(KERNELRACE " translate nbody precision=double --to glsl").out,
                    "dvec4");
    assert_contains(
        kr_test_command(KERNELRACE " translate src/workloads/nbody/nbody.cl --to cuda").out,
        "rsqrtf");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_words_get_the_nearest_valid_name),
        cmocka_unit_test(a_bad_bodies_file_gets_its_line_and_spoils_no_other_file),
        cmocka_unit_test(the_results_file_never_replaces_an_input_or_a_log),
        cmocka_unit_test(closed_descriptors_disturb_no_worker),
        cmocka_unit_test(devices_names_the_package_for_each_missing_api),
        cmocka_unit_test(an_api_that_was_named_and_cannot_run_is_exit_code_3),
        cmocka_unit_test(list_and_help_show_what_there_is),
        cmocka_unit_test(translate_shows_ports_of_files_and_workloads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
