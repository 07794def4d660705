/* What the parser says of CUDA that is wrong, that no port can say, or that passes a limit; and the
 * headings of such kernels. */
#include "base/text.h"
#include "lang/translating.h"

#define KERNEL(body) "\n__global__ void k(int *a) { " body " }"

static kr_source source_of(const char *text)
{
    return (kr_source){
        .path = "k.cu", .text = text, .size_bytes = strlen(text), .language = KR_LANGUAGE_CUDA};
}

static kr_status port(const kr_source *source, const char *name, kr_translation *translation)
{
    kr_target target = able_target(KR_LANGUAGE_OPENCL);
    error.message[0] = '\0';
    return kr_translate(source, &(kr_entry){.name = name}, &target, &arena, translation, &error);
}

static void expect_all(const char *const cases[][2], size_t count, kr_status status)
{
    for (size_t i = 0; i < count; i++) {
        kr_source source = source_of(cases[i][0]);
        kr_status got = port(&source, "k", &(kr_translation){0});
        assert_contains(error.message, cases[i][1]);
        assert_int_equal(got, status);
    }
}

static void faults_name_their_place_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {KERNEL("a[0] = x;"), "k.cu:2:36: 'x' is not declared"},
        {"int f() { return 1; }" KERNEL("f();"), "k.cu:2:29: 'f' is a function of the host"},
        {"int n;" KERNEL("*a = n;"), "'n' is a variable of the host"},
        {"__device__ int f(int);" KERNEL("f(1);"), "'f' is declared but never defined"},
        {"__device__ void f(long) {} __device__ void f(float) {}" KERNEL("f(1);"),
         "more than one 'f' can take (int)"},
        {"__device__ void f(int &) {}" KERNEL("f(1);"), "'f' cannot take (int)"},
        {"template <class T> __device__ void f(T, T) {}" KERNEL("f(1, 2.0);"),
         "'f' cannot take (int, double)"},
        {KERNEL("float4 v, w = v + v;"), "'operator+' cannot take (float4, float4)"},
        {KERNEL("float4 v; v.xy;"), "'float4' has no member 'xy'"},
        {KERNEL("float4 v = 0;"), "cannot convert 'int' to 'float4'"},
        {KERNEL("static_assert(sizeof(int) == 2, \"narrow\");"), "static_assert fails: \"narrow\""},
        {KERNEL("int b[*a];"), "an array's length must be a constant"},
        {KERNEL("constexpr int n = *a;"), "a constexpr variable must be a constant"},
        {"__constant__ int c;" KERNEL("c = 1;"), "this is constant"},
        {"template <class T, int N = 2>\n__global__ void k(T *a) {}",
         "k.cu:2:17: 'k' is a template, template <class T, int N = 2>; name it"},
    };
    expect_all(cases, KR_COUNT(cases), KR_BAD_INPUT);
}

static void refusals_name_their_construct(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {KERNEL("asm volatile(\"exit;\");"), "k.cu:2:29: cannot translate inline PTX"},
        {"texture<float, 1> t;" KERNEL("*a = tex1Dfetch(t, 0);"), "a texture"},
        {KERNEL("thrust::sort(a, a + 2);"), "thrust::sort"},
        {KERNEL("typedef cub::WarpScan<int> Scan;"), "cub::WarpScan"},
        {"using namespace cub;" KERNEL("WarpScan<int> scan;"), "cub::WarpScan"},
        {KERNEL("std::complex<float> z;"), "std::complex"},
        {"__global__ void child() {}" KERNEL("child<<<1, 1>>>();"), "dynamic parallelism"},
        {"struct S { virtual __device__ void f() {} };" KERNEL("S s;"), "a virtual function"},
        {"struct S { int *p; __device__ ~S() { *p = 1; } };" KERNEL("S s;"), "a destructor"},
        {"struct S { int bits : 3; };" KERNEL("S s;"), "k.cu:1:16: cannot translate a bit-field"},
        {"struct S { int n[2], *p; __device__ S() : p(n) {} };" KERNEL("S s;"),
         "a pointer into its own object"},
        {"struct B { int n; char c; __device__ B() {} }; struct D : B { char d; };" KERNEL("D d;"),
         "the padding of its base"},
        {"#include <cooperative_groups.h>" KERNEL("cooperative_groups::this_grid().sync();"),
         "k.cu:2:61: cannot translate a barrier of the whole grid"},
        {KERNEL("a = new int;"), "'new'"},
        {KERNEL("delete a;"), "'delete'"},
        {KERNEL("int (*f)(int);"), "a function pointer"},
        {"__device__ int f(int n) { return n ? f(n - 1) : 0; }" KERNEL("f(*a);"), "recursion"},
        {"__device__ void f() {} __device__ void g() {}" KERNEL("auto h = *a ? f : g;"),
         "a pointer to the function"},
        {"__device__ void f(int) {} __device__ void f(float) {}" KERNEL("auto h = f;"),
         "a pointer to the function 'f'"},
        {KERNEL("__half h;"), "half precision"},
        {KERNEL("static int calls; calls++;"), "the static variable 'calls'"},
        {"template <class... T> __device__ void f(T...) {}" KERNEL("f(1);"), "a variadic template"},
    };
    expect_all(cases, KR_COUNT(cases), KR_UNSUPPORTED);
}

