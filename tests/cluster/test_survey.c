/* `survey` on this machine's own CPU. What needs a time to be right is in tests/simulated. */
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cluster/mpi.h"

#define COLUMNS "mass,x,y,z,vx,vy,vz\n"
#define SMALL "survey launch pattern=chain --api openmp --budget 0.01"

static kr_arena arena;

/* A node that works in a folder of its own, which is its system's root too. */
static kr_test_node node_in(const char *name, const char *online_processors)
{
    const char *folder = kr_test_path(name);
    kr_test_command("mkdir -p %s/sys/devices/system/cpu %s/sys/fs/cgroup/job/step %s/proc/self",
                    folder, folder, folder);
    kr_test_write(kr_arena_format(&arena, "%s/sys/devices/system/cpu/online", name),
                  online_processors);
    return (kr_test_node){
        name, 1,
        .before = kr_arena_format(&arena, KR_TEST_NO_DRIVERS " KERNELRACE_SYSTEM_ROOT=%s env -C %s",
                                  folder, folder)};
}

static void with_no_words_it_is_the_quick_suite_and_few_threads_are_told(void **state)
{
    (void)state;
    const kr_test_node nodes[] = {{"a", 2, .before = KR_TEST_NO_DRIVERS " OMP_NUM_THREADS=1"}, {0}};
    kr_outcome run = kr_test_on_nodes(nodes, "survey --budget 0.01 --json -");
    assert_int_equal(run.code, 0);
    json_t *results = kr_json_parse(run.out);
    json_t *races = kr_json_at(results, "races");
    assert_int_equal(json_array_size(races), 9);
    assert_true(json_is_false(kr_json_at(races, "0/fresh_workers")));
    if (kr_json_number(results, "devices/0/rank_processors") > 1) {
        assert_contains(run.err, "warning: OMP_NUM_THREADS keeps OpenMP to 1 of");
        assert_int_equal(kr_test_count_of(run.out, "OMP_NUM_THREADS keeps"), 9);
    }
}

