/* Users' own kernels, raced on the CPU's drivers. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/program.h"

enum {
    OPENCL = 1,
    OPENGL,
    VULKAN
};

static kr_outcome outcome;

/* `words` follow the file's path. */
static json_t *race(const char *command, const char *path, const char *words, int expected_code)
{
    const char *device = kr_test_on_cpu();
    outcome = kr_test_command(KERNELRACE " %s %s %s %s --json -", command, path, words, device);
    if (outcome.code != expected_code) {
        fail_msg("exit %d: %s%s", outcome.code, outcome.err, outcome.out);
    }
    return expected_code == 2 ? NULL : kr_json_at(kr_json_parse(outcome.out), "races/0");
}

static void assert_lanes(json_t *result, size_t first, size_t last, const char *field,
                         const char *part)
{
    for (size_t i = first; i <= last; i++) {
        json_t *lane = json_array_get(kr_json_at(result, "lanes"), i);
        if (kr_test_lane_counts(lane)) {
            assert_contains(kr_json_text(lane, field), part);
        }
    }
}

static void assert_agreed(json_t *result)
{
    assert_lanes(result, OPENCL, VULKAN, "status", "ok");
    assert_lanes(result, OPENCL, VULKAN, "checked", "agreement");
    assert_int_equal(json_array_size(kr_json_at(result, "warnings")), 0);
}

static void assert_file(const char *name, const char *wanted)
{
    kr_file file;
    kr_error error;
    assert_ok(kr_file_read(kr_test_path(name), 1000, &file, &error), &error);
    assert_string_equal(file.data, wanted);
    free(file.data);
}

/* The command at the head of an example, with a small n. */
static void the_examples_run_as_their_heads_say(void **state)
{
    (void)state;
    static const char *const examples[] = {"nbody.cu", "matmul.cu", "reduce.cl"};
    for (size_t i = 0; i < KR_COUNT(examples); i++) {
        char path[100];
        kr_file file;
        kr_error error;
        kr_format(path, sizeof path, "examples/%s", examples[i]);
        assert_ok(kr_file_read(path, KR_MIB, &file, &error), &error);
        char *words = strstr(file.data, "kernelrace run ") + strlen("kernelrace run ");
        char *size = strstr(words, " n=") + 3;
        memcpy(size, "70      ", strcspn(size, " "));
        memset(strchr(words, '\n'), ' ', strlen("\n//"));
        *strchr(words, '\n') = '\0';
        char command[400];
        kr_format(command, sizeof command, "examples/%s", words);
        assert_agreed(race("verify", command, "", 0));
        free(file.data);
    }
    assert_agreed(race("verify", "examples/heat.job", "n=40 steps=7", 0));
}

static void a_search_finds_the_distances(void **state)
{
    (void)state;
    char words[400];
    kr_format(
        words, sizeof words,
        "n=6 degree=2 'neighbours={1,1, 2,3, 0,0, 4,2, 4,4, 0,0}' --expect levels=%s --budget 0.05",
        kr_test_write("levels.csv", "0\n1\n2\n2\n3\n-1\n"));
    json_t *result = race("run", "examples/search.job", words, 0);
    assert_lanes(result, OPENCL, VULKAN, "checked", "reference");
    assert_string_equal(kr_json_text(result, "repetition"), "one-shot");
    assert_near(kr_json_number(result, "lanes/1/metrics/turns"), 4, 0);
    assert_true(kr_json_number(result, "lanes/1/seconds") > 0);
    assert_int_equal(json_array_size(kr_json_at(result, "lanes")), VULKAN + 1);
    const char *tables = kr_test_command(KERNELRACE " report %s | tr -s ' '",
                                         kr_test_write("search.json", outcome.out))
                             .out;
    assert_contains(tables, "\nturns 4 4");
}

static void a_crash_on_the_cpu_points_at_the_buffers(void **state)
{
    (void)state;
    const char *path =
        kr_test_write("far.cl", "kernel void k(long at, global int *x) { x[0] = x[at]; }");
    outcome = kr_test_command(
        KERNELRACE " verify %s 'at=1<<50' 'x=zero[1]' --global 1 --api opencl %s --json -", path,
        kr_test_on_cpu());
    json_t *result = kr_json_at(kr_json_parse(outcome.out), "races/0");
    if (!kr_test_lane_counts(kr_json_at(result, "lanes/0"))) {
        skip();
    }
    assert_string_equal(kr_json_text(result, "lanes/0/status"), "crashed");
    assert_contains(outcome.out, "a kernel that reaches past a buffer");
}

static void steps_share_buffers_and_variables(void **state)
{
    (void)state;
    kr_test_write("steps.cu",
                  "#include <stdio.h>\n__device__ int total = 100;\n__constant__ int rise;\n"
                  "__global__ void climb(const int *from, int *to, int turn) {\n"
                  "  to[threadIdx.x] = from[threadIdx.x] * rise + turn;\n"
                  "  atomicAdd(&total, 1); }\n"
                  "__global__ void finish(int *to) { to[2] = total; }\n"
                  "int main() { climb<<<1, 2>>>(0, 0, 0); }\n");
    const char *job =
        kr_test_write("steps.job", "steps.cu\na,b=iota[3]\nrise=2\n--groups 1\n--local 2\n"
                                   "--api vulkan\nrepeat 3 as t\nlaunch climb from=a to=b turn=t\n"
                                   "swap a b\nend\nlaunch finish to=a --local 1\n");
    char words[400];
    kr_format(words, sizeof words, "rise=10 --api opencl,opengl --budget 0.05 --save a=%s",
              kr_test_path("a.csv"));
    json_t *result = race("run", job, words, 0);
    assert_int_equal(json_array_size(kr_json_at(result, "lanes")), 2);
    assert_lanes(result, 0, 1, "checked", "agreement");
    assert_contains(outcome.out, "against OpenCL, since the source's own API gave no answer");
    assert_file("a.csv", "12\n1012\n106\n");
}

