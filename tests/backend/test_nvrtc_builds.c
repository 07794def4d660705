/* Every CUDA kernel that we emit is compiled with NVRTC, which needs no GPU. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "assembler.h"
#include "backend/cuda/nvrtc.h"
#include "backend/ptx/portable.h"
#include "base/file.h"
#include "support/testing.h"
#include "workloads/problem.h"

enum {
    SKIPPED = 77,
    ARCHITECTURE = 75,
    DRIVER_VERSION = 13990,
    FIRST_VERSION_FOR_CPP20 = 12000,
    FIRST_VERSION_FOR_CUB = 12090
};

static const kr_target cuda = {.language = KR_LANGUAGE_CUDA, .has_double = true, .has_int64 = true};
static kr_nvrtc nvrtc;

static void lend_port(const kr_translation *port, const char *ptx, kr_arena *arena)
{
    kr_ptx_parameter *parameters =
        kr_arena_allocate(arena, port->parameter_count, sizeof *parameters);
    kr_ptx_launch launch = {.entry = port->entry, .parameters = parameters};
    for (size_t i = 0; i < port->parameter_count; i++) {
        if (port->parameters[i].kind != KR_TAKES_LOCAL) {
            parameters[launch.parameter_count++].kind = port->parameters[i].kind;
        }
    }
    const char *portable;
    kr_error error;
    assert_ok(kr_ptx_make_portable(ptx, &launch, arena, &portable, &error), &error);
    assert_same_kernel(ptx, portable, port->entry);
}

static kr_math_instructions compile(const kr_source *source, const kr_entry *entry, kr_math math,
                                    bool lends)
{
    kr_arena arena = {0};
    kr_translation translation;
    kr_nvrtc_result result;
    kr_error error;
    assert_ok(kr_translate(source, entry, &cuda, &arena, &translation, &error), &error);
    assert_ok(kr_nvrtc_compile(&nvrtc, source, &translation, math, &arena, &result, &error),
              &error);
    if (nvrtc.fit.output == KR_NVRTC_CUBIN) {
        assert_memory_equal(result.image, "\177ELF", 4);
    }
    kr_math_instructions instructions = {0};
    kr_ptx_collect(result.ptx, translation.entry, &instructions);
    assert_true(instructions.known);
    if (lends && has_assembler()) {
        lend_port(&translation, result.ptx, &arena);
    }
    kr_arena_free(&arena);
    return instructions;
}

/* Cases differ mostly in their sizes, so `done` lists the builds that have been made. The
 * first of each kernel is rewritten for a loan too. */
static void compile_problem(kr_problem *problem, kr_text *done)
{
    static const kr_envelope gpu = {.buffer_bytes = KR_GIB,
                                    .memory_bytes = 4 * KR_GIB,
                                    .local_bytes = 48 * KR_KIB,
                                    .group_items = 1024};
    const kr_workload *workload = problem->workload;
    kr_plan plan = {0};
    kr_error error;
    assert_ok(workload->plan(problem, &gpu, &plan, &error), &error);
    const char *defines[KR_MAX_DEFINES] = {0};
    for (size_t i = 0; i < plan.define_count; i++) {
        defines[i] = plan.defines[i];
    }
    const kr_source source = {.path = workload->source_name,
                              .text = workload->source,
                              .size_bytes = strlen(workload->source),
                              .defines = defines,
                              .define_count = plan.define_count};
    for (size_t i = 0; i < plan.kernel_count; i++) {
        kr_text key = {0};
        kr_text_format(&key, "<%s %s:", source.path, plan.kernels[i].name);
        bool is_first = !strstr(kr_text_string(done), key.data);
        for (size_t j = 0; j < plan.define_count; j++) {
            kr_text_format(&key, " %s", defines[j]);
        }
        kr_text_append(&key, ">");
        if (!strstr(kr_text_string(done), key.data)) {
            kr_entry entry = {.name = plan.kernels[i].name};
            memcpy(entry.local_size, plan.kernels[i].local_size, sizeof entry.local_size);
            compile(&source, &entry, workload->math, is_first);
            kr_text_append(done, key.data);
        }
        kr_text_free(&key);
    }
}

