/* A job file's steps, as a pass takes them. */
#include <string.h>

#include "job/loading.h"
#include "plan/walk.h"

static const char source[] =
    "kernel void move(int k, global const int *from, global int *to) { to[0] = from[k]; }\n"
    "kernel void raise(global int *flag) { *flag = 1; }";

static const char buffers[] = "a, b = zero[4]\nflag=zero[1]\n--groups 1\n";

static const char *with_buffers(const char *lines)
{
    static char text[400];
    kr_format(text, sizeof text, "%s%s", buffers, lines);
    return text;
}

/* Each launch of `move` as GROUPS:K:FROM>TO, each copy as FROM=TO, and each look at a flag as ?. */
static void assert_pass(const char *lines, unsigned flags_set, const char *wanted)
{
    kr_walk walk = kr_walk_start(&kr_test_load(source, with_buffers(lines))->plan);
    kr_text text = {0};
    for (const kr_step *step = kr_walk_next(&walk); step; step = kr_walk_next(&walk)) {
        kr_step now;
        kr_error error;
        assert_ok(kr_walk_resolve(&walk, step, &now, &error), &error);
        if (step->kind == KR_STEP_WHILE) {
            kr_text_append(&text, kr_walk_decide(&walk, flags_set & 1) ? "? " : "?! ");
            flags_set >>= 1;
        } else if (step->kind == KR_STEP_COPY) {
            kr_text_format(&text, "%u=%u ", now.buffers[0], now.buffers[1]);
        } else if (now.argument_count == 3) {
            kr_text_format(&text, "%u:%u:%u>%u ", now.groups[0], now.arguments[0].value.as_uint,
                           now.arguments[1].buffer, now.arguments[2].buffer);
        }
    }
    assert_string_equal(text.data, wanted);
    kr_text_free(&text);
}

static void loops_count_and_swap(void **state)
{
    (void)state;
    assert_pass("repeat 2 as outer\n  repeat 1 + 1 as inner  # a comment\n"
                "\tlaunch move k = 10 * outer + inner from=a 'to=b' --global 300*inner+1\n"
                "  end\n  swap a b\nend\ncopy a b\nlaunch raise",
                0, "1:0:0>1 2:1:0>1 1:10:1>0 2:11:1>0 0=1 ");
}

static void a_flag_ends_its_loop_and_so_does_the_limit(void **state)
{
    (void)state;
    static const char lines[] =
        "repeat while flag at most 3 as t\nzero flag\n"
        "launch move k=t from=a to=b\nlaunch raise\nswap a b\nend\ncopy a b";
    assert_pass(lines, 0, "3=2 1:0:0>1 ? 1=0 ");
    assert_pass(lines, 1, "3=2 1:0:0>1 ? 3=2 1:1:1>0 ? 0=1 ");
    assert_pass(lines, 7, "3=2 1:0:0>1 ? 3=2 1:1:1>0 ? 3=2 1:2:0>1 ?! 1=0 ");
}

static void later_turns_count_for_the_largest_grid(void **state)
{
    (void)state;
    kr_loaded *job = kr_test_load(
        source, with_buffers("repeat while flag at most 99 as k\n"
                             "launch move from=a to =b --groups 1<<k \\\nlaunch raise\nend"));
    uint32_t largest[KR_MAX_KERNELS][3];
    kr_error error;
    assert_ok(kr_plan_survey(&job->plan, largest, &(uint32_t){0}, &error), &error);
    assert_int_equal(largest[0][0], 1U << 31);
}

static void launches_share_a_build_where_they_can(void **state)
{
    (void)state;
    kr_loaded *job =
        kr_test_load(source, with_buffers("launch move k=0 from=a to=b\nlaunch raise\n"
                                          "launch k.cl:move k=1 from=b to=a --groups 2\n"
                                          "launch move k=0 from=a to=b --local 2"));
    assert_int_equal(job->plan.kernel_count, 3);
    assert_int_equal(job->plan.steps[2].kernel, 0);
}

