/* The preprocessor, held against the host compiler's. */
#include <stdio.h>

#include "base/random.h"
#include "lang/preprocess/preprocess.h"
#include "support/testing.h"

/* The tokens, with a space after each; or the message. */
static kr_status spell(kr_source source, kr_text *spelled)
{
    static const kr_target target;
    static kr_error error;
    static kr_compiler compiler;
    compiler = (kr_compiler){.target = &target, .error = &error};
    if (setjmp(compiler.failed) == 0) {
        kr_tokens tokens = kr_preprocess(&compiler, &source, "");
        for (size_t i = 0; i + 1 < tokens.count; i++) {
            kr_text_format(spelled, "%s ", tokens.items[i].text);
        }
    } else {
        kr_text_append(spelled, error.message);
    }
    kr_arena_free(&compiler.arena);
    return compiler.status;
}

static void spell_both(kr_language language, const char *sample, kr_text *ours, kr_text *theirs)
{
    static const char *const defines[] = {"FLAG", "TWICE(x)=2*x"};
    const char *path = kr_test_write("sample.c", sample);
    const char *folder = kr_test_path("");
    char command[1024];
    kr_format(command, sizeof command, "cc %s -E -P -w -undef -DFLAG '-DTWICE(x)=2*x' '-I%s' '%s'",
              language == KR_LANGUAGE_CUDA ? "-x c++ -std=gnu++20" : "", folder, path);
    FILE *pipe = popen(command, "r");
    assert_non_null(pipe);
    kr_text output = {0};
    char bytes[4096];
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, pipe)) > 0;) {
        kr_text_append_bytes(&output, bytes, count);
    }
    assert_int_equal(pclose(pipe), 0);

    kr_source source = {path, sample, strlen(sample), defines, 2, &folder, 1, .language = language};
    if (spell(source, ours) != KR_OK) {
        fail_msg("%s", kr_text_string(ours));
    }
    source = (kr_source){
        .path = "cc", .text = output.data, .size_bytes = output.length, .language = language};
    assert_int_equal(spell(source, theirs), KR_OK);
    assert_true(theirs->length > 0);
    kr_text_free(&output);
}

static void compare_as(kr_language language, const char *sample)
{
    kr_text ours = {0};
    kr_text theirs = {0};
    spell_both(language, sample, &ours, &theirs);
    assert_string_equal(kr_text_string(&ours), kr_text_string(&theirs));
    kr_text_free(&ours);
    kr_text_free(&theirs);
}

static void compare_with_cc(const char *sample)
{
    compare_as(KR_LANGUAGE_OPENCL, sample);
}

static void expect_bytes(kr_language language, const char *bytes, size_t size_bytes,
                         const char *expected)
{
    kr_text spelled = {0};
    spell((kr_source){.path = "k", .text = bytes, .size_bytes = size_bytes, .language = language},
          &spelled);
    assert_string_equal(kr_text_string(&spelled), expected);
    kr_text_free(&spelled);
}