static void every_case_of_every_workload_compiles(void **state)
{
    (void)state;
    kr_text done = {0};
    for (const kr_workload *const *workload = kr_workloads; *workload; workload++) {
        for (const char *const *line = (*workload)->verify; *line; line++) {
            kr_problems problems;
            kr_error error;
            assert_ok(kr_problems_parse_line(*workload, *line, 1, &problems, &error), &error);
            for (size_t i = 0; i < problems.count; i++) {
                compile_problem(&problems.items[i], &done);
            }
            kr_problems_free(&problems);
        }
    }
    kr_text_free(&done);
}

static void every_kernel_of_the_tests_compiles(void **state)
{
    (void)state;
    glob_t files;
    assert_int_equal(glob("tests/{backend,lang/kernels}/*.cl", GLOB_BRACE, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        kr_arena arena = {0};
        kr_file file;
        kr_error error;
        assert_ok(kr_file_read(files.gl_pathv[i], KR_MIB, &file, &error), &error);
        const kr_source source = {
            .path = files.gl_pathv[i], .text = file.data, .size_bytes = file.size_bytes};
        const char *const *names;
        assert_ok(kr_list_kernels(&source, &arena, &names, &error), &error);
        for (; *names; names++) {
            compile(&source, &(kr_entry){.name = *names}, KR_MATH_PRECISE, false);
            compile(&source, &(kr_entry){.name = *names, .split_grid = true}, KR_MATH_FAST, false);
        }
        free(file.data);
        kr_arena_free(&arena);
    }
    globfree(&files);
}

static void assert_instructions(kr_math math, const char *expected)
{
    static const char text[] = "__kernel void k(__global float *a)\n"
                               "{ a[0] = a[1] / a[2] + sqrt(a[3]) * native_rsqrt(a[4]); }";
    const kr_source source = {.path = "k.cl", .text = text, .size_bytes = strlen(text)};
    kr_math_instructions found = compile(&source, &(kr_entry){.name = "k"}, math, false);
    kr_text list = {0};
    kr_instructions_missing(&found, &(kr_math_instructions){0}, &list);
    assert_string_equal(kr_text_string(&list), expected);
    kr_text_free(&list);
}

static void each_contract_gives_its_instructions(void **state)
{
    (void)state;
    assert_instructions(KR_MATH_PRECISE,
                        "arithmetic.f32, div.rn.f32, rsqrt.approx.f32, sqrt.rn.f32");
    assert_instructions(
        KR_MATH_FAST,
        "arithmetic.ftz.f32, div.full.ftz.f32, rsqrt.approx.ftz.f32, sqrt.approx.ftz.f32");
}

/* Builds a CUDA source on its own API. */
static kr_status build(const kr_nvrtc *with, const kr_source *source, const kr_entry *entry,
                       kr_arena *arena, kr_nvrtc_result *result, kr_error *error)
{
    kr_target target = cuda;
    target.cuda_architecture = 10 * ARCHITECTURE;
    kr_translation translation;
    assert_ok(kr_translate(source, entry, &target, arena, &translation, error), error);
    return kr_nvrtc_compile(with, source, &translation, KR_MATH_PRECISE, arena, result, error);
}

static kr_source cuda_source(const char *path, const char *text)
{
    return (kr_source){
        .path = path, .text = text, .size_bytes = strlen(text), .language = KR_LANGUAGE_CUDA};
}

/* All the file's kernels, as one module. */
static void build_file(const kr_nvrtc *with, const char *path, size_t kernel_count)
{
    kr_arena arena = {0};
    kr_file file;
    kr_error error;
    assert_ok(kr_file_read(path, KR_MIB, &file, &error), &error);
    kr_source source = cuda_source(path, file.data);
    const char *const *names;
    assert_ok(kr_list_kernels(&source, &arena, &names, &error), &error);
    kr_nvrtc_result result;
    assert_ok(build(with, &source, &(kr_entry){.name = names[0], .companions = names}, &arena,
                    &result, &error),
              &error);
    for (size_t i = 0; i < kernel_count; i++) {
        assert_contains(result.symbols[i], names[i]);
        assert_contains(result.ptx, kr_arena_format(&arena, ".entry %s(", result.symbols[i]));
    }
    assert_null(names[kernel_count]);
    free(file.data);
    kr_arena_free(&arena);
}

static void kernels_among_host_code_build_with_no_toolkit(void **state)
{
    (void)state;
    kr_nvrtc bare = nvrtc;
    bare.folder_count = 0;
    build_file(&bare, "tests/backend/sources/with_host_code.cu", 5);
}

static void the_toolkits_headers_are_found(void **state)
{
    (void)state;
    char path[KR_TOOLKIT_FOLDER_BYTES + 32];
    kr_format(path, sizeof path, "%s/curand_kernel.h", nvrtc.folders[0]);
    if (nvrtc.version < FIRST_VERSION_FOR_CUB || access(path, R_OK) != 0) {
        skip(); /* NVRTC is here without a whole toolkit */
    }
    build_file(&nvrtc, "tests/backend/sources/with_toolkit.cu", 7);
}

static void what_nvcc_takes_beyond_the_standard_builds(void **state)
{
    (void)state;
    build_file(&nvrtc, "tests/backend/sources/with_extensions.cu", 4);
    kr_source source = cuda_source(
        "k.cu", "struct P { int x, y; }; __global__ void k(P *p) { *p = {.x = 1, .y = 2}; }");
    kr_arena arena = {0};
    kr_nvrtc_result result;
    kr_error error;
    kr_status status = build(&nvrtc, &source, &(kr_entry){.name = "k"}, &arena, &result, &error);
    assert_int_equal(status == KR_OK, nvrtc.version >= FIRST_VERSION_FOR_CPP20);
    kr_arena_free(&arena);
}

static void templates_and_variables_get_their_lowered_names(void **state)
{
    (void)state;
    kr_source source = cuda_source(
        "k.cu",
        "namespace a { __constant__ float table[4]; static __device__ int unused, count; }\n"
        "namespace a { template <class T, int N> __global__ void k(T *x) { *x = table[N]; } }\n"
        "extern \"C\" __global__ void plain() { a::count++; }\n");
    const char *const companions[] = {"plain", "k<float, 2>", NULL};
    const char *const lowered[] = {"plain", "_ZN1a1kIfLi2EEEvPT_", "table", "unused", "count"};
    kr_arena arena = {0};
    kr_nvrtc_result result;
    kr_error error;
    assert_ok(build(&nvrtc, &source, &(kr_entry){.name = "plain", .companions = companions}, &arena,
                    &result, &error),
              &error);
    for (size_t i = 0; i < KR_COUNT(lowered); i++) {
        assert_contains(result.symbols[i], lowered[i]);
        assert_contains(result.ptx, result.symbols[i]);
    }
    kr_arena_free(&arena);
}

static nvrtcResult refuse(nvrtcProgram program, int count, const char *const *options)
{
    (void)program;
    (void)count;
    (void)options;
    return KR_NVRTC_ERROR_COMPILATION;
}

static void the_stash_answers_only_the_very_same_build(void **state)
{
    (void)state;
    kr_source source = cuda_source("k.cu", "");
    source.include_folders = (const char *const[]){"tests"};
    source.include_folder_count = 1;
    kr_source other_folder = source;
    other_folder.include_folders = (const char *const[]){"docs"};
    const kr_translation text = {
        .text = "__device__ float y; template <int N> __global__ void k() { y = N / y; } // <<<",
        .symbols = (const char *const[]){"k<2>", "y", NULL}};
    kr_translation others[] = {text, text, text};
    others[2].is_port = true;
    others[0].symbols = (const char *const[]){"k<3>", "y", NULL};
    others[1].text =
        "__device__ float y; template <int N> __global__ void k() { y = N * y; } // <<<";

    kr_nvrtc with = nvrtc;
    const kr_build order = {.source = &source, .translation = &text, .stash = kr_stash_create()};
    kr_arena arena = {0};
    kr_nvrtc_result made;
    kr_nvrtc_result found;
    kr_error error;
    const kr_math math = KR_MATH_PRECISE;
    assert_ok(kr_nvrtc_compile_once(&with, &order, math, &arena, &made, &error), &error);
    with.library.nvrtcCompileProgram = refuse;
    assert_ok(kr_nvrtc_compile_once(&with, &order, math, &arena, &found, &error), &error);
    assert_int_equal(found.image_bytes, made.image_bytes);
    assert_memory_equal(found.image, made.image, made.image_bytes);
    assert_string_equal(found.ptx, made.ptx);
    assert_string_equal(found.symbols[0], made.symbols[0]);
    assert_string_equal(found.symbols[1], made.symbols[1]);
    assert_null(found.symbols[2]);
    assert_true(found.launches_kernels);

    assert_true(kr_nvrtc_compile_once(&with, &order, KR_MATH_FAST, &arena, &found, &error));
    kr_build other = order;
    other.source = &other_folder;
    assert_true(kr_nvrtc_compile_once(&with, &other, math, &arena, &found, &error));
    other = order;
    for (other.translation = others; other.translation < others + KR_COUNT(others);
         other.translation++) {
        assert_true(kr_nvrtc_compile_once(&with, &other, math, &arena, &found, &error));
    }
    other = order;
    other.stash = KR_NO_STASH; /* as for a build that is timed */
    assert_true(kr_nvrtc_compile_once(&with, &other, math, &arena, &found, &error));
    close(order.stash);
    kr_arena_free(&arena);
}

static void errors_name_the_users_own_lines(void **state)
{
    (void)state;
    kr_test_write("helper.cuh",
                  "/* One\n two */\n__device__ int f() { int idle; return absent; }\n");
    kr_source source = cuda_source(
        kr_test_path("k.cu"),
        "#include <iostream>\n#include \"helper.cuh\"\n#include <helper_math.h>\n"
        "#define LONG \\\n 1\nvoid host()\n{\n\n\n\n}\n__global__ void k() { f(); lerp(LONG); }\n");
    kr_arena arena = {0};
    kr_nvrtc_result result;
    kr_error error;
    assert_int_equal(build(&nvrtc, &source, &(kr_entry){.name = "k"}, &arena, &result, &error),
                     KR_BAD_INPUT);
    assert_contains(error.message, "helper.cuh(3): error: identifier \"absent\"");
    assert_contains(error.message, "k.cu(12): error: identifier \"lerp\"");
    assert_contains(error.message, "'helper_math.h' was not found (-I adds a folder)");
    assert_lacks(error.message, "warning");
    assert_lacks(error.message, "iostream");
    kr_arena_free(&arena);
}

int main(void)
{
    kr_error error;
    if (kr_nvrtc_find(ARCHITECTURE, DRIVER_VERSION, &nvrtc, &error) != KR_OK) {
        puts(error.message);
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_case_of_every_workload_compiles),
        cmocka_unit_test(every_kernel_of_the_tests_compiles),
        cmocka_unit_test(each_contract_gives_its_instructions),
        cmocka_unit_test(kernels_among_host_code_build_with_no_toolkit),
        cmocka_unit_test(the_toolkits_headers_are_found),
        cmocka_unit_test(what_nvcc_takes_beyond_the_standard_builds),
        cmocka_unit_test(templates_and_variables_get_their_lowered_names),
        cmocka_unit_test(the_stash_answers_only_the_very_same_build),
        cmocka_unit_test(errors_name_the_users_own_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
