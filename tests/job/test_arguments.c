/* From a job's words to the bytes that its kernels are given. */
#include <math.h>
#include <string.h>

#include "job/loading.h"
#include "job/parts.h"

static const char saxpy[] = "#define SIDE (4 * UNIT)\n#define UNIT 2\n"
                            "kernel void k(int n, float a, global const float *x, global int *y)\n"
                            "{ y[0] = a * x[n]; }";

static void scalars_take_the_types_of_the_signature(void **state)
{
    (void)state;
    kr_loaded *job =
        kr_test_load("kernel void k(char a, ulong b, double c, float2 d, int e) {}",
                     "a=-m/2\nb=1<<63\nc=1.0/m\nd={1,2.5}\ne=1e6\nm=SIZE+1\n-DSIZE=5\n--global "
                     "e/a/a*9\n--local 256");
    const kr_plan_argument *arguments = job->plan.steps[0].arguments;
    assert_memory_equal(arguments[0].value.bytes, &(int8_t){-3}, 1);
    assert_memory_equal(arguments[1].value.bytes, &(uint64_t){UINT64_C(1) << 63}, 8);
    assert_near(arguments[2].value.as_double, 1.0 / 6, 0);
    assert_memory_equal(arguments[3].value.bytes, ((float[]){1, 2.5F}), 8);
    assert_int_equal(arguments[4].value.as_uint, 1000000);
    assert_int_equal(job->plan.steps[0].groups[0], kr_divide_up(999999, 256));
    assert_contains(job->problem->notes.items[0], "rounded up from 999999 to 1000192 in x");
}

static void buffers_are_filled_as_asked(void **state)
{
    (void)state;
    kr_loaded *job =
        kr_test_load(saxpy, "n=len(x)\na=1\nx=iota[SIDE]\ny=(i%3-n)[2][3]\n--groups 1");
    assert_memory_equal(job->inputs[0], ((float[]){0, 1, 2, 3, 4, 5, 6, 7}), 32);
    assert_memory_equal(job->inputs[1], ((int[]){-8, -7, -6, -8, -7, -6}), 24);
    kr_test_write("x.csv", "1,2,3\n4,5,6.5\n");
    job = kr_test_load(saxpy, "n=columns(x)*10+rows(x)\na=1\nx=@x.csv\ny={7,8}[5]\n--groups 1");
    assert_int_equal(job->plan.steps[0].arguments[0].value.as_uint, 32);
    assert_memory_equal(job->inputs[0], ((float[]){1, 2, 3, 4, 5, 6.5F}), 24);
    assert_memory_equal(job->inputs[1], ((int[]){7, 8, 7, 8, 7}), 20);
}

static void random_values_fill_their_range_and_differ_by_name(void **state)
{
    (void)state;
    kr_loaded *job = kr_test_load(
        "kernel void k(global float *a, global float *b, global char *c, global int *d) {}",
        "a,b=rand(-2,6)[4096]\nc=rand(-128,128)[4096]\nd=rand[4096]\n--groups 1");
    double least[] = {9, 999, 999};
    double most[] = {0, 0, 0};
    for (size_t i = 0; i < 4096; i++) {
        const double values[] = {((float *)job->inputs[0])[i], ((int8_t *)job->inputs[2])[i],
                                 ((int *)job->inputs[3])[i]};
        for (size_t k = 0; k < 3; k++) {
            least[k] = fmin(least[k], values[k]);
            most[k] = fmax(most[k], values[k]);
        }
    }
    assert_true(least[0] >= -2 && least[0] < -1.9 && most[0] > 5.9 && most[0] < 6);
    assert_true(least[1] == -128 && most[1] == 127 && least[2] == 0 && most[2] == 99);
    assert_memory_not_equal(job->inputs[0], job->inputs[1], 64);
}