#define EXPECT(language, literal, expected)                                                        \
    expect_bytes(KR_LANGUAGE_##language, literal, sizeof(literal) - 1, expected)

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

static void hard_macros_expand_as_in_cc(void **state)
{
    (void)state;
    compare_with_cc("#define V(a, ...) v(a, ## __VA_ARGS__)\n#define W(...) w(0, "
                    "##__VA_ARGS__)\n#define E\nV(1,) V(1, E) V(, 2) W() W(E) W(W(1))");
    compare_with_cc("#define O(a, ...) a __VA_OPT__(+ (__VA_ARGS__) a##a) end\n#define E\n#define "
                    "P(a, ...) a##__VA_OPT__(b c)##d #__VA_OPT__(a  a)\nO(x) O(x,) O(x, E) O(x, 1, "
                    "2) P(p) P(p, 1) P(, 1)");
    compare_with_cc("#define E\n#define LATER(f) f E\n#define AGAIN(x) x\n#define R() 1 "
                    "LATER(R_)()()\n#define R_() R\nR() ; AGAIN(R()) ; AGAIN(AGAIN(R()))");
    compare_with_cc("#define L (\n#define F(x) [x]\n#define G F(1\n#define I(x) x\nG) F L 2) I(F L "
                    "3)) I(I)(4)");
    compare_with_cc("#define S(x) #x\n#define T(x) S(x)\n#define E\n#define H # ## #\n#define A(x, "
                    "y) [ x]y\nT(a E+b) T(a H b) T(A(,) A(1, 2)) S(a\nb/**/c) S(L\"w\" '\"')");
    compare_with_cc("#define J(a, b) a##b\n#define K(a, b) J(a, b)\nK(v, __COUNTER__) K(v, "
                    "__COUNTER__) K(l, __LINE__) J(1e, +) J(., 5) J(L, 'x') J(-, >) J(J, )(a, b)");
    compare_with_cc(
        "#define M 1\n#pragma push_macro(\"M\")\n#undef M\n#define M "
        "2\nM\n_Pragma(\"pop_macro(\\\"M\\\")\") M\n#define P(x) _Pragma(#x)\nP(omp for) M");
    compare_with_cc("#line 010 \"a\\\\b.c\" /* c */\n__LINE__ __FILE__ \\\n__LINE__\n#define N "
                    "40\n#line N\n\n__LINE__\n# 7 \"m\"\n__LI\\\nNE__ __FILE__\n#\n");
    compare_with_cc(
        "%:define D(a) a %:%: 1 <: :> <% %>\n/* c */ # /* d */ define X/**/(1)\nD(x) X");
}

static void cpp_is_read_as_in_cc(void **state)
{
    (void)state;
    compare_as(KR_LANGUAGE_CUDA, "#define x 1\nR\"d(x \")\" /*\n#error)d\" x u8\"x\" __LINE__\n#if "
                                 "1'000 == 1000 and not false\nyes\n#endif");
    EXPECT(CUDA, "a::b<c<d<::e>>> k<<<1'0, 2>>>(f or g)",
           "a :: b < c < d < :: e >> > k <<< 10 , 2 >> > ( f || g ) ");
    EXPECT(OPENCL, "a ? b ::c or R\"(\"", "a ? b : : c or R \"(\" ");
    EXPECT(CUDA, "#pragma pack(push, 1)\nstruct A;\n#pragma pack(pop)\nstruct B;",
           "struct __attribute__ ( ( packed ) ) A ; struct B ; ");
    EXPECT(CUDA,
           "#include <fstream>\n#include \"cuda_runtime.h\"\n#if LIBRARY(1, 2)\n#else\nb\n#endif",
           "b ");
    EXPECT(CUDA, "#include <a.h>\n#include <stdio.h>\n#include \"b.h\"\n#error no",
           "k:4:2: #error no; the included files 'a.h', 'b.h' were not found (-I adds a folder)");
}

/* Names, punctuation and calls, with brackets that match. Every macro takes any arguments. */
static void add_random_tokens(kr_random *random, kr_text *text, unsigned depth, bool has_parameters)
{
    static const char *const atoms[] = {"M0",
                                        "M1",
                                        "M2",
                                        "M3",
                                        "M4",
                                        "x",
                                        ",",
                                        "+",
                                        "\"s\\n\"",
                                        "E",
                                        "JOIN(M, 1)",
                                        "JOIN(, M2)",
                                        "a",
                                        "a",
                                        "__VA_ARGS__",
                                        "#a",
                                        "__VA_OPT__(a, M3)"};
    enum {
        PLAIN_ATOMS = 12,
        MACROS = 5
    };
    for (uint64_t count = kr_random_below(random, 4) + (depth == 2); count > 0; count--) {
        if (depth > 0 && kr_random_below(random, 3) == 0) {
            bool is_named = kr_random_below(random, 4) > 0;
            kr_text_format(text, " %s(", is_named ? atoms[kr_random_below(random, MACROS)] : "");
            add_random_tokens(random, text, depth - 1, has_parameters);
            kr_text_append(text, ")");
        } else {
            kr_text_format(
                text, " %s",
                atoms[kr_random_below(random, has_parameters ? KR_COUNT(atoms) : PLAIN_ATOMS)]);
        }
    }
}

/* The standard leaves open some of the spaces that # makes. */
static void drop_spaces(kr_text *text)
{
    size_t length = 0;
    for (size_t i = 0; i <= text->length; i++) {
        text->data[length] = text->data[i];
        length += text->data[i] != ' ';
    }
}

static void random_macros_expand_as_in_cc(void **state)
{
    (void)state;
    kr_random random = kr_random_start(1, 0);
    kr_text sample = {0};
    kr_text_append(&sample, "#define E\n#define JOIN(a, b) a##b\n");
    for (int program = 0; program < 500; program++) {
        for (int i = 0; i < 5; i++) {
            bool has_parameters = kr_random_below(&random, 3) > 0;
            kr_text_format(&sample, "#undef M%d\n#define M%d%s", i, i,
                           has_parameters ? "(a, ...)" : "");
            add_random_tokens(&random, &sample, 2, has_parameters);
            kr_text_append(&sample, "\n");
        }
        kr_text_format(&sample, "program%d M0(M1)", program);
        add_random_tokens(&random, &sample, 2, false);
        kr_text_append(&sample, ";\n");
    }
    kr_text ours = {0};
    kr_text theirs = {0};
    spell_both(KR_LANGUAGE_OPENCL, sample.data, &ours, &theirs);
    drop_spaces(&ours);
    drop_spaces(&theirs);
    for (char *a = ours.data, *b = theirs.data; a || b;) {
        assert_true(a && b);
        assert_string_equal(strsep(&a, ";"), strsep(&b, ";"));
    }
    kr_text_free(&sample);
    kr_text_free(&ours);
    kr_text_free(&theirs);
}

static void add_random_condition(kr_random *random, kr_text *text, unsigned depth)
{
    static const char *const atoms[] = {
        "0", "1", "7", "2u", "0x10L", "'a'", "NONE", "defined FLAG", "TWICE(3)", "-5"};
    static const char *const operators[] = {"+",     "-",     "*",     "&",         "|",  "^",
                                            "<",     ">=",    "==",    "!=",        "&&", "||",
                                            "? 3 :", "/ 3 +", "% 5 -", "+ 1 >> 2 |"};
    static const char *const signs[] = {"", "", "-", "~", "!"};
    if (depth == 0) {
        kr_text_format(text, " %s", atoms[kr_random_below(random, KR_COUNT(atoms))]);
        return;
    }
    bool has_brackets = kr_random_below(random, 2);
    kr_text_format(text, " %s%s", signs[kr_random_below(random, KR_COUNT(signs))],
                   has_brackets ? "(" : "");
    add_random_condition(random, text, depth - 1);
    kr_text_format(text, " %s", operators[kr_random_below(random, KR_COUNT(operators))]);
    add_random_condition(random, text, depth - 1);
    kr_text_repeat(text, ')', has_brackets);
}

static void random_conditions_decide_as_in_cc(void **state)
{
    (void)state;
    kr_random random = kr_random_start(2, 0);
    kr_text sample = {0};
    for (int i = 0; i < 500; i++) {
        kr_text_append(&sample, "#if (");
        add_random_condition(&random, &sample, 3);
        kr_text_format(&sample, ") %s\n%d\n#endif\n", i % 2 ? "> 0" : "& 1", i);
    }
    compare_with_cc(sample.data);
    kr_text_free(&sample);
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
    compare_with_cc("#define IN(name) <name.h>\n#include IN(again)\n#if __has_include(\"once.h\") "
                    "&& !__has_include(<none.h>) && defined __has_include && "
                    "__has_include(IN(once))\nyes\n#endif");
}

static void encodings_change_nothing(void **state)
{
    (void)state;
    EXPECT(OPENCL, "#define A 1\r// c\rA \\\r__LINE__\r", "1 4 ");
    EXPECT(OPENCL, "a\r\n\x1A", "a ");
    EXPECT(OPENCL, "a\n\0", "a ");
    EXPECT(OPENCL,
           "\xFF\xFE"
           "a\0/\0/\0\x68\x88\r\0\n\0b\0",
           "a b ");
    EXPECT(OPENCL, "\xFE\xFF\0a\0\n\0b", "a b ");
    EXPECT(OPENCL, "a // \x95\x5C\nb // \xC3\xA9\\\nc", "a b "); /* Shift-JIS, then UTF-8 */
    EXPECT(OPENCL,
           "a\xC2\xA0"
           "b",
           "a b ");
    EXPECT(OPENCL, "a\n\0b c d", "k:2: binary data (byte 0x00), not text");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(macros_expand_as_in_cc),
        cmocka_unit_test(hard_macros_expand_as_in_cc),
        cmocka_unit_test(cpp_is_read_as_in_cc),
        cmocka_unit_test(random_macros_expand_as_in_cc),
        cmocka_unit_test(random_conditions_decide_as_in_cc),
        cmocka_unit_test(encodings_change_nothing),
        cmocka_unit_test(conditions_decide_as_in_cc),
        cmocka_unit_test(files_are_read_as_in_cc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
