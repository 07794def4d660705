/* Bad sources, refusals and limits. */
#include <stdlib.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "lang/translating.h"

#define KERNEL(body) "kernel void k(global int *a, global int *b) {\n" body "\n}"

static void expect(const char *source, kr_status status, const char *message)
{
    kr_translation translation;
    error.message[0] = '\0';
    kr_status got =
        try_translating(source, (kr_entry){0}, able_target(KR_LANGUAGE_GLSL), &translation);
    assert_contains(error.message, message);
    assert_int_equal(got, status);
}

static void faults_name_their_place_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {KERNEL("a[0] = x;"), "k.cl:2:8: 'x' is not declared"},
        {KERNEL("a[0] = 1"), "k.cl:3:1: expected ';' before '}'"},
        {KERNEL("const int c = 1; c = 2;"), "k.cl:2:18: this is constant"},
        {KERNEL("float2 v; v.z = 1;"), "k.cl:2:13: 'float2' has no member 'z'"},
        {KERNEL("a[0] = 1.0f % 2;"), "k.cl:2:8: '%' cannot take 'float' and 'int'"},
        {KERNEL("int4 v = (int4)(1, 2);"), "needs 4 components, not 2"},
        {KERNEL("int c[a[0]];"), "an array's length must be a constant"},
        {KERNEL("struct { struct s; } v;"), "k.cl:2:8: a struct or union needs a member"},
        {KERNEL("break;"), "outside any loop"},
        {KERNEL("k(a, b);"), "k.cl:2:1: 'k' is recursive"},
        {KERNEL("/* open"), "k.cl:2:1: this comment never ends"},
        {"#if 1\n", "k.cl:1:2: this #if has no #endif"},
        {"\n#error no  way", "k.cl:2:2: #error no way"},
        {"#include \"absent.h\"", "cannot find the included file 'absent.h'"},
        {"#define F(a, b)\nF(1)", "k.cl:2:1: macro 'F' takes 2 arguments, not 1"},
        {"kernel void kk(void) {}", "unknown kernel 'k'; did you mean 'kk'?"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        expect(cases[i][0], KR_BAD_INPUT, cases[i][1]);
    }
}

static void refusals_name_their_construct(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {KERNEL("goto in; if (*a) { in:; }"),
         "k.cl:2:1: cannot translate a goto into a block to GLSL"},
        {KERNEL("float8 v = 1; *a = dot(v, v);"), "dot of a float8"},
        {KERNEL("struct __attribute__((packed)) { char c; int i; } s;"), "packing that changes"},
        {KERNEL("struct __attribute__((packed)) p { int i; }; struct { char c; struct p m; } s;"),
         "packing that changes"},
        {KERNEL("struct __attribute__((packed)) p { int i; }; *a = ((global struct p *)((global "
                "char *)b + 1))->i;"),
         "may not be aligned"},
        {KERNEL("half h = 1;"), "half precision"},
        {KERNEL("a[0] = get_global_id(0) << 32;"), "a shift of a size_t by 32 bits or more"},
        {KERNEL("for (;;) switch (*a) { case 0: switch (*b) { case 0: continue; } }"),
         "a continue that leaves two switches"},
        {KERNEL("*a = a < b;"), "comparing pointers into different variables"},
        {KERNEL("*a = a == b;"), "comparing pointers into different variables"},
        {KERNEL("**(global int *global *)a = 1;"), "a pointer that is kept in 'a'"},
        {"kernel void k(read_only image2d_t i) {}", "an image"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        expect(cases[i][0], KR_UNSUPPORTED, cases[i][1]);
    }
}

static void a_targets_limits_are_kept(void **state)
{
    (void)state;
    kr_translation translation;
    kr_target target = {.language = KR_LANGUAGE_GLSL, .max_buffers = 2};
    assert_ok(try_translating(KERNEL("*a = *b * 0.5;"), (kr_entry){0}, target, &translation),
              &error);
    assert_int_equal(
        try_translating(KERNEL("*a = *b;"), (kr_entry){.watch_loops = true}, target, &translation),
        KR_UNSUPPORTED);
    assert_contains(error.message, "3 buffers");
    assert_ok(
        try_translating(KERNEL("*b = 1;"), (kr_entry){.watch_loops = true}, target, &translation),
        &error);
    assert_true(translation.parameters[0].is_unbound);
    assert_contains(translation.text, "binding = 0) buffer kr_buffer_0 { int b[]; }");
    assert_int_equal(try_translating(KERNEL("*a = *b * 3L;"), (kr_entry){0}, target, &translation),
                     KR_UNSUPPORTED);
    assert_contains(error.message, "64-bit integer");
}