static void structs_have_the_layout_of_their_source(void **state)
{
    (void)state;
    static const char lines[] = "p=zero[2]\np.tag=(i+1)\np.at=(10*i+5)\np.at.y=-1\n--groups 1";
    kr_loaded *job = kr_test_load(
        "typedef struct { int tag; float3 at; } P; kernel void k(global P *p) {}", lines);
    assert_int_equal(job->plan.buffers[0].size_bytes, 64);
    assert_memory_equal((char *)job->inputs[0] + 48, ((float[]){15, -1, 15}), 12);
    job = kr_test_load("struct P { int tag; float3 at; }; __global__ void k(P *p) {}", lines);
    assert_int_equal(job->plan.buffers[0].size_bytes, 32);
    assert_int_equal(((int *)job->inputs[0])[4], 2);
    assert_memory_equal((char *)job->inputs[0] + 20, ((float[]){15, -1, 15}), 12);
}

static void a_file_fills_only_its_member_and_is_read_for_each_type(void **state)
{
    (void)state;
    kr_test_write("two.csv", "1\n2\n");
    kr_loaded *job = kr_test_load("struct P { int a, b; }; __global__ void k(P *p, short *s) {}",
                                  "p=7[2]\np.a,s=@two.csv\n--groups 1");
    assert_memory_equal(job->inputs[0], ((int[]){1, 7, 2, 7}), 16);
    assert_memory_equal(job->inputs[1], ((short[]){1, 2}), 4);
    kr_test_write("other.cu", "struct P { char a, b; }; __global__ void j(P *q) {}");
    job = kr_test_load("struct P { int a, b; }; __global__ void k(P *p) {}",
                       "other.cu\np,q=@two.csv\n--groups 1");
    assert_memory_equal(job->inputs[0], ((int[]){1, 2}), 8);
    assert_memory_equal(job->inputs[1], ((char[]){1, 2}), 2);
}

static void a_large_struct_is_passed_by_value(void **state)
{
    (void)state;
    static const char source[] = "struct S { int n; float w[12]; }; __global__ void k(S s) {}";
    kr_loaded *job = kr_test_load(source, "s.n=3\ns.w=0.5\ns.w[11]=s.n\n--groups 1");
    assert_int_equal(job->plan.steps[0].arguments[0].size_bytes, 52);
    assert_memory_equal(job->plan.structs + 44, ((float[]){0.5F, 3}), 8);
    assert_contains(kr_test_refusal(source, "s.n=3\n--groups 1"), "s.w[0] has no value");
}

static void variables_are_filled_by_name(void **state)
{
    (void)state;
    kr_loaded *job = kr_test_load("__constant__ int a[3] = {1, 2, 3}, b[2] = {4, 5}, c;\n"
                                  "__device__ int d[2] = {6, 7}, unused;\n"
                                  "__global__ void k() { d[0] = a[1] + b[1] + c; }",
                                  "a={9}\n--groups 1");
    assert_memory_equal(job->inputs[0], ((int[]){9, 2, 3}), 12);
    assert_memory_equal(job->inputs[3], ((int[]){6, 7}), 8);
    assert_contains(job->problem->warnings.items[0], "int c holds zeros");
}

static void a_chosen_group_divides_the_grid(void **state)
{
    (void)state;
    static const char source[] = "kernel void k() {}";
    assert_int_equal(kr_test_load(source, "--global 1000")->plan.kernels[0].local_size[0], 250);
    assert_int_equal(kr_test_load(source, "--global 1009")->plan.kernels[0].local_size[0], 256);
    assert_memory_equal(kr_test_load(source, "--global 3,24")->plan.kernels[0].local_size,
                        ((uint32_t[]){3, 12, 1}), 12);
}

static void a_list_sweeps(void **state)
{
    (void)state;
    kr_loaded *job = kr_test_load(saxpy, "n=1,max(2,3)\na=4,5\nx,y=zero[n]\n--groups 1");
    assert_int_equal(job->problems.count, 4);
    assert_int_equal(job->problems.items[2].values[0].size, 3);
    assert_near(job->problems.items[2].values[1].real, 4, 0);
}

static void missing_arguments_get_a_command_to_complete(void **state)
{
    (void)state;
    const char *message = kr_test_refusal(saxpy, "a=1");
    assert_contains(message, "k still needs n, x, y, --global");
    assert_contains(message, "k(int n, float a, const float *x, int *y)");
    assert_contains(message, "t.job n=1024 'x=rand[n]' 'y=zero[n]' --global n --local 256");
    assert_contains(kr_test_refusal("__global__ void k() { extern __shared__ int s[]; s[0] = 1; }",
                                    "--groups 1"),
                    "still needs --shared");
}