static void the_sources_own_api_is_the_reference(void **state)
{
    (void)state;
    const char *path =
        kr_test_write("differs.cl", "kernel void k(global int *y) {\n#ifdef __clang__\n"
                                    "y[1] = 5;\n#else\ny[1] = 6;\n#endif\n}");
    json_t *result = race("verify", path, "'y=zero[2]' --groups 1 --api vulkan,opencl", 1);
    assert_lanes(result, 0, 0, "reason", "y[1] is 6, and OpenCL has 5");
    assert_lanes(result, 1, 1, "checked", "none");
    assert_near(kr_json_number(result, "reference_lane"), 1, 0);
}

static void a_stray_write_names_its_buffer(void **state)
{
    (void)state;
    const char *path =
        kr_test_write("stray.cl", "kernel void k(global int *y) { y[get_global_id(0)] = 1; }");
    json_t *result = race("verify", path, "'y=zero[100]' --global 100 --local 64", 1);
    assert_lanes(result, OPENCL, VULKAN, "status", "wrong");
    assert_lanes(result, OPENCL, VULKAN, "reason", "past the end of buffer 'y'");
    assert_contains(outcome.out, "rounded up from 100 to 128");
}

static void what_no_port_can_say_runs_on_its_own_api(void **state)
{
    (void)state;
    const char *path = kr_test_write("own.cl", "kernel void k(global int *y) {\n"
                                               "  y[0] = ({ __builtin_popcount(7); }); }");
    json_t *result = race("verify", path, "'y=zero[1]' --groups 1", 0);
    assert_lanes(result, OPENCL, OPENCL, "status", "ok");
    assert_lanes(result, OPENGL, VULKAN, "status", "unsupported");
    assert_lanes(result, OPENGL, VULKAN, "reason", "own.cl:2:");
}

static void images_race_on_their_own_api(void **state)
{
    (void)state;
    const char *path = kr_test_write(
        "images.cl",
        "kernel void k(read_only image2d_t in, sampler_t edge, write_only image2d_t out) {\n"
        "  int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
        "  float4 right = read_imagef(in, edge, at + (int2)(1, 0));\n"
        "  write_imageui(out, at, convert_uint4_rte(right * 255)); }");
    char words[400];
    kr_format(
        words, sizeof words,
        "'in=(10*i+10)[2][3]' 'out=zero[2][3]' --image in=uchar4,unorm --image edge=border "
        "--global 3,2 --expect out=%s",
        kr_test_write("out.csv",
                      "20,20,20,20\n30,30,30,30\n0,0,0,0\n50,50,50,50\n60,60,60,60\n0,0,0,0\n"));
    json_t *result = race("verify", path, words, 0);
    assert_lanes(result, OPENCL, OPENCL, "checked", "reference");
    assert_lanes(result, OPENGL, VULKAN, "reason", "images.cl:1:15: cannot translate an image");
}

static void a_fault_in_the_source_is_the_users(void **state)
{
    (void)state;
    kr_test_write("faulty part.h", "\n\nint twice(int x) { return x + y; }\n");
    const char *path =
        kr_test_write("faulty.cl", "#include \"faulty part.h\"\n"
                                   "kernel void k(global int *y) { *y = twice(1); }");
    race("verify", path, "'y=zero[1]' --groups 1", 2);
    assert_contains(outcome.err, "faulty part.h:3:");
    race("verify", kr_test_write("faulty.cu", "\n__global__ void k(int *y) { *y = z; }"),
         "'y=zero[1]' --groups 1", 2);
    assert_contains(outcome.err, "faulty.cu:2:");
}

static void an_endless_kernel_is_ended(void **state)
{
    (void)state;
    const char *path = kr_test_write(
        "endless.cl", "kernel void k(volatile global int *y) { while (!y[0]) y[1]++; }");
    json_t *result = race("verify", path, "'y=zero[2]' --groups 1 --local 1 --timeout 4", 1);
    assert_lanes(result, OPENCL, OPENCL, "status", "timeout");
    assert_lanes(result, OPENGL, VULKAN, "status", "unsupported");
}

static void idle_work_is_warned_of_and_inputs_are_kept(void **state)
{
    (void)state;
    static const char source[] = "kernel void k(global int *y) {}";
    const char *path = kr_test_write("idle.cl", source);
    race("verify", path, "'y=zero[1]' --groups 1 --api opencl", 0);
    assert_contains(outcome.err, "warning: no buffer changed");
    outcome = kr_test_command(KERNELRACE " run %s 'y=zero[1]' --groups 1 --json %s", path, path);
    assert_int_equal(outcome.code, 2);
    assert_file("idle.cl", source);
    outcome = kr_test_command(KERNELRACE " run nbody --local 64");
    assert_contains(outcome.err, "--local is for a kernel file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_examples_run_as_their_heads_say),
        cmocka_unit_test(a_search_finds_the_distances),
        cmocka_unit_test(a_crash_on_the_cpu_points_at_the_buffers),
        cmocka_unit_test(steps_share_buffers_and_variables),
        cmocka_unit_test(the_sources_own_api_is_the_reference),
        cmocka_unit_test(a_stray_write_names_its_buffer),
        cmocka_unit_test(what_no_port_can_say_runs_on_its_own_api),
        cmocka_unit_test(images_race_on_their_own_api),
        cmocka_unit_test(a_fault_in_the_source_is_the_users),
        cmocka_unit_test(an_endless_kernel_is_ended),
        cmocka_unit_test(idle_work_is_warned_of_and_inputs_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
