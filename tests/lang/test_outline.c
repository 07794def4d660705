/* Sources on their own API: the outline, what kernels reach, and the text that a driver gets. */
#include <stdlib.h>

#include "base/file.h"
#include "base/random.h"
#include "lang/outline/outline.h"
#include "support/testing.h"

static const kr_target cuda = {
    .language = KR_LANGUAGE_CUDA, .has_double = true, .has_int64 = true, .cuda_architecture = 860};
static kr_arena arena;
static kr_error error;

static kr_source source_of(const char *name, const char *text)
{
    return (kr_source){.path = kr_test_path(name),
                       .text = text,
                       .size_bytes = strlen(text),
                       .language = kr_language_of(name, text)};
}

static const char *joined(const char *const *names)
{
    const char *text = "";
    for (; *names; names++) {
        text = kr_arena_format(&arena, "%s%s%s", text, text[0] ? " " : "", *names);
    }
    return text;
}

static kr_translation extract(kr_source source, kr_entry entry)
{
    kr_translation translation;
    assert_ok(kr_translate(&source, &entry, &cuda, &arena, &translation, &error), &error);
    return translation;
}

static const char *device_code(const char *text)
{
    return extract(source_of("k.cu", text), (kr_entry){.name = "k"}).text;
}

static void kernels_are_found_among_any_host_code(void **state)
{
    (void)state;
    static const char *const host_code[] = {
        "template <class T, bool B = sizeof(T) < 4, int N = (3 > 2)> struct S : Base<T, S<T>> {};",
        "template <int N, bool B = N < 3> void f() { g<N>(); }",
        "template <int N, bool B = N<3> void f() {}",
        "template <int N, typename enable_if<N<3, int>::type = 0> void f() {}",
        "template <template <class> class C> auto f(C<int>) -> map<int, C<int>> { return {}; }",
        "A::A(int n) : b{n}, c<int, 2>(n), d{} { }  A::~A() {}",
        "void f() try { g(); } catch (...) { }",
        "auto f = [](int a, int b) { return a < b; }; bool less = 1 < 2, more = 3 > 2;",
        "int (*table[2])(int, int) = {f, g}; void (*pick(int n))(int) { return 0; }",
        "bool operator<(A a, A b) { return 0; } A operator\"\"_k(long double) { return {}; }",
        "struct A { int operator()(int) const { return 1; } int b : 3; } a{};",
        "struct A { operator bool() { return 1; } } a{};",
        "enum class E : char { a = '}', b = '{' }; const char *s = R\"(}\")\";",
        "extern \"C\" { int f(void); } namespace { namespace x = std::chrono; };",
        "TEST(Suite, Case) { EXPECT(1); } DECLARE_FLAG(int, n)",
        "[[noreturn]] static void __attribute__((cold)) f() noexcept(true) { throw 1; }",
    };
    for (size_t i = 0; i < KR_COUNT(host_code); i++) {
        const char *text = kr_arena_format(
            &arena, "__global__ void j() {}\n%s\n__global__ void k() {}\n", host_code[i]);
        kr_source source = source_of("k.cu", text);
        const char *const *kernels;
        assert_ok(kr_list_kernels(&source, &arena, &kernels, &error), &error);
        assert_string_equal(joined(kernels), "j k");
        assert_contains(device_code(text), "\n__global__ void k() {}\n");
        assert_lacks(device_code(text), "return");
    }
}

static void each_kernel_is_listed_once_with_its_namespace(void **state)
{
    (void)state;
    kr_source source = source_of(
        "k.cu", "template <class T> __global__ void a(T *);\n"
                "template <class T> __global__ void __launch_bounds__(64) a(T *) {}\n"
                "template <> __global__ void a<int>(int *) {}\n"
                "template __global__ void a<float>(float *);\n"
                "__global__ void elsewhere();\n"
                "namespace x::y { namespace { void __global__ b() {} } __global__ void c(); }\n"
                "__global__ void x::y::c() {}\n"
                "extern \"C\" { static __global__ void d() {} }\n");
    const char *const *kernels;
    assert_ok(kr_list_kernels(&source, &arena, &kernels, &error), &error);
    assert_string_equal(joined(kernels), "a x::y::b x::y::c d");
}

static void only_what_is_reached_stays(void **state)
{
    (void)state;
    const char *text =
        device_code("texture<float> image;\n"
                    "__global__ void sum() { tex1Dfetch(image, 0); }\n"
                    "std::vector<int> data; float *n; const std::string label = \"gone\";\n"
                    "struct Other { std::string s; };\n"
                    "__device__ Other operator+(Other a, Other) { return a; }\n"
                    "struct P { int x; void show() { std::cout << x; } __device__ int get(); };\n"
                    "__device__ int P::get() { return x; }\n"
                    "__device__ P operator+(P a, P) { return a; }\n"
                    "float scale(float) { return rand(); }\n"
                    "__device__ int scale(int v) { return v; }\n"
                    "enum { FIRST, SECOND };\n"
                    "__global__ void k(P *data, int n) { int sum = scale(n), label = SECOND; *data "
                    "= *data + data[sum]; }\n");
    static const char *const gone[] = {"image", "vector", "float *n", "Other", "cout", "rand"};
    static const char *const kept[] = {"P::get", "P operator+", "scale(int v)", "FIRST"};
    for (size_t i = 0; i < KR_COUNT(gone); i++) {
        assert_lacks(text, gone[i]);
    }
    for (size_t i = 0; i < KR_COUNT(kept); i++) {
        assert_contains(text, kept[i]);
    }
    assert_lacks(text, "gone");
}