static void a_kernels_name_may_end_anywhere(void **state)
{
    (void)state;
    static const char *const names[] = {"k<", "k<n::", "k<::", "k<typename", "k<n::template"};
    kr_source source = source_of("namespace n {} template <class T> __global__ void k(T *a) {}");
    for (size_t i = 0; i < KR_COUNT(names); i++) {
        assert_int_equal(port(&source, names[i], &(kr_translation){0}), KR_BAD_INPUT);
        assert_contains(error.message, "before the file's end");
    }
}

static void endless_work_meets_a_limit(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"template <int N> struct S { enum { v = S<N + 1>::v }; };" KERNEL("*a = S<0>::v;"),
         "more than 200 templates within each other"},
        {"template <int N> __device__ void f() { f<N + 1>(); }" KERNEL("f<0>();"),
         "more than 200 templates within each other"},
        {"template <int N> __device__ void f() { if (N < 1 << 28) { f<2 * N>(); f<2 * N + 1>(); } "
         "}" KERNEL("f<1>();"),
         "more than 20000 instances"},
        {"constexpr int f() { for (;;) {} return 0; }" KERNEL("constexpr int n = f();"),
         "more than 1000000 steps"},
        {"constexpr int f(int n) { return f(n + 1); }" KERNEL("int b[f(0)];"),
         "constexpr calls that are nested this deep"},
    };
    expect_all(cases, KR_COUNT(cases), KR_UNSUPPORTED);
}

/* Each %1$zu in `pattern` is the number of the line. */
static const char *lines_of(const char *pattern, size_t count)
{
    kr_text text = {0};
    for (size_t i = 0; i < count; i++) {
        kr_text_format(&text, pattern, i);
    }
    return kr_text_finish(&text, &arena);
}

static void work_that_grows_as_a_square_meets_a_limit(void **state)
{
    (void)state;
    kr_source source = source_of(kr_arena_format(
        &arena, "__device__ void f() {} %s" KERNEL("%s"),
        lines_of("__device__ void f(int (*)[%1$zu + 1]);\n", 2000), lines_of("f();\n", 2000)));
    assert_int_equal(port(&source, "k", &(kr_translation){0}), KR_UNSUPPORTED);
    assert_contains(error.message, "more than 4000000 tries of overloads and specialisations");

    const kr_target glsl = able_target(KR_LANGUAGE_GLSL);
    source = source_of(kr_arena_format(&arena, KERNEL("%s"), lines_of("l%1$zu: ;\n", 1001)));
    assert_int_equal(kr_translate(&source, &(kr_entry){.name = "k"}, &glsl, &arena,
                                  &(kr_translation){0}, &error),
                     KR_UNSUPPORTED);
    assert_contains(error.message, "k.cu:1002:1: cannot translate more than 1000 labels");
}

/* Were each list of arguments parsed twice, this would not end. */
static void nested_arguments_are_parsed_once(void **state)
{
    (void)state;
    const char *type = "int";
    for (int depth = 0; depth < 60; depth++) {
        type = kr_arena_format(&arena, "Box<%s>", type);
    }
    kr_source source = source_of(kr_arena_format(
        &arena, "template <class T> struct Box { T item; char tag; };" KERNEL("*a = sizeof(%s);"),
        type));
    kr_translation translation;
    assert_ok(port(&source, "k", &translation), &error);
    assert_contains(translation.text, "*a = 244;");
}

