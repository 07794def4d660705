/* The preprocessor, held against the host compiler's. */
#include <stdio.h>

#include "lang/preprocess/preprocess.h"
#include "support/testing.h"

/* The tokens, with a space after each. */
static void spell(const kr_source *source, kr_text *spelled)
{
    static kr_error error;
    static kr_compiler compiler;
    compiler = (kr_compiler){.target = &(kr_target){0}, .error = &error};
    if (setjmp(compiler.failed) != 0) {
        fail_msg("%s", error.message);
    }
    kr_tokens tokens = kr_preprocess(&compiler, source, "");
    for (size_t i = 0; i + 1 < tokens.count; i++) {
        kr_text_format(spelled, "%s ", tokens.items[i].text);
    }
    kr_arena_free(&compiler.arena);
    compiler.target = NULL;
}

static void compare_with_cc(const char *sample)
{
    static const char *const defines[] = {"FLAG", "TWICE(x)=2*x"};
    const char *path = kr_test_write("sample.c", sample);
    const char *folder = kr_test_path("");
    char command[1024];
    kr_format(command, sizeof command, "cc -E -P -w -undef -DFLAG '-DTWICE(x)=2*x' '-I%s' '%s'",
              folder, path);
    FILE *pipe = popen(command, "r");
    assert_non_null(pipe);
    char output[4096];
    size_t size_bytes = fread(output, 1, sizeof output, pipe);
    assert_int_equal(pclose(pipe), 0);

    kr_text ours = {0};
    kr_text theirs = {0};
    spell(&(kr_source){path, sample, strlen(sample), defines, 2, &folder, 1,
                       .language = KR_LANGUAGE_OPENCL},
          &ours);
    spell(&(kr_source){.path = "cc", .text = output, .size_bytes = size_bytes}, &theirs);
    assert_true(theirs.length > 0);
    assert_string_equal(kr_text_string(&ours), kr_text_string(&theirs));
    kr_text_free(&ours);
    kr_text_free(&theirs);
}

static void macros_expand_as_in_cc(void **state)
{
    (void)state;
    compare_with_cc("#define A B + A\n#define B A + 1\nA B TWICE(TWICE(FLAG)) TWICE __LINE__");
    compare_with_cc("#define f(a) a*g\n#define g(a) f(a)\n#define h g\nf(2)(9) h\n(h(1))");
    compare_with_cc("#define S(x) #x\n#define T(x) S(x)\nS( a  +\"q\\n\" '\\'' ) T(TWICE(3)) S()");
    compare_with_cc(
        "#define J(a, b, c) a##b##c\nJ(x,1,2) J(,,) J(,y,) J(<,,<) J(FL,A,G) J(a b,c d,e)");
    compare_with_cc("#define V(a, ...) v(a, ##__VA_ARGS__) #__VA_ARGS__\n#define N(rest...) rest\n"
                    "V(1) V(1, (2, 3), 4) N(5, 6) N()");
    compare_with_cc("#define E\n#define O (1)\n#define Z() z\nE O Z() Z E ()\n#undef O\nO");
    compare_with_cc("TWICE(\n#ifdef FLAG\nyes\n#else\nno\n#endif\n)\n#line 70\n__LINE__");
}

static void conditions_decide_as_in_cc(void **state)
{
    (void)state;
    compare_with_cc(
        "#if -1 < 0u\na\n#elif defined FLAG && !defined(NONE) && NONE == 0\nb\n#else\nc\n#endif");
    compare_with_cc("#if 0 && 1 / 0\ndon't\n#if (\n#nonsense\n#endif\n#else\nb\n#endif");
    compare_with_cc(
        "#if -7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4 && (1 ? 'a' : 0) == 97 && "
        "1 << 40 > 0xFFFFFFFF && (6 & 3 | 8 ^ 1) == 11 && 2 >= 2\nyes\n#else\nno\n#endif");
}

static void files_are_read_as_in_cc(void **state)
{
    (void)state;
    kr_test_write("once.h", "#pragma once\nonce\n");
    kr_test_write("again.h", "again\n");
    compare_with_cc("#include \"once.h\"\n#include <once.h>\n#define H \"again.h\"\n#include H\n"
                    "#include <again.h>\n");
    compare_with_cc("\xEF\xBB\xBF#define LO\\\r\nNG a /* \xE9\xFF\r\n */ b\r\nLONG // c \\\r\nd\r\n"
                    "1e+3 .5f a+++b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(macros_expand_as_in_cc),
        cmocka_unit_test(conditions_decide_as_in_cc),
        cmocka_unit_test(files_are_read_as_in_cc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