static void companions_share_one_text(void **state)
{
    (void)state;
    kr_source source = source_of(
        "k.cu", "__constant__ int n, table[2] = {1, 2}; __device__ int x; __device__ float idle;\n"
                "namespace a { __device__ int count; template <int N> __global__ void j() { count "
                "= N; } }\n"
                "__global__ void k(int *x) { *x = table[0]; }\n");
    const char *const companions[] = {"k", "j<4>", NULL};
    kr_translation first = extract(source, (kr_entry){.name = "k", .companions = companions});
    kr_translation second = extract(source, (kr_entry){.name = "j<4>", .companions = companions});
    assert_string_equal(first.text, second.text);
    assert_string_equal(joined(first.symbols), "k a::j<4> n table a::count");
}

static void the_text_is_the_users_own(void **state)
{
    (void)state;
    const char *const defines[] = {"N=4"};
    kr_source source = source_of("k.cu", "\xEF\xBB\xBF#define SQUARE(x) \\\r\n ((x) * (x))\r\n"
                                         "__global__ void k(float *x) // caf\xE9\r\n{\r\n"
                                         "#if __CUDA_ARCH__ == 860 && FLT_DIG == 6\r\n"
                                         "#pragma unroll N\r\n"
                                         "    for (;;) x[0]  =  SQUARE(M_PI);\r\n"
                                         "#else\r\n    older();\r\n#endif\r\n}\r\n");
    source.defines = defines;
    source.define_count = 1;
    assert_string_equal(
        extract(source, (kr_entry){.name = "k"}).text,
        kr_arena_format(
            &arena,
            "#include <cuda_runtime.h>\n#line 1 \"<command line>\"\n#define N 4\n#line 1 \"%s\"\n"
            "#define SQUARE(x) ((x) * (x))\n\n__global__ void k(float *x)\n{\n\n#pragma unroll N\n"
            "    for (;;) x[0]  =  SQUARE(M_PI);\n\n\n\n}\n",
            source.path));
}

static void headers_follow_the_names_in_use(void **state)
{
    (void)state;
    assert_contains(device_code("__global__ void k(half *x) {}"), "<cuda_fp16.h>");
    assert_lacks(
        device_code("#include <cuda_fp16.h>\n__global__ void k() { int half = 1; half++; }"),
        "fp16");
    assert_lacks(device_code("typedef long long int64_t;\n__global__ void k(int64_t n) {}"),
                 "stdint");
    assert_contains(
        device_code("#define NDEBUG\n#include <cassert>\n__global__ void k() { assert(0); }"),
        "#define NDEBUG\n#include <cassert>\n");
}

static void damaged_sources_end_in_a_text_or_a_message(void **state)
{
    (void)state;
    kr_file file;
    assert_ok(kr_file_read("tests/backend/sources/with_host_code.cu", KR_MIB, &file, &error),
              &error);
    kr_random random = kr_random_start(3, 0);
    for (int i = 0; i < 300; i++) {
        int cut = (int)kr_random_below(&random, file.size_bytes);
        int from = (int)kr_random_below(&random, file.size_bytes);
        size_t resume = kr_min((size_t)cut + kr_random_below(&random, 12), file.size_bytes);
        kr_source source =
            source_of("k.cu", kr_arena_format(&arena, "%.*s%.*s%s", cut, file.data, i % 12,
                                              file.data + from, i % 7 ? file.data + resume : ""));
        kr_translation translation;
        if (kr_translate(&source, &(kr_entry){.name = "classes"}, &cuda, &arena, &translation,
                         &error) == KR_OK) {
            assert_string_equal(translation.symbols[0], "classes");
            assert_contains(translation.text, "classes");
        } else {
            assert_contains(error.message, "k.cu:");
        }
    }
    free(file.data);
}

static const char *inline_includes(kr_source source)
{
    static const kr_target target = {.language = KR_LANGUAGE_OPENCL};
    static kr_compiler compiler;
    compiler = (kr_compiler){.target = &target, .error = &error};
    if (setjmp(compiler.failed) != 0) {
        fail_msg("%s", error.message);
    }
    kr_translation translation;
    kr_inline_includes(&compiler, &source, &translation);
    const char *text = kr_arena_format(&arena, "%s", translation.text);
    kr_text_free(&compiler.output);
    kr_arena_free(&compiler.arena);
    return text;
}

static void opencl_gets_its_includes_in_place(void **state)
{
    (void)state;
    const char *header = kr_test_write("a b.h", "\xEF\xBB\xBF#pragma once\r\nint a;");
    kr_source source = source_of(
        "k.cl", "/* c */\n#include \"a b.h\" /* two\nlines */\n#include \\\n\"a b.h\"\n"
                "#ifdef cl_vendor\n#include \"vendor.h\"\n#else\n#error no vendor\n#endif\n");
    const char *path = source.path;
    assert_string_equal(
        inline_includes(source),
        kr_arena_format(
            &arena,
            "#line 1 \"%s\"\n/* c */\n#line 1 \"%s\"\n#line 2 \"%s\"\nint a;\n\n#line 4 "
            "\"%s\"\n#line 6 \"%s\"\n"
            "#ifdef cl_vendor\n#include \"vendor.h\"\n#else\n#error no vendor\n#endif\n",
            path, header, header, path, path));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_are_found_among_any_host_code),
        cmocka_unit_test(each_kernel_is_listed_once_with_its_namespace),
        cmocka_unit_test(only_what_is_reached_stays),
        cmocka_unit_test(companions_share_one_text),
        cmocka_unit_test(the_text_is_the_users_own),
        cmocka_unit_test(headers_follow_the_names_in_use),
        cmocka_unit_test(damaged_sources_end_in_a_text_or_a_message),
        cmocka_unit_test(opencl_gets_its_includes_in_place),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    kr_arena_free(&arena);
    return failed;
}