static void what_only_the_host_uses_does_no_harm(void **state)
{
    (void)state;
    kr_source source = source_of(
        "template <class A, class B> struct Pick { enum { v = 1 }; };\n"
        "template <class B> struct Pick<std::string, B> { enum { v = 2 }; };\n"
        "struct Log { std::ostream *to; static const int level = 3; };\n"
        "__device__ int f(half) { asm(\"\"); }\n"
        "__device__ int f(int x) { return x; }" KERNEL("*a = f(Pick<int, int>::v + Log::level);"));
    kr_translation translation;
    assert_ok(port(&source, "k", &translation), &error);
    assert_contains(translation.text, "Pick_int_int_v = 1");
    assert_contains(translation.text, "Log_level = 3");
}

static void void_may_be_called_as_any_type(void **state)
{
    (void)state;
    kr_source source = source_of(KERNEL("void(); *a = (void(), 1);"));
    for (kr_language language = KR_LANGUAGE_GLSL; language <= KR_LANGUAGE_VULKAN; language++) {
        const kr_target target = able_target(language);
        kr_translation translation;
        assert_ok(
            kr_translate(&source, &(kr_entry){.name = "k"}, &target, &arena, &translation, &error),
            &error);
        assert_contains(translation.text, "a[0] = (0, 1);");
    }
}

static void an_address_is_a_number_only_where_there_are_pointers(void **state)
{
    (void)state;
    kr_source source = source_of(KERNEL("*a = (size_t)a % 16;"));
    kr_translation translation;
    assert_ok(port(&source, "k", &translation), &error);
    source = source_of(KERNEL("*(int *)a[1] = 0;"));
    kr_target target = able_target(KR_LANGUAGE_GLSL);
    assert_int_equal(
        kr_translate(&source, &(kr_entry){.name = "k"}, &target, &arena, &translation, &error),
        KR_UNSUPPORTED);
    assert_contains(error.message, "a cast between a pointer and an integer");
}

static void instances_have_readable_names(void **state)
{
    (void)state;
    kr_source source = source_of(
        "template <class T> struct Pair { T a, b; __device__ T sum() const { return a + b; } };\n"
        "template <class T, int N> __global__ void add(Pair<T> *p, T *x) { *x = p[N].sum(); }");
    kr_translation translation;
    assert_ok(port(&source, "add<unsigned int, 4 * 4>", &translation), &error);
    assert_string_equal(translation.entry, "add_uint_16");
    assert_contains(translation.text, "*x = Pair_uint_sum(p[16]);");
    assert_int_equal(port(&source, "add<4>", &translation), KR_BAD_INPUT);
    assert_contains(error.message, "template <class T, int N>; name it with arguments that fit");
}

static void a_constant_is_bound_only_when_the_host_fills_it(void **state)
{
    (void)state;
    kr_source source =
        source_of("namespace n { __constant__ int c[2] = {1, 2}; }" KERNEL("*a = n::c[*a];"));
    kr_translation translation;
    assert_ok(port(&source, "k", &translation), &error);
    assert_int_equal(translation.parameter_count, 1);
    source.filled_variables = (const char *[]){"n::c"};
    source.filled_variable_count = 1;
    assert_ok(port(&source, "k", &translation), &error);
    assert_int_equal(translation.parameter_count, 2);
    assert_string_equal(translation.parameters[1].name, "n::c");
}

static void a_heading_needs_no_body(void **state)
{
    (void)state;
    kr_source source = source_of(
        "__constant__ float scale[3] = {1, 2, 3};\n__device__ int unused, count;\n"
        "const __device__ int fixed = 1;\n"
        "__device__ void f() { extern volatile __shared__ int s[]; asm(\"\" : \"=r\"(count)); }\n"
        "template <class T> __global__ void k(const T *x, __half2 *y, float3 v)\n"
        "{ cub::Scan(scale[fixed]); f(); }");
    kr_signature signature;
    assert_ok(kr_describe_kernel(&source, "k<half>", &arena, &signature, &error), &error);
    assert_int_equal(signature.input_count, 5);
    assert_int_equal(signature.inputs[0].element.size_bytes, 2);
    assert_int_equal(signature.inputs[1].element.size_bytes, 4);
    assert_int_equal(signature.inputs[2].element.size_bytes, 12);
    assert_string_equal(signature.inputs[3].name, "scale");
    assert_true(((const float *)signature.inputs[3].initial_value)[2] == 3);
    assert_string_equal(signature.inputs[4].name, "count");
    assert_true(signature.uses_extern_shared);
}