static void only_a_job_that_reads_what_it_writes_is_one_shot(void **state)
{
    (void)state;
    static const struct {
        const char *body;
        const char *lines;
        kr_repetition repetition;
    } cases[] = {
        {"y[0] = x[0];", "", KR_REPEATABLE},
        {"int *p = y + 1; put(p++, x); if (y != x) *p = 2;", "", KR_REPEATABLE},
        {"y[0] += x[0];", "", KR_ONE_SHOT},
        {"y[0]++;", "", KR_ONE_SHOT},
        {"y[y[1]] = 1;", "", KR_ONE_SHOT},
        {"int *p = x; for (int i = 0; i < 2; i++) { y[i] = *p; p = y; }", "", KR_ONE_SHOT},
        {"put(y, x[0] ? x : y);", "", KR_ONE_SHOT},
        {"y[0] = *same(y);", "", KR_ONE_SHOT},
        {"atomicAdd(y, 1);", "", KR_ONE_SHOT},
        {"const int *p = y; *(int *)p += 1;", "", KR_ONE_SHOT},
        {"asm(\"\");", "", KR_ONE_SHOT},
        {"y[0] = x[0];", "launch k x=y\ncopy y x", KR_ONE_SHOT},
        {"y[0] = x[0];", "launch k\nlaunch k x=y y=x", KR_ONE_SHOT},
        {"y[0] = x[0];", "launch k\nswap x y", KR_ONE_SHOT},
        {"y[0] += x[0];", "zero y\nlaunch k", KR_REPEATABLE},
        {"y[0] += x[0];", "launch k\nzero y", KR_ONE_SHOT},
        {"y[0] += x[0];", "--repetition evolving", KR_EVOLVING},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        char text[400];
        char lines[100];
        kr_format(text, sizeof text,
                  "__device__ void put(int *to, int *from) { *to = *from; }\n"
                  "__device__ int *same(int *p) { return p; }\n"
                  "__global__ void k(int *x, int *y) { %s }",
                  cases[i].body);
        kr_format(lines, sizeof lines, "x,y=zero[4]\n--groups 1\n%s", cases[i].lines);
        const kr_plan *plan = &kr_test_load(text, lines)->plan;
        assert_int_equal(plan->repetition, cases[i].repetition);
        assert_true(i > 3 || (plan->buffers[0].role & ~plan->buffers[1].role & KR_UNCHANGED));
    }
}

static void the_form_of_the_text_changes_nothing(void **state)
{
    (void)state;
    assert_pass("\r\n# caf\xE9\r\n  launch\xA0move k=2 from=\"a\" to=b\r\nlaunch raise \r", 0,
                "1:2:0>1 ");
}

static void faults_name_their_line_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"lanch raise", "t.job:5", "did you mean 'launch'?"},
        {"launch raise\nother.cl", "t.job:6", "there is no file"},
        {"launch rase", "t.job:5", "did you mean 'raise'?"},
        {"launch raise flg=a", "t.job:5", "did you mean 'flag'?"},
        {"launch raise --api cuda", "t.job:5", "unknown option of a launch"},
        {"launch move k=0 from=a to=c\nlaunch raise\nzero b", "t.job:5", "no buffer 'c'"},
        {"launch raise\nrepeat 2\nswap a b", "t.job:6", "has no 'end'"},
        {"launch raise\nend", "t.job:6", "has no 'repeat'"},
        {"repeat 2\nend", "t.job:6", "empty"},
        {"repeat 2\nk=1\nend", "t.job:6", "in a loop"},
        {"repeat while flag\nlaunch raise\nend", "t.job:5", "at most TURNS"},
        {"repeat until flag\nlaunch raise\nend", "t.job:5", "at most TURNS"},
        {"repeat while flag > 0.1 at most 9\nlaunch raise\nend", "t.job:5", "let a kernel"},
        {"repeat 1\nrepeat 1\nrepeat 1\nrepeat 1\nrepeat 1", "t.job:9", "more than 4 deep"},
        {"launch raise\nlaunch raise flag=a\nswap a flag\nswap a b", "t.job:7", "of one size"},
        {"repeat while a at most 2\nlaunch raise flag=a\nlaunch raise\nend\nswap a b", "t.job:5",
         "one number"},
        {"repeat 1G\nlaunch raise\nlaunch raise flag=a\nend\nswap a b", "t.job",
         "more than 1000000 steps"},
        {"launch raise\nrepeat 3 as t\nlaunch move k=6/(2-t) from=a to=b\nend", "t.job:7",
         "on turn 2, it divides"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        const char *message = kr_test_refusal(source, with_buffers(cases[i][0]));
        assert_contains(message, cases[i][1]);
        assert_contains(message, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_count_and_swap),
        cmocka_unit_test(a_flag_ends_its_loop_and_so_does_the_limit),
        cmocka_unit_test(later_turns_count_for_the_largest_grid),
        cmocka_unit_test(launches_share_a_build_where_they_can),
        cmocka_unit_test(only_a_job_that_reads_what_it_writes_is_one_shot),
        cmocka_unit_test(the_form_of_the_text_changes_nothing),
        cmocka_unit_test(faults_name_their_line_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, kr_test_unload);
}