static void a_bound_rank_is_flagged_before_it_measures(void **state)
{
    (void)state;
    kr_test_node nodes[] = {node_in("a", "0-1023,1025\n"), node_in("b", "0-1023,1025\n"), {0}};
    kr_test_write("a/proc/self/cgroup", "0::/job/step\n");
    kr_test_write("a/sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    kr_test_write("a/sys/fs/cgroup/job/cpu.max", "50000 100000\n");
    nodes[1].before = kr_arena_format(&arena, "%s taskset -c %d", nodes[1].before, sched_getcpu());
    kr_outcome run = kr_test_on_nodes(nodes, SMALL " --json -");
    assert_int_equal(run.code, 0);
    const char *warning = strstr(run.err, "rank 0 is bound to 1 of the node's 1025 processors");
    assert_true(warning && warning < strstr(run.err, "racing"));
    assert_int_equal(kr_test_count_of(run.err, "--bind-to none"), 1);
    json_t *results = kr_json_parse(run.out);
    assert_true(json_is_true(kr_json_at(results, "devices/1/bound")));
    assert_contains(kr_json_text(results, "races/1/warnings/0"), "rank 1 is bound to 1 of");
    assert_string_equal(kr_json_text(results, "flags/1/kind"), "bound");
}

static void assert_refused(const kr_test_node *nodes, const char *words, const char *message)
{
    const char *earlier = kr_test_write("earlier.json", "kept");
    kr_outcome run = kr_test_on_nodes(nodes, "%s --json %s", words, earlier);
    assert_int_equal(run.code, 2);
    assert_contains(run.err, message);
    assert_int_equal(kr_test_count_of(run.err, "kernelrace:"), 1);
    assert_string_equal(run.out, "");
    assert_string_equal(kr_test_command("cat %s", earlier).out, "kept");
}

static void bad_input_on_one_rank_ends_the_job_before_it_measures(void **state)
{
    (void)state;
    const kr_test_node nodes[] = {node_in("a", ""), node_in("b", ""), node_in("c", ""), {0}};
    const char *bodies = COLUMNS "1,0,0,0,0,0,0\n1,1,0,0,0,0,0\n";
    const char *words = "survey nbody bodies=b.csv";
    kr_test_write("a/b.csv", bodies);
    kr_test_write("c/b.csv", bodies);
    assert_refused(nodes, words, "rank 1, on b: ");
    kr_test_write("b/b.csv", COLUMNS "1,0,0,0,0,0,0\n1,1.5,0,0,0,0,0\n");
    assert_refused(nodes, words,
                   "rank 1, on b: the files that it read differ from those of rank 0");
}

static void what_makes_no_sense_is_refused(void **state)
{
    (void)state;
    const kr_test_node nodes[] = {{"a", 2, .before = KR_TEST_NO_DRIVERS}, {0}};
    assert_refused(nodes, SMALL " --save end.csv", "does not take --save");
    assert_refused(nodes, SMALL " --device 1", "no node has a device 1; the last is 0");
    assert_refused(nodes, SMALL " --report /no/such/folder/page.html", "page.html");
}

static void an_api_that_no_node_has_runs_nothing(void **state)
{
    (void)state;
    const kr_test_node nodes[] = {{"a", 1, .before = KR_TEST_NO_DRIVERS}, {0}};
    kr_outcome run = kr_test_on_nodes(nodes, "survey nbody --api vulkan");
    assert_int_equal(run.code, 3);
    assert_contains(run.out, "Nothing was timed on 1 node.");
    assert_contains(run.out, "No node has Vulkan");
}

/* The rank of node a leaves its process's number in a file. A race of one lane takes about a second
 * whatever its budget, so it is the sizes that make it last. */
static pid_t start_a_long_survey(const char *sizes, const char *path)
{
    kr_test_node nodes[] = {node_in("a", ""), node_in("b", ""), {0}};
    nodes->before =
        kr_arena_format(&arena, "%s sh -c 'echo $$ >rank; exec \"$@\"' sh", nodes->before);
    nodes[1].name = "a";
    unlink(kr_test_path("err"));
    pid_t job =
        kr_test_start_nodes(nodes, "survey nbody n=%s --budget 1000 --json %s", sizes, path);
    for (bool has_begun = false; !has_begun; usleep(20000)) {
        kr_file said = {0};
        kr_error error;
        has_begun = kr_file_read(kr_test_path("err"), KR_MIB, &said, &error) == KR_OK &&
                    strstr(said.data, "kernelrace: ");
        free(said.data);
    }
    return job;
}

static void a_signal_to_a_rank_ends_the_job_and_leaves_a_file(void **state)
{
    (void)state;
    const char *path = kr_test_path("cut.json");
    pid_t job = start_a_long_survey("67", path);
    kr_file rank;
    kr_error error;
    assert_ok(kr_file_read(kr_test_path("a/rank"), KR_KIB, &rank, &error), &error);
    kill((pid_t)strtol(rank.data, NULL, 10), SIGTERM);
    free(rank.data);
    kr_outcome run = kr_test_finish_job(job);
    assert_int_equal(run.code, 128 + SIGTERM);
    assert_contains(run.err, "interrupted");
    assert_true(json_is_false(kr_json_at(kr_json_load(path), "complete")));
}

static void ctrl_c_on_the_launcher_leaves_no_worker(void **state)
{
    (void)state;
    pid_t job = start_a_long_survey("$(seq -s, 67 999)", kr_test_path("cut.json"));
    usleep(200000);
    kill(job, SIGINT);
    int code = kr_test_finish_job(job).code;
    assert_true(code != 0 && code != KR_TEST_HUNG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_words_it_is_the_quick_suite_and_few_threads_are_told),
        cmocka_unit_test(a_bound_rank_is_flagged_before_it_measures),
        cmocka_unit_test(bad_input_on_one_rank_ends_the_job_before_it_measures),
        cmocka_unit_test(what_makes_no_sense_is_refused),
        cmocka_unit_test(an_api_that_no_node_has_runs_nothing),
        cmocka_unit_test(a_signal_to_a_rank_ends_the_job_and_leaves_a_file),
        cmocka_unit_test(ctrl_c_on_the_launcher_leaves_no_worker),
    };
    setenv("OMP_WAIT_POLICY", "passive", 1); /* or the nodes' threads spin in each other's way */
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    kr_arena_free(&arena);
    return failures;
}