static void a_whole_program_lends_its_launch_and_its_plane(void **state)
{
    (void)state;
    static const char program[] =
        "constexpr int SIDE = 8;\n"
        "__global__ void k(float *u, int nx, int ny) { u[threadIdx.y * nx] = ny; }\n"
        "int main() { int ok = 1; if (ok < 2) {}\n"
        "k<<<grid, dim3(SIDE, SIDE)>>>(u, 4, 4); }\n";
    const char *message = kr_test_refusal(program, "");
    assert_contains(message, "k.cu:4: k<<<grid, dim3(SIDE, SIDE)>>>(u, 4, 4)\n");
    assert_contains(message, "'u=zero[nx*ny]' nx=1024 ny=1024 --global nx,ny --local 16,16");
    message = kr_test_refusal(program, "u=zero[64]\nnx,ny=8\n--groups 1\n--local SIDE,SIDE");
    assert_contains(message, "k.cu:1, but a formula reads only a source's macros");
    assert_lacks(kr_test_refusal(saxpy, "a=1"), "Host code");
}

static void an_expected_table_with_an_extra_column_is_told_so(void **state)
{
    (void)state;
    kr_test_write("bins.csv", "bin,count\n0,5\n1,7\n2,9\n");
    assert_contains(kr_test_refusal(saxpy, "n,a=1\nx,y=zero[3]\n--groups 1\n--expect y=bins.csv"),
                    "6 elements, and 'y' has 3; every column of numbers counts");
}

static void faults_name_their_line_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"n=1\na=1\nx,y=zero[1]\nnn=2", "t.job:5", "nothing takes 'nn'; did you mean 'n'?"},
        {"n=1.5\na=1\nx,y=zero[1]", "t.job:2: n=1.5", "1.5 is not whole"},
        {"n=4Gi\na=1\nx,y=zero[1]", "t.job:2", "does not fit the type int"},
        {"n=1\na=1/3\nx,y=zero[1]", "t.job:3", "drops a remainder"},
        {"n=1\na=0,05\nx,y=zero[1]", "t.job:3", "Commas separate"},
        {"n=a\na=n\nx,y=zero[1]", "t.job:2", "depends on itself"},
        {"n=1\na=1\nx,y=zero[len(x)]", "t.job:4", "depends on itself"},
        {"n=1\na=1\nx,y=zero[m]", "t.job:4", "'m' has no value"},
        {"n=1\na=1\nx,y=zero[n-1]", "t.job:4", "0 is not a whole number from 1"},
        {"n=1\na=1\nx,y=zero[n*sizeof(int)]", "t.job:4", "length counts elements"},
        {"n=1\na=1\nx,y=zero[1]\nk<<<1, 64>>>", "t.job:5", "'launch KERNEL --groups G"},
        {"n=1\na=1\nx,y=zero[1]\nk --local 64", "t.job:5", "run by 'launch KERNEL'"},
        {"n=1\na=1\nx,y=rand", "t.job:4", "needs a length"},
        {"n=1\na=1\nx,y=random[4]", "t.job:4", "A buffer is zero[n]"},
        {"n=1\na=1\nx,y=rand(2,1)[4]", "t.job:4", "the lower first"},
        {"n=1\na=1\nx,y=local[4]", "t.job:4", "for a __local argument"},
        {"n=1\na=1\nx,y=(6/(2-i))[4]", "t.job:4", "where i is 2: it divides by zero"},
        {"n=1\na=1\nx,y=(i*0.5)[4]", "t.job:4: y=", "where i is 1: 0.5 is not whole"},
        {"n=1\na=rand[4]\nx,y=zero[1]", "t.job:3", "is a number, not a buffer"},
        {"n=x\na=1\nx,y=zero[1]", "t.job:2", "len(x)"},
        {"n=1\na=1\nx,y=zero[1]\nx.w=1", "t.job:5", "no member 'w'"},
        {"n=2^20\na=1\nx,y=zero[1]", "t.job:2", "1<<20"},
        {"n=ceil(5/2)\na=1\nx,y=zero[1]", "t.job:2", "ceil(n/256.0)"},
        {"n=8\nh=1/n\na=2*h\nx,y=zero[1]", "t.job:4", "drops a remainder"},
        {"n=1\na=1e-50\nx,y=zero[1]", "t.job:3", "too small for the type float"},
        {"n=SIDE\nSIDE=2\na=1\nx,y=zero[1]", "t.job:3", "-DSIDE="},
        {"n=1\nn.x=2\na=1\nx,y=zero[n]", "t.job:3", "nothing takes 'n.x'"},
        {"n=1\na=1\nx=zero[1]\ny=x\ny.z=1", "t.job:6", "another name for 'x'"},
        {"n=1\na=1\nx,y=zero[1]\nlaunch k a=2", "t.job:3", "a value of its own"},
        {"n=1\na=1\nx,y=zero[1]\n--groups 2", "t.job:6", "given twice"},
        {"n=1\nn=2", "t.job:3", "given twice"},
        {"n=1\na=1\nx,y=@absent.npy", "t.job:4", "absent.npy"},
        {"n=1\na=1\nx,y=zero[1]\n--global 1", "t.job:6", "not both"},
        {"n=1\na=1\nx,y=zero[1]\n--expect z=x.csv", "t.job:5", "unknown buffer 'z'"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        char lines[200];
        kr_format(lines, sizeof lines, "%s\n--groups 1", cases[i][0]);
        const char *message = kr_test_refusal(saxpy, lines);
        assert_contains(message, cases[i][1]);
        assert_contains(message, cases[i][2]);
    }
}