/* `shape` is a start, a part to repeat, a middle, another part to repeat, and an end. */
static const char *repeated(const char *const shape[5], size_t count)
{
    kr_text text = {0};
    for (size_t part = 0; part < 5; part++) {
        for (size_t i = 0; i < (part % 2 ? count : 1); i++) {
            kr_text_append(&text, shape[part]);
        }
    }
    return kr_text_finish(&text, &arena);
}

static void deep_nesting_is_refused_and_shallow_is_not(void **state)
{
    (void)state;
    static const char *const shapes[][5] = {
        {"*a = ", "(", "1", ")", ";"},
        {"*a = 1", " + *a", "", "", ";"},
        {"*a = ", "~", "1", "", ";"},
        {"", "*a = ", "1", "", ";"},
        {"*a = ", "*a ? 1 : ", "1", "", ";"},
        {"*a = ", "a[", "1", "]", ";"},
        {"", "{", "", "}", ""},
        {"", "if (*a) ; else ", ";", "", ""},
        {"int c", "[1]", "", "", ";"},
        {"int c = ", "{", "1", "}", ";"},
        {"#define F(x) x\n*a = ", "F(", "1", ")", ";"},
        {"#if ", "(", "1", ")", "\n#endif"},
    };
    for (size_t i = 0; i < KR_COUNT(shapes); i++) {
        expect(kr_arena_format(&arena, KERNEL("%s"), repeated(shapes[i], 300)), KR_OK, "");
        expect(kr_arena_format(&arena, KERNEL("%s"), repeated(shapes[i], 20000)), KR_BAD_INPUT,
               "more than");
    }
}

static void sizes_have_limits(void **state)
{
    (void)state;
    expect(repeated((const char *[]){"", "        ", "", "", " "}, KR_MIB), KR_BAD_INPUT,
           "larger than 8 MiB");
    expect(KERNEL("int big[1 << 20][1 << 20];"), KR_BAD_INPUT, "larger than 16 MiB");
    expect(repeated((const char *[]){"#define D(x) x x\n", "D(", "1", ")", ""}, 40), KR_BAD_INPUT,
           "more than 4000000 tokens");
    const char *path = kr_test_write("self.h", "#include \"self.h\"\n");
    expect(kr_arena_format(&arena, "#include \"%s\"", path), KR_BAD_INPUT, "more than 64 deep");
}

static void damaged_sources_end_in_a_port_or_a_message(void **state)
{
    (void)state;
    kr_file file;
    assert_ok(kr_file_read("tests/lang/kernels/statements.cl", KR_MIB, &file, &error), &error);
    kr_random random = kr_random_start(1, 0);
    for (int round = 0; round < 300; round++) {
        char *text = kr_arena_copy(&arena, file.data, file.size_bytes);
        size_t length = 1 + kr_random_below(&random, 8);
        size_t from = kr_random_below(&random, file.size_bytes - length);
        memcpy(text + kr_random_below(&random, file.size_bytes - length), file.data + from, length);
        kr_translation translation;
        kr_entry entry = {.name = round % 3 ? "control" : "layouts"};
        kr_target target = able_target(round % 2 ? KR_LANGUAGE_CUDA : KR_LANGUAGE_GLSL);
        if (try_translating(text, entry, target, &translation) == KR_OK) {
            assert_contains(translation.text, entry.name);
        } else {
            assert_true(kr_starts_with(error.message, "k.cl:"));
        }
    }
    free(file.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_name_their_place_and_cause),
        cmocka_unit_test(refusals_name_their_construct),
        cmocka_unit_test(a_targets_limits_are_kept),
        cmocka_unit_test(deep_nesting_is_refused_and_shallow_is_not),
        cmocka_unit_test(sizes_have_limits),
        cmocka_unit_test(damaged_sources_end_in_a_port_or_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