/* The sizes are nvcc's. */
static void a_heading_lays_out_what_no_port_has(void **state)
{
    (void)state;
    kr_source source = source_of(
        "struct Tight { unsigned a : 3, b : 7; char c; };\n"
        "struct Loose { char c; int a : 25; short s : 9; char d; };\n"
        "__global__ void k(Tight *a, Loose *b, curandState *c, curandStatePhilox4_32_10_t *d,\n"
        "  __nv_bfloat162 *e, cufftDoubleComplex *f, clock_t *g, cudaExtent h) {}");
    static const uint32_t sizes[] = {4, 12, 48, 64, 4, 16, 8, 24};
    kr_signature signature;
    assert_ok(kr_describe_kernel(&source, "k", &arena, &signature, &error), &error);
    for (size_t i = 0; i < KR_COUNT(sizes); i++) {
        assert_int_equal(signature.inputs[i].element.size_bytes, sizes[i]);
    }
    assert_int_equal(signature.inputs[1].element.fields[10].offset_bytes, 10);
}

/* Unlike fminf, it gives back a NaN that comes first. */
static void the_standard_minimum_is_a_comparison(void **state)
{
    (void)state;
    kr_source source = source_of("__global__ void k(float *a) { *a = std::min(a[1], a[2]); }");
    kr_translation translation;
    assert_ok(port(&source, "k", &translation), &error);
    assert_contains(translation.text, "b < ");
    assert_null(strstr(translation.text, "fmin"));
}

static void a_kernels_arguments_may_be_the_files_macros(void **state)
{
    (void)state;
    kr_source source = source_of("#define REAL double\n#define HALF(n) (n / 2)\n#define TILE 32\n"
                                 "template <class T, int N> __global__ void k(T *x) { *x = N; }");
    kr_translation translation;
    assert_ok(port(&source, "k<REAL, HALF(TILE)>", &translation), &error);
    assert_string_equal(translation.entry, "k_double_16");
}

static void an_opencl_heading_takes_wide_vectors_and_halves(void **state)
{
    (void)state;
    kr_source source =
        source_of("typedef struct { char tag; float8 v; } row;\n"
                  "kernel void k(global row *a, global half3 *b, uchar16 c) { shuffle(); }");
    source.language = KR_LANGUAGE_OPENCL;
    kr_signature signature;
    assert_ok(kr_describe_kernel(&source, "k", &arena, &signature, &error), &error);
    assert_int_equal(signature.inputs[0].element.size_bytes, 64);
    assert_int_equal(signature.inputs[1].element.size_bytes, 8);
    assert_int_equal(signature.inputs[2].element.size_bytes, 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_name_their_place_and_cause),
        cmocka_unit_test(refusals_name_their_construct),
        cmocka_unit_test(a_kernels_name_may_end_anywhere),
        cmocka_unit_test(endless_work_meets_a_limit),
        cmocka_unit_test(work_that_grows_as_a_square_meets_a_limit),
        cmocka_unit_test(nested_arguments_are_parsed_once),
        cmocka_unit_test(what_only_the_host_uses_does_no_harm),
        cmocka_unit_test(void_may_be_called_as_any_type),
        cmocka_unit_test(an_address_is_a_number_only_where_there_are_pointers),
        cmocka_unit_test(instances_have_readable_names),
        cmocka_unit_test(a_constant_is_bound_only_when_the_host_fills_it),
        cmocka_unit_test(a_heading_needs_no_body),
        cmocka_unit_test(a_heading_lays_out_what_no_port_has),
        cmocka_unit_test(the_standard_minimum_is_a_comparison),
        cmocka_unit_test(a_kernels_arguments_may_be_the_files_macros),
        cmocka_unit_test(an_opencl_heading_takes_wide_vectors_and_halves),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