/* Else memory would go as the source's size times the uses, or as the square of the colons. */
static void a_long_line_keeps_little_memory(void **state)
{
    (void)state;
    kr_text text = {0};
    kr_text_append(&text, "a=1\nx,y=zero[1]\n--groups 1\nn=0");
    for (int i = 0; i < 100; i++) {
        kr_text_append(&text, "*pi");
    }
    kr_arena arena = {0};
    kr_loaded *job = kr_test_load(kr_arena_format(&arena, "%s%100000s", saxpy, ""), text.data);
    assert_true(job->script.arena.total_bytes < KR_MIB);
    kr_text_free(&text);
    kr_arena_free(&arena);

    const char *path;
    const char *kernel;
    kr_text_repeat(&text, ':', 10000);
    kr_split_file_word(text.data, kr_test_path("t.job"), &arena, &path, &kernel);
    assert_true(arena.total_bytes < KR_MIB);
    kr_text_free(&text);
    kr_arena_free(&arena);
}

/* A sweep holds this much for each of its races. */
static void a_long_list_keeps_only_its_numbers(void **state)
{
    (void)state;
    const size_t count = 10000;
    kr_text text = {0};
    kr_text_append(&text, "n,a=1\ny=zero[1]\n--groups 1\nx={0");
    for (size_t i = 1; i < count; i++) {
        kr_text_append(&text, ",1");
    }
    kr_text_append(&text, "}");
    kr_case *c = kr_test_load(saxpy, text.data)->problem->state;
    kr_text_free(&text);
    assert_int_equal(kr_buffer_named(c, "x")->count, count);
    assert_in_range(c->arena.total_bytes, count * sizeof(kr_number), 3 * count * sizeof(kr_number));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_take_the_types_of_the_signature),
        cmocka_unit_test(buffers_are_filled_as_asked),
        cmocka_unit_test(random_values_fill_their_range_and_differ_by_name),
        cmocka_unit_test(structs_have_the_layout_of_their_source),
        cmocka_unit_test(a_file_fills_only_its_member_and_is_read_for_each_type),
        cmocka_unit_test(a_large_struct_is_passed_by_value),
        cmocka_unit_test(variables_are_filled_by_name),
        cmocka_unit_test(a_chosen_group_divides_the_grid),
        cmocka_unit_test(a_list_sweeps),
        cmocka_unit_test(missing_arguments_get_a_command_to_complete),
        cmocka_unit_test(a_whole_program_lends_its_launch_and_its_plane),
        cmocka_unit_test(an_expected_table_with_an_extra_column_is_told_so),
        cmocka_unit_test(faults_name_their_line_and_cause),
        cmocka_unit_test(a_long_line_keeps_little_memory),
        cmocka_unit_test(a_long_list_keeps_only_its_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, kr_test_unload);
}
